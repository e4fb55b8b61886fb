"""Write the tables of `speed.md` and `peers.md` from the results: python -m benchmarks.pages

A table stands between the lines `<!-- table: NAME -->` and `<!-- end -->`.
"""

import re
from collections.abc import Callable
from statistics import mean, median
from typing import Any

from benchmarks.harness import RESULTS, ROOT, recorded
from benchmarks.peers.sentiment import AMOUNTS, BENCHMARKS, DOMAINS, case_name
from l2pg.bench.report import markdown

Cases = dict[str, Any]


def figure(number: float) -> str:
    """To about three digits."""
    return f"{number:,.{0 if number >= 100 else 1 if number >= 10 else 2}f}"


def _turns(cases: Cases, first: str, second: str, header: list[str]) -> str:
    rows = [
        [name, figure(median(each[first])), figure(median(each[second])), figure(each["ratio"])]
        for name, each in cases.items()
        if first in each
    ]
    return markdown(header, rows)


def release(cases: Cases) -> str:
    return _turns(cases, "release", "this", ["", "0.2.0, seconds", "Now", "Times as fast"])


def kept_themes(cases: Cases) -> str:
    return _turns(cases, "themes", "none", ["", "Seconds", "With no themes", "Times as long"])


def _cost(result: dict[str, Any] | None) -> str:
    if not result or "seconds" not in result:
        return next(iter(result)) if result else "not measured"  # Refused, or failed.
    memory = f", {result['megabytes']:,.0f} MB" if "megabytes" in result else ""
    return f"{figure(result['seconds'])} s{memory}"


def on_rows(cases: Cases) -> str:
    parts = [name.split(": ") for name in cases if ": " in name]
    ways, sizes = (list(dict.fromkeys(column)) for column in zip(*parts, strict=True))
    rows = [[way, *(_cost(cases.get(f"{way}: {size}")) for size in sizes)] for way in ways]
    return markdown(["", *sizes], rows)


def without_rows(cases: Cases) -> str:
    rows = [[name, _cost(result)] for name, result in cases.items() if ": " not in name]
    return markdown(["", "Time and memory"], rows)


def load(cases: Cases) -> str:
    names = {
        "server_texts_per_second": "Requests a second",
        "library_texts_per_second": "The library's sentences a second, all in one call",
        "latency_median_ms": "Median latency, ms",
        "latency_p99_ms": "99th percentile, ms",
        "memory_late_mb": "The server's memory at the end, MB",
    }
    [result] = cases.values()
    rows = [[name, figure(result[key])] for key, name in names.items()]
    return markdown([f"{result['requests']:,} requests from {result['clients']} clients", ""], rows)


def peer_speeds(cases: Cases) -> str:
    def cells(peer: str, kind: str) -> list[str]:
        ours, theirs = (cases[kind][name]["texts_per_second"] for name in ("l2pg", peer))
        return [figure(theirs), "" if peer == "l2pg" else f"{ours / theirs:.3g}"]

    header = [name for kind in cases for name in (f"{kind.title()} a second", "Ours over it")]
    peers = next(iter(cases.values()))
    rows = [[peer, *(cell for kind in cases for cell in cells(peer, kind))] for peer in peers]
    return markdown(["", *header], rows)


def _peers_of(cases: Cases, domain: str) -> list[str]:
    return list(dict.fromkeys(name.split(f", {domain}, ")[0] for name in cases if domain in name))


def all_labels(cases: Cases) -> str:
    rows = [
        [peer, *(f"{cases[case_name(peer, data, None)]['accuracy']:.2f}" for data in BENCHMARKS)]
        for peer in _peers_of(cases, BENCHMARKS[0])
    ]
    return markdown(["Accuracy", "Mix-16", "Sentences-10"], rows)


def _by_labels(theirs: Cases, domains: tuple[str, ...], title: str) -> str:
    cases = recorded("peers/ours") | theirs

    def cell(peer: str, count: int | None) -> str:
        found = [cases.get(case_name(peer, domain, count)) for domain in domains]
        if not all(scored := [each or {} for each in found]):
            return ""
        return " / ".join(f"{mean(s[key] for s in scored):.1f}" for key in ("accuracy", "macro_f1"))

    rows = [
        [peer, *(cell(peer, n) for n in (0, *AMOUNTS))] for peer in _peers_of(cases, DOMAINS[0])
    ]
    return markdown([title, "No labels", "30", "100", "All"], rows)


def setfit_themes(cases: Cases) -> str:
    def both(scores: dict[str, float]) -> str:
        return f"{scores['micro_f1']:.1f} / {scores['macro_f1']:.1f}"

    rows = [
        [
            name.removeprefix("SetFit, "),
            both(result),
            both(result["a_threshold_for_each_theme"]),
            figure(result["seconds"]) + " (frozen)" * (not result["steps"]),
            both(result["tried"]["2e-05"]),
            figure(result["tried"]["2e-05"]["seconds"]),
        ]
        for name, result in sorted(cases.items(), key=lambda case: case[0].rsplit(",", 1)[0])
        if name.startswith("SetFit")
    ]
    header = ["Reviews", "Chosen", "A threshold a theme", "Seconds", "Default rate", "Seconds"]
    return markdown(header, rows)


def bertopic(cases: Cases) -> str:
    found = {name.split(", ")[1]: each for name, each in cases.items() if "BERTopic" in name}
    rows = [[name, f"{each['best_f1']:.1f}", each["chosen"]] for name, each in found.items()]
    rows.append(["Mean", f"{mean(each['best_f1'] for each in found.values()):.1f}", ""])
    return markdown(["Set", "Best F1, averaged", "Chosen"], rows)


#: Each table's script, and how to write it.
TABLES: dict[str, tuple[str, Callable[[Cases], str]]] = {
    "commands": ("speed/commands", on_rows),
    "other commands": ("speed/commands", without_rows),
    "release": ("speed/release", release),
    "kept themes": ("speed/release", kept_themes),
    "load": ("speed/serve", load),
    "peers": ("speed/peers", peer_speeds),
    "all labels": ("peers/sentiment", all_labels),
    "by labels": ("peers/sentiment", lambda cases: _by_labels(cases, DOMAINS, "Three domains")),
    "laptop": ("peers/sentiment", lambda cases: _by_labels(cases, DOMAINS[:1], "`laptop` alone")),
    "SetFit's themes": ("peers/themes", setfit_themes),
    "BERTopic": ("peers/themes", bertopic),
}


def filled(page: str) -> str:
    def table(found: re.Match[str]) -> str:
        script, write = TABLES[found[1]]
        measured = (RESULTS / f"{script}.json").exists()
        text = write(recorded(script)) if measured else "This has not been measured."
        return f"<!-- table: {found[1]} -->\n\n{text}\n\n<!-- end -->"

    return re.sub(r"<!-- table: (.+?) -->.*?<!-- end -->", table, page, flags=re.DOTALL)


def fill() -> None:
    for name in ("speed.md", "peers.md"):
        path = ROOT / "docs" / "benchmarks" / name
        path.write_text(filled(path.read_text(encoding="utf-8")), encoding="utf-8")


if __name__ == "__main__":
    fill()
