import subprocess
import sys

import numpy as np
import PIL.Image
import pytest
from bench_looks import speckles, two_tone
from model_fixtures import write_hero_vrm

import toonshade as ts
from toonshade.cli import main

TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"
OWN_LOOK = """
import toonshade as ts
@ts.material
def flat(s, level=0.25):
    return level
dim = flat(0.05)
"""


@pytest.fixture
def hero(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_hero_vrm(tmp_path / "hero.vrm")
    return ts.load("hero.vrm")


def rendered(line, model="hero.vrm"):
    assert main(["render", model, "-o", "out.png", "--size", "64", *line.split()]) == 0
    return np.asarray(ts.Image.load("out.png"))


def test_render_keeps_the_models_own_looks(hero):
    assert np.array_equal(rendered(""), ts.render(hero, size=64))


def test_render_options(hero):
    found = rendered(
        "--size 80x48 --azimuth -30 --elevation 10 --zoom 0.8 --frame Face --light -1 2 3 --floor "
        "--background none --outline 2 --supersample 2 --color-space gamma"
    )
    options = {"background": None, "outline": 2, "supersample": 2, "color_space": "gamma"}
    camera = ts.Orbit(-30, 10, 0.8, "Face")
    expected = ts.render(
        hero, size=(80, 48), camera=camera, light=(-1, 2, 3), floor=True, **options
    )
    assert np.array_equal(found, expected)


@pytest.mark.parametrize(
    ("line", "look"),
    [
        ("--look blinn-phong --set gloss=5", ts.BlinnPhong(gloss=5)),
        ("--look Cel --set toon=false --set color=#ff8040", ts.Cel("#ff8040", toon=False)),
        (
            "--look toon --set color=0.5,0.2,0.1 --set outline=2",
            ts.Toon((0.5, 0.2, 0.1)).with_options(outline=2),
        ),
        (
            "--look RampToon --set ramp=[(0,'red'),(1,'blue')]",
            ts.RampToon([(0, "red"), (1, "blue")]),
        ),
        ("--look ramp_toon --set ramp=ramp.png", ts.RampToon([(0, "teal"), (1, "gold")])),
        ("--look matcap --set texture=map.png", ts.Matcap(speckles())),
        ("--look laser.json --set value=1", ts.Laser(rim_power=2, value=1)),
        ("--look own.json --kind bench_looks:two_tone", two_tone(edge=0.5)),
        ("--look bench_looks:two_tone --set shade=teal", two_tone("teal")),
    ],
)
def test_looks_and_settings(hero, line, look):
    ts.Ramp([(0, "teal"), (1, "gold")]).save("ramp.png")
    ts.Image(speckles()).save("map.png")
    ts.Laser(rim_power=2).save("laser.json")
    two_tone(edge=0.5).save("own.json")
    assert np.array_equal(rendered(line), ts.render(hero, look, size=64))


@pytest.mark.parametrize(("look", "level"), [("my_looks:flat", 137), ("my_looks.py:dim", 63)])
def test_a_look_from_a_file_in_this_folder(hero, tmp_path, monkeypatch, look, level):
    (tmp_path / "my_looks.py").write_text(OWN_LOOK)
    (tmp_path / "a.obj").write_text(TRIANGLE)
    assert rendered(f"--look {look}", "a.obj")[50, 14].tolist() == [level, level, level, 255]
    sys.modules.pop("my_looks", None)


def test_parts_and_settings_without_a_look(hero):
    expected = ts.render(hero.with_material(ts.Laser(), "Hair"), size=64)
    assert np.array_equal(rendered("--look laser --parts hair"), expected)
    expected = ts.render(hero.adjust("Body", shading_shift=-0.6), size=64)
    assert np.array_equal(rendered("--set shading_shift=-0.6 --parts Body"), expected)


def test_settings_reach_a_model_that_has_no_look(hero, tmp_path):
    (tmp_path / "a.obj").write_text(TRIANGLE)
    expected = ts.render(ts.load("a.obj"), ts.Toon("red"), size=64)
    assert np.array_equal(rendered("--set color=red", "a.obj"), expected)


def test_turntable(hero):
    line = "turntable hero.vrm -o spin.png --size 32 --frames 3 --orbit light --look cel"
    assert main(line.split()) == 0
    with PIL.Image.open("spin.png") as movie:
        movie.seek(2)
        expected = ts.turntable(hero, ts.Cel(), size=32, frames=3, orbit="light")[2]
        assert (movie.n_frames, np.array_equal(movie, expected)) == (3, True)


def test_info(hero, capsys):
    assert main(["info", "hero.vrm"]) == 0
    text = capsys.readouterr().out
    assert f"{hero.triangle_count:,} triangles in {len(hero.parts)} parts" in text
    for part in hero.parts:
        (row,) = [line.split() for line in text.splitlines() if line.startswith(part.name)]
        assert row[2:4] == [f"{part.mesh.triangle_count:,}", "MToon"]


def test_names_cannot_steer_the_terminal_and_a_warning_is_one_line(hero, tmp_path):
    (tmp_path / "a.obj").write_text(f"mtllib gone.mtl\no red\x1b[31m\n{TRIANGLE}")
    command = [sys.executable, "-m", "toonshade", "info", str(tmp_path / "a.obj")]
    done = subprocess.run(command, capture_output=True, text=True, cwd=ts.__path__[0] + "/..")
    assert (done.returncode, "red\\x1b[31m" in done.stdout) == (0, True)
    (warning,) = done.stderr.splitlines()
    assert warning.startswith("toonshade: warning:")
    assert "gone.mtl" in warning


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "required: COMMAND"),
        ("render hero.vrm", "required: -o"),
        ("render hero.vrm -o out.png --size big", "'big' is not a size"),
        ("render gone.vrm -o out.png", "gone.vrm"),
        ("info bad.json", "bad.json"),
        ("render hero.vrm -o out.xyz", "use .png"),
        ("render hero.vrm -o gone/out.png", "its folder does not exist"),
        ("render hero.vrm -o out.png --look tooon", "Did you mean 'toon'"),
        ("render hero.vrm -o out.png --look bad.json", "bad.json is not valid JSON"),
        ("render hero.vrm -o out.png --look gone:look", "No module named 'gone'"),
        ("render hero.vrm -o out.png --look bench_looks:two_ton", "Did you mean 'two_tone'"),
        ("render hero.vrm -o out.png --look bench_looks:np", "must be a look"),
        ("render hero.vrm -o out.png --look raises.py:look", "KeyError: 'oops'"),
        ("render hero.vrm -o out.png --look toon --set glosiness=3", "Did you mean 'glossiness'"),
        ("render hero.vrm -o out.png --look toon --set glossiness", "NAME=VALUE"),
        ("render hero.vrm -o out.png --look toon --set color=255,128,0", '"#ff8000"'),
        ("render hero.vrm -o out.png --look toon --parts Hat", "no part or material matches"),
        ("render hero.vrm -o out.png --parts Hair", "neither is given"),
        ("turntable hero.vrm -o out.mp4", "use .gif"),
    ],
)
def test_an_error_is_one_line_and_leaves_the_old_output(hero, tmp_path, capsys, line, message):
    (tmp_path / "bad.json").write_text("{")
    (tmp_path / "raises.py").write_text("raise KeyError('oops')")
    (tmp_path / "out.png").write_text("old")
    with pytest.raises(SystemExit) as stopped:
        sys.exit(main(line.split()))
    (error,) = capsys.readouterr().err.splitlines()
    assert stopped.value.code in (1, 2)
    assert error.startswith("toonshade: error: ")
    assert message in error
    assert (tmp_path / "out.png").read_text() == "old"
