"""What domains of the same own labels lend to each other."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from l2pg.arrays import Array, Tensors
from l2pg.data.labels import LabelSet
from l2pg.learning.cnn.average import Lender
from l2pg.learning.cnn.masking import bareness, with_noise
from l2pg.learning.fits import Fit
from l2pg.learning.kinds.head import Head, aligned
from l2pg.learning.kinds.kind import Context
from l2pg.learning.kinds.logistic import logits_of, weighted_sum
from l2pg.models.classifier import softmax
from l2pg.models.linear import FORM, TOPIC, centred

_LENT = (TOPIC, FORM)  # The views that mean the same in every domain.


class Loan(NamedTuple):
    """A `head` from other domains, and how many rows of one's own it is `worth`."""

    head: Tensors
    worth: float


def loan(context: Context, label_set: LabelSet) -> Loan:
    """The average of what domains of these labels lend, with the noise that hides their rows."""
    settings = context.settings
    lenders = [each for each in context.lenders if each.alike and each.label_set.same_as(label_set)]
    if not lenders:
        return Loan({}, 0)
    rows = np.array([sum(each.counts) for each in lenders])
    weights = np.minimum(rows, settings.full_weight_rows)
    heads = [aligned(_nearest_mean(each), each.label_set, label_set) for each in lenders]
    merged = _mixed(heads, weights)
    exposed = bareness(weights.sum() / weights, rows, settings) * (100 / rows) ** (2 / 3)
    # Each class gets noise of its own, so many classes need less.
    noise = float(settings.head_noise * exposed.max() * min(1, 5 / len(label_set)) ** 0.5)
    noisy = with_noise({view: merged[view] for view in _LENT}, noise, [h[TOPIC] for h in heads])
    for view, matrix in noisy.items():  # A typical text's logits stay where they were.
        centre = np.average([_centre(each, view) for each in lenders], axis=0, weights=weights)
        merged["bias"] -= (matrix - merged[view]) @ centre
    # A head is no better for being the average of many small ones, so they count as two.
    return Loan(merged | noisy, min(rows.sum(), 2 * rows.max()) / (1 + noise**2))


def with_loan(head: Head, fit: Fit, label_set: LabelSet, context: Context) -> Head:
    """Without rows: a domain's head, averaged with a lent one that suits its class means.

    The same names may mean other things to another client.
    """
    lent, worth = loan(context, label_set)
    if not lent:
        return head
    counts, means = np.array(fit.counts), Head.load(fit.contribution).means
    found = softmax(logits_of(lent, means), counts > 0).diagonal()[counts > 0]
    shares = counts[counts > 0] / counts.sum()
    if shares @ np.log(np.maximum(found, 1e-9) / shares) <= 0:
        return head
    return replace(head, weights=_mixed([head.weights, lent], np.array([fit.rows, worth])))


def _nearest_mean(lender: Lender) -> dict[str, Array]:
    """What a domain lends: the head that picks the nearest class mean, at its own head's scale.

    Its own head gets every one of its rows right, and so would tell a borrower which they were.
    """
    own, counts = Head.load(lender.contribution), np.array(lender.counts)
    head = {"bias": np.zeros(len(counts))}
    for view in _LENT:
        centre = _centre(lender, view)
        offsets = (own.means[view] - centre) * (counts / (counts + 2))[:, None]  # Few say less.
        head[view] = offsets * (own.recipe.emphasis[view] / max(own.spreads[view], 1e-6)) ** 2
        head["bias"] -= head[view] @ centre + (head[view] * offsets).sum(axis=1) / 2
    known = np.ix_(counts > 0, counts > 0)
    ours, theirs = (centred(logits_of(each, own.means)[known]) for each in (head, own.weights))
    scale = np.vdot(ours, theirs) / max(float(np.vdot(ours, ours)), 1e-12)
    return {name: (scale * array).astype(np.float32) for name, array in head.items()}


def _centre(lender: Lender, view: str) -> Array:
    means = Head.load(lender.contribution).means[view]
    centre: Array = np.average(means, axis=0, weights=lender.counts)
    return centre


def _mixed(heads: Sequence[Tensors], weights: Array) -> dict[str, Array]:
    return weighted_sum(heads, weights / weights.sum())
