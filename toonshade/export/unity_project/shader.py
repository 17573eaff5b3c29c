"""A look and a part's paint as a ShaderLab file."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from toonshade.export.language import braced, indented
from toonshade.export.names import label
from toonshade.export.unity_project.drawing import Drawing, drawn_outline, is_cut
from toonshade.export.unity_project.passes import pass_text, passes_of, section
from toonshade.export.unity_project.program import Program
from toonshade.export.unity_project.properties import (
    BLANK,
    OUTLINE_COLOR,
    OUTLINE_MAP,
    Properties,
    Slot,
)
from toonshade.export.unity_project.variants import live_switches, merged, replaced, settings_of
from toonshade.export.writer import in_order
from toonshade.io.unity_files import Tiling, tiling_of
from toonshade.materials.blending import cutoff_of
from toonshade.materials.look import Layers, Material
from toonshade.materials.paint import PREFIX, Paint
from toonshade.values.texture import IDENTITY, Texture

_LAST_OPAQUE_QUEUE, _LAST_QUEUE = 2500, 5000
_WIDTH_SECTIONS = {"world": [], "screen": ["on screen"], "pixels": ["in pixels", "on screen"]}
_MOST_TEXTURES = 14  # Direct3D 11 has 16 samplers, and shadows need some


class Shader:
    """`properties` has the values for a material of this shader."""

    def __init__(
        self,
        look: Material,
        paint: Paint,
        pipeline: str,
        casts: bool = True,
        receives: bool = True,
        inker: Material | None = None,
    ) -> None:
        """`inker` is another look, which colours the outline."""
        if not 0 <= (queue := look.options.draw_order) <= _LAST_QUEUE:
            raise ValueError(f"{look.name} has queue={queue}, but Unity's go from 0 to 5000")
        self.look, self.pipeline, self._tilings = look, pipeline, dict[str, Tiling]()
        formulas = Layers(look, inker) if inker else look
        formulas = replaced(formulas, self._untiled(formulas.params))
        paint = replace(paint, texture=paint.texture or BLANK)
        paint = replace(paint, **self._untiled(vars(paint), PREFIX))
        values = {**formulas.params, **{PREFIX + k: v for k, v in vars(paint).items()}}
        if outline := drawn_outline(look):
            maps = self._untiled({OUTLINE_MAP: outline.width_map})
            outline = replace(outline, width_map=maps.get(OUTLINE_MAP, outline.width_map))
            values.update({OUTLINE_COLOR: outline.color, OUTLINE_MAP: outline.width_map})
        self.outline, self.passes = outline, passes_of(look, pipeline)
        self.properties = Properties(values, formulas.parameters, self._tilings)
        self._write_functions(Drawing(look, paint, outline), formulas)
        self._add_wrapper_properties(casts, receives)

    def _untiled(self, values: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
        """The textures whose transforms can go into Unity's Tiling and Offset, without them."""
        plain = {}
        for name, value in values.items():
            moved = isinstance(value, Texture) and value.transform != IDENTITY
            if moved and (tiling := tiling_of(value)):
                self._tilings[prefix + name] = tiling
                plain[name] = value.replace(transform=IDENTITY)
        return plain

    def _write_functions(self, drawing: Drawing, formulas: Material) -> None:
        look, properties = self.look, self.properties
        for name in formulas.params:  # the look's own parameters have the first choice of names
            properties.name(name)
        switches = live_switches(formulas)
        self._keywords = [properties.switch(name) for name in switches]
        variants = [
            Program(drawing, variant, properties, gamma).definitions
            for variant in settings_of(formulas, switches)
            for gamma in (False, True)
        ]
        functions = merged(variants, [*self._keywords, ["_", "UNITY_COLORSPACE_GAMMA"]])
        self._functions = "\n".join(in_order(functions.values()))
        count = sum(isinstance(x.value, Slot) for x in properties.declared.values())
        if count > _MOST_TEXTURES:
            raise ValueError(
                f"{look.name} and its paint read {count} textures, but a Unity shader has room "
                f"for {_MOST_TEXTURES}"
            )

    def _add_wrapper_properties(self, casts: bool, receives: bool) -> None:
        add, options = self.properties.add_own, self.look.options
        if self.outline:
            add("_OutlineWidth", "Float", self.outline.width)
        if is_cut(self.look):
            add("_Cutoff", "Range(0, 1)", cutoff_of(options))
        sides = 0 if options.double_sided else 2
        add("_Cull", "Float", sides, "[Enum(UnityEngine.Rendering.CullMode)]")
        add("_CastShadows", "Float", casts, "[ToggleUI]")
        add("_ReceiveShadows", "Float", receives, "[ToggleUI]")

    @property
    def _transparent(self) -> bool:
        return self.look.options.draw_order > _LAST_OPAQUE_QUEUE

    def _uniforms(self) -> str:
        declared = [own.declarations() for own in self.properties.in_order()]
        buffer = [line for numbers, _ in declared for line in numbers]
        if self.pipeline == "urp":
            buffer = ["CBUFFER_START(UnityPerMaterial)", *indented(buffer), "CBUFFER_END"]
        return "\n".join([*buffer, *(line for _, textures in declared for line in textures)])

    def _shared_code(self) -> list[str]:
        builtin = self.pipeline == "builtin"
        includes = section(f"{self.pipeline} includes")
        if self._transparent and not builtin:
            includes = f"#define _SURFACE_TYPE_TRANSPARENT 1\n{includes}"
        varyings, vertex = (["SHADOW_COORDS(5)"], ["TRANSFER_SHADOW(o);"]) if builtin else ([], [])
        surface = []
        if self.look.options.per_vertex:
            varyings.append("PerVertex per_vertex;")
            surface.append("s.per_vertex = i.per_vertex;")
            vertex.append("o.per_vertex = toonshade_vertex(MakeSurface(o, true));")
        blocks = [
            includes,
            self._uniforms(),
            _heading("The look, in a right-handed world with v = 0 at the top of a texture"),
            self._functions,
            _heading("From Unity to the look"),
            _filled("structs", more_varyings=varyings),
            section(self.pipeline),
            _filled("surface", more_surface=surface, more_vertex=vertex),
        ]
        if self.outline:
            scaling = [section(name) for name in _WIDTH_SECTIONS[self.outline.units]]
            blocks.append(_filled("outline", to_world_units=scaling))
        return "\n\n".join(blocks).split("\n")

    def _tags(self) -> str:
        options = self.look.options
        kind = "TransparentCutout" if options.alpha_cutoff else "Opaque"
        queue = "AlphaTest" if options.alpha_cutoff else "Geometry"
        tags = {"RenderPipeline": "UniversalPipeline"} if self.pipeline == "urp" else {}
        tags["RenderType"] = "Transparent" if options.blended else kind
        tags["Queue"] = "Transparent" if self._transparent else queue
        return "Tags { " + " ".join(f'"{key}" = "{value}"' for key, value in tags.items()) + " }"

    def subshader(self) -> list[str]:
        dialect = "HLSL" if self.pipeline == "urp" else "CG"
        features = [f"shader_feature_local {' '.join(keywords)}" for keywords in self._keywords]
        body = [self._tags(), "", f"{dialect}INCLUDE", *self._shared_code(), f"END{dialect}"]
        for own in self.passes:
            body += ["", *pass_text(own, self.look, dialect, features)]
        return braced("SubShader", body)

    def structure(self) -> str:
        """Equal for shaders that differ only in their defaults."""
        return "\n".join([*(x.head for x in self.properties.in_order()), *self.subshader()])

    def text(self, name: str) -> str:
        pipeline = "URP" if self.pipeline == "urp" else "the built-in pipeline"
        properties = braced("Properties", [x.line() for x in self.properties.in_order() if x.head])
        menu = f"toonshade/{'URP/' if self.pipeline == 'urp' else ''}{label(name)}"
        lines = [
            f"// {label(self.look.name)} for {pipeline}, exported by toonshade.",
            *braced(f'Shader "{menu}"', [*properties, "", *self.subshader()]),
        ]
        return "\n".join(lines) + "\n"


def _heading(text: str) -> str:
    return f"// ---- {text} ".ljust(92, "-")


def _filled(name: str, **places: Sequence[str]) -> str:
    """A section of the wrapper, with the given lines for each line that is a $place."""

    def lines(match: re.Match[str]) -> str:
        given: Iterable[str] = (line for text in places[match[1]] for line in text.split("\n"))
        return "".join(f"    {line}\n" for line in given)

    return re.sub(r"^ +\$(\w+)\n", lines, section(name), flags=re.M)
