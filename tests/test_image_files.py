"""Images as artists save them."""

import io

import numpy as np
import OpenEXR
import PIL.Image
import png
import pytest
from model_fixtures import CORNERS, encoded
from numpy.testing import assert_allclose, assert_array_equal

import toonshade as ts

RNG = np.random.default_rng(0)
RGBA = RNG.integers(0, 256, (5, 7, 4), np.uint8)


def write_exr(path, channels, **header):
    arrays = {name: np.ascontiguousarray(pixels) for name, pixels in channels.items()}
    OpenEXR.File({"type": OpenEXR.scanlineimage, **header}, arrays).write(str(path))
    return path


@pytest.mark.parametrize("interlace", [False, True])
@pytest.mark.parametrize("channels", [1, 2, 3, 4])
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_png_keeps_every_bit(tmp_path, dtype, channels, interlace):
    top = np.iinfo(dtype).max
    pixels = RNG.integers(0, top + 1, (5, 7, channels), dtype)
    form = {"greyscale": channels < 3, "alpha": channels % 2 == 0, "interlace": interlace}
    with (tmp_path / "a.png").open("wb") as file:
        png.Writer(7, 5, bitdepth=8 * pixels.itemsize, **form).write(
            file, pixels.reshape(5, -1).tolist()
        )
    found = ts.Texture(tmp_path / "a.png").pixels
    assert found.dtype == dtype
    assert_array_equal(found[..., :3], pixels[..., [0, 1, 2] if channels > 2 else [0, 0, 0]])
    assert_array_equal(found[..., 3], pixels[..., -1] if form["alpha"] else top)


def test_png_palettes_low_depths_and_clear_colours(tmp_path):
    def read(rows, **form):
        with (tmp_path / "a.png").open("wb") as file:
            png.Writer(2, 1, **form).write(file, rows)
        return ts.Texture(tmp_path / "a.png").pixels[0].tolist()

    palette = [(9, 8, 7, 60), (1, 2, 3, 255)]
    assert read([[0, 1]], palette=palette, bitdepth=1) == [list(entry) for entry in palette]
    assert read([[1, 3]], greyscale=True, bitdepth=2) == [[85] * 3 + [255], [255] * 4]
    found = read([[300, 301]], greyscale=True, bitdepth=16, transparent=300)
    assert found == [[300, 300, 300, 0], [301, 301, 301, 65535]]


@pytest.mark.parametrize("suffix", ["png", "TGA", "webp", "tif"])
def test_lossless_round_trips(tmp_path, suffix):
    ts.Image(RGBA).save(tmp_path / f"a.{suffix}")
    assert_array_equal(ts.Image.load(tmp_path / f"a.{suffix}"), RGBA)


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("JPEG", {"quality": 100, "subsampling": 0, "progressive": True}),
        ("BMP", {}),
        ("DDS", {}),
        ("TGA", {"compression": "tga_rle", "orientation": 1}),
    ],
)
def test_the_bytes_decide_the_format_and_not_the_suffix(tmp_path, kind, options):
    (tmp_path / "a.png").write_bytes(encoded(CORNERS, kind, **options))
    assert_allclose(np.asarray(ts.Image.load(tmp_path / "a.png"))[..., :3], CORNERS, atol=3)


def test_cmyk_jpeg_and_tga_with_an_unused_fourth_byte(tmp_path):
    PIL.Image.fromarray(CORNERS).convert("CMYK").save(tmp_path / "a.jpg", quality=100)
    assert_allclose(np.asarray(ts.Image.load(tmp_path / "a.jpg"))[..., :3], CORNERS, atol=3)
    data = bytearray(encoded(RGBA * np.uint8([1, 1, 1, 0]), "TGA"))
    data[17] &= 0xF0
    (tmp_path / "a.tga").write_bytes(data)
    assert_array_equal(ts.Image.load(tmp_path / "a.tga"), ts.Image(RGBA[..., :3]))


@pytest.mark.parametrize("suffix", ["jpg", "bmp"])
def test_formats_without_alpha_are_laid_over_white(tmp_path, suffix):
    ts.Image(np.zeros((8, 8, 4), np.uint8)).save(tmp_path / f"a.{suffix}")
    assert np.asarray(ts.Image.load(tmp_path / f"a.{suffix}")).min() == 255


def test_exr_holds_linear_light_times_alpha(tmp_path):
    pixels = np.array([[(8, -1, 0.25, 0.5), (0.1, 0.2, 0.3, 1)]], np.float32)
    ts.Image(pixels, dtype=np.float32).save(tmp_path / "é.exr")
    stored = OpenEXR.File(io.BytesIO((tmp_path / "é.exr").read_bytes())).channels()["RGBA"].pixels
    assert stored[0, 0].tolist() == [4, -0.5, 0.125, 0.5]
    assert_array_equal(ts.Image.load(tmp_path / "é.exr"), pixels)


@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
def test_srgb_pictures_are_decoded_for_exr(tmp_path, dtype):
    ts.Image(np.full((1, 1), 128 / 255), color_space="gamma", dtype=dtype).save(tmp_path / "a.exr")
    assert_allclose(
        np.asarray(ts.Image.load(tmp_path / "a.exr"))[0, 0], [0.2159] * 3 + [1], atol=1e-4
    )


def test_a_cropped_half_float_grey_exr(tmp_path):
    windows = {"dataWindow": ((1, 1), (2, 1)), "displayWindow": ((0, 0), (3, 1))}
    windows = {name: tuple(np.array(corners, np.int32)) for name, corners in windows.items()}
    path = write_exr(tmp_path / "a.exr", {"Y": np.array([[2, 3]], np.float16)}, **windows)
    pixels = np.asarray(ts.Image.load(path))
    assert pixels[..., 1].tolist() == [[0, 0, 0, 0], [0, 2, 3, 0]]
    assert pixels[..., 3].tolist() == [[0, 0, 0, 0], [0, 1, 1, 0]]


@pytest.mark.parametrize(
    "names", ["R G B", "X Y Z", " ".join(f"ViewLayer.Normal.{x}" for x in "XYZ")]
)
def test_blenders_signed_z_up_normal_pass(tmp_path, names):
    ball = ts.ball(32)
    x, y, z = ball.normal.transpose(2, 0, 1)
    channels = dict(zip(names.split(), (x, -z, y), strict=True))
    if "." in names:
        channels.update({f"ViewLayer.Combined.{name}": x * 0 + 0.5 for name in "RGBA"})
    buffers = ts.load_normal_map(write_exr(tmp_path / "a.exr", channels), up="z")
    assert_array_equal(buffers.shade(ts.Toon()), ball.shade(ts.Toon()))


def test_exr_layers(tmp_path):
    layers = {"View.AO.R": 1, "View.Combined.R": 2, "View.Depth.Z": 3}
    path = write_exr(tmp_path / "a.exr", {k: np.full((1, 1), v, "f4") for k, v in layers.items()})
    assert [np.asarray(ts.Image.load(path, layer=x))[0, 0, 0] for x in (None, "depth")] == [2, 3]
    with pytest.raises(ts.FormatError, match=r"no layer 'Mist'.*View\.AO"):
        ts.Image.load(path, layer="Mist")


@pytest.mark.parametrize("suffix", ["png", "jpg", "tga", "webp", "bmp", "exr"])
def test_a_truncated_image_is_named(tmp_path, suffix):
    path = tmp_path / f"cut.{suffix}"
    ts.Image(RNG.integers(0, 256, (64, 64, 3), np.uint8)).save(path)
    data = path.read_bytes()
    for length in (0, 10, 40, len(data) // 2):
        path.write_bytes(data[:length])
        with pytest.raises(ts.FormatError, match=path.name):
            ts.Image.load(path)
