"""What reading and writing Unity's files share: their YAML, GUIDs, and tiling."""

from __future__ import annotations

import hashlib
import re
from pathlib import Path
from typing import Any

from toonshade.core.errors import FormatError
from toonshade.values.file_errors import refuse_pointer
from toonshade.values.texture import Texture

RECORD_TAG = "Toonshade"
"""The tag of an exported material that says what its properties cannot: which look it is, which
property is which parameter, and the values of those that have no property."""

Tiling = tuple[float, float, float, float]
"""Unity's scale and offset of a texture, with v = 0 at the bottom."""

NO_TILING: Tiling = (1.0, 1.0, 0.0, 0.0)


def tiling_of(texture: Texture) -> Tiling | None:
    """None for a transform that turns or shears."""
    (across, shear_u, right), (shear_v, along, down) = texture.transform
    return None if shear_u or shear_v else (across, along, right, 1 - along - down)


def transform_of(tiling: Tiling) -> tuple[tuple[float, ...], ...]:
    across, along, right, up = tiling
    return (across, 0.0, right), (0.0, along, 1 - along - up)


def digest(data: bytes) -> str:
    """Blind to the line endings that version control may change."""
    return hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()[:16]


def search_root(folder: Path) -> Path:
    """The Assets folder around `folder`, or else `folder` itself."""
    return next((x for x in (folder, *folder.parents) if x.name == "Assets"), folder)


def read_documents(path: Path) -> list[Any]:
    """The documents of a Unity YAML file. Every scalar stays text, as a GUID may be all digits."""
    import yaml

    data = path.read_bytes()
    refuse_pointer(data, str(path))
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise FormatError(
            f"{path} is not UTF-8 text. If Unity saved it as binary, set Asset Serialization to "
            "Force Text in the project's Editor settings"
        )
    if conflict := re.search(r"^<{7} ", text, re.M):
        line = text.count("\n", 0, conflict.start()) + 1
        raise FormatError(f"{path} has an unresolved merge conflict at line {line}")
    # Unity declares its !u! tag once, and YAML wants it again for each document.
    text = re.sub(r"^(---) !u![^\r\n]*|^%(YAML|TAG) [^\r\n]*", r"\1", text, flags=re.M)
    try:
        return list(yaml.load_all(text, yaml.BaseLoader))
    except (yaml.YAMLError, RecursionError) as error:
        raise FormatError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None


class Assets:
    """Finds the files of one project by GUID, reading no more .meta files than it must."""

    def __init__(self, beside: Path) -> None:
        folder = beside.resolve().parent
        self.root = search_root(folder)
        near = sorted(folder.glob("*.meta"))
        self._metas = (meta for metas in (near, self.root.rglob("*.meta")) for meta in metas)
        self._found: dict[str, Path] = {}

    def find(self, guid: str) -> Path | None:
        while guid not in self._found and (meta := next(self._metas, None)):
            if meta.is_file() and meta.with_suffix("").is_file():
                with meta.open("rb") as file:
                    if match := re.search(rb"^guid: (\w+)", file.read(200), re.M):
                        self._found.setdefault(match[1].decode(), meta.with_suffix(""))
        return self._found.get(guid)
