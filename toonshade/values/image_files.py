"""Image files to pixels, and pixels to files."""

from __future__ import annotations

import io
import os
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from toonshade import _toonshade
from toonshade.core.errors import FormatError
from toonshade.values.atomic import replacing

PathLike = str | os.PathLike[str]

_FORMATS = ("PNG", "JPEG", "WEBP", "BMP", "GIF", "TIFF", "TGA")


def read_image(path: PathLike) -> NDArray[Any]:
    """A file's pixels as (H, W, 4) with straight alpha, at the file's own bit depth."""
    return decode_image(Path(path).read_bytes(), os.fspath(path))


def decode_image(data: bytes, name: str) -> NDArray[Any]:
    """read_image for bytes. `name` is the file's name in errors."""
    import PIL.Image

    if data.startswith(b"version https://git-lfs"):
        raise FormatError(f"{name} is a Git LFS pointer, not the image: run `git lfs pull`")
    try:
        with PIL.Image.open(io.BytesIO(data), formats=_FORMATS) as picture:
            if max(picture.size) > _toonshade.MAX_TEXTURE_SIDE:
                size = " x ".join(map(str, picture.size))
                raise ValueError(
                    f"{size} is past the limit of {_toonshade.MAX_TEXTURE_SIDE} a side"
                )
            if picture.format == "PNG" and data[24] == 16:
                return _deep_png(data, picture.info.get("transparency"))
            if picture.mode in ("I;16", "I;16B", "F"):
                return with_alpha(np.asarray(picture))
            return np.asarray(picture if picture.mode == "RGBA" else picture.convert("RGBA"))
    except PIL.UnidentifiedImageError:
        raise FormatError(f"{name} is not an image in a known format") from None
    except (OSError, ValueError, SyntaxError, PIL.Image.DecompressionBombError) as error:
        raise FormatError(f"{name} cannot be read as an image: {error}") from None


def _deep_png(data: bytes, clear: Any) -> NDArray[np.uint16]:
    """Pillow keeps only the high byte of 16-bit colour, so its decoder is asked for each half."""
    import PIL.Image

    def decode(layout: str) -> NDArray[Any]:
        with PIL.Image.open(io.BytesIO(data)) as picture:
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
    if kind not in _FORMATS:
        raise ValueError(
            f"cannot save {os.fspath(path)}: use .png, .jpg, .webp, .tga, .bmp or .tif"
        )
    picture = PIL.Image.fromarray(rgba)
    if kind in ("JPEG", "BMP"):
        white = PIL.Image.new("RGBA", picture.size, "white")
        picture = PIL.Image.alpha_composite(white, picture).convert("RGB")
    options: dict[str, dict[str, Any]] = {
        "JPEG": {"quality": 95, "subsampling": 0},
        "WEBP": {"lossless": True},
    }
    with replacing(path) as file:
        picture.save(file, kind, **options.get(kind, {}))
