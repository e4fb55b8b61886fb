"""Run a function over many items on a Dask cluster. The address "local" starts one."""

import asyncio
import logging
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from importlib.metadata import PackageNotFoundError, version
from typing import Any, TypeVar

from l2pg.errors import InputError, option, require_extra
from l2pg.parallel import thread_count

require_extra("dask", "distributed")

import distributed  # noqa: E402
from distributed.comm.core import CommClosedError  # noqa: E402

from l2pg.batch.local_cluster import local_cluster  # noqa: E402
from l2pg.batch.tasks import ClusterError, Tasks, explained  # noqa: E402

S = TypeVar("S")
T = TypeVar("T")
R = TypeVar("R")
K = TypeVar("K")

CONNECT_SECONDS = 5
_TASKS_PER_THREAD = 4  # In flight. Enough that one slow task leaves no worker idle.


def map_on_cluster(
    address: str, function: Callable[[S, T], R], shared: S, items: Iterable[T]
) -> Generator[R, None, None]:
    """Yield `function(shared, item)` for each item, as they finish. `shared` is sent once."""
    with _connect(address) as client, closing(Tasks(client, function, shared)) as tasks:
        as_completed: Any = distributed.as_completed
        for future in as_completed([tasks.submit(item) for item in items], loop=client.loop):
            yield tasks.result(future)


def stream_through_cluster(
    address: str, function: Callable[[S, T], R], shared: S, pairs: Iterable[tuple[K, T]]
) -> Generator[tuple[K, R], None, None]:
    """Turn each `(kept, item)` into `(kept, function(shared, item))`, in order.

    `kept` stays in this process. Only a few pairs are read ahead for each worker thread.
    """
    with _connect(address) as client, closing(Tasks(client, function, shared)) as tasks:
        waiting: deque[tuple[K, Any]] = deque()

        def finished(leave: int) -> Iterator[tuple[K, R]]:
            while len(waiting) > leave:
                kept, future = waiting.popleft()
                yield kept, tasks.result(future)

        room, refusals = 1, list[InputError]()
        for number, (kept, item) in enumerate(_until_refused(pairs, refusals)):
            if number % room == 0:  # Workers come and go.
                room = _TASKS_PER_THREAD * max(tasks.threads(), 1)
            waiting.append((kept, tasks.submit(item)))
            yield from finished(leave=room)
        yield from finished(leave=0)
        if refusals:
            raise refusals[0]


def _until_refused(items: Iterable[T], refusals: list[InputError]) -> Iterator[T]:
    """Reading runs ahead, and a fault that it finds must not cost the results before it."""
    try:
        yield from items
    except InputError as error:
        refusals.append(error)


@contextmanager
def _connect(address: str) -> Iterator[Any]:
    with ExitStack() as stack:
        if address == "local":
            address = stack.enter_context(local_cluster(thread_count()))
        connect: Any = distributed.Client
        try:
            if not address.strip():  # Dask would start a cluster of its own, with a dashboard.
                raise ValueError("the address is empty")
            client = connect(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise ClusterError(
                f"Cannot reach a Dask scheduler at '{address}' ({error}). Give an address such as "
                "tcp://HOST:8786 and check that it is running, or use "
                f"{option('scheduler', 'local')}."
            ) from error
        for log in map(logging.getLogger, ("distributed.client", "distributed.batched")):
            log.addFilter(_not_disconnection)
            stack.callback(log.removeFilter, _not_disconnection)
        stack.enter_context(client)
        _check_workers(client)
        yield client


def _not_disconnection(record: logging.LogRecord) -> bool:
    """A client that has lost its scheduler logs tracebacks, which would bury our error."""
    return not (record.exc_info and record.exc_info[0] in (asyncio.CancelledError, CommClosedError))


def _check_workers(client: Any) -> None:
    ours = version("l2pg")
    with explained():
        versions = client.run(version, "l2pg", on_error="return")
    if not versions:
        logging.getLogger(__name__).warning("The cluster has no workers yet. Waiting for one.")
    for worker, theirs in versions.items():
        # Any other answer is from a worker that has just gone, which the job survives.
        if isinstance(theirs, str | PackageNotFoundError) and theirs != ours:
            raise ClusterError(
                f"The worker at {worker} does not have l2pg {ours}. Install that version on every "
                "worker."
            )
