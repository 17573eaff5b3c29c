"""Real files, where they lie beside the checkout."""

import csv
import warnings

import numpy as np
import pytest
from model_fixtures import triangles
from numpy.testing import assert_allclose

import toonshade as ts
from toonshade.io.models import READERS

MISSING = {"seed_san.fbx": "wear.png", "suzanne_subsurf_uv.obj": ".mtl"}
TRIANGLES = {"MultipleScenes.gltf": 2}  # the index counts every scene


def test_every_model_loads_and_renders(shared):
    with (shared / "models/index.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    models = {shared / "models" / row["path"]: row["triangles"] for row in rows}
    models = {path: int(count) for path, count in models.items() if path.suffix in READERS}
    assert len(models) > 40
    for path, count in models.items():
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            scene = ts.load(path)
        named = [MISSING.get(path.name, "nothing") in str(one.message) for one in caught]
        assert named == [True] * (path.name in MISSING), path
        assert scene.triangle_count == TRIANGLES.get(path.name, count), path
        views = [ts.Orbit(azimuth, 20) for azimuth in (20, 120)]
        pictures = [ts.render(scene, size=48, camera=view, background=None) for view in views]
        assert np.array(pictures)[..., 3].any(), path


def test_draco_gives_the_same_figure(shared):
    names = "CesiumMan/CesiumMan.glb", "CesiumMan-Draco/CesiumMan.gltf"
    plain, packed = (ts.load(shared / "models/gltf" / name) for name in names)
    assert_allclose(packed.bounds, plain.bounds, atol=2e-3)
    first, second = (np.asarray(ts.render(scene, size=128)) for scene in (plain, packed))
    assert abs(first.astype(int) - second).mean() < 1


def test_emission_is_the_same_from_both_exporter_versions(shared):
    older, newer = (
        [tuple(part.paint.emission) for part in ts.load(path).parts]
        for path in sorted((shared / "models/vrm/mtoon_tests").glob("EmissionMigration*"))
    )
    assert_allclose(older, newer, atol=1e-4)


def test_a_skinned_fbx_has_the_surface_of_its_obj_export(shared):
    def area(name):
        a, b, c = triangles(ts.load(shared / "models/fbx/kenney_character" / name)).swapaxes(0, 1)
        return np.linalg.norm(np.cross(b - a, c - a), axis=1).sum()

    in_metres = area("kenney_character_frame4.obj") / 100**2
    assert area("kenney_character_7700_binary.fbx") == pytest.approx(in_metres, rel=0.05)
