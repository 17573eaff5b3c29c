"""The built-in looks, blends and layers, on buffers."""

import itertools
import json

import numpy as np
import pytest
import reference as ref

import toonshade as ts

TUTORIAL_LOOKS = ["Toon", "Phong", "BlinnPhong", "Cel", "Standard", "Laser", "Unlit"]
LOOKS = [*TUTORIAL_LOOKS, "RampToon", "Matcap"]
SPACES = ["linear", "gamma"]
UP = (0, 0, 1)


def random_inputs(rng, count=1500):
    inputs = {name: rng.normal(size=(count, 3)) for name in ("normal", "view", "light")}
    inputs["normal"][::3] = ref.half_vector(inputs["light"], inputs["view"])[::3]
    inputs["normal"][::3] += inputs["view"][::-3] / 15  # around the highlight
    colors = ("light_color", "ambient", "albedo", "emission", "background")
    inputs.update({name: rng.random((count, 3)) for name in colors})
    inputs["shadow"] = np.minimum(2 * rng.random(count), 1)
    return {name: value.astype(np.float32) for name, value in inputs.items()}


def random_params(rng, kind):
    draws = {
        "number": lambda p: float(np.float32(rng.uniform(p.low, min(p.high, 30)))),
        "color": lambda p: None if p.optional and rng.random() < 0.5 else 1.5 * rng.random(3),
        "switch": lambda p: rng.random() < 0.5,
    }
    return {name: draws[p.kind](p) for name, p in kind.parameters.items() if p.kind in draws}


@pytest.mark.parametrize("color_space", SPACES)
@pytest.mark.parametrize("name", TUTORIAL_LOOKS)
def test_look_matches_the_reference(name, color_space):
    for seed in range(8):
        rng = np.random.default_rng(seed)
        inputs, params = random_inputs(rng), random_params(rng, getattr(ts, name))
        actual = getattr(ts, name)(**params).shade(**inputs, color_space=color_space)
        expected = getattr(ref, name)(ref.surface(**inputs, color_space=color_space), **params)
        ref.assert_close(actual, expected, 1e-3)


def test_looks_match_the_check_values(shared):
    values = json.loads((shared / "check_values.json").read_text())
    for case in values["materials"]:
        inputs = values["inputs"] | {k: case[k] for k in ("color_space", "background") if k in case}
        actual = getattr(ts, case["name"])(**case["params"]).shade(**inputs)
        expected = getattr(ref, case["name"])(ref.surface(**inputs), **case["params"])
        ref.assert_close(actual, case["result"], 1e-3)
        ref.assert_close(expected, case["result"], 1e-6)


def test_ramp_toon_matches_the_reference():
    rng = np.random.default_rng(0)
    inputs, params = random_inputs(rng), random_params(rng, ts.RampToon)
    del params["shift"]
    stops, colors = np.array([0, 0.25, 0.5, 1]), rng.random((4, 3))
    look = ts.RampToon(ts.Ramp(zip(stops, colors, strict=True)), **params)
    surface = ref.surface(**inputs)
    expected = ref.RampToon(surface, lambda x: ref.ramp(stops, colors, "linear", x), **params)
    ref.assert_close(look.shade(**inputs), expected, 1e-3)


def test_ramp_toon_is_only_its_ramp_by_default_and_a_map_shifts_it():
    look = ts.RampToon(ts.Ramp([(0, 0.0), (1, 1.0)]))
    normal = np.random.default_rng(0).normal(size=(500, 3))
    ref.assert_close(look.shade(normal, light=UP)[:, 0], ref.ndotl(normal, UP) / 2 + 0.5, 1e-6)
    assert look.shade([UP, (0, 0, -1)], light=UP).tolist() == [[1, 1, 1], [0, 0, 0]]
    shifted = look.replace(shift_map=np.full((2, 2), 191, np.uint8))
    assert shifted.shade((1, 0, 0), light=UP) == pytest.approx(191 / 255)


def test_matcap_reads_its_picture_upright_from_any_view():
    inputs = random_inputs(np.random.default_rng(0))
    centres = (np.arange(200) + 0.5) / 200
    look = ts.Matcap(np.stack([*np.meshgrid(centres, centres), np.zeros((200, 200))], -1))
    expected = ref.matcap_uv(inputs["normal"], inputs["view"])
    ref.assert_close(look.shade(inputs["normal"], inputs["view"])[:, :2], expected, 1e-5)
    for y in (1, -1):
        pole, near = (look.shade(inputs["normal"], (0, y, z)) for z in (0, 1e-4))
        ref.assert_close(pole, near, 1e-3)


@pytest.mark.parametrize("color_space", SPACES)
@pytest.mark.parametrize("name", LOOKS)
def test_look_is_finite_at_the_ends_of_its_sliders(name, color_space):
    kind, rng = getattr(ts, name), np.random.default_rng(0)
    some = rng.normal(size=3)
    directions = [UP, (0, 0, -1), (0, 1, 0), (0, 0, 0), some, -some, some * 1e-40, some * 1e37]
    normal, view, light = np.moveaxis(list(itertools.product(directions, repeat=3)), 1, 0)
    ends = {n: (p.low, p.high) for n, p in kind.parameters.items() if p.kind == "number"}
    for _ in range(40):
        look = kind(**{n: rng.choice([*pair, 0]) for n, pair in ends.items()})
        result = look.shade(normal, view, light, shadow=[[0], [1]], color_space=color_space)
        assert np.isfinite(result).all()
        assert result.min() >= 0


@pytest.mark.parametrize("name", LOOKS)
def test_look_gives_the_same_bytes_everywhere(name, everywhere):
    look, ball = getattr(ts, name)(), ts.ball(181)
    whole = everywhere(lambda: look.shade(ball.normal))
    assert look.shade(ball.normal[7:90, 3:50]).tobytes() == whole[7:90, 3:50].tobytes()
    assert look.shade(ball.normal[60, 60]).tobytes() == whole[60, 60].tobytes()
    everywhere(lambda: ball.shade(look))


@pytest.mark.parametrize("name", sorted(set(LOOKS) - {"Unlit"}))
def test_the_defaults_show_a_shape_and_are_neither_white_nor_black(name):
    ball = ts.ball(64)
    levels = ts.linear_to_srgb(getattr(ts, name)().shade(ball.normal))[ball.mask]
    assert np.mean(levels.min(axis=1) > 0.98) < 0.15
    assert np.mean(levels.max(axis=1) < 0.1) == 0
    assert levels.std(axis=0).max() > 0.1


def test_the_default_light_comes_from_above_and_in_front():
    top, front, bottom, back = ts.Phong().shade([(0, 1, 0), UP, (0, -1, 0), (0, 0, -1)])[:, 0]
    assert min(top, front) > 2 * max(bottom, back)


@ts.material
def veil(s, color=ts.Color(0.5), opacity=0.25):
    return ts.vec4(color, opacity)


@pytest.mark.parametrize("mode", ["opaque", "alpha", "add", "multiply", "screen"])
def test_blends(mode):
    source, behind = (0.25, 0.75, 1.5), np.linspace(0, 1.5, 30).reshape(10, 3)
    look = veil(source).with_options(blend=mode)
    ref.assert_close(look.shade(UP, background=behind), ref.blend(mode, source, behind, 0.25), 1e-6)
    stack = ts.Layers(ts.Unlit(), look).shade(UP, albedo=behind)
    ref.assert_close(stack, ref.blend(mode, source, behind, 0.25), 1e-6)


def test_the_background_is_black_and_a_look_that_only_multiplies_needs_one():
    assert veil().with_options(blend="alpha").shade(UP).tolist() == [0.125] * 3
    with pytest.raises(ValueError, match="pass background="):
        ts.Laser().layers[0].shade(UP)


def test_a_cutout_shows_the_background_and_the_foil_keeps_it_but_not_the_albedo():
    for look in ts.Toon(), ts.Laser():
        cut = look.with_options(alpha_cutoff=0.5).shade(UP, alpha=[0.49, 0.5], background="red")
        assert cut.tolist() == [[1, 0, 0], look.shade(UP, background="red").tolist()]
    assert ts.Laser().shade(UP, albedo="blue").tolist() == ts.Laser().shade(UP).tolist()


def test_real_foil_shows_opposite_hues_over_black_and_white():
    foil, normal = ts.Laser(dye_shift=0.5, reflection=0.3), [(0.5, -0.5, 0.7), (0.9, 0, 0.3)]
    black, white = (ts.rgb_to_hsv(foil.shade(normal, background=b))[:, 0] for b in (0.0, 1.0))
    assert (black - white) % 1 == pytest.approx([0.5, 0.5], abs=0.05)


def test_one_name_is_one_parameter_across_layers():
    stack = ts.Layers(ts.Unlit(0.5), veil(0.5).with_options(blend="add"))
    assert [layer.name for layer in stack.layers] == ["Unlit", "veil"]
    assert list(stack.params) == ["color", "opacity"]
    assert stack.replace(color=0.125).shade(UP).tolist() == [0.25] * 3
    apart = ts.Layers(ts.Unlit(0.5), veil(0.25).with_options(blend="add"))
    assert apart.shade(UP).tolist() == [0.75] * 3
    assert apart.replace(color_2=1.0).shade(UP).tolist() == [1.5] * 3
    assert [layer.params["value"] for layer in ts.Laser(value=0.5).layers] == [0.5, 0.5]


def test_a_material_is_immutable():
    look = ts.Toon(color="red")
    other = look.replace(glossiness=3).with_options(double_sided=True)
    look.params["glossiness"] = 5
    assert look == ts.Toon(color="red") != other
    assert (other.params["color"], other.params["glossiness"]) == (ts.Color("red"), 3)
    with pytest.raises(AttributeError, match="replace"):
        look.color = "blue"


def test_shade_ignores_per_vertex():
    normal = ts.ball(16).normal
    per_vertex = ts.Phong().with_options(per_vertex=True)
    np.testing.assert_array_equal(per_vertex.shade(normal), ts.Phong().shade(normal))


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: ts.Toon(colour="red"), TypeError, "no parameter 'colour'. Did you mean 'color'"),
        (lambda: ts.Laser().replace(rimpower=1), TypeError, "Did you mean 'rim_power'"),
        (lambda: ts.Toon(per_vertex=True), TypeError, "with_options"),
        (lambda: ts.Toon(glossiness="3"), TypeError, "glossiness must be a number, not '3'"),
        (lambda: ts.Toon(glossiness=np.nan), ValueError, "glossiness must be finite"),
        (lambda: ts.Cel(toon="no"), TypeError, "toon must be True or False"),
        (lambda: ts.Unlit(1.0, 2.0), TypeError, "was given 2"),
        (lambda: ts.Toon.shade(UP), AttributeError, r"ts.Toon\(\).shade"),
        (lambda: ts.Toon().shade(UP, shadows=1), TypeError, "Did you mean 'shadow'"),
        (lambda: ts.Toon().shade(UP, color="red"), TypeError, "replace"),
        (lambda: ts.Toon().shade(UP, color_space="srgb"), ValueError, "color_space must be one of"),
        (lambda: ts.Toon().shade(UP, albedo=np.ones((5, 5))), ValueError, r"\[\.\.\., None\]"),
        (lambda: ts.Toon().with_options(blend="over"), ValueError, "blend must be one of"),
        (lambda: ts.Toon().with_options(outlines=2), TypeError, "Did you mean 'outline'"),
        (lambda: ts.Layers(ts.Toon(), "red"), TypeError, "a layer must be a look"),
    ],
)
def test_bad_input_is_named(call, error, message):
    with pytest.raises(error, match=message):
        call()
