"""Colours as JSON data, exactly and in their own space."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

from toonshade.core.color import Color, srgb, to_color
from toonshade.core.errors import brief, numbers_of, suggest


def fields(name: str, data: Any, known: Collection[str], needed: Collection[str] = ()) -> Any:
    """`data`, once it is known to be an object with all of `needed` and nothing but `known`."""
    if not isinstance(data, dict):
        raise ValueError(f"{name} must be an object, not {brief(data)}")
    for key in data:
        if key not in known:
            raise ValueError(f"{name} has an unknown entry {brief(key)}. {suggest(key, known)}")
    for key in needed:
        if key not in data:
            raise ValueError(f"{name} has no {key!r}")
    return data


def color_to_data(color: Color) -> Any:
    if not color.is_srgb:
        return {"linear": list(color.rgb)}
    if (text := color.literal()).startswith("'#"):
        return text.strip("'")
    return {"srgb": list(color.rgb), "intensity": color.intensity}


def color_from_data(name: str, data: Any) -> Color:
    if not isinstance(data, dict):
        return to_color(name, data)
    if "linear" in data:
        return to_color(name, numbers_of(name, fields(name, data, ["linear"])["linear"], 3))
    fields(name, data, ["srgb", "intensity"], ["srgb"])
    red, green, blue = numbers_of(name, data["srgb"], 3)
    return srgb(red, green, blue, data.get("intensity", 1))
