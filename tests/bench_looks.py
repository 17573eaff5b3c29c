"""Looks of a user's own, for the tests of the notebook tools, saved looks and the command line."""

import numpy as np

import toonshade as ts


@ts.material
def two_tone(s, shade=ts.Color("#b0607a"), edge=ts.Range(0.0, -1, 1)):
    lit = ts.probe("lit", ts.smoothstep(edge - 0.02, edge + 0.02, ts.ndotl(s.normal, s.light)))
    return s.albedo * ts.lerp(shade, s.light_color, lit * s.shadow)


@ts.material
def everything(
    s,
    amount=ts.Range(0.5, 0, 1),
    gain=1.0,
    tint=ts.Color("#ffd9a0"),
    offset=(0.0, 0.0),
    invert=False,
    source=ts.Choice("light", "view"),
    ramp=ts.Ramp([(0, "#302050"), (0.5, "#d06080"), (1, "#fff4e0")]),
    curve=ts.Curve([(0, 0), (1, 1)]),
    glow: ts.Color | None = None,
    picture: ts.Texture | None = None,
    extra=None,
):
    x = ts.dot(s.normal, s.light if source == "light" else s.view) * 0.5 + 0.5 + offset.x
    color = ramp(ts.probe("position", curve(1 - x if invert else x))) * gain
    color = color * ts.lerp(1, tint, amount)
    if picture is not None:
        color = color * picture(s.uv + offset).rgb
    if extra is not None:
        color = color * extra
    return color if glow is None else color + glow


def speckles(dtype=np.uint8, side=4):
    values = (np.arange(side * side * 4).reshape(side, side, 4) * 37 % 101 + 100) / 200
    return (values if dtype == np.float32 else values * np.iinfo(dtype).max).astype(dtype)


def elaborate():
    """A value of every kind that a saved look can hold."""
    ramp = [(0.1, "navy"), (0.4, (0.5, 0.25, 0.125)), (0.9, ts.srgb(1, 0.9, 0.7, intensity=1.5))]
    picture = ts.Texture(
        speckles(), wrap=("clamp", "mirror"), transform=((2, 0, 0.1), (0, 3, 0)), name="斑点"
    )
    first = everything(
        amount=1 / 3,
        offset=(0.05, 0.25),
        invert=True,
        source="view",
        ramp=ts.Ramp(ramp, "ease", "oklab"),
        curve=ts.Curve([(0, 0.1), (0.3, 0.7), (1, 1)]),
        glow=0.02,
        picture=picture,
        extra=ts.Color(0.9),
    )
    toon = ts.Toon("#404040", specular_color=1.0, glossiness=16, rim_amount=0.5)
    outline = ts.Outline(0.01, "#402030", "world", speckles(np.uint16), "g")
    return ts.Layers(
        first.with_options(outline=outline, double_sided=True),
        ts.Matcap(speckles(np.float32), 0.1).with_options(blend="add"),
        toon.with_options(blend="screen", queue=2600),
        ts.Laser(value=0.9, reflection=0.2),
    )
