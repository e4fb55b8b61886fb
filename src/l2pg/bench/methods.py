"""Methods as the benchmark names them: `NAME` or `FILE.py`, then `:setting=value,...`."""

import dataclasses
import importlib.util
import inspect
import json
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from l2pg.bench.probe import PROBE, Probe
from l2pg.encoders import EncoderSpec
from l2pg.errors import InputError
from l2pg.learning.fits import Fit
from l2pg.learning.lesson import Lesson
from l2pg.learning.merge import Merge
from l2pg.learning.settings import Settings
from l2pg.learning.snapshot import DEFAULT_METHOD, Snapshot
from l2pg.learning.task import Task, fixed_order
from l2pg.methods import Method, method_class
from l2pg.methods.learner import MethodLearner, absorb, recall

PAPER_METHODS = (
    "i-cnn", "s-cnn", "lwf-t", "hat", "ucl", "lsc", "lnb", "mtl", "l2pg-nk", "l2pg-literal", "l2pg"
)  # fmt: skip
_BASELINES = {
    "mtl": "mtl:MTL",
    "nb-t": "naive_bayes:NBT",
    "nb-s": "naive_bayes:NBS",
    "nb-st": "naive_bayes:NBST",
}


@dataclass(frozen=True)
class MergeEntrant(Merge):
    """The default method, with the short cuts that a benchmark can take."""

    # A benchmark lends the same rows many times.
    lent: WeakKeyDictionary[Task, Fit] = field(default_factory=WeakKeyDictionary)

    def arrange(self, lesson: Lesson) -> Lesson:
        """The rows in the order that `learn` gives them."""
        return lesson.take(fixed_order(lesson.texts, lesson.labels))

    def lend(self, snapshot: Snapshot, lesson: Lesson) -> Snapshot:
        """Learn a domain that is needed only as a past, and so needs no classifier."""
        snapshot = self.with_room(snapshot, lesson)
        for encoder, task in lesson.tasks.items():
            if task not in self.lent:
                alone = self.context(snapshot, encoder, lesson.name)._replace(lenders=[])
                ready_made = lesson.public and alone.encoder.bundled
                fit = Fit((0, 0, 0), alone.base, alone.base)
                self.lent[task] = fit if ready_made else lesson.kind.fit(task, alone)
            snapshot = snapshot.with_fit(lesson.name, encoder, self.lent[task])
        return snapshot

    def finish(self, snapshot: Snapshot) -> Snapshot:
        """After `lend`, make the classifier that needs no domain."""
        return self.with_general(snapshot)


@dataclass(frozen=True)
class PaperEntrant(MethodLearner):
    """The same for one of the papers' methods."""

    @property
    def settings(self) -> Method:
        return self.method

    def encoders(self, chosen: EncoderSpec | None) -> list[EncoderSpec]:
        return super().encoders(None if self.method.fixed_encoder else chosen)

    def arrange(self, lesson: Lesson) -> Lesson:
        return lesson  # It marks the development rows by position.

    def lend(self, snapshot: Snapshot, lesson: Lesson) -> Snapshot:
        [task] = lesson.tasks.values()
        return absorb(snapshot, self.method.lend(recall(snapshot), task))

    def finish(self, snapshot: Snapshot) -> Snapshot:
        return absorb(snapshot, self.method.finish(recall(snapshot)))


Entrant = MergeEntrant | PaperEntrant | Probe


def build_entrant(label: str, seed: int = 0, device: str = "cpu") -> Entrant:
    name, _, listed = label.rpartition(":") if "=" in label else (label, "", "")
    if name == DEFAULT_METHOD:
        return MergeEntrant(Settings(seed=seed, **_parse(name, listed, Settings())))
    if name == PROBE:
        return Probe(Settings(seed=seed, **_parse(name, listed, Settings())))
    kind = _from_file(Path(name)) if name.endswith(".py") else method_class(name, _BASELINES)
    return PaperEntrant(kind(seed=seed, device=device, **_parse(name, listed, kind())))


def settings_of(settings: Method | Settings) -> dict[str, Any]:
    names = [each.name for each in dataclasses.fields(settings) if each.init]
    return {name: getattr(settings, name) for name in names if name not in ("seed", "device")}


def _parse(name: str, listed: str, kind: Method | Settings) -> dict[str, Any]:
    """A curve is written as its values with slashes between, or as one for all."""
    defaults, settings = settings_of(kind), dict[str, Any]()
    for key, _, value in (pair.partition("=") for pair in filter(None, listed.split(","))):
        if key not in defaults:
            raise InputError(f"{name} has no setting '{key}'. It has: {', '.join(defaults)}.")
        try:
            if isinstance(default := defaults[key], tuple):
                points = value.split("/") if "/" in value else [value] * len(default)
                settings[key] = tuple(float(x) for x, _ in zip(points, default, strict=True))
            else:
                settings[key] = value if isinstance(default, str) else json.loads(value)
        except ValueError:
            raise InputError(f"{key} takes a value like {defaults[key]}, not '{value}'.") from None
    return settings


def _from_file(path: Path) -> type[Method]:
    """The one `Method` subclass that a researcher's own file defines."""
    spec = importlib.util.spec_from_file_location(f"l2pg_method_{path.stem}", path)
    if not (path.is_file() and spec and spec.loader):
        raise InputError(f"There is no method file {path}.")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    found = [
        kind
        for _, kind in inspect.getmembers(module, inspect.isclass)
        if issubclass(kind, Method) and kind.__module__ == spec.name
    ]
    if len(found) != 1:
        raise InputError(f"{path} must define one subclass of Method, and defines {len(found)}.")
    return found[0]
