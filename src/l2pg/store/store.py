"""The `Store`: one folder of learned domains."""

import copy
import os
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar, cast

from l2pg.data.coded import Coded, as_coded
from l2pg.data.mapping import LabelMap, LabelMapping, reading_as
from l2pg.data.rows import Labelled, as_labelled, as_texts, with_classes
from l2pg.encoders import PRESETS, EncoderSpec, check_device, load_encoder, resolve
from l2pg.errors import InputError, StoreError, option
from l2pg.files import local_path
from l2pg.learning import changes, history, pipeline, theme_steps, upgrade
from l2pg.learning.assessment.baselines import cascade_without
from l2pg.learning.assessment.evaluation import Evaluation, evaluate
from l2pg.learning.distilling import DistilReport, distil
from l2pg.learning.learner import load_learner
from l2pg.learning.outcomes import DomainInfo, LearnReport, OpenDomain, mapping_of
from l2pg.learning.settings import Settings
from l2pg.learning.snapshot import DEFAULT_METHOD, Snapshot
from l2pg.learning.themes import edit_themes, keep_themes
from l2pg.models.cascade import Effort
from l2pg.models.predictions import Predictions
from l2pg.models.predictor import Predictor
from l2pg.models.suggestion import Positions, suggest
from l2pg.models.themes import Themes
from l2pg.store import disk
from l2pg.store.parts import DamagedPartError
from l2pg.store.starter import is_starter_folder, starter_folder
from l2pg.themes import ThemeScores, read_clauses, read_frame
from l2pg.themes import evaluate as evaluate_themes

T = TypeVar("T")


class Store:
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

    def __init__(self, path: str | os.PathLike[str], *, device: str = "cpu") -> None:
        check_device(device)
        self.path = local_path(path).absolute()
        self.device = device
        self._expected: str | None = None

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

    def pinned(self) -> "Store":
        """The same store, which refuses to be written once it has changed from what it is now.

        Pin it before asking a user, so that a change is the one that they agreed to.
        """
        pinned = copy.copy(self)
        pinned._expected = self.revision()
        return pinned

    def snapshot(self) -> Snapshot:
        """All of the store, read into memory. With none yet, it is what `learn` starts from."""
        if not self.exists:
            disk.require_room(self.path)
        return disk.read(self.path if self.exists else Store.starter().path, disk.in_memory)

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

    def themes(self, domain: str | None = None) -> Themes | None:
        """The themes that a domain keeps, if any."""

        def kept(known: Snapshot) -> Themes | None:
            found = changes.find_domain(known, domain).themes
            return found and replace(
                found, weights=dict(found.weights), contribution=dict(found.contribution)
            )

        return disk.read(self.path, kept)

    def find_themes(
        self,
        texts: Iterable[object],
        domain: str,
        *,
        count: int | None = None,
        private: bool = False,
        any_language: bool = False,
    ) -> Themes:
        """Find themes and keep them. Beside kept ones, they are new ones from what those miss.

        This and the next two make the domain if need be, and `undo` takes each back.
        """
        name, strings = changes.clean_name(domain), as_texts(texts)
        return self._change_themes(
            name,
            private,
            lambda known: theme_steps.find(known, name, strings, count, any_language, self.device),
        )

    def keep_themes(self, themes: Themes, domain: str, *, private: bool = False) -> Themes:
        """Make these the domain's themes, wherever they were edited."""
        name = changes.clean_name(domain)
        return self._change_themes(name, private, lambda known: keep_themes(known, name, themes))

    def edit_themes(
        self,
        domain: str,
        *,
        names: Any = None,
        rename: Mapping[str, str] | None = None,
        merge: Mapping[str, Sequence[str]] | None = None,
        drop: Collection[str] = (),
        private: bool = False,
    ) -> Themes:
        """Add a code frame of `names`, as for `aspects` or as a file's `Path`, and edit the themes.

        `merge` has the themes that go into each new name.

        >>> store.edit_themes("kettles", names="leaks, lid, handle, noise:loud|hum").names
        ('leaks', 'lid', 'handle', 'noise')
        >>> store.edit_themes("kettles", merge={"parts": ["lid", "handle"]}, drop=["noise"]).names
        ('leaks', 'parts')
        """
        name = self.domain(domain).name if names is None else changes.clean_name(domain)
        frame = None if names is None else read_frame(names)
        dropped = [drop] if isinstance(drop, str) else drop
        return self._change_themes(
            name, private, lambda known: edit_themes(known, name, frame, rename, merge, dropped)
        )

    def learn_themes(
        self,
        texts: Iterable[object] | Coded,
        codes: Any = None,
        domain: str | None = None,
        *,
        add: bool = False,
        replace: bool = False,
        private: bool = False,
        any_language: bool = False,
    ) -> ThemeScores:
        """Learn themes from texts that are each coded with any number of them, and score them.

        Rows that `l2pg.tables.read_coded` has read need no `codes`.

        >>> texts = ["The lid leaks.", "Loud, and it drips.", "It hums.", "Looks fine."]
        >>> _ = store.learn_themes(texts, ["leaks", "leaks;noise", "noise", ""], "kettles")
        >>> store.themes("kettles").names
        ('leaks', 'noise')
        """
        name = changes.clean_name(domain or "")
        coded = _coded(texts, codes, () if replace else self.theme_names(name))
        step = partial(
            theme_steps.learn, name=name, coded=coded, add=add, afresh=replace, private=private,
            any_language=any_language, device=self.device,
        )  # fmt: skip
        return self._change(step, creating=not (add or replace))

    def evaluate_themes(
        self,
        texts: Iterable[object] | Coded,
        codes: Any = None,
        domain: str | None = None,
        *,
        any_language: bool = False,
    ) -> ThemeScores:
        """Score a domain's themes on coded texts that it has not learned."""
        if not (kept := self.themes(domain)):
            raise InputError(
                f"There are no themes to score. Name a {option('domain')} that has some."
            )
        coded = _coded(texts, codes, kept.names)
        table = read_clauses(self.predictor(domain), coded.texts, kept.space, "low", any_language)
        return evaluate_themes(kept, table, coded)

    def theme_names(self, domain: str) -> tuple[str, ...]:
        """Those that a domain keeps. It need not exist."""
        known = disk.load(self.path).domains if self.exists else {}
        found = known.get(changes.clean_name(domain))
        return found.themes.names if found and found.themes else ()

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

    def predictor(self, domain: str | None = None) -> Predictor:
        """The domain's cascade as it is now, or with no domain the shared one.

        >>> store.predictor("kettles").classes
        ('negative', 'positive')
        """
        return self.open_domain(domain).predictor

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

    def damaged(self) -> list[str]:
        """The domains whose contributions are missing or changed. `forget` does without them."""
        return disk.damaged(disk.load(self.path))

    def tidy(self) -> None:
        """Delete files that a killed writer left behind. Every write does this too."""
        disk.load(self.path)  # Taking the lock would create a missing folder.
        with disk.writing(self.path):
            pass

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

    def _change(self, step: Callable[[Snapshot], tuple[Snapshot, T]], creating: bool = False) -> T:
        self._require_own()
        if new := creating and not self.exists:
            disk.require_room(self.path)
        template = Store.starter().path if new else None
        return disk.change(self.path, step, template, self._expected)

    def _change_themes(
        self, name: str, private: bool, step: Callable[[Snapshot], Snapshot]
    ) -> Themes:
        self._change(lambda known: theme_steps.changed(known, name, private, step), creating=True)
        return cast(Themes, self.themes(name))

    def _require_own(self) -> None:
        if is_starter_folder(self.path):  # Every new store on this machine is a copy of it.
            raise StoreError("The built-in starter can only predict. Give the store a folder.")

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


def _coded(texts: Iterable[object] | Coded, codes: Any, known: Collection[str]) -> Coded:
    if isinstance(texts, Coded):
        return texts
    if codes is None:
        raise InputError("Give the codes too: the themes of each text.")
    return as_coded(texts, codes, known=known)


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
