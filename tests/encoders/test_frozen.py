import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from l2pg.encoders import PRESETS, cache, check_device, load_encoder, resolve
from l2pg.encoders.cache import encoder_folder
from l2pg.encoders.download import model_folder
from l2pg.encoders.frozen import FrozenEncoder
from l2pg.errors import EncoderError, InputError
from l2pg.files import cache_folder

IDS = np.array([[0, 5, 6, 2]])


@pytest.fixture
def folder(tiny, tmp_path, monkeypatch):
    """A copy of the tiny model that may be spoiled, and an empty cache."""
    monkeypatch.setenv("L2PG_CACHE", str(tmp_path / "cache"))
    return Path(shutil.copytree(tiny, tmp_path / "model"))


def start(folder, code):
    """Run code in a new process, which has loaded `encoder`."""
    opening = (
        "import os, sys, numpy; from l2pg.encoders import load_encoder, resolve\n"
        f"encoder = load_encoder(resolve({str(folder)!r})); ids = numpy.array({IDS.tolist()})\n"
    )
    return subprocess.Popen([sys.executable, "-c", opening + code], stdout=subprocess.PIPE)


def test_no_bit_depends_on_the_batch_or_the_threads(monkeypatch):
    monkeypatch.setenv("L2PG_THREADS", "1")
    alone = FrozenEncoder(PRESETS["default"])
    rng = np.random.default_rng(0)
    batches = [rng.integers(1000, 30000, size) for size in [(23, 5), (9, 17), (4, 43), (2, 131)]]
    expected = [[alone.run(row[None])[0] for row in batch] for batch in batches]
    monkeypatch.setenv("L2PG_THREADS", "3")
    with ThreadPoolExecutor(3) as pool:
        actual = list(pool.map(FrozenEncoder(PRESETS["default"]).run, batches))
    for batch, rows in zip(actual, expected, strict=True):
        assert batch.dtype == np.float32
        np.testing.assert_array_equal(batch, rows)


def test_processes_convert_at_once_and_without_pytorch(folder):
    code = "print(encoder.run(ids).sum(), {'torch', 'transformers'} & set(sys.modules))"
    processes = [start(folder, code) for _ in range(3)]
    (printed,) = {process.communicate(timeout=120)[0] for process in processes}
    assert printed.strip().endswith(b" set()")
    assert len([path for path in cache_folder().iterdir() if path.is_dir()]) == 1


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")
def test_a_forked_child_answers_and_ends(folder):
    code = """
import signal
before = encoder.run(ids)
if os.fork() == 0:
    signal.alarm(20)
    sys.exit(int((encoder.run(ids) != before).any()))
print(os.wait()[1])
"""
    assert start(folder, code).communicate(timeout=120)[0].strip() == b"0"


def test_the_weights_are_not_needed_until_they_run(folder):
    spec = resolve(str(folder))
    FrozenEncoder(spec)
    (encoder_folder(spec) / "model.bin").unlink()
    encoder = FrozenEncoder(spec)
    assert encoder.embeddings()[encoder.windows(["good"])[0][0]].shape == (3, encoder.dimensions)
    with pytest.raises(EncoderError, match="damaged"):
        encoder.run(IDS)


def test_one_changed_bit_in_any_file_is_noticed(folder):
    spec = resolve(str(folder))
    FrozenEncoder(spec)
    paths = list(encoder_folder(spec).iterdir())
    assert len(paths) == 7
    for path in paths:
        sound = path.read_bytes()
        path.write_bytes(sound[:-5] + bytes([sound[-5] ^ 1]) + sound[-4:])
        with pytest.raises(EncoderError, match=r"damaged.*Delete that folder"):
            encoder = FrozenEncoder(spec)
            encoder.embeddings()
            encoder.run(IDS)
        path.write_bytes(sound)


def test_the_cache_key_covers_the_revision_the_layers_and_the_recipe(monkeypatch):
    spec = PRESETS["default"]
    folders = {*map(encoder_folder, [spec, replace(spec, layers=4), replace(spec, revision="b")])}
    monkeypatch.setattr(cache, "RECIPE", cache.RECIPE + 1)
    assert len(folders | {encoder_folder(spec)}) == 4


def configure(**settings):
    def spoil(folder):
        path = folder / "config.json"
        path.write_text(json.dumps(json.loads(path.read_text()) | settings))

    return spoil


def write(name, text):
    return lambda folder: (folder / name).write_text(text)


def remove(name):
    return lambda folder: (folder / name).unlink()


def only_marks(folder):
    (folder / "tokenizer.json").unlink()
    (folder / "vocab.txt").write_text("[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\n")


def overflow(folder):
    path = folder / "model.safetensors"
    save_file({name: value + np.inf for name, value in load_file(path).items()}, path)


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (configure(model_type="custom", auto_map={"AutoConfig": "a.B"}), "its type is custom"),
        (configure(hidden_size=8192, num_hidden_layers=24), "too large"),
        (configure(num_hidden_layers=2), "lack encoder.layer.1"),
        (configure(num_hidden_layers=0), "config.json"),
        (configure(num_attention_heads=5), "config.json"),
        (configure(intermediate_size=65), "does not fit"),
        (configure(vocab_size=10), "more tokens than the model"),
        (configure(hidden_act="mish"), "activation is mish"),
        (configure(position_embedding_type="relative_key"), "not absolute"),
        (configure(hidden_size=None), "config.json cannot be read"),
        (write("config.json", "{}"), "lacks 'model_type'"),
        (write("config.json", "{"), "config.json cannot be read"),
        (remove("config.json"), "config.json cannot be read"),
        (remove("tokenizer.json"), "no usable tokenizer"),
        (write("tokenizer.json", "{}"), "no usable tokenizer"),
        (only_marks, "holds no words"),
        (remove("model.safetensors"), "no weights"),
        (write("model.safetensors", "cut short"), "model.safetensors cannot be read"),
        (overflow, "not numbers"),
        (write("README.md", "---\nlanguage: [en\n---\n"), "model card"),
        (write("README.md", "---\n- en\n---\n"), "model card"),
    ],
)
def test_an_unusable_model_is_refused_by_name_and_never_cached(folder, spoil, reason):
    spoil(folder)
    with pytest.raises(EncoderError, match=reason) as refusal:
        load_encoder(resolve(str(folder)))
    assert f"Cannot use '{folder}'" in str(refusal.value)
    assert not [path for path in cache_folder().glob("*") if path.is_dir()]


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


def test_a_cache_that_is_missing_or_unusable_names_the_setting(folder, monkeypatch):
    monkeypatch.setenv("L2PG_CACHE", str(folder / "config.json" / "cache"))
    with pytest.raises(EncoderError, match="Set L2PG_CACHE"):
        FrozenEncoder(resolve(str(folder)))
    monkeypatch.delenv("L2PG_CACHE")
    monkeypatch.setattr(os.path, "expanduser", lambda path: path)  # As it is without a home.
    with pytest.raises(InputError, match=r"no home folder.*L2PG_CACHE"):
        FrozenEncoder(resolve(str(folder)))


def test_a_missing_device_is_named(monkeypatch):
    monkeypatch.setattr("ctranslate2.get_cuda_device_count", lambda: 0)
    with pytest.raises(EncoderError, match="no GPU"):
        check_device("cuda")
    with pytest.raises(InputError, match="cpu or cuda"):
        check_device("tpu")
