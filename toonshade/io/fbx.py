"""FBX, through ufbx: in metres with +Y up, and skinned in the pose that it was saved in."""

from __future__ import annotations

import marshal
import subprocess
import sys
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np

from toonshade import _toonshade
from toonshade.core.color import from_light
from toonshade.io.content import (
    MAX_PARTS,
    Array,
    Content,
    Finish,
    Map,
    Picture,
    Shape,
    check_total,
    srgb_colors,
    toon_params,
    top_down,
    top_down_transform,
)
from toonshade.io.polygons import Indexed, to_shapes
from toonshade.io.source import Source, about
from toonshade.scene.transforms import IDENTITY
from toonshade.values.file_errors import library_for

_WIDTHS = {"vertices": 3, "normals": 3, "colors": 4, "uv": 2, "uv2": 2}


def _parse(data: bytes) -> dict[str, Any]:
    library_for("FBX", "ufbx", "fbx")
    memory = 2**29 + 200 * len(data)
    child = subprocess.run(
        [sys.executable, "-I", "-S", str(Path(__file__).with_name("fbx_child.py"))],
        input=marshal.dumps(([str(entry) for entry in sys.path], memory, data)),
        capture_output=True,
        check=False,
    )
    if child.returncode:
        raise ValueError(f"it is damaged: the FBX parser stopped with status {child.returncode}")
    found: dict[str, Any] | str = marshal.loads(child.stdout)
    if isinstance(found, str):
        raise ValueError(f"it is truncated, damaged or no FBX: {found}")
    return found


def read(source: Source) -> Content:
    found = _parse(source.data)
    check_total(sum(node[2] for node in found["nodes"]), "triangles, with every instance counted,")
    shapes = {number: _shapes(mesh) for number, mesh in found["meshes"].items()}
    check_total(sum(len(shapes[node[1]]) for node in found["nodes"]), "parts", MAX_PARTS)
    materials, pieces = _Materials(source, found), []
    for name, mesh, _, columns, slots in found["nodes"]:
        matrix = np.vstack([np.transpose(columns), IDENTITY[3]]).copy("C")
        for slot, shape in shapes[mesh].items():
            number = slots[slot] if slot < len(slots) else None
            finish = materials.get(number, found["meshes"][mesh]["uv_sets"])
            pieces.append((name, shape, finish, matrix))
    return Content(pieces)


def _skin_matrices(skin: tuple[Any, list[Any]], count: int) -> Array:
    """Each vertex's blend of its joints' matrices, at any scale and without the translation."""
    blend, total = np.zeros((count, 3, 3)), np.zeros(count)
    for listed, shares, matrix in skin[1]:
        rows, weights = np.frombuffer(listed, np.uint32), np.frombuffer(shares)
        rows, weights = rows[rows < count], weights[rows < count]
        blend[rows] += weights[:, None, None] * np.array(matrix[:3])
        total[rows] += weights
    blend[total <= 0] = skin[0][:3]
    matrices = np.zeros((count, 4, 4))
    matrices[:, :3, :3] = blend.swapaxes(1, 2)
    return matrices


def _skinned(matrices: Array, vertices: Array, normals: Array | None = None) -> tuple[Any, Array]:
    """Each corner's normal through the matrix of its vertex, and whether that mirrors."""
    own = vertices[:, None], np.ones((len(vertices), 1))
    _, moved, _, mirrored = _toonshade.skinned(matrices, (own,), None, normals, None)
    return moved, mirrored


def _distinct(values: Array, rows: Array) -> tuple[Array, Array]:
    """Files give each corner its own copy of a value, which would make each a vertex."""
    values = np.ascontiguousarray(values, np.float32)
    whole_rows = values.view(f"V{values.strides[0]}")[:, 0]
    _, firsts, same = np.unique(whole_rows, return_index=True, return_inverse=True)
    return values[firsts], same[rows]


def _shapes(mesh: dict[str, Any]) -> dict[int, Shape]:
    starts, sizes = np.frombuffer(mesh["faces"], np.uint32).reshape(-1, 2).astype(np.intp).T
    corners = np.repeat(starts - np.cumsum(sizes) + sizes, sizes) + np.arange(sizes.sum())
    attributes, skin = {}, None
    for name, (data, indices) in mesh["attributes"].items():
        values = np.frombuffer(data).reshape(-1, _WIDTHS[name])
        rows = np.frombuffer(indices, np.int32)[corners].astype(np.intp)
        if name == "vertices":
            skin = (_skin_matrices(mesh["skin"], len(values)), rows) if mesh["skin"] else None
        else:
            values = np.vstack([values, np.zeros(_WIDTHS[name])])  # for the index -1, or none
            if name == "normals" and skin is not None:
                values, rows = _skinned(*skin, values[rows])[0], np.arange(len(rows))
            values, rows = _distinct(top_down(values) if "uv" in name else values, rows)
        attributes[name] = Indexed(srgb_colors(values) if name == "colors" else values, rows)
    slots = np.frombuffer(mesh["materials"], np.uint32)
    shapes = to_shapes(sizes, attributes, slots if len(slots) else None)
    if skin is not None and _skinned(*skin)[1].mean() > 0.5:
        for shape in shapes.values():
            shape.faces = shape.faces[:, ::-1]
    return shapes


class _Materials:
    def __init__(self, source: Source, found: dict[str, Any]) -> None:
        self._source, self._found = source, found
        self._finishes: dict[int | None, Finish] = {None: Finish()}
        self._embedded: dict[bytes, Picture] = {}

    def get(self, number: int | None, uv_sets: list[str]) -> Finish:
        if number not in self._finishes:
            material = self._found["materials"][number]
            with about(f"the material {material['name']!r}"):
                self._finishes[number] = self._finish(material, uv_sets)
        return self._finishes[number]

    def _map(self, number: int | None, uv_sets: list[str]) -> Map | None:
        if number is None:
            return None
        texture, picture = self._found["textures"][number], None
        names = [name for name in texture["names"] if name]
        if data := texture["content"]:
            file = PureWindowsPath(names[0] if names else f"texture{number}")
            picture = self._embedded.setdefault(data, Picture(file.stem, file.name, data))
        elif names:
            picture = self._source.picture(*names)
        x, y, _, move = texture["transform"]
        settings = {
            "wrap": tuple("clamp" if clamped else "repeat" for clamped in texture["clamped"]),
            "transform": top_down_transform([(x[k], y[k], move[k]) for k in (0, 1)]),
            "uv_set": int(texture["uv_set"] in uv_sets[1:2] and texture["uv_set"] != uv_sets[0]),
        }
        return Map(picture, True, settings) if picture else None

    def _finish(self, material: dict[str, Any], uv_sets: list[str]) -> Finish:
        def value(name: str, default: float) -> list[float]:
            return list(material[name][0] or [default] * 4)

        def texture(*names: str) -> Map | None:
            return next(filter(None, (self._map(material[n][1], uv_sets) for n in names)), None)

        base, glow = texture("base_color"), texture("emission_color")
        mask = texture("opacity", "transparency_color", "transparency_factor")
        color = value("base_color", 0.8)
        if material["base_color"][1] is not None and not any(color[:3]):
            color = [0.8] * 3  # the black that Maya leaves under a texture, which may be missing
        paint: dict[str, Any] = {
            "color": 1.0 if base else from_light(color),
            "texture": base,
            "alpha": 1.0 if mask else _opacity(material),
            "vertex_colors": not base,  # beside a texture they are masks, not paint
            "emission_texture": None
            if material["emission_color"][1] is None
            else glow or Map(None),
            "emission": from_light(
                [1.0] * 3 if glow else value("emission_color", 0), value("emission_factor", 1)[0]
            ),
        }
        if mask:
            paint["texture"] = Map(
                base.picture if base else None, True, (base or mask).settings, mask.picture
            )
        if bumps := texture("normal_map", "bump"):
            paint["normal_map"] = Map(bumps.picture, False, bumps.settings, maybe_heights=True)
        smoothness = (1 - value("roughness", 1)[0]) * (value("specular_factor", 1)[0] > 0)
        finish = Finish(material["name"] or "material", params=toon_params(smoothness), paint=paint)
        if mask or paint["alpha"] < 1:
            finish.options["blend"] = "alpha"
        return finish


def _opacity(material: dict[str, Any]) -> float:
    """Exporters disagree on the classic properties, and many write "wholly clear" for opaque."""
    stated = material["opacity"][0][0] if material["opacity"][0] else material["classic_opacity"]
    if stated is None:
        color, factor = material["transparency_color"][0], material["transparency_factor"][0]
        stated = 1 - (sum(color[:3]) / 3 if color else 1) * (factor[0] if factor else 0) or 1
    return min(max(float(stated), 0.0), 1.0)
