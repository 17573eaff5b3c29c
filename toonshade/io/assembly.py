"""From what a reader found to a Scene."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from functools import lru_cache
from operator import attrgetter, itemgetter
from typing import Any

import numpy as np

from toonshade import _toonshade
from toonshade.core.color import BLACK
from toonshade.io.content import DIRECTED, Array, Content, Finish, Map, Shape
from toonshade.io.source import BLAMED, blame
from toonshade.materials.definition import Kind
from toonshade.materials.look import Material
from toonshade.materials.paint import BARE, Paint
from toonshade.scene.mesh import Mesh
from toonshade.scene.scene import Part, Scene
from toonshade.scene.transforms import IDENTITY, Matrix, compose
from toonshade.values.texture import Texture

Textures = Mapping[Map, Texture | None]

_finish_of, _crease_of = itemgetter(2), attrgetter("crease")
_FIELDS = dict(vars(Part("", Mesh([], []), BARE, axes=IDENTITY)))
"""Every field of a Part, with the values that all in a model share."""


def finishes_of(content: Content) -> list[Finish]:
    return list(dict.fromkeys(map(_finish_of, content.pieces)))


def maps_of(content: Content) -> list[Map]:
    values: list[Any] = []
    for finish in finishes_of(content):
        values += finish.paint.values()
        values += finish.params.values()
    return list({value: None for value in values if type(value) is Map})


def assemble(content: Content, textures: Textures) -> Scene:
    """Each shape becomes one Mesh and each finish one look and one Paint, however often used."""
    turn = None if content.turn is IDENTITY else content.turn
    names, shapes, finishes, matrices = zip(*content.pieces, strict=True)
    looks = _looks(list(dict.fromkeys(finishes)), textures)
    own = {
        "name": names,
        "transform": _transforms(matrices, names, turn),
        "mesh": _meshes(shapes, names, turn),
    }
    return Scene(_toonshade.instances(Part, list(map(looks.__getitem__, finishes)), own))


def _transforms(
    matrices: tuple[Matrix, ...], names: tuple[str, ...], turn: Matrix | None
) -> tuple[Matrix, ...]:
    """The turn goes into the vertices, so that each mesh stands as the model does."""
    if turn is not None:
        matrices = tuple(compose(turn, np.array(matrices), turn.T))
    if (first := _toonshade.freeze_matrices(matrices)) is not None:
        raise ValueError(f"the transform of {names[first]!r} is not finite")
    return matrices


def _meshes(
    shapes: tuple[Shape, ...], names: tuple[str, ...], turn: Matrix | None
) -> tuple[Mesh, ...]:
    distinct, checked = dict.fromkeys(shapes), []
    for shape in distinct:
        try:
            arrays = shape.arrays if turn is None else _turned(shape.arrays, turn)
            try:
                checked.append(_toonshade.mesh_arrays(shape.faces, arrays))
            except ValueError:
                checked.append(_toonshade.mesh_arrays(shape.faces, _mended(arrays)))
        except BLAMED as error:
            blame(f"the part {names[shapes.index(shape)]!r}", error)
    meshes = _toonshade.instances(Mesh, checked, {"crease": tuple(map(_crease_of, distinct))})
    if len(meshes) < len(shapes):
        return tuple(map(dict(zip(distinct, meshes, strict=True)).__getitem__, shapes))
    return tuple(meshes)


def _turned(arrays: dict[str, Array], turn: Matrix) -> dict[str, Array]:
    return {k: _toonshade.turned(v, turn) if k in DIRECTED else v for k, v in arrays.items()}


def _mended(arrays: dict[str, Array]) -> dict[str, Array]:
    """Exporters leave NaN for what they cannot work out, and only positions matter."""
    names = arrays.keys() - {"vertices", "colors"}
    return arrays | {name: np.where(abs(arrays[name]) < 1e30, arrays[name], 0) for name in names}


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


def _looks(finishes: list[Finish], textures: Textures) -> dict[Finish, dict[str, Any]]:
    """The fields of the parts in each finish. Finishes that have the very same parameters, and
    equal options, share a look."""
    shared: dict[Hashable, Material] = {}
    looks = {}
    for finish, name in zip(finishes, _names(finishes), strict=True):
        try:
            look = shared.get(key := (id(finish.params), finish.kind, *finish.options.items()))
            if look is None:
                look = shared[key] = _look(finish, textures)
            paint = _paint(finish, textures) if finish.paint else BARE
        except BLAMED as error:
            blame(f"the material {name!r}", error)
        looks[finish] = dict(_FIELDS, paint=paint, material=look, original=look, material_name=name)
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
