"""Output: exact, safe in a spreadsheet, and whole or not at all."""

import csv
import errno
import json
import subprocess
import sys
from datetime import UTC, date, datetime
from decimal import Decimal

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from table_samples import CASES, LABELS, TEXTS, as_csv, copy_table, pipe, read_all, save

from l2pg.data.cells import unprotect
from l2pg.errors import InputError
from l2pg.tables import as_texts, check_file, open_output, open_texts, read_labelled

FORMATS = [".csv", ".tsv", ".xlsx", ".jsonl", ".json", ".parquet"]
PIECES = [*"\"',;|\t\r\n =+-@\\\x00\x85\ufeff", "text", "1", "positive", "_x000D_", "<r>", "</r>"]
ANY_TEXT = st.lists(st.sampled_from(PIECES) | st.text(max_size=5), max_size=8).map("".join)


def jsonl(folder, records):
    return save(folder, "".join(json.dumps(record) + "\n" for record in records), "in.jsonl")


@pytest.mark.parametrize("suffix", FORMATS)
@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(texts=st.lists(ANY_TEXT, min_size=1, max_size=6))
@example(texts=["<r>a & b</r>", "<r>\r_x0041_</r>", "=1+1", "-5", "'quoted'", "\uffff"])
def test_any_text_survives_each_format(tmp_path_factory, suffix, texts):
    folder = tmp_path_factory.mktemp("trip")
    ids = [f"{number:03}" for number in range(len(texts))]
    source = jsonl(folder, [{"id": n, "text": text} for n, text in zip(ids, texts, strict=True)])
    copy_table(source, folder / f"out{suffix}", {"confidence": 0.5}, text=("text",))

    columns, rows, read = read_all(folder / f"out{suffix}", text=("text",))
    assert columns == ["id", "text", "confidence"]
    assert [row[0] for row in rows] == ids
    cells = [row[1] or "" for row in rows]
    if suffix in (".csv", ".tsv"):
        cells = [unprotect(cell) for cell in cells]
        texts = [unprotect(text) for text in texts]
    assert cells == texts
    assert read == as_texts(map(unprotect, texts) if suffix == ".xlsx" else texts)


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(
    content=st.binary(max_size=40) | st.lists(ANY_TEXT).map(lambda parts: "".join(parts).encode()),
    name=st.sampled_from(["a.csv", "a.txt", "a.json"]),
)
def test_any_bytes_are_read_or_refused(tmp_path_factory, content, name):
    try:
        found = check_file(save(tmp_path_factory.mktemp("bytes"), content, name))
    except InputError:
        return
    assert found.rows >= len(found.texts) + found.blank_texts + found.blank_labels


def test_csv_is_safe_in_excel(tmp_path):
    cells = ["=SUM(1,1)", "+1, again", "@shop", " =1", "-5", "-0,5", "café"]
    copy_table(jsonl(tmp_path, [{"text": cell, "=a": -1} for cell in cells]), tmp_path / "o.csv")
    safe = ["'=SUM(1,1)", "'+1, again", "'@shop", "' =1", "-5", "-0,5", "café"]
    expected = "\ufeff" + as_csv([["text", "'=a"], *([cell, -1] for cell in safe)])
    assert (tmp_path / "o.csv").read_bytes() == expected.encode()


def test_xlsx_has_no_formulas_and_keeps_types(tmp_path):
    record = {"text": "=SUM(1,1)", "array": "{=A1}", "id": 10**17 + 1, "n": 4, "ok": True}
    copy_table(jsonl(tmp_path, [record]), tmp_path / "o.xlsx", {"confidence": 0.25})
    row = openpyxl.load_workbook(tmp_path / "o.xlsx").active[2]
    assert [cell.value for cell in row] == ["=SUM(1,1)", "{=A1}", str(10**17 + 1), 4, True, 0.25]
    assert [cell.data_type for cell in row] == list("sssnbn")


@pytest.mark.parametrize(
    ("heading", "written", "values", "shown"),
    [
        ("stars", ["5", "-1", ""], [5, -1, None], "0"),
        ("price", ["4.50", "10.00"], [4.5, 10], "0.00"),
        ("weight", ["4.5", "10", "0.25"], [4.5, 10, 0.25], "General"),
        ("day", ["2024-03-01"], [datetime(2024, 3, 1)], "yyyy-mm-dd"),
        ("day", ["31-Jul-18"], [datetime(2018, 7, 31)], "d-mmm-yy"),
        (
            "day",
            ["3/4/2021", "3/14/2021"],
            [datetime(2021, 3, d) for d in (4, 14)],
            r"mm\/dd\/yyyy",
        ),
        ("day", ["03/04/2021", "05/04/2021"], None, "General"),
        ("day", ["2024-03-01T10:00:00+02:00"], None, "General"),
        ("order", ["007", "120"], None, "General"),
        ("order", ["1234567890123456"], None, "General"),
        ("order_id", ["120"], None, "General"),
        ("build", ["1.1", "1.10"], None, "General"),
        ("other", ["1e5", "+44", "1,5"], None, "General"),
    ],
)
def test_xlsx_has_numbers_and_dates_where_nothing_is_lost(
    tmp_path, heading, written, values, shown
):
    source = save(tmp_path, [["text", heading], *(["It works well", cell] for cell in written)])
    copy_table(source, tmp_path / "o.xlsx")
    cells = openpyxl.load_workbook(tmp_path / "o.xlsx").active["B"][1:]
    assert [cell.value for cell in cells] == (values or written)
    assert cells[0].number_format == shown


def test_xlsx_keeps_a_late_cell_that_is_no_plain_number(tmp_path):
    rows = [["It works well", "12"]] * 2100 + [["It leaks", "012"]]
    copy_table(save(tmp_path, [["text", "n"], *rows]), tmp_path / "o.xlsx")
    cells = [cell.value for cell in openpyxl.load_workbook(tmp_path / "o.xlsx").active["B"]]
    assert cells == ["n", *[12] * 2100, "012"]


def test_xlsx_is_laid_out_for_reading(tmp_path):
    source = jsonl(tmp_path, [{"n": 1, "text": "It works well. " * 20}])
    copy_table(source, tmp_path / "o.xlsx", {"confidence": 2 / 3})
    sheet = openpyxl.load_workbook(tmp_path / "o.xlsx").active
    assert (sheet.freeze_panes, sheet.auto_filter.ref, sheet["A1"].font.b) == ("A2", "A1:C2", True)
    assert [int(sheet.column_dimensions[name].width) for name in "ABC"] == [8, 70, 14]
    assert (sheet["C2"].value, sheet["C2"].number_format) == (2 / 3, "0.000")


def test_xlsx_refuses_what_it_cannot_hold(tmp_path, monkeypatch):
    source = jsonl(tmp_path, [{"text": "a" * 32_768}])
    with pytest.raises(InputError, match="Row 2 of the column 'text' is longer"):
        copy_table(source, tmp_path / "o.xlsx")
    monkeypatch.setattr("l2pg.tables.xlsx_writer.MOST_ROWS", 5)
    with pytest.raises(InputError, match="at most 5 rows"):
        copy_table(CASES / "clean.csv", tmp_path / "o.xlsx")
    assert list(tmp_path.iterdir()) == [source]


def test_parquet_keeps_its_types(tmp_path):
    table = pa.table(
        {
            "text": pa.array(["Fine", None], pa.large_string()),
            "n": pa.array([1, None], pa.int8()),
            "shop": pa.array(["a", "b"]).dictionary_encode(),
            "at": pa.array([datetime(2024, 3, 1, tzinfo=UTC), None], pa.timestamp("ms", "UTC")),
            "day": [date(2024, 3, 1), None],
            "price": [Decimal("1.10"), None],
            "tags": [["x"], []],
            "raw": [b"\xff", None],
        }
    )
    pq.write_table(table, tmp_path / "in.parquet")
    copy_table(tmp_path / "in.parquet", tmp_path / "o.parquet", {"prediction": None, "p": 0.5})
    written = pq.read_table(tmp_path / "o.parquet")
    assert written.select(table.column_names).equals(pq.read_table(tmp_path / "in.parquet"))
    assert written.schema.types[-2:] == [pa.string(), pa.float64()]
    for suffix in FORMATS:
        copy_table(tmp_path / "in.parquet", tmp_path / f"o{suffix}")
        assert read_all(tmp_path / f"o{suffix}")[2] == ["Fine", ""]


def test_parquet_types_come_from_all_of_a_json_file(tmp_path, monkeypatch):
    records = [{"text": "Fine", "n": 1, "id": 1, "tags": []}] * 1000
    source = jsonl(tmp_path, [*records, {"text": "Loud", "n": 1.5, "id": "a", "tags": ["x"]}])
    copy_table(source, tmp_path / "o.parquet")
    rows = read_all(tmp_path / "o.parquet")[1]
    assert (rows[0], rows[-1]) == (["Fine", 1, "1", []], ["Loud", 1.5, "a", ["x"]])
    pipe(monkeypatch, source.read_bytes())
    with pytest.raises(InputError, match="'n' changes type"):
        copy_table("-", tmp_path / "o.parquet")


def test_json_lines_are_exact(tmp_path):
    record = {"text": "=Cut \ud83d", "id": 10**30, "user": {"tags": [1, None, 0.1]}, "ok": False}
    copy_table(jsonl(tmp_path, [record]), tmp_path / "o.jsonl")
    assert json.loads((tmp_path / "o.jsonl").read_bytes()) == record


def test_names_never_clash(tmp_path):
    source = save(tmp_path, "text,Prediction,prediction_2,a,a\nFine,x,y,1,2\n")
    assert copy_table(source, tmp_path / "o.jsonl", {"prediction": "z"}) == ["prediction_3"]
    assert read_all(tmp_path / "o.jsonl")[:2] == (
        ["text", "Prediction", "prediction_2", "a", "a_2", "prediction_3"],
        [["Fine", "x", "y", "1", "2", "z"]],
    )


def test_standard_output(tmp_path, capsysbinary):
    source = save(tmp_path, 'id,text\n007,"é\rb"\n008,\n')
    copy_table(source, None, {"p": 0.5})
    assert capsysbinary.readouterr().out.decode() == 'id,text,p\n007,"é\rb",0.5\n008,,0.5\n'
    copy_table(source, None, {"p": None}, as_json=True)
    assert json.loads(capsysbinary.readouterr().out) == {
        "results": [{"id": "007", "text": "é\rb", "p": None}, {"id": "008", "text": "", "p": None}]
    }


@pytest.mark.parametrize("suffix", FORMATS)
def test_a_table_with_no_rows_can_be_written(tmp_path, suffix):
    copy_table(save(tmp_path, "id,text\n"), tmp_path / f"o{suffix}", {"p": 0.5})
    if "json" in suffix:
        assert (tmp_path / f"o{suffix}").read_text().split() in ([], ["[", "]"])
    else:
        assert read_all(tmp_path / f"o{suffix}") == (["id", "text", "p"], [], [])


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize("fault", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left")])
def test_a_failure_leaves_the_old_output(tmp_path, suffix, fault):
    destination = tmp_path / f"o{suffix}"
    copy_table(CASES / "signed.csv", destination)
    old = destination.read_bytes()
    with (
        pytest.raises(InputError if isinstance(fault, OSError) else KeyboardInterrupt),
        open_texts(CASES / "clean.csv") as table,
        open_output(destination, table, {}) as writer,
    ):
        writer.write([["Fine", "positive"]], [[]])
        raise fault
    assert list(tmp_path.iterdir()) == [destination]
    assert destination.read_bytes() == old


def test_refused_destinations(tmp_path, monkeypatch):
    source = save(tmp_path, "text\nFine\n")
    (tmp_path / "link.csv").hardlink_to(source)
    causes = {"link.csv": "is the input", "o.xls": "extension", "missing/o.csv": "Cannot write"}
    for name, cause in causes.items():
        with pytest.raises(InputError, match=cause):
            copy_table(source, tmp_path / name)
    with source.open() as redirected, pytest.raises(InputError, match="is the input"):
        monkeypatch.setattr("sys.stdin", redirected)
        copy_table("-", source)
    assert source.read_text() == "text\nFine\n"


@pytest.mark.parametrize("name", ["clean.csv", "excel_semicolons.csv", "formulas.csv"])
def test_a_sheet_to_label_reads_back(tmp_path, name):
    sheet = tmp_path / "sheet.csv"
    *_, column = copy_table(CASES / name, sheet, {"prediction": "neutral", "label": None})
    with pytest.raises(InputError, match=f"No row has both .* '{column}'"):
        read_labelled(sheet)

    with sheet.open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    save(tmp_path, [header, *([*row[:-1], "neg"] for row in rows)], sheet.name)
    found = read_labelled(sheet)
    assert found.texts == read_labelled(CASES / name).texts
    assert (found.label_column, set(found.labels)) == (column, {"negative"})


def test_a_sheet_from_a_file_without_a_header_reads_back(tmp_path):
    source = save(tmp_path, as_csv(zip(LABELS, TEXTS, strict=True), delimiter="\t"), "in.txt")
    copy_table(source, tmp_path / "sheet.xlsx", {"label": "neg"})
    found = read_labelled(tmp_path / "sheet.xlsx")
    assert (found.texts, set(found.labels)) == (TEXTS, {"negative"})


def test_the_last_moment_of_9999_stays_within_excel_s_days(tmp_path):
    moments = [datetime.max, datetime.max.replace(microsecond=0)]
    pq.write_table(pa.table({"text": ["Fine", "Loud"], "until": moments}), tmp_path / "in.parquet")
    copy_table(tmp_path / "in.parquet", tmp_path / "out.xlsx")
    assert [row[1] for row in read_all(tmp_path / "out.xlsx")[1]] == [str(moments[0]), moments[1]]


FULL_DISK = """
import resource, sys
from pathlib import Path
from l2pg.errors import InputError
from l2pg.tables import open_output, open_texts, xlsx_writer
for room in (4500, 3000, 100):
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
    try:
        with open_texts(sys.argv[1]) as table, open_output(Path(sys.argv[2]), table, {}):
            pass
    except InputError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
def test_a_workbook_on_a_full_disk_gives_one_message(tmp_path):
    command = [sys.executable, "-Bc", FULL_DISK, CASES / "clean.csv", tmp_path / "out.xlsx"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert (result.stdout.count("out.xlsx: File too large."), result.stderr) == (3, "")
    assert not any(tmp_path.iterdir())
