"""Ramps, curves and textures, on arrays."""

import itertools
import pickle

import numpy as np
import PIL.Image
import pytest
import reference as ref

import toonshade as ts

INTERPOLATIONS = ["constant", "linear", "ease", "cardinal", "b-spline"]
SPACES = ["linear", "srgb", "oklab", "hsv"]
WRAPS = ["repeat", "clamp", "mirror"]
UP = (0, 0, 1)


def random_stops(count):
    rng = np.random.default_rng(count)
    return np.sort(rng.choice(1024, count, replace=False)) / 1024, rng.random((count, 3))


@pytest.mark.parametrize("count", [2, 5, 7, 8, 9, 300])
@pytest.mark.parametrize("interpolation", INTERPOLATIONS)
def test_ramp_matches_the_reference(interpolation, count):
    positions, colors = random_stops(count)
    ramp = ts.Ramp(list(zip(positions, colors, strict=True))[::-1], interpolation)
    x = np.float32([*np.linspace(-0.2, 1.2, 2001), *positions[:-1]])
    ref.assert_close(ramp(x), ref.ramp(positions, colors, interpolation, x), 1e-5)


@pytest.mark.parametrize("space", SPACES)
@pytest.mark.parametrize("interpolation", INTERPOLATIONS)
def test_ramp_holds_its_end_colours(interpolation, space):
    ramp = ts.Ramp([(0, "#204080"), (0.5, "white"), (1, "#ff8000")], interpolation, space)
    reach = 1e-6 * (interpolation == "b-spline")  # which does not pass through its stops
    for gamma in False, True:
        ends = [color.bind(gamma) for _, color in ramp.stops[::2]]
        for x in [-reach, 1 + reach], [-1e30, 7], [-np.inf, np.inf]:
            ref.assert_close(ramp(x, color_space="gamma" if gamma else "linear"), ends, 2e-5)


def test_a_hard_edge_sits_exactly_at_its_stop():
    edge = np.float32(0.3137)
    x = [np.nextafter(edge, np.float32(0)), edge]
    assert ts.Ramp([(0, 0.0), (0.3137, 1.0)], "constant")(x)[:, 0].tolist() == [0, 1]
    twice = ts.Ramp([(0, 0.0), (0.3137, 0.0), (0.3137, 1.0), (1, 1.0)])
    assert twice(x)[:, 0].tolist() == [0, 1]


def test_the_space_decides_the_colour_half_way():
    def middle(first, second, space, **options):
        return ts.Ramp([(0, first), (1, second)], space=space)(0.5, **options)

    assert middle("black", "white", "linear") == pytest.approx(0.5)
    assert middle("black", "white", "srgb") == pytest.approx(0.21404, abs=1e-5)
    assert middle("black", "white", "oklab") == pytest.approx(0.125, abs=1e-5)
    assert middle("red", "blue", "hsv") == pytest.approx([1, 0, 1], abs=1e-5)  # the short way
    assert middle("white", "blue", "hsv") == pytest.approx([0.5, 0.5, 1], abs=1e-5)
    for space in SPACES:
        gamma = middle("#2080c0", "#f0a010", space, color_space="gamma")
        ref.assert_close(gamma, ref.linear_to_srgb(middle("#2080c0", "#f0a010", space)), 1e-5)


def test_a_ramp_is_the_same_on_arrays_as_a_parameter_and_as_a_constant(everywhere):
    ramp = ts.Ramp(zip(*random_stops(12), strict=True), "ease", "oklab")
    x = np.float32([*np.linspace(0, 1, 30_000), np.nan])
    expected = everywhere(lambda: ramp(x))
    for look in lambda s: ramp(s.time), lambda s, own=ramp: own(s.time):
        assert ts.material(look)().shade(UP, time=x).tobytes() == expected.tobytes()
    assert np.isnan(expected[-1]).all()
    np.testing.assert_array_equal(ramp(np.uint8([0, 255]), out=np.empty((2, 3))), ramp([0, 1]))


@pytest.mark.parametrize("count", [2, 3, 6, 40])
def test_a_curve_passes_through_its_points_and_never_overshoots(count):
    xs, ys = random_stops(count)[0], random_stops(count)[1][:, 0].round(1)
    curve = ts.Curve(zip(xs, ys, strict=True))
    ref.assert_close(curve([-5, *xs, 5]), [ys[0], *ys, ys[-1]], 1e-6)
    spans = curve(np.linspace(xs[:-1], xs[1:], 65))
    assert (np.diff(spans, axis=0) * np.sign(np.diff(ys)) > -1e-6).all()
    assert (np.ptp(spans, axis=0) < abs(np.diff(ys)) + 1e-6).all()


def test_a_curve_is_smooth_and_keeps_a_straight_line():
    x = np.linspace(0, 1, 257)
    ref.assert_close(ts.Curve([(0, 1), (0.25, 1.5), (1, 3)])(x), 1 + 2 * x, 1e-6)
    assert abs(np.diff(ts.Curve([(0, 0), (0.25, 0.7), (1, 1)])(x), 2)).max() < 1e-3


def random_pixels(shape, dtype):
    pixels = np.random.default_rng(0).random(shape)
    top = 1 if np.dtype(dtype).kind == "f" else np.iinfo(dtype).max
    stored = (pixels * top).astype(dtype)
    return stored, stored / top


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32])
@pytest.mark.parametrize("filter", ["nearest", "bilinear"])
@pytest.mark.parametrize("shape", [(1, 1), (1, 6), (7, 1), (5, 8)])
def test_texture_matches_the_reference(shape, filter, dtype):
    pixels, values = random_pixels((*shape, 4), dtype)
    uv = np.random.default_rng(1).uniform(-2.5, 2.5, (500, 2)).astype(np.float32)
    for wrap, srgb in itertools.product(zip(WRAPS, [*WRAPS[1:], "repeat"], strict=True), [0, 1]):
        texels = values.copy()
        if srgb and dtype != np.float32:
            texels[..., :3] = ref.srgb_to_linear(values[..., :3])
        texture = ts.Texture(pixels, srgb, filter=filter, wrap=wrap)
        ref.assert_close(texture(uv), ref.sample(texels, uv, filter, wrap), 2e-5)


def test_v_is_zero_at_the_top_and_plain_buffers_read_level_zero():
    texture = ts.Texture(np.tile(np.float32([[0], [1]]), (32, 64)))
    assert texture([(0.5, 0.5 / 64), (0.5, 63.5 / 64)]).tolist() == [[0, 0, 0, 1], [1, 1, 1, 1]]


def test_grey_128_as_colour_and_as_data():
    grey = np.full((2, 2), 128, np.uint8)
    assert ts.Texture(grey)((0, 0)) == pytest.approx([0.216, 0.216, 0.216, 1], abs=5e-4)
    assert ts.Texture(grey, srgb=False)((0, 0))[0] == pytest.approx(0.502, abs=5e-4)
    assert ts.Texture(grey)((0, 0), color_space="gamma")[0] == pytest.approx(0.502, abs=5e-4)


@pytest.mark.parametrize("wrap", WRAPS)
def test_any_coordinate_reads_inside_the_texture(wrap, everywhere):
    wild = [np.nan, np.inf, -np.inf, 3e38, -3e38, 2**31, -1e-30, 1, np.nextafter(np.float32(1), 0)]
    uv = list(itertools.product(wild, wild))
    for dtype, filter in itertools.product(["u1", "u2", "f4"], ["nearest", "bilinear"]):
        texture = ts.Texture(np.ones((3, 5, 4), dtype), False, filter=filter, wrap=wrap)
        assert (everywhere(lambda t=texture: t(uv)) == texture((0.5, 0.5))).all()


def test_a_texture_copies_its_pixels_and_pickles():
    pixels = np.full((2, 2, 3), 255, np.uint8)
    texture = ts.Texture(pixels, wrap="clamp", transform=[(0, 1, 0), (1, 0, 0.25)])
    pixels[:] = 0
    restored = pickle.loads(pickle.dumps(texture))
    assert restored == texture != texture.replace(wrap="mirror")
    assert restored((0, 0)).tolist() == [1, 1, 1, 1]


def test_a_transform_moves_the_point_that_is_read():
    plain = ts.Texture(random_pixels((5, 8, 3), np.uint8)[0])
    moved = plain.replace(transform=[(0, 2, 0.5), (-1, 0, 0.25)])
    look = ts.material(lambda s, texture=plain: texture(s.uv).rgb)
    ref.assert_close(moved((0.125, 0.375)), plain((1.25, 0.125)), 1e-6)
    ref.assert_close(look(moved).shade(UP, uv=(0.125, 0.375)), plain((1.25, 0.125))[:3], 1e-6)


def test_a_texture_from_a_file_or_a_pillow_image(tmp_path):
    picture = PIL.Image.new("RGB", (2, 2), "red").convert("P")
    picture.save(tmp_path / "red.png")
    for source in picture, tmp_path / "red.png", str(tmp_path / "red.png"):
        assert ts.Texture(source)((0.5, 0.5)).tolist() == [1, 0, 0, 1]


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: ts.Ramp([]), ValueError, "empty"),
        (lambda: ts.Ramp(["red", "blue"]), ValueError, r"stops\[0\] is 'red'"),
        (lambda: ts.Ramp([("red", 0)]), TypeError, r"position of stops\[0\]"),
        (lambda: ts.Ramp([(np.nan, "red")]), ValueError, "finite"),
        (lambda: ts.Ramp((x, 0.0) for x in itertools.count()), ValueError, "limit"),
        (lambda: ts.Ramp([(0, "red")], "cubic"), ValueError, "interpolation must be one of"),
        (lambda: ts.Ramp([(0, "red")], space="lab"), ValueError, "space must be one of"),
        (lambda: ts.Curve([(0, 0), (0, 1)]), ValueError, "two points are at 0"),
        (lambda: ts.Texture(np.ones((2, 2, 5))), ValueError, r"not \(2, 2, 5\)"),
        (lambda: ts.Texture(np.ones((0, 2))), ValueError, r"not \(0, 2\)"),
        (lambda: ts.Texture(np.full((2, 2), 255)), ValueError, "ambiguous"),
        (lambda: ts.Texture(np.broadcast_to(0.0, (10**6, 10**6))), ValueError, "side must be"),
        (lambda: ts.Texture([[0.0]], wrap="wrap"), ValueError, "wrap must be one of"),
        (lambda: ts.Texture([[0.0]], transform=None), ValueError, "two rows of three"),
        (lambda: ts.Texture([[0.0]])(UP), ValueError, r"uv must have shape \(\.\.\., 2\)"),
    ],
)
def test_bad_input_is_named(call, error, message):
    with pytest.raises(error, match=message):
        call()
