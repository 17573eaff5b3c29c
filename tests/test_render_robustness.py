"""The same bytes everywhere, awkward geometry, and bad input."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from stage import FLAT, floats, levels, quad, scene_of, tinted

import toonshade as ts

TEXELS = np.random.default_rng(0).integers(0, 256, (37, 64, 4), np.uint8)
CUBE = ts.shapes.cube()
LOOKS = [
    ts.Toon().with_options(outline=2),
    ts.Standard().with_options(
        alpha_cutoff=0.4, double_sided=True, outline=ts.Outline(0.02, None, "world", TEXELS)
    ),
    ts.Laser(),
    tinted().with_options(double_sided=True),
    ts.BlinnPhong().with_options(per_vertex=True),
    ts.Layers(ts.Cel(), ts.Matcap(TEXELS).with_options(blend="screen")),
]


def busy_scene():
    scene, knot = ts.Scene(), ts.shapes.knot(segments=150, sides=12)
    mesh = ts.Mesh(knot.vertices, knot.faces, uv=knot.uv * 3, texture=TEXELS, normal_map=TEXELS)
    for k, look in enumerate(LOOKS):
        scene.add(mesh, look, ts.transform((k % 3 - 1, k // 3, k / 4), (9 * k, 20 * k, 0)))
    return scene.add(ts.shapes.sphere(0.5, 150))


@pytest.mark.parametrize(
    "options",
    [
        {"samples": 1, "dtype": np.float32},
        {"background": None, "color_space": "gamma"},
        {"supersample": 2, "dtype": np.float32, "camera": ts.Camera((0.3, 0.2, 1.5), fov=100)},
    ],
)
def test_a_render_is_the_same_bytes_everywhere(options, everywhere):
    picture = everywhere(lambda: ts.render(busy_scene(), size=(150, 100), floor=True, **options))
    assert np.isfinite(picture).all()


@pytest.mark.parametrize("field", ["normal", "shadow", "depth"])
def test_buffers_are_the_same_bytes_everywhere(field, everywhere):
    everywhere(lambda: getattr(ts.rasterize(busy_scene(), size=(150, 100)), field))


def test_python_threads_render_one_scene_at_once():
    def frames(scene, run):
        return list(run(lambda k: levels(scene, camera=ts.Orbit(30 * k), samples=4), range(8)))

    with ThreadPoolExecutor(4) as pool:
        np.testing.assert_array_equal(frames(busy_scene(), pool.map), frames(busy_scene(), map))


def test_a_pickled_scene_gives_the_same_picture():
    np.testing.assert_array_equal(
        floats(pickle.loads(pickle.dumps(busy_scene()))), floats(busy_scene())
    )


def wild(rng, shape):
    """Mostly ordinary numbers, among repeated, tiny and huge ones."""
    sizes = 10.0 ** rng.choice([0, 0, 0, 0, 0, 0, 1, 4, -9, 12, 30, -40], shape)
    return np.where(
        rng.random(shape) < 0.3, rng.integers(-1, 2, shape), rng.normal(size=shape) * sizes
    )


@pytest.mark.parametrize("seed", range(60))
def test_random_huge_and_degenerate_triangles(seed, everywhere):
    rng = np.random.default_rng(seed)
    count = rng.integers(3, 60)
    vertices = wild(rng, (count, 3)) if seed % 3 else rng.normal(size=(count, 3)).round(1)
    arrays = [vertices, rng.integers(0, count, (rng.integers(1, 90), 3))]
    arrays += [
        wild(rng, (count, 3)) if seed % 2 else None,
        wild(rng, (count, 2)),
        rng.random((count, 4)),
    ]
    matrix = ts.transform(
        rng.normal(size=3), rng.uniform(0, 360, 3), rng.choice([1, 1, 1, -1, 0, 1e-6, 1e6], 3)
    )
    cameras = [
        ts.Orbit(*rng.uniform(-90, 90, 2)),
        ts.Camera(rng.normal(size=3), fov=rng.choice([0.01, 60, 179])),
        ts.Camera((0, 0, 1), ortho_height=4),
    ]
    options = {
        "size": rng.integers(1, 90, 2),
        "camera": cameras[rng.integers(3)],
        "light": wild(rng, 3),
    }
    options.update(samples=[1, 4][rng.integers(2)], floor=seed % 4 == 0)
    look = LOOKS[rng.integers(len(LOOKS))]

    def picture():
        mesh = ts.Mesh(*arrays, TEXELS, normal_map=TEXELS)
        return floats(scene_of((mesh, look), (mesh, look, matrix)), **options)

    result = everywhere(picture)
    assert np.isfinite(result).all()
    assert 0 <= result[..., 3].min() <= result[..., 3].max() <= 1


def test_a_look_that_gives_nan_spoils_no_other_pixel():
    look = ts.material(lambda s: np.where(s.uv.x < 0.5, np.nan, 1))
    picture = levels(quad(), look, background=0, samples=4)
    np.testing.assert_array_equal(
        picture[:, 50:], levels(quad(), FLAT, background=0, samples=4)[:, 50:]
    )


@pytest.mark.parametrize(
    "subject", [ts.Scene(), ts.Mesh([], []), ts.Mesh([(1, 2, 3)], [(0, 0, 0)])], ids=repr
)
def test_an_empty_scene_gives_the_background(subject):
    assert (levels(subject, background="#102030", floor=True, outline=2) == [16, 32, 48, 255]).all()
    assert not floats(subject).any()
    assert not ts.rasterize(subject, size=8).mask.any()


def test_changing_an_array_after_building_a_mesh_changes_nothing():
    arrays = [np.array(each) for each in (CUBE.vertices, CUBE.faces, CUBE.normals, CUBE.uv)]
    matrix = ts.transform()
    scene = scene_of((ts.Mesh(*arrays), None, matrix))
    for array in *arrays, matrix:
        array[:] = 2**30
    np.testing.assert_array_equal(floats(scene), floats(CUBE))


def test_forcing_a_meshs_own_arrays_cannot_crash_a_render():
    fresh, used = ts.shapes.cube(), ts.shapes.cube()
    expected = floats(used)
    for mesh in fresh, used:
        mesh.faces.flags.writeable = True
        mesh.faces[:] = 2**30
    np.testing.assert_array_equal(floats(used), expected)
    with pytest.raises(ValueError, match="index"):
        floats(fresh)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"size": 0}, ValueError, "size must be from 1 to 16384"),
        ({"size": (10**6, 10**6)}, ValueError, "size must be from 1 to 16384"),
        ({"size": 1.5}, TypeError, "size"),
        ({"size": (1, 2, 3)}, ValueError, "size"),
        ({"samples": 8}, ValueError, "samples"),
        ({"supersample": 0}, ValueError, "supersample"),
        ({"supersample": 1000}, ValueError, "supersample"),
        ({"camera": (0, 0, 5)}, TypeError, "camera must be a ts.Camera"),
        ({"camera": ts.Orbit(parts="head")}, ValueError, "'head'"),
        ({"light": (1, 1)}, ValueError, "light"),
        ({"light": (np.nan, 0, 1)}, ValueError, "light"),
        ({"light_color": (255, 128, 0)}, ValueError, "light_color is ambiguous"),
        ({"ambient": "gery"}, ValueError, "ambient"),
        ({"background": (1, 1, 1, 0)}, ValueError, "background"),
        ({"outline": -1}, ValueError, "outline"),
        ({"time": "now"}, TypeError, "time"),
        ({"color_space": "srgb"}, ValueError, "color_space"),
        ({"dtype": np.float64}, ValueError, "dtype"),
        ({"material": "toon"}, TypeError, "material must be a look"),
    ],
)
def test_a_bad_argument_is_named(options, error, message):
    with pytest.raises(error, match=message):
        ts.render(CUBE, **options)
