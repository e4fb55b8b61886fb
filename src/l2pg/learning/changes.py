"""The rules for naming, forgetting and exporting, from one state of a store to the next."""

import unicodedata
from collections.abc import Collection, Iterable
from dataclasses import replace
from datetime import UTC, date, datetime
from functools import reduce

from l2pg.errors import InputError, StoreError, UnknownDomainError, option
from l2pg.learning import themes
from l2pg.learning.fits import Fit
from l2pg.learning.learner import Learner, load_learner
from l2pg.learning.merge import Merge
from l2pg.learning.snapshot import DEFAULT_METHOD, Domain, Snapshot

MAX_NAME_CHARACTERS = 100


def today() -> date:
    return datetime.now(UTC).date()


def clean_name(name: str) -> str:
    """Names live only inside the manifest, so any printable text will do."""
    if not (isinstance(name, str) and name.strip() and name.isprintable()):
        raise InputError(f"A domain's name must be printable text, not {name!r}.")
    if len(name) > MAX_NAME_CHARACTERS:
        raise InputError(f"A domain's name has at most {MAX_NAME_CHARACTERS} characters.")
    return unicodedata.normalize("NFC", name.strip())


def check_new_name(snapshot: Snapshot, name: str, learning: bool = True) -> None:
    """A name that differs only in case or spacing is a slip, and `forget` would miss it."""

    def plain(text: str) -> str:
        return "".join(unicodedata.normalize("NFKC", text).casefold().split())

    for other in sorted(snapshot.domains, key=lambda other: other != name):
        if plain(other) == plain(name):
            alike = f", which differs from '{name}' only in case or spacing" * (other != name)
            ways = (
                f"Give it more rows with {option('add', True)}, learn it afresh with "
                f"{option('replace', True)}, or choose"
            )
            raise InputError(
                f"The store already has a domain '{other}'{alike}. "
                f"{ways if learning else 'Choose'} another name."
            )


def find_domain(snapshot: Snapshot, name: str | None) -> Domain:
    found = snapshot.general if name is None else snapshot.domains.get(clean_name(name))
    if found:
        return found
    if name is None:
        raise UnknownDomainError(
            f"This store has no shared classifier. Name a domain with {option('domain')}. "
            f"It holds: {some_names(snapshot.domains)}."
        )
    raise UnknownDomainError(
        f"The store has no domain '{name}'. It holds: {some_names(snapshot.domains)}."
    )


def some_names(domains: Iterable[str]) -> str:
    names = sorted(domains)
    return ", ".join(names[:20]) + (", ..." if names[20:] else "") or "no domains yet"


def open_learner(snapshot: Snapshot, device: str = "cpu") -> Learner:
    if snapshot.predict_only:
        raise StoreError("This store is an export, which can only predict.")
    return load_learner(snapshot.method, device)


def check_private(snapshot: Snapshot, name: str) -> None:
    """A domain cannot turn private, short of being forgotten."""
    if name in snapshot.domains and not snapshot.domains[name].private:
        raise InputError(
            f"Other domains may already have borrowed from '{name}'. To make it private, "
            f"learn it again with {option('replace', True)} and {option('private', True)}."
        )


def with_new_domain(snapshot: Snapshot, name: str, private: bool = False) -> Snapshot:
    """With a domain that has no labels. It answers with what it borrows now, and keeps to that."""
    open_learner(snapshot)
    check_new_name(snapshot, name, learning=False)
    fits = {encoder.name: Fit((0, 0, 0), {}) for encoder in snapshot.encoders_for(name)}
    domain = Domain(fits, private=private, learned=today(), changed=today())
    return Merge().rebuilt(snapshot.with_domain(name, domain), name)


def influences(snapshot: Snapshot, name: str) -> tuple[str, ...]:
    """The other domains whose rows shape this one's predictions. Shared weights saw them all."""
    shared = any(track.shared for track in snapshot.tracks.values())
    others = snapshot.domains if shared else snapshot.domains[name].all_lenders
    return tuple(sorted(set(others) - {name}))


def check_removal(snapshot: Snapshot, name: str) -> None:
    find_domain(snapshot, name)
    if not open_learner(snapshot).separable:
        raise InputError(
            f"The method {snapshot.method} mixes all domains together, so it cannot remove "
            f"'{name}' exactly. Delete the whole store instead. The default method, "
            f"{DEFAULT_METHOD}, can remove a domain."
        )


def borrowers(snapshot: Snapshot, name: str) -> list[str]:
    """The domains that `forget` would change."""
    return sorted({*snapshot.borrowers(name), *themes.borrowers(snapshot, name)})


def forget(snapshot: Snapshot, name: str, damaged: Collection[str] = ()) -> Snapshot:
    """Its borrowers are rebuilt, and all else that saw the departed rows goes.

    It does without the `damaged` domains, so that they can never keep a client in the store.
    """
    others = themes.borrowers(snapshot, name)
    snapshot = themes.forget_lender(forget_labels(snapshot, name, damaged), name, damaged)
    for other in others:
        domain = replace(snapshot.domains[other], rebuilt=True, changed=today(), history=())
        snapshot = snapshot.with_domain(other, domain)
    return snapshot


def forget_labels(snapshot: Snapshot, name: str, damaged: Collection[str] = ()) -> Snapshot:
    """Without the domain, and with the classifiers that borrowed from it rebuilt by the method."""
    check_removal(snapshot, name)
    others, before = snapshot.borrowers(name), snapshot.without(name)
    sound = reduce(Snapshot.without, set(damaged) - {name}, snapshot)
    after = open_learner(snapshot).forget(sound, name)
    snapshot = replace(after, domains={**before.domains, **after.domains})
    for other in others:
        domain = without_scores(after.domains.get(other) or _on_its_own(before.domains[other]))
        snapshot = snapshot.with_domain(other, replace(domain, rebuilt=True, history=()))
    return snapshot


def without_scores(domain: Domain) -> Domain:
    """A domain whose classifiers changed without its rows, less what described the old ones."""
    kept = {k: v for k, v in domain.scores.items() if k in ("labels", "alone", "random")}
    if domain.stands_alone and domain.kind.own_classes and "alone" in kept:
        kept["transfer"] = kept["alone"]  # It is again what was scored so.
    return replace(domain, scores=kept, distilled=None, changed=today())


def _on_its_own(domain: Domain) -> Domain:
    """Its contributions answer for it. They need not be read, and work again once restored."""
    fits = {
        encoder: Fit(fit.counts, fit.contribution, fit.contribution)
        for encoder, fit in domain.fits.items()
        if fit.contribution
    }
    return replace(domain, fits=fits, borrowed_from=())


def exported(snapshot: Snapshot, name: str) -> Snapshot:
    """One domain's classifiers, and nothing to learn from."""
    domain = find_domain(snapshot, name)
    snapshot.cascade(domain)  # It refuses a domain that cannot answer.
    fits, tracks = {}, {}
    for encoder, track in snapshot.tracks.items():
        if fit := domain.fits.get(encoder):
            own = domain.kind.export(fit.classifier)
            fits[encoder] = Fit(fit.counts, {**track.shared, **own}, {}, fit.temperature)
            tracks[encoder] = replace(track, base={}, shared={}, general=None, retired=False)
    kept = domain.themes and domain.themes.for_predicting()
    alone = replace(domain, fits=fits, themes=kept, borrowed_from=(), lessons=(), history=())
    return Snapshot(snapshot.method, tracks, {name: alone}, predict_only=True)
