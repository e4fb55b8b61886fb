"""The user's file of labels. Each change is on disk, whole, before the page moves on."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, fields
from functools import lru_cache
from operator import attrgetter
from pathlib import Path

from filelock import FileLock, Timeout

from l2pg.data.cells import cell_text, listed, unprotect
from l2pg.errors import InputError
from l2pg.files import local_path, replacing
from l2pg.models.picking import identity
from l2pg.tables import ReadOptions, open_texts
from l2pg.tables.destination import refuse_read_only, refuse_store
from l2pg.tables.table import RANDOM
from l2pg.tables.text_writers import write_csv
from l2pg.tables.unlabelled import MODEL


@lru_cache(maxsize=20_000)
def key_of(text: str) -> str:
    """What the page calls a review. It means the same to every tab and every sitting."""
    return f"{identity(text):016x}"


@dataclass(frozen=True)
class Entry:
    """A review that was shown, and its `row` in the input. One that was skipped has no `label`.

    `saved_as` is the label that the store has learned for it, and `saved_in` says where.
    """

    row: str
    text: str
    label: str = ""
    picked: str = MODEL
    saved_as: str = ""
    saved_in: str = ""

    @property
    def key(self) -> str:
        return key_of(self.text)

    @property
    def random(self) -> bool:
        return self.picked == RANDOM


_COLUMNS = [field.name for field in fields(Entry)]


class LabelFile:
    """The entries, by key and in the order given. Only one process at a time can have it open."""

    def __init__(self, path: Path, source: Path, class_of: Callable[[str], str]) -> None:
        """`class_of` gives the class of each label that is found in the file, or refuses it."""
        self.path, self._class_of = _checked(path, source), class_of
        self.entries: dict[str, Entry] = {}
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

    def refresh(self) -> None:
        """Call this before each change. Corrections made in a spreadsheet are work to keep too."""
        if (stamp := self._stamp()) not in (None, self._seen):
            self.entries, self._seen = _read(self.path, self._class_of), stamp

    def put(self, changed: Iterable[Entry]) -> None:
        """Add or replace entries. If the file cannot be written, nothing has changed."""
        entries = self.entries | {entry.key: entry for entry in changed}
        try:
            with replacing(self.path, private=True) as stream, write_csv(stream, _COLUMNS) as write:
                write(list(map(attrgetter(*_COLUMNS), entries.values())))
        except OSError as error:
            raise InputError(
                f"That was not kept. Cannot write {self.path}: {error.strerror}. Check that the "
                "disk has room, and that no other program has the file open."
            ) from error
        self.entries, self._seen = entries, self._stamp()

    def close(self) -> None:
        with suppress(OSError):  # Windows deletes it on release.
            Path(self._lock.lock_file).unlink()
        self._lock.release()

    def _stamp(self) -> tuple[int, ...] | None:
        found = self.path.stat() if self.path.exists() else None
        return (found.st_ino, found.st_mtime_ns, found.st_size) if found and found.st_size else None


def _checked(destination: Path, source: Path) -> Path:
    path = local_path(destination).absolute()
    refuse_store(path)
    if path.suffix.lower() != ".csv":
        raise InputError(f"The labels go to a CSV file, so the name {path.name} must end in .csv.")
    if not path.resolve().parent.is_dir() or (path.exists() and not path.is_file()):
        raise InputError(f"Cannot write {path}. Name a plain file in a folder that exists.")
    if path.exists():
        if source.exists() and path.samefile(source):
            raise InputError(f"{path} is the input, and is never replaced. Choose another name.")
        refuse_read_only(path)
    return path


def _read(path: Path, class_of: Callable[[str], str]) -> dict[str, Entry]:
    """Refuse a file that holds anything which writing it again would lose."""
    foreign = (
        f"The workbench cannot carry on from {path}, and never replaces it. Choose another name, "
        "or put this right:"
    )
    try:
        with open_texts(path, ReadOptions(text=("text",))) as table:
            if table.columns != _COLUMNS:
                raise InputError(f"Its columns must be {listed(_COLUMNS)}.")
            entries: dict[str, Entry] = {}
            for batch in table.batches(4096):
                for number, text, row in zip(
                    batch.row_numbers, batch.texts, batch.rows, strict=True
                ):
                    place, _, label, *rest = (unprotect(cell_text(cell)).strip() for cell in row)
                    entry = Entry(place, text, label and class_of(label), *rest)
                    if not text or entry.key in entries:
                        raise InputError(f"The text in row {number} is blank, or is a repeat.")
                    entries[entry.key] = entry
    except InputError as error:
        raise InputError(f"{foreign} {error}") from None
    return entries
