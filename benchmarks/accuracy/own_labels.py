"""Own labels: Banking77 with ten rows a class, and five stars on Amazon-20.

Times are processor time, from texts to a saved domain with its held-out scores. Stars are scored
on 300 rows of each domain by the mean absolute error, and SetFit's cases need the `peers` extra.
`revealed` is the attack of `benchmarks.privacy.exports` on a lender's rows, by log probability.
"""

import csv
import tempfile
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from benchmarks.accuracy.clients import NEW_STORE, cascade, learn
from benchmarks.harness import Run, arguments
from benchmarks.privacy.exports import auc, evidence
from l2pg import Store
from l2pg.data.corpus import anchor_sample
from l2pg.data.labels import LabelSet
from l2pg.data.own_labels import in_order, ratings_of
from l2pg.encoders import PRESETS, EncoderSpec, topic_encoder
from l2pg.learning import changes
from l2pg.learning.kinds import OwnLabels
from l2pg.learning.lesson import Lesson, encode_lesson
from l2pg.learning.snapshot import DEFAULT_METHOD, Snapshot
from l2pg.learning.task import draw_rows
from l2pg.models.metrics import Scores
from l2pg.store import disk
from l2pg.store.starter import starter_folder

#: SetFit is slow, and runs on the first three.
DOMAINS = (
    "Dumbbell",
    "Flashlight",
    "RiceCooker",
    "CableModem",
    "Headphone",
    "Magazine_Subscriptions",
)
DEVELOPMENT = ("AlarmClock", "Bag", "Gloves", "Jewelry", "Keyboard", "Sandal")
SCORED = 300  # Rows of each of them.
DRAWS = 2
STARS = LabelSet(tuple("12345"), (1, 2, 3, 4, 5), ("1", "2"), ("4", "5"))


class Rows(NamedTuple):
    texts: list[str]
    labels: list[str]

    def take(self, rows: Any) -> "Rows":
        return Rows([self.texts[i] for i in rows], [self.labels[i] for i in rows])


def read(path: Path, column: str) -> Rows:
    with path.open(encoding="utf-8", newline="") as file:
        found = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    return Rows([row["text"] for row in found], [row[column] for row in found])


def summary(guesses: list[Any], rows: Rows) -> dict[str, float]:
    names = in_order([*rows.labels, *guesses])
    places = np.array([[names.index(name) for name in each] for each in (guesses, rows.labels)])
    scores = Scores.of(LabelSet(names, ratings_of(names)), np.eye(len(names))[places[0]], places[1])
    error = {"error": scores.mean_absolute_error} if scores.mean_absolute_error else {}
    return {"accuracy": 100 * scores.accuracy, **error}


def new_store(rows: Rows, test: Rows) -> dict[str, float]:
    """All that `learn` does, the held-out scores included."""
    with tempfile.TemporaryDirectory() as folder:
        store = Store.create(Path(folder, "store"))
        began = time.process_time()
        store.learn("new", *rows, own_labels=True, any_language=True)
        seconds = time.process_time() - began
        guesses = [each.label for each in store.predict(test.texts, "new", any_language=True)]
    return summary(guesses, test) | {"seconds": seconds}


def setfit(spec: EncoderSpec, steps: int, rows: Rows, test: Rows) -> dict[str, Any]:
    """Its defaults, but for a cap on the steps and on the tokens in training. Also a tuned head."""
    import torch
    from datasets import Dataset
    from setfit import SetFitModel, Trainer, TrainingArguments
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import GridSearchCV, KFold

    torch.set_num_threads(1)
    model = SetFitModel.from_pretrained(spec.model, device="cpu")
    model.model_body.max_seq_length = 96
    texts, began = [spec.prefix + text for text in rows.texts], time.process_time()
    with tempfile.TemporaryDirectory() as folder:
        arguments = TrainingArguments(folder, save_strategy="no", report_to="none", max_steps=steps)
        data = Dataset.from_dict({"text": texts, "label": rows.labels})
        with torch.autocast("cpu", torch.bfloat16, cache_enabled=False):
            trainer = Trainer(model=model, args=arguments, train_dataset=data)
            trainer.train_embeddings(texts, rows.labels, args=arguments)
    model.model_body.max_seq_length = spec.window
    model.fit(texts, rows.labels, num_epochs=1)
    seconds = time.process_time() - began
    vectors = model.encode([spec.prefix + text for text in test.texts], batch_size=8)
    search = GridSearchCV(
        LogisticRegression(max_iter=500),
        {"C": [1, 10, 100, 1000]},
        cv=KFold(4, shuffle=True, random_state=0),
    )
    heads = {"default": model.model_head, "tuned": search.fit(model.encode(texts), rows.labels)}
    scores = {name: summary(head.predict(vectors).tolist(), test) for name, head in heads.items()}
    return {"seconds": seconds, "steps": steps, **scores}


def star_rows(folder: Path, domain: str, labels: int, draw: int) -> tuple[Rows, Rows]:
    rows = read(folder / f"{domain}.tsv", "rating")
    order = np.random.default_rng(0).permutation(len(rows.texts))
    pool = rows.take(order[SCORED:])
    return pool.take(draw_rows(np.array(pool.labels), draw)[:labels]), rows.take(order[:SCORED])


@cache
def star_lesson(folder: Path, name: str, labels: int, draw: int, spec: EncoderSpec) -> Lesson:
    """With no labels, it has the scored rows."""
    rows = star_rows(folder, name, labels, draw)[not labels]
    return encode_lesson(name, *rows, [spec], label_set=STARS, kind=OwnLabels()).lesson


def stars(folder: Path, names: Sequence[str], labels: int) -> dict[str, dict[str, list[float]]]:
    """Each domain in a new store, after the others have given as many labels, and once one left."""
    found: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    [spec] = NEW_STORE.encoders
    tests = {name: star_lesson(folder, name, 0, 0, spec) for name in names}
    for draw in range(DRAWS):
        lessons = {name: star_lesson(folder, name, labels, draw, spec) for name in names}
        first = {name: learn(NEW_STORE, each).domains[name] for name, each in lessons.items()}
        for name, each in lessons.items():
            lender, everyone = names[names.index(name) - 1], replace(NEW_STORE, domains=first)
            stores = {
                "a new store": everyone,
                "one lender": learn(NEW_STORE.with_domain(lender, first[lender]), each),
                "five lenders": learn(everyone.without(name), each),
            }
            stores["one forgotten"] = changes.forget(stores["five lenders"], lender)
            for case, store in stores.items():
                found[case][name].append(error(store, tests[name]))
            rows = lessons[lender].join(tests[lender])
            for case in ("one lender", "five lenders"):
                gains = evidence(cascade(stores[case], name), rows) - evidence(
                    cascade(everyone, name), rows
                )
                found[f"revealed, {case}"][name].append(auc(*np.split(gains[0], [labels])))
    return found


def rebuilt(folder: Path, names: Sequence[str]) -> dict[str, float]:
    """On e5, where 30 labels borrow their view of sentiment from the starter and from a client."""
    spec, errors = PRESETS["e5"], defaultdict(list)
    start = disk.load(starter_folder(DEFAULT_METHOD, spec))
    start = learn(start, encode_lesson("client", *anchor_sample(), [spec]).lesson)
    for name, draw in product(names, range(DRAWS)):
        learned, test = (
            learn(start, star_lesson(folder, name, 30, draw, spec)),
            star_lesson(folder, name, 0, 0, spec),
        )
        errors["as learned"].append(error(learned, test))
        errors["rebuilt"].append(error(changes.forget(learned, "client"), test))
    return {case: float(np.mean(values)) for case, values in errors.items()}


def error(store: Snapshot, test: Lesson) -> float:
    return test.scores(cascade(store, test.name)).mean_absolute_error or 0


def ten_a_class(train: Rows, draw: int) -> Rows:
    order = np.random.default_rng(draw).permutation(len(train.labels))
    labels = np.array(train.labels)[order]
    return train.take(np.concatenate([order[labels == name][:10] for name in np.unique(labels)]))


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--development", action="store_true", help="Score other domains' stars.")
    parser.add_argument("--setfit", action="store_true", help="Measure SetFit, and not l2pg.")
    run = Run(parser)
    amazon, names = run.data / "amazon20", DEVELOPMENT if run.given.development else DOMAINS
    train, test = (
        read(run.data / f"topics/banking77.{each}.tsv", "label") for each in ("train", "test")
    )
    if run.given.setfit:
        e5 = PRESETS["e5"]
        run.measure(
            "banking77, SetFit", setfit, topic_encoder(e5), 500, ten_a_class(train, 0), test
        )
        for labels, name in product((30, 100), DOMAINS[:3]):
            rows = star_rows(amazon, name, labels, 0)
            run.measure(f"stars, SetFit, {name}, {labels} labels", setfit, e5, 35, *rows)
    else:
        for draw in range(0 if run.given.development else DRAWS):
            run.measure(f"banking77, draw {draw}", new_store, ten_a_class(train, draw), test)
        for labels in (30, 100):
            run.measure(f"stars, {labels} labels", stars, amazon, names, labels)
        run.measure("stars on e5, rebuilt", rebuilt, amazon, names[:3])
