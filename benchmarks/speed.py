"""Where the time goes, as ratios measured in one run. Run it on an idle machine.

    python benchmarks/speed.py profile|step|domains MIX16_FOLDER

`step` needs the `research` extra.
"""

import argparse
import os
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any
from unittest import mock

import numpy as np
from measure import L2PG, print_result, run_process, seconds, test_texts, write_csv

from l2pg import Predictor, Store
from l2pg.arrays import Array
from l2pg.batch.scoring import Job, predict_file
from l2pg.bench.data import load_folder
from l2pg.bench.features import encode
from l2pg.data.corpus import anchor_sample
from l2pg.data.labels import SENTIMENT
from l2pg.encoders import SCRATCH
from l2pg.encoders.frozen import FrozenEncoder
from l2pg.learning.merge import Merge
from l2pg.learning.snapshot import STARTER
from l2pg.learning.task import Task
from l2pg.models.cnn import random_body, random_head
from l2pg.store import disk

Result = dict[str, Any]


def profile(data: Path, scratch: Path) -> Result:
    """Two cores beside one, and the share of a file's scoring that is not the encoder's."""
    predictor, result = Store.starter().predictor(), {}
    for kind, texts in (("reviews", test_texts(data, 150)), ("short", anchor_sample().texts)):
        predictor.predict(texts[:20])
        pairs = [
            [seconds(partial(predictor.predict, texts, threads=n)) for n in (1, 2)]
            for _ in range(3)
        ]
        result[kind] = {
            "texts_per_second": len(texts) / median(two for _, two in pairs),
            "two_cores_ratio": median(one / two for one, two in pairs),
            "share_outside_encoder": _outside_encoder(
                predictor, write_csv(scratch / "in.csv", texts)
            ),
        }
    return result


def _outside_encoder(predictor: Predictor, path: Path) -> float:
    """On one thread, from reading the file to writing it. The tokenizer counts as outside."""
    inside, run = [], FrozenEncoder.run

    def timed(encoder: FrozenEncoder, ids: Array) -> Array:
        began = time.perf_counter()
        vectors = run(encoder, ids)
        inside.append(time.perf_counter() - began)
        return vectors

    with (
        mock.patch.object(FrozenEncoder, "run", timed),
        mock.patch.dict(os.environ, L2PG_THREADS="1"),
    ):
        whole = seconds(partial(predict_file, Job(predictor), path, path.with_name("out.csv")))
    return 1 - sum(inside) / whole


def step(data: Path, _: Path) -> Result:
    """One thread, `scratch`: our step beside padded `Conv1d` with dense Adam, on equal batches."""
    import torch
    from torch import nn

    from l2pg.network.cnn import Network
    from l2pg.network.inputs import grow_vocabulary
    from l2pg.network.training import Schedule, Step, Trainer

    torch.set_num_threads(1)
    ours, plain = [], []
    for rows in (domain.train for domain in load_folder(data).values()):
        task = Task("", encode(rows.texts, SCRATCH, None, "cpu"), rows.labels)
        start = random_body(300, 0) | random_head(len(SENTIMENT), 0)
        start |= grow_vocabulary({}, task.features, 0)
        trainer = Trainer(Network(start, task.features, 0), task.labels, task.counts, Schedule())
        table, head = nn.Embedding(len(start["table"]) + 1, 300, 0), nn.Linear(300, 3)
        layers = nn.ModuleList(nn.Conv1d(300, 100, width) for width in (3, 4, 5))
        fast = torch.optim.Adam(trainer.parameters(), fused=True)
        dense = torch.optim.Adam(nn.ModuleList([table, head, layers]).parameters())
        for number, batch in enumerate(
            np.random.default_rng(0).permutation(len(task))[:150].reshape(3, 50)
        ):
            began = time.perf_counter()
            trainer.take_step(trainer.network.inputs.batch(batch), Step(number, 3), fast)
            middle = time.perf_counter()
            ids = [torch.tensor(trainer.network.inputs.texts[row]) for row in batch]
            vectors = table(nn.utils.rnn.pad_sequence(ids, batch_first=True)).transpose(1, 2)
            pooled = torch.cat([layer(vectors).relu().max(dim=2).values for layer in layers], dim=1)
            dense.zero_grad()
            loss = nn.functional.cross_entropy(
                head(nn.functional.dropout(pooled)), trainer.labels[batch]
            )
            torch.autograd.backward(loss)
            dense.step()
            if number:  # The first step allocates.
                ours.append(middle - began)
                plain.append(time.perf_counter() - middle)
    return {
        "ours_ms": 1000 * np.mean(ours),
        "plain_ms": 1000 * np.mean(plain),
        "ratio": sum(plain) / sum(ours),
    }


def domains(_: Path, scratch: Path) -> Result:
    """Whole commands in a store of 200 domains, beside one of 10. `learn` gets 30 labels."""
    rows, times = anchor_sample(), {}
    path = write_csv(scratch / "few.csv", rows.texts[:240:8], rows.labels[:240:8])
    for count in (10, 200):
        store = _fill(scratch / str(count), count)
        learning = [*L2PG, "learn", path, "--store", store, "--domain"]
        predicting = [*L2PG, "predict", "-", "--store", store, "--domain", "7"]
        times[count] = {
            "learn": median(run_process([*learning, f"new{i}"])[0] for i in range(3)),
            "predict": median(run_process(predicting, "It works well.\n")[0] for _ in range(5)),
        }
    return {"seconds": times, "ratio": {key: times[200][key] / times[10][key] for key in times[10]}}


def _fill(folder: Path, count: int) -> Path:
    """Each domain is the starter, slightly disturbed: as costly as a real one to read and sum."""
    snapshot = disk.load(Store.starter().path)
    starter = snapshot.domains[STARTER]
    [(encoder, fit)] = starter.fits.items()
    for number in range(count):
        arrays = {key: array + np.float32(1e-7 * number) for key, array in fit.contribution.items()}
        fits = {encoder: replace(fit, classifier=arrays, contribution=arrays)}
        domain = replace(starter, fits=fits, public=False, borrowed_from=tuple(snapshot.domains))
        snapshot = snapshot.with_domain(str(number), domain)
    with disk.writing(folder):
        disk.save(folder, Merge().with_general(snapshot, encoder))
    return folder


PARTS: dict[str, Callable[[Path, Path], Result]] = {
    part.__name__: part for part in (profile, step, domains)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=PARTS)
    parser.add_argument("mix16", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        print_result(PARTS[arguments.part](arguments.mix16, Path(folder)))
