"""The programs that the rasterizer runs: a part's paint, spliced in before its look."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from toonshade import _toonshade
from toonshade.core.compiler import Program, compile_graph
from toonshade.core.graph import Value, apply, as_value, input_node, parameter_node, vector
from toonshade.core.rewrite import inline, rewrite, substitute
from toonshade.materials.blending import blend, survives
from toonshade.materials.look import Material
from toonshade.materials.options import Options
from toonshade.materials.paint import PREFIX, Paint
from toonshade.materials.per_vertex import split_per_vertex
from toonshade.materials.surface import FIELDS
from toonshade.materials.tracer import Trace
from toonshade.scene.footprints import with_footprints
from toonshade.terms.basic import dot
from toonshade.values.outline import Outline

OUTLINE_COLOR, OUTLINE_WIDTH = "outline:color", "outline:width"
_CASTING_ALPHA = 0.5  # a half-clear surface casts a shadow, and is in rasterize's buffers

_VARYINGS = [(f"varyings{i}", 4) for i in range(_toonshade.MAX_VARYINGS // 4)]
_ARGUMENTS = [(*field, _toonshade.NUMBER) for field in (*_toonshade.SURFACE_INPUTS, *_VARYINGS)]
_RAW = {name: input_node(name, width) for name, width, _ in _ARGUMENTS}


class Recipe(NamedTuple):
    """All that decides the graphs of one way of drawing a part."""

    look: Material
    paint: Paint
    options: Options
    gamma: bool
    has_colors: bool  # the mesh has vertex colours
    hull: Outline | None = None  # this is the outline's pass
    fields: tuple[str, ...] = ()  # these go to buffers, in place of the look's colours

    def blends(self) -> list[str | None]:
        """One for each layer that reaches the rasterizer. Layers over an opaque one merge."""
        if self.fields or not self.options.blended:
            return ["opaque"]
        if self.hull and self.hull.color is not None:
            return ["alpha" if self.options.blend == "alpha" else "opaque"]
        return [self.options.blend, *[layer.options.blend for layer in self.look.layers[1:]]]

    def solid(self) -> bool:
        """Whether the paint's texture has no alpha to read."""
        return self.paint.texture is None or self.paint.texture.lowest_alpha() == 1

    def structure(self) -> tuple[Any, ...]:
        hull, options = self.hull, self.options
        width_map = hull and hull.width_map and hull.width_map.switch()
        return (
            (self.look.structure(), tuple(layer.options.blend for layer in self.look.layers)),
            (self.paint.structure(), self.solid(), self.gamma, self.has_colors, self.fields),
            (options.blend, options.alpha_cutoff, options.per_vertex),
            hull and (hull.color is None, hull.channel, width_map),
        )


class Programs(NamedTuple):
    pixels: Program
    vertices: Program | None
    width: Program | None


def _surface(recipe: Recipe, paint_uv: Value | None, at_vertices: bool = False) -> dict[str, Value]:
    """Each field of the surface, from the rasterizer's raw inputs."""
    fields = {name: _RAW[name] for name in (*FIELDS, "depth", "object_id") if name in _RAW}
    fields["tangent"] = _RAW["tangent"].xyz
    if not recipe.has_colors:
        fields["vertex_color"] = as_value((1, 1, 1, 1))
    for name, field in FIELDS.items():
        if field.unit:
            fields[name] = apply("normalize", fields[name])
    normal, tangent = fields["normal"], _RAW["tangent"].xyz
    fields["tangent"] = apply("normalize", tangent - dot(tangent, normal) * normal)
    if not at_vertices:
        uv = fields["uv"] if paint_uv is None else paint_uv
        uv2 = substitute([uv], {"uv": fields["uv2"]})[0]
        color = fields["vertex_color"]
        fields.update(recipe.paint.fields(recipe.gamma, uv, uv2, color, normal, _RAW["tangent"]))
        if recipe.solid():
            fields["alpha"] = rewrite([fields["alpha"]], _without_texture_alpha)[0]
    fields["normal"] = fields["normal"] * (2 * fields["front_facing"] - 1)
    return fields


def _without_texture_alpha(value: Value) -> Value | None:
    is_paint = value.op == "sample" and value.attr == PREFIX + "texture"
    return as_value((1, 1, 1, 1)) if is_paint else None


def _colors(recipe: Recipe, traces: Sequence[Trace]) -> list[Value]:
    if recipe.fields:
        return [
            input_node(name, FIELDS[name].width if name in FIELDS else 1) for name in recipe.fields
        ]
    if recipe.hull and recipe.hull.color is not None:
        return [parameter_node(OUTLINE_COLOR, 3), traces[0].alpha]
    if recipe.options.blended:
        return [trace.rgba for trace in traces]
    color: Any = 0
    for layer, trace in zip(recipe.look.layers, traces, strict=True):
        color, _ = blend(layer.options.blend, trace, color, None)
    return [as_value(color), as_value(1)]


def _compile(
    roots: Sequence[Value], finish: Callable[[list[Value]], list[Value]] = list
) -> Program:
    return compile_graph(finish(inline(roots)), _ARGUMENTS)


def _unpack_varyings(varyings: Sequence[Value], look: Material) -> dict[str, Value]:
    needed = sum(value.width for value in varyings)
    if needed > _toonshade.MAX_VARYINGS:
        raise ValueError(
            f"with per_vertex=True, {look.name} passes {needed} numbers from the vertices to the "
            f"pixels, which is past the limit of {_toonshade.MAX_VARYINGS}"
        )
    scalars = (scalar for name, _ in _VARYINGS for scalar in _RAW[name])
    return {
        f"varying{i}": vector([next(scalars) for _ in range(value.width)])
        for i, value in enumerate(varyings)
    }


def build(recipe: Recipe) -> Programs:
    options, hull = recipe.options, recipe.hull
    traces = recipe.look.traces(recipe.gamma, outline=bool(hull and hull.color is None))
    present = survives(traces, options)
    casts = present = as_value(1 if present is None else present)
    if options.blend == "alpha":
        casts = as_value(np.minimum(present, traces[0].alpha >= _CASTING_ALPHA))
    roots = [casts if recipe.fields else present, casts, *_colors(recipe, traces)]

    fields = _surface(recipe, traces[0].paint_uv)
    vertices = width = None
    if options.per_vertex and not recipe.fields:
        roots, varyings = split_per_vertex(roots)
        fields.update(_unpack_varyings(varyings, recipe.look))
        if varyings:
            vertices = _compile(substitute(varyings, _surface(recipe, None, at_vertices=True)))
    if hull and hull.width_map:
        uv = _RAW["uv2" if hull.width_map.uv_set else "uv"]
        width = _compile([getattr(hull.width_map.trace(OUTLINE_WIDTH, uv, False), hull.channel)])
    return Programs(_compile(substitute(roots, fields), with_footprints), vertices, width)
