"""One sitting: what to show next, and what each key press and button does."""

import threading
from collections import Counter
from collections.abc import Callable
from dataclasses import asdict, replace
from itertools import chain
from typing import Any

from l2pg.errors import InputError
from l2pg.labelling.background import Background
from l2pg.labelling.classes import Classes
from l2pg.labelling.coach import Coach, Label, Pick
from l2pg.labelling.curve import Progress
from l2pg.labelling.deck import Deck
from l2pg.labelling.labels import Entry, LabelFile, key_of
from l2pg.labelling.target import Target
from l2pg.models.picking import random_is_due
from l2pg.reports import make_report
from l2pg.tables.table import RANDOM
from l2pg.tables.unlabelled import MODEL

_SHOWN_CHARACTERS = 20_000
_SHOWN_DOUBTS = 50


class StaleError(InputError):
    """Another tab has answered for that review."""


class Sitting:
    """Safe to call from many threads. The lock is never held while a model works."""

    def __init__(self, deck: Deck, file: LabelFile, classes: Classes, target: Target) -> None:
        self.report: str | None = None
        self._deck, self._file, self._classes, self._target = deck, file, classes, target
        self._lock, self._news, self._background = (
            threading.RLock(),
            threading.Event(),
            Background(),
        )
        self._coach: Coach | None = None
        self._offer: tuple[Entry, Pick | None] | None = None
        self._confirmed: set[str] = set()
        self._job: threading.Thread | None = None
        self._activity, self._fault, self._outcome = "Reading the file", "", ""
        self._settle_account()
        entries = self._entries()
        self._afresh = target.afresh(entries)
        # What the running model starts with, and so must neither learn nor be scored on.
        self._learned = {} if self._afresh else target.learned(entries)
        deck.deal(entry.text for entry in entries)

    def start(self) -> None:
        self._background.start(self._work, self._work_failed)

    def close(self) -> None:
        self._background.stop()
        self._news.set()
        self._background.join()

    def state(self, at: str | None = None, before: str | None = None) -> dict[str, Any]:
        """All that the page shows. Its `review` is the next one, or one `at` or `before` a key."""
        with self._lock:
            entries, coach = self._entries(), self._coach
            counts = Counter(entry.label for entry in entries)
            finished = self._deck.whole or bool(self._fault)  # Before the deck is looked at.
            return {
                "domain": self._target.name,
                "own": self._target.own,
                "adding": not self._afresh,
                "classes": list(self._classes.names),
                "review": self._review(at, before),
                "finished": finished,
                "labels": len(entries) - counts[""],
                "skipped": counts[""],
                "counts": [(name, counts[name]) for name in self._classes.names if counts[name]],
                **asdict(coach.progress if coach else Progress()),
                "doubts": self._doubts(),
                "unsaved": self.unsaved(),
                "file": str(self._file.path),
                "notices": self._deck.notices,
                "activity": self._activity and f"{self._activity}…",
                "fault": self._fault,
                "working": bool(self._job and self._job.is_alive()),
                "outcome": self._outcome,
                "report": bool(self.report),
            }

    def unsaved(self) -> int:
        return len(self._target.unsaved(self._entries()))

    def label(self, key: str, written: str, was: str | None) -> None:
        """Record a label, or with an empty one a skip, if the review is as the page saw it."""
        with self._lock:
            self._file.refresh()
            entry = self._file.entries.get(key)
            if entry and entry.label != was:
                done = f"labelled {entry.label}" if entry.label else "skipped"
                raise StaleError(f"That review was {done} elsewhere. To change that, go back.")
            if not entry and self._offer and self._offer[0].key == key:
                entry = replace(self._offer[0], saved_in=self._target.mark)
            if not entry:
                raise StaleError("That review is no longer on offer. Here is the next one.")
            name = written and self._classes.find(written)
            self._file.put([replace(entry, label=name)])
            if name:
                self._classes.add(name)
            if was is not None:
                self._confirmed.add(key)
            self._news.set()

    def save(self) -> None:
        self._begin("Saving", self._save)

    def make_report(self) -> None:
        self._begin("Making the report, which reads every review", self._make_report)

    def _entries(self) -> list[Entry]:
        return list(self._file.entries.values())

    def _review(self, at: str | None, before: str | None) -> dict[str, Any] | None:
        entries = self._file.entries
        if before and (keys := list(entries)):
            at = keys[max(keys.index(before) - 1, 0) if before in entries else -1]
        if at in entries:
            return _shown(entries[at]) | {"guesses": []}
        if not self._offer or self._offer[0].key in entries:
            self._offer = self._next()
        if not self._offer:
            return None
        entry, pick = self._offer
        guesses = (
            [{"label": name, "chance": chance} for name, chance in pick.guesses] if pick else []
        )
        return _shown(entry) | {"label": None, "guesses": guesses}

    def _next(self) -> tuple[Entry, Pick | None] | None:
        """A random review when one is due, or when the model has no pick ready."""
        due = random_is_due([entry.random for entry in self._entries() if entry.label])
        sample = self._deck.sample
        random = ((text, RANDOM, None) for text in sample.random)
        picked = ((pick.text, MODEL, pick) for pick in (self._coach.picks if self._coach else ()))
        unpicked = ((text, MODEL, None) for text in sample.pickable)
        for text, how, pick in chain(*((random, picked) if due else (picked, random)), unpicked):
            if key_of(text) not in self._file.entries:
                return Entry(str(self._deck.rows[text]), text, picked=how), pick
        return None

    def _doubts(self) -> list[dict[str, Any]]:
        return [
            _shown(entry) | {"likelier": doubt.likelier}
            for doubt in (self._coach.doubts if self._coach else ())
            if (entry := self._file.entries.get(key_of(doubt.text)))
            and entry.label == doubt.name
            and entry.key not in self._confirmed
        ][:_SHOWN_DOUBTS]

    def _work(self) -> None:
        self._deck.read([entry.text for entry in self._entries()])
        self._activity = "Loading the model"
        self._coach = coach = Coach(self._target.student(self._afresh), self._deck.sample.pickable)
        while not self._background.stopped:
            self._news.clear()
            entries = self._entries()
            labels = [
                Label(entry.text, entry.label, entry.random and entry.key not in self._learned)
                for entry in entries
                if entry.label and entry.label != self._learned.get(entry.key)
            ]
            if chore := coach.next_chore(labels, {entry.text for entry in entries}):
                self._activity = chore.description
                chore.do()
            elif not self._background.stopped:
                self._activity = ""
                self._news.wait()

    def _work_failed(self, why: str) -> None:
        self._activity, self._coach = "", None
        self._fault = f"Your labels are still kept, but no model is learning from them. {why}"

    def _begin(self, description: str, job: Callable[[], None]) -> None:
        def failed(why: str) -> None:
            self._outcome = f"That did not work. {why}"

        with self._lock:
            if not (self._job and self._job.is_alive()):
                self._outcome, self.report = f"{description}…", None
                self._job = self._background.start(job, failed)

    def _settle_account(self) -> None:
        with self._lock:
            self._file.refresh()
            if taken := self._target.learned_elsewhere(self._entries()):
                self._file.put(self._target.marked(self._entries(), taken))

    def _save(self) -> None:
        target = self._target
        target.look()
        self._settle_account()
        if not target.unsaved(entries := self._entries()):
            self._outcome = "The store has all of these labels already."
            return
        taken, told = target.save(entries)
        with self._lock:
            self._file.refresh()
            self._file.put(target.marked(self._entries(), taken))
        self._outcome = " ".join(["Saved.", *told])

    def _make_report(self) -> None:
        target = self._target
        target.look()
        if target.own and not target.info:
            raise InputError("Save the domain first, since the report needs its classes.")
        report = make_report(
            self._deck.path,
            target.answerer(),
            target.name if target.info else None,
            title=target.name,
            options=self._deck.options,
            any_language=target.any_language,
            asking=False,
        )
        self.report = report.to_html()
        self._outcome = "The report is ready."
        if unsaved := self.unsaved():
            self._outcome += f" It does not use the {unsaved:,} labels that you have not saved."


def _shown(entry: Entry) -> dict[str, Any]:
    text = entry.text[:_SHOWN_CHARACTERS] + " […]" * (len(entry.text) > _SHOWN_CHARACTERS)
    return {
        "key": entry.key,
        "row": entry.row,
        "text": text,
        "label": entry.label,
        "random": entry.random,
    }
