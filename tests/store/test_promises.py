"""The eight promises of the default store, one test each."""

import json
import os
import random
import socket
import tempfile

import numpy as np
import pytest
import safetensors.numpy
from support import TOPICS, features_of, files, reviews, write_csv

from l2pg import Store
from l2pg.encoders import _load
from l2pg.errors import StoreError

PROBES = reviews("book", 12, neutral=True, seed=5)[0]


def test_1_no_text(store, run, cache, tmp_path, monkeypatch, caplog):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    caplog.set_level(0)
    texts, labels = reviews("film", 40)
    secret = "xylophone4711"
    texts = [f"{text} {secret}" for text in texts]
    path = write_csv(tmp_path / "client.csv", texts, labels)
    before = files(cache)
    printed = "".join(
        run("learn", path, "--domain", "films", "--store", store.path, *options).output
        for options in ([], ["--add"], ["--replace", "--yes"])
    )
    printed += run("evaluate", path, "--domain", "films", "--store", store.path).output
    assert secret not in printed + caplog.text
    assert files(cache) == before
    assert files(scratch) == {}
    vector = features_of(texts[0], store.encoders[0])[2]
    planted = [secret.encode(), secret.encode("utf-16-le"), b"awful", vector.tobytes()]
    planted.append(vector.astype(np.float32).tobytes())
    for name, data in files(store.path).items():
        assert not any(piece in data for piece in planted), name
        if name.endswith(".safetensors"):  # Fixed shapes leave no room for anything per row.
            shapes = {array.shape for array in safetensors.numpy.load(data).values()}
            assert shapes == {(12, 100, 32), (300,), (3, 300), (3,)}


def test_2_no_forgetting(store):
    before = [store.predict(PROBES, domain) for domain in ("kettles", "hotels")]
    store.learn("films", *reviews("film", 30, neutral=True))
    store.learn("films", *reviews("film", 6, seed=1), add=True)
    assert [store.predict(PROBES, domain) for domain in ("kettles", "hotels")] == before


@pytest.mark.parametrize(("seed", "leaver"), [(0, "film"), (1, "film"), (3, "starter")])
def test_3_exact_removal(tiny, tmp_path, seed, leaver):
    """Both stores take one seeded sequence of steps. Only the leaver's rows differ."""
    stores = []
    for twin in (0, 1):
        store = Store.create(tmp_path / f"{twin}", encoder=tiny, starter=leaver == "starter")
        rng = random.Random(seed)
        for step, name in enumerate(["kettle", leaver, "hotel", *rng.choices(TOPICS[:4], k=4)]):
            size, neutral, action = rng.choice([6, 24]), rng.random() < 0.5, rng.random()
            if name == leaver and twin:
                size, neutral = size + 7, not neutral
            rows = reviews(name, size, neutral, seed=step + 100 * twin * (name == leaver))
            if name not in {domain.name for domain in store.domains()}:
                store.learn(name, *rows, private=name != leaver and action < 0.3, trust_labels=True)
            elif action < 0.25 and name not in (leaver, "hotel"):
                store.forget(name)
            else:
                store.learn(name, *rows, add=action < 0.6, replace=action >= 0.6, trust_labels=True)
        stores.append(store)
    assert files(stores[0].path) != files(stores[1].path)
    for store in stores:
        store.forget(leaver)
    assert files(stores[0].path) == files(stores[1].path)
    assert stores[0].domains()
    assert leaver.encode() not in files(stores[0].path)["store.json"]


def test_4_private_domains(tiny, tmp_path):
    answers = []
    for twin in (0, 1):
        store = Store.create(tmp_path / f"{twin}", encoder=tiny, starter=False)
        store.learn("kettles", *reviews("kettle", 12))
        report = store.learn("secret", *reviews("film", 12, seed=twin), private=True)
        assert report.domain.borrowed_from == ("kettles",)
        store.learn("secret", *reviews("film", 6, seed=twin + 2), add=True)
        store.learn("hotels", *reviews("hotel", 12))
        store.learn("secret", *reviews("film", 12, bool(twin), seed=twin + 4), replace=True)
        store.learn("phones", *reviews("phone", 12))
        store.forget("kettles")
        answers.append(
            [store.predict(PROBES, name) for name in (None, "hotels", "phones", "secret")]
        )
    assert answers[0][:3] == answers[1][:3]
    assert answers[0][3] != answers[1][3]


def test_5_same_input_same_answer(store, run, tmp_path):
    texts = [*PROBES, "good " * 300]
    predictor = store.predictor("kettles")
    expected = [predictor.predict([text], threads=1)[0] for text in texts]
    assert predictor.predict(texts[::-1], threads=3) == expected[::-1]
    _load.cache_clear()
    assert Store(store.path).predict(texts, "kettles") == expected
    path = write_csv(tmp_path / "new.csv", texts)
    printed = run("predict", path, "--domain", "kettles", "--store", store.path, "--json").stdout
    assert [row["p_neutral"] for row in json.loads(printed)["results"]] == [
        prediction.probabilities["neutral"] for prediction in expected
    ]


@pytest.mark.parametrize("change", ["learn", "forget"])
def test_6_all_or_nothing(store, monkeypatch, change):
    """The disk fills at each write in turn. test_crashes.py adds kills and second writers."""
    before, real_fsync, left = files(store.path), os.fsync, 0

    def fsync(descriptor):
        nonlocal left
        if not os.path.isdir(descriptor) and (left := left - 1) < 0:  # noqa: PTH112
            raise OSError(28, "No space left on device")
        real_fsync(descriptor)

    monkeypatch.setattr(os, "fsync", fsync)
    for room in range(10):
        left = room
        try:
            store.learn("films", *reviews("film", 6)) if change == "learn" else store.forget(
                "kettles"
            )
            break
        except StoreError as error:
            assert "No space left" in str(error)
            assert files(store.path) == before
    assert 2 <= room < 9
    assert files(store.path) != before


def test_7_nothing_leaves_the_machine(store, monkeypatch, tmp_path):
    attempts = []
    for name in ("connect", "connect_ex", "sendto"):
        monkeypatch.setattr(socket.socket, name, lambda *call: attempts.append(call))
    monkeypatch.setattr(socket, "getaddrinfo", lambda *call, **_: attempts.append(call))
    _load.cache_clear()
    store.learn("films", *reviews("film", 24))
    store.predict(PROBES, "films", explain=True)
    store.export("films", tmp_path / "out")
    store.forget("films")
    assert attempts == []


def test_8_safe_files(store):
    found = files(store.path)
    manifest = json.loads(found.pop("store.json"))
    assert manifest["format"] == 2
    assert manifest["tracks"][0]["encoder"]["revision"].startswith("sha256:")
    assert found.pop("lock", b"") == b""
    for name, data in found.items():
        assert safetensors.numpy.load(data)
        (store.path / name).write_bytes(data[:-1] + bytes([data[-1] ^ 1]))
    with pytest.raises(StoreError, match=r"damaged: .*safetensors does not match its checksum"):
        store.predict(PROBES, "hotels")
