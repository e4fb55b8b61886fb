"""SetFit and BERTopic on the five sets of `themes5`, for the themes of `names.json`.

    python -m benchmarks.peers.themes DATA

Both use all-MiniLM-L6-v2 on one thread. `dev` rows choose their settings, for each set apart, and
`test` rows are scored. Seconds are processor time, with the model loaded.

SetFit learns the first 30 or 100 rows of `pool`, in bfloat16, for one epoch or `STEPS` steps if
that is fewer. `dev` chooses its learning rate or a frozen body, its head, and one threshold. Beside
that stands a threshold for each theme, which in effect gives it all the `dev` labels too.

BERTopic finds sixteen topics in the rows that it is scored on. Each true theme takes the F1 of the
topic that matches it best, and a review has every topic that one of its documents has.
"""

import json
import time
from functools import cache
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
import torch
from sentence_transformers import SentenceTransformer
from sentencex import segment
from sklearn.cluster import KMeans
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier

from benchmarks.harness import Run, arguments
from l2pg.arrays import Array

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
SETS = ("fabsa", "nhs", "hotels", "courses", "food")
SETFIT_SETS = ("fabsa", "nhs")  # The shortest texts, which cost it least.
STEPS, TRAINING_TOKENS, DEVELOPMENT_ROWS, TOPICS = 120, 64, 600, 16
RATES = (0, 2e-5, 1e-4)  # A frozen body, SetFit's default, and one that suits few steps.
THRESHOLDS = np.arange(0.02, 0.9, 0.02)


class Coded(NamedTuple):
    texts: list[str]
    truth: Array  # Reviews by themes.


def coded(folder: Path, name: str, split: str, count: int | None = None) -> Coded:
    themes = json.loads((folder / "names.json").read_text())[name]
    with (folder / f"{name}.jsonl").open(encoding="utf-8") as file:
        rows = [row for row in map(json.loads, file) if row["split"] == split][:count]
    truth = np.array([[theme in row["themes"] for theme in themes] for row in rows])
    return Coded([row["text"] for row in rows], truth)


def f1(truth: Array, found: Array, axis: int | None = None) -> Any:
    """Micro-F1 in percent, or with `axis=0` each column's F1."""
    return 200 * (truth & found).sum(axis) / np.maximum(truth.sum(axis) + found.sum(axis), 1)


def scores(truth: Array, found: Array) -> dict[str, float]:
    return {"micro_f1": f1(truth, found), "macro_f1": f1(truth, found, 0).mean()}


def setfit_body(rows: Coded, rate: float) -> tuple[Any, int]:
    """The tuned encoder, and the steps that it took."""
    from datasets import Dataset
    from setfit import SetFitModel, Trainer, TrainingArguments

    model = SetFitModel(SentenceTransformer(ENCODER, device="cpu"), None, "one-vs-rest")
    if not rate:
        return model.model_body, 0
    labels, window = rows.truth.astype(int).tolist(), model.model_body.max_seq_length
    shared = np.triu(rows.truth @ rows.truth.T).sum()
    epoch = 2 * max(shared, len(labels) * (len(labels) + 1) // 2 - shared) // 16
    model.model_body.max_seq_length = TRAINING_TOKENS
    with TemporaryDirectory() as folder, torch.autocast("cpu", torch.bfloat16, cache_enabled=False):
        settings = TrainingArguments(
            folder,
            body_learning_rate=rate,
            max_steps=STEPS if epoch > STEPS else -1,
            save_strategy="no",
            report_to="none",
            show_progress_bar=False,
        )
        data = Dataset.from_dict({"text": rows.texts, "label": labels})
        trainer = Trainer(model=model, args=settings, train_dataset=data)
        trainer.train_embeddings(rows.texts, labels, args=settings)
    model.model_body.max_seq_length = window
    return model.model_body, trainer.st_trainer.state.global_step


def setfit_trial(rows: Coded, dev: Coded, test: Coded, rate: float) -> dict[str, Any]:
    began = time.process_time()
    body, steps = setfit_body(rows, rate)
    vectors = body.encode(rows.texts)
    spent = time.process_time() - began
    dev_vectors, trials = body.encode(dev.texts), []
    for c, weights in product((0.3, 1, 3, 10, 30, 100, 1000), (None, "balanced")):
        began = time.process_time()
        head = OneVsRestClassifier(LogisticRegression(C=c, class_weight=weights, max_iter=500))
        head.fit(vectors, rows.truth)
        fitting, chances = time.process_time() - began, head.predict_proba(dev_vectors)
        trials += [(f1(dev.truth, chances > cut), cut, head, fitting) for cut in THRESHOLDS]
    best, cut, head, fitting = max(trials, key=lambda trial: trial[0])
    chances = head.predict_proba(dev_vectors)
    cuts = THRESHOLDS[np.argmax([f1(dev.truth, chances > each, 0) for each in THRESHOLDS], axis=0)]
    chances = head.predict_proba(body.encode(test.texts))
    return {
        **scores(test.truth, chances > cut),
        "seconds": spent + fitting,
        "steps": steps,
        "head": f"C={head.estimator.C}, class_weight={head.estimator.class_weight}, over {cut:.2f}",
        "development_micro_f1": best,
        "a_threshold_for_each_theme": scores(test.truth, chances > cuts),
    }


def setfit(folder: Path, name: str, count: int) -> dict[str, Any]:
    parts = (("pool", count), ("dev", DEVELOPMENT_ROWS), ("test", None))
    rows, dev, test = (coded(folder, name, *part) for part in parts)
    tried = {rate: setfit_trial(rows, dev, test, rate) for rate in RATES}
    rate = max(tried, key=lambda each: tried[each]["development_micro_f1"])
    return {**tried[rate], "tried": tried}


class Reduced(NamedTuple):
    """BERTopic's default UMAP, run once for all the ways of clustering."""

    points: Array

    def fit(self, *_: object, **__: object) -> "Reduced":
        return self

    def transform(self, _: object) -> Array:
        return self.points


@cache
def encoder() -> Any:
    return SentenceTransformer(ENCODER, device="cpu")


def bertopic_trials(rows: Coded, unit: str) -> dict[str, float]:
    """The score of each way to cluster the whole reviews, or their sentences."""
    from bertopic import BERTopic
    from umap import UMAP

    parts = [list(segment("en", text)) if unit == "sentences" else [text] for text in rows.texts]
    documents = [document for part in parts for document in part]
    owners = np.repeat(np.arange(len(parts)), list(map(len, parts)))
    vectors = encoder().encode(documents)
    umap = UMAP(n_neighbors=15, n_components=5, min_dist=0.0, metric="cosine", random_state=0)
    reduced = Reduced(umap.fit_transform(vectors))

    def score(topics: list[int]) -> float:
        found = np.zeros((len(parts), TOPICS + 1), bool)  # The outliers' -1 is the last column.
        found[owners, topics] = True
        each = [f1(rows.truth, found[:, [topic]], 0) for topic in range(TOPICS)]
        return float(np.max(each, axis=0).mean())

    means = BERTopic(umap_model=reduced, hdbscan_model=KMeans(TOPICS, n_init=5, random_state=0))
    found = {"k-means": score(means.fit_transform(documents, vectors)[0])}
    for size in (5, 10):
        model = BERTopic(umap_model=reduced, min_topic_size=size, nr_topics=TOPICS + 1)
        topics = model.fit_transform(documents, vectors)[0]
        found[f"HDBSCAN {size}"] = score(topics)
        if -1 in topics:
            topics = model.reduce_outliers(
                documents, topics, strategy="embeddings", embeddings=vectors
            )
        found[f"HDBSCAN {size}, no outliers"] = score(topics)
    return {f"{unit}, {way}": value for way, value in found.items()}


def bertopic(folder: Path, name: str) -> dict[str, Any]:
    test = coded(folder, name, "test")
    dev = coded(folder, name, "dev", len(test.texts))
    tried = bertopic_trials(dev, "reviews") | bertopic_trials(dev, "sentences")
    chosen = max(tried, key=tried.__getitem__)
    found = bertopic_trials(test, chosen.split(",")[0])
    return {"best_f1": found[chosen], "chosen": chosen, "development": tried}


if __name__ == "__main__":
    run = Run(arguments(__doc__))
    torch.set_num_threads(1)
    for count, name in product((30, 100), SETFIT_SETS):
        run.measure(f"SetFit, {name}, {count}", setfit, run.data / "themes5", name, count)
    for name in SETS:
        run.measure(f"BERTopic, {name}", bertopic, run.data / "themes5", name)
