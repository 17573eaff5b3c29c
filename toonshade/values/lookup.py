"""What ramps, curves and textures share: being called on arrays and on traced values."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Hashable
from typing import Any

from toonshade import _toonshade
from toonshade.core.arguments import run_converted
from toonshade.core.cache import remember
from toonshade.core.compiler import Argument, compile_graph
from toonshade.core.errors import is_gamma
from toonshade.core.graph import Value, as_value, describe, input_node
from toonshade.core.term import is_traced
from toonshade.core.tracing import current_trace


class Lookup(ABC):
    """An immutable function that the engine evaluates from a table."""

    argument: Argument
    _shaders: dict[bool, _toonshade.Shader]

    @abstractmethod
    def table(self, gamma: bool, mipmapped: bool = False) -> tuple[Any, ...]:
        """The table as _toonshade.Shader takes it."""

    @abstractmethod
    def _graph(self, name: str | None, x: Value, gamma: bool) -> Value: ...

    def switch(self) -> Hashable:
        """Whatever about this object changes its graph, and not just its table."""
        return None

    def uniforms(self, name: str) -> dict[str, Any]:
        """What a program reads, when this object is the parameter `name`."""
        return {name: self}

    def trace(self, name: str | None, x: Any, gamma: bool) -> Value:
        """The look-up as the parameter `name` or, for None, as a constant of the formula."""
        value, wanted = as_value(x), input_node(*self.argument[:2])
        if value.width != wanted.width:
            called = name or f"a {type(self).__name__}"
            raise ValueError(f"{called} is called with {describe(wanted)}, not {describe(value)}")
        return self._graph(name, value, gamma)

    def __call__(self, x: Any, *, color_space: str | None = None, out: Any = None) -> Any:
        """The values at `x`, an array or a traced value."""
        state = current_trace.get()
        gamma = bool(state and state.gamma) if color_space is None else is_gamma(color_space)
        if state or is_traced(x):
            return self.trace(None, x, gamma)
        if gamma not in self._shaders:
            source = input_node(*self.argument[:2])
            program = remember(
                (type(self), self.switch(), gamma),
                lambda: compile_graph([self._graph("table", source, gamma)], [self.argument]),
            )
            self._shaders[gamma] = program.bind(self.uniforms("table"), gamma)
        return run_converted(self._shaders[gamma], [self.argument], [x], out)
