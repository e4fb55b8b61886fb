"""Killed writers, rival writers, readers in between, and files that were tampered with."""

import multiprocessing
import os
import shutil
import signal
import threading
from pathlib import Path

import pytest
from support import files, reviews

from l2pg import Store
from l2pg.errors import StoreError
from l2pg.store import disk


def names(store):
    return [domain.name for domain in store.domains()]


def write_until_killed(folder, contents, steps):
    def fatal(real):
        def step(*arguments, **options):
            nonlocal steps
            if (steps := steps - 1) < 0:
                os.kill(os.getpid(), signal.SIGKILL)
            return real(*arguments, **options)

        return step

    os.fsync, os.replace, os.unlink = map(fatal, (os.fsync, os.replace, os.unlink))
    with disk.writing(folder):
        disk.save(folder, contents)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("change", ["learn", "forget"])
def test_a_kill_at_each_write_step_leaves_the_old_store_or_the_new(store, tmp_path, change):
    changed = Store(shutil.copytree(store.path, tmp_path / "changed"))
    changed.learn("films", *reviews("film", 6)) if change == "learn" else changed.forget("kettles")
    outcomes = []
    for steps in range(100):
        victim = Store(shutil.copytree(store.path, tmp_path / f"victim{steps}"))
        arguments = (victim.path, disk.load(changed.path), steps)
        writer = multiprocessing.get_context("fork").Process(
            target=write_until_killed, args=arguments
        )
        writer.start()
        writer.join()
        outcomes.append(names(victim) == names(changed))
        expected = changed if outcomes[-1] else store
        assert victim.predict(["good"], "hotels") == expected.predict(["good"], "hotels")
        victim.tidy()  # It also shows that a dead writer's lock is free.
        assert files(victim.path) == files(expected.path)
        if writer.exitcode == 0:
            break
    assert outcomes == sorted(outcomes)
    assert outcomes.count(False) > 5 and outcomes.count(True) > 1


def test_two_learners_at_once_lose_nothing(store):
    def learn(topic):
        Store(store.path).learn(topic, *reviews(topic, 12))

    learners = [threading.Thread(target=learn, args=[topic]) for topic in ("film", "phone")]
    for step in (threading.Thread.start, threading.Thread.join):
        for learner in learners:
            step(learner)
    *_, first, second = store.domains()
    assert {first.name, second.name} == {"film", "phone"}
    assert first.name in second.borrowed_from
    assert store.predict(["great"], first.name)[0].label == "positive"


def test_a_reader_starts_again_when_a_writer_overtakes_it(store):
    seen = []

    def use(contents):
        seen.append(list(contents.domains))
        if len(seen) == 1:
            store.forget("kettles")
        [fit] = contents.domains["hotels"].fits.values()
        return dict(fit.classifier)

    assert "head" in disk.read(store.path, use)
    assert seen == [["kettles", "hotels"], ["hotels"]]


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda text: text[:-20], r"damaged: .*store\.json"),
        (lambda text: "[]", r"damaged: .*store\.json"),
        (lambda text: text.replace('"hotels"', '"motels"'), "checksum"),
        (lambda text: text.replace('"format": 3', '"format": 4'), "version 4.*Upgrade l2pg"),
        (lambda text: "[" * 100_000, r"damaged: .*store\.json"),
    ],
)
def test_a_bad_manifest_is_named_and_nothing_is_deleted(store, edit, message):
    manifest = store.path / "store.json"
    manifest.write_text(edit(manifest.read_text()))
    before = files(store.path)
    for call in (store.domains, store.tidy, lambda: store.learn("x", *reviews("film", 4))):
        with pytest.raises(StoreError, match=message):
            call()
    assert files(store.path) == before


def test_a_missing_file_is_named(store):
    shutil.rmtree(store.path / "tensors")
    with pytest.raises(StoreError, match=r"damaged: .*safetensors is missing"):
        store.predict(["good"], "hotels")


def test_a_lost_manifest_is_named_and_no_tensor_is_deleted(store, tiny):
    (store.path / "store.json").unlink()
    before = files(store.path)
    for call in (
        store.domains,
        store.tidy,
        lambda: store.learn("films", *reviews("film", 4)),
        lambda: store.forget("hotels"),
        lambda: Store.create(store.path, encoder=tiny, starter=False),
    ):
        with pytest.raises(StoreError, match=r"damaged: .*store\.json is missing"):
            call()
    assert files(store.path) == before


def test_a_killed_first_write_is_no_obstacle(store, tiny):
    (store.path / "store.json").rename(store.path / "unfinished")
    assert Store.create(store.path, encoder=tiny, starter=False).domains() == []
    assert set(files(store.path)) <= {"store.json", "lock"}


def parts_of(store, domain, kind):
    fits = disk.load(store.path).domains[domain].fits.values()
    return [getattr(fit, kind).path for fit in fits]


@pytest.mark.parametrize("damage", [Path.unlink, lambda path: path.write_bytes(b"rot")])
def test_a_damaged_domain_is_named_and_forgotten_as_a_sound_one_is(staged, tmp_path, damage):
    sound = Store(shutil.copytree(staged.path, tmp_path / "sound"))
    for kind in ("contribution", "classifier"):
        for path in parts_of(staged, "hotels", kind):
            damage(path)
    before = files(staged.path)
    with pytest.raises(StoreError, match=r"belongs to 'hotels'.*l2pg forget"):
        staged.learn("phones", *reviews("phone", 4))
    assert files(staged.path) == before
    assert staged.forget("hotels") == sound.forget("hotels") == ["films"]
    assert files(staged.path) == files(sound.path)


def test_another_domains_damage_keeps_no_client_in_the_store(staged, run):
    path = parts_of(staged, "films", "contribution")[0]
    data, gone = path.read_bytes(), parts_of(staged, "films", "classifier")
    path.write_bytes(b"rot")
    told = run("forget", "hotels", "--yes", "--store", staged.path).stderr
    assert "will do without them: films" in told
    assert "hotels" not in (staged.path / "store.json").read_text()
    assert not any(each.exists() for each in gone)
    path.write_bytes(data)
    assert staged.predict(["great lovely film"], "films")[0].label == "positive"


def test_a_store_that_may_not_be_read_is_one_message(store, run, monkeypatch):
    def denied(path):
        raise PermissionError(13, "Permission denied", path)

    monkeypatch.setattr(Path, "read_bytes", denied)  # Permissions would not stop root.
    told = run("domains", "--store", store.path, code=2).stderr
    assert told == f"Error: Cannot read the store in {store.path}: Permission denied.\n"
