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
    small = ~public & (rows < settings.crowd**2)  # So many rows are a crowd of their own.
    bare = small * bareness(weights[~public].sum() / weights, rows, settings)
    # The noise that hides the plainest lender is `trace` over the sum of all weights.
    trace = settings.noise * float((bare * weights / rows ** (2 / 3)).max())
    safe, exposed = float(weights[~small].sum()), float(weights[small].sum())
    if not safe:  # Weighing less would change nothing. It is noise, or no lending.
        noise = trace / exposed
        return Mask(weights, noise) if noise <= settings.lone_noise else Mask(0 * weights, 0)
    scale = safe / max(trace / settings.most_noise - exposed, safe)
    return Mask(np.where(small, scale * weights, weights), scale * trace / (safe + scale * exposed))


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
