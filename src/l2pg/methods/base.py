"""The one interface behind which every method sits."""

import hashlib
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

from l2pg.encoders import EncoderSpec
from l2pg.inference import Classifier
from l2pg.methods.memory import Memory, Task


@dataclass(frozen=True, kw_only=True)
class Method(ABC):
    """A lifelong learner. It sees one domain's rows at a time, and keeps only a `Memory`.

    A subclass's fields are its settings. `l2pg bench --method NAME:field=value` sets them.
    """

    seed: int = 0
    device: str = "cpu"

    #: The encoder that the method always uses, if it brings its own.
    fixed_encoder: ClassVar[EncoderSpec | None] = None
    needs_frozen_encoder: ClassVar[bool] = False
    #: Whether domains stay apart, so that one can be private or be removed exactly.
    separable: ClassVar[bool] = False
    #: The calibration of a classifier that has no held-out rows to go by.
    temperature: ClassVar[float] = 1.0

    @abstractmethod
    def learn(self, memory: Memory, task: Task) -> Memory:
        """Learn a new domain, or add rows to the domain of that name."""

    def alone(self, memory: Memory, task: Task) -> Classifier | None:
        """What the domain's own rows give without any other's, if that can still be known."""
        if task.name in memory.domains:
            return None
        learned = self.learn(Memory(), task)
        return learned.classifier(learned.domains[task.name])

    def lend(self, memory: Memory, task: Task) -> Memory:
        """Learn a domain that a benchmark needs only as a past. Its classifier may be skipped."""
        return self.learn(memory, task)

    def finish(self, memory: Memory) -> Memory:
        """After `lend`, catch up on whatever it left out of `Memory.general`."""
        return memory

    def forget(self, memory: Memory, name: str) -> Memory:
        """Remove a domain and every trace of its rows. Separable methods override this."""
        raise NotImplementedError("This method cannot remove a domain.")

    def seed_for(self, *purpose: object) -> int:
        """A seed that depends on nothing but the method's seed and `purpose`."""
        return int.from_bytes(hashlib.sha256(repr((self.seed, *purpose)).encode()).digest()[:4])
