"""Baseline pictures: what `toon_golden` does in one test."""

from __future__ import annotations

import hashlib
import re
from pathlib import Path
from typing import Any, TypedDict

import numpy as np

from toonshade.core.errors import FormatError, brief
from toonshade.testing.images import TOLERANCE, Limits, difference_picture, find_problem, to_image
from toonshade.values.image import Image

_LONGEST_STEM = 100


class Record(TypedDict):
    """One comparison, in plain values that pytest-xdist can send between processes."""

    test: str
    baseline: str
    digest: str
    updated: bool
    problem: str | None
    pictures: dict[str, str]  # file names in the report's folder, by role


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:8]


def file_stem(name: str) -> str:
    """`name` as a file name that every system takes. Different names stay different."""
    plain = re.sub(r"[^A-Za-z0-9_.=+\[\]-]|^\.", "_", name)[:_LONGEST_STEM]
    return name if plain == name else f"{plain}-{_digest(ascii(name).encode())}"


class Golden:
    """The `toon_golden` fixture of one test.

    `stem` names its first picture, and `variant` is the "[...]" of a parametrised test.
    """

    def __init__(
        self, test: str, stem: str, variant: str, folder: Path, report: Path, update: bool
    ) -> None:
        self._test, self._stem, self._variant = test, stem, variant
        self._folder, self._report, self._update = folder, report, update
        self._unnamed = 0
        self.records: list[Record] = []

    def __call__(
        self,
        image: Any,
        name: str | None = None,
        tolerance: float = TOLERANCE,
        max_pixels: int = 0,
    ) -> None:
        """Compares `image` with its baseline PNG, as assert_images_close does."""
        __tracebackhide__ = True
        limits = Limits.checked(tolerance, max_pixels)
        actual, baseline = Image(to_image("image", image)), self._path(name)
        expected, problem = _read(baseline)
        if expected is not None:
            problem = find_problem(actual, expected, limits)
        digest = _digest(np.asarray(actual).tobytes() + repr(actual.size).encode())
        first_use = all(record["baseline"] != str(baseline) for record in self.records)
        record = Record(
            test=self._test,
            baseline=str(baseline),
            digest=digest,
            updated=bool(problem and self._update and first_use),
            problem=None,
            pictures={},
        )
        self.records.append(record)
        if record["updated"]:
            baseline.parent.mkdir(parents=True, exist_ok=True)
            actual.save(baseline)
        elif problem:
            record["problem"] = problem
            record["pictures"] = self._leave_pictures(baseline, actual, expected, limits)
            advice = "If it is right, run pytest --toon-update"
            if self._update:
                advice = "This test has used that name already"
            left = self._report / record["pictures"]["actual"]
            raise AssertionError(f"{baseline}: {problem}.\nThe picture is {left}. {advice}.")

    def _path(self, name: str | None) -> Path:
        if name is None:
            self._unnamed += 1
            name = self._stem + (f"-{self._unnamed}" if self._unnamed > 1 else "")
        elif not isinstance(name, str) or not name:
            raise TypeError(f"name must be some text, not {brief(name)}")
        return self._folder / f"{file_stem(name.removesuffix('.png') + self._variant)}.png"

    def _leave_pictures(
        self, baseline: Path, actual: Image, expected: Image | None, limits: Limits
    ) -> dict[str, str]:
        pictures = {"actual": actual}
        if expected is not None:
            difference = difference_picture(actual, expected, limits.tolerance)
            pictures.update(expected=expected, difference=difference)
        if not self._report.is_dir():
            self._report.mkdir(parents=True, exist_ok=True)
            (self._report / ".gitignore").write_text("*\n", encoding="utf-8")
        unique = _digest(ascii((self._test, str(baseline), len(self.records))).encode())
        names = {role: f"{baseline.stem}.{unique}.{role}.png" for role in pictures}
        for role, picture in pictures.items():
            picture.save(self._report / names[role])
        return names


def _read(baseline: Path) -> tuple[Image | None, str | None]:
    try:
        return Image.load(baseline), None
    except FileNotFoundError:
        return None, "the baseline is missing"
    except FormatError as error:
        return None, str(error)
