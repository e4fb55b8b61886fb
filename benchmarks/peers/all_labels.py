"""The peers' accuracy with all labels, and the models that `peer_speed.py` times.

    python -m benchmarks.peers.all_labels WORK MIX16_FOLDER SENTENCES10_FOLDER OUT_FOLDER [PEER ...]

It needs the `peers` extra, whose transformers is older than that of `dev`, so give it an
environment of its own. It times nothing, and goes on from what `WORK` holds. Development rows
choose a peer's settings, and between one model for all domains and one for each. The choice then
learns all the training rows. Its accuracy is the mean over the domains, on their test rows.
"""

import argparse
import json
from collections.abc import Callable, Iterable
from dataclasses import asdict
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import joblib
import numpy as np

from benchmarks.data import classes, development_split, pooled
from benchmarks.harness import Model
from benchmarks.peers.exports import export_int8, export_static
from benchmarks.peers.models import FastText, Int8, Model2Vec, Pipeline, SetFit, Tfidf, prompts
from l2pg.arrays import Array
from l2pg.bench.data import DomainData, Rows, load_folder
from l2pg.bench.runner import current_commit
from l2pg.learning.task import draw_rows

INT8 = "sentence-transformers, int8"
# These would take hours on every domain, so they are only timed.
UNSCORED = {"SetFit": SetFit(tuned=False), "Transformers pipeline": Pipeline()}
PEERS = ("TF-IDF", "fastText", "model2vec", INT8, *UNSCORED)
_SHARD = 800  # Texts: the most encoding that a kill can lose.

#: For each domain, the rows to learn from and the rows to score.
Splits = list[tuple[Rows, Rows]]

_vectors: dict[str, Array] = {}


class Remembering(Int8):
    """Takes its vectors from `_vectors`, so that each text is encoded once."""

    def encode(self, texts: list[str]) -> Array:
        return np.array([_vectors[text] for text in texts])


def candidates(peer: str, long: bool, work: Path) -> list[tuple[Any, bool]]:
    """Settings, each with whether the domains are pooled. `long` texts are whole reviews."""
    grid: list[Any]
    if peer == "model2vec":  # One domain gives few steps an epoch, so it takes larger ones.
        static = str(work / "static")
        return [(Model2Vec(static), True), (Model2Vec(static, 3e-3, 128), False)]
    if peer == INT8:
        grid = [Remembering(str(work / "int8"), c) for c in (0.1, 0.3, 1, 3, 10, 30, 100)]
    elif peer == "TF-IDF":  # Runs of characters serve sentences, and reviews may need word pairs.
        grid = (
            [Tfidf(3), *(Tfidf(c, False, 2, False) for c in (3, 30))]
            if long
            else [*map(Tfidf, (1, 3, 30))]
        )
    else:
        grid = [FastText(epochs, 1.0, 2, 0) if long else FastText(epochs) for epochs in (10, 25)]
    return [(settings, pooling) for settings in grid for pooling in (True, False)]


def export_once(folder: Path, export: Callable[[Path], None]) -> None:
    if not folder.exists():
        export(draft := folder.with_suffix(".draft"))
        draft.rename(folder)


def accuracy(peer: Any, pooling: bool, splits: Splits, folder: Path) -> float:
    """The last model that was learned stays in `folder`."""
    found = []
    for group in [splits] if pooling else [[split] for split in splits]:
        train = pooled(rows for rows, _ in group)
        train = train.take(np.random.default_rng(0).permutation(len(train.labels)))
        peer.learn(train.texts, classes(train), folder)
        predict = peer.load(folder)
        found += [np.mean(np.array(predict(rows.texts)) == classes(rows)) for _, rows in group]
    return 100 * float(np.mean(found))


def development_accuracy(peer: Any, pooling: bool, data: Path) -> float:
    splits = list(map(development_split, load_folder(data).values()))
    with TemporaryDirectory() as folder:
        return accuracy(peer, pooling, splits, Path(folder))


def calibration(benchmarks: Iterable[Path]) -> list[str]:
    """Fifty training texts of each benchmark, at random."""
    texts = []
    for folder in benchmarks:
        rows = pooled(development_split(data)[0] for data in load_folder(folder).values())
        texts += rows.take(np.random.default_rng(0).permutation(len(rows.labels))[550:600]).texts
    return prompts(texts)


def encode_all(domains: list[DomainData], work: Path) -> None:
    peer = Int8(str(work / "int8"))
    encode = joblib.Memory(work / "remembered", verbose=0).cache(Int8.encode)
    texts = pooled(rows for data in domains for rows in (data.train, data.test) if rows).texts
    texts = list(dict.fromkeys(texts))
    for shard in (texts[start : start + _SHARD] for start in range(0, len(texts), _SHARD)):
        _vectors.update(zip(shard, encode(peer, shard), strict=True))


def study(peer: str, data: Path, work: Path, folder: Path) -> dict[str, Any]:
    domains = list(load_folder(data).values())
    if peer in UNSCORED:
        chosen: Any = UNSCORED[peer]
        if hasattr(chosen, "learn"):
            rows = domains[0].train.take(draw_rows(domains[0].train.labels, 0)[:10])
            chosen.learn(rows.texts, classes(rows), folder)
        return {"model": Model(type(chosen).__name__, str(folder), asdict(chosen))}
    long = bool(np.mean(list(map(len, pooled(each.train for each in domains).texts))) > 300)
    if peer == INT8:
        encode_all(domains, work)
    score = joblib.Memory(work / "remembered", verbose=0).cache(development_accuracy)
    tried = {candidate: score(*candidate, data) for candidate in candidates(peer, long, work)}
    chosen, pooling = max(tried, key=tried.__getitem__)
    splits = [(each.train, each.test) for each in domains if each.test]
    kind = Int8 if peer == INT8 else type(chosen)
    return {
        "accuracy": round(accuracy(chosen, pooling, splits, folder), 2),
        "chosen": describe(chosen, pooling),
        "development": {describe(*each): round(found, 2) for each, found in tried.items()},
        "commit": current_commit(),
        "model": Model(kind.__name__, str(folder), asdict(chosen)),
    }


def describe(peer: Any, pooling: bool) -> str:
    settings = [f"{key}={value}" for key, value in asdict(peer).items() if key != "export"]
    return ", ".join(["pooled" if pooling else "each domain", *settings])


def studied(work: Path) -> list[dict[str, Any]]:
    return [json.loads(path.read_text()) for path in sorted(work.glob("peers/*/*.json"))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("work", "mix16", "sentences10", "out"):
        parser.add_argument(name, type=Path)
    parser.add_argument("peers", nargs="*", default=PEERS, help=f"Default: {'; '.join(PEERS)}.")
    given = parser.parse_args()
    work = given.work.absolute()
    if "model2vec" in given.peers:
        export_once(work / "static", export_static)
    if INT8 in given.peers:
        texts = calibration([given.mix16, given.sentences10])
        export_once(work / "int8", partial(export_int8, texts=texts))
    for peer in given.peers:
        for data in ("sentences10", "mix16"):
            folder = work / "peers" / data / peer
            if not (saved := folder.with_suffix(".json")).exists():
                folder.mkdir(parents=True, exist_ok=True)
                found = study(peer, getattr(given, data), work, folder)
                saved.write_text(json.dumps({"data": data, "peer": peer, **found}))
    scored = [row for row in studied(work) if row.pop("model") and "accuracy" in row]
    (given.out / "accuracy.json").write_text(json.dumps(scored, indent=1) + "\n")


if __name__ == "__main__":
    main()
