"""`l2pg domains`: list what a store holds."""

from dataclasses import asdict

import typer

from l2pg.cli.common import JsonOption, StoreOption, emit_json, emit_table, open_store, percent
from l2pg.store import DomainInfo


def domains(store: StoreOption = None, as_json: JsonOption = False) -> None:
    """List the domains, with the held-out accuracy that each had when it was learned."""
    opened = open_store(store)
    found, method, encoder = opened.domains(), opened.method, opened.encoder.name
    if as_json:
        emit_json({"method": method, "encoder": encoder, "domains": list(map(asdict, found))})
        return
    typer.echo(f"Method {method}, encoder {encoder}.\n")
    header = ["Domain", "Labels", "Classes", "Lenders", "Alone (95%)", "Transfer (95%)", "Notes"]
    emit_table(header, map(_row, found))


def _row(domain: DomainInfo) -> list[str]:
    scores, labels = domain.scores, sum(domain.labels.values())
    notes = ["private"] * domain.private + ["rebuilt"] * domain.rebuilt
    if "alone" in scores and scores["labels"] != labels:
        notes.append(f"scored at {scores['labels']:,} labels")
    return [
        domain.name,
        f"{labels:,}",
        str(len(domain.labels)),
        str(len(domain.borrowed_from)),
        *(percent(scores[k], "accuracy") if k in scores else "-" for k in ("alone", "transfer")),
        ", ".join(notes),
    ]
