"""From a request to its answer, away from the event loop."""

import asyncio
import threading
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import asdict
from typing import Any

from starlette.types import Receive

from l2pg.data.rows import as_texts
from l2pg.encoders import MAX_TOKENS, load_encoder
from l2pg.errors import InputError, option
from l2pg.models.predictions import Predictions
from l2pg.models.predictor import Predictor, mark_foreign, unread_notices
from l2pg.parallel import thread_count
from l2pg.server.limits import Limits
from l2pg.server.predictors import Predictors
from l2pg.server.schemas import PredictRequest
from l2pg.server.windows import AbandonedError, WindowQueue

_Json = dict[str, Any]


class Scorer:
    """Each request has a thread, which mostly waits for the workers of the one `WindowQueue`."""

    def __init__(self, predictors: Predictors, limits: Limits) -> None:
        self._predictors, self._limits = predictors, limits
        self._requests = ThreadPoolExecutor(limits.queue, "l2pg-request")
        self._windows = WindowQueue(thread_count())
        self._in_hand = 0

    async def score(self, request: PredictRequest, receive: Receive) -> _Json:
        """The body has been read, so all that is left to `receive` is the client's leaving."""
        abandoned = threading.Event()

        async def watch() -> None:
            if (await receive())["type"] == "http.disconnect":
                abandoned.set()

        watcher = asyncio.create_task(watch())
        self._in_hand += 1
        try:
            work = self._requests.submit(copy_context().run, self._answer, request, abandoned)
            return await asyncio.wrap_future(work)
        finally:
            self._in_hand -= 1
            watcher.cancel()
            abandoned.set()  # This task may have been cancelled.

    def _answer(self, request: PredictRequest, abandoned: threading.Event) -> _Json:
        _check_sizes(request.texts, self._limits)
        # One predictor for the whole request, whatever happens to the store meanwhile.
        predictor, answerer = self._predictors.get(request.domain)
        texts = as_texts(request.texts)
        if _may_pass_limits(texts, self._limits):
            _check_tokens(_token_counts(predictor, texts, request), self._limits, abandoned)
        predictions = predictor.predict(
            texts,
            explain=request.explain,
            effort=request.effort,
            any_language=request.any_language,
            aspects=request.aspects,
            terms=request.terms,
            threads=1 if self._in_hand > 1 else None,  # A lone request tokenizes on every core.
            runner=lambda encoder, windows, read: self._windows.submit(
                encoder, windows, read, abandoned
            ).result(),
        )
        notes = Counter(each.note for each in predictions if each.note)
        notices = [f"No {option('domain')} was named, so {answerer} answers."] if answerer else []
        notices += unread_notices(notes, "with no prediction", predictor.cascade)
        answer: _Json = {"results": _results(texts, predictions)}
        if request.explain and predictions.layout.aspects:
            answer["mentions"] = [
                {name: asdict(mention) for name, mention in each.aspects.items()}
                for each in predictions
            ]
        return {**answer, "notices": notices} if notices else answer


def _check_sizes(texts: list[str | None], limits: Limits) -> None:
    if len(texts) > limits.texts:
        raise InputError(
            f"There are {len(texts):,} texts, and the limit is {limits.texts:,}. "
            "Send them in several requests."
        )
    for number, text in enumerate(texts, 1):
        if text and len(text) > limits.characters:
            raise InputError(
                f"Text number {number:,} has {len(text):,} characters, and the limit is "
                f"{limits.characters:,}. Shorten it, or use `l2pg predict`."
            )


def most_tokens(text: str) -> int:
    """A ceiling, with room for each window's marks, and for the longest name of a symbol."""
    plain = len(text.encode("ascii", "ignore"))
    return 64 + 2 * plain + 200 * (len(text) - plain)


def _may_pass_limits(texts: list[str], limits: Limits) -> bool:
    """Counting means tokenizing twice, which most requests are too small to need."""
    most = list(map(most_tokens, texts))
    return max(most, default=0) > limits.text_tokens or sum(most) > limits.tokens


def _token_counts(predictor: Predictor, texts: list[str], request: PredictRequest) -> Iterator[int]:
    """Each text's tokens at the first stage that would read it, or 0 if none would."""
    cascade = predictor.cascade
    encoders = [stage.encoder for stage in cascade.stages]
    marks = mark_foreign(encoders, texts, request.any_language)
    for text, foreign in zip(texts, marks, strict=True):
        if text and (route := cascade.route(foreign, request.effort)):
            [windows] = load_encoder(encoders[route[0]], predictor.device).windows([text])
            yield sum(map(len, windows)) if windows else MAX_TOKENS + 1
        else:
            yield 0


def _check_tokens(counts: Iterator[int], limits: Limits, abandoned: threading.Event) -> None:
    total = 0
    for number, count in enumerate(counts, 1):
        total += count
        if count > limits.text_tokens:
            raise InputError(
                f"Text number {number:,} is over the limit of {limits.text_tokens:,} tokens. "
                "Shorten it. An emoji may count as several."
            )
        if total > limits.tokens:
            raise InputError(
                f"Together the texts pass the limit of {limits.tokens:,} tokens, at "
                f"text number {number:,}. Send them in several requests."
            )
        if abandoned.is_set():
            raise AbandonedError


def _results(texts: list[str], predictions: Predictions) -> list[_Json]:
    columns = predictions.layout.columns
    results: list[_Json] = [
        dict(zip(columns, row, strict=True)) for row in predictions.layout.rows(predictions)
    ]
    if predictions.layout.explain:
        for result, text, prediction in zip(results, texts, predictions, strict=True):
            phrases = [asdict(phrase) for phrase in prediction.phrases]
            result.update(text=text, phrases=phrases, note=result.pop("note"))  # It stays last.
    return results
