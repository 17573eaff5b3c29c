"""A finished picture."""

from __future__ import annotations

import io
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from toonshade import _toonshade
from toonshade.core.arguments import real_array, run_converted
from toonshade.core.color import refuse_ambiguous
from toonshade.core.errors import is_gamma, whole
from toonshade.core.graph import vector
from toonshade.core.term import Fraction, Rgb, helper
from toonshade.terms.color import linear_to_srgb, srgb_to_linear
from toonshade.values.atomic import replacing
from toonshade.values.exr import encode_exr
from toonshade.values.image_files import PathLike, check_shape, read_image, with_alpha, write_image

if TYPE_CHECKING:
    import PIL.Image

MAX_SIDE = _toonshade.MAX_SIDE


def picture_size(size: Any) -> tuple[int, int]:
    """(width, height) from a side or a pair."""
    pair = size if isinstance(size, (tuple, list, np.ndarray)) else (size, size)
    if len(pair) != 2:
        raise ValueError(f"size must be a side or (width, height), not {size!r}")
    return whole("size", pair[0], 1, MAX_SIDE), whole("size", pair[1], 1, MAX_SIDE)


def pixel_type(dtype: DTypeLike) -> np.dtype[Any]:
    if np.dtype(dtype) not in (np.uint8, np.float32):
        raise ValueError(f"dtype must be np.uint8 or np.float32, not {np.dtype(dtype)}")
    return np.dtype(dtype)


def _cleared(rgb: Any, alpha: Any) -> Any:
    known = (rgb.r == rgb.r) & (rgb.g == rgb.g) & (rgb.b == rgb.b)
    return np.where(known, vector([rgb, alpha]), 0)


@helper
def _as_floats(pixels: Rgb, alpha: Fraction, *, color_space: str = "linear") -> Any:
    return _cleared(srgb_to_linear(pixels) if color_space == "gamma" else pixels, alpha)


@helper
def _as_bytes(pixels: Rgb, alpha: Fraction, *, color_space: str = "linear") -> Any:
    return _cleared(pixels if color_space == "gamma" else linear_to_srgb(pixels), alpha)


class Image:
    """A picture that shows itself in a notebook.

    `pixels` is (H, W), (H, W, 3) or (H, W, 4). Unsigned pixels are sRGB. Floats are linear light,
    or sRGB numbers with color_space="gamma", and NaN is clear. np.asarray(image) is (H, W, 4) with
    straight alpha: sRGB bytes or, with dtype=np.float32, unclipped linear light.
    """

    def __init__(
        self, pixels: Any, *, color_space: str = "linear", dtype: DTypeLike = np.uint8
    ) -> None:
        array = real_array("pixels", pixels)
        check_shape("pixels", array)
        refuse_ambiguous("pixels", array)
        array = np.atleast_3d(array)
        channels, gamma = array.shape[2], is_gamma(color_space) and not isinstance(pixels, Image)
        self._pixels: NDArray[Any] = np.empty((*array.shape[:2], 4), pixel_type(dtype))
        if array.dtype == self._pixels.dtype == np.uint8:
            with_alpha(array, self._pixels)
            return
        formula = _as_floats.formula
        if self._pixels.dtype == np.uint8:
            formula, gamma = _as_bytes.formula, gamma or array.dtype.kind == "u"
        values = array[..., : 3 if channels >= 3 else 1], 1.0 if channels % 2 else array[..., -1]
        shader, arguments = formula.shader(gamma), formula.arguments(gamma)
        run_converted(shader, arguments, values, self._pixels, pixels_allowed=True)

    @classmethod
    def wrap(cls, rgba: NDArray[Any]) -> Image:
        """An image around (H, W, 4) uint8 or float32 pixels, without a check or a copy."""
        image = cls.__new__(cls)
        image._pixels = rgba
        return image

    @classmethod
    def load(cls, path: PathLike, *, layer: str | None = None, dtype: Any = None) -> Image:
        """The picture in a file, or in one `layer` of an EXR. Unless `dtype` says otherwise, a
        file of floats stays float32, and any other is bytes."""
        pixels = read_image(path, layer)
        own = np.float32 if pixels.dtype.kind == "f" else np.uint8
        return cls(pixels, dtype=own if dtype is None else dtype)

    @property
    def size(self) -> tuple[int, int]:
        """(width, height)"""
        return self._pixels.shape[1], self._pixels.shape[0]

    @property
    def __array_interface__(self) -> dict[str, Any]:
        # Without strides, Pillow would ask for a buffer and not call tobytes.
        return {**self._pixels.__array_interface__, "strides": self._pixels.strides}

    def tobytes(self) -> bytes:
        return self._pixels.tobytes()

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self._pixels, dtype, copy=copy)

    def _srgb_bytes(self) -> NDArray[np.uint8]:
        return self._pixels if self._pixels.dtype == np.uint8 else Image(self)._pixels

    def to_pil(self) -> PIL.Image.Image:
        """The picture as 8-bit RGBA for Pillow."""
        import PIL.Image

        return PIL.Image.fromarray(self._srgb_bytes())

    def save(self, path: PathLike) -> None:
        """Writes the picture in the format that the suffix names. An EXR holds linear floats."""
        if Path(path).suffix.lower() != ".exr":
            return write_image(path, self._srgb_bytes())
        with replacing(path) as file:
            encode_exr(file, Image(self, dtype=np.float32)._pixels)

    def _repr_png_(self) -> bytes:
        stream = io.BytesIO()
        self.to_pil().save(stream, "PNG", compress_level=3)
        return stream.getvalue()

    def __repr__(self) -> str:
        return f"<Image {self.size[0]} x {self.size[1]}, {self._pixels.dtype}>"
