"""Long loops report here. The library is silent; the command line shows bars."""

import contextlib
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from typing import Any, TypeVar

T = TypeVar("T")
Tracker = Callable[[Iterable[Any], str, int | None], Iterable[Any]]

_tracker: ContextVar[Tracker | None] = ContextVar("tracker", default=None)


def track(items: Iterable[T], description: str, total: int | None) -> Iterable[T]:
    tracker = _tracker.get()
    return tracker(items, description, total) if tracker else items


@contextlib.contextmanager
def tracking(tracker: Tracker | None) -> Iterator[None]:
    token = _tracker.set(tracker)
    try:
        yield
    finally:
        _tracker.reset(token)
