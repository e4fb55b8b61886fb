"""The `Store`: one folder of learned domains."""

import dataclasses
import hashlib
import os
from collections.abc import Iterable
from pathlib import Path

from l2pg.encoders import PRESETS, EncoderSpec, check_device, load_encoder, resolve
from l2pg.errors import InputError, StoreError
from l2pg.evaluation.evaluation import Evaluation, evaluate
from l2pg.evaluation.suggestion import suggest
from l2pg.inference import LanguageCheck, Prediction, Predictor
from l2pg.methods import DEFAULT_METHOD, method_class
from l2pg.store import changes, disk, learning
from l2pg.store.manifest import Contents
from l2pg.store.reports import DomainInfo, LearnReport
from l2pg.store.starter import is_starter_folder, starter_folder
from l2pg.tables import Labelled, LabelMap, LabelMapping, as_labelled, as_texts


class Store:
    """A folder of learned domains. It holds no text, and every call sees its latest state.

    Opening creates nothing. The first `learn` makes a default store; `Store.create` makes others.
    """

    def __init__(self, path: str | os.PathLike[str], *, device: str = "cpu") -> None:
        check_device(device)
        self.path = Path(path).expanduser().absolute()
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
        """Make a store in a new or empty folder. Its method and encoder are fixed for good."""
        store = cls(path, device=device)
        store._require_new()
        spec = _choose_encoder(method, encoder)
        load_encoder(spec, device)  # A model that cannot be had must leave nothing behind.
        store._write_new(
            disk.load(starter_folder(method, spec)) if starter else Contents(method, spec)
        )
        return store

    @classmethod
    def starter(cls, *, device: str = "cpu") -> "Store":
        """The cached store that knows only the sample corpus. It can only predict."""
        return cls(starter_folder(DEFAULT_METHOD, PRESETS["default"]), device=device)

    @property
    def exists(self) -> bool:
        return disk.exists(self.path)

    @property
    def method(self) -> str:
        return disk.load(self.path).method

    @property
    def encoder(self) -> EncoderSpec:
        return disk.load(self.path).encoder

    def revision(self) -> str:
        """A cheap value that changes whenever the store does."""
        return hashlib.sha256(disk.manifest_bytes(self.path)).hexdigest()

    def domains(self) -> list[DomainInfo]:
        """In the order learned."""
        return [DomainInfo.of(*item) for item in disk.load(self.path).memory.domains.items()]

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
        remembered = self.label_mapping(domain) if add or replace else None
        rows, name = _labelled(texts, labels, label_map, remembered), changes.clean_name(domain)
        request = learning.Request(
            name, rows, private, add, replace, trust_labels, any_language, self.device
        )
        if self.exists:
            source, known = self.path, disk.load(self.path)
            learning.screen(known, request)
        else:
            disk.require_room(self.path)
            known = Contents(DEFAULT_METHOD, PRESETS["default"])
            learning.screen(known, request)
            source = Store.starter().path
        task, used = learning.prepare(known, request)
        disk.read(source, lambda contents: learning.check_labels(contents, request, task))
        with disk.writing(self.path):
            contents = disk.load(self.path if self.exists else source)
            if contents.encoder != known.encoder:
                raise StoreError(f"The store in {self.path} was made anew meanwhile. Try again.")
            memory, report = learning.learn(contents, request, task, used)
            disk.save(self.path, dataclasses.replace(contents, memory=memory))
        return report

    def predictor(self, domain: str | None = None) -> Predictor:
        """The domain's classifier as it is now, or with no domain the shared one."""

        def build(contents: Contents) -> Predictor:
            classifier = contents.memory.classifier(changes.find_domain(contents, domain))
            return Predictor(contents.encoder, classifier, self.device)

        return disk.read(self.path, build)

    def predict(
        self,
        texts: Iterable[object],
        domain: str | None = None,
        *,
        explain: bool = False,
        any_language: bool = False,
    ) -> list[Prediction]:
        """One prediction for each text, in order."""
        return self.predictor(domain).predict(texts, explain=explain, any_language=any_language)

    def evaluate(
        self,
        texts: Iterable[object] | Labelled,
        labels: Iterable[object] | None = None,
        domain: str | None = None,
        *,
        label_map: LabelMap | None = None,
        any_language: bool = False,
    ) -> Evaluation:
        """Score labelled rows. Those of a class that the domain lacks are counted and left out."""
        rows = _labelled(texts, labels, label_map, self.label_mapping(domain))
        predictor = self.predictor(domain)
        if not any_language:
            LanguageCheck(predictor.encoder).check(rows.texts)
        return evaluate(predictor, rows)

    def suggest(
        self,
        texts: Iterable[object],
        domain: str | None = None,
        *,
        n: int = 30,
        any_language: bool = False,
    ) -> list[int]:
        """The positions of the `n` texts most worth labelling, in order."""
        strings, predictor = as_texts(texts), self.predictor(domain)
        if not any_language:
            LanguageCheck(predictor.encoder).check(strings)
        return suggest(predictor, strings, n)

    def borrowers(self, domain: str) -> list[str]:
        """The domains whose classifiers `forget` would rebuild. Refuses where `forget` would."""
        contents = disk.load(self.path)
        changes.check_removal(contents, domain)
        return changes.borrowers(contents.memory, changes.clean_name(domain))

    def forget(self, domain: str) -> list[str]:
        """Remove a domain and its influence, and give the domains that were rebuilt."""
        name = changes.clean_name(domain)
        self._require_own()
        self.tidy()
        with disk.writing(self.path):
            rebuilt, contents = self.borrowers(name), disk.load(self.path)
            memory = changes.forget(changes.open_method(contents, "cpu"), contents.memory, name)
            disk.save(self.path, dataclasses.replace(contents, memory=memory))
        return rebuilt

    def tidy(self) -> None:
        """Delete files that a killed writer left behind. Every write does this too."""
        disk.load(self.path)  # Taking the lock would create a missing folder.
        with disk.writing(self.path):
            pass

    def export(self, domain: str, path: str | os.PathLike[str]) -> tuple[str, ...]:
        """Write a predict-only store of one domain, and give the domains that it borrowed from."""
        name, target = changes.clean_name(domain), Store(path)
        target._require_new()

        def build(contents: Contents) -> tuple[Contents, tuple[str, ...]]:
            return changes.exported(contents, name), changes.influences(contents.memory, name)

        contents, lenders = disk.read(self.path, build)
        target._write_new(contents)
        return lenders

    def _require_own(self) -> None:
        if is_starter_folder(self.path):  # Every new store on this machine is a copy of it.
            raise StoreError("The built-in starter can only predict. Give the store a folder.")

    def _require_new(self) -> None:
        if self.exists:
            raise StoreError(f"There is already a store in {self.path}. Choose another folder.")
        disk.require_room(self.path)

    def _write_new(self, contents: Contents) -> None:
        with disk.writing(self.path):
            self._require_new()
            disk.save(self.path, contents)


def _choose_encoder(method: str, encoder: str | None) -> EncoderSpec:
    kind = method_class(method)
    if kind.fixed_encoder and encoder:
        raise InputError(f"The method {method} counts words, and takes no --encoder.")
    spec = kind.fixed_encoder or resolve(encoder or "default")
    if kind.needs_frozen_encoder and not spec.frozen:
        raise InputError(f"{method} needs a frozen encoder. With scratch, choose --method l2pg.")
    return spec


def _labelled(
    texts: Iterable[object] | Labelled,
    labels: Iterable[object] | None,
    label_map: LabelMap | None,
    remembered: LabelMapping | None,
) -> Labelled:
    if isinstance(texts, Labelled):
        return texts
    if labels is None:
        raise InputError("Give the labels too, one for each text.")
    return as_labelled(texts, labels, label_map, remembered)
