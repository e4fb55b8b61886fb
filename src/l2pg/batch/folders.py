"""Score a folder of parts into a folder of parts, and take up where an earlier run stopped."""

from collections import Counter
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from l2pg.batch.receipts import Origin, open_folder, visible_files
from l2pg.batch.scoring import Job, Piece, Written, read_batches, scoring, write_next
from l2pg.errors import InputError, option
from l2pg.files import checksum, local_path
from l2pg.progress import track
from l2pg.tables import open_texts
from l2pg.tables.destination import refuse_store

_SUFFIXES = (".csv", ".tsv", ".parquet")


@dataclass(frozen=True)
class WrittenFolder(Written):
    """The whole output, with the parts that were `skipped` because they were finished."""

    parts: int
    skipped: int


def predict_folder(
    job: Job, source: Path, destination: Path, *, scheduler: str | None = None
) -> WrittenFolder:
    """Write each part under its own name, in its own format."""
    source, destination = local_path(source), local_path(destination)
    refuse_store(destination)
    files = visible_files(source)
    # Spark writes an empty partition as a file of no bytes.
    names = [n for n in files if n.suffix.lower() in _SUFFIXES and (source / n).stat().st_size]
    if not names:
        raise InputError(f"{source} holds no .parquet, .csv or .tsv parts. Name a file in it.")
    _keep_apart(source, names, destination)
    origins = _survey(job, source, names)

    with open_folder(destination, source, origins) as output:
        done = output.finished()
        left = [name for name in names if name not in done]
        # One stream for all the parts, so that small ones do not leave workers idle.
        with scoring(job, _read_parts(job, source, left), scheduler) as scored:
            output.keep_only(done)
            for name in track(left, "Parts", len(left)):
                done[name] = write_next(job, scored, output.claim(name))
                output.record(name, done[name])
        output.mark_complete()

    notices = _merge_notices(done)
    if output.superseded:
        notices.append(f"Results replaced, as their input changed: {_first_of(output.superseded)}.")
    if ignored := sorted(set(files) - set(names)):
        notices.append(f"Files left out, as empty or not parts: {_first_of(ignored)}.")
    rows = sum(part.rows for part in done.values())
    unread = sum((Counter(part.unread) for part in done.values()), Counter[str]())
    columns = done[names[0]].columns
    classes = sum((Counter(part.classes) for part in done.values()), Counter[str]())
    skipped = len(names) - len(left)
    return WrittenFolder(rows, columns, notices, dict(unread), dict(classes), len(names), skipped)


def _keep_apart(source: Path, names: list[Path], destination: Path) -> None:
    """Otherwise a run could replace its input, or the next would read this one's output."""
    target = destination.resolve()
    inputs = [source.resolve(), *((source / name).resolve() for name in names)]
    outputs = {(destination / name).resolve() for name in names}  # Links may lead back.
    nested = target.is_relative_to(inputs[0]) or any(path.is_relative_to(target) for path in inputs)
    if nested or outputs.intersection(inputs):
        raise InputError(
            f"{destination} overlaps the input, which is never changed. Choose another folder."
        )


def _survey(job: Job, source: Path, names: list[Path]) -> dict[Path, Origin]:
    """Check that the parts are read alike, and give all that each one's output depends on."""
    fingerprint, origins = job.fingerprint(), {}
    guesses: dict[str, Path] = {}
    for name in track(names, "Checking parts", len(names)):
        with _naming(name), open_texts(source / name, job.options) as table:
            guesses.setdefault(table.text_columns[0], name)
            origins[name] = Origin(fingerprint, checksum(source / name))
    if len(guesses) > 1 and not job.options.text:
        one, other, *_ = guesses.values()
        raise InputError(
            f"The reviews seem to be in different columns in {one} and {other}. Name the column "
            f"with {option('text')}."
        )
    return origins


def _read_parts(job: Job, source: Path, names: Iterable[Path]) -> Generator[Piece, None, None]:
    for name in names:
        with _naming(name):
            yield from read_batches(job, source / name)


@contextmanager
def _naming(name: Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{name}: {error}") from error


def _merge_notices(parts: dict[Path, Written]) -> list[str]:
    """Say each thing once, and of which parts unless it is true of all."""
    where: dict[str, list[Path]] = {}
    for name in sorted(parts):
        for line in parts[name].notices:
            where.setdefault(line, []).append(name)
    return [
        line if len(names) == len(parts) else f"{_first_of(names)}: {line}"
        for line, names in where.items()
    ]


def _first_of(names: list[Path]) -> str:
    return f"{names[0]} and {len(names) - 1:,} more" if names[1:] else str(names[0])
