"""What a look knows about the point that it shades."""

from __future__ import annotations

from typing import Any, NamedTuple, NoReturn

from toonshade import _toonshade
from toonshade.core.arguments import color_kind
from toonshade.core.compiler import Argument
from toonshade.core.errors import suggest
from toonshade.core.graph import input_node

KEY_LIGHT = (-0.55, 0.55, 0.63)
"""The default light, in the camera's frame: from above and to the left of the viewer."""

AMBIENT = (0.42, 0.39, 0.52)
"""The default ambient of a look that names none: cool, against the white key light."""


class Field(NamedTuple):
    width: int
    kind: int
    default: Any  # on plain buffers

    def argument(self, name: str, gamma: bool) -> Argument:
        return name, self.width, color_kind(gamma) if self.is_color else self.kind

    @property
    def is_color(self) -> bool:
        return self.kind == _toonshade.LINEAR_COLOR

    @property
    def unit(self) -> bool:
        return self.kind == _toonshade.DIRECTION


FIELDS = {
    "normal": Field(3, _toonshade.DIRECTION, (0.0, 0.0, 1.0)),
    "view": Field(3, _toonshade.DIRECTION, (0.0, 0.0, 1.0)),
    "light": Field(3, _toonshade.DIRECTION, KEY_LIGHT),
    "light_color": Field(3, _toonshade.LINEAR_COLOR, (1.0, 1.0, 1.0)),
    "ambient": Field(3, _toonshade.LINEAR_COLOR, AMBIENT),
    "shadow": Field(1, _toonshade.FRACTION, 1.0),
    "albedo": Field(3, _toonshade.LINEAR_COLOR, (1.0, 1.0, 1.0)),
    "alpha": Field(1, _toonshade.FRACTION, 1.0),
    "shade_color": Field(3, _toonshade.LINEAR_COLOR, None),  # SHADE_FRACTION of the albedo
    "emission": Field(3, _toonshade.LINEAR_COLOR, (0.0, 0.0, 0.0)),
    "forward": Field(3, _toonshade.DIRECTION, (0.0, 0.0, 1.0)),
    "right": Field(3, _toonshade.DIRECTION, (1.0, 0.0, 0.0)),
    "up": Field(3, _toonshade.DIRECTION, (0.0, 1.0, 0.0)),
    "position": Field(3, _toonshade.VECTOR, (0.0, 0.0, 0.0)),
    "uv": Field(2, _toonshade.FRACTION, (0.0, 0.0)),
    "uv2": Field(2, _toonshade.FRACTION, None),  # the same as uv
    "tangent": Field(3, _toonshade.DIRECTION, (1.0, 0.0, 0.0)),
    "vertex_color": Field(4, _toonshade.FRACTION, (1.0, 1.0, 1.0, 1.0)),
    "front_facing": Field(1, _toonshade.FRACTION, 1.0),
    "time": Field(1, _toonshade.NUMBER, 0.0),
}

SHADE_FRACTION = 0.5
"""The shade colour of paint that has none of its own, as a fraction of its albedo."""


class Surface:
    """The first argument of a look. Every field is a traced value, but for two switches: `gamma`,
    true in gamma space, and `outline`, true while an outline without a colour is drawn.

    normal, view, light: unit vectors in world space, pointing away from the surface.
    light_color, ambient: the main light, and the even light all around.
    shadow: 1, or less in a cast shadow.
    albedo, alpha, shade_color, emission: the part's own paint.
    forward, right, up: the object's +Z, +X and +Y axes.
    position, uv, uv2, tangent, vertex_color (RGBA), front_facing, time.
    """

    gamma: bool
    outline: bool

    def __init__(self, gamma: bool, outline: bool = False) -> None:
        vars(self).update(gamma=gamma, outline=outline)

    def __getattr__(self, name: str) -> Any:
        if name not in FIELDS:
            raise AttributeError(f"the surface has no .{name}. {suggest(name, dir(self))}")
        return input_node(name, FIELDS[name].width, FIELDS[name].unit)

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError(f"the surface cannot be changed: keep the new {name} in a variable")

    def __dir__(self) -> list[str]:
        return [*FIELDS, *vars(self)]
