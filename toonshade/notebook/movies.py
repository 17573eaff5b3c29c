"""Writes frames as a GIF, a WebP, an animated PNG or numbered files."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from toonshade.values.atomic import replacing
from toonshade.values.image import Image
from toonshade.values.image_files import PathLike

_FORMATS = {".gif": "GIF", ".webp": "WEBP", ".png": "PNG", ".apng": "PNG"}
_STILLS = (".png", ".jpg", ".jpeg", ".webp", ".tga", ".bmp", ".tif", ".tiff")
_COUNTER = re.compile(r"(##+)|%(\d*)d|\{(?::(\d*)d?)?\}")
_CLEAR = 255  # the palette entry of a GIF's clear pixels
_PALETTE_SAMPLES = 200_000


def check_destination(path: PathLike) -> None:
    """Raises what write_frames would, before any frame is drawn for it."""
    target = Path(path)
    numbered = bool(_COUNTER.search(target.stem))
    if target.suffix.lower() not in (_STILLS if numbered else _FORMATS):
        raise ValueError(
            f"cannot save an animation as {os.fspath(path)}: use .gif, .webp, .png or .apng, or "
            "a name such as frames/####.png for numbered frames"
        )
    if not numbered and not target.absolute().parent.is_dir():
        raise FileNotFoundError(f"cannot write {os.fspath(path)}: its folder does not exist")


def write_frames(path: PathLike, frames: Sequence[Image], fps: float) -> None:
    check_destination(path)
    target = Path(path)
    if counter := _COUNTER.search(target.stem):
        digits = len(counter[1]) if counter[1] else int(counter[2] or counter[3] or 1)
        before, after = target.name[: counter.start()], target.name[counter.end() :]
        target.parent.mkdir(parents=True, exist_ok=True)
        for index, frame in enumerate(frames):
            frame.save(target.with_name(f"{before}{index:0{digits}}{after}"))
        return
    with replacing(path) as file:
        encode(file, _FORMATS[target.suffix.lower()], frames, fps)


def encode(file: BinaryIO, kind: str, frames: Sequence[Image], fps: float) -> None:
    """Nothing is lossy or dithered, since either makes flat bands crawl."""
    options: dict[str, Any]
    if kind == "GIF":
        if fps > 50:
            raise ValueError(f"a GIF plays at most 50 frames a second, not {fps:g}: use .webp")
        pictures, options = _indexed(frames)
    else:
        pictures = [frame.to_pil() for frame in frames]
        options = {"lossless": True, "method": 1, "quality": 30} if kind == "WEBP" else {}
    tick = 10 if kind == "GIF" else 1  # milliseconds; rounding each start keeps the total right
    starts = [tick * round(1000 * index / fps / tick) for index in range(len(frames) + 1)]
    durations = [end - start for start, end in pairwise(starts)]
    first, *others = pictures
    timing = {"duration": durations if others else durations[0], "loop": 0}
    first.save(file, kind, save_all=True, append_images=others, **timing, **options)


def _indexed(frames: Sequence[Image]) -> tuple[list[Any], dict[str, Any]]:
    """The frames on one palette, so that a colour is the same in all of them."""
    import PIL.Image

    samples = np.concatenate([*_samples(frames), np.zeros((1, 3), np.uint8)])
    chosen = PIL.Image.fromarray(samples[None]).quantize(_CLEAR, PIL.Image.Quantize.MEDIANCUT)
    palette = bytes(chosen.getpalette() or ())[: 3 * _CLEAR]
    chosen.putpalette(palette)
    pictures, any_clear = [], False
    for frame in frames:
        rgba = frame.to_pil()
        picture = rgba.convert("RGB").quantize(palette=chosen, dither=PIL.Image.Dither.NONE)
        picture.putpalette(palette.ljust(768, b"\0"))
        clear = rgba.getchannel("A").point(lambda alpha: 255 * (alpha < 128))
        if clear.getbbox():
            picture.paste(_CLEAR, mask=clear)
            any_clear = True
        pictures.append(picture)
    clearing = {"transparency": _CLEAR, "disposal": 2} if any_clear else {}
    return pictures, {"optimize": False, **clearing}


def _samples(frames: Sequence[Image]) -> Iterator[Any]:
    """Some visible colours from every frame. The step is odd, so that it strays across columns."""
    for index, frame in enumerate(frames):
        pixels = np.asarray(frame).reshape(-1, 4)
        step = len(pixels) * len(frames) // _PALETTE_SAMPLES | 1
        some = pixels[index % step :: step]
        yield some[some[:, 3] >= 128, :3]
