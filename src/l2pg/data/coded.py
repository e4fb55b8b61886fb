"""Texts that are each coded with any number of themes, from a file or from memory."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

import numpy as np

from l2pg.arrays import Array
from l2pg.data.cells import cell_text, fold, listed, spelled_alike
from l2pg.data.labels import SENTIMENT
from l2pg.data.lists import split_lists
from l2pg.data.own_labels import own_name, unfit_names, without_free_answers
from l2pg.data.rows import as_texts
from l2pg.data.scales import NO_LABEL, label_key
from l2pg.errors import InputError, option

YES, NO, UNKNOWN = 1, 0, -1

# What a theme's own column holds. A polarity says that the theme is there.
_MARKS = {
    **dict.fromkeys((*NO_LABEL, "0", "no", "n", "false", "absent", "not mentioned"), NO),
    **dict.fromkeys(("1", "x", "yes", "y", "true", "present", "mentioned", "✓", "✔"), YES),
    **dict.fromkeys((*SENTIMENT, "conflict", "mixed"), YES),
    "?": UNKNOWN,
}
_FREE = "Values left out as free answers (a theme with three rows is always kept)"

Row = dict[str, int]  # The marks of the themes that a row speaks of.


@dataclass
class Coded:
    """The usable rows of an input, with the `themes` that each has among all the `names`.

    A row lacks its other themes, except those that are `unknown` for it. Only if the input is
    `complete` does it also lack themes that the input never names.
    """

    texts: list[str] = field(default_factory=list, repr=False)
    themes: list[frozenset[str]] = field(default_factory=list, repr=False)
    names: tuple[str, ...] = ()
    row_numbers: list[int] = field(default_factory=list, repr=False)
    unknown: list[frozenset[str]] = field(default_factory=list, repr=False)
    complete: bool = True
    # Where single clauses were judged: each one's start and end in its text.
    spans: list[tuple[int, int]] | None = field(default=None, repr=False)
    # Where a picker chose the rows: which of them it drew at random.
    random: list[bool] | None = field(default=None, repr=False)
    rows: int = 0
    skipped: Counter[str] = field(default_factory=Counter, repr=False)
    text_column: str | None = None
    reading: list[str] = field(default_factory=list, repr=False)

    def counts(self) -> dict[str, int]:
        """Count the rows that have each theme."""
        counts = Counter(chain.from_iterable(self.themes))
        return {name: counts[name] for name in self.names}

    def marks(self, names: Sequence[str] | None = None) -> Array:
        """A matrix of rows by `names`, which holds `YES`, `NO` or `UNKNOWN`."""
        names = self.names if names is None else names
        places = {fold(name): place for place, name in enumerate(names)}
        ours = {name: places[fold(name)] for name in self.names if fold(name) in places}
        marks = np.full((len(self.texts), len(names)), NO if self.complete else UNKNOWN, np.int8)
        marks[:, list(ours.values())] = NO
        for mark, rows in ((YES, self.themes), (UNKNOWN, self.unknown)):
            for row, themes in enumerate(rows):
                marks[row, [ours[name] for name in themes if name in ours]] = mark
        return marks

    def notices(self) -> list[str]:
        """Say what was chosen and what was counted, without quoting any review."""
        without = {"Rows with no theme": self.themes.count(frozenset()) * (self.spans is None)}
        counted = [f"{what}: {n:,}." for what, n in (self.skipped | Counter(without)).items()]
        return [*self.reading, f"{len(self.names)} themes: {listed(self.names)}.", *counted]

    def to_json(self) -> dict[str, Any]:
        """Give the report of `l2pg check --themes --json`."""
        return {
            "text_column": self.text_column,
            "rows": self.rows,
            "themes": self.counts(),
            "first_text": self.texts[0],
        }


def as_coded(
    texts: Iterable[object],
    themes: Any,
    names: Sequence[object] | None = None,
    known: Collection[str] = (),
) -> Coded:
    """Pair texts with their themes by position, under the same rules as the columns of a file.

    `themes` has a list or a cell for each text, or a column for each theme: a DataFrame, a dict of
    columns, or a matrix with its `names`. `known` are the themes that a domain has already.

    >>> as_coded(["Cramped and late", "Fine"], ["legroom;delays", None]).counts()
    {'delays': 1, 'legroom': 1}
    >>> as_coded(["Cramped", "Late"], [[1, 0], [0, 1]], ["legroom", "delays"]).themes
    [frozenset({'legroom'}), frozenset({'delays'})]
    """
    strings, columns = as_texts(texts), _columns(themes, names)
    if wrong := [cells for _, cells in columns if len(cells) != len(strings)]:
        raise InputError(
            f"There are {len(strings):,} texts and {len(wrong[0]):,} rows of themes. Give each "
            "text one row, which may be empty."
        )
    return collect_coded(range(len(strings)), strings, columns, known)


def _columns(themes: Any, names: Sequence[object] | None) -> list[tuple[str, list[object]]]:
    if names is None and (isinstance(themes, Mapping) or hasattr(themes, "columns")):
        headings = list(getattr(themes, "columns", themes))
        return [(str(heading), _plain(themes[heading])) for heading in headings]
    if isinstance(themes, str | bytes | set) or not isinstance(themes, Iterable):
        raise InputError("Give the themes as a list with one entry for each text, or as a table.")
    rows = _plain(themes)
    if names is None:
        return [("", rows)]
    if not all(isinstance(row, list) and len(row) == len(names) for row in rows):
        raise InputError(f"With {len(names)} names, each row of themes needs as many marks.")
    return [(str(name), [row[place] for row in rows]) for place, name in enumerate(names)]


def _plain(values: Any) -> Any:
    """Arrays, sparse matrices, columns and sets as lists, and any other value as it is."""
    for method in ("toarray", "to_numpy"):
        values = getattr(values, method)() if hasattr(values, method) else values
    values = values.tolist() if hasattr(values, "tolist") else values
    if isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable):
        return values
    return list(map(_plain, values))


def collect_coded(
    numbers: Sequence[int],
    texts: Sequence[str],
    columns: Sequence[tuple[str, Sequence[object]]],
    known: Collection[str],
) -> Coded:
    """Read named columns of cells: each is one theme's own, or all of them list themes."""
    coded = Coded(rows=len(texts))
    usable = [place for place, text in enumerate(texts) if text]
    coded.skipped["Rows skipped for a blank text"] = len(texts) - len(usable)
    coded.texts, coded.row_numbers = [texts[p] for p in usable], [numbers[p] for p in usable]
    columns = [(name, [cells[place] for place in usable]) for name, cells in columns]
    marks = [_marks(name, cells) for name, cells in columns]
    # An empty column among columns that list themes is no theme of its own.
    marked = [YES in each and each.count(None) <= len(each) / 2 for each in marks]
    if columns and all(name for name, _ in columns) and any(marked):
        for (name, _), each in zip(columns, marks, strict=True):
            if None in each:
                raise InputError(
                    f"In row {coded.row_numbers[each.index(None)]}, the column {listed([name])} "
                    "has no mark for its theme. Use 1 or 0, x, yes or no, a polarity, or nothing."
                )
        headings = [own_name(name) for name, _ in columns]
        rows = [dict(zip(headings, row, strict=True)) for row in zip(*marks, strict=True)]
        coded.complete = False
        return with_themes(coded, rows, known, typed=True)
    lists = zip(*(_names(name, cells, known) for name, cells in columns), strict=True)
    return with_themes(coded, [dict.fromkeys(chain(*row), YES) for row in lists], known)


def mark_of(cell: object) -> int | None:
    """What a cell says of a theme, if it is a mark."""
    return _MARKS.get(label_key(cell))


def _marks(heading: str, cells: Sequence[object]) -> list[int | None]:
    texts = list(map(cell_text, cells))
    # Survey tools tick an option by writing its name, with which the heading ends.
    marks = {text: mark_of(text) for text in set(texts)}
    ticks = [text for text, mark in marks.items() if mark is None]
    if len(ticks) == 1 and fold(heading).endswith(fold(ticks[0])):
        marks[ticks[0]] = YES
    return [marks[text] for text in texts]


def _names(heading: str, cells: Sequence[object], known: Collection[str]) -> list[list[str]]:
    plain = [cell_text(cell) for cell in cells if not isinstance(cell, dict | list | tuple)]
    split = split_lists(plain, known)
    rows = []
    for cell in cells:
        if isinstance(cell, dict):
            items = [key for key, mark in cell.items() if mark_of(mark) == YES]
        else:
            items = list(cell) if isinstance(cell, list | tuple) else split[cell_text(cell)]
        if any(isinstance(item, dict) for item in items):
            raise InputError(
                f"The themes hold objects, and not names. Give {option('themes')} a path to the "
                f"names, such as {heading or 'themes'}.name."
            )
        rows.append([own_name(name) for item in items for name in _flat(item)])
    if rows and {"0"} <= set(chain(*rows)) <= {"0", "1"}:
        raise InputError("The themes are ones and zeros. Give the name of each of their columns.")
    return [[name for name in row if fold(name) not in NO_LABEL or name in known] for row in rows]


def _flat(item: object) -> list[object]:
    return [each for part in item for each in _flat(part)] if isinstance(item, list) else [item]


def with_themes(
    coded: Coded, rows: Sequence[Row], known: Collection[str], *, typed: bool = False
) -> Coded:
    """Give the rows their themes, under names that are fit to be stored.

    `typed` names are headings or the user's own, which may well occur once. Where single clauses
    were judged, a theme that a row does not speak of is unknown.
    """
    values = list(chain(*rows))
    names = dict(zip(values, spelled_alike(values, known), strict=True))
    if not typed:
        kept = without_free_answers([names[value] for value in values], known)
        names = {value: kept[name] for value, name in names.items()}
        coded.skipped[_FREE] = sum(not names[value] for value in values)
    values = [names[value] for value in values if names[value]]
    if cause := unfit_names(values * (1 + typed), known):
        raise InputError(
            f"The column of themes {cause}. Give each theme a short name and several rows, or "
            f"name another column with {option('themes')}."
        )
    if not values:
        raise InputError(
            f"No row has both a text and a theme. Fill them in, or name other columns with "
            f"{option('text')} and {option('themes')}."
        )
    coded.names = tuple(dict.fromkeys(values) if typed else sorted(set(values), key=fold))
    for row in rows:
        yes, no, unsure = (
            frozenset(names[value] for value in row if row[value] == mark) - {""}
            for mark in (YES, NO, UNKNOWN)
        )
        coded.themes.append(yes)
        coded.unknown.append((unsure if coded.spans is None else frozenset(coded.names) - no) - yes)
    return coded
