"""The state of the trace under way, if there is one."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from toonshade.core.graph import Value

MAX_OPS = 10_000


@dataclass
class Tracing:
    gamma: bool
    ops: int = 0
    probes: dict[str, Value] = field(default_factory=dict)
    paint_uv: Value | None = None
    whole_triples: dict[Value, Any] = field(default_factory=dict)  # constants written as three ints

    def count(self, ops: int) -> None:
        self.ops += ops
        if self.ops > MAX_OPS:
            raise ValueError(f"this formula is past the limit of {MAX_OPS:,} operations")


current_trace: ContextVar[Tracing | None] = ContextVar("current_trace", default=None)


@contextmanager
def tracing(gamma: bool) -> Iterator[Tracing]:
    token = current_trace.set(state := Tracing(gamma))
    try:
        yield state
    finally:
        current_trace.reset(token)


def tracing_in_gamma() -> bool:
    state = current_trace.get()
    return state is not None and state.gamma
