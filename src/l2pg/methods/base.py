"""The one interface behind which each of the papers' methods sits."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

from l2pg.encoders import EncoderSpec
from l2pg.learning.settings import derive_seed
from l2pg.learning.task import Task
from l2pg.methods.memory import Memory


@dataclass(frozen=True, kw_only=True)
class Method(ABC):
    """A lifelong learner. It sees one domain's rows at a time, and keeps only a `Memory`.

    A subclass's fields are its settings. `l2pg bench --method NAME:field=value` sets them.
    """

    seed: int = 0
    device: str = "cpu"

    #: The encoder that the method always uses, if it brings its own.
    fixed_encoder: ClassVar[EncoderSpec | None] = None
    #: Whether domains stay apart, so that one can be private or be removed exactly.
    separable: ClassVar[bool] = False

    @abstractmethod
    def learn(self, memory: Memory, task: Task) -> Memory:
        """Learn a new domain, or add rows to the domain of that name."""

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
        return derive_seed(self.seed, *purpose)
