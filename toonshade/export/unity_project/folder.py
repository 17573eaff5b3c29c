"""Writes assets and their .meta files, and never over anyone else's."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterable
from pathlib import Path

from toonshade.io.unity_files import RECORD_TAG, digest, search_root
from toonshade.values.atomic import replacing
from toonshade.values.image_files import PathLike

_OUR_META = re.compile(r"^guid: ([0-9a-f]{32})$.*^  userData: toonshade-(\w+)", re.M | re.S)


class Folder:
    """Collects files, so that all are checked before the first is written.

    A file is ours if its .meta has our mark, which holds the digest of what we wrote.
    """

    def __init__(self, path: PathLike, pipeline: str) -> None:
        self.path = Path(path)
        whole = self.path.resolve()
        self._place = f"{pipeline}:{whole.relative_to(search_root(whole).parent).as_posix()}"
        self._files: dict[Path, bytes] = {}

    def add(self, name: str, data: bytes, importer: Iterable[str]) -> str:
        """Returns the asset's GUID: the one it has, or else one made from its place in Assets."""
        path, meta = self.path / name, self.path / f"{name}.meta"
        ours = _OUR_META.search(meta.read_text("latin-1")) if meta.is_file() else None
        if path.is_symlink() or meta.is_symlink():
            raise _refusal(path if path.is_symlink() else meta, "is a link")
        if meta.exists() and not ours:
            raise _refusal(path if path.exists() else meta, "was not written by toonshade")
        if path.exists():
            _check_replaceable(path, data, ours[2] if ours else None)
        guid = (
            ours[1] if ours else hashlib.sha256(f"{self._place}/{name}".encode()).hexdigest()[:32]
        )
        lines = [
            *("fileFormatVersion: 2", f"guid: {guid}", *importer),
            *(f"  userData: toonshade-{digest(data)}", "  assetBundleName: "),
            "  assetBundleVariant: \n",
        ]
        self._files.update({meta: "\n".join(lines).encode(), path: data})
        return guid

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
    if path.suffix != ".mat" or f" {RECORD_TAG}:".encode() not in there:
        raise _refusal(path, "was changed after toonshade wrote it")


def _refusal(path: Path, reason: str) -> FileExistsError:
    return FileExistsError(
        f"{path} {reason}, so nothing was exported. Move it, or choose another folder or name"
    )
