"""The domain that a sitting is for, and which of its labels the store has learned.

The store keeps no rows, so the file of labels keeps the account. An entry's `saved_in` names the
domain and its number of labels: after the save that took the entry, or before there was one.
So a later `undo` or `forget` shows, and so does a `learn` that the user ran on the file.
"""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace

from l2pg.arrays import Tensors
from l2pg.data.labels import SENTIMENT, Kind
from l2pg.data.mapping import LabelMapping
from l2pg.data.rows import Labelled, as_labelled
from l2pg.encoders import PRESETS
from l2pg.errors import InputError
from l2pg.labelling.labels import Entry
from l2pg.labelling.student import Student
from l2pg.learning import changes
from l2pg.learning.outcomes import DomainInfo
from l2pg.learning.pipeline import Request, screen
from l2pg.learning.snapshot import DEFAULT_METHOD, Snapshot
from l2pg.store import Store, disk


class Target:
    """Opening refuses all that saving would, so that nobody labels for an hour in vain."""

    def __init__(
        self, store: Store, name: str, own: bool, private: bool, any_language: bool
    ) -> None:
        self.store, self.name = store, changes.clean_name(name)
        self.any_language, self._private = any_language, private
        self.info: DomainInfo | None = None
        self._alone = False
        snapshot = self.look()
        self.encoders = snapshot.encoders
        self.own = self.info.kind == "labels" if self.info else own
        if self.info and (self.info.kind == "aspects" or own > self.own):
            raise InputError(
                f"The domain '{self.name}' has another kind of labels. Choose another name."
            )
        mapping = LabelMapping.of_own([*SENTIMENT, *self.known]) if self.own else LabelMapping()
        trial = Labelled(labels=list(SENTIMENT), mapping=mapping)
        screen(snapshot, Request(self.name, trial, private, add=bool(self.info)))

    def look(self) -> Snapshot:
        """See what the store holds now."""
        if self.store.exists:
            snapshot = disk.load(self.store.path)
        else:
            disk.require_room(self.store.path)
            snapshot = Snapshot.empty(DEFAULT_METHOD, PRESETS["default"])
        learner, exists = changes.open_learner(snapshot), self.name in snapshot.domains
        self.info = DomainInfo.of(snapshot, self.name) if exists else None
        self._alone = learner.separable and not snapshot.borrowers(self.name)
        return snapshot

    @property
    def known(self) -> list[str]:
        """The classes that the domain has."""
        return list(self.info.labels) if self.info else []

    @property
    def mark(self) -> str:
        return f"{self.name} at {self._total}" if self.info else ""

    def learned(self, entries: Collection[Entry]) -> dict[str, str]:
        """The label that the domain has learned for each of these entries, by key."""
        return {
            entry.key: entry.saved_as
            for entry in entries
            if entry.saved_as and 0 < self._total_in(entry) <= self._total
        }

    def afresh(self, entries: Collection[Entry]) -> bool:
        """Whether a save learns the domain from these entries alone.

        It does if that loses nothing and disturbs nobody. Otherwise it adds the new ones.
        """
        if not self.info:
            return True
        return self._alone and Counter(self.learned(entries).values()) == self.info.labels

    def unsaved(self, entries: Collection[Entry]) -> list[Entry]:
        """The entries that a save would bring news of. An addition cannot take a label back."""
        learned, afresh = self.learned(entries), self.afresh(entries)
        return [
            entry
            for entry in entries
            if entry.label != learned.get(entry.key, "") and (entry.label or afresh)
        ]

    def learned_elsewhere(self, entries: Collection[Entry]) -> list[Entry]:
        """The entries that the domain has plainly gained, though no save marked them."""
        new = [entry for entry in entries if entry.label and not entry.saved_as]
        if not (new and self.info):
            return []
        if new[0].saved_in:
            before = self._total_in(new[0])
            return new if before and before + len(new) == self._total else []
        first = new[: self._total]
        return first if Counter(entry.label for entry in first) == self.info.labels else []

    def marked(self, entries: Collection[Entry], taken: Collection[Entry]) -> list[Entry]:
        """The entries whose account changes, now that the domain has `taken` those."""
        labels = {entry.key: entry.label for entry in taken}
        return [
            replace(entry, saved_as=labels.get(entry.key, ""), saved_in=self.mark)
            for entry in entries
            if entry.key in labels or not entry.saved_as
        ]

    def save(self, entries: Collection[Entry]) -> tuple[list[Entry], list[str]]:
        """Give the store its news. Say which entries it took, and in words what has changed."""
        afresh = self.afresh(entries)
        taken = list(entries) if afresh else self.unsaved(entries)
        given = [entry for entry in taken if entry.label]
        labels = [entry.label for entry in given]
        remembered = None if afresh else self.store.label_mapping(self.name)
        if self.own:  # As known classes, a few rows of many classes cannot be taken for ids.
            remembered = LabelMapping.of_own([*labels, *(remembered.classes if remembered else ())])
        # A correction's row is one that the domain has seen, and cannot score it.
        seen = {} if afresh else self.learned(entries)
        random = [entry.random and entry.key not in seen for entry in given]
        rows = as_labelled([entry.text for entry in given], labels, None, remembered, random=random)
        report = self.store.learn(
            self.name,
            rows,
            private=self._private,
            add=not afresh,
            replace=afresh and bool(self.info),
            trust_labels=True,  # Each was given by name, and the doubtful ones have been listed.
            any_language=self.any_language,
        )
        self.look()
        told = f"'{self.name}' now rests on {self._total:,} labels."
        return taken, [told, *report.notices[len(rows.notices()) :]]

    def student(self, afresh: bool) -> Student:
        """A copy of the store in memory, to learn on. The first time, the starter takes a while."""

        def copy(snapshot: Snapshot) -> Snapshot:
            if afresh and self.name in snapshot.domains:
                snapshot = changes.forget(snapshot, self.name)
            for tensors in _tensors(snapshot, self.name):
                len(tensors)  # Read now, as a later writer may delete their files.
            return snapshot

        snapshot = disk.read(self.answerer().path, copy)
        device = self.store.device
        learner = changes.open_learner(snapshot, device)
        kind: Kind = "labels" if self.own else "sentiment"
        return Student(learner, snapshot, self.name, kind, self.any_language, device)

    def answerer(self) -> Store:
        """The store, or the starter if there is none yet."""
        return self.store if self.store.exists else Store.starter(device=self.store.device)

    @property
    def _total(self) -> int:
        return sum(self.info.labels.values()) if self.info else 0

    def _total_in(self, entry: Entry) -> int:
        name, _, total = entry.saved_in.rpartition(" at ")
        return int(total) if name == self.name and total.isdecimal() else 0


def _tensors(snapshot: Snapshot, name: str) -> Iterator[Tensors]:
    """All that learning this domain can need."""
    for track in snapshot.tracks.values():
        yield from (track.base, track.shared, track.general.classifier if track.general else {})
    for other, domain in snapshot.domains.items():
        for fit in domain.fits.values():
            if other == name or not domain.private:
                yield fit.contribution
            if other == name:
                yield fit.classifier
