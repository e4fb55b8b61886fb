"""What the reviews of a file are about."""

from l2pg.reports.themes.finding import find_themes
from l2pg.reports.themes.theme import Remark, Theme
from l2pg.themes import MAX_THEMES

__all__ = ["MAX_THEMES", "Remark", "Theme", "find_themes"]
