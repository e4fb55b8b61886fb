"""The queue of windows, with an encoder that records its batches."""

import threading

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from l2pg.encoders import BATCH_TOKENS
from l2pg.server.windows import AbandonedError, WindowQueue


class Recorder:
    def __init__(self):
        self.batches = []

    def run(self, ids):
        self.batches.append(ids[:, 0].tolist())
        return ids


def marks(features):
    return [int(window[0]) for window in features]


def submit(queue, encoder, numbers, length, read=marks, abandoned=None):
    windows = [np.full(length, number) for number in numbers]
    return queue.submit(
        encoder, windows, lambda batch, _: read(batch), abandoned or threading.Event()
    )


@pytest.fixture
def busy():
    """A queue whose one worker is held until `release` is called."""
    queue, entered, released = WindowQueue(1), threading.Event(), threading.Event()

    def hold(features):
        entered.set()
        assert released.wait(60)
        return marks(features)

    submit(queue, Recorder(), [0], 1, hold)
    assert entered.wait(60)  # So a lone window starts with no company.
    yield queue, released.set
    released.set()


def test_waiting_windows_share_a_batch_if_length_and_encoder_agree(busy):
    (queue, release), one, other = busy, Recorder(), Recorder()
    quarter = BATCH_TOKENS // 4
    futures = [
        submit(queue, one, [1], quarter),
        submit(queue, one, [2], quarter - 1),
        submit(queue, other, [3], quarter),
        submit(queue, one, [4, 5], quarter, lambda features: marks(np.negative(features))),
        submit(queue, one, [6, 7], quarter),
    ]
    release()
    assert [future.result(60) for future in futures] == [[1], [2], [3], [-4, -5], [6, 7]]
    assert (one.batches, other.batches) == ([[1, 4, 5, 6], [2], [7]], [[3]])


def test_requests_take_turns_by_batch(busy):
    (queue, release), encoder = busy, Recorder()
    first = submit(queue, encoder, [1, 2, 3, 4], BATCH_TOKENS)
    submit(queue, encoder, [11, 12], BATCH_TOKENS)
    submit(queue, encoder, [21], 3)
    release()
    first.result(60)
    assert encoder.batches == [[1], [11], [21], [2], [12], [3], [4]]


def test_an_abandoned_or_failed_request_runs_no_more_and_spares_the_others(busy):
    (queue, release), encoder, gone = busy, Recorder(), threading.Event()
    abandoned = submit(queue, encoder, [1, 2], 3, abandoned=gone)
    failed = submit(queue, encoder, [3, 4], BATCH_TOKENS, lambda features: 1 / 0)
    sound = submit(queue, encoder, [5], 3)
    gone.set()
    release()
    assert sound.result(60) == [5]
    assert isinstance(abandoned.exception(60), AbandonedError)
    assert isinstance(failed.exception(60), ZeroDivisionError)
    assert submit(queue, encoder, [6], 3).result(60) == [6]
    assert encoder.batches == [[3], [5], [6]]


@settings(max_examples=40)
@given(st.lists(st.lists(st.sampled_from([1, 100, 200, 600]), max_size=12), max_size=8))
def test_each_request_gets_its_own_results_in_order(requests):
    queue, encoder, futures = WindowQueue(3), Recorder(), {}
    for request, lengths in enumerate(requests):
        windows = [np.full(length, 100 * request + i) for i, length in enumerate(lengths)]
        futures[
            queue.submit(encoder, windows, lambda batch, _: marks(batch), threading.Event())
        ] = windows
    for future, windows in futures.items():
        assert future.result(60) == [window[0] for window in windows]
    assert sum(map(len, encoder.batches)) == sum(map(len, requests))
