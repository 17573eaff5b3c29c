"""Labelled sheets of looks, on a ball or on a model."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Mapping
from typing import Any

from toonshade.core.color import Color
from toonshade.core.errors import brief, suggest
from toonshade.materials.look import Material, to_material
from toonshade.materials.options import Options
from toonshade.materials.spelling import keywords
from toonshade.notebook import stage
from toonshade.values.image import Image
from toonshade.values.lookup import Lookup
from toonshade.values.sheet import sheet

MAX_PICTURES = 1024
_SIZE = 200


def compare(
    *looks: Any,
    subject: Any = None,
    labels: Iterable[str] | None = None,
    columns: int | None = None,
    **options: Any,
) -> Image:
    """Looks side by side. They may also come as one list, or as a dict from label to look.

    An Image among them is shown as it is, and a mesh or a scene in its own looks.
    subject: a mesh, a scene or Buffers to put the looks on. By default, a ball.
    options: `parts`, and those of ts.render, where `size` is that of one picture.
    """
    items = list(looks)
    if len(items) == 1 and isinstance(items[0], Mapping):
        items, labels = list(items[0].values()), items[0] if labels is None else labels
    elif len(items) == 1 and isinstance(items[0], Iterable):
        items = list(items[0])
    _check_count(len(items))
    items = [x if isinstance(x, Image) or stage.is_subject(x) else to_material(x) for x in items]
    common, options = stage.to_subject(subject), {"size": _SIZE, **options}

    def picture(item: Any) -> Image:
        if isinstance(item, Material):
            return stage.draw(common, item, **options)
        return (
            item if isinstance(item, Image) else stage.draw(stage.to_subject(item), None, **options)
        )

    return sheet(map(picture, items), _labels(items) if labels is None else labels, columns)


def sweep(
    material: Any, subject: Any = None, *, columns: int | None = None, **arguments: Any
) -> Image:
    """A look at each of some values: `sweep(look, glossiness=[4, 16], rim_amount=[0.5, 0.7])`.

    Each parameter or option of the look takes a list. The last one runs along the rows, and the
    others down the sheet. The other keywords are those of compare.
    """
    look, subject = to_material(material), stage.to_subject(subject)
    options: dict[str, Any] = {"subject": subject}
    swept = {}
    for name, values in arguments.items():
        is_list = isinstance(values, Iterable) and not isinstance(values, (str, Color))
        if name in look.parameters or (name in Options._fields and is_list):
            if not is_list:
                raise TypeError(f"{name} must be a list of values to try, not {brief(values)}")
            swept[name] = list(itertools.islice(values, MAX_PICTURES + 1))
        elif name in ("labels", *stage.option_names(subject)):
            options[name] = values
        else:
            raise TypeError(f"{look.name} has no parameter {name!r}. {suggest(name, look.params)}")
    if not swept:
        raise TypeError(f"sweep needs a list of values for a parameter. {suggest('', look.params)}")
    numbered = itertools.product(*[enumerate(values, 1) for values in swept.values()])
    choices = [
        dict(zip(swept, x, strict=True)) for x in itertools.islice(numbered, MAX_PICTURES + 1)
    ]
    _check_count(len(choices))
    options.setdefault(
        "labels", [", ".join(_label(k, *v) for k, v in choice.items()) for choice in choices]
    )
    if columns is None and len(swept) > 1:
        columns = len([*swept.values()][-1])
    variants = [look.adjust(**{k: v for k, (_, v) in choice.items()}) for choice in choices]
    return compare(variants, columns=columns, **options)


def _check_count(count: int) -> None:
    if not 1 <= count <= MAX_PICTURES:
        came = "more" if count else "none"
        raise ValueError(
            f"a sheet has 1 to {MAX_PICTURES} pictures, but this one would have {came}"
        )


def _label(name: str, number: int, value: Any) -> str:
    """A value that is too long to read is given by its number."""
    if isinstance(value, Lookup) or (not isinstance(value, str) and len(repr(value)) > 40):
        return f"{name} {getattr(value, 'name', '') or number}"
    if isinstance(value, (bool, str, Color)) or value is None:
        return keywords({name: value})[0].replace("'", "")
    if isinstance(value, Iterable):
        return f"{name}=({', '.join(f'{x:.3g}' for x in value)})"
    return f"{name}={value:.4g}" if hasattr(value, "__float__") else f"{name}={value}"


def _labels(items: list[Any]) -> list[str]:
    """Each look's name, and what tells it from the others of that name."""
    labels = []
    for number, item in enumerate(items, 1):
        if not isinstance(item, Material):
            labels.append("")
            continue
        kin = [_settings(x) for x in items if isinstance(x, Material) and x.name == item.name]
        own = _settings(item).items()
        differing = [_label(k, number, v) for k, v in own if any(x.get(k) != v for x in kin)]
        labels.append(f"{item.name}\n{', '.join(differing)}")
    return labels


def _settings(look: Material) -> dict[str, Any]:
    return {**look.own_options.given(), **look.params}
