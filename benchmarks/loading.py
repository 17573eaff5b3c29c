"""Opening models, beside trimesh. Run: python benchmarks/loading.py [--large] [MODEL or FOLDER ...]

Without models it writes its own, which with --large have over a million triangles or 5,000 nodes.
trimesh decodes no texture while it loads, so the parse time is all of ts.load but for that step,
which is timed by itself.
"""

import argparse
import tempfile
import warnings
from pathlib import Path

import numpy as np
import trimesh
from model_files import write_samples
from timing import heading, machine, ms, race, row

import toonshade as ts
from toonshade.io.assembly import assemble, maps_of
from toonshade.io.models import read_content
from toonshade.io.pictures import decode_maps
from toonshade.io.source import Source

SUFFIXES = (".vrm", ".glb", ".gltf", ".obj", ".ply", ".stl")


def compare(path: Path) -> None:
    maps = maps_of(read_content(Source(path)))
    textures = list(decode_maps(maps, warnings.warn).values())
    kind = "glb" if path.suffix.lower() == ".vrm" else path.suffix[1:].lower()

    def parse() -> ts.Scene:
        with np.errstate(all="ignore"):
            content = read_content(Source(path))
            return assemble(content, dict(zip(maps_of(content), textures, strict=True)))

    def decode(threads: int | None) -> None:
        ts.set_num_threads(threads)
        decode_maps(maps, warnings.warn)
        ts.set_num_threads(None)

    def peer() -> object:
        return trimesh.load_scene(path, kind, process=False)

    try:
        peer()
    except Exception:  # such as one that is packed with meshopt
        return row([path.name, f"{parse().triangle_count:,}", "", "fails", "", "", ""])
    size = path.stat().st_size
    rounds, repeat = 7 if size < 2e7 else 1, 10 if size < 1e5 else 1
    times = race({"ours": parse, "trimesh": peer}, rounds, repeat)
    cells = [ms(times["ours"]), ms(times["trimesh"]), f"{times['trimesh'] / times['ours']:.1f}x"]
    decoding = race({"one": lambda: decode(1), "all": lambda: decode(None)}, 3) if maps else {}
    cells += [ms(decoding[name]) if maps else "" for name in ("one", "all")]
    row([path.name, f"{parse().triangle_count:,}", *cells])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", type=Path)
    parser.add_argument("--large", action="store_true")
    args = parser.parse_args()
    columns = "triangles", "parse", "trimesh", "faster", "textures, 1 thread", "all threads"
    heading(f"Opening models, in ms ({machine()})", "file", *columns)
    with tempfile.TemporaryDirectory() as folder:
        if not args.models:
            write_samples(Path(folder), args.large)
        for given in args.models or [Path(folder)]:
            for path in sorted(given.rglob("*")) or [given]:
                if path.suffix.lower() in SUFFIXES:
                    compare(path)


if __name__ == "__main__":
    main()
