"""Work that no request waits for."""

import logging
import threading
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextvars import copy_context
from typing import Any

from l2pg.errors import L2PGError
from l2pg.progress import tracking

_log = logging.getLogger("l2pg.server")


class _StoppedError(Exception):
    pass


class Worker:
    """One thread at a time, whose long loops end when it is closed.

    `activity` says what it is doing, and `share` how far its longest loop has come. `fault` is a
    sentence for the user, which names options as the worker's maker would write them.
    """

    def __init__(self) -> None:
        self.activity, self.fault, self.stopped = "", "", False
        self.share: float | None = None
        self._context, self._news, self._tracked = copy_context(), threading.Event(), False
        self._thread: threading.Thread | None = None
        self._starting = threading.Lock()

    @property
    def started(self) -> bool:
        return self._thread is not None

    @property
    def running(self) -> bool:
        return bool(self._thread and self._thread.is_alive())

    def start(self, activity: str, work: Callable[[], None]) -> None:
        """This does nothing while earlier work runs."""
        with self._starting:
            if not (self.running or self.stopped):
                self.activity, self.fault = activity, ""
                run = self._context.copy().run
                self._thread = threading.Thread(target=run, args=[self._run, work], daemon=True)
                self._thread.start()

    def repeat(self, step: Callable[[], bool]) -> None:
        """Take steps until closed. After one that found nothing to do, rest until `wake`."""
        while not self.stopped:
            self._news.clear()
            if not (step() or self.stopped):
                self.activity = ""
                self._news.wait()

    def wake(self) -> None:
        self._news.set()

    def wait(self, seconds: float | None) -> bool:
        """Whether the work ends within that time."""
        if self._thread:
            self._thread.join(seconds)
        return not self.running

    def close(self) -> None:
        self.stopped = True
        self.wake()
        self.wait(15)  # A download cannot be interrupted.

    def _run(self, work: Callable[[], None]) -> None:
        try:
            with tracking(self._track):
                work()
        except _StoppedError:
            pass
        except (L2PGError, OSError) as error:
            self.fault = str(error)
        except Exception as error:  # Its message might quote a review, so only its place is logged.
            stack = "".join(traceback.format_tb(error.__traceback__))
            _log.error("The workbench failed with %s:\n%s", type(error).__name__, stack)
            self.fault = "Something failed inside l2pg. The terminal says where."
        self.activity = ""

    def _track(self, items: Iterable[Any], description: str, total: int | None) -> Iterator[Any]:
        outermost, self._tracked = not self._tracked, True
        try:
            for done, item in enumerate(items):
                if self.stopped:
                    raise _StoppedError
                if outermost and total:
                    self.share = done / total
                yield item
        finally:
            if outermost:
                self.share, self._tracked = None, False
