"""`toonshade export`."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path
from typing import Any

import toonshade as ts
from toonshade.cli import looks
from toonshade.cli.info import printable
from toonshade.cli.render import dressed_scene
from toonshade.export.names import file_stem
from toonshade.values.atomic import replacing

_UNITY, _CODE = ("urp", "builtin"), ("glsl", "hlsl")
_TAKEN_BY = {
    "look": _UNITY,
    "parts": _UNITY,
    "name": _UNITY,
    "constants": _CODE,
    "size": ("matcap",),
    "light": ("matcap",),
    "color_space": (*_CODE, "matcap"),
}


def add_command(subparsers: Any) -> None:
    parser = subparsers.add_parser("export", help="write a look as Unity assets, code or a matcap")
    add = parser.add_argument
    add("subject", metavar="LOOK", help=f"{looks.LOOK_HELP}; for Unity, also a model")
    add("--to", required=True, choices=(*_UNITY, *_CODE, "matcap"))
    add(
        "-o",
        "--output",
        metavar="PATH",
        help="Unity's folder or the matcap's file, by default named after the look; or the file "
        "for code, which is otherwise printed",
    )
    looks.add_settings(parser)
    add("--look", metavar=looks.LOOK, help="a new look for a model")
    add("--parts", action="append", metavar="PATTERN", help="give --look and --set to these only")
    add("--name", help="of Unity's files")
    add("--constants", action="store_true", default=None, help="literals in place of uniforms")
    add("--size", type=int, metavar="N", help="of the matcap, in pixels (512)")
    add("--light", type=float, nargs=3, metavar=("X", "Y", "Z"), help="the matcap's light")
    add("--color-space", choices=("linear", "gamma"), help="Unity's shaders have both")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    given = {name: value for name in _TAKEN_BY if (value := getattr(args, name)) is not None}
    for name in given:
        if args.to not in _TAKEN_BY[name]:
            raise ValueError(
                f"--{name.replace('_', '-')} is for --to {' or '.join(_TAKEN_BY[name])}"
            )
    subject, stem = _subject(args)
    if args.to in _UNITY:
        paths = ts.export.unity(subject, args.output or stem, args.to, name=args.name)
        print(*(printable(str(path)) for path in paths), sep="\n")
    elif args.to == "matcap":
        path = Path(args.output or f"{stem}_matcap.png")
        if not args.output and path.exists():
            raise FileExistsError(f"{path} exists: name it with -o to replace it")
        ts.export.matcap(subject, **given).save(path)
        print(printable(str(path)))
    elif args.output:
        with replacing(args.output) as file:
            file.write(getattr(ts.export, args.to)(subject, **given).encode())
    else:
        sys.stdout.write(getattr(ts.export, args.to)(subject, **given))


def _subject(args: argparse.Namespace) -> tuple[Any, str]:
    """The look or the scene, and a name for what is written."""
    from toonshade.io.models import READERS

    path = Path(args.subject)
    if path.suffix.lower() in READERS:
        if args.to not in _UNITY:
            raise ValueError(f"--to {args.to} takes a look. A model goes only to urp or builtin")
        scene = dressed_scene(argparse.Namespace(**vars(args), model=args.subject, texture=None))
        return scene, file_stem(path.stem)
    if args.look or args.parts:
        raise ValueError(f"--look and --parts are for a model, and {args.subject} is not one")
    look = looks.find_look(args.subject, args.set, args.kind)
    return look, file_stem(look.name)
