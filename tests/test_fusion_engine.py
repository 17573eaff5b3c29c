"""Large arrays go through fused loops, and small ones through the kernels. No bit may differ."""

import ctypes
import mmap
import sys

import numpy as np
import pytest
import reference as ref
from built_in import LOOKS
from processes import run_python
from random_formulas import RandomFormula, random_surface

import toonshade as ts
from toonshade import _toonshade

LIGHT = (0.6, 0.8, 0.5)
WORK = {
    **{name: getattr(ts, name)().shade for name in LOOKS},
    "unlit Toon": lambda n, v, **out: ts.Toon(color=1.0).shade(n, v, ambient=0, **out),
    "ndotl": lambda n, v, **out: ts.ndotl(n, LIGHT, **out),
    "ndoth": lambda n, v, **out: ts.ndoth(n, LIGHT, v, **out),
    "fresnel": lambda n, v, **out: ts.fresnel(n, v, 0.04, 2.5, **out),
    "rim": lambda n, v, **out: ts.rim(n, LIGHT, v, 0.68, 0.1, **out),
    "laser": lambda n, v, **out: ts.laser(n, v, 0.8, 0.3, 1.6, 0.8, 0.75, **out),
}


def picture(height=130, width=701, background=None):
    """Domes, with `background` between them, and views that are not of unit length."""
    y, x = np.mgrid[1 : -1 : height * 1j, -2 : 2 : width * 1j]
    u = x % 2 - 1
    inside = 1 - u * u - y * y
    normal = ref.normalize(np.dstack([u, y, np.sqrt(np.maximum(inside, 0.01))]))
    if background is not None:
        normal[inside < 0] = background
    return np.float32(normal), np.float32(np.dstack([-x, -y, 0 * x + 4]))


def row_by_row(function, *buffers):
    return np.array([function(*rows) for rows in zip(*buffers, strict=True)])


def with_strays(normal):
    """Too few to be noticed before the work starts."""
    strays = [0, np.nan, np.inf, 1e-42, 1e-25, 3e38, 0.3]
    places = np.random.default_rng(0).choice(normal.size // 3, 10 * len(strays))
    normal.reshape(-1, 3)[places] = np.repeat(strays, 10)[:, None]
    return normal


@pytest.mark.parametrize("name", WORK)
@pytest.mark.parametrize("background", [None, 0, np.nan, 0.3])
@pytest.mark.parametrize("unit_view", [False, True])
def test_a_picture_has_the_bytes_of_its_rows(name, background, unit_view):
    normal, view = picture(background=background)
    buffers = with_strays(normal), ts.normalize(view) if unit_view else view
    assert WORK[name](*buffers).tobytes() == row_by_row(WORK[name], *buffers).tobytes()


LAYOUTS = {
    "float64": lambda a: a.astype(float),
    "sliced": lambda a: np.dstack([a, a[..., :1]])[..., :3],
    "sliced float64": lambda a: np.dstack([a, a]).astype(float)[..., 3:],
    "cropped": lambda a: np.pad(a, [(1, 1), (3, 2), (0, 0)])[1:-1, 3:-2],
    "float16": lambda a: a.astype(np.float16),
    "big-endian": lambda a: a.astype(">f4"),
    "planar": lambda a: np.moveaxis(np.moveaxis(a, -1, 0).copy(), 0, -1),
    "short rows": lambda a: np.pad(a, [(0, 0), (0, 1), (0, 0)])[:, :300],
    "upside down": lambda a: a[::-1].copy()[::-1],
    "unaligned": lambda a: np.frombuffer(b"." + a.tobytes(), a.dtype, offset=1).reshape(a.shape),
}


@pytest.mark.parametrize("name", ["Toon", "fresnel"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts_of_a_picture(name, layout):
    normal, view = picture()
    for buffers in (normal, LAYOUTS[layout](view)), map(LAYOUTS[layout], (normal, view)):
        normals, views = buffers
        normals = normals[:, : views.shape[1]]
        assert (
            WORK[name](normals, views).tobytes() == row_by_row(WORK[name], normals, views).tobytes()
        )


@pytest.mark.parametrize("dtype", [np.float16, np.float64, ">f4"])
def test_a_picture_of_bytes_and_truths_into_another_type(dtype):
    normal, view = picture()
    albedo = np.random.default_rng(0).integers(0, 256, (*normal.shape[:2], 4), np.uint8)[..., :3]
    buffers = with_strays(normal), view, albedo, view[..., 0] > 0

    def shade(n, v, a, s):
        return ts.Toon().shade(n, v, albedo=a, shadow=s, out=np.empty(n.shape, dtype))

    expected = row_by_row(shade, *buffers).astype(dtype)
    assert shade(*buffers).tobytes() == expected.tobytes()


@pytest.mark.parametrize("name", ["Toon", "Laser", "rim"])
def test_an_output_too_large_for_the_caches(name):
    normal, view = picture(1200, 1333)
    buffers = with_strays(normal), view
    expected = row_by_row(WORK[name], *buffers)
    for shift in (0, 1, 4, 22):
        memory = np.full(expected.nbytes + 64, 77, np.uint8)
        out = memory[shift : shift + expected.nbytes].view(np.float32).reshape(expected.shape)
        assert WORK[name](*buffers, out=out).tobytes() == expected.tobytes()
        assert {*memory[:shift], *memory[shift + expected.nbytes :]} == {77}
    framed = np.full((1200, 1338, *expected.shape[2:]), 77, np.float32)
    assert WORK[name](*buffers, out=framed[:, 2:-3]).tobytes() == expected.tobytes()
    assert (framed[:, [0, 1, -3, -2, -1]] == 77).all()


def test_a_picture_shaded_in_place():
    normal, view = picture()
    expected = ts.Toon().shade(with_strays(normal), view)
    assert ts.Toon().shade(normal, view, out=normal).tobytes() == expected.tobytes()


@pytest.mark.skipif(sys.platform == "win32", reason="it needs mprotect")
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("width", [1, 2, 3, 4])
def test_nothing_is_read_past_the_last_pixel(dtype, width):
    pixels, page = 1 << 16, mmap.PAGESIZE
    size = pixels * 4 * np.dtype(dtype).itemsize
    memory = np.frombuffer(mmap.mmap(-1, size + page), np.uint8)
    mprotect = ctypes.CDLL(None).mprotect
    assert mprotect(ctypes.c_void_p(memory.ctypes.data + size), ctypes.c_size_t(page), 0) == 0
    numbers = memory[:size].view(dtype)
    numbers[:] = 0.5
    outputs = np.arange(width, dtype=np.int32).tobytes()
    copy = _toonshade.Shader((("x", width, _toonshade.NUMBER),), b"", outputs, b"", ())
    sliced, packed = numbers.reshape(-1, 4)[:, -width:], numbers[-width * pixels :]
    for vectors in sliced, packed.reshape(-1, width):
        assert (copy.run((vectors,), None, False, True) == 0.5).all()


def test_random_formulas_on_many_pixels():
    surface = random_surface(0, 500)
    for seed in range(120):
        material = RandomFormula(seed, steps=4 + seed % 24).material
        inputs = {**surface, **{name: surface[name][0] for name in list(surface)[seed % 4 :: 3]}}
        tiled = {
            name: np.concatenate([x] * 70) if np.shape(x)[:1] == (500,) else x
            for name, x in inputs.items()
        }
        expected = np.broadcast_to(material.shade(**inputs), (70, 500, 3))
        actual = np.broadcast_to(material.shade(**tiled), (70 * 500, 3))
        assert actual.tobytes() == expected.tobytes(), seed


def tilted(angle, turn=0.0):
    angle, turn = np.broadcast_arrays(angle, turn)
    sine = np.sin(angle)
    return np.float32(np.stack([sine * np.cos(turn), sine * np.sin(turn), np.cos(angle)], -1))


@pytest.mark.parametrize("threshold", [0, 0.01, 0.0601, 0.1, 1, 15])
@pytest.mark.parametrize(("amount", "softness"), [(0.68, 0.01), (0.5, 0), (0.04, 0.01), (1, 0.9)])
def test_the_estimate_of_a_rim_changes_no_pixel(threshold, amount, softness):
    normal = tilted(np.linspace(0, np.pi, 3000), np.linspace(0, np.pi, 40)[:, None])
    for light in (1, 0, 0), (0, 0.3, -1):
        estimated = ts.rim(normal, light, (0, 0, 1), amount, threshold, softness)
        varying = np.full(normal.shape[:-1], threshold, np.float32)  # which is never estimated
        exact = ts.rim(normal, light, (0, 0, 1), amount, varying, softness)
        assert estimated.tobytes() == exact.tobytes()


@pytest.mark.parametrize("glossiness", [2.5, 4, 23, 100, 1000])
@pytest.mark.parametrize("apart", [0, 1, 3, 3.14])
@pytest.mark.parametrize("lit", [1, 0.9, 1.2])
def test_the_estimate_of_a_highlight_changes_no_pixel(glossiness, apart, lit):
    light, view = tilted(apart / 2), tilted(-apart / 2)
    reach = np.arccos(min(0.005 ** (1 / glossiness**2) / lit, 1))
    angles = np.linspace(1.5 * reach + 1e-3, 0.95 * reach, 2000)  # mostly dark, or no loop bets
    normal = tilted(np.tile(angles, 20), 1.0)
    estimated = ts.toon_specular(normal, light, view, glossiness, lit)
    by_kernels = ts.toon_specular(normal[:2000], light, view, glossiness, lit)
    mixed = np.stack([normal, np.full_like(normal, np.nan)], 1)  # a NaN rules out the estimate
    exact = ts.toon_specular(mixed, light, view, glossiness, lit)[:, 0]
    assert estimated.tobytes() == exact.tobytes()
    assert by_kernels.tobytes() == exact[:2000].tobytes()


def test_normals_with_six_decimals_keep_a_tight_highlight_accurate():
    light, view = ref.normalize(np.array(LIGHT)), np.array([0, 0, 1.0])
    around = ref.normalize(light + view) + np.random.default_rng(0).normal(0, 0.06, (100_000, 3))
    normal = np.float32(ref.normalize(around).round(6))
    expected = ref.toon_specular(ref.normalize(normal.astype(float)), light, view, 40)
    ref.assert_close(ts.toon_specular(normal, light, view, 40), expected, 1e-3)


def test_loops_are_made_on_a_thread_with_a_small_stack():
    script = """
        import threading, numpy as np, toonshade as ts
        threading.stack_size(96 << 10)
        shade, normal = ts.Laser().shade, np.ones((40_000, 3))
        threading.Thread(target=lambda: print(shade(normal).shape)).start()
    """
    assert run_python(script) == "(40000, 3)"
