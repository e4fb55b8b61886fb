"""What the pipeline asks of a method, and how a store finds its method by name."""

from importlib import import_module
from typing import Protocol

from l2pg.encoders import EncoderSpec
from l2pg.learning.kinds.own_labels import widened
from l2pg.learning.lesson import Lesson
from l2pg.learning.merge import Merge
from l2pg.learning.snapshot import DEFAULT_METHOD, Fit, Snapshot
from l2pg.learning.task import Task


class Learner(Protocol):
    @property
    def separable(self) -> bool:
        """Whether domains stay apart, so that one can be private or be removed exactly."""

    @property
    def concurrent(self) -> bool:
        """Whether training takes one thread, so that several can run side by side."""

    def encoders(self, chosen: EncoderSpec | None) -> list[EncoderSpec]:
        """The encoders of a new store for which the user has `chosen` this one, or none."""

    def learn(self, snapshot: Snapshot, encoder: str, task: Task) -> Snapshot:
        """Learn a new domain on one encoder, or add rows to the domain of that name."""

    def alone(self, learned: Snapshot, encoder: str, task: Task) -> Fit | None:
        """After `learn`, what the domain's own rows give alone, if that can still be known."""

    def forget(self, snapshot: Snapshot, name: str) -> Snapshot:
        """Remove a domain, and rebuild the classifiers that borrowed from it."""


def load_learner(method: str, device: str = "cpu") -> Learner:
    """The papers' methods are found by name, so that the product never imports them."""
    if method == DEFAULT_METHOD:
        return Merge()
    learner: Learner = import_module("l2pg.methods.learner").open_method(method, device)
    return learner


def with_room(snapshot: Snapshot, lesson: Lesson) -> Snapshot:
    """Added rows may bring new classes, which their domain must first have a place for."""
    domain = snapshot.domains.get(lesson.name)
    return (
        snapshot.with_domain(lesson.name, widened(domain, lesson.label_set)) if domain else snapshot
    )


def learn_lesson(learner: Learner, snapshot: Snapshot, lesson: Lesson) -> Snapshot:
    """A new domain gets a stage for each encoder that can read two of its classes."""
    snapshot = with_room(snapshot, lesson)
    earlier = snapshot.domains.get(lesson.name)
    for encoder, task in lesson.tasks.items():
        if (encoder in earlier.fits and len(task)) if earlier else len(set(task.labels)) > 1:
            snapshot = learner.learn(snapshot, encoder, task)
    return snapshot
