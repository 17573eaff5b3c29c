"""The everyday functions of shader code."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from toonshade.core.graph import Value, apply, describe, spread, vector
from toonshade.core.term import Direction, Fraction, Mixable, Vector, helper, is_traced, term
from toonshade.core.tracing import current_trace


@helper
def saturate(x: Fraction) -> Any:
    """x kept within [0, 1]."""
    return apply("saturate", x)


@helper
def frac(x: Fraction) -> Any:
    """x - floor(x)."""
    return apply("frac", x)


@helper
def step(edge: Fraction, x: Fraction) -> Any:
    """1 where x >= edge, else 0."""
    return x >= edge


@helper
def smoothstep(edge0: Fraction, edge1: Fraction, x: Fraction) -> Any:
    """A cubic from 0 at edge0 to 1 at edge1. With equal edges it is step(edge0, x)."""
    return apply("smoothstep", edge0, edge1, x)


@helper
def lerp(a: Mixable, b: Mixable, t: Fraction) -> Any:
    """a + (b - a) * t. a and b may be colours."""
    return apply("lerp", a, b, t)


def _padded(v: Value) -> Value:
    return vector([v, *[0] * (3 - v.width)])


@helper
def dot(a: Vector, b: Vector) -> Any:
    """The dot product of vectors as they are."""
    if a.width != b.width:
        raise ValueError(f"dot() needs equal sizes, not {describe(a)} and {describe(b)}")
    if a.width == 3:
        return apply("dot", a, b)
    first, *others = a * b
    return sum(others, first)


@helper
def length(v: Vector) -> Any:
    """The length of vectors."""
    return apply("length", _padded(v)) if v.width <= 3 else length(vector([length(v.xyz), v.w]))


@term
def cross(a: Vector, b: Vector) -> Any:
    """The right-handed cross product."""
    return a.yzx * b.zxy - a.zxy * b.yzx


@helper
def reflect(incident: Vector, normal: Direction) -> Any:
    """`incident`, which points at the surface, mirrored about the normal, as in HLSL."""
    return incident + -2 * dot(incident, normal) * normal


@helper
def _unit(v: Direction) -> Any:
    return v


def normalize(v: Any, *, out: Any = None) -> Any:
    """Unit vectors, from vectors of any finite length. A zero vector stays zero."""
    if isinstance(v, Value) and v.width != 3:
        return _unit(_padded(v))[: v.width] if v.width < 3 else v / np.maximum(length(v), 1e-30)
    return _unit(v, out=out)


@helper
def _stack2(x: Fraction, y: Fraction) -> Any:
    return vector([x, y])


@helper
def _stack3(x: Fraction, y: Fraction, z: Fraction) -> Any:
    return vector([x, y, z])


@helper
def _stack4(x: Fraction, y: Fraction, z: Fraction, w: Fraction) -> Any:
    return vector([x, y, z, w])


def _join(width: int, parts: tuple[Any, ...], stack: Callable[..., Any]) -> Any:
    if parts and (current_trace.get() or any(map(is_traced, parts))):
        joined = spread(vector(parts), width)
        if joined.width != width:
            raise ValueError(f"vec{width}() needs {width} components, or 1, not {joined.width}")
        return joined
    if len(parts) not in (1, width):
        raise ValueError(
            f"outside a look, vec{width}() takes {width} arrays, or 1, not {len(parts)}"
        )
    return stack(*parts * (width // len(parts)))


def vec2(*parts: Any) -> Any:
    """A vector of 2 from scalars and vectors, or from one scalar repeated."""
    return _join(2, parts, _stack2)


def vec3(*parts: Any) -> Any:
    """A vector of 3 from scalars and vectors, or from one scalar repeated."""
    return _join(3, parts, _stack3)


def vec4(*parts: Any) -> Any:
    """A vector of 4 from scalars and vectors, or from one scalar repeated."""
    return _join(4, parts, _stack4)
