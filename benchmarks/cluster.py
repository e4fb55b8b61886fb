"""Time two single-threaded Dask workers beside one two-threaded process, on the same file.

    python benchmarks/cluster.py FILE [--store DIR] [--domain NAME] [--repeats 3]

Both are warm. Each timing covers reading, scoring and writing, and the cluster's also covers
connecting and sending the predictor.
"""

import argparse
import os
import statistics
import tempfile
import time
from pathlib import Path

from distributed import Client
from measure import print_result

from l2pg import Predictor, Store
from l2pg.batch.local_cluster import local_cluster
from l2pg.batch.scoring import Job, predict_file

CORES = 2


def warm_up(predictor: Predictor) -> None:
    predictor.predict(["This loads the encoder, and it is not timed."])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("file", type=Path)
    parser.add_argument("--store", help="Default: the built-in starter.")
    parser.add_argument("--domain")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()

    os.environ["L2PG_THREADS"] = str(CORES)
    store = Store(arguments.store) if arguments.store else Store.starter()
    job = Job(store.predictor(arguments.domain))
    warm_up(job.predictor)
    seconds: dict[str, list[float]] = {"process": [], "cluster": []}
    with local_cluster(CORES) as address, tempfile.TemporaryDirectory() as folder:
        with Client(address) as client:  # type: ignore[no-untyped-call]
            client.run(warm_up, job.predictor)
        # They take turns, so that a drift in the machine's speed falls on both.
        for repeat in range(arguments.repeats):
            outputs = {case: Path(folder, f"{case}-{repeat}.csv") for case in seconds}
            for case, scheduler in (("process", None), ("cluster", address)):
                start = time.perf_counter()
                rows = predict_file(job, arguments.file, outputs[case], scheduler=scheduler).rows
                seconds[case].append(time.perf_counter() - start)
        identical = outputs["process"].read_bytes() == outputs["cluster"].read_bytes()

    rates = {case: rows / statistics.median(times) for case, times in seconds.items()}
    result = {
        "rows": rows,
        "stages": [stage.name for stage in job.predictor.cascade.stages],
        "seconds": {case: [round(each, 2) for each in times] for case, times in seconds.items()},
        "rows_per_second": {case: round(rate, 1) for case, rate in rates.items()},
        "ratio": round(rates["cluster"] / rates["process"], 3),
        "identical": identical,
    }
    print_result(result)


if __name__ == "__main__":
    main()
