"""Turns a scene's parts into the rasterizer's styles and draws."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from toonshade import _toonshade
from toonshade.core.cache import remember
from toonshade.core.color import Color
from toonshade.materials.look import Layers, Material
from toonshade.materials.looks import Toon
from toonshade.materials.options import BLENDS
from toonshade.materials.paint import Paint
from toonshade.scene import programs
from toonshade.scene.programs import Recipe
from toonshade.scene.scene import Part, inherit, matrices_of
from toonshade.values.outline import Outline

_CULL_NONE, _CULL_BACK, _CULL_FRONT = range(3)


class Kin(NamedTuple):
    """Parts that are drawn alike. It holds no Mesh, so that a mesh can keep it."""

    material: Material | None
    original: Material | None
    paint: Paint
    receives_shadow: bool
    has_colors: bool
    members: NDArray[np.int32]


class _Role(NamedTuple):
    """What the draws need of a style. The first three are what they are sorted by."""

    ordered: bool
    queue: int
    is_hull: bool
    kin: int
    layered: bool
    outlined: bool


class Layout(NamedTuple):
    """What a draw list needs of a scene, whatever the look."""

    geometries: tuple[_toonshade.Geometry, ...]
    matrices: NDArray[np.float64]
    casts: NDArray[np.int32]
    groups: NDArray[np.int32]  # for each part, the first part of its group
    kins: list[Kin]
    orders: dict[tuple[_Role, ...], bytes]  # the draws, for the last roles that the styles had


class Dressing(NamedTuple):
    """What a render's arguments say about how parts are drawn."""

    look: Material | None = None
    outline: Outline | None = None
    ambient: Color | None = None
    gamma: bool = False
    pixel_scale: int = 1  # samples of the grid per pixel of the picture
    height: int = 1  # of the grid
    fields: tuple[str, ...] = ()
    undressed: int = -1  # a part that keeps its own look and has no outline: the floor


def lay_out(parts: Sequence[Part], gamma: bool) -> Layout:
    members: dict[tuple[Any, ...], list[int]] = {}
    firsts: dict[int, int] = {}
    for index, p in enumerate(parts):
        key = id(p.material), id(p.original), id(p.paint), p.receive_shadow, p.mesh.colors is None
        members.setdefault(key, []).append(index)
    kins = [
        Kin(
            p.material,
            p.original,
            p.paint,
            p.receive_shadow,
            p.mesh.colors is not None,
            np.array(indices, np.int32),
        )
        for indices in members.values()
        for p in [parts[indices[0]]]
    ]
    return Layout(
        tuple([part.mesh.geometry(gamma) for part in parts]),
        matrices_of(parts),
        np.array([part.cast_shadow for part in parts], np.int32),
        np.array([firsts.setdefault(p.group, i) for i, p in enumerate(parts)], np.int32),
        kins,
        {},
    )


@cache
def _default_look() -> Material:
    return Toon()


def _hull_width(outline: Outline, dressing: Dressing) -> float:
    """In world units, or else in samples of the grid."""
    if outline.units == "world":
        return outline.width
    return outline.width * (dressing.height if outline.units == "screen" else dressing.pixel_scale)


def _style(recipe: Recipe, receives_shadow: bool, dressing: Dressing) -> tuple[Any, ...]:
    look, options, gamma, hull = recipe.look, recipe.options, recipe.gamma, recipe.hull
    values = {**look.uniforms(gamma), **recipe.paint.uniforms(gamma)}
    if hull and hull.color is not None:
        values[programs.OUTLINE_COLOR] = hull.color.bind(gamma)
    if hull and hull.width_map:
        values.update(hull.width_map.uniforms(programs.OUTLINE_WIDTH))
    compiled = remember(recipe.structure(), lambda: programs.build(recipe))
    ambient = look.ambient if dressing.ambient is None else dressing.ambient
    return (
        *[program and program.bind(values, gamma) for program in compiled],
        ambient.bind(gamma),
        _hull_width(hull, dressing) if hull else 0.0,
        hull is not None and hull.units == "world",
        _CULL_FRONT if hull else _CULL_NONE if options.double_sided else _CULL_BACK,
        receives_shadow,
        _is_ordered(recipe),
        options.writes_depth,
        options.draw_order,
        bytes([BLENDS.index(blend or "opaque") for blend in recipe.blends()]),
    )


def _is_ordered(recipe: Recipe) -> bool:
    return not recipe.fields and (recipe.options.blended or not recipe.options.writes_depth)


def _recipes(kin: Kin, dressing: Dressing) -> list[Recipe]:
    """The surface's, and then its outline's if it has one."""
    if kin.members[0] == dressing.undressed:
        dressing = dressing._replace(look=None, outline=None)
    look = dressing.look or kin.material or _default_look()
    options = inherit(look, kin.original)
    surface = Recipe(
        look, kin.paint, options, dressing.gamma, kin.has_colors, None, dressing.fields
    )
    outline = dressing.outline or options.outline
    if not outline or not outline.width or dressing.fields:
        return [surface]
    if outline.color is None and outline is not look.options.outline and not dressing.outline:
        look = kin.original or look  # the look that brought the outline knows its colour
    return [surface, surface._replace(look=look, hull=outline)]


def _draws(layout: Layout, roles: Sequence[_Role]) -> bytes:
    if not roles:
        return b""
    members = [layout.kins[role.kin].members for role in roles]
    parts, style = np.concatenate(members), np.arange(len(roles)).repeat(list(map(len, members)))
    ordered, queue, is_hull, _, layered, outlined = np.array(roles, np.int32)[style].T
    # A see-through part hides the inside of its own hull, and Layers their own far surfaces.
    key = np.where(layered, layout.groups[parts], np.where(outlined, parts, -1))
    casts = np.where(is_hull, 0, layout.casts[parts])
    columns = parts, style, casts, np.where(is_hull, -1, key), np.where(is_hull | layered, key, -1)
    return np.array(columns, np.int32).T[np.lexsort((parts, is_hull, queue, ordered))].tobytes()


def draw_list(layout: Layout, dressing: Dressing) -> tuple[tuple[tuple[Any, ...], ...], bytes]:
    """Styles, and draws in drawing order: see ts_style and ts_draw in csrc/raster/render.h."""
    styles, roles = [], []
    for index, kin in enumerate(layout.kins):
        recipes = _recipes(kin, dressing)
        shared = index, isinstance(recipes[0].look, Layers), len(recipes) > 1
        for recipe in recipes:
            styles.append(_style(recipe, kin.receives_shadow, dressing))
            order = _is_ordered(recipe), recipe.options.draw_order, recipe.hull is not None
            roles.append(_Role(*order, *shared))
    draws = layout.orders.get(key := tuple(roles))
    if draws is None:
        layout.orders.clear()
        draws = layout.orders[key] = _draws(layout, roles)
    return tuple(styles), draws
