"""Splits a look between the vertices and the pixels."""

from collections.abc import Sequence

from toonshade.core.graph import Value, apply, input_node
from toonshade.core.rewrite import inline, rewrite, walk

_PER_VERTEX = {"normal", "view", "position", "tangent", "front_facing"}
_UNIFORM = {"light", "light_color", "ambient", "time", "forward", "right", "up"}
_ANYWHERE, _VERTEX, _PIXEL = range(3)


def split_per_vertex(roots: Sequence[Value]) -> tuple[list[Value], list[Value]]:
    """Moves to the vertices whatever does not depend on paint, UVs, textures or shadow.

    Returns the roots as they are left for the pixels, and the values to interpolate for them, which
    they read as the inputs "varying0", "varying1" and so on.
    """
    stages: dict[Value, int] = {}

    def stage(value: Value) -> int:
        if value.op == "input":
            return (
                _VERTEX
                if value.attr in _PER_VERTEX
                else _ANYWHERE
                if value.attr in _UNIFORM
                else _PIXEL
            )
        inner = max([stages[arg] for arg in value.args], default=_ANYWHERE)
        return _PIXEL if value.op == "sample" else inner

    def needs_splitting(value: Value) -> bool:
        if value.op != "call" or stages[value] != _PIXEL:
            return False
        return any(stages[arg] == _VERTEX for arg in value.args)

    roots = list(roots)
    for value in walk(roots):
        stages[value] = stage(value)
    if any(map(needs_splitting, stages)):  # a term with a foot in each: look inside the terms
        return split_per_vertex(inline(roots))

    handed = [*[arg for value in stages if stages[value] == _PIXEL for arg in value.args], *roots]
    varyings = list(dict.fromkeys(value for value in handed if stages[value] == _VERTEX))
    inputs = {value: input_node(f"varying{i}", value.width) for i, value in enumerate(varyings)}
    replacements = {v: apply("normalize", x) if v.unit else x for v, x in inputs.items()}
    originals = iter(walk(roots))  # rewrite visits them in this very order
    return rewrite(roots, lambda _: replacements.get(next(originals))), varyings
