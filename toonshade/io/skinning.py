"""A matrix for each vertex. They come as `columns`, an array of [column][row][vertex]."""

from __future__ import annotations

from typing import Any

import numpy as np

from toonshade.io.content import Array


def times(columns: Any, vectors: Array) -> Any:
    """(N, 3) vectors, each through the first three columns of its own matrix."""
    return (columns[0] * vectors[:, 0] + columns[1] * vectors[:, 1] + columns[2] * vectors[:, 2]).T


def handedness(columns: Array) -> Any:
    """-1 where a matrix mirrors, and otherwise 1."""
    return np.where(sum(columns[0] * np.cross(columns[1], columns[2], axis=0)) < 0, -1, 1)


def moved_normals(columns: Array, normals: Array) -> Any:
    """Unit normals, through the inverse transposes."""
    cofactors = [np.cross(columns[j], columns[k], axis=0) for j, k in ((1, 2), (2, 0), (0, 1))]
    moved = times(cofactors, normals).T
    return (moved * handedness(columns) / np.sqrt(sum(moved * moved))).T
