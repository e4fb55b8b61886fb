"""A scikit-learn classifier that borrows from a store, and never changes it."""

import os
import warnings
from collections import Counter
from collections.abc import Mapping
from typing import Any, Self

import numpy as np

from l2pg.arrays import Array
from l2pg.data.own_labels import ratings_of
from l2pg.encoders import check_device
from l2pg.errors import require_extra
from l2pg.learning import changes, pipeline
from l2pg.learning.snapshot import Snapshot
from l2pg.models.cascade import Effort
from l2pg.models.predictor import Predictor, unread_notices
from l2pg.store import Store, disk
from l2pg.tables import Labelled, LabelMap, LabelMapping, as_labelled

require_extra("sklearn", "sklearn")

from sklearn.base import BaseEstimator, ClassifierMixin  # noqa: E402
from sklearn.utils.validation import check_is_fitted  # noqa: E402


class L2PGClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Learns one domain in memory, as `Store.learn` would, and predicts your own label values.

    `store` is the store's folder; with None it borrows from the built-in starter alone. If the
    store already holds `domain`, that is forgotten in memory first, so that cross-validation on
    its rows is fair. The other parameters are those of `Store` and its methods.

    After `fit`, `classes_` holds the sorted label values, and `predictor_` the `Predictor`.
    With `own_labels`, each value is a class of its own. Without, values of one sentiment, such as
    4 and 5 stars, share its probability as they shared its rows. By default the labels are own
    ones if that would lose a distinction, as with five stars, and no `label_map` is given.

    >>> model = L2PGClassifier().fit(["Boils in no time.", "The lid cracked."], [1, 0])
    >>> model.predict(["A lovely kettle."]).tolist()
    [1]
    """

    def __init__(
        self,
        store: str | os.PathLike[str] | None = None,
        *,
        domain: str = "sklearn",
        label_map: LabelMap | None = None,
        own_labels: bool | None = None,
        trust_labels: bool = False,
        any_language: bool = False,
        effort: Effort = "normal",
        device: str = "cpu",
    ) -> None:
        self.store = store
        self.domain = domain
        self.label_map = label_map
        self.own_labels = own_labels
        self.trust_labels = trust_labels
        self.any_language = any_language
        self.effort = effort
        self.device = device

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from texts and labels. Rows with a blank text or label are skipped."""
        labels = as_column(y)
        rows = self._read(as_column(X), labels)
        check_device(self.device)
        store = Store.starter() if self.store is None else Store(self.store)
        self.predictor_ = disk.read(store.path, lambda known: self._learn(known, rows))

        values = np.array(np.asarray(labels, dtype=object)[rows.row_numbers].tolist())
        self.classes_, columns = np.unique(values, return_inverse=True)
        self._counts = np.array(
            [
                np.bincount(columns, np.equal(rows.labels, name), len(self.classes_))
                for name in self.predictor_.classes
            ]
        )
        return self

    def predict_proba(self, X: Any) -> Array:
        """A column for each of `classes_`.

        A blank or unreadable text gets their shares in the training rows, which say nothing of it.
        """
        check_is_fitted(self)
        predictions = self.predictor_.predict(
            as_column(X), effort=self.effort, any_language=self.any_language
        )
        notes = Counter(prediction.note for prediction in predictions if prediction.note)
        warn_unread(notes, "given only the classes' shares")
        totals = self._counts.sum(axis=1)
        chances = np.tile(totals / totals.sum(), (len(predictions), 1))
        for row, prediction in zip(chances, predictions, strict=True):
            if prediction.label:
                row[:] = [prediction.probabilities[name] for name in self.predictor_.classes]
        probabilities: Array = chances @ (self._counts / totals[:, None])
        return probabilities

    def predict(self, X: Any) -> Array:
        """The likeliest of `classes_` for each text."""
        best = self.predict_proba(X).argmax(axis=1)
        values: Array = self.classes_[best]
        return values

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.one_d_array = True
        tags.input_tags.two_d_array = False
        return tags

    def _read(self, texts: Any, labels: Any) -> Labelled:
        own = LabelMapping.of_own([])
        rows = as_labelled(texts, labels, self.label_map, own if self.own_labels else None)
        merged = len(set(rows.values)) > len(set(rows.labels))
        rated = merged and ratings_of(tuple(set(rows.values))) and not self.label_map
        return as_labelled(texts, labels, None, own) if rated and self.own_labels is None else rows

    def _learn(self, snapshot: Snapshot, rows: Labelled) -> Predictor:
        name = changes.clean_name(self.domain)
        request = pipeline.Request(
            name,
            rows,
            replace=name in snapshot.domains,
            trust_labels=self.trust_labels,
            any_language=self.any_language,
            device=self.device,
        )
        learned, _ = pipeline.learn(snapshot, request)
        warn_unread(request.encoded(snapshot.encoders_for("")).unread, "skipped")
        return Predictor(learned.cascade(learned.domains[name]), self.device)


class UnreadRowsWarning(UserWarning):
    """Some texts cannot be read. scikit-learn's arrays have no place for a note that says so."""


def warn_unread(notes: Mapping[str, int], outcome: str) -> None:
    for notice in unread_notices(notes, outcome):
        warnings.warn(notice, UnreadRowsWarning, stacklevel=3)


def as_column(values: Any) -> Any:
    """Also take a table of one column, as a `ColumnTransformer` gives, or an iterator."""
    if getattr(values, "shape", ())[1:] == (1,):
        return np.asarray(values)[:, 0]
    return list(values) if hasattr(values, "__next__") else values
