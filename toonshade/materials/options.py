"""How a look is drawn, apart from its colours."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from toonshade.core.errors import choice, flag, number, suggest, whole
from toonshade.values.outline import Outline, to_outline

BLENDS = ("opaque", "alpha", "add", "multiply", "screen")  # in the order of ts_blend

_CHECKS: dict[str, Callable[[str, Any], Any]] = {
    "per_vertex": flag,
    "blend": lambda name, value: choice(name, value, BLENDS),
    "double_sided": flag,
    "alpha_cutoff": lambda name, value: number(name, value, 0),
    "depth_write": flag,
    "queue": lambda name, value: whole(name, value, -100_000, 100_000),
    "outline": lambda name, value: to_outline(value),
}


class Options(NamedTuple):
    """None is unset: a part that is given a new look then keeps its own setting."""

    per_vertex: bool | None = None
    blend: str | None = None
    double_sided: bool | None = None
    alpha_cutoff: float | None = None
    depth_write: bool | None = None
    queue: int | None = None
    outline: Outline | None = None

    def changed(self, **options: Any) -> Options:
        values = list(self)
        for name, value in options.items():
            if name not in _CHECKS:
                raise TypeError(f"there is no option {name!r}. {suggest(name, _CHECKS)}")
            values[self._fields.index(name)] = None if value is None else _CHECKS[name](name, value)
        return Options._make(values)

    def over(self, other: Options) -> Options:
        """These options, with `other`'s where they are unset."""
        if other == _UNSET:
            return self
        return Options._make([b if a is None else a for a, b in zip(self, other, strict=True)])

    def given(self) -> dict[str, Any]:
        return {name: value for name, value in self._asdict().items() if value is not None}

    @property
    def blended(self) -> bool:
        return self.blend not in (None, "opaque")

    @property
    def writes_depth(self) -> bool:
        return not self.blended if self.depth_write is None else self.depth_write

    @property
    def draw_order(self) -> int:
        """The queue, which is numbered as in Unity and by default follows from the blend."""
        if self.queue is not None:
            return self.queue
        if self.blended:
            return 2501 if self.writes_depth else 3000
        return 2450 if self.alpha_cutoff else 2000


_UNSET = Options()
