"""Runs every Python block of the README and the manual, top to bottom, a page to a process."""

import os
import re
from pathlib import Path

import numpy as np
import pytest
from model_fixtures import write_hero_vrm
from processes import run_python

import toonshade as ts

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^( *)```(?:python|py)\n(.*?)^\1```", re.MULTILINE | re.DOTALL)


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def code_of(page):
    """The page with all but its Python blanked, so that a traceback names the page's own line."""
    text = page.read_text(encoding="utf-8")
    lines = [""] * (text.count("\n") + 1)
    for block in BLOCK.finditer(text):
        for number, line in enumerate(block[2].splitlines(), text.count("\n", 0, block.start(2))):
            lines[number] = line.removeprefix(block[1])
    return "\n".join(lines)


def furnish(folder):
    """The files that the pages take for granted."""
    write_hero_vrm(folder / "hero.vrm")
    ball = ts.ball(64)
    ball.show(ball.normal * 0.5 + 0.5, color_space="gamma").save(folder / "sprite_normal.png")
    ball.show(np.full((64, 64, 3), (0.8, 0.3, 0.2))).save(folder / "sprite.png")


@pytest.mark.parametrize("page", [page for page in PAGES if code_of(page).strip()], ids=name_of)
def test_the_snippets_run(page, tmp_path):
    furnish(tmp_path)
    script = f"""
        import warnings
        import numpy as np
        import toonshade as ts

        warnings.simplefilter("error", UserWarning)
        exec(compile({code_of(page)!r}, {str(page)!r}, "exec"))
        print("finished")
    """
    home = str(Path(ts.__file__).parents[1])
    environment = {**os.environ, "PYTHONPATH": home, "MPLBACKEND": "agg"}
    assert run_python(script, cwd=tmp_path, env=environment).endswith("finished")


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_the_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`.*?`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!\w+:)([^)#\s]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
