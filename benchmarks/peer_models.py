"""Each peer as its own documentation recommends it. `peers.py` runs them, one process a call.

python benchmarks/peer_models.py PEER learn|predict FILE.json MODEL_FOLDER
"""

import json
import re
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Predict = Callable[[list[str]], list[str]]
ENCODER = "intfloat/e5-small-v2"


class L2PG:
    """The folder holds a store already. Learning is timed through the `l2pg learn` command."""

    def load(self, folder: Path) -> Predict:
        from l2pg import Store

        store = Store(folder)
        predictor = store.predictor("new" if store.domains()[-1].name == "new" else None)
        return lambda texts: [str(each.label) for each in predictor.predict(texts)]


class SetFit:
    """Our default encoder, whole, with SetFit's default training.

    Its pairs grow with the square of the labels, so past 30 labels it gets 100 steps.
    """

    def learn(self, texts: list[str], labels: list[str], folder: Path) -> None:
        from datasets import Dataset
        from setfit import SetFitModel, Trainer, TrainingArguments

        model = SetFitModel.from_pretrained(ENCODER, device="cpu")
        rows = Dataset.from_dict({"text": self._prompts(texts), "label": labels})
        arguments = TrainingArguments(
            output_dir=str(folder / "log"),
            save_strategy="no",
            report_to="none",
            max_steps=100 if len(texts) > 30 else -1,
        )
        Trainer(model=model, args=arguments, train_dataset=rows).train()
        model.save_pretrained(folder)

    def load(self, folder: Path) -> Predict:
        from setfit import SetFitModel

        model = SetFitModel.from_pretrained(str(folder), device="cpu")

        def predict(texts: list[str]) -> list[str]:
            long = sum(map(len, texts)) > 300 * len(texts)  # Those run faster in small batches.
            return list(model.predict(self._prompts(texts), batch_size=8 if long else 32))

        return predict

    def _prompts(self, texts: list[str]) -> list[str]:
        return [f"query: {text}" for text in texts]


@dataclass(frozen=True)
class FastText:
    """The settings are the best of `peer_tuning.py`."""

    epochs: int = 50
    rate: float = 1.0
    longest_gram: int = 2
    longest_subword: int = 5

    def learn(self, texts: list[str], labels: list[str], folder: Path) -> None:
        import fasttext

        lines = (f"__label__{y} {self._words(x)}\n" for x, y in zip(texts, labels, strict=True))
        (folder / "train.txt").write_text("".join(lines), encoding="utf-8")
        model = fasttext.train_supervised(
            str(folder / "train.txt"),
            epoch=self.epochs,
            lr=self.rate,
            wordNgrams=self.longest_gram,
            minn=min(3, self.longest_subword),
            maxn=self.longest_subword,
            bucket=200_000,
            dim=50,
            thread=1,
            verbose=0,
        )
        model.save_model(str(folder / "m"))

    def load(self, folder: Path) -> Predict:
        import fasttext

        model = fasttext.load_model(str(folder / "m"))
        return lambda texts: [
            found[0].removeprefix("__label__")
            for found in model.predict(list(map(self._words, texts)))[0]
        ]

    def _words(self, text: str) -> str:
        return " ".join(re.findall(r"\w+|\S", text.lower()))


@dataclass(frozen=True)
class Tfidf:
    """Logistic regression over n-grams. The settings are the best of `peer_tuning.py`."""

    c: float = 3
    balanced: bool = False
    longest_gram: int = 1
    characters: bool = True

    def learn(self, texts: list[str], labels: list[str], folder: Path) -> None:
        import joblib
        from sklearn.feature_extraction.text import TfidfVectorizer
        from sklearn.linear_model import LogisticRegression
        from sklearn.pipeline import make_pipeline, make_union

        grams = [TfidfVectorizer(ngram_range=(1, self.longest_gram), sublinear_tf=True)]
        if self.characters:
            grams.append(TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True))
        weights = "balanced" if self.balanced else None
        head = LogisticRegression(C=self.c, class_weight=weights, max_iter=1000)
        joblib.dump(make_pipeline(make_union(*grams), head).fit(texts, labels), folder / "m")

    def load(self, folder: Path) -> Predict:
        import joblib

        model = joblib.load(folder / "m")
        return lambda texts: list(model.predict(texts))


class Pipeline:
    """Transformers' default sentiment model. It takes no labels, and has no neutral class."""

    def load(self, _: Path) -> Predict:
        from transformers import pipeline

        name = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
        model = pipeline("text-classification", name, device="cpu")
        return lambda texts: [found["label"].lower() for found in model(texts, truncation=True)]


PEERS: dict[str, Any] = {
    "l2pg": L2PG(),
    "l2pg, new store": L2PG(),
    "SetFit": SetFit(),
    "fastText": FastText(),
    "TF-IDF": Tfidf(),
    "Transformers pipeline": Pipeline(),
}

if __name__ == "__main__":
    peer, action, path, folder = (
        PEERS[sys.argv[1]],
        sys.argv[2],
        Path(sys.argv[3]),
        Path(sys.argv[4]),
    )
    rows = json.loads(path.read_text())
    if action == "learn":
        peer.learn(rows["texts"], rows["labels"], folder)
    else:
        predict, answers = peer.load(folder), {}
        predict(["It works well."])
        if "reviews" in rows:  # This run is timed, so let lazily loaded parts load first.
            predict(rows["sentences"][:100])
        for name, texts in rows.items():
            start = time.perf_counter()
            answers[name] = {"labels": predict(texts), "seconds": time.perf_counter() - start}
        path.with_suffix(".out").write_text(json.dumps(answers))
