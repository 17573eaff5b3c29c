import numpy as np
import pytest
import reference as ref
from stage import SHADOW, differing, floats, grown, levels, quad, scene_of, tinted

import toonshade as ts

ABOVE = ts.Camera((0, 20, 0), ortho_height=8)
SPHERE = ts.shapes.sphere()


def lifted(mesh, height, look=None, **transform):
    return mesh, look, ts.transform((0, height, 0), **transform)


FLOORS = {
    "small": ts.shapes.plane(8),
    "huge": ts.shapes.plane(10_000),
    "slab": lifted(ts.shapes.cube(), -1, scale=(500, 1, 500)),
}


def from_above(scene, light=(0, 1, 0), **options):
    return floats(scene, SHADOW, camera=ABOVE, size=160, light=light, **options)[..., 0]


@pytest.mark.parametrize("light", [(0, 1, 0), (1, 1, 0), (-0.5, 1, 0.7), (0, 0.5, -0.8)])
@pytest.mark.parametrize("floor", FLOORS)
def test_a_sphere_casts_its_ellipse_however_large_the_floor(light, floor):
    scene = scene_of(FLOORS[floor], lifted(SPHERE, 1.5))
    buffers = ts.rasterize(scene, size=200, camera=ts.Camera((3, 9, 12)), light=light)
    on_floor = buffers.object_id == 0
    miss = ref.length(ref.cross(buffers.position - (0, 1.5, 0), ref.normalize(light)))
    assert (buffers.shadow[on_floor & (miss < 0.95)] == 0).all()
    assert (buffers.shadow[on_floor & (miss > 1.05)] == 1).all()
    assert (on_floor & (miss < 0.95)).sum() > 300
    assert (buffers.shadow[buffers.object_id == 1] == 1).all()


def test_a_shadows_edge_is_filtered():
    shadow = from_above(scene_of(ts.shapes.plane(8), lifted(SPHERE, 1.5)), (1, 1, 0))
    partial = (shadow > 0) & (shadow < 1)
    assert len(np.unique(shadow[partial])) > 10
    assert not (partial & ~grown(shadow == 0, 2)).any()


@pytest.mark.parametrize(
    "mesh",
    [ts.shapes.sphere(1, 24, 12), ts.shapes.cube(), ts.shapes.capsule(segments=12)],
    ids=repr,
)
@pytest.mark.parametrize("light", [(1, 0, 0), (1, 0.3, 0.2), (0, 1, 0), (-1, 0.1, -0.4)])
def test_a_lone_convex_mesh_has_no_shadow(mesh, light):
    options = {"light": light, "camera": ts.Orbit(20, 15), "size": 200}
    for look in ts.Cel(amount=0.5), SHADOW:
        on, off = (levels(mesh, look, shadows=shadows, **options) for shadows in (True, False))
        np.testing.assert_array_equal(on, off)


@pytest.mark.parametrize("light", [(1, 0.3, 0.2), (0.2, 1, -0.6), (1, 0, 0.01)])
@pytest.mark.parametrize("double_sided", [False, True])
def test_an_open_card_does_not_shadow_itself(light, double_sided):
    card = (
        ts.shapes.plane(2, 7),
        SHADOW.with_options(double_sided=double_sided),
        ts.transform(rotate=(70, 10, 0)),
    )
    picture = floats(scene_of(card), light=light)
    np.testing.assert_array_equal(picture[..., 0], picture[..., 3])


@pytest.mark.parametrize("height", [1, 0.2, 0.05, 0.02])
def test_a_floor_has_no_acne_under_a_grazing_light_and_shadows_touch_their_casters(height):
    scene = scene_of(ts.shapes.plane(8, 5), lifted(ts.shapes.cube(), 1))
    shadow = from_above(scene, (-1, height, 0))
    assert (shadow[60:100, :100] == 1).all()  # the floor before the cube, and the cube's top
    assert (shadow[np.r_[:59, 101:160]] == 1).all()  # the filter may reach the rows beside it
    assert (shadow[62:98, 100:138] == 0).all()  # column 100 is the first beside the cube


@pytest.mark.parametrize("flip", [0, 180])
def test_a_one_sided_plane_shades_a_sphere_all_over(flip):
    roof = lifted(ts.shapes.plane(6), 2, rotate=(flip, 0, 0))
    scene, options = scene_of(SPHERE, roof), {"camera": ts.Camera((0, 0, 5)), "light": (0, 1, 0)}
    picture = floats(scene, ts.Cel(1.0, amount=0.5, shade=0.25), ambient=0, **options)
    assert set(picture[picture[..., 3] > 0, 0]) == {0.25}


def test_a_light_straight_above_is_continuous():
    scene = scene_of(ts.shapes.plane(8), lifted(ts.shapes.knot(), 2, rotate=(60, 0, 0)))
    straight, *near = (
        floats(scene, SHADOW, camera=ts.Camera((0, 4, 9)), size=160, light=light)
        for light in [(0, 1, 0), (1.7e-4, 1, 0), (0, 1, -1.7e-4)]
    )
    assert (straight[..., 0] < straight[..., 3]).mean() > 0.01
    assert max(differing(straight, each, 0.25) for each in near) < 0.001


def test_casting_and_receiving_can_be_turned_off():
    def darkest(cast=True, receive=True, **options):
        scene = ts.Scene().add(ts.shapes.plane(8), receive_shadow=receive)
        return from_above(
            scene.add(*lifted(SPHERE, 2), cast_shadow=cast), (1, 1, 0), **options
        ).min()

    assert darkest() == 0
    assert darkest(cast=False) == darkest(receive=False) == darkest(shadows=False) == 1


def test_a_caster_outside_the_view_casts_into_it():
    scene = scene_of(ts.shapes.plane(8), (SPHERE, None, ts.transform((30, 30, 0))))
    assert from_above(scene, (1, 1, 0))[80, [80, 140]].tolist() == [0, 1]


def test_foil_casts_a_shadow_and_a_clear_surface_none():
    for look, shadow in (ts.Laser(), 0), (tinted(opacity=0), 1):
        scene = scene_of((ts.shapes.plane(8), SHADOW), lifted(SPHERE, 2, look))
        assert floats(scene, camera=ABOVE, size=160, light=(1, 1, 0))[80, 40, 0] == shadow


def test_a_hole_is_open_in_colour_outline_and_shadow():
    pixels = np.full((4, 4, 4), 255, np.uint8)
    pixels[1:3, 1:3, 3] = 0
    card = quad(-1, -1, 1, 1, texture=ts.Texture(pixels, filter="nearest"))
    look = ts.Unlit("red").with_options(
        alpha_cutoff=0.5, double_sided=True, outline=ts.Outline(2, "blue")
    )
    scene = scene_of((ts.shapes.plane(8), SHADOW), lifted(card, 2.5, look, rotate=(-90, 0, 0)))
    picture = levels(scene, camera=ABOVE, size=160, light=(1, 1, 0), samples=4)
    assert (picture[..., 3] == 255).all()
    assert (picture[72:88, 72:88] == 255).all()
    assert (picture[72:88, 22:38] == 255).all()  # the hole's shadow
    assert picture[80, [15, 65], :3].tolist() == [[0, 0, 0], [255, 0, 0]]


def test_the_floor_catches_the_shadow_and_leaves_the_framing_alone():
    options = {"camera": ts.Orbit(0, 30), "light": (1, 2, 0), "background": "white"}
    subject = floats(SPHERE, **{**options, "background": None})[..., 3] > 0
    bare, floored = (levels(SPHERE, floor=floor, **options) for floor in (False, True))
    np.testing.assert_array_equal(bare[subject], floored[subject])
    darker = floored[..., 0] < bare[..., 0] - 20
    assert darker[48:, :48].sum() > 100
    assert not darker[:, 80:].any()
    assert differing(bare[~grown(darker, 3)], floored[~grown(darker, 3)]) == 0


def test_no_light_leaks_into_the_shadow_that_a_torus_casts_on_itself():
    light = ref.normalize((-1, 0.35, 0.1))
    buffers = ts.rasterize(ts.shapes.torus(), size=300, camera=ts.Orbit(20, 30), light=light)
    facing = ref.ndotl(buffers.normal, light) > 0
    path = buffers.position[facing][:, None] + np.linspace(0, 3, 60)[:, None] * light
    from_core = np.hypot(np.hypot(path[..., 0], path[..., 2]) - 1, path[..., 1]).min(axis=1)
    assert (from_core < 0.35).sum() > 500
    assert not buffers.shadow[facing][from_core < 0.35].any()


def test_no_light_comes_in_at_the_foot_of_a_thin_wall():
    wall = ts.shapes.plane(4), None, ts.transform((0, 2, -2), (90, 0, 0))
    scene = scene_of(ts.shapes.plane(4), wall)
    buffers = ts.rasterize(scene, size=380, camera=ts.Orbit(30, 25), light=(0.2, 1, -0.6))
    x, _, z = np.moveaxis(buffers.position, -1, 0)
    at_the_foot = (buffers.object_id == 0) & (z < -1.5) & (abs(x) < 1.5)
    assert at_the_foot.sum() > 1000
    assert buffers.shadow[at_the_foot].max() == 0
