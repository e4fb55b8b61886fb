"""Give a store another encoder: as a later stage, or as the first for its later domains."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

from l2pg.encoders import PRESETS, EncoderSpec
from l2pg.errors import InputError, option
from l2pg.learning.changes import open_learner
from l2pg.learning.cnn.steps import bundled_base
from l2pg.learning.fits import Fit, Track
from l2pg.learning.history import require_merge
from l2pg.learning.merge import Merge
from l2pg.learning.settings import Settings
from l2pg.learning.snapshot import DEFAULT_METHOD, STARTER, Domain, Snapshot

UPGRADES = ("default", "accurate", "multilingual")
_SECOND_DEFAULT = "bundled"  # The stage's name, in a store whose first encoder was called default.


def choose_upgrade(snapshot: Snapshot, name: str) -> EncoderSpec:
    """The encoder of that name, or the reason why this store cannot take it."""
    open_learner(snapshot)
    if name not in UPGRADES:
        raise InputError(
            f"To upgrade, {option('encoder')} is default, accurate or multilingual, not {name!r}."
        )
    require_merge(snapshot, "have several encoders")
    spec = PRESETS[name]
    if spec.bundled and not any(other.bundled for other in snapshot.encoders):
        return replace(spec, name=_SECOND_DEFAULT) if name in snapshot.tracks else spec
    if name in snapshot.tracks or spec.bundled:
        raise InputError(
            f"The store already has the encoder '{name}'. A domain that lacks its stage gets it "
            f"when it is learned again with {option('replace', True)}."
        )
    if not spec.english_only and not all(other.english_only for other in snapshot.encoders):
        raise InputError("This store's encoder is not limited to English, so it reads every row.")
    return spec


def has_starter(snapshot: Snapshot) -> bool:
    return STARTER in snapshot.domains and snapshot.domains[STARTER].public


def bundled_starter(encoder: EncoderSpec, settings: Settings) -> Snapshot:
    """A new store of the bundled encoder. Its CNN is the starter, so nothing is trained."""
    fit = Fit((0, 0, 0), bundled_base(), bundled_base(), settings.temperature)
    starter = Domain({encoder.name: fit}, public=True)
    empty = Snapshot.empty(DEFAULT_METHOD, encoder)
    return Merge(settings).with_general(empty.with_domain(STARTER, starter))


def empty_snapshot(encoders: Sequence[EncoderSpec], settings: Settings) -> Snapshot:
    first, *later = (Snapshot.empty(DEFAULT_METHOD, encoder) for encoder in encoders)
    return reduce(lambda known, fresh: add_track(known, fresh, settings), later, first)


def add_track(snapshot: Snapshot, fresh: Snapshot, settings: Settings) -> Snapshot:
    """`fresh` is a new store of the other encoder, with or without the starter.

    A more accurate encoder serves only the starter and later domains. One that reads other
    languages also lends its starter to today's domains, for the rows that they had to leave out.
    """
    [(name, track)] = fresh.tracks.items()
    if track.encoder.bundled:
        return Merge(settings).with_general(_with_new_first(snapshot, Track(track.encoder)))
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
        elif fallback and not domain.kind.own_classes:
            borrowed = Fit(
                domain.counts, starter.contribution, {}, settings.on(track.encoder).temperature
            )
            lenders = tuple(sorted({*domain.borrowed_from, STARTER}))
            domain = replace(domain, fits={**domain.fits, name: borrowed}, borrowed_from=lenders)
        return replace(domain, history=tuple(upgraded(other, each) for each in domain.history))

    return replace(snapshot, domains={k: upgraded(k, v) for k, v in snapshot.domains.items()})


def _with_new_first(snapshot: Snapshot, track: Track) -> Snapshot:
    """Today's domains keep their encoders. An only one that reads all languages stays for those."""

    def retired(domain: Domain) -> Domain:
        return replace(domain, retired=True, history=tuple(map(retired, domain.history)))

    first, *later = snapshot.tracks.values()
    goes_on = not (first.encoder.english_only or later)
    snapshot = snapshot.with_track(replace(first, fallback=goes_on, retired=not goes_on))
    domains = {name: retired(domain) for name, domain in snapshot.domains.items()}
    return replace(snapshot.with_track(replace(track, sure=first.sure)), domains=domains)
