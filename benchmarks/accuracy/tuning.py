"""Compare settings of `l2pg-merge` without the test rows.

    python -m benchmarks.accuracy.tuning FOLDER CACHE '' gates=false distil=false
        --labels 30,all,add

A trial names what it changes, as for `l2pg bench`; an empty one changes nothing. Each domain
borrows from all the others, as the default settings trained them, and a quarter of its training
rows is scored. `add` gives 30 more rows to a domain of 100, and `complaints` 30 negative ones.
The loss shows smaller differences than accuracy can.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.accuracy.domains import Pool, load_pool, mean_scores, score
from benchmarks.harness import print_result
from l2pg.arrays import Tensors
from l2pg.bench.methods import build_entrant
from l2pg.data.labels import NEGATIVE, SENTIMENT
from l2pg.encoders import resolve
from l2pg.learning.cnn.average import masked_average
from l2pg.learning.merge import Merge
from l2pg.learning.snapshot import DEFAULT_METHOD, Fit
from l2pg.learning.task import Task, draw_rows


def learn(merge: Merge, past: Tensors, rows: Task, labels: str, anchors: Task) -> Tensors:
    """A classifier from the first of these shuffled rows."""
    if labels not in ("add", "complaints"):
        chosen = rows if labels == "all" else rows.take(np.arange(int(labels)))
        return merge.transfer(past, chosen) if len(chosen) else past
    first, later = map(rows.take, np.split(np.arange(len(rows)), [100]))
    wanted = (later.labels == SENTIMENT.index(NEGATIVE)) | (labels == "add")
    added = replace(later.take(np.flatnonzero(wanted)[:30]), anchors=anchors)
    return merge.add(Fit(first.counts, Merge().transfer(past, first)), added).classifier


def run(
    pool: Pool, trials: dict[str, Merge], amounts: list[str], draws: int
) -> Iterator[tuple[str, str, dict[str, float]]]:
    lenders = {name: pool.lender(task) for name, task in pool.tasks.items()}
    for name, task in pool.tasks.items():
        kept, held = map(task.take, task.split(1 / 4, 0))
        others = [lender for other, lender in lenders.items() if other != name]
        past = masked_average(others, np.array(task.counts) > 0, SENTIMENT, Merge().settings)
        for labels in amounts:
            for draw in range(1 if labels in ("0", "all") else draws):
                rows = kept.take(draw_rows(kept.labels, draw))
                for trial, merge in trials.items():
                    yield trial, labels, score(learn(merge, past, rows, labels, pool.anchors), held)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("cache", type=Path)
    parser.add_argument("trials", nargs="+")
    parser.add_argument("--labels", default="0,30,100,all")
    parser.add_argument("--draws", type=int, default=2)
    parser.add_argument("--encoder", default="default")
    parser.add_argument("--layers", type=int)
    given = parser.parse_intermixed_args()
    encoder = resolve(given.encoder)
    encoder = replace(encoder, layers=given.layers or encoder.layers)
    entrants = {
        trial: build_entrant(f"{DEFAULT_METHOD}:{trial}".rstrip(":")) for trial in given.trials
    }
    merges = {trial: each for trial, each in entrants.items() if isinstance(each, Merge)}
    found: dict[str, dict[str, list[dict[str, float]]]] = {
        each: defaultdict(list) for each in merges
    }
    pool = load_pool(given.folder, encoder, given.cache)
    for trial, labels, scores in run(pool, dict(merges), given.labels.split(","), given.draws):
        found[trial][labels].append(scores)
    print_result(
        {
            trial or "default": {labels: mean_scores(each) for labels, each in by_labels.items()}
            for trial, by_labels in found.items()
        }
    )
