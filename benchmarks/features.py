"""Each public feature, on a tiny input and on one ten times the usual size.

python benchmarks/features.py [WORD ...]

With words, only the features whose names hold one. Pictures of scenes are kept small, so that the
time is Python's: shading.py and rendering.py time the C.
"""

import contextlib
import itertools
import pickle
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
from timing import heading, machine, ms, row

import toonshade as ts

Call = Callable[[], object]
Setup = Callable[[int], Call]

FEATURES: list[tuple[str, str, int, int, Setup]] = []
CUBE = ts.shapes.cube(0.8)
_fresh = (index / 1e6 for index in itertools.count(1))


def feature(name: str, unit: str, tiny: int, large: int) -> Callable[[Setup], Setup]:
    """Lists a function that makes an input of some size, and returns the call to time."""

    def add(setup: Setup) -> Setup:
        FEATURES.append((name, unit, tiny, large, setup))
        return setup

    return add


def crowd(count: int, looks: int = 100) -> ts.Scene:
    scene = ts.Scene()
    materials = [ts.Toon(rim_amount=i / looks) for i in range(min(count, looks))]
    for i in range(count):
        place = ts.transform((i % 70, i // 70, 0), (i, 0, 0))
        scene.add(CUBE, materials[i % looks], place, name=f"row{i % 100}/{i}")
    return scene


@cache
def picture(side: int) -> Any:
    """RGBA bytes with gradients, edges and some grain."""
    pixels = np.array(ts.ball(side).shade(ts.Laser(), background="navy"))
    pixels[..., :3] ^= np.random.default_rng(0).integers(0, 2, (side, side, 1), np.uint8)
    return pixels


@cache
def picture_file(side: int) -> str:
    ts.Image(picture(side)).to_pil().save(f"{side}.png", compress_level=1)
    return f"{side}.png"


def formula(ops: int) -> ts.Material:
    """A look that has never been traced or compiled."""

    @ts.material
    def Long(s: ts.Surface, gain: Any = ts.Range(0.5)) -> Any:
        color = s.albedo * ts.ndotl(s.normal, s.light)
        for step in range(ops // 4):
            color = ts.saturate(color * gain + step / 999) - s.normal
        return color

    return Long()


def stops(count: int) -> list[tuple[float, Any]]:
    return [(i / (count - 1), (i % 3 / 2, i % 5 / 4, i % 7 / 6)) for i in range(count)]


def on_scenes(name: str, use: Callable[[ts.Scene], object], large: int = 5000) -> None:
    feature(name, "objects", 1, large)(lambda count: partial(use, crowd(count)))


def on_pictures(name: str, make: Callable[[int], Any], use: Callable[[Any], object]) -> None:
    feature(name, "pixels a side", 8, 2048)(lambda side: partial(use, make(side)))


def restyle_each_row(scene: ts.Scene) -> ts.Scene:
    for number in range(min(len(scene.parts), 100)):
        scene = scene.with_material(ts.Cel(amount=number / 100), f"row{number}/*")
    return scene


@feature("Mesh", "triangles", 8, 1_000_000)
def mesh(count: int) -> Call:
    plane = ts.shapes.plane(2, round((count / 2) ** 0.5))
    return lambda: ts.Mesh(plane.vertices, plane.faces, plane.normals, plane.uv)


feature("shapes.knot", "segments", 8, 2560)(lambda n: lambda: ts.shapes.knot(segments=n))
feature("Scene.add with a transform", "objects", 1, 5000)(lambda n: partial(crowd, n))
on_scenes("Scene.add of a scene", lambda scene: ts.Scene().add(scene, None, ts.transform(scale=2)))
on_scenes("with_material", lambda scene: scene.with_material(ts.Cel()))
on_scenes("with_material by pattern, up to 100 times", restyle_each_row)
on_scenes("only, with a list of names", lambda scene: scene.only([p.name for p in scene.parts]))
on_scenes("adjust", lambda scene: scene.adjust(glossiness=4))
on_scenes("with_paint", lambda scene: scene.with_paint(color="red"))
on_scenes("pickle a scene and back", lambda scene: pickle.loads(pickle.dumps(scene)))
on_scenes("render, first", lambda scene: ts.render(ts.Scene(scene.parts), size=8))
on_scenes("render, again", lambda scene: ts.render(scene, size=8))
on_scenes("render, new value", lambda s: ts.render(s, ts.Toon(rim_amount=next(_fresh)), size=8))
on_scenes("render, new camera", lambda s: ts.render(s, camera=ts.Orbit(next(_fresh)), size=8))
on_scenes("rasterize, first", lambda scene: ts.rasterize(ts.Scene(scene.parts), size=8))
on_scenes("export.unity, up to 100 materials", lambda s: ts.export.unity(s, "unity"), 100)

feature("trace a look", "ops", 4, 500)(lambda n: partial(formula, n))
feature("trace, compile and shade", "ops", 4, 500)(lambda n: lambda: formula(n).shade((0, 0, 1)))
feature("trace, compile and render", "ops", 4, 500)(
    lambda n: lambda: ts.render(CUBE, formula(n), size=8)
)
feature("export.glsl", "ops", 4, 500)(lambda n: partial(ts.export.glsl, formula(n)))
feature("export.unity", "ops", 4, 500)(lambda n: partial(ts.export.unity, formula(n), f"look{n}"))
feature("check_material", "layers", 1, 8)(
    lambda n: partial(ts.testing.check_material, ts.Layers(*[ts.Toon()] * n))
)
feature("plot", "ops", 4, 500)(lambda n: partial(ts.plot, formula(n)))
feature("tweak", "ops", 4, 500)(lambda n: partial(ts.tweak, formula(n), size=8))

feature("Ramp, and its table", "stops", 2, 64)(lambda n: lambda: ts.Ramp(stops(n))(0.5))
feature("Ramp in Oklab", "stops", 2, 64)(lambda n: lambda: ts.Ramp(stops(n), space="oklab")(0.5))
feature("Curve, and its table", "points", 2, 64)(
    lambda n: lambda: ts.Curve([(x, color[1]) for x, color in stops(n)])(0.5)
)


@feature("Ramp.fit", "pixels a side", 8, 1024)
def fit(side: int) -> Call:
    ball = ts.ball(side)
    x, colors = ball.normal[..., 1] / 2 + 0.5, np.asarray(ball.shade(ts.Cel()))
    return lambda: ts.Ramp.fit(x[ball.mask], colors[ball.mask][:, :3], bands=3)


@feature("save and load a look with a texture", "pixels a side", 8, 2048)
def saved_look(side: int) -> Call:
    look = ts.Matcap(ts.Texture(picture(side)))
    return lambda: (look.save("look.json"), ts.load_material("look.json"))


on_pictures("ball", int, ts.ball)
on_pictures("Buffers", lambda side: ts.ball(side).normal, ts.Buffers)
on_pictures("Buffers.shade", ts.ball, lambda ball: ball.shade(ts.Toon()))
on_pictures("Buffers.show", ts.ball, lambda ball: ball.show(ball.normal))
on_pictures("Image from floats", lambda side: picture(side) / np.float32(255), ts.Image)
on_pictures("Image from bytes", picture, ts.Image)
for _suffix in ("png", "jpg", "webp", "exr"):
    on_pictures(
        f"Image.save, {_suffix}",
        lambda side: ts.Image(picture(side)),
        partial(ts.Image.save, path=f"saved.{_suffix}"),
    )
on_pictures("Image.load", picture_file, ts.Image.load)
on_pictures("load_normal_map", picture_file, ts.load_normal_map)
on_pictures("assert_images_close", picture, lambda x: ts.testing.assert_images_close(x, x.copy()))
on_pictures("export.matcap", int, partial(ts.export.matcap, ts.Toon()))
feature("Texture from RGB", "pixels a side", 8, 4096)(
    lambda side: partial(ts.Texture, np.full((side, side, 3), 99, np.uint8))
)


@feature("Texture and its first render", "pixels a side", 8, 4096)
def textured(side: int) -> Call:
    pixels = np.full((side, side, 4), 255, np.uint8)
    return lambda: ts.render(CUBE.scene().with_paint(texture=pixels), size=8)


feature("compare", "looks", 1, 40)(lambda n: lambda: ts.compare(*[ts.Toon()] * n, size=64))
feature("sweep", "values", 1, 100)(
    lambda n: lambda: ts.sweep(ts.Toon(), glossiness=list(range(1, n + 1)), size=64)
)


def turntable(frames: int, path: str) -> Call:
    return lambda: ts.turntable(CUBE, frames=frames, size=128, progress=False).save(path)


for _path in ("spin.gif", "spin.webp", "spin.png", "frames/###.png"):
    feature(f"turntable to {_path}", "frames", 2, 480)(partial(turntable, path=_path))


def command(count: int, words: str) -> Call:
    with open("model.obj", "w") as file:
        for i in range(count):
            file.write(f"o {i}\nv {i} 0 0\nv {i + 1} 0 0\nv {i} 9 0\nf -3 -2 -1\n")
    line = [sys.executable, "-m", "toonshade", *words.split(), "model.obj"]
    return lambda: subprocess.run(line, check=True, stdout=subprocess.DEVNULL)


for _words in ("info", "render -o out.png"):
    feature(f"toonshade {_words}", "objects", 1, 5000)(partial(command, words=_words))


def quickest(call: Call) -> float:
    """The least of up to 50 calls in a third of a second. A first call may also import."""
    times: list[float] = []
    while len(times) < 2 or (sum(times) < 0.33 and len(times) < 50):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
        if times[0] > 3:
            break
    return min(times)


def main() -> None:
    heading(f"Features, in ms ({machine()})", "feature", "tiny", "ms", "large", "ms")
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for name, unit, tiny, large, setup in FEATURES:
            if not sys.argv[1:] or any(word in name for word in sys.argv[1:]):
                little, much = (ms(quickest(setup(size))) for size in (tiny, large))
                row([name, tiny, little, f"{large:,} {unit}", much])


if __name__ == "__main__":
    main()
