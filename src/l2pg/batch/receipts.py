"""An output folder of parts, and the receipts that say what each part was made from.

A part's receipt is made empty before the part is written, and filled in afterwards. So every
part that we wrote has one, even after a kill, and a file without one is somebody else's.
"""

import hashlib
import json
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

from filelock import FileLock, Timeout

from l2pg.batch.scoring import Written
from l2pg.errors import InputError

# Arrow, Dask and Spark pass over names that start with a dot or an underscore.
_RECEIPTS = ".l2pg"
_SUCCESS = "_SUCCESS"


class OutputFolder:
    """Parts go by their paths within the folder. Get one from `open_folder`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._receipts = path / _RECEIPTS

    def finished(self, name: Path, origin: str) -> Written | None:
        """What an earlier run wrote, if it came from this origin and is still as written."""
        try:
            receipt = json.loads(self._receipt(name).read_bytes())
            if (receipt["origin"], receipt["output"]) == (origin, checksum(self.path / name)):
                return Written(**receipt["written"])
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            pass
        return None

    def keep_only(self, names: Collection[Path]) -> None:
        """Delete our other parts, and the drafts of a killed run."""
        (self.path / _SUCCESS).unlink(missing_ok=True)
        for receipt in list(self._receipts.rglob("*.json")):
            name = receipt.relative_to(self._receipts).with_suffix("")
            if name not in names:
                (self.path / name).unlink(missing_ok=True)
                receipt.unlink()
        for draft in list(self.path.rglob(".l2pg-*")):
            shutil.rmtree(draft)

    def claim(self, name: Path) -> Path:
        """Give the path to write a part to."""
        for path in (self._receipt(name), self.path / name):
            path.parent.mkdir(parents=True, exist_ok=True)
        self._receipt(name).touch()
        return self.path / name

    def record(self, name: Path, origin: str, written: Written) -> None:
        output = checksum(self.path / name)
        receipt = {"origin": origin, "output": output, "written": asdict(written)}
        self._receipt(name).write_text(json.dumps(receipt))

    def mark_complete(self) -> None:
        (self.path / _SUCCESS).touch()

    def refuse_strangers(self) -> None:
        for name in visible_files(self.path):
            if not self._receipt(name).exists():
                raise InputError(
                    f"{self.path} holds {name}, which `l2pg predict` did not write there. Move it, "
                    "or give -o a new or empty folder."
                )

    def _receipt(self, name: Path) -> Path:
        return self._receipts / f"{name}.json"


@contextmanager
def open_folder(path: Path) -> Iterator[OutputFolder]:
    """Take a new or empty folder, or one that an earlier run wrote, for this run alone."""
    folder = OutputFolder(path)
    try:
        folder.refuse_strangers()
        (path / _RECEIPTS).mkdir(parents=True, exist_ok=True)
        with FileLock(path / _RECEIPTS / "lock", blocking=False):
            yield folder
    except Timeout:
        raise InputError(f"Another run is writing to {path}. Wait for it to end.") from None
    except OSError as error:
        raise InputError(
            f"Cannot write to {path}: {error.strerror}. Give -o a folder that has room."
        ) from error


def visible_files(folder: Path) -> list[Path]:
    """The relative paths of the files that a reader of the folder would take for data."""
    names = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return sorted(name for name in names if not any(part[0] in "._" for part in name.parts))


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
