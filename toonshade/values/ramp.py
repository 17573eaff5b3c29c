"""A gradient of colours."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np

from toonshade import _toonshade
from toonshade.core.color import Color, to_color
from toonshade.core.errors import choice, whole
from toonshade.core.graph import Value, node
from toonshade.core.optional import require
from toonshade.terms import color as spaces
from toonshade.values import ramp_fitting
from toonshade.values.image import Image, picture_size
from toonshade.values.image_files import PathLike
from toonshade.values.lookup import Lookup
from toonshade.values.piecewise import Floats, build_table, hermite, sorted_pairs

INTERPOLATIONS = ("constant", "linear", "ease", "cardinal", "b-spline")
SPACES = ("linear", "srgb", "oklab", "hsv")

# Each space's way from linear light, and back.
_CONVERSIONS: dict[str, tuple[Any, Any]] = {
    "srgb": (spaces.linear_to_srgb, spaces.srgb_to_linear),
    "oklab": (spaces.linear_to_oklab, spaces.oklab_to_linear),
    "hsv": (spaces.rgb_to_hsv, spaces.hsv_to_rgb),
}


class Ramp(Lookup):
    """Colours at positions, with Blender's interpolation modes. Calling it gives RGB.

    `stops` are (position, colour) pairs. Two at one position make a hard edge. Outside its stops a
    ramp holds its end colours. `space` is where colours are mixed.
    """

    argument = ("x", 1, _toonshade.FRACTION)

    def __init__(
        self, stops: Iterable[Any], interpolation: str = "linear", space: str = "linear"
    ) -> None:
        pairs = sorted_pairs("stops", stops, "colour")
        self._stops = tuple((x, to_color(f"the colour at {x:g}", color)) for x, color in pairs)
        self._interpolation = choice("interpolation", interpolation, INTERPOLATIONS)
        self._space = choice("space", space, SPACES)
        self._has_srgb = any(color.is_srgb for _, color in self._stops)
        self._shaders = {}
        self._tables: dict[bool, tuple[Any, ...]] = {}

    @property
    def stops(self) -> tuple[tuple[float, Color], ...]:
        """The stops, in order of position."""
        return self._stops

    @property
    def interpolation(self) -> str:
        return self._interpolation

    @property
    def space(self) -> str:
        return self._space

    def replace(self, **changes: Any) -> Ramp:
        """The ramp with other `stops`, `interpolation` or `space`."""
        own = {"stops": self._stops, "interpolation": self._interpolation, "space": self._space}
        return Ramp(**{**own, **changes})

    @classmethod
    def load(
        cls,
        path: PathLike,
        interpolation: str | None = None,
        *,
        vertical: bool | None = None,
        line: float = 0.5,
    ) -> Ramp:
        """The ramp in an image: from left to right or, if it is `vertical`, from bottom to top.

        By default it is read in the direction in which it changes most, as flat bands if it has
        only a few, and otherwise as a gradient. `line` picks one ramp from a sheet of them, as a
        fraction of the way down, or across if they are vertical.
        """
        from toonshade.values.ramp_files import read_ramp

        return read_ramp(path, interpolation, vertical, line)

    @classmethod
    def from_colormap(cls, colormap: Any) -> Ramp:
        """A matplotlib colormap, or its name. One of a few flat colours gives bands."""
        colormap = require("matplotlib", "notebook", "Ramp.from_colormap").colormaps.get_cmap(
            colormap
        )
        row = np.round(colormap(np.arange(colormap.N))[:, :3] * 255).astype(np.uint8)
        return cls(*ramp_fitting.stops_of_row(row, None), space="srgb")

    @classmethod
    def fit(
        cls,
        x: Any,
        colors: Any,
        bands: int | None = None,
        *,
        mask: Any = None,
        color_space: str = "linear",
    ) -> Ramp:
        """The ramp that best gives `colors`, which are RGB or RGBA, at the positions `x`.

        It has `bands` flat bands, or else is a gradient. Samples that are clear, NaN or outside
        `mask` are left out. The stops are 8-bit sRGB colours.
        """
        count = None if bands is None else whole("bands", bands, 1, ramp_fitting.MOST_BANDS)
        samples = ramp_fitting.samples(x, colors, mask, color_space)
        if count is None:
            return cls(ramp_fitting.fit_gradient(*samples), space="srgb")
        return cls(ramp_fitting.fit_bands(*samples, count), "constant")

    def image(
        self, size: Any = (1024, 32), *, vertical: bool = False, color_space: str = "linear"
    ) -> Image:
        """A strip of the ramp from 0 to 1. `size` is its length and its thickness."""
        length, thickness = picture_size(size)
        colors = self(np.linspace(0, 1, length), color_space=color_space)
        row = np.asarray(Image(colors[None], color_space=color_space))
        pixels = row.repeat(thickness, axis=0)
        return Image.wrap(np.rot90(pixels).copy() if vertical else pixels)

    def save(self, path: PathLike, size: Any = (1024, 32), *, vertical: bool = False) -> None:
        """Writes image(). A PNG also holds the stops, so that load() gives back this very ramp."""
        from toonshade.values.ramp_files import write_ramp

        write_ramp(path, self, size, vertical)

    def _route(self, gamma: bool) -> list[tuple[Any, Any]]:
        """The conversions, each with its inverse, from the shading space to the mixing space."""
        own = "srgb" if gamma and (self._has_srgb or self._space != "linear") else "linear"
        if self._interpolation == "constant" or self._space == own:
            return []
        route = [_CONVERSIONS["srgb"][::-1]] if own == "srgb" else []
        return route if self._space == "linear" else [*route, _CONVERSIONS[self._space]]

    def switch(self) -> Hashable:
        return tuple(self._route(False)), tuple(self._route(True))

    def table(self, gamma: bool, mipmapped: bool = False) -> tuple[Any, ...]:
        if gamma not in self._tables:
            colors = np.array([color.bind(gamma) for _, color in self._stops])
            for forward, _ in self._route(gamma):
                colors = forward(colors).astype(np.float64)
            last = len(colors) - 1
            windows = colors[np.clip(np.arange(last) + np.arange(-1, 3)[:, None], 0, last)]
            if self._space == "hsv" and self._route(gamma):
                _unwrap_hues(windows)
            self._tables[gamma] = build_table(
                np.array([position for position, _ in self._stops]),
                colors,
                _coefficients(self._interpolation, *windows),
                closed=self._interpolation == "b-spline",
            )
        return self._tables[gamma]

    def _graph(self, name: str | None, x: Value, gamma: bool) -> Value:
        color = node("piecewise", (x,), 3, name or self)
        for _, back in reversed(self._route(gamma)):
            color = back(color)
        return color

    def __reduce__(self) -> tuple[Any, ...]:
        return Ramp, (self._stops, self._interpolation, self._space)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Ramp) and self.__reduce__() == other.__reduce__()

    def __hash__(self) -> int:
        return hash(self.__reduce__())

    def _repr_png_(self) -> bytes:
        from toonshade.values.diagrams import ramp_diagram

        return ramp_diagram(self)._repr_png_()

    def __repr__(self) -> str:
        stops = ", ".join(f"({position!r}, {color.literal()})" for position, color in self._stops)
        modes = {"interpolation": self._interpolation, "space": self._space}
        options = "".join(f", {name}={mode!r}" for name, mode in modes.items() if mode != "linear")
        return f"ts.Ramp([{stops}]{options})"


def _coefficients(
    mode: str, before: Floats, left: Floats, right: Floats, after: Floats
) -> list[Floats]:
    if mode == "constant":
        return [left]
    if mode == "linear":
        return [left, right - left]
    if mode == "ease":
        return hermite(left, right, 0 * left, 0 * right)
    if mode == "cardinal":
        return hermite(left, right, 0.71 * (right - before), 0.71 * (after - left))
    ends = (before + 4 * left + right) / 6, (left + 4 * right + after) / 6
    return hermite(*ends, (right - before) / 2, (after - left) / 2)


def _unwrap_hues(windows: Floats) -> None:
    """Hues take the short way round, and a grey, which has none, takes its neighbour's."""
    hue, grey = windows[..., 0], windows[..., 1] < 1e-6
    hue[1] = np.where(grey[1], hue[2], hue[1])
    for stop, neighbour in ((2, 1), (0, 1), (3, 2)):
        turn = np.where(grey[stop], 0, hue[stop] - hue[neighbour])
        hue[stop] = hue[neighbour] + turn - np.round(turn)
