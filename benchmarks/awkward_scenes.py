"""How render time grows on awkward scenes: python benchmarks/awkward_scenes.py"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from timing import heading, machine, ms, race, row

import toonshade as ts

FLAT = ts.Camera((0, 0, 10), ortho_height=2)
TWO_SIDED = ts.Toon().with_options(double_sided=True)


def _soup(corners: Any, **attributes: Any) -> ts.Mesh:
    points = corners.reshape(-1, 3)
    return ts.Mesh(points, np.arange(len(points)).reshape(-1, 3), **attributes)


def needles(count: int) -> Callable[[], Any]:
    ends = np.random.default_rng(0).uniform(-1, 1, (count, 2, 3)) * (1.7, 1, 1)
    mesh = _soup(np.concatenate([ends, ends[:, :1] + (0.001, 0.001, 0)], axis=1))
    return partial(ts.render, mesh, TWO_SIDED, camera=FLAT)


def crowd(count: int, materials: int = 1) -> Callable[[], Any]:
    random, scene, mesh = np.random.default_rng(0), ts.Scene(), ts.shapes.sphere(1, 12)
    looks = [ts.Toon(color=random.random(3)) for _ in range(materials)]
    for i, place in enumerate(random.uniform(-1, 1, (count, 3)) * (1.7, 1, 1)):
        scene.add(mesh, looks[i % materials], ts.transform(place, scale=0.012))
    return partial(ts.render, scene, camera=FLAT)


def _cards(count: int, **attributes: Any) -> ts.Mesh:
    square = np.array([(0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1)])
    depths = np.random.default_rng(0).uniform(-1, 1, (count, 1, 1)).repeat(6, axis=1)
    uv = np.tile(square, (count, 1, 1))
    return _soup(np.dstack([uv * 0.5 - 0.25, depths]), uv=uv.reshape(-1, 2), **attributes)


def veils(count: int) -> Callable[[], Any]:
    look = ts.Toon().with_options(blend="alpha")
    scene = ts.Scene().add(_cards(count), look, paint=ts.Paint("teal", alpha=0.1))
    return partial(ts.render, scene, camera=FLAT)


def leaves(count: int) -> Callable[[], Any]:
    holes = np.random.default_rng(0).integers(0, 256, (64, 64, 4), np.uint8)
    look = ts.Toon().with_options(alpha_cutoff=0.5)
    return partial(ts.render, _cards(count, texture=holes), look, camera=FLAT)


def textured(side: int) -> Callable[[], Any]:
    pixels = np.random.default_rng(0).integers(0, 256, (side, side, 3), np.uint8)
    paint = ts.Paint(texture=pixels, normal_map=pixels // 8 + np.uint8((112, 112, 220)))
    return partial(ts.render, ts.Scene().add(ts.shapes.sphere(), paint=paint))


def long_formula(ops: int) -> Callable[[], Any]:
    @ts.material
    def long(s: ts.Surface) -> Any:
        x = ts.ndotl(s.normal, s.light)
        for i in range(ops // 4):
            x = abs(x * 0.9 - i / ops) + s.normal.x
        return x

    return partial(ts.render, ts.shapes.sphere(), long(), shadows=False)


def foil(segments: int) -> Callable[[], Any]:
    return partial(ts.render, ts.shapes.knot(segments=segments), ts.Laser())


def on_a_slab(size: int) -> Callable[[], Any]:
    slab = ts.transform((0, -2.2, 0), scale=(size, 1, size))
    scene = ts.Scene().add(ts.shapes.knot()).add(ts.shapes.cube(), transform=slab)
    return partial(ts.render, scene, camera=ts.Camera((0, 3, 7)))


CASES: dict[str, tuple[Callable[[int], Callable[[], Any]], int]] = {
    "long thin triangles": (needles, 1000),
    "small objects": (crowd, 500),
    "small objects in 100 materials": (partial(crowd, materials=100), 500),
    "see-through cards, 270 pixels square": (veils, 20),
    "cutout cards, 270 pixels square": (leaves, 20),
    "texels a side, with a normal map": (textured, 410),
    "ops in the formula": (long_formula, 50),
    "segments of a knot in Laser": (foil, 256),
    "units of floor slab under a knot": (on_a_slab, 10),
}

if __name__ == "__main__":
    print(machine())
    heading("1920 x 1080, 4 samples, ms", "", "usual", "ten times as many", "growth")
    for name, (build, count) in CASES.items():
        calls = {str(n): partial(build(n), size=(1920, 1080)) for n in (count, 10 * count)}
        usual, large = race(calls, rounds=3).values()
        row([f"{count:,} {name}", ms(usual), ms(large), f"{large / usual:.1f}x"])
