"""A domain that an older install learned, scored by that install and by this one.

    python benchmarks/old_stores.py OTHER_PYTHON WORK BENCHMARK_FOLDER:DOMAIN ...

The domain learns all its training rows. Figures are percentages of its test rows.
"""

import argparse
import json
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from measure import classes, print_result, write_csv
from processes import Install, Model

from l2pg.bench.data import load_folder


def compare(other: Install, folder: Path, domain: str, scratch: Path) -> dict[str, float]:
    data, store, answers = load_folder(folder)[domain], scratch / "store", {}
    assert data.test
    source = write_csv(scratch / "train.csv", data.train.texts, classes(data.train))
    other.run("learn", source, "--domain", domain, "--store", store)
    for name, install in (("other", other), ("this", Install.this())):
        with install.worker() as worker:
            model = Model("L2PG", str(store), {"domain": domain})
            answers[name] = np.array(worker.predict(model, data.test.texts)[0])
    truth = classes(data.test)
    return {
        "format": json.loads((store / "store.json").read_text())["format"],
        "rows": len(truth),
        **{f"accuracy, {name}": 100 * np.mean(found == truth) for name, found in answers.items()},
        "unchanged": 100 * np.mean(answers["other"] == answers["this"]),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other_python", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("domains", nargs="+", metavar="FOLDER:DOMAIN")
    given, results = parser.parse_args(), {}
    other = Install.other(given.other_python, given.work)
    for folder, _, domain in (each.rpartition(":") for each in given.domains):
        with TemporaryDirectory() as scratch:
            found = compare(other, Path(folder), domain, Path(scratch))
        results[f"{Path(folder).name}: {domain}"] = found
    print_result(results)
