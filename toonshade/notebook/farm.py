"""Draws a run of frames, here or on an executor."""

from __future__ import annotations

import pickle
from collections.abc import Generator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from itertools import islice
from typing import Any

from toonshade.core.errors import brief
from toonshade.notebook.stage import Subject, draw
from toonshade.values.image import Image

Frames = Generator[tuple[int, Image], None, None]

_BATCH_FRAMES = 8
_BATCH_BYTES = 16 << 20
_BYTES_UNDER_WAY = 256 << 20
_MOST_BATCHES_UNDER_WAY = 64


class Job:
    """All that a worker needs. `shots` has each frame's own options, such as its camera."""

    def __init__(
        self,
        subject: Subject,
        look: Any,
        options: Mapping[str, Any],
        shots: Sequence[Mapping[str, Any]],
    ) -> None:
        self.subject, self.look, self.options, self.shots = subject, look, options, shots
        self._pickled = b""

    def frame(self, index: int) -> Image:
        return draw(self.subject, self.look, **{**self.options, **self.shots[index]})

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickled once, however many batches carry it."""
        if not self._pickled:
            self._pickled = pickle.dumps((self.subject, self.look, self.options, self.shots))
        return _unpickled, (self._pickled,)


def _unpickled(data: bytes) -> Job:
    return Job(*pickle.loads(data))


def _draw_batch(job: Job, indices: range) -> list[tuple[int, Image]]:
    return [(index, job.frame(index)) for index in indices]


def frames_of(job: Job, executor: Any, frame_bytes: int) -> Frames:
    """Each frame with its number, in any order."""
    if executor is None:
        return ((index, job.frame(index)) for index in range(len(job.shots)))
    if not hasattr(executor, "submit"):
        raise TypeError(f"executor must be a concurrent.futures executor, not {brief(executor)}")
    count = len(job.shots)
    size = max(1, min(_BATCH_FRAMES, _BATCH_BYTES // frame_bytes, count // 2))
    batches = [range(start, min(start + size, count)) for start in range(0, count, size)]
    limit = max(2, min(_MOST_BATCHES_UNDER_WAY, _BYTES_UNDER_WAY // (size * frame_bytes)))
    if hasattr(executor, "get_executor"):  # a Dask client, whose workers can keep the job
        sent = executor.scatter(job, broadcast=True, hash=False)
        return _gather(executor.get_executor(pure=False), sent, batches, limit)
    return _gather(executor, job, batches, limit)


def _gather(executor: Any, job: Any, batches: list[range], limit: int) -> Frames:
    """No more than `limit` batches are asked for and not yet handed on."""
    waiting = iter(batches)
    running: set[Future[Any]] = set()
    try:
        while True:
            for batch in islice(waiting, limit - len(running)):
                running.add(executor.submit(_draw_batch, job, batch))
            if not running:
                return
            done = wait(running, return_when=FIRST_COMPLETED).done.pop()
            running.remove(done)
            yield from done.result()
    finally:
        for future in running:
            future.cancel()
