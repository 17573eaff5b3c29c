"""Pictures and buffers of meshes and scenes."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from toonshade import _toonshade
from toonshade.core.color import to_color
from toonshade.core.errors import flag, is_gamma, number, numbers_of, whole
from toonshade.materials.look import to_material
from toonshade.materials.shading import BACKDROP
from toonshade.materials.surface import FIELDS, KEY_LIGHT
from toonshade.scene.camera import Camera, Orbit, to_camera
from toonshade.scene.draw_list import Dressing, draw_list, lay_out
from toonshade.scene.floor import floor_part, floor_transform
from toonshade.scene.mesh import Mesh
from toonshade.scene.scene import Scene, matrices_of, to_scene
from toonshade.scene.transforms import Vector, norm, sin_cos, unit
from toonshade.terms.color import srgb_to_linear
from toonshade.values.buffers import Buffers
from toonshade.values.image import Image, picture_size, pixel_type
from toonshade.values.outline import to_outline

_FRONT = Orbit()


def _lens(camera: Camera, scene: Scene) -> tuple[Any, ...]:
    """See ts_camera in csrc/raster/render.h."""
    distance, perspective = camera.distance, camera.ortho_height is None
    sine, cosine = sin_cos(camera.fov / 2)
    near = camera.near
    if near is None and perspective:  # depth is 1 / w in floats, so a close plane costs nothing
        low, high = scene.extent().bounds
        size = norm(tuple([b - a for a, b in zip(low, high, strict=True)]))
        near = 1e-4 * min(distance, size or distance)
    height = camera.ortho_height or 2 * distance * sine / cosine
    far = math.inf if camera.far is None else camera.far
    return camera.target, camera.axes(), distance, height, near or 0.0, far, perspective


def _viewpoint(scene: Scene, camera: Any, aspect: float) -> tuple[tuple[Any, ...], Vector]:
    """The lens, and the default light."""

    def find() -> tuple[tuple[Any, ...], Vector]:
        placed = to_camera(_FRONT if camera is None else camera, scene, aspect)
        return _lens(placed, scene), unit(placed.to_world(KEY_LIGHT))

    return scene.latest(
        "viewpoint", (camera if isinstance(camera, (Camera, Orbit)) else id(camera), aspect), find
    )


def _draw(
    scene: Scene,
    dressing: Dressing,
    lens: tuple[Any, ...],
    light: Vector,
    floor: bool,
    *settings: Any,
) -> None:
    parts = (*scene.parts, floor_part()) if floor else scene.parts
    gamma = dressing.gamma
    layout = scene.cached(("layout", gamma, floor), lambda: lay_out(parts, gamma))
    dressing = dressing._replace(undressed=len(parts) - 1 if floor else -1)
    styles, draws = scene.latest("draws", dressing, lambda: draw_list(layout, dressing))
    matrices = layout.matrices.copy() if floor else layout.matrices
    if floor:
        matrices[0, -1] = floor_transform(scene.extent(), light)
    _toonshade.render(layout.geometries, matrices, styles, draws, lens, light, *settings)


def render(
    mesh_or_scene: Mesh | Scene,
    material: Any = None,
    *,
    size: int | tuple[int, int] = 512,
    camera: Camera | Orbit | None = None,
    light: Any = None,
    light_color: Any = 1.0,
    ambient: Any = None,
    background: Any = BACKDROP,
    floor: bool = False,
    samples: int = 4,
    supersample: int = 1,
    shadows: bool = True,
    outline: Any = None,
    time: float = 0,
    color_space: str = "linear",
    dtype: DTypeLike = np.uint8,
) -> Image:
    """A picture of a mesh or a scene.

    material: a look for every part. They keep their paint, as with Scene.with_material.
    size: a side, or (width, height).
    camera: by default, the whole subject from +Z.
    light: the direction to the light in world space; by default, above and left of the camera.
    ambient: by default, each look's own.
    background: a colour, or None for clear.
    floor: catch the subject's shadow on an unseen floor.
    samples: 1 or 4 per pixel, for smooth silhouettes.
    supersample: shade this many times finer in each direction, which smooths band edges too.
    outline: an Outline or a width in pixels for every part, False for none, None for their own.
    dtype: np.uint8 for sRGB bytes, or np.float32 for unclipped linear light.
    """
    scene, gamma = to_scene(mesh_or_scene), is_gamma(color_space)
    width, height = picture_size(size)
    factor = whole("supersample", supersample, 1, _toonshade.MAX_SUPERSAMPLE)
    if max(width, height) * factor > _toonshade.MAX_SIDE:
        raise ValueError(
            f"size times supersample is {max(width, height) * factor}, which is past the limit of "
            f"{_toonshade.MAX_SIDE} a side"
        )
    if whole("samples", samples, -(2**31), 2**31) not in (1, 4):
        raise ValueError(f"samples must be 1 or 4, not {samples}. For more, add supersample=")
    dressing = Dressing(
        look=None if material is None else to_material(material),
        outline=None if outline is None else to_outline(outline),
        ambient=None if ambient is None else to_color("ambient", ambient),
        gamma=gamma,
        pixel_scale=factor,
        height=height * factor,
    )
    lens, key_light = _viewpoint(scene, camera, width / height)
    behind = (
        (0.0,) * 4 if background is None else (*to_color("background", background).bind(gamma), 1.0)
    )
    lighting = to_color("light_color", light_color).bind(gamma), number("time", time), behind
    shadows = flag("shadows", shadows)
    floor = flag("floor", floor) and shadows
    direction = key_light if light is None else unit(numbers_of("light", light, 3))
    pixels = np.empty((height, width, 4), pixel_type(dtype))
    _draw(
        scene,
        dressing,
        lens,
        direction,
        floor,
        *lighting,
        shadows,
        samples,
        factor,
        not gamma,
        pixels,
    )
    if gamma and pixels.dtype == np.float32:
        srgb_to_linear(pixels[..., :3], out=pixels[..., :3])
    return Image.wrap(pixels)


def _fields_in(scene: Scene) -> tuple[str, ...]:
    """The fields of the surface that differ from their defaults somewhere in a scene."""
    names = {
        "normal",
        "view",
        "albedo",
        "position",
        "uv",
        "depth",
        "shadow",
        "object_id",
        "tangent",
    }
    turns = matrices_of(scene.parts)[1, :, :3, :3]
    if (turns != abs(turns) * np.eye(3)).any():
        names.update(("forward", "right", "up"))
    for part in scene.parts:
        paint, mesh = part.paint, part.mesh
        clear = paint.alpha != 1 or (paint.texture and paint.texture.lowest_alpha() < 1)
        varied = {
            "alpha": clear or mesh.colors is not None,
            "shade_color": paint.shade_color is not None,
            "emission": any(paint.emission.rgb),
            "uv2": mesh.uv2 is not None,
            "vertex_color": mesh.colors is not None,
            "front_facing": part.options.double_sided,
        }
        names.update(name for name, differs in varied.items() if differs)
    return tuple(sorted(names))


def rasterize(
    mesh_or_scene: Mesh | Scene,
    *,
    size: int | tuple[int, int] = 512,
    camera: Camera | Orbit | None = None,
    light: Any = None,
    shadows: bool = True,
    time: float = 0,
    color_space: str = "linear",
) -> Buffers:
    """The nearest surface at the centre of each pixel, as Buffers to shade with any look.

    Vectors are in world space. `depth` is the distance ahead of the eye, and infinite where there
    is nothing. `object_id` is the index in scene.parts, or -1. A see-through part counts where its
    alpha is at least a half. `light` casts the `shadow`, and is the buffers' default light.
    """
    scene, gamma = to_scene(mesh_or_scene), is_gamma(color_space)
    width, height = picture_size(size)
    lens, key_light = _viewpoint(scene, camera, width / height)
    direction = key_light if light is None else unit(numbers_of("light", light, 3))
    fields = scene.cached("fields", lambda: _fields_in(scene))
    arrays: dict[str, NDArray[Any]] = {}
    for name in fields:
        shape = height, width, FIELDS[name].width if name in FIELDS else 1
        empty = {"depth": np.inf, "object_id": -1, "shadow": 1}.get(name)
        arrays[name] = np.full(shape, empty, np.float32) if empty else np.zeros(shape, np.float32)
    settings = (1, 1, 1), number("time", time), (0, 0, 0, 0), flag("shadows", shadows), 1, 1, False
    _draw(
        scene,
        Dressing(gamma=gamma, fields=fields),
        lens,
        direction,
        False,
        *settings,
        tuple(arrays.values()),
    )
    arrays = {name: a[..., 0] if a.shape[2] == 1 else a for name, a in arrays.items()}
    arrays["object_id"] = arrays["object_id"].astype(np.int32)
    return Buffers(**arrays, color_space=color_space, light=direction, time=time)
