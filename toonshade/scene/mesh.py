"""Triangles with their vertex data."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from toonshade import _toonshade
from toonshade.core.arguments import real_array
from toonshade.core.color import refuse_ambiguous
from toonshade.core.errors import number
from toonshade.materials.paint import BARE, Paint
from toonshade.scene.transforms import sin_cos
from toonshade.terms.color import srgb_to_linear
from toonshade.values.texture import Texture

if TYPE_CHECKING:
    from toonshade.scene.scene import Scene

MAX_TRIANGLES = _toonshade.MAX_TRIANGLES
"""In one mesh, and in one scene with its instances counted. Vertices have the same limit."""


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
    normals: NDArray[np.float32] | None = None
    uv: NDArray[np.float32] | None = None
    uv2: NDArray[np.float32] | None = None
    colors: NDArray[Any] | None = None
    tangents: NDArray[np.float32] | None = None
    crease: float
    paint: Paint = BARE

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
        colors = None if colors is None else real_array("colors", colors)
        given = {"vertices": vertices, "normals": normals, "uv": uv, "uv2": uv2}
        given.update(colors=colors, tangents=tangents)
        own = vars(self)
        own.update(_toonshade.mesh_arrays(faces, given, real_array))
        if colors is not None:
            refuse_ambiguous("colors", colors)
        painted = texture is not None or normal_map is not None
        if painted and uv is None:
            raise ValueError("a mesh with a texture or a normal map needs uv")
        own["crease"] = number("crease", crease, 0, 180)
        if painted:
            own["paint"] = Paint(texture=texture, normal_map=normal_map)

    @cached_property
    def _cache(self) -> dict[Any, Any]:
        return {}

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


def _frozen(copy: NDArray[Any]) -> NDArray[Any]:
    copy.setflags(write=False)
    return copy
