"""Each family of model, and each way of saving one, beside transformers."""

from dataclasses import replace

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file
from support import save_tiny_model

from l2pg.encoders import conversion, resolve
from l2pg.encoders.frozen import FrozenEncoder

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

BERT = {"intermediate_size": 48, "max_position_embeddings": 64, "layer_norm_eps": 0.01}
T5 = {"d_ff": 48, "d_kv": 12, "layer_norm_epsilon": 0.01, "relative_attention_max_distance": 40}
KINDS = {
    "bert": ("bert", BERT),
    "roberta": ("roberta", BERT),
    "xlm-roberta": ("xlm-roberta", BERT | {"hidden_act": "gelu_new"}),
    "distilbert": ("distilbert", {"hidden_dim": 48, "max_position_embeddings": 64}),
    "t5 relu": ("t5", T5),
    "t5 gated": ("t5", T5 | {"feed_forward_proj": "gated-gelu"}),
}
IDS = np.random.default_rng(0).integers(4, 35, (3, 62))


def save_random(folder, kind, dtype="float32", **saving):
    """Three layers under a task head, with every bias and norm away from its usual start."""
    family, settings = KINDS[kind]
    (save_tiny_model(folder) / "model.safetensors").unlink()
    sizes = {"hidden_size": 32, "num_hidden_layers": 3, "num_attention_heads": 2}
    config = transformers.AutoConfig.for_model(
        family, vocab_size=40, pad_token_id=1, **sizes, **settings
    )
    head = "AutoModelForSeq2SeqLM" if family == "t5" else "AutoModelForMaskedLM"
    model = getattr(transformers, head).from_config(config)
    torch.manual_seed(0)
    for name, weight in model.named_parameters():
        scales = "norm" in name.lower() and name.endswith("weight")
        torch.nn.init.normal_(weight, mean=float(scales), std=0.15)
    model.to(getattr(torch, dtype)).save_pretrained(folder, **saving)
    return resolve(str(folder))


def reference(spec):
    config = transformers.AutoConfig.from_pretrained(spec.model)
    config.num_hidden_layers = spec.layers or 3
    t5 = config.model_type == "t5"
    loader = transformers.T5EncoderModel if t5 else transformers.AutoModel
    model = loader.from_pretrained(spec.model, config=config, dtype=torch.float32)
    vectors = model(torch.tensor(IDS))[0].detach().numpy()
    # Stored weights assume T5's gain.
    return vectors * (4 if t5 else 1), model.get_input_embeddings().weight.detach().numpy()


@pytest.fixture
def in_float(monkeypatch, tmp_path):
    monkeypatch.setenv("L2PG_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(conversion, "MIN_COSINE", 1.1)


@pytest.mark.parametrize("kind", KINDS)
def test_int8_agrees_and_a_batch_changes_no_bit(tmp_path, kind):
    spec = save_random(tmp_path, kind)
    encoder, (expected, table) = FrozenEncoder(spec), reference(spec)
    actual = encoder.run(IDS)
    assert encoder._precision == "int8"
    assert torch.cosine_similarity(torch.tensor(actual), torch.tensor(expected), -1).mean() > 0.99
    assert actual.std() == pytest.approx(expected.std(), rel=0.02)
    np.testing.assert_array_equal(actual, [encoder.run(row[None])[0] for row in IDS])
    np.testing.assert_allclose(encoder.embeddings(), table, atol=1e-3)


@pytest.mark.parametrize("kind", KINDS)
def test_float_matches_when_cut_short(tmp_path, kind, in_float):
    spec = replace(save_random(tmp_path / "model", kind), layers=2)
    np.testing.assert_allclose(FrozenEncoder(spec).run(IDS), reference(spec)[0], atol=2e-4)


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
def test_half_precision_shards_are_read(tmp_path, dtype, in_float):
    spec = save_random(tmp_path / "model", "bert", dtype, max_shard_size="20KB")
    assert len(list((tmp_path / "model").glob("model-*.safetensors"))) > 1
    np.testing.assert_allclose(FrozenEncoder(spec).run(IDS), reference(spec)[0], atol=2e-4)


def test_old_names_for_norms_are_read(tmp_path, in_float):
    expected = reference(save_random(tmp_path / "model", "bert"))[0]
    path = tmp_path / "model" / "model.safetensors"
    renamed = {
        name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta"): value.copy()
        for name, value in load_file(path).items()
    }
    save_file(renamed, path)
    actual = FrozenEncoder(resolve(str(path.parent))).run(IDS)
    np.testing.assert_allclose(actual, expected, atol=2e-4)
