"""From polygons, whose corners index each attribute by itself, to shapes of triangles."""

from __future__ import annotations

from itertools import starmap
from typing import NamedTuple

import numpy as np

from toonshade import _toonshade
from toonshade.io.content import MAX_PARTS, Array, Shape, check_total
from toonshade.scene.mesh import MAX_TRIANGLES
from toonshade.scene.transforms import sin_cos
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


def _ears(corners: Array) -> Array:
    import mapbox_earcut

    return mapbox_earcut.triangulate_float64(corners, np.array([len(corners)], np.uint32))


def triangulate(sizes: Array, positions: Indexed) -> tuple[Array, Array]:
    """Triangles of corner numbers, and the polygon that each is from. `sizes` is how many corners
    each polygon has, and one with under three gives nothing."""
    if len(positions.indices) > MAX_TRIANGLES:  # there are fewer triangles than corners
        check_total(int(np.maximum(sizes - 2, 0).sum()))
    check_total(extremes(sizes)[1], "corners in one polygon", MAX_CORNERS)
    return _toonshade.triangulate(sizes, positions.values, _narrow(positions.indices), _ears)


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
    points, least = shape.arrays["vertices"], sin_cos(shape.crease / 2)[1]
    normals: Array | None = _toonshade.border_normals(
        points, _narrow(shape.faces), _narrow(groups), _narrow(_places(points)), least
    )
    return normals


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
