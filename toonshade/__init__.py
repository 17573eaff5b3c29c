"""Toon and other stylised shading for NumPy buffers and meshes, the same on every CPU."""

import importlib
from typing import TYPE_CHECKING

__version__ = "0.1.0"

try:
    import toonshade._toonshade  # noqa: F401
except ModuleNotFoundError as error:
    if error.name != "toonshade._toonshade":
        raise
    raise ImportError(
        "toonshade's C core is not built. Run `pip install -e .` in the folder that holds "
        "pyproject.toml. It needs gcc or clang."
    ) from None

from toonshade.core.color import Color, srgb
from toonshade.core.errors import FormatError
from toonshade.core.runtime import get_num_threads, set_num_threads, simd_level
from toonshade.materials.definition import material
from toonshade.materials.look import Layers, Material
from toonshade.materials.looks import (
    BlinnPhong,
    Cel,
    Laser,
    Matcap,
    Phong,
    RampToon,
    Standard,
    Toon,
    Unlit,
)
from toonshade.materials.paint import Paint
from toonshade.materials.parameters import Choice, Range
from toonshade.materials.surface import Surface
from toonshade.materials.tracer import move_paint, probe
from toonshade.scene import shapes
from toonshade.scene.camera import Camera, Orbit
from toonshade.scene.mesh import Mesh
from toonshade.scene.render import rasterize, render
from toonshade.scene.scene import Part, Scene
from toonshade.scene.transforms import transform
from toonshade.terms.basic import (
    cross,
    dot,
    frac,
    length,
    lerp,
    normalize,
    reflect,
    saturate,
    smoothstep,
    step,
    vec2,
    vec3,
    vec4,
)
from toonshade.terms.color import (
    decode_normals,
    hsv_to_rgb,
    linear_to_srgb,
    rgb_to_hsv,
    srgb_to_linear,
)
from toonshade.terms.lighting import (
    bands,
    blinn_phong,
    cel,
    f0_from_ior,
    fresnel,
    half_vector,
    laser,
    ndoth,
    ndotl,
    ndotv,
    phong,
    rdotv,
    rim,
    standard,
    toon_specular,
)
from toonshade.values.buffers import Buffers, ball, load_normal_map
from toonshade.values.curve import Curve
from toonshade.values.image import Image
from toonshade.values.outline import Outline
from toonshade.values.ramp import Ramp
from toonshade.values.texture import Texture

if TYPE_CHECKING:
    from toonshade import export, testing
    from toonshade.io.looks import load_material
    from toonshade.io.models import load
    from toonshade.materials.mtoon import MToon
    from toonshade.notebook.animation import turntable
    from toonshade.notebook.plots import plot
    from toonshade.notebook.sheets import compare, sweep
    from toonshade.notebook.widget import tweak

# Imported on first use, to keep `import toonshade` quick.
_LAZY = {
    "export": "export",
    "testing": "testing",
    "load_material": "io.looks",
    "load": "io.models",
    "MToon": "materials.mtoon",
    "turntable": "notebook.animation",
    "plot": "notebook.plots",
    "compare": "notebook.sheets",
    "sweep": "notebook.sheets",
    "tweak": "notebook.widget",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _LAZY:
            raise AttributeError(f"module 'toonshade' has no attribute {name!r}")
        module = importlib.import_module(f"toonshade.{_LAZY[name]}")
        globals()[name] = module if name == _LAZY[name] else getattr(module, name)
        return globals()[name]


def __dir__() -> list[str]:
    return __all__


__all__ = [
    "BlinnPhong",
    "Buffers",
    "Camera",
    "Cel",
    "Choice",
    "Color",
    "Curve",
    "FormatError",
    "Image",
    "Laser",
    "Layers",
    "MToon",
    "Matcap",
    "Material",
    "Mesh",
    "Orbit",
    "Outline",
    "Paint",
    "Part",
    "Phong",
    "Ramp",
    "RampToon",
    "Range",
    "Scene",
    "Standard",
    "Surface",
    "Texture",
    "Toon",
    "Unlit",
    "ball",
    "bands",
    "blinn_phong",
    "cel",
    "compare",
    "cross",
    "decode_normals",
    "dot",
    "export",
    "f0_from_ior",
    "frac",
    "fresnel",
    "get_num_threads",
    "half_vector",
    "hsv_to_rgb",
    "laser",
    "length",
    "lerp",
    "linear_to_srgb",
    "load",
    "load_material",
    "load_normal_map",
    "material",
    "move_paint",
    "ndoth",
    "ndotl",
    "ndotv",
    "normalize",
    "phong",
    "plot",
    "probe",
    "rasterize",
    "rdotv",
    "reflect",
    "render",
    "rgb_to_hsv",
    "rim",
    "saturate",
    "set_num_threads",
    "shapes",
    "simd_level",
    "smoothstep",
    "srgb",
    "srgb_to_linear",
    "standard",
    "step",
    "sweep",
    "testing",
    "toon_specular",
    "transform",
    "turntable",
    "tweak",
    "vec2",
    "vec3",
    "vec4",
]
