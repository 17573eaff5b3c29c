"""A material's properties: how each is declared, reached in HLSL and valued."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from toonshade.core.color import Color
from toonshade.export.names import Names, label, pascal_case
from toonshade.export.unity_project.images import RampPicture, ramp_picture, value_range
from toonshade.io.unity_files import NO_TILING, Tiling
from toonshade.materials.paint import PREFIX
from toonshade.materials.parameters import Parameter
from toonshade.values.ramp import Ramp
from toonshade.values.texture import Texture, transform_names

OUTLINE_COLOR, OUTLINE_MAP, NORMAL_MAP = "outline:color", "outline:width_map", PREFIX + "normal_map"

_USUAL_NAMES = {
    PREFIX + "color": "base_color",
    PREFIX + "texture": "main_tex",
    PREFIX + "alpha": "base_alpha",
    PREFIX + "shade_color": "base_shade_color",
    PREFIX + "shade_texture": "base_shade_tex",
    PREFIX + "emission": "emission_color",
    PREFIX + "emission_texture": "emission_map",
    NORMAL_MAP: "bump_map",
    PREFIX + "normal_scale": "bump_scale",
    PREFIX + "normal_green": "bump_green_sign",
}
_WRAPPERS = ("_Cull", "_Cutoff", "_OutlineWidth", "_CastShadows", "_ReceiveShadows")
_UNITYS_OWN = re.compile(
    r"_((Sin|Cos)?Time|TimeParameters|SpecColor|ZBufferParams|ExposureMultiplier|RTHandleScale"
    r"|(Projection|Screen|ScaledScreen)(Params|Size)|Light(Color0|Direction|Position|Coord)"
    r"|Light(Position|Projection|Shadow|Splits|Texture)\w+|Shadow(Bias|Coord\d?|MapTexture|Offsets)"
    r"|ScaleBias(Rt)?|AmbientOcclusionParam|GlobalMipBias|RenderingLayer\w+|AlphaToMaskAvailable"
    r"|(MainLight|Additional(Light|Shadow)|CascadeShadow|GlossyEnvironment|WorldSpace|Subtractive"
    r"|ScreenSpace|Camera|Debug|Dither|Frustum|Prev|Inv(Camera|Proj|View)|FP|APV)\w+"
    r"|(View|Proj|ViewProj)Matrix)"
)


class Slot(NamedTuple):
    """What a texture property holds. A texture of None is Unity's own white."""

    texture: Texture | None
    tiling: Tiling = NO_TILING
    span: tuple[float, float] = (0.0, 1.0)
    normal_map: bool = False


class Property(NamedTuple):
    """`head` is its line in Properties, up to the default, or empty if the shader has no use for
    it. `value` is a float, four floats or a Slot."""

    name: str
    head: str
    value: Any
    uniform: bool = True

    def line(self) -> str:
        if isinstance(self.value, Slot):
            return f'{self.head} = "{"bump" if self.value.normal_map else "white"}" {{}}'
        if isinstance(self.value, tuple):
            return f"{self.head} = ({', '.join(map(_plain, self.value))})"
        return f"{self.head} = {_plain(self.value)}"

    def declarations(self) -> tuple[list[str], list[str]]:
        """Those that belong in the material's constant buffer, and those that do not."""
        name = self.name
        if not self.head or not self.uniform:
            return [], []
        if not isinstance(self.value, Slot):
            return [f"{'float4' if isinstance(self.value, tuple) else 'float'} {name};"], []
        tiling = [] if "[NoScaleOffset]" in self.head else [f"float4 {name}_ST;"]
        return tiling, [f"Texture2D {name};", f"SamplerState sampler{name};"]


def _plain(number: float) -> str:
    """ShaderLab reads no exponents."""
    return np.format_float_positional(np.float32(number), trim="-")


class Properties:
    """Declares a property when the shader first reads it.

    `values` has a key for each parameter of the look, and prefixed ones for its paint and outline.
    """

    def __init__(
        self,
        values: Mapping[str, Any],
        parameters: Mapping[str, Parameter],
        tilings: Mapping[str, Tiling],
    ) -> None:
        self.values: dict[Any, Any] = dict(values)
        self.parameters, self.tilings = parameters, tilings
        self.declared: dict[Any, Property] = {}
        self.keywords: list[str] = []
        self._names = Names(_WRAPPERS, str.upper)
        self._name_of: dict[Any, str] = {}
        self._pictures: dict[str, RampPicture | None] = {}
        for key, value in values.items():
            if isinstance(value, Texture):
                columns = zip(*value.transform, strict=True)
                self.values.update(zip(transform_names(key), columns, strict=True))

    def name(self, key: Any) -> str:
        if key not in self._name_of:
            name = "_" + pascal_case(self._words(key))
            # The keywords of a choice are its name and its words, as Unity's own _SHADOWS_SOFT is.
            is_choice = key in self.parameters and self.parameters[key].choices
            name += "Mode" if is_choice and key.isalpha() and key != "mode" else ""
            name += "Value" if _UNITYS_OWN.fullmatch(name) else ""
            self._name_of[key] = self._names.claim(name)
        return self._name_of[key]

    def _words(self, key: Any) -> str:
        if isinstance(key, str):
            own, dot, member = key.partition(".")
            return _USUAL_NAMES.get(own, own) + dot + member
        return getattr(key, "name", "") or type(key).__name__

    def _declare(self, key: Any, kind: str, value: Any, marks: str = "", **more: Any) -> str:
        name, title = self.name(key), label(self._words(key)).title()
        head = f'{marks} {name} ("{title}", {kind})'.lstrip()
        self.declared[key] = Property(name, head, value, **more)
        return name

    def expression(self, key: str) -> str:
        """The HLSL for a number, a vector or a colour."""
        value = self.values[key]
        if isinstance(value, Color):
            return self._color(key, value)
        if isinstance(value, tuple):
            name = self._declare(key, "Vector", (*value, 0.0, 0.0)[:4])
            return f"{name}.{'xyzw'[: len(value)]}".removesuffix(".xyzw")
        parameter = self.parameters.get(key)
        if parameter is None or parameter.low is None or parameter.high is None:
            return self._declare(key, "Float", value)
        low, high = min(parameter.low, value), max(parameter.high, value)
        return self._declare(key, f"Range({_plain(low)}, {_plain(high)})", value)

    def _color(self, key: str, color: Color) -> str:
        """Unity decodes a plain Color only in a Linear project, and never an HDR one: just as we
        treat sRGB colours and floats."""
        if color.is_srgb and not all(0 <= x <= 1 for x in color.rgb):
            raise ValueError(
                f"{label(key)} is {color!r}, but Unity decodes only sRGB numbers from 0 to 1 as we "
                "do: brighten it with intensity=, or use linear floats"
            )
        name = self._declare(key, "Color", (*color.rgb, 1.0), "" if color.is_srgb else "[HDR]")
        if color.intensity == 1:
            return f"{name}.rgb"
        return f"({name}.rgb * {self._declare(f'{key}.intensity', 'Float', color.intensity)})"

    def texture(self, key: Any, read: bool = True) -> Property:
        """`key` may also be a Texture that is no parameter. One not `read` is only in the .mat."""
        if key not in self.declared:
            texture = self.values[key] if isinstance(key, str) else key
            blank = key == PREFIX + "texture" and texture is BLANK
            span = value_range(label(self._words(key)), texture)
            normal_map = key == NORMAL_MAP and span == (0, 1)
            slot = Slot(
                None if blank else texture, self.tilings.get(key, NO_TILING), span, normal_map
            )
            name = self._declare(key, "2D", slot, "[Normal]" if normal_map else "")
            if not read:
                self.declared[key] = Property(name, "", slot)
        return self.declared[key]

    def ramp(self, key: Any) -> RampPicture | None:
        """The picture of a ramp parameter, if one can stand for it."""
        if key not in self._pictures and isinstance(self.values.get(key), Ramp):
            self._pictures[key] = picture = ramp_picture(self.values[key])
            if picture:
                self._declare(key, "2D", Slot(picture.texture), "[NoScaleOffset]")
        return self._pictures.get(key)

    def switch(self, key: str) -> list[str]:
        """Returns the keyword of each setting. That of a toggle's off is `_`."""
        name, value, words = self.name(key), self.values[key], self.parameters[key].choices
        if words:
            unique = Names(key=str.upper)
            titles = [unique.claim(re.sub(r"^\d", r"N\g<0>", pascal_case(word))) for word in words]
            keywords = [f"{name}_{title}".upper() for title in titles]
            mark, index = f"[KeywordEnum({', '.join(titles)})]", words.index(value)
        else:
            keywords = ["_", f"TS{name.upper()}"]
            mark, index = f"[Toggle({keywords[1]})]", int(value)
        self._declare(key, "Float", float(index), mark, uniform=False)
        self.keywords += [keywords[index]] if keywords[index] != "_" else []
        return keywords

    def add_own(self, name: str, kind: str, value: float, marks: str = "") -> None:
        """One of the properties that the wrapper knows by name."""
        title = re.sub(r"\B([A-Z])", r" \1", name[1:])
        head = f'{marks} {name} ("{title}", {kind})'.lstrip()
        self.declared[f"unity:{name}"] = Property(name, head, float(value), name != "_Cull")

    def in_order(self) -> list[Property]:
        """As in the look's signature, then its paint, then the wrapper's own."""
        rank = {key: count for count, key in enumerate(self.values)}

        def place(key: Any) -> int:
            return rank.get(key.partition(".")[0] if isinstance(key, str) else key, len(rank))

        return [self.declared[key] for key in sorted(self.declared, key=place)]


BLANK = Texture(np.full((1, 1), 255, np.uint8))
"""Stands for the main texture of a part that has none, so that one can be assigned in Unity."""
