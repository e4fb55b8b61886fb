"""The rows of a file that is coded with themes, or that holds answers about single clauses."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from l2pg.data.cells import cell_text, is_blank, listed, review_text, unprotect
from l2pg.data.coded import NO, YES, Coded, Row, collect_coded, with_themes
from l2pg.data.own_labels import own_name
from l2pg.data.scales import label_key
from l2pg.errors import InputError, option
from l2pg.tables.options import AUTOMATIC, ReadOptions
from l2pg.tables.table import RANDOM, open_texts

_ANSWERS = {"yes": YES, "no": NO}


def read_coded(
    source: str | Path,
    options: ReadOptions = AUTOMATIC,
    columns: str | Sequence[str] = "themes",
    known: Collection[str] = (),
) -> Coded:
    """Read a column that lists each row's themes, or a column for each theme.

    `known` are the themes that a domain has already.

    >>> read_coded("examples/bikes.csv", columns="model").names
    ('Fold', 'Tour', 'Town', 'Volt')
    """
    if options.label or options.label_map or options.own_labels:
        raise InputError(f"With {option('themes')}, leave out the options about labels.")
    wanted = (columns,) if isinstance(columns, str) else tuple(columns)
    with open_texts(source, replace(options, themes=wanted)) as table:
        by_name = {column.name: column for column in table.candidates}
        judged = [by_name[name] for name in ("answer", "clause") if name in by_name]
        judged = judged if len(judged) == 2 and len(table.themes) == 1 else []
        picked = [by_name["picked"]] if judged and "picked" in by_name else []
        chosen = [*table.themes, *judged, *picked]
        rows = [
            (number, text, *(column.value(number, cells) for column in chosen))
            for batch in table.batches(1024)
            for number, text, cells in zip(batch.row_numbers, batch.texts, batch.rows, strict=True)
            if (text or not all(map(is_blank, cells))) and table.accepts(number, cells)
        ]
        reading = table.notices()
    names = [column.title for column in table.themes]
    if judged:
        coded = _answers(rows, known)
    else:
        numbers, texts, *cells = zip(*rows, strict=True) if rows else [()] * (2 + len(names))
        coded = collect_coded(numbers, texts, list(zip(names, cells, strict=True)), known)
    coded.text_column = " + ".join(table.text_columns)
    coded.reading = [*reading, f"Themes from: {listed(names)}."]
    return coded


def _answers(rows: Sequence[tuple[object, ...]], known: Collection[str]) -> Coded:
    """A line says whether one clause is about one theme. The last word on it counts."""
    coded, spans, random = Coded(rows=len(rows), complete=False), [], []
    marks: dict[tuple[str, str], Row] = {}
    for number, text, theme, answer, cell, *picked in rows:
        assert isinstance(number, int) and isinstance(text, str)
        if not (text and label_key(answer) in _ANSWERS and own_name(theme)):
            continue  # The workbench also keeps its pins and its list of themes here.
        clause = review_text(unprotect(cell_text(cell)), number) or text
        if (start := text.find(clause)) < 0:
            raise InputError(
                f"The clause in row {number} is not in that row's text. Correct it, or blank it "
                "to speak of the whole text."
            )
        if (text, clause) not in marks:
            coded.texts.append(text)
            coded.row_numbers.append(number)
            spans.append((start, start + len(clause)))
            random += [label_key(how) == RANDOM for how in picked]
        marks.setdefault((text, clause), {})[own_name(theme)] = _ANSWERS[label_key(answer)]
    coded.spans, coded.random = spans, random or None
    return with_themes(coded, list(marks.values()), known, typed=True)
