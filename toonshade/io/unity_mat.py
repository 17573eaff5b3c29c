"""A Unity material's values as a look."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from pathlib import Path

from toonshade.core.errors import FormatError
from toonshade.io import unity_mtoon
from toonshade.io.unity_exported import read_exported
from toonshade.io.unity_matching import Matcher
from toonshade.io.unity_values import UnityMaterial
from toonshade.materials.definition import Kind
from toonshade.materials.look import Material
from toonshade.materials.looks import Standard, Toon
from toonshade.materials.mtoon import MToon
from toonshade.values.image_files import PathLike

_BUILT_IN_SHADERS = "0000000000000000f000000000000000"
_USUAL_NAMES = {
    "color": ("_Color", "_BaseColor"),
    "ramp": ("_Ramp", "_RampTex", "_RampMap", "_RampTexture"),
    "texture": ("_Texture", "_MatCap", "_MatCapTex"),
}
# A material that was moved between the Standard shader and URP's Lit keeps the properties of both.
_STANDARD_NAMES = {"color": ("_Color",), "smoothness": ("_Glossiness",)}
_LIT_NAMES = {"color": ("_BaseColor", "_Color"), "smoothness": ("_Smoothness", "_Glossiness")}
_TOON_HDR = ("_AmbientColor", "_SpecularColor", "_RimColor")


def read_unity_material(path: PathLike, kinds: Sequence[Kind]) -> Material:
    """The look in a .mat file. A kind is needed unless the file is toonshade's own export of a
    built-in look, MToon, or has the properties of ts.Toon."""
    try:
        source = UnityMaterial(Path(path))
        if source.record:
            return read_exported(source, kinds)
        if kinds[1:]:
            raise ValueError("a Unity material is one look: give one kind")
        matcher = Matcher(source)
        look = _look(matcher, kinds[0] if kinds else _evident_kind(matcher))
    except FormatError:
        raise
    except (ValueError, TypeError) as error:
        raise FormatError(f"{path} cannot be loaded: {error}") from None
    for name in matcher.missing:
        where = source.assets.root
        warnings.warn(f"{path}: the texture of {name} is not under {where}", stacklevel=3)
    return look


def _evident_kind(matcher: Matcher) -> Kind:
    numbers, shader = set(matcher.names("number")), matcher.source.shader
    if shader in unity_mtoon.SHADERS:
        return MToon
    is_toon, is_mtoon = "_RimThreshold" in numbers, not numbers.isdisjoint(unity_mtoon.TELLING)
    if is_toon == is_mtoon or shader == _BUILT_IN_SHADERS:
        raise ValueError("its shader is not known here: give the look, as in kind=ts.Standard")
    return Toon if is_toon else MToon


def _look(matcher: Matcher, kind: Kind) -> Material:
    if kind is MToon:
        return unity_mtoon.read_mtoon(matcher)
    if kind is Standard:
        built_in = matcher.source.shader == _BUILT_IN_SHADERS
        values = matcher.values(kind, _STANDARD_NAMES if built_in else _LIT_NAMES)
    else:
        values = matcher.values(kind, _USUAL_NAMES, _TOON_HDR if kind is Toon else ())
    if not values:
        raise ValueError(
            f"none of its properties is a parameter of {kind.spelling}: "
            f"{', '.join(kind.parameters) or 'it has none'}"
        )
    return kind(**values)
