"""An evaluation as one HTML page that needs no other file."""

from collections import Counter
from pathlib import Path
from string import ascii_uppercase
from typing import Any, NamedTuple

from l2pg.errors import InputError
from l2pg.files import local_path
from l2pg.learning.assessment.evaluation import Evaluation
from l2pg.models.metrics import BINS
from l2pg.reports.templating import environment
from l2pg.tables.destination import check_destination as check_file
from l2pg.tables.destination import open_destination
from l2pg.themes.scores import ThemeScores

MAX_MISTAKES = 25
MAX_CHARACTERS = 1_000  # Shown of each review.
_MOST_CLASSES = 11  # With more, a matrix could not be read, and its largest errors are listed.
_LONG_NAME = 20
_HEADING_CHARACTERS = 30  # All that a matrix's columns hold on a phone. Longer names get letters.


class _Bin(NamedTuple):
    low: float
    high: float
    rows: int
    confidence: float
    accuracy: float


def check_destination(destination: Path, source: str) -> None:
    """Refuse before the scoring, which may take long. `source` is a path, or - for stdin."""
    if local_path(destination).suffix.lower() not in (".html", ".htm"):
        raise InputError(f"The report is a web page, so end its name with .html: {destination}.")
    check_file(destination, source)


def write_report(
    destination: Path, evaluation: Evaluation, *, source: str, domain: str | None = None
) -> None:
    """Write the page whole or not at all. It quotes reviews, and names `source` without folders."""
    values = dict(
        evaluation.to_json(),
        domain=domain,
        bins=[
            _Bin(i / BINS, (i + 1) / BINS, int(rows), confidence / rows, right / rows)
            for i, (rows, confidence, right) in enumerate(evaluation.scores.bins.tolist())
            if rows
        ],
        mistakes=evaluation.mistakes[:MAX_MISTAKES],
        mistake_count=len(evaluation.mistakes),
        has_terms=any(mistake.term for mistake in evaluation.mistakes),
        skipped=evaluation.skipped,
        max_characters=MAX_CHARACTERS,
        confusions=Counter((m.label, m.prediction) for m in evaluation.mistakes).most_common(10),
        **_class_layout(evaluation),
    )
    _write(destination, source, "evaluation.html", values)


def write_theme_report(destination: Path, scores: ThemeScores, *, source: str, domain: str) -> None:
    """The same for a domain's themes. It quotes no review."""
    _write(destination, source, "evaluation_themes.html", {"scores": scores, "domain": domain})


def _write(destination: Path, source: str, template: str, values: dict[str, Any]) -> None:
    check_destination(destination, source)
    templates = environment()
    templates.filters["percent"] = lambda share: f"{100 * share:.1f}"
    name = "standard input" if source == "-" else Path(source).name
    page = templates.get_template(template).render(values, source=name)
    with open_destination(destination, source) as stream:
        stream.write(page.encode(errors="replace"))  # A file's name need not be valid Unicode.


def _class_layout(evaluation: Evaluation) -> dict[str, Any]:
    label_set, scores = evaluation.scores.label_set, evaluation.scores.per_class
    classes = [name for name in label_set.order if name in evaluation.classes]
    rows = [(name, scores[name]) for name in classes if name in scores]
    has_matrix = len(classes) <= _MOST_CLASSES
    lettered = has_matrix and sum(map(len, classes)) > _HEADING_CHARACTERS
    return {
        "label_set": label_set,
        "classes": classes,
        "class_rows": rows if has_matrix else sorted(rows, key=lambda row: row[1]["f1"]),
        "has_matrix": has_matrix,
        "letters": dict(zip(classes, ascii_uppercase, strict=False)) if lettered else {},
        "long_names": max(map(len, classes)) > _LONG_NAME,
    }
