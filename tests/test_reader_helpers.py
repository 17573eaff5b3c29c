"""The C behind the readers of model files, against plain Python and NumPy."""

import random

import numpy as np
import pytest

import toonshade as ts
from toonshade import _toonshade
from toonshade.core.color import from_light
from toonshade.io.content import Shape
from toonshade.io.polygons import Indexed, smoothed, triangulate, weld, with_polygon_colors
from toonshade.io.text import Lines
from toonshade.scene.transforms import compose
from toonshade.values.arrays import extremes


def read(text):
    return Lines(text.encode() + b"\n").numbers()


def test_numbers_are_pythons_to_the_last_bit():
    rng = random.Random(0)
    words = ["-0", "+.5", "5.", "1E+2", "1e-400", "1e999", "9007199254740993", "1e23", "-inf"]
    words += ["0." + "0" * 400 + "1e400", "1" * 400, "1e" + "9" * 30, "0e" + "9" * 30, "Infinity"]
    for _ in range(20_000):
        value = rng.uniform(-1, 1) * 10 ** rng.randint(-25, 25)
        words.append(f"{value:.{rng.randint(0, 19)}{rng.choice('efgE')}}")
    assert read(" ".join(words)).tobytes() == np.array(list(map(float, words))).tobytes()


def test_nan_as_each_system_prints_it():
    assert np.isnan(read("nan -NaN -nan(ind)\n nan(snan)")).tolist() == [True] * 4


@pytest.mark.parametrize(
    "word", ["-", ".", "-.", "e5", ".e5", "1e", "1e+", "1.2.3", "1-2", "0x10", "1_0", "1#", "é"]
)
def test_a_word_that_is_no_number_is_named(word):
    with pytest.raises(ValueError, match="is not a number") as caught:
        read(f"1 2\n3 {word} 4")
    assert f"{word!r} in '3 {word} 4'" in str(caught.value)


def test_lines_are_found_by_their_first_word_in_any_case():
    lines = Lines(b"o\n O  two words # 1 \nof x\no caf\xe9\no caf\xc3\xa9\n")
    assert lines.find(b"o").tolist() == [0, 1, 3, 4]
    assert lines.rests(lines.find(b"o"), b"o") == ["", "two words # 1", "café", "café"]
    assert lines.rests(lines.find(b"g"), b"g") == []


def test_light_from_a_file_is_encoded_as_a_pixel_would_be():
    for light in np.random.default_rng(0).random((50, 3)):
        assert from_light(light.tolist()).rgb == tuple(ts.linear_to_srgb(light).tolist())
    bright = from_light([2, -1, 1, 0.5], 2)
    assert (bright.rgb[:2], bright.intensity) == ((1, 0), 4)
    np.testing.assert_allclose(bright, (4, 0, 2), rtol=1e-5)
    assert (from_light([0.5] * 3, 2), from_light([0, 0, 0])) == (ts.Color(1.0), ts.Color(0.0))
    for bad in ([1, 1], ["a", 0, 0], [0, 0, np.nan], [1e39, 0, 0], 7):
        with pytest.raises(ValueError, match="a colour must be"):
            from_light(bad)


def test_corners_in_every_form():
    lines = Lines(b"  F 1 2/3 4//5 -6/+7/8 9/ # 10\nfacet 1\nf\n")
    rows, sizes = lines.corners(lines.find(b"f"))
    assert sizes.tolist() == [5, 0]
    assert rows[:3].T.tolist() == [[1, 0, 0], [2, 3, 0], [4, 0, 5], [-6, 7, 8], [9, 0, 0]]


@pytest.mark.parametrize("word", ["/1", "1.5", "1/x", "1/-", "1///2", "-"])
def test_a_bad_corner_is_named(word):
    lines = Lines(f"f 1 2 {word}\n".encode())
    with pytest.raises(ValueError, match=f"'{word}' in"):
        lines.corners(lines.find(b"f"))


@pytest.mark.parametrize("spans", [(1, 1), (50, 1), (1, 3000), (40, 3, 5)])
def test_corners_share_a_vertex_only_if_all_their_indices_are_equal(spans):
    table = np.random.default_rng(1).integers(0, spans, (3000, len(spans)))
    examples, vertices = weld(*table.T)
    assert np.array_equal(table[examples[vertices]], table)
    assert len(np.unique(vertices)) == len(np.unique(table, axis=0))


@pytest.mark.parametrize("dtype", ["u1", "i1", "u2", "u4", "i4", ">i4", "i8", "u8", "f4", "f8"])
@pytest.mark.parametrize("count", [1, 7, 2048, 2049])
def test_extremes_are_numpys(dtype, count):
    array = np.random.default_rng(count).integers(-(2**40), 2**40, count).astype(dtype)
    for view in (array, array[::-3]):
        assert extremes(view) == (view.min().item(), view.max().item())
    assert extremes(array[:0]) == (0, 0)
    if array.dtype.kind == "f":
        array[count // 2] = np.nan
        assert np.isnan(extremes(array)).all()


def layouts(array):
    """The same numbers: packed, transposed, reversed, interleaved and unaligned, and swapped."""
    rows, width = array.shape
    spaced = np.zeros(rows, [("pad", "u1"), ("own", array.dtype, (width,))])["own"]
    spaced[:] = array
    swapped = array.astype(array.dtype.newbyteorder())
    return array, np.asfortranarray(array), array[::-1].copy()[::-1], spaced, swapped


@pytest.mark.parametrize(
    "dtype", ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8"]
)
def test_a_mesh_copies_any_type_and_layout(dtype):
    numbers = np.random.default_rng(2).integers(0, 100, (600, 3)).astype(dtype)
    for given in layouts(numbers):
        mesh = ts.Mesh(given, [] if numbers.dtype.kind == "f" else given, uv=given[:, 1:])
        assert np.array_equal(mesh.vertices, numbers)
        assert np.array_equal(mesh.uv, numbers[:, 1:])
        assert numbers.dtype.kind == "f" or np.array_equal(mesh.faces, numbers)
        assert not any(array.flags.writeable for array in (mesh.vertices, mesh.faces, mesh.uv))
        assert not np.shares_memory(mesh.vertices, given)


@pytest.mark.parametrize(("dtype", "opaque"), [("u1", 255), ("u2", 65535), ("f4", 1), ("f8", 1)])
def test_vertex_colours_without_alpha_are_opaque(dtype, opaque):
    numbers = np.random.default_rng(3).integers(0, 100, (600, 3)).astype(dtype)
    for given in layouts(numbers):
        colors = ts.Mesh(numbers, [], colors=given).colors
        assert np.array_equal(colors, np.column_stack([numbers, np.full(600, opaque)]))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("vertices", 1e100),
        ("normals", 1e39),
        ("normals", np.nan),
        ("faces", 600),
        ("faces", -(2**32)),
    ],
)
@pytest.mark.parametrize("row", [0, 255, 256, 599])
def test_a_mesh_names_its_first_bad_row(name, value, row):
    arrays = {"vertices": np.ones((600, 3)), "normals": np.ones((600, 3))}
    arrays["faces"] = np.ones((600, 3), np.int64)
    arrays[name][[row, -1], 2] = value
    with pytest.raises(ValueError, match=rf"{name}\[{row}\] is \[1"):
        ts.Mesh(**arrays)


@pytest.mark.parametrize("span", [5, 200, 100_000])
@pytest.mark.parametrize("dtype", ["u4", "i8"])
def test_a_compacted_shape_has_the_same_triangles_and_no_other_vertices(span, dtype):
    faces = np.random.default_rng(span).integers(7, 7 + span, (300, 3)).astype(dtype)
    for points in layouts(np.arange(3 * span + 30, dtype=np.float32).reshape(-1, 3)):
        shape = Shape(faces, {"vertices": points}).compacted()
        assert np.array_equal(shape.arrays["vertices"], points[np.unique(faces)])
        assert np.array_equal(shape.arrays["vertices"][shape.faces], points[faces])
    faces[-1, -1] = 2**32 - 1
    with pytest.raises(ValueError, match="vertex 4,294,967,295 of only"):
        Shape(faces, {"vertices": points}).compacted()


@pytest.mark.parametrize("count", [30, 250])
@pytest.mark.parametrize("dtype", ["u1", "u2"])
def test_polygons_share_vertices_only_within_a_run_of_one_value(dtype, count):
    rng = np.random.default_rng(4)
    sizes, runs = rng.integers(0, 6, 400), np.sort(rng.integers(0, count, 400))
    indices = np.concatenate([rng.choice(50, size, replace=False) for size in sizes])
    points = rng.normal(size=(60, 3))
    values = np.eye(3, dtype=dtype)[runs % 3] * runs[:, None].astype(dtype)
    found = with_polygon_colors(sizes, {"vertices": Indexed(points, indices)}, values)
    vertices = found["vertices"].indices
    assert np.array_equal(found["vertices"].values[vertices], points[indices])
    assert np.array_equal(found["colors"].values[vertices, :3], values.repeat(sizes, axis=0))
    assert (found["colors"].values[:, 3] == np.iinfo(dtype).max).all()
    assert len(set(vertices)) == len(set(zip(indices, runs.repeat(sizes), strict=True)))


def test_a_smoothing_group_shares_its_normals_by_position():
    floor, wall = [(0, 0, 0), (0, 0, 1), (2, 0, 1), (2, 0, 0)], [(-0.0, 0, 0), (2, 0, 0), (0, 1, 0)]
    sizes, positions = np.array([4, 3]), Indexed(np.array(floor + wall), np.arange(7))
    up, front, between = (0, 1, 0), (0, 0, 1), np.array([0, 2, 1]) / 5**0.5
    for groups, edge in (([1, 1], [between] * 2), ([1, 2], [up, front]), ([0, 0], [up, front])):
        normals = smoothed(sizes, positions, np.array(groups)).at(np.arange(7))
        np.testing.assert_allclose(normals, [edge[0], up, up, edge[0], edge[1], edge[1], front])


def test_skinning_is_the_blend_of_matrices():
    rng = np.random.default_rng(5)
    joints, weights = rng.normal(size=(9, 4, 4)), rng.random((150, 8))
    indices = rng.integers(0, 9, (150, 8)).astype(np.uint8)
    weights[:, 2], indices[:, 2], weights[0] = 0, 200, 0
    vertices, normals, tangents = (rng.normal(size=(150, width)) for width in (3, 3, 4))
    sets = (indices[:, :4], weights[:, :4]), (indices[:, 4:], weights[:, 4:])
    found = _toonshade.skinned(joints, sets, vertices, normals, tangents)
    blends = np.einsum("vk,vkij->vij", weights[1:], joints[indices[1:] % 9, :3])
    blends = np.vstack([joints[:1, :3], blends / weights[1:].sum(axis=1)[:, None, None]])
    turns, signs = blends[..., :3], np.sign(np.linalg.det(blends[..., :3]))
    bent = np.einsum("vji,vj->vi", np.linalg.inv(turns), normals)
    along = np.einsum("vij,vj->vi", turns, tangents[:, :3])
    expected = (
        np.einsum("vij,vj->vi", turns, vertices) + blends[..., 3],
        bent / np.linalg.norm(bent, axis=1, keepdims=True),
        np.column_stack([along, tangents[:, 3] * signs]),
        signs < 0,
    )
    for ours, numpys in zip(found, expected, strict=True):
        np.testing.assert_allclose(ours, numpys, atol=1e-6)
    weights[149, 2] = 1
    with pytest.raises(ValueError, match="joint 200, but the skin has 9"):
        _toonshade.skinned(joints, sets, vertices, None, None)


def test_the_c_checks_its_own_indices():
    with pytest.raises(ValueError, match="negative"):
        weld(np.array([0, -1]), np.array([0, 0]))
    with pytest.raises(ValueError, match="size"):
        weld(np.array([0, 1]), np.array([0]))
    with pytest.raises(IndexError):
        _toonshade.read_numbers(b"1\n", np.array([3], np.int64), b"#")
    with pytest.raises(IndexError):
        _toonshade.take_rows(np.zeros((2, 3)), np.array([0, 2], np.int32))
    for ends in ([3], [0], [-1], [2, 1]):
        with pytest.raises(ValueError, match="some faces"):
            _toonshade.compacted(np.zeros((2, 3), int), {"vertices": np.eye(3)}, ends)
    with pytest.raises(ValueError, match="size"):
        _toonshade.compacted(np.eye(3, dtype=int), {"a": np.eye(3), "b": np.eye(2)}, [1])
    with pytest.raises(IndexError):
        _toonshade.instances(ts.Mesh, [{}, {}], {"crease": (1.0,)})
    with pytest.raises(ValueError, match="size"):
        _toonshade.freeze_matrices((np.eye(3),))
    with pytest.raises(ValueError, match=r"no nodes\[2\]"):
        _toonshade.joint_matrices(np.zeros((2, 4, 4)), (0, 2), None)
    for sizes, indices in (([4], [0, 1, 2]), ([-1], []), ([3], [0, 1, 3]), ([3], [0, 1, -1])):
        with pytest.raises(IndexError):
            triangulate(np.array(sizes), Indexed(np.eye(3), np.array(indices, int)))
    with pytest.raises(ValueError, match="size"):
        compose(np.zeros((2, 4, 4)), np.zeros((3, 4, 4)))
    with pytest.raises(ValueError, match="size"):
        _toonshade.skinned(np.eye(4), ((np.zeros((2, 4)),) * 2,), np.eye(3), None, None)


@pytest.mark.parametrize("axis", range(3))
@pytest.mark.parametrize("side", [1, -1])
def test_a_concave_polygon_keeps_its_area_and_its_side_whichever_way_it_faces(axis, side):
    outline = [(3, 1), (1, 1), (1, 3), (0, 3), (0, 0), (3, 0)][::side]
    points = np.roll([(0.0, x, y) for x, y in np.roll(outline, side < 0, 0)], axis, axis=1)
    triangles, _ = triangulate(np.array([6]), Indexed(points, np.arange(6)))
    a, b, c = points[triangles].transpose(1, 0, 2)
    areas = side * np.cross(b - a, c - a)[:, axis] / 2
    assert areas.min() > 0
    assert areas.sum() == 5
