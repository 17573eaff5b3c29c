"""What the notebook tools put a look on, and how they move the camera and the light round it."""

from __future__ import annotations

import inspect
import math
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from typing import Any

from toonshade.core.errors import brief, numbers_of, suggest
from toonshade.materials.looks import Toon
from toonshade.materials.surface import FIELDS, KEY_LIGHT
from toonshade.scene.camera import Camera, Orbit, to_camera
from toonshade.scene.mesh import Mesh
from toonshade.scene.render import render
from toonshade.scene.scene import Scene, Selection, to_scene
from toonshade.scene.shapes import sphere
from toonshade.scene.transforms import Vector, cross, sin_cos
from toonshade.values.buffers import Buffers
from toonshade.values.image import Image, picture_size

Subject = Scene | Buffers

UP, TOWARD_VIEWER = (0.0, 1.0, 0.0), (0.0, 0.0, 1.0)
FRONT = Camera(TOWARD_VIEWER)
"""The camera that buffers are taken to be seen from."""


@cache
def _ball() -> Scene:
    return sphere().scene()


def to_subject(value: Any) -> Subject:
    """A Scene or Buffers. None is a ball."""
    if value is None:
        return _ball()
    return value if isinstance(value, Buffers) else to_scene(value, "subject")


def is_subject(value: Any) -> bool:
    return isinstance(value, (Mesh, Scene, Buffers))


def option_names(subject: Subject) -> list[str]:
    """The keywords that draw() takes. The tools' pictures are all 8-bit, so not `dtype`."""
    if isinstance(subject, Buffers):
        return [*FIELDS, "light_position", "background", "color_space"]
    taken = inspect.signature(render).parameters.values()
    return ["parts", *[p.name for p in taken if p.kind is p.KEYWORD_ONLY and p.name != "dtype"]]


def check_options(tool: str, subject: Subject, options: Iterable[str]) -> None:
    known = option_names(subject)
    for name in options:
        if name not in known:
            raise TypeError(
                f"{tool} has no option {name!r} for this subject. {suggest(name, known)}"
            )


def draw(subject: Subject, look: Any, parts: Selection = None, **options: Any) -> Image:
    """The subject with a look on some parts. Buffers keep their own size and camera."""
    if isinstance(subject, Scene):
        if parts is None or look is None:
            return render(subject, look, **options)
        return render(subject.with_material(look, parts), **options)
    if parts is not None or options.pop("camera", None) is not None:
        raise ValueError(f"{brief(subject)} is one picture, with no parts and no camera to move")
    options.pop("size", None)
    return subject.shade(Toon() if look is None else look, **options)


def placed_camera(subject: Subject, camera: Any, size: Any) -> Camera:
    if isinstance(subject, Buffers):
        return FRONT
    width, height = picture_size(size)
    return to_camera(Orbit() if camera is None else camera, subject, width / height)


def world_light(subject: Subject, light: Any, camera: Camera) -> Vector:
    """The light as it is given, or else the one that draw() would use."""
    if light is not None:
        return numbers_of("light", light, 3)
    if isinstance(subject, Buffers):
        return numbers_of("light", subject.surface.get("light", KEY_LIGHT), 3)
    return camera.to_world(KEY_LIGHT)


def along(vector: Vector, axis: Vector) -> float:
    return math.fsum(a * b for a, b in zip(vector, axis, strict=True))


def turned(vector: Vector, axis: Vector, degrees: float) -> Vector:
    """Rodrigues' rotation about a unit axis."""
    sine, cosine = sin_cos(degrees)
    rise = along(vector, axis) * (1 - cosine)
    terms = zip(vector, cross(axis, vector), axis, strict=True)
    return tuple([v * cosine + c * sine + a * rise for v, c, a in terms])


def swung(
    camera: Camera | Orbit, azimuth: float, elevation: float = 0, zoom: float = 1
) -> Camera | Orbit:
    """The camera moved round its target, by degrees about +Y and upward, and magnified."""
    if isinstance(camera, Orbit):
        return replace(
            camera,
            azimuth=camera.azimuth + azimuth,
            elevation=camera.elevation + elevation,
            zoom=camera.zoom * zoom,
        )
    offset = tuple([a - b for a, b in zip(camera.eye, camera.target, strict=True)])
    offset, up = (
        turned(turned(vector, camera.axes()[0], -elevation), UP, azimuth)
        for vector in (offset, camera.up)
    )
    if camera.ortho_height:
        camera, zoom = replace(camera, ortho_height=camera.ortho_height / zoom), 1
    eye = [target + x / zoom for target, x in zip(camera.target, offset, strict=True)]
    return replace(camera, eye=eye, up=up)
