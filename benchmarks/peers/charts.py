"""The tables and the chart of `peers.py`."""

from pathlib import Path
from statistics import mean
from typing import Any

from matplotlib.figure import Figure

from l2pg.bench.figures import save_figure
from l2pg.bench.report import markdown

AMOUNTS = ("0", "30", "100", "all")
COSTS = {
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

    figure = Figure(figsize=(5.6, 3.6), layout="constrained")
    axes = figure.subplots()
    for peer in peers:
        found = (value(peer, "accuracy", n, domains) for n in AMOUNTS)
        points = {i: accuracy for i, accuracy in enumerate(found) if accuracy}
        axes.plot(list(points), list(points.values()), marker="o", label=peer)
    axes.set_xticks(range(len(AMOUNTS)), AMOUNTS)
    axes.set(xlabel="Labels in the new domain", ylabel="Accuracy (%), three classes")
    axes.legend(frameon=False, fontsize="small")
    axes.grid(alpha=0.3)
    save_figure(figure, out / "labels.svg")
