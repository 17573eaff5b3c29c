"""Matches the properties of any shader's material to a look's parameters."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from toonshade.core.color import Color, srgb
from toonshade.io.unity_files import read_documents, transform_of
from toonshade.io.unity_values import UnityMaterial
from toonshade.materials.definition import Kind
from toonshade.materials.parameters import Parameter
from toonshade.values.ramp import Ramp
from toonshade.values.texture import FILTERS, WRAPS, Texture


def _plain(name: str) -> str:
    return name.replace("_", "").casefold()


class Matcher:
    """`missing` collects the properties whose textures were not found."""

    def __init__(self, source: UnityMaterial) -> None:
        self.source, self.declared = source, source.declared_properties()
        self.missing: list[str] = []

    def names(self, kind: str) -> list[str]:
        """Without those left over from an earlier shader, where that can be told."""
        return [x for x in self.source.names(kind) if not self.declared or x in self.declared]

    def values(
        self, kind: Kind, other_names: Mapping[str, Sequence[str]], hdr: tuple[str, ...] = ()
    ) -> dict[str, Any]:
        """Each parameter takes the first there is of its `other_names`, or else its own name."""
        values = {}
        for own, parameter in kind.parameters.items():
            present = {_plain(name): name for name in self.names(parameter.kind)}
            wanted = map(_plain, other_names.get(own, [own]))
            name = next((present[plain] for plain in wanted if plain in present), None)
            if name and (value := self._value(name, parameter, hdr)) is not None:
                values[own] = value
        return values

    def _value(self, name: str, parameter: Parameter, hdr: tuple[str, ...]) -> Any:
        kind = parameter.kind
        if kind == "color":
            return self.color(name, name in (*hdr, "_EmissionColor"))
        if kind == "vector":
            return self.source.vector(name)[: len(parameter.default)]
        if kind == "texture":
            return self.texture(name, parameter.srgb)
        if kind == "ramp":
            return (file := self._file(name)) and Ramp.load(file)
        if kind == "switch":
            return bool(self.source.number(name))
        return self.source.number(name) if kind == "number" else None

    def color(self, name: str, usually_hdr: bool) -> Color:
        """A plain Color is sRGB. An [HDR] one, or a Vector, reaches the shader as it is."""
        red, green, blue = rgb = self.source.vector(name)[:3]
        if self.declared:
            raw = any(mark in self.declared[name] for mark in ("[HDR]", "[VECTOR]"))
        else:
            raw = usually_hdr or max(rgb) > 1
        return Color(rgb) if raw else srgb(red, green, blue)

    def _file(self, name: str) -> Path | None:
        guid = self.source.texture_guid(name)
        file = self.source.assets.find(guid) if guid else None
        if guid and file is None and name not in self.missing:
            self.missing.append(name)
        return file

    def texture(self, name: str, is_color: bool) -> Texture | None:
        if (file := self._file(name)) is None:
            return None
        importer = _member(next(iter(read_documents(Path(f"{file}.meta"))), {}), "TextureImporter")
        sampling, mipmaps = _member(importer, "textureSettings"), _member(importer, "mipmaps")
        wraps = {str(index): mode for index, mode in enumerate(WRAPS)}
        smooth = FILTERS[1 if mipmaps.get("enableMipMap") == "0" else 2]
        return Texture(
            file,
            mipmaps.get("sRGBTexture", str(int(is_color))) == "1",
            filter="nearest" if sampling.get("filterMode") == "0" else smooth,
            wrap=tuple(wraps.get(str(sampling.get(key)), "repeat") for key in ("wrapU", "wrapV")),
            transform=transform_of(self.source.tiling(name)),
        )


def _member(data: Any, key: str) -> dict[str, Any]:
    member = data.get(key) if isinstance(data, dict) else None
    return member if isinstance(member, dict) else {}
