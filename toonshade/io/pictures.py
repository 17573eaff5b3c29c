"""A model's textures: measured first, then decoded on all cores."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from toonshade.core.runtime import get_num_threads
from toonshade.io.content import MAX_TEXELS, Array, Map, Picture, check_total
from toonshade.values.image_files import ImageFile, UnknownImageError
from toonshade.values.texture import Texture


class _Job(NamedTuple):
    """What the maps that share their texels have in common."""

    picture: Picture | None
    opacity: Picture | None
    srgb: bool


def decode_maps(maps: Iterable[Map], note: Callable[[str], None]) -> dict[Map, Texture | None]:
    """The texture of each map, or None where it has to be left out."""
    sizes: dict[Picture, tuple[int, int] | None] = {}
    opened: dict[Picture, ImageFile] = {}

    def readable(picture: Picture | None) -> Picture | None:
        if picture is not None and picture not in sizes:
            try:
                opened[picture] = _open(picture)
                sizes[picture] = opened[picture].size
            except UnknownImageError as error:
                if picture.promised:
                    raise
                sizes[picture] = None
                note(f"the texture {error}")
        return picture if picture and sizes[picture] else None

    def texels(job: _Job) -> int:
        sides = [sizes[picture] or (0, 0) for picture in job[:2] if picture]
        return max(width for width, _ in sides) * max(height for _, height in sides)

    jobs = {
        m: _Job(
            readable(m.picture), readable(None if m.opacity is m.picture else m.opacity), m.srgb
        )
        for m in maps
    }
    queue = [job for job in dict.fromkeys(jobs.values()) if job.picture or job.opacity]
    check_total(sum(map(texels, queue)), "texels", MAX_TEXELS)
    queue.sort(key=texels, reverse=True)
    textures = dict(zip(queue, _on_all_cores(partial(_decode, opened), queue), strict=True))
    return {m: _sampled(textures[job], m) if job in textures else None for m, job in jobs.items()}


def _on_all_cores(work: Callable[[Any], Any], items: list[Any]) -> list[Any]:
    threads = min(get_num_threads(), len(items))
    if threads > 1:
        pool = ThreadPoolExecutor(threads)
        try:
            return list(pool.map(work, items))
        except RuntimeError:  # the process may start no more threads
            pass
        finally:
            pool.shutdown(cancel_futures=True)
    return list(map(work, items))


def _open(picture: Picture) -> ImageFile:
    return ImageFile(bytes(picture.data), picture.label)


def _decode(opened: dict[Picture, ImageFile], job: _Job) -> Texture:
    """Takes its files from `opened`, so that no two threads have one, and none outlives its use."""
    pictures = [picture for picture in job[:2] if picture]
    pixels = [(opened.pop(picture, None) or _open(picture)).decode() for picture in pictures]
    if job.opacity:
        pixels[0] = _with_opacity(pixels[0] if job.picture else None, pixels[-1])
    return Texture(pixels[0], job.srgb, name=pictures[0].name)


def _top(pixels: Array) -> float:
    return np.iinfo(pixels.dtype).max if pixels.dtype.kind == "u" else 1.0


def _with_opacity(color: Array | None, mask: Array) -> Array:
    alpha = mask[..., 3] if mask[..., 3].min() < _top(mask) else mask[..., 0]
    color = np.full((1, 1, 4), _top(mask), mask.dtype) if color is None else color
    shape = np.maximum(color.shape[:2], alpha.shape)

    def stretched(pixels: Array) -> Array:
        for axis, size in enumerate(shape):
            pixels = pixels.take(np.arange(size) * pixels.shape[axis] // size, axis)
        return pixels

    rgba, alpha = stretched(color), stretched(alpha)
    same = rgba.dtype == alpha.dtype
    rgba[..., 3] = alpha if same else (alpha / _top(mask)).clip(0, 1) * _top(rgba)
    return rgba


def _sampled(texture: Texture, wanted: Map) -> Texture | None:
    if wanted.maybe_heights:
        step = max(texture.pixels.shape[:2]) // 64 + 1
        red, green, blue = texture.pixels[::step, ::step, :3].mean(axis=(0, 1))
        if not blue > 1.2 * max(red, green):  # tangent-space normals are mostly blue
            return None
    return texture.replace(**wanted.settings) if wanted.settings else texture
