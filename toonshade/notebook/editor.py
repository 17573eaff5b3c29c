"""The anywidget. Its page sends one request at a time, and gathers changes while it waits."""

from __future__ import annotations

import base64
import threading
from importlib.resources import files
from typing import Any

import anywidget
import traitlets

from toonshade.core.errors import numbers_of
from toonshade.materials.look import Material, to_material
from toonshade.notebook.session import Session, State
from toonshade.scene.camera import Camera, Orbit
from toonshade.scene.transforms import Vector
from toonshade.values.image import Image

_PAGE = files("toonshade.notebook") / "page"
_SCRIPTS = ("dom", "link", "stage", "graphs", "fields", "ramp", "curve", "main")


class Editor(anywidget.AnyWidget):
    """What ts.tweak returns. `material`, `light` and `camera` are what it shows, and can be set."""

    _esm = "\n".join((_PAGE / f"{name}.js").read_text("utf-8") for name in _SCRIPTS)
    _css = (_PAGE / "style.css").read_text("utf-8")
    _frame = traitlets.Any().tag(sync=True)

    def __init__(self, session: Session) -> None:
        self._session = session
        self._turn = threading.RLock()  # a kernel may handle requests while a cell runs
        super().__init__(_frame=session.show(session.state))
        self.on_msg(lambda _, request, buffers: self._answer(request))

    def _answer(self, request: dict[str, Any]) -> None:
        """Always replies, since the page sends nothing more until it has."""
        with self._turn:
            try:
                state = self._session.asked(request)
                frame = self._session.show(state, bool(request.get("draft")))
            except (Exception, KeyboardInterrupt) as error:
                frame = {**self._frame, "error": f"{type(error).__name__}: {error}"}
            edited = bool(request.keys() - {"id", "draft"})
            self._frame = {**frame, "reply": request.get("id"), "edited": edited}

    def _change(self, **changes: Any) -> None:
        with self._turn:
            state: State = self._session.state._replace(**changes)
            self._frame = {**self._session.show(state, new_look="look" in changes), "edited": True}

    @property
    def material(self) -> Material:
        return self._session.state.look

    @material.setter
    def material(self, value: Any) -> None:
        self._change(look=to_material(value))

    @property
    def light(self) -> Vector:
        """The way to the light, in world space. Set None for the default."""
        return self._session.light

    @light.setter
    def light(self, value: Any) -> None:
        self._change(light=None if value is None else numbers_of("light", value, 3))

    @property
    def camera(self) -> Camera | Orbit | None:
        """None for Buffers."""
        return self._session.state.camera

    @camera.setter
    def camera(self, value: Camera | Orbit | None) -> None:
        self._change(camera=Orbit() if value is None and self.camera else value)

    @property
    def image(self) -> Image:
        """The picture at full quality."""
        return self._session.draw(self._session.state)

    @property
    def code(self) -> str:
        """The Python that draws the picture."""
        return self._session.code

    def _repr_mimebundle_(self, **options: Any) -> Any:
        """With a still, for wherever widgets do not run."""
        data, metadata = super()._repr_mimebundle_(**options) or ({}, {})
        png = self.image._repr_png_() if self._frame["draft"] else self._frame["picture"]
        return {**data, "image/png": base64.b64encode(png).decode()}, metadata

    def __repr__(self) -> str:
        return f"<Editor of {self.material.name}>"
