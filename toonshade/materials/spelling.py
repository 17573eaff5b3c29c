"""The Python that rebuilds a material or one of its values."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from toonshade.materials.definition import Kind
from toonshade.materials.look import Material
from toonshade.materials.looks import Laser
from toonshade.materials.parameters import literal
from toonshade.values.outline import Outline
from toonshade.values.texture import Texture


def spell(value: Any) -> str:
    """A texture that came from no file has no spelling, and is described in angle brackets."""
    if isinstance(value, Texture) and value.path:
        usual = {**Texture([[0.0]]).settings, "name": value.path.stem}
        given = {name: x for name, x in value.settings.items() if x != usual[name]}
        return f"ts.Texture({', '.join([repr(str(value.path)), *keywords(given)])})"
    if isinstance(value, Outline) and value.width_map is not None:
        return repr(value).replace(repr(value.width_map), spell(value.width_map))
    return literal(value)


def keywords(values: Mapping[str, Any]) -> list[str]:
    return [f"{name}={spell(value)}" for name, value in values.items()]


def spell_params(material: Material, base: Mapping[str, Any]) -> list[str]:
    """The keyword arguments for the parameters that differ from `base`."""
    return [
        # Where the kind follows from the value, a bare 0.5 would be a number and not a grey.
        f"{name}={value!r}"
        if material.parameters[name].kind == "any" and not isinstance(value, Texture)
        else f"{name}={spell(value)}"
        for name, value in material.params.items()
        if value is not base[name] and value != base[name]
    ]


def _spell_kind(kind: Kind) -> str:
    if kind in Laser.layers:
        return f"{Laser.spelling}.layers[{Laser.layers.index(kind)}]"
    return kind.spelling


def spell_material(material: Material) -> str:
    if material.kind is None:
        return f"ts.Layers({', '.join(map(spell_material, material.layers))})"
    defaults = {name: parameter.default for name, parameter in material.parameters.items()}
    text = f"{_spell_kind(material.kind)}({', '.join(spell_params(material, defaults))})"
    options = ", ".join(keywords(material.own_options.given()))
    return text + (options and f".with_options({options})")
