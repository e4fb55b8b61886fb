"""One of the papers' methods, as the learning pipeline sees it."""

from dataclasses import dataclass, replace

from l2pg.encoders import PRESETS, EncoderSpec
from l2pg.errors import InputError, option
from l2pg.learning import snapshot as store
from l2pg.learning.fits import Fit
from l2pg.learning.lesson import Lesson
from l2pg.learning.snapshot import Snapshot
from l2pg.methods import method_class
from l2pg.methods.base import Method
from l2pg.methods.memory import Domain, Memory


@dataclass(frozen=True)
class MethodLearner:
    """Translates between a store's `Snapshot`, of one encoder, and the method's `Memory`."""

    method: Method

    concurrent = False  # PyTorch has threads of its own.

    @property
    def separable(self) -> bool:
        return self.method.separable

    def encoders(self, chosen: EncoderSpec | None) -> list[EncoderSpec]:
        if self.method.fixed_encoder and chosen:
            raise InputError(f"This method counts words, and takes no {option('encoder')}.")
        return [self.method.fixed_encoder or chosen or PRESETS["default"]]

    def learn(self, snapshot: Snapshot, lesson: Lesson) -> Snapshot:
        [task] = lesson.tasks.values()
        return absorb(snapshot, self.method.learn(recall(snapshot), task))

    def alone(self, learned: Snapshot, encoder: str, lesson: Lesson) -> Fit | None:
        task = lesson.tasks[encoder]
        if learned.domains[task.name].counts != task.counts:
            return None  # The earlier rows are gone.
        memory = self.method.learn(Memory(), task)
        return Fit(task.counts, memory.weights(memory.domains[task.name]))

    def forget(self, snapshot: Snapshot, name: str) -> Snapshot:
        forgotten = absorb(snapshot, self.method.forget(recall(snapshot), name))
        for other in snapshot.borrowers(name):  # Their temperatures saw the departed rows too.
            domain = forgotten.domains[other]
            fits = {key: replace(fit, temperature=1.0) for key, fit in domain.fits.items()}
            forgotten = forgotten.with_domain(other, replace(domain, fits=fits))
        return forgotten


def open_method(name: str, device: str) -> MethodLearner:
    return MethodLearner(method_class(name)(device=device))


def recall(snapshot: Snapshot) -> Memory:
    [(encoder, track)] = snapshot.tracks.items()
    domains = {
        name: Domain(fit.counts, fit.classifier, fit.contribution, each.private, each.borrowed_from)
        for name, each in snapshot.domains.items()
        for fit in [each.fits[encoder]]
    }
    general = Domain(track.general.counts, track.general.classifier) if track.general else None
    return Memory(domains, track.shared, track.base, general)


def absorb(snapshot: Snapshot, memory: Memory) -> Snapshot:
    """`snapshot` with all that `memory` holds in place of what it held."""
    [(encoder, track)] = snapshot.tracks.items()
    domains = {}
    for name, each in memory.domains.items():
        earlier = snapshot.domains.get(name) or store.Domain(private=each.private)
        temperature = earlier.fits[encoder].temperature if earlier.fits else 1.0
        fits = {encoder: Fit(each.counts, each.classifier, each.kept, temperature)}
        domains[name] = replace(earlier, fits=fits, borrowed_from=each.borrowed_from)
    general = Fit(memory.general.counts, memory.general.classifier) if memory.general else None
    track = replace(track, base=memory.state, shared=memory.shared, general=general)
    return replace(snapshot.with_track(track), domains=domains)
