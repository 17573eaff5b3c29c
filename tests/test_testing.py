"""ts.testing: assert_images_close and check_material."""

import numpy as np
import pytest
from built_in import LOOKS

import toonshade as ts
from toonshade.testing import assert_images_close, check_material


def grey(value=100, alpha=255, shape=(64, 64)):
    return np.full((*shape, 4), (value, value, value, alpha), np.uint8)


def test_one_thin_line_fails_although_the_mean_is_tiny():
    changed = grey(shape=(512, 512))
    changed[7, 100:110, 2] += 30
    with pytest.raises(AssertionError, match=r"10 of 262144 .* 30 levels at row 7, column 100"):
        assert_images_close(changed, grey(shape=(512, 512)))
    assert_images_close(changed, grey(shape=(512, 512)), max_pixels=10)
    assert_images_close(changed, grey(shape=(512, 512)), tolerance=30)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (grey(0), grey(255)),  # would wrap round in bytes
        (grey(alpha=253), grey()),
        (grey(shape=(1, 64)), grey()),  # would broadcast
        (np.full((4, 4, 3), 2.0), np.full((4, 4, 3), 3.0)),  # would clip
        (np.full((4, 4), -0.5), np.full((4, 4), -1.0)),
        (np.full((4, 4), np.nan), np.zeros((4, 4))),
        (np.full((4, 4), np.inf), np.ones((4, 4))),
        (np.full((4, 4, 4), (0, 0, 0, np.nan)), np.full((4, 4, 4), (0, 0, 0, 1.0))),
    ],
)
def test_different_pictures_fail_in_either_order(first, second):
    for pair in [(first, second), (second, first)]:
        with pytest.raises(AssertionError):
            assert_images_close(*pair)


def test_the_same_picture_in_any_form(tmp_path):
    image = ts.ball(32).shade(ts.Toon(color=0.3, rim_color=0.1, specular_color=0.1))
    image.save(tmp_path / "ball.png")
    linear = ts.Image(image, dtype=np.float32)
    for other in [tmp_path / "ball.png", image.to_pil(), linear, np.asarray(linear)]:
        assert_images_close(other, image, tolerance=0)
    assert_images_close(grey(0, alpha=0), grey(255, alpha=0), tolerance=0)
    assert_images_close(np.full((2, 2), np.inf), np.full((2, 2), np.inf), tolerance=0)


@pytest.mark.parametrize("bad", [{"tolerance": np.nan}, {"tolerance": -1}, {"max_pixels": 0.5}])
def test_bad_limits_are_refused(bad):
    with pytest.raises((TypeError, ValueError), match=next(iter(bad))):
        assert_images_close(grey(0), grey(255), **bad)


@pytest.mark.parametrize("name", LOOKS)
def test_the_built_in_looks_are_sound(name):
    check_material(getattr(ts, name), trials=24)


@ts.material
def unclamped(s):
    return ts.ndotl(s.normal, s.light)


@ts.material
def home_made_half_vector(s):
    h = s.light + s.view
    return abs(ts.dot(s.normal, h / ts.length(h)))


@ts.material
def divides_by_a_slider(s, width=ts.Range(0.5, -1, 2)):
    return abs(1 / width)


@ts.material
def two_sliders_meet(s, low=ts.Range(0, 0, 0.5), high=ts.Range(1, 0.5, 1)):
    return 1 / (high - low)


@ts.material
def behind_a_switch(s, fancy=False):
    return np.log(s.shadow) ** 2 if fancy else 1


@ts.material
def only_in_gamma(s):
    return -1 if s.gamma else 1


@ts.material
def only_in_the_outline(s):
    return -1 if s.outline else 1


@ts.material
def bad_alpha(s):
    return ts.vec4(1, 1, 1, s.uv.x / s.uv.y)


@pytest.mark.parametrize(
    ("look", "message"),
    [
        (unclamped, r"a negative colour.*\n.*normal=\(0.0, 0.0, 1.0\), light=\(0.0, 0.0, -1.0\)"),
        (home_made_half_vector(), r"NaN.*\n.*view=\(0.0, 0.0, 1.0\), light=\(0.0, 0.0, -1.0\)"),
        (divides_by_a_slider(), r"divides_by_a_slider\(width=0.0\) gives infinity"),
        (two_sliders_meet(), r"low=0.5, high=0.5"),
        (behind_a_switch(), r"fancy=True.*\n.*shadow=0.0"),
        (only_in_gamma(), "color_space='gamma'"),
        (only_in_the_outline(), "in its outline"),
        (bad_alpha(), r"NaN.*\n.*uv=\(0.0, 0.0\)"),
        (ts.Layers(ts.Toon(), unclamped().with_options(blend="screen")), "in layer 2"),
    ],
    ids=lambda value: getattr(value, "name", ""),
)
def test_faults_are_found(look, message):
    with pytest.raises(AssertionError, match=message):
        check_material(look)


def test_the_reported_input_repeats_the_fault():
    @ts.material
    def narrow(s):
        return np.where(abs(ts.ndotl(s.normal, s.light) - 0.3) < 0.005, -1, s.shadow)

    with pytest.raises(AssertionError) as caught:
        check_material(narrow)
    arguments = str(caught.value).splitlines()[-1]
    assert eval(f"narrow().shade({arguments})", {"narrow": narrow}).tolist() == [-1, -1, -1]


def test_sound_looks_pass():
    check_material(ts.material(lambda s: s.normal * 0.5 + 0.5))
    check_material(only_in_gamma, color_space="linear")
