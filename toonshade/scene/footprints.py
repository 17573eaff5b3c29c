"""Gives texture look-ups the change of their coordinates per pixel, which chooses the mip level."""

from collections.abc import Sequence
from typing import Any

from toonshade.core.graph import Value, input_node, node, spread, swizzle, vector
from toonshade.core.rewrite import rewrite

_Slopes = dict[Value, Any]


def _slope(value: Value, known: _Slopes, axis: str) -> Any:
    """The derivative along an axis of the screen, or None for zero. It follows the UVs through the
    ops that move, turn and tile them. Anything else counts as constant."""
    if value.op == "input":
        return input_node(f"{value.attr}_{axis}", 2) if value.attr in ("uv", "uv2") else None
    if all(known.get(arg) is None for arg in value.args):
        return None
    slopes = [
        spread(vector([0]), arg.width) if known.get(arg) is None else known[arg]
        for arg in value.args
    ]
    if value.op == "swizzle":
        return swizzle(slopes[0], value.attr)
    if value.op == "vector":
        return vector(slopes)
    if value.op in ("add", "subtract", "negative"):
        return node(value.op, tuple(slopes), value.width)
    if value.op in ("frac", "mod", "absolute", "saturate"):
        return spread(slopes[0], value.width)
    if value.op == "multiply":
        a, b = value.args
        return slopes[0] * b if known.get(b) is None else slopes[1] * a + slopes[0] * b
    if value.op == "divide":
        return slopes[0] / value.args[1]
    if value.op == "where":
        return node("where", (value.args[0], slopes[1], slopes[2]), value.width)
    return None


def with_footprints(roots: Sequence[Value]) -> list[Value]:
    """`roots` must have their calls inlined."""
    slopes: dict[str, _Slopes] = {"dx": {}, "dy": {}}

    def visit(value: Value) -> Value | None:
        if value.op == "sample":
            footprint: list[Any] = [known.get(value.args[0]) for known in slopes.values()]
            if footprint[0] is not None:
                return node("sample", (value.args[0], *footprint), 4, value.attr)
        for axis, known in slopes.items():
            known[value] = _slope(value, known, axis)
        return None

    return rewrite(roots, visit)
