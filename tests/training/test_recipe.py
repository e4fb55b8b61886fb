"""The bundled encoder's recipe, on tiny models."""

import json

import numpy as np
import pytest
from safetensors.numpy import load_file
from support import reviews, stars

from l2pg.encoders import BUNDLED, bundled, bundled_cnn, load_encoder
from l2pg.models.cnn import CNN
from l2pg.models.topics import embed

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

from training import networks  # noqa: E402
from training.__main__ import main  # noqa: E402
from training.recipe import Pretrained, Recipe  # noqa: E402


def save_teacher(folder, tokenizer):
    sizes = {"d_model": 16, "d_kv": 8, "d_ff": 32, "num_layers": 2, "num_heads": 2}
    config = transformers.T5Config(vocab_size=64, feed_forward_proj="gated-gelu", **sizes)
    transformers.T5EncoderModel(config).save_pretrained(folder)
    tokenizer.save(str(folder / "tokenizer.json"))
    return Pretrained(str(folder), 31)


def save_corpus(folder):
    texts, labels = reviews("hotel", 12, neutral=True)
    sources = {
        "starter": [
            (f"{text}. it is my film", None, each) for text, each in zip(texts, labels, strict=True)
        ],
        "shop": [(text, count, None) for text, count in zip(*stars(10), strict=True)],
    }
    folder.mkdir()
    for name, rows in sources.items():
        records = (dict(zip(("text", "stars", "label"), row, strict=True)) for row in rows)
        (folder / f"{name}.jsonl").write_text("\n".join(map(json.dumps, records)))
    return str(folder)


def test_it_runs_from_a_corpus_to_weights_like_the_shipped_ones(tiny, tmp_path):
    student = Pretrained(tiny, 127)
    teacher = save_teacher(tmp_path / "teacher", student.tokenizer())
    recipe = Recipe(student, student, teacher, layers=1, teacher_layers=2, teacher_steps=2, view=8)
    corpus, work = save_corpus(tmp_path / "corpus"), tmp_path / "work"
    for step in (["cut", corpus], ["tokenize"], ["teach"], ["label"], ["distil", "0.05"]):
        main(recipe, [str(work), *step])
    made, shipped = (load_file(folder / "model.safetensors") for folder in (work, bundled.FOLDER))
    assert {name: array.dtype for name, array in made.items()} == {
        name: array.dtype
        for name, array in shipped.items()
        if "layer." not in name or "layer.0." in name
    }
    assert all(np.isfinite(array).all() for array in made.values())
    assert (made["embeddings.LayerNorm.weight"] != 1).any()


def test_the_product_computes_what_the_recipe_trained():
    """On the shipped weights. The product runs in int8, so they agree only closely."""
    weights = {
        name: torch.tensor(array)
        for name, array in load_file(bundled.FOLDER / "model.safetensors").items()
    }
    weights = {name: array * weights.get(f"{name}_scale", 1) for name, array in weights.items()}
    config = transformers.BertConfig.from_pretrained(bundled.FOLDER)
    model = transformers.BertModel(config, add_pooling_layer=False).to(networks.DEVICE).eval()
    heads, encoder = networks.Heads(384, 128).to(networks.DEVICE).eval(), load_encoder(BUNDLED)
    for module in (model, heads):
        module.load_state_dict({name: weights[name] for name in module.state_dict()})
    for text in ("Bad", "The food was great, but we waited for hours."):
        [[window]], cnn = encoder.windows([text]), CNN(bundled_cnn())
        ids = torch.tensor(np.pad(window, (0, 4))[None], device=networks.DEVICE)
        with torch.no_grad():
            vectors = networks.encode(model, ids, ids > 0)
            logits = heads.cnn(heads.view(vectors), ids > 0).cpu()
            topic = heads.topic(networks.mean(vectors, ids > 0)).cpu()
        ours = cnn.scores([cnn.read([encoder.view(encoder.run([window])[0])])])
        np.testing.assert_allclose(ours, logits, atol=0.35)
        assert torch.cosine_similarity(topic, torch.tensor(embed([text], BUNDLED))) > 0.99
