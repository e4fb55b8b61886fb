"""Stores and exports that release 0.2 made, beside what it said of every version of every domain.

Never make these fixtures again: users hold stores like them. `version2/make.py` shows their origin.
"""

import dataclasses
import json
import zipfile
from pathlib import Path

import pytest
from support import TOPICS, files, opposed, reviews, stars, topics

from l2pg import Store
from l2pg.store import disk
from l2pg.store.migration import migrate

ARCHIVE = Path(__file__).parent / "version2" / "stores.zip"
EXPORTS = [f"{name}-export" for name in ("kettles", "stars", "desk", "parts", "films")]


@pytest.fixture
def released(tmp_path, monkeypatch):
    """Unpack a store by name, with what the release said. Its encoders' paths are relative."""
    monkeypatch.chdir(tmp_path)

    def unpack(name):
        with zipfile.ZipFile(ARCHIVE) as archive:
            wanted = [each for each in archive.namelist() if each.startswith((f"{name}/", "e-"))]
            archive.extractall(members=wanted)
            return Store(name), json.loads(archive.read(f"{name}.json"))

    return unpack


def version(store):
    return json.loads((store.path / "store.json").read_text())["format"]


def assert_as_released(store, name, said):
    """Another processor rounds the last bits in its own way."""
    for effort, answers in said["answers"].items():
        found = store.predict(domain=name or None, effort=effort, **said["asked"])
        for each, (probabilities, stage, rating, note) in zip(found, answers, strict=True):
            assert each.probabilities == pytest.approx(probabilities, abs=5e-3)
            assert (each.stage, each.note) == (stage, note)
            assert each.rating == pytest.approx(rating, abs=0.02)
    if name:
        info = json.loads(json.dumps(dataclasses.asdict(store.domain(name))))
        assert {key: info[key] for key in said["info"]} == said["info"]
        mapping = store.label_mapping(name)
        assert (mapping and mapping.to_json()) == said["mapping"]


@pytest.mark.parametrize("name", ["kinds", "staged", "real", *EXPORTS])
def test_every_domain_opens_whole_and_reading_changes_no_byte(released, name):
    store, said = released(name)
    before = files(store.path)
    assert [each.name for each in store.domains()] == list(filter(None, said))
    for domain, versions in said.items():
        assert_as_released(store, domain, versions[0])
    assert (files(store.path), version(store)) == (before, 2)


@pytest.mark.parametrize("name", ["kinds", "staged"])
def test_migration_keeps_every_tensor_file_and_every_earlier_version(released, name):
    store, said = released(name)
    tensors = files(store.path / "tensors")
    with disk.writing(store.path):
        disk.save(store.path, disk.load(store.path))
    assert (version(store), files(store.path / "tensors")) == (3, tensors)
    assert any(versions[1:] for versions in said.values())
    for domain, (latest, *earlier) in said.items():
        assert_as_released(store, domain, latest)
        for each in earlier:
            store.undo(domain)
            assert_as_released(store, domain, each)


def test_learning_goes_on_in_every_kind(released):
    store, said = released("kinds")
    texts, labels, terms = opposed(10, 3)
    store.learn("parts", texts, labels, terms=terms, add=True, trust_labels=True)
    store.learn("stars", *stars(10, 3), add=True, trust_labels=True)
    store.learn("desk", *topics(TOPICS, 10, 3), add=True, trust_labels=True)
    assert store.domain("stars").tones == dict.fromkeys("12", "negative") | dict.fromkeys(
        "45", "positive"
    )
    assert store.domain("desk").lessons[0] == "" and not store.domain("desk").tones
    assert set(store.forget("gone")) >= {"rebuilt", "stars", "desk", "parts"}
    assert store.evaluate(*stars(40, 4), "stars").mean_absolute_error < 1
    assert_as_released(store, "starter", said["starter"][0])


def test_after_an_upgrade_later_domains_use_the_bundled_encoder(released, run):
    store, said = released("staged")
    told = run("upgrade", "--encoder", "default", "--store", store.path, "--yes").stderr
    assert "cannot lend" in told
    for domain in filter(None, said):
        assert_as_released(store, domain, said[domain][0])
    new = store.learn("hotels", *reviews("hotel", 12), trust_labels=True).domain
    assert (new.stages[0], new.borrowed_from) == ("bundled", ("starter",))
    assert "default" not in new.stages
    for domain in ("hotels", None):
        [found] = store.predict(["The room was spotless."], domain, effort="low")
        assert (found.label, found.stage) == ("positive", "bundled")
    assert store.newer_lenders("rebuilt") == ["films"]
    assert store.learn("films", *reviews("film", 6, seed=7), add=True).domain.stages[0] == "default"
    assert store.forget("rebuilt") == ["films"]


def test_the_very_classes_of_an_older_domain_get_their_tones():
    names = ["Dissatisfied", "Neutral", "Satisfied", "Very dissatisfied", "Very satisfied"]
    migrated = migrate({"format": 2, "domains": {"survey": {"label_set": names}}})
    label_set = migrated["domains"]["survey"]["label_set"]
    assert label_set["unhappy"] == ["Very dissatisfied", "Dissatisfied"]
    assert label_set["happy"] == ["Satisfied", "Very satisfied"]
