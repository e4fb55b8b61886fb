"""The `Store`: one folder of learned domains."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from l2pg.data.mapping import LabelMap, LabelMapping, reading_as
from l2pg.data.rows import Labelled, as_labelled, as_texts, with_classes
from l2pg.encoders import PRESETS, EncoderSpec, load_encoder, resolve
from l2pg.errors import InputError, StoreError
from l2pg.learning import changes, history, pipeline, upgrade
from l2pg.learning.assessment.baselines import cascade_without
from l2pg.learning.assessment.evaluation import Evaluation, evaluate
from l2pg.learning.distilling import DistilReport, distil
from l2pg.learning.learner import load_learner
from l2pg.learning.outcomes import DomainInfo, LearnReport, mapping_of
from l2pg.learning.settings import Settings
from l2pg.learning.snapshot import DEFAULT_METHOD, Snapshot
from l2pg.models.cascade import Effort
from l2pg.models.predictions import Predictions
from l2pg.models.predictor import Predictor
from l2pg.models.suggestion import Positions, suggest
from l2pg.models.themes import Themes
from l2pg.store import disk
from l2pg.store.parts import DamagedPartError
from l2pg.store.starter import starter_folder
from l2pg.store.themes import ThemeStore


class Store(ThemeStore):
    """A folder of learned domains. It holds no text, and every call sees its latest state.

    Opening creates nothing. The first `learn` makes a default store; `Store.create` makes others.

    The methods' examples each go on from this one:

    >>> store = Store("clients")
    >>> texts = ["Boils in no time.", "The lid cracked in a week.", "Quiet and quick.", "It leaks."]
    >>> store.learn("kettles", texts, [5, 1, 4, 2]).rows
    4
    >>> store.predict(["A lovely kettle."], "kettles")[0].label
    'positive'
    """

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
        """Make a store in a new or empty folder. Its method and first encoder are for good.

        >>> Store.create("bare", starter=False).domains()
        []
        """
        store = cls(path, device=device)
        store._require_new()
        first, *later = load_learner(method).encoders(resolve(encoder) if encoder else None)
        snapshot = _fresh(method, first, starter)
        for spec in later:
            snapshot = upgrade.add_track(snapshot, _fresh(method, spec, starter), Settings())
        store._write_new(snapshot)
        return store

    @classmethod
    def starter(cls, *, device: str = "cpu") -> "Store":
        """The cached store that has learned from no client. It can only predict.

        >>> Store.starter().predict(["It broke in a week."])[0].label
        'negative'
        """
        return cls(starter_folder(DEFAULT_METHOD, PRESETS["default"]), device=device)

    def label_mapping(self, domain: str | None) -> LabelMapping | None:
        """How the domain's labels were written, so that later files are read the same way.

        >>> store.label_mapping("kettles").class_of("4")
        'positive'
        """
        return mapping_of(changes.find_domain(disk.load(self.path), domain))

    def reading(
        self,
        domain: str,
        *,
        own_labels: bool | None = None,
        add: bool = False,
        replace: bool = False,
    ) -> LabelMapping | None:
        """The mapping that `learn` starts from, with these options. Give it to `read_labelled`."""
        if not (add or replace):
            return reading_as(None, bool(own_labels))
        found = changes.find_domain(disk.load(self.path), domain)
        if add and not found.unlabelled:
            return reading_as(mapping_of(found), bool(own_labels))
        return reading_as(None, found.kind.own_classes if own_labels is None else own_labels)

    def learn(
        self,
        domain: str,
        texts: Iterable[object] | Labelled,
        labels: Iterable[object] | None = None,
        *,
        label_map: LabelMap | None = None,
        own_labels: bool | None = None,
        tones: str | Mapping[Any, str] | None = None,
        terms: Iterable[object] | None = None,
        random: Iterable[object] | None = None,
        private: bool = False,
        add: bool = False,
        replace: bool = False,
        trust_labels: bool = False,
        any_language: bool = False,
        supersedes: str | None = None,
        undoable: bool = False,
        scored: bool = True,
        themes: Themes | None = None,
    ) -> LearnReport:
        """Learn a new domain, `add` rows to one, or `replace` one, which forgets it first.

        A `private` domain borrows but never lends. `trust_labels` confirms labels that run
        against what the store knows. Rows that `l2pg.tables` has read need no `labels`.

        With `own_labels`, the labels' values are the classes. With `terms`, each label is the
        sentiment towards that row's term. If a picker chose the rows, `random` marks those that
        it drew at random, and the scores rest on them alone. `tones` says which own labels are
        negative or positive. A replacement keeps the domain's kind, unless `own_labels`, `terms` or
        `label_map` gives another.

        The rest serve a labelling session. The rows take the place of the lesson that this one
        `supersedes`. If `undoable`, even a new domain's lesson or a replacement can be undone, and
        no other domain changes. Unless `scored`, the rows' scores stay out of the store. `themes`
        are kept in the same change.

        >>> texts = ["Where is my parcel?", "It came late.", "I paid twice.", "My card failed."]
        >>> topics = ["post", "post", "money", "money"]
        >>> store.learn("desk", texts, topics, own_labels=True).domain.labels
        {'money': 2, 'post': 2}
        """
        self._require_own()
        told = label_map or terms is not None or isinstance(texts, Labelled)
        own = False if told and own_labels is None else own_labels
        remembered = self.reading(domain, own_labels=own, add=add, replace=replace)
        rows = _labelled(texts, labels, label_map, remembered, terms, random)
        request = pipeline.Request(
            changes.clean_name(domain),
            rows,
            private=private,
            add=add,
            replace=replace,
            same_kind=own_labels is None and not label_map,
            trust_labels=trust_labels,
            any_language=any_language,
            device=self.device,
            tones=tones if tones is None or isinstance(tones, str) else _pairs(tones),
            supersedes=supersedes,
            undoable=undoable,
            scored=scored,
            themes=themes,
        )
        if new := not self.exists:
            pipeline.screen(Snapshot.empty(DEFAULT_METHOD, PRESETS["default"]), request)
        report = self._change(lambda known: pipeline.learn(known, request), creating=True)
        if new:
            report.notices.append(f"Made a new store in {self.path}.")
        return report

    def distil(
        self, texts: Iterable[object], domain: str, *, any_language: bool = False
    ) -> DistilReport:
        """Train a fast first stage on a domain's own answers to unlabelled texts, if it pays.

        >>> store.distil(["Too few texts to learn from."], "kettles").kept
        False
        """
        self._require_own()
        name, strings = changes.clean_name(domain), as_texts(texts)
        return self._change(lambda known: distil(known, name, strings, any_language, self.device))

    def upgrade(self, encoder: str) -> None:
        """Add the encoder `accurate` or `multilingual` as a later stage. It is downloaded.

        In an older store, `default` lets the later domains use the bundled encoder.

        >>> store.upgrade("multilingual")  # doctest: +SKIP
        """

        def add(known: Snapshot) -> tuple[Snapshot, None]:
            spec = upgrade.choose_upgrade(known, encoder)
            fresh = _fresh(known.method, spec, upgrade.has_starter(known))
            return upgrade.add_track(known, fresh, Settings()), None

        self._change(add)

    def predict(
        self,
        texts: Iterable[object],
        domain: str | None = None,
        *,
        explain: bool = False,
        effort: Effort = "normal",
        any_language: bool = False,
        aspects: str | Iterable[str] | None = None,
        terms: Iterable[object] | None = None,
    ) -> Predictions:
        """One prediction for each text, in order.

        `aspects` names subjects to look for in every text. `terms` gives one for each text, and
        asks for the sentiment towards it.

        >>> [found] = store.predict(["Lovely pasta, but a rude waiter."], aspects="food,service")
        >>> {name: mention.label for name, mention in found.aspects.items()}
        {'food': 'positive', 'service': 'negative'}
        """
        return self.predictor(domain).predict(
            texts,
            explain=explain,
            effort=effort,
            any_language=any_language,
            aspects=aspects,
            terms=terms,
        )

    def evaluate(
        self,
        texts: Iterable[object] | Labelled,
        labels: Iterable[object] | None = None,
        domain: str | None = None,
        *,
        label_map: LabelMap | None = None,
        terms: Iterable[object] | None = None,
        effort: Effort = "normal",
        trust_labels: bool = False,
        any_language: bool = False,
    ) -> Evaluation:
        """Score labelled rows. Unreadable ones, and classes that the domain lacks, are counted.

        >>> store.evaluate(["Wonderful kettle.", "It broke."], [5, 1], "kettles").accuracy
        1.0
        """
        rows = _labelled(texts, labels, label_map, self.label_mapping(domain), terms)

        def without_labels(known: Snapshot) -> Predictor | None:
            cascade = cascade_without(known, changes.clean_name(domain)) if domain else None
            return Predictor(cascade, self.device) if cascade else None

        predictor, baseline = self.predictor(domain), None
        with suppress(DamagedPartError):  # Another domain's damage must not stop this one.
            baseline = disk.read(self.path, without_labels)
        return evaluate(predictor, rows, effort, trust_labels, any_language, baseline)

    def suggest(
        self,
        texts: Iterable[object],
        domain: str | None = None,
        *,
        n: int = 30,
        exclude: Iterable[object] = (),
        own_labels: bool = False,
        any_language: bool = False,
    ) -> Positions:
        """The positions of the `n` texts most worth labelling, in order, and none in `exclude`.

        The result's `random` marks those that were drawn at random. Give it to `learn`.

        >>> list(store.suggest(["It hums.", "It leaks.", "It hums."], exclude=["It leaks."]))
        [0]
        """
        predictor, strings = self.predictor(domain), as_texts(texts)
        return suggest(predictor, strings, n, any_language, as_texts(exclude), own_labels).positions

    def borrowers(self, domain: str) -> list[str]:
        """The domains whose classifiers `forget` would rebuild. Refuses where `forget` would.

        >>> store.borrowers("starter")
        ['kettles']
        """
        snapshot = disk.load(self.path)
        changes.check_removal(snapshot, domain)
        return changes.borrowers(snapshot, changes.clean_name(domain))

    def forget(self, domain: str) -> list[str]:
        """Remove a domain and its influence, and give the domains that were rebuilt.

        >>> store.forget("starter")
        ['kettles']
        """
        name = changes.clean_name(domain)
        self._require_own()
        self.tidy()
        return self._change(
            lambda known: (
                changes.forget(known, name, disk.damaged(known)),
                changes.borrowers(known, name),
            ),
        )

    def previous(self, domain: str) -> DomainInfo:
        """The version of a domain that `undo` would restore. Refuses where `undo` would."""
        name = changes.clean_name(domain)
        known = disk.load(self.path)
        return DomainInfo.of(known.with_domain(name, history.previous(known, name)), name)

    def undo(self, domain: str) -> DomainInfo:
        """Restore a domain, bit for bit, to before its last addition, refresh or distillation.

        >>> store.learn("kettles", ["It rusts."], [1], add=True).domain.labels
        {'negative': 3, 'positive': 2}
        >>> store.undo("kettles").labels
        {'negative': 2, 'positive': 2}
        """
        name = changes.clean_name(domain)
        self._require_own()

        def restore(known: Snapshot) -> tuple[Snapshot, DomainInfo]:
            restored = history.undo(known, name)
            return restored, DomainInfo.of(restored, name)

        return self._change(restore)

    def newer_lenders(self, domain: str) -> list[str]:
        """The domains that `refresh` would borrow from. With none, there is nothing to gain."""
        return history.newer_lenders(disk.load(self.path), changes.clean_name(domain))

    def refresh(self, domain: str) -> list[str]:
        """Let a domain gain from those learned since, without its rows, and give their names.

        >>> _ = store.learn("films", ["A joy to watch.", "Dull and long."], [5, 1])
        >>> store.refresh("kettles")
        ['films']
        """
        name = changes.clean_name(domain)
        return self._change(
            lambda known: (history.refresh(known, name), history.newer_lenders(known, name)),
        )

    def rename(self, domain: str, name: str) -> None:
        """Give a domain another name, also wherever others record that they borrowed from it.

        >>> store.rename("kettles", "Kettles Ltd")
        >>> store.domains()[-1].name
        'Kettles Ltd'
        """
        old, new = changes.clean_name(domain), changes.clean_name(name)
        self._change(lambda known: (history.rename(known, old, new), None))

    def export(self, domain: str, path: str | os.PathLike[str]) -> tuple[str, ...]:
        """Write a predict-only store of one domain, and give the domains that it borrowed from.

        >>> store.export("kettles", "kettles-model")
        ('starter',)
        >>> Store("kettles-model").predict(["It broke in a week."])[0].label
        'negative'
        """
        name, target = changes.clean_name(domain), Store(path)
        target._require_new()
        alone, lenders = disk.read(
            self.path,
            lambda known: (changes.exported(known, name), changes.influences(known, name)),
        )
        target._write_new(alone)
        return lenders

    def _require_new(self) -> None:
        if self.exists:
            raise StoreError(f"There is already a store in {self.path}. Choose another folder.")
        disk.require_room(self.path)

    def _write_new(self, snapshot: Snapshot) -> None:
        with disk.writing(self.path):
            self._require_new()
            disk.save(self.path, snapshot)


def _fresh(method: str, encoder: EncoderSpec, starter: bool) -> Snapshot:
    load_encoder(encoder)  # A model that cannot be had must leave nothing behind.
    return (
        disk.load(starter_folder(method, encoder)) if starter else Snapshot.empty(method, encoder)
    )


def _pairs(tones: Mapping[Any, str]) -> str:
    return ",".join(f"{name}={tone}" for name, tone in tones.items())


def _labelled(
    texts: Iterable[object] | Labelled,
    labels: Iterable[object] | None,
    label_map: LabelMap | None,
    remembered: LabelMapping | None,
    terms: Iterable[object] | None = None,
    random: Iterable[object] | None = None,
) -> Labelled:
    if isinstance(texts, Labelled):
        if any(each is not None for each in (labels, terms, random)):
            raise InputError("These rows have their labels already. Name the other arguments.")
        rows = texts
        if remembered and remembered.own:
            if not rows.mapping.own:
                raise InputError(
                    "These rows were read as sentiment. For own labels, read them with "
                    "ReadOptions(own_labels=True)."
                )
            rows = with_classes(rows, remembered, rows.label_column or "")
    elif labels is None:
        raise InputError("Give the labels too, one for each text.")
    else:
        rows = as_labelled(texts, labels, label_map, remembered, terms=terms, random=random)
    # How an earlier file was numbered is only a guess about this one.
    guessed = rows.mapping == remembered and not (label_map or rows.mapping.own)
    return replace(rows, assumed=True) if guessed else rows
