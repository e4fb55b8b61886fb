"""Small made-up inputs. They are generated from word lists, and describe nothing real."""

import csv
import random
from pathlib import Path

SHARED = Path(__file__).parents[2] / "shared" / "data"

WORDS = {
    "negative": ["awful", "broken", "terrible", "useless", "poor"],
    "neutral": ["boxed", "listed", "shipped"],
    "positive": ["great", "lovely", "perfect", "superb", "good"],
}
FILLER = ["the", "this", "is", "was", "and", "it", "really", "so", "my", "today"]
TOPICS = ["kettle", "hotel", "film", "phone", "book"]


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


def write_csv(path, texts, labels=None):
    with Path(path).open("w", newline="", encoding="utf-8") as file:
        rows = zip(texts, labels, strict=True) if labels else zip(texts)
        csv.writer(file).writerows([["text", "label"] if labels else ["text"], *rows])
    return path


def files(folder):
    """Every file under a folder, by relative name."""
    paths = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def save_tiny_model(folder, family):
    """A random one-layer encoder of 32 dimensions that reads 64 tokens at once."""
    import torch
    import transformers
    from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

    words = ["[CLS]", "[PAD]", "[SEP]", "[UNK]", *FILLER, *TOPICS, "thumbs", "up", "sign"]
    words += [word for group in WORDS.values() for word in group]
    tokenizer = Tokenizer(models.WordLevel({word: i for i, word in enumerate(words)}, "[UNK]"))
    tokenizer.normalizer = normalizers.Lowercase()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 0))
    tokenizer.enable_truncation(8)  # As some published files do, silently.
    wrapper = transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, unk_token="[UNK]")
    wrapper.save_pretrained(folder)
    sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    sizes |= {"d_ff": 64, "d_kv": 16} if family == "t5" else {"max_position_embeddings": 64}
    config = transformers.AutoConfig.for_model(
        family, vocab_size=len(words), pad_token_id=1, intermediate_size=64, **sizes
    )
    torch.manual_seed(0)
    kind = transformers.T5EncoderModel if family == "t5" else transformers.AutoModel.from_config
    model = kind(config)
    torch.nn.init.normal_(model.get_input_embeddings().weight)  # Words must outweigh positions.
    model.save_pretrained(folder)
    return folder
