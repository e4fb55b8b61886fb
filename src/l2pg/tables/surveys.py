"""What is particular to surveys: their rows of headers, and their open questions."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from l2pg.data.answers import is_non_answer
from l2pg.tables import names
from l2pg.tables.choosing import text_rank
from l2pg.tables.columns import Column
from l2pg.tables.header import MOST_TITLE_ROWS, Rows

_KINDS_OF_ANSWER = ("", "Response", "Open-Ended Response")  # SurveyMonkey's second row.


class SurveyHeader(NamedTuple):
    """The positions of the first and last header rows, and each column's name and wording."""

    first: int
    last: int
    columns: list[str]
    questions: Sequence[str] = ()


def survey_header(rows: Rows) -> SurveyHeader | None:
    """Find a header of several rows, as Qualtrics and SurveyMonkey write it."""
    for last, row in enumerate(rows[:MOST_TITLE_ROWS]):
        if last and any(re.fullmatch(r"\s*\{\W*ImportId\b.*\}\s*", cell) for cell in row):
            first = max(last - 2, 0)
            return SurveyHeader(first, last, list(rows[first]), rows[first + 1])
    for first, (row, below) in enumerate(pairwise(rows[:MOST_TITLE_ROWS])):
        pairs = list(zip(map(str.strip, row), map(str.strip, below), strict=False))
        if ("ResponseId", "Response ID") in pairs:  # Qualtrics' workbooks have no import ids.
            return SurveyHeader(first, first + 1, list(row), below)
        if pairs[0] == ("Respondent ID", "") or any(b == "Open-Ended Response" for _, b in pairs):
            return SurveyHeader(first, first + 1, _with_parts(row, below))
    return None


def _with_parts(questions: Sequence[str], parts: Sequence[str]) -> list[str]:
    """A question with several columns stands over the first, and each has its own part below."""
    columns, question = [], ""
    for place in range(max(len(questions), len(parts))):
        heading, part = ("".join(row[place : place + 1]).strip() for row in (questions, parts))
        question = heading or question
        columns.append(heading if part in _KINDS_OF_ANSWER else f"{question} - {part}")
    return columns


def open_questions(columns: Sequence[Column], likely: Sequence[Column]) -> list[Column]:
    """The columns of free answers: those `likely` to be the text, and any under a question."""
    asked = [c for c in columns if names.is_question(c.title) and text_rank(c) and _is_open(c)]
    return [column for column in columns if column in asked or column in likely]


def _is_open(column: Column) -> bool:
    """People's own words vary, where a choice of options repeats a few of them."""
    given = [cell for cell in column.filled if not is_non_answer(cell)]
    answers = set(given)
    words = re.findall(r"[\u3040-\u9fff]|[^\W\d]+", " ".join(answers).casefold())
    varied = len(answers) >= min(8, len(given) / 2) and len(set(words)) >= len(answers) / 2
    personal = column.words & names.CONTACT and len(column.words) < 7
    return varied and len(words) > 2.2 * len(answers) and not personal


def question_column(columns: Sequence[Column]) -> Column | None:
    """The column that says which of a few questions each row answers."""
    for column in columns:
        values = set(column.filled)
        if 1 < len(values) <= min(30, len(column.filled) / 3) and (
            names.only(column.words - {"name", "title"}, names.QUESTION)
            or all(map(names.is_question, values))
        ):
            return column
    return None
