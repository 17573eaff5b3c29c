"""4 x 4 matrices and angles, from + - * / and square roots alone: NumPy's `@` and the C library's
sine change their last bits from one CPU to the next, and pictures would follow."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from toonshade import _toonshade
from toonshade.core.arguments import real_array
from toonshade.core.errors import number, numbers_of
from toonshade.values.arrays import extremes

Matrix = NDArray[np.float64]
Vector = tuple[float, ...]

_TAYLOR = [(n * (n + 1.0), n * (n - 1.0)) for n in range(18, 0, -2)]


def sin_cos(degrees: float) -> tuple[float, float]:
    """Exact at multiples of 90."""
    if not degrees:
        return 0.0, 1.0
    quarters = round(math.fmod(degrees, 360) / 90)
    x = (math.fmod(degrees, 360) - 90 * quarters) * (math.pi / 180)
    sine = cosine = 1.0
    for odd, even in _TAYLOR:
        sine, cosine = 1.0 - sine * x * x / odd, 1.0 - cosine * x * x / even
    sine *= x
    return [(sine, cosine), (cosine, -sine), (-sine, -cosine), (-cosine, sine)][quarters % 4]


def norm(v: Vector) -> float:
    largest = max(map(abs, v))
    x, y, z = (c / largest for c in v) if largest else v
    return largest * math.sqrt(x * x + y * y + z * z)


def unit(v: Vector) -> Vector:
    size = norm(v)
    return (v[0] / size, v[1] / size, v[2] / size) if size else v


def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


def compose(first: Matrix, *others: Matrix) -> Matrix:
    """The matrix product. Each factor is one matrix, or a stack of them of a common shape."""
    for matrix in others:
        first = _toonshade.multiply_matrices(
            np.asarray(first, order="C"), np.asarray(matrix, order="C")
        )
    return first


def transform(move: Any = (0, 0, 0), rotate: Any = (0, 0, 0), scale: Any = 1) -> Matrix:
    """The 4 x 4 matrix, for column vectors, that scales, then rotates, then moves.

    `rotate` is degrees about X, then Y, then Z. `scale` is one number or three.
    """
    uniform = isinstance(scale, (int, float)) or not np.ndim(scale)
    x, y, z = (number("scale", scale),) * 3 if uniform else numbers_of("scale", scale, 3)
    rows = [[x, 0.0, 0.0], [0.0, y, 0.0], [0.0, 0.0, z]]
    for axis, degrees in enumerate(numbers_of("rotate", rotate, 3)):
        if degrees:
            (sine, cosine), i, j = sin_cos(degrees), (axis + 1) % 3, (axis + 2) % 3
            pairs = list(zip(rows[i], rows[j], strict=True))
            rows[i] = [cosine * a - sine * b for a, b in pairs]
            rows[j] = [sine * a + cosine * b for a, b in pairs]
    x, y, z = numbers_of("move", move, 3)
    matrix = np.array([*rows[0], x, *rows[1], y, *rows[2], z, 0.0, 0.0, 0.0, 1.0]).reshape(4, 4)
    matrix += 0.0  # no negative zeros
    return matrix


IDENTITY = transform()
IDENTITY.flags.writeable = False


def to_matrix(value: Any) -> Matrix:
    """A read-only copy of an affine 4 x 4 matrix. None is the identity."""
    if value is None or value is IDENTITY:
        return IDENTITY
    matrix = real_array("transform", value).astype(np.float64)
    if matrix.shape != (4, 4):
        raise ValueError(f"transform must be a 4 x 4 matrix, not of shape {matrix.shape}")
    return affine(matrix)


def affine(matrices: Matrix) -> Matrix:
    """The same (..., 4, 4) array, checked and made read-only."""
    low, high = extremes(matrices)
    if not -1e100 < low <= high < 1e100:
        raise ValueError("transform must be finite")
    last = matrices[..., 3, :]
    if extremes(errors := abs(last - IDENTITY[3]))[1] > 1e-5:
        row = tuple(last.reshape(-1, 4)[errors.argmax() // 4].tolist())
        raise ValueError(
            f"the last row of transform must be (0, 0, 0, 1), not {row}. "
            "It acts on column vectors, so a translation goes in the last column"
        )
    matrices.setflags(write=False)
    return matrices
