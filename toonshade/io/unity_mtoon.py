"""The Unity materials of both versions of MToon."""

from __future__ import annotations

from functools import partial
from typing import Any

from toonshade.io.gltf.vrm import legacy_mtoon_params
from toonshade.io.unity_files import NO_TILING, transform_of
from toonshade.io.unity_matching import Matcher
from toonshade.materials.look import Material
from toonshade.materials.mtoon import MToon
from toonshade.values.texture import Texture

_LEGACY_SHADER = "1a97144e4ad27a04aafd70f7b915cedb"
SHADERS = (_LEGACY_SHADER, "e0edbf68d81d1f340ae8b110086b7063")
TELLING = {"_ShadingToonyFactor", "_ShadeToony"}

_NAMES = {
    "shade_texture": "_ShadeTex",
    "shading_shift": "_ShadingShiftFactor",
    "shading_toony": "_ShadingToonyFactor",
    "shading_shift_texture": "_ShadingShiftTex",
    "shading_shift_scale": "_ShadingShiftTexScale",
    "matcap_texture": "_MatcapTex",
    "rim_power": "_RimFresnelPower",
    "rim_texture": "_RimTex",
    "outline_width_texture": "_OutlineWidthTex",
    "uv_scroll_x": "_UvAnimScrollXSpeed",
    "uv_scroll_y": "_UvAnimScrollYSpeed",
    "uv_rotation": "_UvAnimRotationSpeed",
    "uv_mask_texture": "_UvAnimMaskTex",
}
_CUTOUT, _CLEAR_WITH_DEPTH = 1, 3


def read_mtoon(matcher: Matcher) -> Material:
    source = matcher.source
    floats = {name: source.number(name) for name in matcher.names("number")}
    if TELLING.isdisjoint(floats):
        raise ValueError("it has no MToon properties")
    if source.shader == _LEGACY_SHADER or "_ShadingToonyFactor" not in floats:
        vectors = {name: source.vector(name) for name in matcher.names("color")}
        params = legacy_mtoon_params(floats, vectors, partial(_texture, matcher))
        params["color"] = matcher.color("_Color", False) if "_Color" in vectors else 1.0
        mode, two_sided = floats.get("_BlendMode", 0), floats.get("_CullMode", 2) != 2
        writes_depth = mode == _CLEAR_WITH_DEPTH
    else:
        params = _params(matcher, floats.get("_OutlineWidthMode", 0))
        mode, two_sided = floats.get("_AlphaMode", 0), bool(floats.get("_DoubleSided"))
        writes_depth = bool(floats.get("_TransparentWithZWrite"))
    options: dict[str, Any] = {"double_sided": two_sided or None}
    if mode == _CUTOUT:
        options["alpha_cutoff"] = floats.get("_Cutoff", 0.5)
    elif mode > _CUTOUT:
        queue = int(source.queue) if source.queue >= 0 else None
        options.update(blend="alpha", depth_write=writes_depth, queue=queue)
    return MToon(**params).with_options(**options)


def _params(matcher: Matcher, width_mode: float) -> dict[str, Any]:
    params = matcher.values(MToon, {own: [name] for own, name in _NAMES.items()})
    for own, value in params.items():
        if isinstance(value, Texture):
            params[own] = _tiled(matcher, _NAMES[own], value)
    params["outline_units"] = "screen" if width_mode == 2 else "world"
    params["outline_width"] = params.get("outline_width", 0) if width_mode else 0
    for own, sign in (("uv_scroll_x", 1), ("uv_scroll_y", -1), ("uv_rotation", 1)):
        params[own] = sign * params.get(own, 0) or None
    return params


def _texture(matcher: Matcher, name: str, is_color: bool) -> Texture | None:
    texture = matcher.texture(name, is_color)
    return None if texture is None else _tiled(matcher, name, texture)


def _tiled(matcher: Matcher, name: str, texture: Texture) -> Texture:
    """All but the matcap have the tiling of the main texture."""
    tiling = (
        NO_TILING if name in ("_SphereAdd", "_MatcapTex") else matcher.source.tiling("_MainTex")
    )
    return texture.replace(transform=transform_of(tiling))
