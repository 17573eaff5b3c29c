"""Runs a material over the directions and parameter values that formulas tend to get wrong."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from toonshade.core.errors import is_gamma, whole
from toonshade.core.graph import Value
from toonshade.core.rewrite import inputs_of
from toonshade.materials.look import Material, to_material
from toonshade.materials.parameters import Parameter
from toonshade.materials.shading import bind
from toonshade.materials.surface import FIELDS
from toonshade.terms.basic import cross, normalize

_ROUNDING = 1e-6  # 0.5 + 0.5 * x is a hair below 0 where a unit vector rounds past -1
_AXES = [(0, 0, 1), (1, 0, 0), (0, 1, 0), (0, 0, -1), (-1, 0, 0), (0, -1, 0)]
_DIAGONALS = [(1, 1, 1), (-1, 0, 1), (0, -1, -1)]
_COLORS = [(0, 0, 0), (1, 1, 1), (1, 0, 0), (0.2, 0.5, 0.8)]
_POINTS = [(0, 0), (1, 1), (0.5, 0.5), (0.25, 0.9), (-1.5, 2.25)]
_OTHER_FIELDS: dict[str, list[Any]] = {
    **dict.fromkeys(("albedo", "shade_color", "emission", "ambient"), _COLORS),
    **dict.fromkeys(("forward", "right", "up", "tangent"), _AXES + _DIAGONALS),
    **dict.fromkeys(("uv", "uv2"), _POINTS),
    **dict.fromkeys(("shadow", "alpha"), (0, 0.5, 1)),  # type: ignore[arg-type]
    "light_color": [*_COLORS, (8, 6, 4)],
    "position": [(0, 0, 0), (0.3, -0.7, 0.1), (-100, 20, 50)],
    "vertex_color": [(0, 0, 0, 0), (1, 1, 1, 1), (1, 0, 0.5, 1)],
    "front_facing": [0, 1],
    "time": [0, 0.25, 1, 1000],
}

Inputs = dict[str, NDArray[np.float32]]


def _directions(rng: np.random.Generator) -> NDArray[np.float32]:
    """(n, 3, 3): normal, view and light. The plainest come first, as they make the best report."""
    fixed = _AXES + _DIAGONALS
    triples = [np.array(list(itertools.product([*fixed, (0, 0, 0)], fixed, fixed)))]
    normal = normalize(rng.normal(size=(100, 3)))
    across = normalize(cross(normal, rng.normal(size=(100, 3))))
    near = [normal, across, normal + 1e-4 * across, across + 1e-4 * normal]
    related = [*near, rng.normal(size=(100, 3))]
    related += [-direction for direction in related]
    triples += [np.stack([normal, *pair], 1) for pair in itertools.product(related, repeat=2)]
    return np.concatenate([*triples, rng.normal(size=(2000, 3, 3))], dtype=np.float32)


def _surfaces(rng: np.random.Generator) -> Inputs:
    """Each set of directions twice: on a plain surface, and with the other fields drawn too."""
    directions = _directions(rng)
    count = len(directions)
    both = np.concatenate([directions, directions]).transpose(1, 0, 2).copy()
    inputs = dict(zip(("normal", "view", "light"), both, strict=True))
    for name, choices in _OTHER_FIELDS.items():
        drawn = rng.choice(np.array(choices, np.float32), count)
        plain = np.full_like(drawn, FIELDS[name].default or choices[-1])
        inputs[name] = np.concatenate([plain, drawn])
    return inputs


def _candidates(parameter: Parameter) -> list[Any]:
    """The values to try. A parameter without a declared range keeps the one it was given."""
    low, high = parameter.low, parameter.high
    if low is not None and high is not None:
        inside = [x for x in (0.0, 1.0, -1.0) if low < x < high]
        return list(dict.fromkeys([low, high, *inside, *np.linspace(low, high, 9).tolist()]))
    by_kind: dict[str, list[Any]] = {"switch": [False, True], "color": [0.0, 1.0]}
    return by_kind.get(parameter.kind, list(parameter.choices))


def _settings(material: Material, trials: int, rng: np.random.Generator) -> Iterator[Material]:
    """The material as it is, then with one parameter changed, then with many at once."""
    candidates = {name: _candidates(p) for name, p in material.parameters.items()}
    candidates = {name: values for name, values in candidates.items() if values}
    yield material
    for name, values in candidates.items():
        yield from (material.replace(**{name: value}) for value in values)
    for trial in range(trials if len(candidates) > 1 else 0):
        most = 2 if trial % 2 == 0 else None  # every other trial is a corner of the ranges
        pools = {name: values[:most] for name, values in candidates.items()}
        yield material.replace(**{name: x[rng.integers(len(x))] for name, x in pools.items()})


def _find_fault(material: Material, rgba: Value, inputs: Inputs, space: str) -> str | None:
    read = inputs_of([rgba])
    names = tuple(name for name in inputs if name in read or name == "normal")
    bound = bind(material, space, names, ("check", rgba), lambda: rgba)
    result = bound.run([inputs[name] for name in names], None)
    if result.min() >= -_ROUNDING and result.max() < np.inf:
        return None
    wrong = ~np.isfinite(result)
    wrong[:, :3] |= result[:, :3] < -_ROUNDING  # alpha is clamped wherever it is used
    if not wrong.any():
        return None
    at = int(wrong.any(axis=1).argmax())
    pixel = result[at]
    fault = "NaN" if np.isnan(pixel).any() else "infinity" if np.isinf(pixel).any() else None
    given = ", ".join(f"{name}={_spelt(inputs[name][at])}" for name in names)
    return f"gives {fault or 'a negative colour'}, RGBA {_spelt(pixel)}, at\n  {given}"


def _spelt(numbers: NDArray[np.float32]) -> str:
    """The fewest digits that give the same float32 back."""
    return f"({', '.join(map(str, numbers))})" if numbers.ndim else str(numbers)


def _faults(material: Material, inputs: Inputs, space: str) -> Iterator[str]:
    """Each layer is checked before it is blended, since a blend or a cutout can hide a fault."""
    gamma = is_gamma(space)
    pairs = zip(material.traces(gamma), material.traces(gamma, outline=True), strict=True)
    for index, (surface, outline) in enumerate(pairs):
        layer = f" in layer {index + 1}" if len(material.layers) > 1 else ""
        for rgba, where in {outline.rgba: " in its outline", surface.rgba: ""}.items():
            if fault := _find_fault(material, rgba, inputs, space):
                yield f"{material!r}{layer}{where} {fault}, color_space={space!r}"


def check_material(
    material: Any, *, color_space: str | None = None, trials: int = 64, seed: int = 0
) -> None:
    """Raises AssertionError with the first input that gives NaN, infinity or a negative colour.

    Normal, view and light are equal, opposite, perpendicular and nearly so, and the normal is also
    zero. Each Range, colour and switch is swept alone, and then all together in `trials` random
    combinations. Both colour spaces are checked, unless one is named.
    """
    __tracebackhide__ = True
    look, rng = to_material(material), np.random.default_rng(whole("seed", seed, 0, 2**63))
    spaces = ("linear", "gamma") if color_space is None else (color_space,)
    inputs = _surfaces(rng)
    for setting in _settings(look, whole("trials", trials, 0, 10**6), rng):
        for space in spaces:
            for fault in _faults(setting, inputs, space):
                raise AssertionError(fault)
