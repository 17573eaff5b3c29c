"""`toonshade demo`: one labelled sheet of the built-in looks, on balls and in scenes."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import Any

from toonshade.materials import looks
from toonshade.materials.mtoon import MToon
from toonshade.materials.paint import Paint
from toonshade.materials.shading import preview
from toonshade.scene import shapes
from toonshade.scene.camera import Orbit
from toonshade.scene.render import render
from toonshade.scene.scene import Scene
from toonshade.scene.transforms import transform
from toonshade.values.image import Image
from toonshade.values.ramp import Ramp
from toonshade.values.sheet import sheet

_SIZE = 240


def _balls() -> dict[str, Image]:
    """Each look with its defaults, over a colour of paint."""
    paints: list[tuple[Any, str]] = [
        (looks.Toon, "#6fa0ff"),
        (looks.Cel, "#ffb547"),
        (looks.RampToon, "#ffd9c2"),
        (MToon, "#ff9fbf"),
        (looks.Laser, "white"),
        (looks.Phong, "#ff6b5e"),
        (looks.BlinnPhong, "#57d98f"),
        (looks.Standard, "#b48cff"),
        (looks.Matcap, "#f0dcc0"),
        (looks.Unlit, "#4fc3d9"),
    ]
    balls = {kind.__name__: preview(kind(), _SIZE, albedo=paint) for kind, paint in paints}
    metal = looks.Standard("#ffcf6e", metallic=0.8, smoothness=0.7)
    sunset = Ramp(
        [(0.25, "#2b2d6e"), (0.5, "#c2427a"), (0.7, "#ff9656"), (0.95, "#fff0b8")], space="oklab"
    )
    balls["Standard\nas a metal"] = preview(metal, _SIZE, ambient=0.3)
    balls["RampToon\nwith another ramp"] = preview(looks.RampToon(sunset), _SIZE)
    return balls


def _capsules(look: Any, color: str) -> Scene:
    mesh, scene = shapes.capsule(0.45, 2.0, segments=16), Scene()
    for x, per_vertex in ((-0.55, True), (0.55, False)):
        scene.add(
            mesh,
            look.with_options(per_vertex=per_vertex),
            transform((x, 0, 0), (35, 0, 0)),
            paint=Paint(color),
        )
    return scene


def _scenes() -> dict[str, Image]:
    knot, foil = (
        shapes.knot(),
        looks.Laser(saturation=0.9, value=0.9, dye_shift=0.5, reflection=0.45),
    )
    floor = {
        "floor": True,
        "camera": Orbit(0, 22, 0.9),
        "light": (-0.5, 1, 0.5),
        "background": "#e8e2d6",
    }
    toon = Scene().add(knot, looks.Toon(color="#5b87e0"))
    cel = Scene().add(shapes.torus(), looks.Cel(color="#ff9d3c"), transform(rotate=(35, 0, 20)))
    subjects: dict[str, tuple[Any, dict[str, Any]]] = {
        "Toon\nwith a cast shadow": (toon, {**floor, "outline": 1.5, "camera": Orbit(0, 15)}),
        "Cel\nwith an outline": (cel, {**floor, "outline": 2.5}),
        "Phong\nper vertex, per pixel": (_capsules(looks.Phong(), "#ff6b5e"), {"shadows": False}),
        "BlinnPhong\nper vertex, per pixel": (
            _capsules(looks.BlinnPhong(), "#57d98f"),
            {"shadows": False},
        ),
        "Laser\nover black": (knot, {"material": foil, "background": "black"}),
        "Laser\nover white": (knot, {"material": foil, "background": "white"}),
    }
    return {
        label: render(subject, size=_SIZE, supersample=3, **options)
        for label, (subject, options) in subjects.items()
    }


def gallery() -> Image:
    balls, scenes = _balls(), _scenes()
    return sheet([*balls.values(), *scenes.values()], [*balls, *scenes], columns=6)


def _run(args: argparse.Namespace) -> None:
    gallery().save(args.output)
    print(f"Wrote {Path(args.output).resolve()}")


def add_command(subparsers: Any) -> None:
    parser = subparsers.add_parser("demo", help="draw a sheet of the built-in looks")
    parser.add_argument("-o", "--output", default="toonshade-demo.png", help="default: %(default)s")
    parser.set_defaults(run=_run)
