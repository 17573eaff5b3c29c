"""glTF materials: ordinary ones as Toon, unlit ones as Unlit, and MToon as itself."""

from __future__ import annotations

import math
from typing import Any

from toonshade.core.errors import choice, number, numbers_of
from toonshade.io.content import Finish, Map, Picture, toon_params
from toonshade.io.gltf import vrm
from toonshade.io.gltf.document import Document, Json, extension, size
from toonshade.materials.looks import Unlit
from toonshade.scene.transforms import sin_cos

_WRAPS = {33071: "clamp", 33648: "mirror"}
_NEAREST, _LINEAR = 9728, 9729


class Materials:
    def __init__(self, document: Document) -> None:
        self.document = document
        self._plain = Finish(options={"double_sided": False})
        self._legacy = vrm.LegacyMaterials(document)

    def get(self, index: Any) -> tuple[Finish, tuple[int, ...]]:
        """A material, and the TEXCOORD numbers that are its first and second UV set."""
        if index is None or index == -1:  # as early VRM exporters wrote for none
            return self._plain, (0, 1)
        return self.document.once("materials", index, lambda entry: self._read(index, entry))

    def _read(self, index: int, entry: Json) -> tuple[Finish, tuple[int, ...]]:
        maps: list[Map] = []

        def texture(info: Json | None, srgb: bool = True) -> Map | None:
            if info and (found := self._map(info, srgb)):
                maps.append(found)
                return found
            return None

        mtoon = extension(entry, "VRMC_materials_mtoon")
        finish = self._legacy.read(index, texture) if mtoon is None else None
        if finish is None:
            finish = _core(entry, texture, self._legacy)
            if mtoon is not None:
                vrm.apply_mtoon(finish, mtoon, texture)
        finish.name = str(entry.get("name") or f"material{index}")
        used = sorted({found.settings["uv_set"] for found in maps})
        uv_sets = (0, 1) if not used or used[-1] < 2 else tuple(used[:2])
        if len(used) > 2:
            self.document.source.note(f"{finish.name!r} has more than two UV sets: two are used")
        for found in maps:
            found.settings["uv_set"] = int(found.settings["uv_set"] in uv_sets[1:])
        return finish, uv_sets

    def _map(self, info: Json, srgb: bool) -> Map | None:
        if info["index"] == -1:
            return None
        picture, sampling = self.document.once("textures", info["index"], self._texture)
        settings = {**sampling, "uv_set": size(info, "texCoord", 0)}
        if moved := extension(info, "KHR_texture_transform"):
            uv_set = size(moved, "texCoord", settings["uv_set"])
            settings.update(transform=_uv_transform(moved), uv_set=uv_set)
        return Map(picture, srgb, settings)

    def _texture(self, entry: Json) -> tuple[Picture | None, Json]:
        document = self.document
        image = (extension(entry, "EXT_texture_webp") or entry).get("source")
        if image is None:
            kinds = ", ".join(entry.get("extensions") or ["nothing"])
            document.source.note(f"a texture is left out, as its only image is {kinds}")
            return None, {}
        has_sampler = entry.get("sampler", -1) != -1
        sampler = document.item("samplers", entry["sampler"]) if has_sampler else {}
        wraps = [_WRAPS.get(sampler.get(axis, 0), "repeat") for axis in ("wrapS", "wrapT")]
        sampling: Json = {"wrap": tuple(wraps)}
        if sampler.get("magFilter") == _NEAREST:
            sampling["filter"] = "nearest"
        elif sampler.get("minFilter") in (_NEAREST, _LINEAR) and not self._legacy.entries:
            sampling["filter"] = "bilinear"  # but VRM 0.x wrote this for mipmapped textures too
        return document.picture(image), sampling


def _uv_transform(moved: Json) -> Any:
    sine, cosine = sin_cos(math.degrees(number("rotation", moved.get("rotation", 0.0))))
    x, y = numbers_of("scale", moved.get("scale", (1.0, 1.0)), 2)
    u, v = numbers_of("offset", moved.get("offset", (0.0, 0.0)), 2)
    return (cosine * x, sine * y, u), (0 - sine * x, cosine * y, v)


def _core(entry: Json, texture: vrm.TextureReader, legacy: vrm.LegacyMaterials) -> Finish:
    surface, base = entry.get("pbrMetallicRoughness") or {}, "baseColor"
    smoothness = 1 - surface.get("roughnessFactor", 1)
    if (glossy := extension(entry, "KHR_materials_pbrSpecularGlossiness")) is not None:
        surface, base = glossy, "diffuse"
        smoothness = glossy.get("glossinessFactor", 1) * ("specularGlossinessTexture" not in glossy)
    color = numbers_of(f"{base}Factor", surface.get(f"{base}Factor", (1.0,) * 4), 4)
    mode = choice("alphaMode", entry.get("alphaMode", "OPAQUE"), ("OPAQUE", "MASK", "BLEND"))
    finish = Finish(options={"double_sided": bool(entry.get("doubleSided"))})
    finish.paint.update(
        color=legacy.base_color(color),
        alpha=1.0 if mode == "OPAQUE" else color[3],
        texture=texture(surface.get(f"{base}Texture"), True),
    )
    if mode == "MASK":
        finish.options["alpha_cutoff"] = entry.get("alphaCutoff", 0.5)
    elif mode == "BLEND":
        finish.options["blend"] = "alpha"
    is_mtoon = extension(entry, "VRMC_materials_mtoon") is not None
    if not is_mtoon and extension(entry, "KHR_materials_unlit") is not None:
        finish.kind = Unlit
        return finish
    finish.params = {} if is_mtoon else toon_params(smoothness)
    finish.paint.update(_light_maps(entry, texture, legacy))
    glass = extension(entry, "KHR_materials_transmission") or {}
    if glass.get("transmissionFactor") and "transmissionTexture" not in glass and not is_mtoon:
        finish.paint["alpha"] *= 1 - 0.7 * min(glass["transmissionFactor"], 1)
        finish.options["blend"] = "alpha"
    return finish


def _light_maps(entry: Json, texture: vrm.TextureReader, legacy: vrm.LegacyMaterials) -> Json:
    """The Paint's emission and normal map."""
    older = extension(entry, "VRMC_materials_hdr_emissiveMultiplier") or {}
    newer = extension(entry, "KHR_materials_emissive_strength") or {}
    strength: Any = newer.get("emissiveStrength", older.get("emissiveMultiplier", 1))
    bumps = entry.get("normalTexture") or {}
    return {
        "emission": legacy.emission(entry.get("emissiveFactor", (0, 0, 0)), strength),
        "emission_texture": texture(entry.get("emissiveTexture"), True),
        "normal_map": texture(bumps, False),
        "normal_scale": bumps.get("scale", 1.0),
    }
