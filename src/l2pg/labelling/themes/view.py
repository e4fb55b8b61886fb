"""The themes view: what it shows, and what each key does."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from l2pg.errors import InputError
from l2pg.labelling.domain import StoredDomain
from l2pg.labelling.records import StaleError
from l2pg.labelling.source import Source
from l2pg.labelling.themes import edits, shown
from l2pg.labelling.themes.counting import Counting
from l2pg.labelling.themes.file import WorkFile
from l2pg.labelling.themes.questions import Question
from l2pg.labelling.themes.reviews import Reviews, judge_of
from l2pg.labelling.themes.shown import Listing, Shown
from l2pg.labelling.themes.standing import Standing, taught
from l2pg.labelling.themes.work import BAR, MOVED, NO, PIN, YES, Work
from l2pg.models.predictor import Predictor, ScoredText
from l2pg.models.themes import Themes
from l2pg.tables.table import RANDOM
from l2pg.tables.unlabelled import MODEL

_UNDOABLE = 200


class Step(NamedTuple):
    """What `undo` goes back to, and a description of what was done since."""

    work: Work
    done: str
    theme: str
    question: Question | None


class ThemeView:
    """Safe to call from many threads.

    A change gives the name of the theme to open next, or an empty one for the leftovers.
    """

    def __init__(self, source: Source, domain: StoredDomain, path: Path) -> None:
        self.file, self._domain = WorkFile(path, source.path), domain
        self._counting = Counting(source, domain, self.file)
        self._lock, self._worker = self._counting.lock, self._counting.worker
        self._order: list[str] = []
        self._asked: dict[str, Question] = {}
        self._steps: list[Step] = []
        self._preview = lru_cache(maxsize=1)(self._previewed)

    def start(self) -> None:
        self._counting.start()

    def close(self) -> None:
        self._worker.close()
        self.file.close()

    def state(self, theme: str | None, typed: str, listing: Listing) -> Shown:
        """It has a `typed` name open, or a `theme` or the first one, or with None the leftovers."""
        self.start()
        worker, work = self._worker, self.work()
        state: Shown = {"activity": worker.activity, "share": worker.share, "fault": worker.fault}
        with self._lock:
            counting, leftovers = self._counting, self._counting.leftovers
            if not (work and leftovers):
                return state | {"busy": False, "themes": None}
            work, reviews, counted = self._ready(), self._reviews(), counting.standings
            new = counted.keys() - set(self._order)
            self._order += sorted(new, key=lambda name: (*counted[name].weight, name))
            names = sorted(work.themes.names, key=self._place)
            standings = {name: counted[name] for name in names if name in counted}
            worths = {name: each.worth for name, each in standings.items() if each.worth}
            state |= {
                "busy": not worker.fault and counting.behind,
                "themes": [{"name": n, **shown.figures(standings.get(n))} for n in names],
                "pays": max(worths, key=worths.__getitem__, default=None),
                "reviews": reviews.count(slice(None)),
                "estimated": reviews.estimated,
                "complaints": reviews.count(reviews.unhappy),
                "uncoded": leftovers.count,
                "undo": self._steps[-1].done if self._steps else None,
                "notice": self.file.notice,
            }
            if not typed and theme is not None and standings:
                standing = standings.get(theme) or next(iter(standings.values()))
                return state | {"open": self._theme(standing, work, listing)}
        opened = self._typed(work, typed, listing) if typed else leftovers.shown(work)
        return state | {"open": opened}

    def work(self) -> Work | None:
        """As it is now, with the file and the store as they are. None until there are themes."""
        with self._lock:
            self._domain.look()
            reviews = self._counting.reviews
            if reviews and self.file.follow(self._domain.themes, reviews):
                self._steps, self._asked = [], {}
            if self._counting.behind:
                self._worker.wake()
            return self.file.work

    def answer(self, theme: str, key: str, clause: int, answer: str) -> str:
        """Yes, no or skip, to the question on offer."""
        with self._lock:
            work, reviews, row = self._ready(theme), self._reviews(), self._row(key, clause)
            asked, owners = self._asked.get(theme), reviews.table.owners
            given = reviews.answer(row, theme, answer, RANDOM if asked and asked.random else MODEL)
            if not asked or owners[asked.row] != owners[row] or given.key in work.answers:
                raise StaleError("That question was answered elsewhere. Here is the next one.")
            given = replace(given, note=MOVED * (row != asked.row))
            return self._change(work.with_answers([given]), f"the answer {answer}", theme)

    def judge(self, theme: str, key: str, clause: int, answer: str) -> str:
        """Yes, no or neither, to a clause in a list. One that was drawn at random stays so."""
        with self._lock:
            work, row = self._ready(theme), self._row(key, clause)
            [given] = edits.judged(self._reviews(), theme, [row], answer)
            given = replace(given, picked=work.answers.get(given.key, given).picked)
            changed = work.with_answers([given]) if answer else work.with_answers([], [given])
            return self._change(changed, "an answer in a list", theme)

    def quote(self, theme: str, key: str, clause: int, mark: str) -> str:
        """Pin a clause, bar it, or with an empty mark do neither."""
        with self._lock:
            work, row = self._ready(theme), self._row(key, clause)
            marks = {word: self._reviews().answer(row, theme, word) for word in (PIN, BAR)}
            changed = work.with_answers([marks[mark]] if mark else [], marks.values())
            return self._change(changed, "the mark on a quotation", theme)

    def add(self, typed: str, wrong: Sequence[str]) -> str:
        def added(work: Work, reviews: Reviews) -> tuple[Work, str]:
            themes, name = self._with_typed(work, typed)
            answers = edits.judged(reviews, name, map(self._row_of, wrong), NO)
            return replace(work, themes=themes).with_answers(answers), name

        return self._edit("adding a theme", None, added)

    def group(self, group: str, to: str, seen: int, wrong: Sequence[str]) -> str:
        """Make a theme of a group of leftovers, or add the first, `seen` ones to a theme."""

        def grouped(work: Work, reviews: Reviews) -> tuple[Work, str]:
            assert self._counting.leftovers
            struck = list(map(self._row_of, wrong))
            every = self._counting.leftovers.rows_of(group)
            rows, on_show = ([n for n in each if n not in struck] for each in (every, every[:seen]))
            if not on_show:
                raise InputError("Every clause is struck out.")
            if name := work.themes.spelled(to):
                return work.with_answers(edits.judged(reviews, name, on_show, YES)), ""
            work, name = edits.from_group(work, reviews, to, rows)
            return work.with_answers(edits.judged(reviews, name, struck, NO)), name

        return self._edit(f"putting complaints in “{to}”", None, grouped)

    def rename(self, theme: str, to: str) -> str:
        return self._edit(f"renaming “{theme}”", theme, lambda w, _: edits.renamed(w, theme, to))

    def merge(self, theme: str, to: str) -> str:
        return self._edit(f"merging “{theme}”", theme, lambda w, r: edits.merged(w, r, theme, to))

    def split(self, theme: str) -> str:
        return self._edit(f"splitting “{theme}”", theme, lambda w, r: edits.halved(w, r, theme))

    def drop(self, theme: str) -> str:
        def dropped(work: Work, _: Reviews) -> tuple[Work, str]:
            names = sorted(work.themes.names, key=self._place)
            place = names.index(theme)
            return edits.dropped(work, theme), [*names[place + 1 :], *names[:place][::-1], ""][0]

        return self._edit(f"dropping “{theme}”", theme, dropped)

    def undo(self) -> str:
        with self._lock:
            self._ready()
            if not self._steps:
                raise StaleError("There is nothing to undo.")
            self.file.write(self._steps[-1].work)
            _, _, theme, question = self._steps.pop()
            self._asked |= {theme: question} if question else {}
            self._counting.wait()
            return theme

    def themes(self) -> tuple[Work, Themes] | None:
        """The work and what it comes to, once the reviews are read. None if they cannot be."""
        self.start()
        with self._lock:
            self._counting.wait(None)
            work, reviews = self.work(), self._counting.reviews
        if not (work and reviews):
            return None
        themes = work.themes
        for name in themes.names:
            themes = taught(themes, name, reviews, work.about(name))
        return work, themes

    def before_save(self) -> tuple[Work, Themes]:
        if not (found := self.themes()):
            raise InputError(self._worker.fault)
        with self._lock:
            self.file.expect(found[1])
        return found

    def after_save(self, work: Work, themes: Themes) -> list[str]:
        """Record that the store has this work, and say what it keeps."""
        with self._lock:
            self._domain.look()
            self.file.saved(work, themes, self._reviews().digest)
        return [f"'{self._domain.name}' keeps {len(themes.names):,} themes."]

    def scored(self, predictor: Predictor) -> Mapping[str, ScoredText]:
        """The texts that this predictor need not read again."""
        reviews = self._counting.reviews
        return reviews.scored if reviews and reviews.judge == judge_of(predictor) else {}

    def _reviews(self) -> Reviews:
        assert self._counting.reviews
        return self._counting.reviews

    def _ready(self, theme: str | None = None) -> Work:
        if not (work := self.work()):
            raise StaleError("The themes are not ready yet.")
        if theme is not None and theme not in work.themes.names:
            raise StaleError("That theme was changed elsewhere.")
        return work

    def _row(self, key: str, clause: int) -> int:
        reviews = self._reviews()
        rows = reviews.rows_of(reviews.positions.get(key))
        if not 0 <= clause < len(rows):
            raise StaleError("There is no such clause.")
        return rows[clause]

    def _row_of(self, place: str) -> int:
        key, _, clause = place.partition(":")
        return self._row(key, int(clause) if clause.isdecimal() else -1)

    def _place(self, name: str) -> int:
        return self._order.index(name) if name in self._order else len(self._order)

    def _change(self, work: Work, done: str, theme: str) -> str:
        before = self.file.work
        assert before
        self.file.write(work)
        self._steps = [*self._steps, Step(before, done, theme, self._asked.get(theme))][-_UNDOABLE:]
        self._worker.wake()
        return theme

    def _edit(
        self, done: str, theme: str | None, edit: Callable[[Work, Reviews], tuple[Work, str]]
    ) -> str:
        """New names take the place of the `theme` that they came from, or else the top."""
        with self._lock:
            work, opened = edit(self._ready(theme), self._reviews())
            self._change(work, done, theme or "")
            place = self._place(theme) if theme else 0
            self._order[place:place] = [n for n in work.themes.names if n not in self._order]
            self._asked.pop(opened, None)
            self._counting.wait()
            return opened

    def _theme(self, standing: Standing, work: Work, listing: Listing) -> Shown:
        name, reviews, answers = standing.name, standing.reviews, work.about(standing.name)
        asked = self._asked.pop(name, None)
        answered = asked and reviews.answer(asked.row, name, YES).key in work.answers
        if not asked or answered or listing.checking > asked.random:
            asked = standing.questions.next(answers, listing.checking)
        self._asked |= {name: asked} if asked else {}
        return {
            "kind": "theme",
            "name": name,
            "about": shown.about(standing),
            "figures": shown.figures(standing) | {"answers": sum(a.judges for a in answers)},
            "question": asked and shown.question(reviews, asked),
            **shown.clauses(standing, work, listing),
        }

    def _typed(self, work: Work, typed: str, listing: Listing) -> Shown:
        try:
            standing = self._preview(work, self._reviews(), typed)
        except InputError as error:
            return {"kind": "typed", "name": typed.partition(":")[0], "about": str(error)}
        return {
            "kind": "typed",
            "name": standing.name,
            "about": "Not yet a theme. Other words for it go after a colon, as in "
            "“Delays: late, waiting”.",
            "figures": shown.figures(standing),
            **shown.clauses(standing, work, listing),
        }

    def _previewed(self, work: Work, reviews: Reviews, typed: str) -> Standing:
        themes, name = self._with_typed(work, typed)
        return Standing(themes.only([name]), reviews, ())

    def _with_typed(self, work: Work, typed: str) -> tuple[Themes, str]:
        themes, name = edits.typed_theme(work.themes, typed)
        return self._domain.with_loans(themes), name
