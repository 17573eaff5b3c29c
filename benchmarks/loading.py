"""Opening models, beside trimesh. Run: python benchmarks/loading.py [MODEL ...]

Without arguments it writes its own files. trimesh decodes no texture while it loads, so the parse
time is all of ts.load but for that step, which is timed by itself.
"""

import sys
import tempfile
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import trimesh
from timing import heading, machine, ms, race, row

import toonshade as ts
from toonshade.io.assembly import assemble, maps_of
from toonshade.io.models import read_content
from toonshade.io.pictures import decode_maps
from toonshade.io.source import Source


def write_samples(folder: Path) -> list[Path]:
    ball = trimesh.creation.icosphere(6)
    ball.visual = trimesh.visual.TextureVisuals(uv=ball.vertices[:, :2] / 2 + 0.5)
    exports: dict[str, dict[str, Any]] = {
        "ball.glb": {"include_normals": True},
        "ball.obj": {"include_normals": True},
        "binary.ply": {},
        "text.ply": {"encoding": "ascii"},
        "binary.stl": {},
        "text.stl": {"file_type": "stl_ascii"},
    }
    for name, options in exports.items():
        ball.export(folder / name, **options)
    return [folder / name for name in exports]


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

    times = race(
        {"ours": parse, "trimesh": lambda: trimesh.load_scene(path, kind, process=False)}, rounds=7
    )
    cells = [ms(times["ours"]), ms(times["trimesh"]), f"{times['trimesh'] / times['ours']:.1f}x"]
    decoding = race({"one": lambda: decode(1), "all": lambda: decode(None)}, 3) if maps else {}
    cells += [ms(decoding[name]) if maps else "" for name in ("one", "all")]
    row([path.name, f"{parse().triangle_count:,}", *cells])


def main() -> None:
    columns = "triangles", "parse", "trimesh", "faster", "textures, 1 thread", "all threads"
    heading(f"Opening models, in ms ({machine()})", "file", *columns)
    with tempfile.TemporaryDirectory() as folder:
        for path in [Path(name) for name in sys.argv[1:]] or write_samples(Path(folder)):
            compare(path)


if __name__ == "__main__":
    main()
