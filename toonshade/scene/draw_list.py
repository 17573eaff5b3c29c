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
from toonshade.scene.scene import Part, inherit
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


class Layout(NamedTuple):
    """What a draw list needs of a scene, whatever the look."""

    geometries: tuple[_toonshade.Geometry, ...]
    transforms: NDArray[np.float64]
    casts: NDArray[np.int32]
    groups: NDArray[np.int32]  # for each part, the first part of its group
    kins: list[Kin]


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
        np.array([part.transform for part in parts], np.float64),
        np.array([part.cast_shadow for part in parts], np.int32),
        np.array([firsts.setdefault(p.group, i) for i, p in enumerate(parts)], np.int32),
        kins,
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
        bytes(BLENDS.index(blend or "opaque") for blend in recipe.blends()),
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


def draw_list(layout: Layout, dressing: Dressing) -> tuple[tuple[tuple[Any, ...], ...], bytes]:
    """Styles, and draws in drawing order: see ts_style and ts_draw in csrc/raster/render.h."""
    styles: list[tuple[Any, ...]] = []
    blocks = [np.empty((0, 8), np.int32)]
    for kin in layout.kins:
        recipes = _recipes(kin, dressing)
        layered = isinstance(recipes[0].look, Layers)
        # A see-through part hides the inside of its own hull, and Layers their own far surfaces.
        key = layout.groups[kin.members] if layered else kin.members if len(recipes) > 1 else -1
        for recipe in recipes:
            is_hull = recipe.hull is not None
            columns = (
                *(_is_ordered(recipe), recipe.options.draw_order, is_hull),  # to sort by
                *(kin.members, len(styles), 0 if is_hull else layout.casts[kin.members]),
                *(-1 if is_hull else key, key if is_hull or layered else -1),
            )
            blocks.append(np.empty((len(kin.members), len(columns)), np.int32))
            for index, column in enumerate(columns):
                blocks[-1][:, index] = column
            styles.append(_style(recipe, kin.receives_shadow, dressing))
    rows = np.concatenate(blocks)
    return tuple(styles), rows[np.lexsort(rows.T[3::-1]), 3:].tobytes()
