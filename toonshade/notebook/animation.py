"""Turntables: one turn of the camera or of the light."""

from __future__ import annotations

import io
import math
import tempfile
import threading
import weakref
from collections.abc import Sequence
from contextlib import closing
from typing import Any, overload

import numpy as np

from toonshade.core.errors import choice, number, whole
from toonshade.materials.definition import Kind
from toonshade.materials.look import Material, to_material
from toonshade.notebook import movies, stage
from toonshade.notebook.farm import Job, frames_of
from toonshade.scene.camera import Orbit
from toonshade.scene.scene import Scene, Selection
from toonshade.values.image import Image, picture_size
from toonshade.values.image_files import PathLike

FRAMES, FPS = 48, 20
MAX_FRAMES = 100_000
_BYTES_IN_MEMORY = 32 << 20


class Animation(Sequence[Image]):
    """A sequence of 8-bit Images that plays in a notebook. A large one is kept in a temporary
    file, so its length does not cost memory."""

    def __init__(self, count: int, size: tuple[int, int], fps: float) -> None:
        self.size, self.fps, self._count = size, fps, count
        self._shape = (size[1], size[0], 4)
        self._lock = threading.Lock()
        self._file = tempfile.SpooledTemporaryFile(_BYTES_IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        if count * math.prod(self._shape) > _BYTES_IN_MEMORY:
            self._file.rollover()

    def _store(self, index: int, frame: Image) -> None:
        pixels = np.asarray(frame)
        self._file.seek(index * pixels.nbytes)
        self._file.write(pixels.data)

    def __len__(self) -> int:
        return self._count

    @overload
    def __getitem__(self, index: int) -> Image: ...
    @overload
    def __getitem__(self, index: slice) -> list[Image]: ...
    def __getitem__(self, index: int | slice) -> Image | list[Image]:
        if isinstance(index, slice):
            return [self[i] for i in range(self._count)[index]]
        if not -self._count <= index < self._count:
            raise IndexError(f"there is no frame {index} among {self._count}")
        pixels = np.empty(self._shape, np.uint8)
        with self._lock:
            self._file.seek(index % self._count * pixels.nbytes)
            self._file.readinto(pixels.data)
        return Image.wrap(pixels)

    def save(self, path: PathLike) -> None:
        """Writes a .gif, a .webp, or an animated .png or .apng, which loops. A name with a counter,
        such as "frames/####.png" or "spin_%03d.png", gives a file for each frame, from 0."""
        movies.write_frames(path, self, self.fps)

    def _repr_png_(self) -> bytes:
        stream = io.BytesIO()
        movies.encode(stream, "PNG", self, self.fps)
        return stream.getvalue()

    def __repr__(self) -> str:
        width, height = self.size
        return f"<Animation of {self._count} frames, {width} x {height}, {self.fps:g} a second>"


def turntable(
    subject: Any = None,
    material: Any = None,
    *,
    orbit: str = "camera",
    frames: int = FRAMES,
    fps: float = FPS,
    size: Any = 384,
    parts: Selection = None,
    executor: Any = None,
    progress: bool | None = None,
    **options: Any,
) -> Animation:
    """One turn round a mesh or a scene. A material alone is shown on a ball.

    orbit: "camera" or "light". Each starts where `camera` or `light` puts it, and turns about +Y.
        The default light turns with the camera. Buffers take only "light", which circles the view.
    parts: those that get `material`.
    executor: a concurrent.futures executor or a Dask client, to draw the frames.
    progress: whether to show a bar. By default a terminal or a notebook gets one.
    options: those of ts.render. `time` runs on from its value at `fps`.
    """
    from tqdm.auto import tqdm

    if isinstance(subject, (Material, Kind)) and (material is None or stage.is_subject(material)):
        subject, material = material, subject
    subject = stage.to_subject(subject)
    look = None if material is None else to_material(material)
    if look is None and parts is not None:
        raise ValueError("parts chooses where the material goes, but there is no material")
    if isinstance(subject, Scene) and parts is not None:
        subject, look, parts = subject.with_material(look, parts), None, None
    stage.check_options("turntable", subject, options)
    size = picture_size(size if isinstance(subject, Scene) else subject.mask.shape[::-1])
    animation = Animation(
        whole("frames", frames, 1, MAX_FRAMES), size, number("fps", fps, 0.1, 240)
    )
    shots = _shots(subject, choice("orbit", orbit, ("camera", "light")), animation, options)
    job = Job(subject, look, {**options, "size": size, "parts": parts}, shots)
    hidden = None if progress is None else not progress
    with (
        closing(frames_of(job, executor, 4 * size[0] * size[1])) as drawn,
        tqdm(total=len(shots), desc="turntable", unit="frame", leave=False, disable=hidden) as bar,
    ):
        for index, frame in drawn:
            animation._store(index, frame)
            bar.update()
    return animation


def _shots(
    subject: stage.Subject, orbit: str, animation: Animation, options: dict[str, Any]
) -> list[dict[str, Any]]:
    """What differs from frame to frame."""
    camera = stage.placed_camera(subject, options.get("camera"), animation.size)
    light = stage.world_light(subject, options.get("light"), camera)
    axis = stage.UP if isinstance(subject, Scene) else stage.TOWARD_VIEWER
    start = number("time", options.get("time", 0))
    if orbit == "camera" and not isinstance(subject, Scene):
        raise ValueError('buffers have no camera to turn: pass orbit="light"')
    shots = []
    for index in range(len(animation)):
        degrees = 360 * index / len(animation)
        moved: Any = (
            stage.swung(options.get("camera") or Orbit(), degrees)
            if orbit == "camera"
            else stage.turned(light, axis, degrees)
        )
        shots.append({orbit: moved, "time": start + index / animation.fps})
    return shots
