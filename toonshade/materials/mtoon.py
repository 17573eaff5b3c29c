"""MToon, the look of VRM characters, after the VRMC_materials_mtoon 1.0 specification."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from toonshade.core.color import Color
from toonshade.materials.definition import material
from toonshade.materials.looks import matcap_uv, sample_own
from toonshade.materials.parameters import Choice, Mask, Range
from toonshade.materials.surface import Surface
from toonshade.materials.tracer import move_paint, probe
from toonshade.terms import lighting
from toonshade.terms.basic import lerp, saturate, vec2
from toonshade.terms.lighting import add_tinted
from toonshade.values.outline import Outline
from toonshade.values.texture import Texture


def shading_from_0x(toony: float, shift: float) -> dict[str, float]:
    """MToon's parameters for the edge that `_ShadeToony` and `_ShadeShift` gave in version 0.x."""
    half_width = (1 - shift) * (1 - toony) / 2
    return {"shading_toony": 1 - half_width, "shading_shift": 0 - (shift + half_width)}


def _outline(params: Mapping[str, Any]) -> Outline | None:
    if params["outline_width"] <= 0:
        return None
    width_map = params["outline_width_texture"], params["outline_width_channel"]
    return Outline(params["outline_width"], None, params["outline_units"], *width_map)


def _animated(uv: Any, time: Any, scroll_x: Any, scroll_y: Any, rotation: Any) -> Any:
    if rotation is not None:
        sine, cosine, (a, b) = np.sin(rotation * time), np.cos(rotation * time), uv - 0.5
        uv = vec2(a * cosine + b * sine, b * cosine - a * sine) + 0.5
    return uv + vec2(*[0 if speed is None else speed * time for speed in (scroll_x, scroll_y)])


# With a white light and no ambient, the lit side shows exactly the colours that were painted.
@material(ambient=0.0, outline=_outline)
def MToon(
    s: Surface,
    color: Any = Color(1.0),
    shade_color: Color | None = None,
    shade_texture: Texture | None = None,
    shading_shift: Any = Range(0, -1, 1),
    shading_toony: Any = Range(0.9, 0, 1),
    shading_shift_texture: Mask | None = None,
    shading_shift_scale: Any = Range(1, -2, 2),
    matcap_color: Any = Color(1.0),
    matcap_texture: Texture | None = None,
    rim_color: Any = Color(0.0),
    rim_power: Any = Range(5, 0, 100),
    rim_lift: Any = Range(0, 0, 1),
    rim_lighting_mix: Any = Range(1, 0, 1),
    rim_texture: Texture | None = None,
    outline_width: Any = Range(0, 0, 0.02),
    outline_units: Any = Choice("world", "screen", "pixels"),
    outline_color: Any = Color(0.0),
    outline_lighting_mix: Any = Range(1, 0, 1),
    outline_width_texture: Mask | None = None,
    outline_width_channel: Any = Choice("g", "r"),
    uv_scroll_x: float | None = None,
    uv_scroll_y: float | None = None,
    uv_rotation: float | None = None,
    uv_mask_texture: Mask | None = None,
    uv_mask_channel: Any = Choice("b", "r"),
) -> Any:
    """A lit and a shade colour with an edge between them, a matcap, a rim and an outline.

    The lit colour is the paint times `color`. The shade is `shade_color` times `shade_texture`;
    with neither, it is the paint's own shade times `color`. The UV speeds are per second of
    `time`, and the rotation is in radians, as in a VRM file.
    """
    uv = s.uv
    if any(speed is not None for speed in (uv_scroll_x, uv_scroll_y, uv_rotation)):
        time = s.time
        if uv_mask_texture is not None:
            time = time * getattr(sample_own(s, uv_mask_texture), uv_mask_channel)
        uv = move_paint(_animated(uv, time, uv_scroll_x, uv_scroll_y, uv_rotation))

    def read(texture: Any) -> Any:
        return texture(s.uv2 if texture.uv_set else uv)

    lit, shade = s.albedo * color, shade_color
    if shade_texture is not None:
        shade = read(shade_texture).rgb * (1 if shade_color is None else shade_color)
    elif shade_color is None:
        shade = s.shade_color * color

    facing = lighting.ndotl(s.normal, s.light) + shading_shift
    if shading_shift_texture is not None:
        facing = facing + read(shading_shift_texture).r * shading_shift_scale
    slope = 0.5 / np.maximum(1 - shading_toony, 1e-9)  # a step at a toony of 1
    shading = probe("shading", saturate(facing * slope + 0.5) * s.shadow)
    result = s.light_color * lerp(shade, lit, shading) + lit * s.ambient + s.emission

    rim_light = lerp(1, s.light_color + s.ambient, rim_lighting_mix)
    if rim_texture is not None:
        rim_light = rim_light * read(rim_texture).rgb
    if matcap_texture is not None:
        result = result + matcap_texture(matcap_uv(s)).rgb * (matcap_color * rim_light)
    grazing = saturate(1 + rim_lift - lighting.ndotv(s.normal, s.view))
    rim = probe("rim", grazing ** np.maximum(rim_power, 1e-5))
    result = add_tinted(result, rim_color, rim * rim_light)
    return outline_color * lerp(1, result, outline_lighting_mix) if s.outline else result
