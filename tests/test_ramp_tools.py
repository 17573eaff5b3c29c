import io
import sys

import matplotlib
import numpy as np
import PIL.Image
import pytest
from PIL.PngImagePlugin import PngInfo

import toonshade as ts
from toonshade.values.sheet import CARD, sheet

X = np.linspace(0, 1, 1024)
BANDS = ts.Ramp([(0, "#403060"), (0.3137, "#c06070"), (0.71, "#fff0d0")], "constant")
SMOOTH = ts.Ramp([(0, "#102040"), (0.4, "#d04060"), (1, "#fff0b0")], "ease", "oklab")
LIGHT = (0.6, 0.5, 0.3)


def levels(ramp, x=X):
    return np.asarray(ts.Image(ramp(x)[None]))[0, :, :3].astype(int)


def shown(value):
    return np.asarray(PIL.Image.open(io.BytesIO(value._repr_png_())))[..., :3].astype(int)


def painted(ramp):
    ball = ts.ball(256)
    x = ts.ndotl(ball.normal, LIGHT) * 0.5 + 0.5
    return x, ball.show(ramp(x))


@pytest.mark.parametrize("vertical", [False, True])
@pytest.mark.parametrize("ramp", [BANDS, SMOOTH, ts.Ramp([(-1, 0.1), (2, (4.0, 2.0, 1.0))])])
def test_a_png_gives_back_the_very_ramp(tmp_path, ramp, vertical):
    ramp.save(tmp_path / "ramp.png", vertical=vertical)
    assert ts.Ramp.load(tmp_path / "ramp.png") == ramp


@pytest.mark.parametrize("vertical", [False, True])
@pytest.mark.parametrize("suffix", ["tga", "bmp", "webp"])
@pytest.mark.parametrize("ramp", [BANDS, SMOOTH])
def test_pixels_alone_give_the_ramp_within_a_level(tmp_path, ramp, suffix, vertical):
    ramp.save(tmp_path / f"ramp.{suffix}", vertical=vertical)
    loaded = ts.Ramp.load(tmp_path / f"ramp.{suffix}")
    assert abs(levels(loaded) - levels(ramp)).max() <= 1
    assert (levels(loaded, np.array([0.0, 1.0])) == levels(ramp, np.array([0.0, 1.0]))).all()
    assert len(loaded.stops) < 60


def test_repainted_pixels_win_over_the_note(tmp_path):
    BANDS.save(tmp_path / "ramp.png")
    with PIL.Image.open(tmp_path / "ramp.png") as picture:
        notes = PngInfo()
        for key, text in picture.text.items():
            notes.add_text(key, text)
        picture.paste("lime", (512, 0, 1024, 32))
        picture.save(tmp_path / "ramp.png", pnginfo=notes)
    assert ts.Ramp.load(tmp_path / "ramp.png").stops[-1] == (0.5, ts.Color("lime"))


@pytest.mark.parametrize("shape", [(256, 4), (256, 256), (64, 512)])
def test_a_vertical_image_is_read_upward_whatever_its_shape(tmp_path, shape):
    column = np.linspace(255, 0, shape[0]).round().astype(np.uint8)
    ts.Image(np.tile(column[:, None], shape[1])).save(tmp_path / "ramp.png")
    found = levels(ts.Ramp.load(tmp_path / "ramp.png"), np.array([0, 0.2, 1]))[:, 0]
    assert found.tolist() == [0, 51, 255]


def test_line_picks_one_ramp_of_a_sheet(tmp_path):
    rows = np.concatenate([np.asarray(ramp.image((1024, 2))) for ramp in (BANDS, SMOOTH)])
    ts.Image(rows).save(tmp_path / "ramps.png")
    for line, ramp in ((0, BANDS), (1, SMOOTH)):
        loaded = ts.Ramp.load(tmp_path / "ramps.png", vertical=False, line=line)
        assert abs(levels(loaded) - levels(ramp)).max() <= 1


def test_a_few_pixels_are_bands_unless_asked(tmp_path):
    ts.Image(np.array([[0, 100, 200]], np.uint8)).save(tmp_path / "ramp.png")
    x = np.array([0.25, 0.34, 0.67])
    assert levels(ts.Ramp.load(tmp_path / "ramp.png"), x)[:, 0].tolist() == [0, 100, 200]
    assert levels(ts.Ramp.load(tmp_path / "ramp.png", "linear"), x)[:, 0].tolist() == [50, 68, 134]


def test_bands_survive_a_jpeg(tmp_path):
    PIL.Image.fromarray(np.array([[0, 64, 128, 192, 255]], np.uint8)).save(tmp_path / "five.jpg")
    ramp = ts.Ramp.load(tmp_path / "five.jpg")
    assert ([x for x, _ in ramp.stops], ramp.interpolation) == ([0, 0.2, 0.4, 0.6, 0.8], "constant")


@pytest.mark.parametrize("name", ["viridis", "coolwarm", "jet", "tab10", "tab20"])
def test_colormaps(name):
    colormap = matplotlib.colormaps[name]
    ramp = ts.Ramp.from_colormap(name)
    x = np.linspace(0, 1, colormap.N)
    assert abs(levels(ramp, x) - (colormap(x)[:, :3] * 255).round()).max() <= 1
    assert ramp == ts.Ramp.from_colormap(colormap)
    assert (ramp.interpolation == "constant") == name.startswith("tab")


def test_a_missing_library_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(ImportError, match=r"needs matplotlib.*toonshade\[notebook\]"):
        ts.Ramp.from_colormap("viridis")


def test_fit_recovers_bands_exactly():
    fitted = ts.Ramp.fit(*painted(BANDS), bands=3)
    assert [color for _, color in fitted.stops] == [color for _, color in BANDS.stops]
    assert [x for x, _ in fitted.stops[1:]] == pytest.approx([0.3137, 0.71], abs=1e-4)


@pytest.mark.parametrize("space", ["linear", "gamma"])
def test_fit_takes_a_float_image_as_linear_light(space):
    grey = ts.Image(np.full((2, 2, 3), 0.21586), dtype=np.float32)
    [(_, color)] = ts.Ramp.fit(np.arange(4.0).reshape(2, 2), grey, 1, color_space=space).stops
    assert color == "#808080"


def test_fit_sees_through_grain_and_a_highlight():
    x, image = painted(BANDS)
    pixels = np.asarray(image).astype(float)
    pixels[..., :3] += np.random.default_rng(0).normal(0, 6, (256, 256, 3))
    pixels[60:80, 170:190, :3] = 255
    fitted = ts.Ramp.fit(x, pixels.clip(0, 255).round().astype(np.uint8), bands=3)
    assert [x for x, _ in fitted.stops[1:]] == pytest.approx([0.3137, 0.71], abs=0.003)
    inside = np.array([0.2, 0.5, 0.9])
    assert abs(levels(fitted, inside) - levels(BANDS, inside)).max() <= 1


def test_fit_recovers_a_gradient_from_floats_with_nan_around():
    x, _ = painted(SMOOTH)
    colors = np.where(ts.ball(256).mask[..., None], SMOOTH(x), np.nan)
    fitted, seen = ts.Ramp.fit(x, colors), np.linspace(0.1, 0.98, 200)
    assert abs(levels(fitted, seen) - levels(SMOOTH, seen)).max() <= 3
    assert len(fitted.stops) < 30


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"x": X, "colors": np.zeros((5, 3))}, "RGB or RGBA for each x"),
        ({"x": X, "colors": np.zeros((1024, 4))}, "nothing to fit"),
        ({"x": X, "colors": np.zeros((1024, 3)), "mask": X < 0}, "nothing to fit"),
        ({"x": X * 0, "colors": np.zeros((1024, 3)), "bands": 2}, "1 distinct values"),
        ({"x": X, "colors": np.zeros((1024, 3)), "bands": 0}, "bands must be from 1 to 64"),
    ],
)
def test_fit_refuses(arguments, message):
    with pytest.raises(ValueError, match=message):
        ts.Ramp.fit(**arguments)


def test_a_ramp_shows_as_a_strip():
    row = shown(BANDS)[30]
    assert row[[60, 240, 420]].tolist() == levels(BANDS, np.array([0.1, 0.5, 0.9])).tolist()


def test_a_curve_shows_as_a_graph():
    picture = shown(ts.Curve([(0, 0), (0.5, 1), (1, 0.5)]))
    is_line = (picture[..., 0] > 240) & (picture[..., 2] < 110)
    heights = [np.flatnonzero(is_line[:, column]).mean() for column in (44, 173, 302)]
    assert heights == pytest.approx([194, 14, 104], abs=2)


def test_a_sheet_holds_each_picture_unchanged_in_reading_order():
    colors = [(255, 0, 0), (0, 255, 0), (0, 0, 255)]
    sizes = [(100, 100), (100, 200), (60, 90)]
    images = [
        np.full((*size, 3), color, np.uint8) for size, color in zip(sizes, colors, strict=True)
    ]
    page = np.asarray(sheet(images, ["a", "b" * 200, "c\nd"], columns=2))[..., :3]
    found = [np.argwhere((page == color).all(axis=-1)) for color in colors]
    assert [len(pixels) for pixels in found] == [h * w for h, w in sizes]
    red, green, blue = (pixels.min(axis=0) for pixels in found)
    assert (red[0] == green[0] < blue[0], red[1] < green[1]) == (True, True)


def test_a_sheet_draws_labels_and_backs_clear_pixels():
    clear = np.zeros((100, 100, 4), np.uint8)
    one, other = (np.asarray(sheet([clear], [label])) for label in ("one", "other"))
    assert np.flatnonzero((one != other).any(axis=(1, 2))).min() > 100
    assert bytes(one[50, 50]).hex() == CARD[1:] + "ff"
    with pytest.raises(ValueError, match="1 pictures and 2 labels"):
        sheet([clear], ["a", "b"])
