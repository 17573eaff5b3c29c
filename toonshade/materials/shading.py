"""Programs that run a material over buffers."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from toonshade import _toonshade
from toonshade.core.arguments import run_converted
from toonshade.core.cache import remember
from toonshade.core.compiler import Argument, compile_graph
from toonshade.core.errors import is_gamma, suggest
from toonshade.core.graph import Value, apply, as_value, input_node, vector
from toonshade.core.rewrite import substitute
from toonshade.materials.blending import blend, survives
from toonshade.materials.surface import FIELDS, KEY_LIGHT, SHADE_FRACTION, Field
from toonshade.terms.basic import lerp
from toonshade.terms.color import linear_to_srgb, srgb_to_linear
from toonshade.values.buffers import Buffers, ball
from toonshade.values.image import Image, pixel_type

if TYPE_CHECKING:
    from toonshade.materials.look import Material

BACKDROP = "#474c5a"
"""The default background of a render: a slate on which both dye and shine can be seen."""

_INPUTS = {
    **FIELDS,
    "light_position": Field(3, _toonshade.VECTOR, None),
    "background": Field(3, _toonshade.LINEAR_COLOR, None),
    "coverage": Field(1, _toonshade.FRACTION, None),
}
_ALWAYS = ("normal", "view", "light", "light_color", "ambient", "shadow", "albedo", "background")


class Bound(NamedTuple):
    shader: _toonshade.Shader
    arguments: tuple[Argument, ...]
    ambient: tuple[float, ...]

    def run(self, values: Any, out: Any, pixels_allowed: bool = False) -> Any:
        return run_converted(self.shader, self.arguments, values, out, False, pixels_allowed)


def surface_from(given: Iterable[str]) -> dict[str, Value]:
    """Every field of the surface, from inputs with these names and defaults for the rest."""
    fields = {name: as_value(f.default) for name, f in FIELDS.items() if f.default is not None}
    fields.update({name: input_node(name, _INPUTS[name].width) for name in given})
    if "light_position" in fields:
        fields["light"] = fields["light_position"] - fields["position"]
    fields.setdefault("shade_color", fields["albedo"] * SHADE_FRACTION)
    fields.setdefault("uv2", fields["uv"])
    return {
        name: apply("normalize", value) if _INPUTS[name].unit else value
        for name, value in fields.items()
    }


def bind(
    material: Material,
    color_space: str,
    names: tuple[str, ...],
    purpose: Hashable,
    graph: Callable[[], Value],
) -> Bound:
    """`graph`, which reads the surface, as a shader of the inputs `names`. `purpose` tells it from
    the other graphs of this material."""
    gamma = is_gamma(color_space)
    for name in set(names) - _INPUTS.keys():
        hint = suggest(name, [*FIELDS, "light_position", "background", "color_space"])
        if name in material.parameters:
            hint = f"It is a parameter: use .replace({name}=...)."
        raise TypeError(f"shade() has no argument {name!r}. {hint}")
    arguments = tuple(_INPUTS[name].argument(name, gamma) for name in names)
    drawing = [layer.options.blend for layer in material.layers], material.options.alpha_cutoff
    program = remember(
        (purpose, material.structure(), repr(drawing), arguments, gamma),
        lambda: compile_graph(substitute([graph()], surface_from(names)), arguments),
    )
    shader = program.bind(material.uniforms(gamma), gamma)
    return Bound(shader, arguments, material.ambient.bind(gamma))


def _over(material: Material, gamma: bool, behind: Any, behind_alpha: Any) -> tuple[Any, Any, Any]:
    """Premultiplied colour and alpha with the material on top, and where it is not cut out."""
    traces = material.traces(gamma)
    color, alpha = behind, behind_alpha
    for layer, trace in zip(material.layers, traces, strict=True):
        color, alpha = blend(layer.options.blend, trace, color, alpha)
    return color, 1 if alpha is None else alpha, survives(traces, material.options)


def bind_shade(material: Material, color_space: str, bare: bool, extra: tuple[str, ...]) -> Bound:
    if bare and all(layer.options.blend == "multiply" for layer in material.layers):
        raise ValueError(
            f"{material.name} only multiplies what is behind it, which is black by default: "
            "pass background="
        )

    def graph() -> Value:
        background = input_node("background", 3)
        color, _, kept = _over(material, is_gamma(color_space), background, None)
        return as_value(color if kept is None else np.where(kept, color, background))

    return bind(material, color_space, (*_ALWAYS, *extra), "shade", graph)


def picture(
    material: Material, coverage: Any, color_space: str, dtype: DTypeLike, given: Mapping[str, Any]
) -> Image:
    gamma, pixels = is_gamma(color_space), np.empty((*np.shape(coverage), 4), pixel_type(dtype))
    inputs = {"ambient": material.ambient, "light": KEY_LIGHT, "coverage": coverage}
    inputs.update({name: value for name, value in given.items() if value is not None})
    clear, as_bytes = "background" not in inputs, pixels.dtype == np.uint8

    def graph() -> Value:
        behind = as_value((0, 0, 0)) if clear else input_node("background", 3)
        color, alpha, kept = _over(material, gamma, behind, 0 if clear else None)
        cover: Any = input_node("coverage", 1)
        cover = cover if kept is None else cover * kept
        if clear:
            color = color / np.maximum(alpha, 1e-6) if isinstance(alpha, Value) else color
            color, alpha = np.where(cover > 0, color, 0), np.where(cover > 0, alpha * cover, 0)
        else:
            color = np.clip(color, 0, 1) if as_bytes else color
            color = np.where(cover > 0, lerp(behind, color, cover), behind)
        if as_bytes != gamma:  # bytes are sRGB, and floats linear
            color = linear_to_srgb(color) if as_bytes else srgb_to_linear(color)
        return vector([color, alpha])

    bound = bind(material, color_space, tuple(inputs), ("picture", as_bytes), graph)
    bound.run(list(inputs.values()), pixels, pixels_allowed=True)
    return Image.wrap(pixels)


def preview(material: Material, size: int = 160, **options: Any) -> Image:
    """The material on a ball with smooth edges. A see-through look gets a backdrop."""
    if material.options.blended:
        options.setdefault("background", BACKDROP)
    margin = 3 * size // 24
    sphere, around = ball(3 * size - 2 * margin), [(margin, margin), (margin, margin), (0, 0)]
    normal, uv = np.pad(sphere.normal, around), np.pad(sphere.uv, around)
    large = Buffers(normal, position=normal, uv=uv).shade(material, **options)
    return Image.wrap(np.array(large.to_pil().reduce(3)))
