"""A store's folder, as the `Store` reads and changes it."""

import copy
import os
from collections.abc import Callable
from pathlib import Path
from typing import Self, TypeVar

from l2pg.encoders import PRESETS, EncoderSpec, check_device
from l2pg.errors import StoreError
from l2pg.files import local_path
from l2pg.learning import changes
from l2pg.learning.outcomes import DomainInfo, OpenDomain
from l2pg.learning.snapshot import DEFAULT_METHOD, Snapshot
from l2pg.models.predictor import Predictor
from l2pg.store import disk
from l2pg.store.starter import is_starter_folder, starter_folder

T = TypeVar("T")


class StoreFolder:
    """What a store holds now. Every change goes through `_change`, all or nothing."""

    def __init__(self, path: str | os.PathLike[str], *, device: str = "cpu") -> None:
        check_device(device)
        self.path = local_path(path).absolute()
        self.device = device
        self._expected: str | None = None

    def __repr__(self) -> str:
        return f"Store({str(self.path)!r})"

    @property
    def exists(self) -> bool:
        return disk.exists(self.path)

    @property
    def method(self) -> str:
        return disk.load(self.path).method

    @property
    def encoders(self) -> list[EncoderSpec]:
        """In the order that they were added."""
        return disk.load(self.path).encoders

    def revision(self) -> str:
        """A cheap value that changes whenever the store does."""
        return disk.revision(self.path)

    def pinned(self) -> Self:
        """The same store, which refuses to be written once it has changed from what it is now.

        Pin it before asking a user, so that a change is the one that they agreed to.
        """
        pinned = copy.copy(self)
        pinned._expected = self.revision()
        return pinned

    def snapshot(self) -> Snapshot:
        """All of the store, read into memory. With none yet, it is what `learn` starts from."""
        return disk.read(self._source(), disk.in_memory)

    def open_domain(self, domain: str | None = None) -> OpenDomain:
        """A domain's predictor, with all that describes it, from one reading of the store."""
        return disk.read(self.path, lambda known: OpenDomain.of(known, domain, self.device))

    def domains(self) -> list[DomainInfo]:
        """In the order learned.

        >>> [each.name for each in store.domains()]
        ['starter', 'kettles']
        """
        snapshot = disk.load(self.path)
        return [DomainInfo.of(snapshot, name) for name in snapshot.domains]

    def domain(self, domain: str) -> DomainInfo:
        """One of `domains`, by its name.

        >>> store.domain("kettles").labels
        {'negative': 2, 'positive': 2}
        """
        snapshot = disk.load(self.path)
        changes.find_domain(snapshot, domain)
        return DomainInfo.of(snapshot, changes.clean_name(domain))

    def describe_shared(self) -> str | None:
        """In words, what answers when no domain is named, if anything does."""
        snapshot = disk.load(self.path)
        if snapshot.general is None:
            return None
        names = list(snapshot.domains if snapshot.predict_only else snapshot.lenders())
        if len(names) == 1:
            return f"what '{names[0]}' " + ("learned" if snapshot.predict_only else "lends")
        return f"what these domains share ({changes.some_names(names)})"

    def predictor(self, domain: str | None = None) -> Predictor:
        """The domain's cascade as it is now, or with no domain the shared one.

        >>> store.predictor("kettles").classes
        ('negative', 'positive')
        """
        return self.open_domain(domain).predictor

    def damaged(self) -> list[str]:
        """The domains whose contributions are missing or changed. `forget` does without them."""
        return disk.damaged(disk.load(self.path))

    def tidy(self) -> None:
        """Delete files that a killed writer left behind. Every write does this too."""
        disk.load(self.path)  # Taking the lock would create a missing folder.
        with disk.writing(self.path):
            pass

    def _change(self, step: Callable[[Snapshot], tuple[Snapshot, T]], creating: bool = False) -> T:
        self._require_own()
        template = self._source() if creating else None
        return disk.change(self.path, step, template, self._expected)

    def _source(self) -> Path:
        """The store or, if there is none yet and one can be made, what it will start from."""
        if self.exists:
            return self.path
        disk.require_room(self.path)
        return starter_folder(DEFAULT_METHOD, PRESETS["default"])

    def _require_own(self) -> None:
        if is_starter_folder(self.path):  # Every new store on this machine is a copy of it.
            raise StoreError("The built-in starter can only predict. Give the store a folder.")
