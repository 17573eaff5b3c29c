"""Writes assets and their .meta files, and never over anyone else's."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterable
from pathlib import Path

from toonshade.io.unity_files import RECORD_TAG, digest, search_root
from toonshade.values.atomic import replacing
from toonshade.values.image_files import PathLike

_TAG = f" {RECORD_TAG}:".encode()
_GUID = re.compile(r"^guid: ([0-9a-f]{32})\s", re.M)
_MARK = re.compile(r"(?<=^  userData: )toonshade-(\w+)-(\w+)", re.M)


class Folder:
    """Collects files, so that all are checked before the first is written.

    A file is ours if its .meta has our mark, with digests of the content and of the import
    settings that we wrote. While those settings stay the same, so does the rest of the .meta.
    """

    def __init__(self, path: PathLike, pipeline: str) -> None:
        self.path = Path(path)
        whole = self.path.resolve()
        self._place = f"{pipeline}:{whole.relative_to(search_root(whole).parent).as_posix()}"
        self._files: dict[Path, bytes] = {}

    def add(self, name: str, data: bytes, importer: Iterable[str]) -> str:
        """Returns the asset's GUID: the one it has, or else one made from its place in Assets."""
        path, meta = self.path / name, self.path / f"{name}.meta"
        text = meta.read_text("latin-1") if meta.is_file() else ""
        ours, known = _MARK.search(text), _GUID.search(text)
        if path.is_symlink() or meta.is_symlink():
            raise _refusal(path if path.is_symlink() else meta, "is a link")
        if meta.exists() and not (ours and known):
            raise _refusal(path if path.exists() else meta, "was not written by toonshade")
        if path.exists():
            _check_replaceable(path, data, ours[1] if ours else None)
        fresh = hashlib.sha256(f"{self._place}/{name}".encode("utf-8", "replace")).hexdigest()[:32]
        guid, settings = known[1] if known else fresh, "\n".join(importer)
        mark = f"toonshade-{digest(data)}-{digest(settings.encode())}"
        if ours and mark.endswith(ours[2]):
            text = _MARK.sub(mark, text)
        else:
            text = f"fileFormatVersion: 2\nguid: {guid}\n{settings}\n  userData: {mark}\n"
            text += "  assetBundleName: \n  assetBundleVariant: \n"
        self._files.update({meta: text.encode("latin-1"), path: data})
        return guid

    def has_own(self, name: str) -> bool:
        """Whether this is a material of ours."""
        return (self.path / name).is_file() and _TAG in (self.path / name).read_bytes()

    def write(self) -> list[Path]:
        """Returns the assets. One that has not changed is left alone, to spare Unity an import."""
        self.path.mkdir(parents=True, exist_ok=True)
        for path, data in self._files.items():
            if not path.exists() or path.read_bytes() != data:
                with replacing(path) as file:
                    file.write(data)
        return [path for path in self._files if path.suffix != ".meta"]


def _check_replaceable(path: Path, data: bytes, written: str | None) -> None:
    there = path.read_bytes()
    if digest(there) in (digest(data), written):
        return
    if written is None:
        raise _refusal(path, "was not written by toonshade")
    # Unity saves a material again in its own layout, so there the tag must do.
    if path.suffix != ".mat" or _TAG not in there:
        raise _refusal(path, "was changed after toonshade wrote it")


def _refusal(path: Path, reason: str) -> FileExistsError:
    return FileExistsError(
        f"{path} {reason}, so nothing was exported. Move it, or choose another folder or name"
    )
