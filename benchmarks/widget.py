"""What the widget adds to a render, and what the import adds to NumPy's.

python benchmarks/widget.py [MODEL]
"""

import itertools
import os
import subprocess
import sys
import tempfile

from timing import heading, machine, ms, race, row

import toonshade as ts
from toonshade.notebook import stage

SIZE = 720


def figure() -> ts.Scene:
    """A stand-in for a character: 36k triangles in 18 outlined parts."""
    scene, piece = ts.Scene(), ts.shapes.sphere(0.3, 46)
    for index in range(18):
        move = (0.3 * (index % 3 - 1), 0.35 * (index // 3), 0.1 * (index % 2))
        scene.add(piece, ts.MToon(outline_width=0.004), ts.transform(move))
    return scene


def time_slider(scene: ts.Scene, look: ts.Material, name: str, parts: str | None = None) -> None:
    widget = ts.tweak(look, scene, parts, size=SIZE)
    widget._session._quickest = 0  # or a slow machine would draft without anti-aliasing
    values = itertools.cycle([0.4, 0.5, 0.6])

    def render_new_value() -> None:
        changed = look.replace(**{name: next(values)})
        stage.draw(scene, changed, parts, size=SIZE)

    def ask(draft: bool) -> None:
        widget._answer({"id": "", "params": {name: next(values)}, "draft": draft})
        assert "error" not in widget._frame

    contenders = {
        "render": render_new_value,
        "draft": lambda: ask(True),
        "full": lambda: ask(False),
    }
    render, draft, full = race(contenders, rounds=15, repeat=3).values()
    case = look.name + (" on one part" if parts else "")
    row([case, ms(render), ms(draft), ms(draft - render), f"{1 / draft:.0f}", ms(full)])


def import_seconds() -> float:
    script = "import numpy, time; t = time.perf_counter(); import toonshade"
    command = [sys.executable, "-c", f"{script}; print(time.perf_counter() - t)"]
    with tempfile.TemporaryDirectory() as folder:  # for bytecode, which an installed package has
        cached = {**os.environ, "PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": folder}
        return min(float(subprocess.check_output(command, env=cached)) for _ in range(9))


def main() -> None:
    scene = ts.load(sys.argv[1]) if len(sys.argv) > 1 else figure()
    print(machine())
    title = f"A slider change, {scene.triangle_count:,} triangles at {SIZE} x {SIZE}, in ms"
    heading(
        title,
        "look",
        "ts.render of the new value",
        "encoded draft",
        "added",
        "drafts a second",
        "full quality",
    )
    time_slider(scene, ts.Toon(), "rim_amount")
    time_slider(scene, ts.MToon(), "shading_toony")
    time_slider(scene, ts.RampToon(), "rim_amount", scene.parts[0].name)
    print(f"\n`import toonshade` adds {ms(import_seconds())} ms to NumPy's import.")


if __name__ == "__main__":
    main()
