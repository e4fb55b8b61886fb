"""Each peer of sentiment, as its own documentation recommends it, and l2pg in the same shape."""

import re
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path
from typing import Any

from benchmarks.peers.exports import ENCODER, load_int8

Predict = Callable[[list[str]], list[str]]


def prompts(texts: list[str]) -> list[str]:
    return [f"query: {text}" for text in texts]


@dataclass(frozen=True)
class L2PG:
    """The folder is a store, which may hold earlier domains."""

    domain: str | None = "client"

    def learn(self, texts: list[str], labels: list[str], folder: Path) -> None:
        from l2pg import Store

        assert self.domain
        Store(folder).learn(self.domain, texts, labels)

    def load(self, folder: Path) -> Predict:
        from l2pg import Store

        predictor = Store(folder).predictor(self.domain)
        return lambda texts: [str(each.label) for each in predictor.predict(texts)]


@dataclass(frozen=True)
class SetFit:
    """e5-small-v2 with SetFit's default training.

    Its pairs grow with the square of the labels, so past 30 labels it gets 100 steps.
    Without `tuned` it fits only its head, and is as fast to run.
    """

    tuned: bool = True

    def learn(self, texts: list[str], labels: list[str], folder: Path) -> None:
        from datasets import Dataset
        from setfit import SetFitModel, Trainer, TrainingArguments

        model = SetFitModel.from_pretrained(ENCODER, device="cpu")
        rows = Dataset.from_dict({"text": prompts(texts), "label": labels})
        arguments = TrainingArguments(
            output_dir=str(folder / "log"),
            save_strategy="no",
            report_to="none",
            max_steps=100 if len(texts) > 30 else -1,
        )
        if self.tuned:
            Trainer(model=model, args=arguments, train_dataset=rows).train()
        else:
            model.fit(prompts(texts), labels, num_epochs=1)
        model.save_pretrained(folder)

    def load(self, folder: Path) -> Predict:
        from setfit import SetFitModel

        model = SetFitModel.from_pretrained(str(folder), device="cpu")

        def predict(texts: list[str]) -> list[str]:
            long = sum(map(len, texts)) > 300 * len(texts)  # Those run faster in small batches.
            return list(model.predict(prompts(texts), batch_size=8 if long else 32))

        return predict


@dataclass(frozen=True)
class FastText:
    """The settings are the best of `sentiment.tuned`."""

    epochs: int = 50
    rate: float = 1.0
    longest_gram: int = 2
    longest_subword: int = 5

    def learn(self, texts: list[str], labels: list[str], folder: Path) -> None:
        """In a fresh process, since in a used one it can stop on a NaN."""
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            pool.submit(self._learn, texts, labels, folder).result()

    def _learn(self, texts: list[str], labels: list[str], folder: Path) -> None:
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
    """Logistic regression over n-grams. The settings are the best of `sentiment.tuned`."""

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


@dataclass(frozen=True)
class Int8:
    """Logistic regression on e5-small-v2, run by sentence-transformers in int8.

    `export` is a folder that `export_int8` filled. The library batches texts by their characters;
    `by_tokens` counts their tokens first, which leaves less padding.
    """

    export: str
    c: float = 1
    batch_size: int = 8
    by_tokens: bool = True

    def encode(self, texts: list[str]) -> Any:
        import numpy as np

        model, texts = load_int8(self.export), prompts(texts)
        if not self.by_tokens:
            return model.encode(texts, batch_size=self.batch_size)
        order = np.argsort(list(map(len, model.tokenizer(texts, truncation=True)["input_ids"])))
        batches = np.split(order, range(self.batch_size, len(order), self.batch_size))
        vectors = [model.encode([texts[i] for i in rows], batch_size=len(rows)) for rows in batches]
        return np.concatenate(vectors)[np.argsort(order)]

    def learn(self, texts: list[str], labels: list[str], folder: Path) -> None:
        import joblib
        from sklearn.linear_model import LogisticRegression

        head = LogisticRegression(C=self.c, max_iter=1000)
        joblib.dump(head.fit(self.encode(texts), labels), folder / "m")

    def load(self, folder: Path) -> Predict:
        import joblib

        head = joblib.load(folder / "m")
        return lambda texts: list(head.predict(self.encode(texts)))


@dataclass(frozen=True)
class Model2Vec:
    """Its own classifier, which also tunes the vectors. `export_static` filled `export`."""

    export: str
    rate: float = 1e-3
    batch_size: int | None = None

    def learn(self, texts: list[str], labels: list[str], folder: Path) -> None:
        from model2vec.train import StaticModelForClassification

        model = StaticModelForClassification.from_pretrained(self.export)
        model.fit(texts, labels, self.rate, self.batch_size, device="cpu")
        model.to_pipeline().save_pretrained(str(folder))

    def load(self, folder: Path) -> Predict:
        from model2vec.inference import StaticModelPipeline

        model = StaticModelPipeline.from_pretrained(folder)
        return lambda texts: list(model.predict(texts))


@dataclass(frozen=True)
class Pipeline:
    """Transformers' default sentiment model. It takes no labels, and has no neutral class."""

    def load(self, _: Path) -> Predict:
        from transformers import pipeline

        name = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
        model = pipeline("text-classification", name, device="cpu")
        return lambda texts: [found["label"].lower() for found in model(texts, truncation=True)]


KINDS: dict[str, Any] = {
    kind.__name__: kind for kind in (L2PG, SetFit, FastText, Tfidf, Int8, Model2Vec, Pipeline)
}
