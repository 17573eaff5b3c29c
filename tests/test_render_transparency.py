"""Blends, their order, Layers and clear backgrounds."""

import itertools

import numpy as np
import PIL.Image
import pytest
import reference as ref
from stage import FLAT, PIXELS, SIDE, flat, floats, quad, scene_of, tinted

import toonshade as ts

RED, BLUE = tinted("red"), tinted("blue")
RED_ON_TOP, BLUE_ON_TOP = [0.5, 0, 0.25, 1], [0.25, 0, 0.5, 1]
BLENDS = ["opaque", "alpha", "add", "multiply", "screen"]


@pytest.mark.parametrize("samples", [1, 4])
@pytest.mark.parametrize("color_space", ["linear", "gamma"])
@pytest.mark.parametrize("mode", BLENDS)
def test_blends_over_a_surface_and_over_the_background(mode, color_space, samples):
    source, behind = (0.25, 0.75, 1.5), (0.5, 0.25, 0.125)
    look = tinted(source, 0.25).with_options(blend=mode)
    scene = scene_of((quad(z=1), look), (quad(right=10), ts.Unlit(behind)))
    picture = flat(scene, background=behind, color_space=color_space, samples=samples)
    expected = np.tile([*ref.blend(mode, source, behind, 0.25), 1], (SIDE, SIDE, 1))
    ref.assert_close(ref.in_space(picture, color_space), expected, 1e-6)


@pytest.mark.parametrize(
    "look",
    [*[tinted((0.75, 0.5, 0.25)).with_options(blend=b) for b in BLENDS], ts.Laser()],
    ids=repr,
)
def test_over_a_clear_background_a_blend_is_what_it_is_on_buffers(look):
    on_buffers = np.asarray(ts.ball(1).shade(look, dtype=np.float32))[0, 0]
    ref.assert_close(flat(quad(), look)[9, 9], on_buffers, 1e-5)


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("samples", [1, 4])
def test_the_nearer_of_two_half_clear_quads_is_on_top_in_each_pixel(order, samples):
    options = {"background": 0, "samples": samples}
    stacked = scene_of(*[(quad(z=1), RED), (quad(), BLUE)][::order])
    assert (flat(stacked, **options) == RED_ON_TOP).all()
    crossing = flat(scene_of(*[(quad(z=(-4, 4)), RED), (quad(), BLUE)][::order]), **options)
    assert (crossing[:, :16] == BLUE_ON_TOP).all()
    assert (crossing[:, 16:] == RED_ON_TOP).all()


def test_the_queue_comes_before_depth_and_the_order_of_adding_after():
    late = BLUE.with_options(queue=3001)
    assert (flat(scene_of((quad(), late), (quad(z=1), RED)), background=0) == BLUE_ON_TOP).all()
    assert (flat(scene_of((quad(), RED), (quad(), BLUE)), background=0) == BLUE_ON_TOP).all()
    assert (flat(scene_of((quad(), BLUE), (quad(), RED)), background=0) == RED_ON_TOP).all()


def test_what_writes_depth_hides_what_is_drawn_later_behind_it():
    for front, expected in (
        (FLAT, [1, 1, 1, 1]),
        (RED.with_options(depth_write=True), [0.5, 0, 0, 1]),
    ):
        assert (flat(scene_of((quad(), BLUE), (quad(z=1), front)), background=0) == expected).all()


def test_hundreds_of_layers_in_one_mesh_are_all_sorted():
    rng, count = np.random.default_rng(0), 300
    depths, colors = rng.permutation(count) / 10, rng.random((count, 3))
    cards = [quad(z=z) for z in depths]
    faces = [card.faces + 4 * k for k, card in enumerate(cards)]
    mesh = ts.Mesh(
        np.vstack([c.vertices for c in cards]), np.vstack(faces), colors=colors.repeat(4, 0)
    )
    expected = np.zeros(3)
    for color in colors[np.argsort(depths)]:
        expected = ref.lerp(expected, color, 0.01)
    picture = flat(mesh, tinted(opacity=0.01), background=0, samples=4)
    ref.assert_close(picture[..., :3], np.tile(expected, (SIDE, SIDE, 1)), 1e-5)


@pytest.mark.parametrize("supersample", [1, 3, 7])
def test_deep_layers_veil_a_scene_evenly(supersample, everywhere):
    cutout = ts.material(alpha_cutoff=0.4)(lambda s: ts.vec4(s.uv.x, s.uv.y, 0, s.uv.y))
    solids = [
        (ts.shapes.knot(), ts.Phong(), ts.transform((16, 16, -20), scale=8)),
        (quad(left=9, z=-1), cutout),
    ]
    veils = [(quad(-9, -9, 41, 41, z=(k % 7, k % 5)), tinted("red", 0.02)) for k in range(40)]
    options = {"size": (70, 75), "camera": PIXELS, "samples": 4, "supersample": supersample}
    options.update(background=0.5, shadows=False)
    veiled = everywhere(lambda: floats(scene_of(*solids, *veils), **options))
    expected = ref.lerp((1, 0, 0, 1), floats(scene_of(*solids), **options), 0.98**40)
    ref.assert_close(veiled, expected, 1e-4)


def test_a_cutout_is_sharp_and_follows_the_looks_own_alpha():
    look = ts.material(alpha_cutoff=0.5)(lambda s: ts.vec4(1, 1, 1, s.uv.x))
    scene = scene_of((quad(z=1), look), (quad(), ts.Unlit("red")))
    for samples in 1, 4:
        assert (flat(scene, samples=samples)[..., 1] == (np.arange(SIDE) >= 16)).all()


def test_layers_colour_only_the_nearest_surface_of_each_object():
    stack = ts.Layers(RED, ts.Unlit((0, 0.125, 0)).with_options(blend="add"))
    once, twice = [0.5, 0.125, 0, 1], [0.75, 0.1875, 0, 1]
    for depths in itertools.permutations([0, 1]):
        cards = scene_of(*[quad(z=z) for z in depths])
        one_mesh = ts.Mesh(
            np.vstack([p.mesh.vertices for p in cards.parts]), [*quad().faces, *quad().faces + 4]
        )
        assert (flat(one_mesh, stack, background=0) == once).all()
        assert (flat(cards, stack, background=0) == twice).all()


def test_foil_on_a_knot_is_its_nearest_surface_shaded_once():
    knot, foil = ts.shapes.knot(), ts.Laser(dye_shift=0.5, reflection=0.6)
    expected = ts.rasterize(knot, size=96).shade(foil, background=0.5, dtype=np.float32)
    ref.assert_close(floats(knot, foil, background=0.5), np.asarray(expected), 1e-3)


def test_layers_with_an_opaque_bottom_hide_what_is_behind():
    scene = scene_of((quad(z=1), ts.Layers(ts.Unlit("lime"), RED)), (quad(), BLUE))
    assert (flat(scene) == [0.5, 0.5, 0, 1]).all()


@pytest.mark.parametrize(
    "options", [{}, {"supersample": 2}, {"color_space": "gamma"}, {"dtype": np.float32}]
)
def test_a_white_disc_on_a_clear_background_has_no_fringe(tmp_path, options):
    ts.render(ts.shapes.sphere(), FLAT, size=64, background=None, **options).save(
        tmp_path / "disc.png"
    )
    with PIL.Image.open(tmp_path / "disc.png") as disc:
        assert len(np.unique(np.asarray(disc)[..., 3])) >= 5
        over_white = PIL.Image.alpha_composite(PIL.Image.new("RGBA", disc.size, "white"), disc)
    assert (np.asarray(over_white) == 255).all()
