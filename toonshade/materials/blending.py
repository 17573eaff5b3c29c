"""The five blends, as graphs. csrc/raster/composite.h does the same between surfaces."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from toonshade.materials.options import Options
from toonshade.materials.tracer import Trace
from toonshade.terms.basic import lerp, saturate

FAINTEST_ALPHA = 2.0**-10
"""A blended surface with less alpha than this is not there at all."""


def blend(mode: str | None, layer: Trace, color: Any, alpha: Any) -> tuple[Any, Any]:
    """`layer` over a premultiplied `color`. An `alpha` of None stands for opaque.

    Where nothing is behind it, light that is added hides as much as its brightest channel, and a
    dye becomes the paint that would look the same over white.
    """
    source = layer.color
    if mode in (None, "opaque"):
        return source, None
    if mode == "alpha":
        cover = saturate(layer.alpha)
        color = lerp(color, source, cover)
    elif mode == "multiply":
        dye = saturate(source)
        passed = np.minimum(np.minimum(dye.r, dye.g), dye.b)
        cover, color = 1 - passed, color * source
        color = color if alpha is None else color + (dye - passed) * (1 - alpha)
    else:
        light = saturate(source)
        cover = np.maximum(np.maximum(light.r, light.g), light.b)
        color = color + source if mode == "add" else color + light * saturate(1 - color)
    return color, None if alpha is None else lerp(alpha, 1, cover)


def cutoff_of(options: Options) -> float:
    """The alpha below which a surface is not there."""
    return max(options.alpha_cutoff or 0, FAINTEST_ALPHA * options.blended)


def survives(layers: Sequence[Trace], options: Options) -> Any:
    """1 where the surface is not cut out, or None if it never is."""
    cutoff = cutoff_of(options)
    if not cutoff:
        return None
    alpha: Any = layers[0].alpha
    for layer in layers[1:] if options.blended else ():
        alpha = alpha if layer.alpha is alpha else np.maximum(alpha, layer.alpha)
    return alpha >= cutoff
