"""A method in one file: the first domain trains the CNN, and later ones leave its filters alone.

l2pg bench mix16 --encoder scratch --method examples/frozen_after_first.py --method s-cnn
"""

from dataclasses import dataclass

from l2pg.methods import Memory, Task
from l2pg.methods.sequential import Sequential
from l2pg.network.cnn import Network
from l2pg.network.training import Trainer


@dataclass(frozen=True, kw_only=True)
class FrozenAfterFirst(Sequential):
    def trainer(self, network: Network, memory: Memory, task: Task) -> Trainer:
        for weight in (network.filters, network.filter_bias):
            weight.requires_grad_(not memory.domains)
        return super().trainer(network, memory, task)
