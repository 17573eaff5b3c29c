"""A glTF primitive as a Shape, with its morph weights and its skin applied."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

import numpy as np

from toonshade.core.errors import brief
from toonshade.io.content import Array, Shape, srgb_colors
from toonshade.io.gltf.compression import DRACO, decode_draco
from toonshade.io.gltf.document import Document, Json, as_floats, extension, size
from toonshade.io.skinning import handedness, moved_normals, times
from toonshade.terms.color import linear_to_srgb

TRIANGLES, STRIP, FAN = 4, 5, 6
_DIRECTED = {"POSITION": "vertices", "NORMAL": "normals", "TANGENT": "tangents"}
_WIDTHS = {"vertices": (3,), "normals": (3,), "uv": (2,), "uv2": (2,), "colors": (3, 4)}


def counts(document: Document, primitive: Json) -> tuple[int, int]:
    """How many triangles it declares and at most how many vertices they use, from the JSON."""
    mode, attributes = primitive.get("mode", TRIANGLES), primitive["attributes"]
    if mode not in range(FAN + 1):
        raise ValueError(f"a primitive has the unknown mode {brief(mode)}")
    if mode < TRIANGLES or "POSITION" not in attributes:
        return 0, 0
    corners = vertices = size(document.item("accessors", attributes["POSITION"]), "count")
    if "indices" in primitive:
        corners = size(document.item("accessors", primitive["indices"]), "count")
    if mode == TRIANGLES and corners % 3:
        raise ValueError(f"a primitive has {corners:,} corners, which do not make whole triangles")
    return corners // 3 if mode == TRIANGLES else max(corners - 2, 0), min(corners, vertices)


def _faces(corners: Array, mode: int) -> Array:
    if mode == TRIANGLES:
        return corners.reshape(-1, 3)
    first = corners[:-2] if mode == STRIP else np.full_like(corners[2:], corners[0])
    faces = np.stack([first, corners[1:-1], corners[2:]], axis=1)
    if mode == STRIP:
        faces[1::2] = faces[1::2][:, [0, 2, 1]]
    return faces


def _columns(document: Document, primitive: Json, names: dict[str, str]) -> Shape:
    """The faces, and those of the attributes `names` that it has, under our names for them."""
    attributes, arrays = primitive["attributes"], {}
    faces = None
    unpacked: dict[str, Array] = {}
    packed = extension(primitive, DRACO)
    if packed and "bufferView" not in document.item("accessors", attributes["POSITION"]):
        wanted = {name: number for name, number in packed["attributes"].items() if name in names}
        faces, unpacked = decode_draco(document.view(packed["bufferView"]), wanted)
        if not 0 < len(faces) <= counts(document, primitive)[0]:
            raise ValueError(f"its Draco data has {len(faces):,} triangles, unlike its accessor")
    for name, ours in names.items():
        if name not in attributes and name not in unpacked:
            continue
        is_joints = name.startswith("JOINTS")
        if name in unpacked:
            values = as_floats(unpacked[name], document.item("accessors", attributes[name]))
        else:
            read = document.stored if is_joints else document.floats
            values = read(attributes[name], name, *_WIDTHS.get(ours, (4,)))
        arrays[ours] = values
        if is_joints:  # a primitive may list any number of these
            document.unpack(values.nbytes)
        if len(values) != (count := len(arrays["vertices"])):
            raise ValueError(f"{name} has {len(values):,} elements, but POSITION has {count:,}")
    if faces is None:
        if "indices" not in primitive:
            corners = np.arange(len(arrays["vertices"]))
        else:
            corners = document.stored(primitive["indices"], "indices", 1)[:, 0]
            if corners.dtype.kind != "u":
                raise ValueError("indices must be unsigned integers")
        faces = _faces(corners, primitive.get("mode", TRIANGLES))
    return Shape(faces, arrays, crease=0)  # glTF without normals is shaded flat


@lru_cache(8)
def _names(uv_sets: tuple[int, ...]) -> dict[str, str]:
    """Ours for the attributes that are read."""
    uv = zip([f"TEXCOORD_{number}" for number in uv_sets], ("uv", "uv2"), strict=False)
    return {**_DIRECTED, "COLOR_0": "colors", **dict(uv)}


def read_shape(
    document: Document,
    primitive: Json,
    uv_sets: tuple[int, ...],
    weights: tuple[float, ...],
    joints: Array | None,
) -> Shape:
    """`joints` is the matrix of each joint, if the vertices are to be skinned."""
    names = _names(uv_sets)
    if joints is not None:
        skinning = [k for k in primitive["attributes"] if k.startswith(("JOINTS_", "WEIGHTS_"))]
        names = {**names, **{name: name for name in skinning}}
    shape = _columns(document, primitive, names)
    for weight, target in zip(weights, primitive.get("targets") or (), strict=False):
        if weight:
            _morph(document, shape.arrays, target, weight)
    shape = shape.compacted()
    arrays = shape.arrays
    if "normals" not in arrays:
        arrays.pop("tangents", None)
    if "colors" in arrays:
        colors = np.array(arrays["colors"])
        linear_to_srgb(colors[:, :3], out=colors[:, :3])
        arrays["colors"] = srgb_colors(colors)
    if joints is not None:
        _skin(shape, joints)
    return shape


def _morph(document: Document, arrays: dict[str, Array], target: Json, weight: float) -> None:
    for name, ours in _DIRECTED.items():
        if name in target and ours in arrays:
            offsets = document.floats(target[name], f"a morph target's {name}", 3)
            if len(offsets) != len(arrays[ours]):
                raise ValueError(f"a morph target's {name} has not one element for each vertex")
            document.unpack(offsets.nbytes)
            arrays[ours] = np.array(arrays[ours])
            arrays[ours][:, :3] += offsets * np.float32(weight)


def _blended(arrays: dict[str, Array], joints: Array) -> Any:
    """Each vertex's matrix as [column][row][vertex]. Takes the joints and weights from `arrays`."""
    table, count = joints[:, :3].reshape(-1, 12), len(arrays["vertices"])
    matrices, total = np.zeros((count, 12)), np.zeros(count)
    for name in sorted(name for name in arrays if name.startswith(("JOINTS_", "WEIGHTS_"))):
        if name.startswith("WEIGHTS_"):
            arrays.pop(name, None)
            continue
        indices, weights = arrays.pop(name), arrays.pop(name.replace("JOINTS", "WEIGHTS"))
        indices = np.where(weights != 0, indices, 0).astype(np.intp)
        if indices.min() < 0 or indices.max() >= len(joints):
            raise ValueError(f"{name} uses joint {indices.max()}, but the skin has {len(joints)}")
        for joint, weight in zip(indices.T, weights.T, strict=True):
            if weight.any():
                matrices += table.take(joint, axis=0) * weight[:, None]
                total += weight
    matrices[total == 0], total[total == 0] = table[0], 1
    return (matrices.T / total).reshape(3, 4, count).swapaxes(0, 1)


def _skin(shape: Shape, joints: Array) -> None:
    arrays = shape.arrays
    columns = _blended(arrays, joints)
    sign = handedness(columns)
    arrays["vertices"] = times(columns, arrays["vertices"]) + columns[3].T
    if "normals" in arrays:
        arrays["normals"] = moved_normals(columns, arrays["normals"])
    if "tangents" in arrays:
        tangents = arrays["tangents"]
        arrays["tangents"] = np.column_stack([times(columns, tangents), tangents[:, 3] * sign])
    shape.faces = np.where(sign[shape.faces[:, :1]] < 0, shape.faces[:, ::-1], shape.faces)
