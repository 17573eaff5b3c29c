"""One colour, which keeps its numbers and their space until it is bound for shading."""

from __future__ import annotations

import numbers
import operator
import re
from array import array
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from toonshade import _toonshade
from toonshade.core.errors import brief, number, suggest
from toonshade.core.tracing import current_trace, tracing_in_gamma

Triple = tuple[float, ...]


def _arithmetic(operation: Callable[[Any, Any], Any], swap: bool = False) -> Callable[..., Any]:
    """Inside a look the shading space is known, so there a colour is three numbers. Outside, it can
    only be made brighter or darker."""

    def method(color: Color, other: Any) -> Any:
        if current_trace.get():
            return operation(other, np.array(color)) if swap else operation(np.array(color), other)
        if operation is not operator.mul or not isinstance(other, numbers.Real):
            return NotImplemented
        factor = number("a colour's factor", other, 0)
        if color.is_srgb:
            return _make(color.rgb, True, number("intensity", color.intensity * factor))
        return Color([x * factor for x in color.rgb])

    return method


class Color:
    """A colour, and as a default in a look's signature, a colour parameter.

    Strings ("#rrggbb", CSS names) and uint8 or uint16 pixels are sRGB. Floats are taken as they
    are, which is linear light unless the shading is in gamma space; one float is a grey.
    `rgb` holds the numbers as given, `is_srgb` their space, and `intensity` a factor that is
    applied after decoding. As a sequence or an array, a colour is its linear numbers, or inside a
    look those of the shading space.
    """

    __slots__ = ("intensity", "is_srgb", "rgb")
    rgb: Triple
    is_srgb: bool
    intensity: float

    __add__, __radd__ = _arithmetic(operator.add), _arithmetic(operator.add, swap=True)
    __sub__, __rsub__ = _arithmetic(operator.sub), _arithmetic(operator.sub, swap=True)
    __mul__, __rmul__ = _arithmetic(operator.mul), _arithmetic(operator.mul, swap=True)
    __truediv__, __pow__ = _arithmetic(operator.truediv), _arithmetic(operator.pow)

    def __new__(cls, value: Any, *others: Any) -> Color:
        if others:
            raise TypeError(
                "Color takes one value: write ts.srgb(r, g, b) for the numbers of a colour picker, "
                "or ts.Color((r, g, b)) for linear light"
            )
        return to_color("the colour", value)

    def bind(self, gamma: bool = False) -> Triple:
        """The numbers to shade with."""
        rgb = _decode(self.rgb) if self.is_srgb and not gamma else self.rgb
        return rgb if self.intensity == 1 else tuple([x * self.intensity for x in rgb])

    def literal(self) -> str:
        """The shortest Python that gives this colour wherever one is accepted."""
        if not self.is_srgb:
            return repr(self.rgb[0] if len(set(self.rgb)) == 1 else self.rgb)
        if self.intensity == 1 and all(0 <= x <= 1 and round(x * 255) / 255 == x for x in self.rgb):
            return repr("#" + bytes(round(x * 255) for x in self.rgb).hex())
        intensity = "" if self.intensity == 1 else f", intensity={self.intensity!r}"
        return f"ts.srgb({', '.join(map(repr, self.rgb))}{intensity})"

    def __repr__(self) -> str:
        text = self.literal()
        return text if text.startswith("ts.") else f"ts.Color({text})"

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("a Color cannot be changed")

    def __reduce__(self) -> tuple[Any, ...]:
        return _make, (self.rgb, self.is_srgb, self.intensity)

    def __eq__(self, other: object) -> bool:
        try:
            return self.__reduce__() == Color(other).__reduce__()
        except (TypeError, ValueError):
            return NotImplemented

    def __hash__(self) -> int:
        return hash(self.rgb)

    def __len__(self) -> int:
        return 3

    def __getitem__(self, index: int) -> float:
        return self.bind(tracing_in_gamma())[index]

    def __iter__(self) -> Iterator[float]:
        return iter(self.bind(tracing_in_gamma()))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.bind(tracing_in_gamma()), dtype or np.float32)


_set_intensity, _set_is_srgb, _set_rgb = [vars(Color)[name].__set__ for name in Color.__slots__]


def _make(rgb: Triple, is_srgb: bool, intensity: float = 1.0) -> Color:
    color = object.__new__(Color)
    _set_rgb(color, rgb)
    _set_is_srgb(color, is_srgb)
    _set_intensity(color, intensity)
    return color


BLACK, WHITE = _make((0.0,) * 3, False), _make((1.0,) * 3, False)


def srgb(r: float, g: float, b: float, intensity: float = 1) -> Color:
    """The colour with these sRGB numbers, from 0 to 1, made `intensity` times as bright."""
    rgb = number("r", r), number("g", g), number("b", b)
    if (
        type(r) is not float
        and max(rgb) > 1
        and all(isinstance(x, numbers.Integral) for x in (r, g, b))
    ):
        raise ValueError(f"ts.srgb takes numbers from 0 to 1: write {_as_bytes((r, g, b))}")
    return _make(rgb, True, number("intensity", intensity, 0))


def from_light(light: Any, strength: float = 1.0) -> Color:
    """Linear light from a file: its first three numbers, of which negative ones count as 0. It is
    kept as sRGB numbers and an intensity, because plain floats would be taken as they are in gamma
    space, and come out too dark beside the textures."""
    found = _toonshade.encoded_light(_converter("linear_to_srgb"), light, strength)
    if isinstance(found, bool):
        return WHITE if found else BLACK
    return _make(found[0], True, found[1])


def to_color(name: str, value: Any) -> Color:
    """Color(value), with `name` for the argument in errors."""
    if isinstance(value, Color):
        return value
    if isinstance(value, str):
        return _parse(name, value)
    if type(value) is float:
        value = (value,) * 3
    if type(value) in (tuple, list) and len(value) == 3 and {*map(type, value)} == {float}:
        return _make(tuple([number(name, x) for x in value]), False)
    pixel = np.asarray(value if _is_numeric(value) else None)
    if pixel.dtype.kind not in "biuf":
        raise TypeError(
            f'{name} must be a name, "#rrggbb", ts.srgb(r, g, b), three linear floats or one, '
            f"not {brief(value)}"
        )
    if pixel.shape not in ((), (3,)):
        raise ValueError(f"{name} must have 3 components, or 1 for a grey, not {brief(value)}")
    refuse_ambiguous(name, pixel)
    unsigned = pixel.dtype.kind == "u"
    top = float(np.iinfo(pixel.dtype).max) if unsigned else 1.0
    return _make(tuple([number(name, x) / top for x in np.resize(pixel, 3).tolist()]), unsigned)


def refuse_ambiguous(name: str, pixels: NDArray[Any]) -> None:
    """Signed integers above 1 might be bytes or might be very bright."""
    if pixels.dtype.kind != "i" or not pixels.ndim or not pixels.size or pixels.max() <= 1:
        return
    if pixels.shape != (3,):
        raise ValueError(
            f"{name} is ambiguous: it holds {pixels.dtype} numbers above 1. Use "
            ".astype(np.uint8) for sRGB bytes, or .astype(np.float32) for linear light"
        )
    given = tuple(pixels.tolist())
    raise ValueError(
        f"{name} is ambiguous as {given}: write {_as_bytes(given)} for sRGB bytes, or "
        f"{tuple(map(float, given))} for linear light"
    )


def _as_bytes(rgb: tuple[Any, ...]) -> str:
    fractions = f"ts.srgb({', '.join(f'{x / 255:.3g}' for x in rgb)})"
    if min(rgb) < 0 or max(rgb) > 255:
        return fractions
    return f'"#{bytes(rgb).hex()}" or {fractions}'


def _is_numeric(value: Any) -> bool:
    items = value if isinstance(value, (tuple, list)) else [value]
    return all(isinstance(item, (numbers.Real, np.generic)) for item in items) or (
        hasattr(value, "__array__") and not isinstance(value, type)
    )


@lru_cache(maxsize=256)
def _parse(name: str, text: str) -> Color:
    digits = text.strip().lower()
    if not digits.startswith("#"):
        from PIL import ImageColor

        if digits not in ImageColor.colormap:
            near = suggest(digits, ImageColor.colormap)
            hint = near if near.startswith("Did") else 'Use a CSS name or "#rrggbb".'
            raise ValueError(f"{name} is {text!r}, which is not a known name. {hint}")
        digits = "#" + bytes(ImageColor.getrgb(digits)).hex()
    if not re.fullmatch("#([0-9a-f]{3}){1,2}", digits):
        raise ValueError(f'{name} is {text!r}, but a hex colour is "#rrggbb" or "#rgb"')
    digits = digits[1:] if len(digits) == 7 else "".join(2 * digit for digit in digits[1:])
    return _make(tuple([byte / 255 for byte in bytes.fromhex(digits)]), True)


@cache
def _converter(op_name: str) -> _toonshade.Shader:
    """The engine's own op, so that a colour equals the same pixel in a buffer on every CPU."""
    op = [name for name, _, _ in _toonshade.OPS].index(op_name)
    code, outputs = array("i", [op, 0]).tobytes(), array("i", [1]).tobytes()
    return _toonshade.Shader((("x", 1, _toonshade.NUMBER),), code, outputs, b"", ())


@lru_cache(maxsize=1024)
def _decode(rgb: Triple) -> Triple:
    return tuple(_converter("srgb_to_linear").run((np.array(rgb),), None, False, True).tolist())
