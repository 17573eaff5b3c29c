"""Ramps as JSON data and as image files."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from toonshade.core.errors import flag, number
from toonshade.values.atomic import replacing
from toonshade.values.image import Image
from toonshade.values.image_files import PathLike
from toonshade.values.piecewise import sorted_pairs
from toonshade.values.plain import color_from_data, color_to_data, fields
from toonshade.values.ramp import Ramp
from toonshade.values.ramp_fitting import stops_of_row

_PNG_KEY = "toonshade ramp"


def ramp_to_data(ramp: Ramp) -> dict[str, Any]:
    stops = [[position, color_to_data(color)] for position, color in ramp.stops]
    return {"stops": stops, "interpolation": ramp.interpolation, "space": ramp.space}


def ramp_from_data(name: str, data: Any) -> Ramp:
    fields(name, data, ["stops", "interpolation", "space"], ["stops"])
    stops = [
        (position, color_from_data(f"the colour of {name} at {position:g}", color))
        for position, color in sorted_pairs("stops", data["stops"], "colour")
    ]
    return Ramp(**{**data, "stops": stops})


def write_ramp(path: PathLike, ramp: Ramp, size: Any, vertical: bool) -> None:
    from PIL.PngImagePlugin import PngInfo

    image = ramp.image(size, vertical=vertical)
    if Path(path).suffix.lower() != ".png":
        image.save(path)
        return
    notes = PngInfo()
    notes.add_text(_PNG_KEY, json.dumps(ramp_to_data(ramp)))
    with replacing(path) as file:
        image.to_pil().convert("RGB").save(file, "PNG", pnginfo=notes)


def read_ramp(
    path: PathLike, interpolation: str | None, vertical: bool | None, line: float
) -> Ramp:
    pixels = np.asarray(Image.load(path))[..., :3]
    if _runs_upward(pixels) if vertical is None else flag("vertical", vertical):
        pixels = np.rot90(pixels, -1)
    row = pixels[min(int(number("line", line, 0, 1) * len(pixels)), len(pixels) - 1)]
    noted = _noted_ramp(path)
    # A paint program keeps the note when it changes the pixels, and then the pixels are the ramp.
    if noted and np.array_equal(np.asarray(noted.image((len(row), 1)))[0, :, :3], row):
        return noted.replace(interpolation=interpolation or noted.interpolation)
    return Ramp(*stops_of_row(row, interpolation), space="srgb")


def _runs_upward(pixels: NDArray[np.uint8]) -> bool:
    """Whether the colours differ more from row to row than from column to column."""
    upward, across = (pixels.mean(axis=axis).var(axis=0).sum() for axis in (1, 0))
    return bool(upward > across)


def _noted_ramp(path: PathLike) -> Ramp | None:
    import PIL.Image

    if Path(path).suffix.lower() != ".png":
        return None
    with PIL.Image.open(path) as picture:
        note = picture.info.get(_PNG_KEY, "")
    try:
        return ramp_from_data("the ramp", json.loads(note))
    except (ValueError, TypeError, RecursionError):
        return None
