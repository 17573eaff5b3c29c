"""The two shading languages, and the one spelling of each op.

Spellings are written in HLSL. GLSL differs from them only in some words.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from toonshade.core.graph import Value, apply, node, vector

_LINE, _GAP = 100, re.compile(r"(?<=,) | (?=[-+?:] |([*/] ))")

INFIX = {"add": "+", "subtract": "-", "multiply": "*", "divide": "/"}

COMPARISONS = {
    "less": ("<", "lessThan"),
    "less_equal": ("<=", "lessThanEqual"),
    "equal": ("==", "equal"),
    "not_equal": ("!=", "notEqual"),
}
"""Each operator, and the function that GLSL has in its place for vectors."""

CALLS = {
    **{op: op for op in ("sign", "saturate", "floor", "ceil", "round", "frac", "sqrt", "exp")},
    **{op: op for op in ("log", "sin", "cos", "lerp", "length", "dot")},
    "absolute": "abs",
    "arccos": "acos",
    "minimum": "min",
    "maximum": "max",
    "power": "ts_pow",
    "mod": "ts_mod",
    "arctan2": "ts_atan2",
    "smoothstep": "ts_smoothstep",
    "where": "ts_select",
    "normalize": "ts_normalize",
    "half_vector": "ts_bisector",
    "hsv_to_rgb": "ts_hsv_to_rgb",
    "srgb_to_linear": "ts_srgb_to_linear",
    "linear_to_srgb": "ts_linear_to_srgb",
    "clamp": "clamp",
}
"""The function of each op: a built-in, or one from helpers.hlsl."""


def _cosine(a: Value, b: Value) -> Value:
    return apply("clamp", apply("dot", a, b), -1, 1)


def _ndoth(normal: Value, light: Value, view: Value) -> Value:
    return _cosine(normal, apply("half_vector", light, view))


def _grazing(ndotv: Value, power: Value) -> Value:
    return apply("power", 1 - apply("saturate", ndotv), power)


KERNEL_FORMULAS: dict[str, Callable[..., Value]] = {
    "cosine": _cosine,
    "ndoth": _ndoth,
    "specular": lambda x, power: apply("power", x, power),
    "highlight": lambda normal, light, view, lit, power: apply(
        "smoothstep", 0.005, 0.01, apply("power", _ndoth(normal, light, view) * lit, power)
    ),
    "rim": lambda ndotl, ndotv, threshold, low, high: apply(
        "smoothstep", low, high, (1 - ndotv) * apply("power", ndotl, threshold)
    ),
    "fresnel": lambda ndotv, f0, power: apply("lerp", f0, 1, _grazing(ndotv, power)),
    "laser": lambda ndotv, power, bias, scale, saturation, value: apply(
        "hsv_to_rgb", vector([(_grazing(ndotv, power) + bias) * scale, saturation, value])
    ),
}
"""The kernels that are spelled through other ops."""


def lower(value: Value) -> Value | None:
    """For rewrite(): a node in the form in which a shader has it."""
    if value.op in KERNEL_FORMULAS:
        return KERNEL_FORMULAS[value.op](*value.args)
    if value.op == "length" and value.args[0].op == "vector":  # a vector of 2 comes padded
        *parts, last = value.args[0].args
        if last.op == "constant" and last.attr == (0,):
            return node("length", (vector(parts),), 1)
    return None


_GLSL_WORDS = {
    **{f"float{width}": f"vec{width}" for width in (2, 3, 4)},
    "lerp": "mix",
    "frac": "fract",
    "round": "roundEven",
    "atan2": "atan",
    "asfloat": "uintBitsToFloat",
    "static const": "const",
}
_GLSL_PATTERN = re.compile(rf"\b({'|'.join(_GLSL_WORDS)})\b")


class Language(NamedTuple):
    name: str

    def spell(self, hlsl: str) -> str:
        if self == HLSL:
            return hlsl
        return _GLSL_PATTERN.sub(lambda match: _GLSL_WORDS[match[0]], hlsl)

    def type(self, width: int) -> str:
        return self.spell(f"float{width}") if width > 1 else "float"

    def join(self, parts: Iterable[str], width: int) -> str:
        return f"{self.type(width)}({', '.join(parts)})"

    def literal(self, numbers: Sequence[float]) -> str:
        """Numbers with the fewest digits that give the same float32."""
        with np.errstate(over="ignore"):
            rounded = np.array(numbers, np.float32)
        parts = [
            str(x) if np.isfinite(x) else self.spell(f"asfloat({int(x.view(np.uint32)):#x}u)")
            for x in rounded
        ]
        if len(parts) == 1:
            return parts[0]
        return self.join(parts[:1] if self == GLSL and len(set(parts)) == 1 else parts, len(parts))


GLSL, HLSL = Language("GLSL"), Language("HLSL")


def template(name: str) -> str:
    """The text of a file in this package."""
    return files("toonshade.export").joinpath(name).read_text("utf-8")


@cache
def helpers() -> dict[str, str]:
    """The HLSL of each helper function, by name."""
    blocks = template("helpers.hlsl").strip().split("\n\n")
    return {re.findall(r"ts_\w+", block)[0]: block for block in blocks}


def indented(lines: Iterable[str]) -> list[str]:
    return [f"    {line}" if line else "" for line in lines]


def wrapped(line: str) -> list[str]:
    """A long line, broken after commas or before operators, in as few parentheses as can be."""
    lines, indent = [], " " * (len(line) - len(line.lstrip()) + 4)
    while len(line) > _LINE and (gaps := list(_GAP.finditer(line, _LINE // 3, _LINE))):
        ranks = [
            (line.count(")", 0, x.end()) - line.count("(", 0, x.end()), not x[1]) for x in gaps
        ]
        end = max(zip(ranks, (gap.end() for gap in gaps), strict=True))[1]
        lines.append(line[: end - 1])
        line = indent + line[end:]
    return [*lines, line]


def braced(head: str, body: Iterable[str], end: str = "") -> list[str]:
    return [head, "{", *indented(body), "}" + end]
