"""A look with its values, alone or in layers."""

from __future__ import annotations

import copy
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace as replace_field
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np
from numpy.typing import DTypeLike

from toonshade import _toonshade
from toonshade.core.color import Color
from toonshade.core.errors import brief, suggest
from toonshade.core.graph import Value, node
from toonshade.core.rewrite import rewrite
from toonshade.materials import shading
from toonshade.materials.options import Options
from toonshade.materials.parameters import UNSWITCHED, Parameter, switch_of, uniforms
from toonshade.materials.surface import KEY_LIGHT
from toonshade.materials.tracer import Trace
from toonshade.values.image import Image
from toonshade.values.image_files import PathLike

if TYPE_CHECKING:
    from toonshade.materials.definition import Definition, Kind

MAX_LAYERS = _toonshade.MAX_LAYERS


class Material:
    """A look with a value for each parameter. It cannot be changed, only replaced."""

    _definition: Definition
    _params: dict[str, Any]
    _options: Options
    _own_options: Options
    _switch_of: dict[str, Hashable]
    _switches: Hashable
    _bound: dict[Hashable, Any]

    def __init__(
        self,
        definition: Definition,
        options: Options,
        changes: Mapping[str, Any],
        base: Material | None = None,
    ) -> None:
        """What is not in `changes` is as in `base`, or else has its default."""
        own = vars(self)  # sooner than through __setattr__
        own["_definition"], own["_own_options"], own["_bound"] = definition, options, {}
        own["_params"] = values = (base._params if base else definition.defaults).copy()
        own["_switch_of"] = switches = (base._switch_of if base else definition.switches).copy()
        parameters = definition.parameters
        for name, value in changes.items():
            if name not in parameters:
                self._refuse(name)
            old = values[name]
            if value is old or (type(value) is type(old) is float and value == old):
                continue
            values[name] = value = parameters[name].check(value)
            if type(value) is not type(old) or type(value) not in UNSWITCHED:
                switches[name] = switch_of(value)
        own["_options"] = definition.options(values, options)
        own["_switches"] = tuple(switches.values())
        self.traces()  # a mistake in the function shows here, and not at the first picture

    def _refuse(self, name: str) -> NoReturn:
        hint = suggest(name, self.parameters)
        if name in Options._fields:
            hint = f"It is an option: use .with_options({name}=...)."
        raise TypeError(f"{self.name} has no parameter {name!r}. {hint}")

    @property
    def kind(self) -> Kind | None:
        """What was called to make it, such as ts.Toon. None for a user's Layers."""
        return self._definition

    @property
    def name(self) -> str:
        return self.kind.__name__ if self.kind else "Layers"

    @property
    def parameters(self) -> Mapping[str, Parameter]:
        """The declaration of each parameter: its kind, default and range."""
        return self._definition.parameters

    @property
    def params(self) -> Mapping[str, Any]:
        """The value of each parameter."""
        return dict(self._params)

    @property
    def options(self) -> Options:
        return self._options

    @property
    def own_options(self) -> Options:
        """Those set through with_options, and not by the look's declaration."""
        return self._own_options

    @property
    def layers(self) -> tuple[Material, ...]:
        """The passes, bottom first."""
        return (self,)

    @property
    def ambient(self) -> Color:
        """The ambient that is used where a caller gives none."""
        return self.layers[0]._definition.ambient

    def replace(self, /, **params: Any) -> Material:
        """The same look with other values. Only a new setting of a switch is traced again."""
        return Material(self._definition, self._own_options, params, self)

    def with_options(self, **options: Any) -> Material:
        """The same look, drawn another way. None unsets an option.

        per_vertex: light at the vertices, and interpolate.
        blend: "opaque", "alpha", "add", "multiply" or "screen".
        double_sided: draw back faces too.
        alpha_cutoff: cut out whatever has less alpha than this.
        depth_write: hide what is drawn later behind it. By default only opaque looks do.
        queue: the draw order, numbered as in Unity.
        outline: an Outline, a width in pixels, or False for none.
        """
        return Material(self._definition, self._own_options.changed(**options), {}, self)

    def adjust(self, /, **changes: Any) -> Material:
        """replace() for the names that are parameters, and with_options() for the options."""
        options = {k: changes.pop(k) for k in Options._fields if k in changes.keys() - self._params}
        return self.replace(**changes).with_options(**options)

    def save(self, path: PathLike) -> None:
        """Writes every parameter, option and texture as JSON, for ts.load_material."""
        from toonshade.materials.saved import write_material

        write_material(path, self)

    def structure(self) -> Hashable:
        """Equal for materials whose graphs are the same."""
        return self._definition, self._switches

    def traces(self, gamma: bool = False, outline: bool = False) -> list[Trace]:
        """The graph of each layer, over the surface's fields and the names in `params`."""
        return [self._definition.trace(self._params, self._switches, gamma, outline)]

    def uniforms(self, gamma: bool) -> Mapping[str, Any]:
        """The values that those graphs read."""
        if gamma not in self._bound:
            self._bound[gamma] = uniforms(self._params, gamma)
        values: Mapping[str, Any] = self._bound[gamma]
        return values

    def shade(
        self,
        normal: Any,
        view: Any = (0.0, 0.0, 1.0),
        light: Any = None,
        *,
        light_color: Any = 1.0,
        ambient: Any = None,
        shadow: Any = 1.0,
        albedo: Any = 1.0,
        background: Any = None,
        color_space: str = "linear",
        out: Any = None,
        **surface: Any,
    ) -> Any:
        """Shades buffers in one fused pass, and returns (..., 3) float32.

        Every input may be a buffer or a single value, and further keywords are other fields of the
        surface, such as `uv`. The default light suits a camera that looks from +Z. Blended layers
        go over `background`, by default black.
        """
        key = (color_space, background is None, *surface)
        try:
            bound = self._bound[key]
        except (KeyError, TypeError):
            bound = shading.bind_shade(self, color_space, background is None, tuple(surface))
            self._bound[key] = bound
        values = (
            normal,
            view,
            KEY_LIGHT if light is None else light,
            light_color,
            bound.ambient if ambient is None else ambient,
            shadow,
            albedo,
            0.0 if background is None else background,
            *surface.values(),
        )
        result = bound.shader.run(values, out, False, False)
        return bound.run(values, out) if result is NotImplemented else result

    def picture(
        self,
        coverage: Any,
        *,
        color_space: str = "linear",
        dtype: DTypeLike = np.uint8,
        **inputs: Any,
    ) -> Image:
        """Buffers.shade: an image that is `background`, or clear, where (H, W) `coverage` is 0."""
        return shading.picture(self, coverage, color_space, dtype, inputs)

    def _repr_png_(self) -> bytes:
        return shading.preview(self)._repr_png_()

    def _identity(self) -> tuple[Any, ...]:
        return self._definition, self._params, self._options

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Material) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self.structure())

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_bound": {}}

    def __setattr__(self, name: str, value: Any) -> None:
        if not name.startswith("_"):
            raise AttributeError(f"a material cannot be changed: use .replace({name}=...)")
        vars(self)[name] = value

    def __repr__(self) -> str:
        from toonshade.materials.spelling import spell_material

        return spell_material(self)


class Layers(Material):
    """Passes over an object's nearest surface, each with its own blend, bottom first.

    One name is one parameter: replace() sets it in every layer. Where layers come with different
    values for a name, they keep them, and the later one is also listed with its layer's number, as
    in `color_2`.
    """

    def __init__(self, *layers: Material) -> None:
        flat = [part for layer in layers for part in to_material(layer, "a layer").layers]
        if not 1 <= len(flat) <= MAX_LAYERS:
            raise ValueError(f"Layers takes 1 to {MAX_LAYERS} layers, not {len(flat)}")
        self._kind: Kind | None = None
        self._own_options = Options()
        self._names: list[dict[str, str]] = []  # for each layer, from its own names to ours
        self._parameters: dict[str, Parameter] = {}
        taken = {name for layer in flat for name in layer._params}
        values: dict[str, Any] = {}
        for count, layer in enumerate(flat, 1):
            self._names.append({})
            for own, value in layer._params.items():
                name = own
                if own in values and (type(values[own]), values[own]) != (type(value), value):
                    while name in taken:
                        name += f"_{count}"
                    taken.add(name)
                self._names[-1][own], values[name] = name, value
                self._parameters.setdefault(name, replace_field(layer.parameters[own], name=name))
        self._fill(flat)

    @classmethod
    def of_kind(cls, kind: Kind, layers: Sequence[Material]) -> Layers:
        stack = cls(*layers)
        stack._kind, stack._parameters = kind, dict(kind.parameters)
        return stack._with(layers)

    def _fill(self, layers: Sequence[Material]) -> None:
        self._layers, self._bound, self._options = tuple(layers), {}, Options()
        values = {}
        for layer, names in zip(layers, self._names, strict=True):
            values.update({name: layer._params[own] for own, name in names.items()})
            self._options = self._options.over(layer.options)
        self._params = {name: values[name] for name in self._parameters}
        blends = [layer.options.blend for layer in layers]
        covered = any(blend in (None, "opaque") for blend in blends[1:])
        self._options = self._options._replace(blend="opaque" if covered else blends[0])

    def _with(self, layers: Sequence[Material]) -> Layers:
        stack = copy.copy(self)
        stack._fill(layers)
        return stack

    @property
    def kind(self) -> Kind | None:
        return self._kind

    @property
    def parameters(self) -> Mapping[str, Parameter]:
        return self._parameters

    @property
    def layers(self) -> tuple[Material, ...]:
        return self._layers

    def replace(self, /, **params: Any) -> Material:
        parameters = self._parameters
        checked = {k: (parameters.get(k) or self._refuse(k)).check(v) for k, v in params.items()}
        layers = []
        for layer, names in zip(self._layers, self._names, strict=True):
            changes = {own: params[own] for own in names if own in params}
            changes.update({own: checked[name] for own, name in names.items() if name in params})
            layers.append(layer.replace(**changes) if changes else layer)
        return self._with(layers)

    def with_options(self, **options: Any) -> Material:
        """As for one material. `blend` goes to the bottom layer, and the rest to all."""
        shared = {name: value for name, value in options.items() if name != "blend"}
        bottom, *others = self._layers
        stack = self._with(
            [bottom.with_options(**options), *[x.with_options(**shared) for x in others]]
        )
        stack._own_options = self._own_options.changed(**options)
        return stack

    def structure(self) -> Hashable:
        names = [tuple(names.values()) for names in self._names]
        return tuple(zip([layer.structure() for layer in self._layers], names, strict=True))

    def traces(self, gamma: bool = False, outline: bool = False) -> list[Trace]:
        return [
            _renamed(layer.traces(gamma, outline)[0], names)
            for layer, names in zip(self._layers, self._names, strict=True)
        ]

    def _identity(self) -> tuple[Any, ...]:
        return self._layers


def _renamed(trace: Trace, names: dict[str, str]) -> Trace:
    def rename(value: Value) -> Value | None:
        if value.op not in ("parameter", "piecewise", "sample") or not isinstance(value.attr, str):
            return None
        own, dot, member = value.attr.partition(".")
        return node(value.op, value.args, value.width, names[own] + dot + member)

    if all(own == name for own, name in names.items()):
        return trace
    color, alpha, *probes = rewrite([trace.color, trace.alpha, *trace.probes.values()], rename)
    moved = None if trace.paint_uv is None else rewrite([trace.paint_uv], rename)[0]
    return Trace(color, alpha, dict(zip(trace.probes, probes, strict=True)), moved)


def to_material(value: Any, name: str = "material") -> Material:
    """A Material as it is, or a kind such as ts.Toon called with its defaults."""
    if isinstance(value, Material):
        return value
    if callable(value) and hasattr(value, "spelling"):
        return to_material(value())
    raise TypeError(f"{name} must be a look such as ts.Toon(), not {brief(value)}")
