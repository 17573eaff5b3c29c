"""What a look sees of a mesh: its surface, its paint and its textures."""

import numpy as np
import pytest
import reference as ref
from random_formulas import RandomFormula
from stage import FLAT, NORMALS, PIXELS, SIDE, flat, floats, levels, quad, scene_of

import toonshade as ts

RNG = np.random.default_rng(0)
NOISE = RNG.integers(0, 256, (SIDE, SIDE, 3), np.uint8)
CHECKS = np.indices((256, 256)).sum(axis=0) % 2 * np.uint8(255)


def painted_scene():
    knot = ts.shapes.knot()
    mesh = ts.Mesh(knot.vertices, knot.faces, knot.normals, knot.uv, abs(knot.normals), NOISE)
    glowing = ts.Paint(color="teal", emission=0.1, normal_map=NOISE // 4 + np.uint8([96, 96, 190]))
    scene = scene_of((mesh, None, ts.transform(rotate=(0, 30, 10))))
    return scene.add(ts.shapes.plane(4), None, ts.transform((0, -1.3, 0)), paint=glowing)


AXES = ts.material(lambda s: (s.forward + s.right * s.uv.x + s.up + s.tangent) / 8 + s.shade_color)


@pytest.mark.parametrize(
    "look",
    [ts.Toon, ts.Phong, ts.Cel, ts.Standard, ts.RampToon, ts.Matcap, ts.MToon, AXES],
    ids=lambda look: look.__name__,
)
@pytest.mark.parametrize("light", [None, (1, 2, 1)])
def test_render_is_rasterize_and_then_shade(look, light):
    options = {"size": (120, 90), "camera": ts.Orbit(25, 20), "light": light}
    buffers = ts.rasterize(painted_scene(), **options)
    assert buffers.shadow[buffers.mask].min() == 0
    assert abs(levels(painted_scene(), look(), **options) - buffers.shade(look())).max() <= 1


@pytest.mark.parametrize("seed", range(12))
def test_a_users_formula_sees_the_same_surface_as_on_buffers(seed):
    formula, options = RandomFormula(seed), {"size": 40, "light": (1, 2, 1)}
    buffers = ts.rasterize(painted_scene(), **options)
    inputs = {"light": np.tile((1, 2, 1), (buffers.mask.sum(), 1))}
    for name in "normal", "view", "albedo", "position", "uv", "shadow":
        inputs[name] = getattr(buffers, name)[buffers.mask]
    formula.check(floats(painted_scene(), formula.material, **options)[buffers.mask, :3], inputs)


def test_object_ids_number_the_parts():
    buffers = ts.rasterize(scene_of(quad(0, 0, 8), quad(8, 0, 16)), size=SIDE, camera=PIXELS)
    assert buffers.object_id[0, [0, 8, 16]].tolist() == [0, 1, -1]


def test_the_light_the_axes_and_the_time_reach_the_look():
    scene = scene_of((ts.shapes.sphere(), None, ts.transform(rotate=(0, 90, 0), scale=3)))
    options = {"light": (0, 3, 4), "light_color": (0.5, 1, 2), "ambient": "red", "time": 7}
    expected = {"light": (0, 0.6, 0.8), "light_color": (0.5, 1, 2), "ambient": (1, 0, 0), "time": 7}
    expected.update(forward=(1, 0, 0), right=(0, 0, -1), up=(0, 1, 0), albedo=1, emission=0)
    for name, value in expected.items():
        look = ts.material(lambda s: getattr(s, name))  # noqa: B023
        picture = floats(scene, look, camera=ts.Orbit(40, 10), size=9, **options)
        ref.assert_close(picture[4, 4, :3], np.broadcast_to(value, 3), 1e-6)


def test_the_default_light_follows_the_camera():
    sphere = ts.shapes.sphere(segments=200)
    front, back = (levels(sphere, ts.Phong(), camera=ts.Orbit(*x)) for x in [(0, 0), (180, 0)])
    assert np.mean(abs(front - back) > 2) < 0.001


def test_vertex_colours_are_interpolated_in_the_shading_space():
    mesh = quad(colors=np.uint8([(0, 0, 128), (255, 0, 128), (255, 0, 128), (0, 0, 128)]))
    ramp = (np.arange(SIDE) + 0.5) / SIDE
    for space, grey in ("linear", 0.21586), ("gamma", 128 / 255):
        row = ref.in_space(flat(mesh, FLAT, color_space=space)[5], space)
        ref.assert_close(row[:, :3], np.stack(np.broadcast_arrays(ramp, 0, grey), -1), 1e-4)


def test_a_float_picture_is_linear_in_either_space():
    for space in "linear", "gamma":
        grey = ts.Unlit("#808080")
        ref.assert_close(flat(quad(), grey, color_space=space)[5, 5, :3], [0.21586] * 3, 1e-5)
        on_a_ball = np.asarray(ts.ball(1).shade(grey, color_space=space, dtype=np.float32))
        ref.assert_close(on_a_ball[0, 0, :3], [0.21586] * 3, 1e-5)


@pytest.mark.parametrize(("drawn", "shaded"), [("linear", "gamma"), ("gamma", "linear")])
def test_buffers_keep_their_paint_in_the_other_space(drawn, shaded):
    buffers = ts.rasterize(quad(texture=NOISE), size=SIDE, camera=PIXELS, color_space=drawn)
    assert (np.asarray(buffers.shade(FLAT, color_space=shaded))[..., :3] == NOISE).all()


def test_per_vertex_interpolates_the_light_and_keeps_the_texture_per_pixel():
    normals = ref.normalize([(-1, 0, 1), (0.5, 0, 1), (0.5, 0, 1), (-1, 0, 1)])
    look, options = ts.BlinnPhong(0.5, 0.75, 4), {"light": (0, 0, 1), "ambient": 0.125}
    albedo = ref.srgb_to_linear(NOISE / 255)
    left, right = (look.shade(normal, albedo=albedo, **options) for normal in normals[:2])
    picture = flat(
        quad(normals=normals, texture=NOISE), look.with_options(per_vertex=True), **options
    )
    ref.assert_close(
        picture[..., :3], ref.lerp(left, right, ref.column(np.arange(SIDE) + 0.5) / SIDE), 1e-4
    )


@pytest.mark.parametrize("color_space", ["linear", "gamma"])
@pytest.mark.parametrize("samples", [1, 4])
def test_each_byte_comes_back_as_a_texture_a_colour_and_a_background(color_space, samples):
    options = {"size": SIDE, "camera": PIXELS, "color_space": color_space, "samples": samples}
    pixels = np.arange(SIDE * SIDE * 3).astype(np.uint8).reshape(SIDE, SIDE, 3)
    for filter in "nearest", "bilinear", "mipmap":
        mesh = quad(texture=ts.Texture(pixels, filter=filter))
        np.testing.assert_array_equal(levels(mesh, FLAT, **options)[..., :3], pixels)
    for color in pixels.reshape(-1, 3)[:86]:
        picture = levels(quad(right=8), ts.Unlit(color), background=color, **options)
        assert (picture[..., :3] == color).all()


def test_grey_128_as_albedo_and_as_a_mask():
    grey = np.full((4, 4), 128, np.uint8)
    look = ts.material(lambda s, mask=ts.Texture(grey, False): (s.albedo.r, mask(s.uv).r, 0))
    assert flat(quad(texture=grey), look)[0, 0] == pytest.approx([0.216, 0.502, 0, 1], abs=5e-4)


@pytest.mark.parametrize("wrap", ["repeat", "clamp", "mirror"])
@pytest.mark.parametrize("filter", ["nearest", "bilinear", "mipmap"])
def test_a_magnified_texture_wraps(filter, wrap):
    mesh = quad(uv=[(-1, 3), (3, 3), (3, -1), (-1, -1)])
    look = ts.material(
        lambda s, t=ts.Texture(NOISE[:4, :4], False, filter=filter, wrap=wrap): t(s.uv)
    )
    centres = (np.arange(SIDE) + 0.5) / 8 - 1
    expected = ref.sample(
        NOISE[:4, :4] / 255, np.dstack(np.meshgrid(centres, centres)), filter, (wrap, wrap)
    )
    ref.assert_close(flat(mesh, look)[..., :3], expected, 1e-4)


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32])
@pytest.mark.parametrize("factor", [2, 4, 16])
def test_a_minified_texture_is_its_average_in_linear_light(factor, dtype):
    values = np.random.default_rng(0).random((SIDE * factor, SIDE * factor, 3))
    is_float = dtype == np.float32
    top = 1 if is_float else np.iinfo(dtype).max
    pixels = (values * top).astype(dtype)
    light = pixels if is_float else ref.srgb_to_linear(pixels / top)
    expected = light.reshape(SIDE, factor, SIDE, factor, 3).mean(axis=(1, 3))
    ref.assert_close(
        flat(quad(texture=pixels), FLAT)[..., :3], expected, 0.01 if top == 255 else 1e-3
    )


@pytest.mark.parametrize("shape", [(256, 256), (255, 201), (1, 254)])
def test_mipmaps_keep_fine_checks_from_shimmering_into_the_distance(shape):
    plane, checks = ts.shapes.plane(100), np.uint8(CHECKS[: shape[0], : shape[1]])
    options = {"camera": ts.Camera((0, 1, 4), fov=25), "size": 64}

    def floor(look=FLAT, texture=None):
        picture = floats(
            ts.Mesh(plane.vertices, plane.faces, uv=plane.uv * 200, texture=texture),
            look,
            **options,
        )
        return picture[picture[..., 3] > 0, 0]

    own = ts.material(lambda s, texture=ts.Texture(checks): texture(s.uv * 2 + 0.25).r)
    assert abs(floor(texture=checks) - 0.5).max() < 0.02
    assert abs(floor(own) - 0.5).max() < 0.02
    assert floor(texture=ts.Texture(checks, filter="bilinear")).std() > 0.1


@pytest.mark.parametrize("green", [1, -1])
@pytest.mark.parametrize("mirror", [1, -1])
def test_a_dome_in_a_normal_map_points_outward(green, mirror):
    ball = ts.ball(SIDE)
    dome = np.where(ball.mask[..., None], ball.normal, (0, 0, 1))
    paint = ts.Paint(normal_map=(dome * (1, green, 1) + 1) / 2, normal_green=green)
    flip = ts.transform((SIDE / 2 * (1 - mirror), 0, 0), scale=(mirror, 1, 1))
    flipped_uv = quad(uv=[(1, 1), (0, 1), (0, 0), (1, 0)])
    for mesh, matrix in (quad(), flip), (flipped_uv, None):
        ref.assert_close(
            flat(ts.Scene().add(mesh, NORMALS, matrix, paint=paint))[..., :3], dome, 1e-3
        )


@pytest.mark.parametrize("uv", [[(0, 0)] * 4, [(0, 0), (1, 1), (0.5, 0.5), (0.25, 0.25)]])
def test_collapsed_uvs_use_the_vertex_normal(uv):
    mesh = quad(uv=uv, normals=[(0.6, 0, 0.8)] * 4, normal_map=NOISE)
    ref.assert_close(flat(mesh, NORMALS), np.tile([0.6, 0, 0.8, 1], (SIDE, SIDE, 1)), 1e-6)


def test_a_new_look_keeps_the_parts_paint_cutout_sidedness_and_outline():
    holed = np.uint8([[(255, 0, 0, 255), (0, 255, 0, 0)]])
    mesh = quad(4, 4, 28, 28, texture=ts.Texture(holed, filter="nearest"))
    drawing = {"alpha_cutoff": 0.5, "double_sided": True, "outline": 2}
    turned = ts.transform((SIDE, 0, 0), (0, 180, 0))
    old, new = (
        scene_of(
            (mesh, look.with_options(**drawing), turned),
            (ts.shapes.sphere(3), look.with_options(**drawing), ts.transform((8, 8, 9))),
        )
        for look in (ts.Toon(), FLAT)
    )
    np.testing.assert_array_equal(flat(old, FLAT), flat(new))
    np.testing.assert_array_equal(flat(old.with_material(FLAT)), flat(new))
    assert flat(new)[10, [10, 20]].tolist() == [[0, 0, 0, 0], [1, 0, 0, 1]]
    assert flat(old, FLAT.with_options(alpha_cutoff=0))[10, 10].tolist() == [0, 1, 0, 1]


def test_four_samples_do_not_show_the_edges_inside_a_surface():
    gradient, mesh = ts.material(lambda s: s.uv.xyy)(), quad(-3, -1, 40, 35)
    ref.assert_close(flat(mesh, gradient, samples=4), flat(mesh, gradient), 0.004)
