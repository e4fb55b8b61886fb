"""Give a store another encoder, as a later stage."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

from l2pg.encoders import PRESETS, EncoderSpec
from l2pg.errors import InputError, option
from l2pg.learning.changes import open_learner
from l2pg.learning.settings import Settings
from l2pg.learning.snapshot import DEFAULT_METHOD, STARTER, Domain, Fit, Snapshot

UPGRADES = ("accurate", "multilingual")


def choose_upgrade(snapshot: Snapshot, name: str) -> EncoderSpec:
    """The encoder of that name, or the reason why this store cannot take it."""
    open_learner(snapshot)
    if name not in UPGRADES:
        raise InputError(
            f"To upgrade, {option('encoder')} is {' or '.join(UPGRADES)}, not {name!r}."
        )
    if snapshot.method != DEFAULT_METHOD:
        raise InputError(f"Only a store of the method {DEFAULT_METHOD} can have several encoders.")
    if name in snapshot.tracks:
        raise InputError(
            f"The store already has the encoder '{name}'. A domain that lacks its stage gets it "
            f"when it is learned again with {option('replace', True)}."
        )
    spec = PRESETS[name]
    if not spec.english_only and not all(other.english_only for other in snapshot.encoders):
        raise InputError("This store's encoder is not limited to English, so it reads every row.")
    return spec


def has_starter(snapshot: Snapshot) -> bool:
    return STARTER in snapshot.domains and snapshot.domains[STARTER].public


def empty_snapshot(encoders: Sequence[EncoderSpec], settings: Settings) -> Snapshot:
    first, *later = (Snapshot.empty(DEFAULT_METHOD, encoder) for encoder in encoders)
    return reduce(lambda known, fresh: add_track(known, fresh, settings), later, first)


def add_track(snapshot: Snapshot, fresh: Snapshot, settings: Settings) -> Snapshot:
    """`fresh` is a new store of the other encoder, with or without the starter.

    A more accurate encoder serves only the starter and later domains. One that reads other
    languages also lends its starter to today's domains, for the rows that they had to leave out.
    """
    [(name, track)] = fresh.tracks.items()
    fallback = not track.encoder.english_only
    if not fallback:
        for earlier in snapshot.tracks.values():
            snapshot = snapshot.with_track(replace(earlier, sure=settings.sure))
    snapshot = snapshot.with_track(replace(track, fallback=fallback))
    if STARTER not in fresh.domains:
        return snapshot
    starter = fresh.domains[STARTER].fits[name]

    def upgraded(other: str, domain: Domain) -> Domain:
        if other == STARTER:
            domain = replace(domain, fits={**domain.fits, name: starter})
        elif fallback and domain.kind != "labels":
            borrowed = Fit(domain.counts, starter.contribution, {}, settings.temperature)
            lenders = tuple(sorted({*domain.borrowed_from, STARTER}))
            domain = replace(domain, fits={**domain.fits, name: borrowed}, borrowed_from=lenders)
        return replace(domain, history=tuple(upgraded(other, each) for each in domain.history))

    return replace(snapshot, domains={k: upgraded(k, v) for k, v in snapshot.domains.items()})
