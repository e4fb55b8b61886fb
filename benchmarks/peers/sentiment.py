"""Other libraries' accuracy on sentiment. Development rows choose their settings.

    python -m benchmarks.peers.sentiment DATA

With all labels, on Mix-16 and Sentences-10: they also choose between one model for all domains and
one for each. The choice then learns all the training rows, and is scored on the test rows.

By amount of labels, on three domains of Sentences-10: every peer gets the same rows, in one draw.
The `tuning` cases rank the settings that fastText and TF-IDF have there.
"""

from dataclasses import asdict
from functools import cache
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import joblib
import numpy as np
from sklearn.metrics import accuracy_score, f1_score

from benchmarks.data import classes, development_split, pooled
from benchmarks.harness import Run, arguments
from benchmarks.peers.exports import export_int8, export_static
from benchmarks.peers.models import FastText, Int8, Model2Vec, Pipeline, SetFit, Tfidf, prompts
from l2pg.arrays import Array
from l2pg.bench.data import DomainData, Rows, load_folder
from l2pg.learning.task import draw_rows

BENCHMARKS = ("mix16", "sentences10")
INT8 = "sentence-transformers, int8"
DOMAINS = ("laptop", "restaurant", "electronics")
AMOUNTS = (30, 100, None)
GRIDS: dict[str, list[Any]] = {
    "fastText": [
        FastText(epochs, rate, *grams)
        for epochs, rate in product((10, 50, 200), (0.2, 1.0))
        for grams in ((2, 0), (1, 5), (2, 5))  # With single words alone, it can stop on a NaN.
    ],
    "TF-IDF": [
        Tfidf(*each) for each in product((1, 3, 10, 30), (False, True), (1, 2), (False, True))
    ],
}
_SHARD = 800  # Texts: the most encoding that a kill can lose.

#: For each domain, the rows to learn from and the rows to score.
Splits = list[tuple[Rows, Rows]]

_vectors: dict[str, Array] = {}


class Remembering(Int8):
    """Takes its vectors from `_vectors`, so that each text is encoded once."""

    def encode(self, texts: list[str]) -> Array:
        return np.array([_vectors[text] for text in texts])


@cache
def exported(peer: str, data: Path, work: Path) -> str:
    """The folder of a peer's encoder. Fifty training texts of each benchmark calibrate int8."""
    folder = work / "peers" / ("int8" if peer == INT8 else "static")
    if not folder.exists():
        draft, texts = folder.with_suffix(".draft"), []
        for name in BENCHMARKS:
            rows = pooled(development_split(each)[0] for each in load_folder(data / name).values())
            texts += rows.take(np.random.default_rng(0).permutation(len(rows.texts))[550:600]).texts
        export_int8(draft, prompts(texts)) if peer == INT8 else export_static(draft)
        draft.rename(folder)
    return str(folder)


def candidates(peer: str, long: bool, data: Path, work: Path) -> list[tuple[Any, bool]]:
    """Settings, each with whether the domains are pooled. `long` texts are whole reviews."""
    grid: list[Any]
    if peer == "model2vec":  # One domain gives few steps an epoch, so it takes larger ones.
        static = exported(peer, data, work)
        return [(Model2Vec(static), True), (Model2Vec(static, 3e-3, 128), False)]
    if peer == INT8:
        grid = [Remembering(exported(peer, data, work), c) for c in (0.1, 0.3, 1, 3, 10, 30, 100)]
    elif peer == "TF-IDF":  # Runs of characters serve sentences, and reviews may need word pairs.
        grid = (
            [Tfidf(3), *(Tfidf(c, False, 2, False) for c in (3, 30))]
            if long
            else [*map(Tfidf, (1, 3, 30))]
        )
    else:
        grid = [FastText(epochs, 1.0, 2, 0) if long else FastText(epochs) for epochs in (10, 25)]
    return [(settings, pooling) for settings in grid for pooling in (True, False)]


def scores(
    peer: Any, train: Rows | None, tests: list[Rows], folder: Path
) -> list[dict[str, float]]:
    """A text that gets no answer counts as an error, and not as a class of its own."""
    if train:
        peer.learn(train.texts, classes(train), folder)
    predict = peer.load(folder)
    return [
        {
            "accuracy": 100 * accuracy_score(truth, guesses),
            "macro_f1": 100 * f1_score(truth, guesses, labels=[*set(truth)], average="macro"),
        }
        for truth, guesses in ((classes(rows), predict(rows.texts)) for rows in tests)
    ]


def accuracy(peer: Any, pooling: bool, splits: Splits) -> float:
    found = []
    for group in [splits] if pooling else [[split] for split in splits]:
        train = pooled(rows for rows, _ in group)
        train = train.take(np.random.default_rng(0).permutation(len(train.labels)))
        with TemporaryDirectory() as folder:
            found += scores(peer, train, [rows for _, rows in group], Path(folder))
    return float(np.mean([each["accuracy"] for each in found]))


def encode_all(domains: list[DomainData], peer: Int8, work: Path) -> None:
    encode = joblib.Memory(work / "peers", verbose=0).cache(Int8.encode)
    texts = pooled(rows for data in domains for rows in (data.train, data.test) if rows).texts
    texts = list(dict.fromkeys(texts))
    for shard in (texts[start : start + _SHARD] for start in range(0, len(texts), _SHARD)):
        _vectors.update(zip(shard, encode(peer, shard), strict=True))


def with_all_labels(peer: str, name: str, data: Path, work: Path) -> dict[str, Any]:
    domains = list(load_folder(data / name).values())
    if peer == INT8:
        encode_all(domains, Int8(exported(peer, data, work)), work)
    held = list(map(development_split, domains))
    tried = {each: accuracy(*each, held) for each in candidates(peer, name == "mix16", data, work)}
    chosen = max(tried, key=tried.__getitem__)
    return {
        "accuracy": accuracy(*chosen, [(each.train, each.test) for each in domains if each.test]),
        "chosen": describe(*chosen),
        "development": {describe(*each): found for each, found in tried.items()},
    }


def describe(peer: Any, pooling: bool) -> str:
    settings = [f"{key}={value}" for key, value in asdict(peer).items() if key != "export"]
    return ", ".join(["pooled" if pooling else "each domain", *settings])


def with_labels(peer: Any, domain: DomainData, count: int | None, folder: Path) -> dict[str, float]:
    """After the first `count` rows of a seeded order. `None` is all of them."""
    assert domain.test
    rows = domain.train.take(draw_rows(domain.train.labels, 0)[:count])
    return scores(peer, rows if rows.texts else None, [domain.test], folder)[0]


def tuned(grid: list[Any], domains: list[Rows]) -> dict[str, float]:
    """Each setting's mean accuracy on a quarter of the training rows, the best first."""
    splits = []
    for rows, count in product(domains, AMOUNTS):
        order = draw_rows(rows.labels, 1)
        cut = len(order) * 3 // 4
        splits.append((rows.take(order[:cut][:count]), rows.take(order[cut:])))
    found = {str(peer): accuracy(peer, False, splits) for peer in grid}
    return dict(sorted(found.items(), key=lambda item: -item[1]))


def case_name(peer: str, domain: str, count: int | None) -> str:
    return f"{peer}, {domain}, {'all' if count is None else count} labels"


def main() -> None:
    run = Run(arguments(__doc__))
    for peer, name in product(("TF-IDF", "fastText", "model2vec", INT8), BENCHMARKS):
        run.measure(case_name(peer, name, None), with_all_labels, peer, name, run.data, run.work)
    domains = load_folder(run.data / "sentences10")
    for peer, grid in GRIDS.items():
        run.measure(f"{peer}, tuning", tuned, grid, [domains[name].train for name in DOMAINS])
    peers = {"SetFit": SetFit(), "fastText": FastText(), "TF-IDF": Tfidf(), "Pipeline": Pipeline()}
    for (peer, model), name in product(peers.items(), DOMAINS):
        for count in [0] if peer == "Pipeline" else AMOUNTS:
            if peer != "SetFit" or count == 30 or name == DOMAINS[0]:  # Minutes for each run.
                with TemporaryDirectory() as folder:
                    given = (model, domains[name], count, Path(folder))
                    run.measure(case_name(peer, name, count), with_labels, *given)


if __name__ == "__main__":
    main()
