"""The built-in looks. Their default colours are near neutral, so that a model's paint shows."""

from __future__ import annotations

from typing import Any

import numpy as np

from toonshade.core.color import Color
from toonshade.materials.definition import Stack, material
from toonshade.materials.parameters import Mask, Range
from toonshade.materials.surface import Surface
from toonshade.materials.tracer import probe
from toonshade.terms import lighting
from toonshade.terms.basic import dot, length, lerp, saturate, smoothstep, vec2, vec3
from toonshade.terms.color import hsv_to_rgb
from toonshade.terms.lighting import add_tinted
from toonshade.values.ramp import Ramp
from toonshade.values.texture import Texture

_CLAY = Color("#cbcac2")  # under the default key light and ambient, just short of white


def sample_own(s: Surface, texture: Any) -> Any:
    """A texture parameter, on the UV set that it belongs to."""
    return texture(s.uv2 if texture.uv_set else s.uv)


@material
def Unlit(s: Surface, color: Any = Color(1.0)) -> Any:
    """The paint times a colour, whatever the light."""
    return s.albedo * color + s.emission


@material
def Toon(
    s: Surface,
    color: Any = _CLAY,
    ambient_color: Color | None = None,
    specular_color: Any = Color(0.8),
    glossiness: Any = Range(22, 1, 100),
    rim_color: Any = Color(1.0),
    rim_amount: Any = Range(0.68, 0, 1),
    rim_threshold: Any = Range(0.1, 0, 1),
) -> Any:
    """Two tones, with a hard highlight and a rim on the lit side.

    `ambient_color` is the light on the shaded side; left at None, it is the scene's ambient.
    """
    lit = probe("lit", smoothstep(0, 0.01, lighting.ndotl(s.normal, s.light) * s.shadow))
    spot = probe("specular", lighting.toon_specular(s.normal, s.light, s.view, glossiness, lit))
    rim = probe("rim", lighting.rim(s.normal, s.light, s.view, rim_amount, rim_threshold))
    ambient = s.ambient if ambient_color is None else ambient_color
    light = lit * s.light_color + spot * specular_color + rim * rim_color
    return s.albedo * (color * ambient + color * light) + s.emission


def _glossy(s: Surface, diffuse: Any, specular: Any, highlight: Any) -> Any:
    light = s.light_color * s.shadow
    facing = probe("diffuse", saturate(lighting.ndotl(s.normal, s.light)))
    body = s.albedo * (s.ambient + light * diffuse * facing) + s.emission
    return body + light * specular * probe("specular", highlight)


@material(ambient=(0.1, 0.11, 0.15))
def Phong(
    s: Surface,
    diffuse: Any = _CLAY,
    specular: Any = Color(0.5),
    gloss: Any = Range(20, 1, 256),
) -> Any:
    """Smooth shading, with a highlight around the reflected light."""
    return _glossy(s, diffuse, specular, lighting.phong(s.normal, s.light, s.view, gloss))


@material(ambient=Phong.ambient)
def BlinnPhong(
    s: Surface,
    diffuse: Any = _CLAY,
    specular: Any = Color(0.5),
    gloss: Any = Range(40, 1, 256),
) -> Any:
    """Smooth shading, with a highlight around the half vector."""
    return _glossy(s, diffuse, specular, lighting.blinn_phong(s.normal, s.light, s.view, gloss))


@material(ambient=Phong.ambient)
def Cel(
    s: Surface,
    color: Any = Color("#dcd6d0"),
    amount: Any = Range(-0.1, -1, 1),
    shade: Any = Range(0.3, 0, 1),
    smoothness: Any = Range(0.6, 0, 1),
    metallic: Any = Range(0.35, 0, 1),
    toon: bool = True,
    highlights: bool = True,
) -> Any:
    """One hard edge, which `amount` moves, and a soft highlight. toon=False shades smoothly."""
    ndotl = lighting.ndotl(s.normal, s.light)
    if toon:
        diffuse = lerp(shade, 1, lighting.cel(ndotl, amount, 0) * s.shadow)
    else:
        diffuse = np.maximum(ndotl, 0) * s.shadow
    light = s.ambient + s.light_color * probe("diffuse", diffuse)
    result = s.albedo * color * light + s.emission
    if highlights:
        lobe = lighting.blinn_phong(s.normal, s.light, s.view, 800 * smoothness**4)
        spot = probe("specular", saturate(2 * smoothness * metallic * lobe))
        result = result + s.light_color * s.shadow * spot
    return result


def _standard(s: Surface, albedo: Any, metallic: Any, smoothness: Any) -> Any:
    light = s.light_color * s.shadow
    return lighting.standard(
        s.normal, s.light, s.view, albedo, metallic, smoothness, light, s.ambient
    )


@material(ambient=(0.16, 0.17, 0.22))
def Standard(
    s: Surface,
    color: Any = _CLAY,
    metallic: Any = Range(0, 0, 1),
    smoothness: Any = Range(0.6, 0, 1),
) -> Any:
    """Unity's built-in physically based look."""
    return _standard(s, s.albedo * color, metallic, smoothness) + s.emission


_RIM_POWER, _RIM_BIAS, _RIM_SCALE = Range(0.8, 0, 8), Range(0.3, -1, 1), Range(1.6, 0, 8)
_SATURATION, _VALUE = Range(0.8, 0, 1), Range(0.75, 0, 1)


def _foil_hue(s: Surface, power: Any, bias: Any, scale: Any) -> Any:
    """That of the laser term, which the two layers share."""
    return (lighting.fresnel(s.normal, s.view, 0, power) + bias) * scale


@material(blend="multiply", double_sided=False, depth_write=False)
def laser_dye(
    s: Surface,
    rim_power: Any = _RIM_POWER,
    rim_bias: Any = _RIM_BIAS,
    rim_scale: Any = _RIM_SCALE,
    saturation: Any = _SATURATION,
    value: Any = _VALUE,
    dye_shift: Any = Range(0, 0, 1),
) -> Any:
    """The colour that foil gives to what is seen through it."""
    hue = _foil_hue(s, rim_power, rim_bias, rim_scale)
    return probe("dye", hsv_to_rgb(vec3(hue + dye_shift, saturation, value)))


@material(blend="screen", double_sided=False, depth_write=False)
def laser_reflection(
    s: Surface,
    rim_power: Any = _RIM_POWER,
    rim_bias: Any = _RIM_BIAS,
    rim_scale: Any = _RIM_SCALE,
    saturation: Any = _SATURATION,
    value: Any = _VALUE,
    direct_spec: Any = Range(80, 1, 256),
    metallic: Any = Range(0.3, 0, 1),
    smoothness: Any = Range(0.8, 0, 1),
    reflection: Any = Range(1, 0, 1),
) -> Any:
    """The light that foil sends back."""
    hue = _foil_hue(s, rim_power, rim_bias, rim_scale)
    tint = probe("tint", hsv_to_rgb(vec3(hue, saturation, value)))
    spot = probe("specular", lighting.blinn_phong(s.normal, s.light, s.view, direct_spec))
    near = spot > 1e-10  # a fainter spot adds under 3e-5, and powers of 0 cost next to nothing
    shine = np.where(
        near, (np.where(near, tint, 0) ** 2.2 + np.where(near, spot, 0)) ** (1 / 2.2), tint
    )
    return reflection * (shine + _standard(s, 0, metallic, smoothness))


Laser = Stack(
    "Laser",
    """Holographic foil in two see-through layers, whose hue turns with the viewing angle.

    Real foil shows opposite hues over black and white: dye_shift=0.5, with a reflection below 1.
    """,
    [*list(laser_reflection.parameters)[:-1], "dye_shift", "reflection"],
    laser_dye,
    laser_reflection,
)


@material
def RampToon(
    s: Surface,
    ramp: Any = Ramp([(0, "#6f6a94"), (0.5, "#c9a3a8"), (0.62, "#f4eee6")], "constant"),
    specular_color: Any = Color(0.0),
    glossiness: Any = Range(16, 1, 100),
    rim_color: Any = Color(0.0),
    rim_amount: Any = Range(0.68, 0, 1),
    rim_threshold: Any = Range(0.1, 0, 1),
    shift_map: Mask | None = None,
    shift: Any = Range(1, -2, 2),
) -> Any:
    """A ramp of colours from the dark side (0) to the lit side (1), with Toon's highlight and rim.

    The red of `shift_map` moves each point along the ramp by (red - 0.5) * shift.
    """
    ndotl = lighting.ndotl(s.normal, s.light)
    x = (ndotl * 0.5 + 0.5) * s.shadow
    if shift_map is not None:
        x = x + (sample_own(s, shift_map).r - 0.5) * shift
    light = s.light_color * np.maximum(ramp(probe("ramp_position", x)), 0)
    lit = smoothstep(0, 0.01, ndotl * s.shadow)
    spot = lighting.toon_specular(s.normal, s.light, s.view, glossiness, lit)
    rim = lighting.rim(s.normal, s.light, s.view, rim_amount, rim_threshold)
    return (
        s.albedo * add_tinted(add_tinted(light, specular_color, spot), rim_color, rim) + s.emission
    )


def matcap_uv(s: Surface) -> Any:
    """Where the normal points in a picture of a ball, seen along the view and upright."""
    across = length(s.view.xz)
    # Straight above or below, the limit of a camera that arrives from +Z.
    x = np.where(across < 1e-6, vec2(1, 0), vec2(s.view.z, -s.view.x) / np.maximum(across, 1e-6))
    up = vec3(s.view.y * x.y, across, -s.view.y * x.x)
    return vec2(dot(x, s.normal.xz), dot(up, s.normal)) * (0.495, -0.495) + 0.5


@material
def Matcap(s: Surface, texture: Texture | None = None, color: Any = Color(1.0)) -> Any:
    """The colours of a painted or baked ball, whatever the light. Without a texture, grey clay."""
    uv = matcap_uv(s)
    if texture is None:
        ball = lerp(
            (0.85, 0.8, 0.75), (0.1, 0.1, 0.14), smoothstep(0, 0.9, length(uv - (0.35, 0.3)))
        )
    else:
        ball = texture(uv).rgb
    return s.albedo * color * ball + s.emission
