"""Per-pixel geometry, ready to be shaded by any look."""

from __future__ import annotations

from typing import Any, Protocol

import numpy as np
from numpy.typing import DTypeLike, NDArray

from toonshade.core.arguments import real_array
from toonshade.core.color import Color
from toonshade.core.errors import brief, choice, is_gamma
from toonshade.core.term import Direction, Fraction, helper
from toonshade.terms.basic import dot, normalize
from toonshade.terms.color import decode_normals, green_sign, linear_to_srgb, srgb_to_linear
from toonshade.values.image import Image, picture_size
from toonshade.values.image_files import PathLike, read_image


class Look(Protocol):
    def picture(self, coverage: Any, **inputs: Any) -> Image: ...


@helper
def _coverage(normal: Direction, mask: Fraction) -> Any:
    return np.where((dot(normal, normal) > 0) & (mask > 0), np.minimum(mask, 1), 0)


class Buffers:
    """(H, W, ...) arrays that describe a surface as one camera sees it.

    `mask` is a bool array, without the zero and NaN normals. `coverage` is the same as floats, and
    keeps the soft edge of a mask that has one. `position`, `uv`, `depth`, `shadow` and `object_id`
    are None where they are not known. Further keywords are other fields of the surface, such as
    `emission`, or the `light` to use by default. With a `color_space`, float colours are in that
    space, and are converted when they are shaded in the other.
    """

    def __init__(
        self,
        normal: Any,
        view: Any = (0.0, 0.0, 1.0),
        albedo: Any = None,
        mask: Any = None,
        *,
        position: Any = None,
        uv: Any = None,
        depth: Any = None,
        shadow: Any = None,
        object_id: Any = None,
        color_space: str | None = None,
        **surface: Any,
    ) -> None:
        self.normal = real_array("normal", normal)
        if self.normal.ndim != 3:
            raise ValueError(f"normal must have shape (H, W, 3), not {self.normal.shape}")
        mask = real_array("mask", 1.0 if mask is None else mask)
        if mask.dtype.kind == "u" and mask.max(initial=0) == 1:  # truths, not 1/255
            mask = mask > 0
        self.coverage: NDArray[np.float32] = _coverage(self.normal, mask)
        if self.coverage.shape != self.normal.shape[:2]:
            raise ValueError(f"mask must have shape {self.normal.shape[:2]}, not {mask.shape}")
        if albedo is not None and not isinstance(albedo, (str, Color, tuple)):
            albedo = real_array("albedo", albedo)
            if albedo.shape == self.coverage.shape:
                albedo = albedo[..., None]
            elif albedo.shape == (*self.coverage.shape, 4):
                self.coverage *= _coverage(self.normal, albedo[..., 3])
                albedo = albedo[..., :3]
        self.mask: NDArray[np.bool_] = self.coverage > 0
        self.view = (0.0, 0.0, 1.0) if view is None else view
        self.albedo, self.position, self.uv, self.shadow = albedo, position, uv, shadow
        self.depth, self.object_id, self.surface = depth, object_id, surface
        self._gamma = None if color_space is None else is_gamma(color_space)

    def shade(
        self, material: Look, light: Any = None, light_position: Any = None, **options: Any
    ) -> Image:
        """The picture of these buffers in a look, clear outside the mask.

        `light` is a direction, and `light_position` a point in the units of `position`. The other
        options are those of Material.shade, and `dtype`.
        """
        if callable(material) and hasattr(material, "spelling"):  # ts.Toon for ts.Toon()
            material = material()
        if not hasattr(material, "picture"):
            raise TypeError(f"material must be a look such as ts.Toon(), not {brief(material)}")
        known = {name: getattr(self, name) for name in ("albedo", "position", "uv", "shadow")}
        inputs = {name: value for name, value in known.items() if value is not None}
        inputs.update(self.surface, normal=self.normal, view=self.view)
        if self._gamma not in (None, is_gamma(options.get("color_space", "linear"))):
            convert = srgb_to_linear if self._gamma else linear_to_srgb
            for name in inputs.keys() & {"albedo", "shade_color", "emission"}:
                if isinstance(inputs[name], np.ndarray) and inputs[name].dtype.kind == "f":
                    inputs[name] = convert(inputs[name])
        if light is not None and light_position is not None:
            raise ValueError("give light or light_position, not both")
        if light is not None:
            inputs["light"] = light
        if light_position is not None:
            inputs["light_position"] = light_position
            if "position" not in inputs:
                inputs["position"] = _flat_positions(*self.mask.shape)
        return material.picture(self.coverage, **{**inputs, **options})

    def show(
        self, values: Any, *, color_space: str = "linear", dtype: DTypeLike = np.uint8
    ) -> Image:
        """The picture of a scalar or colour field over these buffers, clear outside the mask."""
        field = real_array("values", values)
        if field.shape[:2] != self.mask.shape:
            raise ValueError(f"values must start with shape {self.mask.shape}, not {field.shape}")
        image = Image(field, color_space=color_space, dtype=dtype)
        pixels = np.asarray(image)
        alpha = pixels[..., 3] * self.coverage
        pixels[..., 3] = alpha + 0.5 if pixels.dtype == np.uint8 else alpha
        _clear(pixels, ~self.mask)
        return image

    def _repr_png_(self) -> bytes:
        return self.show(normalize(self.normal) * 0.5 + 0.5, color_space="gamma")._repr_png_()

    def __repr__(self) -> str:
        return f"<Buffers {self.mask.shape[1]} x {self.mask.shape[0]}>"


def _clear(pixels: NDArray[Any], where: NDArray[Any]) -> None:
    """pixels[where] = 0, a whole pixel at a time."""
    zero = np.zeros((), f"V{pixels.shape[2] * pixels.itemsize}")
    np.copyto(pixels.view(zero.dtype)[..., 0], zero, where=where)


def _grid(height: int, width: int, x: NDArray[Any], y: NDArray[Any], count: int) -> NDArray[Any]:
    row, grid = np.zeros((width, count), np.float32), np.empty((height, width, count), np.float32)
    row[:, 0] = x
    grid[:] = row
    grid[..., 1] = y.astype(np.float32)[:, None]
    return grid


def _centres(height: int, width: int, span: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """x and y of pixel centres, with y up, where `span` pixels reach from -1 to 1."""
    return (2 * np.arange(width) + 1 - width) / span, (height - 1 - 2 * np.arange(height)) / span


def _flat_positions(height: int, width: int) -> NDArray[Any]:
    return _grid(height, width, *_centres(height, width, max(height, width)), 3)


def _flat_uv(height: int, width: int) -> NDArray[Any]:
    u, v = (np.arange(width) + 0.5) / width, (np.arange(height) + 0.5) / height
    return _grid(height, width, u, v, 2)


def ball(size: int | tuple[int, int] = 256) -> Buffers:
    """An exact unit sphere that fills the picture, seen from +Z without perspective.

    Its `uv` runs across the picture.
    """
    width, height = picture_size(size)
    x, y = _centres(height, width, min(width, height))
    squared = 1 - x * x - (y * y)[:, None]
    normal = _grid(height, width, x, y, 3)
    outside = squared <= 0
    normal[..., 2] = np.sqrt(np.maximum(squared, 0, out=squared), out=squared)
    _clear(normal, outside)
    depth = 1 - normal[..., 2]
    depth[outside] = np.inf
    return Buffers(normal, position=normal.copy(), uv=_flat_uv(height, width), depth=depth)


def load_normal_map(
    path: PathLike, albedo: Any = None, green: str = "up", up: str = "y"
) -> Buffers:
    """Buffers from a normal map, with `albedo` as its colour picture: a path, pixels or a colour.

    The mask is the alpha of both. `green` is as in decode_normals. Pass up="z" for world-space
    normals from a Z-up program. A float file with negative values holds the normals themselves.
    `position` has the picture flat on z = 0, from -1 to 1 along its longer side.
    """
    choice("up", up, ("y", "z"))
    pixels = read_image(path, prefer="normal")
    height, width = pixels.shape[:2]
    rgb = pixels[..., :3]
    if rgb.dtype.kind == "f" and (rgb < 0).any():
        normal = rgb * np.array([1, green_sign(green), 1], np.float32)
    else:
        normal = decode_normals(rgb, green)
        _clear(normal, (rgb[..., 0] == 0) & (rgb[..., 1] == 0) & (rgb[..., 2] == 0))  # unbaked
    if up == "z":
        normal = normal[..., [0, 2, 1]] * np.array([1, 1, -1], np.float32)
    if _names_a_file(albedo):
        albedo = read_image(albedo, prefer="diffcol")
    if np.ndim(albedo) == 3 and np.shape(albedo)[:2] != (height, width):
        other = " x ".join(map(str, np.shape(albedo)[1::-1]))
        raise ValueError(f"albedo is {other}, but the normal map is {width} x {height}")
    return Buffers(
        normal,
        albedo=albedo,
        mask=pixels[..., 3],
        position=_flat_positions(height, width),
        uv=_flat_uv(height, width),
    )


def _names_a_file(value: Any) -> bool:
    return hasattr(value, "__fspath__") or (isinstance(value, str) and "." in value)
