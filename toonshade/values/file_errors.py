"""Reasons for which any kind of file may be unreadable."""

import importlib
from types import ModuleType

from toonshade.core.errors import FormatError


class MissingExtraError(FormatError, ImportError):
    """A file is in a format whose library is not installed."""


def library_for(what: str, module: str, extra: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise MissingExtraError(
            f'{what} needs the {module} package: pip install "toonshade[{extra}]"'
        ) from error


def refuse_pointer(data: bytes, name: str) -> None:
    if b"version https://git-lfs" in data[:32]:
        raise FormatError(f"{name} is a Git LFS pointer, not the file itself: run `git lfs pull`")
