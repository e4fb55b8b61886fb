"""Dask tasks whose arguments, results and errors stay out of Dask's keys and logs.

Dask logs a failed task's arguments and exception, and the bytes of any task that it cannot
unpickle. So all data travels sealed in a `BytesIO`, whose repr says nothing and which unpickles
anywhere, and an exception comes back as a result.
"""

import copy
import io
import pickle
import traceback
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from typing import Any

import cloudpickle
import dask.config

from l2pg.errors import L2PGError


class ClusterError(L2PGError):
    """A Dask cluster cannot be reached, or cannot do the work."""


class Tasks:
    """Calls of `function(shared, item)` through one client."""

    def __init__(self, client: Any, function: Callable[[Any, Any], Any], shared: object) -> None:
        self._client, self._call = client, _portable_call()
        name = f"l2pg-{uuid.uuid4().hex}"
        # Keys of one group, which the scheduler spreads out instead of keeping near `shared`.
        self._keys = ((name, number) for number in count())
        # A task, unlike scattered data, is made again if every worker that holds it dies.
        sealed = _seal((function, shared))
        large = dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"})
        with large, explained():
            self._shared = client.submit(copy.copy, sealed, key=f"shared-{name}")

    def submit(self, item: object) -> Any:
        sealed = _seal(item)
        with explained():
            return self._client.submit(self._call, self._shared, sealed, key=next(self._keys))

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


def _portable_call() -> Callable[[io.BytesIO, io.BytesIO], io.BytesIO]:
    """A nested function is pickled whole, so it loads where l2pg is missing. It must use none."""

    def call(shared: io.BytesIO, item: io.BytesIO) -> io.BytesIO:
        try:
            function, argument = pickle.loads(shared.getvalue())
            outcome = function(argument, pickle.loads(item.getvalue())), None
        except Exception as error:
            where = "".join(traceback.format_tb(error.__traceback__))
            error.add_note(f"On a Dask worker:\n{where}")
            outcome = None, error
        return io.BytesIO(cloudpickle.dumps(outcome))

    return call
