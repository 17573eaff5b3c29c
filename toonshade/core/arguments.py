"""Converts the arguments that the C binding does not take as they are."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from toonshade import _toonshade
from toonshade.core.color import Color, refuse_ambiguous, to_color
from toonshade.core.compiler import Argument
from toonshade.core.errors import brief

# As arrays, Pillow images in these modes hold palette indices or numbers of another colour model.
_NOT_RGB_MODES = ("P", "PA", "CMYK", "YCbCr", "HSV", "LAB")


def color_kind(gamma: bool) -> int:
    return _toonshade.GAMMA_COLOR if gamma else _toonshade.LINEAR_COLOR


def is_lazy(value: Any) -> bool:
    """Whether `value` is a Dask array, found without importing Dask."""
    return hasattr(type(value), "__dask_graph__") and hasattr(value, "rechunk")


def real_array(name: str, value: Any) -> NDArray[Any]:
    """`value` as an array of real numbers, without a copy where it is one already."""
    if isinstance(value, bytes):  # NumPy takes this one buffer for text
        value = memoryview(value)
    elif hasattr(value, "getpalette") and value.mode in _NOT_RGB_MODES:
        value = value.convert("RGBA" if value.has_transparency_data else "RGB")
    try:
        array = np.asarray(value)
    except ValueError as error:
        raise ValueError(f"{name} is not a rectangular array: {error}") from None
    if array.dtype.kind not in "biuf":
        came = f"dtype {array.dtype}" if array.ndim else brief(value)
        raise TypeError(f"{name} must hold real numbers, not {came}")
    return array


def real_or_lazy(name: str, value: Any) -> Any:
    """As real_array, but a Dask array is left as it is."""
    return value if is_lazy(value) else real_array(name, value)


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
    """Runs `shader` on any values. With a Dask array among them the result is a Dask array too,
    unless `out` asks for it now."""
    if any(map(is_lazy, values)):
        from toonshade.core import lazy

        if out is None:
            return lazy.map_shader(shader, arguments, values, keepdims)
        values = lazy.computed_for(out, values)
    converted = tuple(map(convert, arguments, values))
    return shader.run(converted, out, keepdims, True, pixels_allowed)
