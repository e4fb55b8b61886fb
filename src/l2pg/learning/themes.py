"""A domain's themes, from one state of a store to the next. Only `Domain.themes` changes here."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace as changed

from l2pg.data.coded import Coded
from l2pg.encoders import BUNDLED
from l2pg.errors import InputError, StoreError
from l2pg.learning.snapshot import Snapshot
from l2pg.models.aspects import MAX_KEPT, Aspect
from l2pg.models.clause_table import ClauseTable
from l2pg.models.matching import in_space, named_themes, no_themes
from l2pg.models.themes import LOANS, START, Themes
from l2pg.themes import ThemeScores, find
from l2pg.themes.coding import learn_codes, with_frame
from l2pg.themes.loans import borrowed, may_borrow


def find_and_keep(
    snapshot: Snapshot, name: str, table: ClauseTable, count: int | None = None
) -> Snapshot:
    """Beside kept themes, these are new ones from what they miss. With none, nothing changes."""
    kept = _kept(snapshot, name)
    if not len(table):
        raise InputError("No text can be read, so there are no themes to find.")
    found = find(table, count, kept and in_space(kept, table.space))
    if kept and len(found.rules) == len(kept.rules):
        return snapshot
    moved = kept and kept.space != table.space
    return _with(snapshot, name, with_loans(snapshot, name, found) if moved else found)


def edit_themes(
    snapshot: Snapshot,
    name: str,
    names: Sequence[Aspect] | None = None,
    rename: Mapping[str, str] | None = None,
    merge: Mapping[str, Sequence[str]] | None = None,
    drop: Collection[str] = (),
) -> Snapshot:
    """Drop, merge, rename, and then add `names`. `merge` has the themes that go into each new one.

    A theme that is named again stays as it is, unless it is a bare name and gets other hints.
    """
    themes = _kept(snapshot, name) or no_themes(BUNDLED)
    for dropped in drop:
        themes = themes.without(dropped)
    for new, parts in (merge or {}).items():
        themes = themes.merged(parts, new)
    for old, new in (rename or {}).items():
        themes = themes.renamed(old, new)
    if not names:
        return _with(snapshot, name, themes)
    for aspect in names:
        if aspect.hints and themes.spelled(aspect.name):
            themes = _without_hints(themes, aspect)
    return keep_themes(snapshot, name, named_themes(names, themes.space, themes))


def keep_themes(snapshot: Snapshot, name: str, themes: Themes) -> Snapshot:
    """Make these the domain's themes, wherever they were edited."""
    return _with(snapshot, name, with_loans(snapshot, name, themes))


def learn_themes(
    snapshot: Snapshot,
    name: str,
    table: ClauseTable,
    coded: Coded,
    add: bool = False,
    replace: bool = False,
) -> tuple[Snapshot, ThemeScores]:
    """`table` has the clauses of the coded texts. With `replace`, only the hints are kept."""
    themes = _kept(snapshot, name) or no_themes(table.space)
    if replace:
        hints = {rule.theme: rule.hints for rule in themes.rules if not rule.dropped}
        frame = [Aspect(each, hints.get(themes.spelled(each) or "", ())) for each in coded.names]
        themes = named_themes(frame, table.space, no_themes(table.space))
    themes = in_space(themes, table.space)
    themes = with_loans(snapshot, name, with_frame(themes, coded, add), afresh=replace)
    themes, scores = learn_codes(themes, table, coded)
    return _with(snapshot, name, themes), scores


def with_loans(snapshot: Snapshot, name: str, themes: Themes, afresh: bool = False) -> Themes:
    """Names that are new to the domain, which need not exist, borrow from today's lenders.

    So does any rule with a loan that the store does not hold, since its lender may have gone.
    """
    kept = _kept(snapshot, name)
    stored = set(_origins(kept) if kept and not afresh else ())
    places = [
        place
        for place, (rule, origin) in enumerate(zip(themes.rules, _origins(themes), strict=True))
        if origin not in stored and (rule.lent or rule.origin == "named")
    ]
    themes = changed(themes, borrowed_from=kept.borrowed_from if kept else ())
    return _borrowing(themes, _lenders(snapshot, name), places)


def refresh_themes(snapshot: Snapshot, name: str) -> Snapshot:
    """Take up what the lenders know now. With no lender or no name, the snapshot is given back.

    Whether it is a change never goes by what they hold, since `undo` would then tell of that.
    """
    kept, lenders = _kept(snapshot, name), _lenders(snapshot, name)
    if not (kept and lenders and may_borrow(kept)):
        return snapshot
    return _with(snapshot, name, _borrowing(kept, lenders, may_borrow(kept)))


def borrowers(snapshot: Snapshot, lender: str) -> list[str]:
    """Those whose themes, now or in a version that `undo` restores, may owe something to it."""
    return sorted(
        name
        for name, domain in snapshot.domains.items()
        if any(v.themes and lender in v.themes.borrowed_from for v in (domain, *domain.history))
    )


def forget_lender(snapshot: Snapshot, lender: str, damaged: Collection[str] = ()) -> Snapshot:
    """Rebuild its borrowers' rules from their own and their other lenders', less the `damaged`.

    Every rule is rebuilt, whatever names the lender had, since those came from its rows.
    """
    for name in borrowers(snapshot, lender):
        if not (kept := _kept(snapshot, name)) or lender not in kept.borrowed_from:
            continue
        left = [other for other in kept.borrowed_from if other != lender]
        lenders = _lenders(snapshot, name)
        sound = [lenders[other] for other in left if other in lenders.keys() - set(damaged)]
        try:
            rebuilt = borrowed(kept.alone(), sound, may_borrow(kept))
            themes = changed(rebuilt, borrowed_from=tuple(left))
        except StoreError:  # Its own files are damaged, which may not keep a client in the store.
            themes = None
        snapshot = snapshot.with_domain(name, changed(snapshot.domains[name], themes=themes))
    return snapshot


def _kept(snapshot: Snapshot, name: str) -> Themes | None:
    return snapshot.domains[name].themes if name in snapshot.domains else None


def _with(snapshot: Snapshot, name: str, themes: Themes) -> Snapshot:
    if len(themes.names) > MAX_KEPT:
        raise InputError(f"A domain may keep {MAX_KEPT} themes, not {len(themes.names)}.")
    return snapshot.with_domain(name, changed(snapshot.domains[name], themes=themes))


def _lenders(snapshot: Snapshot, borrower: str) -> dict[str, Themes]:
    """In name order. This never goes by their themes' names, which came from their rows."""
    return {
        name: domain.themes
        for name, domain in sorted(snapshot.domains.items())
        if domain.themes and not domain.private and name != borrower
    }


def _borrowing(themes: Themes, lenders: Mapping[str, Themes], places: Sequence[int]) -> Themes:
    """Every lender is recorded, even if no rule took anything from it."""
    themes = borrowed(themes, list(lenders.values()), places)
    if not may_borrow(themes):
        return themes
    return changed(themes, borrowed_from=tuple(sorted({*themes.borrowed_from, *lenders})))


def _origins(themes: Themes) -> list[bytes]:
    """What each rule started from, and was lent."""
    pairs = zip(themes.contribution[START], themes.weights[LOANS], strict=True)
    return [start.tobytes() + loan.tobytes() for start, loan in pairs]


def _without_hints(themes: Themes, aspect: Aspect) -> Themes:
    """Without the theme, so that it can be made again with these hints."""
    places, rules = themes.places(aspect.name), themes.rules_of(aspect.name)
    if [rule.hints for rule in rules] == [aspect.hints]:
        return themes
    if any(rule.origin != "named" for rule in rules):
        raise InputError(
            f"The theme '{aspect.name}' was found or learned, and hints would undo that. Give its "
            "name alone, or drop it first."
        )
    return themes.take([place for place in range(len(themes.rules)) if place not in places])
