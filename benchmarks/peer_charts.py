"""The tables and the two charts of `peers.py`."""

from pathlib import Path
from statistics import mean
from typing import Any

from matplotlib.figure import Figure

from l2pg.bench.figures import save_figure
from l2pg.bench.report import markdown

AMOUNTS = ("0", "30", "100", "all")
COSTS = {
    "sentences_per_second": "Sentences a second",
    "reviews_per_second": "Reviews a second",
    "start_seconds": "Start-up (s)",
    "predict_megabytes": "Peak memory (MB)",
}


def write_peer_report(runs: list[dict[str, Any]], out: Path) -> None:
    peers = list(dict.fromkeys(run["peer"] for run in runs))

    domains = list(dict.fromkeys(run["domain"] for run in runs))

    def value(peer: str, key: str, labels: str | None, over: list[str]) -> float | None:
        """The mean over these domains, if the peer ran on them all."""
        found = [
            run[key]
            for run in runs
            if run["peer"] == peer and run["domain"] in over
            if key in run and labels in (None, run["labels"])
        ]
        return mean(found) if len(found) == len(over) else None

    def cell(number: float | None) -> str:
        return "" if number is None else f"{number:,.{1 if number < 100 else 0}f}"

    def by_labels(key: str, over: list[str]) -> str:
        rows = ([peer, *(cell(value(peer, key, n, over)) for n in AMOUNTS)] for peer in peers)
        return markdown(["Labels", *AMOUNTS], rows)

    first, every = domains[:1], ", ".join(domains)
    timed = [peer for peer in peers if value(peer, "start_seconds", None, first)]
    costs = ([peer, *(cell(value(peer, key, None, first)) for key in COSTS)] for peer in timed)
    sections = {
        f"Accuracy: mean of {every}": by_labels("accuracy", domains),
        f"Macro-F1: mean of {every}": by_labels("macro_f1", domains),
        f"Accuracy on {first[0]}": by_labels("accuracy", first),
        f"Macro-F1 on {first[0]}": by_labels("macro_f1", first),
        f"Learning {first[0]}: whole process, seconds": by_labels("learn_seconds", first),
        f"Learning {first[0]}: peak memory, MB": by_labels("learn_megabytes", first),
        "Prediction": markdown(["", *COSTS.values()], costs),
    }
    body = "\n\n".join(f"## {title}\n\n{table}" for title, table in sections.items())
    (out / "report.md").write_text(f"# Peers\n\nWritten by `benchmarks/peers.py`.\n\n{body}\n")

    figures = [Figure(figsize=(5.6, 3.6), layout="constrained") for _ in range(2)]
    by_amount, by_speed = (figure.subplots() for figure in figures)
    for peer in peers:
        found = (value(peer, "accuracy", n, domains) for n in AMOUNTS)
        points = {i: accuracy for i, accuracy in enumerate(found) if accuracy}
        (line,) = by_amount.plot(list(points), list(points.values()), marker="o", label=peer)
        if not (speed := value(peer, "sentences_per_second", None, first)):
            continue
        accuracy = points.get(1) or points[0]
        by_speed.plot(speed, accuracy, marker="o", color=line.get_color(), label=peer, linestyle="")
    by_amount.set_xticks(range(len(AMOUNTS)), AMOUNTS)
    by_amount.set(xlabel="Labels in the new domain", ylabel="Accuracy (%), three classes")
    by_amount.legend(frameon=False, fontsize="small")
    by_speed.set(
        xscale="log", xlabel="Sentences a second", ylabel="Accuracy (%) with up to 30 labels"
    )
    by_speed.legend(frameon=False, fontsize="small", loc="upper right")
    for figure, name in zip(figures, ("labels.svg", "speed.svg"), strict=True):
        figure.axes[0].grid(alpha=0.3)
        save_figure(figure, out / name)
