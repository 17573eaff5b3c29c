"""Image files to pixels, and pixels to files."""

from __future__ import annotations

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from toonshade import _toonshade
from toonshade.core.errors import FormatError
from toonshade.values import exr
from toonshade.values.atomic import replacing
from toonshade.values.file_errors import MissingExtraError, refuse_pointer

if TYPE_CHECKING:
    import PIL.ImageFile

PathLike = str | os.PathLike[str]

_WRITTEN = ("PNG", "JPEG", "WEBP", "BMP", "GIF", "TIFF", "TGA")
_READ = (*_WRITTEN[:-1], "DDS", "PSD", "TGA")  # TGA has no signature, so it is tried last


class UnknownImageError(FormatError):
    """The bytes are of no image format that can be read."""


def read_image(path: PathLike, layer: str | None = None, prefer: str = "") -> NDArray[Any]:
    """A file's pixels as (H, W, 4) with straight alpha, at the file's own bit depth.

    Of an EXR with several layers it is `layer`, or else `prefer` if there is one of that name, or
    else the main picture.
    """
    return ImageFile(Path(path).read_bytes(), os.fspath(path)).decode(layer, prefer)


@contextmanager
def _reading(data: bytes, name: str) -> Iterator[None]:
    import PIL.Image

    refuse_pointer(data, name)
    try:
        yield
    except PIL.UnidentifiedImageError:
        raise UnknownImageError(f"{name} is not an image in a known format") from None
    except MissingExtraError as error:
        raise MissingExtraError(f"{name}: {error}") from error.__cause__
    except (PIL.Image.DecompressionBombError, PIL.Image.DecompressionBombWarning):
        limit = PIL.Image.MAX_IMAGE_PIXELS
        raise FormatError(f"{name} is past Pillow's limit of {limit:,} texels") from None
    except MemoryError:
        raise
    except Exception as error:  # on damaged data, decoders raise errors of every type
        raise FormatError(f"{name} cannot be read as an image: {error}") from None


def _open(data: bytes) -> PIL.ImageFile.ImageFile:
    import PIL.Image

    return PIL.Image.open(io.BytesIO(data), formats=_READ)


class ImageFile:
    """An image of which only the header has been read. `name` is the file's name in errors, and
    `size` is (width, height)."""

    def __init__(self, data: bytes, name: str) -> None:
        self._data, self._name = data, name
        with _reading(data, name):
            self._picture = None if data.startswith(exr.MAGIC) else _open(data)
            self.size = exr.exr_size(data) if self._picture is None else self._picture.size
            if max(self.size) > (limit := _toonshade.MAX_TEXTURE_SIDE):
                width, height = self.size
                raise ValueError(f"{width} x {height} is past the limit of {limit} a side")

    def decode(self, layer: str | None = None, prefer: str = "") -> NDArray[Any]:
        """As read_image. Two threads may not decode one ImageFile."""
        with _reading(self._data, self._name):
            if self._picture is None:
                return exr.decode_exr(self._data, layer, prefer)
            if layer is not None:
                raise ValueError(f"it has no layer {layer!r}, as it is not an EXR")
            return _pixels(self._picture, self._data)


def _pixels(picture: PIL.ImageFile.ImageFile, data: bytes) -> NDArray[Any]:
    if picture.format == "PNG" and data[24] == 16:
        return _deep_png(data, picture.info.get("transparency"))
    if picture.mode in ("I;16", "I;16B", "F"):
        return with_alpha(np.asarray(picture))
    pixels = np.asarray(picture if picture.mode == "RGBA" else picture.convert("RGBA"))
    if picture.format == "TGA" and not data[17] & 15 and not pixels[..., 3].any():
        return with_alpha(pixels[..., :3])  # its header says that the fourth byte is no alpha
    return pixels


def _deep_png(data: bytes, clear: Any) -> NDArray[np.uint16]:
    """Pillow keeps only the high byte of 16-bit colour, so its decoder is asked for each half."""

    def decode(layout: str) -> NDArray[Any]:
        with _open(data) as picture:
            picture.tile = [tile._replace(args=layout) for tile in picture.tile]
            return np.asarray(picture)

    kind = {0: "I", 2: "RGB", 4: "LA", 6: "RGBA"}[data[25]]
    if kind == "LA":
        pixels = decode("RGBA").view(">u2")
    elif kind == "I":
        pixels = decode("I;16B")[..., None]
    else:
        pixels = decode(f"{kind};16B").astype(np.uint16) << 8 | decode(f"{kind};16L")
    rgba = with_alpha(pixels)
    if clear is not None:
        rgba[(pixels == clear).all(axis=-1), 3] = 0
    return rgba


def check_shape(name: str, pixels: NDArray[Any]) -> None:
    """That it is a picture which with_alpha takes."""
    if pixels.ndim not in (2, 3) or not pixels.size or pixels.shape[2:] > (4,):
        raise ValueError(
            f"{name} must have shape (H, W), (H, W, 3) or (H, W, 4), not {pixels.shape}"
        )


def with_alpha(pixels: NDArray[Any], out: NDArray[Any] | None = None) -> NDArray[Any]:
    """Grey, grey with alpha, RGB or RGBA pixels as new RGBA ones."""
    pixels = pixels[..., None] if pixels.ndim == 2 else pixels
    if out is None:
        out = np.empty((*pixels.shape[:2], 4), pixels.dtype.newbyteorder("="))
    channels = pixels.shape[2]
    if channels == 4:
        out[...] = pixels
        return out
    opaque = np.iinfo(out.dtype).max if out.dtype.kind == "u" else 1
    for channel in range(3):
        out[..., channel] = pixels[..., channel if channels == 3 else 0]
    out[..., 3] = pixels[..., 1] if channels == 2 else opaque
    return out


def write_image(path: PathLike, rgba: NDArray[np.uint8]) -> None:
    """Saves sRGB bytes in the format of the suffix. One without alpha is laid over white."""
    import PIL.Image

    suffix = Path(path).suffix.lower()
    kind = PIL.Image.registered_extensions().get(suffix) if suffix != ".png" else "PNG"
    if kind not in _WRITTEN:
        raise ValueError(
            f"cannot save {os.fspath(path)}: use .png, .jpg, .webp, .tga, .bmp, .tif or .exr"
        )
    picture = PIL.Image.fromarray(rgba)
    if kind in ("JPEG", "BMP"):
        white = PIL.Image.new("RGBA", picture.size, "white")
        picture = PIL.Image.alpha_composite(white, picture).convert("RGB")
    options: dict[str, dict[str, Any]] = {
        "JPEG": {"quality": 95, "subsampling": 0},
        # These two take half the time of Pillow's defaults, for up to a tenth more bytes.
        "PNG": {"compress_level": 4},
        "WEBP": {"lossless": True, "exact": True, "method": 1, "quality": 25},
    }
    with replacing(path) as file:
        picture.save(file, kind, **options.get(kind, {}))
