"""How far L2PG's gates move from one half, over one task order.

    python -m benchmarks.accuracy.gates measure MIX16 SENTENCES10 [--device cuda] > gates.json
    python -m benchmarks.accuracy.gates draw gates.json gates.svg

After each domain it takes percentiles of both gates over the CNN's 360,000 filter weights.
"""

import argparse
import json
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from l2pg.bench.data import load_domains
from l2pg.bench.experiment import Experiment, Protocol, split_domains
from l2pg.bench.figures import save_figure
from l2pg.bench.methods import PaperEntrant
from l2pg.bench.schedules import task_order
from l2pg.encoders import SCRATCH
from l2pg.methods import Memory, Task
from l2pg.methods.l2pg import L2PG, L2PGLiteral
from l2pg.network.cnn import to_array
from l2pg.network.gates import Gates
from l2pg.network.lifelong import LifelongTrainer
from l2pg.network.training import Trainer

PERCENTILES = (0, 1, 50, 99, 100)
GATES = {"z": "Input gate z", "b": "Block gate b"}


@dataclass(frozen=True, kw_only=True)
class Watched(L2PGLiteral):
    seen: dict[str, list[list[float]]] = field(default_factory=lambda: {g: [] for g in GATES})

    def remember(self, trainer: Trainer, memory: Memory, task: Task) -> Memory:
        if isinstance(trainer, LifelongTrainer):
            gates = trainer.gates["filters"]
            assert isinstance(gates, Gates)
            openings = gates.openings(trainer.network.filters, trainer.past["filters"])
            for gate, values in zip(GATES, openings, strict=True):
                found = np.percentile(to_array(values).astype(float), PERCENTILES)
                self.seen[gate].append(found.round(5).tolist())
        return super().remember(trainer, memory, task)


@dataclass(frozen=True, kw_only=True)
class WatchedL2PG(L2PG, Watched):
    pass


def measure(data: str, method: Watched) -> dict[str, list[list[float]]]:
    experiment = Experiment(Protocol(SCRATCH, development=True), load_domains(data))
    splits, memory = split_domains(experiment, PaperEntrant(method), 0), Memory()
    for name in task_order(splits, 0):
        memory = method.learn(memory, splits[name].new.tasks[SCRATCH.name])
    return method.seen


def draw(source: Path, destination: Path) -> None:
    found = json.loads(source.read_text("utf-8"))["gates"]
    figure = Figure(figsize=(10, 3.6), layout="constrained")
    panels = figure.subplots(1, len(found), sharey=True, squeeze=False)[0]
    for axes, (title, gates) in zip(panels, found.items(), strict=True):
        for shift, (gate, label) in zip((-0.17, 0.17), GATES.items(), strict=True):
            least, low, middle, high, most = np.array(gates[gate]).T
            places, colour = np.arange(2, len(middle) + 2) + shift, f"C{int(shift > 0)}"
            axes.vlines(places, least, most, colour, linewidth=0.6)
            axes.vlines(places, low, high, colour, linewidth=3, label=label)
        axes.set(title=title, xlabel="Domains learned")
        axes.grid(alpha=0.3)
    panels[0].set(ylabel="Value of the gate")
    panels[0].legend(
        loc="lower left", title="Thick: 98% of weights. Thin: all.", fontsize=8, title_fontsize=8
    )
    save_figure(figure, destination)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=["measure", "draw"])
    parser.add_argument("paths", nargs="+")
    parser.add_argument("--device", default="cpu")
    given = parser.parse_args()
    if given.step == "draw":
        draw(*map(Path, given.paths))
        return
    gates = {
        f"{Path(data).name}, {name}": measure(data, kind(device=given.device))
        for data in given.paths
        for name, kind in (("l2pg", WatchedL2PG), ("l2pg-literal", Watched))
    }
    print(json.dumps({"percentiles": PERCENTILES, "device": given.device, "gates": gates}))


if __name__ == "__main__":
    main()
