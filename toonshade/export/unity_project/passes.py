"""The passes of a shader, in each pipeline."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from toonshade.export.language import braced, template
from toonshade.export.unity_project.drawing import (
    Colouring,
    colourings,
    drawn_outline,
    is_cut,
    outline_colouring,
)
from toonshade.materials.look import Material

_BLENDS = {
    "alpha": "SrcAlpha OneMinusSrcAlpha, One OneMinusSrcAlpha",
    "add": "One One, Zero One",
    "multiply": "DstColor Zero, Zero One",
    "screen": "OneMinusDstColor One, Zero One",
}
_URP_ORDER = ("SRPDefaultUnlit", "UniversalForward", "UniversalForwardOnly")
"""URP draws one pass for each of these tags, in this order, and no others."""

_LIGHTING = {
    "builtin": ["multi_compile_fwdbase nolightmap nodirlightmap nodynlightmap novertexlight"],
    "urp": [
        "multi_compile _ _MAIN_LIGHT_SHADOWS _MAIN_LIGHT_SHADOWS_CASCADE "
        "_MAIN_LIGHT_SHADOWS_SCREEN",
        "multi_compile_fragment _ _SHADOWS_SOFT _SHADOWS_SOFT_LOW _SHADOWS_SOFT_MEDIUM "
        "_SHADOWS_SOFT_HIGH",
    ],
}
_CASTING = {
    "builtin": ["multi_compile_shadowcaster"],
    "urp": ["multi_compile_vertex _ _CASTING_PUNCTUAL_LIGHT_SHADOW"],
}
_DEPTH_ONLY, _NOTHING = ["ZWrite On", "ColorMask 0"], ["return 0.0;"]


class Pass(NamedTuple):
    name: str
    state: Sequence[str]
    body: Sequence[str]  # of the fragment function, once it has the surface `s`
    pragmas: Sequence[str] = ()
    vertex: str = "Vertex"
    cull: str = "[_Cull]"
    light_mode: str = ""


_NEAREST = Pass("NearestSurface", _DEPTH_ONLY, _NOTHING)


@cache
def section(name: str) -> str:
    """A part of wrapper.hlsl."""
    parts = re.split(r"^//// (.+)\n", template("unity_project/wrapper.hlsl"), flags=re.M)
    return parts[parts.index(name) + 1].strip()


def _colour_pass(name: str, colouring: Colouring, writes_depth: bool, pipeline: str) -> Pass:
    state = [f"ZWrite {'On' if writes_depth else 'Off'}"]
    if colouring.blend in _BLENDS:
        state.append(f"Blend {_BLENDS[colouring.blend]}")
    body = ["s.shadow = CastShadow(i, s);", f"return {colouring.function}(s);"]
    return Pass(name, state, body, _LIGHTING[pipeline])


def _visible_passes(look: Material, pipeline: str) -> list[Pass]:
    """Those that the camera draws in the look's queue, in order."""
    layers, options = colourings(look), look.options
    if layers[1:]:
        passes = [_NEAREST]
        passes += [_colour_pass(f"Layer{k}", x, False, pipeline) for k, x in enumerate(layers, 1)]
    else:
        passes = [_colour_pass("Forward", layers[0], options.writes_depth, pipeline)]
    if drawn_outline(look):
        line = _colour_pass("Outline", outline_colouring(look), options.writes_depth, pipeline)
        line = line._replace(
            vertex="OutlineVertex", cull="Front", state=[*line.state, "Offset 1, 1"]
        )
        if options.writes_depth and not options.blended:
            return [line, *passes]
        # A see-through surface needs depth, to hide the far side of its own hull.
        passes += [line] if options.writes_depth or layers[1:] else [_NEAREST, line]
    return passes


def passes_of(look: Material, pipeline: str) -> list[Pass]:
    visible = _visible_passes(look, pipeline)
    faint = ["clip(toonshade_alpha(s) - 0.5);  // what is more than half clear casts no shadow"]
    casting = [*faint, *_NOTHING] if look.options.blend == "alpha" else _NOTHING
    others = [Pass("ShadowCaster", _DEPTH_ONLY, casting, _CASTING[pipeline], "CasterVertex")]
    modes: Sequence[str] = ["ForwardBase"] * len(visible)
    if pipeline == "urp":
        if len(visible) > len(_URP_ORDER):
            raise ValueError(
                f"{look.name} needs {len(visible)} passes ({', '.join(x.name for x in visible)}), "
                'but URP draws at most 3. Use pipeline="builtin", fewer layers, or outline=False'
            )
        modes = _URP_ORDER[visible[0].name == "Forward" and len(visible) < 3 :]
        if look.options.writes_depth:
            normals = section("normals").split("\n")
            octahedral = ["multi_compile_fragment _ _GBUFFER_NORMALS_OCT"]
            others.append(Pass("DepthOnly", ["ZWrite On", "ColorMask R"], ["return i.pos.z;"]))
            others.append(Pass("DepthNormals", ["ZWrite On"], normals, octahedral))
    return [
        *(x._replace(light_mode=mode) for x, mode in zip(visible, modes, strict=False)),
        *(x._replace(light_mode=x.name) for x in others),
    ]


def pass_text(own: Pass, look: Material, dialect: str, features: Sequence[str]) -> list[str]:
    """`dialect` is CG or HLSL, and `features` are the pragmas of the look's switches."""
    pragmas = [f"vertex {own.vertex}", "fragment Fragment", "target 3.5", *own.pragmas]
    pragmas += ["multi_compile_instancing", *features]
    front = "true" if own.name == "Outline" else "front"  # the hull keeps its outward normals
    fragment = [
        "UNITY_SETUP_INSTANCE_ID(i);",
        "UNITY_SETUP_STEREO_EYE_INDEX_POST_VERTEX(i);",
        f"Surface s = MakeSurface(i, {front});",
        *(["clip(toonshade_alpha(s) - _Cutoff);"] if is_cut(look) else []),
        *own.body,
    ]
    body = [
        f'Name "{own.name}"',
        f'Tags {{ "LightMode" = "{own.light_mode}" }}',
        f"Cull {own.cull}",
        *own.state,
        "",
        f"{dialect}PROGRAM",
        *(f"#pragma {pragma}" for pragma in pragmas),
        "",
        *braced("float4 Fragment(Varyings i, bool front : SV_IsFrontFace) : SV_Target", fragment),
        f"END{dialect}",
    ]
    return braced("Pass", body)
