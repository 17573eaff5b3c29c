"""A program that reads an FBX from its input with ufbx, and writes plain data to its output.

It is a process of its own because the ufbx binding (0.0.5) hands out elements without counting the
reference, and crashes once they are dropped. Here they are all kept, and never freed. That also
puts a bound on the memory that a file can make the parser take.
"""

import marshal
import os
import sys
from array import array
from typing import Any

_MAPS = ("base_color", "base_factor", "opacity", "emission_color", "emission_factor", "normal_map")
_CLASSIC = ("transparency_color", "transparency_factor", "bump", "specular_factor")
_kept: list[Any] = []


def keep(element: Any) -> Any:
    _kept.append(element)
    return element


def floats(value: Any) -> Any:
    return [floats(item) for item in value] if isinstance(value, tuple) else value


def raw(items: Any) -> bytes:
    return memoryview(items).tobytes() if len(items) else b""


def raw_indices(items: Any) -> bytes:
    """The binding gives no buffer for a list of these."""
    return array("I", items).tobytes()


def describe_skin(mesh: Any, node: Any) -> tuple[Any, list[Any]] | None:
    """The matrix of vertices without weights, and each joint's vertices, weights and matrix."""
    skins = keep(list(mesh.skin_deformers))
    if not skins:
        return None
    return floats(node.geometry_to_world), [
        (raw_indices(joint.vertices), raw(joint.weights), floats(joint.geometry_to_world))
        for joint in keep(list(skins[0].clusters))
    ]


def describe_mesh(mesh: Any, node: Any) -> dict[str, Any]:
    given = {
        "vertices": mesh.skinned_position,
        "normals": mesh.vertex_normal,  # as authored: ufbx makes its skinned normals anew
        "colors": mesh.vertex_color,
        **dict(zip(("uv", "uv2"), [one.vertex_uv for one in mesh.uv_sets], strict=False)),
    }
    return {
        "attributes": {
            k: (raw(x.values), raw_indices(x.indices)) for k, x in given.items() if x.exists
        },
        "skin": describe_skin(mesh, node),
        "faces": raw(mesh.faces),
        "materials": raw_indices(mesh.face_material),
        "uv_sets": [one.name for one in mesh.uv_sets],
    }


def describe_texture(texture: Any) -> dict[str, Any]:
    return {
        "names": [texture.relative_filename, texture.absolute_filename, texture.filename],
        "content": bytes(texture.content),
        "uv_set": texture.uv_set,
        "clamped": [bool(texture.wrap_u), bool(texture.wrap_v)],
        "transform": floats(texture.uv_to_texture),
    }


def describe_material(material: Any, ufbx: Any, textures: dict[int, Any]) -> dict[str, Any]:
    """For each property: its value or None, and the number of its texture or None."""

    def describe(channel: Any) -> tuple[Any, int | None]:
        texture, number = keep(channel.texture), None
        files = keep(list(texture.file_textures)) if texture and channel.texture_enabled else []
        if files:
            number = files[0].typed_id
            if number not in textures:
                textures[number] = describe_texture(files[0])
        return floats(channel.value_vec4) if channel.has_value else None, number

    opacity = ufbx.find_real(material.props, "Opacity", -1.0)
    return {
        "name": material.name,
        "classic_opacity": None if opacity < 0 else opacity,
        **{name: describe(getattr(material.pbr, name)) for name in (*_MAPS, "roughness")},
        **{name: describe(getattr(material.fbx, name)) for name in _CLASSIC},
    }


def describe_scene(data: bytes) -> dict[str, Any]:
    import ufbx

    scene = keep(
        ufbx.load_memory(
            data,
            file_format=ufbx.FileFormat.FBX,
            load_external_files=False,
            ignore_animation=True,
            evaluate_skinning=True,
            use_blender_pbr_material=True,
            index_error_handling=ufbx.IndexErrorHandling.ABORT_LOADING,
            target_axes=ufbx.axes_right_handed_y_up,
            target_unit_meters=1.0,
        )
    )
    found: dict[str, Any] = {"nodes": [], "meshes": {}, "materials": {}, "textures": {}}
    for node in keep(list(scene.nodes)):
        mesh = keep(node.mesh)
        if not mesh or not node.visible or not mesh.num_triangles:
            continue
        if mesh.typed_id not in found["meshes"]:
            found["meshes"][mesh.typed_id] = describe_mesh(mesh, node)
        materials = keep(list(node.materials))
        for one in materials:
            if one.typed_id not in found["materials"]:
                found["materials"][one.typed_id] = describe_material(one, ufbx, found["textures"])
        place = floats(node.geometry_to_world if mesh.skinned_is_local else ufbx.identity_matrix)
        numbers = [one.typed_id for one in materials]
        found["nodes"].append((node.name, mesh.typed_id, mesh.num_triangles, place, numbers))
    return found


def main() -> None:
    sys.path[:], memory, data = marshal.load(sys.stdin.buffer)
    if sys.platform == "linux":
        import resource

        allowed = [x for x in resource.getrlimit(resource.RLIMIT_AS) if x != resource.RLIM_INFINITY]
        resource.setrlimit(resource.RLIMIT_AS, (min([memory, *allowed]),) * 2)
    try:
        result: Any = describe_scene(data)
    except Exception as error:
        result = str(error) or type(error).__name__
    sys.stdout.buffer.write(marshal.dumps(result))
    sys.stdout.flush()
    os._exit(0)


if __name__ == "__main__":
    main()
