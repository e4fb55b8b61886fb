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

    def value(peer: str, key: str, labels: str | None = None) -> float | None:
        found = [
            r[key] for r in runs if r["peer"] == peer and key in r and labels in (None, r["labels"])
        ]
        return mean(found) if found else None

    def cell(number: float | None) -> str:
        return "" if number is None else f"{number:,.{1 if number < 100 else 0}f}"

    def by_labels(key: str) -> str:
        rows = ([peer, *(cell(value(peer, key, n)) for n in AMOUNTS)] for peer in peers)
        return markdown(["Labels", *AMOUNTS], rows)

    costs = ([peer, *(cell(value(peer, key)) for key in COSTS)] for peer in peers)
    sections = {
        "Accuracy": by_labels("accuracy"),
        "Macro-F1": by_labels("macro_f1"),
        "Learning: whole process, seconds": by_labels("learn_seconds"),
        "Learning: peak memory, MB": by_labels("learn_megabytes"),
        "Prediction": markdown(["", *COSTS.values()], costs),
    }
    body = "\n\n".join(f"## {title}\n\n{table}" for title, table in sections.items())
    (out / "report.md").write_text(f"# Peers\n\nWritten by `benchmarks/peers.py`.\n\n{body}\n")

    figures = [Figure(figsize=(5.6, 3.6), layout="constrained") for _ in range(2)]
    by_amount, by_speed = (figure.subplots() for figure in figures)
    for peer in peers:
        points = {i: y for i, n in enumerate(AMOUNTS) if (y := value(peer, "accuracy", n))}
        by_amount.plot(list(points), list(points.values()), marker="o", label=peer)
        speed, accuracy = value(peer, "sentences_per_second"), points.get(1) or points[0]
        assert speed
        by_speed.plot(speed, accuracy, marker="o")
        by_speed.annotate(
            peer, (speed, accuracy), xytext=(0, 6), textcoords="offset points", ha="center"
        )
    by_amount.set_xticks(range(len(AMOUNTS)), AMOUNTS)
    by_amount.set(xlabel="Labels in the new domain", ylabel="Accuracy (%), three classes")
    by_amount.legend(frameon=False, fontsize="small")
    by_speed.set(
        xscale="log", xlabel="Sentences a second", ylabel="Accuracy (%) with up to 30 labels"
    )
    by_speed.margins(0.18)
    for figure, name in zip(figures, ("labels.svg", "speed.svg"), strict=True):
        figure.axes[0].grid(alpha=0.3)
        save_figure(figure, out / name)
