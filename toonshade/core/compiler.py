"""From a graph to the engine's code: vectors become scalars, equal work is shared, dead work is
dropped, and products are fused into sums. What depends on which inputs are uniform is left to the
engine, which knows that only when it is called."""

from __future__ import annotations

from array import array
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from toonshade import _toonshade
from toonshade.core.graph import COMPONENTWISE, Value
from toonshade.core.rewrite import inline, walk

_CODES = {name: code for code, (name, _, _) in enumerate(_toonshade.OPS)}
_RESULTS = {name: results for name, _, results in _toonshade.OPS}

_NEUTRAL = {"add": 0.0, "multiply": 1.0}

Argument = tuple[str, int, int]
"""An argument of a program: its name, its width, and a kind from _toonshade."""


@dataclass(frozen=True)
class Program:
    """Compiled code that still lacks the values of its parameters."""

    arguments: tuple[Argument, ...]
    code: bytes
    outputs: bytes
    constants: tuple[float | tuple[str, int], ...]  # a literal, or a uniform and its component
    tables: tuple[tuple[Any, bool], ...]  # a parameter's name or an object; are mip levels read

    def bind(self, values: Mapping[str, Any], gamma: bool) -> _toonshade.Shader:
        """`values` has a sequence of floats for each uniform, and for each table an object with a
        `table(gamma, mipmapped)` method."""
        numbers = [c if isinstance(c, float) else values[c[0]][c[1]] for c in self.constants]
        tables = [
            (values[t] if isinstance(t, str) else t).table(gamma, mips) for t, mips in self.tables
        ]
        constants = array("f", numbers).tobytes()
        return _toonshade.Shader(self.arguments, self.code, self.outputs, constants, tuple(tables))


class _Instruction(NamedTuple):
    op: str
    args: tuple[int, ...]
    first_result: int
    table: Any


class _Scalars:
    """Numbers scalar values in the order they are first needed, the inputs first."""

    def __init__(self, arguments: Sequence[Argument]) -> None:
        self.inputs: dict[str, list[int]] = {}
        self.count = 0
        for name, width, _ in arguments:
            self.inputs[name] = self._new(width)
        self.input_count = self.count
        self.constants: dict[float | tuple[str, int], int] = {}
        self.instructions: dict[tuple[Any, ...], _Instruction] = {}

    def _new(self, count: int) -> list[int]:
        self.count += count
        return list(range(self.count - count, self.count))

    def constant(self, source: float | tuple[str, int]) -> int:
        if source not in self.constants:
            self.constants[source] = self._new(1)[0]
        return self.constants[source]

    def emit(self, op: str, args: Sequence[int], table: Any = None) -> list[int]:
        if op == "smoothstep":  # (low, high, x)
            args = [args[2], args[0], *self.emit("edges", args[:2])]
        elif op == "rim":
            args = [*args[:4], *self.emit("edges", args[3:])]
        elif op == "sample":  # without derivatives, level 0
            args = [*args, *[self.constant(0.0)] * (6 - len(args))]
        elif op in _NEUTRAL:
            args = sorted(args)
            for kept, other in (args, args[::-1]):
                if other == self.constants.get(_NEUTRAL[op]):
                    return [kept]
        key = (op, table if isinstance(table, str) else id(table), *args)
        if key not in self.instructions:
            self.instructions[key] = _Instruction(
                op, tuple(args), self._new(_RESULTS[op])[0], table
            )
        first = self.instructions[key].first_result
        return list(range(first, first + _RESULTS[op]))

    def lower(self, value: Value, args: list[list[int]]) -> list[int]:
        if value.op == "input":
            return self.inputs[value.attr]
        if value.op == "constant":
            return [self.constant(x) for x in value.attr]
        if value.op == "parameter":
            return [self.constant((value.attr, k)) for k in range(value.width)]
        if value.op == "swizzle":
            return [args[0][k] for k in value.attr]
        if value.op in COMPONENTWISE:
            rows = ([arg[k % len(arg)] for arg in args] for k in range(value.width))
            return [self.emit(value.op, row)[0] for row in rows]
        flat = [scalar for arg in args for scalar in arg]
        return (
            flat if value.op == "vector" else self.emit(value.op, flat, value.attr)[: value.width]
        )


def _live(instructions: list[_Instruction], outputs: list[int]) -> list[_Instruction]:
    needed, kept = set(outputs), []
    for instruction in reversed(instructions):
        first = instruction.first_result
        if not needed.isdisjoint(range(first, first + _RESULTS[instruction.op])):
            kept.append(instruction)
            needed.update(instruction.args)
    return kept[::-1]


def _fuse(instructions: list[_Instruction], outputs: list[int]) -> list[_Instruction]:
    """Turns a sum into a multiply-add where nothing else reads the product."""
    reads = Counter([*outputs, *(arg for i in instructions for arg in i.args)])
    products = {
        i.first_result: i.args
        for i in instructions
        if i.op == "multiply" and reads[i.first_result] == 1
    }

    def fused(i: _Instruction) -> _Instruction:
        for product, addend in (i.args[::-1], i.args) if i.op == "add" else ():
            if product in products:
                return i._replace(op="mad", args=(*products[product], addend))
        return i

    return _live([fused(i) for i in instructions], outputs)


def compile_graph(roots: Sequence[Value], arguments: Sequence[Argument]) -> Program:
    """A program whose outputs are the components of `roots`, in order."""
    scalars = _Scalars(arguments)
    lowered: dict[Value, list[int]] = {}
    roots = inline(roots)
    for value in walk(roots):
        lowered[value] = scalars.lower(value, [lowered[arg] for arg in value.args])
    outputs = [scalar for root in roots for scalar in lowered[root]]
    instructions = _fuse(_live(list(scalars.instructions.values()), outputs), outputs)

    read = {*outputs, *(arg for i in instructions for arg in i.args)}
    constants = {source: old for source, old in scalars.constants.items() if old in read}
    numbers = {
        old: new for new, old in enumerate([*range(scalars.input_count), *constants.values()])
    }
    code = array("i")
    tables: list[tuple[Any, bool]] = []
    for i in instructions:
        code.append(_CODES[i.op])
        if i.table is not None:
            code.append(len(tables))
            tables.append(
                (i.table, i.op == "sample" and set(i.args[2:]) != {scalars.constants.get(0.0)})
            )
        code.extend([numbers[arg] for arg in i.args])
        for old in range(i.first_result, i.first_result + _RESULTS[i.op]):
            numbers[old] = len(numbers)
    output_bytes = array("i", [numbers[old] for old in outputs]).tobytes()
    return Program(tuple(arguments), code.tobytes(), output_bytes, tuple(constants), tuple(tables))
