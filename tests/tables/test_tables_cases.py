"""Files as people saved them, and the clean one saved in other ways."""

import csv
import io
import json
from collections import Counter
from contextlib import suppress
from itertools import product

import pytest
from table_samples import CASES, HEADER, LABELS, ROWS, TEXTS, as_csv, save
from typer.testing import CliRunner

from l2pg.cli import app
from l2pg.errors import InputError
from l2pg.tables import ReadOptions, check_file, read_labelled
from l2pg.tables.decoding import decode

EXPECTED = json.loads((CASES / "expected.json").read_text(encoding="utf-8"))


def run_check(path, *options):
    return CliRunner().invoke(app, ["check", str(path), "--json", *options])


@pytest.mark.parametrize("case", EXPECTED, ids=lambda case: case["file"])
def test_case(case):
    result = run_check(CASES / case["file"], *case.get("options", ()))
    if "refused_naming" in case:
        assert (result.exit_code, case["refused_naming"] in result.stderr) == (2, True)
        assert result.stdout == ""
        return
    report = json.loads(result.stdout)
    expected = {key: case[key] for key in case.keys() - {"file", "form", "options"}}
    assert {key: report[key] for key in expected} == expected
    assert case["first_text"][:15] not in result.stderr + json.dumps(report["label_map"])


def test_check_counts_themes():
    report = json.loads(run_check(CASES / "several_themes.csv", "--themes", "themes").stdout)
    assert (report["rows"], list(report["themes"])) == (
        48,
        ["coaches", "lockers", "pool", "showers"],
    )


def outcome(path, case):
    """Give the texts and labels, or None for a refusal."""
    flags = dict(zip(*[iter(case.get("options", ()))] * 2, strict=True))
    options = ReadOptions(label=flags.get("--label"), label_map=flags.get("--label-map"))
    try:
        found = check_file(path, options)
    except InputError:
        return None
    assert not any(text[:15] in repr(found) for text in found.texts if len(text) > 15)
    return found.rows, found.first_text, [text.split() for text in found.texts], found.labels


@pytest.mark.parametrize(
    "case",
    [case for case in EXPECTED if not case["file"].endswith(("xlsx", "parquet", "gz", "zip"))],
    ids=lambda case: case["file"],
)
def test_a_case_saved_another_way_reads_the_same(tmp_path, case):
    source = CASES / case["file"]
    text = "".join(decode(iter([source.read_bytes()]), Counter())).replace("\r\n", "\n")
    forms = [text]
    if source.suffix in (".csv", ".tsv"):
        separator = max("\t;,", key=lambda mark: sum(mark in line for line in text.splitlines()))
        rows = list(csv.reader(io.StringIO(text), delimiter=separator))
        forms = [as_csv(rows, delimiter=other, lineterminator="\n") for other in ",;\t|"]
    expected = outcome(source, case)
    styles = [("\n", "utf-8"), ("\r\n", "utf-8-sig"), ("\r", "utf-16"), ("\r\n", "cp1252")]
    for form, (end, encoding) in product(forms, styles):
        with suppress(UnicodeEncodeError):
            path = save(tmp_path, form.replace("\n", end).encode(encoding), source.name)
            assert outcome(path, case) == expected, (form[:40], end, encoding)


def test_an_option_that_is_repeated_is_never_dropped():
    for flag in ("--label", "--sheet"):
        result = run_check(CASES / "out_of_five.xlsx", flag, "1", flag, "2")
        assert (result.exit_code, f"{flag} is given 2 times" in result.stderr) == (2, True)
    result = run_check(CASES / "one_and_two.csv", "--label-map", "1=neg", "--label-map", "2=pos")
    assert json.loads(result.stdout)["label_map"] == {"1": "negative", "2": "positive"}
    result = run_check(CASES / "one_and_two.csv", "--label-map", "1=neg", "--label-map", "1=pos")
    assert "two classes" in result.stderr


@pytest.mark.parametrize(
    ("name", "rows", "positive"),
    [
        ("imdb_labelled.txt", 1000, 500),
        ("alexa_reviews.csv", 3147, 2690),
        ("amazon_alexa.tsv", 3150, 2693),
        ("reviews.train", 700, 390),
    ],
)
def test_public_exports(shared_data, name, rows, positive):
    found = read_labelled(shared_data / "exports" / name)
    assert (found.rows, found.class_counts()["positive"]) == (rows, positive)
    assert not any("\ufffd" in text for text in found.texts)


def test_every_mix16_file_matches_a_plain_split(shared_data):
    paths = sorted((shared_data / "mix16").iterdir())
    assert len(paths) == 32
    for path in paths:
        encoding = "cp1252" if path.name.startswith("MR") else "utf-8"
        lines = path.read_bytes().decode(encoding, "replace").split("\n")[:-1]
        found = read_labelled(path)
        assert found.rows == len(lines)
        lines = [line for line in lines if line[2:].strip()]
        assert found.texts == [line[2:].strip() for line in lines], path.name
        assert found.labels == [("negative", "positive")[int(line[0])] for line in lines]


def assert_clean(path):
    found = read_labelled(path)
    assert (found.texts, found.labels, found.rows) == (TEXTS, LABELS, len(TEXTS))


TOPS = {
    "header": [HEADER],
    "no header": [],
    "capitals": [["TEXT ", " Label"]],
    "unfamiliar names": [["Was meinen Sie?", "Urteil"]],
    "titles": [["Reviews"], ["Kettles, third quarter"], [], HEADER],
    "export details": [["Exported", "2024-03-01"], ["Rows", "8"], ["", ""], HEADER],
    "group names": [["Customer", "Ours"], HEADER],
    "title over unfamiliar names": [["Kettles"], ["Q1", "Q2"]],
}


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("top", TOPS)
def test_separators_and_headers(tmp_path, separator, top):
    for name in ("reviews.csv", "reviews.txt"):
        assert_clean(save(tmp_path, as_csv(TOPS[top] + ROWS, delimiter=separator), name))
    backwards = [row[::-1] for row in TOPS[top] + ROWS]
    assert_clean(save(tmp_path, as_csv(backwards, delimiter=separator)))


@pytest.mark.parametrize(
    "encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "mac_roman"]
)
def test_encodings(tmp_path, encoding):
    assert_clean(save(tmp_path, as_csv([HEADER, *ROWS]).encode(encoding)))


@pytest.mark.parametrize(
    "style",
    [
        {"lineterminator": "\n"},
        {"lineterminator": "\r", "quoting": csv.QUOTE_ALL},
        {"lineterminator": "\r\r\n"},
        {"lineterminator": ",\r\n"},
        {"quoting": csv.QUOTE_ALL, "quotechar": "'"},
        {"quoting": csv.QUOTE_ALL, "doublequote": False, "escapechar": "\\"},
    ],
    ids=str,
)
def test_line_ends_and_quoting(tmp_path, style):
    assert_clean(save(tmp_path, as_csv([HEADER, *ROWS], **style)))


def test_space_after_each_separator(tmp_path):
    lines = [f"{label}, {as_csv([[text]])}" for text, label in [HEADER, *ROWS]]
    assert_clean(save(tmp_path, "".join(lines)))


def test_excels_separator_line(tmp_path):
    assert_clean(save(tmp_path, "sep=^\n" + as_csv([HEADER, *ROWS], delimiter="^")))


def test_a_code_fence_around_a_pasted_table(tmp_path):
    assert_clean(save(tmp_path, f"```csv\n{as_csv([HEADER, *ROWS])}```\n"))


def test_joined_files(tmp_path):
    assert_clean(save(tmp_path, [HEADER, *ROWS[:4], HEADER, *ROWS[4:]]))


RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize(
    "document",
    [
        RECORDS,
        {"total": 8, "reviews": RECORDS},
        {"data": {"page": 1, "reviews": RECORDS}},
        {"text": TEXTS, "label": LABELS},
        {"text": dict(enumerate(TEXTS)), "label": dict(enumerate(LABELS))},
        {"columns": HEADER, "index": list(range(8)), "data": ROWS},
        {f"r{number}": record for number, record in enumerate(RECORDS)},
        ROWS,
    ],
    ids=["list", "wrapped", "nested", "columns", "pandas", "split", "keyed", "pairs"],
)
def test_json_layouts(tmp_path, document, indent):
    assert_clean(save(tmp_path, json.dumps(document, indent=indent), "reviews.json"))


def test_content_outranks_the_extension(tmp_path):
    lines = "".join(json.dumps(record) + "\r\n" for record in RECORDS)
    assert_clean(save(tmp_path, lines, "reviews.json"))
    assert_clean(save(tmp_path, lines, "reviews.txt"))
    assert_clean(save(tmp_path, json.dumps(RECORDS), "reviews.jsonl"))
    assert_clean(save(tmp_path, [HEADER, *ROWS], "reviews.xlsx"))
