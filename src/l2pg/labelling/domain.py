"""The domain that the workbench was opened for, as the store has it."""

import threading
from collections.abc import Sequence

from l2pg.data.labels import SENTIMENT
from l2pg.data.mapping import LabelMapping
from l2pg.data.rows import Labelled, as_labelled
from l2pg.encoders import PRESETS
from l2pg.errors import InputError
from l2pg.labelling.labels.account import Plan
from l2pg.labelling.labels.draft import Draft
from l2pg.learning import changes
from l2pg.learning.history import before_lesson
from l2pg.learning.kinds import Kind, OwnLabels, Sentiment
from l2pg.learning.outcomes import DomainInfo
from l2pg.learning.pipeline import Request, screen
from l2pg.learning.snapshot import DEFAULT_METHOD, Snapshot
from l2pg.learning.themes import with_loans
from l2pg.models.predictor import Predictor
from l2pg.models.themes import Themes
from l2pg.store import Store, disk


class StoredDomain:
    """Opening refuses all that saving would, so that nobody works for an hour in vain.

    `info` is None until the store has the domain, and `themes` until that keeps some. `revision`
    changes whenever the store does.
    """

    def __init__(
        self,
        store: Store,
        name: str,
        own: bool,
        private: bool,
        any_language: bool,
        tones: str | None,
    ) -> None:
        self.store, self.name = store, changes.clean_name(name)
        self.any_language, self._private, self._tones = any_language, private, tones
        self.info: DomainInfo | None = None
        self.themes: Themes | None = None
        self.revision, self._lock = "", threading.Lock()
        self.look()
        snapshot = self._described()
        self.encoders = snapshot.encoders_for(self.name)
        self.relearns = snapshot.method == DEFAULT_METHOD
        learned = snapshot.domains[self.name] if self.classes else None
        own = own or bool(learned and learned.kind.own_classes)
        self.kind: Kind = OwnLabels() if own else Sentiment()
        if learned and learned.kind != self.kind:
            raise InputError(
                f"The domain '{self.name}' has another kind of labels. Choose another name."
            )
        names = [*SENTIMENT, *(learned.label_set if learned else ())]
        mapping = LabelMapping.of_own(names) if own else LabelMapping()
        trial = Labelled(labels=list(SENTIMENT), mapping=mapping)
        screen(snapshot, Request(self.name, trial, private, add=bool(learned)))

    @property
    def own(self) -> bool:
        return self.kind.own_classes

    @property
    def classes(self) -> dict[str, int]:
        """Those that the domain has, with its rows of each."""
        return self.info.labels if self.info else {}

    @property
    def model(self) -> tuple[object, ...]:
        """It changes when the domain would judge a clause otherwise."""
        info = self.info
        return (info.lessons, info.borrowed_from, info.stages) if info and info.labels else ()

    def look(self) -> DomainInfo | None:
        """See what the store holds now. This is cheap while it has not changed."""
        with self._lock:
            if (revision := self.store.revision() if self.store.exists else "") != self.revision:
                found = disk.read(self.store.path, self._find) if revision else (None, None)
                (self.info, self.themes), self.revision = found, revision
            return self.info

    def answerer(self) -> Store:
        """The store, or the starter if there is none yet."""
        return self.store if self.store.exists else Store.starter(device=self.store.device)

    def judge(self) -> Predictor:
        """What tells complaints from praise: the domain, unless its classes have no tones."""
        if self.info and self.info.tones and self.classes:
            return self.store.predictor(self.name)
        shared = self.store.exists and self.store.describe_shared()
        return (self.store if shared else Store.starter(device=self.store.device)).predictor()

    def with_loans(self, themes: Themes) -> Themes:
        """Its new names gain from the domains that have a theme of that name."""
        if not self.store.exists:
            return themes
        return disk.read(self.store.path, lambda known: with_loans(known, self.name, themes))

    def draft(self, plan: Plan, offered: Sequence[str]) -> Draft:
        """A copy of the store in memory, as the save would find it."""
        snapshot, device = self.store.snapshot(), self.store.device
        afresh = plan.afresh and bool(self.classes)
        snapshot = before_lesson(snapshot, self.name, plan.supersedes, afresh)
        learner = changes.open_learner(snapshot, device)
        return Draft(learner, snapshot, self.name, self.kind, self.any_language, device, offered)

    def pinned(self) -> Store:
        """The store, which refuses to be written once another writer has been there."""
        return self.store.pinned() if self.store.exists else self.store

    def save_themes(self, store: Store, themes: Themes) -> None:
        store.keep_themes(themes, self.name, private=self._private)

    def save_labels(self, store: Store, plan: Plan, themes: Themes | None) -> list[str]:
        """Learn the plan's rows and keep any `themes`, as one change that can be undone."""
        if not plan.rows:
            raise InputError("No label is left to learn. To take a save back, use `l2pg undo`.")
        texts, labels = [row.text for row in plan.rows], [row.label for row in plan.rows]
        lasting = self._lasting(plan)
        # As known classes, a few rows of many classes cannot be taken for ids.
        mapping = LabelMapping.of_own([*labels, *lasting]) if self.own else None
        rows = as_labelled(texts, labels, None, mapping, random=[row.random for row in plan.rows])
        report = store.learn(
            self.name,
            rows,
            private=self._private,
            add=bool(lasting),
            replace=plan.afresh and bool(self.classes),
            supersedes=plan.supersedes,
            tones=self._tones,
            undoable=True,
            themes=themes,
            scored=not plan.foreign,
            trust_labels=True,  # Each was given by name, and the doubtful ones have been listed.
            any_language=self.any_language,
        )
        told = f"'{self.name}' now rests on {sum(report.domain.labels.values()):,} labels."
        return [told, *report.notices[len(rows.notices()) :]]

    def _described(self) -> Snapshot:
        if self.store.exists:
            return disk.load(self.store.path)
        disk.require_room(self.store.path)
        return Snapshot.empty(DEFAULT_METHOD, PRESETS["default"])

    def _find(self, known: Snapshot) -> tuple[DomainInfo | None, Themes | None]:
        if not (domain := known.domains.get(self.name)):
            return None, None
        return DomainInfo.of(known, self.name), domain.themes and domain.themes.in_memory()

    def _lasting(self, plan: Plan) -> tuple[str, ...]:
        """The classes of the version that the plan's rows are added to."""
        if plan.afresh:
            return ()
        start = before_lesson(self._described(), self.name, plan.supersedes)
        return start.domains[self.name].label_set.names if self.name in start.domains else ()
