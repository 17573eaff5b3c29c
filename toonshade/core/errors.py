"""The package's own exception, and the checks that many arguments share."""

import math
import numbers
from collections.abc import Collection, Iterable
from typing import Any, cast


class FormatError(ValueError):
    """A file cannot be read. The message names the file and the cause."""


def suggest(name: object, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or else lists them all."""
    import difflib

    names = list(known)
    near = difflib.get_close_matches(str(name), names, n=1)
    if near:
        return f"Did you mean {near[0]!r}?"
    return f"Choose from: {', '.join(names)}." if names else "There are none."


def brief(value: object) -> str:
    """A value as it should appear in a message."""
    shape = getattr(value, "shape", ())
    text = f"an array of shape {shape}" if shape else repr(value)
    return text if len(text) <= 80 else text[:77] + "..."


def choice(name: str, value: Any, known: Collection[str]) -> str:
    if not isinstance(value, str) or value not in known:
        wanted = ", ".join(map(repr, known))
        raise ValueError(f"{name} must be one of {wanted}, not {brief(value)}")
    return str(value)


def number(name: str, value: Any, low: float = -math.inf, high: float = math.inf) -> float:
    """`value` as a float within [low, high] that float32 can hold."""
    if type(value) in (float, int) and low <= value <= high and -3.4e38 < value < 3.4e38:
        return float(value)
    if getattr(value, "shape", None) == ():
        value = value.item()
    if not isinstance(value, (float, int, numbers.Real)):
        raise TypeError(f"{name} must be a number, not {brief(value)}")
    if not -3.4e38 < cast("float", value) < 3.4e38:
        raise ValueError(f"{name} must be finite, not {brief(value)}")
    if not low <= float(value) <= high:
        wanted = f"at least {low:g}" if high == math.inf else f"from {low:g} to {high:g}"
        raise ValueError(f"{name} must be {wanted}, not {value!r}")
    return float(value)


def whole(name: str, value: Any, low: int, high: int) -> int:
    if isinstance(value, bool) or not isinstance(value, (int, numbers.Integral)):
        raise TypeError(f"{name} must be a whole number, not {brief(value)}")
    if not low <= int(value) <= high:
        raise ValueError(f"{name} must be from {low} to {high}, not {value}")
    return int(value)


def flag(name: str, value: Any) -> bool:
    if getattr(value, "shape", ()) != () or value not in (False, True):
        raise TypeError(f"{name} must be True or False, not {brief(value)}")
    return bool(value)


def numbers_of(name: str, value: Any, count: int) -> tuple[float, ...]:
    """`value` as `count` finite floats."""
    if isinstance(value, str) or not hasattr(value, "__len__") or getattr(value, "ndim", 1) != 1:
        raise TypeError(f"{name} must be {count} numbers, not {brief(value)}")
    if len(value) != count:
        raise ValueError(f"{name} must be {count} numbers, not {brief(value)}")
    return tuple([number(name, item) for item in value])


def is_gamma(color_space: str) -> bool:
    return choice("color_space", color_space, ("linear", "gamma")) == "gamma"
