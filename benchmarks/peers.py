"""l2pg beside SetFit, fastText, TF-IDF and transformers' sentiment pipeline, in one run.

    python benchmarks/peers.py SENTENCES10_FOLDER MIX16_FOLDER PAST_STORE OUT_FOLDER

It needs the `peers` extra, and resumes from the last two folders. Only the first domain is timed,
and that needs an idle machine. Every peer gets the same rows. l2pg's past is the starter and the
domains that are not scored; in a new store it is the starter alone.
"""

import argparse
import json
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from measure import L2PG, run_process, test_texts, write_csv
from peer_charts import write_peer_report
from sklearn.metrics import accuracy_score, f1_score

from l2pg import Store
from l2pg.bench.data import DomainData, load_folder
from l2pg.bench.runner import current_commit
from l2pg.data.labels import SENTIMENT
from l2pg.learning.task import draw_rows

DOMAINS = ("laptop", "restaurant", "electronics")
MODELS = [sys.executable, Path(__file__).with_name("peer_models.py")]
LABELS = {
    "l2pg": ["0", "30", "100", "all"],
    "l2pg, new store": ["0", "30", "100"],
    "SetFit": ["30", "100", "all"],
    "fastText": ["30", "100", "all"],
    "TF-IDF": ["30", "100", "all"],
    "Transformers pipeline": ["0"],
}
FIRST_DOMAIN_ONLY = {("SetFit", "100"), ("SetFit", "all")}  # Minutes for each run.


def learn_past(store: Store, domains: dict[str, DomainData]) -> None:
    known = {domain.name for domain in store.domains()} if store.path.exists() else set()
    for name in sorted(domains.keys() - {*DOMAINS, *known}):
        train = domains[name].train
        store.learn(name, train.texts, np.array(SENTIMENT)[train.labels])


def learn(peer: str, data: DomainData, count: str, scratch: Path, past: Path) -> dict[str, float]:
    folder = scratch / "model"
    stores = {"l2pg": past, "l2pg, new store": Store.starter().path}
    shutil.copytree(stores[peer], folder) if peer in stores else folder.mkdir()
    if count == "0":
        return {}
    rows = data.train.take(
        draw_rows(data.train.labels, 0)[: None if count == "all" else int(count)]
    )
    labels = [SENTIMENT[label] for label in rows.labels]
    if peer in stores:
        path = write_csv(scratch / "train.csv", rows.texts, labels)
        command = [*L2PG, "learn", path, "--domain", "new", "--store", folder]
    else:
        (scratch / "train.json").write_text(json.dumps({"texts": rows.texts, "labels": labels}))
        command = [*MODELS, peer, "learn", scratch / "train.json", folder]
    return dict(zip(("learn_seconds", "learn_megabytes"), run_process(command), strict=True))


def predict(peer: str, jobs: dict[str, list[str]], scratch: Path) -> tuple[Any, float, float]:
    (scratch / "test.json").write_text(json.dumps(jobs))
    cost = run_process([*MODELS, peer, "predict", scratch / "test.json", scratch / "model"])
    return json.loads((scratch / "test.out").read_text()), *cost


def score(peer: str, data: DomainData, scratch: Path, reviews: list[str]) -> dict[str, float]:
    """With `reviews`, also the speed of prediction, the start-up time and the memory."""
    assert data.test
    jobs = {"sentences": data.test.texts} | ({"reviews": reviews} if reviews else {})
    answers, _, peak = predict(peer, jobs, scratch)
    truth, guesses = (
        [SENTIMENT[label] for label in data.test.labels],
        answers["sentences"]["labels"],
    )
    found = {
        "accuracy": 100 * accuracy_score(truth, guesses),
        "macro_f1": 100 * f1_score(truth, guesses, average="macro"),
    }
    if reviews:
        found |= {f"{kind}_per_second": len(jobs[kind]) / answers[kind]["seconds"] for kind in jobs}
        found |= {"predict_megabytes": peak, "start_seconds": predict(peer, {}, scratch)[1]}
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("sentences10", "mix16", "past", "out"):
        parser.add_argument(name, type=Path)
    arguments = parser.parse_args()
    domains, reviews = load_folder(arguments.sentences10), test_texts(arguments.mix16, 200)
    arguments.out.mkdir(parents=True, exist_ok=True)
    saved = arguments.out / "peers.json"
    runs = json.loads(saved.read_text()) if saved.exists() else []
    done = {(run["peer"], run["domain"], run["labels"]) for run in runs}
    wanted = [
        (peer, name, count)
        for name in DOMAINS
        for peer, counts in LABELS.items()
        for count in counts
        if name == DOMAINS[0] or (peer, count) not in FIRST_DOMAIN_ONLY
    ]
    learn_past(Store(arguments.past), domains)
    for peer, name, count in (job for job in wanted if job not in done):
        with tempfile.TemporaryDirectory() as scratch:
            timed = name == DOMAINS[0] and count == LABELS[peer][0] and peer != "l2pg, new store"
            costs = learn(peer, domains[name], count, Path(scratch), arguments.past)
            found = score(peer, domains[name], Path(scratch), reviews if timed else [])
        found |= costs if name == DOMAINS[0] else {}
        run = {"peer": peer, "domain": name, "labels": count, "commit": current_commit()}
        runs.append(run | {key: round(value, 2) for key, value in found.items()})
        saved.write_text("[\n" + ",\n".join(map(json.dumps, runs)) + "\n]\n")
    write_peer_report(runs, arguments.out)


if __name__ == "__main__":
    main()
