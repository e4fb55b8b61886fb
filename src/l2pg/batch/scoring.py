"""Add predictions to the rows of files, in this process or on a cluster.

Files are read and written here either way. Workers get only texts, so they need no shared disk.
"""

import hashlib
import sys
from collections import Counter
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import chain, islice, takewhile
from pathlib import Path

from l2pg.models.cascade import Effort
from l2pg.models.predictions import Cell, Predictions
from l2pg.models.predictor import Predictor
from l2pg.progress import track
from l2pg.tables import ReadOptions, TextTable, open_output, open_texts
from l2pg.tables.options import AUTOMATIC

_BATCH_ROWS = 2048  # Many, so that the encoder finds texts of equal length to run together.
_TASK_ROWS = 256  # Small, so that the workers finish together.

Cells = list[list[Cell]]


@dataclass(frozen=True)
class Job:
    """All that decides an output, apart from its input."""

    predictor: Predictor
    options: ReadOptions = AUTOMATIC
    explain: bool = False
    any_language: bool = False
    effort: Effort = "normal"
    aspects: str | None = None

    def predict(
        self, texts: list[str], terms: list[str] | None, threads: int | None
    ) -> Predictions:
        return self.predictor.predict(
            texts,
            explain=self.explain,
            effort=self.effort,
            any_language=self.any_language,
            aspects=self.aspects,
            terms=terms or ([] if self.options.aspect_column else None),
            threads=threads,
        )

    def fingerprint(self) -> str:
        from importlib.metadata import version  # Slow to import, and only folders need it.

        facts = (self.options, self.explain, self.any_language, self.effort, self.aspects)
        described = repr((self.predictor.fingerprint(), facts, version("l2pg")))
        return hashlib.sha256(described.encode()).hexdigest()


@dataclass(frozen=True)
class Written:
    """`columns` are the added ones. `notices` say how the input was read. `unread` counts notes.

    `classes` counts the predictions.
    """

    rows: int
    columns: list[str]
    notices: list[str]
    unread: dict[str, int]
    classes: dict[str, int]


@dataclass(frozen=True, repr=False)
class Piece:
    """Consecutive rows of one input. A piece with no rows ends that input."""

    table: TextTable
    rows: list[Sequence[object]]
    texts: list[str]
    terms: list[str] | None = None


def predict_file(
    job: Job,
    source: str | Path,
    destination: Path | None,
    *,
    scheduler: str | None = None,
    as_json: bool = False,
) -> Written:
    """Score a file or "-". With no destination, write to standard output."""
    with scoring(job, read_batches(job, source), scheduler) as scored:
        return write_next(job, scored, destination, as_json=as_json)


def read_batches(job: Job, source: str | Path) -> Generator[Piece, None, None]:
    with open_texts(source, job.options) as table:
        for batch in table.batches(_BATCH_ROWS):
            yield Piece(table, batch.rows, batch.texts, batch.terms)
    yield Piece(table, [], [])


@contextmanager
def scoring(
    job: Job, batches: Generator[Piece, None, None], scheduler: str | None
) -> Iterator[Iterator[tuple[Piece, Cells]]]:
    """Give the pieces with their added cells, in order.

    The first is scored on entry, so most refusals come before anything is printed or deleted.
    """
    with closing(batches), closing(_score(job, batches, scheduler)) as scored:
        yield chain(list(islice(scored, 1)), scored)


def write_next(
    job: Job,
    scored: Iterator[tuple[Piece, Cells]],
    destination: Path | None,
    *,
    as_json: bool = False,
) -> Written:
    """Write the pieces of one input, and leave those of later inputs in `scored`."""
    first = next(scored)
    table, unread, classes = first[0].table, Counter[str](), Counter[str]()
    pieces: Iterable[tuple[Piece, Cells]]
    pieces = takewhile(lambda pair: pair[0].rows, chain([first], scored))
    if destination or not sys.stdout.isatty():
        pieces = track(pieces, f"Predicting, {len(first[0].rows)} rows a step", None)
    rows, columns = 0, job.predict([], None, 1).layout.columns
    with open_output(destination, table, columns, as_json=as_json) as writer:
        for piece, cells in pieces:
            writer.write(piece.rows, cells)
            rows += len(cells)
            unread.update(str(note) for *_, note in cells if note)
            classes.update(str(label) for label, *_ in cells if label)
    return Written(rows, writer.added_names, table.notices(), dict(unread), dict(classes))


def _score(
    job: Job, batches: Iterator[Piece], scheduler: str | None
) -> Generator[tuple[Piece, Cells], None, None]:
    if scheduler is None:
        yield from (
            (batch, _cells(job, (batch.texts, batch.terms), threads=None)) for batch in batches
        )
    elif first := list(islice(batches, 1)):  # Start no cluster for an input that is refused.
        from l2pg.batch.cluster import stream_through_cluster

        pairs = (
            (piece, (piece.texts, piece.terms))
            for batch in chain(first, batches)
            for piece in _split(batch)
        )
        yield from stream_through_cluster(scheduler, _cells, job, pairs)


def _split(batch: Piece) -> Iterator[Piece]:
    for start in range(0, max(len(batch.rows), 1), _TASK_ROWS):
        span = slice(start, start + _TASK_ROWS)
        yield Piece(
            batch.table, batch.rows[span], batch.texts[span], batch.terms and batch.terms[span]
        )


def _cells(job: Job, rows: tuple[list[str], list[str] | None], threads: int | None = 1) -> Cells:
    """A worker runs a task on each of its threads, so a task uses only one."""
    predictions = job.predict(*rows, threads)
    return predictions.layout.rows(predictions)
