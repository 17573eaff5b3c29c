"""Converts the arguments that the C binding does not take as they are."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from toonshade import _toonshade
from toonshade.core.color import Color, refuse_ambiguous, to_color
from toonshade.core.compiler import Argument
from toonshade.core.errors import brief


def color_kind(gamma: bool) -> int:
    return _toonshade.GAMMA_COLOR if gamma else _toonshade.LINEAR_COLOR


def real_array(name: str, value: Any) -> NDArray[Any]:
    """`value` as an array of real numbers, without a copy where it is one already."""
    try:
        array = np.asarray(value)
    except ValueError as error:
        raise ValueError(f"{name} is not a rectangular array: {error}") from None
    if array.dtype.kind not in "biuf":
        came = f"dtype {array.dtype}" if array.ndim else brief(value)
        raise TypeError(f"{name} must hold real numbers, not {came}")
    return array


def convert(argument: Argument, value: Any) -> Any:
    name, _, kind = argument
    if kind < _toonshade.LINEAR_COLOR:
        return real_array(name, value)
    if isinstance(value, (str, Color)):
        return to_color(name, value).bind(kind == _toonshade.GAMMA_COLOR)
    array = real_array(name, value)
    refuse_ambiguous(name, array)
    return array


def run_converted(
    shader: _toonshade.Shader,
    arguments: Sequence[Argument],
    values: Sequence[Any],
    out: Any,
    keepdims: bool = False,
    pixels_allowed: bool = False,
) -> Any:
    converted = tuple(map(convert, arguments, values))
    return shader.run(converted, out, keepdims, True, pixels_allowed)
