import functools
import hashlib
import http.server
import json
import threading
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import TOPICS, reviews, write_csv

from l2pg.bench import features, mix16, runner
from l2pg.bench.data import load_domains
from l2pg.bench.experiment import Experiment, Protocol, split_domains
from l2pg.bench.methods import build_entrant
from l2pg.bench.schedules import exact, halving, mirrored
from l2pg.bench.summary import Series, paired_p_value, transfer
from l2pg.encoders import SCRATCH, resolve
from l2pg.errors import L2PGError
from l2pg.learning.task import Task, draw_rows

EXAMPLE = Path(__file__).parents[2] / "examples" / "frozen_after_first.py"


@pytest.fixture
def data(tmp_path, monkeypatch):
    monkeypatch.setenv("L2PG_THREADS", "1")
    (tmp_path / "data").mkdir()
    for topic in TOPICS[:3]:
        write_csv(tmp_path / f"data/{topic}.train.csv", *reviews(topic, 32))
        write_csv(tmp_path / f"data/{topic}.test.csv", *reviews(topic, 10, seed=1))
    return tmp_path / "data"


@pytest.mark.parametrize("schedule", [exact, halving])
@given(count=st.integers(2, 20))
def test_each_domain_comes_last_once_after_all_the_others(schedule, count):
    order = tuple(map(str, range(count)))
    sequences = list(schedule(order))
    assert sequences[0] == order
    assert sorted(each[-1] for each in sequences) == sorted(order)
    assert all(sorted(each) == sorted(order) for each in sequences)


def test_halving_takes_80_trainings_and_mirrored_scores_each_domain():
    order = tuple("abcdefghijklmnop")
    assert len({each[:end] for each in halving(order) for end in range(1, 17)}) == 80
    assert sorted(each[-1] for each in mirrored(order[:5])) == list("abcde")


def test_a_draw_counts_every_label_and_has_every_class():
    labels = np.array([0] * 50 + [1] + [2] * 50)
    task = Task("x", list(range(101)), labels, development=np.arange(9))
    drawn = task.take(draw_rows(labels, seed=0)[:5])
    assert (len(set(drawn.features)), set(drawn.labels), drawn.development) == (5, {0, 1, 2}, None)


def test_transfer_beside_learning_alone(run, data, tiny, tmp_path):
    (past := tmp_path / "past").mkdir()
    for topic, rows in (("phone", 1600), ("book", 4)):
        write_csv(past / f"{topic}.csv", *reviews(topic, rows))
    amounts = ["--labels", "0,2", "--labels", "all"]
    printed = run("bench", data, "--encoder", tiny, "--past", past, *amounts, "--json")
    rows = {
        (row["labels"], row["alone"]): row["accuracy"]
        for row in json.loads(printed.stdout)["summary"]
    }
    assert set(rows) == {("0", False), ("2", False), ("2", True), ("all", False), ("all", True)}
    assert rows["2", False] > rows["2", True]


def test_the_papers_tables_resume_and_refuse_other_settings(run, data, monkeypatch):
    methods = ["i-cnn:epochs=1", "l2pg:epochs=1", "mtl:epochs=1", f"{EXAMPLE}:epochs=1", "lnb"]
    command = ["bench", data, "--encoder", "scratch", "--continual", 1, "--out", "out"]
    command += [word for method in methods for word in ("--method", method)]
    first = run(*command).stdout
    assert "Backward transfer" in first
    assert "Vocabulary" in Path("out/report.md").read_text("utf-8")
    assert Path("out/continual.svg").stat().st_size > 1000
    Path("out/lnb.0.json").unlink()
    jobs, run_job = [], runner.run_job
    monkeypatch.setattr(
        runner, "run_job", lambda e, job: jobs.append(job["method"]) or run_job(e, job)
    )
    assert (run(*command).stdout, jobs) == (first, ["lnb"])
    assert "other protocol" in run(*command, "--schedule", "exact", code=2).stderr


def test_a_cluster_gives_the_same_results(run, data):
    command = ["bench", data, "--method", "nb-st", "--replicates", 2, "--json"]
    assert run(*command, "--scheduler", "local").stdout == run(*command).stdout


def test_development_scoring_never_touches_test_rows(data):
    domains = load_domains(str(data))
    for each in domains.values():
        each.test.texts[:] = [None] * 10  # Encoding these would raise.
    experiment = Experiment(Protocol(SCRATCH, development=True), domains)
    split = split_domains(experiment, build_entrant("s-cnn"), 0)["film"]
    assert (len(split.new), len(split.scored)) == (28, 4)


def test_five_folds_score_each_row_once(tmp_path):
    for topic in TOPICS[:2]:
        write_csv(tmp_path / f"{topic}.csv", *reviews(topic, 30, neutral=True))
    experiment = Experiment(Protocol(SCRATCH), load_domains(str(tmp_path), binary=True))
    splits = [split_domains(experiment, build_entrant("s-cnn"), fold)["hotel"] for fold in range(5)]
    folds = [(split.new.tasks["scratch"], split.scored.tasks["scratch"]) for split in splits]
    assert len({id(text) for _, scored in folds for text in scored.features}) == 20
    for new, scored in folds:
        assert (new.counts, scored.counts) == ((8, 0, 8), (2, 0, 2))
        assert not set(map(id, new.features)) & set(map(id, scored.features))


def test_cached_vectors_are_encoded_once(tiny, tmp_path, monkeypatch):
    texts, spec = reviews("film", 5)[0], resolve(tiny)
    expected = features.encode(texts, spec, None, "cpu")
    features.encode(texts, spec, tmp_path, "cpu")
    features._encode_once.cache_clear()  # As in a new process.
    monkeypatch.setattr(features, "encode_texts", None)
    np.testing.assert_equal(features.encode(texts, spec, tmp_path, "cpu"), expected)


def series(*right):
    runs = [
        {"seed": 0, "domain": name, "confusion": [[n, 0, 10 - n], [0] * 3, [0] * 3], "bins": []}
        for name, n in zip("abc", right, strict=True)
    ]
    return Series("m", "all", False, None, runs)


def test_transfer_and_significance_by_hand():
    result = {"order": ["b", "a", "c"], "matrix": [[0.9], [0.8, 0.7], [0.6, 0.8, 1.0]]}
    assert transfer(result, series(5, 9, 6)) == pytest.approx((80, -10, 30))
    # Differences of 1, 2 and 3 give t = 2 * sqrt(3), with two degrees of freedom.
    assert paired_p_value(series(6, 7, 8), series(5, 5, 5)) == pytest.approx(0.07418, abs=1e-5)


@pytest.fixture
def served(tmp_path, monkeypatch):
    """A loopback server in place of the public copy."""
    (public := tmp_path / "public").mkdir()
    for name in ("a.task.train", "a.task.test", "b.task.train", "b.task.test"):
        (public / name).write_text("1\tit is great\n0\tit is awful\n" * 150)
    checksums = {
        path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in public.iterdir()
    }
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=public)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setattr(mix16, "SOURCE", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setattr(mix16, "CHECKSUMS", checksums)
        monkeypatch.setenv("L2PG_CACHE", str(tmp_path / "cache"))
        yield public
        server.shutdown()


def test_mix16_is_downloaded_once(run, served):
    assert "100.00" in run("bench", "mix16", "--method", "nb-t").stdout
    (served / "a.task.test").unlink()
    assert load_domains("mix16")["a"].development_rows == 200


def test_a_download_that_is_wrong_or_missing_is_refused(served, tmp_path):
    (served / "a.task.test").write_text("tampered")
    with pytest.raises(L2PGError, match="does not match its checksum"):
        mix16.fetch_mix16()
    assert not (tmp_path / "cache/mix16/a.task.test").exists()
    (served / "a.task.test").unlink()
    with pytest.raises(L2PGError, match="Cannot download"):
        mix16.fetch_mix16()


def test_the_checksums_are_those_of_mix16(shared_data):
    paths = (shared_data / "mix16").iterdir()
    assert {p.name: hashlib.sha256(p.read_bytes()).hexdigest() for p in paths} == mix16.CHECKSUMS
