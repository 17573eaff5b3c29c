"""The C behind the readers of model files, against plain Python and NumPy."""

import random

import numpy as np
import pytest

from toonshade import _toonshade
from toonshade.io.polygons import Indexed, triangulate, weld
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


def test_the_c_checks_its_own_indices():
    with pytest.raises(ValueError, match="negative"):
        weld(np.array([0, -1]), np.array([0, 0]))
    with pytest.raises(ValueError, match="size"):
        weld(np.array([0, 1]), np.array([0]))
    with pytest.raises(IndexError):
        _toonshade.read_numbers(b"1\n", np.array([3], np.int64), b"#")
    with pytest.raises(IndexError):
        _toonshade.take_rows(np.zeros((2, 3)), np.array([0, 2], np.int32))
    with pytest.raises(ValueError, match=r"no nodes\[2\]"):
        _toonshade.joint_matrices(np.zeros((2, 4, 4)), (0, 2), None)
    for sizes, indices in (([4], [0, 1, 2]), ([-1], []), ([3], [0, 1, 3]), ([3], [0, 1, -1])):
        with pytest.raises(IndexError):
            triangulate(np.array(sizes), Indexed(np.eye(3), np.array(indices, int)))
    with pytest.raises(ValueError, match="size"):
        compose(np.zeros((3, 4, 4)), np.zeros((2, 4, 4)))
    with pytest.raises(ValueError, match="size"):
        _toonshade.skinned(np.eye(4), ((np.zeros((2, 4)),) * 2,), np.eye(3), None, None)
