"""Pictures side by side, each with a label."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from toonshade.core.errors import whole
from toonshade.values.image import MAX_SIDE, Image

PAPER, CARD, INK, FAINT_INK = "#23262e", "#474c5a", "#eceef4", "#a9afc0"
_MOST_LINES = 4


def font(size: int) -> Any:
    from PIL import ImageFont

    return ImageFont.load_default(size)


def sheet(images: Iterable[Any], labels: Iterable[str], columns: int | None = None) -> Image:
    """A grid of pictures, row by row, with a label under each.

    Pictures may differ in size, and each row is centred.
    What follows a line break in a label is drawn fainter. Clear pixels show a slate card.
    """
    import PIL.Image

    pictures = [(x if isinstance(x, Image) else Image(x)).to_pil() for x in images]
    texts = [str(label) for label in labels]
    if not pictures or len(texts) != len(pictures):
        raise ValueError(
            f"a sheet needs one or more pictures with a label each, not {len(pictures)} pictures "
            f"and {len(texts)} labels"
        )
    across = _columns(len(pictures)) if columns is None else whole("columns", columns, 1, MAX_SIDE)
    em = min(max(13, round(min(min(picture.size) for picture in pictures) / 20)), 40)
    cards = [_card(picture, text, em) for picture, text in zip(pictures, texts, strict=True)]
    rows = [cards[start : start + across] for start in range(0, len(cards), across)]
    gap = round(0.8 * em)
    widths = [sum(card.width + gap for card in row) + gap for row in rows]
    tops = [*itertools.accumulate([gap, *[max(x.height for x in row) + gap for row in rows]])]
    whole("the sheet's longer side", max(*widths, tops[-1]), 1, MAX_SIDE)
    page = PIL.Image.new("RGBA", (max(widths), tops[-1]), PAPER)
    for row, width, top in zip(rows, widths, tops, strict=False):
        left = gap + (page.width - width) // 2
        for card in row:
            page.paste(card, (left, top))
            left += card.width + gap
    return Image.wrap(np.array(page))


def _columns(count: int) -> int:
    """Rows of about the same length, and no longer than a notebook shows well."""
    longest = max(5, math.ceil(math.sqrt(count)))
    return math.ceil(count / math.ceil(count / longest))


def _card(picture: Any, label: str, em: int) -> Any:
    import PIL.Image
    from PIL import ImageDraw

    face, width, step = font(em), max(picture.width, 6 * em), round(1.35 * em)
    lines = [
        (line, FAINT_INK if index else INK)
        for index, paragraph in enumerate(label.splitlines())
        for line in _wrapped(paragraph[:300].split(), face, width)
    ]
    if len(lines) > _MOST_LINES:
        lines[_MOST_LINES - 1 :] = [("...", FAINT_INK)]
    caption = len(lines) * step + em // 3 if lines else 0
    card = PIL.Image.new("RGBA", (width, picture.height + caption), PAPER)
    backed = PIL.Image.alpha_composite(PIL.Image.new("RGBA", picture.size, CARD), picture)
    card.paste(backed, ((width - picture.width) // 2, 0))
    draw = ImageDraw.Draw(card)
    for index, (line, ink) in enumerate(lines):
        draw.text((width / 2, picture.height + em // 3 + index * step), line, ink, face, "ma")
    return card


def _wrapped(words: Sequence[str], face: Any, width: int) -> list[str]:
    """Lines no wider than `width`. A word that is too long for a line is cut."""
    lines: list[str] = []
    for word in words:
        if lines and face.getlength(f"{lines[-1]} {word}") <= width:
            lines[-1] += f" {word}"
            continue
        lines.append("")
        for letter in word:
            if face.getlength(lines[-1] + letter) > width:
                lines.append("")
            lines[-1] += letter
    return lines
