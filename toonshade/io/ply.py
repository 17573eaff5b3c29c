"""PLY, binary and text."""

from __future__ import annotations

import re
import struct
from typing import Any, NamedTuple

import numpy as np

from toonshade import _toonshade
from toonshade.io.content import (
    Array,
    Content,
    Finish,
    Map,
    srgb_colors,
    toon_params,
    top_down,
)
from toonshade.io.polygons import Indexed, to_shapes, with_polygon_colors
from toonshade.io.source import Source, about, text_of
from toonshade.io.text import Lines, plain_text
from toonshade.scene.transforms import IDENTITY
from toonshade.values.arrays import extremes

_TYPES = {
    **dict(zip(("char", "uchar", "short", "ushort", "int", "uint"), "bBhHiI", strict=True)),
    **dict(zip(("int8", "uint8", "int16", "uint16", "int32", "uint32"), "bBhHiI", strict=True)),
    "int64": "q",
    "uint64": "Q",
    "float": "f",
    "float32": "f",
    "double": "d",
    "float64": "d",
}
_ORDERS = {"ascii": "", "binary_little_endian": "<", "binary_big_endian": ">"}
_UV = ("s t", "u v", "texture_u texture_v", "texture_s texture_t")
_RGB = ("red green blue", "diffuse_red diffuse_green diffuse_blue", "r g b")


class _Property(NamedTuple):
    kind: str
    length_kind: str | None  # of a list


class _Element(NamedTuple):
    rows: int
    properties: dict[str, _Property]
    values: dict[str, Array]  # a list's are those of all rows, end to end
    lengths: dict[str, Array]
    places: dict[str, tuple[memoryview, int]]  # where values start, if they are still in the file

    def columns(self, *spellings: str) -> Array | None:
        for names in map(str.split, spellings):
            if names[0] in self.values and self.values.keys() - self.lengths.keys() >= {*names}:
                return self._stacked(names)
        return None

    def _stacked(self, names: list[str]) -> Array:
        first, (data, start) = self.values[names[0]], self.places.get(names[0], (None, 0))
        for place, name in enumerate(names):
            at = start + place * first.itemsize
            if data is None or self.places[name][1] != at or self.values[name].dtype != first.dtype:
                return np.column_stack([self.values[name] for name in names])
        strides = *first.strides, first.itemsize  # they lie side by side, and need no copy
        return np.ndarray((self.rows, len(names)), first.dtype, data, start, strides)

    def colors(self) -> Array | None:
        """None too for the plain white that MeshLab gives to what has no colour."""
        for names in _RGB:
            if (rgb := self.columns(names)) is not None:
                rgb, kind = _toonshade.take_rows(rgb), self.properties[names.split()[0]].kind
                if rgb.dtype != np.uint8:
                    fractions = kind in "fd" and not rgb.max(initial=0) > 2
                    rgb = srgb_colors(rgb / (1 if fractions else 65535 if kind == "H" else 255))
                return rgb if extremes(rgb)[0] < 256**rgb.itemsize - 1 else None
        return None


def read(source: Source) -> Content:
    end = re.search(rb"(?i)[\r\n][ \t]*end_header[ \t]*([\r\n]|\Z)", source.data)
    header = text_of(plain_text(source.data[: end.start() if end else 16])).strip().split("\n")
    if header[0].strip().lower() != "ply":
        raise ValueError("it is not a PLY file: its first line is not 'ply'")
    if end is None:
        raise ValueError("it is truncated: its header has no 'end_header'")
    order, elements, textures = _header(header[1:])
    start = end.end()
    if (
        end[1] == b"\r"
        and b"\r\n" in source.data[:start]
        and source.data[start : start + 1] == b"\n"
    ):
        start += 1
    data: Any = memoryview(source.data)[start:]
    if not order:
        data = Lines(plain_text(bytes(data))).numbers().data.cast("B")
    offset = 0
    for name, element in elements.items():
        with about(f"its {element.rows:,} {name!r} rows"):
            offset = _read_rows(element, data, offset, order)
    if not order and offset < len(data):
        raise ValueError("it holds more numbers than its header declares")
    return _content(source, elements, textures)


def _header(lines: list[str]) -> tuple[str, dict[str, _Element], list[str]]:
    order, elements, textures = None, {}, []
    properties: dict[str, _Property] = {}
    for line in lines:
        match line.lower().split():
            case ["format", name, *_] if name in _ORDERS:
                order = _ORDERS[name]
            case ["element", name, count] if count.isdecimal() and name not in elements:
                properties = {}
                elements[name] = _Element(int(count), properties, {}, {}, {})
            case ["property", kind, name] if kind in _TYPES and name not in properties:
                properties[name] = _Property(_TYPES[kind], None)
            case ["property", "list", length, kind, name] if _TYPES.keys() >= {length, kind}:
                properties[name] = _Property(_TYPES[kind], _TYPES[length])
            case ["comment", "texturefile", _, *_]:
                textures.append(line.split(maxsplit=2)[2].strip())
            case ["format" | "element" | "property", *_]:
                raise ValueError(f"the header line {line[:80]!r} is not understood")
    if order is None:
        raise ValueError("its header has no 'format'")
    return order, elements, textures


def _read_rows(element: _Element, data: memoryview, offset: int, order: str) -> int:
    """Fills in an element, and returns where it ends. Text has been read into doubles."""
    if not element.rows or not element.properties:
        return offset

    def stored(kind: str) -> str:
        return order + kind if order else "=d"

    layout = [
        (name, np.dtype(stored(kind)), length and struct.Struct(stored(length)))
        for name, (kind, length) in element.properties.items()
    ]
    least = sum(length.size if length else dtype.itemsize for _, dtype, length in layout)
    if offset + least * element.rows > len(data):
        raise ValueError("the file is truncated before their end")
    return _read_alike(element, data, offset, layout) or _read_ragged(element, data, offset, layout)


def _walk(data: memoryview, offset: int, rows: int, layout: list[Any]) -> tuple[Array, int]:
    """The length of each list in each row, and where the rows end."""
    steps, fixed, lengths = [], 0, []
    for _, dtype, length in layout:
        if length:
            steps.append((fixed, length.unpack_from, length.size, dtype.itemsize))
        fixed = 0 if length else fixed + dtype.itemsize
    try:
        for _ in range(rows):
            for before, unpack, size, itemsize in steps:
                (count,) = unpack(data, offset + before)
                if count < 0 or count % 1:
                    raise ValueError(f"a list has a length of {count}")
                lengths.append(count)
                offset += before + size + int(count) * itemsize
            offset += fixed
    except (struct.error, OverflowError):
        offset = len(data) + 1
    if offset > len(data):
        raise ValueError("the file is truncated before their end")
    return np.array(lengths, np.intp).reshape(rows, len(steps)), offset


def _read_alike(element: _Element, data: memoryview, offset: int, layout: list[Any]) -> int | None:
    """Reads the rows at once, if the lists in all are as long as in the first."""
    (first,), end = _walk(data, offset, 1, layout)
    stride, counts = end - offset, iter(first.tolist())
    if offset + stride * element.rows > len(data):
        return None
    at = offset
    for name, dtype, length in layout:
        count = next(counts) if length else 1
        if length:
            if np.count_nonzero(np.ndarray(element.rows, length.format, data, at, stride) != count):
                return None
            element.lengths[name], at = _repeated(count, element.rows), at + length.size
            rows = np.ndarray((element.rows, count), dtype, data, at, (stride, dtype.itemsize))
            element.values[name] = _toonshade.take_rows(rows).reshape(-1)
        else:
            element.values[name] = np.ndarray(element.rows, dtype, data, at, stride)
            element.places[name] = data, at
        at += count * dtype.itemsize
    return offset + stride * element.rows


def _repeated(count: int, rows: int) -> Array:
    return np.ndarray(rows, np.int64, np.int64(count), 0, 0)


def _read_ragged(element: _Element, data: memoryview, offset: int, layout: list[Any]) -> int:
    element.places.clear()
    lengths, end = _walk(data, offset, element.rows, layout)
    lists, ones = iter(lengths.T), np.ones(element.rows, np.intp)
    counts = [next(lists) if length else ones for _, _, length in layout]
    sizes = [
        count * dtype.itemsize + (length.size if length else 0)
        for count, (_, dtype, length) in zip(counts, layout, strict=True)
    ]
    ends = offset + np.cumsum(np.stack(sizes, axis=1)).reshape(element.rows, -1)
    for (name, dtype, length), count, stops in zip(layout, counts, ends.T, strict=True):
        places = np.repeat(stops - np.cumsum(count) * dtype.itemsize, count)
        places += np.arange(len(places)) * dtype.itemsize
        at_every_byte = np.ndarray(len(data) + 1 - dtype.itemsize, dtype, data, 0, (1,))
        element.values[name] = at_every_byte[places]
        if length:
            element.lengths[name] = count
    return end


def _indices(element: _Element) -> tuple[Array, Array]:
    """The corners of each row, and all their vertices."""
    name = next((n for n in ("vertex_indices", "vertex_index") if n in element.lengths), None)
    if name is None:
        raise ValueError("its faces have no list named 'vertex_indices'")
    indices = element.values[name]
    indices = indices if indices.dtype == np.int32 else indices.astype(np.intp)
    if element.values[name].dtype.kind == "f" and (indices != element.values[name]).any():
        raise ValueError("a face has an index that is not a whole number")
    return element.lengths[name], indices


def _unstripped(strips: _Element) -> tuple[Array, Array]:
    """Triangles from strips, each of which ends at a -1 or with its row."""
    lengths, indices = _indices(strips)
    indices = np.insert(indices, np.cumsum(lengths) - lengths, -1)
    place = np.arange(len(indices))
    odd = ((place - np.maximum.accumulate(np.where(indices < 0, place, 0))) % 2 == 0)[:-2]
    faces = np.stack([indices[:-2], indices[1:-1], indices[2:]], axis=1)
    faces[odd] = faces[odd][:, ::-1]
    faces = faces[(faces >= 0).all(axis=1)]
    return np.full(len(faces), 3), faces.ravel()


def _content(source: Source, elements: dict[str, _Element], textures: list[str]) -> Content:
    nothing = _Element(0, {}, {}, {}, {})
    vertex, face, strips = (elements.get(name, nothing) for name in ("vertex", "face", "tristrips"))
    if not face.rows and not strips.rows:
        return Content([])
    sizes, indices = _indices(face) if face.rows else _unstripped(strips)
    low, high = extremes(indices)
    if len(indices) and not 0 <= low <= high < vertex.rows:
        raise ValueError(f"a face has an index out of range for its {vertex.rows:,} vertices")
    uv = vertex.columns(*_UV)
    given = {
        "vertices": vertex.columns("x y z"),
        "normals": vertex.columns("nx ny nz"),
        "uv": None if uv is None else top_down(uv),
        "colors": vertex.colors(),
    }
    attributes = {k: Indexed(values, indices) for k, values in given.items() if values is not None}
    if "vertices" not in attributes:
        raise ValueError("its vertices have no x, y and z")
    if "normals" in attributes and attributes["normals"].values.dtype.kind != "f":
        del attributes["normals"]
    # MeshLab and others keep colours and UVs with the faces.
    if "colors" not in attributes and (colors := face.colors()) is not None:
        attributes = with_polygon_colors(sizes, attributes, colors)
    if "texcoord" in face.lengths:
        attributes["uv"] = _corner_uv(face, sizes)
    chosen = face.columns("texnumber") if len(textures) > 1 else None
    shapes = to_shapes(sizes, attributes, None if chosen is None else chosen[:, 0].astype(int))
    pieces = []
    for number, shape in shapes.items():
        finish = Finish()
        if 0 <= number < len(textures) and (picture := source.picture(textures[number])):
            paint = {"texture": Map(picture), "vertex_colors": False}
            finish = Finish(picture.name, params=toon_params(), paint=paint)
        pieces.append((source.stem, shape, finish, IDENTITY))
    return Content(pieces)


def _corner_uv(face: _Element, sizes: Array) -> Indexed:
    known = face.lengths["texcoord"] == 2 * sizes
    uv = np.zeros((sizes.sum(), 2), np.float32)
    given = face.values["texcoord"][np.repeat(known, face.lengths["texcoord"])]
    uv[np.repeat(known, sizes)] = top_down(given.reshape(-1, 2))
    distinct, indices = np.unique(uv.view(np.uint64)[:, 0], return_inverse=True)
    return Indexed(distinct.view(np.float32).reshape(-1, 2), indices)
