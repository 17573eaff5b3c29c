"""The parameters of a look: their kinds, their checks, and what a trace sees of them."""

from __future__ import annotations

import inspect
import numbers
import os
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np

from toonshade.core.color import Color, to_color
from toonshade.core.errors import brief, choice, flag, number, numbers_of
from toonshade.core.graph import Value, is_whole_triple, parameter_node
from toonshade.values.curve import Curve
from toonshade.values.lookup import Lookup
from toonshade.values.ramp import Ramp
from toonshade.values.texture import Texture


@dataclass(frozen=True)
class Range:
    """A number with a slider from `low` to `high`. A value beyond the slider is allowed."""

    default: float
    low: float = 0.0
    high: float = 1.0

    def __post_init__(self) -> None:
        low, high = number("a Range's low", self.low), number("a Range's high", self.high)
        if low >= high:
            raise ValueError(f"Range(default, low, high) needs low < high, not {low} and {high}")
        default = number("a Range's default", self.default, low, high)
        vars(self).update(default=default, low=low, high=high)


class Choice:
    """A switch between some words. The first is the default."""

    def __init__(self, default: str, *others: str) -> None:
        self.words = (default, *others)
        if not all(isinstance(word, str) for word in self.words):
            raise TypeError(f"a Choice is between strings, not {self.words!r}")

    def __repr__(self) -> str:
        return f"Choice{self.words!r}"


_KINDS_BY_TYPE: list[tuple[Any, str]] = [
    ((bool, np.bool_), "switch"),
    ((numbers.Real, Range), "number"),
    (Choice, "choice"),
    (Ramp, "ramp"),
    (Curve, "curve"),
    ((Texture, os.PathLike), "texture"),
    ((Color, str), "color"),
    ((tuple, list), "vector"),
]
_KINDS_BY_ANNOTATION = {
    "Color": "color",
    "Ramp": "ramp",
    "Curve": "curve",
    "Texture": "texture",
    "Mask": "texture",
    "float": "number",
}

Mask = Texture
"""As an annotation: a texture of data, so that a path or pixels given for it are not decoded."""


def kind_of(value: Any) -> str | None:
    return next((kind for types, kind in _KINDS_BY_TYPE if isinstance(value, types)), None)


@dataclass(frozen=True)
class Parameter:
    """One parameter of a look.

    kind: "number", "color", "vector", "switch", "choice", "ramp", "curve" or "texture"; or "any"
        for one that defaults to None without an annotation, and takes its kind from its value.
    low, high: the ends of the slider, for a number declared with a Range.
    """

    name: str
    kind: str
    default: Any
    low: float | None = None
    high: float | None = None
    choices: tuple[str, ...] = ()
    srgb: bool = True

    @classmethod
    def declared(cls, look: str, parameter: inspect.Parameter) -> Parameter:
        name, default = parameter.name, parameter.default
        if default is None:
            text = str(parameter.annotation)
            kind = next((k for word, k in _KINDS_BY_ANNOTATION.items() if word in text), "any")
            return cls(name, kind, None, srgb="Mask" not in text)
        if isinstance(default, Range):
            return cls(name, "number", default.default, default.low, default.high)
        if isinstance(default, Choice):
            return cls(name, "choice", default.words[0], choices=default.words)
        if is_whole_triple(default):
            to_color(f"the default of {name!r}", default)  # refuses (255, 128, 0)
        found = kind_of(default)
        if found is None or (found == "vector" and not 2 <= len(default) <= 4):
            came = "none" if default is parameter.empty else brief(default)
            raise TypeError(
                f"parameter {name!r} of {look} needs a default: ts.Range(...), ts.Color(...), a "
                f"float, a bool, a Ramp, a Curve, a Texture or None. It has {came}"
            )
        srgb = getattr(default, "srgb", True)
        return cls(name, found, cls(name, found, default).check(default), srgb=srgb)

    @property
    def optional(self) -> bool:
        return self.default is None

    def check(self, value: Any) -> Any:
        """`value` as stored: a float, Color, tuple, bool, str, Ramp, Curve, Texture or None."""
        name, kind = self.name, self.kind
        if value is None and self.default is None:
            return None
        if kind == "any":
            kind = kind_of(value) or ("texture" if np.ndim(value) > 1 else "color")
            kind = "color" if kind == "vector" and len(value) == 3 else kind
        if kind == "number":
            return number(name, value)
        if kind == "color":
            return to_color(name, value)
        if kind == "texture" and isinstance(value, Texture):
            return value
        if kind == "vector":
            return numbers_of(name, value, len(value if self.optional else self.default))
        if kind == "switch":
            return flag(name, value)
        if kind == "choice":
            return choice(name, value, self.choices)
        wanted = {"ramp": Ramp, "curve": Curve, "texture": Texture}[kind]
        if isinstance(value, wanted):
            return value
        if kind == "texture" and (isinstance(value, (str, os.PathLike)) or np.ndim(value) > 1):
            return Texture(value, self.srgb)
        if kind != "texture" and isinstance(value, (list, tuple)):
            return wanted(value)
        raise TypeError(f"{name} must be a ts.{wanted.__name__}, not {brief(value)}")


_ONE_NUMBER, _THREE_NUMBERS = (float, 1), (float, 3)
UNSWITCHED = float, Color
"""The types whose values all have one switch."""


def switch_of(value: Any) -> Hashable:
    """What of a stored value a trace depends on."""
    if isinstance(value, float):
        return _ONE_NUMBER
    if isinstance(value, Color):
        return _THREE_NUMBERS
    if value is None or isinstance(value, (bool, str)):
        return value
    if isinstance(value, tuple):
        return float, len(value)
    lookup: Lookup = value
    return type(lookup), lookup.switch()


class TracedLookup:
    """A ramp, curve or texture parameter inside a look."""

    def __init__(self, name: str, lookup: Lookup, gamma: bool) -> None:
        self._name, self._lookup, self._gamma = name, lookup, gamma
        self.uv_set: int = getattr(lookup, "uv_set", 0)

    def __call__(self, x: Any) -> Value:
        return self._lookup.trace(self._name, x, self._gamma)

    def _uncalled(self, other: object = None) -> NoReturn:
        raise TypeError(f"{self!r} must be called, as in ramp(x) or texture(s.uv)")

    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __getitem__ = _uncalled
    rgb = r = g = b = a = property(_uncalled)

    def __repr__(self) -> str:
        return f"the {type(self._lookup).__name__} {self._name!r}"


def traced(name: str, value: Any, gamma: bool) -> Any:
    """What the look's function is given for a stored value."""
    if value is None or isinstance(value, (bool, str)):
        return value
    if isinstance(value, Lookup):
        return TracedLookup(name, value, gamma)
    return parameter_node(name, 1 if isinstance(value, float) else len(value))


def uniforms(values: Mapping[str, Any], gamma: bool, prefix: str = "") -> dict[str, Any]:
    """What Program.bind needs for some stored values."""
    found: dict[str, Any] = {}
    for name, value in values.items():
        if isinstance(value, float):
            found[prefix + name] = (value,)
        elif isinstance(value, Color):
            found[prefix + name] = value.bind(gamma)
        elif value is None or isinstance(value, (tuple, bool, str)):
            found[prefix + name] = value
        else:
            found.update(value.uniforms(prefix + name))
    return found


def literal(value: Any) -> str:
    """The Python for a stored value."""
    return value.literal() if isinstance(value, Color) else repr(value)
