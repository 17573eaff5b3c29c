"""STL, binary and text. Facet normals are often zero or wrong, so the winding alone counts."""

from __future__ import annotations

import re

import numpy as np

from toonshade.io.content import MAX_PARTS, Array, Content, Finish, Shape, check_total
from toonshade.io.source import Source
from toonshade.io.text import Lines, plain_text
from toonshade.scene.transforms import IDENTITY

_HEADER = 84
_FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("extra", "<u2")])


def read(source: Source) -> Content:
    data = source.data
    count = int.from_bytes(data[80:_HEADER], "little")
    length = _HEADER + count * _FACET.itemsize
    # A binary file's header may start with "solid" too.
    is_text = re.match(rb"(?i)(\xef\xbb\xbf)?\s*solid[^\0]*\Z|\xff\xfes|\xfe\xff\0s", data[:512])
    if is_text and len(data) != length:
        solids = _solids(Lines(plain_text(data)))
    elif len(data) < length:
        raise ValueError(
            f"it is truncated, or no STL: {count:,} triangles need {length:,} bytes, "
            f"but it has {len(data):,}"
        )
    else:
        check_total(count)
        solids = [("", np.frombuffer(data, _FACET, count, _HEADER)["corners"].reshape(-1, 3))]
    finish, pieces = Finish(), []
    for name, corners in solids:
        if len(corners):
            faces = np.arange(len(corners), dtype=np.int32).reshape(-1, 3)
            pieces.append(
                (name or source.stem, Shape(faces, {"vertices": corners}), finish, IDENTITY)
            )
    return Content(pieces)


def _solids(lines: Lines) -> list[tuple[str, Array]]:
    starts, facets, found = (lines.find(word) for word in (b"solid", b"facet", b"vertex"))
    if len(found) and not (lines.find(b"endsolid") > found[-1]).any():
        raise ValueError("it is truncated: there is no 'endsolid' at its end")
    counts = np.diff(np.searchsorted(found, facets), append=len(found))
    if (counts != 3).any() or len(found) != 3 * len(facets):
        where = lines.quote(facets[(counts != 3).argmax()] if len(facets) else found[0])
        raise ValueError(f"the facet at {where} does not have three vertices")
    check_total(len(facets))
    check_total(len(starts), "parts", MAX_PARTS)
    names = lines.rests(starts, b"solid") or [""]
    corners = lines.table(found, b"vertex", 3, 3)[0]
    return list(zip(names, np.split(corners, 3 * np.searchsorted(facets, starts[1:])), strict=True))
