"""What the pipeline asks of a method, and how a store finds its method by name."""

from importlib import import_module
from typing import Protocol

from l2pg.encoders import EncoderSpec
from l2pg.learning.fits import Fit
from l2pg.learning.lesson import Lesson
from l2pg.learning.merge import Merge
from l2pg.learning.snapshot import DEFAULT_METHOD, Snapshot


class Learner(Protocol):
    @property
    def separable(self) -> bool:
        """Whether domains stay apart, so that one can be private or be removed exactly."""

    @property
    def concurrent(self) -> bool:
        """Whether training takes one thread, so that several can run side by side."""

    def encoders(self, chosen: EncoderSpec | None) -> list[EncoderSpec]:
        """The encoders of a new store for which the user has `chosen` this one, or none."""

    def learn(self, snapshot: Snapshot, lesson: Lesson) -> Snapshot:
        """Learn a new domain, or add rows to the domain of that name."""

    def alone(self, learned: Snapshot, encoder: str, lesson: Lesson) -> Fit | None:
        """After `learn`, what the domain's own rows give alone, if that can still be known."""

    def forget(self, snapshot: Snapshot, name: str) -> Snapshot:
        """Remove a domain, and rebuild the classifiers that borrowed from it."""


def load_learner(method: str, device: str = "cpu") -> Learner:
    """The papers' methods are found by name, so that the product never imports them."""
    if method == DEFAULT_METHOD:
        return Merge()
    learner: Learner = import_module("l2pg.methods.learner").open_method(method, device)
    return learner
