"""A domain's later life: taking a change back, gaining from newer domains, and a new name."""

from dataclasses import replace
from functools import reduce

from l2pg.errors import InputError, option
from l2pg.learning import changes
from l2pg.learning.merge import Merge
from l2pg.learning.settings import Settings
from l2pg.learning.snapshot import DEFAULT_METHOD, STARTER, Domain, Snapshot

DEPTH = 5  # How many changes can be undone.


def succeeding(earlier: Domain, domain: Domain) -> Domain:
    """`domain`, with `earlier` as the version that `undo` restores."""
    return replace(domain, history=(*earlier.history, replace(earlier, history=()))[-DEPTH:])


def previous(snapshot: Snapshot, name: str) -> Domain:
    """The version that `undo` would restore."""
    _require_merge(snapshot, "undo a change")
    if not (history := changes.find_domain(snapshot, name).history):
        raise InputError(
            f"'{name}' has no change to undo. Only the last {DEPTH} additions, refreshes and "
            f"distillations can be. {option('replace', True)} and forgetting are for good, and so "
            "is all that came before a lender was forgotten."
        )
    return replace(history[-1], history=history[:-1])


def undo(snapshot: Snapshot, name: str) -> Snapshot:
    return _with_general(snapshot.with_domain(name, previous(snapshot, name)))


def newer_lenders(snapshot: Snapshot, name: str) -> list[str]:
    """The domains that `refresh` would borrow from.

    This goes by names and by the domain's own size, never by what a lender holds. Otherwise the
    choice would tell of a lender even after it was forgotten.
    """
    _require_merge(snapshot, "refresh a domain")
    domain = changes.find_domain(snapshot, name)
    if domain.public or sum(domain.counts) >= Settings().refresh_rows:
        return []
    return [
        other
        for other, lender in snapshot.lenders(name, domain.kind, domain.label_set).items()
        # Only rows could teach own labels what a new sentiment merge means.
        if other not in domain.borrowed_from
        and (domain.kind == "labels") == (lender.kind == "labels")
    ]


def refresh(snapshot: Snapshot, name: str) -> Snapshot:
    """The snapshot is given back as it was if there is nothing to gain."""
    if not (new := newer_lenders(snapshot, name)):
        return snapshot
    earlier, merge = snapshot.domains[name], Merge()
    fits = {encoder: merge.refreshed(snapshot, encoder, name, new) for encoder in earlier.fits}
    lenders = tuple(sorted({*earlier.borrowed_from, *new}))
    domain = changes.without_scores(replace(earlier, fits=fits, borrowed_from=lenders))
    return snapshot.with_domain(name, succeeding(earlier, domain))


def rename(snapshot: Snapshot, old: str, new: str) -> Snapshot:
    changes.open_learner(snapshot)
    if changes.find_domain(snapshot, old).public or new == STARTER:
        raise InputError(f"The name '{STARTER}' is kept for the domain of the bundled texts.")
    changes.check_new_name(snapshot if old == new else snapshot.without(old), new, learning=False)

    def renamed(domain: Domain) -> Domain:
        lenders = sorted(new if name == old else name for name in domain.borrowed_from)
        return replace(
            domain, borrowed_from=tuple(lenders), history=tuple(map(renamed, domain.history))
        )

    domains = {
        new if name == old else name: renamed(each) for name, each in snapshot.domains.items()
    }
    snapshot = replace(snapshot, domains=domains)
    return _with_general(snapshot) if snapshot.method == DEFAULT_METHOD else snapshot


def _with_general(snapshot: Snapshot) -> Snapshot:
    return reduce(Merge().with_general, snapshot.tracks, snapshot)


def _require_merge(snapshot: Snapshot, what: str) -> None:
    changes.open_learner(snapshot)
    if snapshot.method != DEFAULT_METHOD:
        raise InputError(f"Only a store of the method {DEFAULT_METHOD} can {what}.")
