"""From graphs to shader functions."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from toonshade.core.graph import KERNELS, Function, Value
from toonshade.core.rewrite import inline, rewrite, walk
from toonshade.export.language import (
    CALLS,
    COMPARISONS,
    GLSL,
    INFIX,
    Language,
    braced,
    helpers,
    lower,
    wrapped,
)
from toonshade.export.names import Names, identifier
from toonshade.export.variables import Variable, name_of, named_body
from toonshade.scene.footprints import with_footprints

_CHOICE, _OR, _AND, _COMPARISON, _SUM, _PRODUCT, _UNARY, _ATOM = range(8)  # how tightly each binds
_LONGEST_INLINE = 70


class Code(NamedTuple):
    """An expression."""

    text: str
    binding: int = _ATOM
    is_bool: bool = False

    def at_least(self, binding: int) -> str:
        return self.text if self.binding >= binding else f"({self.text})"

    def number(self) -> Code:
        return Code(f"float({self.text})") if self.is_bool else self

    def truth(self) -> Code:
        return self if self.is_bool else Code(f"{self.at_least(_SUM)} != 0.0", _COMPARISON, True)


class Definition(NamedTuple):
    """A function's text. It calls only functions of a lower depth."""

    depth: int
    lines: list[str]


class Module(ABC):
    """The functions of one shader. A subclass says how parameters and look-ups are reached."""

    def __init__(self, language: Language, gamma: bool) -> None:
        self.language, self.gamma = language, gamma
        self.definitions: dict[str, Definition] = {}
        self.globals: list[str] = []  # names that a variable must not hide

    @abstractmethod
    def parameter(self, value: Value) -> str: ...

    @abstractmethod
    def look_up(self, value: Value, argument: str) -> str:
        """A `sample` or a `piecewise` node."""

    def define(self, key: str, lines: list[str], depth: int = 1) -> None:
        self.definitions.setdefault(key, Definition(depth, lines))

    def add(
        self,
        signature: str,
        roots: Sequence[Value],
        ending: Callable[..., list[str]] = lambda result: [f"return {result};"],
        opening: Iterable[str] = (),
        comment: str = "",
        arguments: Iterable[str] = (),
    ) -> None:
        """A function of `Surface s` and of `arguments`. `ending` is given the code of `roots`."""
        body = _Body(self, {name: name for name in arguments})
        results = body.write(roots)
        lines = braced(signature, [*opening, *body.lines, *ending(*results)])
        self.define(signature, _laid_out(comment, lines), depth=1000)

    def helper(self, name: str, widths: Sequence[int] = ()) -> str:
        """Defines a helper and, for componentwise arguments of `widths`, its overload."""
        self.define(name, self.language.spell(helpers()[name]).split("\n"), depth=0)
        if (width := max(widths, default=1)) > 1:
            types = map(self.language.type, widths)
            declared = ", ".join(f"{kind} {x}" for kind, x in zip(types, "abc", strict=False))
            signature = f"{self.language.type(width)} {name}({declared})"
            rows = (
                [f"{x}.{axis}" if w > 1 else x for x, w in zip("abc", widths, strict=False)]
                for axis in "xyzw"[:width]
            )
            joined = self.language.join([f"{name}({', '.join(row)})" for row in rows], width)
            self.define(signature, braced(signature, [f"return {joined};"]), depth=0)
        return name

    def term(self, function: Function) -> str:
        name, kind = f"ts_{function.name}", self.language.type
        arguments = {value.attr: identifier(value.attr) for value in function.inputs}
        declared = ", ".join(f"{kind(x.width)} {arguments[x.attr]}" for x in function.inputs)
        signature = f"{kind(function.result.width)} {name}({declared})"
        if signature not in self.definitions:
            result, comment = named_body(function, self.gamma)
            body = _Body(self, arguments)
            (text,) = body.write([result])
            lines = braced(signature, [*body.lines, f"return {text};"])
            self.define(signature, _laid_out(comment, lines), _depth(function))
        return name


def in_order(definitions: Iterable[Definition]) -> list[str]:
    """The lines of all the functions, each before its callers."""
    ordered = sorted(definitions, key=lambda definition: definition.depth)
    return [line for definition in ordered for line in ("", *definition.lines)][1:]


def is_mipmapped(sample: Value) -> bool:
    """As in a render, only coordinates that follow the mesh's UVs choose a mip level."""
    return len(with_footprints(inline([sample]))[0].args) > 1


def _laid_out(comment: str, lines: list[str]) -> list[str]:
    code = [part for line in lines for part in wrapped(line)]
    return [f"// {comment}", *code] if comment else code


def _depth(function: Function) -> int:
    calls = [value.attr for value in walk([function.result]) if value.op == "call"]
    return 1 + max(map(_depth, calls), default=1)


class _Body:
    """The statements of one function. A value gets a variable if it has a name, is read twice or
    would make a long line."""

    def __init__(self, module: Module, arguments: dict[str, str]) -> None:
        self.module, self.language, self.arguments = module, module.language, arguments
        self.lines: list[str] = []
        self._code: dict[Value, Code] = {}
        self._names = Names([*module.globals, *arguments.values()])
        self._temporaries = 0

    def write(self, roots: Sequence[Value]) -> list[str]:
        roots = rewrite(roots, lower)
        order = walk(roots)
        reads = Counter([*roots, *(arg for value in order for arg in value.args)])
        probes = [value for value in order if value.op == "probe"]
        probes.sort(key=lambda probe: isinstance(probe.attr, Variable))
        names = {p: self._new_name(p) for p in probes}
        stored_next = {*roots, *(probe.args[0] for probe in probes)}
        for value in order:
            code = self._expression(value)
            long = len(code.text) > _LONGEST_INLINE and value not in stored_next
            shared = reads[value] > 1 and value.op != "swizzle"
            if value in names or (value.args and (long or shared)):
                name = names.get(value) or self._new_name(value)
                kind = "bool" if code.is_bool else self.language.type(value.width)
                self.lines.append(f"{kind} {name} = {code.text};")
                code = Code(name, is_bool=code.is_bool)
            self._code[value] = code
        return [self._code[root].number().text for root in roots]

    def _new_name(self, value: Value) -> str:
        if name := name_of(value):
            return self._names.claim(name)
        if value.op == "sample":
            return self._names.claim("texel")
        self._temporaries += 1
        return self._names.claim(f"t{self._temporaries}")

    def _number(self, value: Value) -> Code:
        return self._code[value].number()

    def _spread(self, value: Value, width: int) -> Code:
        code = self._number(value)
        if value.width == width:
            return code
        if self.language == GLSL:
            return Code(self.language.join([code.text], width))
        return Code(f"({self.language.type(width)}){code.at_least(_ATOM)}", _UNARY)

    def _expression(self, value: Value) -> Code:
        op, args = value.op, value.args
        if not args:
            return self._leaf(value)
        if op == "probe":
            return self._code[args[0]]
        if op == "swizzle":
            return self._swizzle(value)
        if op == "negative":
            return Code("-" + self._number(args[0]).at_least(_ATOM), _UNARY)
        if op in INFIX:
            binding = _SUM if op in ("add", "subtract") else _PRODUCT
            left, right = map(self._number, args)
            return Code(
                f"{left.at_least(binding)} {INFIX[op]} {right.at_least(binding + 1)}", binding
            )
        if op in COMPARISONS:
            return self._comparison(value)
        if op in ("minimum", "maximum") and all(self._code[arg].is_bool for arg in args):
            sign, binding = (" && ", _AND) if op == "minimum" else (" || ", _OR)
            return Code(sign.join(self._code[arg].at_least(_AND) for arg in args), binding, True)
        if op == "where" and args[0].width == 1:
            test = self._code[args[0]].truth().at_least(_OR)
            yes, no = [self._spread(arg, value.width).at_least(_OR) for arg in args[1:]]
            return Code(f"{test} ? {yes} : {no}", _CHOICE)
        return Code(self._call(value))

    def _leaf(self, value: Value) -> Code:
        if value.op == "constant":
            text = self.language.literal(value.attr)
            return Code(text, _UNARY if text.startswith("-") else _ATOM)
        if value.op == "parameter":
            return Code(self.module.parameter(value))
        return Code(self.arguments.get(value.attr, f"s.{value.attr}"))

    def _swizzle(self, value: Value) -> Code:
        (source,) = value.args
        if source.width == 1:
            return self._spread(source, value.width)
        bare = source.args[0] if source.op == "probe" else source
        letters = "rgba" if bare.width == 4 and bare.op in ("sample", "input") else "xyzw"
        picked = "".join(letters[index] for index in value.attr)
        return Code(f"{self._code[source].at_least(_ATOM)}.{picked}")

    def _comparison(self, value: Value) -> Code:
        sign, function = COMPARISONS[value.op]
        left, right = [self._spread(arg, value.width).at_least(_SUM) for arg in value.args]
        if value.width > 1:
            glsl = self.language == GLSL
            text = f"{function}({left}, {right})" if glsl else f"{left} {sign} {right}"
            return Code(self.language.join([text], value.width))
        if value.args[0].op == "constant":
            left, sign, right = right, sign.replace("<", ">"), left
        return Code(f"{left} {sign} {right}", _COMPARISON, True)

    def _call(self, value: Value) -> str:
        op, args = value.op, value.args
        texts = [self._number(arg).text for arg in args]
        if op == "vector":
            return self.language.join(texts, value.width)
        if op in ("sample", "piecewise"):
            return self.module.look_up(value, texts[0])
        if op == "call":
            return f"{self.module.term(value.attr)}({', '.join(texts)})"
        if op not in CALLS:
            raise ValueError(f"the operation {op!r} cannot be exported to {self.language.name}")
        name = "smoothstep" if op == "smoothstep" and _rising(*args[:2]) else CALLS[op]
        if name in helpers():
            self.module.helper(name, [] if op in KERNELS else [arg.width for arg in args])
        elif self.language == GLSL:  # it spreads a scalar only in some places
            spread = {"min": 1, "max": 1, "lerp": 2}.get(name, 0)
            texts[:spread] = [self._spread(arg, value.width).text for arg in args[:spread]]
            name, texts = ("clamp", [*texts, "0.0", "1.0"]) if name == "saturate" else (name, texts)
        text = f"{self.language.spell(name)}({', '.join(texts)})"
        gives_int = name == "sign" and self.language != GLSL
        return self.language.join([text], value.width) if gives_int else text


def _rising(low: Value, high: Value) -> bool:
    """Whether these edges are scalar constants for which the built-in smoothstep is defined."""
    fixed = all(edge.op == "constant" and edge.width == 1 for edge in (low, high))
    return fixed and high.attr[0] - low.attr[0] > 1e-6 * max(abs(low.attr[0]), 1e-6)
