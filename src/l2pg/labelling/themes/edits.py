"""Changes to the list of themes, and what each does to the answers."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from l2pg.errors import InputError
from l2pg.labelling.themes.reviews import Reviews
from l2pg.labelling.themes.standing import Standing, taught
from l2pg.labelling.themes.work import BAR, LEARNED, NO, USER, Answer, Work
from l2pg.models.aspects import parse_aspects
from l2pg.models.matching import named_themes
from l2pg.models.themes import Themes
from l2pg.themes import split, with_group


def typed_theme(themes: Themes, typed: str) -> tuple[Themes, str]:
    """With one more, from a name and, after a colon, some other words for it."""
    name, _, hints = typed.partition(":")
    words = [word for word in hints.replace(",", "|").split("|") if word.strip()]
    [aspect] = parse_aspects([":".join([name, "|".join(words)]) if words else name])
    if taken := themes.spelled(aspect.name):
        raise InputError(f"There is a theme '{taken}' already.")
    added = named_themes([aspect], themes.space, themes)
    return added, added.names[-1]


def judged(reviews: Reviews, theme: str, rows: Iterable[int], word: str) -> list[Answer]:
    return [reviews.answer(row, theme, word, USER) for row in rows]


def from_group(work: Work, reviews: Reviews, name: str, rows: Sequence[int]) -> tuple[Work, str]:
    themes = with_group(work.themes, name, reviews.table, rows)
    return replace(work, themes=themes), themes.names[-1]


def renamed(work: Work, old: str, new: str) -> tuple[Work, str]:
    themes = work.themes.renamed(old, new)
    new = themes.rules[work.themes.places(old)[0]].theme
    answers = [replace(each, theme=new) for each in work.about(old)]
    return replace(work, themes=themes).with_answers(answers, work.about(old)), new


def merged(work: Work, reviews: Reviews, name: str, into: str) -> tuple[Work, str]:
    """The whole has the reviews of both parts, which therefore learn their own answers first."""
    themes, kept = work.themes, list[Answer]()
    for part, other in ((name, into), (into, name)):
        themes = taught(themes, part, reviews, work.about(part))
        has = Standing(work.themes.only([other]), reviews, work.about(other)).matches
        kept += [
            replace(each, theme=into, note=LEARNED)
            for each in work.about(part)
            if each.answer != NO or reviews.position_of(each) not in has
        ]
    kept.sort(key=lambda each: each.judges)  # A skip must not take a judgement's place.
    work = replace(work, themes=themes.merged([name, into], into))
    return work.with_answers(kept, work.about(name) + work.about(into)), into


def halved(work: Work, reviews: Reviews, name: str) -> tuple[Work, str]:
    """A no holds for both halves. Any other answer goes to the half that fits its clause best."""
    old = work.about(name)
    whole = taught(work.themes, name, reviews, old)
    themes, parted = split(whole, name, reviews.table), len(whole.places(name)) > 1
    note = LEARNED if parted else ""  # The parts of a merge keep their rules. Other halves are new.
    halves = [each for each in themes.names if each == name or each not in work.themes.names]
    strengths = themes.only(halves).strengths(reviews.table)
    answers = []
    for each in old:
        row = reviews.row_of(each)
        fitting = halves if each.answer == NO or row is None else [halves[strengths[row].argmax()]]
        answers += [replace(each, theme=half, picked=USER, note=note) for half in fitting]
    return replace(work, themes=themes).with_answers(answers, old), halves[0]


def dropped(work: Work, name: str) -> Work:
    """Its answers go too, or `learn` would bring it back."""
    gone = [each for each in work.about(name) if each.answer != BAR]
    return replace(work, themes=work.themes.without(name)).with_answers([], gone)
