"""An output folder of parts, and the receipts that say what each part was made from.

A part's receipt is begun before the part is written, and completed afterwards. So every part
that we wrote has one, even after a kill, and a file without one is somebody else's.
"""

import hashlib
import json
import os
import shutil
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock, Timeout

from l2pg.batch.scoring import Written
from l2pg.errors import InputError
from l2pg.files import checksum, delete_all, folder_like, is_draft, write_whole
from l2pg.tables.destination import is_sealed, refuse_read_only

# Arrow, Dask and Spark pass over names that start with a dot or an underscore.
_RECEIPTS = ".l2pg"
_SUCCESS = "_SUCCESS"
_INSTEAD = "Move it away, or choose a new or empty folder."


class Origin(NamedTuple):
    """All that a part depends on: the job's fingerprint, and its input's checksum."""

    job: str
    input: str


class OutputFolder:
    """Parts go by their paths within the folder. Get one from `open_folder`."""

    def __init__(self, path: Path, source: Path, origins: Mapping[Path, Origin]) -> None:
        self.path, self._source, self._origins = path, source, origins
        self._inputs = {origin.input for origin in origins.values()}
        self._source_key = hashlib.sha256(bytes(source.resolve())).hexdigest()
        self._receipts = path / _RECEIPTS
        self.superseded: list[Path] = []  # The parts whose input file now holds other data.

    def finished(self) -> dict[Path, Written]:
        """What earlier runs wrote as this one would. Any other part must be safe to replace."""
        done = {}
        for name in visible_files(self.path):
            receipt = self._unedited(name)
            if name in self._origins and receipt["origin"] == " ".join(self._origins[name]):
                with suppress(KeyError, TypeError):  # The receipt was never completed.
                    done[name] = Written(**receipt["written"])
            if name not in done:
                self._check_replaceable(name, receipt)
                self.superseded += [name] * (not self._has_input_of(receipt))
        return done

    def keep_only(self, names: Collection[Path]) -> None:
        """Delete the parts that are out of date, and the drafts of a killed run."""
        stale = [name for name in visible_files(self.path) if name not in names]
        for name in stale:  # Time has passed since `finished`, in which one may have been edited.
            self._check_replaceable(name, self._unedited(name))
        (self.path / _SUCCESS).unlink(missing_ok=True)
        delete_all(self.path / name for name in stale)
        for receipt in list(self._receipts.rglob("*.json")):
            if receipt.relative_to(self._receipts).with_suffix("") not in names:
                receipt.unlink()
        for draft in list(filter(is_draft, self.path.rglob(".*"))):
            if draft.is_dir():
                shutil.rmtree(draft)
            else:
                draft.unlink(missing_ok=True)

    def claim(self, name: Path) -> Path:
        """Give the path to write a part to."""
        for parent in reversed(name.parents):
            for root in (self.path, self._receipts):
                folder_like(root / parent, self._source / parent)
        self._write_receipt(name)
        return self.path / name

    def record(self, name: Path, written: Written) -> None:
        output = checksum(self.path / name)
        self._write_receipt(name, output=output, written=asdict(written))

    def mark_complete(self) -> None:
        write_whole(self.path / _SUCCESS, b"", source=self._source)

    def refuse_strangers(self) -> None:
        for name in visible_files(self.path):
            if not self._receipt(name).exists():
                raise InputError(
                    f"{self.path} holds {name}, which `l2pg predict` did not write there. "
                    f"{_INSTEAD}"
                )

    def _unedited(self, name: Path) -> dict[str, Any]:
        """The receipt of a part, which must still be as it was written."""
        part = self.path / name
        with suppress(FileNotFoundError, ValueError, KeyError, TypeError):
            receipt: dict[str, Any] = json.loads(self._receipt(name).read_bytes())
            intact = receipt["output"] == checksum(part) if "output" in receipt else is_sealed(part)
            if intact and isinstance(receipt["origin"], str):
                return receipt
        raise InputError(f"{part} has changed since `l2pg predict` wrote it. {_INSTEAD}")

    def _check_replaceable(self, name: Path, receipt: Mapping[str, Any]) -> None:
        """This run must make the part again: from the same data, or the same file as it is now."""
        same_file = name in self._origins and receipt.get("source") == self._source_key
        if not (same_file or self._has_input_of(receipt)):
            raise InputError(
                f"{self.path / name} holds the results of an input that is not in {self._source}. "
                f"{_INSTEAD}"
            )
        refuse_read_only(self.path / name)

    def _has_input_of(self, receipt: Mapping[str, Any]) -> bool:
        return receipt["origin"].partition(" ")[2] in self._inputs

    def _write_receipt(self, name: Path, **more: object) -> None:
        receipt = {"origin": " ".join(self._origins[name]), "source": self._source_key, **more}
        write_whole(self._receipt(name), json.dumps(receipt).encode(), source=self._source / name)

    def _receipt(self, name: Path) -> Path:
        return self._receipts / f"{name}.json"


@contextmanager
def open_folder(path: Path, source: Path, origins: Mapping[Path, Origin]) -> Iterator[OutputFolder]:
    """Take a new or empty folder, or one that an earlier run wrote, for this run alone."""
    folder = OutputFolder(path, source, origins)
    try:
        if path.exists():
            folder.refuse_strangers()
        for each in (path, path / _RECEIPTS):
            if not each.is_dir():
                folder_like(each, source)
        mode = (path / _RECEIPTS).stat().st_mode & 0o666
        with FileLock(path / _RECEIPTS / "lock", mode=mode, blocking=False):
            yield folder
    except Timeout:
        raise InputError(f"Another run is writing to {path}. Wait for it to end.") from None
    except OSError as error:
        raise InputError(
            f"Cannot write to {path}: {error.strerror}. Choose a folder of yours that has room."
        ) from error


def visible_files(folder: Path) -> list[Path]:
    """The relative paths of the files that a reader of the folder would take for data."""

    def fail(error: OSError) -> None:  # Else an unreadable folder's parts would go unnoticed.
        raise error

    found = []
    for root, folders, names in os.walk(folder, onerror=fail):
        folders[:] = [name for name in folders if name[0] not in "._" and name != "lost+found"]
        found += [Path(root, name) for name in names if name[0] not in "._"]
    return sorted(path.relative_to(folder) for path in found if path.is_file())
