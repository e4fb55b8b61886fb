"""The labelling view: which review to show next, and what each answer does."""

import threading
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from itertools import chain
from pathlib import Path
from typing import Any

from l2pg.errors import InputError
from l2pg.labelling.domain import StoredDomain
from l2pg.labelling.labels.account import Plan, learned_elsewhere, marked, plan_save
from l2pg.labelling.labels.active import ActiveLearner, Label, Pick
from l2pg.labelling.labels.classes import Classes
from l2pg.labelling.labels.curve import Progress
from l2pg.labelling.labels.entry import Entry
from l2pg.labelling.records import RecordFile, StaleError, key_of, shortened
from l2pg.labelling.source import Source
from l2pg.labelling.worker import Worker
from l2pg.models.picking import Draw, draw, random_is_due, readable
from l2pg.models.predictor import NOT_ENGLISH, unread_notices
from l2pg.tables.table import RANDOM
from l2pg.tables.unlabelled import MODEL

_OPENING = 10  # Reviews to begin with while the rest of the file is read.
_SHOWN_DOUBTS = 50

MOVES = ("at", "before", "after")


class LabelView:
    """Safe to call from many threads. The lock is never held while a model works."""

    def __init__(
        self, source: Source, domain: StoredDomain, path: Path, classes: Iterable[str]
    ) -> None:
        self._source, self._domain = source, domain
        self._classes = Classes(domain.own, classes, domain.classes)
        self.file = RecordFile(path, source.path, Entry, self._classes.read)
        self._classes.give_keys(self._entries())
        self.notices: list[str] = []
        self._lock, self._worker = threading.RLock(), Worker()
        self._learner: ActiveLearner | None = None
        self._offer: tuple[Entry, Pick | None] | None = None
        self._confirmed: set[str] = set()
        self._planned: tuple[object, Plan] | None = None
        # Nothing counts as random yet, since the head of a file is no sample of it.
        self._sample = Draw([], self._readable(self._draw().pickable[:_OPENING]))
        self._drawn = False

    def close(self) -> None:
        self._worker.close()
        self.file.close()

    def state(self, move: str = "at", key: str = "") -> dict[str, Any]:
        """Its `review` is the next one, or the one at, before or after a key."""
        if not self._worker.started:  # Until someone looks, the themes have the processor.
            self._worker.start("Reading the file", self._work)
        with self._lock:
            plan, entries, fault = self.plan(), self._entries(), self._worker.fault
            learner = None if fault else self._learner
            counts, keys = Counter(entry.label for entry in entries), self._classes.keys
            finished = self._drawn or bool(fault)  # Before the sample is looked at.
            return {
                "own": self._domain.own,
                "adding": not plan.afresh,
                "foreign": plan.foreign,
                "classes": [
                    {"name": name, "key": keys.get(name), "count": counts[name]}
                    for name in self._classes.names
                ],
                "review": self._review(move, key),
                "finished": finished,
                "labels": len(entries) - counts[""],
                "skipped": counts[""],
                **asdict(learner.progress if learner else Progress()),
                "doubts": self._doubts(learner.doubts if learner else None),
                "activity": self._worker.activity,
                "fault": fault,
            }

    def label(self, key: str, label: str, was: str | None) -> None:
        """Record a label, or with an empty one a skip, if the review is as the page saw it."""
        with self._lock:
            self.plan()
            entry = self.file.records.get(key)
            if entry and entry.label != was:
                done = f"labelled {entry.label}" if entry.label else "skipped"
                raise StaleError(f"That review was {done} elsewhere. To change that, go back.")
            if not entry and self._offer and self._offer[0].key == key:
                entry = self._offer[0]
            if not entry:
                raise StaleError("That review is no longer on offer. Here is the next one.")
            entry = self._classes.labelled(entry, label and self._classes.find(label))
            self.file.put([entry])
            self._classes.give_keys([entry])
            if was is not None:
                self._confirmed.add(key)
            self._worker.wake()

    def rename_class(self, name: str, to: str) -> None:
        """A name in use merges the two. An empty one removes the class, and its labels."""
        with self._lock:
            plan, classes = self.plan(), self._classes
            if not self._domain.own or name not in classes.names:
                raise StaleError("There is no such class of your own.")
            entries = [entry for entry in self._entries() if entry.label == name]
            saved = sum(name in entry.saves.values() for entry in self._entries())
            if name in plan.settled.values() or self._domain.classes.get(name, 0) > saved:
                raise InputError(f"The domain has learned '{name}' from other rows, so it stays.")
            changed = classes.renamed(name, to)
            self.file.put(changed.labelled(entry, to and changed.find(to)) for entry in entries)
            classes.names, classes.keys = changed.names, changed.keys
            self._worker.wake()

    def plan(self) -> Plan:
        """What a save would do, with the file and the store as they are now."""
        with self._lock:
            if self.file.refresh():
                self._classes.give_keys(self._entries())
            info = self._domain.look()
            if not self._planned or self._planned[0] != (self.file.version, info):
                if entries := learned_elsewhere(self._entries(), info):
                    self.file.write(entries)
                plan = plan_save(self._entries(), info, self._domain.relearns)
                self._planned = (self.file.version, info), plan
                self._worker.wake()
            return self._planned[1]

    def before_save(self) -> Plan:
        """Mark what the save will take. The marks count only once the store bears them out."""
        with self._lock:
            if (plan := self.plan()).unsaved:
                self.file.write(marked(self._entries(), plan.rows, self._domain.info))
            return plan

    def _entries(self) -> Sequence[Entry]:
        return list(self.file.records.values())

    def _draw(self) -> Draw:
        shown = [entry.text for entry in self._entries()]
        return draw(self._source.rows, [*shown, *self._source.labelled])

    def _readable(self, texts: list[str]) -> list[str]:
        return readable(texts, self._domain.encoders, self._domain.any_language)

    def _review(self, move: str, key: str) -> dict[str, Any] | None:
        entries = self.file.records
        keys = list(entries)
        if move == "before" and keys:
            key = keys[max(keys.index(key) - 1, 0) if key in entries else -1]
        elif move == "after" and key in entries:
            key = [*keys, ""][keys.index(key) + 1]
        if key in entries:
            return _shown(entries[key]) | {"guesses": [], "back": len(keys) - keys.index(key)}
        if not self._offer or self._offer[0].key in entries:
            self._offer = self._next()
        if not self._offer:
            return None
        entry, pick = self._offer
        guesses = [
            {"label": name, "chance": chance}
            for name, chance in (pick.guesses if pick else ())
            if name in self._classes.names
        ]
        return _shown(entry) | {"label": None, "guesses": guesses, "back": 0}

    def _next(self) -> tuple[Entry, Pick | None] | None:
        """A random review when one is due, or when the model has no pick ready."""
        due = random_is_due([entry.random for entry in self._entries() if entry.label])
        picks = self._learner.picks if self._learner else ()
        random = ((text, RANDOM, None) for text in self._sample.random)
        picked = ((pick.text, MODEL, pick) for pick in picks)
        unpicked = ((text, MODEL, None) for text in self._sample.pickable)
        for text, how, pick in chain(*((random, picked) if due else (picked, random)), unpicked):
            if key_of(text) not in self.file.records:
                return Entry(str(self._source.rows[text]), text, picked=how), pick
        return None

    def _doubts(self, doubts: list[tuple[Label, str]] | None) -> list[dict[str, Any]] | None:
        if doubts is None:
            return None
        return [
            _shown(entry) | {"likelier": likelier}
            for label, likelier in doubts
            if (entry := self.file.records.get(key_of(label.text)))
            and entry.label == label.name
            and entry.key not in self._confirmed
            and likelier in self._classes.names
        ][:_SHOWN_DOUBTS]

    def _work(self) -> None:
        self._source.read()
        drawn = self._draw()
        sample = Draw(*map(self._readable, drawn))
        unread = {NOT_ENGLISH: sum(map(len, drawn)) - sum(map(len, sample))}
        domain = self._domain
        cascade = domain.store.predictor(domain.name).cascade if domain.classes else None
        self.notices = self._source.label_notices + unread_notices(unread, "not offered", cascade)
        self._sample, self._drawn = sample, True
        self._worker.activity = "Loading the model"
        # The running model starts with the settled labels, so it neither learns nor scores them.
        plan = self.plan()
        draft = domain.draft(plan, list(self._classes.names))
        self._learner = learner = ActiveLearner(draft, sample.pickable)

        def step() -> bool:
            entries = self._entries()
            labels = [
                Label(entry.text, entry.label, entry.random)
                for entry in entries
                if entry.label and entry.key not in plan.settled
            ]
            if job := learner.next_job(labels, {entry.text for entry in entries}):
                self._worker.activity = job.description
                job.do()
            return bool(job)

        self._worker.repeat(step)


def _shown(entry: Entry) -> dict[str, Any]:
    return {
        "key": entry.key,
        "row": entry.row,
        "text": shortened(entry.text),
        "label": entry.label,
        "random": entry.random,
    }
