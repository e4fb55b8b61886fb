"""Finding, naming and learning themes. The rules themselves, which predict, are in `models`."""

from l2pg.themes.finding import MAX_THEMES, find, sample
from l2pg.themes.frame import read_frame
from l2pg.themes.grouping import group, split, with_group
from l2pg.themes.reading import read_clauses
from l2pg.themes.scores import ThemeScore, ThemeScores, evaluate
from l2pg.themes.teaching import teach

__all__ = [
    "MAX_THEMES",
    "ThemeScore",
    "ThemeScores",
    "evaluate",
    "find",
    "group",
    "read_clauses",
    "read_frame",
    "sample",
    "split",
    "teach",
    "with_group",
]
