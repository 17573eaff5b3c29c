"""The colours in model files."""

from __future__ import annotations

from typing import Any

from toonshade.core.color import BLACK, WHITE, Color, from_light, srgb
from toonshade.core.errors import number, numbers_of

_NAME = "a colour"


def linear_color(value: Any, strength: float = 1.0) -> Color:
    """Linear light from a file. It is kept as sRGB numbers, because plain floats would be taken
    as they are in gamma space, and come out too dark beside the textures."""
    if len(value) < 3:
        raise ValueError(f"a colour must be three numbers, not {value!r}")
    red, green, blue = value[0] * strength, value[1] * strength, value[2] * strength
    if red == green == blue and red in (0, 1):
        return WHITE if red else BLACK
    red, green, blue = number(_NAME, red), number(_NAME, green), number(_NAME, blue)
    return from_light(
        red if red > 0 else 0.0, green if green > 0 else 0.0, blue if blue > 0 else 0.0
    )


def display_color(value: Any) -> Color:
    """sRGB numbers from a file."""
    return srgb(*numbers_of(_NAME, value[:3], 3))
