"""Loaded classifiers that never outlive the state of the store that they came from."""

from typing import NamedTuple

from l2pg.learning.changes import clean_name
from l2pg.models.predictor import Predictor
from l2pg.store import Store


class Served(NamedTuple):
    """Where no domain was named, `answerer` says in words what the predictor is."""

    predictor: Predictor
    answerer: str | None


_Loaded = dict[str | None, Served]


class Predictors:
    """Safe without a lock: threads that race only load the same classifier twice."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._state: tuple[str, _Loaded] = ("", {})

    def refresh(self) -> tuple[str, _Loaded]:
        """Drop everything if the store has changed, since `forget` rebuilds other domains too."""
        revision, state = self._store.revision(), self._state
        if revision != state[0]:
            self._store.domains()  # Raises if the manifest is damaged, so that /health shows it.
            state = self._state = (revision, {})
        return state

    def get(self, domain: str | None) -> Served:
        name = None if domain is None else clean_name(domain)
        revision, loaded = self.refresh()
        if name in loaded:
            return loaded[name]
        served = Served(
            self._store.predictor(name), None if name else self._store.describe_shared()
        )
        # A write may have come between, and forgetting it would bring this revision back.
        if self._store.revision() == revision:
            loaded[name] = served
        return served
