"""A look baked into a picture of a ball."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from toonshade.core.errors import whole
from toonshade.core.rewrite import inputs_of
from toonshade.materials.look import to_material
from toonshade.materials.shading import BACKDROP
from toonshade.terms.basic import saturate
from toonshade.values.image import MAX_SIDE, Image, pixel_type

_RADIUS = 0.99  # of the ball, as MToon and ts.Matcap read it
_SAMPLES = 3  # along each side of a pixel
_STRIP_PIXELS = 1 << 14
_FROM_THE_MESH = {"position", "uv", "uv2", "tangent", "vertex_color"}


def matcap(material: Any, size: int = 512, *, dtype: DTypeLike = np.uint8, **options: Any) -> Image:
    """The look on a ball, as an opaque square picture for Blender, ZBrush or any engine. The
    colours of the ball's edge run on to the corners, so that filtering finds no fringe.

    `options` are those of Material.shade, such as `light`, which here is relative to the camera.
    A see-through look is baked over `background`.
    """
    look, side = to_material(material), whole("size", size, 1, MAX_SIDE)
    read = inputs_of([trace.rgba for trace in look.traces()])
    if unknown := sorted(read & _FROM_THE_MESH - options.keys()):
        raise ValueError(
            f"{look.name} cannot be baked into a matcap, which knows only the normal: it reads "
            f"s.{unknown[0]}. Pass one value for all of the ball, as {unknown[0]}=..."
        )
    if look.options.blended:
        options.setdefault("background", BACKDROP)
    pixels = np.empty((side, side, 4), pixel_type(dtype))
    across = (2 * np.arange(side * _SAMPLES) + 1 - side * _SAMPLES) / (side * _SAMPLES * _RADIUS)
    across = across.astype(np.float32)
    rows, space = max(_STRIP_PIXELS // side, 1), options.get("color_space", "linear")
    for top in range(0, side, rows):
        down = across[top * _SAMPLES : (top + rows) * _SAMPLES, None]
        color = look.shade(_normals(across, -down), **options)
        if pixels.dtype == np.uint8:
            saturate(color, out=color)
        lines = sum(color[y::_SAMPLES] for y in range(1, _SAMPLES)) + color[::_SAMPLES]
        mean = np.einsum("yxsc->yxc", lines.reshape(len(lines), side, _SAMPLES, 3)) / _SAMPLES**2
        pixels[top : top + rows] = Image(mean, color_space=space, dtype=dtype)
    return Image.wrap(pixels)


def _normals(x: NDArray[Any], y: NDArray[Any]) -> NDArray[np.float32]:
    z = np.sqrt(np.maximum(1 - x * x - y * y, 0))
    return np.stack(np.broadcast_arrays(x, y, z), axis=-1, dtype=np.float32)
