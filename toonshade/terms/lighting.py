"""The lighting terms. N, L and V are the unit normal, light and view, and H = unit(L + V)."""

from __future__ import annotations

from typing import Any

import numpy as np

from toonshade.core.graph import apply
from toonshade.core.term import Direction, Fraction, Number, Rgb, term
from toonshade.terms.basic import dot, lerp, saturate, smoothstep


@term
def ndotl(normal: Direction, light: Direction) -> Any:
    """N.L, from -1 to 1."""
    return apply("cosine", normal, light)


@term
def ndotv(normal: Direction, view: Direction) -> Any:
    """N.V, from -1 to 1."""
    return apply("cosine", normal, view)


@term
def half_vector(light: Direction, view: Direction) -> Any:
    """H, which is zero where L = -V."""
    return apply("half_vector", light, view)


@term
def ndoth(normal: Direction, light: Direction, view: Direction) -> Any:
    """N.H, from -1 to 1."""
    return apply("ndoth", normal, light, view)


@term
def rdotv(normal: Direction, light: Direction, view: Direction) -> Any:
    """R.V, where R = 2(N.L)N - L is the reflected light."""
    return np.clip(2 * ndotl(normal, light) * ndotv(normal, view) - dot(light, view), -1, 1)


@term
def phong(normal: Direction, light: Direction, view: Direction, gloss: Number) -> Any:
    """Phong's highlight (1975): pow(R.V, gloss)."""
    return apply("specular", rdotv(normal, light, view), gloss)


@term
def blinn_phong(normal: Direction, light: Direction, view: Direction, gloss: Number) -> Any:
    """Blinn's highlight (1977): pow(N.H, gloss)."""
    return apply("specular", ndoth(normal, light, view), gloss)


@term
def toon_specular(
    normal: Direction, light: Direction, view: Direction, glossiness: Number, lit: Fraction = 1.0
) -> Any:
    """A hard-edged highlight: smoothstep(0.005, 0.01, pow(N.H * lit, glossiness ** 2))."""
    return apply("highlight", normal, light, view, lit, glossiness * glossiness)


@term
def rim(
    normal: Direction,
    light: Direction,
    view: Direction,
    amount: Fraction,
    threshold: Fraction,
    softness: Fraction = 0.01,
) -> Any:
    """A rim on the lit side: 1 where (1 - N.V) * pow(N.L, threshold) passes `amount`."""
    cosines = ndotl(normal, light), ndotv(normal, view)
    return apply("rim", *cosines, threshold, amount - softness, amount + softness)


@term
def fresnel(normal: Direction, view: Direction, f0: Fraction = 0.0, power: Number = 5.0) -> Any:
    """Schlick 1994: f0 + (1 - f0) * pow(1 - N.V, power). Pass H as N for the microfacet form."""
    return apply("fresnel", ndotv(normal, view), f0, power)


@term
def f0_from_ior(n1: Number, n2: Number = 1.0) -> Any:
    """The reflectance, head on, between two indices of refraction."""
    return ((n1 - n2) / np.where(n1 + n2 == 0, 1, n1 + n2)) ** 2


@term
def laser(
    normal: Direction,
    view: Direction,
    power: Number,
    bias: Fraction,
    scale: Number,
    saturation: Fraction,
    value: Fraction,
) -> Any:
    """The RGB of holographic foil, whose hue is (pow(1 - N.V, power) + bias) * scale."""
    return apply("laser", ndotv(normal, view), power, bias, scale, saturation, value)


@term
def cel(x: Fraction, amount: Fraction = 0.0, shade: Fraction = 0.5) -> Any:
    """1 where x + amount > 0, else `shade`."""
    return np.where(x + amount > 0, 1, shade)


@term
def bands(x: Fraction, count: Number, softness: Fraction = 0.0) -> Any:
    """x in [0, 1] cut into `count` equal bands, valued 0 to 1.

    `softness` is the width of the blend around each edge, as a fraction of a band.
    """
    last = np.maximum(np.floor(count) - 1, 0)
    position = saturate(x) * (last + 1)
    edge = np.round(position)
    half = 0.5 * saturate(softness)
    level = edge - 1 + smoothstep(-half, half, position - edge)
    return np.clip(level, 0, last) / np.maximum(last, 1)


def add_tinted(base: Any, color: Any, amount: Any) -> Any:
    """base + color * amount. While a uniform `color` is black, `amount` is not even computed."""
    return np.where(dot(color, color) == 0, base, base + color * amount)


def _schlick(cosine: Any) -> Any:
    return apply("fresnel", cosine, 0, 5)


@term
def standard(
    normal: Direction,
    light: Direction,
    view: Direction,
    albedo: Rgb,
    metallic: Fraction,
    smoothness: Fraction,
    light_color: Rgb,
    ambient: Rgb,
    *,
    color_space: str = "linear",
) -> Any:
    """The RGB of Unity's built-in BRDF, with the ambient also standing in for the surroundings.

    Burley's diffuse (2012), and GGX (Walter et al. 2007) with Heitz's joint masking (2014).
    """
    gamma = color_space == "gamma"
    dielectric = 0.220916301 if gamma else 0.04
    f0 = lerp(dielectric, albedo, metallic)
    diffusion = (1 - dielectric) * (1 - metallic)
    roughness = 1 - smoothness
    a = np.maximum(roughness**2, 0.002)  # a perfect mirror would have no highlight at all

    nl, nv = saturate(ndotl(normal, light)), abs(ndotv(normal, view))
    between = light + view
    square = dot(between, between)
    divisor = np.maximum(square, 0.001)  # H is between / sqrt(divisor), and fades as L nears -V
    lh = saturate(dot(light, between) / np.sqrt(divisor))
    # 1 + nh^2 (a^2 - 1), from H's parts along and across N, keeps its digits in a tight highlight.
    along = np.maximum(dot(normal, between), 0)
    across = between + -along * normal
    spread = (dot(across, across) + (divisor - square) + along * along * a**2) / divisor

    retro = 2 * roughness * lh**2 - 0.5
    diffuse = nl * (1 + retro * _schlick(nl)) * (1 + retro * _schlick(nv))
    masking = nl * lerp(nv, 1, a) + (nv * lerp(nl, 1, a) + 1e-5)
    lobe = 0.5 * a**2 / (masking * (spread**2 + 1e-7))
    if gamma:
        lobe = np.sqrt(np.maximum(lobe, 1e-4))
    reflects = (f0.r != 0) | (f0.g != 0) | (f0.b != 0)
    blur = 1 - 0.28 * a * roughness if gamma else 1 / (1 + a**2)
    grazing = saturate(smoothness + 1 - diffusion)
    reflected = light_color * reflects * (nl * lobe * lerp(f0, 1, _schlick(lh)))
    reflected += blur * ambient * lerp(f0, grazing, _schlick(nv))
    return add_tinted(reflected, albedo * diffusion, ambient + light_color * diffuse)
