"""From what a reader found to a Scene."""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from toonshade.io.colors import BLACK, WHITE
from toonshade.io.content import Array, Content, Finish, Map, Shape
from toonshade.io.source import about
from toonshade.materials.definition import Kind
from toonshade.materials.look import Material
from toonshade.materials.paint import Paint
from toonshade.scene.mesh import Mesh
from toonshade.scene.scene import Part, Scene
from toonshade.scene.transforms import IDENTITY, Matrix, compose
from toonshade.values.arrays import extremes
from toonshade.values.texture import Texture

_DIRECTED = ("vertices", "normals", "tangents")


def finishes_of(content: Content) -> list[Finish]:
    return list({piece.finish: None for piece in content.pieces})


def maps_of(content: Content) -> list[Map]:
    settings = [group for f in finishes_of(content) for group in (f.paint, f.params)]
    return list({x: None for group in settings for x in group.values() if type(x) is Map})


def assemble(content: Content, textures: Mapping[Map, Texture | None]) -> Scene:
    """Each shape becomes one Mesh and each finish one look and one Paint, however often used."""
    turn = None if content.turn is IDENTITY else content.turn
    meshes: dict[Shape, Mesh] = {}
    for piece in content.pieces:
        if piece.shape not in meshes:
            with about(f"the part {piece.name!r}"):
                meshes[piece.shape] = _mesh(piece.shape, turn)
    finishes, looks, parts = finishes_of(content), {}, []
    for finish, name in zip(finishes, _names(finishes), strict=True):
        with about(f"the material {name!r}"):
            looks[finish] = name, *_look(finish, textures)
    for piece, matrix in zip(content.pieces, _transforms(content, turn), strict=True):
        name, look, paint = looks[piece.finish]
        parts.append(
            Part(
                piece.name,
                meshes[piece.shape],
                paint,
                look,
                matrix,
                name,
                original=look,
                axes=IDENTITY,
            )
        )
    return Scene(parts)


def _transforms(content: Content, turn: Matrix | None) -> Matrix:
    """The turn goes into the vertices, so that each mesh stands as the model does."""
    matrices = np.array([piece.transform for piece in content.pieces])
    if turn is not None:
        matrices = compose(turn, matrices, turn.T)
    if not extremes(abs(matrices))[1] < 1e100:
        first = (abs(matrices) < 1e100).all(axis=(1, 2)).argmin()
        raise ValueError(f"the transform of {content.pieces[first].name!r} is not finite")
    matrices.setflags(write=False)
    return matrices


def _turned(vectors: Array, turn: Matrix) -> Array:
    result = np.array(vectors, np.result_type(vectors, np.float32))
    for row, signs in enumerate(turn[:3, :3].tolist()):
        for column, sign in enumerate(signs):
            if sign and (row, sign) != (column, 1):
                np.multiply(vectors[:, column], sign, result[:, row])
    return result


def _mesh(shape: Shape, turn: Matrix | None) -> Mesh:
    arrays: dict[str, Any] = dict(shape.arrays)
    if turn is not None:
        arrays.update({name: _turned(arrays[name], turn) for name in _DIRECTED if name in arrays})
    try:
        return Mesh(faces=shape.faces, crease=shape.crease, **arrays)
    except ValueError:  # exporters leave NaN for what they cannot work out; only positions matter
        for name in arrays.keys() - {"vertices", "colors"}:
            arrays[name] = np.where(abs(arrays[name]) < 1e30, arrays[name], 0)
        return Mesh(faces=shape.faces, crease=shape.crease, **arrays)


def _names(finishes: list[Finish]) -> list[str]:
    """Materials that have one name in the file are numbered, so that each can be listed."""
    names, taken = [], {finish.name for finish in finishes}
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


def _look(finish: Finish, textures: Mapping[Map, Texture | None]) -> tuple[Material, Paint]:
    params, paint = dict(finish.params), {"color": WHITE, "emission": BLACK, **finish.paint}
    for values in (params, paint):
        for name, value in values.items():
            if type(value) is Map:
                values[name] = textures[value]
    if finish.paint.get("emission_texture") and paint["emission_texture"] is None:
        paint["emission"] = BLACK  # without its texture, the whole part would glow
    look = _blank(finish.kind, **finish.options)
    return look.replace(**params) if params else look, Paint(**paint)


@lru_cache(64, typed=True)
def _blank(kind: Kind, **options: Any) -> Material:
    return kind().with_options(**options)
