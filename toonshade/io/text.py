"""Lines of words and numbers, read a whole file at a time."""

from __future__ import annotations

import codecs
from typing import Any

import numpy as np

from toonshade import _toonshade
from toonshade.io.content import Array
from toonshade.io.source import text_of
from toonshade.values.arrays import extremes

_PLAIN_SPACING = bytes.maketrans(b"\t\v\f\r\x1a", b"   \n ")


def plain_text(data: bytes) -> bytes:
    """With no BOM or tab, and a line feed at the end of each line."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise ValueError("it is UTF-16 text: save it as UTF-8")
    text = data.removeprefix(codecs.BOM_UTF8)
    if b"\0" in text and b"\0" in (text := text.rstrip(b"\0\r\n")):  # ZBrush ends with one
        raise ValueError("it should be text, but holds binary data")
    text = text.replace(b"\r\n", b"\n") if b"\r" in text else text
    return text.translate(_PLAIN_SPACING) + b"\n"


class Lines:
    """The lines of some plain text, to be picked by their first word in any letter case."""

    def __init__(self, text: bytes) -> None:
        self.text = text
        self._starts, self._keys = _toonshade.index_lines(text)

    def __len__(self) -> int:
        return len(self._starts)

    def find(self, keyword: bytes) -> Array:
        """The numbers, from 0, of the lines that start with it."""
        lines: Array = _toonshade.find_lines(self._keys, keyword)
        return lines

    def rests(self, lines: Any, keyword: bytes) -> list[str]:
        """What follows the keyword in each of these lines."""
        if not len(lines):
            return []
        joined = _toonshade.join_lines(self.text, self._starts[lines] + len(keyword), b"\n")
        return text_of(joined).split("\n")[:-1]

    def quote(self, line: int) -> str:
        return f"line {line + 1}, {self.rests([line], b'')[0][:80]!r},"

    def _not_a_number(self, error: ValueError) -> ValueError:
        offset = int(str(error))
        word = self.text[offset : offset + 40].replace(b"\n", b" ").partition(b" ")[0]
        line = self.rests([self._starts.searchsorted(offset, "right") - 1], b"")[0][:80]
        hint = ": decimals need a point" if b"," in word else ""
        return ValueError(f"{text_of(word)!r} in {line!r} is not a number{hint}")

    def _numbers(self, starts: Array, comment: bytes) -> tuple[Array, Array]:
        try:
            values, counts = _toonshade.read_numbers(self.text, starts, comment)
        except ValueError as error:
            raise self._not_a_number(error) from None
        return values[0], counts

    def numbers(self) -> Array:
        """Every word, each of which must be a number."""
        return self._numbers(self._starts, b"\n")[0]

    def corners(self, lines: Array) -> tuple[Array, Array]:
        """Of OBJ faces: see _toonshade.read_corners."""
        try:
            return _toonshade.read_corners(self.text, self._starts[lines] + 1, b"#")
        except ValueError as error:
            raise self._not_a_number(error) from None

    def table(self, lines: Array, keyword: bytes, least: int, most: int) -> tuple[Array, Array]:
        """A row of at most `most` numbers for each line, padded with NaN, and how many each has."""
        values, counts = self._numbers(self._starts[lines] + len(keyword), b"#")
        if not len(lines):
            return np.zeros((0, least)), counts
        shortest, longest = extremes(counts)
        if shortest < least:
            raise ValueError(f"{self.quote(lines[counts.argmin()])} needs {least} numbers")
        if shortest == longest:
            return values.reshape(len(lines), -1)[:, :most], counts
        columns = np.arange(min(longest, most))
        rows = values.take((np.cumsum(counts) - counts)[:, None] + columns, mode="clip")
        return np.where(columns < counts[:, None], rows, np.nan), counts
