"""Golden pictures of the built-in looks. Other tests prove them right; these show any change.

After a change that is meant, run `pytest tests/test_gallery.py --toon-update` and look at them.
"""

import pytest
from built_in import LOOKS
from model_fixtures import write_hero_vrm

import toonshade as ts

pytest_plugins = ["pytest_toonshade"]  # for a checkout that is built but not installed


@pytest.mark.parametrize("name", LOOKS)
def test_knot(toon_golden, name):
    toon_golden(ts.render(ts.shapes.knot(), getattr(ts, name)(), size=128))


@pytest.mark.parametrize("color_space", ["linear", "gamma"])
def test_ball(toon_golden, color_space):
    toon_golden(ts.ball(96).shade(ts.Toon(color="cornflowerblue"), color_space=color_space))


def test_outlines_and_shadows_on_a_clear_background(toon_golden):
    scene = ts.Scene()
    scene.add(ts.shapes.cube(), ts.Cel(color="tomato"), ts.transform(rotate=(0, -20, 0)))
    scene.add(
        ts.shapes.sphere(), ts.Toon(color="gold"), ts.transform(move=(-0.9, 0.7, 0.9), scale=0.6)
    )
    camera = ts.Orbit(10, 25, zoom=0.85)
    toon_golden(
        ts.render(scene, size=(192, 128), camera=camera, outline=2, floor=True, background=None)
    )


def test_a_character_in_its_own_materials(toon_golden, tmp_path):
    write_hero_vrm(tmp_path / "hero.vrm")
    toon_golden(ts.render(ts.load(tmp_path / "hero.vrm"), size=128))
