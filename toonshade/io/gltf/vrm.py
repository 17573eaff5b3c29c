"""The materials of VRM: MToon 1.0, and the Unity properties of 0.x converted to it."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from typing import Any

from toonshade.core.color import Color, from_light
from toonshade.core.errors import choice, number, numbers_of
from toonshade.io.colors import display_color
from toonshade.io.content import Finish, Map
from toonshade.io.gltf import schema
from toonshade.io.gltf.schema import Json, TextureInfo
from toonshade.materials.looks import Unlit
from toonshade.materials.mtoon import MToon, shading_from_0x

TextureReader = Callable[[TextureInfo | None, bool], Map | None]
"""From a glTF texture reference, and whether it is a colour."""

_LEGACY_TEXTURES = {
    "_ShadeTexture": "shade_texture",
    "_RimTexture": "rim_texture",
    "_OutlineWidthTexture": "outline_width_texture",
    "_UvAnimMaskTexture": "uv_mask_texture",
}
_OUTLINE_UNITS = {"none": "world", "worldCoordinates": "world", "screenCoordinates": "screen"}
_UNIVRM = re.compile(r"UniVRM-0\.(\d{1,4})")
_OPAQUE, _CUTOUT, _CLEAR, _CLEAR_WITH_DEPTH = range(4)
_UNLIT_SHADERS = {
    "VRM/UnlitTexture": _OPAQUE,
    "VRM/UnlitCutout": _CUTOUT,
    "VRM/UnlitTransparent": _CLEAR,
    "VRM/UnlitTransparentZWrite": _CLEAR_WITH_DEPTH,
}


def _order(finish: Finish, depth_write: bool, offset: int) -> None:
    """The draw order of a blended material, on Unity's scale."""
    low, base = (0, 2501) if depth_write else (-9, 3000)
    queue = base + min(max(offset, low), low + 9)
    finish.options.update(blend="alpha", depth_write=depth_write, queue=queue)


def _become_mtoon(finish: Finish, params: Json) -> None:
    finish.kind = MToon
    finish.params = {k: v for k, v in params.items() if v is not None}
    finish.paint.update(
        shade_color=params["shade_color"],
        shade_texture=params.get("shade_texture"),
        vertex_colors=False,
    )


def _color(given: schema.Numbers | None) -> Color | None:
    return None if given is None else from_light(given)


def apply_mtoon(finish: Finish, given: schema.MToon, texture: TextureReader) -> None:
    """Makes MToon of a finish that has the material's core glTF values."""
    mode = choice("outlineWidthMode", given.outline_width_mode, _OUTLINE_UNITS)
    shift = given.shading_shift_texture
    params = {
        "shade_color": from_light(given.shade_color_factor),
        "shading_shift": given.shading_shift_factor,
        "shading_toony": given.shading_toony_factor,
        "shading_shift_scale": shift.scale if shift else None,
        "matcap_color": _color(given.matcap_factor),
        "rim_color": _color(given.parametric_rim_color_factor),
        "rim_power": given.parametric_rim_fresnel_power_factor,
        "rim_lift": given.parametric_rim_lift_factor,
        "rim_lighting_mix": given.rim_lighting_mix_factor,
        "outline_width": None if mode == "none" else given.outline_width_factor,
        "outline_units": _OUTLINE_UNITS[mode],
        "outline_color": _color(given.outline_color_factor),
        "outline_lighting_mix": given.outline_lighting_mix_factor,
        "uv_scroll_x": given.uv_animation_scroll_x_speed_factor or None,
        "uv_scroll_y": given.uv_animation_scroll_y_speed_factor or None,
        "uv_rotation": given.uv_animation_rotation_speed_factor or None,
    }
    _become_mtoon(finish, params | _textures(given, texture))
    if finish.options.get("blend"):
        offset = int(number("renderQueueOffsetNumber", given.render_queue_offset_number))
        _order(finish, bool(given.transparent_with_z_write), offset)


def _textures(given: schema.MToon, texture: TextureReader) -> Json:
    infos = {
        "shade_texture": given.shade_multiply_texture,
        "shading_shift_texture": given.shading_shift_texture,
        "matcap_texture": given.matcap_texture,
        "rim_texture": given.rim_multiply_texture,
        "outline_width_texture": given.outline_width_multiply_texture,
        "uv_mask_texture": given.uv_animation_mask_texture,
    }
    return {k: texture(info, MToon.parameters[k].srgb) for k, info in infos.items() if info}


def _blend_mode(entry: schema.UnityMaterial) -> Any:
    return _UNLIT_SHADERS.get(entry.shader, entry.float_properties.get("_BlendMode", _OPAQUE))


def _queue(entry: schema.UnityMaterial) -> float:
    given = number("renderQueue", entry.render_queue)
    return given if given >= 0 else 3000 if _blend_mode(entry) == _CLEAR else 2501


def _named_textures(
    entry: schema.UnityMaterial, texture: TextureReader
) -> Callable[[str, bool], Map | None]:
    """Reads a texture property. All but the matcap are tiled as the main texture is."""
    tiling = entry.vector_properties.get("_MainTex", (0, 0, 1, 1))
    u, v, wide, high = numbers_of("_MainTex", tiling, 4)
    moved, textures = schema.TextureExtensions(), entry.texture_properties
    if (u, v, wide, high) != (0, 0, 1, 1):
        moved = schema.TextureExtensions(schema.UvTransform((u, 1 - v - high), 0.0, (wide, high)))

    def read(name: str, srgb: bool) -> Map | None:
        if (index := textures.get(name)) is None:
            return None
        if type(index) is not int:
            index = schema.convert(index, int, name)
        if name == "_SphereAdd":
            return texture(TextureInfo(index), srgb)
        return texture(TextureInfo(index, extensions=moved), srgb)

    return read


class LegacyMaterials:
    """The `materialProperties` of a VRM 0.x file, which pair with its glTF materials."""

    def __init__(self, vrm: schema.LegacyVrm | None) -> None:
        self.entries = vrm.material_properties if vrm else ()
        self._queues: dict[int, list[float]] = {}
        for mode in (_CLEAR, _CLEAR_WITH_DEPTH) if self.entries else ():
            self._queues[mode] = sorted({_queue(x) for x in self.entries if _blend_mode(x) == mode})
        exporter = _UNIVRM.match(str(vrm.exporter_version)) if vrm else None
        self._univrm = int(exporter[1]) if exporter else math.inf

    def base_color(self, value: Any) -> Color:
        """A glTF material's. UniVRM wrote it as sRGB before 0.54."""
        return display_color(value) if self._univrm < 54 else from_light(value)

    def emission(self, value: Any, strength: float) -> Color:
        """A glTF material's. Before 0.107 UniVRM wrote it in Unity's gamma space, which is sRGB
        up to 1 and a power of 2.2 above."""
        if self._univrm >= 107:
            return from_light(value, strength)
        given = [x * strength for x in value]
        decoded = zip(given, display_color(given), strict=True)
        return from_light([x if raw <= 1 else round(raw**2.2, 6) for raw, x in decoded])

    def replaces(self, index: int) -> bool:
        """Whether its entry is used in place of that glTF material."""
        shader = self.entries[index].shader if 0 <= index < len(self.entries) else ""
        return shader == "VRM/MToon" or shader in _UNLIT_SHADERS

    def read(self, index: int, texture: TextureReader) -> Finish:
        entry = self.entries[index]
        floats, vectors = entry.float_properties, entry.vector_properties
        read = _named_textures(entry, texture)
        color, mode = numbers_of("_Color", vectors.get("_Color", (1,) * 4), 4), _blend_mode(entry)
        paint = {
            "color": display_color(color),
            "texture": read("_MainTex", True),
            "alpha": 1.0 if mode == _OPAQUE else color[3],
            "vertex_colors": False,
        }
        finish = Finish("", Unlit, {}, {"double_sided": floats.get("_CullMode", 2) != 2}, paint)
        if mode == _CUTOUT:
            finish.options["alpha_cutoff"] = number("_Cutoff", floats.get("_Cutoff", 0.5))
        elif mode in self._queues:
            rank, count = self._queues[mode].index(_queue(entry)), len(self._queues[mode])
            _order(finish, mode != _CLEAR, rank + 1 - count if mode == _CLEAR else rank)
        if entry.shader == "VRM/MToon":
            _become_mtoon(finish, legacy_mtoon_params(floats, vectors, read))
            finish.paint.update(
                emission=from_light(vectors.get("_EmissionColor", (0, 0, 0))),
                emission_texture=read("_EmissionMap", True),
                normal_map=read("_BumpMap", False),
                normal_scale=floats.get("_BumpScale", 1),
            )
        return finish


def legacy_mtoon_params(floats: Json, vectors: Json, read: Callable[[str, bool], Any]) -> Json:
    """MToon's parameters from the properties of version 0.x. `read` gives the texture of a name,
    or None, and is told whether it is a colour."""
    get = floats.get
    params: Json = {k: read(v, MToon.parameters[k].srgb) for v, k in _LEGACY_TEXTURES.items()}
    outline = get("_OutlineWidthMode", 0)
    params.update(
        shading_from_0x(get("_ShadeToony", 0.9), get("_ShadeShift", 0)),
        shade_color=display_color(vectors.get("_ShadeColor", (0.97, 0.81, 0.86))),
        shade_texture=params["shade_texture"] or read("_MainTex", True),
        matcap_texture=read("_SphereAdd", True),
        rim_color=display_color(vectors.get("_RimColor", (0, 0, 0))),
        rim_power=get("_RimFresnelPower", 1),
        rim_lift=get("_RimLift", 0),
        outline_width=get("_OutlineWidth", 0) * {1: 0.01, 2: 0.005}.get(outline, 0),
        outline_units="screen" if outline == 2 else "world",
        outline_color=display_color(vectors.get("_OutlineColor", (0, 0, 0))),
        outline_lighting_mix=get("_OutlineLightingMix", 1) if get("_OutlineColorMode") else 0,
        outline_width_channel="r",
        uv_mask_channel="r",
        uv_scroll_x=get("_UvAnimScrollX", 0) or None,
        uv_scroll_y=-get("_UvAnimScrollY", 0) or None,
        uv_rotation=math.tau * get("_UvAnimRotation", 0) or None,
    )
    return params
