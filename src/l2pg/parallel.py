"""Spread single-threaded calls over the cores."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from l2pg.errors import InputError

T = TypeVar("T")
R = TypeVar("R")


def thread_count() -> int:
    """`L2PG_THREADS`, or else the cores that this process may use."""
    if chosen := os.environ.get("L2PG_THREADS"):
        if not chosen.isdecimal() or int(chosen) < 1:
            raise InputError(f"L2PG_THREADS must be a whole number from 1 up, not '{chosen}'.")
        return int(chosen)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def map_threads(
    function: Callable[[T], R], items: Sequence[T], threads: int | None = None
) -> Iterator[R]:
    """Results in order. Work not yet started is dropped if the caller stops early."""
    threads = min(threads or thread_count(), len(items))
    if threads <= 1:
        yield from map(function, items)
        return
    pool = ThreadPoolExecutor(threads)
    try:
        yield from pool.map(function, items)
    finally:
        pool.shutdown(cancel_futures=True)
