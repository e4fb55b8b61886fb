"""Correct themes and label reviews in a browser. docs/labelling.md is its manual."""

from l2pg.server.workbench.workbench import Workbench

__all__ = ["Workbench"]
