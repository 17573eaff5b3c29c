"""Textures and ramps as PNG files, with their import settings."""

from __future__ import annotations

import io
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from toonshade.terms.color import linear_to_srgb, srgb_to_linear
from toonshade.values.ramp import Ramp
from toonshade.values.texture import FILTERS, WRAPS, Texture

RAMP_WIDTH = 2048
_MOST_EDGES = 32
_LEVEL = 1 / 255
_AUTOMATIC, _RGBA32, _RGBA64 = -1, 4, 74  # TextureImporterFormat


def value_range(name: str, texture: Texture) -> tuple[float, float]:
    """What the lowest and the highest level of the texture's file stand for."""
    pixels = texture.pixels
    if pixels.dtype.kind == "u":
        return 0.0, 1.0
    if not np.isfinite(pixels).all():
        raise ValueError(f"the texture {name} cannot be exported: it has NaN or infinite pixels")
    return min(float(pixels.min()), 0.0), max(float(pixels.max()), 1.0)


def png_of(texture: Texture, span: tuple[float, float]) -> bytes:
    """Floats become 16-bit levels across `span`."""
    import PIL.Image
    import png

    pixels, stream = texture.pixels, io.BytesIO()
    if pixels.dtype.kind == "f":
        pixels = np.round((pixels - span[0]) * (65535 / (span[1] - span[0]))).astype(np.uint16)
    if pixels.dtype == np.uint8:
        PIL.Image.fromarray(pixels).save(stream, "PNG", compress_level=2)
    else:  # Pillow writes no 16-bit colour
        height, width = pixels.shape[:2]
        writer = png.Writer(width, height, greyscale=False, alpha=True, bitdepth=16, compression=2)
        writer.write_packed(stream, (row.astype(">u2").tobytes() for row in pixels))
    return stream.getvalue()


def texture_importer(texture: Texture, normal_map: bool) -> list[str]:
    """Settings under which Unity neither resizes nor compresses it, and samples it as we do."""
    srgb = texture.srgb and texture.pixels.dtype.kind == "u"
    size = max(1 << (max(texture.pixels.shape[:2]) - 1).bit_length(), 2048)
    deep = texture.pixels.dtype != np.uint8 and not normal_map
    layout = (_RGBA32 if srgb else _RGBA64) if deep else _AUTOMATIC  # only 8 bits can be sRGB
    return f"""TextureImporter:
  externalObjects: {{}}
  serializedVersion: 11
  mipmaps:
    mipMapMode: 0
    enableMipMap: {texture.filter == "mipmap":d}
    sRGBTexture: {srgb:d}
    linearTexture: 0
  isReadable: 0
  maxTextureSize: {size}
  textureSettings:
    serializedVersion: 2
    filterMode: {FILTERS.index(texture.filter)}
    aniso: 1
    mipBias: 0
    wrapU: {WRAPS.index(texture.wrap[0])}
    wrapV: {WRAPS.index(texture.wrap[1])}
    wrapW: {WRAPS.index(texture.wrap[0])}
  nPOTScale: 0
  alphaUsage: 1
  alphaIsTransparency: 0
  textureType: {normal_map:d}
  textureShape: 1
  platformSettings:
  - serializedVersion: 3
    buildTarget: DefaultTexturePlatform
    maxTextureSize: {size}
    resizeAlgorithm: 0
    textureFormat: {layout}
    textureCompression: 0
    compressionQuality: 50
    crunchedCompression: 0
    overridden: 0""".split("\n")


class RampPicture(NamedTuple):
    """A ramp from 0 to 1 as a strip that an artist can repaint. Each of `edges` is a hard edge's
    position, and the centres of the texels on either side, between which nothing is filtered."""

    texture: Texture
    edges: list[tuple[float, float, float]]


def ramp_picture(ramp: Ramp) -> RampPicture | None:
    """None if no picture comes within a level of the ramp, in Linear and in Gamma projects."""
    centres = np.linspace(0, 1, RAMP_WIDTH, dtype=np.float32)
    stops = np.unique(np.array([position for position, _ in ramp.stops], np.float32))
    before = stops - np.maximum(abs(stops) * np.float32(2e-7), np.float32(1e-30))
    jumps = stops[abs(ramp(stops) - ramp(before)).max(axis=1) > _LEVEL / 8]
    if len(jumps) > _MOST_EDGES or not np.all((jumps > 0) & (jumps <= 1)):
        return None
    after = np.searchsorted(centres, jumps)
    edges = list(
        zip(jumps.tolist(), centres[after - 1].tolist(), centres[after].tolist(), strict=True)
    )
    xs = np.r_[np.linspace(0, 1, 2 * RAMP_WIDTH - 1, dtype=np.float32), stops, before]
    moved = xs
    for edge, left, right in edges:
        moved = np.where(xs < edge, np.minimum(moved, left), np.maximum(moved, right))

    def filtered(texels: NDArray[Any]) -> NDArray[Any]:
        return np.stack([np.interp(moved, centres, channel) for channel in texels.T], axis=1)

    for srgb in (True, False):
        encode, decode = (linear_to_srgb, srgb_to_linear) if srgb else (np.asarray, np.asarray)
        row = np.round(np.clip(encode(ramp(centres)), 0, 1) * 255).astype(np.uint8)
        in_linear = encode(filtered(decode(row / 255))) - encode(ramp(xs))
        in_gamma = filtered(row / 255) - ramp(xs, color_space="gamma")
        if max(abs(in_linear).max(), abs(in_gamma).max()) <= _LEVEL:
            pixels = np.tile(row, (8, 1, 1))
            return RampPicture(Texture(pixels, srgb, filter="bilinear", wrap="clamp"), edges)
    return None
