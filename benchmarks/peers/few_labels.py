"""l2pg beside SetFit, fastText, TF-IDF and transformers' sentiment pipeline, by amount of labels.

    python -m benchmarks.peers.few_labels SENTENCES10_FOLDER PAST_STORE OUT_FOLDER

It needs the `peers` extra, and resumes from the last two folders, but for the peers
named by `--again`. Only the first domain is timed,
and that needs an idle machine. Every peer gets the same rows. l2pg's past is the starter and the
domains that are not scored; in a new store it is the starter alone.
"""

import argparse
import json
import shutil
import sys
import tempfile
from pathlib import Path

from sklearn.metrics import accuracy_score, f1_score

from benchmarks.data import classes, write_csv
from benchmarks.harness import L2PG, run_process
from benchmarks.peers.charts import write_peer_report
from l2pg import Store
from l2pg.bench.data import DomainData, load_folder
from l2pg.bench.runner import current_commit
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
KINDS = {
    "SetFit": "SetFit",
    "fastText": "FastText",
    "TF-IDF": "Tfidf",
    "Transformers pipeline": "Pipeline",
}
FIRST_DOMAIN_ONLY = {("SetFit", "100"), ("SetFit", "all")}  # Minutes for each run.


def learn_past(store: Store, domains: dict[str, DomainData]) -> None:
    known = {domain.name for domain in store.domains()} if store.path.exists() else set()
    for name in sorted(domains.keys() - {*DOMAINS, *known}):
        train = domains[name].train
        store.learn(name, train.texts, classes(train))


def learn(peer: str, data: DomainData, count: str, scratch: Path, past: Path) -> dict[str, float]:
    folder = scratch / "model"
    stores = {"l2pg": past, "l2pg, new store": Store.starter().path}
    shutil.copytree(stores[peer], folder) if peer in stores else folder.mkdir()
    if count == "0":
        return {}
    rows = data.train.take(
        draw_rows(data.train.labels, 0)[: None if count == "all" else int(count)]
    )
    labels = classes(rows)
    if peer in stores:
        path = write_csv(scratch / "train.csv", rows.texts, labels)
        command = [*L2PG, "learn", path, "--domain", "new", "--store", folder]
    else:
        (scratch / "train.json").write_text(json.dumps({"texts": rows.texts, "labels": labels}))
        command = [*MODELS, KINDS[peer], "learn", scratch / "train.json", folder, "{}"]
    return dict(zip(("learn_seconds", "learn_megabytes"), run_process(command), strict=True))


def score(peer: str, data: DomainData, count: str, scratch: Path, timed: bool) -> dict[str, float]:
    """If `timed`, also the memory that prediction takes, and the time to a first answer."""
    assert data.test
    settings = json.dumps({} if peer in KINDS or count == "0" else {"domain": "new"})
    source = scratch / "test.json"
    command = [*MODELS, KINDS.get(peer, "L2PG"), "predict", source, scratch / "model", settings]
    source.write_text(json.dumps(data.test.texts))
    _, peak = run_process(command)
    truth, guesses = classes(data.test), json.loads(source.with_suffix(".out").read_text())
    found = {
        "accuracy": 100 * accuracy_score(truth, guesses),
        "macro_f1": 100 * f1_score(truth, guesses, average="macro"),
    }
    if timed:
        source.write_text(json.dumps(["It works well."]))
        found |= {"predict_megabytes": peak, "start_seconds": run_process(command)[0]}
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("sentences10", "past", "out"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--again", action="append", default=[], choices=LABELS, metavar="PEER")
    arguments = parser.parse_args()
    domains = load_folder(arguments.sentences10)
    arguments.out.mkdir(parents=True, exist_ok=True)
    saved = arguments.out / "peers.json"
    runs = json.loads(saved.read_text()) if saved.exists() else []
    runs = [run for run in runs if run["peer"] not in arguments.again]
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
            found = score(peer, domains[name], count, Path(scratch), timed)
        found |= costs if name == DOMAINS[0] else {}
        run = {"peer": peer, "domain": name, "labels": count, "commit": current_commit()}
        runs.append(run | {key: round(value, 2) for key, value in found.items()})
        saved.write_text("[\n" + ",\n".join(map(json.dumps, runs)) + "\n]\n")
    write_peer_report(sorted(runs, key=lambda run: [*LABELS].index(run["peer"])), arguments.out)


if __name__ == "__main__":
    main()
