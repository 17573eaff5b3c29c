"""The saved properties of one Unity material, by name."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

from toonshade.core.errors import FormatError, brief, number
from toonshade.io.unity_files import NO_TILING, RECORD_TAG, Assets, Tiling, read_documents

_MOST_PARENTS = 32


class UnityMaterial:
    """A .mat file. A material variant has its parent's values wherever it has none of its own.

    Malformed content is a ValueError or TypeError, which the caller puts the file's name to.
    """

    def __init__(self, path: Path, assets: Assets | None = None, depth: int = 0) -> None:
        self.path, self.assets = path, assets or Assets(path)
        bodies = [
            x["Material"] for x in read_documents(path) if isinstance(x, dict) and "Material" in x
        ]
        if len(bodies) != 1:
            raise FormatError(
                f"{path} must hold one Unity material, but has {len(bodies) or 'none'}"
            )
        body = _mapping("Material", bodies[0])
        saved = _mapping("m_SavedProperties", body.get("m_SavedProperties"))
        self.shader = _guid(body.get("m_Shader"))
        self.queue = _float("m_CustomRenderQueue", body.get("m_CustomRenderQueue", "-1"))
        self.record = _mapping("stringTagMap", body.get("stringTagMap") or {}).get(RECORD_TAG)
        self._floats = {**_entries(saved, "m_Ints", optional=True), **_entries(saved, "m_Floats")}
        self._colors, self._textures = _entries(saved, "m_Colors"), _entries(saved, "m_TexEnvs")
        if guid := _guid(body.get("m_Parent")):
            self._inherit(guid, depth)

    def _inherit(self, guid: str, depth: int) -> None:
        file = self.assets.find(guid)
        if file is None or depth == _MOST_PARENTS:
            raise ValueError(f"it is a variant of {guid}, which is not under {self.assets.root}")
        parent = UnityMaterial(file, self.assets, depth + 1)
        self.record, self.shader = self.record or parent.record, parent.shader
        self._floats, self._colors = parent._floats | self._floats, parent._colors | self._colors
        self._textures = parent._textures | self._textures

    def names(self, kind: str) -> list[str]:
        """Those of the properties that could hold a parameter of this kind."""
        if kind in ("color", "vector"):
            return list(self._colors)
        return list(self._textures if kind in ("texture", "ramp") else self._floats)

    def number(self, name: str) -> float:
        return _float(name, self._floats[name])

    def vector(self, name: str) -> tuple[float, ...]:
        return _floats(name, self._colors[name], "rgba")

    def texture_link(self, name: str) -> dict[str, Any]:
        entry = _mapping(name, self._textures.get(name, {}))
        return _mapping(f"the m_Texture of {name}", entry.get("m_Texture", {"fileID": 0}))

    def texture_guid(self, name: str) -> str | None:
        return _guid(self.texture_link(name))

    def tiling(self, name: str) -> Tiling:
        if name not in self._textures:
            return NO_TILING
        entry = _mapping(name, self._textures[name])
        (a, b), (c, d) = (_floats(name, entry.get(key), "xy") for key in ("m_Scale", "m_Offset"))
        return a, b, c, d

    def declared_properties(self) -> dict[str, str] | None:
        """The attributes of each property of its shader, if that is a .shader in the project."""
        file = self.assets.find(self.shader) if self.shader else None
        if file is None or file.suffix != ".shader":
            return None
        text = re.sub(r"//.*|/\*(?s:.*?)\*/", "", file.read_text("latin-1"))
        found = re.findall(r'((?:\[[^\[\]]*\]\s*){0,16})\b(\w+)\s*\(\s*"[^"]*"\s*,\s*(\w+)', text)
        return {name: f"{marks}[{kind}]".upper() for marks, name, kind in found}


def _mapping(name: str, data: Any) -> dict[str, Any]:
    if not isinstance(data, dict):
        raise ValueError(f"{name} must be a map, not {brief(data)}")
    return data


def _guid(link: Any) -> str | None:
    return str(link["guid"]) if isinstance(link, dict) and "guid" in link else None


def _float(name: str, text: Any) -> float:
    try:
        return number(name, float(text))
    except (TypeError, ValueError):
        raise ValueError(f"{name} must be a finite number, not {brief(text)}") from None


def _floats(name: str, data: Any, letters: str) -> tuple[float, ...]:
    if sorted(_mapping(name, data)) != sorted(letters):
        raise ValueError(f"{name} must have {', '.join(letters)}, not {brief(data)}")
    return tuple(_float(f"{name}.{letter}", data[letter]) for letter in letters)


def _entries(saved: dict[str, Any], key: str, optional: bool = False) -> dict[str, Any]:
    """A list of one-key maps or, as Unity 5 wrote it, of `first` and `second`."""
    items = saved.get(key, [] if optional else None)
    if not isinstance(items, list):
        raise ValueError(f"{key} must be a list, not {brief(items)}. Is the file cut short?")
    entries: dict[str, Any] = {}
    for item in items:
        if "first" in _mapping(f"each item of {key}", item):
            item = {str(_mapping("first", item["first"]).get("name")): item.get("second")}
        for name, value in item.items():
            if entries.setdefault(name, value) != value:
                raise ValueError(f"{name} is given twice, with different values")
    return entries
