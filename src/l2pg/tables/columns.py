"""Choose the text and label columns by name and content, and refuse where two are as likely."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from l2pg.data.cells import fold, listed
from l2pg.data.scales import NO_LABEL, fitting_scales, is_value, label_key, says_sentiment
from l2pg.errors import InputError
from l2pg.tables import names

_NOT_PROSE = re.compile(r"https?://\S+|\S+@\S+|(?=\S*\d)[\w.:/+-]+", re.ASCII)


class AmbiguousTextError(InputError):
    """There are reviews, but in more than one column."""


@dataclass(frozen=True)
class Column:
    """A column's name and its leading cells."""

    position: int
    name: str
    cells: Sequence[str]

    @cached_property
    def words(self) -> frozenset[str]:
        """The words of the name."""
        return names.words(self.name)

    @cached_property
    def filled(self) -> list[str]:
        """The cells that are not blank."""
        return [cell.strip() for cell in self.cells if cell.strip()]

    @cached_property
    def prose(self) -> int:
        """How much writing there is. A value that repeats, like a product's name, counts once."""
        distinct = set(self.filled)
        return sum(len(c) for c in distinct if not is_value(c) and not _NOT_PROSE.fullmatch(c))

    @cached_property
    def labels(self) -> set[str]:
        """The distinct values, read as labels."""
        return {label_key(cell) for cell in set(self.filled)} - NO_LABEL

    @property
    def fits_a_scale(self) -> bool:
        """Whether there are values, and some recognised scale holds them all."""
        return bool(self.labels and fitting_scales(self.labels))


def find_column(columns: Sequence[Column], wanted: str, option: str) -> Column:
    """Find a column by its exact name, its name in any case, or its number from 1."""
    found = (
        [column for column in columns if column.name == wanted]
        or [column for column in columns if fold(column.name) == fold(wanted)]
        or [column for column in columns if str(column.position + 1) == wanted]
    )
    if not found:
        raise InputError(
            f"There is no column {wanted!r}. Give {option} one of {_names(columns)}, or a "
            "column's number."
        )
    if len(found) > 1:
        numbers = " or ".join(str(column.position + 1) for column in found)
        raise InputError(f"Several columns are called {wanted!r}. Give {option} {numbers}.")
    return found[0]


def choose_text(columns: Sequence[Column]) -> Column:
    """Choose the column that holds the reviews."""
    if len(columns) == 1:
        return columns[0]
    ranks = {column.position: text_rank(column) for column in columns}
    best = max(ranks.values(), default=0)
    if not best:
        raise InputError(f"No column looks like reviews. Give --text one of {_names(columns)}.")
    # An unfamiliar name is weak evidence either way, so those columns compete on content.
    rivals = [c for c in columns if ranks[c.position] == best]
    most = max(column.prose for column in rivals)
    likely = [c for c in rivals if c.prose * (5 if _has_sentences(c) else 2) >= most]
    if len(likely) > 1:
        raise AmbiguousTextError(
            f"The reviews could be in any of the columns {_names(likely)}. Name one with --text, "
            "or repeat --text to join several."
        )
    return likely[0]


def text_rank(column: Column) -> int:
    """Rank a column as the text: 0 is impossible, and from 3 up the name says so."""
    words = column.words
    if names.only(words, names.TEXT | names.REMARK):
        # A "feedback" column of ones and zeros is a last resort, unlike a blank "review" column.
        if column.filled and sum(map(is_value, column.filled)) > 0.9 * len(column.filled):
            return 1
        return 5 if words & names.TEXT and column.filled else 4
    if not column.prose or _is_aside(column):
        return 0
    if words & names.SENTIMENT and not _has_sentences(column):
        return 0
    if words & names.TITLE:
        return 1 if not _has_sentences(column) else 2
    return 3 if words & (names.TEXT | names.REMARK) and _has_sentences(column) else 2


def _is_aside(column: Column) -> bool:
    # A longer name is a survey's question, which may hold any word.
    return bool(column.words & names.ASIDE) and len(column.words) < 5


def _has_sentences(column: Column) -> bool:
    return column.prose >= 20 * len(column.filled) > 0


def choose_label(columns: Sequence[Column], *, named: bool) -> Column | None:
    """Choose among the columns other than the text. `named` says that they have a header."""
    # `suggest` adds "label", or "label_2" and so on where that is taken: the last is the user's.
    added = [c for c in columns if re.fullmatch(r"label(_[0-9]+)?", fold(c.name))]
    if any(fold(column.name) == "label" for column in added):
        return added[-1]
    alone = sum(bool(column.filled) for column in columns) == 1
    ranks = {column.position: _label_rank(column, alone, named) for column in columns}
    best = max(ranks.values(), default=0)
    if not best:
        return None
    likely = [column for column in columns if ranks[column.position] == best]
    likely = [column for column in likely if column.fits_a_scale] or likely
    if len(likely) > 1:
        raise InputError(
            f"The labels could be in any of the columns {_names(likely)}. Name one with --label."
        )
    return likely[0]


def _label_rank(column: Column, alone: bool, named: bool) -> int:
    words = column.words
    if _is_aside(column) or (named and not words):
        return 0
    if not column.filled:  # Its labels may start further down.
        return int(names.only(words, names.SENTIMENT | names.RATING))
    if words & names.SENTIMENT and (column.fits_a_scale or names.only(words, names.SENTIMENT)):
        return 6
    if names.only(words, names.RATING):
        return 5
    if column.fits_a_scale:
        if words & names.RATING or all(map(says_sentiment, column.labels)):
            return 4
        if words & names.VERDICT:
            return 3
        # Ones and zeros under an unfamiliar name may be any flag, unless nothing else is there.
        return 2 if alone or not named else 0
    # Chosen so that `--label-map` is asked for, and then works.
    repeats = len(column.labels) <= min(20, len(column.filled) / 2)
    hinted = words & (names.RATING | names.VERDICT)
    return 1 if repeats and (hinted or (alone and not named)) else 0


def _names(columns: Sequence[Column]) -> str:
    return listed(column.name for column in columns)
