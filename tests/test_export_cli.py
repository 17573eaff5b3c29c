import numpy as np
import pytest
from model_fixtures import write_hero_vrm

import toonshade as ts
from toonshade.cli import main


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def export(line):
    return main(["export", *line.split()])


@pytest.mark.parametrize("language", ["glsl", "hlsl"])
def test_code_is_printed_or_saved(language, capsys, tmp_path):
    write = getattr(ts.export, language)
    assert export(f"cel --set toon=false --to {language}") == 0
    assert capsys.readouterr().out == write(ts.Cel(toon=False))
    assert export(f"standard --to {language} --constants --color-space gamma -o a.txt") == 0
    assert (tmp_path / "a.txt").read_text() == write(ts.Standard, True, color_space="gamma")


def test_to_unity_and_on_to_the_other_pipeline(capsys, tmp_path):
    assert export("toon --set color=tomato --to urp") == 0
    assert capsys.readouterr().out.replace("\\", "/").split() == [
        "Toon/Toon.shader",
        "Toon/Toon.mat",
    ]
    assert export("Toon/Toon.mat --to builtin -o old --name Red") == 0
    assert "ForwardBase" in (tmp_path / "old/Red.shader").read_text()
    assert ts.load_material("old/Red.mat") == ts.Toon("tomato")


def test_a_model_with_a_new_look(tmp_path):
    write_hero_vrm(tmp_path / "hero.vrm")
    assert export("hero.vrm --to urp --look cel --parts Hair") == 0
    looks = [ts.load_material(path).name for path in sorted(tmp_path.glob("hero/*.mat"))]
    assert looks == ["MToon", "MToon", "Cel"]


def test_a_matcap(capsys):
    assert export("phong --to matcap --size 16 --light 1 0 1") == 0
    expected = ts.export.matcap(ts.Phong, 16, light=(1, 0, 1))
    assert np.array_equal(ts.Image.load("Phong_matcap.png"), expected)
    assert export("phong --to matcap") == 1
    assert "name it with -o" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("toon --to urp --constants", "--constants is for --to glsl or hlsl"),
        ("hero.vrm --to glsl", "A model goes only to urp or builtin"),
        ("toon --to urp --look cel", "are for a model"),
        ("tooon --to glsl", "Did you mean 'toon'"),
    ],
)
def test_a_mistake_is_one_line(line, message, capsys, tmp_path):
    assert export(line) == 1
    assert message in capsys.readouterr().err
    assert not list(tmp_path.iterdir())
