"""The live editor."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any

from toonshade.core.errors import numbers_of
from toonshade.core.optional import require
from toonshade.materials.look import to_material
from toonshade.notebook import stage
from toonshade.notebook.recipe import written_arguments
from toonshade.notebook.session import Session, State
from toonshade.scene.camera import Orbit
from toonshade.scene.scene import Scene, Selection

if TYPE_CHECKING:
    from toonshade.notebook.editor import Editor


def tweak(
    material: Any,
    subject: Any = None,
    parts: Selection = None,
    *,
    camera: Any = None,
    light: Any = None,
    **options: Any,
) -> Editor:
    """A notebook widget with a control for each parameter of a look, beside its live picture.

    subject: a mesh, a scene or Buffers. By default, a ball.
    parts: those that get the look. The others keep their own.
    camera, light, options: as for ts.render.

    The result's `material`, `light` and `camera` are what it shows now.
    """
    require("anywidget", "notebook", "ts.tweak")
    from toonshade.notebook.editor import Editor

    look, shown = to_material(material), stage.to_subject(subject)
    stage.check_options("tweak", shown, options)
    written = written_arguments(sys._getframe(1), ("material", "subject", "parts"))
    if subject is None:
        written["subject"] = "ts.shapes.sphere()"
    if look is not material and "material" in written:
        written["material"] += "()"
    if isinstance(shown, Scene):
        camera, options = Orbit() if camera is None else camera, {"size": 512, **options}
    if not isinstance(parts, (str, type(None))):
        parts = [str(part) for part in parts]
    start = State(look, camera, None if light is None else numbers_of("light", light, 3))
    return Editor(Session(shown, start, parts, options, written))
