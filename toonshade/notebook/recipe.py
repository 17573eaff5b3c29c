"""The Python that draws the widget's picture, in the names of the user's own code."""

from __future__ import annotations

import ast
import inspect
import linecache
from collections.abc import Mapping
from types import FrameType
from typing import Any

import numpy as np

from toonshade.core.color import Color
from toonshade.materials.look import Material
from toonshade.materials.spelling import spell, spell_params


def written_arguments(frame: FrameType, positional: tuple[str, ...]) -> dict[str, str]:
    """The text of each argument in the call that `frame` is making, where its source is known."""
    call = _call_at(frame)
    if call is None or any(isinstance(x, ast.Starred) for x in call.args):
        return {}
    nodes = dict(zip(positional, call.args, strict=False))
    nodes.update({keyword.arg: keyword.value for keyword in call.keywords if keyword.arg})
    simple = (ast.Name, ast.Attribute, ast.Call, ast.Subscript)
    return {
        name: ast.unparse(node) if isinstance(node, simple) else f"({ast.unparse(node)})"
        for name, node in nodes.items()
    }


def _call_at(frame: FrameType) -> ast.Call | None:
    place = inspect.getframeinfo(frame, 0).positions
    try:
        tree = ast.parse("".join(linecache.getlines(frame.f_code.co_filename)))
    except SyntaxError:  # the file has changed since it was run
        return None
    end = place and (place.end_lineno, place.end_col_offset)
    calls = (node for node in ast.walk(tree) if isinstance(node, ast.Call))
    return next((call for call in calls if (call.end_lineno, call.end_col_offset) == end), None)


class Recipe:
    """`written` is the user's text for what has no Python of its own, such as a model."""

    def __init__(self, start: Material, written: Mapping[str, str], on_buffers: bool) -> None:
        self._start, self._written, self._on_buffers = start, written, on_buffers
        self._has_pixels = "<Texture" in repr(start)

    def code(self, look: Material, parts: Any, options: Mapping[str, Any]) -> str:
        subject = self._written.get("subject", "subject")
        if self._on_buffers:
            call, first = f"{subject}.shade", ["look"]
        elif parts is None:
            call, first = "ts.render", [subject, "look"]
        else:
            call, first = "ts.render", [f"{subject}.with_material(look, parts={parts!r})"]
        given = [f"{name}={self._option(name, value)}" for name, value in options.items()]
        return f"look = {self._look(look)}\n{call}({', '.join([*first, *given])})"

    def _look(self, look: Material) -> str:
        if not self._has_pixels:
            return repr(look)
        changes = ", ".join(spell_params(look, self._start.params))
        return self._written.get("material", "material") + (changes and f".replace({changes})")

    def _option(self, name: str, value: Any) -> str:
        if isinstance(value, np.ndarray) or (name == "outline" and "<" in spell(value)):
            return self._written.get(name, name)
        return repr(value) if isinstance(value, Color) else spell(value)
