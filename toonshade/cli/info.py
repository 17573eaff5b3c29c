"""`toonshade info`: what is in a model."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from typing import Any

import toonshade as ts


def add_command(subparsers: Any) -> None:
    parser = subparsers.add_parser("info", help="list a model's parts, looks and textures")
    parser.add_argument("model", metavar="MODEL")
    parser.set_defaults(run=run)


def printable(text: str) -> str:
    """Names come from files, and must not steer the terminal."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def run(args: argparse.Namespace) -> None:
    scene = ts.load(args.model)
    low, high = scene.bounds
    print(printable(args.model))
    print(f"{scene.triangle_count:,} triangles in {len(scene.parts):,} parts")
    print(f"size {_numbers(high - low, ' x ')}, from ({_numbers(low)}) to ({_numbers(high)})\n")
    header = ["part", "material", "triangles", "look", "drawn", "texture"]
    _print_table([header, *map(_row, scene.parts)])


def _numbers(values: Any, between: str = ", ") -> str:
    return between.join(f"{value:.4g}" for value in values)


def _row(part: ts.Part) -> list[str]:
    options, texture = part.options, part.paint.texture
    drawn = [options.blend if options.blended else "cutout" if options.alpha_cutoff else "opaque"]
    drawn += ["double-sided"] * bool(options.double_sided)
    drawn += ["outline"] * bool(options.outline and options.outline.width)
    return [
        printable(part.name),
        printable(part.material_name) or "-",
        f"{part.mesh.triangle_count:,}",
        part.material.name if part.material else "-",
        ", ".join(map(str, drawn)),
        " x ".join(map(str, texture.pixels.shape[1::-1])) if texture else "-",
    ]


def _print_table(rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = zip(row, "<<><<<", widths, strict=True)
        print("  ".join(f"{cell:{side}{width}}" for cell, side, width in cells).rstrip())
