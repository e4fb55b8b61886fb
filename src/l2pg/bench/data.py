"""A benchmark's domains, read from a folder."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from l2pg.arrays import Array
from l2pg.bench.mix16 import fetch_mix16
from l2pg.data.corpus import Sample, starter_sample
from l2pg.data.labels import NEUTRAL, SENTIMENT
from l2pg.errors import InputError
from l2pg.tables import Labelled, read_labelled

FOLDS = 5
BALANCED_ROWS = 100  # Of each class, as in the LSC paper.

_SPLIT_FILE = re.compile(r"(?P<domain>.+?)(?P<mix16>\.task)?\.(?P<part>train|test)(\.\w+)?")
_TABLES = {".csv", ".tsv", ".jsonl", ".json", ".parquet", ".xlsx"}


@dataclass(frozen=True, eq=False)
class Rows:
    texts: list[str]
    labels: Array

    def take(self, rows: Array) -> "Rows":
        return Rows([self.texts[i] for i in rows], self.labels[rows])


@dataclass(frozen=True, eq=False)
class DomainData:
    """Without `test` rows, a domain is cross-validated. Mix-16 ends in its development rows."""

    train: Rows
    test: Rows | None = None
    development_rows: int | None = None


def load_domains(
    source: str, *, binary: bool = False, balance: bool = False
) -> dict[str, DomainData]:
    """A folder's domains or, if there is no such folder, those of a data set that we can fetch."""
    folder = fetch_mix16() if source == "mix16" and not Path(source).is_dir() else Path(source)
    domains = load_folder(folder)
    if binary:
        domains = {name: _without_neutral(data) for name, data in domains.items()}
    return {name: _balanced(data) for name, data in domains.items()} if balance else domains


def load_past(sources: Iterable[str]) -> dict[str, Rows]:
    """Training rows, under names that cannot clash with the benchmark's own."""
    past = {}
    for number, source in enumerate(sources):
        if source == "starter":
            past["starter"] = as_rows(starter_sample())
        else:
            past |= {f"{number}/{name}": data.train for name, data in load_domains(source).items()}
    return past


def load_folder(folder: Path) -> dict[str, DomainData]:
    """Read `<domain>.train.*` and `<domain>.test.*` pairs, or else one table per domain."""
    if not folder.is_dir():
        raise InputError(f"There is no folder {folder}. Give a folder of domains, or mix16.")
    files = sorted(path for path in folder.iterdir() if path.is_file())
    found = {path: match for path in files if (match := _SPLIT_FILE.fullmatch(path.name))}
    paths = {(match["domain"], match["part"]): path for path, match in found.items()}
    domains = {}
    for name in sorted({name for name, _ in paths}):
        if (name, "train") not in paths or (name, "test") not in paths:
            raise InputError(f"The domain '{name}' in {folder} needs a train and a test file.")
        train, test = paths[name, "train"], paths[name, "test"]
        domains[name] = DomainData(*_read(train, test), 200 if found[train]["mix16"] else None)
    if not domains:
        domains = {path.stem: DomainData(*_read(path)) for path in files if path.suffix in _TABLES}
    if len(domains) < 2:
        raise InputError(
            f"{folder} holds fewer than two domains. Name its files <domain>.train.csv and "
            "<domain>.test.csv, or <domain>.csv to cross-validate."
        )
    return domains


def _read(train: Path, test: Path | None = None) -> tuple[Rows, Rows | None]:
    first = read_labelled(train)
    if len(set(first.labels)) < 2:
        raise InputError(f"{train} holds only one class.")
    return as_rows(first), as_rows(read_labelled(test, remembered=first.mapping)) if test else None


def as_rows(read: Labelled | Sample) -> Rows:
    return Rows(read.texts, np.array([SENTIMENT.index(label) for label in read.labels]))


def _without_neutral(domain: DomainData) -> DomainData:
    def polar(rows: Rows) -> Rows:
        return rows.take(np.flatnonzero(rows.labels != SENTIMENT.index(NEUTRAL)))

    return replace(domain, train=polar(domain.train), test=domain.test and polar(domain.test))


def _balanced(domain: DomainData) -> DomainData:
    """A seeded sample with equally many training rows of each class."""
    labels, random = domain.train.labels, np.random.default_rng(0)
    groups = [random.permutation(np.flatnonzero(labels == label)) for label in np.unique(labels)]
    size = min(BALANCED_ROWS, *map(len, groups))
    rows = np.sort(np.concatenate([group[:size] for group in groups]))
    return DomainData(domain.train.take(rows), domain.test)
