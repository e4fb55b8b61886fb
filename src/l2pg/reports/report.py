"""The client's report, and the forms that it can be saved in."""

import io
import json
import os
import tempfile
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import IO, Any

from l2pg.errors import InputError
from l2pg.files import local_path, scratch_folder
from l2pg.reports import wording
from l2pg.reports.analysis import Analysis
from l2pg.reports.breakdowns import Breakdown
from l2pg.reports.changes import Comparison, record_json
from l2pg.reports.presentation import Presentation
from l2pg.reports.summaries import Summary
from l2pg.tables.destination import check_destination, open_destination

_SUFFIXES = (".html", ".htm", ".xlsx", ".json")


@dataclass(frozen=True, eq=False)
class Report:
    """What `make_report` found. It holds the reviews, so treat it as client data.

    `notices` say how the input was read. They are for you, and are in no saved form. The input
    had `several` questions, or one. Its themes are `lasting` if a later file can have the same.

    >>> from l2pg.reports import make_report
    >>> report = make_report({"text": ["It leaks.", "A lovely kettle."]}, store, "kettles")
    >>> report.to_json()["shares"]["negative"]["count"]
    1
    """

    analyses: list[Analysis] = field(repr=False)
    presentation: Presentation
    notices: list[str]
    source: str | None = None
    several: bool = False
    lasting: bool = False
    since: Sequence[Path] = ()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a page, a workbook or JSON, by the extension. It never replaces a user's file."""
        target = check_report_path(path, self.source, self.since)
        with open_destination(target, self.source) as stream:
            self._write(stream, target.suffix.lower(), target.parent)

    def to_bytes(self, suffix: str) -> bytes:
        """What `save` would write to a file with that extension, such as ".xlsx"."""
        _check_suffix(Path(f"report{suffix}"))
        self._write(stream := io.BytesIO(), suffix.lower(), Path(tempfile.gettempdir()))
        return stream.getvalue()

    def to_html(self) -> str:
        """One page that needs no other file."""
        from l2pg.reports.page import render_page  # Slow to import.

        return render_page(self.analyses, self.presentation, self.several)

    def summary(self) -> str:
        """The main findings, as plain text."""
        return "\n\n\n".join(map(_summary, self.analyses))

    def to_json(self) -> dict[str, Any]:
        """What `l2pg report --json` prints. It quotes no review."""
        questions = list(map(_json, self.analyses))
        if not self.several:
            return questions[0]
        rows = {number for each in self.analyses for number in each.reviews.row_numbers}
        return {"rows": len(rows), "questions": questions}

    def _write(self, stream: IO[bytes], suffix: str, folder: Path) -> None:
        if suffix == ".xlsx":
            from l2pg.reports.workbook import write_workbook  # Slow to import.

            with scratch_folder(folder) as scratch:
                write_workbook(self.analyses, self.presentation, stream, scratch)
        elif suffix == ".json":
            stream.write(f"{json.dumps(self.to_json(), ensure_ascii=False)}\n".encode())
        else:
            stream.write(self.to_html().encode())


def check_report_path(
    path: str | os.PathLike[str], source: str | None, since: Sequence[Path] = ()
) -> Path:
    """Refuse at once what saving would refuse later. `source` is the input's path, or -."""
    _check_suffix(target := local_path(path))
    if target.resolve() in [local_path(each).resolve() for each in since]:
        raise InputError(
            f"{target} is the earlier report, and may be all that is left of its reviews. Choose "
            "another name."
        )
    return check_destination(target, source)


def _check_suffix(path: Path) -> None:
    if path.suffix.lower() not in _SUFFIXES:
        raise InputError(
            f"A report is a page, a workbook or its counts, so end {path} in .html, .xlsx or .json."
        )


def _summary(analysis: Analysis) -> str:
    question, priorities = analysis.reviews.question, wording.priorities(analysis)
    return "\n".join(
        [
            *([question, ""] if question else ()),
            wording.headline(analysis),
            f"\n{wording.opening(analysis)}:",
            *(f"  {line}" for line in priorities),
            "",
            *(line for _, line in wording.findings(analysis)),
        ]
    )


def _json(analysis: Analysis) -> dict[str, Any]:
    numbers, measure = analysis.reviews.row_numbers, analysis.measure
    periods, stars, trust = analysis.periods, analysis.stars, analysis.trust
    return {
        "question": analysis.reviews.question,
        "rows": analysis.rows,
        "blank": analysis.blank,
        "non_answers": analysis.non_answers,
        "unread": sum(analysis.unread.values()),
        "uncoded": len(analysis.uncoded),
        "corrected": analysis.corrected,
        "shares": {name: asdict(share) for name, share in analysis.shares.items()},
        "impact_on": measure and {
            "name": measure.name, "mean": measure.mean, "by_model": measure.by_model
        },
        "themes": [_theme(analysis, theme) for theme in analysis.themes],
        "groups": [part for each in analysis.groups for part in _parts(analysis, each)],
        "periods": _parts(analysis, periods) if periods else [],
        "trends": list(map(asdict, periods.trends)) if periods else [],
        "comparisons": analysis.comparisons,
        "ratings": stars and {
            "column": stars.column,
            "counts": {part.name: part.counts for part in stars.parts},
            "high_but_unhappy": [numbers[position] for position in stars.harsher],
            "low_but_happy": [numbers[position] for position in stars.kinder],
        },
        "net_promoter": analysis.net_promoter and analysis.net_promoter._asdict(),
        "trust": {
            "rows": trust.rows,
            "accuracies": list(map(asdict, trust.accuracies)),
            "untested": trust.untested,
        },
        "since": [_comparison(analysis, each) for each in analysis.since],
        "record": record_json(analysis.record),
    }  # fmt: skip


def _theme(analysis: Analysis, theme: Summary) -> dict[str, Any]:
    numbers, impact = analysis.reviews.row_numbers, theme.impact
    found = {
        "name": theme.name,
        "counts": theme.counts,
        "complaints": len(theme.complaints.rows),
        "praise": len(theme.praise.rows),
        "impact": impact and impact.rise,
        "impact_interval": impact and [impact.low, impact.high],
        "rows": [numbers[remark.position] for remark in theme.mentions],
    }
    if analysis.since:
        change = analysis.since[-1].changes.get(analysis.of_themes[theme].key)
        found |= {"change": change and asdict(change), "new": theme.proposed}
    return found


def _comparison(analysis: Analysis, comparison: Comparison) -> dict[str, Any]:
    changes = comparison.changes
    return {
        "report": comparison.name,
        "same_model": comparison.same_model,
        "changes": [
            {"outcome": each.name, **asdict(changes[each.key])}
            for each in analysis.outcomes
            if each.key in changes
        ],
        "not_compared": [each.heading for each in analysis.outcomes if each.key not in changes],
        "dropped": comparison.dropped,
    }


def _parts(analysis: Analysis, breakdown: Breakdown) -> list[dict[str, Any]]:
    return [
        {
            "column": breakdown.column,
            "name": part.name,
            "counts": part.counts,
            "left_out": len(part.positions) - part.read,
            "themes": {
                theme.name: outcome.count(part.positions)[0]
                for theme, outcome in analysis.of_themes.items()
            },
            "differences": list(map(asdict, part.differences)),
        }
        for part in breakdown.parts
    ]
