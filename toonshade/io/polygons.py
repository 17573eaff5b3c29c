"""From polygons, whose corners index each attribute by itself, to shapes of triangles."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from toonshade import _toonshade
from toonshade.io.content import MAX_PARTS, Array, Shape, check_total
from toonshade.scene.transforms import cross, sin_cos
from toonshade.values.arrays import extremes

MAX_CORNERS = 50_000
"""Of one polygon. The time to cut up a concave one grows with their square."""

_FIRST_TRIANGLE = np.arange(3)


class Indexed(NamedTuple):
    """An attribute's values, and which of them each corner has."""

    values: Array
    indices: Array


def _groups(keys: Array) -> Iterator[tuple[int, Array]]:
    """Each key, with the positions that have it."""
    order = keys.argsort(kind="stable")
    ranked = keys[order]
    changes = (ranked[1:] != ranked[:-1]).nonzero()[0] + 1
    for start, end in pairwise([0, *changes.tolist(), len(keys)]):
        yield int(ranked[start]), order[start:end]


def _cross(a: Array, b: Array) -> Array:
    return np.array(cross(tuple(a), tuple(b)))


def _unit(vectors: Array) -> Array:
    lengths = np.sqrt((vectors * vectors).sum(axis=0))
    return np.where(lengths > 0, vectors / lengths, 0)


def _cut(points: Array) -> Array:
    """(polygons, triangles, 3) corner numbers, for (polygons, corners, 3) points."""
    count, size = points.shape[:2]
    fan = np.arange(size - 2)[:, None] + _FIRST_TRIANGLE
    fan[:, 0] = 0
    triangles = fan[None].repeat(count, axis=0)
    spokes = np.ascontiguousarray((points[:, 1:] - points[:, :1]).T)
    areas = _cross(spokes[:, :-1], spokes[:, 1:])
    normals = areas.sum(axis=1)
    # A fan is right unless one of its triangles faces backward.
    folded = ((areas * normals[:, None]).sum(axis=0) < 0).any(axis=0).nonzero()[0]
    if size == 4:
        triangles[folded] = (fan + 1) % 4
        return triangles
    for index in folded:
        ears = _ears(points[index] - points[index, 0], normals[:, index])[: size - 2]
        if len(ears):
            triangles[index] = 0
            triangles[index, : len(ears)] = ears
    return triangles


def _ears(points: Array, normal: Array) -> Array:
    import mapbox_earcut

    axis = int(abs(normal).argmax())
    flat = np.ascontiguousarray(points[:, [(axis + 1) % 3, (axis + 2) % 3]], float)
    if not np.isfinite(flat).all():
        return np.zeros((0, 3), int)
    ears = mapbox_earcut.triangulate_float64(flat, np.array([len(flat)], np.uint32)).reshape(-1, 3)
    a, b = flat[ears[:, 1]] - flat[ears[:, 0]], flat[ears[:, 2]] - flat[ears[:, 0]]
    backward = (a[:, 0] * b[:, 1] - a[:, 1] * b[:, 0]) * normal[axis] < 0
    return np.where(backward[:, None], ears[:, ::-1], ears)


def triangulate(sizes: Array, positions: Indexed) -> tuple[Array, Array]:
    """Triangles of corner numbers, and the polygon that each is from. `sizes` is how many corners
    each polygon has, and one with under three gives nothing."""
    counts = np.maximum(sizes - 2, 0)
    total = int(counts.sum())
    check_total(total)
    check_total(extremes(sizes)[1], "corners in one polygon", MAX_CORNERS)
    starts, firsts = sizes.cumsum() - sizes, counts.cumsum() - counts
    triangles = np.empty((total, 3), np.intp)
    for size, rows in _groups(sizes):
        if size >= 3:
            corners = starts[rows, None] + np.arange(size)
            cut = corners[:, None]
            if size > 3:
                points = positions.values.take(positions.indices[corners], axis=0)
                cut = _cut(points) + corners[:, :1, None]
            triangles[firsts[rows, None] + np.arange(size - 2)] = cut
    return triangles, np.arange(len(sizes)).repeat(counts)


def weld(*indices: Array) -> tuple[Array, Array]:
    """Corners with all their indices equal are one vertex. Returns a corner of each vertex, and
    the vertex of each corner. Away from seams, a vertex is numbered by its first index."""
    return _toonshade.weld(
        tuple([np.ascontiguousarray(x, np.int32) for x in indices]), hash("weld")
    )


def _places(points: Array) -> Array:
    """A number for each point, the same for equal ones."""
    rows = np.ascontiguousarray(points + 0.0, float).view("V24")[:, 0]
    return np.unique(rows, return_inverse=True)[1]


def _border_normals(shape: Shape, groups: Array) -> Array:
    """Normals for the vertices where groups of faces meet smoothly, and zero for the rest. Each
    group's mesh generates its own, and would otherwise have a crease along its border."""
    points = shape.arrays["vertices"]
    place = _places(points)
    corners, count = place[shape.faces], place.max() + 1
    some_group, border = np.zeros(count, groups.dtype), np.zeros(count, bool)
    some_group[corners] = groups[:, None]
    border[corners[some_group[corners] != groups[:, None]]] = True
    near = np.flatnonzero(border[corners].any(axis=1))
    a, b, c = points[shape.faces[near]].astype(float).transpose(1, 2, 0)
    facing, corners = _unit(_cross(b - a, c - a)).repeat(3, axis=1), corners[near].ravel()
    normals = _unit(np.array([np.bincount(corners, part, count) for part in facing]))
    sharp = (normals[:, corners] * facing).sum(axis=0) < sin_cos(shape.crease / 2)[1]
    border[corners[sharp & facing.any(axis=0)]] = False
    return np.array((normals * border).T[place], np.float32)


def smoothed(sizes: Array, positions: Indexed, groups: Array) -> Indexed:
    """Normals that are shared by position within each smoothing group. Group 0 is flat."""
    triangles, polygons = triangulate(sizes, positions)
    a, b, c = positions.values[positions.indices[triangles]].transpose(1, 2, 0)
    areas = [np.bincount(polygons, area, len(sizes)) for area in _cross(b - a, c - a)]
    polygon = np.repeat(np.arange(len(sizes)), sizes)
    place = _places(positions.values)[positions.indices]
    examples, indices = weld(
        place, np.where(groups[polygon], groups[polygon], groups.max() + 1 + polygon)
    )
    sums = np.array([np.bincount(indices, area[polygon], len(examples)) for area in areas])
    return Indexed(_unit(sums).T, indices)


def to_shapes(
    sizes: Array, attributes: dict[str, Indexed], groups: Array | None = None
) -> dict[int, Shape]:
    """A shape for each number in `groups`, which has one for each polygon. `attributes` are named
    as for a Mesh, with "vertices" first, and their indices must be in range."""
    positions = attributes["vertices"]
    fewest, most = extremes(sizes)
    if most < 3:
        return {}
    others = [x.indices for x in attributes.values() if x.indices is not positions.indices]
    arrays, vertices = {name: x.values for name, x in attributes.items()}, positions.indices
    if others:
        examples, vertices = weld(positions.indices, *others)
        arrays = {k: x.values.take(x.indices.take(examples), 0) for k, x in attributes.items()}
    if fewest == most == 3:
        check_total(len(sizes))
        faces = vertices.reshape(-1, 3)
    else:
        triangles, polygons = triangulate(sizes, positions)
        faces, groups = vertices[triangles], None if groups is None else groups[polygons]
    if groups is None or len(set(extremes(groups))) == 1:
        return {0 if groups is None else int(groups[0]): Shape(faces, arrays).compacted()}
    check_total(len(np.unique(groups)), "parts", MAX_PARTS)
    if "normals" not in arrays:
        arrays["normals"] = _border_normals(Shape(faces, arrays), groups)
    return {key: Shape(faces[rows], arrays).compacted() for key, rows in _groups(groups)}
