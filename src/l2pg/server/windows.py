"""One queue of windows for all requests, which take turns and share batches."""

import threading
from collections import defaultdict, deque
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeAlias

import numpy as np

from l2pg.arrays import Array
from l2pg.encoders import Encoder
from l2pg.encoders.batching import Read, batch_size


class AbandonedError(Exception):
    """Nobody is waiting for the answer any more."""


class _Job:
    """One request's windows for one stage. `waiting` holds their positions, by length."""

    def __init__(
        self,
        encoder: Encoder,
        windows: Sequence[Array],
        read: Read[Any],
        abandoned: threading.Event,
    ) -> None:
        self.encoder, self.windows, self.read, self.abandoned = encoder, windows, read, abandoned
        self.results: dict[int, Any] = {}
        self.future = Future[list[Any]]()
        self.waiting = defaultdict[int, list[int]](list)
        for position, window in enumerate(windows):
            self.waiting[len(window)].append(position)

    def take(self, length: int, count: int) -> list[int]:
        positions = self.waiting.pop(length, [])
        if rest := positions[count:]:
            self.waiting[length] = rest
        return positions[:count]

    def keep(self, positions: Sequence[int], results: Sequence[Any]) -> None:
        self.results.update(zip(positions, results, strict=True))
        if len(self.results) == len(self.windows) and not self.future.done():
            self.future.set_result([self.results[i] for i in range(len(self.windows))])

    def fail(self, error: Exception) -> None:
        self.waiting.clear()
        if not self.future.done():
            self.future.set_exception(error)


_Batch: TypeAlias = list[tuple[_Job, list[int]]]


class WindowQueue:
    """A free worker starts at once on what is there, so a lone request waits for no other.

    Only equally long windows share a batch, and so no result depends on its neighbours.
    """

    def __init__(self, workers: int) -> None:
        self._pool = ThreadPoolExecutor(workers, "l2pg-encode")
        self._lock = threading.Lock()  # Guards the jobs and the count of idle workers.
        self._jobs = deque[_Job]()
        self._idle = workers

    def submit(
        self,
        encoder: Encoder,
        windows: Sequence[Array],
        read: Read[Any],
        abandoned: threading.Event,
    ) -> Future[list[Any]]:
        """What `read` keeps of each window. None is started once `abandoned` is set."""
        job = _Job(encoder, windows, read, abandoned)
        job.keep([], [])  # A job of no windows is already done.
        with self._lock:
            self._jobs.append(job)
            for _ in range(min(self._idle, len(windows))):
                self._pool.submit(self._work)
                self._idle -= 1
        return job.future

    def _work(self) -> None:
        while batch := self._next_batch():
            try:
                self._run(batch)
            except Exception as error:
                with self._lock:
                    for job, _ in batch:
                        job.fail(error)

    def _next_batch(self) -> _Batch:
        """The job whose turn it is chooses the length, and the others fill what room is left."""
        with self._lock:
            for job in self._jobs:
                if job.abandoned.is_set():
                    job.fail(AbandonedError())
            self._jobs = deque(job for job in self._jobs if job.waiting)
            if not self._jobs:
                self._idle += 1
                return []
            encoder, length = self._jobs[0].encoder, max(self._jobs[0].waiting)
            batch, room = [], batch_size(length)
            for job in self._jobs:
                if room and job.encoder is encoder and (positions := job.take(length, room)):
                    batch.append((job, positions))
                    room -= len(positions)
            self._jobs.rotate(-1)
            return batch

    def _run(self, batch: _Batch) -> None:
        ids = np.stack([job.windows[i] for job, positions in batch for i in positions])
        features = batch[0][0].encoder.run(ids)
        for job, positions in batch:
            own, features = features[: len(positions)], features[len(positions) :]
            results = job.read(list(own), positions)
            with self._lock:
                job.keep(positions, results)
