"""A domain's later life: taking a change back, gaining from newer domains, and a new name."""

from dataclasses import replace

from l2pg.errors import InputError, option
from l2pg.learning import changes, themes
from l2pg.learning.merge import Merge
from l2pg.learning.settings import Settings
from l2pg.learning.snapshot import DEFAULT_METHOD, STARTER, Domain, Snapshot

DEPTH = 5  # How many changes can be undone.


def succeeding(earlier: Domain, domain: Domain) -> Domain:
    """`domain`, with `earlier` as the version that `undo` restores.

    The version before its last lesson outlasts the others, so that the lesson can be corrected.
    """
    versions = [*earlier.history, replace(earlier, history=())]
    start = _before_last_lesson(replace(domain, history=tuple(versions)))
    while len(versions) > DEPTH:
        del versions[versions[0] is start]
    lenders = tuple(sorted({*earlier.borrowed_from, *domain.borrowed_from}))
    learned = domain.learned if earlier.unlabelled else earlier.learned
    return replace(domain, history=tuple(versions), borrowed_from=lenders, learned=learned)


def supersedable(domain: Domain) -> str | None:
    """Its last lesson, if it can be learned again from the version before that one."""
    known = len(domain.lessons) == 1 or _before_last_lesson(domain)
    return domain.lessons[-1] or None if known else None


def before_lesson(
    snapshot: Snapshot, name: str, lesson: str | None = None, afresh: bool = False
) -> Snapshot:
    """The store as it would be without that lesson of a domain or, `afresh`, without any.

    A domain with no labels is left out. Those that borrowed from it keep what they borrowed.
    """
    domain = snapshot.domains.get(name)
    if not (afresh or lesson):
        return snapshot.without(name) if domain and domain.unlabelled else snapshot
    require_merge(snapshot, "learn a lesson again")
    if lesson and not (domain and lesson == supersedable(domain)):
        raise InputError(f"'{name}' has changed since that lesson, so it cannot be learned again.")
    start = _before_last_lesson(domain) if domain and lesson else None
    if start and not start.unlabelled:
        return Merge().with_general(snapshot.with_domain(name, start))
    return Merge().with_general(snapshot.without(name))


def previous(snapshot: Snapshot, name: str) -> Domain:
    """The version that `undo` would restore."""
    require_merge(snapshot, "undo a change")
    if not (history := changes.find_domain(snapshot, name).history):
        raise InputError(
            f"'{name}' has no change to undo. Only its last {DEPTH} can be. "
            f"{option('replace', True)} and forgetting are for good, and so is all that came "
            "before a lender was forgotten."
        )
    return replace(history[-1], history=history[:-1])


def undo(snapshot: Snapshot, name: str) -> Snapshot:
    return Merge().with_general(snapshot.with_domain(name, previous(snapshot, name)))


def newer_lenders(snapshot: Snapshot, name: str) -> list[str]:
    """The domains that `refresh` would borrow from, for the classifiers or for the themes."""
    new, refreshed = _newer_lenders(snapshot, name), themes.refresh_themes(snapshot, name)
    kept = refreshed.domains[name].themes
    return sorted({*new, *(kept.borrowed_from if kept and refreshed is not snapshot else ())})


def refresh(snapshot: Snapshot, name: str) -> Snapshot:
    """The snapshot is given back as it was if there is nothing to gain."""
    new, refreshed = _newer_lenders(snapshot, name), themes.refresh_themes(snapshot, name)
    if new:
        domain = changes.without_scores(Merge().refreshed(refreshed, name, new))
    elif refreshed is not snapshot:
        domain = replace(refreshed.domains[name], changed=changes.today())
    else:
        return snapshot
    return snapshot.with_domain(name, succeeding(snapshot.domains[name], domain))


def rename(snapshot: Snapshot, old: str, new: str) -> Snapshot:
    changes.open_learner(snapshot)
    if changes.find_domain(snapshot, old).public or new == STARTER:
        raise InputError(f"The name '{STARTER}' is kept for the domain that comes with l2pg.")
    changes.check_new_name(snapshot if old == new else snapshot.without(old), new, learning=False)

    def lenders(names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(sorted(new if name == old else name for name in names))

    def renamed(domain: Domain) -> Domain:
        kept = domain.themes
        return replace(
            domain,
            borrowed_from=lenders(domain.borrowed_from),
            themes=kept and replace(kept, borrowed_from=lenders(kept.borrowed_from)),
            history=tuple(map(renamed, domain.history)),
        )

    domains = {
        new if name == old else name: renamed(each) for name, each in snapshot.domains.items()
    }
    snapshot = replace(snapshot, domains=domains)
    return Merge().with_general(snapshot) if snapshot.method == DEFAULT_METHOD else snapshot


def _newer_lenders(snapshot: Snapshot, name: str) -> list[str]:
    """This goes by names, kinds and the domain's own size, never by what a lender holds.

    Otherwise the choice would tell of a lender even after it was forgotten.
    """
    require_merge(snapshot, "refresh a domain")
    domain = changes.find_domain(snapshot, name)
    if domain.public or sum(domain.counts) >= Settings().refresh_rows:
        return []
    return [
        other
        for other, lender in snapshot.lenders(name).items()
        if other not in domain.borrowed_from and domain.kind.refreshes_from(lender.kind)
    ]


def _before_last_lesson(domain: Domain) -> Domain | None:
    """The newest version that had all its other lessons."""
    versions = (each for each in reversed(domain.history) if each.lessons == domain.lessons[:-1])
    return next(versions, None) if domain.lessons else None


def require_merge(snapshot: Snapshot, what: str) -> None:
    changes.open_learner(snapshot)
    if snapshot.method != DEFAULT_METHOD:
        raise InputError(f"Only a store of the method {DEFAULT_METHOD} can {what}.")
