"""What a look's options mean for a shader's functions and passes."""

from __future__ import annotations

from typing import NamedTuple

from toonshade.materials.look import Material
from toonshade.materials.paint import Paint
from toonshade.values.outline import Outline


class Colouring(NamedTuple):
    """A pass that draws colour: the function that gives it, and its blend."""

    function: str
    blend: str | None


class Drawing(NamedTuple):
    """How a part is drawn, whatever its switches. `look` has the options."""

    look: Material
    paint: Paint
    outline: Outline | None


def drawn_outline(look: Material) -> Outline | None:
    outline = look.options.outline
    return outline if outline and outline.width else None


def colourings(look: Material) -> list[Colouring]:
    """Layers that hide what is behind them are mixed in one pass. Others need a pass each."""
    if not look.options.blended or len(look.layers) == 1:
        return [Colouring("toonshade", look.options.blend)]
    layers = enumerate(look.layers, 1)
    return [Colouring(f"toonshade_layer{k}", layer.options.blend) for k, layer in layers]


def is_cut(look: Material) -> bool:
    return look.options.blended or bool(look.options.alpha_cutoff)


def outline_colouring(look: Material) -> Colouring:
    """A line that the look colours is blended like the look. One of a flat colour only fades."""
    outline, blend = look.options.outline, look.options.blend
    blended = blend == "alpha" or (outline is not None and outline.color is None)
    return Colouring("toonshade_outline", blend if blended else None)
