"""A Dask cluster on this machine, which only this process can use and which writes no data."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import dask.config
import distributed

from l2pg.errors import require_extra

_LOOPBACK = "127.0.0.1"
_SETTINGS = {
    # Dask opens HTTP ports even without a dashboard. With no routes they serve nothing.
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    "distributed.worker.profile.enabled": False,
    # Without Dask's malloc setting, under which each text's arrays would be mapped afresh.
    "distributed.nanny.pre-spawn-environ": dict.fromkeys(
        ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"), 1
    ),
}


@contextmanager
def local_cluster(workers: int) -> Iterator[str]:
    """Start single-threaded worker processes, and give their scheduler's address.

    Every connection needs a certificate that is made for this cluster. While the cluster runs,
    the Dask clients of this process hold it.
    """
    require_extra("dask", "cryptography")
    start: Any = distributed.LocalCluster
    security = distributed.Security.temporary()  # type: ignore[no-untyped-call]
    credentials = {
        "distributed.comm.tls.ca-file": security.tls_ca_file,
        "distributed.comm.tls.client.cert": security.tls_client_cert,
        "distributed.comm.tls.client.key": security.tls_client_key,
    }
    with (
        dask.config.set(_SETTINGS | credentials),
        start(
            n_workers=workers,
            threads_per_worker=1,
            processes=True,
            env={"L2PG_THREADS": "1"},
            host=_LOOPBACK,
            protocol="tls://",
            security=security,
            dashboard_address=None,
            # Left to itself, the scheduler would still listen for HTTP on every interface.
            scheduler_kwargs={"dashboard_address": f"{_LOOPBACK}:0"},
            memory_limit=0,  # With no limit, a worker never spills to disk.
            silence_logs=logging.ERROR,
        ) as cluster,
    ):
        yield cluster.scheduler_address
