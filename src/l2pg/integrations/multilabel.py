"""A scikit-learn estimator of several themes for each text."""

import os
from collections import Counter
from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from l2pg.arrays import Array
from l2pg.data.rows import as_texts
from l2pg.encoders import EncoderSpec, check_device
from l2pg.errors import InputError, option, require_extra
from l2pg.integrations.sklearn import as_column, warn_unread
from l2pg.learning import changes
from l2pg.learning.themes import with_loans
from l2pg.models.aspects import MAX_KEPT, Aspect, parse_aspects
from l2pg.models.clause_table import ClauseTable
from l2pg.models.matching import named_themes, no_themes
from l2pg.models.predictor import Predictor
from l2pg.models.themes import CENTRE, Rule, Themes
from l2pg.parallel import single_threaded_blas
from l2pg.store import Store
from l2pg.themes.teaching import Judged, taught

require_extra("sklearn", "sklearn")

from sklearn.base import BaseEstimator, ClassifierMixin, MultiOutputMixin  # noqa: E402
from sklearn.utils.validation import check_is_fitted  # noqa: E402


class L2PGThemeClassifier(MultiOutputMixin, ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Learns themes in memory, as `Store.learn_themes` would. It never changes a store.

    `y` is a matrix of ones and zeros with a column for each theme. Their `names`, with any hints,
    default to a DataFrame's headings. A theme starts from its name and borrows by it, so give them
    if you can. If the `store` holds `domain`, that lends nothing.

    After `fit`, `names_` holds the names, and `predictor_` a `Predictor` with those themes.

    >>> texts = ["The lid cracked.", "Too dear, and the lid sticks.", "Worth every penny."]
    >>> model = L2PGThemeClassifier(names=["lid", "price"]).fit(texts, [[1, 0], [1, 1], [0, 1]])
    >>> model.predict(["It costs too much."]).tolist()
    [[0, 1]]
    """

    def __init__(
        self,
        store: str | os.PathLike[str] | None = None,
        *,
        names: str | Sequence[str] | None = None,
        domain: str = "sklearn",
        any_language: bool = False,
        device: str = "cpu",
    ) -> None:
        self.store = store
        self.names = names
        self.domain = domain
        self.any_language = any_language
        self.device = device

    def fit(self, X: Any, y: Any) -> Self:
        """Rows with a blank or unreadable text are skipped."""
        check_device(self.device)
        texts = as_texts(as_column(X))
        marks = _marks(y, len(texts))
        frame = self._frame(y, marks.shape[1])
        store = Store.starter() if self.store is None else Store(self.store)
        snapshot, name = store.snapshot(), changes.clean_name(self.domain)
        if name in snapshot.domains:
            snapshot = changes.forget(snapshot, name)
        snapshot = changes.with_new_domain(snapshot, name, False)
        self.predictor_ = Predictor(snapshot.cascade(snapshot.domains[name]), self.device)

        if not len(table := self._read(texts, None, "skipped")):
            raise InputError("None of the texts can be read.")
        if frame:
            themes = with_loans(snapshot, name, named_themes(frame, table.space))
        else:
            themes = _nameless(marks.shape[1], table.space)
        with single_threaded_blas():
            themes = taught(themes, Judged.of(themes, table, marks))
        self.predictor_ = Predictor(self.predictor_.cascade, self.device, themes.for_predicting())
        self.names_, self.classes_ = themes.names, np.arange(marks.shape[1])
        return self

    def decision_function(self, X: Any) -> Array:
        """A column for each theme, which is above zero where the text has it."""
        check_is_fitted(self)
        themes = self.predictor_.themes
        assert themes
        table = self._read(as_texts(as_column(X)), themes.space, "given no theme")
        return np.maximum(table.highest(themes.strengths(table)), -30)  # Metrics need it finite.

    def predict_proba(self, X: Any) -> Array:
        """The same from 0 to 1. The cut at a half is placed for F1, so these run high."""
        probabilities: Array = 1 / (1 + np.exp(-self.decision_function(X)))
        return probabilities

    def predict(self, X: Any) -> Array:
        """Ones and zeros, with a column for each theme."""
        return (self.decision_function(X) > 0).astype(int)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.one_d_array = True
        tags.input_tags.two_d_array = tags.target_tags.single_output = False
        tags.classifier_tags.multi_label = True
        return tags

    def _frame(self, y: Any, columns: int) -> tuple[Aspect, ...]:
        headings = [Aspect(each) for each in getattr(y, "columns", ()) if isinstance(each, str)]
        if self.names is None and not headings:
            return ()
        frame = parse_aspects(headings if self.names is None else self.names, MAX_KEPT, "names")
        if len(frame) != columns:
            raise InputError(f"y has {columns} columns, and {option('names')} has {len(frame)}.")
        return frame

    def _read(self, texts: list[str], space: EncoderSpec | None, outcome: str) -> ClauseTable:
        read = [text for text in dict.fromkeys(texts) if text]
        results = self.predictor_.score(read, "low", self.any_language, clauses=True)
        found = {text: (each.clauses, each.note) for text, each in zip(read, results, strict=True)}
        rows = [found.get(text, (None, None)) for text in texts]
        warn_unread(Counter(note for _, note in rows if note), outcome)
        return ClauseTable.of(texts, [clauses for clauses, _ in rows], space)


def _marks(y: Any, rows: int) -> Array:
    try:
        marks = np.asarray(y.toarray() if hasattr(y, "toarray") else y, float)
    except (TypeError, ValueError):
        marks = np.zeros(0)
    if marks.ndim != 2 or len(marks) != rows or not marks.size or not np.isin(marks, (0, 1)).all():
        raise InputError(
            "y must be ones and zeros, with a row for each text and a column for each theme. "
            "MultiLabelBinarizer makes that from lists of names."
        )
    return marks.astype(np.int8)


def _nameless(count: int, space: EncoderSpec) -> Themes:
    """Rules that start from nothing."""
    themes = no_themes(space)
    weights = np.zeros((count, len(themes.weights[CENTRE]) + 2))
    weights[:, -1] = -1
    return themes.extended([Rule(str(i), str(i), origin="learned") for i in range(count)], weights)
