"""The `Store`: one folder of learned domains."""

import hashlib
import os
from collections.abc import Iterable
from dataclasses import replace

from l2pg.data.mapping import LabelMap, LabelMapping
from l2pg.data.rows import Labelled, as_labelled, as_texts
from l2pg.encoders import PRESETS, EncoderSpec, check_device, load_encoder, resolve
from l2pg.errors import InputError, StoreError
from l2pg.files import local_path
from l2pg.learning import changes, pipeline, upgrade
from l2pg.learning.distilling import DistilReport, distil
from l2pg.learning.evaluation import Evaluation, evaluate
from l2pg.learning.knowledge import DEFAULT_METHOD, Knowledge
from l2pg.learning.learner import load_learner
from l2pg.learning.pipeline import DomainInfo, LearnReport
from l2pg.learning.settings import Settings
from l2pg.learning.suggestion import suggest
from l2pg.models.cascade import Effort
from l2pg.models.predictor import Prediction, Predictor
from l2pg.store import disk
from l2pg.store.parts import is_damaged
from l2pg.store.starter import is_starter_folder, starter_folder


class Store:
    """A folder of learned domains. It holds no text, and every call sees its latest state.

    Opening creates nothing. The first `learn` makes a default store; `Store.create` makes others.
    """

    def __init__(self, path: str | os.PathLike[str], *, device: str = "cpu") -> None:
        check_device(device)
        self.path = local_path(path).absolute()
        self.device = device

    def __repr__(self) -> str:
        return f"Store({str(self.path)!r})"

    @classmethod
    def create(
        cls,
        path: str | os.PathLike[str],
        *,
        method: str = DEFAULT_METHOD,
        encoder: str | None = None,
        starter: bool = True,
        device: str = "cpu",
    ) -> "Store":
        """Make a store in a new or empty folder. Its method and first encoder are for good."""
        store = cls(path, device=device)
        store._require_new()
        first, *later = load_learner(method).encoders(resolve(encoder) if encoder else None)
        knowledge = _fresh(method, first, starter)
        for spec in later:
            knowledge = upgrade.add_track(knowledge, _fresh(method, spec, starter), Settings())
        store._write_new(knowledge)
        return store

    @classmethod
    def starter(cls, *, device: str = "cpu") -> "Store":
        """The cached store that knows only the bundled texts. It can only predict."""
        return cls(starter_folder(DEFAULT_METHOD, PRESETS["default"]), device=device)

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
        return hashlib.sha256(disk.manifest_bytes(self.path)).hexdigest()

    def domains(self) -> list[DomainInfo]:
        """In the order learned."""
        knowledge = disk.load(self.path)
        return [DomainInfo.of(knowledge, name) for name in knowledge.domains]

    def describe_shared(self) -> str | None:
        """In words, what answers when no domain is named, if anything does."""
        knowledge = disk.load(self.path)
        if knowledge.general is None:
            return None
        names = list(knowledge.domains if knowledge.predict_only else knowledge.lenders())
        if len(names) == 1:
            return f"what '{names[0]}' " + ("learned" if knowledge.predict_only else "lends")
        return f"what these domains share ({changes.some_names(names)})"

    def label_mapping(self, domain: str | None) -> LabelMapping | None:
        """How the domain's labels were written, so that later files are read the same way."""
        mapping = changes.find_domain(disk.load(self.path), domain).label_mapping
        return LabelMapping.from_json(mapping) if mapping else None

    def learn(
        self,
        domain: str,
        texts: Iterable[object] | Labelled,
        labels: Iterable[object] | None = None,
        *,
        label_map: LabelMap | None = None,
        private: bool = False,
        add: bool = False,
        replace: bool = False,
        trust_labels: bool = False,
        any_language: bool = False,
    ) -> LearnReport:
        """Learn a new domain, `add` rows to one, or `replace` one, which forgets it first.

        A `private` domain borrows but never lends. `trust_labels` confirms labels that run
        against what the store knows. Rows that `l2pg.tables` has read need no `labels`.
        """
        self._require_own()
        remembered = self.label_mapping(domain) if add else None
        rows, name = _labelled(texts, labels, label_map, remembered), changes.clean_name(domain)
        request = pipeline.Request(
            name, rows, private, add, replace, trust_labels, any_language, self.device
        )
        template = None
        if not self.exists:
            disk.require_room(self.path)
            if add or replace:
                disk.load(self.path)  # It says that there is no store.
            pipeline.screen(Knowledge.empty(DEFAULT_METHOD, PRESETS["default"]), request)
            template = Store.starter().path
        report = disk.change(self.path, lambda known: pipeline.learn(known, request), template)
        if template:
            report.notices.append(f"Made a new store in {self.path}.")
        return report

    def distil(
        self, texts: Iterable[object], domain: str, *, any_language: bool = False
    ) -> DistilReport:
        """Train a fast first stage on a domain's own answers to unlabelled texts, if it pays."""
        self._require_own()
        name, strings = changes.clean_name(domain), as_texts(texts)
        return disk.change(
            self.path, lambda known: distil(known, name, strings, any_language, self.device)
        )

    def upgrade(self, encoder: str) -> None:
        """Add the encoder `accurate` or `multilingual` as a later stage. It is downloaded."""

        def add(known: Knowledge) -> tuple[Knowledge, None]:
            spec = upgrade.choose_upgrade(known, encoder)
            fresh = _fresh(known.method, spec, upgrade.has_starter(known))
            return upgrade.add_track(known, fresh, Settings()), None

        self._require_own()
        disk.change(self.path, add)

    def predictor(self, domain: str | None = None) -> Predictor:
        """The domain's cascade as it is now, or with no domain the shared one."""
        return disk.read(
            self.path,
            lambda known: Predictor(known.cascade(changes.find_domain(known, domain)), self.device),
        )

    def predict(
        self,
        texts: Iterable[object],
        domain: str | None = None,
        *,
        explain: bool = False,
        effort: Effort = "normal",
        any_language: bool = False,
    ) -> list[Prediction]:
        """One prediction for each text, in order."""
        predictor = self.predictor(domain)
        return predictor.predict(texts, explain=explain, effort=effort, any_language=any_language)

    def evaluate(
        self,
        texts: Iterable[object] | Labelled,
        labels: Iterable[object] | None = None,
        domain: str | None = None,
        *,
        label_map: LabelMap | None = None,
        effort: Effort = "normal",
        trust_labels: bool = False,
        any_language: bool = False,
    ) -> Evaluation:
        """Score labelled rows. Unreadable ones, and classes that the domain lacks, are counted."""
        rows = _labelled(texts, labels, label_map, self.label_mapping(domain))
        return evaluate(self.predictor(domain), rows, effort, trust_labels, any_language)

    def suggest(
        self,
        texts: Iterable[object],
        domain: str | None = None,
        *,
        n: int = 30,
        any_language: bool = False,
    ) -> list[int]:
        """The positions of the `n` texts most worth labelling, in order."""
        return suggest(self.predictor(domain), as_texts(texts), n, any_language).positions

    def borrowers(self, domain: str) -> list[str]:
        """The domains whose classifiers `forget` would rebuild. Refuses where `forget` would."""
        knowledge = disk.load(self.path)
        changes.check_removal(knowledge, domain)
        return knowledge.borrowers(changes.clean_name(domain))

    def forget(self, domain: str) -> list[str]:
        """Remove a domain and its influence, and give the domains that were rebuilt."""
        name = changes.clean_name(domain)
        self._require_own()
        self.tidy()
        return disk.change(
            self.path,
            lambda known: (changes.forget(known, name, _damaged(known)), known.borrowers(name)),
        )

    def damaged(self) -> list[str]:
        """The domains whose contributions are missing or changed. `forget` does without them."""
        return _damaged(disk.load(self.path))

    def tidy(self) -> None:
        """Delete files that a killed writer left behind. Every write does this too."""
        disk.load(self.path)  # Taking the lock would create a missing folder.
        with disk.writing(self.path):
            pass

    def export(self, domain: str, path: str | os.PathLike[str]) -> tuple[str, ...]:
        """Write a predict-only store of one domain, and give the domains that it borrowed from."""
        name, target = changes.clean_name(domain), Store(path)
        target._require_new()
        copy, lenders = disk.read(
            self.path,
            lambda known: (changes.exported(known, name), changes.influences(known, name)),
        )
        target._write_new(copy)
        return lenders

    def _require_own(self) -> None:
        if is_starter_folder(self.path):  # Every new store on this machine is a copy of it.
            raise StoreError("The built-in starter can only predict. Give the store a folder.")

    def _require_new(self) -> None:
        if self.exists:
            raise StoreError(f"There is already a store in {self.path}. Choose another folder.")
        disk.require_room(self.path)

    def _write_new(self, knowledge: Knowledge) -> None:
        with disk.writing(self.path):
            self._require_new()
            disk.save(self.path, knowledge)


def _fresh(method: str, encoder: EncoderSpec, starter: bool) -> Knowledge:
    load_encoder(encoder)  # A model that cannot be had must leave nothing behind.
    return (
        disk.load(starter_folder(method, encoder)) if starter else Knowledge.empty(method, encoder)
    )


def _damaged(knowledge: Knowledge) -> list[str]:
    return [
        name
        for name, domain in knowledge.domains.items()
        if any(is_damaged(fit.contribution) for fit in domain.fits.values())
    ]


def _labelled(
    texts: Iterable[object] | Labelled,
    labels: Iterable[object] | None,
    label_map: LabelMap | None,
    remembered: LabelMapping | None,
) -> Labelled:
    if isinstance(texts, Labelled):
        if labels is not None:
            raise InputError("These rows have their labels already. Name the other arguments.")
        rows = texts
    elif labels is None:
        raise InputError("Give the labels too, one for each text.")
    else:
        rows = as_labelled(texts, labels, label_map, remembered)
    # How an earlier file was numbered is only a guess about this one.
    return replace(rows, assumed=True) if rows.mapping == remembered and not label_map else rows
