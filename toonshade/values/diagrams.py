"""How ramps and curves show themselves in a notebook."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import PIL.Image
from PIL import ImageDraw

from toonshade.values.image import Image
from toonshade.values.sheet import CARD, FAINT_INK, INK, PAPER, font

if TYPE_CHECKING:
    from toonshade.values.curve import Curve
    from toonshade.values.ramp import Ramp

_FINE = 3  # drawn this many times as large and reduced, for smooth lines
_MOST_MARKS = 64
_LINE = "#ffb454"


def span(values: Any) -> tuple[float, float]:
    """From 0 to 1, and further where the values go."""
    return min(0.0, float(min(values))), max(1.0, float(max(values)))


class _Page:
    def __init__(self, width: int, height: int) -> None:
        self.picture = PIL.Image.new("RGBA", (width * _FINE, height * _FINE), PAPER)
        self.draw = ImageDraw.Draw(self.picture)

    def line(self, points: Any, color: str, width: int = 1) -> None:
        self.draw.line((np.ravel(points) * _FINE).tolist(), color, width * _FINE, "curve")

    def dot(self, x: float, y: float, color: Any) -> None:
        box = [_FINE * (x - 5), _FINE * (y - 5), _FINE * (x + 5), _FINE * (y + 5)]
        self.draw.ellipse(box, color, INK, _FINE)

    def number(self, x: float, y: float, value: float, anchor: str) -> None:
        self.draw.text((x * _FINE, y * _FINE), f"{value:.3g}", FAINT_INK, font(11 * _FINE), anchor)

    def finished(self) -> Image:
        return Image.wrap(np.array(self.picture.reduce(_FINE)))


def ramp_diagram(ramp: Ramp) -> Image:
    page, left, width = _Page(480, 88), 20, 440
    positions = [position for position, _ in ramp.stops]
    low, high = span(positions)
    strip = Image(ramp(np.linspace(low, high, width * _FINE))[None]).to_pil()
    page.picture.paste(strip.resize((width * _FINE, 42 * _FINE)), (left * _FINE, 12 * _FINE))
    for value in np.linspace(low, high, 5):
        page.number(left + width * (value - low) / (high - low), 70, value, "ma")
    if len(positions) <= _MOST_MARKS:
        colors = np.asarray(Image([[color.bind() for _, color in ramp.stops]]))[0].tolist()
        for position, color in zip(positions, colors, strict=True):
            page.dot(left + width * (position - low) / (high - low), 60, tuple(color))
    return page.finished()


def curve_diagram(curve: Curve) -> Image:
    page, (left, right, top, bottom) = _Page(320, 220), (44, 302, 14, 194)
    xs, ys = np.array(curve.points).T

    def placed(x: Any, y: Any) -> Any:
        return np.stack(
            [np.interp(x, span(xs), (left, right)), np.interp(y, span(ys), (bottom, top))], axis=-1
        )

    ticks = np.linspace(*span(xs), 5), np.linspace(*span(ys), 5)
    for x_value, y_value, (x, y) in zip(*ticks, placed(*ticks), strict=True):
        page.line([x, top, x, bottom], CARD)
        page.line([left, y, right, y], CARD)
        page.number(x, bottom + 7, x_value, "ma")
        page.number(left - 8, y, y_value, "rm")
    along = np.linspace(*span(xs), right - left)
    page.line(placed(along, curve(along)), _LINE, 2)
    for x, y in placed(xs, ys) if len(xs) <= _MOST_MARKS else ():
        page.dot(x, y, _LINE)
    return page.finished()
