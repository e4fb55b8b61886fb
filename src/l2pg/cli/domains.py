"""`l2pg domains`: list what a store holds."""

from dataclasses import asdict

import typer

from l2pg.cli.common import (
    JsonOption,
    StoreOption,
    emit_json,
    emit_table,
    name_encoders,
    open_store,
    percent,
)
from l2pg.learning.kinds import KINDS
from l2pg.learning.outcomes import DomainInfo


def domains(store: StoreOption = None, as_json: JsonOption = False) -> None:
    """List the domains, with the held-out accuracy that each had when it was learned."""
    opened = open_store(store)
    found, method = opened.domains(), opened.method
    encoders = [encoder.name for encoder in opened.encoders]
    if as_json:
        about = {"method": method, "encoder": encoders[0], "encoders": encoders}
        emit_json(about | {"domains": list(map(asdict, found))})
        return
    typer.echo(f"Method {method}, {name_encoders(encoders)}.\n")
    header = [
        "Domain",
        "Labels",
        "Classes",
        "Lenders",
        "Alone (95%)",
        "Transfer (95%)",
        "Learned",
        "Changed",
        "Notes",
    ]
    emit_table(header, (_row(domain, encoders) for domain in found))


def _row(domain: DomainInfo, encoders: list[str]) -> list[str]:
    scores, labels = domain.scores, sum(domain.labels.values())
    notes = (
        list(KINDS[domain.kind].notes) + ["private"] * domain.private + ["rebuilt"] * domain.rebuilt
    )
    if domain.themes:
        notes.append(f"{len(domain.themes)} theme{'s' * (len(domain.themes) > 1)}")
    if list(domain.stages) != encoders:
        notes.append(f"stages: {' + '.join(domain.stages)}")
    if "alone" in scores and scores["labels"] != labels:
        notes.append(f"scored at {scores['labels']:,} labels")
    return [
        domain.name,
        f"{labels:,}",
        str(len(domain.labels)),
        str(len(domain.borrowed_from)),
        *(percent(scores[k], "accuracy") if k in scores else "-" for k in ("alone", "transfer")),
        domain.learned or "-",
        domain.changed or "-",
        ", ".join(notes),
    ]
