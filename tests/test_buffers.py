"""Image, Buffers, the ball and normal maps."""

import io
import struct
import zlib

import numpy as np
import PIL.Image
import pytest
import reference as ref

import toonshade as ts

UP = (0, 0, 1)
LAMBERT = ts.material(lambda s: s.albedo * ts.saturate(ts.ndotl(s.normal, s.light)))()


def over(image, behind):
    """A float image with straight alpha, laid over a colour."""
    pixels = np.asarray(image)
    return ref.lerp(behind, pixels[..., :3], pixels[..., 3:])


def test_an_image_is_srgb_bytes_with_straight_alpha():
    assert np.asarray(ts.Image([[0.216, -1, 9, np.nan]])).tolist() == [
        [[128, 128, 128, 255], [0, 0, 0, 255], [255, 255, 255, 255], [0, 0, 0, 0]]
    ]
    assert np.asarray(ts.Image([[[1, 0.216, 0, 0.5]]])).tolist() == [[[255, 128, 0, 128]]]
    assert np.asarray(ts.Image([[0.502]], color_space="gamma"))[0, 0, 0] == 128
    assert np.asarray(ts.Image([[True, False]]))[0, :, 0].tolist() == [255, 0]


def test_each_byte_survives_an_image_of_floats_and_a_file(tmp_path):
    pixels = np.random.default_rng(0).permutation(1024).astype(np.uint8).reshape(8, 32, 4)
    floats = ts.Image(pixels, dtype=np.float32)
    ref.assert_close(np.asarray(floats)[..., :3], ref.srgb_to_linear(pixels[..., :3] / 255), 1e-6)
    floats.save(tmp_path / "a.png")
    for source in tmp_path / "a.png", io.BytesIO(ts.Image(pixels)._repr_png_()):
        with PIL.Image.open(source) as picture:
            np.testing.assert_array_equal(picture, pixels)


def test_a_failed_save_leaves_the_old_file(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(ValueError, match=r"notes\.txt"):
        ts.Image([[0.5]]).save(tmp_path / "notes.txt")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize("shape", [(3,), (0, 4), (2, 2, 5), (1, 2, 2, 3)])
def test_an_image_refuses_other_shapes(shape):
    with pytest.raises(ValueError, match="pixels must have shape"):
        ts.Image(np.zeros(shape))


def test_the_ball_is_an_exact_sphere_with_its_top_in_row_zero():
    ball = ts.ball((300, 200))
    assert ball.mask.shape == (200, 300)
    assert ball.mask.sum() == pytest.approx(np.pi * 100**2, rel=2e-3)
    assert abs(ref.length(ball.normal[ball.mask]) - 1).max() < 1e-6
    assert ball.normal[39, 170] == pytest.approx([0.205, 0.605, (1 - 0.205**2 - 0.605**2) ** 0.5])
    assert not ball.normal[~ball.mask].any()


@pytest.mark.parametrize("color_space", ["linear", "gamma"])
@pytest.mark.parametrize("look", [ts.Toon(), ts.Standard(), ts.Laser()], ids=repr)
def test_buffers_shade_as_the_material_does(look, color_space):
    ball, options = ts.ball(40), {"light": (1, 2, 3), "background": "navy"}
    expected = look.shade(ball.normal, color_space=color_space, **options)
    expected[~ball.mask] = ts.Color("navy").bind(color_space == "gamma")
    floats = ball.shade(look, color_space=color_space, dtype=np.float32, **options)
    ref.assert_close(over(ref.in_space(floats, color_space), 0), expected, 1e-6)
    levels = (
        ref.saturate(expected if color_space == "gamma" else ref.linear_to_srgb(expected)) * 255
    )
    image = np.asarray(ball.shade(look, color_space=color_space, **options))
    assert abs(image[..., :3] - levels).max() < 0.501


@pytest.mark.parametrize(
    ("blend", "behind"), [("alpha", 0.3), ("add", 0), ("screen", 0), ("multiply", 1)]
)
def test_a_blended_look_stays_visible_over_a_clear_background(blend, behind):
    look = ts.material(blend=blend)(lambda s: (0.75, 0.5, 0.25, 0.5))()
    image = ts.ball(1).shade(look, dtype=np.float32)
    assert np.asarray(image)[0, 0, 3] >= 0.5
    ref.assert_close(over(image, behind)[0, 0], look.shade(UP, background=behind), 1e-6)


def test_zero_and_nan_normals_and_the_mask_are_clear():
    normal = [[UP, (0, 0, 0), (np.nan, 0, 1), UP, UP]]
    buffers = ts.Buffers(normal, albedo="red", mask=[[1, 1, 1, 0, 0.5]])
    assert buffers.mask.tolist() == [[True, False, False, False, True]]
    for image in buffers.shade(ts.Unlit), buffers.show(np.tile([1.0, 0, 0], (1, 5, 1))):
        assert np.asarray(image)[0].tolist() == [[255, 0, 0, 255], *[[0] * 4] * 3, [255, 0, 0, 128]]


@pytest.mark.parametrize("mask", [[True, False], [1, 0], np.uint8([1, 0]), np.uint8([255, 0])])
def test_a_mask_may_be_spelt_in_any_usual_way(mask):
    for shaped in np.reshape(mask, (2, 1)), np.reshape(mask, (2, 1, 1)):
        assert ts.Buffers(np.ones((2, 1, 3)), mask=shaped).coverage.tolist() == [[1], [0]]


def test_a_point_light_shines_from_its_position():
    flat = ts.Buffers(np.tile(UP, (4, 4, 1)))
    lit = over(flat.shade(LAMBERT, light_position=(0.75, 0.75, 0.5), dtype=np.float32), 0)[..., 0]
    assert lit[0, 2:] == pytest.approx([0.5**0.5, 1])
    with pytest.raises(ValueError, match="not both"):
        flat.shade(LAMBERT, light=UP, light_position=UP)


def write_png(path, pixels):
    """Pillow cannot write 16-bit colour."""
    height, width, channels = pixels.shape
    rows = b"".join(b"\0" + row.astype(row.dtype.newbyteorder(">")).tobytes() for row in pixels)
    header = struct.pack(">IIBBxxx", width, height, 8 * pixels.itemsize, [0, 4, 2, 6][channels - 1])
    chunks = [b"IHDR" + header, b"IDAT" + zlib.compress(rows), b"IEND"]
    framed = [struct.pack(f">I{len(c)}sI", len(c) - 4, c, zlib.crc32(c)) for c in chunks]
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(framed))
    return path


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.uint8, 8e-3), (np.uint16, 4e-5)])
@pytest.mark.parametrize(
    ("options", "axes"),
    [
        ({}, np.eye(3)),
        ({"green": "down"}, np.diag([1, -1, 1])),
        ({"up": "z"}, [(1, 0, 0), (0, 0, 1), (0, -1, 0)]),
    ],
)
def test_a_dome_in_a_normal_map_is_lit_on_top(tmp_path, dtype, tolerance, options, axes):
    ball = ts.ball(32)
    rgba = np.dstack([(ball.normal @ axes + 1) / 2, ball.mask]) * np.iinfo(dtype).max
    dome = ts.load_normal_map(
        write_png(tmp_path / "dome.png", rgba.round().astype(dtype)), **options
    )
    np.testing.assert_array_equal(dome.mask, ball.mask)
    ref.assert_close(dome.normal[ball.mask], ball.normal[ball.mask], tolerance)
    lit = np.asarray(dome.shade(LAMBERT, light=(0, 1, 0)))[:, 16, 0]
    assert (lit[0] > 250, lit[-1]) == (True, 0)


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_a_sprite_gives_its_colour_and_its_alpha(tmp_path, channels, dtype):
    flat = write_png(tmp_path / "flat.png", np.full((1, 2, 3), (128, 128, 255), np.uint8))
    sprite = np.full((1, 2, channels), 128 * (np.iinfo(dtype).max // 255), dtype)
    has_alpha = channels % 2 == 0
    if has_alpha:
        sprite[0, :, -1] = np.iinfo(dtype).max, 0
    buffers = ts.load_normal_map(flat, albedo=write_png(tmp_path / "sprite.png", sprite))
    grey = [128, 128, 128, 255]
    assert np.asarray(buffers.shade(ts.Unlit())).tolist() == [
        [grey, [0] * 4 if has_alpha else grey]
    ]


def test_a_bad_normal_map_is_named(tmp_path):
    good = write_png(tmp_path / "good.png", np.zeros((40, 30, 3), np.uint16))
    (tmp_path / "cut.png").write_bytes(good.read_bytes()[:50])
    (tmp_path / "empty.png").touch()
    for name in "cut.png", "empty.png":
        with pytest.raises(ts.FormatError, match=name):
            ts.load_normal_map(tmp_path / name)
    with pytest.raises(FileNotFoundError, match="missing"):
        ts.load_normal_map(good, albedo=tmp_path / "missing.png")
    with pytest.raises(ValueError, match="albedo is 2 x 2, but the normal map is 30 x 40"):
        ts.load_normal_map(good, albedo=np.ones((2, 2, 3)))
    with pytest.raises(ValueError, match="green must be one of"):
        ts.load_normal_map(good, green="directx")


@pytest.mark.parametrize("name", ["NormalTangentTest_Normal.png", "godot_sprite/godot_normal.png"])
def test_real_normal_maps(shared, name, everywhere):
    path = shared / "models/normalmap" / name
    with PIL.Image.open(path) as picture:
        normal = np.asarray(picture)[::4, ::4, :3] / 127.5 - 1
    buffers, look = ts.load_normal_map(path), ts.BlinnPhong(0.5, 0.25, 30)
    image = everywhere(lambda: buffers.shade(look, (1, 2, 2), ambient=0.1, dtype=np.float32))
    expected = ref.BlinnPhong(
        ref.surface(normal, UP, (1, 2, 2), 1, 0.1), diffuse=0.5, specular=0.25, gloss=30
    )
    ref.assert_close(np.asarray(image)[::4, ::4, :3], np.repeat(expected, 3, axis=-1), 1e-4)


def test_a_material_shows_itself_as_a_ball():
    with PIL.Image.open(io.BytesIO(ts.Unlit("red")._repr_png_())) as picture:
        pixels = np.asarray(picture)
    assert pixels[..., 3].mean() / 255 == pytest.approx(np.pi / 4 * (11 / 12) ** 2, abs=0.01)
    assert (pixels[pixels[..., 3] > 0, :3] == (255, 0, 0)).all()
