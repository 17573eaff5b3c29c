"""Exported GLSL and HLSL, run and compared with the engine."""

import itertools
import re
import sys

import numpy as np
import pytest
from random_formulas import RandomFormula, random_surface
from shader_runner import run, tool

import toonshade as ts
from toonshade.core.graph import COMPONENTWISE, KERNELS, apply, node

TOLERANCE = 2e-3
languages = pytest.mark.parametrize("language", ["glsl", "hlsl"])

# A GPU filters with 8-bit weights, so between texels of full contrast it is off by about 1/256.
PIXELS = np.random.default_rng(0).integers(100, 150, (5, 7, 4), np.uint8)
MASK = ts.Texture(PIXELS, srgb=False, transform=[(0.8, 0.3, 0.1), (-0.2, 1.5, 0.4)])
LOOKS = {
    **{name: getattr(ts, name)() for name in ("Unlit", "Toon", "Phong", "BlinnPhong", "Cel")},
    **{name: getattr(ts, name)() for name in ("Standard", "Laser", "RampToon", "Matcap", "MToon")},
    "hdr toon": ts.Toon(ambient_color=0.4, rim_color=ts.srgb(1, 0.5, 0, intensity=3)),
    "smooth cel": ts.Cel(toon=False, highlights=False),
    "metal": ts.Standard("gold", metallic=1, smoothness=0.9),
    "shifted ramp": ts.RampToon(shift_map=MASK, specular_color=1, rim_color="red"),
    "textured matcap": ts.Matcap(ts.Texture(PIXELS, wrap="clamp")),
    "full mtoon": ts.MToon(
        **dict.fromkeys(["shade_texture", "matcap_texture", "rim_texture"], PIXELS),
        **dict.fromkeys(["shading_shift_texture", "uv_mask_texture"], MASK),
        **dict.fromkeys(["uv_scroll_x", "uv_rotation", "shading_toony"], 0.3),
        rim_color="teal",
    ),
    "layers": ts.Layers(ts.Toon("red"), ts.Phong().with_options(blend="add"), ts.Laser()),
}


def assert_matches(language, look, inputs, *, exactly_here=False, **options):
    """Unless `exactly_here`, leaves out the pixels that a tiny change of the inputs moves."""
    space = {"color_space": options.get("color_space", "linear")}
    expected = look.shade(**inputs, **space)
    allowed = TOLERANCE * np.maximum(abs(expected), 1)
    steady = np.isfinite(expected)
    for seed, sign in itertools.product(range(0 if exactly_here else 3), (-1, 1)):
        rng = np.random.default_rng(seed)
        moved = {k: v + sign * 3e-6 * rng.normal(size=np.shape(v)) for k, v in inputs.items()}
        steady &= abs(look.shade(**moved, **space) - expected) < allowed / 2
    actual = run(language, look, inputs, **options)[:, :3]
    assert steady.mean() > (0.3 if exactly_here else 0.98)
    wrong = np.nonzero(steady)[0][~(abs(actual[steady] - expected[steady]) <= allowed[steady])]
    assert not wrong.size, (actual[wrong[0]], expected[wrong[0]], inputs["position"][wrong[0]])


@languages
@pytest.mark.parametrize("name", LOOKS)
@pytest.mark.parametrize(("space", "constants"), [("linear", False), ("gamma", True)])
def test_built_in_looks(language, name, space, constants):
    inputs = random_surface(1, 2000) | {"time": 0.7, "light_color": (1.0, 0.9, 0.7)}
    inputs["normal"] *= 3
    assert_matches(language, LOOKS[name], inputs, color_space=space, constants=constants)


@languages
@pytest.mark.parametrize("name", ["Toon", "Phong", "Cel", "Standard", "Laser", "Matcap", "MToon"])
def test_zero_opposite_and_extreme_vectors(language, name):
    vectors = [(0, 0, 0), (0, 0, 1), (0, 0, -1), (0, 1, 0), (3e-30, 0, 4e-30), (0, -4e30, 3e30)]
    normal, light, view = np.array(list(itertools.product(vectors, repeat=3)), "f4").swapaxes(0, 1)
    inputs = {"normal": normal, "light": light, "view": view, "position": normal}
    assert_matches(language, LOOKS[name], inputs, exactly_here=True)


@languages
@pytest.mark.parametrize(("filter", "tolerance"), [("nearest", 1e-6), ("bilinear", 1.5 / 256)])
def test_a_texture_of_full_contrast(language, filter, tolerance):
    noise = np.random.default_rng(0).integers(0, 256, (5, 7, 4), np.uint8)
    texture, inputs = ts.Texture(noise, srgb=False, filter=filter), random_surface(1, 2000)
    look = ts.material(lambda s: texture(s.uv).rgb)()
    assert abs(run(language, look, inputs)[:, :3] - look.shade(**inputs)).max() < tolerance


def numbers(values):
    values = np.array(values, np.float32)
    return {"normal": np.ones_like(values), "position": values}


CORNERS = [-7, -2.5, -1, -0.5, -0.0, 0, 0.5, 1, 1.5, 3, 6, 7, 21]


@languages
@pytest.mark.parametrize("op", COMPONENTWISE)
def test_each_op_at_its_corners(language, op):
    """As scalars, as vectors, and with each argument alone as a vector."""
    count = COMPONENTWISE[op]
    inputs = numbers(list(itertools.product(CORNERS, repeat=3)))

    def widths(s):
        scalars, vectors = list(s.position)[:count], [s.position, s.position.yzx, s.position.zxy]
        forms = [scalars, vectors[:count]]
        forms += [[*scalars[:k], vectors[k], *scalars[k + 1 :]] for k in range(count)]
        result = 0
        for index, arguments in enumerate(forms):
            result = np.where(s.time == index, apply(op, *arguments), result)
        return result

    inputs = {name: np.tile(value, (count + 2, 1)) for name, value in inputs.items()}
    inputs["time"] = np.repeat(np.arange(count + 2, dtype="f4"), len(CORNERS) ** 3)
    assert_matches(language, ts.material(widths)(), inputs, exactly_here=True)


@languages
@pytest.mark.parametrize("op", KERNELS)
def test_each_kernel(language, op):
    @ts.material
    def kernel(s):
        vectors = iter([s.normal, s.light, s.view] if op != "hsv_to_rgb" else [s.position])
        scalars = iter([s.normal.x, s.albedo.x, s.albedo.y, s.position.x, s.position.y, s.shadow])
        return apply(op, *[next(vectors if width == 3 else scalars) for width in KERNELS[op][0]])

    assert_matches(language, kernel(), random_surface(2, 2000))


@languages
def test_whole_multiples_have_no_remainder(language):
    look = ts.material(lambda s: s.position.x % s.position.y)()
    inputs = numbers([(k * d, d, 0) for k in range(-30, 30) for d in range(-49, 50, 2)])
    assert not run(language, look, inputs)[:, :3].any()


@languages
def test_random_formulas(language):
    compared = []
    for seed in range(30):
        formula, inputs = RandomFormula(seed, 14), random_surface(seed, 300)
        actual = run(language, formula.material, inputs, constants=seed % 2 == 1)[:, :3]
        expected, (_, spread) = formula.material.shade(**inputs), formula.expected(inputs, 1e-5)
        allowed = TOLERANCE * np.maximum(abs(expected), 1)
        compared.append(spread < allowed / 2)
        assert (abs(actual - expected) <= allowed)[compared[-1]].all(), formula.source
    assert np.mean(compared) > 0.9


STOPS = [(-0.2, "navy"), (0.3, "#ff8040"), (0.3, 0.2), (0.3001, "gold"), (0.9, (2.0, 1.0, 0.5))]
MANY = [(k / 40, (k % 3 / 2, k % 5 / 4, k % 2 * 1.0)) for k in range(41)]
TABLES = [
    *[ts.Ramp(STOPS, mode) for mode in ("constant", "linear", "ease", "cardinal", "b-spline")],
    *[ts.Ramp(STOPS, space=space) for space in ("srgb", "oklab", "hsv")],
    *[ts.Ramp(MANY, mode) for mode in ("constant", "ease")],
    ts.Ramp([(0.5, "red")]),
    ts.Curve([(0, 1), (0.2, -3), (0.7, 0.5), (1, 0.6)]),
]


@languages
@pytest.mark.parametrize("table", TABLES, ids=range(len(TABLES)))
def test_ramps_and_curves_with_edges_exactly_at_their_stops(language, table):
    stops = np.array([x for x, _ in [*STOPS, *MANY]], np.float32)
    stops = stops[stops != 0]  # its neighbours are denormal
    xs = np.r_[np.linspace(-1, 2, 301), stops, np.nextafter(stops, -9), np.nextafter(stops, 9)]
    inputs = numbers(np.repeat(xs[:, None], 3, axis=1))
    as_parameter = ts.material(lambda s, table=table: table(s.position.x))()
    assert_matches(language, as_parameter, inputs, exactly_here=True)
    as_constant = ts.material(lambda s: table(s.position.x))()
    assert_matches(language, as_constant, inputs, exactly_here=True, color_space="gamma")


@languages
def test_alpha_layers_outline_and_moved_paint(language):
    inputs = random_surface(3, 200) | {"alpha": 0.5, "time": 2.0}
    vec = {"glsl": "vec", "hlsl": "float"}[language]
    glass = ts.material(lambda s: ts.vec4(s.albedo, s.uv.x))()
    assert np.allclose(run(language, glass, inputs)[:, 3], inputs["uv"][:, 0] / 2)
    call = f"{vec}4(toonshade_over(s, {vec}3(0.9, 0.5, 0.2)), 1)"
    expected = ts.Laser().shade(**inputs, background=(0.9, 0.5, 0.2))
    assert abs(run(language, ts.Laser(), inputs, call=call)[:, :3] - expected).max() < TOLERANCE
    look = ts.MToon(outline_width=0.01, outline_color=0.25, uv_scroll_y=0.125)
    line = run(language, look, inputs, call="toonshade_outline(s)")[:, :3]
    assert abs(line - look.shade(**inputs) / 4).max() < TOLERANCE
    moved = run(language, look, inputs, call=f"{vec}4(toonshade_paint_uv(s), 0, 0)")[:, :2]
    assert np.allclose(moved, np.add(inputs["uv"], (0, 0.25)))


AWKWARD = ["float", "half3", "texture", "sample", "mix", "lerp", "gl_x", "a__b", "a_b", "t1", "PI"]
AWKWARD += ["größe", "色", "Surface", "toonshade", "ts_pow", "main", "_", "_1", "vec3", "texel"]
AWKWARD += ["lessThan", "refract", "ENDCG"]


def awkward_look():
    scope = {"ts": ts, "np": np, "__name__": __name__}
    defaults = ", ".join(f"{name}={k / 100 + 0.01}" for k, name in enumerate(AWKWARD))
    exec(
        f"def look(surface, {defaults}, s=0.5, ts_texture=ts.Texture(np.ones((2, 2)))):\n"
        f"    x = surface.albedo ** s * ({' + '.join(AWKWARD)}) * ts_texture(surface.uv).r\n"
        "    for name in ['in', 'a \"b\"\\n*/ \\\\', '', '9', 'mix', 's', '../x', 'ts_pow']:\n"
        "        x = ts.probe(name, ts.lerp(x, x * x, 0.01))\n"
        "    return x ** s",
        scope,
    )
    scope["look"].__name__ = '../a "b"\n\\ é 色 */'
    return ts.material(scope["look"])()


@languages
@pytest.mark.parametrize("constants", [False, True])
def test_awkward_names(language, constants):
    assert getattr(ts.export, language)(awkward_look()).isascii()
    assert_matches(language, awkward_look(), random_surface(4, 100), constants=constants)


@pytest.mark.parametrize("name", LOOKS)
def test_glsl_is_valid_for_webgl_2(name, tmp_path):
    main = "out vec4 result;\nuniform Surface given;\nvoid main() { result = toonshade(given); }"
    text = f"#version 300 es\nprecision highp float;\n{ts.export.glsl(LOOKS[name])}{main}"
    (tmp_path / "look.frag").write_text(text)
    assert "ERROR" not in tool("glslangValidator", tmp_path / "look.frag")


@ts.material
def two_tone(s, shade=ts.Color("#b0607a"), edge=ts.Range(0.0, -1, 1), unused=2.0):
    facing = ts.ndotl(s.normal, s.light)
    lit = ts.probe("lit", ts.smoothstep(edge - 0.02, edge + 0.02, facing) * s.shadow)
    return s.albedo * ts.lerp(shade, s.light_color, lit)


def test_code_reads_like_the_formula():
    text = ts.export.hlsl(two_tone)
    assert text.endswith(
        "    float facing = ts_ndotl(s.normal, s.light);\n"
        "    float lit = ts_smoothstep(edge - 0.02, edge + 0.02, facing) * s.shadow;\n"
        "    return float4(s.albedo * lerp(shade, s.light_color, lit), s.alpha);\n}\n"
    )
    assert re.findall(r"^uniform \w+ (\w+);", text, re.M) == ["shade", "edge"]
    functions = re.findall(r"^\w+ (\w+)\(", text, re.M)
    assert functions == ["ts_normalize", "ts_smoothstep", "ts_ndotl", "toonshade"]
    assert "const float edge = 0.25;" in ts.export.glsl(two_tone(edge=0.25), constants=True)
    assert "uniform" not in ts.export.glsl(two_tone, constants=True)


def test_a_profiler_is_left_alone_and_changes_nothing():
    plain, before = ts.export.glsl(two_tone), sys.getprofile()
    sys.setprofile(hook := lambda *event: None)
    try:
        assert ts.export.glsl(two_tone) == plain
        assert sys.getprofile() is hook
    finally:
        sys.setprofile(before)


@languages
def test_a_deep_formula_and_infinity(language):
    @ts.material
    def deep(s):
        x = np.minimum(s.albedo, np.inf)
        for _ in range(1200):
            x = 1 - x
        return x

    assert_matches(language, deep(), random_surface(5, 50))


def test_what_cannot_be_exported_is_named():
    ramp = ts.Ramp([(k / 2000, k % 2 * 1.0) for k in range(2000)])
    with pytest.raises(ValueError, match="ramp has 2,000 stops"):
        ts.export.glsl(ts.RampToon(ramp))
    with pytest.raises(ValueError, match="'erf' cannot be exported to HLSL"):
        ts.export.hlsl(ts.material(lambda s: node("erf", (s.shadow,), 1)))
    with pytest.raises(TypeError, match="must be a look"):
        ts.export.glsl("Toon")
