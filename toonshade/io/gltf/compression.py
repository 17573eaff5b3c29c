"""Draco and meshopt data, through their own libraries."""

from __future__ import annotations

import numpy as np

from toonshade.io.content import Array
from toonshade.io.gltf.schema import MeshoptView
from toonshade.values.file_errors import library_for

DRACO = "KHR_draco_mesh_compression"
MESHOPT = ("EXT_meshopt_compression", "KHR_meshopt_compression")


def decode_meshopt(data: memoryview, packed: MeshoptView, name: str) -> memoryview:
    meshopt = library_for(name, "meshopt", "meshopt")
    layout = packed.count, packed.byte_stride, packed.mode, packed.filter
    try:
        rows = meshopt.decode_gltf_buffer(bytes(data), *layout)
    except (RuntimeError, ValueError) as error:
        raise ValueError(f"its {name} data is damaged: {error}") from None
    return memoryview(rows.tobytes())


def decode_draco(data: memoryview, wanted: dict[str, int]) -> tuple[Array, dict[str, Array]]:
    """The faces, and the attributes that `wanted` maps from names to Draco's numbers."""
    draco = library_for(DRACO, "DracoPy", "draco")
    try:
        mesh = draco.decode(bytes(data))
        faces = np.asarray(mesh.faces).reshape(-1, 3)
        found = {name: mesh.get_attribute_by_unique_id(number) for name, number in wanted.items()}
    except Exception as error:  # DracoPy's own exceptions have no narrower base
        raise ValueError(f"its Draco data is damaged: {error}") from None
    for name, attribute in found.items():
        if attribute is None or attribute["data"] is None:
            raise ValueError(f"its Draco data has no {name}")
    return faces, {name: attribute["data"] for name, attribute in found.items()}
