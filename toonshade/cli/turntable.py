"""`toonshade turntable`."""

from __future__ import annotations

import argparse
from typing import Any

import toonshade as ts
from toonshade.cli.render import add_picture_arguments, dressed_scene, render_options
from toonshade.notebook.animation import FPS, FRAMES
from toonshade.notebook.movies import check_destination


def add_command(subparsers: Any) -> None:
    parser = subparsers.add_parser("turntable", help="draw one turn of the camera or the light")
    add_picture_arguments(parser, "a .gif, .webp or .png, or numbered frames such as out/####.png")
    add = parser.add_argument
    add("--orbit", choices=("camera", "light"), default="camera", help="what goes round (camera)")
    add("--frames", type=int, default=FRAMES, metavar="N", help=f"in the turn ({FRAMES})")
    add("--fps", type=float, default=FPS, metavar="N", help=f"frames a second ({FPS})")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    check_destination(args.output)
    motion = {"orbit": args.orbit, "frames": args.frames, "fps": args.fps}
    ts.turntable(dressed_scene(args), **motion, **render_options(args)).save(args.output)
