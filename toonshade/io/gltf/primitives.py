"""A glTF primitive as a Shape, with its morph weights and its skin applied."""

from __future__ import annotations

from functools import lru_cache

import numpy as np

from toonshade import _toonshade
from toonshade.core.errors import brief
from toonshade.io.content import DIRECTED, Array, Shape, srgb_colors
from toonshade.io.gltf import schema
from toonshade.io.gltf.compression import DRACO, decode_draco
from toonshade.io.gltf.document import Document, as_floats
from toonshade.io.gltf.schema import Primitive
from toonshade.terms.color import linear_to_srgb

TRIANGLES, STRIP, FAN = 4, 5, 6

Names = dict[str, tuple[str, tuple[int, ...]]]
"""For each attribute that is read: our name for it, and the widths that it may have."""


def counts(document: Document, primitive: Primitive) -> tuple[int, int]:
    """How many triangles it declares and at most how many vertices they use, from the JSON."""
    mode, position = primitive.mode, primitive.attributes.get("POSITION")
    if not 0 <= mode <= FAN:
        raise ValueError(f"a primitive has the unknown mode {brief(mode)}")
    if mode < TRIANGLES or position is None:
        return 0, 0
    corners = vertices = document.accessor(position).count
    if primitive.indices is not None:
        corners = document.accessor(primitive.indices).count
    if mode == TRIANGLES and corners % 3:
        raise ValueError(f"a primitive has {corners:,} corners, which do not make whole triangles")
    triangles = corners // 3 if mode == TRIANGLES else max(corners - 2, 0)
    return triangles, corners if corners < vertices else vertices


def _faces(document: Document, primitive: Primitive, vertices: int) -> Array:
    corners: Array
    if primitive.indices is None:
        corners = np.arange(vertices, dtype=np.int32)
    else:
        corners = document.stored(primitive.indices, "indices", (1,))
        if corners.dtype.kind != "u":
            raise ValueError("indices must be unsigned integers")
    if primitive.mode == TRIANGLES:
        return corners.reshape(-1, 3)
    corners = corners.reshape(-1)
    faces = np.empty((len(corners) - 2, 3), corners.dtype)
    faces[:, 0] = corners[:-2] if primitive.mode == STRIP else corners[0]
    faces[:, 1], faces[:, 2] = corners[1:-1], corners[2:]
    if primitive.mode == STRIP:
        faces[1::2, 1], faces[1::2, 2] = corners[3::2], corners[2:-1:2]
    return faces


def _from_draco(
    document: Document, primitive: Primitive, names: Names
) -> tuple[Array | None, dict[str, Array]]:
    """Its faces and attributes, unless the file also has them as they are."""
    attributes, given = primitive.attributes, (primitive.extensions or {}).get(DRACO)
    if not given or document.accessor(attributes["POSITION"]).buffer_view is not None:
        return None, {}
    packed = schema.convert(given, schema.Draco, DRACO)
    wanted = {name: number for name, number in packed.attributes.items() if name in names}
    faces, found = decode_draco(document.view(packed.buffer_view)[0], wanted)
    if not 0 < len(faces) <= counts(document, primitive)[0]:
        raise ValueError(f"its Draco data has {len(faces):,} triangles, unlike its accessor")
    return faces, {k: as_floats(v, document.accessor(attributes[k])) for k, v in found.items()}


def _columns(document: Document, primitive: Primitive, names: Names) -> Shape:
    """The faces, and those of the attributes `names` that it has."""
    attributes, count = primitive.attributes, 0
    arrays: dict[str, Array] = {}
    faces, unpacked = (
        _from_draco(document, primitive, names) if primitive.extensions else (None, {})
    )
    for name in names:
        if name not in attributes:
            continue
        ours, widths = names[name]
        is_joints = name[0] == "J"
        if name in unpacked:
            values = unpacked[name]
        elif is_joints:
            values = document.stored(attributes[name], name, widths)
        else:
            values = document.floats(attributes[name], name, widths)
        if is_joints:  # a primitive may list any number of these
            document.unpack(values.nbytes)
        if not arrays:
            count = len(values)
        elif len(values) != count:
            raise ValueError(f"{name} has {len(values):,} elements, but POSITION has {count:,}")
        arrays[ours] = values
    faces = _faces(document, primitive, count) if faces is None else faces
    return Shape(faces, arrays, 0.0)  # glTF without normals is shaded flat


@lru_cache(8)
def _names(uv_sets: tuple[int, ...]) -> Names:
    names: Names = {
        "POSITION": ("vertices", (3,)),
        "NORMAL": ("normals", (3,)),
        "TANGENT": ("tangents", (4,)),
        "COLOR_0": ("colors", (3, 4)),
    }
    for number, ours in zip(uv_sets, ("uv", "uv2"), strict=False):
        names[f"TEXCOORD_{number}"] = ours, (2,)
    return names


def read_shape(
    document: Document,
    primitive: Primitive,
    uv_sets: tuple[int, ...],
    weights: tuple[float, ...],
    joints: Array | None,
) -> Shape:
    """`joints` is the matrix of each joint, if the vertices are to be skinned."""
    names = _names(uv_sets)
    if joints is not None:
        skinning = [k for k in primitive.attributes if k.startswith(("JOINTS_", "WEIGHTS_"))]
        names = names | {name: (name, (4,)) for name in skinning}
    shape = _columns(document, primitive, names)
    if weights and primitive.targets:
        for weight, target in zip(weights, primitive.targets, strict=False):
            if weight:
                _morph(document, shape.arrays, target, weight)
    if primitive.indices is not None or primitive.extensions:  # or else it uses each vertex in turn
        shape = shape.compacted()
    arrays = shape.arrays
    if "normals" not in arrays:
        arrays.pop("tangents", None)
    if "colors" in arrays:
        colors = linear_to_srgb(arrays["colors"])
        colors[:, 3:] = arrays["colors"][:, 3:]  # alpha stays linear
        arrays["colors"] = srgb_colors(colors)
    if joints is not None:
        _skin(shape, joints, sorted(skinning))
    return shape


def _morph(
    document: Document, arrays: dict[str, Array], target: schema.Target, weight: float
) -> None:
    for name, ours, index in (
        ("POSITION", "vertices", target.position),
        ("NORMAL", "normals", target.normal),
        ("TANGENT", "tangents", target.tangent),
    ):
        if index is not None and index != -1 and ours in arrays:  # early UniVRM wrote -1 for none
            offsets = document.floats(index, f"a morph target's {name}", (3,))
            if len(offsets) != len(arrays[ours]):
                raise ValueError(f"a morph target's {name} has not one element for each vertex")
            document.unpack(offsets.nbytes)
            arrays[ours] = moved = arrays[ours].copy()
            np.add(directed := moved[:, :3], offsets * weight, directed)


def _skin(shape: Shape, joints: Array, names: list[str]) -> None:
    """Takes the joints and weights, which have those names, from the shape's arrays."""
    arrays = shape.arrays
    taken = {name: arrays.pop(name) for name in names}
    sets = [(taken[k], taken[k.replace("JOINTS", "WEIGHTS")]) for k in names if k[0] == "J"]
    *moved, mirrored = _toonshade.skinned(joints, tuple(sets), *map(arrays.get, DIRECTED))
    arrays.update({k: v for k, v in zip(DIRECTED, moved, strict=True) if v is not None})
    if np.count_nonzero(mirrored):
        flipped = mirrored.take(shape.faces[:, :1], mode="clip")  # a Mesh checks the range
        shape.faces = np.where(flipped, shape.faces[:, ::-1], shape.faces)
