"""The line around a shape."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from toonshade.core.color import to_color
from toonshade.core.errors import choice, number
from toonshade.values.texture import to_texture

UNITS = ("pixels", "world", "screen")
CHANNELS = ("r", "g", "b", "a")


@dataclass(frozen=True, init=False, repr=False)
class Outline:
    """An outline drawn as an inflated hull.

    `units` is "pixels", "world", or "screen" for a fraction of the picture's height. `width_map` is
    a data texture whose `channel` scales the width at each vertex. With color=None the look itself
    colours the line: it is run again with `s.outline` true.
    """

    width: float
    color: Any
    units: str
    width_map: Any
    channel: str

    def __init__(
        self,
        width: float,
        color: Any = "black",
        units: str = "pixels",
        width_map: Any = None,
        channel: str = "r",
    ) -> None:
        own = vars(self)
        own["width"] = number("an outline's width", width, 0)
        own["color"] = None if color is None else to_color("an outline's color", color)
        own["units"] = choice("units", units, UNITS)
        own["width_map"] = None if width_map is None else to_texture(width_map, srgb=False)
        own["channel"] = choice("channel", channel, CHANNELS)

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
