"""Find the header under any title rows, or notice that there is none."""

from collections.abc import Sequence

from l2pg.data.cells import fold
from l2pg.data.scales import NO_LABEL, is_value
from l2pg.tables import names
from l2pg.tables.limits import MAX_COLUMNS
from l2pg.tables.options import ReadOptions

Rows = Sequence[Sequence[str]]
MOST_TITLE_ROWS = 30


def find_header(rows: Rows, options: ReadOptions) -> int | None:
    """Give the position of the header among rows that are not empty."""
    named = named_header(rows, options)
    width = max(map(_filled, rows))
    if named is not None and (
        width == 1 or _filled(rows[named]) > 1 or named == 0 == _titles(rows)
    ):
        return named
    if width == 1:
        return None
    if columns := value_columns(rows):
        return _above_values(rows, columns)
    # Words all the way down. Most tables have a header, so take one unless it reads like data.
    first = _titles(rows)
    for column, cell in enumerate(rows[first]):
        below = (row[column] for row in rows[first + 1 :] if column < len(row))
        if cell.strip() and cell in below:
            return None
    return None if _is_prose(rows[first]) else first


def named_header(rows: Rows, options: ReadOptions) -> int | None:
    """Give the position of the leading row that best reads as familiar or requested names."""
    asked = {fold(name) for name in (*options.text, *options.themes, options.label or "")}
    asked = {name for name in asked if name and not name.isdigit()}
    best, best_score = None, (0, 0)
    for position, row in enumerate(rows[:MOST_TITLE_ROWS]):
        cells = [cell for cell in row[:MAX_COLUMNS] if cell.strip()]
        if best is None and _are_questions(cells, rows, position):
            return position
        known = [cell for cell in cells if names.is_known(cell) or fold(cell) in asked]
        # "Recommended" is both a name and a label, and "Helpful" is both a name and a review.
        count = sum(not is_value(cell) for cell in known)
        has_text = any(names.is_text_name(cell) or fold(cell) in asked for cell in known)
        has_values = any(map(is_value, cells)) and not (position == 0 and known == cells)
        if count < 2 and (has_values or not has_text):
            continue
        # Among reviews, a line that says "Comments" must not turn those above it into titles.
        above = (cell for earlier in rows[:position] for cell in earlier)
        if len(cells) == 1 and (position > 3 or any(map(_is_sentence, above))):
            continue
        if (score := (len(cells), count)) > best_score:
            best, best_score = position, score
    return best


def _are_questions(cells: Sequence[str], rows: Rows, position: int) -> bool:
    """Whether a row is all questions, with answers under it and nothing but titles above."""
    if not cells or position > 3 or not all(map(names.is_question, cells)):
        return False
    above, below = (list(map("".join, part)) for part in (rows[:position], rows[position + 1 :]))
    titled = not any(map(_is_sentence, above)) and 2 * sum(map(_is_sentence, below)) > len(below)
    answered = 4 * sum("?" in row for row in below) < len(below)
    return answered and (not above or titled or len(cells) > 1)


def value_columns(rows: Rows) -> list[int]:
    """List the columns of labels, numbers or dates, judging by the later rows."""
    later = rows[len(rows) // 2 :][:50]
    found = []
    for column in range(min(max(map(len, later), default=0), MAX_COLUMNS)):
        cells = [row[column] for row in later if column < len(row)]
        cells = [cell for cell in cells if fold(cell) not in NO_LABEL]
        if cells and sum(map(is_value, cells)) >= 0.8 * len(cells):
            found.append(column)
    return found


def _above_values(rows: Rows, columns: list[int]) -> int | None:
    """Give the last row that has words where the rows under it have values."""
    header = None
    for position, row in enumerate(rows[:MOST_TITLE_ROWS]):
        cells = [row[column] for column in columns if column < len(row)]
        cells = [cell for cell in cells if fold(cell) not in NO_LABEL]
        if cells and not any(map(is_value, cells)):
            if _filled(row) > 1 and not _is_prose(row):
                header = position
        elif cells and position + 1 < len(rows) and _has_values(rows[position + 1], columns):
            break
    return header


def _has_values(row: Sequence[str], columns: list[int]) -> bool:
    return any(column < len(row) and is_value(row[column]) for column in columns)


def _is_prose(row: Sequence[str]) -> bool:
    """A survey's questions are sentences too."""
    return any(map(_is_sentence, row)) and not any(map(names.is_question, row))


def _is_sentence(cell: str) -> bool:
    return cell.rstrip().endswith((".", "!"))


def _filled(row: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _titles(rows: Rows) -> int:
    """Count the leading rows of one cell that stand above a row of names."""
    for position, row in enumerate(rows[:MOST_TITLE_ROWS]):
        if _filled(row) > 1:
            return 0 if any(map(is_value, row)) else position
    return 0
