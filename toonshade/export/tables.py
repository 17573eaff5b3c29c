"""Ramps and curves as shader functions, from the very table that the engine evaluates."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from toonshade.export.language import GLSL, Language, braced
from toonshade.values.lookup import Lookup

_LONGEST_CHAIN = 16
_MOST_CONSTANTS = 4096  # what Direct3D has room for in one shader


def table_function(
    name: str, lookup: Lookup, width: int, gamma: bool, language: Language
) -> list[str]:
    """`name(x)`, which compares x with the stops themselves, so that a hard edge does not move."""
    rows, pieces, _, _ = lookup.table(gamma)
    starts, scales = rows[:2, :pieces]
    reached = np.r_[True, starts[1:-1] < starts[2:], True]
    cubics = rows[2:, :pieces].reshape(4, 4, -1)[:width].T[reached]  # piece, power, channel
    write = _chain if reached.sum() <= _LONGEST_CHAIN else _search
    return write(name, starts[reached], scales[reached], cubics, language)


def _horner(coefficients: list[str]) -> str:
    text = coefficients[-1]
    for count, coefficient in enumerate(coefficients[-2::-1]):
        text = f"{coefficient} + f * ({text})" if count else f"{coefficient} + f * {text}"
    return text


def _terms(cubics: NDArray[Any]) -> int:
    return 1 + int(np.nonzero(cubics)[-2].max(initial=0))


def _chain(
    name: str, starts: NDArray[Any], scales: NDArray[Any], cubics: NDArray[Any], language: Language
) -> list[str]:
    body = []
    for index, cubic in enumerate(cubics):
        last = index + 1 == len(cubics)
        result = f"return {_horner([language.literal(c) for c in cubic[: _terms(cubic)]])};"
        test = "" if last else f"if (x < {language.literal([starts[index + 1]])})"
        if _terms(cubic) > 1:
            start, scale = language.literal([starts[index]]), language.literal([scales[index]])
            body += braced(test, [f"float f = (x - {start}) * {scale};", result])
        elif last or not np.array_equal(cubic, cubics[index + 1]):
            body.append(f"{test} {result}".lstrip())
    return braced(f"{language.type(cubics.shape[2])} {name}(float x)", body)


def _array(name: str, rows: NDArray[Any], language: Language) -> list[str]:
    kind, count = language.type(rows.shape[1]), len(rows)
    items = ",\n".join(f"    {language.literal(row)}" for row in rows).split("\n")
    if language == GLSL:
        return [f"const {kind} {name}[{count}] = {kind}[](", *items, ");"]
    return [f"static const {kind} {name}[{count}] = {{", *items, "};"]


def _search(
    name: str, starts: NDArray[Any], scales: NDArray[Any], cubics: NDArray[Any], language: Language
) -> list[str]:
    count, terms = len(starts), _terms(cubics)
    if count * (terms + 1) > _MOST_CONSTANTS:
        raise ValueError(
            f"{name.removeprefix('ts_table_')} has {count - 1:,} stops, and a shader has room for "
            f"{_MOST_CONSTANTS // (terms + 1) - 1:,} of this kind: use fewer, or a ts.Texture"
        )
    spans, powers = f"{name}_spans", f"{name}_powers"
    step = f"if (x >= {spans}[piece + span / 2].x) piece += span / 2;"
    body = [
        "int piece = 0;",
        *braced(f"for (int span = {count}; span > 1; span -= span / 2)", [step]),
        f"float f = clamp((x - {spans}[piece].x) * {spans}[piece].y, 0.0, 1.0);",
        f"return {_horner([f'{powers}[{terms} * piece + {k}]' for k in range(terms)])};",
    ]
    return [
        "// Each piece's start and inverse width, then its coefficients.",
        *_array(spans, np.stack([starts, scales], axis=1), language),
        *_array(powers, cubics[:, :terms].reshape(count * terms, -1), language),
        *braced(f"{language.type(cubics.shape[2])} {name}(float x)", body),
    ]
