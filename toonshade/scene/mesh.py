"""Triangles with their vertex data."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from toonshade import _toonshade
from toonshade.core.arguments import real_array
from toonshade.core.color import refuse_ambiguous
from toonshade.core.errors import number
from toonshade.materials.paint import Paint
from toonshade.scene.transforms import sin_cos
from toonshade.terms.color import srgb_to_linear
from toonshade.values.arrays import extremes
from toonshade.values.image_files import with_alpha
from toonshade.values.texture import Texture

if TYPE_CHECKING:
    from toonshade.scene.scene import Scene

MAX_TRIANGLES = _toonshade.MAX_TRIANGLES
"""In one mesh, and in one scene with its instances counted. Vertices have the same limit."""

_BARE = Paint()


class Mesh:
    """Triangles whose front faces wind counter-clockwise. It copies its arrays and never changes.

    vertices: (N, 3). faces: (M, 3) indices.
    normals: (N, 3), kept exactly. Without them, or where one is zero, normals are generated: smooth
        wherever faces meet at a position, and hard across edges sharper than `crease` degrees.
    uv, uv2: (N, 2), with v = 0 at the top of a texture.
    colors: (N, 3) or (N, 4); unsigned ones are sRGB, floats linear.
    tangents: (N, 4) as in glTF. Without them they follow from the UVs.
    texture, normal_map: a Texture, a path or pixels.
    """

    vertices: NDArray[Any]
    faces: NDArray[np.int32]
    normals: NDArray[np.float32] | None
    uv: NDArray[np.float32] | None
    uv2: NDArray[np.float32] | None
    colors: NDArray[Any] | None
    tangents: NDArray[np.float32] | None
    crease: float
    paint: Paint
    _cache: dict[Any, Any]

    def __init__(
        self,
        vertices: Any,
        faces: Any,
        normals: Any = None,
        uv: Any = None,
        colors: Any = None,
        texture: Any = None,
        *,
        normal_map: Any = None,
        uv2: Any = None,
        tangents: Any = None,
        crease: float = 40,
    ) -> None:
        points = _rows("vertices", vertices, (3,))
        count = len(points)
        painted = texture is not None or normal_map is not None
        if painted and uv is None:
            raise ValueError("a mesh with a texture or a normal map needs uv")
        vars(self).update(
            vertices=_finite(
                "vertices", points, np.float32 if points.dtype == np.float32 else float
            ),
            faces=_indices(faces, count),
            normals=_attribute("normals", normals, count, 3),
            uv=_attribute("uv", uv, count, 2),
            uv2=_attribute("uv2", uv2, count, 2),
            colors=None if colors is None else _colors(colors, count),
            tangents=_attribute("tangents", tangents, count, 4),
            crease=number("crease", crease, 0, 180),
            paint=Paint(texture=texture, normal_map=normal_map) if painted else _BARE,
            _cache={},
        )

    @property
    def texture(self) -> Texture | None:
        texture: Texture | None = self.paint.texture
        return texture

    @property
    def triangle_count(self) -> int:
        return len(self.faces)

    @property
    def bounds(self) -> NDArray[np.float64]:
        """(2, 3): the lowest and the highest corner of the box around the triangles."""
        return self.scene().bounds

    def scene(self) -> Scene:
        """A scene of this mesh alone."""
        from toonshade.scene.scene import Scene

        scene = Scene().add(self)
        scene._cache = self._cache.setdefault("scene", {})
        return scene

    def geometry(self, gamma: bool = False) -> _toonshade.Geometry:
        """The rasterizer's own copy."""
        encoded = self.colors is not None and self.colors.dtype.kind == "u"
        key = gamma and encoded
        if key not in self._cache:
            colors = self.colors
            if colors is not None and encoded:
                colors = colors / np.float32(np.iinfo(colors.dtype).max)
                if not gamma:
                    srgb_to_linear(colors[:, :3], out=colors[:, :3])
            attributes = self.normals, self.uv, self.uv2, colors, self.tangents
            crease = sin_cos(self.crease)[1]
            self._cache[key] = _toonshade.Geometry(self.vertices, self.faces, *attributes, crease)
        geometry: _toonshade.Geometry = self._cache[key]
        return geometry

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"a Mesh cannot be changed: build a new one with other {name}")

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_cache": {}}

    def __setstate__(self, state: dict[str, Any]) -> None:
        for name, value in state.items():  # out-of-band buffers may arrive unaligned
            vars(self)[name] = _frozen(value.copy()) if isinstance(value, np.ndarray) else value

    def _repr_png_(self) -> bytes:
        return self.scene()._repr_png_()

    def __repr__(self) -> str:
        return f"<Mesh of {len(self.vertices):,} vertices and {len(self.faces):,} triangles>"


def _rows(name: str, value: Any, widths: tuple[int, ...], count: int | None = None) -> NDArray[Any]:
    array = real_array(name, value)
    shape = array.shape
    if shape == (0,):
        return _rows(name, array.reshape(0, widths[0]), widths, count)
    if len(shape) != 2 or shape[1] not in widths or count not in (None, shape[0]):
        wanted = " or ".join(f"({'N' if count is None else count}, {width})" for width in widths)
        raise ValueError(f"{name} must have shape {wanted}, not {shape}")
    if shape[0] > MAX_TRIANGLES:
        raise ValueError(f"{shape[0]:,} {name} are past the limit of {MAX_TRIANGLES:,}")
    return array


def _frozen(copy: NDArray[Any]) -> NDArray[Any]:
    copy.setflags(write=False)
    return copy


def _finite(name: str, array: NDArray[Any], dtype: Any) -> NDArray[Any]:
    if array.dtype == dtype:
        copy = array.copy()
    else:
        with np.errstate(over="ignore", invalid="ignore"):
            copy = array.astype(dtype, "C")
    low, high = extremes(copy)
    if not -1e100 < low <= high < 1e100:
        row = int(np.argmin((abs(copy.astype(float)) < 1e100).all(axis=1)))
        raise ValueError(f"{name} must be finite, but {name}[{row}] is {array[row].tolist()}")
    return _frozen(copy)


def _attribute(name: str, value: Any, count: int, width: int) -> NDArray[np.float32] | None:
    if value is None:
        return None
    array = _rows(name, value, (width,), count)
    if width > 2 and array.dtype.kind == "u":
        raise TypeError(f"{name} must be signed vectors, not {array.dtype}: see ts.decode_normals")
    return _finite(name, array, np.float32)


def _colors(value: Any, count: int) -> NDArray[Any]:
    array = _rows("colors", value, (3, 4), count)
    refuse_ambiguous("colors", array)
    if array.dtype.kind == "u" and array.itemsize > 2:
        raise TypeError(f"colors must be uint8, uint16 or float, not {array.dtype}")
    rgba = with_alpha(array[None])[0]
    return _finite("colors", rgba, rgba.dtype if array.dtype.kind == "u" else np.float32)


def _indices(value: Any, count: int) -> NDArray[np.int32]:
    faces = _rows("faces", value, (3,))
    if faces.size and faces.dtype.kind not in "iu":
        raise TypeError(f"faces must hold integers, not {faces.dtype}")
    low, high = extremes(faces)
    if faces.size and (low < 0 or high >= count):
        row = int(np.argmax(((faces < 0) | (faces >= count)).any(axis=1)))
        raise ValueError(
            f"faces[{row}] is {faces[row].tolist()}: an index is out of range for {count} vertices"
        )
    return _frozen(faces.astype(np.int32, "C"))
