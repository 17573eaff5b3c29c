"""glTF materials: ordinary ones as Toon, unlit ones as Unlit, and MToon as itself."""

from __future__ import annotations

import math
from typing import Any

from toonshade.core.errors import choice, number, numbers_of
from toonshade.io.content import Finish, Map, Picture, toon_params
from toonshade.io.gltf import schema, vrm
from toonshade.io.gltf.document import Document, item, read_once
from toonshade.io.gltf.schema import Json, TextureInfo
from toonshade.io.source import BLAMED, blame
from toonshade.materials.looks import Toon, Unlit
from toonshade.scene.transforms import sin_cos

_WRAPS = {33071: "clamp", 33648: "mirror"}
_NEAREST, _LINEAR = 9728, 9729
_NO_SAMPLER = schema.Sampler()


class Materials:
    def __init__(self, document: Document) -> None:
        self.document = document
        self._legacy = vrm.LegacyMaterials(document.gltf.extensions.legacy_vrm)
        self._read: dict[int | None, tuple[Finish, tuple[int, ...]]] = {}
        self._textures: dict[int, tuple[Picture | None, Json]] = {}
        self._transforms: dict[schema.UvTransform, Any] = {}
        self._toons: dict[float, Json] = {}  # the parameters for each smoothness
        self._maps: list[Map] = []  # of the material that is being read

    def get(self, index: int | None) -> tuple[Finish, tuple[int, ...]]:
        """A material, and the TEXCOORD numbers that are its first and second UV set."""
        if index in self._read:
            return self._read[index]
        if index == -1:  # as early VRM exporters wrote for none
            return self.get(None)
        if index is None:
            return self._read.setdefault(None, (Finish(options={"double_sided": False}), (0, 1)))
        entry = self._entry(index)
        try:
            self._maps = []
            finish = self._finish(index, entry)
        except BLAMED as error:
            blame(f"materials[{index}]", error)
        found = self._read[index] = finish, self._uv_sets(finish) if self._maps else (0, 1)
        return found

    def _entry(self, index: int) -> schema.Material:
        entries = self.document.gltf.materials
        try:
            return item(entries, "materials", index)
        except ValueError:  # damage does no harm in one that VRM 0.x keeps only for other viewers
            if index < len(entries) and self._legacy.replaces(index):
                return schema.Material(self._legacy.entries[index].name)
            raise

    def _finish(self, index: int, entry: schema.Material) -> Finish:
        mtoon, texture = entry.extensions.mtoon, self._map
        if mtoon is None and self._legacy.replaces(index):
            finish = self._legacy.read(index, texture)
        else:
            finish = _core(entry, texture, self._legacy, self._toons)
            if mtoon is not None:
                vrm.apply_mtoon(finish, mtoon, texture)
        finish.name = str(entry.name or f"material{index}")
        return finish

    def _uv_sets(self, finish: Finish) -> tuple[int, ...]:
        used = sorted({found.settings["uv_set"] for found in self._maps})
        if used[-1] < 2:
            return 0, 1
        if len(used) > 2:
            self.document.source.note(f"{finish.name!r} has more than two UV sets: two are used")
        for found in self._maps:
            found.settings["uv_set"] = int(found.settings["uv_set"] in used[1:2])
        return tuple(used[:2])

    def _map(self, info: TextureInfo | None, srgb: bool) -> Map | None:
        if info is None or (index := info.index) == -1:
            return None
        textures = self.document.gltf.textures
        picture, sampling = read_once(self._textures, self._texture, textures, "textures", index)
        settings = {**sampling, "uv_set": info.tex_coord}
        if moved := info.extensions.transform:
            if moved not in self._transforms:
                self._transforms[moved] = _uv_transform(moved)
            settings["transform"] = self._transforms[moved]
            if moved.tex_coord is not None:
                settings["uv_set"] = moved.tex_coord
        self._maps.append(found := Map(picture, srgb, settings))
        return found

    def _texture(self, entry: schema.Texture) -> tuple[Picture | None, Json]:
        document, image, sampler = self.document, entry.source, _NO_SAMPLER
        if entry.extensions and (webp := entry.extensions.get("EXT_texture_webp")):
            image = schema.convert(webp, schema.Texture, "EXT_texture_webp").source
        if image is None:
            kinds = ", ".join(entry.extensions or ["nothing"])
            document.source.note(f"a texture is left out, as its only image is {kinds}")
            return None, {}
        if entry.sampler != -1:
            sampler = item(document.gltf.samplers, "samplers", entry.sampler)
        wrap = _WRAPS.get(sampler.wrap_s, "repeat"), _WRAPS.get(sampler.wrap_t, "repeat")
        sampling: Json = {"wrap": wrap}
        if sampler.mag_filter == _NEAREST:
            sampling["filter"] = "nearest"
        elif sampler.min_filter in (_NEAREST, _LINEAR) and not self._legacy.entries:
            sampling["filter"] = "bilinear"  # but VRM 0.x wrote this for mipmapped textures too
        return document.picture(image), sampling


def _uv_transform(moved: schema.UvTransform) -> Any:
    sine, cosine = sin_cos(math.degrees(number("rotation", moved.rotation)))
    x, y = numbers_of("scale", moved.scale, 2)
    u, v = numbers_of("offset", moved.offset, 2)
    return (cosine * x, sine * y, u), (0 - sine * x, cosine * y, v)


def _surface(entry: schema.Material) -> tuple[schema.Rgba, TextureInfo | None, float]:
    """The base colour, its texture, and the smoothness."""
    if glossy := entry.extensions.glossy:
        is_even = glossy.specular_glossiness_texture is None
        return glossy.diffuse_factor, glossy.diffuse_texture, glossy.glossiness_factor * is_even
    metallic = entry.pbr_metallic_roughness
    return metallic.base_color_factor, metallic.base_color_texture, 1 - metallic.roughness_factor


def _core(
    entry: schema.Material,
    texture: vrm.TextureReader,
    legacy: vrm.LegacyMaterials,
    toons: dict[float, Json],
) -> Finish:
    color, base, smoothness = _surface(entry)
    mode = choice("alphaMode", entry.alpha_mode, ("OPAQUE", "MASK", "BLEND"))
    options: Json = {"double_sided": bool(entry.double_sided)}
    paint: Json = {
        "color": legacy.base_color(color),
        "alpha": 1.0 if mode == "OPAQUE" else color[3],
        "texture": base and texture(base, True),
    }
    if mode == "MASK":
        options["alpha_cutoff"] = entry.alpha_cutoff
    elif mode == "BLEND":
        options["blend"] = "alpha"
    is_mtoon, glass = entry.extensions.mtoon is not None, entry.extensions.glass
    if not is_mtoon and entry.extensions.unlit is not None:
        return Finish("", Unlit, {}, options, paint)
    _add_light_maps(paint, entry, texture, legacy)
    if glass.transmission_factor and glass.transmission_texture is None and not is_mtoon:
        paint["alpha"] *= 1 - 0.7 * min(glass.transmission_factor, 1)
        options["blend"] = "alpha"
    if not is_mtoon and smoothness not in toons:
        toons[smoothness] = toon_params(smoothness)
    return Finish("", Toon, {} if is_mtoon else toons[smoothness], options, paint)


def _add_light_maps(
    paint: Json, entry: schema.Material, texture: vrm.TextureReader, legacy: vrm.LegacyMaterials
) -> None:
    """The Paint's emission and normal map."""
    strength = entry.extensions.strength.emissive_strength
    if strength is None:
        strength = entry.extensions.multiplier.emissive_multiplier
    paint["emission"] = legacy.emission(entry.emissive_factor, strength)
    if entry.emissive_texture:
        paint["emission_texture"] = texture(entry.emissive_texture, True)
    if bumps := entry.normal_texture:
        paint["normal_map"], paint["normal_scale"] = texture(bumps, False), bumps.scale
