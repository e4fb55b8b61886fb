"""Which of the user's labels the store has learned, and what a save must therefore do.

The store keeps no rows, only the id of each lesson. The file of labels records which lessons each
entry went into. Such a mark counts while the domain has that lesson, so an `undo`, a `forget` or a
`rename` needs no word to the file, and a save that was killed leaves no false claim.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass

from l2pg.data.lessons import lesson_id
from l2pg.labelling.labels.entry import Entry
from l2pg.learning.history import DEPTH
from l2pg.learning.outcomes import DomainInfo


@dataclass(frozen=True)
class Plan:
    """A save learns these `rows`: `afresh`, in place of the lesson it `supersedes`, or on top.

    `unsaved` counts the changes that it brings. `settled` has the labels, by key, of earlier
    lessons that must stay, and `stuck` counts those that the user has changed since. The domain has
    `foreign` rows that this file did not give.
    """

    rows: list[Entry]
    afresh: bool
    supersedes: str | None
    unsaved: int
    settled: Mapping[str, str]
    stuck: int
    foreign: int


def plan_save(entries: Collection[Entry], info: DomainInfo | None, relearns: bool) -> Plan:
    """Unless the store's method `relearns`, a save can only add."""
    marks, has = _standing(entries, info), Counter(info.labels if info else {})
    given = Counter(label for each in marks.values() for label in each.values())
    afresh, learned = given == has and (relearns or not has), _merged(marks.values())
    latest = info.supersedable if info and relearns and not afresh else None
    supersedes = latest if latest and _mark(latest) in marks else None
    staying = (each for mark, each in marks.items() if not supersedes or mark != _mark(supersedes))
    settled = {} if afresh else _merged(staying)
    open_ = [entry for entry in entries if entry.key not in settled]
    rows = [entry for entry in open_ if entry.label]
    changed = sum(entry.label != learned.get(entry.key, "") for entry in open_)
    deleted = supersedes and supersedes != _id(rows)  # A spreadsheet can take whole rows out.
    stuck = sum(entry.label != settled.get(entry.key, entry.label) for entry in entries)
    foreign = (has - given).total()
    return Plan(rows, afresh, supersedes, changed or int(bool(deleted)), settled, stuck, foreign)


def marked(
    entries: Collection[Entry], rows: Collection[Entry], info: DomainInfo | None, mark: str = ""
) -> Iterator[Entry]:
    """The entries, with these `rows` marked as one lesson. Marks that no undo can reach go."""
    mark, taken = mark or _mark(_id(rows)), {row.key: row.label for row in rows}
    standing = _standing(entries, info)
    for entry in entries:
        saves = entry.saves | ({mark: taken[entry.key]} if entry.key in taken else {})
        kept = {*standing, *list(saves)[-DEPTH - 2 :]}
        yield entry.with_saves({each: label for each, label in saves.items() if each in kept})


def learned_elsewhere(entries: Collection[Entry], info: DomainInfo | None) -> list[Entry]:
    """The entries with new marks, if the user gave the file to `learn` and no mark says so yet."""
    rows = [entry for entry in entries if entry.label]
    if not (rows and info):
        return []
    if (lesson := _id(rows)) in info.lessons and _mark(lesson) not in _standing(entries, info):
        return list(marked(entries, rows, info))
    # What 0.2.0 both wrote and learned has no id, and can only be known by its numbers.
    new, total = [row for row in rows if not row.saved_as], sum(info.labels.values())
    if new and info.lessons == ("",) and not any(row.hotkey for row in new):
        whole = Counter(row.label for row in new) == info.labels and new == rows
        if whole or new[0].saved_in == f"{info.name} at {total - len(new)}":
            return list(marked(entries, new, info, f"{info.name} at {total}"))
    return []


def _standing(entries: Iterable[Entry], info: DomainInfo | None) -> dict[str, dict[str, str]]:
    """The labels, by key, under each mark that the domain bears out, from the oldest on."""
    found: dict[str, dict[str, str]] = {}
    for entry in entries:
        for mark, label in entry.saves.items():
            found.setdefault(mark, {})[entry.key] = label
    if not info:
        return {}
    lessons = {mark: found[mark] for mark in map(_mark, info.lessons) if mark in found}
    # The marks of 0.2.0 give the domain's name and its number of labels after the save.
    older = sum(info.labels.values()) - sum(map(len, lessons.values()))
    counted = {
        mark: labels
        for mark, labels in found.items()
        for name, _, total in [mark.rpartition(" at ")]
        if total.isdecimal() and "" in info.lessons
        if (name == info.name and int(total) <= older) or Counter(labels.values()) == info.labels
    }
    return counted | lessons


def _merged(lessons: Iterable[Mapping[str, str]]) -> dict[str, str]:
    return {key: label for lesson in lessons for key, label in lesson.items()}


def _id(rows: Collection[Entry]) -> str:
    return lesson_id([row.text for row in rows], [row.label for row in rows])


def _mark(lesson: str) -> str:
    return f"#{lesson}"  # A spreadsheet would round one that looks like a number.
