"""Lines of words and numbers, read a whole file at a time."""

from __future__ import annotations

import codecs
import re
from typing import Any

import numpy as np

from toonshade.io.content import Array
from toonshade.io.source import text_of

_NEWLINE, _SPACE = 10, 32
_END = -918273645  # put after the last number: NumPy before 2.3 stops quietly at a bad one
_PLAIN_SPACING = bytes.maketrans(b"\t\v\f\r\x1a", b"   \n ")
_NUMBER = {
    "f": re.compile(rb"[-+]?((\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?|nan|inf)", re.IGNORECASE),
    "i": re.compile(rb"[-+]?\d+"),
}


def plain_text(data: bytes) -> bytes:
    """With no BOM or tab, and a line feed at the end of each line."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise ValueError("it is UTF-16 text: save it as UTF-8")
    text = data.removeprefix(codecs.BOM_UTF8)
    if b"\0" in text and b"\0" in (text := text.rstrip(b"\0\r\n")):  # ZBrush ends with one
        raise ValueError("it should be text, but holds binary data")
    text = text.replace(b"\r\n", b"\n") if b"\r" in text else text
    return text.translate(_PLAIN_SPACING) + b"\n"


def parse_numbers(text: bytes, dtype: Any = np.float64) -> Array:
    """Every word of `text`, each of which must be a number."""
    if text.isspace():
        return np.zeros(0, dtype)
    try:
        values = np.fromstring(text + b" %d" % _END, dtype, sep=" ")
    except (ValueError, DeprecationWarning):
        raise _not_a_number(text, dtype) from None
    if not len(values) or values[-1] != _END:
        raise _not_a_number(text, dtype)
    return values[:-1]


def _not_a_number(text: bytes, dtype: Any) -> ValueError:
    for line in text.splitlines():
        for word in line.split():
            if not _NUMBER[np.dtype(dtype).kind].fullmatch(word):
                hint = ": decimals need a point" if b"," in word else ""
                shown = text_of(line.strip()[:80])
                return ValueError(f"{text_of(word[:40])!r} in {shown!r} is not a number{hint}")
    return ValueError("a number is malformed")


def word_starts(text: bytes) -> tuple[Array, Array]:
    """Where each word starts, and how many each line has. Lines must start with a space."""
    chars = np.frombuffer(text, np.uint8)
    solid = chars > _SPACE
    starts = np.flatnonzero(solid[1:] > solid[:-1]) + 1
    return starts, np.diff(np.searchsorted(starts, np.flatnonzero(chars == _NEWLINE)), prepend=0)


class Lines:
    """The lines of some plain text, to be picked by their first word in any letter case."""

    def __init__(self, text: bytes) -> None:
        self.text = text
        self._chars = np.frombuffer(bytearray(text + bytes(8)), np.uint8)
        self._ends = np.flatnonzero(self._chars == _NEWLINE) + 1
        self._starts = np.concatenate([[0], self._ends[:-1]])
        self._skip_indents()
        self._initials = self._chars[self._starts] | _SPACE

    def _skip_indents(self) -> None:
        indented = np.flatnonzero(self._chars[self._starts] == _SPACE)
        while len(indented) > 32:
            starts = self._starts[indented] = self._starts[indented] + 1
            indented = indented[self._chars[starts] == _SPACE]
        for line in indented:
            rest = self.text[self._starts[line] : self._ends[line]].lstrip(b" ")
            self._starts[line] = self._ends[line] - len(rest)

    def find(self, keyword: bytes) -> Array:
        """The numbers, from 0, of the lines that start with it."""
        lines = np.flatnonzero(self._initials == keyword[0])
        for offset, letter in enumerate(keyword[1:], 1):
            lines = lines[self._chars[self._starts[lines] + offset] | _SPACE == letter]
        return lines.compress(self._chars[self._starts[lines] + len(keyword)] <= _SPACE)

    def rest(self, line: int, keyword: bytes) -> str:
        return text_of(self.text[self._starts[line] + len(keyword) : self._ends[line]].strip())

    def quote(self, line: int) -> str:
        return f"line {line + 1}, {self.rest(line, b'')[:80]!r},"

    def arguments(self, lines: Array, keyword: bytes) -> bytes:
        """The text of these lines, with spaces for the keyword and without comments."""
        if not len(lines):
            return b""
        starts, ends = self._starts[lines], self._ends[lines]
        for offset in range(len(keyword)):
            self._chars[starts + offset] = _SPACE
        chars = self._chars[starts[0] : ends[-1]]
        if (starts[1:] != ends[:-1]).any():
            lengths = np.diff(np.stack([starts, ends], axis=1).ravel())
            chars = chars[np.repeat(np.arange(len(lengths)) % 2 == 0, lengths)]
        text = chars.tobytes()
        return re.sub(rb"#.*", b"", text) if b"#" in text else text

    def table(self, lines: Array, keyword: bytes, least: int, most: int) -> tuple[Array, Array]:
        """A row of at most `most` numbers for each line, padded with NaN, and how many each has."""
        text = self.arguments(lines, keyword)
        values, counts = parse_numbers(text), word_starts(text)[1]
        if len(values) != counts.sum():
            raise _not_a_number(text, float)
        if not len(lines):
            return np.zeros((0, least)), counts
        if counts.min() < least:
            raise ValueError(f"{self.quote(lines[counts.argmin()])} needs {least} numbers")
        if counts.min() == counts.max():
            return values.reshape(len(lines), -1)[:, :most], counts
        columns = np.arange(min(counts.max(), most))
        rows = values.take((np.cumsum(counts) - counts)[:, None] + columns, mode="clip")
        return np.where(columns < counts[:, None], rows, np.nan), counts
