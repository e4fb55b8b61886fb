"""Keep a borrower's weights from telling which rows its lenders were trained on.

A contribution is surer of its own rows than of others like them, the more so the fewer they
are. That shows in an average unless other clients' contributions drown it out, so a lender waits
for its crowd. The starter hides nothing, since anyone can subtract it.
"""

import hashlib
from collections.abc import Iterable

import numpy as np

from l2pg.arrays import Array, Tensors
from l2pg.learning.settings import Settings


def hidden(weights: Array, rows: Array, public: Array, settings: Settings) -> Array:
    """Which lenders may lend. The plainest is held back, until those left hide each other."""
    lending = np.ones(len(weights), bool)
    while True:
        clients = lending & ~public
        bare = clients * bareness(
            weights[clients].sum() / np.maximum(weights, 1e-9), rows, settings
        )
        if not bare.any():
            return lending
        lending[bare.argmax()] = False


def bareness(company: Array, rows: Array, settings: Settings) -> Array:
    """From 0 for a hidden lender to 1. All clients weigh `company` times as much as it does."""
    cover = company * rows / np.maximum(settings.crowd * np.sqrt(rows), settings.least_crowd)
    bare: Array = np.sqrt(np.maximum(1 - cover**2, 0))
    return bare


def with_noise(network: Tensors, noise: float, secrets: Iterable[Array]) -> dict[str, Array]:
    """Each array gets `noise` times its own size. Only who holds the `secrets` can take it off.

    The seed is the lenders' contributions and nothing else, so removal stays exact.
    """
    digest = hashlib.sha256()
    for secret in secrets:
        digest.update(secret.tobytes())
    random = np.random.default_rng(int.from_bytes(digest.digest()))
    return {
        name: array + noise * float(array.std()) * random.standard_normal(array.shape, np.float32)
        for name, array in sorted(network.items())
    }
