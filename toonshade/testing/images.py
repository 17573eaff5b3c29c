"""Compares two pictures pixel by pixel. A mean would hide a missing outline."""

from __future__ import annotations

import os
import sys
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from toonshade.core.arguments import real_array
from toonshade.core.errors import number, whole
from toonshade.terms.color import linear_to_srgb
from toonshade.values.image import Image

TOLERANCE = 1
_MARK = (255, 0, 255, 255)


class Limits(NamedTuple):
    """How far a channel may be off, in 8-bit levels, and how many pixels may be further off."""

    tolerance: float
    max_pixels: int

    @classmethod
    def checked(cls, tolerance: float, max_pixels: int) -> Limits:
        return cls(
            number("tolerance", tolerance, 0), whole("max_pixels", max_pixels, 0, sys.maxsize)
        )


def to_image(name: str, picture: Any) -> Image:
    """An Image from a path or from pixels. Floats stay floats."""
    if isinstance(picture, (str, os.PathLike)):
        return Image.load(picture)
    if isinstance(picture, Image):
        return picture
    pixels = real_array(name, picture)
    return Image(pixels, dtype=np.float32 if pixels.dtype.kind == "f" else np.uint8)


def _unclipped_levels(image: Image) -> NDArray[Any]:
    pixels = np.array(image)
    linear_to_srgb(pixels[..., :3], out=pixels[..., :3])
    with np.errstate(over="ignore"):
        pixels *= 255
    return pixels


def _errors(actual: Image, expected: Image) -> NDArray[Any]:
    """Each pixel's largest difference over R, G, B and alpha."""
    if np.asarray(actual).dtype == np.asarray(expected).dtype == np.float32:
        first, second = _unclipped_levels(actual), _unclipped_levels(expected)
    else:
        first, second = (np.asarray(Image(image)).astype(np.int16) for image in (actual, expected))
    with np.errstate(invalid="ignore"):
        apart = np.nan_to_num(np.where(first == second, 0, abs(first - second)), nan=np.inf)
    unseen = (first[..., 3] == 0) & (second[..., 3] == 0)
    return np.where(unseen, 0, apart.max(axis=-1))


def find_problem(actual: Image, expected: Image, limits: Limits) -> str | None:
    """How the pictures differ beyond the limits, or None."""
    if actual.size != expected.size:
        return "the picture is {} x {}, but {} x {} is expected".format(
            *actual.size, *expected.size
        )
    if np.array_equal(actual, expected):
        return None
    errors = _errors(actual, expected)
    count = int(np.count_nonzero(errors > limits.tolerance))
    if count <= limits.max_pixels:
        return None
    row, column = np.unravel_index(errors.argmax(), errors.shape)
    came, wanted = (tuple(np.asarray(image)[row, column].tolist()) for image in (actual, expected))
    return (
        f"{count} of {errors.size} pixels differ by more than {limits.tolerance:g}, and "
        f"{limits.max_pixels} may. The worst is off by {errors.max():.4g} levels at row {row}, "
        f"column {column}: RGBA {came} where {wanted} is expected"
    )


def difference_picture(actual: Image, expected: Image, tolerance: float) -> Image:
    """The expected picture, dimmed, with magenta wherever the other differs or has no pixel."""
    width, height = map(max, actual.size, expected.size)
    columns, rows = map(min, actual.size, expected.size)
    first, second = (np.asarray(Image(image))[:rows, :columns] for image in (actual, expected))
    dimmed = (second[..., :3].mean(axis=-1) * (second[..., 3] / 255) / 3).astype(np.uint8)
    failing = _errors(Image(first), Image(second)) > tolerance
    pixels = np.full((height, width, 4), _MARK, np.uint8)
    pixels[:rows, :columns, :3][~failing] = dimmed[~failing, None]
    return Image.wrap(pixels)


def assert_images_close(
    actual: Any, expected: Any, tolerance: float = TOLERANCE, max_pixels: int = 0
) -> None:
    """Raises AssertionError if more than `max_pixels` pixels are off by more than `tolerance`.

    Each picture is an Image, a path, or pixels as Image takes them. The tolerance is in 8-bit sRGB
    levels, and holds for each of R, G, B and alpha. Pixels that are clear in both are equal. Two
    float pictures are compared without rounding or clipping.
    """
    __tracebackhide__ = True
    limits = Limits.checked(tolerance, max_pixels)
    if problem := find_problem(to_image("actual", actual), to_image("expected", expected), limits):
        raise AssertionError(problem)
