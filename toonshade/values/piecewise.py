"""Builds the engine's table for a piecewise cubic (ts_piecewise in csrc/kernels/tables.h)."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from toonshade.core.errors import brief, number

MAX_STOPS = 16384

Floats = NDArray[np.float64]


def sorted_pairs(name: str, pairs: Any, second: str) -> list[tuple[float, Any]]:
    """(position, anything) pairs in order of position. Equal positions keep their order."""
    wanted = f"{name} must be a list of (position, {second}) pairs"
    if isinstance(pairs, str) or not hasattr(pairs, "__iter__"):
        raise TypeError(f"{wanted}, not {brief(pairs)}")
    checked = []
    for index, pair in enumerate(pairs.items() if isinstance(pairs, dict) else pairs):
        if not isinstance(pair, (Sequence, np.ndarray)) or isinstance(pair, str) or len(pair) != 2:
            raise ValueError(f"{wanted}, but {name}[{index}] is {brief(pair)}")
        if index == MAX_STOPS:
            raise ValueError(f"there are more {name} than the limit of {MAX_STOPS}")
        checked.append((number(f"the position of {name}[{index}]", pair[0], -1e30, 1e30), pair[1]))
    if not checked:
        raise ValueError(f"{wanted}, but it is empty")
    return sorted(checked, key=lambda pair: pair[0])


def hermite(left: Floats, right: Floats, leaving: Floats, arriving: Floats) -> list[Floats]:
    """The coefficients of the cubic with these end values and end slopes."""
    rise = right - left
    return [left, leaving, 3 * rise - 2 * leaving - arriving, leaving + arriving - 2 * rise]


def build_table(
    positions: Floats, values: Floats, coefficients: Sequence[Floats], closed: bool = False
) -> tuple[Any, ...]:
    """`values` is (stops, channels), and each of `coefficients` is (stops - 1, channels), for the
    powers of the fraction between two stops. The end values hold outside the stops. With `closed`,
    the last stop itself still belongs to the last span."""
    stops, channels = values.shape
    starts = positions.astype(np.float32)
    widths = np.diff(starts.astype(np.float64))
    rows = np.zeros((18, max(stops + 1, 8)), np.float32)
    rows[0, 1 : stops + 1] = starts
    if closed:
        rows[0, stops] = np.nextafter(starts[-1], np.float32(np.inf))
    rows[1, 1:stops] = 1 / np.maximum(widths, 1e-37)
    cubics = rows[2:].reshape(4, 4, -1)[:channels]
    cubics[:, 0, 0], cubics[:, 0, stops] = values[0], values[-1]
    for power, coefficient in enumerate(coefficients):
        cubics[:, power, 1:stops] = coefficient.T
    return rows, stops + 1, rows.shape[1], len(coefficients) > 2
