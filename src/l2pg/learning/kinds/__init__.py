"""One class for each kind of domain. Nothing else compares a kind's name."""

from l2pg.data.rows import Labelled
from l2pg.errors import InputError
from l2pg.learning.kinds.kind import Context, Encoding, Kind
from l2pg.learning.kinds.own_labels import OwnLabels
from l2pg.learning.kinds.sentiment import Aspects, Sentiment

__all__ = ["KINDS", "Aspects", "Context", "Encoding", "Kind", "OwnLabels", "Sentiment", "kind_of"]

KINDS = {kind.name: kind for kind in (Sentiment(), OwnLabels(), Aspects())}


def kind_of(rows: Labelled) -> Kind:
    """The kind of domain that these rows would teach."""
    if rows.terms is None:
        return OwnLabels() if rows.mapping.own else Sentiment()
    if rows.mapping.own:
        raise InputError("Aspects take the sentiment classes, and so cannot have own labels.")
    return Aspects()
