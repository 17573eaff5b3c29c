"""What the widget is showing, and how a request from its page becomes the next frame."""

from __future__ import annotations

import io
import time
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import PIL.Image

from toonshade.materials.look import Material
from toonshade.materials.shading import BACKDROP
from toonshade.notebook import stage
from toonshade.notebook.controls import Controls
from toonshade.notebook.recipe import Recipe
from toonshade.notebook.response import HELD_ANGLE, LAST_ANGLE, directions, respond
from toonshade.scene.camera import Camera, Orbit
from toonshade.scene.scene import Scene
from toonshade.scene.transforms import Vector
from toonshade.values.image import Image

_SAMPLES = 181
_MOST_PROBES = 6
_SLOW = 0.025  # seconds; a render that takes longer is drafted without anti-aliasing
_LIGHTING = ("light_color", "ambient")


class State(NamedTuple):
    """`light` is None while it is the default, which follows the camera. Buffers have no camera."""

    look: Material
    camera: Camera | Orbit | None
    light: Vector | None


class Session:
    """A state is taken on only once it has been drawn, so `state` always fits the picture."""

    def __init__(
        self,
        subject: stage.Subject,
        start: State,
        parts: Any,
        options: Mapping[str, Any],
        written: Mapping[str, str],
    ) -> None:
        self.subject, self.state, self._start = subject, start, start
        self._parts, self._options, self._written = parts, options, dict(written)
        self._color_space = options.get("color_space", "linear")
        self._quickest = float("inf")
        self._adopt(start.look)

    def _adopt(self, look: Material) -> None:
        self._start = self._start._replace(look=look)
        self._controls = Controls(look, self._color_space)
        self._recipe = Recipe(look, self._written, not isinstance(self.subject, Scene))

    @property
    def camera(self) -> Camera:
        return stage.placed_camera(self.subject, self.state.camera, self._options.get("size"))

    @property
    def light(self) -> Vector:
        return stage.world_light(self.subject, self.state.light, self.camera)

    @property
    def code(self) -> str:
        return self._recipe.code(self.state.look, self._parts, self._arguments(self.state))

    def _arguments(self, state: State) -> dict[str, Any]:
        moving = {"camera": None if state.camera == Orbit() else state.camera, "light": state.light}
        return {**{k: v for k, v in moving.items() if v is not None}, **self._options}

    def draw(self, state: State, draft: bool = False) -> Image:
        options = self._arguments(state)
        if draft and options.get("background") is None and self._is_clear():
            options["background"] = BACKDROP  # the page's own, since a JPEG has no alpha
        rough = draft and isinstance(self.subject, Scene) and self._quickest > _SLOW
        if rough:
            options.update(samples=1, supersample=1)
        began = time.perf_counter()
        image = stage.draw(self.subject, state.look, self._parts, **options)
        if not rough:
            self._quickest = min(self._quickest, time.perf_counter() - began)
        return image

    def _is_clear(self) -> bool:
        return "background" in self._options or not isinstance(self.subject, Scene)

    def show(self, state: State, draft: bool = False, new_look: bool = False) -> dict[str, Any]:
        """Moves to `state`, and returns all that the page shows of it."""
        image, response = self.draw(state, draft), self._response(state.look)
        self.state = state
        if new_look:
            self._written.pop("material", None)
            self._adopt(state.look)
        camera = self.camera
        light = stage.world_light(self.subject, state.light, camera)
        return {
            "picture": _jpeg(image) if draft else image._repr_png_(),
            "draft": draft,
            "size": image.size,
            "title": state.look.name,
            "controls": self._controls.describe(),
            "values": self._controls.values(state.look),
            "response": response,
            "light": [stage.along(light, axis) for axis in camera.axes()],
            "orbits": state.camera is not None,
            "code": self.code,
        }

    def _response(self, look: Material) -> dict[str, Any]:
        """Floats as (line, graph, sample), and the strips' pixels as (graph, sample, RGBA)."""
        lighting = {name: self._options[name] for name in _LIGHTING if name in self._options}
        angles = directions(tuple(LAST_ANGLE), HELD_ANGLE, _SAMPLES)
        color, probes = respond(look, self._color_space, **angles, **lighting)
        names = [name for name, values in probes.items() if values.shape[-1] == 1][:_MOST_PROBES]
        lines = np.concatenate([color, *[probes[name] for name in names]], axis=-1)
        return {
            "graphs": list(LAST_ANGLE.items()),
            "probes": names,
            "lines": lines.transpose(2, 0, 1).tobytes(),
            "strips": np.asarray(Image(color, color_space=self._color_space)).tobytes(),
        }

    def asked(self, request: Mapping[str, Any]) -> State:
        """The state after a request's `reset`, `params`, `turn`, `zoom` and `light`."""
        look, camera, light = self._start if request.get("reset") else self.state
        if params := request.get("params"):
            look = look.replace(**self._values(look, params))
        if camera and ("turn" in request or "zoom" in request):
            azimuth, elevation = request.get("turn", (0, 0))
            camera = _tidy(stage.swung(camera, azimuth, elevation, request.get("zoom", 1)))
        if "light" in request:
            seen_from = stage.placed_camera(self.subject, camera, self._options.get("size"))
            light = tuple([round(x, 3) + 0.0 for x in seen_from.to_world(request["light"])])
        return State(look, camera, light)

    def _values(self, look: Material, params: Mapping[str, Any]) -> dict[str, Any]:
        """With the others as they are: in Layers, `color` alone would set `color_2` as well."""
        changed = {name: self._controls.from_page(name, data) for name, data in params.items()}
        return changed if look.kind else {**look.params, **changed}


def _tidy(camera: Camera | Orbit) -> Camera | Orbit:
    """Upright, and in numbers that read well."""
    if not isinstance(camera, Orbit):
        return camera
    return replace(
        camera,
        azimuth=round((camera.azimuth + 180) % 360 - 180, 1),
        elevation=round(min(max(camera.elevation, -90), 90), 1),
        zoom=float(f"{min(max(camera.zoom, 0.05), 200):.4g}"),
    )


def _jpeg(image: Image) -> bytes:
    """The quickest thing that a browser decodes. RGBX spares a copy."""
    stream, pixels = io.BytesIO(), np.asarray(image)
    picture = PIL.Image.frombuffer("RGBX", image.size, pixels.data, "raw", "RGBX", 0, 1)  # type: ignore[arg-type]
    picture.save(stream, "JPEG", quality=90)
    return stream.getvalue()
