"""From what a reader found to a Scene."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from toonshade import _toonshade
from toonshade.core.color import BLACK
from toonshade.io.content import DIRECTED, Content, Finish, Map, Shape
from toonshade.io.source import BLAMED, blame
from toonshade.materials.definition import Kind
from toonshade.materials.look import Material
from toonshade.materials.paint import BARE, Paint
from toonshade.scene.mesh import Mesh
from toonshade.scene.scene import Part, Scene
from toonshade.scene.transforms import IDENTITY, Matrix, compose
from toonshade.values.arrays import extremes
from toonshade.values.texture import Texture

Textures = Mapping[Map, Texture | None]


def finishes_of(content: Content) -> list[Finish]:
    return list({piece.finish: None for piece in content.pieces})


def maps_of(content: Content) -> list[Map]:
    values: list[Any] = []
    for finish in finishes_of(content):
        values += finish.paint.values()
        values += finish.params.values()
    return list({value: None for value in values if type(value) is Map})


def assemble(content: Content, textures: Textures) -> Scene:
    """Each shape becomes one Mesh and each finish one look and one Paint, however often used."""
    turn = None if content.turn is IDENTITY else content.turn
    meshes: dict[Shape, Mesh] = {}
    looks = _looks(finishes_of(content), textures)
    parts = []
    for piece, matrix in zip(content.pieces, _transforms(content, turn), strict=True):
        mesh = meshes.get(piece.shape)
        if mesh is None:
            try:
                mesh = meshes[piece.shape] = _mesh(piece.shape, turn)
            except BLAMED as error:
                blame(f"the part {piece.name!r}", error)
        name, look, paint = looks[piece.finish]
        parts.append(
            Part(piece.name, mesh, paint, look, matrix, name, True, True, look, 0, IDENTITY)
        )
    return Scene(parts)


def _transforms(content: Content, turn: Matrix | None) -> Matrix:
    """The turn goes into the vertices, so that each mesh stands as the model does."""
    matrices = np.concatenate([piece.transform for piece in content.pieces]).reshape(-1, 4, 4)
    if turn is not None:
        matrices = compose(turn, matrices, turn.T)
    low, high = extremes(matrices)
    if not -1e100 < low <= high < 1e100:
        first = (abs(matrices) < 1e100).all(axis=(1, 2)).argmin()
        raise ValueError(f"the transform of {content.pieces[first].name!r} is not finite")
    matrices.setflags(write=False)
    return matrices


def _mesh(shape: Shape, turn: Matrix | None) -> Mesh:
    arrays: dict[str, Any] = shape.arrays
    if turn is not None:
        arrays = {k: _toonshade.turned(v, turn) if k in DIRECTED else v for k, v in arrays.items()}
    try:
        return Mesh(faces=shape.faces, crease=shape.crease, **arrays)
    except ValueError:  # exporters leave NaN for what they cannot work out; only positions matter
        names = arrays.keys() - {"vertices", "colors"}
        mended = {name: np.where(abs(arrays[name]) < 1e30, arrays[name], 0) for name in names}
        return Mesh(faces=shape.faces, crease=shape.crease, **arrays | mended)


def _names(finishes: list[Finish]) -> list[str]:
    """Materials that have one name in the file are numbered, so that each can be listed."""
    names = [finish.name for finish in finishes]
    taken = set(names)
    if len(taken) == len(names):
        return names
    names.clear()
    counts: dict[str, int] = {}
    for finish in finishes:
        name = finish.name
        if name and name in counts:
            while name in taken:
                counts[finish.name] += 1
                name = f"{finish.name}.{counts[finish.name]:03}"
            taken.add(name)
        counts.setdefault(finish.name, 0)
        names.append(name)
    return names


def _looks(finishes: list[Finish], textures: Textures) -> dict[Finish, tuple[str, Material, Paint]]:
    """Finishes that have the very same parameters, and equal options, share a look."""
    shared: dict[Hashable, Material] = {}
    looks = {}
    for finish, name in zip(finishes, _names(finishes), strict=True):
        try:
            look = shared.get(key := (id(finish.params), finish.kind, *finish.options.items()))
            if look is None:
                look = shared[key] = _look(finish, textures)
            looks[finish] = name, look, _paint(finish, textures) if finish.paint else BARE
        except BLAMED as error:
            blame(f"the material {name!r}", error)
    return looks


def _look(finish: Finish, textures: Textures) -> Material:
    blank = _blank(finish.kind, **finish.options)
    return blank.replace(**_with_textures(finish.params, textures)) if finish.params else blank


def _paint(finish: Finish, textures: Textures) -> Paint:
    paint = _with_textures(finish.paint, textures)
    if finish.paint.get("emission_texture") and paint["emission_texture"] is None:
        paint["emission"] = BLACK  # without its texture, the whole part would glow
    return Paint(**paint)


def _with_textures(values: dict[str, Any], textures: Textures) -> dict[str, Any]:
    found = values.copy()
    for name, value in values.items() if textures else ():
        if type(value) is Map:
            found[name] = textures[value]
    return found


@lru_cache(64, typed=True)
def _blank(kind: Kind, **options: Any) -> Material:
    return kind().with_options(**options)
