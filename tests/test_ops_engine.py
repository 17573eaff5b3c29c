"""The conformance suite: each of the engine's ops alone, against float64 and against itself."""

from array import array

import numpy as np
import pytest
import reference as ref

import toonshade as ts
from toonshade import _toonshade

OPS = {name: (code, *counts) for code, (name, *counts) in enumerate(_toonshade.OPS)}
COUNT = 1000
SPECIAL = [
    0,
    -0.0,
    1,
    -1,
    0.5,
    2,
    64,
    65,
    np.nan,
    np.inf,
    -np.inf,
    1e-42,
    1e-20,
    3e38,
    -3e38,
    2**24,
]

STOPS = np.array([-0.5, 0, 0.25, 0.875])
COLORS = np.random.default_rng(0).random((4, 3))
TEXELS = np.random.default_rng(0).integers(0, 256, (13, 20, 4), np.uint8)
TABLES = {
    "piecewise": lambda: ts.Ramp(zip(STOPS, COLORS, strict=True), "cardinal").table(False),
    "sample": lambda: ts.Texture(TEXELS, srgb=False).table(False, mipmapped=True),
}


def planes(function, *widths):
    """`function` of vectors of these widths, as a function of the op's scalar arguments."""

    def of_planes(*scalars):
        parts = np.split(np.stack(scalars, -1), np.cumsum(widths)[:-1], axis=-1)
        return function(*[part.squeeze(-1) if part.shape[-1] == 1 else part for part in parts])

    return of_planes


def smooth(x, low, scale, bias):
    return ref.smoothstep(0, 1, (x - low) * scale + bias)


def highlight(normal, light, view, lit, exponent):
    return ref.smoothstep(0.005, 0.01, ref.power(ref.ndoth(normal, light, view) * lit, exponent))


def laser(cosine, power, bias, scale, saturation, value):
    hue = (ref.power(1 - ref.saturate(cosine), power) + bias) * scale
    return ref.hsv_to_rgb(np.stack([hue, saturation, value], -1))


def sample(u, v, *derivatives):
    return ref.sample(TEXELS / 255, np.stack([u, v], -1), "bilinear", ("repeat", "repeat"))


DRAWS = {
    "x": lambda rng: [rng.normal(0, 3, COUNT)],
    "+": lambda rng: [np.exp(rng.uniform(-8, 5, COUNT))],
    "f": lambda rng: [rng.random(COUNT)],
    "c": lambda rng: [rng.uniform(-1, 1, COUNT)],
    "h": lambda rng: [rng.integers(-5, 6, COUNT) / 2],  # halves, for ties and equal pairs
    "e": lambda rng: [rng.integers(0, 40, COUNT) / 4],  # exponents, a quarter of them whole
    "g": lambda rng: [np.round(4 * np.exp(rng.uniform(0, 5, COUNT))) / 4],  # and large ones
    "n": lambda rng: [1 - 2 * rng.random(COUNT) ** 4],  # cosines, most of them near 1
    "0": lambda rng: [np.zeros(COUNT)],
    "U": lambda rng: list(ref.normalize(rng.normal(size=(COUNT, 3))).T),
}
ANSWERS = {
    "add": ("xx", np.add),
    "subtract": ("xx", np.subtract),
    "multiply": ("xx", np.multiply),
    "divide": ("xx", np.divide),
    "mad": ("xxx", lambda a, b, c: a * b + c),
    "negative": ("x", np.negative),
    "absolute": ("x", np.abs),
    "sign": ("h", np.sign),
    "minimum": ("xx", np.minimum),
    "maximum": ("xx", np.maximum),
    "saturate": ("x", ref.saturate),
    "floor": ("h", np.floor),
    "ceil": ("h", np.ceil),
    "round": ("h", np.round),
    "frac": ("x", ref.frac),
    "mod": ("xx", np.mod),
    "sqrt": ("+", np.sqrt),
    "power": ("xe", ref.power),
    "exp": ("x", np.exp),
    "log": ("+", np.log),
    "sin": ("+", np.sin),
    "cos": ("+", np.cos),
    "arccos": ("c", np.arccos),
    "arctan2": ("xx", np.arctan2),
    "less": ("hh", np.less),
    "less_equal": ("hh", np.less_equal),
    "equal": ("hh", np.equal),
    "not_equal": ("hh", np.not_equal),
    "where": ("hxx", np.where),
    "lerp": ("xxc", ref.lerp),
    "edges": ("xx", lambda low, high: np.stack([1 / (high - low), 0 * low], -1)),
    "smoothstep": ("ccxf", smooth),
    "normalize": ("xxx", planes(ref.normalize, 3)),
    "length": ("xxx", planes(ref.length, 3)),
    "dot": ("xxxxxx", planes(ref.dot, 3, 3)),
    "cosine": ("UU", planes(ref.ndotl, 3, 3)),
    "half_vector": ("UU", planes(ref.half_vector, 3, 3)),
    "ndoth": ("UUU", planes(ref.ndoth, 3, 3, 3)),
    "specular": ("ng", ref.power),
    "highlight": ("UUUfe", planes(highlight, 3, 3, 3, 1, 1)),
    "rim": ("ccffef", lambda nl, nv, y, *edge: smooth((1 - nv) * ref.power(nl, y), *edge)),
    "fresnel": ("cfe", lambda nv, f0, y: ref.lerp(f0, 1, ref.power(1 - ref.saturate(nv), y))),
    "hsv_to_rgb": ("xff", planes(ref.hsv_to_rgb, 3)),
    "laser": ("cecxff", laser),
    "srgb_to_linear": ("c", ref.srgb_to_linear),
    "linear_to_srgb": ("x", ref.linear_to_srgb),
    "piecewise": ("c", lambda x: np.pad(ref.ramp(STOPS, COLORS, "cardinal", x), [(0, 0), (0, 1)])),
    "sample": ("cc0000", sample),
}


def runner(name):
    code, arguments, results = OPS[name]
    tables = (TABLES[name](),) if name in TABLES else ()
    shader = _toonshade.Shader(
        tuple((f"x{k}", 1, _toonshade.NUMBER) for k in range(arguments)),
        array("i", [code, *[0] * len(tables), *range(arguments)]).tobytes(),
        array("i", range(arguments, arguments + results)).tobytes(),
        b"",
        tables,
    )
    return lambda inputs: shader.run(tuple(map(np.asarray, inputs)), None, False, True)


def ordinary(name):
    rng = np.random.default_rng(OPS[name][0])
    return np.float32([plane for letter in ANSWERS[name][0] for plane in DRAWS[letter](rng)])


def awkward(name):
    """Ordinary numbers; then some special ones among them; then runs that are alike, in which a
    kernel may take a shortcut; then random bits."""
    rng, usual = np.random.default_rng(1), ordinary(name)
    special = np.where(rng.random(usual.shape) < 0.3, rng.choice(SPECIAL, usual.shape), usual)
    runs = np.repeat(np.hstack([usual[:, :30], special[:, :30]]), 150, axis=1)
    bits = rng.integers(0, 2**32, usual.shape, np.uint32).view(np.float32)
    inputs = np.hstack([usual, np.float32(special), np.float32(runs), bits])
    if name == "rim":  # its shortcut counts on cosines, and on what `edges` makes
        inputs[:2] = runner("maximum")([runner("minimum")([inputs[:2], 1]), -1])
        inputs[4:] = runner("edges")(inputs[3:5]).T
    if name == "highlight":  # and this one's on unit vectors
        inputs[:9] = np.vstack([runner("normalize")(v).T for v in np.split(inputs[:9], 3)])
    return inputs


@pytest.mark.parametrize("name", OPS)
def test_op_matches_float64(name):
    inputs = ordinary(name)
    ref.assert_close(runner(name)(inputs), ANSWERS[name][1](*ref.floats(inputs)), 1e-5)


@pytest.mark.parametrize("name", OPS)
def test_op_gives_the_same_bytes_at_each_level_and_thread_count(name, everywhere):
    run, inputs = runner(name), np.tile(awkward(name), 3)
    result = everywhere(lambda: run(inputs))
    assert len(set(result[np.isnan(result)].view(np.uint32))) <= 1  # one stored NaN


@pytest.mark.parametrize("name", OPS)
def test_op_ignores_length_offset_and_neighbours(name, everywhere):
    run, inputs = runner(name), awkward(name)
    lengths = [*range(1, 20), 31, 32, 33, 63, 64, 65, 127, 128, 129, 255, 256, 257, 513]
    windows = [slice(950 + 7 * n, 950 + 8 * n) for n in lengths]
    order = np.random.default_rng(2).permutation(inputs.shape[1])
    picked = [*windows, order]
    parts = everywhere(lambda: np.concatenate([run(inputs[:, each]) for each in picked]))
    whole = run(inputs)
    assert parts.tobytes() == np.concatenate([whole[each] for each in picked]).tobytes()


@pytest.mark.parametrize("name", OPS)
def test_op_gives_the_same_bytes_for_uniform_arguments(name):
    run, inputs = runner(name), awkward(name)[:, :2000]
    for pixel in range(0, 2000, 23):
        assert run(inputs[:, pixel]).tobytes() == run(inputs[:, [pixel, 1]])[0].tobytes()
        for k in range(len(inputs)):
            filled = inputs[:, 900:1100].copy()
            filled[k] = inputs[k, pixel]
            actual, expected = run([*filled[:k], filled[k, 0], *filled[k + 1 :]]), run(filled)
            assert np.broadcast_to(actual, expected.shape).tobytes() == expected.tobytes()


LIKE_NUMPY = """add subtract multiply divide negative absolute sign minimum maximum saturate floor
    ceil round frac sqrt power exp log arccos less less_equal equal not_equal where"""


@pytest.mark.parametrize("name", LIKE_NUMPY.split())
def test_op_treats_zero_infinity_and_nan_as_numpy_does(name):
    values = [0, 1, -1, 0.5, 2, -2.5, np.inf, -np.inf, np.nan]
    inputs = np.reshape(np.meshgrid(*[values] * OPS[name][1]), (OPS[name][1], -1))
    if name == "power":  # C's pow alone makes 1 of NaN ** 0, and of 1 ** NaN and 1 ** infinity
        inputs = inputs[:, np.isfinite(inputs[1]) & ~(np.isnan(inputs[0]) & (inputs[1] == 0))]
    with np.errstate(all="ignore"):
        expected = ANSWERS[name][1](*inputs)
    ref.assert_close(runner(name)(inputs), expected, 1e-6)


def test_kernels_leave_the_floating_point_state_alone():
    runner("divide")(np.zeros((2, 100_000), np.float32))
    runner("divide")(np.zeros((2, 3), np.float32))
    with np.errstate(all="raise"):
        assert np.add(np.ones(3), 1).sum() == 6
    assert (np.array([1e-38], np.float32) / np.float32(4)).view(np.uint32)[0] != 0
