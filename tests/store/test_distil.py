"""A fast first stage, trained on a domain's own answers."""

import json
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from stages import answers, doubtful, stages_of, unlabelled
from support import files, reviews, write_csv

from l2pg import Store
from l2pg.errors import StoreError
from l2pg.learning import distilling
from l2pg.learning.settings import Settings


@pytest.fixture
def distil(english, run):
    def command(texts, *more, **options):
        path = write_csv("in.csv", texts)
        return run("distil", path, "--domain", "kettles", "--store", english.path, *more, **options)

    return command


def test_a_stage_that_pays_is_kept_and_agrees_as_announced(english, distil):
    unseen = unlabelled("kettle", seed=1)
    before, others = answers(english, "kettles", unseen), answers(english, None)
    report = json.loads(distil(unlabelled("kettle"), "--json").stdout)
    assert (report["kept"], report["rows"]) == (True, len(set(unlabelled("kettle"))))
    assert stages_of(english)["kettles"] == ("distilled", "default")
    after = answers(english, "kettles", unseen)
    assert (after["high"], answers(english, None)) == (before["high"], others)
    for effort, least in {"normal": 0.99, "low": 0.95}.items():
        outlook, pairs = report["efforts"][effort], zip(before[effort], after[effort], strict=True)
        assert outlook["agreement"] >= least and outlook["speed"] > 0
        # Some fifty held-out rows made the forecast.
        agreement = np.mean([old.label == new.label for old, new in pairs])
        assert agreement == pytest.approx(outlook["agreement"], abs=0.07)
        early = np.mean([each.stage == "distilled" for each in after[effort]])
        assert early == pytest.approx(outlook["answers"], abs=0.15)


def test_neither_order_nor_repeats_nor_an_earlier_stage_changes_it(english, distil):
    texts = unlabelled("kettle")
    printed = distil(texts).stdout
    assert "Same class as before" in printed and "now has a fast first stage" in printed
    first = files(english.path / "tensors"), english.predictor("kettles").fingerprint()
    distil([*texts[::-1], "", *texts[:9]])
    assert (files(english.path / "tensors"), english.predictor("kettles").fingerprint()) == first


def test_a_stage_that_would_not_pay_changes_nothing(english, distil, monkeypatch):
    untrained = Settings(student_rows=200, student_least=1, student_epochs=0, student_rate=0)
    monkeypatch.setattr(distilling, "Settings", lambda: untrained)
    before = files(english.path)
    assert "would not pay. Nothing was changed." in distil(unlabelled("kettle")).stdout
    result = distil(doubtful(50) * 9)
    assert "It takes 200 distinct texts" in result.stderr and "Nothing was changed" in result.stdout
    assert files(english.path) == before


def test_what_cannot_be_distilled_is_refused(english, run, tmp_path):
    english.export("kettles", tmp_path / "copy")
    with pytest.raises(StoreError, match="can only predict"):
        Store(tmp_path / "copy").distil(unlabelled("kettle"), "kettles")
    refused = run("distil", "missing.csv", "--domain", "nobody", "--store", english.path, code=2)
    assert "no domain 'nobody'" in refused.stderr


def weights(store, domain):
    manifest = json.loads((store.path / "store.json").read_text())
    return (
        store.path
        / "tensors"
        / f"{manifest['domains'][domain]['distilled']['weights']}.safetensors"
    )


def test_an_addition_drops_it_and_says_so(staged, run):
    path, stage = write_csv("in.csv", *reviews("hotel", 4, seed=1)), weights(staged, "hotels")
    arguments = ["learn", path, "--domain", "hotels", "--add", "--store", staged.path]
    assert "distilled stage was dropped" in run(*arguments).stderr
    assert [stages_of(staged)[name][0] for name in ("hotels", "films")] == ["default", "distilled"]
    assert stage.exists()  # For `undo`.
    assert "distilled" not in run(*arguments).output


@pytest.mark.parametrize("command", ["forget hotels", "learn in.csv --domain hotels --replace"])
def test_it_goes_with_a_lender_and_the_user_is_told_first(staged, run, command):
    write_csv("in.csv", *reviews("hotel", 4))
    arguments, stage = [*command.split(), "--store", staged.path], weights(staged, "films")
    assert "until they are distilled again: films." in run(*arguments, code=2).stderr
    run(*arguments, "--yes")
    assert stages_of(staged)["films"] == ("default", "accurate", "multilingual")
    assert not stage.exists()


def test_it_teaches_no_other_domain(english, tmp_path):
    twin = Store(shutil.copytree(english.path, tmp_path / "twin"))
    assert english.distil(unlabelled("kettle"), "kettles").kept
    for store in (english, twin):
        store.learn("films", *reviews("film", 6))
    assert answers(english, "films") == answers(twin, "films")


@given(
    st.lists(st.tuples(st.floats(0.34, 0.999), st.booleans()), min_size=1, max_size=40),
    st.floats(0.5, 1),
)
def test_the_threshold_is_the_lowest_that_keeps_the_agreement(rows, agreement):
    confidence, agrees = map(np.array, zip(*rows, strict=True))
    sure = distilling.threshold(confidence, agrees, agreement)
    allowed = (1 - agreement) * len(rows)
    assert (~agrees & (confidence >= sure)).sum() <= allowed
    assert sure == 0 or (~agrees & (confidence >= np.nextafter(sure, 0))).sum() > allowed
