"""Speed, as ratios measured in one run. Run it on an idle machine.

    python benchmarks/speed.py predict|profile|learn|step|agreement|start|domains MIX16_FOLDER

`predict` needs the `peers` extra.
"""

import argparse
import dataclasses
import os
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any
from unittest import mock

import numpy as np
from l2pg.evaluation.metrics import class_probabilities
from l2pg.sample import starter_rows
from l2pg.store.encoding import encode_task
from measure import L2PG, print_result, run_process, seconds, test_texts, write_csv

from l2pg import Predictor, Store
from l2pg.arrays import Array
from l2pg.batch.scoring import Job, predict_file
from l2pg.bench.data import load_folder
from l2pg.data.labels import SENTIMENT
from l2pg.encoders import PRESETS, load_encoder
from l2pg.encoders.frozen import FrozenEncoder
from l2pg.methods import Memory, Task
from l2pg.store import disk
from l2pg.tables import as_labelled

Result = dict[str, Any]
DOMAIN = "electronics"  # Its reviews are of about the median length.


def predict(data: Path, _: Path) -> Result:
    """1,000 reviews, beside sentence-transformers running all of e5-small-v2 in fp32."""
    from sentence_transformers import SentenceTransformer

    texts, predictor = test_texts(data, 1000), Store.starter().predictor()
    model = SentenceTransformer(PRESETS["default"].model, device="cpu")
    prompts = sorted((f"query: {text}" for text in texts), key=len)
    # Runs of neighbours by length pad as they would in the whole job.
    trial = [*prompts[150:182], *prompts[480:512], *prompts[820:852]]
    model.encode(trial[:4])
    predictor.predict(texts[:4])
    tried = {n: seconds(partial(model.encode, trial, batch_size=n)) for n in (1, 4, 8, 32)}
    best = min(tried, key=tried.__getitem__)
    ours = seconds(lambda: predictor.predict(texts))
    theirs = seconds(lambda: model.encode(prompts, batch_size=best))
    return {
        "trials": tried,
        "batch_size": best,
        "l2pg": ours,
        "theirs": theirs,
        "ratio": theirs / ours,
    }


def profile(data: Path, scratch: Path) -> Result:
    """Two cores beside one, and the share of a file's scoring that is not the encoder's."""
    predictor, result = Store.starter().predictor(), {}
    for kind, texts in (("reviews", test_texts(data, 150)), ("short", starter_rows(2).texts)):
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
    """On one thread, from reading the file to writing it. The tokenizer counts as encoder."""
    inside, encode = [], FrozenEncoder.encode

    def timed(encoder: FrozenEncoder, text: str) -> Array:
        began = time.perf_counter()
        vectors = encode(encoder, text)
        inside.append(time.perf_counter() - began)
        return vectors

    with (
        mock.patch.object(FrozenEncoder, "encode", timed),
        mock.patch.dict(os.environ, L2PG_THREADS="1"),
    ):
        whole = seconds(partial(predict_file, Job(predictor), path, path.with_name("out.csv")))
    return 1 - sum(inside) / whole


def learn(data: Path, scratch: Path) -> Result:
    """1,400 reviews: learning beside encoding, and then the whole command."""
    from l2pg.methods.merge import Merge

    train = load_folder(data)[DOMAIN].train
    rows = as_labelled(train.texts[:1400], [SENTIMENT[label] for label in train.labels[:1400]])
    starter, tasks = disk.load(Store.starter().path), []
    Merge().learn(starter.memory, encode_task("warm", starter_rows(100), starter.encoder, "cpu")[0])
    encoding = seconds(lambda: tasks.append(encode_task(DOMAIN, rows, starter.encoder, "cpu")[0]))
    training = seconds(lambda: Merge().learn(starter.memory, tasks[0]))
    path = write_csv(scratch / "train.csv", rows.texts, rows.labels)
    whole, peak = run_process([*L2PG, "learn", path, "--domain", DOMAIN, "--store", scratch / "s"])
    return {
        "encoding": encoding,
        "training": training,
        "ratio": (encoding + training) / encoding,
        "whole_command": whole,
        "whole_command_ratio": whole / encoding,
        "peak_megabytes": peak,
    }


def step(data: Path, _: Path) -> Result:
    """One thread, `scratch`: our step beside padded `Conv1d` with dense Adam, on equal batches."""
    import torch
    from torch import nn

    from l2pg.network.cnn import Network, random_cnn, random_head
    from l2pg.network.inputs import grow_vocabulary
    from l2pg.network.training import Schedule, Step, Trainer

    torch.set_num_threads(1)
    ours, plain = [], []
    for rows in (domain.train for domain in load_folder(data).values()):
        task = Task("", list(map(load_encoder(PRESETS["scratch"]).encode, rows.texts)), rows.labels)
        start = random_cnn(300, 0) | random_head(0) | grow_vocabulary({}, task.features, 0)
        trainer = Trainer(Network(start, task.features, 0), task.labels, task.counts, Schedule())
        table, head = nn.Embedding(len(start["table"]) + 1, 300, 0), nn.Linear(300, 3)
        layers = nn.ModuleList(nn.Conv1d(300, 100, width) for width in (3, 4, 5))
        fast = torch.optim.Adam(trainer.parameters(), fused=True)
        dense = torch.optim.Adam(nn.ModuleList([table, head, layers]).parameters())
        for number, batch in enumerate(
            np.random.default_rng(0).permutation(len(task))[:150].reshape(3, 50)
        ):
            began = time.perf_counter()
            trainer.take_step(batch, Step(number, 3), fast)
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


def agreement(data: Path, _: Path) -> Result:
    """Not a timing: the int8 encoder beside the float one that a GPU runs, under one classifier."""
    from l2pg.encoders.cuda import TorchRuntime

    predictor, texts = Store.starter().predictor(), test_texts(data, 100)
    int8, exact = FrozenEncoder(predictor.encoder), FrozenEncoder(predictor.encoder)
    exact._run = TorchRuntime(predictor.encoder, "cpu")
    a, b = (
        class_probabilities(predictor.classifier, list(map(each.encode, texts)))
        for each in (int8, exact)
    )
    gaps = np.abs(a - b).max(axis=1)
    return {
        "mean_gap": gaps.mean(),
        "largest_gap": gaps.max(),
        "same_label": (a.argmax(axis=1) == b.argmax(axis=1)).mean(),
    }


def start(_: Path, __: Path) -> Result:
    """A whole `predict` process on one line, beside importing the libraries under it."""
    imports = [sys.executable, "-c", "import onnxruntime, tokenizers, numpy"]
    command = [*L2PG, "predict", "-", "--store", Store.starter().path]
    with mock.patch.dict(os.environ, ORT_DISABLE_TELEMETRY="1"):
        pairs = [
            (run_process(imports)[0], run_process(command, "It works well.\n")[0])
            for _ in range(11)
        ]
    floor, ours = map(median, zip(*pairs, strict=True))
    return {"imports": floor, "predict": ours, "ratio": ours / floor}


def domains(_: Path, scratch: Path) -> Result:
    """Whole commands in a store of 200 domains, beside one of 10. `learn` gets 30 labels."""
    rows, times = starter_rows(43), {}
    path = write_csv(scratch / "few.csv", rows.texts[:30], rows.labels[:30])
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
    from l2pg.methods.merge import Merge

    contents = disk.load(Store.starter().path)
    starter, memory = contents.memory.domains["starter"], Memory(state=contents.memory.state)
    for number in range(count):
        arrays = {name: array + np.float32(1e-7 * number) for name, array in starter.kept.items()}
        domain = dataclasses.replace(
            starter, classifier=arrays, kept=arrays, borrowed_from=tuple(memory.domains)
        )
        memory = memory.with_domain(str(number), domain)
    with disk.writing(folder):
        disk.save(folder, dataclasses.replace(contents, memory=Merge().finish(memory)))
    return folder


PARTS: dict[str, Callable[[Path, Path], Result]] = {
    part.__name__: part for part in (predict, profile, learn, step, agreement, start, domains)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=PARTS)
    parser.add_argument("mix16", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        print_result(PARTS[arguments.part](arguments.mix16, Path(folder)))
