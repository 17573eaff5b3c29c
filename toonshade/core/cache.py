"""A bounded store of compiled programs, keyed by the structure of what was compiled."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar, cast

_LIMIT = 1024
_programs: dict[Hashable, Any] = {}

T = TypeVar("T")


def remember(key: Hashable, make: Callable[[], T]) -> T:
    """What `make` gave for this key before, or else what it gives now."""
    found = _programs.get(key)
    if found is None:
        if len(_programs) >= _LIMIT:
            _programs.clear()
        found = _programs[key] = make()
    return cast("T", found)
