"""What a predictor gives: one prediction for each text, and all of them as a table."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any, TypeAlias

from l2pg.models.explanation import Phrase

Cell: TypeAlias = str | float | None


@dataclass(frozen=True)
class Mention:
    """The class of a clause, whose `text` is the input's characters from `start` to `end`."""

    label: str
    confidence: float
    text: str
    start: int
    end: int


@dataclass(frozen=True)
class Prediction:
    """One text's class, and the `stage` that gave it.

    A blank text has no label, confidence or probabilities. Nor has a text that cannot be read,
    and its `note` says why. Where the classes are ratings, `rating` is the expected one.
    `aspects` holds those of the named aspects that the text mentions.

    >>> [found] = store.predict(["Das Gerät war leider sofort kaputt."], "kettles")
    >>> found.label, found.note
    (None, 'not English')
    """

    label: str | None = None
    confidence: float | None = None
    probabilities: dict[str, float] = field(default_factory=dict)
    phrases: tuple[Phrase, ...] = ()
    note: str | None = None
    stage: str | None = None
    rating: float | None = None
    aspects: Mapping[str, Mention] = field(default_factory=dict)


@dataclass(frozen=True)
class Layout:
    """The columns that predictions fill, the same in files, over HTTP and in a DataFrame."""

    classes: tuple[str, ...]
    rated: bool = False
    explain: bool = False
    aspects: tuple[str, ...] = ()

    @property
    def columns(self) -> dict[str, type]:
        """Their names and types."""
        columns: dict[str, type] = {"prediction": str, "confidence": float}
        columns |= dict.fromkeys((f"p_{name}" for name in self.classes), float)
        columns |= {"expected_rating": float} if self.rated else {}
        columns |= {"explanation": str} if self.explain else {}
        for aspect in self.aspects:
            for name in [aspect, f"{aspect}_explanation"][: 1 + self.explain]:
                while name in columns or name in ("note", "text", "phrases"):
                    name = f"aspect_{name}"
                columns[name] = str
        return columns | {"note": str}

    def rows(self, predictions: Iterable[Prediction]) -> list[list[Cell]]:
        """The cells of each prediction."""
        rows = []
        for each in predictions:
            row: list[Cell] = [
                each.label,
                each.confidence,
                *map(each.probabilities.get, self.classes),
            ]
            row += [each.rating] * self.rated
            if self.explain:
                row.append(" | ".join(phrase.text for phrase in each.phrases) or None)
            for found in map(each.aspects.get, self.aspects):
                row += [found.label if found else None, found.text if found else None][
                    : 1 + self.explain
                ]
            rows.append([*row, each.note])
        return rows


class Predictions(list[Prediction]):
    """A list of predictions that can also become a flat table.

    >>> list(store.predict(["It leaks."], "kettles").to_pandas())
    ['prediction', 'confidence', 'p_negative', 'p_positive', 'note']
    """

    def __init__(
        self, predictions: Iterable[Prediction], layout: Layout, index: Any = None
    ) -> None:
        super().__init__(predictions)
        self.layout, self._index = layout, index

    def to_dict(self) -> dict[str, list[Cell]]:
        """The columns that `l2pg predict` adds, each as a list."""
        rows = self.layout.rows(self)
        return {name: [row[i] for row in rows] for i, name in enumerate(self.layout.columns)}

    def to_pandas(self) -> Any:
        """A pandas DataFrame. If the texts were a Series it has their index, ready for `join`."""
        numbers = {name: float for name, kind in self.layout.columns.items() if kind is float}
        return import_module("pandas").DataFrame(self.to_dict(), self._index).astype(numbers)

    def to_polars(self) -> Any:
        """A Polars DataFrame."""
        return import_module("polars").DataFrame(self.to_dict(), self.layout.columns)
