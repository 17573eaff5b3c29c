"""The NumPy functions that work on traced values, by name."""

import math
import operator
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from toonshade.core.graph import COMPONENTWISE, Value, apply, as_value, power


def _clip(
    a: Any, a_min: Any = None, a_max: Any = None, *, min: Any = None, max: Any = None
) -> Value:
    low, high = min if a_min is None else a_min, max if a_max is None else a_max
    value = as_value(a)
    if low is not None and high is not None and as_value(low) is _ZERO and as_value(high) is _ONE:
        return apply("saturate", value)
    value = value if low is None else apply("maximum", value, low)
    return value if high is None else apply("minimum", value, high)


def _where(condition: Any, *choices: Any) -> Value:
    if len(choices) != 2:
        raise TypeError("in a look, np.where takes a condition and two values")
    return apply("where", condition, *choices)


def _on_values(function: Callable[..., Any]) -> Callable[..., Value]:
    return lambda *args: function(*map(as_value, args))


_ZERO, _ONE = as_value(0), as_value(1)

FUNCTIONS: dict[str, Callable[..., Value]] = {
    **{op: partial(apply, op) for op in COMPONENTWISE},
    "where": _where,
    "clip": _clip,
    "power": power,
    "round": lambda a, decimals=0: round(a, decimals),
    "around": lambda a, decimals=0: round(a, decimals),
    "rint": partial(apply, "round"),
    "fabs": partial(apply, "absolute"),
    "remainder": partial(apply, "mod"),
    "floor_divide": _on_values(operator.floordiv),
    "greater": _on_values(operator.gt),
    "greater_equal": _on_values(operator.ge),
    "bitwise_and": _on_values(operator.and_),
    "bitwise_or": _on_values(operator.or_),
    "logical_and": _on_values(lambda a, b: (a != 0) & (b != 0)),
    "logical_or": _on_values(lambda a, b: (a != 0) | (b != 0)),
    "logical_not": operator.invert,
    "invert": operator.invert,
    "positive": operator.pos,
    "square": lambda x: x * x,
    "reciprocal": lambda x: 1 / x,
    "exp2": lambda x: power(2, x),
    "log2": lambda x: apply("log", x) * 1.4426950408889634,
    "log10": lambda x: apply("log", x) * 0.4342944819032518,
    "hypot": _on_values(lambda x, y: apply("sqrt", x * x + y * y)),
    "tanh": lambda x: 1 - 2 / (apply("exp", 2 * apply("minimum", x, 20)) + 1),
    "tan": lambda x: apply("sin", x) / apply("cos", x),
    "arcsin": lambda x: apply("arctan2", x, apply("sqrt", (1 - x) * (1 + x))),
    "arctan": lambda x: apply("arctan2", x, 1),
    "radians": lambda x: x * (math.pi / 180),
    "deg2rad": lambda x: x * (math.pi / 180),
    "degrees": lambda x: x * (180 / math.pi),
    "rad2deg": lambda x: x * (180 / math.pi),
    "zeros_like": lambda x: power(x, 0) * 0,
    "ones_like": lambda x: power(x, 0),
}
for _ours in ("saturate", "frac", "lerp", "smoothstep", "srgb_to_linear", "linear_to_srgb"):
    del FUNCTIONS[_ours]

_INSTEAD = {
    **dict.fromkeys(("dot", "matmul", "inner", "vecdot", "einsum", "sum", "mean"), "ts.dot"),
    **dict.fromkeys(("stack", "hstack", "dstack", "concatenate"), "ts.vec2, ts.vec3 or ts.vec4"),
    **dict.fromkeys(("max", "amax", "fmax"), "np.maximum(a, b)"),
    **dict.fromkeys(("min", "amin", "fmin"), "np.minimum(a, b)"),
    **dict.fromkeys(("all", "any"), "& or | on the components"),
    **dict.fromkeys(("select", "choose", "piecewise"), "np.where"),
    "interp": "a ts.Curve or a ts.Ramp",
    "norm": "ts.length",
    "cross": "ts.cross",
    "fmod": "np.mod",
}
_USUAL = (
    "arithmetic and NumPy's where, clip, minimum, maximum, abs, sign, floor, ceil, round, mod, "
    "sqrt, power, exp, log, sin, cos, arccos and arctan2"
)
_KEYWORDS = {"a", "a_min", "a_max", "min", "max", "decimals"}


def call(name: str, args: Sequence[Any], options: dict[str, Any]) -> Value:
    """np.name(*args, **options), where an argument is a traced value."""
    if name not in FUNCTIONS:
        spelling = {"matmul": "@", "norm": "np.linalg.norm"}.get(name, f"np.{name}")
        raise TypeError(f"{spelling} cannot be used in a look. Use {_INSTEAD.get(name, _USUAL)}")
    for keyword in options.keys() - _KEYWORDS:
        hint = ": write x = x + y, not x += y, on arrays" if keyword == "out" else ""
        raise TypeError(f"np.{name} takes no {keyword}= in a look{hint}")
    return FUNCTIONS[name](*args, **options)
