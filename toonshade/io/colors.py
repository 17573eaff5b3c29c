"""The colours in model files."""

from __future__ import annotations

from typing import Any

import numpy as np

from toonshade.core.color import Color, srgb
from toonshade.core.errors import numbers_of
from toonshade.terms.color import linear_to_srgb


def linear_color(value: Any, strength: float = 1.0) -> Color:
    """Linear light from a file. It is kept as sRGB numbers, because plain floats would be taken
    as they are in gamma space, and come out too dark beside the textures."""
    rgb = [max(x * strength, 0.0) for x in numbers_of("a colour", value[:3], 3)]
    if all(x in (0, 1) for x in rgb):
        return Color(rgb)
    intensity = max(*rgb, 1.0)
    red, green, blue = linear_to_srgb(np.array(rgb) / intensity).tolist()
    return srgb(red, green, blue, intensity)


def display_color(value: Any) -> Color:
    """sRGB numbers from a file."""
    return srgb(*numbers_of("a colour", value[:3], 3))
