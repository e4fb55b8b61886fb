"""A CSV file of the user's work. Each change is on disk, whole, before the page moves on."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import fields
from functools import lru_cache
from operator import attrgetter
from pathlib import Path
from typing import Any, ClassVar, Generic, Protocol, TypeVar

from filelock import FileLock, Timeout

from l2pg.data.cells import cell_text, listed, unprotect
from l2pg.errors import InputError
from l2pg.files import local_path, replacing
from l2pg.models.picking import identity
from l2pg.tables import ReadOptions, open_texts
from l2pg.tables.destination import refuse_read_only, refuse_store
from l2pg.tables.text_writers import write_csv

_SHOWN_CHARACTERS = 20_000
_COLUMNS_NEEDED = 6  # The labels of 0.2.0 have no seventh column.


class Record(Protocol):
    """A dataclass of strings, whose fields are the file's columns. One of them is `text`."""

    __dataclass_fields__: ClassVar[dict[str, Any]]

    @property
    def key(self) -> str: ...


R = TypeVar("R", bound=Record)


class StaleError(InputError):
    """What the page answered for has changed, as when another tab came first."""


@lru_cache(maxsize=20_000)
def key_of(text: str) -> str:
    """What the page calls a text. It means the same to every tab, and after a restart."""
    return f"{identity(text):016x}"


def shortened(text: str) -> str:
    """As much of a review as the page shows."""
    return text[:_SHOWN_CHARACTERS] + " […]" * (len(text) > _SHOWN_CHARACTERS)


class RecordFile(Generic[R]):
    """The `records`, by key and in order. Only one process at a time can have the file open.

    `records` is replaced at each change and never altered, so any thread may read it. Then
    `version` goes up.
    """

    def __init__(self, path: Path, source: Path, record: type[R], check: Callable[[R], R]) -> None:
        """`check` gives each record that is found in the file, as it is kept, or refuses it."""
        self.path, self._record, self._check = _writable(path, source), record, check
        self.records: Mapping[str, R] = {}
        self.version = 0
        self._columns = [field.name for field in fields(record)]
        self._seen: tuple[int, ...] | None = None
        self.refresh()
        real = self.path.resolve()
        # The system lets go of this when its process dies, so a kill leaves nothing in the way.
        self._lock = FileLock(real.with_name(f".{real.name}.lock"), mode=0o600, thread_local=False)
        try:
            self._lock.acquire(blocking=False)
        except Timeout:
            raise InputError(
                f"Another workbench is writing {self.path}. Use that one, or stop it first."
            ) from None

    def refresh(self) -> bool:
        """Call this before each change: corrections made in a spreadsheet are work to keep too."""
        if (stamp := self._stamp()) in (None, self._seen):
            return False
        try:
            self.records, self._seen = self._read(), stamp
        except InputError as error:
            raise InputError(
                f"The workbench cannot carry on from {self.path}, and never replaces it. Put this "
                f"right, or move the file away. {error}"
            ) from None
        self.version += 1
        return True

    def put(self, changed: Iterable[R]) -> None:
        """Add or replace some records."""
        self.write([*self.records.values(), *changed])

    def write(self, records: Iterable[R]) -> None:
        """Replace them all. If the file cannot be written, nothing has changed."""
        kept = {record.key: record for record in records}
        try:
            with (
                replacing(self.path, private=True) as stream,
                write_csv(stream, self._columns) as write,
            ):
                write(list(map(attrgetter(*self._columns), kept.values())))
        except OSError as error:
            raise InputError(
                f"That was not kept. Cannot write {self.path}: {error.strerror}. Check that the "
                "disk has room, and that no other program has the file open."
            ) from error
        self.records, self._seen = kept, self._stamp()
        self.version += 1

    def close(self) -> None:
        with suppress(OSError):  # Windows deletes it on release.
            Path(self._lock.lock_file).unlink()
        self._lock.release()

    def _stamp(self) -> tuple[int, ...] | None:
        found = self.path.stat() if self.path.exists() else None
        return (found.st_ino, found.st_mtime_ns, found.st_size) if found and found.st_size else None

    def _read(self) -> dict[str, R]:
        """Refuse a file that holds anything which writing it again would lose."""
        records: dict[str, R] = {}
        with open_texts(self.path, ReadOptions(text=("text",))) as table:
            if table.columns not in (self._columns, self._columns[:_COLUMNS_NEEDED]):
                raise InputError(f"Its columns must be {listed(self._columns)}.")
            for batch in table.batches(4096):
                for number, text, row in zip(
                    batch.row_numbers, batch.texts, batch.rows, strict=True
                ):
                    cells = [unprotect(cell_text(cell)).strip() for cell in row]
                    named = dict(zip(table.columns, cells, strict=False))
                    try:
                        record = self._check(self._record(**named | {"text": text}))
                        if record.key in records:
                            raise InputError("It repeats an earlier row.")
                    except InputError as error:
                        raise InputError(f"Row {number}: {error}") from None
                    records[record.key] = record
        return records


def _writable(destination: Path, source: Path) -> Path:
    path = local_path(destination).absolute()
    refuse_store(path)
    if path.suffix.lower() != ".csv":
        raise InputError(f"Your work goes to a CSV file, so the name {path.name} must end in .csv.")
    if not path.resolve().parent.is_dir() or (path.exists() and not path.is_file()):
        raise InputError(f"Cannot write {path}. Name a plain file in a folder that exists.")
    if path.exists():
        if source.exists() and path.samefile(source):
            raise InputError(f"{path} is the input, and is never replaced. Choose another name.")
        refuse_read_only(path)
    return path
