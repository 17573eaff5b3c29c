"""`toonshade render`, and the arguments that it shares with `toonshade turntable`."""

from __future__ import annotations

import argparse
import re
from dataclasses import replace
from typing import Any

import toonshade as ts
from toonshade.cli import looks


def add_command(subparsers: Any) -> None:
    parser = subparsers.add_parser("render", help="draw a model to an image file")
    add_picture_arguments(parser, "the image to write: .png, .jpg, .webp, .tga, .bmp or .tif")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    ts.render(dressed_scene(args), **render_options(args)).save(args.output)


def add_picture_arguments(parser: argparse.ArgumentParser, output_help: str) -> None:
    add = parser.add_argument
    add("model", metavar="MODEL")
    add("-o", "--output", required=True, metavar="FILE", help=output_help)
    add("--look", metavar=looks.LOOK, help=f"{looks.LOOK_HELP}; by default the model's own")
    looks.add_settings(parser)
    add("--parts", action="append", metavar="PATTERN", help="give --look and --set to these only")
    add("--texture", metavar="FILE", help="a picture for a model that names none")
    add("--size", type=_size, default=512, metavar="N|WxH", help="in pixels (512)")
    add("--azimuth", type=float, default=0, metavar="DEGREES", help="swing the camera toward +X")
    add("--elevation", type=float, default=0, metavar="DEGREES", help="raise the camera")
    add("--zoom", type=float, default=1, metavar="FACTOR")
    add("--frame", action="append", metavar="PATTERN", help="frame these parts, and not the whole")
    add("--light", type=float, nargs=3, metavar=("X", "Y", "Z"), help="the way to the light")
    add("--background", metavar="COLOR", help="a CSS name, #rrggbb, or none for clear")
    add("--floor", action="store_true", help="add a floor that catches the shadow")
    add("--outline", type=float, metavar="PIXELS", help="outline every part")
    add("--no-shadows", action="store_true")
    add("--supersample", type=int, default=1, metavar="N", help="draw N times as large, and reduce")
    add("--color-space", choices=("linear", "gamma"), default="linear")


def _size(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"(\d+)(?:[xX,](\d+))?", text)):
        raise argparse.ArgumentTypeError(f"{text!r} is not a size such as 512 or 1920x1080")
    return int(match[1]), int(match[2] or match[1])


def dressed_scene(args: argparse.Namespace) -> ts.Scene:
    """The model with `--look` and `--set`. Without a look, the settings go to its own looks."""
    look = looks.find_look(args.look, args.set, args.kind) if args.look else None
    if args.parts and not (look or args.set):
        raise ValueError("--parts chooses where --look and --set go, but neither is given")
    scene = ts.load(args.model, texture=args.texture)
    if look:
        return scene.with_material(look, args.parts)
    if not args.set:
        return scene
    scene = ts.Scene(replace(x, material=x.material or ts.Toon()) for x in scene.parts)
    own = [part.material for part in scene.find(args.parts) if part.material]
    parameters = {name: p for material in own for name, p in material.parameters.items()}
    return scene.adjust(args.parts, **looks.parse_settings(args.set, parameters))


def render_options(args: argparse.Namespace) -> dict[str, Any]:
    options = {
        "size": args.size,
        "camera": ts.Orbit(args.azimuth, args.elevation, args.zoom, args.frame),
        "light": args.light,
        "floor": args.floor,
        "outline": args.outline,
        "shadows": not args.no_shadows,
        "supersample": args.supersample,
        "color_space": args.color_space,
    }
    if args.background is not None:
        options["background"] = looks.parse_value(args.background)
    return options
