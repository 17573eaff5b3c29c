"""A smooth curve through points."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np

from toonshade import _toonshade
from toonshade.core.errors import number
from toonshade.core.graph import Value, node
from toonshade.values.lookup import Lookup
from toonshade.values.piecewise import Floats, build_table, hermite, sorted_pairs


class Curve(Lookup):
    """The monotone cubic through (x, y) points. It never overshoots, and holds its end values."""

    argument = ("x", 1, _toonshade.FRACTION)

    def __init__(self, points: Iterable[Any]) -> None:
        pairs = sorted_pairs("points", points, "value")
        self._points = tuple((x, number(f"the value at {x:g}", y)) for x, y in pairs)
        xs = np.array([x for x, _ in pairs], np.float32)
        if len(repeats := xs[1:][np.diff(xs) == 0]):
            raise ValueError(
                f"a curve has one value at each x, but two points are at {repeats[0]:g}"
            )
        self._shaders = {}

    @property
    def points(self) -> tuple[tuple[float, float], ...]:
        """The points, in order of x."""
        return self._points

    def table(self, gamma: bool, mipmapped: bool = False) -> tuple[Any, ...]:
        x, y = np.array(self._points).T
        widths = np.diff(x)
        slopes = _slopes(widths, np.diff(y) / widths)
        cubic = hermite(y[:-1], y[1:], slopes[:-1] * widths, slopes[1:] * widths)
        return build_table(x, y[:, None], [coefficient[:, None] for coefficient in cubic])

    def _graph(self, name: str | None, x: Value, gamma: bool) -> Value:
        return node("piecewise", (x,), 1, name or self)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Curve) and self._points == other._points

    def __hash__(self) -> int:
        return hash(self._points)

    def __reduce__(self) -> tuple[Any, ...]:
        return Curve, (self._points,)

    def _repr_png_(self) -> bytes:
        from toonshade.values.diagrams import curve_diagram

        return curve_diagram(self)._repr_png_()

    def __repr__(self) -> str:
        return f"ts.Curve({list(self._points)!r})"


def _slopes(widths: Floats, secants: Floats) -> Floats:
    """Fritsch and Butland 1984: a weighted harmonic mean, and flat at each peak and trough."""
    if len(secants) < 2:
        return np.resize(secants, len(secants) + 1)
    before, after = secants[:-1], secants[1:]
    near, far = 2 * widths[1:] + widths[:-1], widths[1:] + 2 * widths[:-1]
    same_way = before * after > 0
    inner = (near + far) * before * after / np.where(same_way, near * after + far * before, np.inf)
    return np.array([_end_slope(widths, secants), *inner, _end_slope(widths[::-1], secants[::-1])])


def _end_slope(widths: Floats, secants: Floats) -> float:
    """That of the parabola through three points, limited so that the end stays monotone."""
    slope = secants[0] + (secants[0] - secants[1]) * widths[0] / (widths[0] + widths[1])
    return float(sorted((0, slope, 3 * secants[0]))[1])
