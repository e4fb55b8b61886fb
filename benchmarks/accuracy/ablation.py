"""What explains L2PG's accuracy? One change at a time, with every arm tuned alike.

    python -m benchmarks.accuracy.ablation tune DATA results/ablation/NAME [--device cuda]
    python -m benchmarks.accuracy.ablation test DATA results/ablation/NAME [--device cuda]
    python -m benchmarks.accuracy.ablation report results/ablation

`tune` scores each arm at each point of `GRID` on development rows. `test` runs each arm's best
point on the test rows. Both resume.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from l2pg.bench.data import load_domains
from l2pg.bench.experiment import Experiment, Protocol
from l2pg.bench.methods import build_entrant, settings_of
from l2pg.bench.report import difference_cells, markdown, origins, spread
from l2pg.bench.results import DATA_FILE, load_results
from l2pg.bench.runner import run_benchmark
from l2pg.bench.summary import Series, difference, series_of
from l2pg.encoders import SCRATCH

GRID = (0.0, 0.001, 0.003, 0.01)  # The L2 term.
ORDERS = 5
TUNING_ORDERS = 1

# S-CNN is our reading without either: its one head is a warm head. Each first arm is the whole.
READINGS = {
    "Our reading": {
        "Whole": "l2pg",
        "Without gates": "l2pg:gates=false",
        "The CNN's rate halved, in place of gates": "l2pg:gates=false,cnn_share=0.5",
        "Without distillation": "l2pg-nk",
        "Without either": "s-cnn",
        "With a random head": "l2pg:warm_head=false",
    },
    "The literal reading": {
        "Whole": "l2pg-literal",
        "Without gates": "lwf-t",
        "Without distillation": "l2pg-literal:distillation=0",
        "Without either": "lwf-t:distillation=0",
    },
}
ARMS = [arm for arms in READINGS.values() for arm in arms.values()]


def points(arm: str) -> list[str]:
    """The arm at each point of the grid. At its default, it keeps its plain name."""
    default = settings_of(build_entrant(arm).settings)["l2"]
    return [arm if l2 == default else f"{arm}{',' if ':' in arm else ':'}l2={l2:g}" for l2 in GRID]


def saved_series(out: Path, development: bool) -> dict[str, Series]:
    results = [each for each in load_results(out) if each["protocol"]["development"] == development]
    return {each.method: each for each in series_of(results)}


def best_point(arm: str, tuned: dict[str, Series]) -> str:
    return max(points(arm), key=lambda point: tuned[point].table().mean())


def run(step: str, data: str, out: Path, device: str, orders: int | None) -> None:
    if step == "tune":
        protocol = Protocol(SCRATCH, schedule="mirrored", development=True)
        methods, orders = [point for arm in ARMS for point in points(arm)], orders or TUNING_ORDERS
    else:
        protocol, tuned = Protocol(SCRATCH, continual=1), saved_series(out, development=True)
        methods, orders = [best_point(arm, tuned) for arm in ARMS], orders or ORDERS
    run_benchmark(Experiment(protocol, load_domains(data), device=device), methods, orders, out)


def test_table(arms: dict[str, str], tuned: dict[str, Series], tested: dict[str, Series]) -> str:
    found = {title: tested[best_point(arm, tuned)] for title, arm in arms.items()}
    whole = next(iter(found.values()))
    rows = [
        [
            title,
            f"`{each.method}`",
            str(len(each.seeds)),
            spread(each.table().mean(axis=1)),
            *(["", "", ""] if each is whole else difference_cells(difference(each, whole))),
        ]
        for title, each in found.items()
    ]
    return markdown(["Arm", "Method", "Orders", "Accuracy", "Change", "95% interval", "p"], rows)


def tuning_table(tuned: dict[str, Series]) -> str:
    rows = []
    for arm in ARMS:
        found = [tuned[point] for point in points(arm)]
        orders = np.min([len(each.seeds) for each in found])
        rows.append([f"`{arm}`", str(orders), *(f"{each.table().mean():.2f}" for each in found)])
    return markdown(["Method", "Orders", *(f"L2 {l2:g}" for l2 in GRID)], rows)


def write_report(root: Path, folders: Sequence[Path]) -> None:
    parts = ["# Ablation of L2PG\n\n`benchmarks.accuracy.ablation` wrote this from the folders."]
    for out in folders:
        tuned, tested = saved_series(out, development=True), saved_series(out, development=False)
        parts.append(f"## {out.name}")
        for reading, arms in READINGS.items():
            parts += [f"### {reading}, on test rows", test_table(arms, tuned, tested)]
        parts += ["### Tuning, on development rows", tuning_table(tuned)]
        parts += ["### Origin", origins(each | {"method": "all"} for each in load_results(out))]
    (root / "report.md").write_text("\n\n".join(parts) + "\n", "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    steps = parser.add_subparsers(dest="step", required=True)
    for name in ("tune", "test"):
        step = steps.add_parser(name)
        step.add_argument("data")
        step.add_argument("out", type=Path)
        step.add_argument("--device", default="cpu")
        step.add_argument("--orders", type=int)
    steps.add_parser("report").add_argument("out", type=Path)
    given = parser.parse_args()
    if given.step == "report":
        write_report(given.out, sorted(path.parent for path in given.out.glob(f"*/{DATA_FILE}")))
    else:
        run(given.step, given.data, given.out, given.device, given.orders)


if __name__ == "__main__":
    main()
