"""A glTF file's JSON, and the bytes and arrays that it describes. Every index and length is checked
here before it is used."""

from __future__ import annotations

import base64
import json
import struct
from collections.abc import Callable, Hashable
from typing import Any, TypeVar
from urllib.parse import unquote, unquote_to_bytes

import numpy as np

from toonshade.core.errors import brief, whole
from toonshade.io.content import Array, Picture, check_total
from toonshade.io.gltf.compression import MESHOPT, decode_meshopt
from toonshade.io.source import BLAMED, Source, blame

Json = dict[str, Any]
T = TypeVar("T")

_CODES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_COMPONENTS = {number: np.dtype(code) for number, code in _CODES.items()}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
_UNDERSTOOD = {
    *MESHOPT,
    *("KHR_draco_mesh_compression", "KHR_mesh_quantization", "EXT_mesh_gpu_instancing"),
    *("KHR_texture_transform", "EXT_texture_webp", "KHR_node_visibility"),
    *("KHR_materials_unlit", "KHR_materials_emissive_strength", "KHR_materials_transmission"),
    *("KHR_materials_pbrSpecularGlossiness", "VRM", "VRMC_vrm", "VRMC_materials_mtoon"),
    "VRMC_materials_hdr_emissiveMultiplier",
    # These change nothing in a toon picture of the rest pose.
    *("VRMC_springBone", "VRMC_node_constraint", "KHR_lights_punctual", "KHR_animation_pointer"),
    *[f"KHR_materials_{x}" for x in ("anisotropy", "clearcoat", "dispersion", "ior", "variants")],
    *[f"KHR_materials_{x}" for x in ("iridescence", "sheen", "specular", "volume")],
}


def extension(entry: Json, name: str) -> Json | None:
    found: Json | None = entry["extensions"].get(name) if entry.get("extensions") else None
    return found


def size(entry: Json, name: str, default: int | None = None) -> int:
    """A count, length or offset."""
    value = entry[name] if default is None else entry.get(name, default)
    if type(value) is int and 0 <= value < 2**30:  # Python compares these soonest
        return value
    return whole(name, int(value) if type(value) is float and value % 1 == 0 else value, 0, 2**53)


def _chunks(data: bytes) -> dict[bytes, memoryview]:
    if len(data) < 20:
        raise ValueError("the file is truncated: it ends inside its header")
    version, length = struct.unpack_from("<II", data, 4)
    if version != 2:
        raise ValueError(f"it is glTF version {version}, and only version 2 can be read")
    chunks: dict[bytes, memoryview] = {}
    end = 12
    while end + 8 <= min(length, len(data)) and len(chunks) < 2:
        count, kind = struct.unpack_from("<I4s", data, end)
        end += 8 + count
        chunks[kind] = memoryview(data)[end - count : end]
        if b"JSON" not in chunks:
            break
    if max(length, end) > len(data):
        raise ValueError(
            f"the file is truncated: it has {len(data):,} of {max(length, end):,} bytes"
        )
    if b"JSON" not in chunks:
        raise ValueError("its first chunk is not JSON")
    return chunks


def _inline(uri: str) -> bytes:
    header, _, payload = uri.partition(",")
    data = unquote_to_bytes(payload)
    return base64.b64decode(data + b"==") if header.lower().endswith(";base64") else data


def _spellings(uri: str) -> list[str]:
    """Some exporters do not escape a file's name, which may then hold a % of its own."""
    return list(dict.fromkeys([unquote(uri), uri]))


class Document:
    def __init__(self, source: Source) -> None:
        binary = source.data.startswith(b"glTF")
        chunks = _chunks(source.data) if binary else {}
        try:
            self.json: Json = json.loads(
                bytes(chunks[b"JSON"]).rstrip(b"\0") if binary else source.data
            )
        except ValueError as error:
            raise ValueError(f"its JSON is truncated or damaged: {error}") from None
        if not isinstance(self.json, dict) or "asset" not in self.json:
            raise ValueError("it is not glTF: its JSON has no 'asset'")
        if not (version := str(self.json["asset"]["version"])).startswith("2"):
            raise ValueError(f"it is glTF version {version}, and only version 2 can be read")
        required = set(self.json.get("extensionsRequired") or ())
        self._packings = required.intersection(MESHOPT)  # where it is optional, so is decoding it
        if unknown := sorted(required - _UNDERSTOOD):
            raise ValueError(f"it requires the unsupported extension {', '.join(unknown)}")
        self.source, self._binary = source, chunks.get(b"BIN\0")
        self._made: dict[Hashable, Any] = {}
        self._unpacked, self._held = 0, len(source.data)

    def item(self, kind: str, index: Any) -> Json:
        entries = self.json.get(kind) or ()
        if type(index) is not int or not 0 <= index < len(entries):
            raise ValueError(f"there is no {kind}[{brief(index)}]: the file has {len(entries)}")
        entry: Json = entries[index]
        return entry

    def check(self, kind: str, indices: Any) -> None:
        """The check of `item`, for a whole list."""
        if indices and set(map(type, indices)) != {int}:
            self.item(kind, next(index for index in indices if type(index) is not int))
        for index in (min(indices), max(indices)) if indices else ():
            self.item(kind, index)

    def once(self, kind: str, index: Any, make: Callable[[Json], T], key: Hashable = None) -> T:
        """What `make` gives for an entry, which is kept, and whose errors name the entry."""
        made, key = self._made, (kind, index, key)
        if type(index) is not int or key not in made:
            entry = self.item(kind, index)
            try:
                made[key] = make(entry)
            except BLAMED as error:
                blame(f"{kind}[{index}]", error)
        result: T = made[key]
        return result

    def unpack(self, count: int) -> None:
        """Counts bytes that are about to be made, and are not in the file as they are."""
        self._unpacked += count
        check_total(self._unpacked, "bytes of unpacked buffers", 2**31)

    def _buffer(self, entry: Json) -> memoryview:
        uri, length = entry.get("uri"), size(entry, "byteLength")
        data: bytes | memoryview | None = self._binary
        if uri and uri[:5].lower() == "data:":
            data, uri = _inline(uri), None
        elif uri:
            path = next(filter(None, map(self.source.find, _spellings(uri))), None)
            if path is None:
                raise ValueError(f"'{unquote(uri)}' {self.source.why_not(unquote(uri))}")
            data = self.source.read(path)
            self._held = max(self._held, len(data))
        if data is None or len(data) < length:
            name = unquote(uri) if uri else "its data"
            raise ValueError(
                f"{name} is truncated: it has {len(data or b''):,} of {length:,} bytes"
            )
        return memoryview(data)[:length]

    def _span(self, entry: Json) -> memoryview:
        data = self.once("buffers", entry["buffer"], self._buffer)
        start, length = size(entry, "byteOffset", 0), size(entry, "byteLength")
        if start + length > len(data):
            raise ValueError(f"it ends at byte {start + length:,} of a buffer of {len(data):,}")
        return data[start : start + length]

    def _view(self, entry: Json) -> tuple[memoryview, int]:
        """Its bytes and its stride, or 0 for none."""
        for name in self._packings:
            if packed := extension(entry, name):
                count, stride = size(packed, "count"), size(packed, "byteStride")
                data = self._span(packed)
                if count * stride > 1024 * len(data):  # the codec never packs so tightly
                    raise ValueError(f"{len(data):,} bytes cannot hold {count:,} elements")
                self.unpack(count * stride)
                return decode_meshopt(data, count, stride, packed, name), size(
                    entry, "byteStride", 0
                )
        return self._span(entry), size(entry, "byteStride", 0)

    def view(self, index: Any) -> memoryview:
        return self.once("bufferViews", index, self._view)[0]

    def _rows(self, entry: Json, component: Any, count: int, width: int) -> Array:
        dtype = _dtype(component)
        data, stride = self.once("bufferViews", entry["bufferView"], self._view)
        start, row = size(entry, "byteOffset", 0), dtype.itemsize * width
        stride = stride or row
        end = start + (count and (count - 1) * stride + row)
        if stride < row:
            raise ValueError(f"its byteStride of {stride} is less than one element's {row} bytes")
        if end > len(data):
            raise ValueError(
                f"its {count:,} elements need {end:,} bytes of a view of {len(data):,}"
            )
        return np.ndarray((count, width), dtype, data, start, (stride, dtype.itemsize))

    def _accessor(self, entry: Json) -> Array:
        count, component, width = size(entry, "count"), entry["componentType"], entry["type"]
        if width not in _WIDTHS:
            raise ValueError(f"its type {brief(width)} is not one of {', '.join(_WIDTHS)}")
        if "bufferView" in entry:
            values = self._rows(entry, component, count, _WIDTHS[width])
        else:
            values = np.broadcast_to(np.zeros((), _dtype(component)), (count, _WIDTHS[width]))
            check_total(count, "elements without data", max(2**20, self._held))
        if sparse := entry.get("sparse"):
            changed, where = size(sparse, "count"), sparse["indices"]
            rows = self._rows(where, where["componentType"], changed, 1)[:, 0]
            if rows.dtype.kind != "u" or (changed and rows.max() >= count):
                raise ValueError(f"its sparse indices must be whole numbers below {count:,}")
            self.unpack(values.nbytes)
            values = values.copy()
            values[rows] = self._rows(sparse["values"], component, changed, _WIDTHS[width])
        return values

    def stored(self, index: Any, what: str, *widths: int) -> Array:
        """An accessor's (count, width) numbers as they are in the file."""
        values = self.once("accessors", index, self._accessor)
        if values.shape[1] not in widths:
            raise ValueError(f"{what} has {values.shape[1]} components, not {widths[0]}")
        return values

    def floats(self, index: Any, what: str, *widths: int) -> Array:
        """The same as float32, with normalised integers scaled."""
        values = self.stored(index, what, *widths)
        if values.dtype.kind == "f":
            return values
        return self.once("accessors", index, lambda entry: as_floats(values, entry), "floats")

    def picture(self, index: Any) -> Picture | None:
        def make(entry: Json) -> Picture | None:
            uri, name = entry.get("uri"), str(entry.get("name") or f"image{index}")
            if uri and uri[:5].lower() != "data:":
                return self.source.picture(*_spellings(uri))
            data = _inline(uri) if uri else self.view(entry["bufferView"])
            self.unpack(len(data))
            return Picture(name, f"images[{index}] ({name})", data, promised=True)

        return self.once("images", index, make)


def _dtype(component: Any) -> np.dtype[Any]:
    if component not in _COMPONENTS:
        raise ValueError(f"its componentType {brief(component)} is unknown")
    return _COMPONENTS[component]


def as_floats(values: Array, accessor: Json) -> Array:
    floats = values.astype(np.float32)
    if values.dtype.kind == "f" or not accessor.get("normalized"):
        return floats
    floats /= np.iinfo(values.dtype).max
    return np.maximum(floats, -1, out=floats)
