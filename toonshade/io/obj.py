"""Wavefront OBJ."""

from __future__ import annotations

import re

import numpy as np

from toonshade.io.content import Array, Content, srgb_colors, top_down
from toonshade.io.mtl import Library
from toonshade.io.polygons import Indexed, smoothed, to_shapes
from toonshade.io.source import Source
from toonshade.io.text import Lines, plain_text
from toonshade.scene.transforms import IDENTITY
from toonshade.values.arrays import extremes


def read(source: Source) -> Content:
    text = plain_text(source.data)
    if b"\\" in text:  # at the end of a line it joins the next, but not in a comment or a name
        text = re.sub(rb"(?im)^ *(?:f|v[tn]?) (?:[^\n\\#]*\\ *\n)+", _joined, text)
    lines = Lines(text)
    faces = lines.find(b"f")
    if not len(faces):
        return Content([])
    sizes, fields = _corners(lines, faces)
    attributes = _attributes(lines, faces, sizes, fields)
    names, name_of = _names(lines, faces, source.stem)
    materials, material_of = _in_force(lines, b"usemtl", faces)
    references = lines.rests(lines.find(b"mtllib"), b"mtllib")
    library = Library(source, references, bool(references) or len(materials) > 1)
    count = len(materials)
    shapes = to_shapes(sizes, attributes, name_of * count + material_of)
    finishes = {k: library.finish(materials[k]) for k in {key % count: None for key in shapes}}
    return Content(
        [(names[k // count], shape, finishes[k % count], IDENTITY) for k, shape in shapes.items()]
    )


def _joined(match: re.Match[bytes]) -> bytes:
    return match[0].replace(b"\\", b" ").replace(b"\n", b" ")


def _in_force(lines: Lines, keyword: bytes, faces: Array) -> tuple[list[str], Array]:
    """The values that a statement sets, after "" for none yet, and which one each face is under."""
    found, numbers = lines.find(keyword), {"": 0}
    if not len(found):
        return [""], np.zeros(len(faces), np.intp)
    given = [numbers.setdefault(value, len(numbers)) for value in lines.rests(found, keyword)]
    return list(numbers), np.array([0, *given])[found.searchsorted(faces)]


def _names(lines: Lines, faces: Array, default: str) -> tuple[list[str], Array]:
    """Parts are the objects or, in a file with at most one, the groups."""
    names, chosen = _in_force(lines, b"o", faces)
    if len(names) <= 2:
        default = names[-1] or default
        names, chosen = _in_force(lines, b"g", faces)
    return [default, *names[1:]], chosen


def _corners(lines: Lines, faces: Array) -> tuple[Array, list[Array]]:
    """The corners of each face, and each corner's v, vt and vn as written, with 0 for none."""
    rows, sizes = lines.corners(faces)
    *fields, widths = rows
    if not len(widths):
        raise ValueError("a face has a corner that is not v, v/vt, v//vn or v/vt/vn")
    last = sizes.item(-1)
    if (last < 3 and faces[-1] == len(lines) - 1) or (last > 1 and widths[-1] < widths[-2]):
        raise ValueError(f"it is truncated in {lines.quote(faces[-1])[:-1]}")
    return sizes, fields


def _attributes(
    lines: Lines, faces: Array, sizes: Array, fields: list[Array]
) -> dict[str, Indexed]:
    def resolve(given: Array, keyword: bytes, found: Array) -> Array:
        """Indices from 1, with 0 for none. A negative one counts back from its own face."""
        low, high = extremes(given)
        least = int(keyword == b"v")
        if low < 0:
            back = given + (found.searchsorted(faces) + 1).repeat(sizes)
            given = np.where(given < 0, back - (back < 1), given)
            low = extremes(given)[0]
        if low < least or high > len(found):
            wrong = (given < least) | (given > len(found))
            face = faces[np.searchsorted(np.cumsum(sizes), wrong.argmax(), "right")]
            count = f"{len(found):,} {keyword.decode()!r} lines"
            raise ValueError(
                f"{lines.quote(face)} has an index out of range for the file's {count}"
            )
        return given

    found = lines.find(b"v")
    table, counts = lines.table(found, b"v", 3, 6)
    positions = Indexed(table[:, :3], resolve(fields[0], b"v", found) - 1)
    attributes = {"vertices": positions}
    if table.shape[1] == 6:
        colors = np.where(counts[:, None] >= 6, table[:, 3:6], np.nan)
        colors = np.nan_to_num(colors / (255 if np.nanmax(colors, initial=0) > 2 else 1), nan=1)
        attributes["colors"] = Indexed(srgb_colors(colors), positions.indices)
    optional = ("uv", b"vt", 1, 2), ("normals", b"vn", 3, 3)
    for given, (name, keyword, least, width) in zip(fields[1:], optional, strict=True):
        found = lines.find(keyword)
        if len(found) and np.count_nonzero(given):
            rows = lines.table(found, keyword, least, width)[0]
            values = np.zeros((len(found) + 1, width))
            np.copyto(values[1:, : rows.shape[1]], rows, where=np.isfinite(rows))
            values = top_down(values) if name == "uv" else values
            attributes[name] = Indexed(values, resolve(given, keyword, found))
    if "normals" not in attributes and len(lines.find(b"s")) and extremes(sizes)[1] >= 3:
        words, chosen = _in_force(lines, b"s", faces)
        groups = [0 if word.lower() in ("0", "off") else k for k, word in enumerate(words)]
        attributes["normals"] = smoothed(sizes, positions, np.array(groups).take(chosen))
    return attributes
