"""Takes a look to an engine: shader code, Unity assets and baked matcaps."""

from toonshade.export.baking import matcap
from toonshade.export.source import glsl, hlsl, uniforms
from toonshade.export.unity_project.assets import unity

__all__ = ["glsl", "hlsl", "matcap", "uniforms", "unity"]
