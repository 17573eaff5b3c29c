"""How much room some parts take."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from toonshade import _toonshade
from toonshade.scene.transforms import Vector

if TYPE_CHECKING:
    from toonshade.scene.scene import Part

_SLABS = 128


class Extent(NamedTuple):
    """`bounds` is the box around the triangles. Turned about the upright axis through `centre`, the
    points (`radii`, `heights`) enclose them all. Heights are from the centre."""

    bounds: tuple[Vector, Vector]
    centre: Vector
    radii: NDArray[np.float64]
    heights: NDArray[np.float64]


def measure(parts: Sequence[Part]) -> Extent:
    """Without a triangle, everything is at the origin."""
    geometries = tuple(part.mesh.geometry() for part in parts)
    box, slabs = np.zeros((2, 3)), np.zeros((3, _SLABS))
    _toonshade.measure(geometries, np.array([part.transform for part in parts]), box, slabs)
    radii, lows, highs = slabs[:, slabs[0] >= 0]
    low, high = box.tolist()
    centre = tuple(((box[0] + box[1]) / 2).tolist())
    return Extent(
        (tuple(low), tuple(high)), centre, np.tile(radii, 2), np.concatenate([lows, highs])
    )
