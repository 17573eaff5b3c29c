"""Reasons for which any kind of file may be unreadable."""

from typing import Any

from toonshade.core.errors import FormatError
from toonshade.core.optional import require


class MissingExtraError(FormatError, ImportError):
    """A file is in a format whose library is not installed."""


def library_for(what: str, module: str, extra: str) -> Any:
    try:
        return require(module, extra, what)
    except ModuleNotFoundError as error:
        raise MissingExtraError(str(error)) from None


def refuse_pointer(data: bytes, name: str) -> None:
    if b"version https://git-lfs" in data[:32]:
        raise FormatError(f"{name} is a Git LFS pointer, not the file itself: run `git lfs pull`")
