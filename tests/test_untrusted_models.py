"""A model file is untrusted: damage, limits, and what it may refer to."""

import copy
import json
import random
import socket
import struct
import sys
import tracemalloc
import warnings
import zlib

import numpy as np
import pytest
from model_fixtures import CORNERS, FRONT, QUAD, QUAD_UV, RED, Gltf, encoded, quarters, write_fbx
from test_obj import CARD
from test_ply_stl_fbx import binary_stl, mixed_ply, painted_ply, text_stl

import toonshade as ts

POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n"


def rich():
    """A little of everything."""
    gltf = Gltf()
    moved = {"KHR_texture_transform": {"offset": [0.5, 0], "rotation": 1, "texCoord": 0}}
    texture = {"index": gltf.texture(CORNERS, wrapS=33071), "extensions": moved}
    mtoon = {"shadeMultiplyTexture": texture, "shadeColorFactor": [0.5, 0.2, 1]}
    mtoon |= {"outlineWidthMode": "worldCoordinates", "outlineWidthFactor": 0.1}
    base = {"baseColorFactor": [1, 0.5, 0, 1], "baseColorTexture": texture, "roughnessFactor": 0.2}
    gltf.quad(alphaMode="BLEND", extensions={"VRMC_materials_mtoon": mtoon}, normalTexture=texture)
    gltf.quad(
        pbrMetallicRoughness=base, alphaMode="MASK", alphaCutoff=0.2, emissiveFactor=[1, 0, 0]
    )
    gltf.quad()
    sparse = {"count": 1, "values": {"bufferView": 1}}
    sparse["indices"] = {"bufferView": gltf.view(b"\2"), "componentType": 5121}
    mesh = gltf.mesh(
        gltf.accessor(QUAD, sparse=sparse),
        NORMAL=QUAD,
        COLOR_0=abs(QUAD),
        JOINTS_0=np.eye(4, dtype=np.uint8),
        WEIGHTS_0=np.eye(4, dtype=np.float32),
        targets=[{"POSITION": 0}],
        mode=5,
    )
    joint = gltf.add("nodes", matrix=np.eye(4).ravel().tolist())
    joints = [joint, gltf.node(children=[joint], rotation=[0, 1, 0, 0], scale=[1, 2, 3]), 0]
    gltf.node(mesh=mesh, skin=gltf.add("skins", joints=joints[::-1]), weights=[0.5])
    legacy = {"shader": "VRM/MToon", "renderQueue": 3000, "textureProperties": {"_MainTex": 0}}
    legacy |= {"floatProperties": {"_BlendMode": 2}, "vectorProperties": {"_Color": [1, 1, 0, 1]}}
    gltf.json["extensions"] = {"VRM": {"materialProperties": [{}, {}, legacy]}}
    return gltf


def survives(path):
    """Whether it loads and renders. Its only other way out is a FormatError that names it."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)
        try:
            scene = ts.load(path)
        except ts.FormatError as error:
            message = str(error)
        else:
            return ts.render(scene, size=8, camera=FRONT).size == (8, 8)
    assert message.startswith(str(path))
    return False


def places(value):
    keys = (
        value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    )
    for key in keys:
        yield value, key
        yield from places(value[key])


def test_mutated_json(tmp_path):
    odd = [
        None,
        -1,
        0,
        1,
        3,
        2**31,
        10**400,
        1e308,
        0.5,
        float("nan"),
        "x",
        [],
        [0],
        [[]],
        {},
        True,
    ]
    original, outcomes = rich(), []
    assert survives(original.save(tmp_path / "a.glb"))
    for seed in range(800):
        rng, gltf = random.Random(seed), copy.deepcopy(original)
        parent, key = rng.choice(list(places(gltf.json)))
        if rng.random() < 0.15:
            del parent[key]
        else:
            parent[key] = rng.choice(odd)
        outcomes.append(survives(gltf.save(tmp_path / "a.glb")))
    assert 0.05 < np.mean(outcomes) < 0.5


def mutated(data, rng):
    at, count = rng.randrange(len(data)), rng.choice([1, 1, 2, 4, 20])
    noise = rng.choice(
        [rng.randbytes(count), b"\xff" * count, b"9" * count, b"-", b"\n", b"/", b" "]
    )
    head, tail = data[:at], data[at + len(noise) :]
    return rng.choice([head, head + tail, head + noise + data[at:], *[head + noise + tail] * 3])


@pytest.mark.parametrize(
    "name",
    [
        "a.glb",
        "a.obj",
        "card.mtl",
        "paint.png",
        "a.ply",
        "b.ply",
        "c.ply",
        "a.stl",
        "b.stl",
        "a.fbx",
    ],
)
def test_mutated_bytes(tmp_path, name):
    files = {
        "a.glb": rich().save(tmp_path / "a.glb").read_bytes(),
        "a.obj": (CARD + "s 1\ng two\nf -1 -2 -3 -4 1\n").encode(),
        "card.mtl": b"newmtl Ink #2\nKd 1 0 0\nd 0.5\nNs 9\n"
        b"map_Kd -s 1 1 paint.png\nbump -bm 1 paint.png",
        "paint.png": encoded(CORNERS),
        "a.ply": mixed_ply("ascii"),
        "b.ply": mixed_ply("binary_little_endian"),
        "c.ply": painted_ply(),
        "a.stl": text_stl("a").encode(),
        "b.stl": binary_stl(),
        "a.fbx": write_fbx(tmp_path / "a.fbx").read_bytes(),
    }
    for file, data in files.items():
        (tmp_path / file).write_bytes(data)
    model, outcomes = tmp_path / ("a.obj" if name in ("card.mtl", "paint.png") else name), set()
    for seed in range(25 if name == "a.fbx" else 200):
        (tmp_path / name).write_bytes(mutated(files[name], random.Random(seed)))
        outcomes.add(survives(model))
    assert outcomes == {True, False}


def test_a_glb_cut_anywhere_is_refused(tmp_path):
    data = rich().save(tmp_path / "a.glb").read_bytes()
    for length in [*range(4, 40), *range(40, len(data), 97), len(data) - 1]:
        (tmp_path / "a.glb").write_bytes(data[:length])
        with pytest.raises(ts.FormatError, match="truncated"):
            ts.load(tmp_path / "a.glb")


def refused_cheaply(path, cause):
    tracemalloc.start()
    try:
        with pytest.raises(ts.FormatError, match=f"{path.name}.*{cause}"):
            ts.load(path)
        assert tracemalloc.get_traced_memory()[1] < 20e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda j: j["nodes"][0].update(children=[0]), "cycle"),
        (lambda j: j["nodes"][3].update(children=[4]), "cycle"),
        (lambda j: j["nodes"][0].update(children=[1, 1]), "two parents"),
        (lambda j: j["nodes"][0].update(mesh=-1), r"no meshes\[-1\]"),
        (lambda j: j.update(extensionsRequired=["ACME_magic"]), "ACME_magic"),
        (lambda j: j["asset"].update(version="1.0"), "version 1.0"),
        (
            lambda j: j["accessors"][0].update(count=10**7),
            r"accessors\[0\].* need 120,000,000 bytes",
        ),
        (
            lambda j: j["accessors"][0].update(count=10**7) or j["accessors"][0].pop("bufferView"),
            "limit",
        ),
        (lambda j: j["accessors"][1].update(count=3), "TEXCOORD_0 has 3 elements"),
        (lambda j: [j["accessors"][i].update(count=3) for i in (0, 1)], "vertex 3 of only 3"),
        (lambda j: j["accessors"][0].pop("count"), "'count' is missing"),
        (lambda j: j["accessors"][0].update(count=1.5), r"accessors\[0\].count: expected 'int'"),
        (
            lambda j: j["bufferViews"][1].update(byteOffset=-4),
            r"bufferViews\[1\].byteOffset.* >= 0",
        ),
        (lambda j: j["nodes"][0].update(children=[2**70]), r"no nodes\[1180"),
        (lambda j: j["nodes"][1].update(scale=[1]), r"nodes\[1\]: its scale is not 3 numbers"),
        (lambda j: j["nodes"][1].update(scale=[None, 1, 1]), "'node1' is not finite"),
        (lambda j: j["scenes"][0].update(nodes=[-1]), r"no nodes\[-1\]"),
        (lambda j: j["bufferViews"][1].update(byteLength=10**9), "ends at byte"),
        (
            lambda j: (
                j["skins"][0].update(joints=[0]) or j["skins"][0].update(inverseBindMatrices=0)
            ),
            "16",
        ),
        (lambda j: j["images"][0].update(bufferView=1), "not an image"),
    ],
)
def test_inconsistent_gltf(tmp_path, change, cause):
    gltf = rich()
    change(gltf.json)
    refused_cheaply(gltf.save(tmp_path / "a.glb"), cause)


def test_the_triangle_limit_counts_instances(tmp_path):
    gltf = Gltf()
    mesh = gltf.mesh(faces=np.zeros(300_000, np.uint8))
    for _ in range(1001):
        gltf.node(mesh=mesh)
    refused_cheaply(gltf.save(tmp_path / "a.glb"), "100,100,000 triangles.* limit of 100,000,000")


def png_header(side):
    data = bytearray(encoded(CORNERS))
    data[16:24] = struct.pack(">II", side, side)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    return bytes(data)


@pytest.mark.parametrize(("side", "count"), [(8192, 9), (12_000, 5), (100_000, 1)])
def test_the_texel_limit(tmp_path, side, count):
    gltf = Gltf()
    view = gltf.view(png_header(side))
    for _ in range(count):
        texture = gltf.add("textures", source=gltf.add("images", bufferView=view))
        gltf.quad(emissiveTexture={"index": texture})
    refused_cheaply(gltf.save(tmp_path / "a.glb"), "limit")


@pytest.mark.parametrize("suffix", ["vrm", "glb", "gltf", "obj", "ply", "stl", "fbx"])
def test_pointers_and_empty_files(tmp_path, suffix):
    for data, cause in ((POINTER, "Git LFS pointer"), (b"", "empty")):
        (tmp_path / f"a.{suffix}").write_bytes(data)
        refused_cheaply(tmp_path / f"a.{suffix}", cause)


def test_what_is_no_model(tmp_path):
    (tmp_path / "a.blend").write_bytes(b"BLENDER")
    refused_cheaply(tmp_path / "a.blend", "use .vrm, .glb")
    with pytest.raises(FileNotFoundError):
        ts.load(tmp_path / "absent.glb")
    with pytest.raises(TypeError, match="path must be"):
        ts.load(3)


def test_a_missing_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "ufbx", None)
    with pytest.raises(ImportError, match=r"a.fbx: FBX needs .*toonshade\[fbx\]") as caught:
        ts.load(write_fbx(tmp_path / "a.fbx"))
    assert isinstance(caught.value, ts.FormatError)


def write_gltf(path, reference):
    gltf = Gltf()
    gltf.add("textures", source=gltf.add("images", uri=reference))
    material = gltf.add("materials", pbrMetallicRoughness={"baseColorTexture": {"index": 0}})
    gltf.node(mesh=gltf.mesh(material=material, TEXCOORD_0=QUAD_UV))
    return gltf.save(path / "a.gltf")


def write_obj(path, reference):
    (path / "card.mtl").write_text(f"newmtl Ink #2\nmap_Kd {reference}")
    (path / "a.obj").write_text(CARD)
    return path / "a.obj"


each_format = pytest.mark.parametrize(
    "write", [write_gltf, write_obj, lambda path, name: write_fbx(path / "a.fbx", name)]
)


@pytest.fixture
def folder(tmp_path):
    """The model's own, beside a picture that is not its business."""
    (tmp_path / "private.png").write_bytes(encoded(CORNERS))
    (tmp_path / "model").mkdir()
    return tmp_path / "model"


@each_format
@pytest.mark.parametrize(
    "reference", ["../private.png", "..\\private.png", "{}/private.png", "link.png"]
)
def test_references_stay_in_the_folder_unless_root_is_wider(folder, write, reference):
    (folder / "link.png").symlink_to(folder.parent / "private.png")
    path = write(folder, reference.format(folder.parent))
    with pytest.warns(UserWarning, match=r"(private|link)\.png") as caught:
        assert ts.load(path).parts[0].paint.texture is None
    assert len(caught) == 1
    assert quarters(ts.load(path, root=folder.parent))[0] == RED


@each_format
@pytest.mark.parametrize(
    "stale", ["C:\\Users\\me\\maps\\", "/home/me/", "file:///D:/", "../../old/"]
)
def test_a_stale_path_is_looked_up_beside_the_model(folder, write, stale):
    (folder / "paint.png").write_bytes(encoded(CORNERS))
    assert quarters(ts.load(write(folder, stale + "paint.png")))[0] == RED


def test_an_address_is_never_fetched(folder):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        address = f"http://127.0.0.1:{server.getsockname()[1]}/paint.png"
        for path in (
            write_gltf(folder, address),
            write_obj(folder, address),
            write_fbx(folder / "a.fbx", address),
        ):
            with pytest.warns(UserWarning, match="never fetched"):
                ts.load(path)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_buffers_and_material_files_outside(folder):
    gltf = Gltf()
    gltf.node(mesh=gltf.mesh())
    (folder.parent / "data.bin").write_bytes(gltf.binary)
    gltf.json["buffers"] = [{"uri": "%2e%2e/data.bin", "byteLength": len(gltf.binary)}]
    (folder / "a.gltf").write_text(json.dumps(gltf.json))
    refused_cheaply(folder / "a.gltf", r"data\.bin.*root=")
    assert ts.load(folder / "a.gltf", root=folder.parent).triangle_count == 2
    for data, cause in (
        (POINTER, "data.bin is a Git LFS pointer"),
        (b"1", "data.bin is truncated"),
    ):
        (folder / "data.bin").write_bytes(data)
        refused_cheaply(folder / "a.gltf", cause)
    (folder.parent / "card.mtl").write_text("newmtl Ink #2\nKd 1 0 0")
    (folder / "a.obj").write_text(CARD.replace("card.mtl", "../card.mtl"))
    with pytest.warns(UserWarning, match=r"card\.mtl.*root="):
        assert quarters(ts.load(folder / "a.obj"))[0] != RED
