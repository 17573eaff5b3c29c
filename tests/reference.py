"""Every term and look in float64 NumPy, written from the formulas and sharing no code with the
package. Vectors and colours are (..., 3), and scalars are (...)."""

import colorsys
from types import SimpleNamespace

import numpy as np


def floats(x):
    return np.asarray(x, np.float64)


def column(x):
    return floats(x)[..., None]


def saturate(x):
    return np.clip(floats(x), 0, 1)


def frac(x):
    return x - np.floor(x)


def step(edge, x):
    return floats(floats(x) >= edge)


def lerp(a, b, t):
    return floats(a) + (floats(b) - a) * t


def smoothstep(low, high, x):
    width = floats(high) - low
    t = saturate((floats(x) - low) / np.where(width == 0, 1, width))
    return np.where(width == 0, step(low, x), t * t * (3 - 2 * t))


def power(x, y):
    return np.maximum(floats(x), 0) ** floats(y)


def dot(a, b):
    return (floats(a) * floats(b)).sum(-1)


def length(v):
    return np.sqrt(dot(v, v))


def cross(a, b):
    return np.cross(floats(a), floats(b))


def normalize(v):
    size = column(length(v))
    return floats(v) / np.where(size == 0, 1, size)


def reflect(incident, normal):
    return incident - 2 * column(dot(incident, normalize(normal))) * normalize(normal)


def srgb_to_linear(x):
    x = floats(x)
    return np.where(x <= 0.04045, x / 12.92, power((x + 0.055) / 1.055, 2.4))


def linear_to_srgb(x):
    x = floats(x)
    return np.where(x <= 0.0031308, x * 12.92, 1.055 * power(x, 1 / 2.4) - 0.055)


def hsv_to_rgb(hsv):
    h, s, v = np.split(floats(hsv), 3, axis=-1)
    return v * lerp(1, saturate(abs(6 * frac(h + np.array([1, 2 / 3, 1 / 3])) - 3) - 1), s)


def rgb_to_hsv(rgb):
    return np.apply_along_axis(lambda pixel: colorsys.rgb_to_hsv(*pixel), -1, floats(rgb))


def ndotl(normal, light):
    return dot(normalize(normal), normalize(light))


def ndotv(normal, view):
    return ndotl(normal, view)


def half_vector(light, view):
    return normalize(normalize(light) + normalize(view))


def ndoth(normal, light, view):
    return dot(normalize(normal), half_vector(light, view))


def rdotv(normal, light, view):
    reflected = 2 * column(ndotl(normal, light)) * normalize(normal) - normalize(light)
    return dot(reflected, normalize(view))


def phong(normal, light, view, gloss):
    return power(saturate(rdotv(normal, light, view)), gloss)


def blinn_phong(normal, light, view, gloss):
    return power(saturate(ndoth(normal, light, view)), gloss)


def toon_specular(normal, light, view, glossiness, lit=1):
    return smoothstep(0.005, 0.01, power(ndoth(normal, light, view) * lit, floats(glossiness) ** 2))


def rim(normal, light, view, amount, threshold, softness=0.01):
    reach = (1 - ndotv(normal, view)) * power(ndotl(normal, light), threshold)
    return smoothstep(floats(amount) - softness, floats(amount) + softness, reach)


def _grazing(normal, view, exponent):
    return power(1 - saturate(ndotv(normal, view)), exponent)


def fresnel(normal, view, f0=0, power=5):
    return f0 + (1 - floats(f0)) * _grazing(normal, view, power)


def f0_from_ior(n1, n2):
    return ((floats(n1) - n2) / (floats(n1) + n2)) ** 2


def cel(x, amount=0, shade=0.5):
    return np.where(floats(x) + amount > 0, 1, floats(shade))


def bands(x, count):
    return np.minimum(np.floor(saturate(x) * count), count - 1) / np.maximum(count - 1, 1)


def laser(normal, view, power, bias, scale, saturation, value, hue_shift=0):
    hue = (_grazing(normal, view, power) + bias) * scale + hue_shift
    return hsv_to_rgb(np.stack(np.broadcast_arrays(hue, saturation, value), -1))


def standard(
    normal, light, view, albedo, metallic, smoothness, light_color, ambient, color_space="linear"
):
    gamma = color_space == "gamma"
    n, to_light, v = normalize(normal), normalize(light), normalize(view)
    m, s = column(metallic), column(smoothness)
    k = 0.220916301 if gamma else 0.04
    f0, b, rho = lerp(k, albedo, m), (1 - k) * (1 - m), 1 - s
    a = np.maximum(rho**2, 0.002)
    h = (to_light + v) / column(np.sqrt(np.maximum(dot(to_light + v, to_light + v), 0.001)))
    nl, nh, lh = (column(saturate(dot(*pair))) for pair in [(n, to_light), (n, h), (to_light, h)])
    nv = column(abs(dot(n, v)))
    f = 2 * rho * lh**2 - 0.5
    visibility = 0.5 / (nl * lerp(nv, 1, a) + nv * lerp(nl, 1, a) + 1e-5)
    lobe = visibility * a**2 / ((1 + nh**2 * (a**2 - 1)) ** 2 + 1e-7)
    lobe = np.sqrt(np.maximum(lobe, 1e-4)) if gamma else lobe
    r = 1 - 0.28 * a * rho if gamma else 1 / (1 + a**2)
    diffuse = nl * (1 + f * (1 - nl) ** 5) * (1 + f * (1 - nv) ** 5)
    return (
        floats(albedo) * b * (ambient + light_color * diffuse)
        + light_color * nl * lobe * lerp(f0, 1, (1 - lh) ** 5) * (f0 != 0).any(-1, keepdims=True)
        + r * ambient * lerp(f0, saturate(s + 1 - b), (1 - nv) ** 5)
    )


def surface(normal, view, light, light_color, ambient, shadow=1, albedo=1, emission=0, **others):
    """The first argument of the looks below, in the symbols of their formulas."""
    symbols = {"N": normal, "V": view, "L": light, "C": light_color, "G": ambient}
    symbols.update(w=column(shadow), A=albedo, E=emission)
    others = {"color_space": "linear", "background": 0, **others}
    return SimpleNamespace(**{name: floats(x) for name, x in symbols.items()}, **others)


def Unlit(s, color):
    return s.A * color + s.E + 0 * s.N


def _toon_accents(s, specular_color, glossiness, rim_color, rim_amount, rim_threshold):
    lit = smoothstep(0, 0.01, column(ndotl(s.N, s.L)) * s.w)
    spot = column(toon_specular(s.N, s.L, s.V, glossiness, lit[..., 0]))
    edge = column(rim(s.N, s.L, s.V, rim_amount, rim_threshold))
    return lit, spot * specular_color + edge * rim_color


def Toon(s, color, ambient_color, **accents):
    lit, extra = _toon_accents(s, **accents)
    ambient = s.G if ambient_color is None else ambient_color
    return s.A * color * (lit * s.C + ambient + extra) + s.E


def Phong(s, diffuse, specular, gloss, highlight=phong):
    body = s.A * (s.G + s.C * s.w * diffuse * column(saturate(ndotl(s.N, s.L))))
    return body + s.C * s.w * specular * column(highlight(s.N, s.L, s.V, gloss)) + s.E


def BlinnPhong(s, **params):
    return Phong(s, **params, highlight=blinn_phong)


def Cel(s, color, amount, shade, smoothness, metallic, toon=True, highlights=True):
    facing = column(ndotl(s.N, s.L))
    d = lerp(shade, 1, (facing + amount > 0) * s.w) if toon else np.maximum(facing, 0) * s.w
    lobe = power(ndoth(s.N, s.L, s.V), 800 * smoothness**4)
    spot = column(saturate(2 * smoothness * metallic * lobe)) * highlights
    return s.A * color * (s.G + s.C * d) + s.C * s.w * spot + s.E


def _standard(s, albedo, metallic, smoothness):
    return standard(s.N, s.L, s.V, albedo, metallic, smoothness, s.C * s.w, s.G, s.color_space)


def Standard(s, color, metallic, smoothness):
    return _standard(s, s.A * color, metallic, smoothness) + s.E


def Laser(s, direct_spec, metallic, smoothness, dye_shift, reflection, **tint):
    foil = [tint[name] for name in ("rim_power", "rim_bias", "rim_scale", "saturation", "value")]
    spot = column(blinn_phong(s.N, s.L, s.V, direct_spec))
    shine = power(power(laser(s.N, s.V, *foil), 2.2) + spot, 1 / 2.2)
    reflected = reflection * (shine + _standard(s, np.zeros(3), metallic, smoothness))
    dyed = blend("multiply", laser(s.N, s.V, *foil, dye_shift), s.background)
    return blend("screen", reflected, dyed)


def blend(mode, source, behind, alpha=1):
    source, behind = floats(source), floats(behind)
    return {
        "opaque": source + 0 * behind,
        "alpha": lerp(behind, source, alpha),
        "add": behind + source,
        "multiply": behind * source,
        "screen": behind + saturate(source) * saturate(1 - behind),
    }[mode]


def RampToon(s, ramp, **accents):
    """`ramp` is a function of an array."""
    position = (ndotl(s.N, s.L) / 2 + 0.5) * s.w[..., 0]
    return s.A * (s.C * ramp(position) + _toon_accents(s, **accents)[1]) + s.E


def matcap_uv(normal, view):
    n, v = normalize(normal), normalize(view)
    across = normalize(v[..., ::-1] * (1, 0, -1))
    return 0.5 + np.stack([dot(across, n), -dot(cross(v, across), n)], -1) * 0.495


def ramp(positions, colors, interpolation, x):
    colors = floats(colors)
    left = np.clip(np.searchsorted(positions, x, "right") - 1, 0, len(positions) - 2)
    f = column((x - positions[left]) / (positions[left + 1] - positions[left]))
    p0, p1, p2, p3 = (colors[np.clip(left + k, 0, len(colors) - 1)] for k in (-1, 0, 1, 2))
    eased = lerp(p1, p2, 3 * f**2 - 2 * f**3)
    inside = {
        "constant": p1,
        "linear": lerp(p1, p2, f),
        "ease": eased,
        "cardinal": eased + 0.71 * ((p2 - p0) * (f**3 - 2 * f**2 + f) + (p3 - p1) * (f**3 - f**2)),
        "b-spline": (
            p0 * (1 - f) ** 3
            + p1 * (3 * f**3 - 6 * f**2 + 4)
            + p2 * (-3 * f**3 + 3 * f**2 + 3 * f + 1)
            + p3 * f**3
        )
        / 6,
    }[interpolation]
    inside = np.where(column(x) < positions[0], colors[0], inside)
    return np.where(column(x) > positions[-1], colors[-1], inside)


def sample(pixels, uv, filter, wrap):
    """Level 0 of (H, W, C) floats, as OpenGL reads it. `wrap` is a pair, for u and v."""

    def index(i, side, mode):
        folded = i % (2 * side)
        mirrored = np.minimum(folded, 2 * side - 1 - folded)
        return {"repeat": i % side, "clamp": np.clip(i, 0, side - 1), "mirror": mirrored}[mode]

    def texel(x, y):
        height, width = pixels.shape[:2]
        return pixels[index(y.astype(int), height, wrap[1]), index(x.astype(int), width, wrap[0])]

    x, y = np.moveaxis(floats(uv) * pixels.shape[1::-1], -1, 0)
    if filter == "nearest":
        return texel(np.floor(x), np.floor(y))
    left, top = np.floor(x - 0.5), np.floor(y - 0.5)
    rows = [lerp(texel(left, r), texel(left + 1, r), column(frac(x - 0.5))) for r in (top, top + 1)]
    return lerp(*rows, column(frac(y - 0.5)))


def assert_close(actual, expected, tolerance):
    """Absolute up to 1, and relative above. Shapes must be equal."""
    actual, expected = floats(actual), floats(expected)
    assert actual.shape == expected.shape
    scale = np.maximum(np.nan_to_num(abs(expected), nan=1, posinf=1), 1)
    np.testing.assert_allclose(actual / scale, expected / scale, rtol=0, atol=tolerance)


def in_space(picture, color_space):
    """The numbers that were shaded, from a float picture, which is always linear."""
    rgba = np.array(picture, np.float64)
    if color_space == "gamma":
        rgba[..., :3] = linear_to_srgb(rgba[..., :3])
    return rgba
