"""glTF geometry, nodes and ordinary materials."""

import json
import math

import DracoPy
import meshopt
import numpy as np
import pytest
from model_fixtures import (
    BLUE,
    CORNERS,
    GREEN,
    QUAD,
    QUAD_FACES,
    QUAD_UV,
    RED,
    UPRIGHT,
    WHITE,
    Gltf,
    areas,
    dome_map,
    encoded,
    lit_on_top,
    quarters,
    shot,
    triangles,
)
from numpy.testing import assert_allclose, assert_array_equal

import toonshade as ts

HALF_ROOT = math.sqrt(0.5)


@pytest.fixture
def gltf():
    return Gltf()


@pytest.fixture
def load(gltf, tmp_path):
    return lambda name="model.glb", **options: ts.load(gltf.save(tmp_path / name), **options)


def textured(gltf, pixels=CORNERS, sampler=None, **info):
    texture = {"index": gltf.texture(pixels, **(sampler or {})), **info}
    return {"pbrMetallicRoughness": {"baseColorTexture": texture}}


@pytest.mark.parametrize("name", ["a.glb", "a.gltf", "A.GLB", "a.vrm", "a.bin"])
def test_textures_are_upright(gltf, load, name):
    gltf.quad(**textured(gltf))
    assert quarters(load(name)) == UPRIGHT


def test_external_files_however_the_text_is_saved(gltf, tmp_path):
    gltf.quad(**textured(gltf))
    folder = tmp_path / "modèles ❤"
    folder.mkdir()
    (folder / "100% dàta.bin").write_bytes(gltf.binary)
    (folder / "Cafe\u0301 au lait.PNG").write_bytes(encoded(CORNERS))
    gltf.json["buffers"] = [{"uri": "100% dàta.bin", "byteLength": len(gltf.binary)}]
    gltf.json["images"] = [{"uri": "caf%C3%A9%20au%20lait.png"}]
    text = json.dumps(gltf.json, indent="\t", ensure_ascii=False).replace("\n", "\r\n")
    (folder / "é.gltf").write_bytes(text.encode("utf-8-sig"))
    assert quarters(ts.load(folder / "é.gltf")) == UPRIGHT


def test_only_the_default_scene_and_its_visible_nodes(gltf, load):
    mesh = gltf.mesh()
    gltf.node(name="other", mesh=mesh)
    hidden = {"KHR_node_visibility": {"visible": False}}
    child = gltf.add("nodes", name="under hidden", mesh=mesh)
    nodes = [gltf.add("nodes", name="shown", mesh=mesh)]
    nodes.append(gltf.add("nodes", extensions=hidden, children=[child]))
    gltf.json["scene"] = gltf.add("scenes", nodes=nodes)
    assert [part.name for part in load().parts] == ["shown"]


def test_node_transforms_nest(gltf, load):
    inner = ts.transform(move=(1, 2, 3), rotate=(10, 20, 30))
    child = gltf.add("nodes", mesh=gltf.mesh(), matrix=inner.T.ravel().tolist())
    turn = [0, 0, HALF_ROOT, HALF_ROOT]
    gltf.node(children=[child], translation=[5, 0, 0], rotation=turn, scale=[2, 3, 4])
    outer = ts.transform(move=(5, 0, 0), rotate=(0, 0, 90), scale=(2, 3, 4))
    assert_allclose(load().parts[0].transform, outer @ inner, atol=1e-12)


def test_a_look_sees_the_axes_of_the_whole_model(gltf, load):
    gltf.node(mesh=gltf.mesh(), rotation=[0, 0, HALF_ROOT, HALF_ROOT])
    buffers = ts.rasterize(load(), size=16)
    up = np.asarray(buffers.shade(ts.material(lambda s: s.up)(), dtype=np.float32))
    assert (up[buffers.mask] == (0, 1, 0, 1)).all()
    turned = ts.Scene().add(load(), transform=ts.transform(rotate=(0, 0, -90)))
    image = ts.render(turned, ts.material(lambda s: s.up)(), size=16, samples=1, dtype=np.float32)
    assert_allclose(np.asarray(image)[8, 8], (1, 0, 0, 1), atol=1e-6)


def test_a_very_deep_tree(gltf, load):
    node = gltf.add("nodes", mesh=gltf.mesh())
    for _ in range(5000):
        node = gltf.add("nodes", children=[node], translation=[1, 0, 0])
    gltf.node(children=[node])
    assert load().parts[0].transform[0, 3] == 5000


def test_a_shared_mesh_is_stored_once(gltf, load):
    mesh = gltf.mesh(material=gltf.add("materials"))
    moves = gltf.accessor([(0, 0, 1), (0, 0, 2)])
    instances = {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": moves}}}
    gltf.node(mesh=mesh)
    gltf.node(mesh=mesh, scale=[3, 3, 3], extensions=instances)
    scene = load()
    assert [part.transform[2, 3] for part in scene.parts] == [0, 3, 6]
    assert len({(id(p.mesh), id(p.paint), id(p.material)) for p in scene.parts}) == 1


def test_primitives_keep_only_their_share_of_common_vertices(gltf, load):
    points = np.arange(3000, dtype=np.float32).reshape(-1, 3)
    shared = gltf.accessor(points)
    faces = np.array([(5, 6, 7), (0, 500, 999), (10, 12, 14)], np.uint16)
    for face in faces:
        gltf.node(mesh=gltf.mesh(shared, face))
    scene = load()
    assert [len(part.mesh.vertices) for part in scene.parts] == [3, 3, 3]
    assert_array_equal(triangles(scene), points[faces])


@pytest.mark.parametrize(
    ("mode", "corners"), [(4, [0, 1, 2, 0, 2, 3]), (5, [0, 1, 3, 2]), (6, [0, 1, 2, 3])]
)
@pytest.mark.parametrize("dtype", [None, np.uint8, np.uint16, np.uint32])
def test_triangles_strips_and_fans(gltf, load, mode, corners, dtype):
    points, indices = (QUAD, np.array(corners, dtype)) if dtype else (QUAD[corners], None)
    gltf.node(mesh=gltf.mesh(points, indices, mode=mode))
    gltf.node(mesh=gltf.mesh(mode=1))
    assert areas(load()).tolist() == [2, 2]


@pytest.mark.parametrize("dtype", [np.int8, np.int16, np.uint8, np.uint16])
def test_quantised_attributes(gltf, load, dtype):
    limits = np.iinfo(dtype)
    uv = gltf.accessor(np.where(QUAD_UV, limits.max, limits.min).astype(dtype), normalized=True)
    gltf.node(mesh=gltf.mesh((QUAD * 50 + 60).astype(dtype), TEXCOORD_0=uv))
    gltf.json["extensionsRequired"] = ["KHR_mesh_quantization"]
    mesh = load().parts[0].mesh
    assert_array_equal(mesh.vertices, QUAD * 50 + 60)
    assert_array_equal(mesh.uv, np.where(QUAD_UV, 1, -1 if limits.min else 0))


def test_interleaved_normals_are_kept_exactly(gltf, load):
    normals = np.random.default_rng(0).normal(size=(4, 3)).astype(np.float32)
    view = gltf.view(np.hstack([QUAD, normals]).tobytes(), byteStride=24)
    common = {"bufferView": view, "componentType": 5126, "type": "VEC3", "count": 4}
    first, second = (gltf.add("accessors", byteOffset=at, **common) for at in (0, 12))
    gltf.node(mesh=gltf.mesh(first, NORMAL=second))
    mesh = load().parts[0].mesh
    assert_array_equal(mesh.vertices, QUAD)
    assert_array_equal(mesh.normals, normals)


@pytest.mark.parametrize("has_base", [True, False])
def test_sparse_accessors(gltf, load, has_base):
    sparse = {
        "count": 2,
        "indices": {"bufferView": gltf.view(bytes([1, 3])), "componentType": 5121},
        "values": {"bufferView": gltf.view((QUAD[:2] * 7).tobytes())},
    }
    accessor = gltf.accessor(QUAD, sparse=sparse)
    if not has_base:
        del gltf.json["accessors"][accessor]["bufferView"]
    gltf.node(mesh=gltf.mesh(accessor))
    expected = QUAD * has_base
    expected[[1, 3]] = QUAD[:2] * 7
    assert_array_equal(load().parts[0].mesh.vertices, expected)


def test_morph_weights_of_the_mesh_and_of_a_node(gltf, load):
    mesh = gltf.mesh(targets=[{"POSITION": gltf.accessor([(0, 0, 4)] * 4)}])
    gltf.json["meshes"][mesh]["weights"] = [0.5]
    for more in ({}, {"weights": [0.25]}, {"weights": [0]}):
        gltf.node(mesh=mesh, **more)
    assert [part.mesh.vertices[0, 2] for part in load().parts] == [2, 1, 0]


def skinned(gltf, second_joint, normals):
    joints = [gltf.node(translation=[0, 1, 0]), gltf.node(**second_joint)]
    binds = np.array([ts.transform(move=(0, y, 0)).T for y in (-1, -2)], np.float32)
    skin = gltf.add("skins", joints=joints, inverseBindMatrices=gltf.accessor(binds))
    weights = np.array([(255, 0, 0, 0)] * 2 + [(0, 255, 0, 0), (51, 204, 0, 0)], np.uint8)
    mesh = gltf.mesh(
        NORMAL=normals,
        JOINTS_0=np.array([(0, 1, 0, 0)] * 4, np.uint8),
        WEIGHTS_0=gltf.accessor(weights, normalized=True),
    )
    gltf.node(mesh=mesh, skin=skin, translation=[100, 0, 0])


def test_a_skin_in_its_bind_pose_changes_nothing(gltf, load):
    normals = np.random.default_rng(1).normal(size=(4, 3)).astype(np.float32)
    skinned(gltf, {"translation": [0, 2, 0]}, normals)
    assert_array_equal(triangles(load()), QUAD[QUAD_FACES])
    assert_array_equal(load().parts[0].mesh.normals, normals)


def test_a_skin_follows_its_joints_and_not_its_node(gltf, load):
    skinned(gltf, {"translation": [0, 2, 5], "scale": [2, 1, 1]}, [(HALF_ROOT, 0, HALF_ROOT)] * 4)
    expected = np.array([*QUAD[:2], (2, 1, 5), (-1.8, 1, 4)])
    assert_allclose(triangles(load()), expected[QUAD_FACES], atol=1e-6)
    assert_allclose(load().parts[0].mesh.normals[2], np.array([1, 0, 2]) / 5**0.5, atol=1e-6)


def test_normals_that_are_not_numbers_are_generated(gltf, load):
    gltf.node(mesh=gltf.mesh(NORMAL=[(np.nan, 0, 0)] * 4))
    normal = ts.rasterize(load(), size=8).normal[4, 4]
    assert_allclose(normal, (0, 0, 1), atol=1e-6)


def test_draco(gltf, load):
    data = DracoPy.encode(QUAD, QUAD_FACES, tex_coord=QUAD_UV.astype(float))
    numbers = {one["attribute_type"]: one["unique_id"] for one in DracoPy.decode(data).attributes}
    gltf.quad(**textured(gltf))
    for accessor in gltf.json["accessors"]:
        del accessor["bufferView"]
    attributes = {"POSITION": numbers[0], "TEXCOORD_0": numbers[3]}
    packed = {"bufferView": gltf.view(data), "attributes": attributes}
    gltf.json["meshes"][0]["primitives"][0]["extensions"] = {"KHR_draco_mesh_compression": packed}
    gltf.json["extensionsRequired"] = ["KHR_draco_mesh_compression"]
    assert quarters(load()) == UPRIGHT


def test_meshopt(gltf, load):
    gltf.node(mesh=gltf.mesh())
    packed = gltf.json["bufferViews"][gltf.view(meshopt.encode_gltf_buffer(QUAD, "ATTRIBUTES"))]
    packed = {**packed, "byteStride": 12, "count": 4, "mode": "ATTRIBUTES"}
    gltf.json["bufferViews"][0].update(buffer=1, extensions={"EXT_meshopt_compression": packed})
    gltf.json["buffers"] = [{"byteLength": len(gltf.binary)}, {"byteLength": 48}]
    gltf.json["extensionsRequired"] = ["EXT_meshopt_compression"]
    assert_array_equal(load().parts[0].mesh.vertices, QUAD)


@pytest.mark.parametrize("number", [1, 3])
def test_other_uv_sets(gltf, load, number):
    material = gltf.add("materials", **textured(gltf, texCoord=number))
    sets = {"TEXCOORD_0": QUAD_UV, f"TEXCOORD_{number}": 1 - QUAD_UV}
    gltf.node(mesh=gltf.mesh(material=material, **sets))
    assert quarters(load()) == UPRIGHT[::-1]


@pytest.mark.parametrize(
    ("moved", "sampler", "expected"),
    [
        ({"offset": [0.5, 0]}, {}, [GREEN, RED, WHITE, BLUE]),
        ({"offset": [0.5, 0]}, {"wrapS": 33071}, [GREEN, GREEN, WHITE, WHITE]),
        ({"offset": [0, 1]}, {"wrapT": 33648}, [BLUE, WHITE, RED, GREEN]),
        ({"scale": [0.5, 1]}, {}, [RED, RED, BLUE, BLUE]),
        ({"rotation": math.pi / 2}, {}, [BLUE, RED, WHITE, GREEN]),
    ],
)
def test_texture_transforms_and_wraps(gltf, load, moved, sampler, expected):
    gltf.quad(**textured(gltf, sampler=sampler, extensions={"KHR_texture_transform": moved}))
    assert quarters(load()) == expected


@pytest.mark.parametrize(
    ("sampler", "expected"),
    [({}, "mipmap"), ({"magFilter": 9728}, "nearest"), ({"minFilter": 9729}, "bilinear")],
)
def test_filters(gltf, load, sampler, expected):
    gltf.quad(**textured(gltf, sampler=sampler))
    assert load().parts[0].paint.texture.filter == expected


@pytest.mark.parametrize("color_space", ["linear", "gamma"])
def test_linear_colours_look_the_same_in_both_spaces(gltf, load, color_space):
    material = gltf.add("materials", pbrMetallicRoughness={"baseColorFactor": [0.2159, 1, 1, 1]})
    gltf.node(mesh=gltf.mesh(material=material, COLOR_0=[(1, 0.2159, 0)] * 4))
    assert quarters(load(), color_space=color_space)[0] == (128, 128, 0)


def test_an_ordinary_material_is_lit_in_its_own_colours(gltf, load):
    gltf.quad(**textured(gltf, np.full((2, 2, 3), (200, 120, 40))))
    assert quarters(load(), None)[0] == (200, 120, 40)
    assert 60 < quarters(load(), None, light=(0, 0, -1))[0][0] < 160


def test_unlit_and_emission(gltf, load):
    gltf.quad(extensions={"KHR_materials_unlit": {}}, **textured(gltf))
    assert quarters(load(), None, light=(0, 0, -1)) == UPRIGHT
    gltf.json["materials"][0] = {
        "pbrMetallicRoughness": {"baseColorFactor": [0, 0, 0, 1]},
        "emissiveFactor": [1, 0.5, 0.25],
        "emissiveTexture": {"index": 0},
        "extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 4}},
    }
    assert_allclose(shot(load(), dtype=np.float32)[24, 24, :3], (4, 2, 1), rtol=1e-5)


@pytest.mark.parametrize(
    ("settings", "alpha"),
    [
        ({}, 255),
        ({"alphaMode": "BLEND"}, 102),
        ({"alphaMode": "MASK"}, 0),
        ({"alphaMode": "MASK", "alphaCutoff": 0.3}, 255),
    ],
)
@pytest.mark.parametrize("look", [None, ts.Toon])
def test_alpha_modes_hold_in_any_look(gltf, load, settings, alpha, look):
    gltf.quad(**textured(gltf, np.full((2, 2, 4), 102)), **settings)
    assert shot(load(), look)[16, 16, 3] == alpha


@pytest.mark.parametrize("both", [False, True])
def test_sidedness(gltf, load, both):
    gltf.quad(doubleSided=both)
    gltf.json["nodes"][0]["rotation"] = [0, 1, 0, 0]
    assert shot(load())[16, 16, 3] == 255 * both


@pytest.mark.parametrize("tangents", [{}, {"TANGENT": [(1, 0, 0, 1)] * 4}])
def test_a_normal_mapped_dome_is_lit_on_top(gltf, load, tangents):
    material = gltf.add("materials", normalTexture={"index": gltf.texture(dome_map())})
    normals = [(0, 0, 1)] * 4
    gltf.node(mesh=gltf.mesh(material=material, TEXCOORD_0=QUAD_UV, NORMAL=normals, **tangents))
    assert lit_on_top(load())


def test_specular_glossiness_and_glass(gltf, load):
    glossy = {"diffuseTexture": {"index": gltf.texture(CORNERS)}}
    gltf.quad(extensions={"KHR_materials_pbrSpecularGlossiness": glossy})
    assert quarters(load()) == UPRIGHT
    gltf.json["materials"][0] = {
        "extensions": {"KHR_materials_transmission": {"transmissionFactor": 1}}
    }
    assert 30 < shot(load())[16, 16, 3] < 128


def test_materials_of_one_name_are_all_listed(gltf, load):
    for name in ("Skin", "Skin", "Skin.001"):
        gltf.quad(name=name)
    assert list(load().materials) == ["Skin", "Skin.002", "Skin.001"]


def test_a_picture_may_be_both_colour_and_data(gltf, load):
    gltf.quad(normalTexture={"index": 0}, **textured(gltf))
    paint = load().parts[0].paint
    assert (paint.texture.srgb, paint.normal_map.srgb) == (True, False)
    assert_array_equal(paint.texture.pixels, paint.normal_map.pixels)


def test_materials_of_one_smoothness_keep_their_own_options_and_paint(gltf, load):
    for mode, red in (("OPAQUE", 0), ("BLEND", 0), ("OPAQUE", 1)):
        gltf.quad(alphaMode=mode, pbrMetallicRoughness={"baseColorFactor": [red, 0, 0, 1]})
    parts = load().adjust("material0", glossiness=3).parts
    assert [part.options.blend for part in parts] == [None, "alpha", None]
    assert [part.paint.color[0] for part in parts] == [0, 0, 1]
    assert [part.material.params["glossiness"] for part in parts] == [3, 8, 8]


def as_floats(value):
    if isinstance(value, dict):
        return {key: as_floats(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(as_floats, value))
    return float(value) if isinstance(value, int) else value


@pytest.mark.parametrize(
    "change",
    [
        lambda j: j.update(as_floats(j)),
        lambda j: j.update(skins=None, extras={"a": None}, animations=[7]),
        lambda j: j["nodes"][0].update(name=None, children=None, skin=None, extensions=[]),
        lambda j: j["materials"][0].update(normalTexture={}, alphaMode=None),
        lambda j: j["accessors"][0].update(min=[math.nan] * 3, max=[math.inf] * 3, sparse={}),
        lambda j: j["accessors"].append({"count": -1, "type": "MAT3"}),
        lambda j: j["nodes"][0].update(children={}, weights=[None]),
        lambda j: j["meshes"][0]["primitives"][0].update(targets={}) or j.update(skins={}),
        lambda j: j["materials"][0].update(extensions={"KHR_materials_transmission": []}),
        lambda j: j["meshes"][0]["primitives"].append({"attributes": []}),
        lambda j: j["nodes"].append({"name": "\ud800", "scale": [None, 1, 1]}),
    ],
)
@pytest.mark.parametrize("name", ["a.glb", "a.gltf"])
def test_json_as_careless_exporters_write_it(gltf, load, change, name):
    gltf.quad(**textured(gltf))
    change(gltf.json)
    assert quarters(load(name)) == UPRIGHT


def test_a_null_does_not_take_a_zero_with_it(gltf, load):
    gltf.quad(**textured(gltf))
    legacy = {"shader": "VRM/MToon", "textureProperties": {"_RimTexture": 0, "_MainTex": None}}
    gltf.json["extensions"] = {"VRM": {"materialProperties": [legacy]}}
    (part,) = load().parts
    assert part.paint.texture is None
    assert_array_equal(part.material.params["rim_texture"].pixels[..., :3], CORNERS)


def test_an_empty_extension_counts_when_the_json_is_cleaned_up(gltf, load):
    gltf.quad(pbrMetallicRoughness=[], extensions={"KHR_materials_unlit": {}})
    assert load().parts[0].material.kind is ts.Unlit


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_json_as_windows_editors_save_it(gltf, tmp_path, encoding):
    gltf.quad(**textured(gltf))
    path = gltf.save(tmp_path / "a.gltf")
    path.write_bytes(path.read_text().encode(encoding))
    assert quarters(ts.load(path)) == UPRIGHT


def test_a_chunk_padded_with_zeros(gltf, tmp_path):
    gltf.quad(**textured(gltf))
    gltf.json["extras"] = "pad"
    path = gltf.save(tmp_path / "a.glb")
    path.write_bytes(path.read_bytes().replace(b', "extras": "pad"}', b"}" + bytes(17), 1))
    assert bytes(17) in path.read_bytes()[: path.read_bytes().index(b"BIN")]
    assert quarters(ts.load(path)) == UPRIGHT


def test_minus_one_and_null_in_morph_targets_mean_none(gltf, load):
    targets = [{"POSITION": gltf.accessor(QUAD), "NORMAL": -1}] * 2
    gltf.node(mesh=gltf.mesh(NORMAL=[(0, 0, 1)] * 4, targets=targets), weights=[None, 1])
    assert_array_equal(load().parts[0].mesh.vertices, 2 * QUAD)


def test_vrm_0_ignores_damage_in_what_its_own_materials_do_not_use(gltf, load):
    gltf.texture(CORNERS)
    gltf.quad(name="Skin", emissiveFactor=[None] * 3)
    textures = {"_MainTex": 0, "_DetailMask": "mask.png"}
    legacy = {"name": "Skin", "shader": "VRM/MToon", "textureProperties": textures}
    gltf.json["extensions"] = {"VRM": {"materialProperties": [legacy]}}
    (part,) = load().parts
    assert (part.material_name, part.material.kind) == ("Skin", ts.MToon)
    assert_array_equal(part.paint.texture.pixels[..., :3], CORNERS)
    textures["_RimTexture"] = "rim.png"
    with pytest.raises(ts.FormatError, match="_RimTexture: expected 'int'"):
        load()
    del textures["_RimTexture"]
    legacy["floatProperties"] = {"_BlendMode": 1, "_Cutoff": [1]}
    with pytest.raises(ts.FormatError, match="_Cutoff must be a number"):
        load()
    legacy["shader"] = "VRM_USE_GLTFSHADER"
    with pytest.raises(ts.FormatError, match=r"materials\[0\].emissiveFactor"):
        load()


def owner(array):
    while isinstance(array, np.ndarray) and array.base is not None:
        array = array.base
    return array


def test_a_mesh_keeps_the_file_alive_only_if_it_is_much_of_it(gltf, load):
    points = np.random.default_rng(0).random((3000, 3), np.float32)
    gltf.node(mesh=gltf.mesh(points, np.arange(3000, dtype=np.uint32)))
    mesh = load().parts[0].mesh
    assert isinstance(owner(mesh.vertices), bytes)
    gltf.view(bytes(5 * points.nbytes))
    other = load().parts[0].mesh
    assert owner(other.vertices) is other.vertices
    for each in (mesh, other):
        assert_array_equal(each.vertices[each.faces].reshape(-1, 3), points)
        assert each.faces.dtype == np.int32
        assert not each.vertices.flags.writeable
        assert not each.faces.flags.writeable


@pytest.mark.parametrize("index", [30, 2**31, 2**32 - 1])
def test_a_bad_index_is_found_deep_in_a_large_mesh(gltf, load, index):
    faces = np.arange(9000, dtype=np.uint32) % 30
    faces[4500] = index
    gltf.node(mesh=gltf.mesh(np.ones((30, 3), np.float32), faces))
    with pytest.raises(ts.FormatError, match=rf"faces\[1500\] is \[{index}, 1, 2\].* 30 vertices"):
        load()


def test_a_bad_position_is_found_where_it_lies_in_the_file(gltf, load):
    points = np.ones((3000, 3), np.float32)
    points[2999, 2] = np.inf
    gltf.node(mesh=gltf.mesh(points, None))
    with pytest.raises(ts.FormatError, match=r"'node0'.*vertices\[2999\] is \[1.0, 1.0, inf"):
        load()
