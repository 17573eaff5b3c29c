"""Where a picture is taken from."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from toonshade.core.errors import brief, flag, number, numbers_of
from toonshade.scene.transforms import Vector, cross, norm, sin_cos, unit

if TYPE_CHECKING:
    from toonshade.scene.scene import Scene

_FILL = 0.92  # of the picture, across its tighter direction


def _positive(name: str, value: Any, below: float = 3.4e38) -> float:
    checked = number(name, value)
    if not 0 < checked < below:
        limit = "" if below > 1e38 else f" and below {below:g}"
        raise ValueError(f"{name} must be above 0{limit}, not {value!r}")
    return checked


@dataclass(frozen=True)
class Camera:
    """A camera at `eye` that looks at `target`.

    `fov` is the vertical angle in degrees. With `ortho_height` there is no perspective, and the
    picture is that many units high. Nothing nearer than `near` or beyond `far` is drawn; by default
    that is everything in front of the eye. Shadows are sharpest around the target.
    """

    eye: Any
    target: Any = (0.0, 0.0, 0.0)
    up: Any = (0.0, 1.0, 0.0)
    fov: float = 30.0
    near: float | None = None
    far: float | None = None
    ortho_height: float | None = None

    def __post_init__(self) -> None:
        values = vars(self)
        for name in ("eye", "target", "up"):
            values[name] = numbers_of(name, values[name], 3)
        values["fov"] = _positive("fov", self.fov, 180)
        for name in ("near", "far", "ortho_height"):
            if values[name] is not None:
                free = name != "ortho_height" and self.ortho_height is not None
                values[name] = (number if free else _positive)(name, values[name])
        if self.eye == self.target:
            raise ValueError(f"the camera's eye and target must differ, but both are {self.eye}")
        if not any(self.up):
            raise ValueError("the camera's up must not be zero")
        if self.near is not None and self.far is not None and self.near >= self.far:
            raise ValueError(f"near must be less than far, not {self.near} and {self.far}")

    @property
    def distance(self) -> float:
        return norm(self._offset())

    def _offset(self) -> Vector:
        return tuple([a - b for a, b in zip(self.eye, self.target, strict=True)])

    def axes(self) -> tuple[Vector, Vector, Vector]:
        """The unit vectors to its right, above it and behind it."""
        back = unit(self._offset())
        right = cross(unit(self.up), back)
        if norm(right) < 1e-12:  # looking along `up`: as if it had swung there from +Z
            right = cross(back, cross((1, 0, 0) if abs(back[0]) < 0.9 else (0, 0, -1), back))
        right = unit(right)
        return right, cross(back, right), back

    def to_world(self, direction: Any) -> Vector:
        """A direction given as (right, up, toward the viewer), in world space."""
        x, y, z = numbers_of("direction", direction, 3)
        return tuple([x * a + y * b + z * c for a, b, c in zip(*self.axes(), strict=True)])

    def camera(self, scene: Scene, aspect: float = 1.0) -> Camera:
        return self

    def __repr__(self) -> str:
        given = {k: v for k, v in vars(self).items() if v != getattr(Camera, k, None)}
        return f"ts.Camera({', '.join(f'{k}={v!r}' for k, v in given.items())})"


@dataclass(frozen=True)
class Orbit:
    """A camera that frames the subject, or some of its `parts`, from a direction.

    (0, 0) looks from +Z, `azimuth` swings toward +X, and `elevation` rises. The distance does not
    change with the azimuth. `zoom` magnifies.
    """

    azimuth: float = 0.0
    elevation: float = 0.0
    zoom: float = 1.0
    parts: Any = None
    fov: float = 30.0
    orthographic: bool = False

    def __post_init__(self) -> None:
        vars(self).update(
            azimuth=number("azimuth", self.azimuth),
            elevation=number("elevation", self.elevation),
            zoom=_positive("zoom", self.zoom),
            fov=_positive("fov", self.fov, 180),
            orthographic=flag("orthographic", self.orthographic),
        )
        if isinstance(self.parts, (list, set)):
            vars(self)["parts"] = tuple(self.parts)

    def camera(self, scene: Scene, aspect: float = 1.0) -> Camera:
        """The Camera for a scene, in a picture `aspect` times as wide as it is high."""
        extent = scene.extent(self.parts)
        (sin_a, cos_a), (sin_e, cos_e) = sin_cos(self.azimuth), sin_cos(self.elevation)
        sine, cosine = sin_cos(self.fov / 2)

        def reach(level: float, upward: float) -> float:
            """How far the subject goes, at any azimuth, along a direction with these parts."""
            return float((abs(level) * extent.radii + upward * extent.heights).max(initial=0))

        size = max(reach(1, 0), reach(0, 1))
        slope = 0 if self.orthographic else sine / cosine * _FILL
        wide = slope * aspect
        # The half-height, at the target, that keeps the subject inside each side of the view.
        half = max(
            reach(slope * cos_e - sin_e, slope * sin_e + cos_e),
            reach(slope * cos_e + sin_e, slope * sin_e - cos_e),
            reach(math.sqrt(1 + wide * cos_e * wide * cos_e), wide * sin_e) / aspect,
            size * 1e-3,
        )
        half = (half or 1.0) / _FILL
        distance = half * cosine / sine if slope else 4 * (size or 1.0)
        back = (sin_a * cos_e, sin_e, cos_a * cos_e)
        return Camera(
            eye=tuple([c + distance * b for c, b in zip(extent.centre, back, strict=True)]),
            target=extent.centre,
            up=(-sin_a * sin_e, cos_e, -cos_a * sin_e),
            fov=_field_of_view(sine / cosine / self.zoom) if self.zoom != 1 else self.fov,
            ortho_height=None if slope else 2 * half / self.zoom,
        )

    def __repr__(self) -> str:
        given = {k: v for k, v in vars(self).items() if v != getattr(Orbit, k)}
        return f"ts.Orbit({', '.join(f'{k}={v!r}' for k, v in given.items())})"


def _field_of_view(tangent: float) -> float:
    """The angle whose half has this tangent. Rounding hides the C library's last bits."""
    return min(float(f"{2 * math.degrees(math.atan(tangent)):.9g}"), 179.9)


def to_camera(camera: Any, scene: Scene, aspect: float) -> Camera:
    if not isinstance(camera, (Camera, Orbit)):
        raise TypeError(f"camera must be a ts.Camera or a ts.Orbit, not {brief(camera)}")
    return camera.camera(scene, aspect)
