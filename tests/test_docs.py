"""Runs the Python blocks of the README and the manual, a page to a process, and their commands."""

import os
import re
import shlex
from pathlib import Path

import numpy as np
import pytest
from model_fixtures import write_hero_vrm
from processes import run_python

import toonshade as ts
from toonshade.cli import main

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^( *)```(?:python|py)\n(.*?)^\1```", re.MULTILINE | re.DOTALL)
COMMANDS = [
    line
    for page in PAGES
    for block in re.findall(r"^```sh\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)
    for line in block.splitlines()
    if line.startswith("toonshade ")
]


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


@pytest.mark.parametrize("command", COMMANDS)
def test_the_commands_run(command, tmp_path, monkeypatch, capsys):
    furnish(tmp_path)
    (tmp_path / "looks.py").write_text("from toonshade import Toon as two_tone")
    monkeypatch.chdir(tmp_path)
    words = shlex.split(command.partition(" > ")[0])[1:]
    assert main(words) == 0
    printed = capsys.readouterr()
    assert not printed.err
    assert Path(words[words.index("-o") + 1]).exists() if "-o" in words else printed.out


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_the_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`.*?`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!\w+:)([^)#\s]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
