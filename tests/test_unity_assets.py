"""The files of a Unity export: their settings, their GUIDs, and whose they are."""

import re

import numpy as np
import pytest
from model_fixtures import write_hero_vrm
from test_export_source import PIXELS
from unity_player import Material, read_yaml

import toonshade as ts


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def guids(folder):
    return {x.name: re.search("guid: (.{32})\n", x.read_text())[1] for x in folder.glob("*.meta")}


def test_properties_and_values(tmp_path):
    look = ts.Toon("#ff8000", rim_color=(2.0, 1.0, 0.5), glossiness=150, rim_amount=1e-5)
    paths = ts.export.unity(look, tmp_path / "Assets" / "New")
    assert [path.name for path in paths] == ["Toon.shader", "Toon.mat"]
    material = Material(paths[1])
    assert material.properties["_Color"] == '_Color ("Color", Color)'
    assert material.properties["_RimColor"] == '[HDR] _RimColor ("Rim Color", Color)'
    assert material.properties["_Glossiness"] == '_Glossiness ("Glossiness", Range(1, 150))'
    assert '"Rim Amount", Range(0, 1)) = 0.00001\n' in material.text
    assert material.saved("m_Colors")["_Color"] == {"r": 1, "g": 128 / 255, "b": 0, "a": 1}
    assert material.saved("m_Floats")["_RimAmount"] == 1e-5


def test_import_settings(tmp_path):
    mask = ts.Texture(
        np.zeros((3, 5000), np.uint8), False, filter="nearest", wrap=("mirror", "clamp")
    )
    ts.export.unity(ts.RampToon(shift_map=mask), tmp_path)
    ts.export.unity(ts.Matcap(PIXELS), tmp_path)

    def settings(name):
        importer = read_yaml(tmp_path / f"{name}.png.meta")["TextureImporter"]
        (platform,) = importer["platformSettings"]
        assert platform["textureCompression"] == importer["nPOTScale"] == 0
        found = importer["mipmaps"] | importer["textureSettings"] | platform
        keys = "sRGBTexture", "enableMipMap", "filterMode", "wrapU", "wrapV", "maxTextureSize"
        return [found[key] for key in keys]

    assert settings("RampToon_Ramp") == [1, 0, 1, 1, 1, 2048]
    assert settings("RampToon_ShiftMap") == [0, 0, 0, 2, 1, 8192]
    assert settings("Matcap_Texture") == [1, 1, 2, 0, 0, 2048]


def test_guids_are_stable_and_unique_within_a_project(tmp_path):
    first, second, other = (tmp_path / x for x in ("a/Assets/X", "b/Assets/X", "a/Assets/Y/X"))
    for folder in (first, second, other):
        ts.export.unity(ts.RampToon, folder)
    assert contents(first) == contents(second)
    before = guids(first)
    assert len({*before.values(), *guids(other).values()}) == 6
    moved = first.rename(first.with_name("Moved"))
    look = ts.RampToon([(0, "red"), (1, "blue")], rim_amount=0.25)
    ts.export.unity(look, moved, "builtin")
    assert guids(moved) == before
    assert ts.load_material(moved / "RampToon.mat") == look


@pytest.mark.parametrize("name", ["Toon.shader", "Toon.mat", "Toon.shader.meta", "Toon.mat.meta"])
@pytest.mark.parametrize("exported_before", [False, True])
def test_anyone_elses_file_stops_the_whole_export(name, exported_before, tmp_path):
    if exported_before:
        ts.export.unity(ts.Toon, tmp_path)
    (tmp_path / name).write_text("fileFormatVersion: 2\nguid: " + "a" * 32 + "\n")
    before = contents(tmp_path)
    with pytest.raises(FileExistsError, match=name.removesuffix(".meta")):
        ts.export.unity(ts.Toon("red"), tmp_path)
    assert contents(tmp_path) == before


def test_what_unity_and_git_rewrite_is_still_ours(tmp_path):
    ts.export.unity(ts.Toon, tmp_path)
    for path in tmp_path.iterdir():
        text = path.read_bytes().replace(b"serializedVersion: 6", b"serializedVersion: 8")
        path.write_bytes(text.replace(b"\n", b"\r\n"))
    ts.export.unity(ts.Toon("red"), tmp_path)
    assert ts.load_material(tmp_path / "Toon.mat") == ts.Toon("red")


def test_paint_and_import_settings_from_unity_survive_another_export(tmp_path):
    def change(name, old, new):
        text = (tmp_path / name).read_text()
        assert old in text
        (tmp_path / name).write_text(text.replace(old, new))

    ts.export.unity(ts.RampToon, tmp_path)
    change("RampToon.mat", "m_Texture: {fileID: 0}", "m_Texture: {fileID: 86, guid: abc, type: 2}")
    change("RampToon.mat", "_BaseColor: {r: 1,", "_BaseColor: {r: 0.25,")
    change("RampToon_Ramp.png.meta", "isReadable: 0", "isReadable: 1")
    look = ts.RampToon([(0, "red"), (1, "blue")])
    for _ in range(2):
        material = Material(ts.export.unity(look, tmp_path)[-1])
    assert material.saved("m_TexEnvs")["_MainTex"]["m_Texture"] == {
        "fileID": 86,
        "guid": "abc",
        "type": 2,
    }
    assert material.saved("m_Colors")["_BaseColor"]["r"] == 0.25
    assert "isReadable: 1" in (tmp_path / "RampToon_Ramp.png.meta").read_text()
    assert ts.load_material(tmp_path / "RampToon.mat") == look


def test_a_link_is_not_followed(tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "Toon.mat").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(FileExistsError, match="is a link"):
        ts.export.unity(ts.Toon, tmp_path / "out")
    assert not (tmp_path / "elsewhere").exists()


@pytest.mark.parametrize(
    "name", ["../../up", '/a "b"\n\\c', "髪 é", "..", "CON", "髪" * 500, "ENDHLSL"]
)
def test_any_name_stays_inside_the_folder(name, tmp_path):
    look, folder = ts.Matcap(ts.Texture(PIXELS, name=name + "'")), tmp_path / "a" / "b"
    scene = ts.Scene().add(ts.shapes.cube(), look, name=name)
    for subject in (look, scene):
        paths = ts.export.unity(subject, folder, name=name)
        assert all(re.fullmatch(r"[\w-]{1,130}\.\w+", x.name) and x.stem != "CON" for x in paths)
        material = Material(paths[-1])
        assert material.data["m_Name"] == paths[-1].stem
        assert re.search(r'^Shader "toonshade/URP/[\w ]+"$', material.text, re.M)
        assert material.text.count("ENDHLSL") == len(material.passes) + 1
        assert ts.load_material(paths[-1]) == look
    assert {path.parent for path in tmp_path.rglob("*") if path.is_file()} == {folder}


def test_a_scene_shares_its_shaders_and_textures(tmp_path):
    cube, paint, scene = ts.shapes.cube(), ts.Paint(texture=PIXELS), ts.Scene()
    for name, look in [("Hair", ts.Toon("red")), ("hair", ts.Toon("blue")), ("Eye", ts.Unlit)]:
        scene.add(cube, look, name=name, paint=paint)
    paths = ts.export.unity(scene, tmp_path)
    assert [x.name for x in paths if x.suffix == ".mat"] == ["Hair.mat", "hair_2.mat", "Eye.mat"]
    assert sorted(x.suffix for x in paths if x.suffix != ".mat") == [".png", ".shader", ".shader"]
    material = Material(tmp_path / "hair_2.mat")
    file = material.files[material.saved("m_TexEnvs")["_MainTex"]["m_Texture"]["guid"]]
    assert np.array_equal(ts.Image.load(file), PIXELS)
    assert ts.load_material(tmp_path / "hair_2.mat") == ts.Toon("blue")


def test_a_new_look_keeps_a_parts_cutout(tmp_path):
    original = ts.Unlit().with_options(alpha_cutoff=0.25, double_sided=True)
    scene = ts.Scene().add(ts.shapes.cube(), original).with_material(ts.Toon)
    material = Material(ts.export.unity(scene, tmp_path)[-1])
    floats = material.saved("m_Floats")
    assert (floats["_Cutoff"], floats["_Cull"], material.data["m_CustomRenderQueue"]) == (
        0.25,
        0,
        2450,
    )


def test_a_vrm(tmp_path):
    write_hero_vrm(tmp_path / "hero.vrm")
    scene = ts.load(tmp_path / "hero.vrm")
    mats = [x for x in ts.export.unity(scene, tmp_path / "Hero") if x.suffix == ".mat"]
    assert [ts.load_material(path) for path in mats] == [part.material for part in scene.parts]


def test_a_real_vrm(shared, tmp_path):
    scene = ts.load(shared / "models/vrm/debug_robot.vrm")
    mats = [x for x in ts.export.unity(scene, tmp_path) if x.suffix == ".mat"]
    assert [ts.load_material(path) for path in mats] == [part.material for part in scene.parts]


MAPS = [ts.Texture(np.full((1, 1), k, np.uint8)) for k in range(15)]


@pytest.mark.parametrize(
    ("subject", "message"),
    [
        (ts.Laser().with_options(outline=2), "Laser needs 4 passes .* URP draws at most 3"),
        (ts.Toon().with_options(queue=-5), "queue=-5"),
        (ts.Toon(rim_color=ts.srgb(1.5, 0.0, 0.0)), "rim color is .* intensity="),
        (ts.Matcap(np.full((2, 2), np.nan)), "texture .* NaN"),
        (ts.material(lambda s: sum(x(s.uv) for x in MAPS))(), "15 textures"),
        (ts.Scene().add(ts.shapes.cube(), ts.Toon().with_options(queue=9000), name="Hat"), "'Hat'"),
        (ts.Scene(), "no parts"),
    ],
    ids=range(7),
)
def test_what_cannot_be_exported_is_named(subject, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        ts.export.unity(subject, tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_bad_arguments(tmp_path):
    with pytest.raises(ValueError, match="pipeline must be one of 'urp', 'builtin'"):
        ts.export.unity(ts.Toon, tmp_path, "hdrp")
    with pytest.raises(TypeError, match="folder must be a path"):
        ts.export.unity(ts.Toon, None)
