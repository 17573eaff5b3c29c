"""Runs a look's function once on traced values, and reports its mistakes at the user's line."""

from __future__ import annotations

import linecache
import os
from collections.abc import Callable, Mapping
from types import CodeType, TracebackType
from typing import Any, NamedTuple

from toonshade.core.color import to_color
from toonshade.core.errors import brief
from toonshade.core.graph import Value, as_value, node, spread, vector
from toonshade.core.rewrite import inputs_of
from toonshade.core.tracing import Tracing, current_trace, tracing
from toonshade.materials.parameters import traced
from toonshade.materials.surface import FIELDS, Surface

_PACKAGE = os.path.dirname(os.path.dirname(__file__)) + os.sep


class Trace(NamedTuple):
    """A look's graph: its colour (RGB), its alpha, its probes by name, and what it gave to
    move_paint, if anything."""

    color: Value
    alpha: Value
    probes: dict[str, Value]
    paint_uv: Value | None = None

    @property
    def rgba(self) -> Value:
        return vector([self.color, self.alpha])


def probe(name: str, value: Any) -> Any:
    """Names a value inside a look, for plots and exported code, and returns it."""
    if not isinstance(name, str):
        raise TypeError(f"probe takes a name and then a value, but the name is {brief(name)}")
    state = current_trace.get()
    if state is None:
        return value
    value = as_value(value)
    unique, count = name, 1
    while unique in state.probes and state.probes[unique].args[0] is not value:
        count += 1
        unique = f"{name}_{count}"
    state.probes[unique] = node("probe", (value,), value.width, unique, value.unit)
    return state.probes[unique]


def move_paint(uv: Any) -> Any:
    """Inside a look, has the part's own textures read at `uv` in place of `s.uv`. Returns `uv`."""
    state, value = current_trace.get(), as_value(uv)
    if state is None or value.width != 2 or not inputs_of([value]) <= {"uv", "uv2", "time"}:
        raise ValueError("move_paint takes a vector of 2 that is made from s.uv, s.uv2 and s.time")
    state.paint_uv = value
    return value


def trace_look(
    function: Callable[..., Any], params: Mapping[str, Any], gamma: bool, outline: bool
) -> Trace:
    surface = Surface(gamma, outline)
    arguments = {name: traced(name, value, gamma) for name, value in params.items()}
    try:
        with tracing(gamma) as state:
            result = _as_color(function(surface, **arguments))
            _refuse_byte_colors(result, state)
    except (TypeError, ValueError, AttributeError, IndexError) as error:
        raise _located(error, function) from error.__cause__
    if result.width < 4:
        return Trace(spread(result, 3), surface.alpha, state.probes, state.paint_uv)
    # The part's own alpha always counts, and only once.
    alpha = result.a if "alpha" in inputs_of([result.a]) else result.a * surface.alpha
    return Trace(result.rgb, alpha, state.probes, state.paint_uv)


def _as_color(result: Any) -> Value:
    wanted = "a look must return RGB, RGBA or a scalar"
    if result is None:
        raise TypeError(f"{wanted}, but this one returns nothing")
    value = as_value(result)
    if value.width == 2:
        raise ValueError(f"{wanted}, not a vector of 2")
    return value


def _refuse_byte_colors(result: Value, state: Tracing) -> None:
    """Three ints that are only mixed and scaled on their way to the result are a colour, unless
    a position or a direction is mixed in too, as in `s.position * (1, 4, 1)`."""
    mixed, stack = {result}, [result] if state.whole_triples else []
    while stack:
        value = stack.pop()
        if value.op == "input" and not FIELDS[value.attr].is_color:
            return
        if value.op in ("add", "multiply", "lerp", "where", "saturate", "probe", "vector"):
            found = [arg for arg in value.args if arg.width >= 3 and arg not in mixed]
            mixed.update(found)
            stack.extend(found)
    for value, triple in state.whole_triples.items():
        if value in mixed:
            to_color("a colour in the result", triple)


def _located(error: Exception, function: Callable[..., Any]) -> Exception:
    """Ends the traceback at the user's last frame, and adds that line to the message."""
    last: TracebackType | None = None
    entry = error.__traceback__
    while entry:
        code = entry.tb_frame.f_code
        if code is function.__code__ or not _is_ours(code):
            last = entry
        entry = entry.tb_next
    if last:
        last.tb_next = None
        file, line = last.tb_frame.f_code.co_filename, last.tb_lineno
    else:  # the mistake is in what it returned
        file = function.__code__.co_filename
        line = max(line or 0 for _, _, line in function.__code__.co_lines())
    source = linecache.getline(file, line).strip()
    place = f'in {function.__name__}, file "{file}", line {line}' + (source and f": {source}")
    if len(error.args) == 1 and isinstance(error.args[0], str):
        error.args = (f"{error.args[0]}\n  {place}",)
    return error


def _is_ours(code: CodeType) -> bool:
    return code.co_filename.startswith(_PACKAGE) or f"{os.sep}numpy{os.sep}" in code.co_filename
