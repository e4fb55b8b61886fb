import os
import threading
import time
from contextlib import closing
from itertools import count

import pytest

from l2pg import parallel
from l2pg.errors import called_from, option
from l2pg.parallel import map_threads, thread_count


@pytest.mark.parametrize(
    ("contents", "expected"),
    [
        ({}, 64),
        ({"cpu.max": "max 100000\n"}, 64),
        ({"cpu.max": "250000 100000\n"}, 3),
        ({"cpu.max": "10000 100000\n"}, 1),
        ({"cpu.max": "9900000 100000\n"}, 64),
        ({"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, 64),
        ({"cpu/cpu.cfs_quota_us": "200000\n", "cpu/cpu.cfs_period_us": "100000\n"}, 2),
    ],
)
def test_a_containers_quota_limits_the_threads(tmp_path, monkeypatch, contents, expected):
    (tmp_path / "cpu").mkdir()
    for name, text in contents.items():
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(parallel, "_CGROUP", tmp_path)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    monkeypatch.delenv("L2PG_THREADS", raising=False)
    assert thread_count() == expected
    monkeypatch.setenv("L2PG_THREADS", "7")
    assert thread_count() == 7


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("size", [0, 1, 2, 50])
def test_results_come_in_order(threads, size):
    def double(number):
        time.sleep(0.001 * (number % 3 == 0))
        return 2 * number

    assert list(map_threads(double, iter(range(size)), threads)) == list(range(0, 2 * size, 2))


def test_threads_see_the_callers_context():
    with called_from("shell"):
        seen = list(map_threads(lambda name: (option(name), threading.get_ident()), "ab", 2))
    assert [name for name, _ in seen] == ["--a", "--b"]
    assert threading.get_ident() not in [thread for _, thread in seen]


def test_an_endless_input_is_read_only_a_little_ahead():
    numbers = count()
    with closing(map_threads(str, numbers, 2)) as results:
        assert [next(results) for _ in range(3)] == ["0", "1", "2"]
    assert next(numbers) <= 3 + 16
