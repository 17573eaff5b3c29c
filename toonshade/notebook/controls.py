"""Parameters as the widget's page sees them, and the values that it sends back."""

from __future__ import annotations

import math
from functools import lru_cache
from typing import Any

import numpy as np

from toonshade.core.color import Color, srgb
from toonshade.materials.look import Material
from toonshade.materials.parameters import Parameter, kind_of
from toonshade.values.curve import Curve
from toonshade.values.diagrams import span
from toonshade.values.image import Image
from toonshade.values.plain import color_from_data, color_to_data
from toonshade.values.ramp import INTERPOLATIONS, SPACES, Ramp

_SAMPLES = 257  # so that one is at the very middle
_WHEN_TURNED_ON = {
    "number": 0.0,
    "color": Color("#808080"),
    "ramp": Ramp([(0, "black"), (1, "white")]),
    "curve": Curve([(0, 0), (1, 1)]),
}


class Controls:
    """The controls of one look. Their ranges are set by its values now, and stay as they change."""

    def __init__(self, look: Material, color_space: str) -> None:
        self._color_space = color_space
        self._shown: dict[str, tuple[Any, Any]] = {}
        self._controls: dict[str, dict[str, Any]] = {}
        for name, value in look.params.items():
            parameter = look.parameters[name]
            value = _WHEN_TURNED_ON.get(parameter.kind) if value is None else value
            if value is not None:
                self._controls[name] = self._control(parameter, value)

    def _control(self, parameter: Parameter, value: Any) -> dict[str, Any]:
        kind = "choice" if parameter.choices else str(kind_of(value))
        control = {"name": parameter.name, "kind": kind, "optional": parameter.optional}
        if kind == "number":
            control.update(_slider(parameter, value))
        elif kind == "choice":
            control["choices"] = parameter.choices
        elif kind == "ramp":
            control.update(interpolations=INTERPOLATIONS, spaces=SPACES)
        self._shown[parameter.name] = value, self._to_page(value)
        return control

    def describe(self) -> list[dict[str, Any]]:
        return list(self._controls.values())

    def values(self, look: Material) -> dict[str, Any]:
        """A parameter that is None keeps its last value, for when it is turned on again."""
        params = look.params
        for name, (shown, _) in self._shown.items():
            if params[name] is not None and params[name] is not shown:
                self._shown[name] = params[name], self._to_page(params[name])
        return {k: {"on": params[k] is not None, "value": v} for k, (_, v) in self._shown.items()}

    def _to_page(self, value: Any) -> Any:
        if isinstance(value, Color):
            return _color_to_page(value, self._color_space)
        if isinstance(value, Ramp):
            extent = span([x for x, _ in value.stops])
            colors = value(np.linspace(*extent, _SAMPLES), color_space=self._color_space)
            return {
                "stops": [[x, self._to_page(color)] for x, color in value.stops],
                "interpolation": value.interpolation,
                "space": value.space,
                "span": extent,
                "strip": Image(colors[None], color_space=self._color_space).to_pil().tobytes(),
            }
        if isinstance(value, Curve):
            across, upward = map(span, zip(*value.points, strict=True))
            line = value(np.linspace(*across, _SAMPLES)).tobytes()
            return {"points": value.points, "span": across, "reach": upward, "line": line}
        return repr(value).strip("<>") if kind_of(value) == "texture" else value

    def from_page(self, name: str, data: Any) -> Any:
        """None turns a parameter off, and "on" brings back its last value."""
        control = self._controls[name]
        if data is None or (data == "on" and control["optional"]):
            return data and self._shown[name][0]
        if control["kind"] == "color":
            return _color_from_page(data)
        if control["kind"] == "ramp":
            stops = [(x, _color_from_page(color)) for x, color in data["stops"]]
            return Ramp(stops, data["interpolation"], data["space"])
        return Curve(data["points"]) if control["kind"] == "curve" else data


def _slider(parameter: Parameter, value: float) -> dict[str, float]:
    """About a hundred steps or more, over the declared range or else around the value."""
    low, high = parameter.low, parameter.high
    if low is None or high is None:
        high = 2 * abs(value) or 1.0
        low = 0.0 if value > 0 else -high
    low, high = min(low, value), max(high, value)
    return {"low": low, "high": high, "step": 10.0 ** math.floor(math.log10((high - low) / 99))}


@lru_cache(maxsize=1024)
def _swatch(numbers: tuple[float, ...], color_space: str) -> str:
    return "#" + np.asarray(Image([[numbers]], color_space=color_space)).tobytes()[:3].hex()


def _color_to_page(color: Color, color_space: str) -> dict[str, Any]:
    """A picker's colour and a factor. `exact` comes back with a colour that was not touched."""
    brightest = max(1.0, *color.rgb)
    numbers = tuple([x / brightest for x in color.rgb])
    return {
        "hex": _swatch(numbers, "gamma" if color.is_srgb else color_space),
        "intensity": color.intensity * brightest,
        "exact": color_to_data(color),
    }


def _color_from_page(data: dict[str, Any]) -> Color:
    if "exact" in data:
        return color_from_data("the colour", data["exact"])
    red, green, blue = Color(data["hex"]).rgb
    return srgb(red, green, blue, data["intensity"])
