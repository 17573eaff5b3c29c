"""The MTL files that hold an OBJ's materials."""

from __future__ import annotations

import math
import re
from pathlib import Path
from typing import Any, NamedTuple

from toonshade.core.color import from_light
from toonshade.io.content import Finish, Map, Picture, toon_params, top_down_transform
from toonshade.io.source import Source, about, folded, text_of
from toonshade.io.text import plain_text

_NUMBER = r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?"
_OPTION = re.compile(
    rf"-(o|s|t|mm)((?: +{_NUMBER}(?= )){{1,3}}) +"
    r"|-(bm|boost|blendu|blendv|cc|clamp|imfchan|texres|type|colorspace) +(\S+) +",
    re.IGNORECASE,
)


class _Entry(NamedTuple):
    """One material's statements, by their lower-case keywords."""

    statements: dict[str, str]
    file: Path

    def numbers(self, keyword: str, default: float | None = None) -> list[float]:
        words = self.statements.get(keyword, "").partition("#")[0].split()
        words = words[1:] if words and words[0].lower() in ("-halo", "xyz") else words
        if not words or words[0].lower() == "spectral":
            return [] if default is None else [default]
        try:
            return [float(word) for word in words]
        except ValueError:
            raise ValueError(f"{keyword} is {' '.join(words)[:60]!r}, not numbers") from None

    def color(self, keyword: str, default: float) -> list[float]:
        values = self.numbers(keyword, default)
        return values * 3 if len(values) == 1 else values


class Library:
    """The materials in the files that `mtllib` statements name or, if those give none and a
    material `is_needed`, in the file that is named after the model."""

    def __init__(self, source: Source, references: list[str], is_needed: bool) -> None:
        self._source, self._whole = source, True
        self._entries: dict[str, _Entry] = {}
        self._finishes: dict[str, Finish] = {}
        paths = [path for reference in dict.fromkeys(references) for path in self._find(reference)]
        if is_needed and not paths:
            paths = list(filter(None, [source.find(f"{source.stem}.mtl")]))
        self._whole &= bool(paths)  # then a material that is not found deserves its own warning
        for path in dict.fromkeys(paths):
            data = source.read(path)
            with about(path.name):
                self._parse(plain_text(data), path)
        self._folded = {folded(" ".join(k.split())): entry for k, entry in self._entries.items()}

    def _find(self, reference: str) -> list[Path]:
        """One name, which may hold spaces, or several."""
        source, paths = self._source, []
        names = (
            [reference] if source.find(reference) else re.split(r"(?i)(?<=\.mtl) +|\" +", reference)
        )
        for name in filter(None, (name.strip('"') for name in names if name[:1] != "#")):
            if path := source.find(name):
                paths.append(path)
            else:
                self._whole = False
                source.note(f"the material file '{name}' {source.why_not(name)}")
        return paths

    def _parse(self, text: bytes, path: Path) -> None:
        statements: dict[str, str] = {}
        for line in text_of(text).split("\n"):
            keyword, _, value = line.strip().partition(" ")
            if keyword.lower() == "newmtl":
                statements = {}
                self._entries[value.strip()] = _Entry(statements, path)
            elif value.strip():
                statements[keyword.lower()] = value.strip()

    def finish(self, name: str) -> Finish:
        if name not in self._finishes:
            entry = self._entries.get(name) or self._folded.get(folded(" ".join(name.split())))
            self._finishes[name] = finish = Finish(name)
            if entry:
                with about(f"{entry.file.name}, material {name!r}"):
                    self._fill(finish, entry)
            elif name and self._whole and name.lower() not in ("(null)", "none"):
                self._source.note(f"the material {name!r} is in no material file")
        return self._finishes[name]

    def _picture(self, entry: _Entry, *keywords: str) -> tuple[Picture | None, dict[str, Any]]:
        """The file of the first of these statements that is there, and its options."""
        text = next((entry.statements[k] for k in keywords if k in entry.statements), None)
        options, end = {}, 0
        while text and (match := _OPTION.match(text, end)):
            options[(match[1] or match[3]).lower()], end = (
                (match[2] or match[4]).split(),
                match.end(),
            )
        if not text or text == ".":
            return None, {}
        names = [name.strip().strip('"') for name in (text[end:], text[end:].partition(" #")[0])]
        return self._source.picture(*names, base=entry.file.parent), options

    def _fill(self, finish: Finish, entry: _Entry) -> None:
        base, options = self._picture(entry, "map_kd")
        mask, mask_options = self._picture(entry, "map_d")
        color = entry.color("kd", 0.8)
        if len(set(color)) == 1 and (base or ("map_kd" in entry.statements and not color[0])):
            color = [1.0 if base else 0.8] * 3  # beside a texture, a grey is only a placeholder
        # Some exporters write "Tr 1" for opaque.
        alpha = entry.numbers("d", 1 - entry.numbers("tr", 0)[0] % 1)[0]
        finish.paint.update(color=from_light(color), alpha=min(alpha, 1))
        if base or mask:
            finish.paint["texture"] = Map(
                base, True, _settings(options if base else mask_options), mask
            )
        if alpha < 1 or mask:
            finish.options["blend"] = "alpha"
        glow, options = self._picture(entry, "map_ke")
        emission = entry.color("ke", 0)
        if "map_ke" in entry.statements:
            finish.paint["emission_texture"] = Map(glow, True, _settings(options))
        finish.paint["emission"] = 1.0 if glow and not any(emission) else from_light(emission)
        bumps, options = self._picture(entry, "norm", "map_kn", "map_bump", "bump")
        if bumps:
            unsure = not entry.statements.keys() & {"norm", "map_kn"}
            finish.paint["normal_map"] = Map(bumps, False, _settings(options), maybe_heights=unsure)
            finish.paint["normal_scale"] = float(options.get("bm", [1])[0])
        smoothness = math.sqrt(max(entry.numbers("ns", 0)[0], 0) / 1000)  # as Blender maps it
        smoothness = 1 - entry.numbers("pr", 1 - smoothness)[0]
        finish.params = toon_params(smoothness * any(entry.color("ks", 1)))


def _settings(options: dict[str, list[str]]) -> dict[str, Any]:
    x, y, *_ = map(float, [*options.get("s", ["1"]), "1"])
    u, v, *_ = map(float, [*options.get("o", ["0"]), "0"])
    clamped = options.get("clamp", ["off"])[0].lower() == "on"
    transform = top_down_transform(((x, 0, u), (0, y, v)))
    return {"transform": transform, "wrap": "clamp" if clamped else "repeat"}
