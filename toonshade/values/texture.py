"""A picture that a look samples."""

from __future__ import annotations

import copy
import os
import threading
from collections.abc import Hashable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from toonshade import _toonshade
from toonshade.core.arguments import real_array
from toonshade.core.color import refuse_ambiguous
from toonshade.core.errors import choice, flag, numbers_of, suggest, whole
from toonshade.core.graph import Value, as_value, node, parameter_node
from toonshade.values.image_files import check_shape, read_image, with_alpha
from toonshade.values.lookup import Lookup

FILTERS = ("nearest", "bilinear", "mipmap")
WRAPS = ("repeat", "clamp", "mirror")  # in the order of ts_wrap
IDENTITY = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0))
_SETTINGS = ("srgb", "filter", "wrap", "transform", "uv_set", "name")


class _Texels:
    """RGBA pixels with room behind them for their mip levels, which are made on first use. Textures
    that differ only in how they are sampled share one."""

    def __init__(self, pixels: NDArray[Any], srgb: bool) -> None:
        height, width = pixels.shape[:2]
        self.srgb, self.levels = srgb, max(width, height).bit_length()
        count = 1 + sum(max(width >> k, 1) * max(height >> k, 1) for k in range(self.levels))
        kept = pixels.dtype.kind == "u" and pixels.itemsize <= 2
        self.storage = np.zeros((count, 4), f"u{pixels.itemsize}" if kept else np.float32)
        self.pixels = with_alpha(pixels, self.storage[: width * height].reshape(height, width, 4))
        self.pixels.flags.writeable = False
        self._mipmapped = False
        self._lowest_alpha: float | None = None
        self._lock = threading.Lock()

    def table(self, levels: int, *sampling: Any) -> tuple[Any, ...]:
        return self.storage, self.pixels.shape[1], self.pixels.shape[0], levels, *sampling

    def build_mipmaps(self) -> None:
        if not self._mipmapped:
            with self._lock:
                if not self._mipmapped:
                    _toonshade.build_mipmaps(self.table(self.levels, 0, 0, False, self.srgb))
                    self._mipmapped = True

    def lowest_alpha(self) -> float:
        if self._lowest_alpha is None:
            top = np.iinfo(self.pixels.dtype).max if self.pixels.dtype.kind == "u" else 1
            self._lowest_alpha = float(self.pixels[..., 3].min()) / top
        return self._lowest_alpha

    def __reduce__(self) -> tuple[Any, ...]:
        return _Texels, (self.pixels, self.srgb)


class Texture(Lookup):
    """A file or an array of pixels, which is copied. texture(uv) gives RGBA; v = 0 is the top row.

    srgb: unsigned RGB is sRGB colour. Pass False for masks, normal maps and other data. Floats are
        always taken as they are.
    filter: "nearest", "bilinear", or "mipmap", which is bilinear outside a render.
    wrap: "repeat", "clamp" or "mirror", or a pair of them for u and v.
    transform: two rows of three, which take (u, v, 1) to the point that is sampled.
    uv_set: 1 if the texture belongs on a mesh's second UV set.
    """

    argument = ("uv", 2, _toonshade.FRACTION)
    srgb: bool
    filter: str
    wrap: tuple[str, ...]
    transform: tuple[tuple[float, ...], ...]
    uv_set: int
    name: str
    path: Path | None
    """The file that the pixels came from, if any."""
    _texels: _Texels

    def __init__(
        self,
        source: Any,
        srgb: bool = True,
        *,
        filter: str = "mipmap",
        wrap: str | tuple[str, ...] = "repeat",
        transform: Any = IDENTITY,
        uv_set: int = 0,
        name: str = "",
    ) -> None:
        path = Path(source).absolute() if isinstance(source, (str, os.PathLike)) else None
        self._configure(srgb, filter, wrap, transform, uv_set, name or (path.stem if path else ""))
        if hasattr(source, "getpalette"):  # a Pillow image, whose array may hold palette indices
            source = source if source.mode in ("I;16", "F") else source.convert("RGBA")
        pixels = read_image(source) if path else real_array("a texture", source)
        check_shape("a texture", pixels)
        whole("a texture's side", max(pixels.shape[:2]), 1, _toonshade.MAX_TEXTURE_SIDE)
        refuse_ambiguous("a texture", pixels)
        if pixels.dtype.kind == "u" and pixels.itemsize > 2:
            raise TypeError(f"a texture must be uint8, uint16 or float, not {pixels.dtype}")
        vars(self).update(path=path, _texels=_Texels(pixels, self.srgb))

    def _configure(
        self, srgb: bool, filter: str, wrap: Any, transform: Any, uv_set: int, name: str
    ) -> None:
        modes = tuple(wrap) if isinstance(wrap, (tuple, list)) and len(wrap) == 2 else (wrap, wrap)
        if not hasattr(transform, "__len__") or len(transform) != 2:
            raise ValueError(f"transform must be two rows of three numbers, not {transform!r}")
        vars(self).update(
            srgb=flag("srgb", srgb),
            filter=choice("filter", filter, FILTERS),
            wrap=tuple(choice("wrap", mode, WRAPS) for mode in modes),
            transform=tuple(numbers_of("a row of transform", row, 3) for row in transform),
            uv_set=whole("uv_set", uv_set, 0, 1),
            name=str(name),
            _shaders={},
        )

    @property
    def pixels(self) -> NDArray[Any]:
        """Read-only (H, W, 4) uint8, uint16 or float32."""
        return self._texels.pixels

    @property
    def settings(self) -> dict[str, Any]:
        """The constructor's arguments, but for the source."""
        return {name: getattr(self, name) for name in _SETTINGS}

    def replace(self, **settings: Any) -> Texture:
        """The same pixels with other settings. They are copied only if `srgb` changes."""
        for name in settings.keys() - set(_SETTINGS):
            raise TypeError(f"a texture has no setting {name!r}. {suggest(name, _SETTINGS)}")
        texture = copy.copy(self)
        texture._configure(**{**self.settings, **settings})
        if texture.srgb != self.srgb:
            vars(texture)["_texels"] = _Texels(self.pixels, texture.srgb)
        return texture

    def lowest_alpha(self) -> float:
        return self._texels.lowest_alpha()

    def switch(self) -> Hashable:
        return self.transform != IDENTITY, self.uv_set

    def uniforms(self, name: str) -> dict[str, Any]:
        columns = zip(*self.transform, strict=True)
        return {name: self, **dict(zip(transform_names(name), columns, strict=True))}

    def table(self, gamma: bool, mipmapped: bool = False) -> tuple[Any, ...]:
        levels = self._texels.levels if mipmapped and self.filter == "mipmap" else 1
        if levels > 1:
            self._texels.build_mipmaps()
        wraps = [WRAPS.index(mode) for mode in self.wrap]
        return self._texels.table(levels, *wraps, self.filter == "nearest", self.srgb and not gamma)

    def _graph(self, name: str | None, x: Value, gamma: bool) -> Value:
        if self.transform != IDENTITY:
            along_u, along_v, offset = (
                [parameter_node(column, 2) for column in transform_names(name)]
                if name
                else map(as_value, zip(*self.transform, strict=True))
            )
            x = x.y * along_v + (x.x * along_u + offset)
        return node("sample", (x,), 4, name or self)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"a Texture cannot be changed: use .replace({name}=...)")

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_shaders": {}}

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Texture) or self.settings != other.settings:
            return False
        return self._texels is other._texels or (
            self.pixels.dtype == other.pixels.dtype
            and np.array_equal(self.pixels, other.pixels, equal_nan=self.pixels.dtype.kind == "f")
        )

    def __hash__(self) -> int:
        return hash((self.pixels.shape, self.name, self.transform))

    def __repr__(self) -> str:
        height, width = self.pixels.shape[:2]
        return f"<Texture {self.name!r}, {width} x {height}, {self.pixels.dtype}>"


def transform_names(name: str) -> list[str]:
    """The uniforms that hold the three columns of a texture parameter's transform."""
    return [f"{name}.along_u", f"{name}.along_v", f"{name}.offset"]


def to_texture(value: Any, srgb: bool = True) -> Texture:
    """A Texture as it is, or one made from a path or from pixels."""
    return value if isinstance(value, Texture) else Texture(value, srgb)
