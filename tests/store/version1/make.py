"""How release 0.1 made `stores.zip`. It runs only with that release installed.

Never make the archive again with later code: users hold stores like these. The texts are
generated from word lists, or are model-written and model-labelled.
"""

import csv
import dataclasses
import json
import os
import shutil
import tempfile
from pathlib import Path

import torch
import transformers
from support import reviews, save_tiny_model

from l2pg import Store
from l2pg.encoders import PRESETS, resolve
from l2pg.methods import METHODS, hat
from l2pg.network import inputs, lifelong

HERE = Path(__file__).parent.absolute()
TEXTS = [*reviews("kettle", 6, neutral=True, seed=1)[0], "good", "unheard words", "so poor " * 300]


def record(store, texts=TEXTS):
    """Write down, beside a store, all that the release says about it."""
    domains = list(map(dataclasses.asdict, store.domains()))
    names = [domain["name"] for domain in domains]
    manifest = json.loads((store.path / "store.json").read_text())
    facts = {
        "method": store.method,
        "encoder": dataclasses.asdict(store.encoder),
        "domains": domains,
        "mappings": {
            name: (found := store.label_mapping(name)) and found.to_json() for name in names
        },
        "texts": texts,
        "probabilities": {
            name: [each.probabilities for each in store.predict(texts, name or None)]
            for name in names + [""] * bool(manifest["general"])
        },
    }
    store.path.with_suffix(".json").write_text(json.dumps(facts))


def teach(name, method, encoder, starter=False):
    store = Store.create(name, method=method, encoder=encoder, starter=starter)
    separable = method in ("l2pg-merge", "i-cnn", "lnb")
    if separable:
        store.learn("gone", *reviews("phone", 10), trust_labels=True)
    store.learn("kettles", *reviews("kettle", 120, neutral=True), trust_labels=True)
    if separable:
        store.forget("gone")
    texts, labels = reviews("hotel", 24)
    stars = [{"negative": 1, "positive": 5}[label] for label in labels]
    store.learn("hotels", texts, stars, trust_labels=True)
    store.learn("hotels", reviews("hotel", 20, seed=2)[0], stars[:20], add=True, trust_labels=True)
    if separable:
        store.learn("secret", *reviews("book", 4), private=True, trust_labels=True)
    store.export("kettles", f"{name}-export")
    record(store)
    record(Store(f"{name}-export"))


def main():
    # Four dimensions in place of 300, and an encoder of eight, keep the archive small.
    hat.TABLE_DIMENSIONS = inputs.TABLE_DIMENSIONS = lifelong.TABLE_DIMENSIONS = 4
    config = transformers.AutoConfig.from_pretrained(save_tiny_model(Path("encoder"), "bert"))
    config.update({"hidden_size": 8, "intermediate_size": 8})
    model = transformers.AutoModel.from_config(config)
    torch.nn.init.normal_(model.get_input_embeddings().weight)
    model.save_pretrained("encoder")
    PRESETS["tiny"] = dataclasses.replace(resolve("encoder"), model="encoder")  # Relative.

    teach("l2pg-merge", "l2pg-merge", "tiny", starter=True)
    teach("l2pg-frozen", "l2pg", "tiny")
    for method in sorted(set(METHODS) - {"l2pg-merge"}):
        teach(method, method, None if method in ("lsc", "lnb") else "scratch")

    # A user's own domain with the starter's name and exactly its numbers of labels.
    namesake = Store.create("namesake", encoder="tiny", starter=False)
    texts, labels = reviews("film", 1440, neutral=True)
    rows = [row for row in range(1440) if row < 1020 or labels[row] != "neutral"]
    namesake.learn("starter", [texts[row] for row in rows], [labels[row] for row in rows])
    record(namesake)

    # The real encoder. Its base is a seeded draw of 2 MB, which the test draws again.
    real = Store.create("real")
    with (HERE.parents[1] / "data" / "behaviour.tsv").open(encoding="utf-8") as file:
        rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        record(real, [row["text"] for row in rows][:150])
    base = json.loads((real.path / "store.json").read_text())["state"]
    (real.path / "tensors" / f"{base}.safetensors").unlink()
    shutil.make_archive(str(HERE / "stores"), "zip")


with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    main()
