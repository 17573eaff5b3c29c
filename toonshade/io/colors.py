"""The colours in model files."""

from __future__ import annotations

from typing import Any

import numpy as np

from toonshade.core.color import Color, srgb
from toonshade.core.errors import number, numbers_of
from toonshade.terms.color import linear_to_srgb

BLACK, WHITE = Color(0.0), Color(1.0)


def linear_color(value: Any, strength: float = 1.0) -> Color:
    """Linear light from a file. It is kept as sRGB numbers, because plain floats would be taken
    as they are in gamma space, and come out too dark beside the textures."""
    if len(value) < 3:
        raise ValueError(f"a colour must be three numbers, not {value!r}")
    red, green, blue = value[:3]
    if red == green == blue and (level := red * strength) in (0, 1):
        return WHITE if level else BLACK
    rgb = [max(number("a colour", x * strength), 0.0) for x in (red, green, blue)]
    intensity = max(*rgb, 1.0)
    encoded = linear_to_srgb(np.array([x / intensity for x in rgb])).tolist()
    red, green, blue = [1.0 if x == intensity else y for x, y in zip(rgb, encoded, strict=True)]
    return srgb(red, green, blue, intensity)


def display_color(value: Any) -> Color:
    """sRGB numbers from a file."""
    return srgb(*numbers_of("a colour", value[:3], 3))
