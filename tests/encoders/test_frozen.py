import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers
from support import save_tiny_model

from l2pg.encoders import check_device, export, load_encoder, resolve
from l2pg.encoders.cache import exported
from l2pg.encoders.cuda import TorchRuntime
from l2pg.encoders.download import model_folder
from l2pg.encoders.frozen import FrozenEncoder
from l2pg.errors import EncoderError, InputError


@pytest.fixture
def folder(tiny, tmp_path, monkeypatch):
    """A copy of the tiny model that may be spoiled, and an empty cache."""
    monkeypatch.setenv("L2PG_CACHE", str(tmp_path / "cache"))
    return Path(shutil.copytree(tiny, tmp_path / "model"))


@pytest.mark.parametrize("family", ["bert", "roberta", "xlm-roberta", "distilbert", "t5"])
def test_each_family_agrees_with_pytorch_on_a_long_text(tmp_path, family):
    spec = resolve(str(save_tiny_model(tmp_path, family)))
    encoder, text = FrozenEncoder(spec), "the kettle is great " * 31
    actual = encoder.encode(text).astype(float)
    encoder._run = TorchRuntime(spec, "cpu")  # The runtime that a GPU uses.
    cosines = torch.cosine_similarity(torch.tensor(actual), torch.tensor(encoder.encode(text)))
    assert cosines.min() > 0.98


def test_t5_vectors_keep_the_scale_that_stores_were_trained_on(tmp_path):
    folder, ids = save_tiny_model(tmp_path, "t5"), [5, 6, 7]
    plain = transformers.T5EncoderModel.from_pretrained(folder)(torch.tensor([ids]))[0][0]
    vectors = TorchRuntime(resolve(str(folder)), "cpu")(ids)
    np.testing.assert_allclose(vectors, 4 * plain.detach(), atol=1e-4)


def test_a_long_text_is_read_whole(tiny):
    encoder, text = load_encoder(resolve(tiny)), " ".join(["good", "awful", "film"] * 70)
    spans = encoder.spans(text)
    assert " ".join(text[start:end] for start, end in filter(None, spans)) == text
    assert len(encoder.encode(text)) == len(spans) == 210 + 2 * 4  # Four windows.


def test_emoji_are_read_by_name(tiny):
    encoder = load_encoder(resolve(tiny))
    np.testing.assert_array_equal(encoder.encode("so 👍"), encoder.encode("so thumbs up sign"))
    assert encoder.spans("so 👍")[2:5] == [(3, 4)] * 3


def test_an_export_that_disagrees_is_never_cached(folder, tmp_path, monkeypatch):
    monkeypatch.setattr(export, "MIN_COSINE", 1.1)
    with pytest.raises(EncoderError, match="disagrees"):
        exported(resolve(str(folder)))
    assert [path for path in (tmp_path / "cache").iterdir() if path.is_dir()] == []


def test_remote_code_is_never_run(folder):
    (folder / "custom.py").write_text(f"open({str(folder / 'ran')!r}, 'w')\n")
    config = {"model_type": "custom", "auto_map": {"AutoConfig": "custom.Config"}}
    (folder / "config.json").write_text(json.dumps(config))
    with pytest.raises(EncoderError, match="Cannot use"):
        exported(resolve(str(folder)))
    assert not (folder / "ran").exists()


def test_a_changed_folder_is_noticed(folder):
    spec = resolve(str(folder))
    (folder / "config.json").write_text("{}")
    with pytest.raises(EncoderError, match="not the one"):
        model_folder(spec)


@pytest.mark.parametrize(
    ("languages", "english"), [("en", True), ("[en]", True), ("[en, de]", False)]
)
def test_a_model_card_says_whether_it_reads_only_english(folder, languages, english):
    assert not resolve(str(folder)).english_only
    (folder / "README.md").write_text(f"---\nlanguage: {languages}\n---\n")
    assert resolve(str(folder)).english_only == english


def test_a_missing_device_is_named(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(EncoderError, match="no GPU"):
        check_device("cuda")
    with pytest.raises(InputError, match="cpu or cuda"):
        check_device("tpu")
