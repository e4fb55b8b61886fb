import csv
import io
import json
import subprocess
import sys
from pathlib import Path

import pytest
from support import files, reviews, write_csv

from l2pg.cli import COMMANDS
from l2pg.cli.bars import Bars
from l2pg.progress import track, tracking


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(run, command):
    assert f"{command} [OPTIONS]" in run(command, "--help").output


def test_init_learn_evaluate_and_list(run, tiny):
    assert (
        json.loads(run("init", "--encoder", tiny, "--no-starter", "--json").stdout)["domains"] == []
    )
    assert "already a store" in run("init", "--encoder", tiny, code=2).stderr
    texts, labels = reviews("film", 40)
    write_csv("films.csv", texts, ["5" if label == "positive" else "1" for label in labels])
    learned = run("learn", "films.csv", "--domain", "[bold]films")
    assert "1, 2 = negative" in learned.stderr
    assert "Learning alone" in learned.stdout
    scores = json.loads(run("evaluate", "films.csv", "--domain", "[bold]films", "--json").stdout)
    assert scores["accuracy"] == scores["macro_f1"] == 1
    assert 0 < scores["ece"] < 0.5
    assert "[bold]films  40" in run("domains").stdout
    write_csv("bad.csv", ["awful", "poor"], ["1", "2"])
    run("check", "bad.csv", code=2)
    assert json.loads(run("check", "bad.csv", "--domain", "[bold]films", "--json").stdout)[
        "labels"
    ] == {"negative": 2}


def test_predict_keeps_every_row_and_column(run, here):
    given = "id,text,prediction\n007,so great,old\n008,,old\n009,=awful broken poor useless,old\n"
    printed = run("predict", "-", "--domain", "hotels", "--explain", input=given).stdout
    header, great, blank, awful = csv.reader(io.StringIO(printed))
    assert header[:3] == ["id", "text", "prediction"]
    assert header[4:] == ["confidence", "p_negative", "p_positive", "explanation", "note"]
    assert great[:4] == ["007", "so great", "old", "positive"]
    assert blank == ["008", "", "old", "", "", "", "", "", ""]
    assert awful[1:4] == ["'=awful broken poor useless", "old", "negative"]


def test_a_suggested_sheet_without_its_marks_is_read_back_by_learn(run, here):
    texts, labels = reviews("film", 80)
    run("suggest", write_csv("new.csv", texts), "-n", 12, "-o", "sheet.csv")
    picked = [row[0] for row in csv.reader(Path("sheet.csv").read_text("utf-8").splitlines()[1:])]
    write_csv("sheet.csv", picked, [labels[texts.index(text)] for text in picked])
    assert json.loads(run("learn", "sheet.csv", "--domain", "films", "--json").stdout)["rows"] == 12


@pytest.mark.parametrize("answer", ["n\n", ""])
@pytest.mark.parametrize("command", ["forget kettles", "learn new.csv --domain kettles --replace"])
def test_removal_lists_the_borrowers_and_asks_first(run, here, command, answer):
    write_csv("new.csv", *reviews("kettle", 6))
    before = files(here.path)
    assert "will change: hotels" in run(*command.split(), input=answer, code=2).stderr
    assert files(here.path) == before
    assert "Rebuilt: hotels" in run(*command.split(), input="y\n").stdout


def test_export_tells_the_operator_what_it_borrowed(run, here):
    told = run("export", "hotels", "client").stderr
    assert "kettles" in told and "cannot reach this copy" in told
    assert "positive" in run("predict", "-", "--store", "client", input="it is so great\n").stdout


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("predict - --store nowhere", "no store"),
        ("predict - --domain nobody", "no domain 'nobody'"),
        ("learn missing.csv --domain films", "missing.csv"),
        ("forget nobody --yes", "no domain 'nobody'"),
        ("domains --store nowhere", "no store"),
    ],
)
def test_a_users_fault_exits_2_with_one_message(run, here, command, message):
    result = run(*command.split(), input="good\n", code=2)
    assert (result.stdout, result.stderr.count("\n")) == ("", 1)
    assert message in result.stderr


def test_predicting_imports_no_heavy_library(store):
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-m",
        "l2pg",
        "predict",
        "-",
        "--store",
        store.path,
    ]
    done = subprocess.run(
        command, input="it is so great\n", capture_output=True, text=True, check=True
    )
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "ctranslate2" in imported and "positive" in done.stdout
    assert not imported & {"torch", "transformers", "sklearn", "scipy", "numba", "huggingface_hub"}


def test_bars_nest_and_draw_on_standard_error(capsys, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    with tracking(Bars()):
        pairs = [(a, b) for a in track("xy", "Outer", 2) for b in track([1], "[Inner]", None)]
    printed = capsys.readouterr()
    assert (pairs, printed.out) == ([("x", 1), ("y", 1)], "")
    assert "Outer" in printed.err and "[Inner]" in printed.err


def test_a_new_store_is_always_announced_with_its_place(presets, run, tmp_path):
    path = write_csv("in.csv", *reviews("film", 4))
    learn = ["learn", path, "--store", "typo", "--json", "--domain"]
    assert "no store" in run(*learn, "films", "--add", code=2).stderr
    assert f"Made a new store in {tmp_path / 'typo'}." in run(*learn, "films").stderr
    assert "new store" not in run(*learn, "books").stderr
    assert str(tmp_path / "copy") in run("export", "films", "copy", "--store", "typo").stderr
    assert str(tmp_path / "l2pg-store") in run("init").stdout
    themes = ["themes", "--domain", "films", "--store", "other", "--names"]
    assert f"Made a new store in {tmp_path / 'other'}." in run(*themes, "plot").stderr
    assert "new store" not in run(*themes, "cast").stderr


@pytest.mark.parametrize("command", ["predict", "evaluate", "suggest"])
def test_without_a_domain_it_says_what_answered(presets, store, run, command):
    arguments = [command, write_csv("in.csv", *reviews("film", 4))]
    assert "the built-in starter answers" in run(*arguments).stderr
    arguments += ["--store", store.path]
    assert "what these domains share (hotels, kettles) answers" in run(*arguments).stderr
    assert "answers" not in run(*arguments, "--domain", "hotels").stderr


@pytest.mark.parametrize("command", ["learn --domain films", "evaluate", "predict", "suggest"])
def test_a_repeated_label_option_is_refused(run, here, command):
    arguments = [*command.split(), write_csv("in.csv", *reviews("film", 4))]
    told = run(*arguments, "--label", "text", "--label", "label", code=2).stderr
    assert "--label is given 2 times" in told


@pytest.mark.parametrize("command", ["init --method l2pg", "init --method lnb", "bench mix16"])
def test_a_missing_research_extra_gives_the_install_command(run, monkeypatch, tmp_path, command):
    monkeypatch.setattr("l2pg.errors.find_spec", lambda name: None)
    assert "pip install '.[research]'" in run(*command.split(), code=2).stderr
    assert list(tmp_path.iterdir()) == []
