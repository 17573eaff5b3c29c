"""The model files that loading.py writes for itself: large ones, and shapes with little to read
for each part, where the fixed costs show."""

import io
import json
import struct
from pathlib import Path
from typing import Any

import numpy as np
import PIL.Image
import trimesh

CUBE_CORNERS = [(x, y, z) for x in (0, 1) for y in (0, 1) for z in (0, 1)]
CUBE_SIDES = [(1, 2, 4, 3), (5, 7, 8, 6), (1, 5, 6, 2), (3, 4, 8, 7), (1, 3, 7, 5), (2, 6, 8, 4)]


def write_balls(folder: Path, level: int) -> None:
    ball = trimesh.creation.icosphere(level)
    ball.export(folder / "bare.glb")
    ball.visual = trimesh.visual.TextureVisuals(uv=ball.vertices[:, :2] / 2 + 0.5)
    exports: dict[str, dict[str, Any]] = {
        "ball.glb": {"include_normals": True},
        "ball.obj": {"include_normals": True},
        "binary.ply": {},
        "text.ply": {"encoding": "ascii"},
        "binary.stl": {},
        "text.stl": {"file_type": "stl_ascii"},
    }
    for name, options in exports.items():
        ball.export(folder / name, **options)


def write_crowd(path: Path, nodes: int) -> None:
    """Boxes in 100 materials, with a mesh for every five nodes."""
    scene = trimesh.Scene()
    for index in range(nodes // 5):
        box, color = trimesh.creation.box((1, 1, 1 + index / nodes)), (index % 100, 90, 200, 255)
        paint = trimesh.visual.material.PBRMaterial(f"paint{index % 100}", baseColorFactor=color)
        box.visual = trimesh.visual.TextureVisuals(material=paint)
        scene.geometry[f"box{index}"] = box
    for index in range(nodes):
        scene.graph.update(f"node{index}", translation=(index, 0, 0), geometry=f"box{index // 5}")
    scene.export(path)


def write_glb(path: Path, tree: dict[str, Any], arrays: list[Any]) -> None:
    """Each array, of uint32 indices, float32 vectors or an image file's bytes, has the view and
    the accessor of its own number."""
    views, accessors, binary = [], [], b""
    for index, array in enumerate(arrays):
        views.append({"buffer": 0, "byteOffset": len(binary), "byteLength": array.nbytes})
        kind = "SCALAR" if array.ndim == 1 else f"VEC{array.shape[1]}"
        component = {"uint8": 5121, "uint32": 5125, "float32": 5126}[array.dtype.name]
        accessors.append(
            {"bufferView": index, "componentType": component, "type": kind, "count": len(array)}
        )
        binary += array.tobytes() + bytes(-array.nbytes % 4)
    scenes = [{"nodes": list(range(len(tree["nodes"])))}]
    root = {"asset": {"version": "2.0"}, "scene": 0, "scenes": scenes, **tree}
    root.update(accessors=accessors, bufferViews=views, buffers=[{"byteLength": len(binary)}])
    text = json.dumps(root).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text
    chunks += struct.pack("<I4s", len(binary), b"BIN") + binary
    path.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks)


def write_unindexed(path: Path, corners: Any) -> None:
    meshes = [{"primitives": [{"attributes": {"POSITION": 0}}]}]
    write_glb(path, {"nodes": [{"mesh": 0}], "meshes": meshes}, [corners.astype(np.float32)])


def _small_ball(first: int) -> tuple[dict[str, Any], list[Any]]:
    """A primitive of 20 triangles and its arrays, which are numbered from `first`."""
    ball = trimesh.creation.icosphere(0)
    points = ball.vertices.astype(np.float32)
    attributes = {"POSITION": first, "NORMAL": first + 1, "TEXCOORD_0": first + 2}
    arrays = [points, points, points[:, :2], ball.faces.astype(np.uint32).ravel()]
    return {"attributes": attributes, "indices": first + 3}, arrays


def write_unmoved(path: Path, nodes: int) -> None:
    """One mesh in many nodes that have no transform."""
    primitive, arrays = _small_ball(0)
    write_glb(
        path, {"nodes": [{"mesh": 0}] * nodes, "meshes": [{"primitives": [primitive]}]}, arrays
    )


def _mtoon(index: int, rng: np.random.Generator) -> dict[str, Any]:
    base, emission, shade, rim, line, (shift, toony, roughness) = rng.random((6, 3)).tolist()
    mtoon = {
        "specVersion": "1.0",
        "shadeColorFactor": shade,
        "shadeMultiplyTexture": {"index": index},
        "shadingShiftFactor": shift,
        "shadingToonyFactor": toony,
        "matcapFactor": [1, 1, 1],
        "parametricRimColorFactor": rim,
        "parametricRimFresnelPowerFactor": 1,
        "parametricRimLiftFactor": 0,
        "rimLightingMixFactor": 1,
        "outlineWidthMode": "worldCoordinates",
        "outlineWidthFactor": 0.01,
        "outlineColorFactor": line,
        "outlineLightingMixFactor": 1,
        **{f"uvAnimation{kind}SpeedFactor": 0 for kind in ("ScrollX", "ScrollY", "Rotation")},
        "renderQueueOffsetNumber": 0,
        "transparentWithZWrite": False,
    }
    surface = {"baseColorFactor": [*base, 1], "baseColorTexture": {"index": index}}
    return {
        "name": f"paint{index}",
        "pbrMetallicRoughness": {**surface, "roughnessFactor": roughness, "metallicFactor": 0},
        "emissiveFactor": emission,
        "extensions": {"VRMC_materials_mtoon": mtoon},
    }


def write_mtoons(path: Path, count: int) -> None:
    """Small meshes, each with its own MToon material and a tiny texture."""
    rng, arrays = np.random.default_rng(0), []
    tree: dict[str, Any] = {
        key: [] for key in ("nodes", "meshes", "materials", "textures", "images")
    }
    for index in range(count):
        primitive, own = _small_ball(len(arrays))
        png = io.BytesIO()
        PIL.Image.fromarray(rng.integers(0, 256, (4, 4, 3), np.uint8)).save(png, "PNG")
        arrays += [*own, np.frombuffer(png.getvalue(), np.uint8)]
        tree["images"].append({"bufferView": len(arrays) - 1, "mimeType": "image/png"})
        tree["textures"].append({"source": index, "sampler": 0})
        tree["materials"].append(_mtoon(index, rng))
        tree["meshes"].append({"primitives": [{**primitive, "material": index}]})
        tree["nodes"].append({"mesh": index})
    write_glb(path, {**tree, "samplers": [{"wrapS": 33071}]}, arrays)


def write_objects(path: Path, count: int, corners: Any, sides: Any, *statements: str) -> None:
    """An OBJ of objects in a row, which have no normals."""
    lines = []
    for index in range(count):
        lines.append(f"o thing{index}")
        lines += [f"v {x + 2 * index:.6f} {y:.6f} {z:.6f}" for x, y, z in corners]
        lines += statements
        lines += ["f " + " ".join(str(k + len(corners) * index) for k in side) for side in sides]
    path.write_text("\n".join(lines) + "\n")


def write_face_colors(path: Path, level: int) -> None:
    ball = trimesh.creation.icosphere(level)
    ball.visual.face_colors = np.random.default_rng(0).integers(0, 256, (len(ball.faces), 4))
    ball.export(path)


def write_samples(folder: Path, large: bool) -> None:
    """With `large`, the balls have over a million triangles and the crowd 5,000 nodes."""
    level = 8 if large else 6
    write_balls(folder, level)
    write_crowd(folder / "crowd.glb", 5000 if large else 500)
    write_unindexed(
        folder / "unindexed.glb", trimesh.creation.icosphere(level).triangles.reshape(-1, 3)
    )
    write_unindexed(folder / "triangle.glb", np.eye(3))
    write_unmoved(folder / "unmoved.glb", 1000)
    write_mtoons(folder / "mtoons.vrm", 30)
    write_objects(folder / "triangles.obj", 200, CUBE_CORNERS[1:4], [(1, 2, 3)])
    write_objects(folder / "cubes.obj", 100, CUBE_CORNERS, CUBE_SIDES)
    write_objects(folder / "smooth_cube.obj", 1, CUBE_CORNERS, CUBE_SIDES, "s 1")
    write_face_colors(folder / "face_colors_small.ply", 4)
    write_face_colors(folder / "face_colors.ply", level)
