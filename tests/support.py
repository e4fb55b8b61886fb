"""Small made-up inputs. They are generated from word lists, and describe nothing real."""

import csv
import json
import random
from pathlib import Path

from l2pg.learning.kinds import Sentiment

SHARED = Path(__file__).parents[2] / "shared" / "data"

WORDS = {
    "negative": ["awful", "broken", "terrible", "useless", "poor"],
    "neutral": ["boxed", "listed", "shipped"],
    "positive": ["great", "lovely", "perfect", "superb", "good"],
}
FILLER = ["the", "this", "is", "was", "and", "it", "really", "so", "my", "today"]
TOPICS = ["kettle", "hotel", "film", "phone", "book"]


def features_of(text, spec):
    return Sentiment().encode([text], None, spec, "cpu").features[0]


def reviews(topic, count, neutral=False, seed=0):
    """Texts and labels that any working method can tell apart. The classes take turns."""
    rng = random.Random(f"{topic} {seed}")
    classes = [name for name in WORDS if neutral or name != "neutral"]
    labels = [classes[i % len(classes)] for i in range(count)]
    texts = []
    for label in labels:
        words = [topic, *rng.choices(FILLER, k=rng.randint(1, 4)), *rng.choices(WORDS[label], k=3)]
        rng.shuffle(words)
        texts.append(" ".join(words))
    return texts, labels


def topics(names, count, seed=0):
    """Texts labelled by their topic, whatever they feel about it. The topics take turns."""
    labels = [list(names)[i % len(names)] for i in range(count)]
    feelings = reviews("this", count, neutral=True, seed=seed)[0]
    return [f"{text} {label} {label}" for text, label in zip(feelings, labels, strict=True)], labels


def stars(count, seed=0):
    """Each star past the first turns one more of four words into praise."""
    rng, labels = random.Random(seed), [i % 5 + 1 for i in range(count)]
    words = [
        rng.sample(WORDS["positive"], n - 1) + rng.sample(WORDS["negative"], 5 - n) for n in labels
    ]
    return [" ".join(["this is", *rng.sample(each, 4)]) for each in words], labels


def opposed(count, seed=0):
    """Texts, labels and terms. Each sentence praises one thing and blames another."""
    rng, rows = random.Random(seed), []
    for _ in range(count // 2):
        pairs = list(
            zip(rng.sample(TOPICS, 2), rng.sample(["negative", "positive"], 2), strict=True)
        )
        said = [
            f"the {term} was {' and '.join(rng.sample(WORDS[label], 2))}" for term, label in pairs
        ]
        rows += [(", but ".join(said), label, term) for term, label in pairs]
    return tuple(map(list, zip(*rows, strict=True)))


def write_csv(path, texts, labels=None):
    with Path(path).open("w", newline="", encoding="utf-8") as file:
        rows = zip(texts, labels, strict=True) if labels else zip(texts)
        csv.writer(file).writerows([["text", "label"] if labels else ["text"], *rows])
    return path


def files(folder):
    """Every file under a folder, by relative name."""
    paths = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def save_tiny_model(folder, family="bert", seed=0):
    """A random one-layer BERT or RoBERTa of 32 dimensions, with 64 positions."""
    import numpy as np
    from safetensors.numpy import save_file
    from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

    folder.mkdir(parents=True, exist_ok=True)
    words = ["[CLS]", "[PAD]", "[SEP]", "[UNK]", *FILLER, *TOPICS, "thumbs", "up", "sign"]
    words += [word for group in WORDS.values() for word in group]
    tokenizer = Tokenizer(models.WordLevel({word: i for i, word in enumerate(words)}, "[UNK]"))
    tokenizer.normalizer = normalizers.Lowercase()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 0))
    tokenizer.enable_truncation(8)  # As some published files do, silently.
    tokenizer.save(str(folder / "tokenizer.json"))
    config = {"model_type": family, "vocab_size": len(words), "max_position_embeddings": 64}
    config |= {"hidden_size": 32, "intermediate_size": 64}
    config |= {"num_hidden_layers": 1, "num_attention_heads": 2}
    (folder / "config.json").write_text(json.dumps(config))

    rng, layer = np.random.default_rng(seed), "encoder.layer.0"
    weights = {
        "embeddings.word_embeddings.weight": rng.normal(size=(len(words), 32)),
        "embeddings.position_embeddings.weight": rng.normal(0, 0.02, (64, 32)),
        "embeddings.token_type_embeddings.weight": rng.normal(0, 0.02, (2, 32)),
    }
    square = ["self.query", "self.key", "self.value", "output.dense"]
    shapes = {f"attention.{name}": (32, 32) for name in square}
    for name, shape in (
        shapes | {"intermediate.dense": (64, 32), "output.dense": (32, 64)}
    ).items():
        weights[f"{layer}.{name}.weight"] = rng.normal(0, 0.02, shape)
        weights[f"{layer}.{name}.bias"] = np.zeros(shape[0])
    for name in ("embeddings", f"{layer}.attention.output", f"{layer}.output"):
        weights[f"{name}.LayerNorm.weight"] = np.ones(32)
        weights[f"{name}.LayerNorm.bias"] = np.zeros(32)
    save_file({k: v.astype(np.float32) for k, v in weights.items()}, folder / "model.safetensors")
    return folder


def results(printed, key):
    """One column of what `predict --json` printed."""
    return [row[key] for row in json.loads(printed)["results"]]
