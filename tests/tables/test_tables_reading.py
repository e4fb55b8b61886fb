"""Rows, columns and sheets: what is chosen, what is counted and what is refused."""

import bz2
import json
import subprocess
import sys
import tracemalloc
from datetime import date

import openpyxl
import pytest
from table_samples import CASES, HEADER, LABELS, ROWS, TEXTS, pipe, read_all, save, save_workbook

from l2pg.errors import InputError
from l2pg.tables import ReadOptions, check_file, limits, open_texts, read_labelled

OTHER = TEXTS[::-1]
STARS = [5, 1, 3, 4, 2, 5, 1, 4]
FLAGS = [0, 1] * 4


def by_column(columns):
    return [list(columns), *map(list, zip(*columns.values(), strict=True))]


@pytest.mark.parametrize(
    "lines",
    [
        ["Great kettle, works well"],
        ["No, it leaks"],
        ["review"],
        ["Costs 1,000 dollars"],
        ["Good, cheap", "Bad, pricey", "Fine, really", "Slow, loud"],
        ["Nice, feedback", "Loud, sadly"],
        ["Helpful", "Useful", "Recommended"],
        ["Too loud.", "Comments", "Lovely"],
        ['"Best ever', "", 'Not my "best"', '"Wow"'],
        ["It works; I like it", "It broke; avoid", "Meh; fine"],
        ["[Update] It broke", "{sigh}"],
    ],
    ids=lambda lines: lines[0],
)
def test_sentences_are_not_cut_into_columns(monkeypatch, lines):
    pipe(monkeypatch, "\n".join(lines).encode() + b"\n")
    assert read_all("-") == (["text"], [[line] for line in lines], lines)


@pytest.mark.parametrize("name", ["reviews.csv", "reviews.txt"])
def test_one_column_under_a_header(tmp_path, name):
    content = 'Review\nGood, cheap\n"Two\nlines, quoted"\n\nSlow, loud\nFine, really\n\n\n'
    columns, _, texts = read_all(save(tmp_path, content, name))
    assert columns == ["Review"]
    assert texts == ["Good, cheap", "Two\nlines, quoted", "", "Slow, loud", "Fine, really"]


@pytest.mark.parametrize("separator", "\t,")
def test_two_stray_quotes_do_not_swallow_the_rows_between(tmp_path, separator):
    texts = [f"Kettle number {n} works" for n in range(400)]
    texts += ['"Best ever', "Unrated", "Loud", "Fine", 'Takes a lid of 9"']
    labels = ["1"] * 400 + ["1", "", "0", "1", "0"]
    content = "".join(f"{t}{separator}{n}\n" for t, n in zip(texts, labels, strict=True))
    assert read_all(save(tmp_path, content))[2] == texts


def test_a_file_that_never_quotes_keeps_its_quotation_marks(tmp_path):
    texts = ['"Wow"', 'The "new" lid is old', 'A "fix" that fails']
    assert read_all(save(tmp_path, "".join(f"1\t{text}\n" for text in texts)))[2] == texts


def test_unquoted_separators_are_mended_only_beside_a_label(tmp_path):
    found = read_labelled(save(tmp_path, "text,label\nGood, cheap, fast,pos\nLoud,neg\n"))
    assert found.texts == ["Good, cheap, fast", "Loud"]
    assert "Rows whose text held the separator without quotes: 1." in found.notices()
    with pytest.raises(InputError, match="Row 3 has 4 cells"):
        read_labelled(save(tmp_path, "city,text,label\nRome,Loud,neg\nOslo,Good, cheap,pos\n"))


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_accents_far_into_a_file(tmp_path, encoding):
    content = (
        "text,label\n"
        + f"{'It works. ' * 100},1\n" * 450
        + "".join(f'"{text}",0\n' for text in TEXTS[:2])
    )
    assert read_labelled(save(tmp_path, content.encode(encoding))).texts[-2:] == TEXTS[:2]


def test_undecodable_characters_are_counted(tmp_path):
    content = f"{'Très bon. ' * 100},1\n".encode() * 200 + b"Bad \xff\xfe bytes,0\n"
    notices = read_labelled(save(tmp_path, content)).notices()
    assert "Characters that could not be decoded: 2." in notices


def test_every_row_is_accounted_for(tmp_path):
    rows = [["A", "1"], ["A", "1"], [], ["A", "0"], [" ", "1"], ["B", "n/a"], ["None", "0"]]
    found = read_labelled(save(tmp_path, [["Export"], HEADER, *rows]))
    assert found.texts == ["A", "A", "A", "None"]
    assert found.row_numbers == [3, 4, 6, 9]
    assert found.rows == 6
    assert set(found.notices()) >= {
        "The header is row 2. Rows skipped above it: 1.",
        "Empty rows skipped: 1.",
        "Rows skipped for a blank text: 1.",
        "Rows skipped for a blank label: 1.",
        "Duplicate rows, kept: 1.",
        "Texts with conflicting labels, kept: 1.",
    }


@pytest.mark.parametrize(
    ("columns", "text", "label"),
    [
        ({"reviewerName": OTHER, "reviewText": TEXTS, "overall": STARS}, "reviewText", "overall"),
        ({"Sentiment": FLAGS, "SentimentText": TEXTS}, "SentimentText", "Sentiment"),
        ({"content": TEXTS, "replyContent": OTHER, "score": STARS}, "content", "score"),
        ({"comment": TEXTS, "response": OTHER, "Liked": FLAGS}, "comment", "Liked"),
        ({"Name": OTHER, "What did you think of your visit?": TEXTS}, "What did", None),
        ({"text": TEXTS, "Recommended IND": FLAGS, "Rating": STARS}, "text", "Rating"),
        ({"review": TEXTS, "recommended": FLAGS}, "review", "recommended"),
        ({"review": STARS, "notes": TEXTS}, "notes", "review"),
        ({"text": TEXTS, "mobile": FLAGS, "city": ["Rome"] * 8}, "text", None),
        ({"text": TEXTS, "prediction": LABELS}, "text", None),
        ({"": [0, 1, 2], "text": TEXTS[:3]}, "text", None),
    ],
    ids=lambda value: "+".join(value) if isinstance(value, dict) else "",
)
def test_column_choice(tmp_path, columns, text, label):
    found = check_file(save(tmp_path, by_column(columns)))
    assert found.text_column.startswith(text)
    assert (found.label_column, found.first_text) == (label, TEXTS[0])


def test_equally_likely_labels_are_refused(tmp_path):
    path = save(tmp_path, by_column({"text": TEXTS, "food_rating": STARS, "room_rating": STARS}))
    with pytest.raises(InputError, match=r"'food_rating' \(2\), 'room_rating' \(3\)\. Name one"):
        read_labelled(path)
    assert read_labelled(path, ReadOptions(label="ROOM_RATING")).labels == LABELS


def test_text_option_joins_and_counts_columns():
    path = CASES / "two_texts.csv"
    assert read_all(path, text=("pros", "2"))[2][0] == f"{TEXTS[0]} {TEXTS[-1]}"
    with pytest.raises(InputError, match=r"no column 'body'\. Give `text` one of 'pros' \(1\)"):
        read_all(path, text=("body",))


def test_a_file_without_labels_can_be_checked_but_not_learned(tmp_path):
    path = save(tmp_path, "Lovely\nToo loud\n", "reviews.txt")
    report = check_file(path).to_json()
    assert (report["rows"], report["labels"], report["label_column"]) == (2, {}, None)
    with pytest.raises(InputError, match="`label`"):
        read_labelled(path)


def test_sheets(tmp_path):
    notes = [["About this export"], ["It was made on Monday, for the board."]]
    path = save_workbook(
        tmp_path, Notes=notes, Kettles=[[], *([None, *r] for r in [HEADER, *ROWS])]
    )
    assert read_labelled(path).texts == TEXTS
    assert read_labelled(path).row_numbers[0] == 3

    path = save_workbook(tmp_path, May=[HEADER, *ROWS], June=[HEADER, *ROWS[:2]])
    with pytest.raises(InputError, match=r"'May', 'June'\. Give `sheet`"):
        read_labelled(path)
    assert read_labelled(path, ReadOptions(sheet="june")).texts == TEXTS[:2]
    with pytest.raises(InputError, match="no sheet 'July'"):
        read_labelled(path, ReadOptions(sheet="July"))


def test_workbook_cells_read_as_they_are_shown(tmp_path):
    path = save_workbook(tmp_path, A=[["id", "date", "text"], [7, date(2024, 3, 1), "A_x000D_\nB"]])
    book = openpyxl.load_workbook(path)
    book.active["A2"].number_format = "0000"
    book.save(path)
    assert read_all(path)[1] == [["0007", date(2024, 3, 1), "A\r\nB"]]


def test_a_late_json_key_is_kept_from_a_file_and_refused_from_a_pipe(tmp_path, monkeypatch):
    content = '{"text": "Fine"}\n' * limits.SAMPLE_ROWS + '{"text": "Loud", "shop": "Oslo"}\n'
    columns, rows, _ = read_all(save(tmp_path, content, "reviews.jsonl"))
    assert (columns, rows[0], rows[-1]) == (["text", "shop"], ["Fine", None], ["Loud", "Oslo"])
    pipe(monkeypatch, content.encode())
    with pytest.raises(InputError, match="Line 1001 has a key, 'shop'"):
        read_all("-")


@pytest.mark.parametrize(
    ("document", "texts"),
    [
        ({"text": "Fine", "photos": [{"id": 1}]}, ["Fine"]),
        ({"reviews": ["Fine", "Loud"], "total": 2}, ["Fine", "Loud"]),
        ([{"body": ["Fine.", "Loud too."]}], ["Fine. Loud too."]),
    ],
)
def test_lists_in_json(tmp_path, document, texts):
    assert read_all(save(tmp_path, json.dumps(document), "a.json"))[2] == texts


def test_ratings_that_start_far_down_are_found(tmp_path):
    rows = [["text", "rating"], *[["Unrated", ""]] * limits.SAMPLE_ROWS, ["Lovely", 5]]
    assert read_labelled(save(tmp_path, rows)).texts == ["Lovely"]


def test_half_an_emoji_does_not_reach_the_model(tmp_path):
    assert read_all(save(tmp_path, r'{"text": "Cut \ud83d"}', "a.jsonl"))[2] == ["Cut \ufffd"]


WORKBOOK = (CASES / "out_of_five.xlsx").read_bytes()
REFUSED = {
    "no rows": ("a.csv", b"\r\n,,\r\n"),
    "compressed": ("a.csv.bz2", bz2.compress(b"text\nFine")),
    "damaged workbook, one that needs a password": (
        "a.xls",
        b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(500),
    ),
    "web page": ("a.xls", b"<html><table><tr><td>text"),
    "not a text file": ("a.png", b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 4),
    "damaged workbook": ("a.xlsx", WORKBOOK[:3000]),
    "Parquet file cannot be read": ("a.parquet", b"PAR1\x15\x04" + bytes(50)),
    "Line 2 is not valid JSON": ("a.jsonl", b'{"text": "Fine"}\n{"text": "Cut of'),
    "several lists": ("a.json", b'{"may": [{"text": "a"}], "june": [{"text": "b"}]}'),
    "No column looks like reviews": ("a.csv", b"id,stars\n1,5\n2,4\n"),
    "holds nested values": ("a.jsonl", b'{"review": "Fine"}\n{"review": {"a": "Loud"}}\n'),
    "Line 2 does not start with __label__": ("a.txt", b"__label__1 Fine\nand more\n"),
    "limit is 1,000,000": ("a.csv", b'text,label\n"' + b"a" * 1_000_001 + b'",1\n'),
    "5,001 columns": ("a.csv", b"text" + b",a" * 5000 + b"\n" + b"Fine" + b",1" * 5000),
    "limit of 64 levels": ("a.jsonl", b'{"text": "a", "b": ' + b"[" * 70 + b"]" * 70 + b"}"),
    "nested deeper": ("a.json", b"[" * 100_000),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_bad_input_is_refused_with_its_cause(tmp_path, cause):
    name, content = REFUSED[cause]
    with pytest.raises(InputError, match=cause):
        read_all(save(tmp_path, content, name))


@pytest.mark.parametrize(
    ("limit", "name"),
    [
        ("workbooks.MAX_WORKBOOK_BYTES", "a.xlsx"),
        ("json_reader.MAX_JSON_CHARACTERS", "a.json"),
        ("decoding.MAX_LINE_CHARACTERS", "a.txt"),
    ],
)
def test_size_limits(tmp_path, monkeypatch, limit, name):
    monkeypatch.setattr(f"l2pg.tables.{limit}", 1000)
    content = {"a.xlsx": WORKBOOK, "a.json": json.dumps(TEXTS * 9), "a.txt": "word " * 300}[name]
    with pytest.raises(InputError, match=r"limit (is|of) 1,000\b"):
        read_all(save(tmp_path, content, name))


def test_what_cannot_be_opened(tmp_path, monkeypatch):
    pipe(monkeypatch, WORKBOOK)
    for source, cause in [(tmp_path, "folder"), (tmp_path / "x", "Cannot open"), ("-", "pipe")]:
        with pytest.raises(InputError, match=cause):
            read_all(source)
    with pytest.raises(InputError, match="`sheet` is for workbooks"):
        read_all(CASES / "clean.csv", sheet="1")


@pytest.mark.parametrize("line", ['{{"id": {}, "text": "{}"}}\n', "{},{}\n"], ids=["jsonl", "csv"])
def test_memory_does_not_grow_with_the_file(tmp_path, line):
    def peak(rows):
        path = save(tmp_path, "".join(line.format(n, "It works. " * 50) for n in range(rows)))
        tracemalloc.start()
        try:
            with open_texts(path) as table:
                assert sum(len(batch.texts) for batch in table.batches(256)) == rows
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(12_000) < 1.2 * peak(3_000)


def test_a_plain_line_needs_no_heavy_library():
    script = (
        "import sys, l2pg.tables as t\n"
        "with t.open_texts('-') as table: print(next(table.batches(1)).texts)\n"
        "print({'chardet', 'openpyxl', 'pyarrow', 'pandas', 'xlsxwriter'} & set(sys.modules))"
    )
    run = subprocess.run(
        [sys.executable, "-c", script], input="Fine\n", capture_output=True, text=True, check=True
    )
    assert run.stdout.splitlines() == ["['Fine']", "set()"]
