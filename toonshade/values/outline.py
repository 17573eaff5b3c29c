"""The line around a shape."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from toonshade.core.color import to_color
from toonshade.core.errors import choice, number
from toonshade.values.texture import to_texture

UNITS = ("pixels", "world", "screen")
CHANNELS = ("r", "g", "b", "a")


@dataclass(frozen=True, repr=False)
class Outline:
    """An outline drawn as an inflated hull.

    `units` is "pixels", "world", or "screen" for a fraction of the picture's height. `width_map` is
    a data texture whose `channel` scales the width at each vertex. With color=None the look itself
    colours the line: it is run again with `s.outline` true.
    """

    width: float
    color: Any = "black"
    units: str = "pixels"
    width_map: Any = None
    channel: str = "r"

    def __post_init__(self) -> None:
        choice("units", self.units, UNITS)
        choice("channel", self.channel, CHANNELS)
        vars(self)["width"] = number("an outline's width", self.width, 0)
        if self.color is not None:
            vars(self)["color"] = to_color("an outline's color", self.color)
        if self.width_map is not None:
            vars(self)["width_map"] = to_texture(self.width_map, srgb=False)

    def __repr__(self) -> str:
        color = "None" if self.color is None else self.color.literal()
        text = f"ts.Outline({self.width!r}, color={color}, units={self.units!r}"
        if self.width_map is not None:
            text += f", width_map={self.width_map!r}, channel={self.channel!r}"
        return text + ")"


def to_outline(value: Any) -> Outline:
    """An Outline, a width in pixels, True for a usual line, or False for none."""
    if isinstance(value, Outline):
        return value
    return Outline(2.0 if value is True else value)
