"""Format version 1: `store.json`, which names every tensor file. docs/store.md describes it."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from l2pg.arrays import Tensors
from l2pg.encoders import EncoderSpec
from l2pg.errors import StoreError
from l2pg.methods import Domain, Memory
from l2pg.store.parts import Part, write_part

FORMAT = 1
MANIFEST = "store.json"


@dataclass(frozen=True)
class Contents:
    """A whole store at one moment."""

    method: str
    encoder: EncoderSpec
    memory: Memory = field(default_factory=Memory)
    predict_only: bool = False


def to_manifest(contents: Contents, folder: Path) -> bytes:
    """Write any new tensors into `folder`, and give the manifest that names them."""

    def entry(domain: Domain) -> dict[str, Any]:
        return {
            "counts": domain.counts,
            "temperature": domain.temperature,
            "private": domain.private,
            "rebuilt": domain.rebuilt,
            "borrowed_from": domain.borrowed_from,
            "label_mapping": domain.label_mapping,
            "scores": domain.scores,
            "classifier": write_part(folder, domain.classifier),
            "kept": write_part(folder, domain.kept),
        }

    memory = contents.memory
    body = {
        "format": FORMAT,
        "method": contents.method,
        "encoder": asdict(contents.encoder),
        "predict_only": contents.predict_only,
        "shared": write_part(folder, memory.shared),
        "state": write_part(folder, memory.state),
        "general": memory.general and entry(memory.general),
        "domains": {name: entry(domain) for name, domain in memory.domains.items()},
    }
    return json.dumps(body | {"checksum": _checksum(body)}, indent=1).encode()


def from_manifest(data: bytes, folder: Path) -> Contents:
    def part(checksum: str | None) -> Tensors:
        return Part(folder, checksum) if checksum else {}

    def domain(entry: dict[str, Any]) -> Domain:
        parts: dict[str, Any] = {name: part(entry[name]) for name in ("classifier", "kept")}
        tuples: dict[str, Any] = {name: tuple(entry[name]) for name in ("counts", "borrowed_from")}
        return Domain(**(entry | parts | tuples))

    try:
        body = json.loads(data)
        if body["format"] > FORMAT:
            raise StoreError(
                f"The store in {folder} has format version {body['format']}, and this release "
                f"reads up to version {FORMAT}. Upgrade l2pg."
            )
        if body.pop("checksum") != _checksum(body):
            raise ValueError("it does not match its checksum")
        memory = Memory(
            {name: domain(entry) for name, entry in body["domains"].items()},
            part(body["shared"]),
            part(body["state"]),
            body["general"] and domain(body["general"]),
        )
        return Contents(
            body["method"], EncoderSpec(**body["encoder"]), memory, body["predict_only"]
        )
    except (ValueError, KeyError, TypeError) as error:
        raise StoreError(
            f"The store is damaged: {folder / MANIFEST} cannot be read ({error}). "
            "Restore the store from a backup."
        ) from error


def _checksum(body: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(body).encode()).hexdigest()
