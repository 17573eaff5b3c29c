"""A part's own colours and maps, which stay when its look changes."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from toonshade.core.color import BLACK, WHITE, to_color
from toonshade.core.errors import number
from toonshade.core.graph import Value
from toonshade.materials.parameters import switch_of, traced, uniforms
from toonshade.materials.surface import SHADE_FRACTION
from toonshade.terms.basic import cross, dot, normalize
from toonshade.values.texture import to_texture

PREFIX = "paint:"
"""Before the names of a paint's uniforms, to keep them apart from a look's."""

_derived: WeakKeyDictionary[Paint, dict[Hashable, Any]] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False, init=False)
class Paint:
    """What a look sees as s.albedo, s.alpha, s.shade_color and s.emission, and its normal map.

    Each colour is multiplied by its texture, which is a Texture, a path or pixels. Albedo and alpha
    are also multiplied by the mesh's vertex colours, unless `vertex_colors` is false. Without a
    `shade_color`, it is half the albedo. `normal_map` is in tangent space, with green up.
    """

    color: Any
    texture: Any
    alpha: float
    vertex_colors: bool
    shade_color: Any
    shade_texture: Any
    emission: Any
    emission_texture: Any
    normal_map: Any
    normal_scale: float
    normal_green: float  # -1 for a map whose green points down

    def __init__(
        self,
        color: Any = WHITE,
        texture: Any = None,
        alpha: float = 1.0,
        vertex_colors: bool = True,
        shade_color: Any = None,
        shade_texture: Any = None,
        emission: Any = BLACK,
        emission_texture: Any = None,
        normal_map: Any = None,
        normal_scale: float = 1.0,
        normal_green: float = 1.0,
    ) -> None:
        own = vars(self)
        own["color"] = to_color("color", color)
        own["texture"] = None if texture is None else to_texture(texture)
        own["alpha"] = number("alpha", alpha)
        own["vertex_colors"] = bool(vertex_colors)
        own["shade_color"] = None if shade_color is None else to_color("shade_color", shade_color)
        own["shade_texture"] = None if shade_texture is None else to_texture(shade_texture)
        own["emission"] = to_color("emission", emission)
        own["emission_texture"] = None if emission_texture is None else to_texture(emission_texture)
        bumps = None if normal_map is None else to_texture(normal_map, srgb=False)
        own["normal_map"] = bumps.replace(srgb=False) if bumps and bumps.srgb else bumps
        own["normal_scale"] = number("normal_scale", normal_scale)
        own["normal_green"] = number("normal_green", normal_green)

    def _kept(self, key: Hashable, make: Callable[[], Any]) -> Any:
        """Kept outside the paint, whose vars() are its fields and no more."""
        kept = _derived.get(self) or _derived.setdefault(self, {})
        if key not in kept:
            kept[key] = make()
        return kept[key]

    def structure(self) -> Hashable:
        """Equal for paints whose graphs are the same."""
        switches: Hashable = self._kept(None, lambda: tuple(map(switch_of, vars(self).values())))
        return switches

    def uniforms(self, gamma: bool) -> Mapping[str, Any]:
        values: Mapping[str, Any] = self._kept(gamma, lambda: uniforms(vars(self), gamma, PREFIX))
        return values

    def fields(
        self, gamma: bool, uv: Value, uv2: Value, vertex_color: Value, normal: Value, tangent: Value
    ) -> dict[str, Value]:
        """Graphs for albedo, alpha, shade_color, emission and normal.

        `normal` is the mesh's own unit normal. `tangent` has the handedness in w, or 0 there for
        no usable frame.
        """
        own = {name: traced(PREFIX + name, value, gamma) for name, value in vars(self).items()}

        def read(name: str) -> Any:
            return own[name](uv2 if own[name].uv_set else uv)

        def tinted(color: str, texture: str) -> Any:
            return own[color] if own[texture] is None else own[color] * read(texture).rgb

        albedo, alpha = tinted("color", "texture"), own["alpha"]
        if self.texture is not None:
            alpha = alpha * read("texture").a
        if self.vertex_colors:
            albedo, alpha = albedo * vertex_color.rgb, alpha * vertex_color.a
        if self.normal_map is not None:
            x, y, z = read("normal_map").rgb * 2 - 1
            across = normalize(tangent.xyz - dot(tangent.xyz, normal) * normal)
            up = cross(normal, across) * (tangent.w * own["normal_green"])
            bent = (x * across + y * up) * own["normal_scale"] + z * normal
            normal = normalize(np.where(tangent.w == 0, normal, bent))
        has_shade = self.shade_color is not None
        return {
            "albedo": albedo,
            "alpha": alpha,
            "shade_color": tinted("shade_color", "shade_texture")
            if has_shade
            else albedo * SHADE_FRACTION,
            "emission": tinted("emission", "emission_texture"),
            "normal": normal,
        }


BARE = Paint()
