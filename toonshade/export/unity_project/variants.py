"""A look's switches as shader keywords: the code of every setting, merged under #if."""

from __future__ import annotations

import difflib
import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from toonshade.export.writer import Definition
from toonshade.materials.look import Material

_MOST_VARIANTS = 64
_MOST_WORDS = 9  # of a KeywordEnum

Switches = Mapping[str, Sequence[Any]]


def replaced(look: Material, changes: Mapping[str, Any]) -> Material:
    """As look.replace(), but `color` leaves alone a later layer's own `color_2`."""
    return look.replace(**{**look.params, **changes}) if changes else look


def settings_of(look: Material, switches: Switches) -> Iterator[Material]:
    """The look at each combination, the last switch changing fastest."""
    for values in itertools.product(*switches.values()):
        yield replaced(look, dict(zip(switches, values, strict=True)))


def live_switches(look: Material) -> Switches:
    """The switches that can be flipped in Unity, each with its settings. One stays as it is if it
    changes how the look is drawn, cannot be traced at some setting, or would make too many."""
    switches: dict[str, Sequence[Any]] = {}
    for name, value in look.params.items():
        settings = (False, True) if isinstance(value, bool) else look.parameters[name].choices
        wider = {**switches, name: settings}
        count = math.prod(map(len, wider.values()))
        if 1 < len(settings) <= _MOST_WORDS and count <= _MOST_VARIANTS and _fits(look, wider):
            switches = wider
    for name in list(switches):
        others = {other: settings for other, settings in switches.items() if other != name}
        if not any(_matters(x, {name: switches[name]}) for x in settings_of(look, others)):
            del switches[name]
    return switches


def _graphs(look: Material) -> tuple[int, ...]:
    traces = [
        x for flags in itertools.product((False, True), repeat=2) for x in look.traces(*flags)
    ]
    return tuple(id(value) for x in traces for value in (x.color, x.alpha, x.paint_uv))


def _fits(look: Material, switches: Switches) -> bool:
    drawn = [layer.options for layer in look.layers]
    try:
        return all(
            _graphs(variant) and [layer.options for layer in variant.layers] == drawn
            for variant in settings_of(look, switches)
        )
    except Exception:  # whatever the function raises for a setting that it does not support
        return False


def _matters(look: Material, switch: Switches) -> bool:
    return len(set(map(_graphs, settings_of(look, switch)))) > 1


def merged(
    variants: Sequence[Mapping[str, Definition]], keywords: Sequence[Sequence[str]]
) -> dict[str, Definition]:
    """The functions of all `variants`, which are in the order of the product of `keywords`."""
    if not keywords:
        return dict(variants[0])
    size = len(variants) // len(keywords[0])
    groups = [merged(variants[k : k + size], keywords[1:]) for k in range(0, len(variants), size)]
    result = groups[0]
    for keyword, group in zip(keywords[0][1:], groups[1:], strict=True):
        for key, own in group.items():
            other = result.get(key, own)
            lines = _either(keyword, own.lines, other.lines)
            result[key] = Definition(max(own.depth, other.depth), lines)
    return result


def _either(keyword: str, on: list[str], off: list[str]) -> list[str]:
    """Each #if block becomes one item, so that a later merge cannot cut through it."""
    lines: list[str] = []
    for tag, a, b, c, d in difflib.SequenceMatcher(None, on, off, autojunk=False).get_opcodes():
        if tag == "equal":
            lines += on[a:b]
        elif tag == "insert":
            lines.append("\n".join([f"#if !defined({keyword})", *off[c:d], "#endif"]))
        else:
            otherwise = ["#else", *off[c:d]] if tag == "replace" else []
            lines.append("\n".join([f"#if defined({keyword})", *on[a:b], *otherwise, "#endif"]))
    return lines
