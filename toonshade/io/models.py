"""Opening a model file."""

from __future__ import annotations

import importlib
import os
import warnings
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from toonshade.core.errors import brief, choice
from toonshade.io.assembly import assemble, finishes_of, maps_of
from toonshade.io.content import MAX_PARTS, Content, check_total, toon_params
from toonshade.io.pictures import decode_maps
from toonshade.io.source import Source, about
from toonshade.scene.scene import Scene
from toonshade.scene.transforms import compose, transform
from toonshade.values.file_errors import refuse_pointer
from toonshade.values.image_files import PathLike
from toonshade.values.texture import Texture, to_texture

READERS = {
    ".vrm": "gltf.nodes",
    ".glb": "gltf.nodes",
    ".gltf": "gltf.nodes",
    ".obj": "obj",
    ".ply": "ply",
    ".stl": "stl",
    ".fbx": "fbx",
}
"""For each suffix, the module whose read(source) gives the file's Content."""


def load(
    path: PathLike, texture: Any = None, *, up: str = "y", root: PathLike | None = None
) -> Scene:
    """The scene in a VRM, glTF, GLB, OBJ, PLY, STL or FBX file, with its own materials.

    texture: a path, pixels or a Texture, to take the place of every part's base colour.
    up: "z" stands up a model that was saved with +Z up and its front to -Y.
    root: a folder whose files the model may also refer to. Otherwise it is kept to its own.

    A file that cannot be read is a FormatError. A missing texture or material file is a warning.
    """
    if not isinstance(path, (str, os.PathLike)):
        raise TypeError(f"path must be the path of a model file, not {brief(path)}")
    choice("up", up, ("y", "z"))
    texture = None if texture is None else to_texture(texture)
    source = Source(path, root)
    refuse_pointer(source.data, os.fspath(path))
    with about(os.fspath(path)), np.errstate(all="ignore"):
        content = read_content(source)
        if up == "z":
            content = content._replace(turn=compose(transform(rotate=(-90, 0, 0)), content.turn))
        _paint(content, texture, source)
        scene = assemble(content, decode_maps(maps_of(content), source.note))
    for note in source.notes:
        warnings.warn(note, stacklevel=2)
    return scene


@cache
def _reader(suffix: str) -> Callable[[Source], Content]:
    read: Callable[[Source], Content] = importlib.import_module(
        f"toonshade.io.{READERS[suffix]}"
    ).read
    return read


def read_content(source: Source) -> Content:
    suffix = ".glb" if source.data.startswith(b"glTF") else source.suffix.lower()
    if suffix not in READERS:
        raise ValueError(f"not a kind of model that can be opened: use {', '.join(READERS)}")
    if not source.data:
        raise ValueError("the file is empty")
    content = _reader(suffix)(source)
    if not content.pieces:
        raise ValueError("it holds no triangles, and points and lines are not drawn")
    check_total(len(content.pieces), "parts", MAX_PARTS)
    return content


def _paint(content: Content, texture: Texture | None, source: Source) -> None:
    """Puts on the caller's texture. Parts without a material are clay, unless they have colours."""
    for _, shape, finish, _ in content.pieces:
        if not finish.name and not finish.params and (texture or "colors" in shape.arrays):
            finish.params = toon_params()
    if texture is None:
        return
    if not any("uv" in shape.arrays for _, shape, _, _ in content.pieces):
        source.note("it has no UVs, so the texture cannot be laid on it")
    for finish in finishes_of(content):
        finish.paint.update(color=1.0, texture=texture)
        if "shade_texture" in finish.paint:
            finish.paint["shade_texture"] = finish.params["shade_texture"] = texture
