"""The materials of VRM: MToon 1.0, and the Unity properties of 0.x converted to it."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from typing import Any

from toonshade.core.color import Color
from toonshade.core.errors import choice, number, numbers_of
from toonshade.io.colors import display_color, linear_color
from toonshade.io.content import Finish, Map
from toonshade.io.gltf.document import Document, Json, extension
from toonshade.materials.looks import Unlit
from toonshade.materials.mtoon import MToon, shading_from_0x

TextureReader = Callable[[Json | None, bool], Map | None]
"""From a glTF texture reference, and whether it is a colour."""

_NUMBERS = {
    "shadingShiftFactor": "shading_shift",
    "shadingToonyFactor": "shading_toony",
    "parametricRimFresnelPowerFactor": "rim_power",
    "parametricRimLiftFactor": "rim_lift",
    "rimLightingMixFactor": "rim_lighting_mix",
    "outlineLightingMixFactor": "outline_lighting_mix",
}
_SPEEDS = {
    "uvAnimationScrollXSpeedFactor": "uv_scroll_x",
    "uvAnimationScrollYSpeedFactor": "uv_scroll_y",
    "uvAnimationRotationSpeedFactor": "uv_rotation",
}
_COLORS = {
    "shadeColorFactor": "shade_color",
    "matcapFactor": "matcap_color",
    "parametricRimColorFactor": "rim_color",
    "outlineColorFactor": "outline_color",
}
_TEXTURES = {
    "shadeMultiplyTexture": "shade_texture",
    "shadingShiftTexture": "shading_shift_texture",
    "matcapTexture": "matcap_texture",
    "rimMultiplyTexture": "rim_texture",
    "outlineWidthMultiplyTexture": "outline_width_texture",
    "uvAnimationMaskTexture": "uv_mask_texture",
}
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
    shade = {name: params[name] for name in ("shade_color", "shade_texture")}
    finish.paint.update(shade, vertex_colors=False)


def apply_mtoon(finish: Finish, mtoon: Json, texture: TextureReader) -> None:
    """Makes MToon of a finish that has the material's core glTF values."""
    given = {"shadeColorFactor": (1, 1, 1), **mtoon}
    params = {ours: given[key] for key, ours in _NUMBERS.items() if key in given}
    params.update({ours: given.get(key) or None for key, ours in _SPEEDS.items()})
    params.update({ours: linear_color(given[key]) for key, ours in _COLORS.items() if key in given})
    for key, ours in _TEXTURES.items():
        params[ours] = texture(given.get(key), MToon.parameters[ours].srgb)
    mode = choice("outlineWidthMode", given.get("outlineWidthMode", "none"), _OUTLINE_UNITS)
    params.update(
        shading_shift_scale=(given.get("shadingShiftTexture") or {}).get("scale", 1),
        outline_width=0 if mode == "none" else given.get("outlineWidthFactor", 0),
        outline_units=_OUTLINE_UNITS[mode],
    )
    _become_mtoon(finish, params)
    if finish.options.get("blend"):
        offset = int(number("renderQueueOffsetNumber", given.get("renderQueueOffsetNumber", 0)))
        _order(finish, bool(given.get("transparentWithZWrite")), offset)


def _blend_mode(entry: Json) -> Any:
    own = (entry.get("floatProperties") or {}).get("_BlendMode", _OPAQUE)
    return _UNLIT_SHADERS.get(entry.get("shader", ""), own)


def _queue(entry: Json) -> float:
    given = number("renderQueue", entry.get("renderQueue", -1))
    return given if given >= 0 else 3000 if _blend_mode(entry) == _CLEAR else 2501


class LegacyMaterials:
    """The `materialProperties` of a VRM 0.x file, which pair with its glTF materials."""

    def __init__(self, document: Document) -> None:
        vrm = extension(document.json, "VRM") or {}
        self.entries: list[Json] = vrm.get("materialProperties") or []
        self._queues = {
            mode: sorted({_queue(entry) for entry in self.entries if _blend_mode(entry) == mode})
            for mode in (_CLEAR, _CLEAR_WITH_DEPTH)
        }
        exporter = _UNIVRM.match(str(vrm.get("exporterVersion")))
        self._univrm = int(exporter[1]) if exporter else math.inf

    def base_color(self, value: Any) -> Color:
        """A glTF material's. UniVRM wrote it as sRGB before 0.54."""
        return display_color(value) if self._univrm < 54 else linear_color(value)

    def emission(self, value: Any, strength: float) -> Color:
        """A glTF material's. Before 0.107 UniVRM wrote it in Unity's gamma space, which is sRGB
        up to 1 and a power of 2.2 above."""
        if self._univrm >= 107:
            return linear_color(value, strength)
        given = [x * strength for x in value]
        decoded = zip(given, display_color(given), strict=True)
        return linear_color([x if raw <= 1 else round(raw**2.2, 6) for raw, x in decoded])

    def read(self, index: int, texture: TextureReader) -> Finish | None:
        """None where the glTF material is the one to use."""
        entry = self.entries[index] if index < len(self.entries) else {}
        if entry.get("shader") not in ("VRM/MToon", *_UNLIT_SHADERS):
            return None
        floats, vectors, textures = (
            entry.get(f"{kind}Properties") or {} for kind in ("float", "vector", "texture")
        )
        u, v, wide, high = numbers_of("_MainTex", vectors.get("_MainTex", (0, 0, 1, 1)), 4)
        moves = {"offset": (u, 1 - v - high), "scale": (wide, high)}
        tiling = {} if (u, v, wide, high) == (0, 0, 1, 1) else {"KHR_texture_transform": moves}

        def read(name: str, srgb: bool = True) -> Map | None:
            if name not in textures:
                return None
            moved = {} if name == "_SphereAdd" else tiling
            return texture({"index": textures[name], "extensions": moved}, srgb)

        color, mode = numbers_of("_Color", vectors.get("_Color", (1,) * 4), 4), _blend_mode(entry)
        finish = Finish(kind=Unlit, options={"double_sided": floats.get("_CullMode", 2) != 2})
        finish.paint.update(color=display_color(color), texture=read("_MainTex"))
        finish.paint.update(alpha=1.0 if mode == _OPAQUE else color[3], vertex_colors=False)
        if mode == _CUTOUT:
            finish.options["alpha_cutoff"] = floats.get("_Cutoff", 0.5)
        elif mode in self._queues:
            rank, count = self._queues[mode].index(_queue(entry)), len(self._queues[mode])
            _order(finish, mode != _CLEAR, rank + 1 - count if mode == _CLEAR else rank)
        if entry["shader"] == "VRM/MToon":
            _become_mtoon(finish, legacy_mtoon_params(floats, vectors, read))
            finish.paint.update(
                emission=linear_color(vectors.get("_EmissionColor", (0, 0, 0))),
                emission_texture=read("_EmissionMap"),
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
