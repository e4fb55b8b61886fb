"""What changed since an earlier report, of which only the counts are left."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from l2pg import chance
from l2pg.arrays import Array
from l2pg.data.cells import encodable, fold
from l2pg.errors import InputError, option
from l2pg.reports.breakdowns import Outcome

_MOST_BYTES = 200_000_000
_FULL_WEIGHT = 200  # Hits in both files together.
_Count = Annotated[int, msgspec.Meta(ge=0, le=100_000_000)]


class Tally(msgspec.Struct, frozen=True):
    """An outcome's `hits` among `rows`, and the same without copies. See `Outcome`."""

    name: str
    hits: _Count
    rows: _Count
    distinct_hits: _Count
    distinct_rows: _Count
    distinct_mentions: _Count | None = None

    def __post_init__(self) -> None:
        most = max(self.distinct_hits, self.distinct_mentions or 0)
        if self.hits > self.rows or not most <= self.distinct_rows <= self.rows or not self.rows:
            raise ValueError("Its counts do not add up")


class Record(msgspec.Struct, frozen=True):
    """What a later report needs of this one. `model` is a fingerprint, and `tallies` go by key."""

    format: Literal[1]
    question: str | None
    model: str
    span: tuple[date, date] | None
    tallies: dict[str, Tally]


class _Saved(msgspec.Struct):
    record: Record | None = None
    questions: "list[_Saved]" = []


@dataclass(frozen=True)
class Earlier:
    """An earlier report's file: its `name`, and a record for each of its questions."""

    name: str
    records: list[Record]

    def record_of(self, question: str | None, alone: bool) -> Record | None:
        """A plain column of reviews is compared with a lone question, too."""
        if alone and len(self.records) == 1 and not (question and self.records[0].question):
            return self.records[0]
        wanted = fold(question or "")
        return next((each for each in self.records if fold(each.question or "") == wanted), None)


@dataclass(frozen=True)
class Change:
    """An outcome's share of the reviews `before` and `after`. `p` allows for all the outcomes."""

    before: float
    after: float
    p: float

    @property
    def is_clear(self) -> bool:
        return self.p < chance.LEVEL


@dataclass(frozen=True)
class Comparison:
    """This report beside one earlier. `changes` go by the key of each outcome that both measure.

    Its `name` is its month, if its dates lie in one, or else its file's. `dropped` names what it
    measured and this one does not.
    """

    name: str
    span: tuple[date, date] | None
    changes: dict[str, Change]
    dropped: list[str]
    same_model: bool


def read_earlier(file: Path) -> Earlier:
    remedy = f"Give {option('since')} a report that was saved as .json."
    try:
        if file.stat().st_size > _MOST_BYTES:
            raise InputError(f"{file} is too large to be a report. {remedy}")
        saved = msgspec.json.decode(file.read_text("utf-8-sig"), type=_Saved)
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}. {remedy}") from error
    except (msgspec.MsgspecError, UnicodeError, RecursionError) as error:
        raise InputError(f"{file} is not a report's JSON: {error}. {remedy}") from error
    if not (records := [each.record for each in (saved, *saved.questions) if each.record]):
        raise InputError(f"{file} has no counts to compare, as l2pg writes from 0.3. {remedy}")
    return Earlier(encodable(file.stem), records)


def tallies_of(outcomes: Sequence[Outcome], copies: Array) -> dict[str, Tally]:
    return {
        each.key: Tally(
            each.heading,
            *each.count(),
            *each.count(~copies),
            None if each.mentions is None else int(each.mentions[~copies].sum()),
        )
        for each in outcomes
        if each.known.any()
    }


def compare(name: str, earlier: Record, now: Record, outcomes: Sequence[Outcome]) -> Comparison:
    """Another model may judge the same words otherwise, so its classes are not compared.

    A theme's complaints then are, but they count as changed only if its mentions did too. A rare
    outcome can hardly show a change, so it gets less of the risk of a fluke than a common one.
    """
    same_model, found, weights = earlier.model == now.model, {}, []
    for outcome in outcomes:
        old, new = earlier.tallies.get(outcome.key), now.tallies.get(outcome.key)
        suspect = outcome.by_model and not same_model
        if old and new and outcome.key not in found and not (suspect and outcome.mentions is None):
            found[outcome.key] = _change(old, new, suspect)
            weights.append(min(1 + old.distinct_hits + new.distinct_hits, _FULL_WEIGHT))
    adjusted = chance.holm([change.p for change in found.values()], weights)
    months = {f"{day:%B %Y}" for day in earlier.span or ()}
    return Comparison(
        months.pop() if len(months) == 1 else name,
        earlier.span,
        {key: replace(found[key], p=p) for key, p in zip(found, adjusted, strict=True)},
        [each.name for key, each in earlier.tallies.items() if key not in now.tallies],
        same_model,
    )


def in_order(comparisons: Sequence[Comparison]) -> list[Comparison]:
    """From the oldest to the latest: by their dates if all have some, and else as given."""
    if all(each.span for each in comparisons):
        return sorted(comparisons, key=lambda each: each.span or ())
    return list(comparisons)


def record_json(record: Record) -> Any:
    return msgspec.json.decode(msgspec.json.encode(record))


def _change(old: Tally, new: Tally, by_mentions: bool) -> Change:
    before, after = old.hits / old.rows, new.hits / new.rows

    def p(then: int, now: int) -> float:
        rose = now * old.distinct_rows > then * new.distinct_rows
        if before == after or rose != (after > before):
            return 1.0
        rows = old.distinct_rows + new.distinct_rows
        return chance.fisher(now, new.distinct_rows, then + now, rows, mid=True)

    doubt = p(old.distinct_mentions or 0, new.distinct_mentions or 0) if by_mentions else 0.0
    return Change(before, after, max(p(old.distinct_hits, new.distinct_hits), doubt))
