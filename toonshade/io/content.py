"""What every reader makes of a file: plain arrays and settings, with no picture decoded yet."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from toonshade import _toonshade
from toonshade.core.color import BLACK, Color
from toonshade.materials.definition import Kind
from toonshade.materials.looks import Toon
from toonshade.materials.surface import AMBIENT
from toonshade.scene.mesh import MAX_TRIANGLES
from toonshade.scene.transforms import IDENTITY, Matrix

Array = NDArray[Any]

DIRECTED = ("vertices", "normals", "tangents")
"""The arrays of a Mesh that turn with it."""

MAX_PARTS = 200_000
MAX_TEXELS = 2**29
"""In all the pictures that a model uses."""


def check_total(count: int, things: str = "triangles", limit: int = MAX_TRIANGLES) -> None:
    if count > limit:
        raise ValueError(f"its {count:,} {things} are past the limit of {limit:,}")


@dataclass(eq=False, slots=True)
class Picture:
    """An image file's bytes. `label` names it in errors. `promised` is true where the model
    vouches for the format, so that bytes of no known format are damage."""

    name: str
    label: str
    data: bytes | memoryview = field(repr=False)
    promised: bool = False


@dataclass(eq=False, slots=True)
class Map:
    """A Texture to be. `settings` are its keyword arguments.

    picture: None where it is missing.
    opacity: a picture whose alpha, or else whose grey, becomes the texture's alpha.
    maybe_heights: it stands where files keep both normal maps and height maps.
    """

    picture: Picture | None
    srgb: bool = True
    settings: dict[str, Any] = field(default_factory=dict)
    opacity: Picture | None = None
    maybe_heights: bool = False


@dataclass(eq=False, slots=True)
class Finish:
    """A material of the file: the arguments of its look and of its Paint, in which a Map stands
    for each texture."""

    name: str = ""
    kind: Kind = Toon
    params: dict[str, Any] = field(default_factory=dict)
    options: dict[str, Any] = field(default_factory=lambda: {"double_sided": True})
    paint: dict[str, Any] = field(default_factory=dict)


_UNDER_THE_LIGHT, _RIM = Color([1 / (1 + channel) for channel in AMBIENT]), Color(0.3)
_grey = lru_cache(64)(Color)


def toon_params(smoothness: float = 0.0) -> dict[str, Any]:
    """Toon's parameters for an ordinary material. Under the default light its lit side has the
    paint's own colours, and only a surface of well over middling smoothness shines."""
    gloss = min(max(smoothness, 0.0), 1.0)
    return {
        "color": _UNDER_THE_LIGHT,
        "specular_color": _grey(2 * gloss - 1.1) if gloss > 0.55 else BLACK,
        "glossiness": 8 + 24 * gloss,
        "rim_color": _RIM,
        "rim_amount": 0.75,
    }


@dataclass(eq=False, slots=True)
class Shape:
    """A Mesh to be. `arrays` are its keyword arguments with a row for each vertex. The Mesh
    may keep them without a copy."""

    faces: Array
    arrays: dict[str, Array]
    crease: float = 40.0

    def compacted(self) -> Shape:
        """Without the vertices that no face uses, which belong to other shapes."""
        ((faces, arrays),) = _toonshade.compacted(self.faces, self.arrays, [len(self.faces)])
        return Shape(faces, arrays, self.crease)


Piece = tuple[str, Shape, Finish, Matrix]
"""A Part to be: its name, shape, finish and transform."""


class Content(NamedTuple):
    """`turn` is the right-angled rotation that stands the model up and faces it to +Z."""

    pieces: list[Piece]
    turn: Matrix = IDENTITY


def srgb_colors(fractions: Array) -> Array:
    """sRGB numbers from 0 to 1 as vertex colours, which are then right in either colour space."""
    return np.array(np.fmin(np.fmax(fractions, 0.0), 1.0) * 65535.0 + 0.5, np.uint16)


def top_down(uv: Array) -> Array:
    """UVs that count v from the bottom of a texture, as ours."""
    flipped = uv.astype(np.float32)
    flipped[:, 1] = 1 - uv[:, 1]
    return flipped


def top_down_transform(rows: Any) -> tuple[tuple[float, ...], ...]:
    """The same for a Texture's transform."""
    (a, b, c), (d, e, f) = rows
    return (a, 0 - b, b + c), (0 - d, e, 1 - e - f)
