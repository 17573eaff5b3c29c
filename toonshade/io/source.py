"""A model file and the files that it may refer to. Nothing else in this package opens a file that a
model names, and no library is given a path."""

from __future__ import annotations

import io
import os
import re
import unicodedata
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import NoReturn

from toonshade.core.errors import FormatError
from toonshade.io.content import Picture
from toonshade.values.file_errors import refuse_pointer
from toonshade.values.image_files import PathLike

# Bytes that are not UTF-8 reach Python as these surrogates. In model files they are Latin-1.
_LATIN_1 = {0xDC00 + byte: byte for byte in range(128, 256)}
_ELSEWHERE = re.compile(r"/|[A-Za-z][A-Za-z0-9+.-]*:")  # an absolute path, a drive or a URL
_DEEPEST = 16  # folders of a stale path that are worth trying


def _read(path: PathLike) -> bytes:
    with io.FileIO(path) as file:
        return file.readall()


def _holds(folder: Path, path: Path) -> bool:
    """path.is_relative_to(folder) for resolved paths, which have one spelling."""
    return path.parts[: len(folder.parts)] == folder.parts


def text_of(name: bytes) -> str:
    return name.decode("utf-8", "surrogateescape").translate(_LATIN_1)


def folded(name: str) -> str:
    """Equal for names that Windows or macOS would take for the same."""
    if name.isascii():
        return name.lower()
    return unicodedata.normalize("NFC", name.translate(_LATIN_1)).casefold()


BLAMED = (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError)
"""What the values in a damaged file can make a reader raise."""


def blame(subject: str, error: Exception) -> NoReturn:
    """Raises one of those as a FormatError that starts with `subject`."""
    if isinstance(error, KeyError):
        raise FormatError(f"{subject}: {error} is missing") from None
    if isinstance(error, ValueError):
        kind = type(error) if isinstance(error, FormatError) else FormatError
        raise kind(f"{subject}: {error}") from error.__cause__
    raise FormatError(f"{subject}: a value has the wrong type or size ({error})") from error


class about:
    """A block that reads `subject`, which is blamed for what goes wrong."""

    def __init__(self, subject: str) -> None:
        self._subject = subject

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, BLAMED):
            blame(self._subject, error)


class Source:
    """`notes` are the warnings for the caller, one for each thing that is left out."""

    def __init__(self, path: PathLike, root: PathLike | None = None) -> None:
        self._given, self._root = os.fspath(path), root
        if root is not None and not self.root.is_dir():
            raise ValueError(f"root must be a folder, not {os.fspath(root)!r}")
        self.data = _read(self._given)
        self.notes: dict[str, None] = {}
        self._listings: dict[Path, set[str]] = {}
        self._foldings: dict[Path, dict[str, str]] = {}
        self._files: dict[Path, bytes] = {}
        self._pictures: dict[Path, Picture] = {}

    @cached_property
    def stem(self) -> str:
        return os.path.splitext(os.path.basename(self._given))[0]

    @property
    def suffix(self) -> str:
        return os.path.splitext(self._given)[1]

    @cached_property
    def path(self) -> Path:
        return Path(self._given)

    @cached_property
    def folder(self) -> Path:
        return Path(os.path.realpath(os.path.dirname(self._given)))

    @cached_property
    def root(self) -> Path:
        return self.folder if self._root is None else Path(self._root).resolve()

    def find(self, reference: str, base: Path | None = None) -> Path | None:
        """The file that is meant, from the folder `base`, if it is one that the model may read."""
        tries = self._tries(reference.replace("\\", "/"), base or self.folder)
        return next(filter(None, (self._follow(*attempt) for attempt in tries)), None)

    def _tries(self, spelled: str, base: Path) -> Iterator[tuple[Path, list[str]]]:
        names = [name for name in spelled.split("/") if name not in ("", ".")]
        if not _ELSEWHERE.match(spelled):
            yield base, names
        if spelled.casefold().startswith((root := self.root.as_posix()).casefold() + "/"):
            yield self.root, spelled[len(root) + 1 :].split("/")
        # A stale path is looked up by its last names, beside the model.
        tails = [names[-count:] for count in range(min(len(names), _DEEPEST), 0, -1)]
        tails += [[folder, *names[-1:]] for folder in ("textures", f"{self.stem}.fbm")]
        folders = dict.fromkeys((base, self.folder))
        yield from ((folder, tail) for tail in tails if ".." not in tail for folder in folders)

    def _allowed(self, path: Path) -> bool:
        return _holds(self.root, path) or _holds(self.folder, path)

    def _follow(self, path: Path, names: list[str]) -> Path | None:
        """Steps only to names that a folder lists, so the system never sees a model's own text."""
        for name in names:
            if name == "..":
                path = path.parent
                continue
            entry = name if name in self._listing(path) else self._folded(path).get(folded(name))
            if entry is None:
                return None
            path = path / entry
            if os.name == "nt" or os.path.islink(path):  # islink does not see junctions
                path = Path(os.path.realpath(path))
        return path if self._allowed(path) and os.path.isfile(path) else None

    def _listing(self, folder: Path) -> set[str]:
        if folder not in self._listings:
            on_the_way = self._allowed(folder) or _holds(folder, self.folder)
            try:
                self._listings[folder] = set(os.listdir(folder) if on_the_way else ())
            except OSError:
                self._listings[folder] = set()
        return self._listings[folder]

    def _folded(self, folder: Path) -> dict[str, str]:
        """Its entries by their folded names."""
        if folder not in self._foldings:
            self._foldings[folder] = {folded(name): name for name in sorted(self._listing(folder))}
        return self._foldings[folder]

    def why_not(self, reference: str) -> str:
        """The end of a sentence about a reference that was not found."""
        if re.match("(?!file)[a-z]{2,}://", reference):
            return "is not beside the model, and addresses are never fetched"
        if ".." in reference or _ELSEWHERE.match(reference.replace("\\", "/")):
            return f"is not in {self.root}: put it there, or pass a root= that holds it"
        return "is missing"

    def read(self, path: Path) -> bytes:
        """A file that `find` gave."""
        if path not in self._files:
            try:
                self._files[path] = _read(path)
            except OSError as error:
                raise FormatError(f"{path.name} cannot be read: {error.strerror}") from None
            refuse_pointer(self._files[path], path.name)
        return self._files[path]

    def picture(self, *references: str, base: Path | None = None) -> Picture | None:
        """The first of these image files that is found. If none is, a note says so."""
        path = next(filter(None, (self.find(reference, base) for reference in references)), None)
        if path is None:
            self.note(f"the texture '{references[0]}' {self.why_not(references[0])}")
            return None
        if path not in self._pictures:
            self._pictures[path] = Picture(path.stem, path.name, self.read(path))
        return self._pictures[path]

    def note(self, text: str) -> None:
        self.notes[f"{self.path}: {text}"] = None
