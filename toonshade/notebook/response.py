"""A look's colour and probes at one point, as the light or the viewer leaves the normal."""

from __future__ import annotations

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from toonshade.core.errors import is_gamma
from toonshade.core.graph import Value
from toonshade.materials import shading
from toonshade.materials.look import Material

LAST_ANGLE = {"light": 180, "view": 90}
HELD_ANGLE = 30.0

_POINT = {"normal": (0.0, 0.0, 1.0), "albedo": 1.0, "uv": (0.5, 0.5)}


class Response(NamedTuple):
    """`color` is (..., N, 3), and each probe is (..., N, width)."""

    color: NDArray[np.float32]
    probes: dict[str, NDArray[np.float32]]


@lru_cache(maxsize=8)
def directions(against: tuple[str, ...], held: float, count: int) -> dict[str, NDArray[Any]]:
    """A row of `count` lights and views for each of `against`. They lie on opposite sides of the
    normal, so that a highlight peaks where the moving one passes the `held` angle."""
    found = {}
    for name, side in (("light", -1), ("view", 1)):
        rows = [np.linspace(0, LAST_ANGLE[name], count) if x == name else held for x in against]
        angles = np.radians([np.broadcast_to(row, count) for row in rows])
        found[name] = np.stack([side * np.sin(angles), 0 * angles, np.cos(angles)], axis=-1)
    return found


def respond(look: Material, color_space: str = "linear", **surface: Any) -> Response:
    """`surface` has arguments of Material.shade, the light and the view among them."""
    inputs = {**_POINT, "ambient": look.ambient}
    inputs.update({name: value for name, value in surface.items() if value is not None})
    only_dye = all(layer.options.blend == "multiply" for layer in look.layers)
    background = inputs.pop("background", 1.0 if only_dye else None)
    color = look.shade(**inputs, background=background, color_space=color_space)
    probes = {}
    for name, graph in _probes(look, is_gamma(color_space)).items():
        bound = shading.bind(look, color_space, tuple(inputs), ("probe", name), lambda g=graph: g)  # type: ignore[misc]
        values = bound.run(list(inputs.values()), None)
        values = values[..., None] if graph.width == 1 else values
        probes[name] = np.broadcast_to(values, (*color.shape[:-1], graph.width))
    return Response(color, probes)


def _probes(look: Material, gamma: bool) -> dict[str, Value]:
    found: dict[str, Value] = {}
    for number, trace in enumerate(look.traces(gamma), 1):
        for name, graph in trace.probes.items():
            found[f"{name} (layer {number})" if name in found else name] = graph
    return found
