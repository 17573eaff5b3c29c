"""The look's own functions in a Unity shader, with the part's paint spliced in."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from toonshade.core.graph import Value, apply, as_value, input_node, node, vector
from toonshade.core.rewrite import rewrite, substitute
from toonshade.export.language import HLSL, braced
from toonshade.export.names import Names
from toonshade.export.source import composite
from toonshade.export.tables import table_function
from toonshade.export.unity_project.drawing import (
    Colouring,
    Drawing,
    colourings,
    is_cut,
    outline_colouring,
)
from toonshade.export.unity_project.images import RAMP_WIDTH, RampPicture
from toonshade.export.unity_project.properties import OUTLINE_COLOR, OUTLINE_MAP, Properties, Slot
from toonshade.export.variables import name_of, named, named_traces, with_names
from toonshade.export.writer import Module, is_mipmapped
from toonshade.materials.look import Material
from toonshade.materials.parameters import traced
from toonshade.materials.per_vertex import split_per_vertex
from toonshade.materials.surface import FIELDS, Surface
from toonshade.materials.tracer import Trace
from toonshade.terms.basic import saturate
from toonshade.values.outline import Outline

_PAINTED = ("albedo", "alpha", "shade_color", "emission")

_SURFACE_FIELDS = {name: f.width for name, f in FIELDS.items() if name not in _PAINTED}
_SURFACE_FIELDS["tangent_sign"] = 1
_FREE_INTERPOLATORS = range(6, 14)


class _Pictured(NamedTuple):
    """The attr of a `piecewise` node that is a whole ramp, read from its picture."""

    key: str


class _Output(NamedTuple):
    signature: str
    result: Value
    paint_uv: Value | None


class Program(Module):
    """The functions for one setting of the switches, in one colour space.

    `formulas` has the layers of the look, then those of any other that colours its outline.
    """

    def __init__(
        self, drawing: Drawing, formulas: Material, properties: Properties, gamma: bool
    ) -> None:
        super().__init__(HLSL, gamma)
        self.look, self.paint, self.outline = drawing
        self.formulas, self.properties, self._in_vertex = formulas, properties, False
        self.helper("ts_normalize")
        outputs = self._outputs()
        results = rewrite([x.result for x in outputs], functools.partial(self._with_pictures, {}))
        if self.look.options.per_vertex:
            results = self._left_for_pixels(results)
        for output, result in zip(outputs, results, strict=True):
            self.add(output.signature, [self._painted(result, output.paint_uv)])
        if self.outline:
            self._add_width(self.outline)
        members = [f"{HLSL.type(width)} {name};" for name, width in _SURFACE_FIELDS.items()]
        members += ["PerVertex per_vertex;"] if self.look.options.per_vertex else []
        self.define("Surface", braced("struct Surface", members, ";"), depth=-1)

    def _outputs(self) -> list[_Output]:
        look, count = self.look, len(self.look.layers)
        traces = named_traces(self.formulas, self.gamma)[:count]
        passes, moved, outputs = colourings(look), traces[0].paint_uv, []
        if is_cut(look):
            alphas = dict.fromkeys(x.alpha for x in traces[: count if look.options.blended else 1])
            alpha = functools.reduce(functools.partial(apply, "maximum"), alphas)
            outputs.append(_Output("float toonshade_alpha(Surface s)", alpha, moved))
        drawn = traces if passes[1:] else [self._mixed(look.layers, traces)]
        outputs += [_colour(x, trace, moved) for x, trace in zip(passes, drawn, strict=True)]
        if self.outline and self.outline.color is None:
            first = count if self.formulas.layers[count:] else 0
            lines = named_traces(self.formulas, self.gamma, outline=True)[first:]
            if lines[1:] and look.options.blended:
                raise ValueError(f"the outline of {look.name}'s see-through layers needs a color")
            line = self._mixed(self.formulas.layers[first:], lines)
            outputs.append(_colour(outline_colouring(look), line, line.paint_uv))
        elif self.outline:
            line = traces[0]._replace(color=traced(OUTLINE_COLOR, self.outline.color, self.gamma))
            outputs.append(_colour(outline_colouring(look), line, moved))
        return outputs

    def _mixed(self, layers: Sequence[Material], traces: list[Trace]) -> Trace:
        if not traces[1:]:
            return traces[0]
        blends = [layer.options.blend for layer in layers]
        return traces[0]._replace(color=composite(blends, traces, as_value((0, 0, 0))))

    def _with_pictures(self, whole_ramps: dict[Value, Value], value: Value) -> Value | None:
        """A ramp's graph is its table, then a conversion of colours. Its picture has both."""
        if value.op == "piecewise" and self.properties.ramp(key := value.attr):
            whole = self.properties.values[key].trace(key, value.args[0], self.gamma)
            whole_ramps[whole] = node("piecewise", value.args, 3, _Pictured(key))
        return whole_ramps.get(value)

    def _left_for_pixels(self, results: list[Value]) -> list[Value]:
        """Defines what the vertices compute, and returns the rest."""
        results, varyings = split_per_vertex(results)
        if len(varyings) > len(_FREE_INTERPOLATORS):
            raise ValueError(
                f"with per_vertex=True, {self.look.name} passes {len(varyings)} values from the "
                f"vertices to the pixels, but Unity has room for {len(_FREE_INTERPOLATORS)}"
            )
        varyings, unique = varyings or [as_value(0)], Names()  # a struct cannot be empty
        names = [unique.claim(name_of(value) or "value") for value in varyings]
        members = [
            f"{HLSL.type(value.width)} {name} : TEXCOORD{index};"
            for value, name, index in zip(varyings, names, _FREE_INTERPOLATORS, strict=False)
        ]
        self.define("PerVertex", braced("struct PerVertex", members, ";"), depth=-2)

        def ending(*texts: str) -> list[str]:
            stores = [
                f"ts_result.{name} = {text};" for name, text in zip(names, texts, strict=True)
            ]
            return ["PerVertex ts_result;", *stores, "return ts_result;"]

        self.add("PerVertex toonshade_vertex(Surface s)", varyings, ending)
        handed = zip(varyings, names, strict=True)
        inputs = [input_node(f"per_vertex.{name}", value.width) for value, name in handed]
        return substitute(results, {f"varying{k}": value for k, value in enumerate(inputs)})

    def _painted(self, result: Value, moved: Value | None) -> Value:
        s = Surface(self.gamma)
        uv = s.uv if moved is None else moved
        uv2 = substitute([uv], {"uv": s.uv2})[0]
        # On a back face, the whole frame of the normal map turns over with the normal.
        tangent = vector([s.tangent, input_node("tangent_sign", 1)]) * (2 * s.front_facing - 1)
        inputs = uv, uv2, s.vertex_color, s.normal, named("tangent", tangent)
        formula = functools.partial(self.paint.fields, self.gamma, *inputs)
        fields = {name: named(name, value) for name, value in formula().items()}
        roots = with_names(list(fields.values()), formula)
        return substitute([result], dict(zip(fields, roots, strict=True)))[0]

    def _add_width(self, outline: Outline) -> None:
        scale: list[Any] = []
        if outline.width_map is not None:
            width_map = traced(OUTLINE_MAP, outline.width_map, self.gamma)
            uv = input_node("uv2" if width_map.uv_set else "uv", 2)
            scale = [np.maximum(getattr(width_map(uv), outline.channel), 0)]
        self._in_vertex = True
        self.add(
            "float toonshade_outline_width(Surface s)",
            scale,
            lambda *factors: [f"return {' * '.join(['_OutlineWidth', *factors])};"],
        )

    def parameter(self, value: Value) -> str:
        return self.properties.expression(value.attr)

    def look_up(self, value: Value, argument: str) -> str:
        key = value.attr
        if value.op == "sample":
            name, lines = self._reader(key, is_mipmapped(value) and not self._in_vertex)
        elif isinstance(key, _Pictured) and (picture := self.properties.ramp(key.key)):
            name, lines = _ramp_reader(self.properties.name(key.key), picture)
        else:
            name = f"Table{self.properties.name(key)}"
            lookup = self.properties.values[key] if isinstance(key, str) else key
            lines = table_function(name, lookup, value.width, self.gamma, HLSL)
        self.define(name, lines)
        return f"{name}({argument})"

    def _reader(self, key: Any, mipmapped: bool) -> tuple[str, list[str]]:
        texture = self.properties.texture(key)
        own, slot = texture.name, texture.value
        assert isinstance(slot, Slot)
        texel = f"{own}.Sample(sampler{own}, uv)"
        if not mipmapped:
            texel = f"{own}.SampleLevel(sampler{own}, uv, 0.0)"
        if slot.normal_map:
            texel = f"float4(UnpackNormal({texel}) * 0.5 + 0.5, 1.0)"
        elif slot.span != (0, 1):
            low, high = slot.span
            texel = f"{texel} * {HLSL.literal([high - low])} - {HLSL.literal([abs(low)])}"
        name = f"{'Read' if mipmapped else 'ReadSharp'}{own}"
        tiled = f"uv = float2(uv.x, 1.0 - uv.y) * {own}_ST.xy + {own}_ST.zw;"
        return name, braced(f"float4 {name}(float2 uv)", [tiled, f"return {texel};"])


def _colour(colouring: Colouring, trace: Trace, paint_uv: Value | None) -> _Output:
    color = saturate(trace.color) if colouring.blend == "screen" else trace.color
    alpha = saturate(trace.alpha) if colouring.blend == "alpha" else 1
    return _Output(f"float4 {colouring.function}(Surface s)", vector([color, alpha]), paint_uv)


def _ramp_reader(own: str, picture: RampPicture) -> tuple[str, list[str]]:
    body = ["float u = saturate(x);"]
    if picture.edges:
        body.append("// Nothing is filtered across a hard edge, so it stays exactly at its stop.")
    for numbers in picture.edges:
        edge, left, right = (HLSL.literal([number]) for number in numbers)
        body.append(f"u = x < {edge} ? min(u, {left}) : max(u, {right});")
    body += [
        f"float2 centre = float2((u * {RAMP_WIDTH - 1}.0 + 0.5) / {RAMP_WIDTH}.0, 0.5);",
        f"return {own}.SampleLevel(sampler{own}, centre, 0.0).rgb;",
    ]
    return f"Read{own}", braced(f"float3 Read{own}(float x)", body)
