"""Own labels beside learning alone and SetFit: 77 intents, and five stars.

    python -m benchmarks.accuracy.own_labels TOPICS AMAZON20 WORK

It needs the `peers` extra. Every method gets the same seeded rows, on one thread, and its time is
processor time, from texts to a fitted model. Finished cases are kept in WORK, so a run resumes.
"""

import argparse
import csv
import json
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from benchmarks.harness import print_result
from l2pg import Store
from l2pg.data.own_labels import in_order
from l2pg.data.tones import label_set_of
from l2pg.encoders import PRESETS, EncoderSpec, topic_encoder
from l2pg.learning.assessment.held_out import cascade_alone
from l2pg.learning.learner import learn_lesson
from l2pg.learning.lesson import Lesson, encode_lesson
from l2pg.learning.merge import Merge
from l2pg.learning.task import draw_rows
from l2pg.models.metrics import Scores
from l2pg.store import disk

#: Settings were chosen on six other domains. SetFit is slow, and runs on the first three.
DOMAINS = (
    "Dumbbell",
    "Flashlight",
    "RiceCooker",
    "CableModem",
    "Headphone",
    "Magazine_Subscriptions",
)
SCORED = 300  # Rows of each of them.
DRAWS = 2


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
    scores = Scores.of(label_set_of(names), np.eye(len(names))[places[0]], places[1])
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


def revealed(export: Any, reference: Any, learned: Lesson, unseen: Lesson) -> float:
    """The attack of privacy.py on a lender's rows, as the area under its curve."""

    def gains(rows: Lesson) -> Any:
        chances = np.array([rows.answers(each).probabilities for each in (export, reference)])
        logs = np.log(np.maximum(chances[:, np.arange(len(rows)), rows.labels], 1e-9))
        return logs[0] - logs[1]

    return float((np.sign(gains(learned)[:, None] - gains(unseen)).mean() + 1) / 2)


def stars(folder: Path) -> dict[str, Any]:
    """Each domain alone, in a new store, and after the other five have given as many labels."""
    start, merge = disk.load(Store.starter().path), Merge()

    def lesson(name: str, rows: Rows) -> Lesson:
        return encode_lesson(
            name, *rows, start.encoders, label_set=label_set_of("12345"), kind="labels"
        ).lesson

    tests = {name: lesson(name, star_rows(folder, name, 0, 0)[1]) for name in DOMAINS}
    errors: dict[str, Any] = {}
    for labels, draw in ((labels, draw) for labels in (30, 100) for draw in range(DRAWS)):
        lessons = {name: lesson(name, star_rows(folder, name, labels, draw)[0]) for name in DOMAINS}
        first = {name: learn_lesson(merge, start, each) for name, each in lessons.items()}
        for name, each in lessons.items():
            past = start
            for other in sorted(set(DOMAINS) - {name}):
                past = past.with_domain(other, first[other].domains[other])
            later = learn_lesson(merge, past, each)
            cascades = {
                "alone": cascade_alone(merge, first[name], each),
                "new store": start.cascade(first[name].domains[name]),
                "five lenders": start.cascade(later.domains[name]),
            }
            for case, cascade in cascades.items():
                found = errors.setdefault(str(labels), {}).setdefault(case, {}).setdefault(name, [])
                assert cascade
                found.append(tests[name].scores(cascade).mean_absolute_error)
            lender = DOMAINS[DOMAINS.index(name) - 1]
            lone = learn_lesson(
                merge, start.with_domain(lender, first[lender].domains[lender]), each
            )
            for case, known in {"revealed, one lender": lone, "revealed, five": later}.items():
                export = start.cascade(known.domains[name])
                found = errors[str(labels)].setdefault(case, {}).setdefault(name, [])
                found.append(
                    revealed(export, cascades["new store"], lessons[lender], tests[lender])
                )
    return errors


def cases(topics: Path, amazon: Path) -> dict[str, Callable[[], Any]]:
    train, test = (read(topics / f"banking77.{part}.tsv", "label") for part in ("train", "test"))

    def ten_a_class(draw: int) -> Rows:
        order = np.random.default_rng(draw).permutation(len(train.labels))
        labels = np.array(train.labels)[order]
        return train.take(
            np.concatenate([order[labels == name][:10] for name in np.unique(labels)])
        )

    default = PRESETS["default"]
    found: dict[str, Callable[[], Any]] = {
        "banking77 setfit 0": partial(setfit, topic_encoder(default), 500, ten_a_class(0), test)
    }
    for labels in (30, 100):
        for name in DOMAINS[:3]:
            found[f"stars setfit {name} {labels}"] = partial(
                setfit, default, 35, *star_rows(amazon, name, labels, 0)
            )
    found |= {f"banking77 l2pg {i}": partial(new_store, ten_a_class(i), test) for i in range(DRAWS)}
    return found | {"stars l2pg": partial(stars, amazon)}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for argument in ("topics", "amazon20", "work"):
        parser.add_argument(argument, type=Path)
    parser.add_argument("--only", default="", help="Run only the cases whose names hold this.")
    given = parser.parse_args()
    given.work.mkdir(exist_ok=True)
    result = {}
    for case, run in cases(given.topics, given.amazon20).items():
        path = given.work / f"{case}.json"
        if not path.exists() and given.only in case:
            path.write_text(json.dumps(run()))
        if path.exists():
            result[case] = json.loads(path.read_text())
    print_result(result)
