"""The papers' tables, as Markdown."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np

from l2pg.arrays import Array
from l2pg.bench import published
from l2pg.bench.data import DomainData
from l2pg.bench.experiment import ALL
from l2pg.bench.methods import PAPER_METHODS
from l2pg.bench.runner import Result, load_results
from l2pg.bench.summary import Series, deviation, paired_p_value, series_of, transfer
from l2pg.encoders.words import split_words
from l2pg.files import write_whole

_ABLATION = {
    "l2pg": "L2PG",
    "l2pg-nk": "without distillation (L2PG-NK)",
    "lwf-t": "without gates (LWF-T)",
    "s-cnn": "without either (S-CNN)",
}


def report(results: Sequence[Result]) -> str:
    series = series_of(results)
    whole = [each for each in series if each.labels == ALL]
    sections = {
        "Means over domains": _means(series, results),
        "Lifelong: each domain last, with all labels": _lifelong(whole),
        "Ablation": _ablation(whole),
        "Continual: every domain after the last is learned": _continual(results, whole),
    }
    return "\n\n".join(f"## {title}\n\n{body}" for title, body in sections.items() if body)


def write_report(out: Path, domains: Mapping[str, DomainData]) -> None:
    """Write `report.md` and its chart from every result in the folder, old and new."""
    from l2pg.bench.figures import draw_continual

    rank = {name: i for i, name in enumerate(PAPER_METHODS)}
    results = sorted(load_results(out), key=lambda result: rank.get(result["method"], len(rank)))
    parts = ["# Results\n\nWritten by `l2pg bench` from the JSON files here.", report(results)]
    if continual := [result for result in results if result.get("matrix")]:
        draw_continual(continual, out / "continual.svg")
        parts.append("![Accuracy on each domain after the last is learned](continual.svg)")
        parts += [_matrix(result) for result in continual if result["seed"] == 0]
    parts.append(f"## Data\n\n{_statistics(domains)}")
    write_whole(out / "report.md", ("\n\n".join(parts) + "\n").encode())


def markdown(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [[cell.replace("|", "\\|") for cell in line] for line in (header, *rows)]
    widths = [max(3, *map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)


def _spread(values: Array) -> str:
    spread = deviation(values)
    return f"{values.mean():.2f}" + ("" if spread is None else f" ± {spread:.2f}")


def _means(series: Sequence[Series], results: Sequence[Result]) -> str:
    if not series:
        return "Nothing could be scored: these methods have no answer without labels."
    columns = {"Macro-F1": "macro_f1", "Negative F1": "negative_f1"}
    if any(run["fresh"][1] < np.sum(run["confusion"]) for run in series[0].runs):
        columns["Unrepeated texts"] = "fresh_accuracy"
    if series[0].domains == list(published.L2PG):
        columns["Without MR, imdb"] = "accuracy_without_films"
    if all(each.effort for each in series):
        columns["Rows at the last stage"] = "rows_at_last_stage"
    calibrated = any(result.get("calibrated") for result in results)
    rows = []
    for each in series:
        summary = each.summary()
        scores = [
            _spread(each.table().mean(axis=1)),
            *(f"{summary[k]:.2f}" for k in columns.values()),
        ]
        ece = "" if summary["ece"] is None else f"{summary['ece']:.3f}"
        rows.append(
            [each.name, each.labels, str(summary["replicates"]), *scores, *[ece] * calibrated]
        )
    return markdown(
        ["Method", "Labels", "Replicates", "Accuracy", *columns, *["ECE"] * calibrated], rows
    )


def _lifelong(series: Sequence[Series]) -> str:
    if not series:
        return ""
    domains, tables = series[0].domains, [each.table() for each in series]
    rows = [[name, *(_spread(table[:, i]) for table in tables)] for i, name in enumerate(domains)]
    rows.append(["Average", *(_spread(table.mean(axis=1)) for table in tables)])
    header = ["Domain", *(each.name for each in series)]
    if ours := next((each for each in series if each.name in ("l2pg", "l2pg-merge")), None):
        tests = ("" if each is ours else f"{paired_p_value(ours, each):.2g}" for each in series)
        rows.append([f"p against {ours.name}", *tests])
    if domains == list(published.L2PG):
        averages = (published.AVERAGES.get(each.name) for each in series)
        rows.append(["The paper's average", *(f"{x:.2f}" if x else "" for x in averages)])
        header.append("The paper's L2PG")
        column = {**published.L2PG, "Average": published.AVERAGES["l2pg"]}
        rows = [[*row, f"{column[row[0]]:.2f}" if row[0] in column else ""] for row in rows]
    return markdown(header, rows)


def _ablation(series: Sequence[Series]) -> str:
    found = {each.name: each.table().mean(axis=1) for each in series}
    if not found.keys() >= _ABLATION.keys():
        return ""
    return markdown(["System", "Average"], ([v, _spread(found[k])] for k, v in _ABLATION.items()))


def _continual(results: Sequence[Result], series: Sequence[Series]) -> str:
    alone = next((each for each in series if each.alone or each.method == "i-cnn"), None)
    figures: dict[str, list[Array]] = {}
    for result in results:
        if result.get("matrix"):
            figures.setdefault(result["method"], []).append(
                np.array(transfer(result, alone), float)
            )
    rows = [
        [method, *("" if np.isnan(x).any() else _spread(x) for x in np.array(found).T)]
        for method, found in figures.items()
    ]
    header = ["Method", "Final accuracy", "Backward transfer", "Forward transfer"]
    return markdown(header, rows) if rows else ""


def _matrix(result: Result) -> str:
    order = result["order"]
    rows = [
        [f"{i + 1} {name}", *(f"{100 * x:.1f}" for x in row), *[""] * (len(order) - len(row))]
        for i, (name, row) in enumerate(zip(order, result["matrix"], strict=True))
    ]
    table = markdown(["After", *(str(i + 1) for i in range(len(order)))], rows)
    return f"### Accuracy matrix of {result['method']}, first order\n\n{table}"


def _statistics(domains: Mapping[str, DomainData]) -> str:
    """The paper's Table 1. Training rows include the development rows."""
    rows = []
    for name, data in domains.items():
        test = data.test.texts if data.test else []
        texts = [[word for word, _ in split_words(text)] for text in [*data.train.texts, *test]]
        counts = (len(data.train.texts), len(test), len({word for text in texts for word in text}))
        rows.append([name, f"{np.mean(list(map(len, texts))):.0f}", *(f"{n:,}" for n in counts)])
    return markdown(["Domain", "Mean length", "Train", "Test", "Vocabulary"], rows)
