"""Reading Unity materials: our own exports, and those of other shaders."""

import re

import numpy as np
import pytest
from test_export_source import LOOKS, PIXELS

import toonshade as ts

TILED = ts.Texture(PIXELS, transform=[(2, 0, 0.1), (0, 0.3, 0.7)], wrap="mirror", uv_set=1)


@ts.material
def own(
    s,
    tint=ts.Color("teal"),
    shift=(0.1, 0.2),
    curve=ts.Curve([(0, 0), (1, 2)]),
    style=ts.Choice("soft", "hard"),
    glow=False,
    decal=TILED,
    spare=1e-7,
):
    x = curve(s.normal.x + shift.x * shift.y) * (2 if glow else 1)
    return tint * decal(s.uv).rgb * (x if style == "soft" else x > 0.5)


def exported(look, folder, pipeline="urp"):
    return ts.export.unity(look, folder, pipeline)[-1]


@pytest.mark.parametrize(
    "look",
    [
        *LOOKS.values(),
        ts.MToon(outline_width=0.01, outline_width_texture=PIXELS, uv_mask_texture=PIXELS),
        ts.Toon().with_options(outline=ts.Outline(2, "red", width_map=TILED), alpha_cutoff=0.3),
        ts.Cel(toon=False).with_options(blend="alpha", double_sided=True, queue=3100),
        ts.Layers(ts.Cel("red", toon=False), ts.Cel("blue").with_options(blend="add")),
        ts.Matcap(PIXELS.astype(np.uint16) * 251),
        ts.RampToon(ts.Ramp([(0, 0.0), (1, 3.0)], "ease")),
        own(style="hard", glow=True, spare=5),
    ],
    ids=lambda look: look.name,
)
def test_an_export_loads_back(look, tmp_path):
    assert ts.load_material(exported(look, tmp_path), own if look.kind is own else None) == look


def test_a_float_texture_loads_back_to_16_bits(tmp_path):
    look = ts.Matcap(PIXELS / 32.0 - 1)
    pixels = ts.load_material(exported(look, tmp_path)).params["texture"].pixels
    assert abs(pixels - look.params["texture"].pixels).max() < 8 / 65535


def edit(path, **properties):
    text = path.read_text()
    for name, value in properties.items():
        text, count = re.subn(f"- {name}: .*", f"- {name}: {value}", text)
        assert count == 1
    path.write_text(text)


def test_what_was_tuned_in_unity_comes_back(tmp_path):
    path = exported(own().with_options(outline=2, alpha_cutoff=0.5), tmp_path)
    edit(path, _Tint="{r: 1, g: 0.5, b: 0, a: 1}", _Shift="{r: 3, g: 4, b: 0, a: 0}", _Glow=1)
    edit(path, _StyleMode=1, _Cull=0, _Cutoff=0.25, _OutlineWidth=5)
    path.write_text(path.read_text().replace("m_Scale: {x: 2, y: 0.3}", "m_Scale: {x: 4, y: 1}"))
    look = ts.load_material(path, own)
    assert np.allclose(look.params["decal"].transform, [(4, 0, 0.1), (0, 1, 0)])
    tuned = own(ts.srgb(1, 0.5, 0), (3, 4), style="hard", glow=True, decal=look.params["decal"])
    assert look == tuned.with_options(outline=5, alpha_cutoff=0.25, double_sided=True)


def test_a_repainted_ramp_comes_back(tmp_path):
    path = exported(ts.RampToon, tmp_path)
    ts.Image(np.array([[(255, 0, 0), (0, 0, 255)]], np.uint8)).save(tmp_path / "RampToon_Ramp.png")
    assert ts.load_material(path).params["ramp"].stops == ((0, "red"), (0.5, "blue"))


def test_an_export_that_lacks_something_says_what(tmp_path):
    path = exported(own, tmp_path)
    with pytest.raises(ts.FormatError, match="'own' is not a built-in look"):
        ts.load_material(path)
    (tmp_path / "own_Decal.png").unlink()
    with pytest.raises(ts.FormatError, match="the texture of _Decal is not under"):
        ts.load_material(path, own)


MAT = """%YAML 1.1
%TAG !u! tag:unity3d.com,2011:
--- !u!114 &-42
MonoBehaviour:
  version: 7
--- !u!21 &2100000
Material:
  m_Name: Sample
  m_Shader: {fileID: 4800000, guid: 00000000000000000000000000001e10, type: 3}
  m_SavedProperties:
    m_TexEnvs:
    - _MatCap:
        m_Texture: {fileID: 2800000, guid: 11111111111111111111111111111111, type: 3}
        m_Scale: {x: 2, y: 0.5}
        m_Offset: {x: 0, y: 0.125}
    m_Floats:
    - _Glossiness: 12
    - _RimAmount: 5e-01
    - _RimThreshold: 0.25
    m_Colors:
    - _Color: {r: 1, g: 0.5, b: 0.25, a: 1}
    - _RimColor: {r: 0.5, g: 0.5, b: 0.5, a: 1}
"""
SAMPLE = ts.Toon(
    ts.srgb(1, 0.5, 0.25), glossiness=12, rim_amount=0.5, rim_threshold=0.25, rim_color=0.5
)


def write(path, text, guid=None, settings=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    if guid:
        path.with_name(path.name + ".meta").write_text(
            f"fileFormatVersion: 2\nguid: {guid}\n{settings}"
        )
    return path


@pytest.mark.parametrize("text", [MAT, "\ufeff" + MAT.replace("\n", "\r\n"), MAT.rstrip()])
def test_another_shaders_material(text, tmp_path):
    path = write(tmp_path / "a.mat", text)
    assert ts.load_material(path) == ts.load_material(path, kind=ts.Toon) == SAMPLE


def test_the_projects_shader_says_which_colours_are_hdr_and_what_is_left_over(tmp_path):
    shader = (
        '[Gamma] [HDR]\n_Color ("A", Color) = (1,1,1,1) // [HDR]\n_RimColor("B", Color) = (1,1,1,1)'
    )
    write(tmp_path / "Assets/Shaders/a.shader", shader, "00000000000000000000000000001e10")
    look = ts.load_material(write(tmp_path / "Assets/Looks/a.mat", MAT), ts.Toon)
    assert look == ts.Toon((1.0, 0.5, 0.25), rim_color=ts.srgb(0.5, 0.5, 0.5))


def test_textures_are_found_by_guid(tmp_path):
    path = write(tmp_path / "Assets/Looks/a.mat", MAT)
    with pytest.warns(UserWarning, match="the texture of _MatCap is not under"):
        assert ts.load_material(path, ts.Matcap).params["texture"] is None
    settings = (
        "TextureImporter:\n  mipmaps: {sRGBTexture: 0}\n  textureSettings: {wrapU: 1, wrapV: -1}"
    )
    write(tmp_path / "Assets/ball.png", ts.Image(PIXELS)._repr_png_(), "1" * 32, settings)
    transform, wrap = [(2, 0, 0), (0, 0.5, 0.375)], ("clamp", "repeat")
    expected = ts.Texture(PIXELS, False, wrap=wrap, transform=transform, name="ball")
    assert ts.load_material(path, ts.Matcap).params["texture"] == expected


def test_a_variant_has_its_parents_values(tmp_path):
    variant = MAT.split("    m_TexEnvs")[0].replace(
        "m_Name: Sample", f"m_Parent: {{guid: {'2' * 32}}}"
    )
    variant += "    m_TexEnvs: []\n    m_Floats:\n    - _Glossiness: 3\n    m_Colors: []\n"
    path = write(tmp_path / "variant.mat", variant)
    with pytest.raises(ts.FormatError, match="is a variant of 2222"):
        ts.load_material(path)
    write(tmp_path / "parent.mat", MAT, "2" * 32)
    assert ts.load_material(path) == SAMPLE.replace(glossiness=3)


@pytest.mark.parametrize(
    ("text", "kind", "message"),
    [
        ("", None, "one Unity material, but has none"),
        (b"\0\0\x01\x16UnityFS\xff", None, "Force Text"),
        ("newmtl: [", None, "not valid YAML"),
        (MAT.split("    m_Colors")[0], None, "m_Colors must be a list"),
        (MAT.replace(": 12", ": 1,2"), None, "_Glossiness must be a finite number"),
        (MAT.replace("g: 0.5, b: 0.25", "g: 0,5, b: 0,25"), None, "_Color must have r, g, b, a"),
        (MAT.replace("_RimAmount", "_Glossiness"), None, "_Glossiness is given twice"),
        (MAT.replace("    m_Floats", "<<<<<<< HEAD\n    m_Floats"), None, "conflict at line 16"),
        (MAT.replace("_RimThreshold", "_Other"), None, "give the look, as in kind="),
        (MAT, ts.Laser, "none of its properties is a parameter of ts.Laser"),
        (MAT, ts.MToon, "no MToon properties"),
    ],
    ids=range(11),
)
def test_a_bad_file_is_named_with_its_cause(text, kind, message, tmp_path):
    with pytest.raises(ts.FormatError, match=rf"bad\.mat.*{message}"):
        ts.load_material(write(tmp_path / "bad.mat", text), kind)


def test_real_toon_materials(shared):
    look = ts.load_material(shared / "models/unity_mat/ToonGlossy.mat", kind=ts.Toon)
    color = ts.srgb(0.764151, 0.48840743, 0.378471)
    assert look == ts.Toon(color, 0.4, 4.2870936, 15, 2.0, 0.569, 0.1)
    cornflower = ts.load_material(shared / "models/unity_mat/ToonCornflower.mat")
    assert cornflower.params["specular_color"] == ts.Color(0.9)


def test_real_mtoon_materials(shared):
    old = ts.load_material(shared / "models/unity_mat/MToon0_Toon.mat").params
    assert (old["shading_toony"], old["shading_shift"], old["outline_width"]) == (0.875, -0.625, 0)
    assert old["color"] == ts.srgb(1, 0.93995947, 0.45588237)
    assert old["shade_color"] == ts.srgb(1, 0.5147059, 0.80588233)
    with pytest.warns(UserWarning, match="_ShadeTex|_OutlineWidthTex"):
        new = ts.load_material(shared / "models/unity_mat/MToon10_seed_san_hair.mat")
    assert (new.params["shading_toony"], new.params["shading_shift"]) == (0.95, -0.05)
    assert new.options.outline == ts.Outline(0.0005, None, "world", channel="g")
