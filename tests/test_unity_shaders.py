"""Exported Unity assets, drawn by Unity's conventions and compared with ts.render."""

import re

import numpy as np
import pytest
import reference as ref
from test_export_source import LOOKS, PIXELS, awkward_look
from unity_player import Material, play

import toonshade as ts

pipelines = pytest.mark.parametrize("pipeline", ["urp", "builtin"])

STAGE = {
    "camera": ts.Camera((1.5, 1.2, 5)),
    "light": (-0.7, 0.5, 0.4),
    "light_color": (1.0, 0.9, 0.8),
    "ambient": (0.2, 0.25, 0.3),
    "background": (0.3, 0.5, 0.2),
    "time": 0.6,
    "size": 96,
}
BALL = ts.shapes.sphere()
SMOOTH = np.stack([*np.mgrid[30:230:8j, 40:250:8j], *np.mgrid[200:90:8j, 0:255:8j]], -1)
SMOOTH = SMOOTH.astype(np.uint8)


def picture(pixels, **settings):
    return ts.Texture(pixels, **{"filter": "bilinear", **settings})


def mats(subject, folder, pipeline):
    return [x for x in ts.export.unity(subject, folder, pipeline) if x.suffix == ".mat"]


def rendered(scene, **stage):
    image = ts.render(scene, samples=1, shadows=False, dtype=np.float32, **stage)
    return ref.in_space(image, stage.get("color_space", "linear"))


def assert_same(actual, expected, tolerance=0.01, outliers=0.005):
    """The outliers are pixels on a hard edge, which two rasterizers may put on either side."""
    error = (abs(actual - expected) / np.maximum(expected, 1))[..., :3].max(axis=-1)
    assert np.ptp(expected[..., :3], axis=(0, 1)).max() > 0.1
    assert np.mean(~(error < tolerance)) <= outliers


def assert_plays_as_rendered(scene, folder, pipeline, outliers=0.005, **changes):
    stage = STAGE | changes
    played = play(scene.parts, mats(scene, folder, pipeline), **stage)
    assert_same(played, rendered(scene, **stage), outliers=outliers)


@pytest.mark.parametrize(
    ("name", "pipeline", "space"),
    [
        (name, ["urp", "builtin"][k % 2], ["linear", "linear", "gamma"][k % 3])
        for k, name in enumerate(LOOKS)
        if name not in ("shifted ramp", "full mtoon")  # mip levels are chosen differently
    ]
    + [("Laser", "builtin", "gamma"), ("Standard", "urp", "linear"), ("RampToon", "urp", "gamma")],
)
def test_built_in_looks(name, pipeline, space, tmp_path):
    scene = ts.Scene().add(ts.shapes.torus(), LOOKS[name], ts.transform(rotate=(40, 0, 20)))
    assert_plays_as_rendered(scene, tmp_path, pipeline, color_space=space)


@ts.material
def lopsided(s, decal=picture(SMOOTH, transform=[(1, 0, 0.1), (0, 0.5, 0.2)]), skew=(0.3, -0.1)):
    """Changes under any mirror, and reads every field that depends on Unity's conventions."""
    sides = ts.vec3(*(ts.dot(axis, s.normal) for axis in (s.right, s.up, s.forward)))
    twist = ts.dot(ts.cross(s.normal, s.light), s.view) + s.tangent.x
    drift = ts.dot(s.position.xy, skew) + s.uv.y + s.normal.x + s.light.x + s.view.x + s.time
    return 0.5 + 0.2 * sides + 0.1 * ts.vec3(twist, drift, 0) + 0.3 * decal(s.uv).rgb + s.ambient


def with_tangents(mesh):
    around = ts.normalize(np.cross((1e-3, 1, 0), mesh.normals))
    tangents = np.c_[around, np.ones(len(around))]
    return ts.Mesh(mesh.vertices, mesh.faces, mesh.normals, mesh.uv, tangents=tangents)


@pipelines
@pytest.mark.parametrize("scale", [(1, 0.7, 1.2), (-1, 1, 1)])
def test_a_lopsided_look_is_not_mirrored(pipeline, scale, tmp_path):
    place = ts.transform(move=(0.2, 0, 0), rotate=(10, 35, 15), scale=scale)
    scene = ts.Scene().add(with_tangents(BALL), lopsided, place)
    assert_plays_as_rendered(scene, tmp_path, pipeline)
    assert_plays_as_rendered(scene, tmp_path, pipeline, camera=ts.Camera((1, 2, 5), ortho_height=3))


@pipelines
def test_self_shadowing_leaves_a_band_past_the_terminator(pipeline, tmp_path):
    scene = ts.Scene().add(BALL, ts.Cel(amount=0.5))
    files, expected = mats(scene, tmp_path, pipeline), rendered(scene, **STAGE)
    # For a ball at the origin, Unity's own shadow is the half that is turned from the light.
    assert_same(play(scene.parts, files, **STAGE, shadow_plane=(*STAGE["light"], 0.02)), expected)
    shaded = play(scene.parts, files, **STAGE, shadow_plane=(0, 0, 0, -1))
    shade = rendered(scene.with_material(ts.Cel(amount=-1, highlights=False)), **STAGE)
    assert expected[36, 36, 0] > 1.5 * shade[36, 36, 0]
    assert np.allclose(shaded[36, 36], shade[36, 36], atol=2e-3)
    unshaded = scene.with_shadows(receive=False)
    files = mats(unshaded, tmp_path, pipeline)
    assert_same(play(scene.parts, files, **STAGE, shadow_plane=(0, 0, 0, -1)), expected)


@pipelines
@pytest.mark.parametrize("space", ["linear", "gamma"])
def test_paint_and_normal_maps(pipeline, space, tmp_path):
    bumps = ts.normalize(np.dstack([SMOOTH[..., :2] / 255 - 0.5, np.ones((8, 8))]))
    paint = ts.Paint(
        color="wheat",
        texture=picture(SMOOTH, transform=[(0.8, 0.3, 0), (-0.3, 0.8, 0.2)], wrap="clamp"),
        shade_color=(0.2, 0.3, 0.9),
        emission=ts.srgb(0.2, 0.1, 0.3, intensity=2),
        emission_texture=picture(SMOOTH / 64.0),
        normal_map=picture(np.round(bumps * 127.5 + 127.5).astype(np.uint8), srgb=False),
        normal_scale=1.5,
    )
    look = ts.MToon(shading_toony=0.2, uv_scroll_y=0.2, uv_rotation=0.3, rim_color="teal")
    scene = ts.Scene().add(with_tangents(BALL), look, paint=paint)
    assert_plays_as_rendered(scene, tmp_path, pipeline, color_space=space)


@pytest.mark.parametrize(
    "options",
    [
        *({"blend": blend} for blend in ("alpha", "add", "multiply", "screen")),
        {"alpha_cutoff": 0.5},
        {"alpha_cutoff": 0.5, "double_sided": True},
        {"per_vertex": True},
    ],
    ids=str,
)
@pipelines
def test_options(options, pipeline, tmp_path):
    look = ts.BlinnPhong(gloss=30).with_options(**options)
    ball = ts.shapes.sphere(segments=12, rings=6)
    scene = ts.Scene().add(ball, look, paint=ts.Paint(texture=picture(SMOOTH)))
    assert_plays_as_rendered(scene, tmp_path, pipeline)


@pytest.mark.parametrize(
    ("pipeline", "look"),
    [
        ("urp", ts.Toon().with_options(outline=ts.Outline(4, "red"))),
        ("builtin", ts.Toon().with_options(outline=ts.Outline(0.05, "blue", "screen"))),
        ("builtin", ts.Toon().with_options(outline=ts.Outline(0.3, 1.0, "world", SMOOTH, "g"))),
        ("urp", ts.MToon(outline_width=0.15, outline_color="orange")),
        ("builtin", ts.Laser().with_options(outline=4)),
        ("urp", ts.Unlit(0.3).with_options(outline=4, blend="add")),
    ],
)
def test_outlines(pipeline, look, tmp_path):
    assert_plays_as_rendered(ts.Scene().add(BALL, look), tmp_path, pipeline, outliers=0.01)


def test_an_inherited_outline_keeps_its_own_colour(tmp_path):
    scene = ts.Scene().add(BALL, ts.MToon("red", outline_width=0.15, outline_color="white"))
    assert_plays_as_rendered(scene.with_material(ts.Cel), tmp_path, "urp", outliers=0.01)


@pipelines
def test_shadow_casters_keep_their_cutouts(pipeline, tmp_path):
    look = ts.Unlit("black").with_options(alpha_cutoff=0.5)
    scene = ts.Scene().add(BALL, look, paint=ts.Paint(texture=picture(SMOOTH)))

    def covered(scene):
        files = mats(scene, tmp_path, pipeline)
        return play(scene.parts, files, **STAGE, only="ShadowCaster", depth=True) < 1

    assert np.mean(covered(scene) != (rendered(scene, **STAGE)[..., 0] == 0)) < 0.005
    assert covered(scene).any()
    assert not covered(scene.with_shadows(cast=False)).any()


@ts.material
def switched(s, warm=True, shape=ts.Choice("flat", "two words", "3"), tint=ts.Color("teal")):
    x = ts.ndotl(s.normal, s.light)
    x = {"flat": 0.5, "two words": ts.bands(x, 3), "3": x * x}[shape]
    return x * (tint if warm else 1) * (0.5 if s.gamma else 1)


@pytest.mark.parametrize("space", ["linear", "gamma"])
def test_switches_are_keywords_of_one_shader(space, tmp_path):
    stage, texts = STAGE | {"color_space": space}, set()
    for warm, shape in [(True, "flat"), (False, "two words"), (True, "3")]:
        scene = ts.Scene().add(BALL, switched(warm, shape))
        files = mats(scene, tmp_path, "urp")
        assert_same(play(scene.parts, files, **stage), rendered(scene, **stage))
        texts.add(Material(files[0]).text.split("SubShader")[1])
    assert len(texts) == 1
    assert Material(files[0]).keywords == ["TS_WARM", "_SHAPEMODE_N3"]
    properties = Material(files[0]).properties
    assert properties["_Warm"] == '[Toggle(TS_WARM)] _Warm ("Warm", Float)'
    assert properties["_ShapeMode"].startswith("[KeywordEnum(Flat, TwoWords, N3)]")


@pytest.mark.parametrize(
    ("ramp", "pictured"),
    [
        (ts.Ramp([(0, "navy"), (0.50003, "red"), (0.5002, "white")], "constant"), False),
        (ts.Ramp([(0, "navy"), (0.50003, "red"), (0.7, "white")], "constant"), True),
        (ts.Ramp([(0, 0.1), (0.50003, 0.3), (0.50003, (1.0, 0.0, 0.0)), (1, 0.9)]), True),
        (
            ts.Ramp([(0, "navy"), (0.50003, "teal"), (0.50003, "red"), (1, "tan")], space="oklab"),
            True,
        ),
        (ts.Ramp([(0, 0.1), (0.50003, 4.0)], "constant"), False),
    ],
)
def test_a_hard_ramp_edge_stays_at_its_stop(ramp, pictured, tmp_path):
    """The ball spans two texels of the ramp's picture."""
    look = ts.material(lambda s, ramp=ramp: ramp(0.5 + s.position.x / 2000))()
    assert any(x.suffix == ".png" for x in ts.export.unity(look, tmp_path)) == pictured
    assert_plays_as_rendered(ts.Scene().add(BALL, look), tmp_path, "urp", outliers=0.003)


@pipelines
@pytest.mark.parametrize(
    "look",
    [
        ts.Laser(),
        LOOKS["full mtoon"].replace(outline_width=0.01, outline_width_texture=PIXELS),
        ts.Cel().with_options(per_vertex=True, alpha_cutoff=0.5, outline=2),
        awkward_look(),
        ts.material(lambda s, spec_color=1.0, time=1.0, cull=1.0: spec_color * time * cull)(),
    ],
    ids=range(5),
)
def test_every_pass_compiles(look, pipeline, tmp_path):
    material = Material(mats(look, tmp_path, pipeline)[0])
    assert "ShadowCaster" in [own.mode for own in material.passes]
    for own in material.passes:
        assert all("void main()" in stage for stage in own.compile(material.keywords))
    declared = set(re.findall(r"^ +(?:float4?|Texture2D) (_\w+?)(?:_ST)?;$", material.text, re.M))
    assert declared - {"_LightPosition"} <= material.properties.keys()


@pipelines
def test_the_laser_has_three_passes(pipeline, tmp_path):
    passes = Material(mats(ts.Laser, tmp_path, pipeline)[0]).camera_passes()
    assert [
        (x.setting("ZWrite"), x.setting("ColorMask"), x.setting("Blend", "(.+),")) for x in passes
    ] == [
        ("On", "0", None),
        ("Off", None, "DstColor Zero"),
        ("Off", None, "OneMinusDstColor One"),
    ]
