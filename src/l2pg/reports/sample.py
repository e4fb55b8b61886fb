"""The demo's report. The reviews in `sample.tsv` are model-written, as are its other cells."""

from pathlib import Path

from l2pg.learning.demo import Demo
from l2pg.reports.making import make_report
from l2pg.reports.report import Report

_REVIEWS = Path(__file__).with_name("sample.tsv")
_NOTE = "A sample. Its data are model-written and model-labelled, and of no real hotel."


def sample_report(demo: Demo) -> Report:
    scores = {**demo.scores, "random": False}  # The labelled reviews are no sample of these.
    return make_report(_REVIEWS, demo.predictor, title="A hotel group", note=_NOTE, scores=scores)
