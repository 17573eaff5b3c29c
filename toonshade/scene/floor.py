"""A floor that shows only the shadow on it."""

from __future__ import annotations

from functools import cache
from typing import Any

from toonshade.materials.definition import material
from toonshade.materials.surface import Surface
from toonshade.scene import shapes
from toonshade.scene.extent import Extent
from toonshade.scene.scene import Part
from toonshade.scene.transforms import IDENTITY, Matrix, Vector
from toonshade.terms.basic import vec4

_LONGEST_SHADOW = 20  # in heights of the subject


@material(blend="alpha", queue=-100_000)
def _catcher(s: Surface) -> Any:
    return vec4(0, 0, 0, (1 - s.shadow) * (0.3 if s.gamma else 0.55))


@cache
def floor_part() -> Part:
    """A unit square, to be placed by floor_transform."""
    mesh, look = shapes.plane(1), _catcher()
    return Part("floor", mesh, mesh.paint, look, cast_shadow=False, original=look, group=-1)


def floor_transform(extent: Extent, light: Vector) -> Matrix:
    """Under the subject, and just large enough for its shadow."""
    low, high = extent.bounds
    height, size = high[1] - low[1], max(b - a for a, b in zip(low, high, strict=True))
    rise = max(light[1], 1 / _LONGEST_SHADOW)
    shift = [-light[0] * height / rise, 0, -light[2] * height / rise]
    middle = [(a + b + d) / 2 for a, b, d in zip(low, high, shift, strict=True)]
    sides = [b - a + abs(d) + size / 10 for a, b, d in zip(low, high, shift, strict=True)]
    matrix = IDENTITY.copy()
    matrix[:3, 3] = middle[0], low[1] - size * 1e-4, middle[2]
    matrix[[0, 1, 2], [0, 1, 2]] = sides[0], size, sides[2]
    return matrix
