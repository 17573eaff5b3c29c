"""Runs a shader over Dask arrays: one fused task a chunk, with every check made at the call."""

from __future__ import annotations

import math
import pickle
from collections.abc import Sequence
from typing import Any

import dask.array as da
import numpy as np
from dask.base import compute, tokenize
from dask.delayed import delayed

from toonshade import _toonshade
from toonshade.core.arguments import convert, is_lazy, run_converted
from toonshade.core.compiler import Argument

Shape = tuple[Any, ...]  # a length that Dask does not know is NaN


class _Program:
    """A shader on its way to the workers. It travels as plain bytes, because Dask's own transport
    does not keep the alignment that its tables need."""

    def __init__(self, shader: _toonshade.Shader, arguments: Sequence[Argument]) -> None:
        self.shader, self.arguments = shader, arguments

    def __reduce__(self) -> tuple[Any, ...]:
        return _arrive, (_toonshade.OPS, pickle.dumps((self.shader, self.arguments), protocol=4))


def _arrive(ops: list[tuple[str, int, int]], payload: bytes) -> _Program:
    if ops != _toonshade.OPS:  # the same code would mean another formula
        raise RuntimeError("this worker and its client have different versions of toonshade")
    return _Program(*pickle.loads(payload))


def _run_chunk(program: _Program, *chunks: Any, axes: int, keepdims: bool) -> Any:
    """Gives every array `axes` leading axes, so that no thin chunk is taken for a column."""
    values = []
    for (_, width, _), chunk in zip(program.arguments, chunks, strict=True):
        value = chunk[0] if isinstance(chunk, list) else chunk  # the one chunk of components
        if isinstance(value, np.ndarray) and value.ndim > (width > 1):
            value = value[(None,) * (axes + (width > 1) - value.ndim)]
        values.append(value)
    return run_converted(program.shader, program.arguments, values, None, keepdims)


def _broadcast(*shapes: Shape) -> tuple[int, ...]:
    return np.broadcast_shapes(*map(_known, shapes))


def _known(shape: Shape) -> tuple[int, ...]:
    return tuple([1 if math.isnan(length) else length for length in shape])


def _is_column(shape: Shape, vectors: Shape) -> bool:
    """The rule of `broadcast` in csrc/python/call.c, for (H, W, 1) beside (H, W, 3)."""
    if not 0 < len(vectors) < len(shape) or shape[-1] != 1:
        return False
    pairs = zip(_known(shape)[-2::-1], vectors[::-1], strict=False)
    return all(own == other or 1 in (own, other) for own, other in pairs)


def _without_columns(values: list[Any], widths: list[int]) -> tuple[list[Any], int]:
    """The values as they broadcast, and the number of leading axes that they broadcast to."""
    pairs = list(zip(values, widths, strict=True))
    vectors = _broadcast(*[np.shape(value)[:-1] for value, width in pairs if width > 1])
    pairs = [(v[..., 0] if w == 1 and _is_column(v.shape, vectors) else v, w) for v, w in pairs]
    whole = _broadcast(vectors, *[value.shape for value, width in pairs if width == 1])
    return [value for value, _ in pairs], len(whole)


def _try_on_zeros(shader: _toonshade.Shader, values: list[Any], shapes: list[Shape]) -> Any:
    zeros = [
        np.broadcast_to(np.zeros((), getattr(value, "dtype", float)), _known(shape))
        for value, shape in zip(values, shapes, strict=True)
    ]
    return shader.run(tuple(zeros), None, True, True)


def _blockwise_pair(value: Any, width: int, position: int) -> tuple[Any, Any]:
    """An array and its indices: leading axes count back from -1, and components are one chunk."""
    leading = max(np.ndim(value) - (width > 1), 0)
    if not leading and not is_lazy(value):
        return value, None
    array = value if is_lazy(value) else da.from_array(value, chunks=-1)
    if leading == array.ndim:
        return array, tuple(range(-leading, 0))
    whole = array if array.numblocks[-1] == 1 else array.rechunk({leading: -1})
    return whole, (*range(-leading, 0), position + 1)


def map_shader(
    shader: _toonshade.Shader, arguments: Sequence[Argument], given: Sequence[Any], keepdims: bool
) -> Any:
    """The Dask array that `shader.run` would give for the computed values."""
    values = [v if is_lazy(v) else convert(a, v) for a, v in zip(arguments, given, strict=True)]
    widths, shapes = [width for _, width, _ in arguments], [np.shape(value) for value in values]
    try:
        one_pixel = [shape[-1:] * (width > 1) for shape, width in zip(shapes, widths, strict=True)]
        [channels] = _try_on_zeros(shader, values, one_pixel).shape
        values, axes = _without_columns(values, widths)
    except ValueError:
        _try_on_zeros(shader, values, shapes)  # fails at once, and names the real shapes
        raise
    program = _Program(shader, arguments)
    shared = delayed(program, name=f"shader-{tokenize(program.__reduce__()[1])}")
    new_axes = {0: channels} if channels > 1 or keepdims else {}
    pairs = map(_blockwise_pair, values, widths, range(len(values)))
    return da.blockwise(
        _run_chunk,
        (*range(-axes, 0), *new_axes),
        *(shared, None),
        *[item for pair in pairs for item in pair],
        new_axes=new_axes,
        token="toonshade",
        meta=np.empty((0,) * (axes + len(new_axes)), np.float32),
        axes=axes,
        keepdims=bool(keepdims),
    )


def computed_for(out: Any, values: Sequence[Any]) -> Sequence[Any]:
    """The values with their Dask arrays computed, all in one pass."""
    if not isinstance(out, np.ndarray):
        raise TypeError(f"out must be a NumPy array, not {type(out)}")
    return list(compute(*values, traverse=False))
