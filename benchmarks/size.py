"""Large files: `predict` at 20,000 and 200,000 short rows, and `learn` on 50,000 reviews.

python benchmarks/size.py predict|learn MIX16_FOLDER
"""

import argparse
import itertools
import resource
import tempfile
from pathlib import Path
from typing import Any

from measure import L2PG, print_result, run_process, write_csv

from l2pg import Store
from l2pg.bench.data import load_folder
from l2pg.data.labels import SENTIMENT


def predict(data: Path, scratch: Path) -> dict[str, Any]:
    """Rows are distinct runs of five words. Time is the processor's, which other work spares."""
    words = [w for d in load_folder(data).values() for t in d.train.texts for w in t.split()]
    texts = list(dict.fromkeys(" ".join(words[i : i + 5]) for i in range(0, len(words), 5)))
    store, runs = Store.starter().path, {}
    for count in (20_000, 200_000):
        path = write_csv(scratch / "in.csv", texts[: 200_000 : 200_000 // count])
        output, before = scratch / f"out-{count}.csv", _processor_seconds()
        _, peak = run_process([*L2PG, "predict", path, "--store", store, "-o", output])
        runs[count] = {"processor_seconds": _processor_seconds() - before, "peak_megabytes": peak}
    return {"rows": runs, "ratio": {k: runs[200_000][k] / runs[20_000][k] for k in runs[20_000]}}


def learn(data: Path, scratch: Path) -> dict[str, Any]:
    """Mix-16's training reviews, numbered and repeated up to 50,000."""
    tables = [domain.train for domain in load_folder(data).values()]
    rows = itertools.cycle(pair for t in tables for pair in zip(t.texts, t.labels, strict=True))
    numbered = [
        (f"{text} #{i}", SENTIMENT[label])
        for i, (text, label) in zip(range(50_000), rows, strict=False)
    ]
    texts, labels = zip(*numbered, strict=True)
    path, store = write_csv(scratch / "in.csv", texts, labels), Store(scratch / "store")
    _, peak = run_process([*L2PG, "learn", path, "--domain", "large", "--store", store.path])
    domain = store.domains()[-1]
    return {
        "rows_used": sum(domain.labels.values()),
        "peak_megabytes": peak,
        "processor_seconds": _processor_seconds(),
        "store_megabytes": sum(f.stat().st_size for f in store.path.rglob("*")) / 1024**2,
    }


def _processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["predict", "learn"])
    parser.add_argument("mix16", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        print_result(
            {"predict": predict, "learn": learn}[arguments.part](arguments.mix16, Path(folder))
        )
