"""Small scenes whose pictures can be worked out by hand."""

import numpy as np

import toonshade as ts

FLAT = ts.Unlit()
NORMALS = ts.material(lambda s: s.normal)()
SHADOW = ts.material(lambda s: s.shadow)()
SIDE = 32
PIXELS = ts.Camera((SIDE / 2, SIDE / 2, 100), (SIDE / 2, SIDE / 2, 0), ortho_height=SIDE)
"""In a picture of SIDE pixels, a unit is a pixel, and the origin is the bottom left corner."""


def quad(left=0, bottom=0, right=SIDE, top=SIDE, z=0, **attributes):
    """Facing +Z, with a whole texture upright on it. `z` is one depth, or the left and right."""
    z_left, z_right = np.broadcast_to(z, 2)
    corners = [(left, bottom, z_left), (right, bottom, z_right), (right, top, z_right)]
    attributes.setdefault("uv", [(0, 1), (1, 1), (1, 0), (0, 0)])
    return ts.Mesh([*corners, (left, top, z_left)], [(0, 1, 2), (0, 2, 3)], **attributes)


def scene_of(*entries):
    """Each entry is a mesh, or the arguments of Scene.add."""
    scene = ts.Scene()
    for entry in entries:
        scene.add(*entry if isinstance(entry, tuple) else [entry])
    return scene


def floats(subject, material=None, **options):
    """Linear RGBA, by default at one sample and over a clear background."""
    options = {"size": 96, "samples": 1, "background": None, "dtype": np.float32, **options}
    return np.asarray(ts.render(subject, material, **options))


def levels(subject, material=None, **options):
    """As floats, but sRGB bytes, in a type that can be subtracted."""
    return floats(subject, material, dtype=np.uint8, **options).astype(int)


def flat(subject, material=None, **options):
    """As floats, through the PIXELS camera."""
    return floats(subject, material, size=SIDE, camera=PIXELS, **options)


def differing(first, second, tolerance=2):
    """The fraction of pixels in which a channel differs by more than `tolerance`."""
    return (abs(np.asarray(first, float) - np.asarray(second)) > tolerance).any(axis=-1).mean()


def grown(mask, steps=1):
    """The mask, and every pixel within `steps` of it along rows, columns and diagonals."""
    side = 2 * steps + 1
    return np.lib.stride_tricks.sliding_window_view(np.pad(mask, steps), (side, side)).any((2, 3))


def rays(camera, width, height):
    """The unit direction through each pixel centre of a perspective camera."""
    back = np.subtract(camera.eye, camera.target) / np.linalg.norm(
        np.subtract(camera.eye, camera.target)
    )
    right = np.cross(camera.up, back) / np.linalg.norm(np.cross(camera.up, back))
    pitch = 2 * np.tan(np.radians(camera.fov / 2)) / height
    x, y = np.meshgrid(np.arange(width) - (width - 1) / 2, (height - 1) / 2 - np.arange(height))
    through = (x[..., None] * right + y[..., None] * np.cross(back, right)) * pitch - back
    return through / np.linalg.norm(through, axis=-1, keepdims=True)


@ts.material(blend="alpha")
def tinted(s, color=ts.Color(1.0), opacity=0.5):
    return ts.vec4(s.albedo * color, opacity)
