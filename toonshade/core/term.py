"""The decorator that makes one formula work both on arrays and on traced values."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Collection, Sequence
from typing import Any, Generic, ParamSpec, Protocol, TypeAlias, cast, overload

from toonshade import _toonshade
from toonshade.core.arguments import color_kind, run_converted
from toonshade.core.color import Color, to_color
from toonshade.core.compiler import Argument, compile_graph
from toonshade.core.errors import is_gamma, suggest
from toonshade.core.graph import (
    Function,
    Value,
    apply,
    as_value,
    describe,
    input_node,
    is_whole_triple,
    node,
    spread,
)
from toonshade.core.tracing import current_trace, tracing

# A formula's annotations say what each argument is. All take arrays or traced values.
Number: TypeAlias = Any
Fraction: TypeAlias = Any  # unsigned arrays span [0, 1]
Mixable: TypeAlias = Any  # a Fraction that may also be given as a colour
Vector: TypeAlias = Any
Direction: TypeAlias = Any  # normalised before the formula sees it
Pair: TypeAlias = Any
Triple: TypeAlias = Any  # three Fractions
Rgb: TypeAlias = Any
Rgba: TypeAlias = Any  # four Fractions

_KINDS = {
    "Number": (1, _toonshade.NUMBER),
    "Fraction": (1, _toonshade.FRACTION),
    "Mixable": (1, _toonshade.FRACTION),
    "Vector": (3, _toonshade.VECTOR),
    "Direction": (3, _toonshade.DIRECTION),
    "Pair": (2, _toonshade.FRACTION),
    "Triple": (3, _toonshade.FRACTION),
    "Rgb": (3, _toonshade.LINEAR_COLOR),
    "Rgba": (4, _toonshade.FRACTION),
}
_REQUIRED = inspect.Parameter.empty

P = ParamSpec("P")


class Term(Protocol, Generic[P]):
    """A term as type checkers see it: its formula's arguments, and `out` and `keepdims`."""

    formula: Formula

    @overload
    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> Any: ...
    @overload
    def __call__(self, *args: Any, out: Any = ..., keepdims: bool = ..., **kwargs: Any) -> Any: ...


class Formula:
    """A function of traced values, with its graphs and programs. A keyword-only `color_space`
    argument is passed through as text."""

    def __init__(self, function: Callable[..., Any], named: bool) -> None:
        self.function, self.name, self.named = function, function.__name__, named
        parameters = dict(inspect.signature(function).parameters)
        self.has_space = parameters.pop("color_space", None) is not None
        self.names = list(parameters)
        self.kinds = [str(p.annotation) for p in parameters.values()]
        self.defaults = tuple(p.default for p in parameters.values())
        self.required = sum(default is _REQUIRED for default in self.defaults)
        self.componentwise = all(_KINDS[kind][0] == 1 for kind in self.kinds)
        self._functions: dict[tuple[Any, ...], Function] = {}
        self._shaders: dict[bool, _toonshade.Shader] = {}

    def tail(self, given: int, keywords: Collection[str]) -> tuple[list[str], tuple[Any, ...]]:
        """The names and defaults after `given` positional arguments, if the keywords fit them."""
        if given > len(self.names):
            raise TypeError(f"{self.name}() takes ({', '.join(self.names)}), not {given} arguments")
        for name in keywords:
            if name not in self.names:
                hint = suggest(name, [*self.names, "out", "keepdims"])
                raise TypeError(f"{self.name}() has no argument {name!r}. {hint}")
            if name in self.names[:given]:
                raise TypeError(f"{self.name}() got two values for {name!r}")
        for name in self.names[given : self.required]:
            if name not in keywords:
                raise TypeError(f"{self.name}() needs {name!r}")
        return self.names[given:], self.defaults[given:]

    def arguments(self, gamma: bool) -> list[Argument]:
        return [
            (name, _KINDS[kind][0], color_kind(gamma) if kind == "Rgb" else _KINDS[kind][1])
            for name, kind in zip(self.names, self.kinds, strict=True)
        ]

    def shader(self, gamma: bool) -> _toonshade.Shader:
        if gamma not in self._shaders:
            arguments = self.arguments(gamma)
            result = self.trace([input_node(name, width) for name, width, _ in arguments], gamma)
            self._shaders[gamma] = compile_graph([result], arguments).bind({}, gamma)
        return self._shaders[gamma]

    def _fit(self, name: str, kind: str, item: Any) -> Value:
        value = as_value(to_color(name, item) if kind == "Rgb" and is_whole_triple(item) else item)
        width = _KINDS[kind][0]
        if kind == "Rgb":
            value = spread(value, 3)
        if value.width != width and not self.componentwise and (kind != "Vector" or self.named):
            wanted = describe(input_node(name, width))
            raise ValueError(f"{self.name}() needs {wanted} for {name}, not {describe(value)}")
        return apply("normalize", value) if kind == "Direction" else value

    def _evaluate(self, values: Sequence[Value], gamma: bool) -> Value:
        space = {"color_space": "gamma" if gamma else "linear"} if self.has_space else {}
        return as_value(self.function(*values, **space))

    def trace(self, items: Sequence[Any], gamma: bool) -> Value:
        values = tuple(map(self._fit, self.names, self.kinds, items))
        if not self.named:
            return self._evaluate(values, gamma)
        key = (gamma and self.has_space, *[value.width for value in values])
        if key not in self._functions:
            units = [kind == "Direction" for kind in self.kinds]
            inputs = tuple(map(input_node, self.names, key[1:], units))
            with tracing(gamma) as state:
                result = self._evaluate(inputs, gamma)
            self._functions[key] = Function(self.name, inputs, result, state.ops)
        function = self._functions[key]
        return node("call", values, function.result.width, function, function.result.unit)

    def call(self, values: Sequence[Any], out: Any, keepdims: bool, space: str | None) -> Any:
        """The general path, for whatever the compiled shader did not take at once."""
        state = current_trace.get()
        gamma = is_gamma(space) if space is not None else bool(state and state.gamma)
        if any(is_traced(value) or (state and isinstance(value, (str, Color))) for value in values):
            if out is not None:
                raise TypeError(f"{self.name}() takes no out= in a look")
            return self.trace(values, gamma)
        values = [
            to_color(name, value) if kind == "Mixable" and isinstance(value, str) else value
            for name, kind, value in zip(self.names, self.kinds, values, strict=True)
        ]
        return run_converted(self.shader(gamma), self.arguments(gamma), values, out, keepdims)


def is_traced(item: Any) -> bool:
    if isinstance(item, (tuple, list)) and len(item) <= 4:
        return any(isinstance(part, Value) for part in item)
    return isinstance(item, Value)


def _wrap(function: Callable[P, Any], named: bool) -> Term[P]:
    formula = Formula(function, named)
    count, has_space = len(formula.names), formula.has_space
    run: Callable[..., Any] | None = None
    tails: dict[tuple[Any, ...], tuple[list[str], tuple[Any, ...]]] = {}

    @functools.wraps(function)
    def call(*args: Any, out: Any = None, keepdims: bool = False, **keywords: Any) -> Any:
        nonlocal run
        space = keywords.pop("color_space", None) if has_space else None
        if keywords or len(args) != count:
            rest = tails.get((len(args), *keywords))
            if rest is None:
                rest = tails[len(args), *keywords] = formula.tail(len(args), keywords)
            args += tuple(map(keywords.get, *rest)) if keywords else rest[1]
        if run is not None and not (
            has_space and (space not in (None, "linear") or current_trace.get())
        ):
            result = run(args, out, keepdims, False)
            if result is not NotImplemented:
                return result
        result = formula.call(args, out, keepdims, space)
        if run is None and not isinstance(result, Value):
            run = formula.shader(False).run
        return result

    keyword = inspect.Parameter.KEYWORD_ONLY
    signature = inspect.signature(function)
    extra = [
        inspect.Parameter("out", keyword, default=None),
        inspect.Parameter("keepdims", keyword, default=False),
    ]
    vars(call)["__signature__"] = signature.replace(
        parameters=[*signature.parameters.values(), *extra]
    )
    vars(call)["formula"] = formula
    return cast("Term[P]", call)


def term(function: Callable[P, Any]) -> Term[P]:
    """A term that keeps its name: in a graph it is a call, and in an exported shader a function."""
    return _wrap(function, named=True)


def helper(function: Callable[P, Any]) -> Term[P]:
    """A term too small to need a name of its own in a graph."""
    return _wrap(function, named=False)
