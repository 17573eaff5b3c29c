"""Which samples a triangle covers, and which triangle wins."""

import numpy as np
import pytest
import reference as ref
from stage import (
    FLAT,
    NORMALS,
    PIXELS,
    SIDE,
    differing,
    flat,
    floats,
    grown,
    levels,
    quad,
    rays,
    scene_of,
    tinted,
)

import toonshade as ts

COUNTER = ts.Unlit(0.125).with_options(blend="add", double_sided=True)


def test_a_rectangle_covers_its_pixels_with_row_zero_at_the_top():
    expected = np.zeros((SIDE, SIDE, 4))
    expected[SIDE - 9 : SIDE - 2, 3:20] = 1
    for samples in 1, 4:
        np.testing.assert_array_equal(flat(quad(3, 2, 20, 9), FLAT, samples=samples), expected)


def test_random_triangles_follow_the_top_left_rule():
    rng = np.random.default_rng(0)
    x, y = np.meshgrid(np.arange(SIDE) + 0.5, SIDE - 0.5 - np.arange(SIDE))
    for trial in range(150):
        grid, reach = [2, 256][trial % 2], [2, 8, 24, 200][trial // 2 % 4]
        corners = (
            np.round((rng.uniform(0, SIDE, 2) + rng.uniform(-reach, reach, (3, 2))) * grid) / grid
        )
        inside = np.ones((SIDE, SIDE), bool)
        for start, (dx, dy) in zip(corners, np.roll(corners, -1, axis=0) - corners, strict=True):
            side = dx * (y - start[1]) - dy * (x - start[0])
            inside &= (side > 0) | ((side == 0) & (dy < 0 or (dy == 0 and dx < 0)))
        mesh = ts.Mesh(np.pad(corners, [(0, 0), (0, 1)]), [(0, 1, 2)])
        np.testing.assert_array_equal(flat(mesh, FLAT)[..., 3], inside, f"corners {corners}")


@pytest.mark.parametrize(("samples", "supersample"), [(4, 1), (1, 4), (4, 3)])
def test_an_edge_pixel_gets_the_share_that_is_covered(samples, supersample):
    options = {"samples": samples, "supersample": supersample}
    picture = flat(quad(4.25, 4, 20.5, 20.75), FLAT, **options)
    ref.assert_close(picture[20, [3, 4, 5, 20, 21], 3], [0, 0.75, 1, 0.5, 0], 1e-6)
    ref.assert_close(picture[11, 10], [1, 1, 1, 0.75], 1e-6)
    over_black = levels(
        quad(4, 4, 20.5, 20), FLAT, size=SIDE, camera=PIXELS, background=0, **options
    )
    assert over_black[20, 20].tolist() == [188, 188, 188, 255]  # averaged in linear light


def test_bright_samples_are_clamped_before_they_become_bytes():
    options = {"size": SIDE, "camera": PIXELS, "background": 0, "samples": 4}
    assert levels(quad(4, 4, 20.5, 20), ts.Unlit(50.0), **options)[20, 20, 0] == 188
    assert floats(quad(4, 4, 20.5, 20), ts.Unlit(50.0), **options)[20, 20, 0] == 25


@pytest.mark.parametrize("samples", [1, 4])
def test_a_diagonal_through_pixel_centres_is_covered_once(samples):
    np.testing.assert_array_equal(flat(quad(), tinted(), samples=samples)[..., 3], 0.5)


@pytest.mark.parametrize("samples", [1, 4])
def test_from_inside_a_closed_mesh_each_sample_is_covered_once(samples):
    rng = np.random.default_rng(1)
    meshes = ts.shapes.cube(), ts.shapes.sphere(1.2, 40)
    for trial in range(60):
        eye = rng.uniform(-0.6, 0.6, 3) * (trial % 3 > 0)
        ahead = rng.normal(size=3) if trial % 4 else rng.choice([-1, 0, 1], 3) + np.array([0, 0, 2])
        camera = ts.Camera(eye, eye + ahead, fov=rng.choice([30, 90, 160]))
        options = {"camera": camera, "size": (75, 50), "samples": samples, "background": 0}
        assert set(floats(meshes[trial % 2], COUNTER, **options)[..., 0].flat) == {0.125}, camera


@pytest.mark.parametrize("order", [1, -1])
def test_the_nearer_surface_wins_in_each_pixel(order):
    entries = [(quad(z=(-8, 8)), ts.Unlit("red")), (quad(z=(2, -6)), ts.Unlit("blue"))][::order]
    assert (flat(scene_of(*entries))[..., 0] == (np.arange(SIDE) >= 13)).all()  # they cross at 13.3


@pytest.mark.parametrize("order", [1, -1])
def test_depth_tells_close_surfaces_apart_in_a_deep_scene(order):
    near, far = (quad(-1, -1, 1, 1, z=1e-4), ts.Unlit("red")), (quad(-1, -1, 1, 1), FLAT)
    scene = scene_of(*[near, far][::order], (ts.shapes.plane(1e4), FLAT, ts.transform((0, -2, 0))))
    assert not floats(scene, camera=ts.Camera((1, 0.5, 4), fov=10))[..., 1].any()


def test_back_faces_are_culled_unless_the_look_is_double_sided():
    behind, mesh = ts.Orbit(180), quad()
    assert not floats(mesh, FLAT, camera=behind).any()
    facing = ts.material(double_sided=True)(lambda s: ts.vec3(s.front_facing, 0, s.normal.z))()
    assert floats(mesh, facing)[48, 48].tolist() == [1, 0, 1, 1]
    assert floats(mesh, facing, camera=behind)[48, 48].tolist() == [0, 0, -1, 1]


@pytest.mark.parametrize("lens", [{"fov": 20}, {"ortho_height": 1}])
def test_near_and_far_cut_the_scene(lens):
    depth = ts.material(lambda s: 10 - s.position.z)()
    camera = ts.Camera((0, 0, 10), near=9.5, far=10.25, **lens)
    picture = floats(quad(-2, -2, 2, 2, z=(-4, 4)), depth, camera=camera, size=200)
    seen = picture[picture[..., 3] > 0, 0]
    assert 9.499 < seen.min() < 9.55
    assert 10.2 < seen.max() < 10.251


def test_attributes_are_perspective_correct_on_a_floor_that_passes_behind_the_camera():
    camera, size = ts.Camera((1, 2, 3), (0, 1, -3), fov=70), (120, 80)
    through = rays(camera, *size)
    hit = camera.eye - through * camera.eye[1] / through[..., 1:2]
    on_floor = (through[..., 1] < 0) & (abs(hit).max(axis=-1) < 20)
    fields = {"position": hit, "uv": hit[..., [0, 2, 2]] / 40 + 0.5, "view": -through}
    for divisions in 1, 150:
        for name, expected in fields.items():
            look = ts.material(lambda s: getattr(s, name).xyy if name == "uv" else getattr(s, name))  # noqa: B023
            picture = floats(ts.shapes.plane(40, divisions), look, camera=camera, size=size)
            assert (picture[..., 3] != on_floor).sum() <= 2
            both = on_floor & (picture[..., 3] > 0)
            ref.assert_close(
                picture[both, :3], expected[both], 1e-2 if name == "position" else 1e-3
            )


def test_a_fine_sphere_is_the_ball():
    ball, camera = ts.ball(128), ts.Camera((0, 0, 5), ortho_height=2)
    sphere = ts.shapes.sphere(segments=400)
    buffers = ts.rasterize(sphere, size=128, camera=camera)
    assert (buffers.mask != ball.mask).sum() <= 8
    inner = ~grown(~ball.mask)
    ref.assert_close(buffers.normal[inner], ball.normal[inner], 1e-3)
    ref.assert_close(buffers.position[inner], ball.position[inner], 1e-3)
    ref.assert_close(buffers.depth[inner], 5 - ball.normal[inner, 2], 1e-3)
    for look in ts.Toon(), ts.Standard(), ts.Laser():
        rendered = levels(sphere, look, size=128, camera=camera, background="gray")
        assert differing(rendered, ball.shade(look, background="gray")) < 0.002


def test_tiny_triangles_give_no_fireflies():
    picture = floats(
        ts.shapes.knot(segments=900, sides=100), ts.material(lambda s: s.uv.xyy), samples=4
    )
    assert -1e-4 <= picture.min() <= picture.max() <= 1 + 1e-4


@pytest.mark.parametrize("scale", [(-1, 1, 1), (-1, -1, -1), (1, 4, 1)])
def test_a_mirrored_or_stretched_sphere_is_not_inside_out(scale):
    scene = scene_of((ts.shapes.sphere(), None, ts.transform(scale=scale)))
    buffers = ts.rasterize(scene, size=96, camera=ts.Orbit(20, 30))
    position, normal = buffers.position[buffers.mask], buffers.normal[buffers.mask]
    ref.assert_close(normal, ref.normalize(position / np.square(scale)), 0.01)
    assert ref.dot(normal, buffers.view[buffers.mask]).min() > -0.1
    assert buffers.mask.mean() > 0.1


@pytest.mark.parametrize(("scale", "move"), [(1e-9, 0), (1e9, 0), (1, (5e5, 4.5e6, 100))])
@pytest.mark.parametrize("how", ["vertices", "transform"])
def test_scale_and_place_do_not_change_the_framed_picture(scale, move, how):
    knot, options = ts.shapes.knot(), {"floor": True, "outline": 2, "camera": ts.Orbit(20, 25)}
    if how == "vertices":
        moved = ts.Mesh(knot.vertices * scale + move, knot.faces)
    else:
        matrix = ts.transform(np.broadcast_to(move, 3), scale=scale)
        moved = scene_of((ts.Mesh(knot.vertices, knot.faces), None, matrix))
    expected = levels(ts.Mesh(knot.vertices, knot.faces), **options)
    assert differing(levels(moved, **options), expected) < 0.002


def test_faces_of_zero_area_change_nothing():
    knot = ts.shapes.knot()
    faces = [*knot.faces, (0, 0, 0), (5, 5, 900), (7, 900, 7)]
    pictures = [levels(ts.Mesh(knot.vertices, each), outline=2) for each in (knot.faces, faces)]
    np.testing.assert_array_equal(*pictures)


@pytest.mark.parametrize("sign", [1, -1])
def test_a_camera_at_a_pole_is_continuous(sign):
    knot, near = ts.shapes.knot(), np.radians(89.99)
    for cameras in [
        (ts.Orbit(30, sign * 90), ts.Orbit(30, sign * 89.99)),
        (ts.Camera((0, sign * 6, 0)), ts.Camera((0, sign * 6 * np.sin(near), 6 * np.cos(near)))),
    ]:
        assert differing(*[levels(knot, ts.Phong(), camera=each) for each in cameras], 8) < 0.005


def test_generated_normals_are_smooth_across_a_seam_and_keep_creases():
    for mesh in ts.shapes.sphere(segments=32), ts.shapes.cube(), ts.shapes.cylinder():
        points, welded = np.unique(mesh.vertices + 0.0, axis=0, return_inverse=True)
        expected = floats(mesh, NORMALS, camera=ts.Orbit(170, 30))
        for bare in ts.Mesh(mesh.vertices, mesh.faces), ts.Mesh(points, welded.ravel()[mesh.faces]):
            ref.assert_close(floats(bare, NORMALS, camera=ts.Orbit(170, 30)), expected, 0.02)


@pytest.mark.parametrize("size", [(1, 1), (1, 70), (131, 3), (16384, 2), (2, 16384)])
def test_any_size_is_filled(size):
    camera = ts.Camera((0, 0, 1), fov=0.001)
    picture = levels(quad(-99, -99, 99, 99), FLAT, size=size, camera=camera, samples=4)
    np.testing.assert_array_equal(picture, np.full((*size[::-1], 4), 255), strict=True)
