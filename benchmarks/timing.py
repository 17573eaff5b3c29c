"""Interleaved timing, so that a busy moment slows every contender alike."""

import platform
import statistics
import time
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

import toonshade as ts


def race(
    contenders: Mapping[str, Callable[[], object]], rounds: int = 9, repeat: int = 1
) -> dict[str, float]:
    """The median seconds per call of each contender.

    In each round, each has a pause in which the others' threads stop spinning, one call to warm up,
    and then `repeat` timed calls.
    """
    times: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(rounds):
        for name, call in contenders.items():
            time.sleep(0.02)
            call()
            start = time.perf_counter()
            for _ in range(repeat):
                call()
            times[name].append((time.perf_counter() - start) / repeat)
    return {name: statistics.median(seconds) for name, seconds in times.items()}


def machine() -> str:
    """A line that says where figures were taken."""
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    names = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    cpu = names[0] if names else platform.processor()
    return f"{cpu}, {ts.get_num_threads()} threads, {ts.simd_level()}"


def heading(title: str, *columns: str) -> None:
    """Starts a Markdown table."""
    print(f"\n{title}\n")
    row(columns)
    row(["---"] * len(columns))


def row(cells: Iterable[object]) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def ms(seconds: float) -> str:
    return f"{seconds * 1e3:.{0 if seconds >= 0.1 else 1 if seconds >= 0.01 else 2}f}"
