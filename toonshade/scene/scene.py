"""Meshes placed in the world, each with its paint and its look."""

from __future__ import annotations

import copy
import fnmatch
import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from toonshade.core.errors import brief, flag, suggest
from toonshade.materials.look import Material, to_material
from toonshade.materials.options import Options
from toonshade.materials.paint import Paint
from toonshade.scene.extent import Extent, measure
from toonshade.scene.mesh import MAX_TRIANGLES, Mesh
from toonshade.scene.transforms import IDENTITY, Matrix, affine, compose, to_matrix

Selection = str | Iterable[str] | None
"""Part or material names, which may have the wildcards * and ?. None is every part."""

T = TypeVar("T")


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Part:
    """One mesh at one place.

    material: its look, or None for the default.
    original: the look that it was added with. Its alpha mode, sidedness, draw order and outline
        hold wherever `material` sets none.
    axes: the matrix whose axes a look sees as s.right, s.up and s.forward, where that is not
        `transform`. The parts of a loaded model share the model's.
    group: parts with the same number are one object, of which Layers colour the nearest surface.
    """

    name: str
    mesh: Mesh
    paint: Paint
    material: Material | None
    transform: Matrix
    material_name: str
    cast_shadow: bool
    receive_shadow: bool
    original: Material | None
    group: int
    axes: Matrix | None

    def __init__(
        self,
        name: str,
        mesh: Mesh,
        paint: Paint,
        material: Material | None = None,
        transform: Matrix = IDENTITY,
        material_name: str = "",
        cast_shadow: bool = True,
        receive_shadow: bool = True,
        original: Material | None = None,
        group: int = 0,
        axes: Matrix | None = None,
    ) -> None:
        own = self.__dict__  # in a third of the time that a frozen dataclass takes
        own["name"], own["mesh"], own["paint"] = name, mesh, paint
        own["material"], own["transform"], own["material_name"] = material, transform, material_name
        own["cast_shadow"], own["receive_shadow"] = cast_shadow, receive_shadow
        own["original"], own["group"], own["axes"] = original, group, axes

    @property
    def options(self) -> Options:
        return inherit(self.material, self.original)

    def __str__(self) -> str:
        return self.name

    def __repr__(self) -> str:
        material = self.material_name and f" in {self.material_name!r}"
        return f"<Part {self.name!r}{material}, {self.mesh.triangle_count:,} triangles>"


def _altered(part: Part, **changes: Any) -> Part:
    """dataclasses.replace, in a fifth of its time."""
    new = object.__new__(Part)
    vars(new).update(vars(part), **changes)
    return new


def _index(parts: list[Part]) -> tuple[dict[str, list[int]], dict[str, list[int]]]:
    """The positions of the parts by their names and material names: as given, and in lower case."""
    exact: dict[str, list[int]] = {}
    folded: dict[str, list[int]] = {}
    for position, part in enumerate(parts):
        for name in (part.name, part.material_name):
            exact.setdefault(name, []).append(position)
            folded.setdefault(name.casefold(), []).append(position)
    return exact, folded


def matrices_of(parts: Sequence[Part]) -> Matrix:
    """(2, parts, 4, 4): their transforms, and then their axes."""
    axes = [part.transform if part.axes is None else part.axes for part in parts]
    return np.array([[part.transform for part in parts], axes], np.float64).reshape(2, -1, 4, 4)


def inherit(look: Material | None, original: Material | None) -> Options:
    """The options of a part that had `original` and now has `look`."""
    own = look.options if look else Options()
    if original is None or original is look:
        return own
    kept = original.options._replace(per_vertex=None)
    if kept.blend not in (None, "opaque", "alpha"):  # that blend was the look, not an alpha mode
        kept = kept._replace(blend=None, depth_write=None, queue=None)
    if own.blend is not None:
        kept = kept._replace(depth_write=None)
    return own.over(kept)


class Scene:
    """A list of parts. add() changes a scene; the other methods return a new one."""

    def __init__(self, parts: Iterable[Part] = ()) -> None:
        self._parts: list[Part] = []
        self._triangles = self._groups = 0
        self._cache: dict[Hashable, Any] = {}
        self._extend(list(parts))

    def _extend(self, parts: list[Part]) -> None:
        triangles, last_group = self._triangles, self._groups - 1
        for part in parts:
            if not isinstance(part, Part):
                raise TypeError(
                    f"a Scene is made of parts, not {brief(part)}: use Scene().add(...)"
                )
            triangles += len(part.mesh.faces)
            if part.group > last_group:
                last_group = part.group
        if triangles > MAX_TRIANGLES:
            raise ValueError(f"{triangles:,} triangles are past the limit of {MAX_TRIANGLES:,}")
        self._parts += parts
        self._triangles, self._groups, self._cache = triangles, last_group + 1, {}

    def add(
        self,
        mesh: Mesh | Scene,
        material: Any = None,
        transform: Any = None,
        cast_shadow: bool = True,
        receive_shadow: bool = True,
        *,
        name: str | None = None,
        paint: Paint | None = None,
    ) -> Scene:
        """Adds a mesh, or all of another scene, and returns this scene. A mesh that is added many
        times is stored once. `paint` takes the place of the mesh's own."""
        look = None if material is None else to_material(material)
        matrix = to_matrix(transform)
        casts, receives = flag("cast_shadow", cast_shadow), flag("receive_shadow", receive_shadow)
        if not isinstance(paint, (Paint, type(None))):
            raise TypeError(f"paint must be a ts.Paint, not {brief(paint)}")
        if isinstance(mesh, Mesh):
            name = f"part{len(self._parts)}" if name is None else str(name)
            own = paint or mesh.paint
            self._extend(
                [Part(name, mesh, own, look, matrix, "", casts, receives, look, self._groups)]
            )
            return self
        others = to_scene(mesh, "mesh")._parts
        places, turns = compose(matrix, matrices_of(others))
        parts = [
            _altered(
                part,
                name=part.name if name is None else f"{name}/{part.name}",
                paint=paint or part.paint,
                material=look or part.material,
                transform=place,
                cast_shadow=casts and part.cast_shadow,
                receive_shadow=receives and part.receive_shadow,
                group=self._groups + part.group,
                axes=turn,
            )
            for part, place, turn in zip(others, affine(places), turns, strict=True)
        ]
        self._extend(parts)
        return self

    @property
    def parts(self) -> tuple[Part, ...]:
        return tuple(self._parts)

    @property
    def materials(self) -> dict[str, Material]:
        """The looks, by the names of the materials or else of their parts."""
        return {p.material_name or p.name: p.material for p in self._parts if p.material}

    @property
    def triangle_count(self) -> int:
        """With every instance counted."""
        return self._triangles

    @property
    def bounds(self) -> NDArray[np.float64]:
        """(2, 3): the lowest and the highest corner of the box around the triangles."""
        return np.array(self.extent().bounds)

    def cached(self, key: Hashable, make: Callable[[], T]) -> T:
        """Something derived from the parts, kept until they change."""
        cache = self._cache
        if key not in cache:
            cache[key] = make()
        return cast("T", cache[key])

    def latest(self, name: str, key: object, make: Callable[[], T]) -> T:
        """Like cached, for keys that keep changing: only the last is kept."""
        cache = self._cache
        kept = cache.get(name)
        if kept is None or kept[0] != key:
            kept = cache[name] = key, make()
        return cast("T", kept[1])

    def extent(self, parts: Selection = None) -> Extent:
        key = parts if parts is None or isinstance(parts, str) else tuple(parts)
        return self.cached(("extent", key), lambda: measure(self.find(key)))

    def find(self, parts: Selection) -> list[Part]:
        """The parts whose name or material name is one of `parts`, or else matches one as a
        pattern, in any letter case. Each must match something."""
        return [self._parts[position] for position in self._positions(parts)]

    def _positions(self, parts: Selection) -> Iterable[int]:
        if parts is None:
            return range(len(self._parts))
        exact, folded = self.cached("names", lambda: _index(self._parts))
        chosen: set[int] = set()
        for text in map(str, [parts] if isinstance(parts, (str, Part)) else parts):
            found = exact.get(text)
            if not found:
                pattern = re.compile(fnmatch.translate(text.casefold().replace("[", "[[]")))
                found = [at for name in filter(pattern.match, folded) for at in folded[name]]
            if not found:
                hint = suggest(text, filter(None, exact))[:600]
                raise ValueError(f"no part or material matches {text!r}. {hint}")
            chosen.update(found)
        return sorted(chosen)

    def _changed(self, parts: Selection, change: Callable[[Part], Part]) -> Scene:
        """`change` keeps a part's names, mesh, place and group."""
        scene = copy.copy(self)
        for position in self._positions(parts):
            scene._parts[position] = change(self._parts[position])
        scene._cache = {k: self._cache[k] for k in ("names", ("extent", None)) if k in self._cache}
        return scene

    def with_material(self, material: Any, parts: Selection = None) -> Scene:
        """A new look for some parts. They keep their paint and normal map and, unless the look sets
        its own, their alpha mode, sidedness, draw order and outline."""
        look = to_material(material)
        return self._changed(parts, lambda part: _altered(part, material=look))

    def adjust(self, parts: Selection = None, **changes: Any) -> Scene:
        """Other parameters or options for the looks of some parts. Each look takes the names that
        it has, and a name that none has is an error."""
        looks = {id(p.material): p.material for p in self.find(parts) if p.material}
        known = {name: None for look in looks.values() for name in (*look.params, *Options._fields)}
        for name in changes.keys() - known.keys():
            raise TypeError(f"no look of these parts has {name!r}. {suggest(name, known)}")
        for key, look in looks.items():
            own = (*look.parameters, *Options._fields)
            looks[key] = look.adjust(**{k: v for k, v in changes.items() if k in own})

        def change(part: Part) -> Part:
            look = looks.get(id(part.material))
            original = look if part.original is part.material else part.original
            return _altered(part, material=look, original=original)

        return self._changed(parts, change)

    def with_paint(self, parts: Selection = None, **changes: Any) -> Scene:
        """Other values for the fields of some parts' Paint, such as `color` or `texture`."""
        paints = {old: replace(old, **changes) for old in {p.paint for p in self.find(parts)}}
        return self._changed(parts, lambda part: _altered(part, paint=paints[part.paint]))

    def with_shadows(
        self, parts: Selection = None, *, cast: bool | None = None, receive: bool | None = None
    ) -> Scene:
        """Sets whether some parts cast and receive shadows."""
        given = {"cast_shadow": cast, "receive_shadow": receive}
        changes: dict[str, Any] = {k: flag(k, v) for k, v in given.items() if v is not None}
        return self._changed(parts, lambda part: _altered(part, **changes))

    def hide(self, parts: Selection) -> Scene:
        """The scene without some parts."""
        chosen = set(self.find(parts))
        return Scene(part for part in self._parts if part not in chosen)

    def only(self, parts: Selection) -> Scene:
        """The scene of some parts alone."""
        return Scene(self.find(parts))

    def __copy__(self) -> Scene:
        scene = Scene()
        vars(scene).update(vars(self), _parts=self._parts.copy(), _cache={})
        return scene

    def __reduce__(self) -> tuple[Any, ...]:
        return Scene, (copy.copy(self._parts),)

    def _repr_png_(self) -> bytes:
        from toonshade.scene.render import render

        return render(self, size=384)._repr_png_()

    def __repr__(self) -> str:
        return f"<Scene of {len(self._parts):,} parts and {self._triangles:,} triangles>"


def to_scene(subject: Any, name: str = "the subject") -> Scene:
    """A Scene as it is, or that of a Mesh alone."""
    if isinstance(subject, Scene):
        return subject
    if not isinstance(subject, Mesh):
        hint = ": open a file with ts.load" if isinstance(subject, str) else ""
        raise TypeError(f"{name} must be a Mesh or a Scene, not {brief(subject)}{hint}")
    return subject.scene()
