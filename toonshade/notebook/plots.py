"""Response curves, drawn with matplotlib."""

from __future__ import annotations

import io
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from toonshade.core.errors import brief, choice, number
from toonshade.core.optional import require
from toonshade.materials.look import Material, to_material
from toonshade.notebook.response import HELD_ANGLE, LAST_ANGLE, directions, respond
from toonshade.values.curve import Curve
from toonshade.values.diagrams import span
from toonshade.values.image import Image
from toonshade.values.ramp import Ramp

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SAMPLES = 721
_CHANNELS = {"red": "#e5484d", "green": "#30a46c", "blue": "#3e78f0"}
_PROBE_COLORS = ("#e08a00", "#9a5cd0", "#12a5b8", "#d6409f", "#8a7f5c", "#6b7280")
_DASHES = ("-", "--", "-.", ":")
_STRIP = 0.08  # of the height of the axes


def plot(
    material: Any,
    ax: Any = None,
    *,
    against: str | None = None,
    held: float = HELD_ANGLE,
    probes: bool = True,
    label: str | None = None,
    color_space: str = "linear",
    **surface: Any,
) -> Figure:
    """A look's colour and probes against the light angle and the view angle, above the colours
    themselves. A Ramp or a Curve is drawn against its position.

    ax: the Axes to draw on, or a pair of them. Several looks may share one.
    against: "light" or "view", for that graph alone. One `ax` gets the light's by default.
    held: the angle from the normal of the direction that stays still, in degrees.
    label: draws one line of luminance with this name, in place of red, green and blue.
    surface: other arguments of Material.shade, such as `albedo` or `ambient`.
    """
    if isinstance(material, (Ramp, Curve)):
        (axes,) = _axes(ax, 1)
        _draw_lookup(axes, material, label, color_space)
    else:
        look = to_material(material)
        names = [*LAST_ANGLE] if against is None else [choice("against", against, LAST_ANGLE)]
        names = names[:1] if hasattr(ax, "plot") else names
        for axes, name in zip(_axes(ax, len(names)), names, strict=True):
            inputs = {**directions((name,), number("held", held), _SAMPLES), **surface}
            _draw_look(axes, look, name, probes, label, color_space, inputs)
            other = "view" if name == "light" else "light"
            axes.set_xlabel(f"{name} angle from the normal ({other} at {held:g}°)")
            if ax is not None:
                _legend(axes)
        if ax is None:
            axes.figure.suptitle(look.name, parse_math=False)
            _legend(axes, loc="upper left", bbox_to_anchor=(1.02, 1))
    figure: Figure = axes.figure.figure
    return figure


@cache
def _figure_type() -> Any:
    class Plot(require("matplotlib.figure", "notebook", "ts.plot").Figure):  # type: ignore[misc]
        """Shows itself without pyplot, which would keep it for ever and show it twice."""

        def _repr_png_(self) -> bytes:
            stream = io.BytesIO()
            self.savefig(stream, format="png")
            return stream.getvalue()

    return Plot


def _axes(ax: Any, count: int) -> list[Any]:
    if ax is None:
        figure = _figure_type()(figsize=(0.6 + 4.7 * count, 3.6), layout="constrained")
        ax = figure.subplots(1, count, sharey=True)
    axes = list(np.ravel(ax))
    if len(axes) != count or not all(hasattr(item, "plot") for item in axes):
        wanted = "one matplotlib Axes" + " or a pair" * (count == 2)
        raise TypeError(f"ax must be {wanted}, not {brief(ax)}")
    for item in axes:
        item.spines[["top", "right"]].set_visible(False)
        item.grid(alpha=0.25)
    return axes


def _draw_look(
    ax: Any,
    look: Material,
    against: str,
    with_probes: bool,
    label: str | None,
    color_space: str,
    inputs: dict[str, Any],
) -> None:
    color, probes = respond(look, color_space, **inputs)
    angles = np.linspace(0, LAST_ANGLE[against], _SAMPLES)
    _draw_colors(ax, angles, color[0], label, color_space)
    for index, (name, values) in enumerate(probes.items() if with_probes else ()):
        style = {"color": _PROBE_COLORS[index % len(_PROBE_COLORS)], "lw": 1.1, "ls": (0, (3, 2))}
        lines = ax.plot(angles, values[0], alpha=1 if values.shape[-1] == 1 else 0.4, **style)
        lines[0].set_label(name if label is None else f"{label}: {name}")
    ax.set_xticks(angles[:: _SAMPLES // 6], [f"{x:g}°" for x in angles[:: _SAMPLES // 6]])
    ax.update_datalim([(0, 0), (0, 1)])
    ax.autoscale_view(scalex=False)


def _draw_lookup(ax: Any, lookup: Ramp | Curve, label: str | None, color_space: str) -> None:
    knots = lookup.stops if isinstance(lookup, Ramp) else lookup.points
    x = np.linspace(*span([position for position, _ in knots]), _SAMPLES)
    if isinstance(lookup, Ramp):
        _draw_colors(ax, x, lookup(x, color_space=color_space), label, color_space)
    else:
        (line,) = ax.plot(x, lookup(x), label=label)
        ax.plot(*np.array(lookup.points).T, "o", color=line.get_color())
    _legend(ax)


def _draw_colors(ax: Any, x: Any, colors: Any, label: str | None, color_space: str) -> None:
    """The lines, and a strip below the axes and below any strips that are there already."""
    earlier = sum(child.get_label() == "strip" for child in ax.child_axes)
    dashes = _DASHES[earlier % len(_DASHES)]
    if label is not None:
        ax.plot(x, colors @ (0.2126, 0.7152, 0.0722), label=label, lw=1.8, ls=dashes)
    else:
        for values, (name, color), width in zip(
            colors.T, _CHANNELS.items(), (2.6, 1.9, 1.2), strict=True
        ):
            ax.plot(x, values, color=color, lw=width, ls=dashes, label=None if earlier else name)
    ax.set_xlim(x[0], x[-1])
    if ax.get_subplotspec() is None or ax.get_subplotspec().is_first_col():
        ax.set_ylabel("linear light" if color_space == "linear" else "sRGB value")
    bottom = -_STRIP * (earlier + 1.2)
    strip = ax.inset_axes((0, bottom, 1, _STRIP), label="strip")
    pixels = np.asarray(Image(colors[None], color_space=color_space))
    strip.imshow(pixels, aspect="auto", interpolation="nearest")
    strip.set(xticks=[], yticks=[])
    strip.spines[:].set(color="0.6", linewidth=0.5)
    ax.spines["bottom"].set(position=("axes", bottom), visible=False)


def _legend(ax: Any, **place: Any) -> None:
    """Every name as it is: matplotlib would hide one that starts with _ and typeset one with $."""
    lines = [line for line in ax.lines if not line.get_label().startswith("_child")]
    if lines:
        legend = ax.legend(
            lines, [""] * len(lines), fontsize="small", framealpha=0.6, edgecolor="none", **place
        )
        for text, line in zip(legend.get_texts(), lines, strict=True):
            text.set(text=line.get_label(), parse_math=False)
