"""Walking and rewriting graphs. A stack stands in for recursion, since formulas can be deep."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from toonshade.core.graph import Value, node, swizzle


def walk(roots: Iterable[Value]) -> list[Value]:
    """Every node under `roots`, once, each after its arguments. Calls are not entered."""
    order: list[Value] = []
    seen: set[Value] = set()
    stack = [(root, False) for root in reversed(list(roots))]
    while stack:
        value, ready = stack.pop()
        if ready:
            order.append(value)
        elif value not in seen:
            seen.add(value)
            stack.append((value, True))
            stack.extend([(arg, False) for arg in reversed(value.args) if arg not in seen])
    return order


def rewrite(roots: Sequence[Value], change: Callable[[Value], Value | None]) -> list[Value]:
    """Rebuilds graphs from the leaves up. `change` sees each node with its arguments already
    rewritten, and returns a replacement or None."""
    new: dict[Value, Value] = {}
    for value in walk(roots):
        args = tuple([new[arg] for arg in value.args])
        if all(a is b for a, b in zip(args, value.args, strict=True)):
            rebuilt = value
        elif value.op == "swizzle":
            rebuilt = swizzle(args[0], value.attr)
        else:
            rebuilt = node(value.op, args, value.width, value.attr, value.unit)
        replacement = change(rebuilt)
        new[value] = rebuilt if replacement is None else replacement
    return [new[root] for root in roots]


def substitute(roots: Sequence[Value], inputs: Mapping[str, Value]) -> list[Value]:
    """Replaces the `input` nodes that `inputs` names."""
    return rewrite(roots, lambda value: inputs.get(value.attr) if value.op == "input" else None)


def inline(roots: Sequence[Value]) -> list[Value]:
    """Replaces each call by its body, and each probe by its value."""

    def expand(value: Value) -> Value | None:
        if value.op == "call":
            names = [argument.attr for argument in value.attr.inputs]
            body = inline([value.attr.result])
            return substitute(body, dict(zip(names, value.args, strict=True)))[0]
        return value.args[0] if value.op == "probe" else None

    return rewrite(roots, expand)


def inputs_of(roots: Iterable[Value]) -> set[str]:
    return {value.attr for value in walk(roots) if value.op == "input"}
