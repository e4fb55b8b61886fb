"""`predict` in one process: streaming a file, and resuming a folder of parts."""

import json
import os
import shutil
import subprocess
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from filelock import FileLock
from support import files, reviews, write_csv

from l2pg.batch import receipts, scoring


@pytest.fixture
def parts(tmp_path):
    folder = tmp_path / "parts"
    (folder / "year=2025").mkdir(parents=True)
    write_csv(folder / "a.csv", reviews("film", 5)[0])
    write_csv(folder / "b.csv", reviews("book", 6)[0])
    table = pa.table({"id": pa.array(range(7), pa.int16()), "text": reviews("phone", 7)[0]})
    pq.write_table(table, folder / "year=2025" / "c.parquet")
    return folder


@pytest.fixture
def predict(run, store):
    return lambda *arguments, **more: run("predict", *arguments, "--store", store.path, **more)


@pytest.fixture
def skipped(predict, parts):
    """Score the folder, and give the number of parts that were skipped."""
    return lambda *more: json.loads(predict(parts, "-o", "out", "--json", *more).stdout)["skipped"]


def names(folder):
    return {name for name in files(folder) if not name.startswith(".l2pg/")}


def test_one_process_imports_neither_dask_nor_torch(store, parts):
    script = (
        "import sys; from l2pg.cli import app; app(standalone_mode=False);"
        "assert not {'dask', 'distributed', 'torch', 'sklearn'} & set(sys.modules)"
    )
    command = [sys.executable, "-c", script, "predict", parts / "a.csv", "--store", store.path]
    assert len(subprocess.run(command, capture_output=True, check=True).stdout.splitlines()) == 6


def test_a_refused_first_batch_prints_nothing(predict):
    assert predict("-", input="text\nso good\n" + "great " * 200_000, code=2).stdout == ""


def test_each_part_equals_that_file_scored_alone(predict, parts, tmp_path):
    write_csv(parts / "header_only.csv", [])
    for name in ("_SUCCESS", "empty.csv", "notes.md"):
        (parts / name).touch()
    result = predict(parts, "-o", "out", "--json")
    assert json.loads(result.stdout).items() >= {"rows": 18, "parts": 4, "skipped": 0}.items()
    assert "not parts: empty.csv and 1 more" in result.stderr
    written = {"a.csv", "b.csv", "header_only.csv", "year=2025/c.parquet"}
    assert names(tmp_path / "out") == {*written, "_SUCCESS"}
    for name in written:
        alone = tmp_path / (parts / name).name
        predict(parts / name, "-o", alone)
        assert (tmp_path / "out" / name).read_bytes() == alone.read_bytes()
    assert not any(b"film" in data for data in files(tmp_path / "out" / ".l2pg").values())


def test_a_rerun_skips_only_what_is_unchanged(skipped, parts, store, tmp_path):
    assert (skipped(), skipped()) == (0, 3)
    write_csv(parts / "a.csv", reviews("film", 5, seed=1)[0])
    assert skipped() == 2
    good = (tmp_path / "out" / "b.csv").read_bytes()
    (tmp_path / "out" / "b.csv").unlink()
    assert skipped() == 2
    assert (tmp_path / "out" / "b.csv").read_bytes() == good
    for options in (["--explain"], ["--text", "text"], ["--effort", "low"], ["--domain", "hotels"]):
        assert (skipped(), skipped(*options))[1] == 0
    store.learn("hotels", ["great", "awful"], ["positive", "negative"], add=True)
    assert skipped("--domain", "hotels") == 0


def test_kept_themes_are_columns_and_a_change_to_them_is_noticed(skipped, store, tmp_path):
    def columns():
        return pq.read_schema(tmp_path / "out" / "year=2025" / "c.parquet").names[-3:]

    store.edit_themes("hotels", names="film,phone")
    assert (skipped("--domain", "hotels"), skipped("--domain", "hotels")) == (0, 3)
    assert columns() == ["film", "phone", "note"]
    store.edit_themes("hotels", rename={"phone": "mobile"})
    assert (skipped("--domain", "hotels"), columns()) == (0, ["film", "mobile", "note"])
    store.edit_themes("hotels", names="film:cinema")
    assert skipped("--domain", "hotels") == 0


def test_a_killed_runs_drafts_go(skipped, tmp_path):
    skipped()
    (tmp_path / "out" / ".l2pg-killed").mkdir()
    for name in (".l2pg-killed/sheet", "year=2025/.l2pg-killed.draft"):
        (tmp_path / "out" / name).write_text("half")
    assert skipped() == 3
    assert names(tmp_path / "out") == {"a.csv", "b.csv", "year=2025/c.parquet", "_SUCCESS"}


@pytest.mark.parametrize("part", ["a.csv", "new.csv"])
def test_the_results_of_another_input_stay(skipped, predict, parts, tmp_path, part):
    skipped()
    february = shutil.copytree(parts, tmp_path / "february")
    (february / "a.csv").unlink()
    write_csv(february / part, reviews("film", 5, seed=1)[0])
    before = files(tmp_path / "out")
    assert "an input that is not in" in predict(february, "-o", "out", code=2).stderr
    assert files(tmp_path / "out") == before


def test_january_s_results_outlive_its_reviews(predict, tmp_path):
    for seed, month in enumerate(("jan", "feb")):
        (tmp_path / month).mkdir()
        write_csv(tmp_path / month / "part-0.csv", reviews("film", 5, seed=seed)[0])
    predict("jan", "-o", "scored")
    before = files(tmp_path / "scored")
    shutil.rmtree(tmp_path / "jan")
    assert "new or empty folder" in predict("feb", "-o", "scored", code=2).stderr
    assert files(tmp_path / "scored") == before


def test_results_are_not_replaced_in_silence(skipped, predict, parts):
    skipped()
    write_csv(parts / "a.csv", reviews("film", 5, seed=1)[0])
    assert "as their input changed: a.csv." in predict(parts, "-o", "out").stderr
    assert "input changed" not in predict(parts, "-o", "out", "--explain").stderr


def test_non_answers_are_counted_apart(predict, parts):
    write_csv(parts / "a.csv", ["Did not answer", "n/a", "Nothing works"])
    for _ in range(2):  # The second time, from the receipts.
        result = predict(parts, "-o", "out", "--json")
        totals = json.loads(result.stdout)
        assert (totals["non_answers"], totals["unread"]) == (2, 0)
        assert sum(totals["classes"].values()) == 14 and "no answer: 2." in result.stderr


def test_the_results_of_a_deleted_input_stay_until_the_user_deletes_them(
    skipped, predict, parts, tmp_path
):
    skipped()
    (parts / "b.csv").unlink()
    assert "b.csv holds the results" in predict(parts, "-o", "out", code=2).stderr
    (tmp_path / "out" / "b.csv").unlink()
    assert skipped() == 2


def test_an_input_may_be_moved_and_its_parts_renamed(skipped, predict, parts, tmp_path):
    skipped()
    (parts / "b.csv").rename(parts / "d.csv")
    predict(parts.rename(tmp_path / "moved"), "-o", "out", "--explain")
    assert names(tmp_path / "out") == {"a.csv", "d.csv", "year=2025/c.parquet", "_SUCCESS"}


@pytest.mark.parametrize("options", [[], ["--explain"]])
def test_an_edited_part_stays(skipped, predict, parts, tmp_path, options):
    skipped()
    with (tmp_path / "out" / "b.csv").open("a") as part:
        part.write("my own row\n")
    before = files(tmp_path / "out")
    assert "b.csv has changed" in predict(parts, "-o", "out", *options, code=2).stderr
    assert files(tmp_path / "out") == before


def test_a_read_only_part_stays(skipped, predict, parts, tmp_path):
    skipped()
    (tmp_path / "out" / "b.csv").chmod(0o444)
    assert skipped() == 3
    assert "read-only" in predict(parts, "-o", "out", "--explain", code=2).stderr


def test_a_part_whose_receipt_was_cut_short_is_redone_unless_edited(
    skipped, predict, parts, tmp_path
):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(receipts.OutputFolder, "record", lambda *_: sys.exit(9))
        predict(parts, "-o", "out", code=9)
        predict(parts, "-o", "edited", code=9)
    assert skipped() == 0
    (tmp_path / "edited" / "a.csv").write_text("mine")
    assert "a.csv has changed" in predict(parts, "-o", "edited", code=2).stderr


@pytest.mark.skipif(os.name != "posix", reason="needs permission bits")
@pytest.mark.parametrize("exists", [False, True])
def test_nothing_is_more_open_than_its_input(skipped, parts, tmp_path, exists):
    out = tmp_path / "out"
    if exists:
        out.mkdir(0o755)
    for path, mode in ((parts, 0o750), (parts / "year=2025", 0o700), (parts / "a.csv", 0o600)):
        path.chmod(mode)
    skipped()
    for name in ("", ".l2pg", "_SUCCESS"):
        assert not (out / name).stat().st_mode & 0o007
    for name in ("a.csv", "year=2025", ".l2pg/a.csv.json", ".l2pg/year=2025"):
        assert not (out / name).stat().st_mode & 0o077


def test_an_unreadable_subfolder_is_not_passed_over(predict, parts, monkeypatch):
    real = os.scandir

    def scandir(path):
        if str(path).endswith("year=2025"):
            raise PermissionError(13, "Permission denied", path)
        return real(path)

    monkeypatch.setattr(os, "scandir", scandir)
    assert "year=2025: Permission denied" in predict(parts, "-o", "out", code=2).stderr


def test_a_broken_run_leaves_nothing_stale_and_is_resumed(skipped, predict, parts, tmp_path):
    skipped("--domain", "hotels")
    real = scoring._cells

    def full_disk(job, rows, threads):
        texts, _ = rows
        if texts and "book" in texts[0]:
            raise OSError(28, "No space left on device")
        return real(job, rows, threads)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(scoring, "_cells", full_disk)
        assert "No space left" in predict(parts, "-o", "out", code=2).stderr
    assert names(tmp_path / "out") == {"a.csv"}
    assert skipped() == 1


def test_a_refusal_costs_no_earlier_result(skipped, predict, parts, tmp_path):
    skipped()
    before = files(tmp_path / "out")
    assert "a.csv: " in predict(parts, "-o", "out", "--text", "nope", code=2).stderr
    (parts / "d.csv").write_text("id,review\n1,a great film\n")
    assert "different columns in a.csv and d.csv" in predict(parts, "-o", "out", code=2).stderr
    assert files(tmp_path / "out") == before


@pytest.mark.parametrize(
    ("output", "message"),
    [
        ([], "with -o"),
        (["-o", "parts"], "overlaps the input"),
        (["-o", "parts/out"], "overlaps the input"),
        (["-o", "."], "overlaps the input"),
        (["-o", "mine"], "did not write"),
        (["-o", "mine/a.csv"], "Cannot write"),
        (["-o", "store/scored"], "in a store's folder"),
        (["-o", "s3://bucket/scored"], "is a URL"),
    ],
)
def test_inputs_and_other_peoples_files_are_safe(predict, parts, tmp_path, output, message):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "a.csv").write_text("mine")
    before = files(tmp_path)
    assert message in predict(parts, *output, code=2).stderr
    assert files(tmp_path) == before


@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege there")
def test_a_link_from_the_output_back_to_the_input_is_refused(predict, parts, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "year=2025").symlink_to(parts / "year=2025")
    assert "overlaps the input" in predict(parts, "-o", "out", code=2).stderr


def test_an_empty_folder_and_a_second_run_at_once_are_refused(skipped, predict, parts, tmp_path):
    (tmp_path / "none").mkdir()
    assert "holds no .parquet" in predict("none", "-o", "out", code=2).stderr
    skipped()
    with FileLock(tmp_path / "out" / ".l2pg" / "lock"):
        assert "Another run" in predict(parts, "-o", "out", code=2).stderr
