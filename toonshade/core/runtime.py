"""The SIMD level and the number of threads."""

import os

from toonshade import _toonshade
from toonshade.core.errors import choice, whole


def simd_level() -> str:
    """The instruction set in use: "avx512", "avx2", "neon" or "baseline"."""
    return _toonshade.simd_level()


def get_num_threads() -> int:
    """The most threads that one call uses, the caller included."""
    return _toonshade.get_num_threads()


def set_num_threads(count: int | None) -> None:
    """Limit the threads of each call. None follows the CPU affinity, which is the default."""
    _toonshade.set_num_threads(
        0 if count is None else whole("the thread count", count, 1, _toonshade.MAX_THREADS)
    )


def _apply_environment() -> None:
    if level := os.environ.get("TOONSHADE_SIMD", "").strip().lower():
        name = "TOONSHADE_SIMD, on this CPU,"
        _toonshade.set_simd_level(choice(name, level, _toonshade.SIMD_LEVELS))
    if text := os.environ.get("TOONSHADE_NUM_THREADS", "").strip():
        count = int(text) if text.isdecimal() else text
        set_num_threads(whole("TOONSHADE_NUM_THREADS", count, 1, _toonshade.MAX_THREADS))


_apply_environment()
