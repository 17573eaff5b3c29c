"""Reads back a material that toonshade exported, with whatever was tuned in Unity since."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from toonshade.core.color import Color, srgb
from toonshade.core.errors import whole
from toonshade.io.unity_files import digest, tiling_of, transform_of
from toonshade.io.unity_values import UnityMaterial
from toonshade.materials.blending import cutoff_of
from toonshade.materials.definition import Kind
from toonshade.materials.look import Material
from toonshade.materials.saved import read_material
from toonshade.values.image_files import read_image
from toonshade.values.ramp import Ramp
from toonshade.values.texture import Texture, transform_names


def read_exported(source: UnityMaterial, kinds: Sequence[Kind]) -> Material:
    try:
        reader = _Reader(source, json.loads(str(source.record)))
        look = read_material(reader.saved, kinds)
        changes = {name: reader.value(name, value, look) for name, value in look.params.items()}
        return reader.with_drawing(look.replace(**changes))
    except (json.JSONDecodeError, KeyError, AttributeError) as error:
        raise ValueError(f"its Toonshade tag is damaged: {error}") from None


def _same(a: Any, b: Any) -> bool:
    """Unity keeps only float32."""
    return bool(np.allclose(a, b, rtol=3e-7, atol=1e-30))


class _Reader:
    def __init__(self, source: UnityMaterial, record: Any) -> None:
        self.source, self.saved = source, record["look"]
        self.names: dict[str, str] = record["properties"]
        self.textures: dict[str, Any] = record["textures"]

    def _number(self, name: str | None, old: float) -> float:
        new = self.source.number(name) if name and name in self.source.names("number") else old
        return old if _same(new, old) else new

    def _vector(self, key: str, old: tuple[float, ...]) -> tuple[float, ...]:
        if self.names.get(key) not in self.source.names("vector"):
            return old
        new = self.source.vector(self.names[key])[: len(old)]
        return old if _same(new, old) else new

    def value(self, key: str, old: Any, look: Material) -> Any:
        """The value now, of what was exported as `old`."""
        if key not in self.names:
            return old
        if isinstance(old, Color):
            red, green, blue = rgb = self._vector(key, old.rgb)
            intensity = self._number(self.names.get(f"{key}.intensity"), old.intensity)
            return srgb(red, green, blue, intensity) if old.is_srgb else Color(rgb)
        if isinstance(old, tuple):
            return self._vector(key, old)
        if isinstance(old, Texture):
            return self._texture(key, old)
        if isinstance(old, Ramp):
            return self._ramp(key, old)
        if isinstance(old, str):
            words = look.parameters[key].choices
            index = round(self._number(self.names[key], words.index(old)))
            return words[whole(self.names[key], index, 0, len(words) - 1)]
        new = self._number(self.names[key], old)
        return bool(new) if isinstance(old, bool) else new

    def _file(self, key: str) -> Path | None:
        """None where the slot was emptied."""
        guid = self.source.texture_guid(self.names[key])
        file = self.source.assets.find(guid) if guid else None
        if guid and file is None:
            raise ValueError(
                f"the texture of {self.names[key]} is not under {self.source.assets.root}: "
                f"no .meta file there has its GUID, {guid}"
            )
        return file

    def _texture(self, key: str, hollow: Texture) -> Texture:
        settings, name = hollow.settings, self.names[key]
        if (old := tiling_of(hollow)) is None:
            columns = zip(transform_names(key), zip(*hollow.transform, strict=True), strict=True)
            settings["transform"] = tuple(zip(*[self._vector(*x) for x in columns], strict=True))
        elif not _same(tiling := self.source.tiling(name), old):
            settings["transform"] = transform_of(tiling)
        if (file := self._file(key)) is None:
            return hollow.replace(**settings)  # white, as in Unity
        pixels, written = read_image(file), self.textures[key]
        if written["span"] and self.source.texture_guid(name) == written["guid"]:
            low, high = written["span"]
            pixels = pixels * ((high - low) / np.iinfo(pixels.dtype).max) + low
        return Texture(pixels, **settings)

    def _ramp(self, key: str, old: Ramp) -> Ramp:
        guid, written = self.source.texture_guid(self.names[key]), self.textures[key]
        if guid == written["guid"] and self.source.assets.find(guid or "") is None:
            return old  # the .mat was moved alone, and has the stops itself
        if (file := self._file(key)) is None:
            return Ramp([(0, 1.0)])
        if digest(file.read_bytes()) == written["digest"]:
            return old
        new = Ramp.load(file, vertical=False)
        if guid == written["guid"] and not written["srgb"]:
            return new.replace(stops=[(x, color.rgb) for x, color in new.stops], space="linear")
        return new

    def with_drawing(self, look: Material) -> Material:
        """With the options that the wrapper's own properties now give."""
        options, changes = look.options, dict[str, Any]()
        if (cutoff := self._number("_Cutoff", cutoff_of(options))) != cutoff_of(options):
            changes["alpha_cutoff"] = cutoff
        if (cull := self._number("_Cull", 0 if options.double_sided else 2)) == 1:
            raise ValueError("_Cull is Front, but a look can cull only back faces")
        if (cull == 0) != bool(options.double_sided):
            changes["double_sided"] = cull == 0
        if 0 <= self.source.queue != options.draw_order:
            changes["queue"] = int(self.source.queue)
        if outline := options.outline:
            width = self._number("_OutlineWidth", outline.width)
            if (
                look.own_options.outline is None
                and look.params.get("outline_width") == outline.width
            ):
                return look.replace(outline_width=width).with_options(**changes)
            parts = {
                x: self.value(f"outline:{x}", getattr(outline, x), look)
                for x in ("color", "width_map")
            }
            if (new := replace(outline, width=width, **parts)) != outline:
                changes["outline"] = new
        return look.with_options(**changes)
