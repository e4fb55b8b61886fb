"""Read line-based text: CSV, TSV, fastText, text@label and one review a line."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from l2pg.data.scales import is_label, label_key
from l2pg.errors import InputError
from l2pg.tables.dialects import SEPARATORS, find_dialect
from l2pg.tables.grid import Grid, Row, check_width
from l2pg.tables.names import is_text_name
from l2pg.tables.options import ReadOptions
from l2pg.tables.records import Dialect, Records

_SAMPLE_LINES = 300
_FASTTEXT = re.compile(r"\s*((?:__label__[^\s,;]+(?: +(?=__label__))?)+)(?:([ \t])(.*))?", re.S)
_QUOTED = re.compile(r'"((?:[^"]|"")*+)"')


def read_lines(
    lines: Iterator[str], suffix: str, options: ReadOptions, oddities: Counter[str]
) -> Grid:
    """Read text in whichever of the line-based forms it is."""
    head = list(islice(lines, _SAMPLE_LINES))
    if head and re.fullmatch(r"```\w*\s*", head[0]):  # Pasted from a chat, with its code fence.
        lines = (
            "\n" if line.strip() == "```" else line for line in chain(["```"], head[1:], lines)
        )
        head = list(islice(lines, _SAMPLE_LINES))
    first = next((line for line in head if line.strip()), "")
    if _FASTTEXT.fullmatch(first.rstrip()):
        return Grid("fastText lines", _fasttext(chain(head, lines)), ["label", "text"], oddities)

    if _ends_in_labels(head):
        pairs = map(_split_at_sign, chain(head, lines))
        return Grid("lines of text@label", enumerate(pairs, 1), oddities=oddities, width=2)

    separators, table = list(SEPARATORS), suffix in (".csv", ".tsv")
    if declared := re.fullmatch(r'"?sep=([^\w"\'\\\r\n])"?[,;]*\s*', first):  # Excel's hint.
        separators, table = [declared[1]], True
        head.remove(first)
    dialect = find_dialect(head, separators, options, table=table)
    rows: Iterable[list[str]]
    if dialect:
        check_width(dialect.width or 0)
        form = f"text separated by {SEPARATORS.get(dialect.separator, repr(dialect.separator))}"
        rows = Records(chain(head, lines), dialect, oddities)
    elif table or (len(head) > 1 and is_text_name(first)):
        # The csv module needs a separator even for one column, so it gets one to be put back.
        form = "one column of text"
        pieces = Records(chain(head, lines), Dialect("\x1f", width=1), oddities)
        rows = (["\x1f".join(fields)] for fields in pieces)
    else:
        form = "one text a line"
        rows = ([line.rstrip("\r\n")] for line in chain(head, lines))
        if len(head) == 1 and first:  # A lone line is never a header, whatever it says.
            return Grid(form, enumerate(rows, 1), ["text"], oddities, width=1)
    return Grid(form, enumerate(rows, 1), oddities=oddities, width=dialect.width if dialect else 1)


def _ends_in_labels(lines: Iterable[str]) -> bool:
    labels = [_split_at_sign(line)[1] for line in lines if line.strip()]
    labelled = sum(is_label(label_key(label)) for label in labels if 0 < len(label) < 20)
    return labelled >= max(2, 0.6 * len(labels))


def _split_at_sign(line: str) -> list[str]:
    """Split at the last @, since the text may hold an address or a handle."""
    text, sign, label = _unquoted(line.rstrip("\r\n")).rpartition("@")
    return [text, label] if sign else [label, ""]


def _unquoted(text: str) -> str:
    quoted = _QUOTED.fullmatch(text)
    return quoted[1].replace('""', '"') if quoted else text


def _fasttext(lines: Iterable[str]) -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        match = _FASTTEXT.fullmatch(line.rstrip("\r\n"))
        if not match:
            raise InputError(
                f"Line {number} does not start with __label__, as the lines of a fastText file "
                "must. Give it a label, or join it to the line above."
            )
        text = match[3] or ""
        # A tab after the label is the mark of a CSV writer, which also added quotes.
        yield number, [match[1], _unquoted(text) if match[2] == "\t" else text]
