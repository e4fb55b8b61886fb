"""Every command, the library and HTTP, on 10, 1,000 and 50,000 rows, on an idle machine.

    python -m benchmarks.speed.commands DATA

The rows are distinct clauses of three to seven words from Mix-16's reviews. Each has its review's
label, its domain as an own label and as a theme, and its longest word as a term. Each command runs
once, on a fresh copy of a store with two domains of 100 rows, and is timed whole. The library and
the server are warm.
"""

import csv
import re
import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from benchmarks.data import classes, test_texts
from benchmarks.harness import L2PG, Install, Run, arguments, seconds
from benchmarks.speed.inputs import ASPECTS, DOMAIN, post
from l2pg import Store
from l2pg.bench.data import load_folder

_READ = "FILE --text text"
_OLD, _NEW = (f"{_READ} --store STORE --domain {name}" for name in (DOMAIN, "new"))
_LABELS = "--label label --trust-labels"
#: The words in capitals become paths.
ON_ROWS = {
    "check": f"check {_READ} --label label",
    "predict": f"predict {_OLD} -o OUT.csv",
    "report": f"report {_OLD} -o OUT.html",
    "learn": f"learn {_NEW} {_LABELS}",
    "themes": f"themes {_OLD}",
    "evaluate --report": f"evaluate {_OLD} {_LABELS} --report OUT.html",
    "suggest": f"suggest {_OLD} -o OUT.csv",
    "distil": f"distil {_OLD}",
    "predict --explain --aspects": f"predict {_OLD} --explain --aspects {ASPECTS} -o OUT.csv",
    "learn --themes": f"learn {_OLD} --themes subject",
    "learn --own-labels": f"learn {_NEW} --label subject --own-labels",
    "learn --add": f"learn {_OLD} {_LABELS} --add",
    "predict --aspect-column": f"predict {_OLD} --aspect-column term -o OUT.csv",
}
#: In this order, on one store.
WITHOUT_ROWS = {
    "domains": "domains --store STORE",
    "export": f"export {DOMAIN} OUT --store STORE",
    "refresh": "refresh first --yes --store STORE",
    "undo": "undo first --yes --store STORE",
    "rename": "rename first earlier --store STORE",
    "forget": "forget earlier --yes --store STORE",
    "init": "init --store OUT.store",
    "demo": "demo -o OUT.html",
}
Row = tuple[str, str, str, str]


def clauses(folder: Path) -> list[Row]:
    found: dict[str, Row] = {}
    for name, domain in load_folder(folder).items():
        for review, label in zip(domain.train.texts, classes(domain.train), strict=True):
            for clause in re.split(r" [.,!?;] ", review):
                if re.fullmatch(r"[a-z']+( [a-z']+){2,6}", clause):
                    found[clause] = (clause, label, name, max(clause.split(), key=len))
    rows = list(found.values())
    return [rows[i] for i in np.random.default_rng(0).permutation(len(rows))]


def terms_of_one_review(folder: Path) -> list[Row]:
    review = next(text for text in test_texts(folder) if 4000 < len(text) < 5000)
    terms = list(dict.fromkeys(re.findall(r"[a-z]{4,}", review)))[:100]
    return [(review, "", "", term) for term in terms]


@contextmanager
def bench(store: Path, rows: list[Row]) -> Iterator[Path]:
    """A folder with a copy of the store, and the rows as a file."""
    with TemporaryDirectory() as folder:
        shutil.copytree(store, Path(folder, "store"))
        with Path(folder, "rows.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([("text", "label", "subject", "term"), *rows])
        yield Path(folder)


def words(command: str, folder: Path) -> list[str]:
    paths = {"FILE": "rows.csv", "STORE": "store", "OUT": "out"}
    pattern = f"^({'|'.join(paths)})"
    return [re.sub(pattern, lambda m: str(folder / paths[m[0]]), word) for word in command.split()]


def cost(command: str, folder: Path) -> dict[str, Any]:
    try:
        return Install.this().run(*words(command, folder))._asdict()
    except RuntimeError as error:
        last = str(error).strip().splitlines()[-1].replace(str(folder), "")
        return {"refused" if last.startswith("Error: ") else "failed": last}


def on_rows(command: str, store: Path, rows: list[Row]) -> dict[str, Any]:
    with bench(store, rows) as folder:
        return cost(command, folder)


def until_listening(command: str, store: Path, rows: list[Row]) -> dict[str, Any]:
    with bench(store, rows) as folder:
        began, pipe = time.perf_counter(), subprocess.PIPE
        arguments = [*L2PG, *words(command, folder)]
        with subprocess.Popen(arguments, stdout=pipe, stderr=subprocess.STDOUT, text=True) as child:
            assert child.stdout
            line = ""
            for line in child.stdout:
                if "http://" in line:
                    child.terminate()
                    return {"seconds": time.perf_counter() - began}
    return {"failed": line.strip()}


def library(store: Path, rows: list[Row]) -> dict[str, float]:
    predictor = Store(store).predictor(DOMAIN)
    predictor.predict(["It works well."])
    return {"seconds": seconds(partial(predictor.predict, [row[0] for row in rows]))}


def http(store: Path, rows: list[Row]) -> dict[str, float]:
    with Install.this().server(store) as (port, _):
        post(port, ["It works well."])
        return {"seconds": seconds(partial(post, port, [row[0] for row in rows]))}


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[10, 1000, 50_000])
    run = Run(parser)
    rows = clauses(run.data / "mix16")
    assert len(rows) >= 200 + max(run.given.rows), f"There are only {len(rows):,} clauses."
    ways = {"The library": library, "HTTP": http}
    ways["`label`, until it listens"] = partial(
        until_listening, f"label {_OLD} -o OUT.csv --no-browser"
    )
    ways |= {f"`{name}`": partial(on_rows, command) for name, command in ON_ROWS.items()}
    with TemporaryDirectory() as scratch:
        store = Path(scratch, "store")
        for name, part in (("first", rows[-100:]), (DOMAIN, rows[-200:-100])):
            texts, labels, *_ = zip(*part, strict=True)
            Store(store).learn(name, texts, labels, trust_labels=True)
        with bench(store, []) as folder:
            for name, command in WITHOUT_ROWS.items():
                run.measure(f"`{name}`", cost, command, folder)
        serve = "serve --port 0 --store STORE"
        run.measure("`serve`, until it listens", until_listening, serve, store, [])
        terms, name = terms_of_one_review(run.data / "mix16"), "predict --aspect-column"
        run.measure(f"`{name}`, 100 terms of one long review", on_rows, ON_ROWS[name], store, terms)
        for count in run.given.rows:
            for name, way in ways.items():
                run.measure(f"{name}: {count:,} rows", way, store, rows[:count])


if __name__ == "__main__":
    main()
