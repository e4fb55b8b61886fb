"""Spread single-threaded calls over the cores."""

import math
import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from contextvars import copy_context
from functools import cache
from itertools import chain, islice
from pathlib import Path
from typing import TypeVar

from threadpoolctl import ThreadpoolController

from l2pg.errors import InputError

T = TypeVar("T")
R = TypeVar("R")

_CALLS_PER_THREAD = 8  # Ahead of the consumer. Enough that one slow call leaves no thread idle.
_CGROUP = Path("/sys/fs/cgroup")
_QUOTA_FILES = (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"])  # Versions 2, 1.


def thread_count() -> int:
    """`L2PG_THREADS`, or else the cores that this process may use, within its container's quota."""
    if chosen := os.environ.get("L2PG_THREADS"):
        if not chosen.isdecimal() or int(chosen) < 1:
            raise InputError(f"L2PG_THREADS must be a whole number from 1 up, not '{chosen}'.")
        return int(chosen)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min([cores or 1, *_quotas()])


def _quotas() -> Iterator[int]:
    """joblib reads the same files, but importing it would add a tenth of a second to each run."""
    for names in _QUOTA_FILES:
        with suppress(OSError, ValueError):  # No such cgroup, or a quota of "max".
            quota, period = map(int, " ".join((_CGROUP / n).read_text() for n in names).split())
            if quota > 0:
                yield math.ceil(quota / period)


def map_threads(
    function: Callable[[T], R], items: Iterable[T], threads: int | None = None
) -> Iterator[R]:
    """Results in order, from calls that see the caller's context variables.

    Only a few items are taken ahead of the consumer, and those not yet started are dropped if it
    stops early.
    """
    threads, rest = threads or thread_count(), iter(items)
    first = list(islice(rest, min(threads, 2)))
    if len(first) < 2:
        yield from map(function, chain(first, rest))
        return
    pool, waiting = ThreadPoolExecutor(threads), deque[Future[R]]()
    try:
        for item in chain(first, rest):
            waiting.append(pool.submit(copy_context().run, function, item))
            if len(waiting) >= threads * _CALLS_PER_THREAD:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


class _Blas:
    """A threaded BLAS could sum in another order, and would fight our threads for the cores.

    The limit is one for the whole process, so the last caller to leave lifts it.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._callers = 0
        self._limit = ExitStack()

    @contextmanager
    def single_threaded(self) -> Iterator[None]:
        with self._lock:
            if not self._callers:
                self._limit.enter_context(_controller().limit(limits=1, user_api="blas"))
            self._callers += 1
        try:
            yield
        finally:
            with self._lock:
                self._callers -= 1
                if not self._callers:
                    self._limit.close()


single_threaded_blas = _Blas().single_threaded
_controller = cache(ThreadpoolController)
