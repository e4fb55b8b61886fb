"""l2pg on the rows that `sentiment.py` gives the peers, by amount of labels.

    python -m benchmarks.peers.ours DATA

It runs in a new store, and in one that has learned the seven other domains of Sentences-10.
"""

import shutil
from functools import cache
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.data import classes
from benchmarks.harness import Run, arguments
from benchmarks.peers.models import L2PG
from benchmarks.peers.sentiment import AMOUNTS, DOMAINS, case_name, with_labels
from l2pg import Store
from l2pg.bench.data import load_folder

NEW, EXPERIENCED = "l2pg, new store", "l2pg, after seven clients"


def main() -> None:
    run = Run(arguments(__doc__))
    domains = load_folder(run.data / "sentences10")

    @cache
    def past(store: str) -> Path:
        folder = Store.create(Path(scratch, store)).path
        for name in sorted(domains.keys() - DOMAINS) if store == EXPERIENCED else []:
            Store(folder).learn(name, domains[name].train.texts, classes(domains[name].train))
        return folder

    def scores(store: str, name: str, count: int | None) -> dict[str, float]:
        folder = shutil.copytree(past(store), Path(scratch, case_name(store, name, count)))
        return with_labels(L2PG(None) if count == 0 else L2PG(), domains[name], count, folder)

    with TemporaryDirectory() as scratch:
        for case in product((NEW, EXPERIENCED), DOMAINS, (0, *AMOUNTS)):
            run.measure(case_name(*case), scores, *case)


if __name__ == "__main__":
    main()
