"""What is particular to archives, nested JSON, workbooks and Parquet."""

import gzip
import io
import json
import subprocess
import sys
import zipfile
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from table_samples import (
    CASES,
    HEADER,
    LABELS,
    TEXTS,
    copy_table,
    pipe,
    read_all,
    save,
    save_workbook,
)

from l2pg.errors import InputError
from l2pg.tables import LabelMapping, ReadOptions, check_file, limits, read_labelled

CLEAN = (CASES / "clean.csv").read_bytes()


def zipped(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


PACKERS = [gzip.compress, lambda content: zipped({"a.jsonl": content})]


@pytest.mark.parametrize("pack", PACKERS, ids=["gzip", "zip"])
def test_a_packed_file_can_be_read_twice(tmp_path, pack):
    content = b'{"text": "Fine"}\n' * limits.SAMPLE_ROWS + b'{"text": "Loud", "shop": 1}\n'
    copy_table(save(tmp_path, pack(content), "a.jsonl.gz"), tmp_path / "o.parquet")
    assert read_all(tmp_path / "o.parquet")[1][-1] == ["Loud", 1]


@pytest.mark.parametrize("pack", PACKERS, ids=["gzip", "zip"])
def test_unpacking_is_bounded(tmp_path, monkeypatch, pack):
    monkeypatch.setattr("l2pg.tables.archives.UNPACKED_BYTES_ALLOWED", 10)
    assert read_all(save(tmp_path, pack(b'{"text": "Fine"}\n')))[2] == ["Fine"]
    with pytest.raises(InputError, match="unpacks to more than its limit"):
        read_all(save(tmp_path, pack(b"Fine\n" * 200_000)))


REFUSED = {
    "damaged": gzip.compress(CLEAN)[:-20],
    "holds 2 files": zipped({"may.csv": CLEAN, "june.csv": CLEAN}),
    "another archive": gzip.compress(gzip.compress(CLEAN)),
    "unusual way": zipped({"a.csv": CLEAN}, zipfile.ZIP_BZIP2),
    "tar archive": gzip.compress(b"a.csv".ljust(257, b"\0") + b"ustar\x0000" + CLEAN),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_refused_archives(tmp_path, cause):
    with pytest.raises(InputError, match=cause):
        read_all(save(tmp_path, REFUSED[cause], "a.gz"))


def test_a_compressed_pipe_is_refused(monkeypatch):
    pipe(monkeypatch, gzip.compress(CLEAN))
    with pytest.raises(InputError, match="from a pipe"):
        read_all("-")


@pytest.mark.parametrize("url", ["s3://bucket/a.csv", Path("s3://bucket/a.csv")], ids=repr)
def test_a_url_is_refused_by_name(url):
    with pytest.raises(InputError, match=r"s3://\.\.\. is a URL"):
        read_all(url)


@pytest.mark.parametrize("call", ["is_dir", "open"])
def test_a_file_that_may_not_be_read(monkeypatch, call):
    def deny(*_):
        raise PermissionError(13, "Permission denied")

    with monkeypatch.context() as patch, pytest.raises(InputError, match="Permission denied"):
        patch.setattr(Path, call, deny)
        read_all(CASES / "clean.csv")


def save_json(folder, document):
    return save(folder, json.dumps(document), "a.json")


def test_paths_name_nested_values_and_the_output_keeps_the_nesting(tmp_path):
    source = CASES / "label_studio.json"
    options = ReadOptions(("data.text",), "annotations[].result[].value.choices")
    assert read_labelled(source, options).labels == read_labelled(source).labels
    copy_table(source, tmp_path / "o.json")
    assert json.loads((tmp_path / "o.json").read_bytes()) == json.loads(source.read_bytes())


def test_only_annotators_who_agree_give_a_label(tmp_path):
    def choices(*names):
        return [{"result": [{"value": {"choices": [name]}}]} for name in names]

    votes = [("pos", "Positive"), ("pos", "neg"), (), ("neg",)]
    tasks = [
        {"data": {"text": text}, "annotations": choices(*names), "predictions": choices("neutral")}
        for text, names in zip(TEXTS, votes, strict=False)
    ]
    found = read_labelled(save_json(tmp_path, tasks))
    assert (found.row_numbers, found.labels) == ([1, 4], ["positive", "negative"])
    assert (found.blank_labels, found.to_json()["other_skipped"]) == (1, 1)


@pytest.mark.parametrize(
    ("record", "text", "label"),
    [
        ({"review": {"body": TEXTS[0], "stars": 5}}, "review.body", "review.stars"),
        ({"text": TEXTS[0], "quoted": {"text": TEXTS[1]}, "product": {"rating": 5}}, "text", None),
        ({"said": TEXTS[0], "reply": {"text": TEXTS[1]}}, "said", None),
        (
            {"title": "Hm", "content": {"text": TEXTS[0]}, "rating": {"value": 5}},
            "content.text",
            "rating.value",
        ),
    ],
)
def test_choice_among_nested_values(tmp_path, record, text, label):
    found = check_file(save_json(tmp_path, [record]))
    assert (found.text_column, found.label_column, found.first_text) == (text, label, TEXTS[0])


def test_grouped_reviews_keep_their_group_and_not_its_rating(tmp_path):
    shops = [
        {"shop": "Oslo", "rating": 5, "reviews": [{"text": "Fine"}, {"text": "Loud"}]},
        {"shop": "Rome", "rating": 4, "reviews": [{"text": "Slow"}]},
    ]
    columns, rows, texts = read_all(save_json(tmp_path, shops))
    assert texts == ["Fine", "Loud", "Slow"]
    assert [row[columns.index("outer.shop")] for row in rows] == ["Oslo", "Oslo", "Rome"]
    assert check_file(save_json(tmp_path, shops)).label_column is None
    with pytest.raises(InputError, match="holds nested values"):
        read_all(
            save(tmp_path, "\n".join(map(json.dumps, shops)), "a.jsonl"), text=("reviews.text",)
        )


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".jsonl", ".json", ".parquet"])
def test_long_decimals_are_not_rounded(tmp_path, suffix):
    numbers = ["12345678901234567.891", "0.1", "1e400", "0.30000000000000004"]
    lines = [f'{{"text": "Fine", "n": {n}, "in": {{"n": {n}}}}}\n' for n in numbers]
    copy_table(save(tmp_path, "".join(lines), "a.jsonl"), tmp_path / f"o{suffix}")
    rows = read_all(tmp_path / f"o{suffix}")[1]
    assert [Decimal(str(row[1])) for row in rows] == list(map(Decimal, numbers))
    assert all(number in str(row[2]) for number, row in zip(numbers, rows, strict=True))
    if suffix == ".jsonl":
        assert (tmp_path / "o.jsonl").read_text() == "".join(lines)


def test_a_survey_workbook_has_two_header_rows(tmp_path):
    rows = [["ResponseId", "Q1", "Q2"], ["Response ID", "Your verdict", "Why?"]]
    rows += [[f"R_{n}", *pair] for n, pair in enumerate(zip(LABELS, TEXTS, strict=True))]
    found = read_labelled(save_workbook(tmp_path, A=rows), ReadOptions(text=("why?",)))
    assert (found.texts, found.labels, found.row_numbers[0]) == (TEXTS, LABELS, 3)


def test_a_survey_with_a_column_added_by_its_owner(tmp_path):
    lines = (CASES / "qualtrics_headers_as_data.csv").read_text().splitlines()
    assert len(read_all(save(tmp_path, "".join(f"{line},x\n" for line in lines)))[2]) == 8


@pytest.mark.parametrize("workbook", [False, True])
def test_error_cells_are_counted_and_never_scored(tmp_path, workbook):
    rows = [HEADER, ["Fine", "pos"], ["#NAME?", "neg"], ["Loud", "#N/A"], ["Slow", "#REF!"]]
    path = save_workbook(tmp_path, A=rows) if workbook else save(tmp_path, rows)
    assert read_all(path)[2] == ["Fine", "", "Loud", "Slow"]
    found = read_labelled(path)
    assert found.texts == ["Fine"]
    assert [line[-2] for line in found.notices() if "spreadsheet's error" in line] == ["1", "2"]


def test_formulas_without_saved_values(tmp_path):
    rows = [[*HEADER, "sum"], ["Fine", 1, "=1+1"], ["Loud", 0, None]]
    path = save_workbook(tmp_path, A=rows)
    assert read_all(path)[1][0] == ["Fine", 1, "=1+1"]
    assert "Formulas without a saved value, kept as their text: 1." in check_file(path).notices()
    for row, column in [(["=A2", 1], "text"), (["Slow", "=B2"], "label")]:
        with pytest.raises(InputError, match=f"In row 4, '{column}' holds a formula"):
            read_labelled(save_workbook(tmp_path, A=[*rows, row]))


def test_the_zero_that_a_library_saves_for_a_formula_is_not_a_label(tmp_path):
    def workbook(*saved):
        with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
            sheet = book.add_worksheet()
            sheet.write_column(0, 0, ["text", "Loud", "Fine"])
            sheet.write_column(0, 1, ["label", 0])
            sheet.write_formula(2, 1, "=2-1", None, *saved)
        return tmp_path / "a.xlsx"

    assert read_labelled(workbook(1)).labels == ["negative", "positive"]
    with pytest.raises(InputError, match="In row 3, 'label' holds a formula"):
        read_labelled(workbook())


def with_class_names(folder, labels, names):
    features = {"label": {"names": names, "_type": "ClassLabel"}}
    table = pa.table(
        {"text": TEXTS[: len(labels)], "label": labels},
        metadata={"huggingface": json.dumps({"info": {"features": features}})},
    )
    pq.write_table(table, folder / "a.parquet")
    return folder / "a.parquet"


def test_class_names_in_parquet_settle_its_numbers(tmp_path):
    path = with_class_names(tmp_path, [0, 1, -1], ["pos", "neg"])
    for remembered in (None, LabelMapping({"0": "negative", "1": "positive"})):
        found = read_labelled(path, remembered=remembered)
        assert (found.labels, found.assumed) == (["positive", "negative"], False)
    assert read_labelled(path, ReadOptions(label_map="0=neu")).labels == ["neutral", "negative"]
    assert read_labelled(with_class_names(tmp_path, [0, 1], ["LABEL_0", "LABEL_1"])).assumed
    with pytest.raises(InputError, match="'sport', 'world'"):
        read_labelled(with_class_names(tmp_path, [0, 1], ["world", "sport"]))


@pytest.mark.parametrize("store_schema", [False, True])
def test_spark_timestamps_come_back_as_microseconds_in_utc(tmp_path, store_schema):
    end = datetime(9999, 12, 31, 23, 59, 59, 999999)
    table = pa.table({"text": ["Fine"], "until": [end], "log": [[{"at": end}]]})
    source = tmp_path / "a.parquet"
    pq.write_table(table, source, use_deprecated_int96_timestamps=True, store_schema=store_schema)
    copy_table(source, tmp_path / "o.parquet")
    written = pq.read_table(tmp_path / "o.parquet")
    assert written.schema.types[1] == pa.timestamp("us", "UTC")
    end = end.replace(tzinfo=UTC)
    assert written.to_pylist() == [{"text": "Fine", "until": end, "log": [{"at": end}]}]


def test_nanoseconds_are_exact_without_pandas(tmp_path):
    ticks = [1_700_000_000_000_000_000] * 1024 + [1_700_000_000_123_456_789, None]
    moment = pa.timestamp("ns")
    table = pa.table(
        {
            "text": ["Fine"] * len(ticks),
            "at": pa.array(ticks, moment),
            "zoned": pa.array(ticks, pa.timestamp("ns", "UTC")),
            "took": pa.array(ticks, pa.duration("ns")),
            "clock": pa.array([n and n % 10**12 for n in ticks], pa.time64("ns")),
            "log": pa.array([[{"at": n}] for n in ticks], pa.list_(pa.struct({"at": moment}))),
            "keyed": pa.array([[("a", n)] for n in ticks], pa.map_(pa.string(), moment)),
        }
    )
    pq.write_table(table, tmp_path / "a.parquet")
    script = (
        "import sys, pathlib\n"
        "class NoPandas:\n"
        "    def find_spec(name, *_):\n"
        "        if name == 'pandas': raise ImportError(name)\n"
        "sys.meta_path.insert(0, NoPandas)\n"
        f"sys.path.append({str(Path(__file__).parent)!r})\n"
        "from table_samples import copy_table\n"
        "for out in sys.argv[2:]: copy_table(sys.argv[1], pathlib.Path(out))"
    )
    paths = [tmp_path / name for name in ("a.parquet", "o.parquet", "o.csv")]
    subprocess.run([sys.executable, "-c", script, *paths], check=True)
    assert pq.read_table(paths[1]).equals(pq.read_table(paths[0]))
    assert read_all(paths[2])[1][-2][1] == "2023-11-14 22:13:20.123456789"


@pytest.mark.parametrize("name", ["two_sheets.ods", "two_sheets.xls"])
def test_other_workbooks(tmp_path, monkeypatch, name):
    columns, rows, texts = read_all(CASES / name)
    assert (columns, texts) == (["text", "stars", "date", "price"], TEXTS)
    assert str(rows[0][1:]) == "[5, datetime.date(2025, 3, 1), 4.5]" and rows[1][3] is None
    found = read_labelled(CASES / name, ReadOptions(sheet="2"))
    assert (found.labels, found.row_numbers[0]) == (LABELS, 3)
    with pytest.raises(InputError, match="'Notes', 'Reviews'"):
        read_all(CASES / name, sheet="Other")
    with pytest.raises(InputError, match="damaged workbook"):
        read_all(save(tmp_path, (CASES / name).read_bytes()[:3000], name))
    monkeypatch.setattr("l2pg.tables.workbooks.MAX_SHEET_CELLS", 39)
    with pytest.raises(InputError, match="limit of 39 cells"):
        read_all(CASES / name)
