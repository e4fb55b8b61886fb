"""The report as a workbook."""

import base64
import shutil
import subprocess
import zipfile

import openpyxl
import pytest
from made_up import THEMES, centre

from l2pg import Store
from l2pg.errors import InputError
from l2pg.reports import make_report

BRANCHES = [f"Branch {letter}" for letter in "ABCDEFGHIJKLMNOPQRST"]
PIXEL = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)


@pytest.fixture(scope="module")
def workbook(tmp_path_factory):
    folder = tmp_path_factory.mktemp("workbook")
    (folder / "logo.png").write_bytes(PIXEL)
    columns = {"text": centre({"lockers": 50, "showers": 20}, {"pool": 130})}
    columns |= {"branch": BRANCHES * 10, "date": [f"2025-{i % 6 + 1:02}-01" for i in range(200)]}
    given = {"aspects": THEMES, "logo": folder / "logo.png", "note": "=1+1"}
    make_report(columns, Store.starter(), **given).save(folder / "report.xlsx")
    return folder / "report.xlsx"


def test_charts_hold_their_values_and_start_on_the_screen(workbook):
    book = openpyxl.load_workbook(workbook)
    charted = {sheet.title: sheet._charts[0] for sheet in book if sheet._charts}
    assert set(charted) == {"Shares", "Complaints", "Praise", "Groups", "Trend"}
    for name, chart in charted.items():
        [series], rows = chart.series, list(book[name].values)[1:]
        assert [point.v for point in series.cat.strRef.strCache.pt] == [row[0] for row in rows]
        assert len(series.val.numRef.numCache.pt) == len(rows)
        widths = book[name].column_dimensions.values()
        assert sum(each.width * (each.max - each.min + 1) for each in widths) < 90
        assert chart.anchor._from.row == 1


def test_themes_are_tabled_by_group_and_by_period(workbook):
    book = openpyxl.load_workbook(workbook)
    for name, parts in {"Themes by group": 20, "Themes by period": 6}.items():
        headings, *rows = book[name].values
        place = headings.index("Complaints about “lockers”")
        assert (len(rows), round(sum(row[1] * row[place] for row in rows))) == (parts, 50)


def test_it_has_the_analysts_logo_and_note(workbook):
    assert any("media" in name for name in zipfile.ZipFile(workbook).namelist())
    note = openpyxl.load_workbook(workbook)["Summary"]["B2"]
    assert (note.value, note.data_type) == ("=1+1", "s")


@pytest.mark.parametrize("name", ["logo.png", "logo.txt", "missing.png"])
def test_what_is_no_image_is_no_logo(tmp_path, name):
    for each in ("logo.png", "logo.txt"):
        (tmp_path / each).write_text("A secret")
    with pytest.raises(InputError, match="the logo"):
        make_report({"text": ["Good."]}, Store.starter(), logo=tmp_path / name)


@pytest.mark.skipif(not all(map(shutil.which, ["soffice", "pdftotext"])), reason="no LibreOffice")
def test_libreoffice_names_every_bar_and_shows_percents(workbook, tmp_path):
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    convert = ["soffice", profile, "--headless", "--convert-to", "pdf", "--outdir", tmp_path]
    subprocess.run([*convert, workbook], check=True, capture_output=True, timeout=120)
    text = subprocess.check_output(["pdftotext", tmp_path / "report.pdf", "-"], text=True)
    page = next(each for each in text.split("\f") if "Stands out for" in each)
    assert [page.count(name) for name in BRANCHES] == [2] * 20  # In the table, and in the chart.
    assert "10%" in page.split()
