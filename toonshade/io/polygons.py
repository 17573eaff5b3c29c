"""From polygons, whose corners index each attribute by itself, to shapes of triangles."""

from __future__ import annotations

from itertools import starmap
from typing import NamedTuple

import numpy as np

from toonshade import _toonshade
from toonshade.io.content import MAX_PARTS, Array, Shape, check_total
from toonshade.scene.mesh import MAX_TRIANGLES
from toonshade.scene.transforms import Vector, cross, sin_cos
from toonshade.values.arrays import extremes

MAX_CORNERS = 50_000
"""Of one polygon. The time to cut up a concave one grows with their square."""


class Indexed(NamedTuple):
    """An attribute's values, and which of them each corner has."""

    values: Array
    indices: Array

    def at(self, corners: Array) -> Array:
        rows: Array = _toonshade.take_rows(self.values, _narrow(self.indices.take(corners)))
        return rows


def _narrow(indices: Array) -> Array:
    return np.ascontiguousarray(indices, np.int32)


def _cross(a: Array, b: Array) -> Array:
    return np.array(cross(tuple(a), tuple(b)))


def _unit(vectors: Array) -> Array:
    lengths = np.sqrt((vectors * vectors).sum(axis=0))
    return np.where(lengths > 0, vectors / lengths, 0)


def _ears(points: Array, normal: Vector) -> Array:
    import mapbox_earcut

    axis = max(range(3), key=lambda k: abs(normal[k]))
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
    if len(positions.indices) > MAX_TRIANGLES:  # there are fewer triangles than corners
        check_total(int(np.maximum(sizes - 2, 0).sum()))
    check_total(extremes(sizes)[1], "corners in one polygon", MAX_CORNERS)
    values, indices = positions.values, _narrow(positions.indices)
    triangles, polygons, concave = _toonshade.triangulate(sizes, values, indices)
    for first, start, size, normal in concave:
        points = _toonshade.take_rows(values, indices[start : start + size])
        if len(ears := _ears(points - points[0], normal)[: size - 2]):
            triangles[first : first + size - 2] = start
            triangles[first : first + len(ears)] = ears + np.intp(start)
    return triangles, polygons


def weld(*indices: Array) -> tuple[Array, Array]:
    """Corners with all their indices equal are one vertex. Returns a corner of each vertex, and
    the vertex of each corner. Away from seams, a vertex is numbered by its first index."""
    return _toonshade.weld(tuple(map(_narrow, indices)), hash("weld"))


def with_polygon_colors(
    sizes: Array, attributes: dict[str, Indexed], rgb: Array
) -> dict[str, Indexed]:
    """Adds a colour for each polygon to attributes that share their indices, which are used up. A
    run of polygons with one colour goes on sharing its vertices."""
    points, indices = attributes["vertices"].values, _narrow(attributes["vertices"].indices)
    sources, colors, count = _toonshade.split_runs(sizes, points, indices, rgb)
    arrays = {k: _toonshade.take_rows(x.values, sources[:count]) for k, x in attributes.items()}
    arrays["colors"] = colors[:count]
    return {k: Indexed(array, indices) for k, array in arrays.items()}


def _places(points: Array) -> Array:
    """A number for each point, the same for equal ones."""
    words = np.add(points, 0.0, dtype=float, order="C").view(np.int32)  # without negative zeros
    return weld(np.zeros(len(words), np.int32), *words.T.copy())[1]


def _border_normals(shape: Shape, groups: Array) -> Array | None:
    """Normals for the vertices where groups of faces meet smoothly, and zero for the rest, unless
    there are none. Each group's mesh generates its own, and would otherwise have a crease along its
    border."""
    points = shape.arrays["vertices"]
    place = _places(points)
    corners, count = place.take(shape.faces), extremes(place)[1] + 1
    some_group, border = np.zeros(count, groups.dtype), np.zeros(count, bool)
    own = groups.repeat(3)
    some_group.put(corners, own)
    shared = corners.compress(some_group.take(corners).ravel() != own)
    if not len(shared):
        return None
    border[shared] = True
    near = np.flatnonzero(border[corners].any(axis=1))
    a, b, c = points[shape.faces[near]].astype(float).transpose(1, 2, 0)
    facing, corners = _unit(_cross(b - a, c - a)).repeat(3, axis=1), corners[near].ravel()
    normals = _unit(np.array([np.bincount(corners, part, count) for part in facing]))
    sharp = (normals[:, corners] * facing).sum(axis=0) < sin_cos(shape.crease / 2)[1]
    border[corners[sharp & facing.any(axis=0)]] = False
    return np.array((normals * border).T[place], np.float32)


def smoothed(sizes: Array, positions: Indexed, groups: Array) -> Indexed:
    """Normals that are shared by position within each smoothing group. Group 0 is flat."""
    points, corners = positions.values, _narrow(positions.indices)
    own = np.where(groups, groups, np.arange(-len(sizes), 0))
    examples, indices = weld(_places(points).take(corners), own.repeat(sizes))
    normals = _toonshade.shared_normals(sizes, points, corners, indices, len(examples))
    return Indexed(normals, indices)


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
        arrays = {k: x.at(examples) for k, x in attributes.items()}
    if fewest == most == 3:
        check_total(len(sizes))
        faces = vertices.reshape(-1, 3)
    else:
        triangles, polygons = triangulate(sizes, positions)
        faces, groups = vertices.take(triangles), None if groups is None else groups.take(polygons)
    if groups is None or len(set(extremes(groups))) == 1:
        return {0 if groups is None else int(groups[0]): Shape(faces, arrays).compacted()}
    return _split(Shape(faces, arrays), groups)


def _split(whole: Shape, groups: Array) -> dict[int, Shape]:
    order = groups.argsort(kind="stable")
    ranked = groups.take(order)
    ends = (ranked[1:] != ranked[:-1]).nonzero()[0] + 1
    check_total(len(ends) + 1, "parts", MAX_PARTS)
    if "normals" not in whole.arrays and (normals := _border_normals(whole, groups)) is not None:
        whole.arrays["normals"] = normals
    faces = whole.faces.take(order, axis=0)
    found = _toonshade.compacted(faces, whole.arrays, [*ends.tolist(), len(faces)])
    keys = [ranked.item(0), *ranked.take(ends).tolist()]
    return dict(zip(keys, starmap(Shape, found), strict=True))
