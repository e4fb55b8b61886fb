"""Score requests on one pool of threads, away from the event loop."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from typing import Any

from l2pg.errors import InputError
from l2pg.inference import LanguageCheck, Predictor
from l2pg.parallel import thread_count
from l2pg.server.limits import Limits
from l2pg.server.predictors import Predictors
from l2pg.server.schemas import PredictRequest
from l2pg.tables import as_texts

_Row = dict[str, Any]


class Scorer:
    """Requests take turns text by text, so a small one does not wait for a large one to end."""

    def __init__(self, predictors: Predictors, limits: Limits) -> None:
        self._predictors, self._limits = predictors, limits
        self._threads = thread_count()
        self._pool = ThreadPoolExecutor(self._threads, "l2pg-score")

    async def score(self, request: PredictRequest) -> list[_Row]:
        loop = asyncio.get_running_loop()
        if len(request.texts) == 1:  # The commonest request needs only one trip to the pool.
            return [await loop.run_in_executor(self._pool, self._score_single, request)]

        # One predictor for the whole request, whatever happens to the store meanwhile.
        predictor, texts = await loop.run_in_executor(self._pool, self._prepare, request)
        waiting = iter(sorted(set(texts), key=len, reverse=True))
        rows: dict[str, _Row] = {}

        async def lane() -> None:
            for text in waiting:
                rows[text] = await loop.run_in_executor(
                    self._pool, _row, predictor, text, request.explain
                )

        # Two lanes a thread, so that each thread finds its next text already waiting.
        async with asyncio.TaskGroup() as lanes:
            for _ in range(min(2 * self._threads, len(texts))):
                lanes.create_task(lane())
        return [rows[text] for text in texts]

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)

    def _score_single(self, request: PredictRequest) -> _Row:
        predictor, [text] = self._prepare(request)
        return _row(predictor, text, request.explain)

    def _prepare(self, request: PredictRequest) -> tuple[Predictor, list[str]]:
        _check_sizes(request.texts, self._limits)
        predictor, texts = self._predictors.get(request.domain), as_texts(request.texts)
        if not request.any_language:
            LanguageCheck(predictor.encoder).check(texts)
        return predictor, texts


def _check_sizes(texts: list[str | None], limits: Limits) -> None:
    if len(texts) > limits.texts:
        raise InputError(
            f"There are {len(texts):,} texts, and the limit is {limits.texts:,}. "
            "Send them in several requests."
        )
    for position, text in enumerate(texts):
        if text and len(text) > limits.characters:
            raise InputError(
                f"texts.{position} has {len(text):,} characters, and the limit is "
                f"{limits.characters:,}. Shorten it, or use `l2pg predict`."
            )


def _row(predictor: Predictor, text: str, explain: bool) -> _Row:
    [prediction] = predictor.predict([text], explain=explain, any_language=True, threads=1)
    row: _Row = dict(
        zip(predictor.columns(explain), predictor.row(prediction, explain), strict=True)
    )
    if explain:
        row |= {"text": text, "phrases": [asdict(phrase) for phrase in prediction.phrases]}
    return row
