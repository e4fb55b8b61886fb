"""Reports for people to read. docs/report.md describes the client's report."""

from l2pg.reports.making import make_report
from l2pg.reports.report import Report
from l2pg.reports.scoring import Verdicts

__all__ = ["Report", "Verdicts", "make_report"]
