"""The demo's report. The reviews in `sample.tsv` are model-written, as are its other cells."""

from pathlib import Path

from l2pg.learning.demo import Demo
from l2pg.reports.making import make_report
from l2pg.reports.report import Report

_REVIEWS = Path(__file__).with_name("sample.tsv")
_NOTE = "A sample. Its data are model-written and model-labelled, and of no real hotel."


def sample_report(demo: Demo) -> Report:
    title = "A hotel group"
    return make_report(_REVIEWS, demo.predictor, title=title, note=_NOTE, scores=demo.scores)
