"""Traced values: the nodes of a formula's graph, and the operators that build it.

A node has an `op`, its `args`, a `width` of 1 to 4 and an `attr`. Equal nodes are one object.

    op                     attr
    constant               a tuple of floats
    input                  the name of a surface field or of a term's argument
    parameter              the name of a uniform
    swizzle                a tuple of component indices
    vector                 none: joins its arguments
    probe                  the name given to its one argument
    call                   the Function of a named term
    piecewise, sample      the name of a parameter, or the Ramp, Curve or Texture itself
    COMPONENTWISE ops      none: arguments of width 1 spread over the others
    KERNELS                none: arguments have the listed widths
"""

from __future__ import annotations

import numbers
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np

from toonshade.core.color import Color
from toonshade.core.errors import brief
from toonshade.core.tracing import current_trace, tracing_in_gamma

COMPONENTWISE = {
    **dict.fromkeys(("negative", "absolute", "sign", "saturate", "floor", "ceil", "round"), 1),
    **dict.fromkeys(("frac", "sqrt", "exp", "log", "sin", "cos", "arccos"), 1),
    **dict.fromkeys(("srgb_to_linear", "linear_to_srgb"), 1),
    **dict.fromkeys(("add", "subtract", "multiply", "divide", "minimum", "maximum", "mod"), 2),
    **dict.fromkeys(("power", "arctan2", "less", "less_equal", "equal", "not_equal"), 2),
    **dict.fromkeys(("where", "lerp", "smoothstep"), 3),
}
"""The number of arguments of each op that works on one component at a time."""

KERNELS = {
    "normalize": ((3,), 3),
    "length": ((3,), 1),
    "dot": ((3, 3), 1),
    "cosine": ((3, 3), 1),
    "half_vector": ((3, 3), 3),  # light, view
    "ndoth": ((3, 3, 3), 1),  # normal, light, view
    "specular": ((1, 1), 1),  # cosine, exponent
    "highlight": ((3, 3, 3, 1, 1), 1),  # normal, light, view, lit, exponent
    "rim": ((1, 1, 1, 1, 1), 1),  # ndotl, ndotv, threshold, low edge, high edge
    "fresnel": ((1, 1, 1), 1),  # ndotv, f0, power
    "hsv_to_rgb": ((3,), 3),
    "laser": ((1, 1, 1, 1, 1, 1), 3),  # ndotv, power, bias, scale, saturation, value
}
"""The widths of each kernel's arguments, and of its result."""


@dataclass(frozen=True, eq=False)
class Function:
    """A named term at fixed widths: `result` is a graph over the `input` nodes in `inputs`."""

    name: str
    inputs: tuple[Value, ...]
    result: Value
    ops: int = 1  # what each call counts towards a formula's limit


def _operator(op: str, swap: bool = False) -> Callable[[Value, Any], Value]:
    return lambda a, b: apply(op, b, a) if swap else apply(op, a, b)


class Value:
    """A number or a vector, for every pixel, while a look is traced. It behaves as in HLSL."""

    __slots__ = ("__weakref__", "args", "attr", "op", "unit", "width")
    op: str
    args: tuple[Value, ...]
    width: int
    attr: Any
    unit: bool  # known to be of length 1 or 0

    __add__, __radd__ = _operator("add"), _operator("add", swap=True)
    __sub__, __rsub__ = _operator("subtract"), _operator("subtract", swap=True)
    __mul__, __rmul__ = _operator("multiply"), _operator("multiply", swap=True)
    __truediv__, __rtruediv__ = _operator("divide"), _operator("divide", swap=True)
    __mod__, __rmod__ = _operator("mod"), _operator("mod", swap=True)
    __lt__, __gt__ = _operator("less"), _operator("less", swap=True)
    __le__, __ge__ = _operator("less_equal"), _operator("less_equal", swap=True)
    __eq__, __ne__ = _operator("equal"), _operator("not_equal")  # type: ignore[assignment]
    __and__ = __rand__ = _operator("minimum")
    __or__ = __ror__ = _operator("maximum")
    __xor__ = __rxor__ = _operator("not_equal")
    __hash__ = object.__hash__

    def __pow__(self, exponent: Any) -> Value:
        return power(self, exponent)

    def __rpow__(self, base: Any) -> Value:
        return power(base, self)

    def __floordiv__(self, other: Any) -> Value:
        return apply("floor", self / other)

    def __rfloordiv__(self, other: Any) -> Value:
        return apply("floor", other / self)

    def __neg__(self) -> Value:
        return node("negative", (self,), self.width, unit=self.unit)

    def __pos__(self) -> Value:
        return self

    def __abs__(self) -> Value:
        return apply("absolute", self)

    def __invert__(self) -> Value:
        return apply("equal", self, 0)

    def __round__(self, decimals: int = 0) -> Value:
        return (
            apply("round", self * 10.0**decimals) / 10.0**decimals
            if decimals
            else apply("round", self)
        )

    def __bool__(self) -> NoReturn:
        raise TypeError(
            "this value differs from pixel to pixel or with a slider, so `if`, `and`, `or`, `not`, "
            "min() and max() cannot decide on it. Use np.where(condition, a, b), & and |, "
            "np.minimum or np.maximum; or make it a bool parameter, which is a switch"
        )

    def __float__(self) -> NoReturn:
        raise TypeError(
            "this value differs from pixel to pixel or with a slider, so it cannot become a Python "
            "number. Use NumPy's functions, such as np.sin, in place of the math module's"
        )

    def __index__(self) -> NoReturn:
        raise TypeError(
            "this value differs from pixel to pixel or with a slider, so it cannot be a count or "
            "an index. Write the number in the look itself, or round with np.floor"
        )

    def __matmul__(self, other: Any) -> Value:
        return _call_numpy("matmul", (), {})

    __rmatmul__ = __matmul__

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NoReturn:
        raise TypeError("a traced value cannot go into an array. Use ts.vec2, ts.vec3 or ts.vec4")

    def __getattr__(self, name: str) -> Value:
        letters = next((kind for kind in ("xyzw", "rgba") if set(name) <= set(kind)), None)
        if letters is None or not 1 <= len(name) <= 4:
            raise AttributeError(f"a traced value has no .{name}: it has .x, .rgb and the like")
        indices = [letters.index(letter) for letter in name]
        if max(indices) >= self.width:
            raise AttributeError(f"{describe(self)} has no .{letters[max(indices)]}")
        return swizzle(self, indices)

    def __getitem__(self, key: Any) -> Value:
        if isinstance(key, tuple) and len(key) == 2 and key[0] is Ellipsis:
            key = key[1]
        if key is None and self.width == 1:  # x[..., None], a habit from arrays
            return self
        if not isinstance(key, (slice, numbers.Integral)):
            raise TypeError(f"a traced value takes a whole number or a slice, not {brief(key)}")
        indices = range(self.width)
        picked = indices[key] if isinstance(key, slice) else indices[int(key) :][:1]
        if not picked or (not isinstance(key, slice) and int(key) < -self.width):
            raise IndexError(f"{describe(self)} has no [{key}]")
        return swizzle(self, picked)

    def __setitem__(self, key: Any, value: Any) -> NoReturn:
        raise TypeError("a traced value cannot be changed. Use np.where, or ts.vec3(...)")

    def __setattr__(self, name: str, value: Any) -> NoReturn:
        self[name] = value

    def __iter__(self) -> Iterator[Value]:
        return (swizzle(self, [index]) for index in range(self.width))

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *args: Any, **options: Any) -> Value:
        name = ufunc.__name__ if method == "__call__" else f"{ufunc.__name__}.{method}"
        return _call_numpy(name, args, options)

    def __array_function__(self, function: Any, types: Any, args: Any, options: Any) -> Value:
        return _call_numpy(function.__name__, args, options)

    def __repr__(self) -> str:
        return f"<traced: {describe(self)}>"


_nodes: weakref.WeakValueDictionary[Any, Value] = weakref.WeakValueDictionary()


def node(
    op: str, args: tuple[Value, ...], width: int, attr: Any = None, unit: bool = False
) -> Value:
    if args and op != "swizzle" and (state := current_trace.get()):
        state.count(attr.ops if op == "call" else 1)
    key = (op, width, unit, attr if isinstance(attr, (str, tuple)) else id(attr), *map(id, args))
    value = _nodes.get(key)
    if value is None:
        value = Value()
        for slot, item in zip(_FIELDS, (op, args, width, attr, unit), strict=True):
            slot.__set__(value, item)
        _nodes[key] = value
    return value


_FIELDS = [vars(Value)[name] for name in ("op", "args", "width", "attr", "unit")]


def input_node(name: str, width: int, unit: bool = False) -> Value:
    return node("input", (), width, name, unit)


def parameter_node(name: str, width: int) -> Value:
    return node("parameter", (), width, name)


def describe(value: Value) -> str:
    return "a scalar" if value.width == 1 else f"a vector of {value.width}"


def as_value(item: Any) -> Value:
    """A traced value, or a constant from a number, a colour, or a short sequence."""
    if isinstance(item, Value):
        return item
    if isinstance(item, (float, int, numbers.Real, np.bool_)):
        return node("constant", (), 1, (float(item) + 0.0,))
    if isinstance(item, (str, Color)) or _is_pixel(item):
        return node("constant", (), 3, Color(item).bind(tracing_in_gamma()))
    if isinstance(item, np.ndarray) and item.dtype.kind in "bif" and item.size <= 4:
        return as_value(item.tolist())
    if isinstance(item, (tuple, list)) and 1 <= len(item) <= 4:
        value = vector(item)
        if is_whole_triple(item) and (state := current_trace.get()):
            state.whole_triples[value] = item
        return value
    if isinstance(item, (np.ndarray, tuple, list)):
        hint = "Pass per-pixel data as a ts.Texture, or through the surface, such as s.albedo"
    elif callable(item):
        hint = "A ramp, curve or texture must be called, as in ramp(x) or texture(s.uv)"
    else:
        hint = "It takes numbers, colours and vectors of up to 4"
    raise TypeError(f"a formula cannot compute with {brief(item)}. {hint}")


def _is_pixel(item: Any) -> bool:
    return isinstance(item, np.ndarray) and item.dtype.kind == "u" and item.shape == (3,)


def is_whole_triple(item: Any) -> bool:
    """Three ints, which as a colour might be meant as bytes."""
    return isinstance(item, (tuple, list)) and [type(part) for part in item] == [int] * 3


def vector(items: Iterable[Any]) -> Value:
    parts = tuple(as_value(item) for item in items)
    width = sum(part.width for part in parts)
    if width > 4:
        raise ValueError(f"a vector has at most 4 components, not {width}")
    if all(part.op == "constant" for part in parts):
        return node("constant", (), width, tuple(x for part in parts for x in part.attr))
    return parts[0] if len(parts) == 1 else node("vector", parts, width)


def swizzle(value: Value, indices: Sequence[int]) -> Value:
    if tuple(indices) == tuple(range(value.width)):
        return value
    if value.op == "constant":
        return vector(value.attr[index] for index in indices)
    if value.op == "swizzle":
        return swizzle(value.args[0], [value.attr[index] for index in indices])
    if value.op == "vector":  # taking a part back out must not depend on the other parts
        sources = [(part, k) for part in value.args for k in range(part.width)]
        part = sources[indices[0]][0]
        if all(sources[index][0] is part for index in indices):
            return swizzle(part, [sources[index][1] for index in indices])
    return node("swizzle", (value,), len(indices), tuple(indices))


def spread(value: Value, width: int) -> Value:
    """A scalar repeated to `width`. A vector is returned as it is."""
    return swizzle(value, [0] * width) if value.width == 1 else value


def apply(op: str, *items: Any) -> Value:
    """A componentwise op or a kernel."""
    args = tuple([as_value(item) for item in items])
    if op in KERNELS:
        if op == "normalize" and args[0].unit:
            return args[0]
        return node(op, args, KERNELS[op][1], unit=op in ("normalize", "half_vector"))
    widths = sorted({arg.width for arg in args} - {1})
    if len(widths) > 1:
        raise ValueError(
            f"cannot combine a vector of {widths[0]} with a vector of {widths[1]} in {op}. "
            "Take the components you mean, as with .rgb or .xy"
        )
    return node(op, args, widths[0] if widths else 1)


def power(base: Any, exponent: Any) -> Value:
    """A constant whole exponent multiplies, and so keeps signs. Any other takes max(base, 0)."""
    x, y = as_value(base), as_value(exponent)
    if y.op == "constant" and y.width > 1 and x.width in (1, y.width):
        x = spread(x, y.width)
        return power(x, y.x) if len(set(y.attr)) == 1 else vector(map(power, x, y))
    if y.op != "constant" or y.width > 1 or not y.attr[0].is_integer():
        return apply("power", x, y)
    if y.attr[0] <= 0:
        return 1 / power(x, -y.attr[0]) if y.attr[0] else spread(as_value(1), x.width)
    result = x
    for bit in bin(int(y.attr[0]))[3:]:
        result = result * result * x if bit == "1" else result * result
    return result


def _call_numpy(name: str, args: Sequence[Any], options: dict[str, Any]) -> Value:
    from toonshade.core.numpy_functions import call

    return call(name, args, options)
