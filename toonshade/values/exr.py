"""OpenEXR pictures: linear floats, which the format keeps multiplied by their alpha."""

from __future__ import annotations

import io
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from toonshade.core.errors import suggest
from toonshade.values.file_errors import library_for

MAGIC = b"\x76\x2f\x31\x01"
_MAX_SAMPLES = 2**30  # of all channels, since the library decodes them all
_MAIN_LAYERS = ("", "combined", "image", "rgba", "beauty")


def _open(data: bytes, header_only: bool) -> Any:
    exr = library_for("EXR", "OpenEXR", "exr")
    return exr.File(io.BytesIO(data), separate_channels=True, header_only=header_only)


def _window(header: dict[str, Any], name: str) -> tuple[int, int, int, int]:
    """left, top, width, height"""
    (left, top), (right, bottom) = (corner.tolist() for corner in header[name])
    return left, top, right + 1 - left, bottom + 1 - top


def exr_size(data: bytes) -> tuple[int, int]:
    file, samples = _open(data, header_only=True), 0
    for part in file.parts:
        _, _, width, height = _window(part.header, "dataWindow")
        samples += width * height * len(part.header["channels"])
        if "deep" in str(part.header.get("type")):
            raise ValueError("it holds deep pixels")
    if samples > _MAX_SAMPLES:
        raise ValueError(f"its {samples:,} samples are past the limit of {_MAX_SAMPLES:,}")
    return _window(file.parts[0].header, "displayWindow")[2:]


def _layers(file: Any) -> dict[str, dict[str, Any]]:
    """For each layer, its channels by their last name, each with the header of its part."""
    layers: dict[str, dict[str, Any]] = {}
    for part in file.parts:
        for name, channel in part.channels.items():
            layer, _, letter = name.rpartition(".")
            layer = layer or (part.name() if len(file.parts) > 1 else "")
            layers.setdefault(layer, {})[letter.upper()] = channel.pixels, part.header
    return layers


def _chosen(names: list[str], layer: str | None, prefer: str) -> str:
    for wanted in [layer] if layer is not None else [*filter(None, [prefer]), *_MAIN_LAYERS]:
        for name in names:
            if wanted.lower() in (name.lower(), name.lower().rpartition(".")[2]):
                return name
    if layer is not None:
        raise ValueError(f"it has no layer {layer!r}. {suggest(layer, names)}")
    return names[0]


def decode_exr(data: bytes, layer: str | None, prefer: str) -> NDArray[np.float32]:
    """The display window of one layer, as RGBA with straight alpha."""
    file = _open(data, header_only=False)
    layers = _layers(file)
    if not layers:
        raise ValueError("it is truncated or damaged")
    channels = layers[_chosen(list(layers), layer, prefer)]
    letters = next((three for three in ("RGB", "XYZ") if channels.keys() >= set(three)), None)
    grey = "Y" if "Y" in channels else next(iter(channels))
    header = channels[grey][1]
    left, top, width, height = _window(file.parts[0].header, "displayWindow")
    x, y, wide, high = _window(header, "dataWindow")
    rgba = np.zeros((height, width, 4), np.float32)
    inside = rgba[
        max(y - top, 0) : max(y - top + high, 0), max(x - left, 0) : max(x - left + wide, 0)
    ]
    inside[..., 3] = 1
    for index, letter in enumerate([*(letters or [grey] * 3), *"A"[: "A" in channels]]):
        pixels = channels[letter][0][max(top - y, 0) :, max(left - x, 0) :]
        inside[..., index] = pixels[: inside.shape[0], : inside.shape[1]]
    with np.errstate(all="ignore"):
        np.divide(rgba[..., :3], rgba[..., 3:], out=rgba[..., :3], where=rgba[..., 3:] > 0)
    return rgba


def encode_exr(file: BinaryIO, rgba: NDArray[np.float32]) -> None:
    exr, pixels = library_for("EXR", "OpenEXR", "exr"), np.array(rgba, order="C")
    with np.errstate(all="ignore"):
        pixels[..., :3] *= pixels[..., 3:]
    header = {"compression": exr.ZIP_COMPRESSION, "type": exr.scanlineimage}
    exr.File(header, {"RGBA": pixels}).write(file)
