"""Meshes, shapes, transforms, scenes and cameras."""

import numpy as np
import pytest
import reference as ref
from stage import FLAT, floats, scene_of

import toonshade as ts

TRIANGLE = [(0, 0, 0), (1, 0, 0), (0, 1, 0)]
VOLUMES = {
    "sphere": 4 / 3 * np.pi,
    "capsule": np.pi / 4 + np.pi / 6,
    "cube": 8,
    "cylinder": np.pi / 2,
    "torus": 2 * np.pi**2 * 0.4**2,
    "knot": None,
}


@pytest.mark.parametrize("name", VOLUMES)
def test_a_shape_is_closed_and_faces_outward(name):
    mesh = getattr(ts.shapes, name)()
    a, b, c = np.moveaxis(mesh.vertices[mesh.faces], 1, 0)
    volume = ref.dot(a, ref.cross(b, c)).sum() / 6
    assert volume > 0
    assert VOLUMES[name] is None or volume == pytest.approx(VOLUMES[name], rel=0.005)
    welded = np.unique(mesh.vertices + 0.0, axis=0, return_inverse=True)[1].ravel()[mesh.faces]
    edges = np.stack([welded, np.roll(welded, 1, axis=1)], -1).reshape(-1, 2).tolist()
    assert sorted(edges) == sorted(edge[::-1] for edge in edges)
    assert ref.ndotl(ref.cross(b - a, c - a)[:, None], mesh.normals[mesh.faces]).min() > 0.95
    assert abs(ref.length(mesh.normals) - 1).max() < 1e-6


@pytest.mark.parametrize("name", [*VOLUMES, "plane"])
def test_a_texture_is_not_mirrored_on_a_shape(name):
    mesh = getattr(ts.shapes, name)()
    (du1, dv1), (du2, dv2) = np.moveaxis(
        mesh.uv[mesh.faces[:, 1:]] - mesh.uv[mesh.faces[:, :1]], 0, 2
    )
    assert (du1 * dv2 - du2 * dv1 < 0).all()  # counter-clockwise, with v running down
    assert (mesh.uv.min(), mesh.uv.max()) == (0, 1)


def test_a_transform_scales_then_rotates_then_moves():
    matrix = ts.transform(move=(1, 2, 3), rotate=(0, 0, 90), scale=(2, 1, 1))
    assert (matrix @ (1, 0, 0, 1)).tolist() == [1, 4, 3, 1]
    assert (ts.transform(rotate=(90, 90, 0)) @ (0, 1, 0, 0)).tolist() == [1, 0, 0, 0]
    angle = np.radians(-1234.5)
    assert ts.transform(rotate=(0, -1234.5, 0))[:3, 2] == pytest.approx(
        [np.sin(angle), 0, np.cos(angle)]
    )


def test_a_scene_shares_its_meshes_and_knows_its_bounds():
    cube = ts.shapes.cube()
    pair = scene_of(cube, (cube, None, ts.transform((5, 0, 0), (0, 45, 0))))
    scene = scene_of((pair, None, ts.transform((0, 10, 0), scale=2)))
    assert scene.triangle_count == 24
    assert all(part.mesh is cube for part in scene.parts)
    ref.assert_close(scene.bounds, [(-2, 8, -(8**0.5)), (10 + 8**0.5, 12, 8**0.5)], 1e-6)
    assert scene.add(cube).bounds[0, 1] == -1


def test_with_material_picks_parts_by_name_and_leaves_the_scene_alone():
    scene = ts.Scene().add(ts.shapes.cube(), name="Hair_back").add(ts.shapes.cube(), name="Face")
    changed = scene.with_material(FLAT, parts="*HAIR*")
    assert [part.material for part in (*changed.parts, *scene.parts)] == [FLAT, None, None, None]
    with pytest.raises(ValueError, match="Did you mean 'Face'"):
        scene.with_material(FLAT, parts="Fase")


@pytest.mark.parametrize("size", [(80, 80), (160, 50), (50, 160)])
@pytest.mark.parametrize("scale", [(1, 1, 1), (1, 6, 1), (6, 1, 1)])
@pytest.mark.parametrize("orthographic", [False, True])
def test_an_orbit_keeps_the_subject_in_the_picture_and_large(size, scale, orthographic):
    scene = scene_of((ts.shapes.cube(), FLAT, ts.transform((7, -3, 2), scale=scale)))
    for elevation in 0, 35, -70:
        fills = []
        for azimuth in range(0, 180, 30):
            camera = ts.Orbit(azimuth, elevation, orthographic=orthographic)
            covered = floats(scene, camera=camera, size=size)[..., 3] > 0
            assert not covered[[0, -1]].any()
            assert not covered[:, [0, -1]].any()
            fills += [covered.any(axis=0).mean(), covered.any(axis=1).mean()]
        assert max(fills) > 2 / 3


def test_an_orbit_looks_from_its_angles_and_zooms():
    sphere, view = ts.shapes.sphere(), ts.material(lambda s: s.view)()
    for angles, expected in [((0, 0), (0, 0, 1)), ((90, 0), (1, 0, 0)), ((0, 30), (0, 0.5, 0.866))]:
        ref.assert_close(
            floats(sphere, view, camera=ts.Orbit(*angles), size=9)[4, 4, :3], expected, 1e-3
        )
    near, far = (floats(sphere, camera=ts.Orbit(zoom=zoom))[..., 3].sum() for zoom in (1, 0.5))
    assert near / far == pytest.approx(4, rel=0.02)


def test_an_orbit_can_frame_some_parts():
    scene = (
        ts.Scene()
        .add(ts.shapes.sphere(), name="head")
        .add(ts.shapes.cube(), None, ts.transform((9, 0, 0)))
    )
    framed = floats(scene, FLAT, camera=ts.Orbit(parts="head"))
    np.testing.assert_array_equal(framed, floats(ts.shapes.sphere(), FLAT))


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: ts.Mesh(TRIANGLE, [(0, 1, 3)]), ValueError, r"faces\[0\] .* out of range for 3"),
        (lambda: ts.Mesh(TRIANGLE, [(0, 1, -1)]), ValueError, "out of range"),
        (lambda: ts.Mesh(TRIANGLE, [(0, 1, 2**32)]), ValueError, "out of range"),
        (lambda: ts.Mesh(TRIANGLE, [(0.0, 1, 2)]), TypeError, "faces must hold integers"),
        (lambda: ts.Mesh(TRIANGLE, [(0, 1, 2, 0)]), ValueError, r"faces must have shape \(N, 3\)"),
        (lambda: ts.Mesh([*TRIANGLE, (0, np.nan, 0)], []), ValueError, r"vertices\[3\]"),
        (lambda: ts.Mesh([(np.inf, 0, 0)], []), ValueError, "vertices must be finite"),
        (
            lambda: ts.Mesh(TRIANGLE, [], TRIANGLE[:2]),
            ValueError,
            r"normals must have shape \(3, 3\)",
        ),
        (lambda: ts.Mesh(TRIANGLE, [], colors=[(255, 0, 0)] * 3), ValueError, "ambiguous"),
        (lambda: ts.Mesh(TRIANGLE, [], texture=[[1.0]]), ValueError, "needs uv"),
        (lambda: ts.Mesh(TRIANGLE, np.broadcast_to(0, (10**9, 3))), ValueError, "limit"),
        (lambda: ts.shapes.sphere(segments=10**6), ValueError, "segments must be from 3"),
        (lambda: ts.Scene().add(TRIANGLE), TypeError, "mesh must be a Mesh"),
        (lambda: scene_of((ts.Scene(), None, np.eye(3))), ValueError, "4 x 4"),
        (lambda: scene_of((ts.Scene(), None, ts.transform((1, 2, 3)).T)), ValueError, "column"),
        (lambda: ts.Camera((1, 2, 3), (1, 2, 3)), ValueError, "eye and target must differ"),
        (lambda: ts.Camera((0, 0, np.nan)), ValueError, "eye must be finite"),
        (lambda: ts.Camera((0, 0, 1), fov=180), ValueError, "fov"),
        (lambda: ts.Camera((0, 0, 1), near=2, far=1), ValueError, "near must be less than far"),
        (lambda: ts.Orbit(zoom=0), ValueError, "zoom"),
        (lambda: ts.Outline(2, units="px"), ValueError, "units must be one of"),
        (lambda: ts.render("hero.vrm"), TypeError, "ts.load"),
    ],
)
def test_bad_input_is_named(call, error, message):
    with pytest.raises(error, match=message):
        call()
