"""The text of a .mat file."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from toonshade.export.unity_project.properties import BLANK, OUTLINE_COLOR, OUTLINE_MAP, Slot
from toonshade.export.unity_project.shader import Shader
from toonshade.export.unity_project.variants import replaced
from toonshade.io.unity_files import RECORD_TAG
from toonshade.io.unity_values import UnityMaterial
from toonshade.materials.look import Material
from toonshade.materials.paint import PREFIX
from toonshade.materials.saved import material_to_data
from toonshade.values.texture import Texture

IMPORTER = ("NativeFormatImporter:", "  externalObjects: {}", "  mainObjectFileID: 2100000")


class Saved(NamedTuple):
    """A texture's file."""

    guid: str
    digest: str


def material_text(
    name: str, shader: Shader, guid: str, files: Mapping[str, Saved], earlier: UnityMaterial | None
) -> str:
    """`guid` is the shader's, and `files` has an entry for each texture property that is set. The
    paint is that of an `earlier` export, if one is given."""
    links = {own: {"fileID": 2800000, "guid": x.guid, "type": 3} for own, x in files.items()}
    values = {own.name: own.value for own in shader.properties.declared.values()}
    if earlier:
        _keep_paint(earlier, shader, values, links)
    textures, floats, colors = [], [], []
    for own, value in sorted(values.items()):
        if isinstance(value, Slot):
            link = ", ".join(f"{key}: {x}" for key, x in links.get(own, {"fileID": 0}).items())
            textures += [
                f"- {own}:",
                f"    m_Texture: {{{link}}}",
                f"    m_Scale: {_flow('xy', value.tiling[:2])}",
                f"    m_Offset: {_flow('xy', value.tiling[2:])}",
            ]
        elif isinstance(value, tuple):
            colors.append(f"- {own}: {_flow('rgba', value)}")
        else:
            floats.append(f"- {own}: {_number(value)}")
    record = json.dumps(_record(shader, files)).replace("'", "''")
    return f"""%YAML 1.1
%TAG !u! tag:unity3d.com,2011:
--- !u!21 &2100000
Material:
  serializedVersion: 6
  m_ObjectHideFlags: 0
  m_CorrespondingSourceObject: {{fileID: 0}}
  m_PrefabInstance: {{fileID: 0}}
  m_PrefabAsset: {{fileID: 0}}
  m_Name: {json.dumps(name, ensure_ascii=False)}
  m_Shader: {{fileID: 4800000, guid: {guid}, type: 3}}
  m_ShaderKeywords: {" ".join(sorted(shader.properties.keywords))}
  m_LightmapFlags: 4
  m_EnableInstancingVariants: 0
  m_DoubleSidedGI: 0
  m_CustomRenderQueue: {shader.look.options.draw_order}
  stringTagMap:
    {RECORD_TAG}: '{record}'
  disabledShaderPasses: []
  m_SavedProperties:
    serializedVersion: 3
    m_TexEnvs:{_block(textures)}
    m_Floats:{_block(floats)}
    m_Colors:{_block(colors)}
"""


def _keep_paint(
    earlier: UnityMaterial, shader: Shader, values: dict[str, Any], links: dict[str, Any]
) -> None:
    """A look replaces only the lighting: a texture that was assigned in Unity stays."""
    for key, own in shader.properties.declared.items():
        name = own.name
        if not (str(key).startswith(PREFIX) or name in ("_CastShadows", "_ReceiveShadows")):
            continue
        if f'"{name}"' in str(earlier.record):  # it was the name of a parameter
            continue
        if isinstance(own.value, Slot):
            values[name] = own.value._replace(tiling=earlier.tiling(name))
            links[name] = earlier.texture_link(name)
        elif name in earlier.names("color"):
            values[name] = earlier.vector(name)
        elif name in earlier.names("number"):
            values[name] = earlier.number(name)


def _block(lines: list[str]) -> str:
    return "".join(f"\n    {line}" for line in lines) or " []"


def _number(value: float) -> str:
    return np.format_float_positional(value, trim="-")


def _flow(letters: str, numbers: Any) -> str:
    return (
        "{" + ", ".join(f"{k}: {_number(x)}" for k, x in zip(letters, numbers, strict=True)) + "}"
    )


def _hollow(texture: Texture) -> Texture:
    return Texture(BLANK.pixels, **texture.settings)


def _without_pixels(look: Material) -> Material:
    textures = {k: _hollow(v) for k, v in look.params.items() if isinstance(v, Texture)}
    hollow, outline = replaced(look, textures), look.own_options.outline
    if outline and outline.width_map:
        return hollow.with_options(outline=replace(outline, width_map=_hollow(outline.width_map)))
    return hollow


def _record(shader: Shader, files: Mapping[str, Saved]) -> dict[str, Any]:
    """The saved look, whose pixels are in the textures' own files, and where its values are now."""
    record: dict[str, Any] = {"look": material_to_data(_without_pixels(shader.look))}
    names, texels = record.setdefault("properties", {}), record.setdefault("textures", {})
    ours = {*shader.look.params, OUTLINE_COLOR, OUTLINE_MAP}
    for key, own in shader.properties.declared.items():
        if isinstance(key, str) and key.partition(".")[0] in ours:
            names[key] = own.name
            if isinstance(own.value, Slot) and own.value.texture:
                texture = own.value.texture
                span = own.value.span if texture.pixels.dtype.kind == "f" else None
                texels[key] = {**files[own.name]._asdict(), "srgb": texture.srgb, "span": span}
    return record
