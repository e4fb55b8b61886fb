"""Texts with their classes, from a file or from memory, and an account of every row."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

from l2pg.data.cells import cell_text, listed, review_text
from l2pg.data.lists import are_lists
from l2pg.data.mapping import LabelMap, LabelMapping, choose_mapping, parse_label_map
from l2pg.data.own_labels import (
    check_classes,
    check_ratings,
    own_name,
    spellings,
    without_free_answers,
)
from l2pg.data.scales import BLANK_LABELS, NO_LABEL, label_key
from l2pg.errors import InputError, option

# What collections of posts hold in place of one that has been deleted.
_PLACEHOLDERS = frozenset({"not available", "[deleted]", "[removed]"})
_FREE_ANSWER = "a label that seems to be a free answer (one with three rows is always kept)"


@dataclass
class Labelled:
    """The usable rows of an input. Duplicates and conflicting rows are counted, and kept."""

    texts: list[str] = field(default_factory=list, repr=False)
    labels: list[str] = field(default_factory=list, repr=False)
    row_numbers: list[int] = field(default_factory=list, repr=False)
    mapping: LabelMapping = field(default_factory=LabelMapping)
    # Each row's label as `label_key` spells it, which is how a label map names it.
    values: list[str] = field(default_factory=list, repr=False)
    # Whether a recognised scale gave the values their meaning, so that nobody has confirmed it.
    assumed: bool = False
    terms: list[str] | None = field(default=None, repr=False)  # What each label is about.
    # Where a picker chose the rows: which of them it drew at random.
    random: list[bool] | None = field(default=None, repr=False)
    rows: int = 0
    blank_texts: int = 0
    blank_labels: int = 0
    skipped: Counter[str] = field(default_factory=Counter, repr=False)  # By any other cause.
    first_text: str | None = field(default=None, repr=False)
    text_column: str | None = None
    label_column: str | None = None
    reading: list[str] = field(default_factory=list, repr=False)

    def class_counts(self) -> dict[str, int]:
        """Count the rows of each class that occurs."""
        counts = Counter(self.labels)
        return {name: counts[name] for name in self.mapping.names if counts[name]}

    def repeats(self) -> tuple[int, int]:
        """Count the rows that repeat an earlier row, and the texts that have several classes."""
        subjects = zip(self.texts, self.terms or [""] * len(self.texts), strict=True)
        pairs = set(zip(subjects, self.labels, strict=True))
        classes = Counter(text for text, _ in pairs)
        return len(self.texts) - len(pairs), sum(count > 1 for count in classes.values())

    def notices(self) -> list[str]:
        """Say what was chosen and what was counted, without quoting any review."""
        duplicates, conflicts = self.repeats()
        counts = {
            "Rows skipped for a blank text": self.blank_texts,
            "Rows skipped for a blank label": self.blank_labels,
            **{f"Rows skipped for {cause}": count for cause, count in self.skipped.items()},
            "Duplicate rows, kept": duplicates,
            "Texts with conflicting labels, kept": conflicts,
        }
        mapping = [f"Labels: {self.mapping.describe()}."] if self.labels else []
        return self.reading + mapping + [f"{what}: {n:,}." for what, n in counts.items() if n]

    def to_json(self) -> dict[str, Any]:
        """Give the report of `l2pg check --json`."""
        duplicates, conflicts = self.repeats()
        return {
            "text_column": self.text_column,
            "label_column": self.label_column,
            "rows": self.rows,
            "labels": self.class_counts(),
            "first_text": self.first_text,
            "label_map": self.mapping.to_json() if self.labels else {},
            "blank_texts": self.blank_texts,
            "blank_labels": self.blank_labels,
            "other_skipped": self.skipped.total(),
            "duplicates": duplicates,
            "conflicts": conflicts,
        }


def as_texts(texts: Iterable[object]) -> list[str]:
    """Take a list, an array, or a pandas or Polars column. A missing text becomes "".

    >>> as_texts([" Lovely ", None])
    ['Lovely', '']
    """
    cells = _cells(texts, "texts")
    return [review_text(cell_text(cell), position) for position, cell in enumerate(cells)]


def as_labelled(
    texts: Iterable[object],
    labels: Iterable[object],
    label_map: LabelMap | None = None,
    remembered: LabelMapping | None = None,
    *,
    terms: Iterable[object] | None = None,
    random: Iterable[object] | None = None,
) -> Labelled:
    """Pair texts with labels by position, under the same rules as the columns of a file.

    >>> as_labelled(["Lovely", None, "Leaks"], [5, 4, 1]).labels
    ['positive', 'negative']
    """
    strings = as_texts(texts)
    cells = _beside(strings, labels, "label")
    rows = zip(range(len(cells)), strings, cells, strict=True)
    name = str(getattr(labels, "name", ""))
    labelled = collect(rows, parse_label_map(label_map), remembered, name, typed=random is not None)
    if not labelled.texts:
        raise InputError("No row has both a text and a label.")
    if terms is not None:
        labelled.terms = list(map(as_terms(strings, terms).__getitem__, labelled.row_numbers))
    if random is not None:
        marks = _beside(strings, random, "random mark")
        labelled.random = [bool(marks[row]) for row in labelled.row_numbers]
    return labelled


def as_terms(texts: Sequence[str], terms: Iterable[object]) -> list[str]:
    """The aspect that is asked about in each of these texts. A missing one becomes ""."""
    return as_texts(_beside(texts, terms, "term"))


def _beside(texts: Sequence[str], column: Iterable[object], what: str) -> list[object]:
    cells = _cells(column, f"{what}s")
    if len(cells) != len(texts):
        raise InputError(
            f"There are {len(texts):,} texts and {len(cells):,} {what}s. Give each text one {what}."
        )
    return cells


def _cells(column: Any, what: str) -> list[object]:
    if isinstance(column, str):
        raise InputError(
            f"The {what} must be a list, and this is a single string. Put it in brackets, as in "
            "['...']. To read a file, use the command line or l2pg.tables."
        )
    problem = InputError(
        f"The {what} must be a list or a single column with one value a row, such as "
        f"['...'] or frame['name']. This is a {type(column).__name__} of another shape."
    )
    unordered = isinstance(column, bytes | Mapping | Set)
    if unordered or not isinstance(column, Iterable) or len(getattr(column, "shape", [0])) != 1:
        raise problem
    cells = list(column.tolist() if hasattr(column, "tolist") else column)
    if any(isinstance(cell, Iterable) and not isinstance(cell, str | bytes) for cell in cells):
        raise problem
    return cells


def collect(
    rows: Iterable[tuple[int, str, object]],
    given: Mapping[str, str],
    remembered: LabelMapping | None,
    column_name: str,
    class_names: Sequence[str] = (),
    *,
    typed: bool = False,
) -> Labelled:
    """Keep the usable rows, each given as its number, text and label cell, and count the rest.

    `class_names` are what the file itself calls the classes 0, 1, 2 and so on. If `remembered`
    is of own labels, even of none, new values become classes. Rare ones may be free answers,
    unless the user has `typed` them while labelling.
    """
    result = Labelled()
    own = remembered if remembered and remembered.own else None
    if own and given:
        raise InputError(f"Own labels are taken as they are. Leave out {option('label_map')}.")
    mapped = {*given, *(remembered.classes if remembered else ())}
    blanks, errors = ({""}, set()) if own else (BLANK_LABELS - mapped, NO_LABEL - mapped)
    key_of = lru_cache(maxsize=256)(own_name if own else label_key)
    renamed = _renamed(class_names, LabelMapping(dict(given)), key_of)

    listing = 0

    def keys_of(cell: object) -> set[str]:
        nonlocal listing
        keys = {key_of(cell_text(label)) for label in _labels_in(cell)}
        # The votes of several annotators repeat, or come in lists of their own.
        listing += isinstance(cell, list) and 1 < len(keys) == len(cell)
        return {renamed.get(key, key) for key in keys} - blanks

    usable = _usable(((number, text, keys_of(cell)) for number, text, cell in rows), errors, result)
    placeholders = _placeholders(usable)
    values = [key for *_, key in usable]
    if own and not typed and (listing > result.rows / 10 or are_lists(values, own.classes)):
        raise InputError(
            f"The label column {listed([column_name]) + ' ' if column_name else ''}gives several "
            "labels to a row, and a row has only one class. To learn them as themes, give "
            f"{option('themes', column_name or None)} in place of {option('own_labels', True)}."
        )
    names = _own_names(values, own, typed) if own else {}
    for number, text, key in usable:
        if text in placeholders:
            result.skipped["a text that only stands for a deleted post"] += 1
        elif own and key not in names:
            result.blank_labels += 1
        elif own and not names[key]:
            result.skipped[_FREE_ANSWER] += 1
        else:
            result.row_numbers.append(number)
            result.texts.append(text)
            result.values.append(names.get(key, key))

    if own:
        return with_classes(result, own, column_name)
    result.mapping, assumed = choose_mapping(
        result.values, result.row_numbers, given, remembered, column_name
    )
    result.assumed = assumed and not renamed
    classes = {key: name for key in set(result.values) if (name := result.mapping.class_of(key))}
    result.labels = [classes[key] for key in result.values]
    return result


def _own_names(values: Sequence[str], own: LabelMapping, typed: bool) -> dict[str, str]:
    """The class of each value that stands for one. A free answer gets ""."""
    names = spellings(values, own.classes)
    if typed:
        return names
    kept = without_free_answers([names[value] for value in values if value in names], own.classes)
    return {value: kept[name] for value, name in names.items()}


def with_classes(rows: Labelled, known: LabelMapping, column_name: str) -> Labelled:
    """Rows of own labels, in the spelling of the `known` classes, to which they may add."""
    names = spellings(rows.values, known.classes)
    labels = [names.get(value, value) for value in rows.values]
    check_classes(labels, known.classes, column_name)
    check_ratings(labels, known.classes)
    return replace(rows, labels=labels, mapping=LabelMapping.of_own([*known.classes, *labels]))


def _usable(
    rows: Iterable[tuple[int, str, set[str]]], errors: Set[str], account: Labelled
) -> list[tuple[int, str, str]]:
    """The rows that have a text and one label. The others are counted in `account`."""
    usable = []
    for number, text, keys in rows:
        account.rows += 1
        account.first_text = account.first_text or text or None
        if not text:
            account.blank_texts += 1
        elif not keys:
            account.blank_labels += 1
        elif len(keys) > 1:
            account.skipped["having several different labels"] += 1
        elif keys <= errors:
            account.skipped["a label that is a spreadsheet's error, such as #N/A"] += 1
        else:
            usable.append((number, text, keys.pop()))
    return usable


def _labels_in(cell: object) -> list[object]:
    """Labelling tools save a list of choices for each annotator."""
    if isinstance(cell, list | tuple):
        return [label for item in cell for label in _labels_in(item)]
    return [cell]


def _renamed(
    class_names: Sequence[str], given: LabelMapping, key_of: Callable[[str], str]
) -> dict[str, str]:
    """Give the keys that replace class numbers, unless the user has said what those mean."""
    keys = {str(number): key_of(name) for number, name in enumerate(class_names)}
    if all(label_key(key).removeprefix("label ") == number for number, key in keys.items()):
        return {}  # "LABEL_0" says no more than 0 does.
    keys["-1"] = ""  # The mark of a row whose label is withheld.
    return {number: key for number, key in keys.items() if given.class_of(number) is None}


def _placeholders(rows: Iterable[tuple[int, str, str]]) -> set[str]:
    """The text "Not available" may be a complaint, but not if it stands under several labels."""
    pairs = {(text, key) for _, text, key in rows if text[:20].lower() in _PLACEHOLDERS}
    counts = Counter(text for text, _ in pairs)
    return {text for text, labels in counts.items() if labels > 1 or text.startswith("[")}
