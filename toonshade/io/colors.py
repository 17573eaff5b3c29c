"""The colours in model files."""

from __future__ import annotations

from typing import Any

from toonshade.core.color import Color, srgb
from toonshade.core.errors import numbers_of


def display_color(value: Any) -> Color:
    """sRGB numbers from a file."""
    return srgb(*numbers_of("a colour", value[:3], 3))
