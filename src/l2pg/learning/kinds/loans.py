"""What domains of the same own labels lend to each other."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from l2pg.arrays import Array, Tensors
from l2pg.data.labels import LabelSet
from l2pg.learning.cnn.masking import bareness, with_noise
from l2pg.learning.kinds.logistic import logits_of, weighted_sum
from l2pg.learning.kinds.own_labels import MEANS, aligned, head_of
from l2pg.learning.settings import Settings
from l2pg.learning.snapshot import Domain, Fit
from l2pg.models.classifier import softmax
from l2pg.models.linear import FORM, TOPIC, centred


class Loan(NamedTuple):
    """A `head` from other domains, and how many rows of one's own it is `worth`."""

    head: Tensors
    worth: float


def loan(lenders: Iterable[Domain], encoder: str, label_set: LabelSet, settings: Settings) -> Loan:
    """The average of what these domains lend, with the noise that hides their rows."""
    if not (fits := _alike(lenders, encoder)):
        return Loan({}, 0)
    rows = np.array([fit.rows for _, fit in fits])
    weights = np.minimum(rows, settings.full_weight_rows)
    heads = [aligned(_nearest_mean(fit), each.label_set, label_set) for each, fit in fits]
    merged = _mixed(heads, weights)
    exposed = bareness(weights.sum() / weights, rows, settings) * (100 / rows) ** (2 / 3)
    # Each class gets noise of its own, so many classes need less.
    noise = float(settings.head_noise * exposed.max() * min(1, 5 / len(label_set)) ** 0.5)
    noisy = with_noise({view: merged[view] for view in (TOPIC, FORM)}, noise, heads)
    for view, matrix in noisy.items():  # A typical text's logits stay where they were.
        centre = np.average([_centre(fit, view) for _, fit in fits], axis=0, weights=weights)
        merged["bias"] -= (matrix - merged[view]) @ centre
    # A head is no better for being the average of many small ones, so they count as two.
    return Loan(merged | noisy, min(rows.sum(), 2 * rows.max()) / (1 + noise**2))


def joined(
    own: Tensors, domain: Domain, encoder: str, lenders: Collection[Domain], settings: Settings
) -> Tensors:
    """Without rows: a domain's head, averaged with a lent one that suits its class means.

    The same names may mean other things to another client.
    """
    fit = domain.fits[encoder]
    lent, worth = loan(lenders, encoder, domain.label_set, settings)
    if not lent:
        return own
    counts = np.array(fit.counts)
    means = {view: fit.contribution[MEANS[view]] for view in (TOPIC, FORM)}
    found = softmax(logits_of(lent, means), counts > 0).diagonal()[counts > 0]
    shares = counts[counts > 0] / counts.sum()
    if shares @ np.log(np.maximum(found, 1e-9) / shares) <= 0:
        return own
    return {**own, **_mixed([head_of(own), lent], np.array([fit.rows, worth]))}


def _alike(lenders: Iterable[Domain], encoder: str) -> list[tuple[Domain, Fit]]:
    return [
        (each, each.fits[encoder])
        for each in lenders
        if each.kind == "labels" and encoder in each.fits
    ]


def _nearest_mean(fit: Fit) -> dict[str, Array]:
    """What a domain lends: the head that picks the nearest class mean, at its own head's scale.

    Its own head gets every one of its rows right, and so would tell a borrower which they were.
    """
    weights, counts = fit.contribution, np.array(fit.counts)
    means = {view: weights[MEANS[view]] for view in (TOPIC, FORM)}
    head = {"bias": np.zeros(len(counts))}
    for view, emphasis, spread in zip(means, weights["emphasis"], weights["spreads"], strict=False):
        centre = _centre(fit, view)
        offsets = (means[view] - centre) * (counts / (counts + 2))[:, None]  # Few rows say less.
        head[view] = offsets * (emphasis / max(spread, 1e-6)) ** 2
        head["bias"] -= head[view] @ centre + (head[view] * offsets).sum(axis=1) / 2
    known = np.ix_(counts > 0, counts > 0)
    ours, theirs = (centred(logits_of(each, means)[known]) for each in (head, weights))
    scale = np.vdot(ours, theirs) / max(float(np.vdot(ours, ours)), 1e-12)
    return {name: (scale * array).astype(np.float32) for name, array in head.items()}


def _centre(fit: Fit, view: str) -> Array:
    centre: Array = np.average(fit.contribution[MEANS[view]], axis=0, weights=fit.counts)
    return centre


def _mixed(heads: Sequence[Tensors], weights: Array) -> dict[str, Array]:
    return weighted_sum(heads, weights / weights.sum())
