"""How `l2pg-merge` trains: a fixed number of steps for a given number of labels.

No rows go to early stopping. The numbers were chosen on development rows.
"""

import math

import numpy as np

from l2pg.network.lifelong import Gating
from l2pg.network.training import Schedule


def _between(labels: int, values: tuple[float, float, float]) -> float:
    """Interpolate values given for 30, 100 and 1,000 labels."""
    return float(np.interp(math.log(labels), np.log([30, 100, 1000]), values))


def _schedule(rows: int, steps: float, rate: float, balance: float) -> Schedule:
    batches = math.ceil(rows / Schedule.batch_size)
    epochs = max(round(steps / batches), 2)
    return Schedule(epochs, rate=rate, anneal=True, balance=balance)


def from_base(rows: int) -> Schedule:
    return _schedule(rows, max(60, 4 * math.sqrt(rows)), 1e-3, 0.5)


def from_merge(rows: int) -> tuple[Schedule, Gating, float]:
    """The gates and the distillation weight pull less as labels grow."""
    rate, balance = _between(rows, (2e-4, 4e-4, 1e-3)), _between(rows, (0.75, 0.75, 0.5))
    schedule = _schedule(rows, max(20, 3.3 * math.sqrt(rows)), rate, balance)
    return schedule, Gating(bias=_between(rows, (4, 4, 7))), _between(rows, (0.5, 0.5, 0.3))


def addition(rows: int, epoch_rows: int, share: float) -> tuple[Schedule, Gating]:
    """`share` is the new rows' part of all the domain's labels. The gates open as it grows."""
    steps, rate = 25 + 3.3 * math.sqrt(rows), _between(rows, (4e-4, 5e-4, 1e-3))
    return _schedule(epoch_rows, steps, rate, 0.5), Gating(bias=4 + 3 * share)


def own_share(labels: int) -> float:
    """The part of a rebuilt classifier that is the domain's own contribution."""
    return _between(labels, (0.1, 0.25, 0.75))
