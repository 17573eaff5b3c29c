"""Reads a look from a file."""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import Any

from toonshade.core.errors import FormatError, brief
from toonshade.materials.definition import Kind
from toonshade.materials.look import Material
from toonshade.materials.saved import read_material
from toonshade.values.image_files import PathLike


def load_material(path: PathLike, kind: Any = None) -> Material:
    """The look that Material.save wrote, or that of a Unity .mat file. Nothing in a file is run.

    A look of your own needs its @ts.material function as `kind`; for Layers, a list of them.
    """
    kinds = [] if kind is None else list(kind) if isinstance(kind, (list, tuple)) else [kind]
    for item in kinds:
        if not isinstance(item, Kind):
            raise TypeError(
                f"kind must be a @ts.material function or ts.Toon, uncalled, not {brief(item)}"
            )
    if Path(path).suffix.lower() == ".mat":
        from toonshade.io.unity_mat import read_unity_material

        return read_unity_material(path, kinds)
    data = Path(path).read_bytes()
    try:
        return read_material(json.loads(data, object_pairs_hook=_without_repeats), kinds)
    except (json.JSONDecodeError, UnicodeDecodeError, RecursionError) as error:
        raise FormatError(f"{os.fspath(path)} is not valid JSON: {error}") from None
    except (ValueError, TypeError) as error:
        raise FormatError(f"{os.fspath(path)} cannot be loaded: {error}") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A line added by hand would otherwise lose silently to the one that was there."""
    entries: dict[str, Any] = {}
    for key, value in pairs:
        if key in entries:
            raise ValueError(f"{brief(key)} is given twice")
        entries[key] = value
    return entries
