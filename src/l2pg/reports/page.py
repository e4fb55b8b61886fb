"""A report as one HTML page that needs no other file."""

import base64
import hashlib
import operator
from collections.abc import Sequence
from importlib.resources import files

import numpy as np

from l2pg.reports import charts, samples, wording
from l2pg.reports.analysis import Analysis, total
from l2pg.reports.excerpts import Excerpts, shortened
from l2pg.reports.presentation import Presentation
from l2pg.reports.templating import environment

_SCRIPT = (files("l2pg.reports") / "templates" / "report.js").read_text(encoding="utf-8")
_HASH = base64.b64encode(hashlib.sha256(_SCRIPT.encode()).digest()).decode()
#: The page's Content-Security-Policy: it loads nothing, and runs only its own script.
POLICY = (
    f"default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-{_HASH}'"
)


def render_page(analyses: Sequence[Analysis], presentation: Presentation, several: bool) -> str:
    templates = environment()
    templates.filters |= {
        "percent": wording.percent,
        "counted": wording.counted,
        "shortened": shortened,
        "total": total,
        "at": lambda share: f"{100 * share:.2f}%",
    }
    templates.tests["holds"] = operator.contains
    texts = [text for analysis in analyses for text in analysis.reviews.texts]
    excerpts = Excerpts(texts, presentation.keep_details)
    templates.globals |= {
        "charts": charts,
        "excerpts": excerpts,
        "lists": samples.Samples(excerpts, max(analysis.rows for analysis in analyses)),
        "rows_of": lambda a, name: np.flatnonzero(a.tones.among(a.labels, (name,))),
        "samples": samples,
        "shown": presentation,
        "wording": wording,
    }
    return templates.get_template("report.html").render(
        analyses=analyses, several=several, policy=POLICY, script=_SCRIPT, sections_of=_sections
    )


def _sections(analysis: Analysis) -> dict[str, str]:
    """The headings by their anchors. A client's own subjects stand before the themes."""
    compared = dict(wording.breakdowns(analysis))
    themes = {"themes": analysis.themes and "About what"}
    sections = {
        "first": wording.opening(analysis),
        "since": analysis.since and "What changed",
        "shares": "How people feel" if analysis.tones else "The labels",
        **(themes if analysis.tones else {}),
        "groups": analysis.groups and "For whom",
        "trend": "trend" in compared and "Since when",
        **themes,
        "stars": analysis.stars and "Stars against words",
        "trust": "How far to trust it",
    }
    return {anchor: heading for anchor, heading in sections.items() if isinstance(heading, str)}
