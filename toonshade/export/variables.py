"""Carries the names of a formula's Python variables into its graph, for readable shaders."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from types import FrameType
from typing import Any, NamedTuple

from toonshade.core.graph import Function, Value, node
from toonshade.core.rewrite import rewrite, walk
from toonshade.core.tracing import tracing
from toonshade.export.names import identifier
from toonshade.materials.definition import Definition
from toonshade.materials.look import Material
from toonshade.materials.tracer import Trace, trace_look
from toonshade.terms import basic, color, lighting

_PLUMBING = (
    *("weakref", "numpy", "toonshade.core", "toonshade.values", "toonshade.terms.basic"),
    *("toonshade.materials.tracer", "toonshade.materials.parameters"),
)
_NAMED_ALREADY = ("input", "parameter", "constant", "probe", "swizzle")


class Variable(NamedTuple):
    """The attr of a probe node that stands for a variable. Real probes choose their names first."""

    name: str


def named(name: str, value: Value) -> Value:
    """`value`, which a shader will keep in a variable of this name."""
    if value.op in _NAMED_ALREADY:
        return value
    return node("probe", (value,), value.width, Variable(name), value.unit)


def name_of(value: Value) -> str | None:
    """The identifier of a probe or a variable, or for a call that of its term."""
    named_node = value.op in ("probe", "call")
    return identifier(getattr(value.attr, "name", value.attr)) if named_node else None


def _variables(formula: Callable[[], object]) -> dict[Value, str]:
    """Runs a formula again, and reads its functions' variables as they return. Equal nodes are one
    object, so these are the nodes of the graph that was traced before."""
    found: dict[Value, str] = {}

    def watch(frame: FrameType, event: str, _: Any) -> None:
        if event == "return" and not frame.f_globals.get("__name__", "").startswith(_PLUMBING):
            code = frame.f_code
            given = (*code.co_varnames[: code.co_argcount], *code.co_freevars)
            own = {k: v for k, v in frame.f_locals.items() if k not in given}
            found.update({own[k]: k for k in sorted(own) if isinstance(own[k], Value)})

    def run() -> None:
        sys.setprofile(watch)
        with contextlib.suppress(Exception):  # the graph is sound, whatever the function does now
            formula()
        sys.setprofile(None)

    with ThreadPoolExecutor(1) as thread:  # the caller's own thread may have a profiler
        thread.submit(run).result()
    return found


def with_names(roots: Sequence[Value], formula: Callable[[], object]) -> list[Value]:
    """`roots`, which `formula` builds, with a probe for each of its variables."""
    variables, originals = _variables(formula), walk(roots)
    for value in originals:
        if value.op == "probe":
            variables.pop(value.args[0], None)
    names = (variables.get(value) for value in originals)  # rewrite() goes in the order of walk()
    return rewrite(roots, lambda value: named(name, value) if (name := next(names)) else None)


def named_traces(material: Material, gamma: bool, outline: bool = False) -> list[Trace]:
    """Material.traces, with a probe for each variable."""
    traces = []
    for layer, trace in zip(material.layers, material.traces(gamma, outline), strict=True):
        assert isinstance(layer.kind, Definition)
        formula = partial(trace_look, layer.kind.function, layer.params, gamma, outline)
        moved = [] if trace.paint_uv is None else [trace.paint_uv]
        rgb, alpha, *moved = with_names([trace.color, trace.alpha, *moved], formula)
        traces.append(Trace(rgb, alpha, trace.probes, *moved))
    return traces


@cache
def named_body(function: Function, gamma: bool) -> tuple[Value, str]:
    """A term's result with a probe for each variable, and the first line of its documentation."""
    terms = {**vars(basic), **vars(color), **vars(lighting)}
    if function.name not in terms:
        return function.result, ""
    term = terms[function.name].formula
    space = {"color_space": "gamma" if gamma else "linear"} if term.has_space else {}

    def formula() -> None:
        with tracing(gamma):
            term.function(*function.inputs, **space)

    return with_names([function.result], formula)[0], (term.function.__doc__ or "").split("\n")[0]
