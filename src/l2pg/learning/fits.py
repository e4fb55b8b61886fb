"""What has been learned on one encoder: by one domain, and by all of them in common."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from l2pg.arrays import Tensors
from l2pg.encoders import EncoderSpec
from l2pg.models.cascade import Effort


@dataclass(frozen=True)
class Fit:
    """What a domain has learned on one encoder, from so many rows of each class.

    The `classifier` predicts. The `contribution` is what the method keeps for later domains.
    """

    counts: tuple[int, ...]
    classifier: Tensors
    contribution: Tensors = field(default_factory=dict)
    temperature: float = 1.0

    @property
    def rows(self) -> int:
        return sum(self.counts)


@dataclass(frozen=True)
class Distilled:
    """A first stage that imitates the domain's other stages. `sure` is as in a `Stage`."""

    weights: Tensors
    temperature: float
    sure: Mapping[Effort, float]


@dataclass(frozen=True)
class Track:
    """One of a store's encoders, and what its domains have in common.

    Contributions start from `base`. `general` answers when no domain is named. Where a method's
    domains use one network, that is `shared`, and a classifier holds only what is its own.
    A row goes on to a later encoder if this one is less than `sure`, and comes to a `fallback`
    only if no other can read it. A `retired` encoder serves no new domain.
    """

    encoder: EncoderSpec
    base: Tensors = field(default_factory=dict)
    shared: Tensors = field(default_factory=dict)
    general: Fit | None = None
    sure: float = 0.0
    fallback: bool = False
    retired: bool = False
