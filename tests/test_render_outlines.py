import numpy as np
import pytest
from stage import FLAT, NORMALS, differing, floats, grown, levels, scene_of

import toonshade as ts

SPHERE = ts.shapes.sphere()


def line_width(subject, outline, **options):
    """How much the radius of a round picture grows, in pixels."""
    options = {"size": 128, "samples": 4, "camera": ts.Orbit(zoom=0.7), **options}
    areas = [
        floats(subject, FLAT, outline=each, **options)[..., 3].sum() for each in (False, outline)
    ]
    return np.diff(np.sqrt(np.array(areas) / np.pi))[0]


@pytest.mark.parametrize("orthographic", [False, True])
@pytest.mark.parametrize("scale", [0.01, 1, 100])
@pytest.mark.parametrize("size", [128, (400, 100), (100, 300)])
def test_a_width_in_pixels_holds(scale, size, orthographic):
    scene = scene_of((SPHERE, None, ts.transform(scale=scale)))
    camera = ts.Orbit(zoom=0.7, orthographic=orthographic)
    assert line_width(scene, ts.Outline(4), size=size, camera=camera) == pytest.approx(4, abs=0.15)


def test_widths_in_other_units_and_under_supersampling():
    camera, doubled = (
        ts.Camera((0, 0, 9), ortho_height=8),
        scene_of((SPHERE, None, ts.transform(scale=2))),
    )
    assert line_width(doubled, ts.Outline(0.25, units="world"), camera=camera) == pytest.approx(
        4, abs=0.1
    )
    assert line_width(SPHERE, ts.Outline(0.04, units="screen"), size=(300, 100)) == pytest.approx(
        4, abs=0.15
    )
    assert line_width(SPHERE, 4, supersample=3) == pytest.approx(4, abs=0.15)


def test_a_width_map_scales_the_line():
    half = ts.Outline(8, width_map=np.full((2, 2), 128, np.uint8))
    assert line_width(SPHERE, half) == pytest.approx(4, abs=0.15)
    top_only = ts.Outline(4, width_map=ts.Texture([[1.0], [0.0]], filter="nearest", wrap="clamp"))
    bare, lined = (
        floats(SPHERE, FLAT, outline=each, camera=ts.Orbit(zoom=0.7)) for each in (0, top_only)
    )
    assert (bare != lined)[:46].any()
    np.testing.assert_array_equal(bare[52:], lined[52:])


def distance_to(mask, pixels):
    return np.linalg.norm(
        np.argwhere(pixels)[:, None] - np.argwhere(mask & grown(~mask)), axis=-1
    ).min(axis=1)


@pytest.mark.parametrize(
    "mesh", [ts.shapes.cube(), ts.shapes.cylinder(), ts.shapes.sphere(segments=24)], ids=repr
)
@pytest.mark.parametrize("angles", [(0, 0), (30, 20), (45, 35), (180, 60), (100, -5), (10, 88)])
def test_the_line_is_closed_and_even_and_leaves_the_shading_alone(mesh, angles):
    options = {"size": 160, "camera": ts.Orbit(*angles, zoom=0.8)}
    bare, lined = (floats(mesh, NORMALS, outline=each, **options) for each in (0, 6))
    body, line = bare[..., 3] > 0, (lined[..., 3] > 0) & (bare[..., 3] == 0)
    np.testing.assert_array_equal(lined[body], bare[body])
    assert not lined[line, :3].any()
    assert distance_to(body, grown(line) & (lined[..., 3] == 0)).min() >= 0.75 * 6
    assert distance_to(body, line).max() <= 1.5 * 6 + 1  # a mitre reaches further


@pytest.mark.parametrize("width", [0, 1e-7])
@pytest.mark.parametrize("units", ["pixels", "world"])
def test_no_width_leaves_no_tint(width, units):
    for mesh in ts.shapes.knot(), ts.shapes.cube(), ts.shapes.plane():
        options = {"camera": ts.Orbit(20, 30), "samples": 4}
        look = FLAT.with_options(double_sided=True)
        lined = levels(mesh, look, outline=ts.Outline(width, "red", units), **options)
        assert differing(lined, levels(mesh, look, **options), 0) == 0


def test_a_line_is_drawn_where_a_surface_passes_before_another_and_is_hidden_behind_one():
    small = ts.shapes.sphere(0.4), FLAT.with_options(outline=ts.Outline(3, "red"))
    for z, seen in (2, True), (-2, False):
        scene = scene_of((SPHERE, FLAT), (*small, ts.transform((0, 0, z))))
        picture = floats(scene, camera=ts.Camera((0, 0, 9), ortho_height=2))
        assert (picture[..., 0] > picture[..., 1]).any() == seen


def test_a_mirrored_mesh_has_the_same_line():
    mirrored = scene_of((SPHERE, None, ts.transform(scale=(-1, 1, 1))))
    assert differing(levels(mirrored, FLAT, outline=3), levels(SPHERE, FLAT, outline=3)) < 0.001


def test_the_outline_given_to_render_replaces_the_looks():
    lined = FLAT.with_options(outline=2)
    np.testing.assert_array_equal(floats(SPHERE, lined), floats(SPHERE, FLAT, outline=2))
    np.testing.assert_array_equal(floats(SPHERE, lined, outline=False), floats(SPHERE, FLAT))


def test_a_look_may_colour_its_own_line():
    look = ts.material(lambda s: "red" if s.outline else "blue")
    picture = floats(SPHERE, look, outline=ts.Outline(3, None))
    assert {tuple(pixel) for pixel in picture[48]} == {(0, 0, 0, 0), (1, 0, 0, 1), (0, 0, 1, 1)}


def test_a_hull_stays_behind_the_walls_around_the_camera():
    walls = ts.Unlit().with_options(double_sided=True)
    picture = ts.render(ts.shapes.cube(16), walls, camera=ts.Camera((2, 1, 3), fov=70), outline=2)
    assert np.asarray(picture).min() == 255


def test_the_hull_of_a_hollow_does_not_come_through_the_skin():
    ball = ts.shapes.sphere(0.3)
    hollow = ts.Mesh(ball.vertices * (1, 1, 0.05) + (0, 0, 0.9), ball.faces[:, ::-1], -ball.normals)
    scene = ts.Scene().add(ts.shapes.sphere()).add(hollow)
    picture = np.asarray(ts.render(scene, ts.Unlit(), size=64, outline=3))
    assert picture[16:48, 16:48].min() == 255
