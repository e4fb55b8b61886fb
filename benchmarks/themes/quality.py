"""Named aspects and found themes in a new store, on SemEval-2014's restaurant sentences.

    python -m benchmarks.themes.quality quality restaurant_themes.test.tsv
    python -m benchmarks.themes.quality time FILE ... [--rows 1500]

The file for `quality` has a `text` column, and one for each category that holds its polarity,
`conflict` or nothing. `time` takes any files of texts, and gives processor seconds.
"""

import argparse
import csv
import time
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
from sklearn.cluster import KMeans

from benchmarks.harness import print_result
from l2pg import Store
from l2pg.encoders import topic_encoder
from l2pg.models import matching
from l2pg.models.aspects import find_aspects, parse_aspects
from l2pg.models.predictor import Predictor
from l2pg.models.topics import embed
from l2pg.reports.themes import find_themes
from l2pg.tables import read_labelled

THEMES = 12
TIMED_ASPECTS = "price,quality,service,delivery,design"
Rows = Sequence[dict[str, str]]


def mention_scores(rows: Rows, found: set[tuple[int, str]]) -> dict[str, float]:
    true = {(i, name) for i, row in enumerate(rows) for name in categories(row)}
    right = len(true & found)
    return {
        "precision": 100 * right / len(found),
        "recall": 100 * right / len(true),
        "micro_f1": 200 * right / (len(true) + len(found)),
    }


def polarity_scores(rows: Rows, labels: dict[tuple[int, str], str | None]) -> dict[str, float]:
    """Over the mentions that were rightly found. No answer is right for a `conflict`."""
    pairs = [(rows[i][name], label) for (i, name), label in labels.items() if rows[i][name]]
    right = sum(true == label for true, label in pairs)
    plain = sum(true != "conflict" for true, _ in pairs)
    opposed = [
        rows[i][name] == label
        for (i, name), label in labels.items()
        if rows[i][name] and {"negative", "positive"} <= set(rows[i].values())
    ]
    return {
        "mentions": len(pairs),
        "all": 100 * right / len(pairs),
        "without_conflict": 100 * right / plain,
        "mentions_in_opposed_sentences": len(opposed),
        "in_opposed_sentences": 100 * sum(opposed) / len(opposed),
    }


def categories(row: dict[str, str]) -> list[str]:
    return [name for name, polarity in row.items() if name != "text" and polarity]


def named(predictor: Predictor, rows: Rows) -> dict[str, Any]:
    texts, names = [row["text"] for row in rows], [name for name in rows[0] if name != "text"]

    def labels() -> dict[tuple[int, str], str | None]:
        matching.matcher.cache_clear()
        found = find_aspects(predictor, texts, parse_aspects(names))
        return {(i, name): each[name].label for i, each in enumerate(found) for name in each}

    found, whole = labels(), predictor.predict(texts)
    with patch.object(matching, "usual_hints", lambda _: ()):
        bare = labels()
    said = {(i, name) for i, text in enumerate(texts) for name in names if name in text.lower()}
    return {
        "mentions": mention_scores(rows, set(found)),
        "mentions_without_glossary": mention_scores(rows, set(bare)),
        "mentions_by_searching_for_the_name": mention_scores(rows, said),
        "polarity": polarity_scores(rows, found),
        "polarity_of_the_whole_sentence": polarity_scores(
            rows, {(i, name): whole[i].label for i, name in found}
        ),
    }


def purity(groups: Sequence[Sequence[int]], truth: Sequence[str]) -> dict[str, float]:
    """A sentence that is in two groups counts in both."""
    tallies = [Counter(truth[i] for i in group) for group in groups if len(group)]
    return {
        "purity": 100 * sum(max(t.values()) for t in tallies) / sum(t.total() for t in tallies),
        "coverage": 100 * len({i for group in groups for i in group}) / len(truth),
    }


def discovered(predictor: Predictor, rows: Rows) -> dict[str, Any]:
    single = [row for row in rows if len(categories(row)) == 1]
    texts, truth = [row["text"] for row in single], [categories(row)[0] for row in single]
    themes = find_themes(predictor, texts, count=THEMES)
    ours = purity([[each.position for each in theme.mentions] for theme in themes], truth)
    points = embed(texts, topic_encoder(predictor.cascade.stages[0].encoder))

    def clustered(coverage: float) -> dict[str, float]:
        """The mean of five seeds, keeping the sentences that are nearest to a centre."""
        runs = []
        for seed in range(5):
            distances = KMeans(THEMES, n_init=3, random_state=seed).fit_transform(points).T
            near = distances.min(axis=0) <= np.percentile(distances.min(axis=0), coverage)
            nearest = np.where(near, distances.argmin(axis=0), -1)
            groups = [np.flatnonzero(nearest == i).tolist() for i in range(THEMES)]
            runs.append(purity(groups, truth))
        return {key: float(np.mean([run[key] for run in runs])) for key in runs[0]}

    return {
        "sentences": len(texts),
        "names": [theme.name for theme in themes],
        "themes": ours,
        "k_means": clustered(100),
        "k_means_at_equal_coverage": clustered(ours["coverage"]),
        "one_theme": purity([range(len(texts))], truth),
    }


def processor_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def timed(predictor: Predictor, texts: list[str]) -> dict[str, float]:
    aspects = parse_aspects(TIMED_ASPECTS)
    find_aspects(predictor, ["The price was fine."], aspects)  # Loads both encoders.
    plain = processor_seconds(lambda: predictor.predict(texts))
    extras = {
        "with_aspects": processor_seconds(lambda: find_aspects(predictor, texts, aspects)),
        "with_themes": processor_seconds(lambda: find_themes(predictor, texts)),
    }
    ratios = {f"times_{name}": 1 + extra / plain for name, extra in extras.items()}
    return {"rows": len(texts), "predict_seconds": plain, **ratios}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["quality", "time"])
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--rows", type=int, default=1500)
    options, starter = parser.parse_args(), Store.starter().predictor()
    results: dict[str, Any] = {}
    for path in options.files:
        if options.what == "time":
            results[path.name] = timed(starter, read_labelled(path).texts[: options.rows])
        else:
            with path.open(encoding="utf-8") as file:
                table = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
            results[path.name] = {
                "aspects": named(starter, table),
                "themes": discovered(starter, table),
            }
    print_result(results)
