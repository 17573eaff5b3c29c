"""Finds a few stops that stand for many colours: a row of pixels, or the samples of a painting."""

from __future__ import annotations

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from toonshade.core.arguments import real_array
from toonshade.terms.color import linear_to_oklab
from toonshade.values.image import Image
from toonshade.values.piecewise import Floats

Stops = list[tuple[float, Any]]

MOST_BANDS = 64
_FLAT_RUNS = 20  # a row with no more runs of one colour than this is bands, and not a gradient
_TOLERANCE = 0.9  # of an sRGB level
_SLICES = 64
_CANDIDATES = 256


def stops_of_row(row: NDArray[np.uint8], interpolation: str | None) -> tuple[Stops, str]:
    """Stops that follow (N, 3) sRGB pixels from 0 to 1, and the interpolation that they need."""
    starts = np.flatnonzero([True, *(row[1:] != row[:-1]).any(axis=1)])
    if interpolation is None:
        interpolation = "constant" if len(starts) <= _FLAT_RUNS else "linear"
    if interpolation == "constant":
        return [(start / len(row), row[start]) for start in starts], interpolation
    x = np.linspace(0, 1, len(row))
    return [(x[i], row[i]) for i in _corners(x, row, _TOLERANCE)], interpolation


def _corners(x: Floats, values: NDArray[Any], tolerance: float) -> list[int]:
    """The indices through which straight lines stay within `tolerance` (Douglas, Peucker 1973)."""
    values = values.astype(np.float64)
    kept, spans = {0, len(x) - 1}, [(0, len(x) - 1)]
    while spans:
        first, last = spans.pop()
        if last - first < 2:
            continue
        along = (x[first:last, None] - x[first]) / (x[last] - x[first])
        line = values[first] + along * (values[last] - values[first])
        errors = abs(values[first:last] - line).max(axis=1)
        if errors.max() > tolerance:
            worst = first + int(errors.argmax())
            kept.add(worst)
            spans += [(first, worst), (worst, last)]
    return sorted(kept)


def samples(x: Any, colors: Any, mask: Any, color_space: str) -> tuple[Floats, Image]:
    """The usable positions in rising order, and their colours as an image of one row."""
    positions = real_array("x", x)
    if positions.dtype.kind == "u":
        positions = positions / np.iinfo(positions.dtype).max
    pixels = real_array("colors", colors)
    if pixels.shape not in ((*positions.shape, 3), (*positions.shape, 4)) or not pixels.size:
        raise ValueError(
            f"colors must have RGB or RGBA for each x, but x has shape {positions.shape} and "
            f"colors {pixels.shape}"
        )
    if mask is not None and np.shape(mask) != positions.shape:
        raise ValueError(f"mask must have the shape of x, {positions.shape}, not {np.shape(mask)}")
    space = "linear" if isinstance(colors, Image) else color_space
    rgba = np.asarray(Image(pixels.reshape(-1, 1, pixels.shape[-1]), color_space=space))[:, 0]
    usable = np.isfinite(positions).ravel() & (rgba[:, 3] >= 128)
    if mask is not None:
        usable &= real_array("mask", mask).ravel() > 0
    if not usable.any():
        raise ValueError("there is nothing to fit: every sample is clear, masked out or NaN")
    positions = positions.ravel()[usable].astype(np.float64)
    order = np.argsort(positions, kind="stable")
    return positions[order], Image.wrap(rgba[usable][order][None])


def _typical(pixels: NDArray[Any]) -> NDArray[np.uint8]:
    """The median, which a highlight or a stray stroke does not move."""
    return np.asarray(np.median(pixels[:, :3], axis=0).round(), np.uint8)


def _even_cuts(x: Floats, count: int) -> NDArray[np.intp]:
    """Indices that cut sorted `x` into up to `count` slices of equal width, with both ends."""
    inner = np.searchsorted(x, np.linspace(x[0], x[-1], count + 1)[1:-1])
    return np.unique([0, *inner, len(x)])


def fit_gradient(x: Floats, colors: Image) -> Stops:
    pixels = np.asarray(colors)[0]
    slices = [slice(*ends) for ends in pairwise(_even_cuts(x, _SLICES))]
    centres = np.array([np.median(x[part]) for part in slices])
    typical = np.array([_typical(pixels[part]) for part in slices])
    return [(_tidy(centres[i], x), typical[i]) for i in _corners(centres, typical, 2 * _TOLERANCE)]


def fit_bands(x: Floats, colors: Image, bands: int) -> Stops:
    """The flat bands with the least squared error in Oklab (Fisher 1958)."""
    lab = linear_to_oklab(np.asarray(colors)[0, :, :3])
    sums = np.concatenate([np.zeros((1, 3)), np.cumsum(lab, axis=0, dtype=np.float64)])

    def gain(first: Any, last: Any) -> Any:
        """What one mean for the samples from `first` to `last` takes off their squared error."""
        total = ((sums[last] - sums[first]) ** 2).sum(axis=-1)
        return np.where(last > first, total / np.maximum(last - first, 1), -np.inf)

    cuts = _even_cuts(x, _CANDIDATES)
    if len(cuts) <= bands:
        raise ValueError(f"{bands} bands cannot be fitted to {len(cuts) - 1} distinct values of x")
    gains = gain(cuts[:, None], cuts)
    best, came_from = gains[0], []
    for _ in range(bands - 1):
        totals = best[:, None] + gains
        came_from.append(totals.argmax(axis=0))
        best = totals.max(axis=0)
    path = [len(cuts) - 1]
    for previous in reversed(came_from):
        path.append(previous[path[-1]])
    edges = [0, *cuts[path[::-1]]]
    steps = np.flatnonzero(np.diff(x)) + 1
    for k in range(1, bands):  # from the nearest candidate to the very sample
        free = steps[(steps > edges[k - 1]) & (steps < edges[k + 1])]
        edges[k] = free[(gain(edges[k - 1], free) + gain(free, edges[k + 1])).argmax()]
    return [
        (
            _tidy((x[max(first - 1, 0)] + x[first]) / 2, x),
            _typical(np.asarray(colors)[0, first:last]),
        )
        for first, last in pairwise(edges)
    ]


def _tidy(position: float, x: Floats) -> float:
    """Rounded to about a hundred-thousandth of the span of `x`, so that the ramp reads well."""
    return round(float(position), 5 - int(np.ceil(np.log10(x[-1] - x[0] or 1))))
