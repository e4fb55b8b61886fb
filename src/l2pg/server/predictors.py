"""Loaded classifiers that never outlive the state of the store that they came from."""

from l2pg.inference import Predictor
from l2pg.store import Store
from l2pg.store.changes import clean_name

_Loaded = dict[str | None, Predictor]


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

    def get(self, domain: str | None) -> Predictor:
        name = None if domain is None else clean_name(domain)
        revision, loaded = self.refresh()
        if name in loaded:
            return loaded[name]
        predictor = self._store.predictor(name)
        # A write may have come between, and forgetting it would bring this revision back.
        if self._store.revision() == revision:
            loaded[name] = predictor
        return predictor
