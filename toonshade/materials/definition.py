"""The @material decorator, and the kinds of look that it makes."""

from __future__ import annotations

import functools
import inspect
import os
import pickle
import sys
import weakref
from collections.abc import Callable, Hashable, Mapping
from typing import Any, NoReturn, overload

from toonshade.core.color import Color, to_color
from toonshade.core.errors import brief
from toonshade.materials.look import Layers, Material
from toonshade.materials.options import Options
from toonshade.materials.parameters import Parameter, switch_of
from toonshade.materials.surface import AMBIENT
from toonshade.materials.tracer import Trace, trace_look

_by_token: weakref.WeakValueDictionary[bytes, Definition] = weakref.WeakValueDictionary()


class Kind:
    """Something that is called with parameters to make a Material, such as ts.Toon."""

    __name__: str
    __qualname__: str
    parameters: Mapping[str, Parameter]

    def _declare(self, parameters: Mapping[str, Parameter]) -> None:
        self.parameters = parameters
        either = inspect.Parameter.POSITIONAL_OR_KEYWORD
        self.__signature__ = inspect.Signature(
            [inspect.Parameter(p.name, either, default=p.default) for p in parameters.values()]
        )

    def _make(self, params: dict[str, Any]) -> Material:
        raise NotImplementedError

    def __call__(self, /, *args: Any, **params: Any) -> Material:
        if len(args) > len(self.parameters):
            count = len(self.parameters)
            raise TypeError(f"{self.__name__} has {count} parameters, but was given {len(args)}")
        for name, value in zip(self.parameters, args, strict=False):
            if name in params:
                raise TypeError(f"{self.__name__} got two values for {name!r}")
            params[name] = value
        return self._make(params)

    @property
    def shade(self) -> NoReturn:
        raise AttributeError(
            f"call the look to make a material, as in {self.spelling}().shade(...)"
        )

    @property
    def built_in(self) -> bool:
        return getattr(sys.modules["toonshade"], self.__name__, None) is self

    @property
    def spelling(self) -> str:
        """Its name in a user's code."""
        return f"ts.{self.__name__}" if self.built_in else self.__name__

    def __repr__(self) -> str:
        return f"<look {self.spelling}{self.__signature__}>"


class Definition(Kind):
    """A traced function. It keeps a graph for each setting of its switches."""

    def __init__(
        self,
        function: Callable[..., Any],
        ambient: Any,
        options: dict[str, Any],
        token: bytes = b"",
    ) -> None:
        if not inspect.isfunction(function):
            raise TypeError(f"@material goes on a function, not on {brief(function)}")
        declared = list(inspect.signature(function).parameters.values())
        if not declared or declared[0].default is not inspect.Parameter.empty:
            raise TypeError(f"the first argument of {function.__name__} must be the surface, `s`")
        functools.update_wrapper(self, function)
        self._declare({p.name: Parameter.declared(self.__name__, p) for p in declared[1:]})
        self.defaults = {name: parameter.default for name, parameter in self.parameters.items()}
        self.switches = {name: switch_of(value) for name, value in self.defaults.items()}
        self.function = function
        self.ambient: Color = to_color("ambient", ambient)
        self._derived = {name: rule for name, rule in options.items() if callable(rule)}
        self._options = Options().changed(**{**options, **dict.fromkeys(self._derived)})
        self._traces: dict[Hashable, Trace] = {}
        self._token = token or os.urandom(16)
        _by_token[self._token] = self

    def _make(self, params: dict[str, Any]) -> Material:
        return Material(self, Options(), params)

    def options(self, params: Mapping[str, Any], own: Options) -> Options:
        """A material's own options, over those that the decorator gave."""
        options = own.over(self._options)
        for name, rule in self._derived.items():
            if (value := rule(params)) is not None and getattr(own, name) is None:
                options = options.changed(**{name: value})
        return options

    def trace(
        self, params: Mapping[str, Any], switches: Hashable, gamma: bool, outline: bool
    ) -> Trace:
        key = (switches, gamma, outline)
        trace = self._traces.get(key)
        if trace is None:
            trace = self._traces[key] = trace_look(self.function, params, gamma, outline)
        return trace

    def __reduce__(self) -> str | tuple[Any, ...]:
        """By name where another process can import it, and otherwise with its code."""
        module = sys.modules.get(self.__module__)
        if self.__module__ != "__main__" and getattr(module, self.__qualname__, None) is self:
            return str(self.__qualname__)
        import cloudpickle

        options = {**self._options.given(), **self._derived}
        return _restore, (self._token, cloudpickle.dumps((self.function, self.ambient, options)))


def _restore(token: bytes, state: bytes) -> Definition:
    if known := _by_token.get(token):
        return known
    function, ambient, options = pickle.loads(state)
    return Definition(function, ambient, options, token)


class Stack(Kind):
    """A built-in kind of several layers, which share their parameters by name."""

    def __init__(self, name: str, doc: str, order: list[str], *layers: Definition) -> None:
        self.__name__ = self.__qualname__ = name
        self.__doc__, self.__module__, self.layers = doc, layers[0].__module__, layers
        shared = {name: p for layer in layers for name, p in layer.parameters.items()}
        self._declare({name: shared[name] for name in order})

    def _make(self, params: dict[str, Any]) -> Material:
        return Layers.of_kind(self, [layer() for layer in self.layers]).replace(**params)

    def __reduce__(self) -> str:
        return self.__qualname__


@overload
def material(function: Callable[..., Any], /) -> Definition: ...
@overload
def material(
    *, ambient: Any = ..., **options: Any
) -> Callable[[Callable[..., Any]], Definition]: ...
def material(function: Any = None, /, *, ambient: Any = AMBIENT, **options: Any) -> Any:
    """Makes a look from a function of the surface and of its parameters.

    Calling the result gives a Material. `options` are defaults for Material.with_options; each may
    also be a function of the parameters' values. `ambient` is used where a caller gives none.
    """
    if function is None:
        return lambda function: Definition(function, ambient, options)
    return Definition(function, ambient, options)
