"""Turns `--look` and `--set` into a material."""

from __future__ import annotations

import argparse
import ast
import importlib
import runpy
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from toonshade.core.errors import suggest
from toonshade.io.looks import load_material
from toonshade.materials.look import Material, to_material
from toonshade.materials.parameters import Parameter
from toonshade.materials.saved import built_in_kinds
from toonshade.values.ramp import Ramp

LOOK = "NAME|FILE.json|module:name"
LOOK_HELP = "a built-in look such as toon, a saved look, or one from a module or a .py file"

_WORDS = {"true": True, "on": True, "false": False, "off": False, "none": None}


def add_settings(parser: argparse.ArgumentParser) -> None:
    """Adds `--set` and `--kind`, which give find_look its `settings` and `kinds`."""
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="a parameter or option of the look, such as color=tomato; may be repeated",
    )
    parser.add_argument(
        "--kind",
        action="append",
        default=[],
        metavar="module:name",
        help="the @ts.material function of a saved look that is not built in",
    )


def find_look(text: str, settings: Iterable[str] = (), kinds: Iterable[str] = ()) -> Material:
    """The material that `text` names, with each `name=value` of `settings` applied."""
    if Path(text).suffix.lower() in (".json", ".mat"):
        found = [_named(kind) for kind in kinds]
        look = load_material(text, found[0] if len(found) == 1 else found or None)
    else:
        look = to_material(_named(text), text)
    return look.adjust(**parse_settings(settings, look.parameters))


def _named(text: str) -> Any:
    source, colon, name = text.rpartition(":")
    if colon:
        members = _members(source)
        if name not in members:
            looks = [k for k, v in members.items() if hasattr(v, "parameters")]
            raise ValueError(f"{source} has no look {name!r}. {suggest(name, looks)}")
        return members[name]
    known = {name.lower(): kind for name, kind in built_in_kinds().items() if kind.built_in}
    name = text.lower().replace("-", "").replace("_", "")
    if name not in known:
        raise ValueError(f"there is no built-in look {text!r}. {suggest(name, known)}")
    return known[name]


def _members(source: str) -> dict[str, Any]:
    """Like `python FILE` and `python -m`, this finds modules beside the file or in this folder."""
    folder = str(Path(source).absolute().parent if source.endswith(".py") else Path.cwd())
    sys.path.insert(0, folder)
    try:
        if source.endswith(".py"):
            return runpy.run_path(source)
        return vars(importlib.import_module(source))
    finally:
        sys.path.remove(folder)


def parse_settings(settings: Iterable[str], parameters: Mapping[str, Parameter]) -> dict[str, Any]:
    values = {}
    for setting in settings:
        name, equals, text = (part.strip() for part in setting.partition("="))
        if not name or not equals:
            raise ValueError(f"--set takes NAME=VALUE, not {setting!r}")
        kind = parameters[name].kind if name in parameters else None
        value = text if kind == "choice" else parse_value(text)
        values[name] = Ramp.load(text) if kind == "ramp" and isinstance(value, str) else value
    return values


def parse_value(text: str) -> Any:
    """A Python literal, true, false or none. Anything else is the text itself."""
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    try:
        return ast.literal_eval(text)
    except (ValueError, SyntaxError):
        return text
