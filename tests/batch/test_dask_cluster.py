"""Against a real scheduler and two worker processes, on loopback."""

import json
import operator
import os
import socket
import sys
import time
from contextlib import ExitStack, closing, contextmanager
from itertools import count

import psutil
import pytest
from distributed import Client, Security
from stages import PROBES, unlabelled
from support import files, opposed, reviews, stars, write_csv

from l2pg.batch import cluster
from l2pg.batch.cluster import ClusterError, map_on_cluster, stream_through_cluster
from l2pg.batch.local_cluster import local_cluster
from l2pg.errors import InputError
from l2pg.models.cascade import EFFORTS


@pytest.fixture(scope="module")
def address(cache):
    with pytest.MonkeyPatch.context() as patch:
        for name in ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
            patch.setenv(name, "1")  # Dask sets these, and would leave them for later tests.
        with local_cluster(2) as address:
            yield address


@pytest.fixture
def client(address):
    with Client(address, set_as_default=False) as client:
        yield client


@pytest.fixture
def predict(run, store):
    return lambda *arguments, **more: run("predict", *arguments, "--store", store.path, **more)


def test_everything_listens_on_loopback_and_nothing_spills(client):
    workers = client.run(lambda dask_worker: (os.getpid(), type(dask_worker.data)))
    assert list(client.nthreads().values()) == [1, 1]
    for pid in [os.getpid(), *(pid for pid, _ in workers.values())]:
        sockets = psutil.Process(pid).net_connections()
        assert {each.laddr.ip for each in sockets if each.status == "LISTEN"} == {"127.0.0.1"}
    assert {kind for _, kind in workers.values()} == {dict}


def test_only_a_client_with_the_certificate_is_let_in(address, client):
    stranger, trusted = Security.temporary(), client.security.tls_ca_file
    attempts = [
        (address, {"security": stranger}),
        (address.replace("tls:", "tcp:"), {}),
    ]
    stranger.tls_ca_file = trusted  # So that it is the cluster that refuses.
    for target, options in attempts:
        with pytest.raises(OSError, match=r"Timed out|closed"):
            Client(target, timeout=0.5, set_as_default=False, **options)
    listeners = client.run(lambda dask_worker: [dask_worker.address, dask_worker.nanny])
    assert all(each.startswith("tls://") for pair in listeners.values() for each in pair)


def test_workers_add_kept_themes_and_pass_over_non_answers(predict, store, address, tmp_path):
    store.edit_themes("hotels", names="kettle,delivery")
    path = write_csv(tmp_path / "in.csv", ["The kettle is great", "Did not answer"])
    alone = predict(path, "--domain", "hotels").stdout
    assert predict(path, "--domain", "hotels", "--scheduler", address).stdout == alone
    header, answer, declined = (line.split(",")[-3:] for line in alone.splitlines())
    assert (header, declined) == (["kettle", "delivery", "note"], ["", "", "no answer"])
    assert answer[0] and not answer[1]


def test_results_equal_those_of_one_process(predict, address, tmp_path):
    texts = reviews("kettle", 600, neutral=True)[0]
    texts[70] = ""
    path = write_csv(tmp_path / "in.csv", texts, range(600))
    alone = predict(path, "--explain").stdout
    assert len(alone.splitlines()) == 601
    assert predict("-", "--explain", "--scheduler", address, input=path.read_text()).stdout == alone


@pytest.mark.parametrize("effort", EFFORTS)
def test_a_cascade_answers_as_in_one_process(run, staged, address, effort):
    path = write_csv("in.csv", [*PROBES, *unlabelled("film", seed=1)])
    arguments = ["predict", path, "--domain", "films", "--explain", "--effort", effort]
    arguments += ["--store", staged.path]
    assert run(*arguments, "--scheduler", address).stdout == run(*arguments).stdout


def test_local_starts_a_worker_for_each_thread(predict, address, tmp_path, monkeypatch):
    asked = []

    @contextmanager
    def running_cluster(workers):
        asked.append(workers)
        yield address

    monkeypatch.setattr(cluster, "local_cluster", running_cluster)
    monkeypatch.setenv("L2PG_THREADS", "3")
    assert "positive" in predict("-", "--scheduler", "local", input="great film\n").stdout
    predict("missing.csv", "--scheduler", "local", code=2)
    assert asked == [3]


def test_own_labels_and_aspects_are_the_same_on_a_cluster(predict, store, address):
    store.learn("stars", *stars(30), own_labels=True)
    texts, _, terms = opposed(300)
    path = write_csv("in.csv", texts, terms)
    for options in (["--domain", "stars", "--aspects", "film"], ["--aspect-column", "label"]):
        alone = predict(path, *options, "--explain").stdout
        assert predict(path, *options, "--explain", "--scheduler", address).stdout == alone


def test_a_folder_keeps_the_parts_before_a_fault_and_resumes(predict, address, tmp_path):
    parts = tmp_path / "parts"
    parts.mkdir()
    for name, rows in {"a": 130, "b": 0, "c": 3}.items():
        write_csv(parts / f"{name}.csv", reviews("film", rows)[0])
    write_csv(parts / "d.csv", ["so good", "great " * 200_000])
    assert "d.csv: " in predict(parts, "-o", "out", "--scheduler", address, code=2).stderr
    write_csv(parts / "d.csv", ["so good"])
    result = predict(parts, "-o", "out", "--scheduler", address, "--json")
    assert json.loads(result.stdout)["skipped"] == 3
    predict(parts, "-o", "alone")
    assert files(tmp_path / "out") == files(tmp_path / "alone")


def test_an_endless_input_streams_in_order(address):
    numbers = count()
    pairs = ((number, number) for number in numbers)
    with closing(stream_through_cluster(address, operator.mul, 2, pairs)) as results:
        assert [next(results) for _ in range(12)] == [(n, 2 * n) for n in range(12)]
    assert next(numbers) <= 12 + 8


def test_map_sends_shared_once_and_yields_results_as_they_finish(address, client, tmp_path):
    sent = []

    class Counted:
        def __reduce__(self):
            sent.append(1)
            return type(tmp_path), (str(tmp_path),)

    def work(folder, item):
        for _ in range(3000):
            if item != "slow" or (folder / "go").exists():
                break
            time.sleep(0.01)
        return item

    results = map_on_cluster(address, work, Counted(), ["slow", "quick"])
    assert next(results) == "quick"
    (tmp_path / "go").touch()
    assert (list(results), sent) == (["slow"], [1])
    assert "l2pg" not in repr(client.run(lambda dask_worker: list(dask_worker.plugins)))


def test_a_failure_reaches_the_caller_and_no_text_reaches_dask(address, client, capfd):
    def fail(shared, text):
        raise InputError(f"{shared} {text}")

    with pytest.raises(InputError, match="planted secret"):
        list(map_on_cluster(address, fail, "planted", ["secret"]))
    told = client.run_on_scheduler(lambda dask_scheduler: repr(dask_scheduler.transition_log))
    told += repr([client.get_worker_logs(), client.get_scheduler_logs(), client.get_events()])
    told += "".join(capfd.readouterr())
    assert "l2pg-" in told
    assert "planted" not in told
    assert "secret" not in told


def test_a_worker_without_the_right_packages_is_named(address, monkeypatch):
    with pytest.raises(ClusterError, match=r"lacks a package.*absent_package"):
        list(map_on_cluster(address, lambda name, _: __import__(name), "absent_package", [1]))
    here = os.getpid()
    monkeypatch.setattr(cluster, "version", lambda _: "2.0" if os.getpid() == here else "1.0")
    with pytest.raises(ClusterError, match=r"worker at tls.*does not have l2pg 2\.0"):
        list(map_on_cluster(address, operator.add, 1, [1]))


def test_an_unreachable_scheduler_is_a_clear_error(predict, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        for address in (f"tcp://127.0.0.1:{unused.getsockname()[1]}", "nonsense://", ""):
            result = predict("-", "--scheduler", address, input="great film\n", code=2)
            assert f"Cannot reach a Dask scheduler at '{address}'" in result.stderr
            assert result.stdout == ""


def test_a_cluster_without_workers_is_announced_and_a_lost_one_is_an_error(
    address, monkeypatch, caplog
):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 2)
    with ExitStack() as stack:

        def pairs():
            yield None, 1
            stack.close()

        doomed = stack.enter_context(local_cluster(0))
        with pytest.raises(ClusterError, match="The Dask cluster failed"):
            list(stream_through_cluster(doomed, operator.add, 1, pairs()))
    assert "no workers yet" in caplog.text
    # The dying scheduler shares this process only here, so its own log does not count.
    tracebacks = {record.name for record in caplog.records if record.exc_info}
    assert tracebacks <= {"distributed.scheduler", "distributed.core"}


def test_a_missing_extra_gives_the_install_command(predict, monkeypatch):
    monkeypatch.delitem(sys.modules, cluster.__name__)
    monkeypatch.setitem(sys.modules, "distributed", None)
    result = predict("-", "--scheduler", "local", input="great film\n", code=2)
    assert "pip install '.[dask]'" in result.stderr


def test_a_job_survives_a_killed_worker(address, client, tmp_path):
    def work(marker, number):
        if number == 0 and not marker.exists():
            marker.touch()
            psutil.Process().kill()
        return number

    def pairs():
        yield from ((None, number) for number in range(12))
        client.wait_for_workers(2)  # The replacement joins the job.
        yield from ((None, number) for number in range(12, 20))

    results = stream_through_cluster(address, work, tmp_path / "killed", pairs())
    assert [number for _, number in results] == list(range(20))
    assert (tmp_path / "killed").exists()
