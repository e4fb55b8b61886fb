"""Keep a borrower's weights from telling which rows its lenders were trained on.

A contribution is surer of its own rows than of others like them, the more so the fewer they
are. That shows in an average unless other clients' contributions drown it out. The public
starter hides nothing, since anyone can subtract it. Where the crowd is too thin, the small
lenders weigh less, and noise stands in for the crowd.
"""

import hashlib
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from l2pg.arrays import Array, Tensors
from l2pg.learning.settings import Settings


class Mask(NamedTuple):
    """The lenders' `weights`, which may all be zero, and the `noise` for their average."""

    weights: Array
    noise: float


def choose_mask(weights: Array, rows: Array, public: Array, settings: Settings) -> Mask:
    small = ~public & (rows < settings.safe_rows)
    # All clients' weight, counted in rows of each lender.
    crowd = weights[~public].sum() * rows / weights
    needed = np.minimum(settings.crowd * np.sqrt(rows), settings.safe_rows)
    bare = small * np.sqrt(np.maximum(1 - (crowd / needed) ** 2, 0))
    if not bare.any():
        return Mask(weights, 0)
    # The noise that hides the plainest lender is `trace` over the sum of all weights.
    trace = settings.noise * (bare * weights / np.sqrt(rows)).max()
    safe, exposed = weights[~small].sum(), weights[small].sum()
    excess = trace / settings.most_noise - exposed
    scale = safe / excess if excess > safe else 1
    weights = np.where(small, scale * weights, weights)
    return Mask(weights, float(scale * trace / weights.sum()) if scale else 0)


def with_noise(network: Tensors, noise: float, secrets: Iterable[Tensors]) -> dict[str, Array]:
    """Each array gets `noise` times its own size. Only who holds the `secrets` can take it off.

    The seed is the lenders' contributions and nothing else, so removal stays exact.
    """
    digest = hashlib.sha256()
    for secret in secrets:
        digest.update(secret["filters"].tobytes())
    random = np.random.default_rng(int.from_bytes(digest.digest()))
    return {
        name: array + noise * float(array.std()) * random.standard_normal(array.shape, np.float32)
        for name, array in sorted(network.items())
    }
