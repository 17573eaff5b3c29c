"""Rendering, against llvmpipe: python benchmarks/rendering.py [character.vrm]"""

import argparse
import itertools
import statistics
import subprocess
import sys
from functools import partial

import llvmpipe
import numpy as np
from timing import heading, machine, ms, race, row

import toonshade as ts

LIGHT = tuple(ts.normalize((-0.5, 0.6, 0.65)).tolist())
SIZES = (512, 512), (1920, 1080)


def sphere(segments: int, dressed: bool) -> ts.Scene:
    mesh, look = ts.shapes.sphere(1, segments), ts.Toon()
    if not dressed:
        return ts.Scene().add(mesh, look)
    pixels = np.random.default_rng(0).integers(90, 256, (1024, 1024, 3), np.uint8)
    look = look.with_options(outline=ts.Outline(0.01, units="world"))
    return ts.Scene().add(mesh, look, paint=ts.Paint(texture=pixels))


def compare(
    scene: ts.Scene, size: tuple[int, int], samples: int, shadows: bool, rounds: int
) -> tuple[float, float]:
    """Our seconds and llvmpipe's, after checking that the two pictures are alike."""
    camera = ts.Orbit().camera(scene, size[0] / size[1])
    options = {"size": size, "samples": samples, "shadows": shadows, "background": "black"}
    ours = partial(ts.render, scene, camera=camera, light=LIGHT, **options)
    theirs = llvmpipe.prepare(scene, camera, LIGHT, size, samples, shadows)
    difference = abs(np.asarray(ours())[..., :3].astype(int) - theirs()[..., :3])
    assert (difference > 24).mean() < 0.02, "the two sides draw different pictures"
    times = race({"ours": ours, "theirs": theirs}, rounds, repeat=2)
    return times["ours"], times["theirs"]


_MEMORY = """
import numpy as np, toonshade as ts
def kilobytes(field): return int(open("/proc/self/status").read().split(field)[1].split()[0])
mesh = ts.shapes.sphere(1, 1002)
open("/proc/self/clear_refs", "w").write("5")
before = kilobytes("VmRSS:")
picture = np.asarray(ts.render(mesh, size=(3840, 2160), outline=2))
print((kilobytes("VmHWM:") - before - picture.nbytes / 1024) / 1024)
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("character", nargs="?", help="a VRM file, to time as well")
    parser.add_argument("--rounds", type=int, default=7)
    options = parser.parse_args()
    print(machine(), "; ", llvmpipe.context().info["GL_RENDERER"], sep="")
    cases = list(itertools.product(SIZES, (1, 4)))
    columns = [f"{w} x {h}, {samples} sample{'s' * (samples > 1)}" for (w, h), samples in cases]
    heading("toonshade / llvmpipe in ms, and the ratio", "", *columns)
    scenes = [
        (
            "textured, shadows, outline" if dressed else "plain",
            sphere(segments, dressed),
            dressed,
        )
        for dressed in (False, True)
        for segments in (72, 284, 1142)
    ]
    if options.character:
        scenes.append(("character", ts.load(options.character), True))
    ratios = []
    for name, scene, shadows in scenes:
        times = [compare(scene, *case, shadows, options.rounds) for case in cases]
        ratios += [theirs / ours for ours, theirs in times if name != "character"]
        cells = [f"{ms(ours)} / {ms(theirs)}, {theirs / ours:.1f}x" for ours, theirs in times]
        row([f"{scene.triangle_count:,} triangles, {name}", *cells])
    mean = statistics.geometric_mean(ratios)
    print(f"\nSpheres: lowest {min(ratios):.1f}x, geometric mean {mean:.1f}x")
    growth = float(subprocess.check_output([sys.executable, "-c", _MEMORY]))
    print(f"4K, 4 samples, 1M triangles, outlined: {growth:.0f} MB beyond the mesh and the picture")


if __name__ == "__main__":
    main()
