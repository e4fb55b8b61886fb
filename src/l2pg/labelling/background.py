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


class Background:
    """Threads whose long loops end when it stops. They name options as its maker would."""

    def __init__(self) -> None:
        self.stopped = False
        self._context = copy_context()
        self._threads: list[threading.Thread] = []

    def start(self, work: Callable[[], None], failed: Callable[[str], None]) -> threading.Thread:
        """`failed` gets a sentence for the user."""
        thread = threading.Thread(
            target=self._context.copy().run, args=[self._run, work, failed], daemon=True
        )
        self._threads = [*filter(threading.Thread.is_alive, self._threads), thread]
        thread.start()
        return thread

    def stop(self) -> None:
        self.stopped = True

    def join(self) -> None:
        for thread in self._threads:
            thread.join(15)  # A download cannot be interrupted.

    def _run(self, work: Callable[[], None], failed: Callable[[str], None]) -> None:
        try:
            with tracking(self._track):
                work()
        except _StoppedError:
            pass
        except (L2PGError, OSError) as error:
            failed(str(error))
        except Exception as error:  # Its message might quote a review, so only its place is logged.
            stack = "".join(traceback.format_tb(error.__traceback__))
            _log.error("The workbench failed with %s:\n%s", type(error).__name__, stack)
            failed("Something failed inside l2pg. The terminal says where.")

    def _track(self, items: Iterable[Any], description: str, total: int | None) -> Iterator[Any]:
        for item in items:
            if self.stopped:
                raise _StoppedError
            yield item
