"""The ten promises of the default method, one test each, on stores with every kind of stage."""

import csv
import json
import os
import random
import shutil
import socket
import sys
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
from stages import PROBES, answers, foreign_reviews, mixed_reviews, noisy, stages_of, unlabelled
from starlette.testclient import TestClient
from support import TOPICS, features_of, files, opposed, results, reviews, stars, topics, write_csv

from l2pg import Store
from l2pg.encoders import BUNDLED, _load, load_encoder
from l2pg.errors import InputError, StoreError
from l2pg.integrations.sklearn import L2PGClassifier, UnreadRowsWarning
from l2pg.learning.distilling import token_ids
from l2pg.models.cascade import EFFORTS
from l2pg.server import create_app


def over_http(store, **request):
    with TestClient(create_app(store), base_url="http://localhost") as client:
        return client.post("/predict", json=request).text


_watchers = []


def _audit(event, arguments):
    if _watchers and event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR):
        _watchers[-1].extend(
            [] if isinstance(arguments[0], int) else [Path(arguments[0]).absolute()]
        )


sys.addaudithook(_audit)


@contextmanager
def watching_writes(opened):
    """Note each file that is opened for writing, so also one that is deleted again."""
    _watchers.append(opened)
    try:
        yield
    finally:
        _watchers.pop()
        opened[:] = [path for path in opened if "__pycache__" not in path.parts]


def test_1_no_text(staged, run, cache, tmp_path, monkeypatch, caplog):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    os.utime(scratch, (0, 0))  # A file that came and went would still change this time.
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    monkeypatch.setenv("L2PG_STORE", str(staged.path))
    caplog.set_level(0)
    secret = "xylophone4711"
    texts, labels = mixed_reviews("phone", 16)
    texts = [f"{text} {secret}" for text in texts]
    write_csv("client.csv", texts, labels)
    write_csv("more.csv", [f"{text} {secret}" for text in unlabelled("phone")])
    write_csv("own.csv", [f"{text} {secret}" for text in topics(TOPICS[:3], 12)[0]], TOPICS[:3] * 4)
    Store.starter().predict(["Das ist leider kaputt.", "Good."])  # It sets up models in the cache.
    load_encoder(BUNDLED).run(np.array([[101, 102]]))
    before, opened = files(cache), []
    commands = [
        "learn client.csv",
        "learn client.csv --add",
        "learn client.csv --replace --yes",
        "distil more.csv --any-language",
        "evaluate client.csv",
    ]
    with watching_writes(opened):
        printed = "".join(run(*each.split(), "--domain", "phones").output for each in commands)
        printed += run("learn", "own.csv", "--domain", "desk", "--own-labels").output
        printed += run(
            "learn", "client.csv", "--domain", "parts", "--aspect-column", "text", "--text", "text"
        ).output
        printed += run("export", "phones", "copy").output
    homes = staged.path, tmp_path / "copy"
    assert opened and [path for path in opened if not any(map(path.is_relative_to, homes))] == []
    assert scratch.stat().st_mtime == 0
    assert stages_of(Store("copy"))["phones"][0] == "distilled"
    assert secret not in printed + caplog.text
    assert (files(cache), files(scratch)) == (before, {})

    planted = [secret.encode(), secret.encode("utf-16-le"), b"awful"]
    for encoder in staged.encoders:
        vector, [ids] = features_of(texts[0], encoder)[2], token_ids(encoder, texts[:1])
        forms = [vector, vector.astype(np.float32), ids.astype(np.int32), ids.astype(np.int64)]
        planted += [each.tobytes() for each in forms]
    for name, data in [*files(staged.path).items(), *files("copy").items()]:
        assert not any(piece in data for piece in planted), name
        if name.endswith(".safetensors"):  # Fixed shapes leave no room for rows or a word list.
            shapes = {array.shape for array in safetensors.numpy.load(data).values()}
            assert shapes <= {(12, 100, 32), (300,), (3, 300), (3,), (3, 32), (3, 3), (2,)}


def test_2_no_forgetting(staged):
    before = [answers(staged, domain) for domain in ("starter", "hotels")]
    staged.learn("phones", *mixed_reviews("phone", 12))
    assert staged.distil(unlabelled("phone"), "phones").kept
    staged.learn("films", *reviews("film", 6, seed=1), add=True)
    staged.forget("films")
    assert [answers(staged, domain) for domain in ("starter", "hotels")] == before


def seeded_life(store, twin, leaver, seed):
    rng = random.Random(seed)
    for step, name in enumerate(["kettle", leaver, "hotel", *rng.choices(TOPICS[:4], k=4)]):
        size, neutral, action = rng.choice([6, 24]), rng.random() < 0.5, rng.random()
        if name == leaver and twin:
            size, neutral = size + 7, not neutral
        rows = reviews(name, size, neutral, seed=step + 100 * twin * (name == leaver))
        if name not in stages_of(store):
            store.learn(name, *rows, private=name != leaver and action < 0.3, trust_labels=True)
        elif action < 0.25 and name not in (leaver, "hotel"):
            store.forget(name)
        else:
            store.learn(name, *rows, add=action < 0.6, replace=action >= 0.6, trust_labels=True)


def varied_life(store, twin, leaver, seed):
    """Every kind of domain, with additions, refreshes, undoing and renaming in a seeded order."""
    rng, kinds = random.Random(seed), {"kettle": "labels", "book": "aspects", "hotel": "sentiment"}
    kinds[leaver] = list(kinds.values())[seed % 3]
    names = {name: name for name in kinds}

    def learn(name, step, **options):
        size = 12 + 10 * twin * (name == leaver)
        draw = step + 100 * twin * (name == leaver)
        if kinds[name] == "aspects":
            *rows, options["terms"] = opposed(size + 10, draw)
        else:
            rows = (
                stars(size, draw)
                if kinds[name] == "labels"
                else reviews(name, size + 10, seed=draw)
            )
        store.learn(
            names[name], *rows, own_labels=kinds[name] == "labels", trust_labels=True, **options
        )

    for step, name in enumerate(rng.sample(list(kinds), 4)):
        learn(name, step)
    actions = ["add", "add", "add", "refresh", "refresh", "undo", "undo", "rename", "replace"]
    for step, action in enumerate(rng.sample(actions, len(actions)), start=4):
        name = rng.choice(list(kinds))
        if action == "rename" and name in ("kettle", "book"):
            store.rename(name, names[name].title())
            names[name] = name.title()
        elif action in ("add", "replace"):
            learn(name, step, **{action: True})
        elif action != "rename":
            with suppress(InputError):  # There may be nothing to undo.
                getattr(store, action)(names[name])
    for name in names.values():
        store.refresh(name)


def staged_life(store, twin, leaver, seed):
    """The borrowers are calibrated, scored through a cascade, and distilled."""
    store.upgrade("accurate")
    store.learn(leaver, *(mixed_reviews(leaver, 16) if twin else noisy(90, 1)), trust_labels=True)
    store.learn("hotel", *noisy(110, seed), trust_labels=True)
    store.upgrade("multilingual")
    store.learn("kettle", *mixed_reviews("kettle", 12), trust_labels=True)
    assert store.distil(unlabelled("kettle"), "kettle").kept


@pytest.mark.parametrize(
    ("life", "leaver", "seed"),
    [
        (seeded_life, "film", 0),
        (seeded_life, "film", 1),
        (seeded_life, "starter", 3),
        (staged_life, "film", 0),
        *((varied_life, "film", seed) for seed in range(3)),
    ],
)
def test_3_exact_removal(presets, tmp_path, life, leaver, seed):
    """Both stores take one sequence of steps. Only the leaver's rows differ."""
    stores = [Store.create(tmp_path / name) for name in ("one", "other")]
    for twin, store in enumerate(stores):
        life(store, twin, leaver, seed)
    assert answers(stores[0], leaver) != answers(stores[1], leaver)
    assert stores[0].borrowers(leaver)
    for store in stores:
        store.forget(leaver)
    assert files(stores[0].path) == files(stores[1].path)
    assert "hotel" in stages_of(stores[0])
    assert leaver.encode() not in files(stores[0].path)["store.json"]


def test_4_private_domains(staged, tmp_path):
    said = []
    for twin in (0, 1):
        store = Store(shutil.copytree(staged.path, tmp_path / f"{twin}"))
        report = store.learn("secret", *mixed_reviews("film", 12, seed=twin), private=True)
        assert report.domain.borrowed_from == ("films", "hotels", "starter")
        store.learn("secret", *reviews("film", 6, seed=twin + 2), add=True)
        store.learn("secret", *reviews("film", 12, bool(twin), seed=twin + 4), replace=True)
        store.learn("phones", *mixed_reviews("phone", 12))
        said.append([answers(store, "phones")])
        store.forget("hotels")
        said[-1] += [answers(store, name) for name in (None, "films", "phones", "secret")]
        assert store.borrowers("secret") == []
    assert said[0][:-1] == said[1][:-1]
    assert said[0][-1] != said[1][-1]


@pytest.mark.parametrize("effort", EFFORTS)
def test_5_same_input_same_answer(staged, run, tmp_path, effort):
    """test_dask_cluster.py adds a cluster."""
    texts, options = [*PROBES, "good " * 300], {"explain": True, "effort": effort}
    predictor = staged.predictor("films")
    expected = [predictor.predict([text], threads=1, **options)[0] for text in texts]
    assert predictor.predict(texts[::-1], threads=3, **options) == expected[::-1]
    _load.cache_clear()
    assert Store(staged.path).predict(texts, "films", **options) == expected
    staged.export("films", tmp_path / "copy")
    assert Store(tmp_path / "copy").predict(texts, **options) == expected
    flags = ["--domain", "films", "--effort", effort, "--store", staged.path, "--json"]
    for printed in (
        run("predict", write_csv("new.csv", texts), *flags).stdout,
        over_http(staged, texts=texts, domain="films", effort=effort),
    ):
        assert results(printed, "p_neutral") == [each.probabilities["neutral"] for each in expected]


CHANGES = {
    "learn": lambda store: store.learn("films", *reviews("film", 6)),
    "forget": lambda store: store.forget("starter"),
    "distil": lambda store: store.distil(unlabelled("kettle"), "kettles"),
    "own labels": lambda store: store.learn("stars", *stars(10), own_labels=True),
    "upgrade": lambda store: store.upgrade("multilingual"),
}


@pytest.mark.parametrize("change", CHANGES)
def test_6_all_or_nothing(english, staged, monkeypatch, change):
    """The disk fills at each write in turn. test_crashes.py adds kills and second writers.

    Making `staged` has put every encoder in the cache, so these are the store's own writes.
    """
    before, real_fsync, left = files(english.path), os.fsync, 0

    def fsync(descriptor):
        nonlocal left
        if not os.path.isdir(descriptor) and (left := left - 1) < 0:  # noqa: PTH112
            raise OSError(28, "No space left on device")
        real_fsync(descriptor)

    monkeypatch.setattr(os, "fsync", fsync)
    for room in range(10):
        left = room
        try:
            CHANGES[change](english)
            break
        except StoreError as error:
            assert "No space left" in str(error)
            assert files(english.path) == before
    assert 2 <= room < 9
    assert files(english.path) != before


def test_7_nothing_leaves_the_machine(staged, monkeypatch, tmp_path):
    """test_download.py shows that a download sends no telemetry."""
    attempts = []
    for name in ("connect", "connect_ex", "sendto"):
        monkeypatch.setattr(socket.socket, name, lambda *call: attempts.append(call))
    monkeypatch.setattr(socket, "getaddrinfo", lambda *call, **_: attempts.append(call))
    _load.cache_clear()
    staged.learn("phones", *mixed_reviews("phone", 12))
    staged.distil(unlabelled("phone"), "phones")
    answers(staged, "phones")
    staged.export("phones", tmp_path / "out")
    staged.forget("phones")
    assert attempts == []


def test_8_safe_files(staged):
    found = files(staged.path)
    manifest = json.loads(found.pop("store.json"))
    assert manifest["format"] == 3
    assert all(track["encoder"]["revision"].startswith("sha256:") for track in manifest["tracks"])
    assert found.pop("lock", b"") == b""
    assert all(map(safetensors.numpy.load, found.values()))
    films = manifest["domains"]["films"]
    for checksum in [
        films["distilled"]["weights"],
        *(f["classifier"] for f in films["fits"].values()),
    ]:
        path = staged.path / "tensors" / f"{checksum}.safetensors"
        data = path.read_bytes()
        path.write_bytes(data[:-1] + bytes([data[-1] ^ 1]))
        with pytest.raises(StoreError, match=f"damaged: .*{path.name} does not match its checksum"):
            staged.predict(PROBES, "films")
        path.write_bytes(data)


@pytest.mark.parametrize("foreign", [1, 9])
def test_9_no_silent_guess(english, run, monkeypatch, foreign):
    """Each row is judged on its own, whether few or most of its neighbours can be read."""
    monkeypatch.setenv("L2PG_STORE", str(english.path))
    (unread, unread_labels), (read, labels) = foreign_reviews("film", foreign), reviews("film", 6)
    texts, notes = unread + read, ["not English"] * foreign + [None] * 6
    told = f"as not English: {foreign}. To read them, add a stage"
    report = english.distil(unlabelled("kettle") + unread, "kettles")
    assert report.kept and told in report.notices[0]

    for effort, found in answers(english, "kettles", texts).items():
        assert [each.note for each in found] == notes
        assert not any(each.label or each.probabilities or each.phrases for each in found[:foreign])
        assert found[foreign:] == answers(english, "kettles", read)[effort]
    Path("parts").mkdir()
    path = write_csv("parts/mixed.csv", texts, unread_labels + labels)
    command, served = run("predict", path, "--json"), over_http(english, texts=texts)
    for printed in (command.stdout, served):
        assert results(printed, "note") == notes
        assert [not each for each in results(printed, "prediction")] == list(map(bool, notes))
    assert told in command.stderr and told in served
    assert told in run("predict", "parts", "-o", "scored").stderr

    for arguments in (["evaluate", path], ["learn", path, "--domain", "films"]):
        result = run(*arguments, "--json")
        assert json.loads(result.stdout).items() >= {"rows": 6, "unread": foreign}.items()
        assert told in result.stderr
    sheet = run("suggest", write_csv("unlabelled.csv", texts), "--json")
    assert (results(sheet.stdout, "text"), told in sheet.stderr) == (read, True)
    with pytest.warns(UnreadRowsWarning, match=told):
        L2PGClassifier(english.path).fit(read, labels).predict(texts)


def test_10_the_users_files_are_safe(staged, run, monkeypatch):
    """test_destinations.py and test_predict_parts.py try every kind of output."""
    monkeypatch.setenv("L2PG_STORE", str(staged.path))
    for month in ("jan", "feb"):
        Path(month).mkdir()
        write_csv(f"{month}/{month}.csv", *reviews(month, 6))
    Path("jan/jan.csv").chmod(0o600)
    run("predict", "jan", "-o", "scored")
    run("suggest", "jan/jan.csv", "-o", "sheet.csv")
    with Path("sheet.csv").open("a", newline="") as sheet:
        csv.writer(sheet).writerow(["so good", "positive"])
    run("export", "films", "clients/films")
    run("learn", "jan/jan.csv", "--domain", "january", "--store", "new")
    before = files(".")
    for command in (
        "predict feb -o scored",
        "suggest jan/jan.csv -o sheet.csv",
        "predict jan/jan.csv -o jan/jan.csv",
        "predict jan/jan.csv -o new/store.json",
        "export hotels clients/films",
        "export hotels jan",
        "init --store new",
        "learn jan/jan.csv --domain films",
        "learn jan/jan.csv --domain films --store jan",
        "forget films",
    ):
        run(*command.split(), code=2)
        assert files(".") == before, command

    if os.name == "posix":
        for path in (staged.path, *staged.path.rglob("*")):
            path.chmod(0o755)  # As a careless copy leaves them.
        staged.forget("hotels")
        tops = [staged.path, *map(Path, ["new", "clients", "sheet.csv", "scored/jan.csv"])]
        paths = [path for top in tops for path in (top, *top.rglob("*"))]
        assert [path for path in paths if path.stat().st_mode & 0o077] == []
