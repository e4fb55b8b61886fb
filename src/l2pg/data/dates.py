"""Dates as people write them. A column has one order of day, month and year, never guessed."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Literal, get_args

from l2pg.data.cells import cell_text, fold, listed
from l2pg.data.scales import NO_LABEL, name_words
from l2pg.errors import InputError, option

DateOrder = Literal["dmy", "mdy", "ymd"]
ORDERS: tuple[DateOrder, ...] = get_args(DateOrder)

_YEARS = range(1971, 2100)  # Outside these, a date stands for a missing one, as 1970-01-01 does.
_LONGEST = 100
_TIME = re.compile(r"(?i)(?:T|\b)\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:[ap]m)? ?(?:[+-][\d:]+)?")
_NUMBERS = re.compile(
    r"(?<!\d)(\d{4}|\d\d?)[-/. ,年년]{1,2}(\d\d?)[-/. ,月월]{1,2}(\d{4}|\d\d?)(?!\d)"
)
_YEAR_MONTH = re.compile(
    r"(?P<year>\d{4})[-/.](?P<month>\d\d|[1-9])|(?P<first>\d\d?)[-/.](?P<last>\d{4})"
)
_NUMBER = re.compile(r"([0-9]+)(?:[.,][0-9]+|T[0-9]{4,6}Z?)?")
_COMPACT = re.compile(r"((?:19|20)\d\d)(0[1-9]|1[0-2])(?:([0-3]\d)(?:[0-2]\d(?:[0-5]\d){0,2})?)?")
_SHORT_MONTH = re.compile(r"([^\W\d]+)\.?(?:[-/]| ?['’])(\d\d)")  # Excel's May-25.
_RELATIVE = re.compile(
    r"(?i)(?:edited )?(?:about )?(?:(?P<count>\d{1,4}|an?|one) ?"
    r"(?P<unit>second|minute|hour|day|week|month|year)s? ago|(?P<day>today|just now|yesterday))"
)
_MONTHS = (
    "jan january januar jänner jän janvier janv enero ene gennaio gen janeiro januari",
    "feb february februar février févr fév fevrier febrero febbraio fevereiro fev februari",
    "mar march märz mär mrz maerz mars marts marzo março maart mrt",
    "apr april avril avr abril abr aprile",
    "may mai maj mayo maggio mag maio mei",
    "jun june juni juin junio giugno giu junho",
    "jul july juli juillet juil julio luglio lug julho",
    "aug august août aoû aout agosto ago augustus augusti",
    "sep sept september septembre septiembre setiembre settembre setembro set",
    "oct october oktober okt octobre octubre ottobre ott outubro out",
    "nov november novembre noviembre novembro",
    "dec december dezember dez décembre decembre déc diciembre dic dicembre dezembro desember des",
)
_ENGLISH = {name: names[:3] for names in _MONTHS for name in names.split()}
_ALSO_WORDS = ("ago", "set", "out", "des", "mar")  # "mar" is Tuesday in three languages.
_WORD = re.compile(r"[^\W\d_]+")

_DATE_NAME = re.compile(
    r"\b(?:date|datetime|day|month|year|timestamp|unix|utc|epoch|at|when|datum|fecha|data"
    r"|created|posted|published|submitted|reviewed|recorded)\b"
)
_RETRIEVAL_NAME = re.compile(r"\b(?:retriev|scrap|crawl|fetch|collect(?:ed|ion)|extract|download)")
_PLAINLY_DATED = 0.8  # Of a column's filled cells, if nobody named it.
_STRAYS = 0.02  # The most rows that may be taken for slips at each end, or else one row.
_SHORTEST_GAP = timedelta(180)


class AmbiguousDatesError(InputError):
    """Only the user can say whether the day or the month comes first."""


@dataclass(frozen=True)
class Dates:
    """Each row's day, or no `days` if the column was passed over. The `notices` say which."""

    days: list[date | None]
    notices: list[str]


def judge_dates(
    cells: Iterable[object],
    column: str,
    order: DateOrder | None = None,
    *,
    named: bool = False,
    retrieved: Iterable[object] | None = None,
) -> Dates:
    """The dates of a column, without those that must be slips.

    A column that holds none is passed over, or refused if the user `named` it. `retrieved` has
    the day on which each row was collected, from which "2 months ago" is counted.

    >>> judge_dates(["Apr-25", "May-25", "soon"], "month", named=True).notices
    ["Date column: 'month'. Rows without a date: 1."]
    """
    texts, name = _texts(cells), listed([column])
    days = read_dates(texts, column, order)
    relative = {
        row: match for row, text in enumerate(texts) if (match := _RELATIVE.fullmatch(text))
    }
    if relative and retrieved is not None:
        starts = read_dates(retrieved, "the retrieval dates", order)
        for row, match in relative.items():
            days[row] = _before(start, match) if (start := starts[row]) else None
    if cause := _doubt(texts, days, column, named):
        if relative and retrieved is None:
            cause = (
                f"says how long ago, as in {listed([texts[min(relative)]])}, and no column with a "
                "name such as 'retrieved' says from when"
            )
        if named:
            raise InputError(f"The column {name} {cause}. Give {option('date')} another column.")
        return Dates([], [f"The column {name} is not used for dates, as it {cause}."])
    without = days.count(None)
    notices = [f"Date column: {name}." + f" Rows without a date: {without:,}." * bool(without)]
    if counted := sum(bool(days[row]) for row in relative):
        notices.append(f"Rough dates, counted back from the day of retrieval: {counted:,}.")
    if strays := _strays(sorted(filter(None, days))):
        notices.append(
            f"Rows whose date is set aside, as far from all the others: "
            f"{sum(day in strays for day in days):,} ({listed(map(str, sorted(strays)), 3)})."
        )
    return Dates([None if day in strays else day for day in days], notices)


def holds_dates(cells: Iterable[object], column: str) -> bool:
    """Say whether a column of any name holds dates, in whichever order."""
    texts = [text for text in _texts(cells) if fold(text) not in NO_LABEL][:50]
    if sum(map(len, texts)) > 60 * len(texts):
        return False  # Reviews may mention a day.
    days = [_day(text, "dmy") or _day(text, "mdy") or _day(text, "ymd") for text in texts]
    return not _doubt(texts, days, column, named=False)


def is_retrieval(column: str) -> bool:
    """Say whether a column is named for when its rows were collected, and not written."""
    words = name_words(column)
    dated = _DATE_NAME.search(words) or words.endswith(("ed", " on", " time"))
    return bool(dated and _RETRIEVAL_NAME.search(words))


def read_dates(
    cells: Iterable[object], column: str, order: DateOrder | None = None
) -> list[date | None]:
    """Each cell's day as it is written, whatever its time zone, or None if it holds no date.

    >>> read_dates(["31-Jul-18", "03/04/2021 10:30", "13/04/2021", "soon"], "date")[1::2]
    [datetime.date(2021, 4, 3), None]
    """
    if order not in (None, *ORDERS):
        raise InputError(f"{option('date_order')} is dmy, mdy or ymd, not {order!r}.")
    texts = _texts(cells)
    distinct = list(dict.fromkeys(texts))
    chosen = order or _order_of(distinct, column)
    days = {text: _day(text, chosen) for text in distinct}
    return [days[text] for text in texts]


def _texts(cells: Iterable[object]) -> list[str]:
    texts = (unicodedata.normalize("NFKC", cell_text(cell)[:_LONGEST]) for cell in cells)
    return [_TIME.sub(" ", text).strip() for text in texts]


def _doubt(
    texts: Sequence[str], days: Sequence[date | None], column: str, named: bool
) -> str | None:
    """Why a column is not one of dates."""
    filled = [
        (text, day) for text, day in zip(texts, days, strict=True) if fold(text) not in NO_LABEL
    ]
    found = sum(bool(day) for _, day in filled)
    if not found:
        return "holds no dates with a year, such as 2024-03-31 or 31 Mar 2024"
    # Any number can be read as some day, and May-25 may be the 25th. Reviews are not that old,
    # and do not lie ahead.
    bare = [day for text, day in filled if _NUMBER.fullmatch(text) or _SHORT_MONTH.fullmatch(text)]
    if 2 * len(bare) > len(filled):
        latest, words = _latest(), name_words(column)
        likely = sum(bool(day and day.year >= 1995 and day <= latest) for day in bare)
        numbers = [t for t, _ in filled if _NUMBER.fullmatch(t) and not _COMPACT.fullmatch(t[:8])]
        # Of the numbers, only Unix time is what "time" alone is likely to hold.
        unix = words.split()[-1:] == ["time"] and min(map(len, numbers), default=0) >= 9
        vouched = named or unix or 2 * len(numbers) < len(bare) or _DATE_NAME.search(words)
        if likely < 0.95 * len(bare) or not vouched:
            return "holds numbers that are unlikely to be dates"
    if not named and found < _PLAINLY_DATED * len(filled):
        return f"has a date in only {found:,} of its {len(filled):,} filled cells"
    return None


def _latest() -> date:
    """A year ahead, since a booking may be, and clocks are sometimes wrong."""
    return date.today() + timedelta(366)


def _strays(days: Sequence[date]) -> set[date]:
    """The few days that lie further from the rest than the rest span, as mistyped years do."""
    if len(days) < 10:
        return set()
    few = max(1, int(_STRAYS * len(days)))
    first, last = few, len(days) - 1 - few
    gap, latest = max(days[last] - days[first], _SHORTEST_GAP), max(_latest(), days[last])
    while first and days[first] - days[first - 1] <= gap:
        first -= 1
    while last + 1 < len(days) and days[last + 1] <= min(days[last] + gap, latest):
        last += 1
    return {*days[:first], *days[last + 1 :]}


def _before(start: date, relative: re.Match[str]) -> date:
    from dateutil.relativedelta import relativedelta

    if relative["day"]:
        return start - timedelta(relative["day"].lower() == "yesterday")
    count, unit = int(relative["count"]) if relative["count"].isdigit() else 1, relative["unit"]
    months = min(count, 1200) * {"month": 1, "year": 12}.get(unit.lower(), 0)
    days = count * {"day": 1, "week": 7}.get(unit.lower(), 0)
    return start - relativedelta(months=months, days=days)


def _order_of(texts: Sequence[str], column: str) -> DateOrder:
    """The one order under which every date exists."""
    numbers = {text: match for text in texts if (match := _NUMBERS.search(text))}
    pairs = {text: (_day(text, "dmy"), _day(text, "mdy")) for text in numbers}
    short = {t: pairs[t] for t, match in numbers.items() if len(match[1]) == 2 >= len(match[3])}
    if _year_may_lead(short):
        if not any(map(any, short.values())):
            return "ymd"
        raise AmbiguousDatesError(
            f"The dates in {listed([column])} could have the year first or last, as in "
            f"{listed(list(short)[:1])}. Which is meant? Give {option('date_order', 'ymd')} for "
            f"the year first, {option('date_order', 'dmy')} or {option('date_order', 'mdy')}."
        )
    day_first, month_first = (
        [text for text, pair in pairs.items() if pair[side] and not pair[1 - side]]
        for side in (0, 1)
    )
    either = [text for text, (one, other) in pairs.items() if one and other and one != other]
    if bool(day_first) != bool(month_first):
        return "dmy" if day_first else "mdy"
    if not day_first and not either:
        return "dmy"
    cause = (
        f"put both the day and the month first, as in {listed([day_first[0], month_first[0]])}"
        if day_first
        else f"could have the day or the month first, as in {listed(either[:1])}"
    )
    raise AmbiguousDatesError(
        f"The dates in {listed([column])} {cause}. Which is meant? Give "
        f"{option('date_order', 'dmy')} for the day first, or {option('date_order', 'mdy')}."
    )


def _year_may_lead(short: Mapping[str, tuple[date | None, date | None]]) -> bool:
    """Whether dates such as 25/05/02 cover no more years with the year first than with it last."""
    latest = _latest()
    leading = [day.year for text in short if (day := _day(text, "ymd")) and day <= latest]
    last = {day.year for pair in short.values() for day in pair if day}
    if not short or len(leading) < 0.95 * len(short) or last == set(leading):
        return False
    # A lone 05/05/18 is the later of its two readings.
    return not last or (len(set(leading)), -max(leading)) < (len(last), -max(last))


def _day(text: str, order: DateOrder) -> date | None:
    with suppress(ValueError, ArithmeticError):
        if (found := _parse(text, order)) and found.year in _YEARS:
            return found
    return None


def _parse(text: str, order: DateOrder) -> date | None:
    if month := _YEAR_MONTH.fullmatch(text):
        return date(int(month["year"] or month["last"]), int(month["month"] or month["first"]), 1)
    if number := _NUMBER.fullmatch(text):
        return _from_number(number[1])
    if english := _in_english(text):
        from dateutil import parser

        if short := _SHORT_MONTH.fullmatch(english):
            english = f"{short[1]} {_year(int(short[2]))}"
        # A part that the text lacks is taken from the default, and the year 4 is then refused.
        return parser.parse(
            english, default=datetime(4, 1, 1), fuzzy=True, ignoretz=True, yearfirst=order == "ymd"
        ).date()
    if numbers := _NUMBERS.search(text):
        # The library would swap the day and the month wherever only the other order fits.
        names = "ymd" if len(numbers[1]) == 4 else order
        parts = dict(zip(names, map(int, numbers.groups()), strict=True))
        return date(_year(parts["y"]), parts["m"], parts["d"])
    return None


def _year(year: int) -> int:
    return year if year > 99 else year + (1900 if year > 70 else 2000)


def _in_english(text: str) -> str | None:
    """The text with the English name of its month, if it names one."""
    words = [word for word in map(str.lower, _WORD.findall(text)) if word in _ENGLISH]
    if not words or _RELATIVE.fullmatch(text) or _NUMBERS.search(text):
        return None
    month = ([word for word in words if word not in _ALSO_WORDS] or words)[-1]
    names = dict.fromkeys(words, " ") | {month: _ENGLISH[month]}
    return _WORD.sub(lambda word: names.get(word[0].lower(), word[0]), text)


def _from_number(digits: str) -> date | None:
    """A year, a spreadsheet's day number, 201807311030 or part of it, or Unix time."""
    number = int(digits)
    if compact := _COMPACT.fullmatch(digits):
        return date(int(compact[1]), int(compact[2]), int(compact[3] or 1))
    if len(digits) == 4:
        return date(number, 1, 1)
    if len(digits) == 5:
        return date(1899, 12, 30) + timedelta(number)
    if len(digits) in (9, 10, 12, 13, 16, 19):  # In seconds, or in thousandths of them and so on.
        while number >= 10**10:
            number //= 1000
        return date(1970, 1, 1) + timedelta(seconds=number)
    return None
