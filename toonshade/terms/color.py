"""Conversions between colour spaces, and from pixels to normals."""

from __future__ import annotations

from typing import Any

import numpy as np

from toonshade.core.arguments import real_or_lazy
from toonshade.core.errors import choice
from toonshade.core.graph import apply, vector
from toonshade.core.term import Fraction, Number, Rgb, Triple, helper, is_traced, term
from toonshade.terms.basic import dot, frac, normalize


@helper
def srgb_to_linear(x: Fraction) -> Any:
    """Decodes sRGB numbers to linear light."""
    return apply("srgb_to_linear", x)


@helper
def linear_to_srgb(x: Fraction) -> Any:
    """Encodes linear light as sRGB numbers. Nothing is clipped."""
    return apply("linear_to_srgb", x)


@helper
def hsv_to_rgb(hsv: Triple) -> Any:
    """RGB from hue, saturation and value. The hue is in turns, and any hue wraps."""
    return apply("hsv_to_rgb", hsv)


@term
def rgb_to_hsv(rgb: Rgb) -> Any:
    """Hue in [0, 1), saturation and value (Smith 1978). A grey has hue 0."""
    r, g, b = rgb
    value = np.maximum(np.maximum(r, g), b)
    chroma = value - np.minimum(np.minimum(r, g), b)
    rise = np.where(value == r, g - b, np.where(value == g, b - r, r - g))
    sector = np.where(value == r, 0, np.where(value == g, 2, 4))
    hue = frac((rise / np.where(chroma == 0, 1, chroma) + sector) / 6)
    saturation = np.where(value <= 0, 0, chroma / np.where(value <= 0, 1, value))
    return vector([np.where(hue == 1, 0, hue), saturation, value])


def _times(rows: list[tuple[float, float, float]], v: Any) -> Any:
    return vector([dot(row, v) for row in rows])


@term
def linear_to_oklab(rgb: Rgb) -> Any:
    """Ottosson 2020."""
    cones = [
        (0.4122214708, 0.5363325363, 0.0514459929),
        (0.2119034982, 0.6806995451, 0.1073969566),
        (0.0883024619, 0.2817188376, 0.6299787005),
    ]
    lab = [
        (0.2104542553, 0.7936177850, -0.0040720468),
        (1.9779984951, -2.4285922050, 0.4505937099),
        (0.0259040371, 0.7827717662, -0.8086757660),
    ]
    return _times(lab, _times(cones, rgb) ** (1 / 3))


@term
def oklab_to_linear(lab: Triple) -> Any:
    """Ottosson 2020. Colours outside the gamut lose their negative part."""
    cones = [
        (1.0, 0.3963377774, 0.2158037573),
        (1.0, -0.1055613458, -0.0638541728),
        (1.0, -0.0894841775, -1.2914855480),
    ]
    rgb = [
        (4.0767416621, -3.3077115913, 0.2309699292),
        (-1.2684380046, 2.6097574011, -0.3413193965),
        (-0.0041960863, -0.7034186147, 1.7076147010),
    ]
    return np.maximum(_times(rgb, _times(cones, lab) ** 3), 0)


@helper
def _unpack_normals(pixels: Triple, green: Number) -> Any:
    return normalize((pixels * 2 - 1) * vector([1, green, 1]))


def green_sign(green: str) -> float:
    return 1.0 if choice("green", green, ("up", "down")) == "up" else -1.0


def decode_normals(pixels: Any, green: str = "up", *, out: Any = None) -> Any:
    """Unit normals from a normal map's RGB or RGBA pixels: unsigned, or floats in [0, 1].

    `green` is where the green channel points in the picture: "up" for OpenGL, Blender, Unity and
    glTF, "down" for DirectX and Unreal.
    """
    sign = green_sign(green)
    if not is_traced(pixels):
        pixels = real_or_lazy("pixels", pixels)
        if pixels.dtype.kind == "i":
            raise TypeError(f"pixels must be uint8, uint16 or floats in [0, 1], not {pixels.dtype}")
    has_alpha = (pixels.width if is_traced(pixels) else pixels.shape[-1:]) in (4, (4,))
    return _unpack_normals(pixels[..., :3] if has_alpha else pixels, sign, out=out)
