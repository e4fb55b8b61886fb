"""Dask tasks whose arguments, results and errors stay out of Dask's keys and logs.

Dask logs a failed task's arguments and exception, and the bytes of any task that it cannot
unpickle. So all data travels sealed in a `BytesIO`, whose repr says nothing and which unpickles
anywhere, and an exception comes back as a result.
"""

import io
import pickle
import traceback
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from typing import Any

import cloudpickle
import distributed

from l2pg.errors import L2PGError


class ClusterError(L2PGError):
    """A Dask cluster cannot be reached, or cannot do the work."""


class Tasks:
    """Calls of `function(shared, item)` through one client. Close it afterwards."""

    def __init__(self, client: Any, function: Callable[[Any, Any], Any], shared: object) -> None:
        self._client, self._name, self._numbers = client, f"l2pg-{uuid.uuid4().hex}", count()
        # A plugin reaches every worker, later ones too. Scattered data could die with a worker,
        # and tasks that depended on it would crowd onto the worker that held it.
        plugin, self._call = _worker_side(self._name, _seal((function, shared)))
        with explained():
            client.register_plugin(plugin, self._name)

    def close(self) -> None:
        if self._client.status == "running":
            with suppress(ClusterError), explained():  # A failure here must cost no results.
                self._client.unregister_worker_plugin(self._name)

    def submit(self, item: object) -> Any:
        sealed, key = _seal(item), (self._name, next(self._numbers))
        with explained():
            return self._client.submit(self._call, sealed, key=key)

    def result(self, future: Any) -> Any:
        """Wait for a call, and return or raise what it did."""
        with explained():
            sealed = future.result()
        value, error = pickle.loads(sealed.getvalue())
        if isinstance(error, ImportError):
            raise ClusterError(f"A worker lacks a package ({error}). Install l2pg on every worker.")
        if error is not None:
            raise error
        return value

    def threads(self) -> int:
        with explained():
            return sum(self._client.nthreads().values())


@contextmanager
def explained() -> Iterator[None]:
    """For calls into Dask. Our own errors travel as results, so any here is the cluster's."""
    try:
        yield
    except Exception as error:  # Dask's errors share no base class.
        cause = str(error).strip().partition("\n")[0]
        raise ClusterError(
            f"The Dask cluster failed ({type(error).__name__}: {cause}). Check that the scheduler "
            "is running and that the workers have enough memory. Then run this again."
        ) from error


def _seal(value: object) -> io.BytesIO:
    return io.BytesIO(cloudpickle.dumps(value))


def _worker_side(name: str, shared: io.BytesIO) -> tuple[object, object]:
    """Nested code is pickled whole, so it loads even where l2pg is missing. It must use none."""

    class Shared(distributed.WorkerPlugin):
        def __init__(self, sealed: io.BytesIO) -> None:
            self.sealed, self.content = sealed, None

        def unsealed(self) -> Any:
            self.content = self.content or pickle.loads(self.sealed.getvalue())
            return self.content

    def call(item: io.BytesIO) -> io.BytesIO:
        outcome: tuple[object, Exception | None]
        try:
            worker: Any = distributed.get_worker()
            function, argument = worker.plugins[name].unsealed()
            outcome = function(argument, pickle.loads(item.getvalue())), None
        except Exception as error:
            where = "".join(traceback.format_tb(error.__traceback__))
            error.add_note(f"On a Dask worker:\n{where}")
            outcome = None, error
        return io.BytesIO(cloudpickle.dumps(outcome))

    return Shared(shared), call
