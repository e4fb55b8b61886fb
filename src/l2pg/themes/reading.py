"""From texts to the table of their clauses."""

from collections.abc import Sequence

from l2pg.encoders import EncoderSpec
from l2pg.encoders.batching import chunks_of
from l2pg.models.cascade import Effort
from l2pg.models.clause_table import ClauseTable
from l2pg.models.predictor import Predictor
from l2pg.progress import track


def read_clauses(
    predictor: Predictor,
    texts: Sequence[str],
    space: EncoderSpec | None = None,
    effort: Effort = "normal",
    any_language: bool = False,
) -> ClauseTable:
    """Of clean texts. One that is blank, or that `predict` would not read, has no clauses."""
    distinct = list(filter(None, dict.fromkeys(texts)))
    chunks = [distinct[span] for span in chunks_of(distinct)]
    clauses = {
        text: scored.clauses
        for chunk in track(chunks, "Reading clauses", len(chunks))
        for text, scored in zip(
            chunk, predictor.score(chunk, effort, any_language, clauses=True), strict=True
        )
    }
    return ClauseTable.of(texts, list(map(clauses.get, texts)), space)
