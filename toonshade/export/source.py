"""A look as GLSL or HLSL text, for any engine."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from toonshade.core.errors import flag, is_gamma
from toonshade.core.graph import Value, input_node
from toonshade.core.rewrite import inputs_of
from toonshade.export.language import GLSL, HLSL, Language, braced
from toonshade.export.names import Names, identifier, label
from toonshade.export.tables import table_function
from toonshade.export.variables import named, named_traces
from toonshade.export.writer import Module, in_order, is_mipmapped
from toonshade.materials.blending import blend, survives
from toonshade.materials.look import Material, to_material
from toonshade.materials.surface import FIELDS
from toonshade.materials.tracer import Trace
from toonshade.values.texture import Texture


def glsl(material: Any, constants: bool = False, *, color_space: str = "linear") -> str:
    """GLSL that defines `struct Surface` and `vec4 toonshade(Surface s)`. It needs version 330 or
    300 es, and has no #version line of its own.

    Parameters are uniforms, whose values uniforms() gives, or literals with constants=True.
    Switches, ramps and curves are always fixed in the code.
    """
    return _Source(material, GLSL, constants, color_space).text()


def hlsl(material: Any, constants: bool = False, *, color_space: str = "linear") -> str:
    """As glsl(), for Shader Model 4 and later: `float4 toonshade(Surface s)`."""
    return _Source(material, HLSL, constants, color_space).text()


def uniforms(material: Any, *, color_space: str = "linear") -> dict[str, Any]:
    """The value of each uniform in glsl() and hlsl(): a float, a tuple or a Texture."""
    return _Source(material, GLSL, False, color_space).used


def composite(blends: Iterable[str | None], traces: Sequence[Trace], behind: Any) -> Value:
    """The colour of layers over `behind`."""
    for count, (mode, trace) in enumerate(zip(blends, traces, strict=True), 1):
        layer = trace._replace(color=named(f"layer{count}", trace.color))
        behind, _ = blend(mode, layer, behind, None)
    color: Value = behind
    return color


class _Source(Module):
    def __init__(self, material: Any, language: Language, constants: bool, space: str) -> None:
        super().__init__(language, is_gamma(space))
        self.material: Material = to_material(material)
        self.constants = flag("constants", constants)
        self.values = self.material.uniforms(self.gamma)
        self._names = Names(["background"])
        # Those that need no change go first, so that they keep their names.
        keys = sorted(self.values, key=lambda key: identifier(key) != key)
        self._identifiers: dict[Any, str] = {k: self._names.claim(identifier(k)) for k in keys}
        self.globals = list(self._identifiers.values())
        self.used: dict[str, Any] = {}
        self._add_look("toonshade", outline=False)
        outline = self.material.options.outline
        if outline and outline.width and outline.color is None:
            self._add_look("toonshade_outline", outline=True)

    def parameter(self, value: Value) -> str:
        numbers, name = self.values[value.attr], self._identifiers[value.attr]
        self.used[name] = numbers[0] if value.width == 1 else tuple(numbers)
        return name

    def look_up(self, value: Value, argument: str) -> str:
        lookup = self.values[value.attr] if isinstance(value.attr, str) else value.attr
        if value.attr not in self._identifiers:  # not a parameter
            kind = type(lookup).__name__.lower()
            own = f"ts_{kind}" if isinstance(lookup, Texture) else kind
            self._identifiers[value.attr] = self._names.claim(own)
        name = self._identifiers[value.attr]
        if value.op == "piecewise":
            name = f"ts_table_{name}"
            self.define(name, table_function(name, lookup, value.width, self.gamma, self.language))
            return f"{name}({argument})"
        self.used[name] = lookup
        if self.language == GLSL:
            plain, level = f"texture({name}, ", f"textureLod({name}, "
        else:
            plain, level = (f"{name}.{call}(sampler_{name}, " for call in ("Sample", "SampleLevel"))
        return f"{plain}{argument})" if is_mipmapped(value) else f"{level}{argument}, 0.0)"

    def _add_look(self, name: str, outline: bool) -> None:
        material, rgba = self.material, self.language.type(4)
        traces = named_traces(material, self.gamma, outline)
        names = [f"{name}_layer{k + 1}" for k in range(len(traces))] if traces[1:] else [name]
        for own, layer, trace in zip(names, material.layers, traces, strict=True):
            note = f"Blend: {layer.options.blend}." if layer.options.blended else ""
            self._add_function(f"{rgba} {own}(Surface s)", trace.rgba, note)
            if trace.paint_uv is not None and not outline:
                signature = f"{self.language.type(2)} {own}_paint_uv(Surface s)"
                self._add_function(signature, trace.paint_uv, "Where to read the mesh's textures.")
        if traces[1:]:
            self._add_stack(name, names)

    def _add_function(self, signature: str, result: Value, comment: str) -> None:
        read = inputs_of([result])
        directions = [name for name, field in FIELDS.items() if field.unit and name in read]
        opening = [f"s.{name} = {self.helper('ts_normalize')}(s.{name});" for name in directions]
        self.add(signature, [result], opening=opening, comment=comment)

    def _add_stack(self, name: str, functions: list[str]) -> None:
        rgb, rgba = self.language.type(3), self.language.type(4)
        layers = [input_node(f"ts_layer{k + 1}", 4) for k in range(len(functions))]
        traces = [Trace(layer.rgb, layer.a, {}) for layer in layers]
        background = input_node("background", 3)
        color: Any = composite([x.options.blend for x in self.material.layers], traces, background)
        if (kept := survives(traces, self.material.options)) is not None:
            color = np.where(kept, color, background)
        self.add(
            f"{rgb} {name}_over(Surface s, {rgb} background)",
            [color],
            opening=[f"{rgba} {x.attr} = {f}(s);" for x, f in zip(layers, functions, strict=True)],
            comment="All the layers over what is behind them.",
            arguments=["background", *(layer.attr for layer in layers)],
        )
        black = self.language.literal([0, 0, 0])
        result = f"return {rgba}({name}_over(s, {black}), {functions[0]}(s).a);"
        lines = ["// All the layers over black.", *braced(f"{rgba} {name}(Surface s)", [result])]
        self.define(name, lines, depth=1000)

    def _declaration(self, key: Any, name: str) -> str:
        value = self.used[name]
        if isinstance(value, Texture):
            space = "sRGB" if value.srgb and value.pixels.dtype.kind == "u" else "data"
            notes = f"{'data' if self.gamma else space}, {value.filter}, {' by '.join(value.wrap)}"
            if self.language == GLSL:
                return f"uniform sampler2D {name};  // {notes}; v = 0 is the top row"
            return f"Texture2D {name};  // {notes}\nSamplerState sampler_{name};"
        numbers = self.values[key]
        declared, literal = f"{self.language.type(len(numbers))} {name}", self.language.literal
        if self.constants:
            return f"{self.language.spell('static const')} {declared} = {literal(numbers)};"
        parameter = self.material.parameters.get(key)
        ranged = parameter is not None and parameter.low is not None
        span = f", from {parameter.low:g} to {parameter.high:g}" if parameter and ranged else ""
        return f"uniform {declared};  // {literal(numbers)}{span}"

    def _header(self) -> list[str]:
        space = "sRGB numbers (gamma space)" if self.gamma else "linear light"
        lines = [
            f"// {label(self.material.name)}, exported by toonshade. Colours are {space}.",
            "// Vectors are in a right-handed world with +Y up, and point away from the surface.",
        ]
        options = self.material.options.given()
        if outline := options.pop("outline", None):
            options["outline"] = f"{outline.width:g} ({outline.units})"
        if options:
            settings = ", ".join(f"{name} = {value}" for name, value in options.items())
            lines.append(f"// Left to the caller: {settings}.")
        return lines

    def text(self) -> str:
        used = [(key, name) for key, name in self._identifiers.items() if name in self.used]
        members = [f"{self.language.type(x.width)} {name};" for name, x in FIELDS.items()]
        blocks = [
            self._header(),
            braced("struct Surface", members, ";"),
            [self._declaration(key, name) for key, name in used],
            in_order(self.definitions.values()),
        ]
        return "\n\n".join("\n".join(block) for block in blocks if block) + "\n"
