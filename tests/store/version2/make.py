"""How release 0.2 made `stores.zip`. Run it with that release installed, and its tests on the path.

Never make the archive again with later code: users hold stores like these. The texts are
generated from word lists, or are model-written and model-labelled.
"""

import dataclasses
import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

import safetensors.numpy
from stages import PROBES, mixed_reviews, noisy, unlabelled
from support import TOPICS, opposed, reviews, save_tiny_model, stars, topics

from l2pg import Store
from l2pg.encoders import PRESETS, resolve

ARCHIVE = Path(sys.argv[1]).absolute()
TERMED = opposed(6, seed=9)
REAL = ["The room was spotless.", "My card was declined twice.", "Where is my parcel? " * 200]


def record(store, texts=PROBES):
    """Write down, beside a store, all that the release says about it, and about each undoing."""

    def said(store, name):
        aspects = name and store.domain(name).kind == "aspects"
        asked = {"texts": TERMED[0], "terms": TERMED[2]} if aspects else {"texts": texts}
        answers = {
            effort: [
                [each.probabilities, each.stage, each.rating, each.note]
                for each in store.predict(domain=name, effort=effort, **asked)
            ]
            for effort in ("low", "normal", "high")
        }
        mapping = name and store.label_mapping(name)
        info = name and dataclasses.asdict(store.domain(name))
        return {
            "asked": asked,
            "answers": answers,
            "info": info,
            "mapping": mapping and mapping.to_json(),
        }

    facts = (
        {"": [said(store, None)]} if store.describe_shared() and len(store.domains()) > 1 else {}
    )
    for domain in store.domains():
        with tempfile.TemporaryDirectory() as folder:
            copy = Store(shutil.copytree(store.path, Path(folder) / "copy"))
            facts[domain.name] = [said(copy, domain.name)]
            for _ in range(domain.undoable):
                copy.undo(domain.name)
                facts[domain.name].append(said(copy, domain.name))
    store.path.with_suffix(".json").write_text(json.dumps(facts))


def small_encoder(name, seed, english_only):
    """Eight dimensions keep the archive small. Its path is relative."""
    folder = save_tiny_model(Path(name), seed=seed)
    weights = safetensors.numpy.load_file(folder / "model.safetensors")
    for key, array in weights.items():
        sizes = [8 if "embeddings.w" not in key and "embeddings.p" not in key else None, 8]
        weights[key] = array[tuple(map(slice, sizes[: array.ndim]))].copy()
    safetensors.numpy.save_file(weights, folder / "model.safetensors")
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(
        json.dumps(config | {"hidden_size": 8, "intermediate_size": 8})
    )
    return dataclasses.replace(resolve(name), name=name[2:], model=name, english_only=english_only)


def main():
    real = Store.create("real", encoder="e5" if "e5" in PRESETS else None, starter=False)
    texts = ["Where is my parcel?", "It came late.", "I paid twice.", "My card failed."]
    real.learn("desk", texts, ["post", "post", "money", "money"], own_labels=True)
    record(real, REAL)

    for seed, name in enumerate(["default", "accurate", "multilingual"]):
        PRESETS[name] = small_encoder(f"e-{name}", seed, name != "multilingual")
    store, sure = Store.create("kinds"), {"trust_labels": True}
    store.learn("kettles", *reviews("kettle", 400, neutral=True), **sure)
    store.learn("gone", *reviews("phone", 10), **sure)
    store.learn("rebuilt", *reviews("book", 24), **sure)
    store.learn("stars", *stars(40), own_labels=True)
    store.learn("more stars", *stars(30, 1), own_labels=True)
    store.learn("more stars", *stars(10, 2), add=True, **sure)
    store.learn("desk", *topics(TOPICS[:3], 30), own_labels=True)
    store.learn("desk", *topics(TOPICS[1:4], 9, 1), add=True, **sure)
    texts, labels, terms = opposed(40)
    store.learn("parts", texts, labels, terms=terms, **sure)
    store.learn("secret", *reviews("book", 4), private=True, **sure)
    store.refresh("kettles")
    store.refresh("stars")
    record(store)

    staged = Store.create("staged", encoder="accurate")
    staged.learn("gone", *reviews("phone", 10), **sure)
    staged.learn("rebuilt", *noisy(110), **sure)
    staged.forget("gone")
    staged.upgrade("multilingual")
    staged.learn("films", *mixed_reviews("film", 200), **sure)
    staged.learn("films", *reviews("film", 6, seed=1), add=True, **sure)
    assert staged.distil([t for seed in range(5) for t in unlabelled("film", seed)], "films").kept
    record(staged)

    for source, name in [
        (store, "kettles"),
        (store, "stars"),
        (store, "desk"),
        (store, "parts"),
        (staged, "films"),
    ]:
        source.export(name, f"{name}-export")
        record(Store(f"{name}-export"))
    shutil.make_archive(str(ARCHIVE), "zip")


with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    main()
