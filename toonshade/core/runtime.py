"""The SIMD level and the number of threads."""

import os
from types import ModuleType

from toonshade import _toonshade
from toonshade.core.errors import choice, whole
from toonshade.core.imports import when_imported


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


def _register_pool(threadpoolctl: ModuleType) -> None:
    if not hasattr(threadpoolctl, "register"):  # before 3.2
        return

    class ToonshadeController(threadpoolctl.LibController):  # type: ignore[name-defined,misc]
        user_api = internal_api = "toonshade"
        filename_prefixes = ("_toonshade",)
        check_symbols = ("toonshade_get_num_threads", "toonshade_set_num_threads")

        def get_num_threads(self) -> int:
            return int(self.dynlib.toonshade_get_num_threads())

        def set_num_threads(self, count: int) -> None:
            # A limit ends by setting the count from before it, which may have been the affinity's.
            self.dynlib.toonshade_set_num_threads(0)
            if count != self.get_num_threads():
                self.dynlib.toonshade_set_num_threads(min(count, _toonshade.MAX_THREADS))

        def get_version(self) -> str:
            from toonshade import __version__

            return __version__

    threadpoolctl.register(ToonshadeController)


_apply_environment()
when_imported("threadpoolctl", _register_pool)
