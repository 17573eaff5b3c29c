import pickle

import numpy as np
import pytest
import reference as ref

import toonshade as ts

UP = (0, 0, 1)
ENCODED = np.array([100, 149, 237]) / 255
SRGB_SPELLINGS = [
    "#6495ed",
    "#6495ED",
    "cornflowerblue",
    "CornflowerBlue",
    ts.Color("#6495ed"),
    ts.srgb(*ENCODED),
    np.uint8([100, 149, 237]),
    np.uint16([100, 149, 237]) * 257,
    tuple(np.uint8([100, 149, 237])),
]


def every_way_in(color, color_space):
    """The colour as a parameter, a default, an input, a ramp's stop and a constant of a look."""
    looks = [
        ts.Unlit(color),
        ts.material(lambda s, tint=ts.Color(color): tint)(),
        ts.RampToon(ts.Ramp([(0, color)])),
        ts.material(lambda s: s.albedo * ts.Color(color))(),
        ts.material(lambda s: ts.lerp(ts.Color(color), ts.Color(color), 0.5))(),
        ts.material(lambda s: np.maximum(ts.Color(color), 0))(),
        ts.material(lambda s: 2 - (2 - 4 * ts.Color(color)) / 4 - 1.5)(),
        ts.material(lambda s: ts.vec3(*ts.Color(color)))(),
    ]
    shaded = [look.shade(UP, color_space=color_space) for look in looks]
    return np.array([*shaded, ts.Unlit().shade(UP, albedo=color, color_space=color_space)])


@pytest.mark.parametrize("color", SRGB_SPELLINGS, ids=repr)
def test_srgb_colours_are_decoded_for_linear_shading_only(color):
    assert abs(every_way_in(color, "linear") - ref.srgb_to_linear(ENCODED)).max() < 1e-6
    assert abs(every_way_in(color, "gamma") - ENCODED).max() < 1e-6


@pytest.mark.parametrize("color_space", ["linear", "gamma"])
@pytest.mark.parametrize("color", [(0.25, 0.5, 3.0), [1, 0, 1], np.float16([1, 2, 3]), 0.25, 2])
def test_floats_are_taken_as_they_are(color, color_space):
    assert abs(every_way_in(color, color_space) - color).max() < 1e-6


def test_intensity_scales_the_light():
    for color in ts.srgb(*ENCODED, intensity=4), ts.Color("#6495ed") * 4, 4 * ts.Color("#6495ed"):
        ref.assert_close(ts.Unlit(color).shade(UP), 4 * ref.srgb_to_linear(ENCODED), 1e-6)
    assert ts.Color((1.0, 2.0, 0.0)) * 0.5 == ts.Color((0.5, 1.0, 0.0))


def test_each_byte_comes_back():
    levels, ball = np.arange(256, dtype=np.uint8), ts.ball(1)
    for space in "linear", "gamma":
        looks = [ts.Unlit(f"#{level:02x}0000") for level in levels]
        reds = [np.asarray(ball.shade(look, color_space=space))[0, 0, 0] for look in looks]
        assert reds == levels.tolist()
        row = ts.Buffers(np.ones((1, 256, 3)), albedo=levels[None])
        assert np.asarray(row.shade(ts.Unlit(), color_space=space))[0, :, 1].tolist() == reds


def test_grey_128_as_a_colour_and_as_a_mask():
    grey = np.full((2, 2, 1), 128, np.uint8)
    assert ts.Unlit().shade(UP, albedo=grey) == pytest.approx(0.216, abs=5e-4)
    shadow = ts.material(lambda s: s.shadow)().shade(UP, shadow=grey)
    assert shadow == pytest.approx(0.502, abs=5e-4)


BYTES = (255, 128, 0)


@pytest.mark.parametrize(
    "call",
    [
        lambda: ts.Color(BYTES),
        lambda: ts.Toon(color=BYTES),
        lambda: ts.Toon(color=np.array(BYTES)),
        lambda: ts.Toon().shade(UP, light_color=BYTES),
        lambda: ts.Toon().shade(UP, albedo=list(BYTES)),
        lambda: ts.ball(2).shade(ts.Toon(), background=BYTES),
        lambda: ts.rgb_to_hsv(BYTES),
        lambda: ts.Ramp([(0, BYTES)]),
        lambda: ts.Outline(2, BYTES),
        lambda: ts.material(lambda s, tint=BYTES: tint),
        lambda: ts.material(lambda s: BYTES)(),
        lambda: ts.material(lambda s: list(BYTES))(),
        lambda: ts.material(lambda s: s.albedo * BYTES * s.shadow + s.emission)(),
        lambda: ts.material(lambda s: np.where(s.shadow > 0, BYTES, "red"))(),
        lambda: ts.material(lambda s: ts.vec4(ts.lerp(BYTES, 0, s.shadow), 1))(),
    ],
)
def test_three_ints_are_refused_with_both_spellings(call):
    with pytest.raises(ValueError, match=r'ambiguous.*"#ff8000".*\(255\.0, 128\.0, 0\.0\)'):
        call()


def test_three_ints_are_fine_where_they_are_no_colour():
    stretched = ts.material(lambda s: s.position * (1, 4, 1) + ts.dot(s.normal, (0, 0, 2)))()
    assert stretched.shade(UP, position=(1, 1, 1)).tolist() == [3, 6, 3]


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: ts.Toon(color="cornflourblue"), ValueError, "color is .* mean 'cornflowerblue'"),
        (lambda: ts.Toon(color="#12345"), ValueError, "#rrggbb"),
        (lambda: ts.Toon(color=(1, 0, 0, 1)), ValueError, "color must have 3 components"),
        (lambda: ts.Toon(color=(np.nan, 0, 0)), ValueError, "color must be finite"),
        (lambda: ts.Toon(color=None), TypeError, "color must be a name"),
        (lambda: ts.srgb(*BYTES), ValueError, "#ff8000"),
        (lambda: ts.Color(1, 0.5, 0), TypeError, r"ts.srgb\(r, g, b\)"),
        (lambda: ts.Unlit().shade(UP, albedo=np.full((2, 2, 3), 255)), ValueError, "np.uint8"),
    ],
)
def test_a_bad_colour_is_named(call, error, message):
    with pytest.raises(error, match=message):
        call()


@pytest.mark.parametrize("value", ["#fa0", 0.25, (0.1, 0.2, 3.0), ts.srgb(0.1, 0.2, 0.3, 2)])
def test_a_colour_survives_repr_and_pickle(value):
    color = ts.Color(value)
    assert eval(repr(color)) == color == pickle.loads(pickle.dumps(color))
