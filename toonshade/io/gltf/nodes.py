"""The default scene of a glTF file, in its rest pose."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable
from itertools import chain
from typing import Any

import numpy as np

from toonshade import _toonshade
from toonshade.core.errors import number
from toonshade.io.content import MAX_PARTS, Array, Content, Finish, Piece, Shape, check_total
from toonshade.io.gltf.document import Document, Json, extension, size
from toonshade.io.gltf.materials import Materials
from toonshade.io.gltf.primitives import counts, read_shape
from toonshade.io.source import BLAMED, Source, blame
from toonshade.scene.transforms import IDENTITY, compose, transform

_INSTANCING = "EXT_mesh_gpu_instancing"
_ABOUT_FACE = transform(rotate=(0, 180, 0))
_AT_REST = {"translation": (0, 0, 0), "rotation": (0, 0, 0, 1), "scale": (1, 1, 1)}
_UNMOVED = np.concatenate(list(_AT_REST.values()), dtype=float)


def read(source: Source) -> Content:
    document = Document(source)
    nodes = document.json.get("nodes") or []
    roots, links = _forest(document, nodes)
    worlds = _worlds(nodes, links)
    shown = _shown(document, nodes, roots)
    document.check("meshes", [node["mesh"] for node in shown.values()])
    _check_totals(document, shown)
    reader = _Reader(document, worlds)
    pieces: list[Piece] = []
    try:
        for index, node in shown.items():
            pieces += reader.pieces(index, node)
    except BLAMED as error:
        blame(f"nodes[{index}]", error)
    backward = extension(document.json, "VRM") is not None  # version 0.x faces -Z
    backward &= extension(document.json, "VRMC_vrm") is None
    return Content(pieces, _ABOUT_FACE if backward else IDENTITY)


def _forest(document: Document, nodes: list[Json]) -> tuple[list[int], list[int]]:
    """The roots, and each parent followed by a child of its own, from the top down."""
    below = [node.get("children") or () for node in nodes]
    children = list(chain.from_iterable(below))
    document.check("nodes", children)
    if len(distinct := set(children)) < len(children):
        child = Counter(children).most_common(1)[0][0]
        raise ValueError(f"nodes[{child}] has two parents: the nodes form a cycle, or no tree")
    roots = [index for index in range(len(nodes)) if index not in distinct]
    reached = roots.copy()
    links: list[int] = []
    for parent in reached:
        for child in below[parent]:
            reached.append(child)
            links += parent, child
    if len(reached) < len(nodes):
        parents = {child: parent for parent, own in enumerate(below) for child in own}
        index = max(distinct.difference(reached))
        while index in parents:
            index = parents.pop(index)
        raise ValueError(f"nodes[{index}] is its own ancestor: the nodes form a cycle")
    return roots, links


def _stacked(name: str, rows: list[Any], width: int) -> Array:
    try:
        if set(map(len, rows)) != {width}:
            raise ValueError
        return np.fromiter(chain.from_iterable(rows), float).reshape(len(rows), width)
    except (ValueError, TypeError):
        raise ValueError(f"a node's {name} is not {width} numbers") from None


def _worlds(nodes: list[Json], links: list[int]) -> Array:
    """Each node's matrix, with those of its ancestors."""
    rows = np.empty((len(nodes), 10))
    rows[:], start = _UNMOVED, 0
    for name, rest in _AT_REST.items():
        if given := [index for index, node in enumerate(nodes) if name in node]:
            values = _stacked(name, [nodes[index][name] for index in given], len(rest))
            rows[given, start : start + len(rest)] = values
        start += len(rest)
    worlds: Array = _toonshade.node_matrices(rows)
    if given := [index for index, node in enumerate(nodes) if "matrix" in node]:
        columns = _stacked("matrix", [nodes[index]["matrix"] for index in given], 16)
        worlds[given, :3] = columns.reshape(-1, 4, 4).swapaxes(1, 2)[:, :3]
    _toonshade.nest_matrices(worlds, np.array(links, np.uint64))
    return worlds


def _shown(document: Document, nodes: list[Json], roots: list[int]) -> dict[int, Json]:
    """The visible nodes of the default scene that have a mesh, parents first."""
    if document.json.get("scenes"):
        roots = document.item("scenes", document.json.get("scene", 0)).get("nodes") or []
        document.check("nodes", roots)
    stack, seen = roots[::-1], {}
    while stack:
        index = stack.pop()
        node = nodes[index]
        visibility = "extensions" in node and extension(node, "KHR_node_visibility")
        if index not in seen and (not visibility or visibility.get("visible", True)):
            seen[index] = "mesh" in node
            stack += reversed(node.get("children") or ())
    return {index: nodes[index] for index, has_mesh in seen.items() if has_mesh}


def _variant(node: Json) -> Hashable:
    """Equal for nodes that show the same shapes."""
    if "skin" in node or "weights" in node:
        return repr((node["mesh"], node.get("skin", ()), node.get("weights")))
    return int(node["mesh"])


def _instance_attributes(node: Json) -> Json:
    given = (extension(node, _INSTANCING) or {}).get("attributes")
    if not given:
        return {}
    return {name: given[name.upper()] for name in _AT_REST if name.upper() in given}


def _instance_count(document: Document, node: Json) -> int:
    accessors = [document.item("accessors", i) for i in _instance_attributes(node).values()]
    found = {size(accessor, "count") for accessor in accessors} or {1}
    if len(found) > 1:
        raise ValueError(f"the attributes of {_INSTANCING} differ in length")
    return found.pop()


def _check_totals(document: Document, shown: dict[int, Json]) -> None:
    def measure(mesh: Json) -> tuple[int, int, int]:
        triangles = vertices = 0
        for primitive in mesh["primitives"]:
            own = counts(document, primitive)
            triangles, vertices = triangles + own[0], vertices + own[1]
        return triangles, vertices, len(mesh["primitives"])

    triangles = vertices = parts = 0
    variants: dict[Hashable, tuple[int, int, int]] = {}
    for node in shown.values():
        own = variants.get(variant := _variant(node))
        if own is None:
            own = variants[variant] = document.once("meshes", node["mesh"], measure)
            vertices += own[1]
        copies = _instance_count(document, node) if "extensions" in node else 1
        triangles, parts = triangles + own[0] * copies, parts + own[2] * copies
    check_total(triangles, "triangles, with every instance counted,")
    check_total(vertices, "vertices")
    check_total(parts, "parts", MAX_PARTS)


class _Reader:
    def __init__(self, document: Document, worlds: Array) -> None:
        self.document, self.worlds = document, worlds
        self.materials = Materials(document)
        self._variants: dict[Hashable, list[tuple[Shape, Finish, Any]]] = {}

    def pieces(self, index: int, node: Json) -> list[Piece]:
        dressed = self._variants.get(variant := _variant(node))
        if dressed is None:
            dressed = self._variants[variant] = self._dressed(node)
        name = node.get("name") or self.document.item("meshes", node["mesh"]).get("name")
        world = self.worlds[index]
        places = self._places(node, world) if "extensions" in node else (world,)
        return [
            Piece(str(name or f"node{index}"), shape, finish, matrix)
            for shape, finish, own in dressed
            for matrix in (places if own is None else own)
        ]

    def _dressed(self, node: Json) -> list[tuple[Shape, Finish, Any]]:
        """Each shape, with its finish and, as a skin ignores its node's, any place of its own."""
        document = self.document
        mesh = document.item("meshes", node["mesh"])
        weights = tuple(node.get("weights") or mesh.get("weights") or ())
        weights = tuple(number("a morph weight", w) for w in weights) if any(weights) else ()
        joints = document.once("skins", node["skin"], self._joints) if "skin" in node else None
        rigid = joints is None or len(joints) == 1
        shapes = document.once(
            "meshes",
            node["mesh"],
            lambda mesh: self._shapes(mesh, weights, None if rigid else joints),
            (weights, None if rigid else node["skin"]),
        )
        skinned = joints if rigid else [IDENTITY]
        return [(shape, finish, skinned if bound else None) for shape, finish, bound in shapes]

    def _shapes(
        self, mesh: Json, weights: tuple[float, ...], joints: Array | None
    ) -> list[tuple[Shape, Finish, bool]]:
        shapes = []
        for primitive in mesh["primitives"]:
            if counts(self.document, primitive)[0]:
                finish, uv_sets = self.materials.get(primitive.get("material"))
                bound = "JOINTS_0" in primitive["attributes"]
                own = joints if bound else None
                shape = read_shape(self.document, primitive, uv_sets, weights, own)
                shapes.append((shape, finish, bound))
        return shapes

    def _places(self, node: Json, world: Array) -> Any:
        given = _instance_attributes(node)
        if not given:
            return [world]
        count = _instance_count(self.document, node)
        columns = [
            self.document.floats(given[name], name, len(rest))
            if name in given
            else np.tile(rest, (count, 1))
            for name, rest in _AT_REST.items()
        ]
        return compose(world, _toonshade.node_matrices(np.hstack(columns).astype(float, "C")))

    def _joints(self, skin: Json) -> Array:
        """Each joint's matrix, or only one if all are the same. That is so in the pose that a mesh
        was bound in, and then its vertices and normals stay exactly as they were saved."""
        self.document.check("nodes", skin["joints"])
        joints: Array = self.worlds[skin["joints"]]
        if not len(joints):
            raise ValueError("it has no joints")
        reach = abs(joints[:, :3, 3]).max()
        if "inverseBindMatrices" in skin:
            binds = self.document.floats(skin["inverseBindMatrices"], "inverseBindMatrices", 16)
            if len(binds) < len(joints):
                raise ValueError(f"it has {len(joints)} joints but {len(binds)} bind matrices")
            joints = compose(joints, binds[: len(joints)].reshape(-1, 4, 4).swapaxes(1, 2))
        spread = abs(joints - joints[0])[:, :3].max(axis=(0, 1))
        same = spread[:3].max() <= 1e-4 * abs(joints[0, :3, :3]).max() and spread[3] <= 1e-4 * reach
        return joints[:1] if same else joints
