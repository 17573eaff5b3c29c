"""Imports a dependency that only some features need."""

import importlib
from typing import Any


def require(module: str, extra: str, feature: str) -> Any:
    """The module, or an error that names the extra which installs it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f'{feature} needs {error.name}: run `pip install "toonshade[{extra}]"`', name=error.name
        ) from None
