"""MToon's formula, and the VRM files that use it."""

import math

import numpy as np
import pytest
from model_fixtures import (
    BLUE,
    CORNERS,
    GREEN,
    QUAD,
    QUAD_UV,
    RED,
    WHITE,
    Gltf,
    areas,
    quarters,
    shot,
    write_hero_vrm,
)
from numpy.testing import assert_allclose, assert_array_equal

import toonshade as ts


def flat(*rgb):
    return np.full((2, 2, 3), rgb, np.float32)


def facing(cosines):
    return np.array([(math.sqrt(1 - x * x), 0, x) for x in cosines])


def test_the_edge():
    def edge(**params):
        look = ts.MToon(shade_color=0.0, **params)
        return look.shade(facing([-0.1, -0.001, 0.05, 0.1]), light=(0, 0, 1))[:, 0]

    assert_allclose(edge(), [0, 0.495, 0.75, 1], atol=1e-5)
    assert_array_equal(edge(shading_toony=1), [0, 0, 1, 1])


def test_the_whole_formula(everywhere):
    rng = np.random.default_rng(0)
    normal, view, light = ts.normalize(rng.normal(size=(3, 500, 3))).astype(float)
    albedo, emission, shade, shade_map, matcap, rim, rim_map, sun, ambient = rng.random((9, 3))
    shadow = rng.random(500)
    look = ts.MToon(
        color=0.8,
        shade_color=shade,
        shade_texture=flat(*shade_map),
        shading_shift=-0.2,
        shading_toony=0.6,
        shading_shift_texture=flat(0.25, 9, 9),
        shading_shift_scale=2,
        matcap_color=0.5,
        matcap_texture=flat(*matcap),
        rim_color=rim,
        rim_power=2.5,
        rim_lift=0.1,
        rim_lighting_mix=0.3,
        rim_texture=flat(*rim_map),
    )
    k = np.clip(((normal * light).sum(-1) - 0.2 + 0.5 + 0.4) / 0.8, 0, 1) * shadow
    lit, dark = albedo * 0.8, shade * shade_map
    grazing = np.clip(1.1 - (normal * view).sum(-1, keepdims=True), 0, 1) ** 2.5
    glow = (0.5 * matcap + rim * grazing) * rim_map * (0.7 + 0.3 * (sun + ambient))
    expected = sun * (dark + (lit - dark) * k[:, None]) + lit * ambient + emission + glow
    given = {"light_color": sun, "ambient": ambient, "shadow": shadow, "albedo": albedo}
    result = everywhere(lambda: look.shade(normal, view, light, emission=emission, **given))
    assert_allclose(result, expected, atol=1e-4)


def test_the_matcap_is_upright_and_finite_from_above():
    look = ts.MToon(color=0.0, matcap_texture=CORNERS)
    assert_allclose(look.shade([(-1, 1, 1), (1, 1, 1), (-1, -1, 1)]), np.eye(3), atol=1e-6)
    assert np.isfinite(look.shade(np.eye(3), view=(0, 1, 0))).all()


def mtoon_file(path, mtoon=(), **core):
    gltf = Gltf()
    gltf.texture(CORNERS)
    gltf.texture(np.full((2, 2, 3), (255, 128, 0)))
    extensions = {"KHR_materials_unlit": {}, "VRMC_materials_mtoon": dict(mtoon)}
    base = {"baseColorTexture": {"index": 0}}
    gltf.add("materials", pbrMetallicRoughness=base, extensions=extensions, **core)
    colors, normals = [(0, 0, 0)] * 4, [(0, 0, 1)] * 4
    gltf.node(mesh=gltf.mesh(material=0, TEXCOORD_0=QUAD_UV, COLOR_0=colors, NORMAL=normals))
    return ts.load(gltf.save(path / "model.vrm"))


def test_a_file_shows_its_lit_and_shade_colours_exactly(tmp_path):
    shade = {"shadeColorFactor": [0.2159, 1, 1], "shadeMultiplyTexture": {"index": 1}}
    scene = mtoon_file(tmp_path, shade)
    assert scene.parts[0].material.kind is ts.MToon
    assert quarters(scene, None) == [RED, GREEN, BLUE, WHITE]
    for look in (None, ts.MToon):
        assert quarters(scene, look, light=(0, 0, -1)) == [(128, 128, 0)] * 4
    assert quarters(mtoon_file(tmp_path), None, light=(0, 0, -1)) == [WHITE] * 4


@pytest.mark.parametrize(
    ("mtoon", "expected"),
    [
        ({"uvAnimationScrollXSpeedFactor": 0.25}, [GREEN, RED, WHITE, BLUE]),
        ({"uvAnimationScrollYSpeedFactor": 0.125}, None),
        ({"uvAnimationRotationSpeedFactor": math.pi / 4}, [BLUE, RED, WHITE, GREEN]),
        (
            {"uvAnimationScrollXSpeedFactor": 0.25, "uvAnimationMaskTexture": {"index": 1}},
            [RED, GREEN, BLUE, WHITE],
        ),
    ],
)
def test_uv_animation_moves_the_paint_and_the_shade(tmp_path, mtoon, expected):
    scene = mtoon_file(tmp_path, {**mtoon, "shadeMultiplyTexture": {"index": 0}})
    for light in ((0, 0, 1), (0, 0, -1)):
        if expected:
            assert quarters(scene, None, time=2, light=light) == expected
        else:
            still, moved = (shot(scene, time=time, light=light, samples=1) for time in (0, 2))
            assert_array_equal(moved, np.roll(still, -8, axis=0))


@pytest.mark.parametrize(
    ("mtoon", "order", "writes"),
    [
        ({"renderQueueOffsetNumber": -3}, 2997, False),
        ({"renderQueueOffsetNumber": 4, "transparentWithZWrite": True}, 2505, True),
    ],
)
def test_draw_order(tmp_path, mtoon, order, writes):
    options = mtoon_file(tmp_path, mtoon, alphaMode="BLEND").parts[0].options
    assert (options.draw_order, options.writes_depth) == (order, writes)


def test_outline_settings(tmp_path):
    given = {"outlineWidthFactor": 0.01, "outlineWidthMultiplyTexture": {"index": 1}}
    assert mtoon_file(tmp_path, given).parts[0].options.outline is None
    line = mtoon_file(tmp_path, {**given, "outlineWidthMode": "screenCoordinates"})
    line = line.parts[0].options.outline
    assert (line.width, line.units, line.channel, line.width_map.srgb) == (
        0.01,
        "screen",
        "g",
        False,
    )


@pytest.mark.parametrize(("mix", "expected"), [(0, (1, 0.5, 0)), (1, (0.25, 0.125, 0))])
def test_the_outline_colour_is_traced(mix, expected):
    look = ts.MToon(
        0.25, 0.25, outline_width=0.2, outline_color=(1, 0.5, 0.0), outline_lighting_mix=mix
    )
    sphere = ts.shapes.sphere()
    scene = ts.Scene().add(sphere, look, ts.transform(scale=0.7 / sphere.bounds.max()))
    for subject in (scene, scene.with_material(ts.Toon)):
        assert_allclose(shot(subject, dtype=np.float32)[16, 3], (*expected, 1), atol=1e-5)


def legacy_file(path, *entries, exporter="", **core):
    gltf = Gltf()
    gltf.texture(CORNERS)
    for _ in entries:
        material = gltf.add("materials", **core)
        mesh = gltf.mesh(QUAD * np.float32([-1, 1, 1]), material=material, TEXCOORD_0=QUAD_UV)
        gltf.node(mesh=mesh, translation=[0, 0, -1])
    properties = [{"shader": "VRM/MToon", **entry} for entry in entries]
    gltf.json["extensions"] = {
        "VRM": {"materialProperties": properties, "exporterVersion": exporter}
    }
    return ts.load(gltf.save(path / "model.vrm"))


def test_version_0_is_turned_to_face_the_camera(tmp_path):
    scene = legacy_file(tmp_path, {"textureProperties": {"_MainTex": 0}})
    assert (areas(scene) > 0).all()
    assert_array_equal(scene.parts[0].transform, ts.transform(move=(0, 0, 1)))
    assert quarters(scene, None) == [RED, GREEN, BLUE, WHITE]


def test_version_0_is_converted(tmp_path):
    floats = {"_ShadeToony": 0.7, "_ShadeShift": -0.4, "_CullMode": 0, "_BlendMode": 1}
    floats |= {"_OutlineWidthMode": 2, "_OutlineWidth": 0.4, "_OutlineLightingMix": 0.7}
    floats |= {"_UvAnimScrollY": 2, "_UvAnimRotation": 0.5, "_Cutoff": 0.3}
    vectors = {"_Color": [0.5] * 4, "_EmissionColor": [0.5, 2, 0, 1], "_MainTex": [0.1, 0.2, 2, 3]}
    textures = {"_MainTex": 0, "_SphereAdd": 0, "_OutlineWidthTexture": 0}
    entry = {"floatProperties": floats, "vectorProperties": vectors, "textureProperties": textures}
    (part,) = legacy_file(tmp_path, entry).parts
    params, options = part.material.params, part.options
    expected = {"shading_toony": 0.79, "shading_shift": 0.19, "outline_lighting_mix": 0}
    expected |= {"uv_scroll_y": -2, "uv_rotation": math.pi, "outline_width": 0.002, "rim_power": 1}
    assert {name: params[name] for name in expected} == pytest.approx(expected)
    assert (options.double_sided, options.alpha_cutoff, part.paint.alpha) == (True, 0.3, 0.5)
    assert (options.outline.units, options.outline.channel) == ("screen", "r")
    assert_allclose(part.paint.color, [0.21404] * 3, atol=1e-5)
    assert_allclose(part.paint.emission, [0.5, 2, 0], atol=1e-5)
    assert params["shade_texture"] == part.paint.texture
    assert_allclose(part.paint.texture.transform, [(2, 0, 0.1), (0, 3, -2.2)])
    assert_array_equal(params["matcap_texture"].transform, [(1, 0, 0), (0, 1, 0)])


def test_version_0_queues_are_ranked_within_each_blend(tmp_path):
    given = [(2, 3500), (2, 2800), (3, 2900), (3, 2520), (0, 4000)]
    entries = [{"floatProperties": {"_BlendMode": m}, "renderQueue": q} for m, q in given]
    entries.append({"shader": "VRM/UnlitTransparent", "renderQueue": 3000})
    parts = legacy_file(tmp_path, *entries).parts
    assert [part.options.draw_order for part in parts] == [3000, 2998, 2502, 2501, 2000, 2999]
    assert parts[-1].material.kind is ts.Unlit


@pytest.mark.parametrize(
    ("exporter", "color", "emission"),
    [("UniVRM-0.53.0", 0.214, 0.214), ("UniVRM-0.106.0", 0.5, 0.214), ("UniVRM-0.107.0", 0.5, 0.5)],
)
def test_early_exporters_wrote_gamma_colours(tmp_path, exporter, color, emission):
    core = {"emissiveFactor": [0.5] * 3, "pbrMetallicRoughness": {"baseColorFactor": [0.5] * 4}}
    (part,) = legacy_file(
        tmp_path, {"shader": "VRM_USE_GLTFSHADER"}, exporter=exporter, **core
    ).parts
    assert (part.paint.color[0], part.paint.emission[0]) == pytest.approx(
        (color, emission), abs=1e-3
    )


def test_a_character_is_the_same_everywhere(tmp_path, everywhere):
    path = write_hero_vrm(tmp_path / "hero.vrm")
    pixels = np.asarray(everywhere(lambda: ts.render(ts.load(path), size=96)))
    assert (pixels[..., :3] == (255, 224, 200)).all(axis=-1).sum() > 50
