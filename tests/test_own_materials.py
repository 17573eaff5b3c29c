"""A user's own look: tracing, parameters, switches, mistakes and pickling."""

import inspect
import math
import pickle
import subprocess
import sys
import traceback

import numpy as np
import pytest
import reference as ref

import toonshade as ts

UP = (0, 0, 1)
X = np.linspace(-0.9, 0.9, 12).reshape(4, 3)
RAMP = ts.Ramp([(0, 0.0), (1, (1.0, 0.5, 0.25))])
WHITE = ts.Texture(np.ones((2, 2)))


def shade(function, **inputs):
    return ts.material(function)().shade(UP, **inputs)


@ts.material
def two_tone(s, shade=ts.Color("#b0607a"), edge=ts.Range(0.0, -1, 1)):
    lit = ts.smoothstep(edge - 0.02, edge + 0.02, ts.ndotl(s.normal, s.light)) * s.shadow
    return s.albedo * ts.lerp(shade, s.light_color, lit)


def test_the_first_example():
    normal, dark = ts.ball(32).normal, ref.srgb_to_linear(np.array([0xB0, 0x60, 0x7A]) / 255)
    lit = ref.smoothstep(0.18, 0.22, ref.ndotl(normal, (1, 1, 1)))[..., None]
    ref.assert_close(
        two_tone(edge=0.2).shade(normal, light=(1, 1, 1)), ref.lerp(dark, 1, lit), 1e-4
    )
    assert list(inspect.signature(two_tone).parameters) == ["shade", "edge"]
    assert (two_tone.parameters["edge"].low, two_tone.parameters["edge"].high) == (-1, 1)
    assert eval(repr(two_tone("red", 0.5))) == two_tone("red", 0.5)


@pytest.mark.parametrize(
    "formula",
    [
        lambda x: x**2 + x**3 + x**-1 + x**0 + x**2.0,
        lambda x: x ** (3, 3, 3) + x ** np.array([1, 2, 3]),
        lambda x: 2**x + np.exp2(x) + np.square(x) + np.reciprocal(x),
        lambda x: np.tan(x) + np.arcsin(x) + np.arctan(x) + np.tanh(3 * x) + np.tanh(1000 * x),
        lambda x: np.log2(x + 1) + np.log10(x + 1) + np.hypot(x, 2) + np.hypot(2, x),
        lambda x: np.degrees(x) + np.radians(x) + np.zeros_like(x) + np.ones_like(x),
        lambda x: np.clip(x, None, 0.5) + np.clip(x, 0, None) + np.clip(0.3, x, 0.5),
        lambda x: np.round(x, 1) + np.rint(x) + 1 // x + 1 % x + np.floor_divide(x, 0.25) + +x,
        lambda x: 1.0 * np.logical_and(x, x > 0) + 2.0 * np.logical_or(x > 0.5, np.logical_not(x)),
        lambda x: 1.0 * ((x > 0) ^ (x > 0.5)) + np.greater(0.2, x) + np.greater_equal(x, 0.2),
        lambda x: np.float32(2) * x - np.array([1.0, 2.0, 3.0]) / x + x[..., ::-1],
    ],
)
def test_numpy_means_the_same_in_a_look(formula):
    ref.assert_close(shade(lambda s: formula(s.position), position=X), formula(X), 1e-5)


def test_any_other_power_takes_no_negative_base():
    assert shade(lambda s: s.position**0.5, position=(-4, 0, 4)).tolist() == [0, 0, 2]
    assert shade(lambda s, y=2: s.position**y, position=(-4, 0, 4)).tolist() == [0, 0, 16]


def test_vectors_behave_as_in_hlsl():
    def look(s):
        x, y, z = s.position
        whole = ts.vec4(s.position.zy, x, 1) * 2 + y
        return whole.rgb + whole[-1] + ts.vec3(z) + ts.vec2(x, y).yxy + (x, 0, 0)

    assert shade(look, position=(1, 10, 100)).tolist() == [333, 143, 134]


def test_each_field_of_the_surface():
    given = {"light_color": X, "ambient": X, "albedo": X, "shade_color": X, "emission": X}
    given.update(position=X, uv=X[:, :2], uv2=X[:, :2], vertex_color=X.T)
    given.update(dict.fromkeys(["shadow", "alpha", "front_facing", "time"], X[:, :1]))
    directions = ["view", "light", "forward", "right", "up", "tangent"]
    for name, value in {**given, **dict.fromkeys(directions, X)}.items():
        look = lambda s: getattr(s, name)[-1]  # noqa: B023, E731
        result = shade(look, **{name: value[:, 0] if value.shape[1] == 1 else value})
        ref.assert_close(result[:, 0], (value if name in given else ref.normalize(X))[:, -1], 1e-6)


def test_a_look_returns_rgb_rgba_or_a_grey():
    assert shade(lambda s: s.shadow / 4).tolist() == shade(lambda s: 0.25).tolist() == [0.25] * 3
    half = ts.material(blend="alpha")(lambda s: ts.vec4(s.albedo, 0.5))()
    assert half.shade(UP, alpha=[1, 0.5])[:, 0].tolist() == [0.5, 0.25]
    own = ts.material(blend="alpha")(lambda s: ts.vec4(s.albedo, s.alpha))()
    assert own.shade(UP, alpha=0.5)[0] == 0.5  # the part's alpha counts once


def test_each_kind_of_parameter():
    @ts.material
    def look(s, gain=1.0, offset=(0.0, 0.0), ramp=RAMP, curve=ts.Curve([(0, 0)]), texture=WHITE):
        return gain * ramp(curve(s.time)) * texture(s.uv + offset).rgb

    picture = np.float32([[0.5, 0.25]])
    changed = look(8, (0.75, 0), curve=ts.Curve([(0, 0), (2, 1)]), texture=picture)
    assert changed.shade(UP, time=1).tolist() == [1, 0.5, 0.25]
    assert changed.replace(ramp=ts.Ramp([(0, "blue")], space="oklab")).shade(UP) == pytest.approx(
        [0, 0, 2], abs=1e-5
    )


def test_only_a_new_setting_of_a_switch_traces_again():
    traced = []

    @ts.material
    def look(s, level=0.5, invert=False, tint=None, ramp=RAMP, mode=ts.Choice("one", "two")):
        traced.append((invert, tint is None, mode, s.gamma))
        value = ramp(1 - level if invert else level).r * (2 if mode == "two" else 1)
        return value if tint is None else value * tint

    first = look(0.25)
    assert first.shade(UP)[0] == 0.25
    assert first.replace(level=1, ramp=ts.Ramp([(0, 3.0), (0.5, 4.0), (1, 5.0)])).shade(UP)[0] == 5
    assert len(traced) == 1
    assert first.replace(invert=True).shade(UP)[0] == 0.75
    assert first.replace(tint="lime").shade(UP).tolist() == [0, 0.25, 0]
    assert first.replace(tint="red").shade(UP).tolist() == [0.25, 0, 0]
    assert first.replace(mode="two").shade(UP)[0] == 0.5
    first.shade(UP, color_space="gamma")
    assert len(traced) == len(set(traced)) == 5


def test_probes_name_values_and_change_nothing():
    look = ts.material(lambda s: ts.probe("a", s.shadow / 2) + ts.probe("a", s.albedo))()
    assert list(look.traces()[0].probes) == ["a", "a_2"]
    assert look.shade(UP).tolist() == [1.5] * 3
    assert ts.probe("outside", 3) == 3


MISTAKES = {
    "1 if s.shadow > 0 else 0": "np.where",
    "0 < s.shadow < 1": "np.where",
    "max(s.shadow, 0)": "np.maximum",
    "math.sin(s.time)": "np.sin",
    "sum(range(count))": "cannot be a count",
    "s.normals": "Did you mean 'normal'",
    "s.uv.z": "a vector of 2 has no .z",
    "s.normal[3]": r"a vector of 3 has no \[3\]",
    "s.uv + s.normal": "cannot combine a vector of 2 with a vector of 3",
    "s.normal @ s.light": "ts.dot",
    "np.dot(s.normal, s.light)": "ts.dot",
    "np.linalg.norm(s.normal)": "np.linalg.norm .* ts.length",
    "np.max(s.shadow, 0)": "np.maximum",
    "np.interp(s.shadow, [0, 1], [0, 1])": "ts.Curve",
    "np.sinh(s.shadow)": "np.sinh cannot be used .* arctan2",
    "np.sin(s.time, dtype=float)": "np.sin takes no dtype=",
    "np.array([s.shadow, 0, 0])": "ts.vec3",
    "s.albedo * np.ones((8, 8, 3))": "ts.Texture",
    "s.albedo * ramp": "must be called",
    "ramp * 2": "the Ramp 'ramp' must be called",
    "texture.rgb": "the Texture 'texture' must be called",
    "texture(s.position)": "texture is called with a vector of 2, not a vector of 3",
    "ts.ndotl(s.normal, s.uv)": "needs a vector of 3 for light",
    "ts.ndotl(s.normal)": "needs 'light'",
    "ts.vec3(s.uv)": "needs 3 components",
    "s.albedo * 'blu'": "Did you mean 'blue'",
}


@pytest.mark.parametrize(("mistake", "message"), MISTAKES.items())
def test_a_mistake_is_reported_at_its_line(mistake, message, tmp_path):
    path = tmp_path / "my_look.py"
    path.write_text(
        "def look(s, count=3, ramp=RAMP, texture=WHITE):\n"
        "    fine = s.albedo\n"
        f"    wrong = {mistake}\n"
        "    return fine\n"
    )
    scope = {**globals(), "math": math}
    exec(compile(path.read_text(), path, "exec"), scope)
    with pytest.raises(
        (TypeError, ValueError, AttributeError, IndexError), match=message
    ) as caught:
        ts.material(scope["look"])()
    assert f'file "{path}", line 3: wrong = {mistake}' in str(caught.value)
    last = traceback.extract_tb(caught.tb)[-1]
    assert (last.filename, last.lineno) == (str(path), 3)


def test_a_mistake_in_a_helper_is_reported_in_the_helper():
    def helper(x):
        x.r = 1

    with pytest.raises(TypeError, match=r"(?s)cannot be changed.*x\.r = 1"):
        shade(lambda s: helper(s.albedo))
    assert ts.vec2(1, 2).tolist() == [1, 2]  # the failed trace is over


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda s: None, "returns nothing"),
        (lambda s: s.uv, "not a vector of 2"),
        (lambda: 1, "must be the surface"),
        (lambda s, gain: gain, "'gain' .* needs a default"),
        (lambda s, gain={}: 1, "'gain' .* needs a default"),
    ],
)
def test_a_wrong_signature_or_result_is_explained(function, message):
    with pytest.raises((TypeError, ValueError), match=message):
        shade(function)


def repeated(count, step):
    def look(s):
        x = s.albedo
        for _ in range(count):
            x = step(s, x)
        return x

    return look


def test_the_limit_of_operations():
    assert shade(repeated(10_000, lambda s, x: x + 0.5))[0] == 5001
    with pytest.raises(ValueError, match="limit of 10,000 operations"):
        shade(repeated(10**12, lambda s, x: x + 0.5))
    with pytest.raises(ValueError, match="limit"):  # a term counts as what it is made of
        shade(repeated(500, lambda s, x: ts.standard(s.normal, s.light, s.view, x, 0, 0, 1, 0)))


def test_a_formula_with_thousands_of_live_values(everywhere):
    def look(s):
        terms = [s.time + k for k in range(1500)]
        return sum(terms[::-1], sum(terms)) - 1500 * 1499

    time, material = np.arange(600), ts.material(look)()
    np.testing.assert_array_equal(
        everywhere(lambda: material.shade(UP, time=time))[:, 0], 3000 * time
    )


@pytest.mark.parametrize(
    "look",
    [
        two_tone(edge=0.3),
        ts.Toon(color="red").with_options(outline=ts.Outline(2, width_map=np.ones((2, 2)))),
        ts.Laser(dye_shift=0.5),
        ts.RampToon(RAMP),
        ts.Matcap(np.arange(12, dtype=np.uint8).reshape(2, 2, 3)),
        ts.Layers(two_tone(), ts.Laser()),
    ],
    ids=lambda look: look.name,
)
def test_materials_pickle(look):
    expected = look.shade(X)
    restored = pickle.loads(pickle.dumps(look))
    assert restored == look
    np.testing.assert_array_equal(restored.shade(X), expected)


CELL = """
import pickle, sys, numpy as np, toonshade as ts
STRIPES, RAMP = 3, ts.Ramp([(0, 0.0), (1, 1.0)])
def wave(x): return np.floor(x * STRIPES)
@ts.material(blend="add")
def look(s, gain=ts.Range(1, 0, 4), flip=False):
    return gain * wave(RAMP(s.normal.z)) * (-1 if flip else 1)
sys.stdout.buffer.write(pickle.dumps(look(2)))
"""


def test_a_look_from_a_notebook_cell_pickles_with_its_code():
    done = subprocess.run([sys.executable, "-c", CELL], capture_output=True, check=True)
    look = pickle.loads(done.stdout)
    assert look.shade(UP, background=1.0)[0] == 7
    assert look.replace(flip=True).shade(UP)[0] == -6
    assert pickle.loads(done.stdout) == look
