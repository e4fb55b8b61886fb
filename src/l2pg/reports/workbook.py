"""A report as the sheets of a workbook, with every review on the last."""

import io
import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from xlsxwriter.exceptions import XlsxFileError
from xlsxwriter.image import Image

from l2pg.errors import InputError
from l2pg.reports import charts, wording
from l2pg.reports.analysis import Analysis
from l2pg.reports.breakdowns import Breakdown
from l2pg.reports.excerpts import Excerpts, shortened
from l2pg.reports.presentation import SVG, Logo, Presentation
from l2pg.tables.xlsx_writer import MOST_CHARACTERS, MOST_ROWS, Book, Layout, Sheet, open_book

_NAME, _SHORT = Layout(28, wrap=True), Layout(14)
_COUNT, _SHARE, _RISE = Layout(11, "#,##0"), Layout(11, "0.0%"), Layout(9, "0.000")
_LINE = 15  # Points.
_CELL = MOST_CHARACTERS // 2 - 1  # Excel counts an emoji as two characters.
_LOGO = 220, 70  # Pixels.

Columns = Sequence[tuple[str, Layout]]
Rows = Sequence[Sequence[object]]


def write_workbook(
    analyses: Sequence[Analysis], presentation: Presentation, stream: IO[bytes], scratch: Path
) -> None:
    texts = [text for analysis in analyses for text in analysis.reviews.texts]
    excerpts = Excerpts(texts, presentation.keep_details)
    with open_book(stream, scratch) as book:
        book.native.default_format_properties["valign"] = "top"  # Beside text that wraps.
        summary = _Table(
            book, "Summary", [(presentation.title, _NAME), ("", Layout(110, wrap=True))]
        )
        if presentation.logo and presentation.logo.media_type != SVG:
            _add_logo(summary, presentation.logo)
        for number, analysis in enumerate(analyses, 1):
            prefix = f"Q{number} " * (len(analyses) > 1)
            _Sheets(book, analysis, prefix, excerpts if presentation.quotes else None).write()
        # It is written last, to say what the other sheets have masked.
        sections = [("Note", [presentation.note] if presentation.note else [])]
        for number, analysis in enumerate(analyses, 1):
            sections += _summary(analysis, f"Question {number}" if analyses[1:] else "Question")
        sections.append(("Bear in mind", list(wording.CAVEATS)))
        sections.append(("Personal details", [wording.privacy(presentation, excerpts.masked)]))
        for heading, lines in filter(lambda section: section[1], sections):
            summary.add([heading * (place == 0), _cut(line)] for place, line in enumerate(lines))
            summary.add([[]])


class _Table:
    """A sheet whose rows are as high as their text, which LibreOffice does not see to itself."""

    def __init__(self, book: Book, name: str, columns: Columns, rows: Rows = ()) -> None:
        headings, self._layouts = zip(*columns, strict=True)
        self.sheet = Sheet(book, list(map(_cut, headings)), self._layouts, name, wrap_header=True)
        self._book, self._rows = book, list[Sequence[object]]()
        self._fit(0, headings, self._layouts)
        self.sheet.native.set_landscape()
        self.sheet.native.fit_to_pages(1, 0)
        self.add(rows)

    def add(self, rows: Iterable[Sequence[object]]) -> None:
        for row in rows:
            self._rows.append(row)
            wrapped = [pair for pair in zip(row, self._layouts, strict=False) if pair[1].wrap]
            self._fit(len(self._rows), [cell for cell, _ in wrapped], [each for _, each in wrapped])
            self.sheet.write([row])

    def chart(self, title: str, column: int, colour: str, line: bool = False) -> None:
        """Of that column against the first, beside the table, with every row named."""
        name, last = self.sheet.native.name, len(self._rows)
        chart = self._book.native.add_chart({"type": "line" if line else "bar"})
        names, values = ([row[place] for row in self._rows] for place in (0, column))
        chart.add_series(
            {
                "categories": [name, 1, 0, last, 0],
                "values": [name, 1, column, last, column],
                # A workbook that is streamed has no cells left to fill a chart's cache from.
                "categories_data": [str(each) for each in names],
                "values_data": ["" if value is None else value for value in values],
                "line" if line else "fill": {"color": colour},
                "gap": 50,
            }
        )
        shown = (self._layouts[column].shown or "").replace("0.0%", "0%")
        grid = {"visible": True, "line": {"color": charts.GREY}}
        numbers = {"num_format": shown, "major_gridlines": grid}
        labels = {"interval_unit": 1, "label_position": "low", "reverse": not line}
        chart.set_x_axis(labels | {"num_font": {"rotation": -45}} if line else numbers)
        chart.set_y_axis(numbers if line else labels)
        # With an exclamation mark, a theme's name could make the title a formula.
        chart.set_title({"name": title.replace("!", ""), "name_font": {"size": 11}})
        chart.set_legend({"none": True})
        chart.set_size({"width": 600, "height": 380 if line else max(100 + 30 * last, 240)})
        self.sheet.native.insert_chart(1, len(self._layouts), chart, {"x_offset": 12})

    def _fit(self, row: int, cells: Sequence[object], layouts: Sequence[Layout]) -> None:
        lines = [
            sum(math.ceil(1.1 * len(part) / layout.width) or 1 for part in str(cell).split("\n"))
            for cell, layout in zip(cells, layouts, strict=True)
        ]
        if max(lines, default=1) > 1:
            self.sheet.native.set_row(row, min(_LINE * max(lines), 409))


def _add_logo(table: _Table, logo: Logo) -> None:
    try:
        image = Image(io.BytesIO(logo.content))
    except XlsxFileError as error:
        raise InputError(f"The logo cannot be read: {error}") from error
    sides = image.width * 96 / image.x_dpi, image.height * 96 / image.y_dpi
    scale = min(1, *(most / side for most, side in zip(_LOGO, sides, strict=True)))
    table.sheet.native.insert_image(1, 2, image, {"x_scale": scale, "y_scale": scale})


def _summary(analysis: Analysis, heading: str) -> list[tuple[str, list[str]]]:
    accounts = [f"{name}: {rows:,}" for name, rows in wording.accounts(analysis).items()]
    if analysis.rows >= MOST_ROWS:
        accounts.append(f"The sheet of reviews holds the first {MOST_ROWS - 1:,}.")
    ranked = [wording.ranking(analysis)] * bool(analysis.faults and analysis.asks != "praise")
    return [
        (heading, list(filter(None, [analysis.reviews.question]))),
        ("Scope", [wording.scope(analysis)]),
        ("Overall", [wording.headline(analysis), wording.basis(analysis)]),
        (wording.opening(analysis), wording.priorities(analysis) + ranked),
        ("Also worth knowing", [line for _, line in wording.findings(analysis)]),
        (
            "Not compared",
            [x for each in analysis.since for x in wording.not_compared(analysis, each)],
        ),
        ("Every row", accounts),
        ("How far to trust it", wording.caveats(analysis)),
    ]


@dataclass(frozen=True)
class _Sheets:
    """One question's sheets. Without `excerpts` they hold no review text.

    A sheet with a chart has few columns, so that the chart is on the screen beside them.
    """

    book: Book
    analysis: Analysis
    prefix: str
    excerpts: Excerpts | None

    def write(self) -> None:
        analysis = self.analysis
        self._shares()
        self._rankings()
        self._themes()
        self._changes()
        for number, breakdown in enumerate(analysis.groups, 1):
            suffix = f" {number}" * (number > 1)
            self._parts(f"Groups{suffix}", f"Themes by group{suffix}", breakdown)
        if analysis.periods:
            self._parts("Trend", "Themes by period", analysis.periods)
        if stars := analysis.stars:
            columns = [(stars.column, _NAME), ("Reviews", _COUNT), *self._classes()]
            rows = [[part.name, part.read, *part.counts.values()] for part in stars.parts]
            self._table("Ratings", columns, rows)
            self._reviews("Stars against words", [*stars.harsher, *stars.kinder])
        if len(analysis.uncoded):
            self._reviews("In no theme", analysis.uncoded[: MOST_ROWS - 1].tolist())
        if accuracies := analysis.trust.accuracies:
            columns = [("On held-out reviews", _NAME), *_shares("Accuracy", "95% from", "95% to")]
            self._table("Trust", columns, [[a.name, a.accuracy, *a.interval] for a in accuracies])
        self._reviews("Reviews", range(min(analysis.rows, MOST_ROWS - 1)))

    def _table(self, name: str, columns: Columns, rows: Rows) -> _Table:
        return _Table(self.book, self.prefix + name, columns, rows)

    def _classes(self) -> Columns:
        return [(f"Read as {name}", _COUNT) for name in self.analysis.tones.classes]

    def _shares(self) -> None:
        shares = sorted(self.analysis.shares.items(), key=lambda pair: -pair[1].share)
        columns = [("Class", Layout(22, wrap=True)), ("Counted", Layout(9, _COUNT.shown))]
        headings = ["Share", "95% from", "95% to"]
        if any(share.if_alike for _, share in shares):
            headings += ["If typical, from", "If typical, to"]
        columns += [(heading, Layout(9, _SHARE.shown)) for heading in headings]
        rows = [[name, s.count, s.share, *s.interval, *(s.if_alike or ())] for name, s in shares]
        self._table("Shares", columns, rows).chart("Share of the reviews", 2, charts.PLAIN)

    def _rankings(self) -> None:
        analysis = self.analysis
        columns = [("Theme", _NAME), ("Reviews", _COUNT), ("Mentions", _COUNT)]
        if faults := analysis.faults:
            rows = [[t.name, len(t.complaints.rows), len(t.mentions)] for t in faults]
            if analysis.by_impact:
                weighed = [*columns, *((name, _RISE) for name in ("Impact", "95% from", "95% to"))]
                rows = [[*row, *(t.impact or ())[:3]] for row, t in zip(rows, faults, strict=True)]
                title = "Impact: the rise without each theme's complaints"
                self._table("Complaints", weighed, rows).chart(title, 3, charts.BAD)
            else:
                self._table("Complaints", columns, rows).chart("Complaints", 1, charts.BAD)
        if rows := [[t.name, len(t.praise.rows), len(t.mentions)] for t in analysis.praise]:
            self._table("Praise", columns, rows).chart("Praise", 1, charts.GOOD)

    def _themes(self) -> None:
        themes, texts = self.analysis.themes, self.analysis.reviews.texts
        if themes:
            columns = [("Theme", _NAME), ("Mentions", _COUNT), *self._classes()]
            rows = [[theme.name, len(theme.mentions), *theme.counts.values()] for theme in themes]
            self._table("Themes", columns, rows)
        if themes and (excerpts := self.excerpts):
            columns = [("Theme", _NAME), ("Row", Layout(9, "0")), ("The clause reads as", _NAME)]
            numbers = self.analysis.reviews.row_numbers
            rows = [
                [theme.name, numbers[r.position], r.label, excerpts.clause(texts[r.position], r)]
                for theme in themes
                for side in (theme.complaints, theme.praise, theme.others)
                for r in side.typical
            ]
            self._table("Quotations", [*columns, ("Quotation", Layout(90, wrap=True))], rows)

    def _changes(self) -> None:
        since, rows = self.analysis.since, []
        for outcome in self.analysis.outcomes if since else ():
            changes, (hits, known) = (
                [each.changes.get(outcome.key) for each in since],
                outcome.count(),
            )
            shares = [*(change and change.before for change in changes), hits / (known or 1)]
            rows.append([wording.capital(outcome.name), *shares, *map(wording.verdict, changes)])
        if rows:
            columns = [("Share of the reviews", Layout(50, wrap=True))]
            columns += _shares(*(each.name for each in since), "Now")
            columns += [(f"Since {each.name}", Layout(18)) for each in since]
            self._table("Changes", columns, rows)

    def _parts(self, name: str, table: str, breakdown: Breakdown) -> None:
        analysis, parts = self.analysis, breakdown.parts
        followed = charts.followed(analysis, breakdown)[0]
        outcomes = list(dict.fromkeys([followed, *analysis.outcomes]))
        points = [[charts.point(outcome, part) for outcome in outcomes] for part in parts]
        rows = [
            [part.name, part.read, *(each and each.share for each in found)]
            for part, found in zip(parts, points, strict=True)
        ]
        columns = [(breakdown.column, Layout(24, wrap=True)), ("Reviews", Layout(9, _COUNT.shown))]
        columns += [(wording.capital(each.name), Layout(14, _SHARE.shown)) for each in outcomes]
        noted = ["\n".join(map(wording.direction, part.differences)) for part in parts]
        brief = [[*row[:3], lines] for row, lines in zip(rows, noted, strict=True)]
        sheet = self._table(name, [*columns[:3], ("Stands out for", Layout(36, wrap=True))], brief)
        sheet.chart(f"Share of {followed.name}", 2, charts.BAD, line=bool(breakdown.unit))
        counts = [[*row, *part.counts.values()] for row, part in zip(rows, parts, strict=True)]
        self._table(table, [*columns, *self._classes()], counts)

    def _reviews(self, name: str, positions: Iterable[int]) -> None:
        analysis, reviews = self.analysis, self.analysis.reviews
        shown: list[tuple[str, Sequence[object]]] = list(reviews.groups.items())
        if reviews.date_column is not None:
            shown.append((reviews.date_column, reviews.dates))
        for ratings in reviews.ratings:
            shown.append((ratings.column, [int(v) if v.isdecimal() else v for v in ratings.values]))
        columns = [("Row", Layout(9, "0")), *[("Review", Layout(80))] * bool(self.excerpts)]
        columns += [("Read as", _SHORT), ("Confidence", _SHARE), ("Themes", Layout(45))]
        columns += [(_cut(heading), Layout(20)) for heading, _ in shown]
        headings, layouts = zip(*columns, strict=True)
        sheet, themes = Sheet(self.book, headings, layouts, self.prefix + name), _by_row(analysis)
        for row in positions:
            label = analysis.label(row)
            text = [self.excerpts.whole(reviews.texts[row], _CELL)] if self.excerpts else []
            cells: list[object] = [
                reviews.row_numbers[row],
                *text,
                label,
                label and float(analysis.confidence[row]),
            ]
            cells += [_cut("; ".join(themes.get(row, ()))), *(values[row] for _, values in shown)]
            sheet.write([cells])
        sheet.add_filter()


def _shares(*headings: str) -> list[tuple[str, Layout]]:
    return [(heading, _SHARE) for heading in headings]


def _by_row(analysis: Analysis) -> Mapping[int, list[str]]:
    found = defaultdict(list)
    for theme in analysis.themes:
        for remark in theme.mentions:
            found[remark.position].append(f"{theme.name} ({remark.label})")
    return found


def _cut(text: str) -> str:
    return shortened(text, _CELL)
