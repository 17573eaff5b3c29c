"""A look or a scene as a folder of Unity assets."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from toonshade.core.errors import brief, choice
from toonshade.export.names import Names, file_stem
from toonshade.export.unity_project import material
from toonshade.export.unity_project.folder import Folder
from toonshade.export.unity_project.images import png_of, texture_importer
from toonshade.export.unity_project.properties import OUTLINE_MAP, Slot
from toonshade.export.unity_project.shader import Shader
from toonshade.io.unity_files import digest
from toonshade.io.unity_values import UnityMaterial
from toonshade.materials.look import to_material
from toonshade.materials.looks import Toon
from toonshade.materials.paint import Paint
from toonshade.scene.mesh import Mesh
from toonshade.scene.scene import Part, Scene, to_scene
from toonshade.values.image_files import PathLike
from toonshade.values.texture import Texture

PIPELINES = ("urp", "builtin")

_SHADER_IMPORTER = ("ShaderImporter:", "  externalObjects: {}", "  defaultTextures: []")


def unity(
    material_or_scene: Any, folder: PathLike, pipeline: str = "urp", *, name: str | None = None
) -> list[Path]:
    """Writes a shader, a material and their textures for "urp" or "builtin", and returns the paths.

    A scene gets a material for each part, with its paint. `name` is that of the files, by default
    the look's; for a scene it goes before each part's name. Exporting again updates these files.
    If any other file is in the way, it is a FileExistsError, and nothing is written.
    """
    if not isinstance(folder, (str, os.PathLike)):
        raise TypeError(f"folder must be a path, not {brief(folder)}")
    if not isinstance(name, (str, type(None))):
        raise TypeError(f"name must be text, not {brief(name)}")
    shared = isinstance(material_or_scene, (Scene, Mesh))
    export = _Export(folder, choice("pipeline", pipeline, PIPELINES), shared)
    if shared:
        export.add_scene(to_scene(material_or_scene), name or "")
    else:
        look = to_material(material_or_scene)
        export.add(name or look.name, Shader(look, Paint(), pipeline))
    return export.folder.write()


def _part_shader(part: Part, pipeline: str) -> Shader:
    """With the options that the part's look inherits. An inherited outline keeps its own colour."""
    look = part.material or Toon()
    inherited = {k: v for k, v in part.options.given().items() if getattr(look.options, k) != v}
    outline = inherited.get("outline")
    inker = part.original if outline and outline.width and outline.color is None else None
    look = look.with_options(**inherited) if inherited else look
    try:
        return Shader(look, part.paint, pipeline, part.cast_shadow, part.receive_shadow, inker)
    except ValueError as error:
        raise ValueError(f"part {part.name!r}: {error}") from None


class _Export:
    """Where files are `shared` between parts, a digest of its content ends each one's name. One
    scene then cannot change what another's materials use."""

    def __init__(self, folder: PathLike, pipeline: str, shared: bool) -> None:
        self.folder, self.pipeline, self.shared = Folder(folder, pipeline), pipeline, shared
        self._names = Names(key=str.casefold)
        self._shaders: dict[str, str] = {}
        self._textures: dict[Any, tuple[Texture, material.Saved]] = {}

    def add_scene(self, scene: Scene, prefix: str) -> None:
        if not scene.parts:
            raise ValueError("the scene has no parts to export")
        shaders: dict[Any, Shader] = {}
        for part in scene.parts:
            shadows = part.cast_shadow, part.receive_shadow
            key = id(part.material), id(part.original), part.paint, shadows
            if key not in shaders:
                shaders[key] = _part_shader(part, self.pipeline)
            words = dict.fromkeys(filter(None, (prefix, part.name, part.material_name)))
            self.add("_".join(words), shaders[key])

    def add(self, wanted: str, shader: Shader) -> None:
        name = self._names.claim(file_stem(wanted))
        for key, value in shader.properties.values.items():
            if isinstance(value, Texture) and (key in shader.look.params or key == OUTLINE_MAP):
                shader.properties.texture(key, read=False)
        files = {
            own.name: self._texture(own.value, own.value.texture, name + own.name)
            for own in shader.properties.declared.values()
            if isinstance(own.value, Slot) and own.value.texture
        }
        guid = self._shader(shader, name)
        text = material.material_text(name, shader, guid, files, self._earlier(f"{name}.mat"))
        self.folder.add(f"{name}.mat", text.encode(), material.IMPORTER)

    def _earlier(self, name: str) -> UnityMaterial | None:
        """The last export of a look alone, whose paint was left to Unity."""
        if self.shared or not self.folder.has_own(name):
            return None
        return UnityMaterial(self.folder.path / name)

    def _shader(self, shader: Shader, name: str) -> str:
        mark = digest(shader.structure().encode())
        if mark not in self._shaders:
            name = f"{file_stem(shader.look.name)}_{mark[:8]}" if self.shared else name
            text = shader.text(name).encode()
            self._shaders[mark] = self.folder.add(f"{name}.shader", text, _SHADER_IMPORTER)
        return self._shaders[mark]

    def _texture(self, slot: Slot, texture: Texture, name: str) -> material.Saved:
        importer = texture_importer(texture, slot.normal_map)
        key = id(texture.pixels), *importer
        if key not in self._textures:
            data = png_of(texture, slot.span)
            if self.shared:
                mark = digest(data + "".join(importer).encode())
                name = f"{file_stem(texture.name or 'texture')}_{mark[:8]}"
            guid = self.folder.add(f"{name}.png", data, importer)
            self._textures[key] = texture, material.Saved(guid, digest(data))  # keeps the id in use
        return self._textures[key][1]
