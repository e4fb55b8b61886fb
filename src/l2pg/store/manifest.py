"""Between a store in memory and `store.json`, which names every tensor file."""

import hashlib
import json
from dataclasses import asdict
from pathlib import Path
from typing import Any, cast

import msgspec

from l2pg.arrays import Tensors
from l2pg.data.labels import LabelSet
from l2pg.encoders import EncoderSpec
from l2pg.errors import StoreError
from l2pg.learning.fits import Distilled, Fit, Track
from l2pg.learning.kinds import KINDS
from l2pg.learning.snapshot import Domain, Snapshot
from l2pg.models.themes import Themes
from l2pg.store import schema
from l2pg.store.migration import migrate
from l2pg.store.parts import EVERY_DOMAIN, Part, write_part

MANIFEST = "store.json"


def to_manifest(snapshot: Snapshot, folder: Path) -> bytes:
    """Write any new tensors into `folder`, and give the manifest that names them."""

    def part(tensors: Tensors) -> str | None:
        return write_part(folder, tensors) if tensors else None

    def fit(found: Fit) -> schema.Fit:
        parts = part(found.classifier), part(found.contribution)
        return schema.Fit(found.counts, float(found.temperature), *parts)

    def track(found: Track) -> schema.Track:
        return schema.Track(
            encoder=schema.Encoder(**asdict(found.encoder)),
            base=part(found.base),
            shared=part(found.shared),
            general=fit(found.general) if found.general else None,
            sure=found.sure,
            fallback=found.fallback,
            retired=found.retired,
        )

    def distilled(found: Distilled) -> schema.Distilled:
        weights = write_part(folder, found.weights)
        return schema.Distilled(weights, found.temperature, dict(found.sure))

    def themes(found: Themes) -> schema.Themes:
        space, weights = schema.Encoder(**asdict(found.space)), write_part(folder, found.weights)
        return schema.Themes(
            found.rules, space, weights, part(found.contribution), found.borrowed_from
        )

    def domain(found: Domain) -> schema.Domain:
        return schema.Domain(
            label_set=schema.LabelSet(**asdict(found.label_set)),
            fits={encoder: fit(each) for encoder, each in found.fits.items()},
            scores=cast(schema.Scores, found.scores),
            private=found.private,
            public=found.public,
            rebuilt=found.rebuilt,
            retired=found.retired,
            lessons=found.lessons,
            themes=themes(found.themes) if found.themes else None,
            borrowed_from=found.borrowed_from,
            label_mapping=None if found.label_mapping is None else dict(found.label_mapping),
            distilled=distilled(found.distilled) if found.distilled else None,
            learned=found.learned,
            changed=found.changed,
            history=tuple(map(domain, found.history)),
            kind=cast(Any, found.kind.name),
        )

    body = msgspec.to_builtins(
        schema.Manifest(
            format=3,
            method=snapshot.method,
            predict_only=snapshot.predict_only,
            tracks=tuple(map(track, snapshot.tracks.values())),
            domains={name: domain(found) for name, found in snapshot.domains.items()},
        )
    )
    msgspec.convert(body, schema.Manifest)  # Never replace a good manifest with an unreadable one.
    return json.dumps(body | {"checksum": _checksum(body)}, indent=1).encode()


def from_manifest(data: bytes, folder: Path) -> Snapshot:
    """Tensors load when first used."""

    def part(checksum: str | None, owner: str) -> Tensors:
        return Part(folder, checksum, owner) if checksum else {}

    def fit(record: schema.Fit, owner: str) -> Fit:
        parts = part(record.classifier, owner), part(record.contribution, owner)
        return Fit(record.counts, *parts, record.temperature)

    def track(record: schema.Track) -> Track:
        return Track(
            encoder=EncoderSpec(**msgspec.structs.asdict(record.encoder)),
            base=part(record.base, EVERY_DOMAIN),
            shared=part(record.shared, EVERY_DOMAIN),
            general=fit(record.general, EVERY_DOMAIN) if record.general else None,
            sure=record.sure,
            fallback=record.fallback,
            retired=record.retired,
        )

    def themes(record: schema.Themes, owner: str) -> Themes:
        space = EncoderSpec(**msgspec.structs.asdict(record.space))
        parts = part(record.weights, owner), part(record.contribution, owner)
        return Themes(record.rules, space, *parts, record.borrowed_from)

    def domain(record: schema.Domain, owner: str) -> Domain:
        first = record.distilled
        return Domain(
            fits={encoder: fit(each, owner) for encoder, each in record.fits.items()},
            label_set=LabelSet(**msgspec.structs.asdict(record.label_set)),
            private=record.private,
            public=record.public,
            rebuilt=record.rebuilt,
            retired=record.retired,
            lessons=record.lessons,
            themes=themes(record.themes, owner) if record.themes else None,
            borrowed_from=record.borrowed_from,
            label_mapping=record.label_mapping,
            scores=record.scores,
            distilled=Distilled(part(first.weights, owner), first.temperature, first.sure)
            if first
            else None,
            learned=record.learned,
            changed=record.changed,
            history=tuple(domain(earlier, owner) for earlier in record.history),
            kind=KINDS[record.kind],
        )

    manifest = _validate(data, folder)
    return Snapshot(
        manifest.method,
        {record.encoder.name: track(record) for record in manifest.tracks},
        {name: domain(record, f"'{name}'") for name, record in manifest.domains.items()},
        manifest.predict_only,
    )


def _validate(data: bytes, folder: Path) -> schema.Manifest:
    try:
        body = json.loads(data)
        if body["format"] > schema.FORMAT:
            raise StoreError(
                f"The store in {folder} has format version {body['format']}, and this release "
                f"reads up to version {schema.FORMAT}. Upgrade l2pg."
            )
        if body.pop("checksum") != _checksum(body):
            raise ValueError("it does not match its checksum")
        return msgspec.convert(migrate(body), schema.Manifest)
    except (ValueError, KeyError, TypeError, RecursionError, msgspec.MsgspecError) as error:
        raise StoreError(
            f"The store is damaged: {folder / MANIFEST} cannot be read ({error}). "
            "Restore the store from a backup."
        ) from error


def _checksum(body: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(body).encode()).hexdigest()
