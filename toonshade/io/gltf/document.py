"""A glTF file's JSON, and the bytes and arrays that it describes. Every index and length is checked
here before it is used."""

from __future__ import annotations

import base64
import struct
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar
from urllib.parse import unquote, unquote_to_bytes

import numpy as np

from toonshade.core.errors import brief
from toonshade.io.content import Array, Picture, check_total
from toonshade.io.gltf import schema
from toonshade.io.gltf.compression import MESHOPT, decode_meshopt
from toonshade.io.source import BLAMED, Source, blame
from toonshade.values.arrays import extremes

T = TypeVar("T")
R = TypeVar("R")

_GLB_HEADER, _CHUNK_HEADER = struct.Struct("<4xIII4s"), struct.Struct("<I4s")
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


def item(entries: list[T], kind: str, index: int) -> T:
    """An entry of the list that the file calls `kind`."""
    if not 0 <= index < len(entries):
        raise ValueError(f"there is no {kind}[{brief(index)}]: the file has {len(entries)}")
    entry = entries[index]
    if isinstance(entry, ValueError):
        raise entry
    return entry


def read_once(
    made: dict[int, R], read: Callable[[T], R], entries: list[T], kind: str, index: int
) -> R:
    """What `read` makes of an entry, which is kept in `made`. Errors name the entry."""
    if index not in made:
        entry = item(entries, kind, index)
        try:
            made[index] = read(entry)
        except BLAMED as error:
            blame(f"{kind}[{index}]", error)
    return made[index]


def _chunks(data: bytes) -> tuple[memoryview, memoryview | None]:
    """A GLB's JSON, and its binary data if it has any."""
    if len(data) < 20:
        raise ValueError("the file is truncated: it ends inside its header")
    version, length, count, kind = _GLB_HEADER.unpack_from(data)
    if version != 2:
        raise ValueError(f"it is glTF version {version}, and only version 2 can be read")
    whole, end, binary = memoryview(data), 20 + count, None
    text = whole[20:end]
    if kind == b"JSON" and end + 8 <= length <= len(data):
        count, second = _CHUNK_HEADER.unpack_from(data, end)
        end += 8 + count
        binary = whole[end - count : end] if second == b"BIN\0" else None
    if length > len(data) or end > len(data):
        raise ValueError(
            f"the file is truncated: it has {len(data):,} of {max(length, end):,} bytes"
        )
    if kind != b"JSON" or length < 20:
        raise ValueError("its first chunk is not JSON")
    return text, binary


def _inline(uri: str) -> bytes:
    header, _, payload = uri.partition(",")
    data = unquote_to_bytes(payload)
    return base64.b64decode(data + b"==") if header.lower().endswith(";base64") else data


def _spellings(uri: str) -> list[str]:
    """Some exporters do not escape a file's name, which may then hold a % of its own."""
    return list(dict.fromkeys([unquote(uri), uri]))


class Document:
    """Each buffer, view, accessor and picture is read once, and an error in it names it."""

    def __init__(self, source: Source) -> None:
        data = source.data
        text, binary = _chunks(data) if data.startswith(b"glTF") else (data, None)
        self.source, self.gltf = source, schema.decode(text)
        self._binary: memoryview | None = binary
        required = set(self.gltf.extensions_required)
        self._packings = required.intersection(MESHOPT)  # where it is optional, so is decoding it
        if unknown := required - _UNDERSTOOD:
            raise ValueError(f"it requires the unsupported extension {', '.join(sorted(unknown))}")
        self._buffers: dict[int, memoryview] = {}
        self._views: dict[int, tuple[memoryview, int]] = {}
        self._arrays: dict[int, Array] = {}
        self._floats: dict[int, Array] = {}
        self._pictures: dict[int, Picture | None] = {}
        self._unpacked, self._held = 0, len(data)

    def accessor(self, index: int) -> schema.Accessor:
        return item(self.gltf.accessors, "accessors", index)

    def unpack(self, count: int) -> None:
        """Counts bytes that are about to be made, and are not in the file as they are."""
        self._unpacked += count
        check_total(self._unpacked, "bytes of unpacked buffers", 2**31)

    def _buffer(self, entry: schema.Buffer) -> memoryview:
        uri, length = entry.uri, entry.byte_length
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

    def _span(self, entry: schema.BufferView | schema.MeshoptView) -> memoryview:
        data = read_once(self._buffers, self._buffer, self.gltf.buffers, "buffers", entry.buffer)
        end = entry.byte_offset + entry.byte_length
        if end > len(data):
            raise ValueError(f"it ends at byte {end:,} of a buffer of {len(data):,}")
        return data[entry.byte_offset : end]

    def _view(self, entry: schema.BufferView) -> tuple[memoryview, int]:
        for name in self._packings:
            if given := (entry.extensions or {}).get(name):
                packed = schema.convert(given, schema.MeshoptView, name)
                data, size = self._span(packed), packed.count * packed.byte_stride
                if size > 1024 * len(data):  # the codec never packs so tightly
                    raise ValueError(f"{len(data):,} bytes cannot hold {packed.count:,} elements")
                self.unpack(size)
                return decode_meshopt(data, packed, name), entry.byte_stride
        return self._span(entry), entry.byte_stride

    def view(self, index: int) -> tuple[memoryview, int]:
        """Its bytes and its stride, or 0 for none."""
        return read_once(self._views, self._view, self.gltf.buffer_views, "bufferViews", index)

    def _rows(self, view: int, start: int, dtype: np.dtype[Any], count: int, width: int) -> Array:
        data, stride = self.view(view)
        size = dtype.itemsize
        row = size * width
        stride = stride or row
        end = start + (count and (count - 1) * stride + row)
        if stride < row:
            raise ValueError(f"its byteStride of {stride} is less than one element's {row} bytes")
        if end > len(data):
            raise ValueError(
                f"its {count:,} elements need {end:,} bytes of a view of {len(data):,}"
            )
        return np.ndarray((count, width), dtype, data, start, (stride, size))

    def _array(self, entry: schema.Accessor) -> Array:
        count, dtype, width = entry.count, _dtype(entry.component_type), _WIDTHS.get(entry.type)
        if width is None:
            raise ValueError(f"its type {brief(entry.type)} is not one of {', '.join(_WIDTHS)}")
        if entry.buffer_view is not None:
            values = self._rows(entry.buffer_view, entry.byte_offset, dtype, count, width)
        else:
            check_total(count, "elements without data", max(2**20, self._held))
            values = np.ndarray((count, width), dtype, bytes(dtype.itemsize), 0, (0, 0))
        return values if entry.sparse is None else self._patched(values, entry.sparse)

    def _patched(self, values: Array, sparse: schema.Sparse) -> Array:
        (count, width), where, new = values.shape, sparse.indices, sparse.values
        dtype = _dtype(where.component_type)
        rows = self._rows(where.buffer_view, where.byte_offset, dtype, sparse.count, 1)[:, 0]
        if dtype.kind != "u" or (sparse.count and extremes(rows)[1] >= count):
            raise ValueError(f"its sparse indices must be whole numbers below {count:,}")
        self.unpack(values.nbytes)
        values = values.copy()
        values[rows] = self._rows(new.buffer_view, new.byte_offset, values.dtype, len(rows), width)
        return values

    def stored(self, index: int, what: str, widths: tuple[int, ...]) -> Array:
        """An accessor's (count, width) numbers as they are in the file."""
        values = read_once(self._arrays, self._array, self.gltf.accessors, "accessors", index)
        if values.shape[1] not in widths:
            raise ValueError(f"{what} has {values.shape[1]} components, not {widths[0]}")
        return values

    def floats(self, index: int, what: str, widths: tuple[int, ...]) -> Array:
        """The same as float32, with normalised integers scaled."""
        values = self.stored(index, what, widths)
        if values.dtype.kind == "f":
            return values
        if index not in self._floats:
            self._floats[index] = as_floats(values, self.accessor(index))
        return self._floats[index]

    def picture(self, index: int) -> Picture | None:
        read = partial(self._picture, index)
        return read_once(self._pictures, read, self.gltf.images, "images", index)

    def _picture(self, index: int, entry: schema.Image) -> Picture | None:
        uri, name = entry.uri, str(entry.name or f"image{index}")
        data: bytes | memoryview
        if uri and uri[:5].lower() != "data:":
            return self.source.picture(*_spellings(uri))
        if uri:
            data = _inline(uri)
        elif entry.buffer_view is not None:
            data = self.view(entry.buffer_view)[0]
        else:
            raise KeyError("bufferView")
        self.unpack(len(data))
        return Picture(name, f"images[{index}] ({name})", data, True)


def _dtype(component: int) -> np.dtype[Any]:
    if component not in _COMPONENTS:
        raise ValueError(f"its componentType {brief(component)} is unknown")
    return _COMPONENTS[component]


def as_floats(values: Array, accessor: schema.Accessor) -> Array:
    floats, kind = values.astype(np.float32), values.dtype.kind
    if kind == "f" or not accessor.normalized:
        return floats
    floats /= (1 << 8 * values.itemsize - (kind == "i")) - 1.0
    return np.maximum(floats, -1.0, out=floats) if kind == "i" else floats
