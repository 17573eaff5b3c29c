"""Choosing and changing the parts of a loaded model."""

import pickle

import numpy as np
import pytest
from model_fixtures import write_hero_vrm
from numpy.testing import assert_array_equal

import toonshade as ts


@pytest.fixture(scope="module")
def hero(tmp_path_factory):
    return ts.load(write_hero_vrm(tmp_path_factory.mktemp("hero") / "hero.vrm"))


def picture(scene, **options):
    camera = ts.Camera((0, 0.8, 5), (0, 0.8, 0), ortho_height=1.8)
    return np.asarray(ts.render(scene, **{"size": 64, "camera": camera, **options}))


def names(parts):
    return [part.name for part in parts]


def test_listing_and_finding(hero):
    assert names(hero.parts) == list(hero.materials) == ["Face", "Hair", "Body"]
    assert names(hero.find("*HAIR*")) == ["Hair"]
    assert names(hero.find(["body", "F?ce"])) == ["Face", "Body"]
    with pytest.raises(ValueError, match="Did you mean 'Hair'"):
        hero.find("Hairs")


def test_restyling_changes_only_the_chosen_parts_lighting(hero):
    styled = hero.with_material(ts.Unlit(), parts="Body")
    before, after = hero.parts[2], styled.parts[2]
    assert (after.paint, after.options.outline) == (before.paint, before.options.outline)
    assert (before.material.kind, after.material.kind) == (ts.MToon, ts.Unlit)
    changed = (picture(styled) != picture(hero)).any(axis=-1)
    assert changed[34:].any()
    assert not changed[:24].any()


def test_adjusting(hero):
    changed = hero.adjust("Hair", outline_width=0, shading_shift=0.5, double_sided=True)
    assert [part.options.outline is None for part in changed.parts] == [False, True, False]
    assert changed.materials["Hair"].params["shading_shift"] == 0.5
    assert changed.parts[1].options.double_sided
    with pytest.raises(TypeError, match="Did you mean 'shading_shift'"):
        hero.adjust(shade_shift=1)


def test_repainting(hero):
    pixels = picture(hero.with_paint("Body", color="#ff0000", texture=None), light=(0, 0, 1))
    assert pixels[44, 32].tolist() == [255, 0, 0, 255]


def test_hiding(hero):
    assert names(hero.hide("Hair").parts) == names(hero.only(["Face", "Body"]).parts)
    assert picture(hero.hide("Body"), background=None)[34:, :, 3].max() == 0
    assert len(hero.parts) == 3


def test_keeping_a_part_from_shadows(hero):
    light = {"light": (0, 1, 0.3)}
    unshadowed = picture(hero, shadows=False, **light)
    assert (picture(hero, **light) != unshadowed).any()
    assert_array_equal(picture(hero.with_shadows(receive=False), **light), unshadowed)
    assert_array_equal(picture(hero.with_shadows(cast=False), **light), unshadowed)


def test_framing_one_part(hero):
    face = picture(hero.only("Face"), camera=ts.Orbit().camera(hero.only("Face")), background=None)
    assert ts.Orbit(parts="Face").camera(hero) == ts.Orbit().camera(hero.only("Face"))
    assert (face[..., 3] > 0).mean() > 0.5


def test_a_loaded_scene_pickles(hero):
    assert_array_equal(picture(pickle.loads(pickle.dumps(hero))), picture(hero))
