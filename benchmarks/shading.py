"""Shading buffers, against five peers and the memory floor: python benchmarks/shading.py"""

import argparse
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import peers
from peer_formulas import AMBIENT, COLOR, GLOSS, LIGHT, SHADE
from timing import heading, machine, ms, race, row

import toonshade as ts


@ts.material
def three_tone(s: ts.Surface, color: Any = ts.Color(COLOR), shade: Any = ts.Color(SHADE)) -> Any:
    ndotl = ts.ndotl(s.normal, s.light)
    lit = 0.6 * ts.smoothstep(-0.02, 0.02, ndotl) + 0.4 * ts.smoothstep(0.48, 0.52, ndotl)
    sheen = 0.4 * ts.fresnel(s.normal, s.view, 0, 2.5)
    sheen += 0.3 * ts.blinn_phong(s.normal, s.light, s.view, GLOSS)
    return ts.lerp(shade, color, lit) + sheen


def _look(material: ts.Material, **options: Any) -> Callable[..., Any]:
    return partial(material.shade, light=LIGHT, ambient=AMBIENT, **options)


WORK: dict[str, Callable[..., Any]] = {
    "Toon": _look(ts.Toon(COLOR, None, 1.0, 23, 1.0, 0.68, 0.1)),
    "BlinnPhong": _look(ts.BlinnPhong(COLOR, 0.5, GLOSS)),
    "Laser": _look(ts.Laser(0.8, 0.3, 1.6, 0.8, 0.75, 80, 0.3, 0.8), background=0.5),
    "own formula": _look(three_tone()),
    "ndotl": lambda n, v, **out: ts.ndotl(n, LIGHT, **out),
    "ndoth": lambda n, v, **out: ts.ndoth(n, LIGHT, v, **out),
    "fresnel": lambda n, v, **out: ts.fresnel(n, v, 0.04, 5, **out),
    "rim": lambda n, v, **out: ts.rim(n, LIGHT, v, 0.68, 0.1, **out),
    "laser": lambda n, v, **out: ts.laser(n, v, 0.8, 0.3, 1.6, 0.8, 0.75, **out),
}


def _screen() -> tuple[Any, Any, Any]:
    """The x and y of 1920 x 1080 pixels, and the views of a perspective camera."""
    y, x = np.mgrid[1:-1:1080j, -1.78:1.78:1920j]
    return x, y, ts.normalize(ts.vec3(-x, -y, 3.7))


def domes() -> tuple[Any, Any]:
    """Unit normals that fill the picture."""
    x, y, view = _screen()
    u, v = (3 * x) % 2 - 1, (3 * y) % 2 - 1
    return ts.normalize(ts.vec3(u, v, np.sqrt(np.maximum(1 - u * u - v * v, 0.01)))), view


def ball() -> tuple[Any, Any]:
    """A ball on a background of zeros."""
    x, y, view = _screen()
    inside = np.maximum(1 - x * x - y * y, 0)
    return ts.vec3(x, y, np.sqrt(inside)) * (inside > 0)[..., None], view


def noise() -> tuple[Any, Any]:
    """Random vectors of any length, which defeat every shortcut."""
    normal, view = np.random.default_rng(0).normal(size=(2, 1080, 1920, 3)).astype(np.float32)
    return normal, view


def unit_noise() -> tuple[Any, Any]:
    """Random unit vectors, among which no run of pixels is far from an edge."""
    normal, view = noise()
    return ts.normalize(normal), ts.normalize(view)


FRAMES = {frame.__name__: frame for frame in (domes, ball, unit_noise, noise)}


def against_peers(frame: str, names: list[str], rounds: int) -> None:
    normal, view = FRAMES[frame]()
    title = f"{FRAMES[frame].__doc__} 1920 x 1080, ms"
    columns = "fastest peer / ours", "ours / floor", "no `out=`", "fastest peer, NumPy to NumPy"
    heading(title, "", "toonshade", "floor", *peers.PEERS, *columns)
    for name in names:
        out = WORK[name](normal, view)
        calls: dict[str, Callable[[], Any]] = {
            "ours": partial(WORK[name], normal, view, out=out),
            "fresh": partial(WORK[name], normal, view),
        }
        second = normal if name == "ndotl" else view
        for streamed in (False, True):
            calls[f"floor {streamed}"] = peers.floor(
                normal, second, 3 * out.size // normal.size, streamed
            )
        for peer, build in peers.PEERS.items():
            calls[peer], calls[f"{peer} converting"] = build(name, normal, view)
            wrong = abs(np.reshape(calls[f"{peer} converting"](), out.shape) - out) > 5e-3
            assert wrong.mean() < 1e-3, f"{peer} computes something else for {name}"
        first = race(calls, rounds=1)
        # Contenders that are far behind are timed once; the rest take turns.
        near = {key: call for key, call in calls.items() if first[key] < 10 * first["ours"]}
        t = {**first, **race(near, rounds, repeat=3)}
        floor = min(t["floor False"], t["floor True"])
        ratios = min(t[peer] for peer in peers.PEERS) / t["ours"], t["ours"] / floor
        converting = min(t[f"{peer} converting"] for peer in peers.PEERS)
        times = [t["ours"], floor, *[t[peer] for peer in peers.PEERS]]
        row([name, *map(ms, times), *[f"{r:.2f}x" for r in ratios], ms(t["fresh"]), ms(converting)])


def ramps() -> None:
    x = ts.ndotl(domes()[0], LIGHT) * 0.5 + 0.5
    stops, colors = [0, 0.3, 0.5, 0.55, 1], np.random.default_rng(0).random((5, 3))
    ramp = ts.Ramp(zip(stops, colors, strict=True))
    t = race(
        {
            "ours": partial(ramp, x, out=ramp(x)),
            "fresh": partial(ramp, x),
            "interp": lambda: [np.interp(x, stops, channel) for channel in colors.T],
        },
        repeat=3,
    )
    heading("A five-stop ramp, ms", "toonshade", "no `out=`", "`np.interp`, three times", "ratio")
    row([*map(ms, t.values()), f"{t['interp'] / t['ours']:.1f}x"])


def layouts() -> None:
    buffers = domes()
    variants = {
        "float32": buffers,
        "float64": [b.astype(float) for b in buffers],
        "RGBA-sliced": [np.dstack([b, b[..., :1]])[..., :3] for b in buffers],
        "cropped": [np.pad(b, [(7, 7), (33, 33), (0, 0)])[7:-7, 33:-33] for b in buffers],
    }
    heading("Other layouts, as a multiple of contiguous float32", "", *list(variants)[1:])
    for name in ("Toon", "ndotl", "fresnel"):
        out = WORK[name](*buffers)
        t = race(
            {key: partial(WORK[name], *pair, out=out) for key, pair in variants.items()}, repeat=3
        )
        row([name, *[f"{t[key] / t['float32']:.2f}x" for key in list(variants)[1:]]])


def small_calls() -> None:
    one, many = np.array([0.3, 0.4, 0.5], np.float32), noise()[0][0, :64].copy()
    toon, laser = ts.Toon(), ts.Laser()
    cases = {
        "`ndotl`, one vector": (one, lambda: ts.ndotl(one, one)),
        "`fresnel`, one vector": (one, lambda: ts.fresnel(one, one)),
        "`rim`, one vector": (one, lambda: ts.rim(one, one, one, 0.5, 0.1)),
        "`Toon`, 64 pixels": (many, lambda: toon.shade(many, many)),
        "`Laser`, 64 pixels": (many, lambda: laser.shade(many, many)),
    }
    heading("Small calls", "", "microseconds", "multiple of `np.add`")
    for name, (array, call) in cases.items():
        t = race({"ours": call, "add": lambda a=array: np.add(a, a)}, repeat=5000)
        row([name, f"{t['ours'] * 1e6:.1f}", f"{t['ours'] / t['add']:.1f}x"])


_MEMORY = """
import resource, numpy as np, toonshade as ts
normal, out = np.ones((4320, 7680, 4))[..., :3], np.ones((4320, 7680, 3), np.float32)
before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
ts.Toon().shade(normal, out=out)
print((resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / 1024)
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"only these, from: {', '.join(WORK)}")
    parser.add_argument("--frames", nargs="+", choices=FRAMES, default=FRAMES)
    parser.add_argument("--rounds", type=int, default=9)
    options = parser.parse_args()
    print(machine())
    if not options.names:
        growth = float(subprocess.check_output([sys.executable, "-c", _MEMORY]))
        print(f"\nPeak memory beyond inputs and output, 8K float64 slices: {growth:.1f} MB")
        ramps()
        layouts()
        small_calls()
    for frame in options.frames:
        against_peers(frame, options.names or list(WORK), options.rounds)


if __name__ == "__main__":
    main()
