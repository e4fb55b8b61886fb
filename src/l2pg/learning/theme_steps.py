"""A change to a domain's themes as a store makes it: from texts, and with a way back."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from l2pg.data.coded import Coded
from l2pg.encoders import EncoderSpec
from l2pg.errors import InputError, option
from l2pg.learning import changes, history, themes
from l2pg.learning.snapshot import Snapshot
from l2pg.models.clause_table import ClauseTable
from l2pg.models.predictor import Predictor
from l2pg.themes import ThemeScores, read_clauses, sample


def changed(
    snapshot: Snapshot, name: str, private: bool, step: Callable[[Snapshot], Snapshot]
) -> tuple[Snapshot, None]:
    """Take a `step` on the domain's themes, as one change. The domain is made if need be."""
    start = _with_domain(snapshot, name, private)
    done = step(start)
    if done is start:
        return snapshot, None
    domain = replace(done.domains[name], changed=changes.today())
    return done.with_domain(name, history.succeeding(start.domains[name], domain)), None


def find(
    snapshot: Snapshot,
    name: str,
    texts: Sequence[str],
    count: int | None,
    any_language: bool,
    device: str,
) -> Snapshot:
    kept = snapshot.domains[name].themes
    table = _read(
        snapshot, name, sample(texts), kept.fixed_space if kept else None, any_language, device
    )
    return themes.find_and_keep(snapshot, name, table, count)


def learn(
    snapshot: Snapshot,
    name: str,
    coded: Coded,
    *,
    add: bool,
    afresh: bool,
    private: bool,
    any_language: bool,
    device: str,
) -> tuple[Snapshot, ThemeScores]:
    """To turn private, a domain that is learned `afresh` first takes back all that it has lent."""
    if add and afresh:
        raise InputError(f"Choose {option('add')} or {option('replace')}, not both.")
    if add or afresh:
        domain = changes.find_domain(snapshot, name)
        if afresh and private and not domain.private:
            withdrawn = replace(domain, private=True, history=())
            snapshot = changes.forget(snapshot, name).with_domain(name, withdrawn)
    start = _with_domain(snapshot, name, private)
    kept = None if afresh else start.domains[name].themes
    table = _read(
        start, name, coded.texts, kept.fixed_space if kept else None, any_language, device
    )
    done, scores = themes.learn_themes(start, name, table, coded, add, afresh)
    return changed(start, name, private, lambda _: done)[0], scores


def _read(
    snapshot: Snapshot,
    name: str,
    texts: Sequence[str],
    space: EncoderSpec | None,
    any_language: bool,
    device: str,
) -> ClauseTable:
    """Only the clauses' topics are wanted, so the least effort will do."""
    predictor = Predictor(snapshot.cascade(snapshot.domains[name]), device)
    return read_clauses(predictor, texts, space, "low", any_language)


def _with_domain(snapshot: Snapshot, name: str, private: bool) -> Snapshot:
    history.require_merge(snapshot, "keep themes")
    if name not in snapshot.domains:
        return changes.with_new_domain(snapshot, name, private)
    if snapshot.domains[name].public:
        raise InputError(f"'{name}' comes with l2pg, and keeps no themes. Name another domain.")
    if private:
        changes.check_private(snapshot, name)
    return snapshot
