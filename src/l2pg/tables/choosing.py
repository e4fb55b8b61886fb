"""Choose the text and label columns by name and content, and refuse where two are as likely."""

import re
from collections.abc import Collection, Sequence

from l2pg.data.cells import fold
from l2pg.data.lists import are_lists
from l2pg.data.scales import is_value, label_key, says_sentiment
from l2pg.errors import InputError, option
from l2pg.tables import names
from l2pg.tables.columns import Column, offered


class AmbiguousTextError(InputError):
    """There are reviews, but in more than one column."""


def only_text(likely: Sequence[Column]) -> Column:
    if len(likely) > 1:
        raise AmbiguousTextError(
            f"The reviews could be in any of the columns {offered(likely)}. Name one with "
            f"{option('text')}, or give it several to join them."
        )
    return likely[0]


def title_column(columns: Sequence[Column]) -> Column | None:
    """The column of the reviews' own titles. A product's title repeats."""
    titles = (c for c in columns if names.only(c.words, names.TITLE) and c.prose)
    return next((column for column in titles if not _repeats(column, 2)), None)


def likely_texts(columns: Sequence[Column]) -> list[Column]:
    """The column that holds the reviews, or those that are as likely to."""
    # A nested value needs a telling name to outrank a column that holds any writing.
    plain = [column for column in columns if not column.keys and not column.holds_records]
    inside = [column for column in columns if column.keys]
    if len(plain) == 1 and not inside:
        return plain
    rank = max(map(text_rank, plain), default=0)
    inside = [c for c in inside if rank < 3 and text_rank(c) > (2 if rank == 2 else rank)]
    ranks = {column: text_rank(column) for column in inside or plain}
    best = max(ranks.values(), default=0)
    if not columns:
        raise InputError("The table has no column left for the reviews. Add one called 'text'.")
    if not best:
        raise InputError(
            f"No column looks like reviews. Give {option('text')} one of {offered(columns)}."
        )
    # An unfamiliar name is weak evidence either way, so those columns compete on content.
    rivals = [column for column in ranks if ranks[column] == best]
    most = max(column.prose for column in rivals)
    return [c for c in rivals if c.prose * (5 if _has_sentences(c) else 2) >= most]


def text_rank(column: Column) -> int:
    """Rank a column as the text: 0 is impossible, and from 3 up the name says so."""
    words = column.words
    if names.only(words, names.TEXT | names.REMARK):
        # A "feedback" column of ones and zeros is a last resort, unlike a blank "review" column.
        if column.filled and sum(map(is_value, column.filled)) > 0.9 * len(column.filled):
            return 1
        # So is a column of remarks that only ever says "checked".
        if not words & names.TEXT and column.prose < 30 and _repeats(column, 4):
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
    # A reviewer's score is the review's, but a reviewer's country is not.
    roles = names.TEXT | names.REMARK | names.RATING | names.SENTIMENT | names.VERDICT
    about_reviewer = "reviewer" in column.words and not names.only(column.words, roles)
    # A longer name is a survey's question, which may hold any word.
    return bool(column.words & names.ASIDE or about_reviewer) and len(column.words) < 5


def _repeats(column: Column, times: int) -> bool:
    return 0 < times * len(set(column.filled)) <= len(column.filled)


def _has_sentences(column: Column) -> bool:
    return column.prose >= 20 * len(column.filled) > 0


def choose_label(
    columns: Sequence[Column], text: Sequence[Column], *, named: bool
) -> Column | None:
    """Choose among the columns other than the text. `named` says that they have a header."""
    others = [column for column in columns if column not in text and not column.holds_records]
    inside = [column for column in others if column.keys and _may_label(column, text[0])]
    plain = [column for column in others if not column.keys]
    alone = sum(bool(column.filled) for column in others) == 1
    return _best_label(plain, alone, named) or _best_label(inside, alone, named)


def choose_own_label(
    columns: Sequence[Column], taken: Sequence[Column], known: Collection[str]
) -> Column | None:
    """Any column whose values repeat could hold a client's own labels, so two are ambiguous.

    The classes that a domain has, if any are `known`, tell them apart.
    """
    others = [column for column in columns if column not in taken and not column.holds_records]
    if added := last_added(others, "label"):
        return added
    others = [column for column in others if column.filled and not _is_aside(column)]
    classes = set(map(label_key, known))
    likely = [
        column for column in others if len(column.labels & classes) > len(column.labels) / 2
    ] or list(filter(_holds_classes, others))
    return _only(likely) if likely else None


def _holds_classes(column: Column) -> bool:
    """Its values would enter the store unasked, so its name or their repeats must vouch."""
    if column.words & (names.SUBJECT | names.SENTIMENT | names.RATING):
        return len(column.labels) < 0.8 * len(column.filled) or len(column.words) == 1
    personal = column.words & names.CONTACT or (column.words and column.words <= names.PERSON)
    repeats = len(column.labels) <= len(column.filled) / 2
    return not personal and (repeats or are_lists(column.filled))


def last_added(columns: Sequence[Column], name: str) -> Column | None:
    """`suggest` adds "label", or "label_2" and so on where that is taken: the last counts."""
    added = [c for c in columns if re.fullmatch(rf"{name}(_[0-9]+)?", fold(c.name))]
    return added[-1] if any(fold(column.name) == name for column in added) else None


def _may_label(column: Column, text: Column) -> bool:
    """Say whether a nested value is about the review, as "product.rating" is not."""
    beside_text = (column.position, column.keys[:-1]) == (text.position, text.keys[:-1])
    under_label = names.words(column.heading) & (names.SENTIMENT | names.RATING | {"annotation"})
    return beside_text or bool(under_label)


def _best_label(columns: Sequence[Column], alone: bool, named: bool) -> Column | None:
    if added := last_added(columns, "label"):
        return added
    ranks = {column: _label_rank(column, alone, named) for column in columns}
    best = max(ranks.values(), default=0)
    if not best:
        return None
    likely = [column for column in columns if ranks[column] == best]
    return _only([column for column in likely if column.fits_a_scale] or likely)


def _only(likely: Sequence[Column]) -> Column:
    if len(likely) > 1:
        raise InputError(
            f"The labels could be in any of the columns {offered(likely)}. Name one with "
            f"{option('label')}."
        )
    return likely[0]


def _label_rank(column: Column, alone: bool, named: bool) -> int:
    words = column.words
    if _is_aside(column) or (named and not words):
        return 0
    if not column.filled:  # Its labels may start further down.
        return int(names.only(words, names.SENTIMENT | names.RATING))
    if column.net_promoter and not words & names.SENTIMENT:
        return 3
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
    # Chosen so that a label map is asked for, and then works.
    repeats = len(column.labels) <= min(20, len(column.filled) / 2)
    hinted = words & (names.RATING | names.VERDICT)
    return 1 if repeats and (hinted or (alone and not named)) else 0
