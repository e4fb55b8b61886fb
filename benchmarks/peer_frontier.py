"""The tables and the chart of `peer_speed.py`: accuracy against speed."""

from itertools import cycle
from pathlib import Path
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter

from l2pg.bench.figures import save_figure
from l2pg.bench.report import markdown

DATA = {"mix16": ("Mix-16", "Reviews"), "sentences10": ("Sentences-10", "Sentences")}
OTHER = "The other install"
SPEED = "texts_per_second"
_EFFORT_MARKS = {"low": "v", "normal": "o", "high": "^"}
_PEER_MARKS = "sDXP"

Row = dict[str, Any]


def write_frontier(rows: list[Row], out: Path) -> None:
    figure = Figure(figsize=(10, 5.2), layout="constrained")
    sections = ["# Accuracy against speed", "Written by `benchmarks/peer_speed.py`."]
    for axes, (data, (title, unit)) in zip(figure.subplots(1, 2), DATA.items(), strict=True):
        found = sorted((row for row in rows if row["data"] == data), key=lambda row: row[SPEED])
        ours, peers = ([row for row in found if key in row] for key in ("store", "peer"))
        sections += [f"## {title}", _speeds(found, unit), _matches(ours, peers)]
        _draw(axes, ours, peers)
        axes.set(title=title, xlabel=f"{unit} a second", ylabel="Accuracy with all labels (%)")
    handles, labels = figure.axes[0].get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside lower center", ncols=3, frameon=False)
    save_figure(figure, out / "speed.svg")
    (out / "speed.md").write_text("\n\n".join(sections) + "\n")


def _name(row: Row) -> str:
    return row.get("peer") or f"l2pg {row['store']}, {row['effort']} effort"


def _speeds(rows: list[Row], unit: str) -> str:
    [other] = (row[SPEED] for row in rows if row.get("peer") == OTHER)
    return markdown(
        ["", "Accuracy", f"{unit} a second", "Times the other install"],
        (
            [
                _name(row),
                f"{row['accuracy']:.2f}" if "accuracy" in row else "",
                f"{row[SPEED]:,.0f}",
                f"{row[SPEED] / other:.2f}",
            ]
            for row in rows
        ),
    )


def _matches(ours: list[Row], peers: list[Row]) -> str:
    """A ratio under 1 is where a peer wins. `ours` are in order of speed."""
    lines = []
    for peer in (row for row in peers if "accuracy" in row):
        equal = [row for row in ours if row["accuracy"] >= peer["accuracy"]]
        match = [_name(equal[-1]), f"{equal[-1][SPEED] / peer[SPEED]:.3g}"] if equal else ["", ""]
        lines.append([_name(peer), *match])
    return markdown(["Peer", "Our fastest setting that is as accurate", "Times the peer"], lines)


def _draw(axes: Axes, ours: list[Row], peers: list[Row]) -> None:
    for number, store in enumerate(sorted({row["store"] for row in ours})):
        by_effort = {row["effort"]: row for row in ours if row["store"] == store}
        points = {
            mark: (by_effort[effort][SPEED], by_effort[effort]["accuracy"])
            for effort, mark in _EFFORT_MARKS.items()
            if effort in by_effort
        }
        axes.plot(*zip(*points.values(), strict=True), color=f"C{number}", label=f"l2pg {store}")
        size = 6 if len(points) > 1 else 13  # A lone stage ties with others, which would hide it.
        for mark, point in points.items():
            axes.plot(*point, mark, color=f"C{number}", ms=size, zorder=2 + len(points))
    for effort, mark in _EFFORT_MARKS.items():
        axes.plot([], [], mark, color="grey", label=f"{effort} effort")
    scored = sorted((row for row in peers if "accuracy" in row), key=_name)
    for peer, mark in zip(scored, cycle(_PEER_MARKS)):
        axes.plot(peer[SPEED], peer["accuracy"], mark, color="black", ms=7, label=_name(peer))
    axes.set_xscale("log")
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.margins(0.1)
    axes.grid(alpha=0.3)
