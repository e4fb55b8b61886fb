"""What themes cost, on an idle machine, with the encoder loaded.

    python -m benchmarks.themes.speed DATA

`predict` is timed with 30 kept themes and with none, in turns, and the best of five counts.
Learning is in processor seconds as SetFit's is, but includes the held-out scores and the write.
"""

import time
from functools import partial
from pathlib import Path

from benchmarks.harness import Run, arguments, seconds
from benchmarks.themes.sets import coded, names_of, new_store, rows_of
from l2pg.models.aspects import Aspect

THEMES, ROUNDS = 30, 5


def predicting(data: Path, name: str) -> dict[str, float]:
    texts = [row["text"] for row in rows_of(data, name, "test")]
    names = [*names_of(data, name), *names_of(data, "courses")][:THEMES]
    with new_store() as store:
        store.edit_themes(name, names=list(map(Aspect, names)))
        predictors = {"none": store.predictor(), "themes": store.predictor(name)}
    times: dict[str, list[float]] = {key: [] for key in predictors}
    for _ in range(ROUNDS):
        for key, predictor in predictors.items():
            times[key].append(seconds(partial(predictor.predict, texts)))
    best = {key: min(each) for key, each in times.items()}
    return best | {"ratio": best["themes"] / best["none"]}


def learning(data: Path, name: str, reviews: int) -> float:
    rows, times = coded(rows_of(data, name, "pool")[:reviews], names_of(data, name)), []
    for _ in range(3):
        with new_store() as store:
            times.append(seconds(partial(store.learn_themes, rows, None, name), time.process_time))
    return min(times)


if __name__ == "__main__":
    run = Run(arguments(__doc__))
    for name in ("fabsa", "hotels"):
        run.measure(f"predict, {name}", predicting, run.data, name)
    for name in ("fabsa", "nhs"):
        for reviews in (30, 100):
            run.measure(f"learn, {name}, {reviews}", learning, run.data, name, reviews)
