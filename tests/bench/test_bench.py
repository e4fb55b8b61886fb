import csv
import dataclasses
import functools
import hashlib
import http.server
import json
import shutil
import threading
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import TOPICS, reviews, write_csv

from l2pg.bench import download, features, provenance, runner
from l2pg.bench.data import load_domains
from l2pg.bench.experiment import Experiment, Protocol, split_domains
from l2pg.bench.methods import build_entrant
from l2pg.bench.replicate import Replicate
from l2pg.bench.results import load_results, write_results
from l2pg.bench.schedules import exact, halving, mirrored
from l2pg.bench.summary import Series, difference, transfer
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


def test_the_papers_tables_resume(run, data, monkeypatch):
    methods = ["i-cnn:epochs=1", "l2pg:epochs=1", "mtl:epochs=1", f"{EXAMPLE}:epochs=1", "lnb"]
    command = ["bench", data, "--encoder", "scratch", "--continual", 1, "--out", "out"]
    command += [word for method in methods for word in ("--method", method)]
    first = run(*command).stdout
    assert "Backward transfer" in first
    assert "Vocabulary" in Path("out/report.md").read_text("utf-8")
    assert Path("out/continual.svg").stat().st_size > 1000
    write_results(Path("out"), load_results(Path("out"))[:-1])
    jobs, run_job = [], runner.run_job
    monkeypatch.setattr(
        runner, "run_job", lambda e, job: jobs.append(job["method"]) or run_job(e, job)
    )
    assert (run(*command).stdout, jobs) == (first, ["lnb"])
    assert {path.name for path in Path("out").iterdir()} == {
        "results.jsonl",
        "report.md",
        "continual.svg",
    }


def test_results_of_an_edited_method_are_stale(run, data):
    source = "from l2pg.methods.naive_bayes import NBT\nclass Mine(NBT):\n    {}\n"
    command = ["bench", data, "--method", "mine.py", "--method", "nb-st", "--out", "out"]
    Path("mine.py").write_text(source.format("x = 1"))
    run(*command, "--replicates", 2)
    saved = Path("out/results.jsonl").read_bytes()
    Path("mine.py").write_text(source.format('"""Words."""\n\n    x = (1)  # More words.'))
    run(*command)
    Path("mine.py").write_text(source.format("x = 2"))
    assert "other code" in run(*command, code=2).stderr
    assert Path("out/results.jsonl").read_bytes() == saved
    run(*command, "--redo")
    kept = [(result["method"], result["seed"]) for result in load_results(Path("out"))]
    assert kept == [("nb-st", 0), ("nb-st", 1), ("mine.py", 0)]


def test_only_code_that_computes_makes_results_stale(tmp_path, monkeypatch):
    copy = shutil.copytree(provenance._ROOT, tmp_path / "l2pg", ignore=lambda *_: ["__pycache__"])
    monkeypatch.setattr(provenance, "_ROOT", copy)
    entrants = build_entrant("l2pg-merge"), build_entrant("lnb")

    def changes(name):
        before = list(map(provenance.code_fingerprint, entrants))
        (copy / name).write_bytes((copy / name).read_bytes() + b"x = 1\n")
        return [provenance.code_fingerprint(e) not in before for e in entrants]

    assert changes("learning/cnn/training.py") == [True, True]
    assert changes("network/gates.py") == [False, True]
    assert changes("bench/report.py") == changes("cli/bench.py") == [False, False]


def test_the_default_methods_settings_and_the_data_are_compared(run, data, tiny):
    command = ["bench", data, "--encoder", tiny, "--labels", 0, "--out", "out"]
    run(*command)
    [result] = load_results(Path("out"))
    result["settings"]["steps"] += 1
    write_results(Path("out"), [result])
    assert "other settings" in run(*command, code=2).stderr
    write_csv(data / "film.test.csv", *reviews("film", 10, seed=2))
    assert "other data" in run(*command, "--redo", code=2).stderr
    Path("out/results.jsonl").write_text('{"method":')
    assert "Line 1" in run(*command, code=2).stderr


def test_protocols_are_never_compared(run, data):
    command = ["bench", data, "--replicates", 2, "--out", "out", "--method"]
    run(*command, "nb-t")
    run(*command, "nb-st", "--development")
    assert "Gain over" not in Path("out/report.md").read_text("utf-8")
    run(*command, "nb-st")
    test, development = Path("out/report.md").read_text("utf-8").split("## Development rows")
    assert "Gain over" in test
    assert "nb-t" not in development


def test_a_gain_is_over_the_better_of_the_cnn_and_the_probe(run, data, tiny):
    command = ["bench", data, "--encoder", tiny, "--labels", "0,8", "--out", "out", "--method"]
    run(*command, "l2pg-merge")
    [probe] = json.loads(run(*command, "linear", "--json").stdout)["summary"]
    assert probe["alone"]
    assert probe["accuracy"] > 60
    for right, better in ((0, "l2pg-merge, alone"), (10, "linear, alone")):
        results = load_results(Path("out"))
        for result in results:
            for each in (each for each in result["runs"] if each["alone"]):
                n = right if result["method"] == "linear" else 5
                each["confusion"] = [[n, 0, 10 - n], [0] * 3, [0] * 3]
        write_results(Path("out"), results)
        assert better in run(*command, "linear", "--method", "l2pg-merge").stdout.split("Gain")[-1]


def test_every_method_draws_the_same_texts(data, tiny):
    experiment = Experiment(Protocol(resolve(tiny), draws=2), load_domains(str(data)))
    drawn = []
    for method in ("l2pg-merge", "linear", "s-cnn"):
        replicate = Replicate(experiment, build_entrant(method))
        lesson = replicate.splits["film"].new
        drawn.append([lesson.take(rows).texts for rows in replicate.draws("film", 6)])
    assert drawn[0] == drawn[1] == drawn[2]
    assert drawn[0][0] != drawn[0][1]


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
    monkeypatch.setattr(features, "Aspects", None)
    np.testing.assert_equal(features.encode(texts, spec, tmp_path, "cpu"), expected)


def series(*replicates):
    """Each replicate gives the rows out of ten that are right in the domains a, b and c."""
    runs = [
        {"seed": seed, "domain": name, "confusion": [[n, 0, 10 - n], [0] * 3, [0] * 3]}
        for seed, right in enumerate(replicates)
        for name, n in zip("abc", right, strict=True)
    ]
    return Series("m", "all", False, None, runs)


def test_transfer_by_hand():
    result = {"order": ["b", "a", "c"], "matrix": [[0.9], [0.8, 0.7], [0.6, 0.8, 1.0]]}
    assert transfer(result, series((5, 9, 6))) == pytest.approx((80, -10, 30))


def test_significance_allows_for_domains_and_for_runs():
    base = series(*[(5, 5, 5)] * 3)
    # Differences of 1, 2 and 3 give t = 2 * sqrt(3), with two degrees of freedom.
    by_hand = pytest.approx((20, 24.8414, 0.07418), abs=1e-4)
    assert difference(series((6, 7, 8), (6, 7, 8)), base) == by_hand
    assert difference(series((6, 6, 6), (7, 7, 7), (8, 8, 8)), base) == by_hand
    assert difference(series((6, 7, 8)), base) == (20, None, None)
    assert difference(base, base) == (0, 0, 1)


def test_a_runs_luck_is_not_taken_for_an_effect():
    random, base = np.random.default_rng(0), series(*[(5, 5, 5)] * 3)
    trials = 5 + random.normal(size=(100, 3, 1)) + random.normal(0, 0.3, (100, 3, 3))
    assert sum(difference(series(*trial), base).p < 0.05 for trial in trials) <= 10


def aspect_rows(count):
    """Each sentence praises one thing and blames another."""
    for i in range(count // 2):
        good, bad = ("kettle", "hotel") if i % 2 else ("hotel", "kettle")
        text = f"the {good} is great, but the {bad} is awful" + " !" * (i // 2)
        yield from (["positive", good, text], ["negative", bad, text])


def test_aspects_are_learned_one_domain_after_another_and_a_dev_file_never_trains(run, tiny):
    Path("aspects").mkdir()
    for name in "ab":
        for part, count in (("train", 24), ("dev", 4), ("test", 8)):
            with Path(f"aspects/{name}.{part}.csv").open("w", newline="") as file:
                csv.writer(file).writerows([["label", "Aspect", "text"], *aspect_rows(count)])
    printed = run("bench", "aspects", "--encoder", tiny, "--schedule", "sequential", "--json")
    assert json.loads(printed.stdout)["summary"][0]["accuracy"] > 75  # Without the terms, 50.
    assert "frozen encoder" in run("bench", "aspects", "--method", "lnb", code=2).stderr

    def split(method, **choices):
        experiment = Experiment(Protocol(resolve(tiny), **choices), load_domains("aspects"))
        return split_domains(experiment, build_entrant(method), 0)["a"]

    merge, tuning = split("l2pg-merge"), split("l2pg-merge", development=True)
    assert (merge.new.kind.name, len(merge.new), len(tuning.new), len(tuning.scored)) == (
        "aspects", 24, 24, 4,
    )  # fmt: skip
    assert split("s-cnn").new.development.tolist() == [24, 25, 26, 27]


@pytest.fixture
def serve(tmp_path, monkeypatch):
    """A loopback server in place of a data set's source. `kept` is what the cache must get."""
    (public := tmp_path / "public").mkdir()
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=public)
    monkeypatch.setenv("L2PG_CACHE", str(tmp_path / "cache"))

    def start(name, kept):
        source = f"http://127.0.0.1:{server.server_port}"
        checksums = {file: hashlib.sha256(data).hexdigest() for file, data in kept.items()}
        chosen = dataclasses.replace(download.DATA_SETS[name], source=source, checksums=checksums)
        monkeypatch.setitem(download.DATA_SETS, name, chosen)
        return public

    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield start
        server.shutdown()


def test_mix16_is_downloaded_once(run, serve):
    names = ("a.task.train", "a.task.test", "b.task.train", "b.task.test")
    kept = dict.fromkeys(names, b"1\tit is great\n0\tit is awful\n" * 150)
    public = serve("mix16", kept)
    for name, content in kept.items():
        (public / name).write_bytes(content)
    assert "100.00" in run("bench", "mix16", "--method", "nb-t").stdout
    (public / "a.task.test").unlink()
    assert load_domains("mix16")["a"].development_rows == 200


def test_aspects19_is_converted_and_a_wrong_or_missing_file_is_refused(serve, tmp_path):
    table = b"label\taspect\ttext\nnegative\tlid\tThe lid broke.\nneutral\tbox\tA box.\n"
    source = serve("aspects19", {"ipod.dev.tsv": table}) / "Bing9Domains/asc/ipod/dev.json"
    with pytest.raises(L2PGError, match="Cannot download"):
        download.fetch("aspects19")
    source.parent.mkdir(parents=True)
    for wrong in ("tampered", "[]", '{"1": {}}', "{}"):
        source.write_text(wrong)
        with pytest.raises(L2PGError, match="does not match its checksum"):
            download.fetch("aspects19")
    assert not (tmp_path / "cache/aspects19").exists()
    rows = {
        "9": {"polarity": "-", "term": "lid", "sentence": " The lid  broke. "},
        "10": {"polarity": "neutral", "term": "box", "sentence": "A box."},
    }
    source.write_text(json.dumps(rows))
    assert (download.fetch("aspects19") / "ipod.dev.tsv").read_bytes() == table


@pytest.mark.parametrize("name", download.DATA_SETS)
def test_the_checksums_are_those_of_the_data(name, shared_data):
    chosen, paths = download.DATA_SETS[name], list((shared_data / name).iterdir())
    assert {p.name: hashlib.sha256(p.read_bytes()).hexdigest() for p in paths} == chosen.checksums
    assert len({chosen.place(path.name) for path in paths}) == len(paths)
