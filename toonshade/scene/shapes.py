"""Simple meshes around the origin, with normals and UVs. Round ones stand along Y."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from toonshade.core.errors import number, whole
from toonshade.scene.mesh import Mesh
from toonshade.scene.transforms import sin_cos

__all__ = ["capsule", "cube", "cylinder", "knot", "plane", "sphere", "torus"]

Floats = NDArray[np.float64]


def _count(name: str, value: int, least: int) -> int:
    return whole(name, value, least, 4096)


def _arc(start: float, end: float, steps: int) -> tuple[Floats, Floats]:
    """The sines and cosines of steps + 1 angles."""
    sines, cosines = np.array(
        [sin_cos(start + (end - start) * i / steps) for i in range(steps + 1)]
    ).T
    return sines, cosines


def _vectors(x: Any, y: Any, z: Any) -> Floats:
    return np.stack(np.broadcast_arrays(x, y, z), axis=-1)


def _sheets(*sheets: tuple[Floats, Floats, Any]) -> Mesh:
    """A mesh from grids of (points, normals, v). Seen from the front, rows go down and columns to
    the right. Triangles with two corners in one place, as at a pole, are left out."""
    parts, first = [], 0
    for points, normals, v in sheets:
        rows, columns = points.shape[:2]
        index = np.arange(rows * columns, dtype=np.int32).reshape(rows, columns)
        a, b, c, d = index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]
        faces = np.stack([a, b, c, a, c, d], axis=-1).reshape(rows - 1, columns - 1, 2, 3)
        spread = (points[:, 1:] != points[:, :-1]).any(axis=-1)
        faces = faces[np.stack([spread[1:], spread[:-1]], axis=-1)]
        uv = _vectors(np.linspace(0, 1, columns), np.reshape(v, (-1, 1)), 0)[..., :2]
        normals = np.broadcast_to(normals, points.shape)
        parts.append(
            (points.reshape(-1, 3), faces + first, normals.reshape(-1, 3), uv.reshape(-1, 2))
        )
        first += rows * columns
    return Mesh(*map(np.concatenate, zip(*parts, strict=True)))


def _turned(
    radii: Any, heights: Any, outward: Any, upward: Any, segments: int, v: Any = None
) -> tuple[Floats, Floats, Any]:
    """A profile, from the top down, turned about Y with its seam at the back."""
    sine, cosine = _arc(-180, 180, _count("segments", segments, 3))
    radii, heights, outward, upward = (
        np.reshape(x, (-1, 1)) for x in np.broadcast_arrays(radii, heights, outward, upward)
    )
    return (
        _vectors(radii * sine, heights, radii * cosine),
        _vectors(outward * sine, upward, outward * cosine),
        np.linspace(0, 1, len(radii)) if v is None else v,
    )


def sphere(radius: float = 1.0, segments: int = 96, rings: int | None = None) -> Mesh:
    """A sphere of `segments` around, and by default half as many `rings`."""
    number("radius", radius, 0)
    segments = _count("segments", segments, 3)
    out, up = _arc(0, 180, _count("rings", max(segments // 2, 2) if rings is None else rings, 2))
    return _sheets(_turned(radius * out, radius * up, out, up, segments))


def capsule(
    radius: float = 0.5, height: float = 2.0, segments: int = 64, rings: int | None = None
) -> Mesh:
    """A capsule of this whole height, with `rings` over both of its ends."""
    half = number("height", height, 2 * number("radius", radius, 0)) / 2 - radius
    segments = _count("segments", segments, 3)
    steps = _count("rings", max(segments // 2, 2) if rings is None else rings, 2) // 2
    out, up = np.concatenate([_arc(0, 90, steps), _arc(90, 180, steps)], axis=1)
    heights = radius * up + np.repeat([half, -half], steps + 1)
    return _sheets(_turned(radius * out, heights, out, up, segments, 0.5 - heights / (height or 1)))


def cylinder(radius: float = 0.5, height: float = 2.0, segments: int = 64) -> Mesh:
    """A cylinder with flat caps."""
    radius, half = number("radius", radius, 0), number("height", height, 0) / 2
    return _sheets(
        _turned([0, radius], half, 0, 1, segments),
        _turned(radius, [half, -half], 1, 0, segments),
        _turned([radius, 0], -half, 0, -1, segments),
    )


def torus(radius: float = 1.0, thickness: float = 0.4, segments: int = 96, sides: int = 48) -> Mesh:
    """A ring that lies flat. `radius` is to the middle of the tube, and `thickness` the tube's."""
    radius, thickness = number("radius", radius, 0), number("thickness", thickness, 0)
    out, up = _arc(-90, 270, _count("sides", sides, 3))
    return _sheets(_turned(radius + thickness * out, thickness * up, out, up, segments))


def knot(
    p: int = 2, q: int = 3, thickness: float = 0.22, segments: int = 256, sides: int = 32
) -> Mesh:
    """A (p, q) torus knot that faces +Z and is about 2.5 across."""
    segments = _count("segments", segments, 3)
    sin_p, cos_p = _arc(90, 90 + 360 * whole("p", p, 1, 64), segments)
    sin_q, cos_q = _arc(0, 360 * whole("q", q, 1, 64), segments)
    outward, depth = _vectors(cos_p, sin_p, 0), np.array([0.0, 0.0, 1.0])
    normal = outward * cos_q[:, None] + depth * sin_q[:, None]  # of the torus that it winds around
    path = (2 * outward + normal) / 3
    around = _vectors(-sin_p, cos_p, 0) * (p * (2 + cos_q))[:, None]
    tangent = around + q * (depth * cos_q[:, None] - outward * sin_q[:, None])
    side = np.cross(tangent, normal)
    side /= np.sqrt((side * side).sum(axis=-1, keepdims=True))
    sine, cosine = _arc(360, 0, _count("sides", sides, 3))
    normals = normal * cosine[:, None, None] - side * sine[:, None, None]
    points = path + number("thickness", thickness, 0) * normals
    return _sheets((points, normals, np.linspace(0, 1, sides + 1)))


def _square(
    right: Any, up: Any, offset: float, half: float, steps: int
) -> tuple[Floats, Floats, Any]:
    right, up = np.array(right, float), np.array(up, float)
    normal, along = np.cross(right, up), np.linspace(-half, half, steps + 1)
    points = offset * normal + along[:, None] * right - along[:, None, None] * up
    return points, normal, np.linspace(0, 1, steps + 1)


def plane(size: float = 2.0, divisions: int = 1) -> Mesh:
    """A square that faces up, with the top of a texture toward -Z."""
    half = number("size", size, 0) / 2
    return _sheets(_square((1, 0, 0), (0, 0, -1), 0, half, _count("divisions", divisions, 1)))


def cube(size: float = 2.0) -> Mesh:
    """A cube of 24 vertices, with the whole texture on each face."""
    half = number("size", size, 0) / 2
    walls = [(right, (0, 1, 0)) for right in ((1, 0, 0), (0, 0, -1), (-1, 0, 0), (0, 0, 1))]
    lids = [((1, 0, 0), (0, 0, -1)), ((1, 0, 0), (0, 0, 1))]
    return _sheets(*[_square(right, up, half, half, 1) for right, up in walls + lids])
