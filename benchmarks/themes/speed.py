"""The processor seconds that it takes to learn themes, on an idle machine.

    python -m benchmarks.themes.speed DATA

The encoder is loaded, as SetFit's is when it is timed. Ours includes the held-out scores and the
write to the store. The best of three counts.
"""

import time
from functools import partial
from pathlib import Path

from benchmarks.harness import Run, arguments, seconds
from benchmarks.themes.sets import coded, names_of, new_store, rows_of


def learning(data: Path, name: str, reviews: int) -> float:
    rows, times = coded(rows_of(data, name, "pool")[:reviews], names_of(data, name)), []
    for _ in range(3):
        with new_store() as store:
            times.append(seconds(partial(store.learn_themes, rows, None, name), time.process_time))
    return min(times)


if __name__ == "__main__":
    run = Run(arguments(__doc__))
    for name in ("fabsa", "nhs"):
        for reviews in (30, 100):
            run.measure(f"learn, {name}, {reviews}", learning, run.data, name, reviews)
