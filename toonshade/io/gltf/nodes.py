"""The default scene of a glTF file, in its rest pose."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from toonshade import _toonshade
from toonshade.core.errors import number
from toonshade.io.content import MAX_PARTS, Array, Content, Finish, Piece, Shape, check_total
from toonshade.io.gltf.document import Document, item, read_once
from toonshade.io.gltf.materials import Materials
from toonshade.io.gltf.primitives import counts, read_shape
from toonshade.io.gltf.schema import Gltf, Node, Primitive, Skin
from toonshade.io.source import BLAMED, Source, blame
from toonshade.scene.transforms import IDENTITY, compose, transform

_ABOUT_FACE = transform(rotate=(0, 180, 0))
_AT_REST = {"TRANSLATION": (0, 0, 0), "ROTATION": (0, 0, 0, 1), "SCALE": (1, 1, 1)}
_NODE_FIELDS = "translation", "rotation", "scale", "matrix", "children"

Shapes = list[tuple[Shape, Finish, bool]]
"""Each with its finish, and whether it is bound to joints."""


def read(source: Source) -> Content:
    document = Document(source)
    gltf = document.gltf
    worlds, roots = _toonshade.world_matrices(gltf.nodes, _NODE_FIELDS)
    shown = _shown(gltf, roots)
    reader = _Reader(document, worlds)
    reader.check_totals(shown)
    backward = gltf.extensions.legacy_vrm and not gltf.extensions.vrm  # version 0.x faces -Z
    return Content(reader.pieces(shown), _ABOUT_FACE if backward else IDENTITY)


def _shown(gltf: Gltf, roots: Sequence[int]) -> dict[int, Hashable]:
    """The visible nodes of the default scene that have a mesh, parents first. Each has a key, which
    is equal for nodes that show the same shapes."""
    nodes = gltf.nodes
    if gltf.scenes:
        roots = item(gltf.scenes, "scenes", gltf.scene).nodes or ()
        if roots and (min(roots) < 0 or max(roots) >= len(nodes)):
            for index in roots:
                item(nodes, "nodes", index)
    stack, seen = [*reversed(roots)], bytearray(len(nodes))
    shown: dict[int, Hashable] = {}
    while stack:
        node = nodes[index := stack.pop()]
        if seen[index] or (node.extensions and not node.extensions.visibility.visible):
            continue
        seen[index] = True
        if node.mesh is not None:
            plain = node.skin is None and not node.weights
            shown[index] = node.mesh if plain else (node.mesh, node.skin, node.weights)
        if node.children:
            stack += node.children[::-1]
    return shown


def _instance_attributes(node: Node) -> dict[str, int]:
    given = node.extensions.instancing.attributes if node.extensions else {}
    return {name: given[name] for name in _AT_REST if name in given}


class _Reader:
    def __init__(self, document: Document, worlds: Array) -> None:
        self.document, self.gltf, self.worlds = document, document.gltf, worlds
        self.materials = Materials(document)
        self._totals: dict[Any, tuple[int, int, int]] = {}
        self._drawn: dict[Any, list[Primitive]] = {}
        self._skins: dict[int, Array] = {}
        self._shapes: dict[Hashable, Shapes] = {}

    def check_totals(self, shown: dict[int, Hashable]) -> None:
        """From the JSON alone. It also finds the primitives that have triangles."""
        nodes, triangles, vertices, parts = self.gltf.nodes, 0, 0, 0
        variants: dict[Hashable, tuple[int, int, int]] = {}
        for index, variant in shown.items():
            node, own = nodes[index], variants.get(variant)
            if own is None:
                own = variants[variant] = self._totals.get(node.mesh) or self._measure(node.mesh)
                vertices += own[1]
            copies = self._instance_count(node) if node.extensions else 1
            triangles, parts = triangles + own[0] * copies, parts + own[2] * copies
        check_total(triangles, "triangles, with every instance counted,")
        check_total(vertices, "vertices")
        check_total(parts, "parts", MAX_PARTS)

    def _measure(self, index: Any) -> tuple[int, int, int]:
        """A mesh's triangles, vertices and parts."""
        primitives = item(self.gltf.meshes, "meshes", index).primitives
        triangles = vertices = 0
        self._drawn[index] = drawn = []
        for primitive in primitives:
            try:
                own = counts(self.document, primitive)
            except BLAMED as error:
                blame(f"meshes[{index}]", error)
            triangles, vertices = triangles + own[0], vertices + own[1]
            if own[0]:
                drawn.append(primitive)
        self._totals[index] = totals = triangles, vertices, len(primitives)
        return totals

    def _instance_count(self, node: Node) -> int:
        found = {self.document.accessor(i).count for i in _instance_attributes(node).values()}
        if len(found) > 1:
            raise ValueError("the attributes of EXT_mesh_gpu_instancing differ in length")
        return found.pop() if found else 1

    def pieces(self, shown: dict[int, Hashable]) -> list[Piece]:
        nodes, meshes, worlds, pieces = self.gltf.nodes, self.gltf.meshes, self.worlds, []
        variants: dict[Hashable, tuple[Shapes, Any]] = {}
        for index, variant in shown.items():
            node: Any = nodes[index]
            try:
                if variant not in variants:
                    variants[variant] = self._posed(node)
                places = self._places(node, worlds[index]) if node.extensions else (worlds[index],)
            except BLAMED as error:
                blame(f"nodes[{index}]", error)
            name = str(node.name or meshes[node.mesh].name or f"node{index}")
            shapes, skin_places = variants[variant]
            for shape, finish, bound in shapes:
                for matrix in skin_places if bound and node.skin is not None else places:
                    pieces.append((name, shape, finish, matrix))
        return pieces

    def _posed(self, node: Any) -> tuple[Shapes, Any]:
        """Its shapes and, as a skin ignores its node's, the places of those that are bound."""
        weights = node.weights or self.gltf.meshes[node.mesh].weights or ()
        weights = tuple([number("a morph weight", w or 0) for w in weights]) if any(weights) else ()
        joints = None
        if node.skin is not None:
            joints = read_once(self._skins, self._joints, self.gltf.skins, "skins", node.skin)
        rigid = joints is None or len(joints) == 1
        shapes = self._shapes.get(key := (node.mesh, weights, None if rigid else node.skin))
        if shapes is None:
            try:
                shapes = self._read_shapes(node.mesh, weights, None if rigid else joints)
            except BLAMED as error:
                blame(f"meshes[{node.mesh}]", error)
            self._shapes[key] = shapes
        return shapes, joints if rigid else [IDENTITY]

    def _read_shapes(self, mesh: int, weights: tuple[float, ...], joints: Array | None) -> Shapes:
        shapes = []
        for primitive in self._drawn[mesh]:
            finish, uv_sets = self.materials.get(primitive.material)
            bound = "JOINTS_0" in primitive.attributes
            own = joints if bound else None
            shapes.append(
                (read_shape(self.document, primitive, uv_sets, weights, own), finish, bound)
            )
        return shapes

    def _places(self, node: Node, world: Array) -> Any:
        given = _instance_attributes(node)
        if not given:
            return [world]
        count = self._instance_count(node)
        columns = [
            self.document.floats(given[name], name, (len(rest),))
            if name in given
            else np.tile(rest, (count, 1))
            for name, rest in _AT_REST.items()
        ]
        return compose(world, _toonshade.node_matrices(np.hstack(columns).astype(float, "C")))

    def _joints(self, skin: Skin) -> Array:
        """Each joint's matrix, or only one if all are the same. That is so in the pose that a mesh
        was bound in, and then its vertices and normals stay exactly as they were saved."""
        matrices: Array = _toonshade.joint_matrices(self.worlds, skin.joints, self._binds(skin))
        return matrices

    def _binds(self, skin: Skin) -> Array | None:
        if skin.inverse_bind_matrices is None:
            return None
        binds = self.document.floats(skin.inverse_bind_matrices, "inverseBindMatrices", (16,))
        if len(binds) < len(skin.joints):
            raise ValueError(f"it has {len(skin.joints)} joints but {len(binds)} bind matrices")
        return binds[: len(skin.joints)]
