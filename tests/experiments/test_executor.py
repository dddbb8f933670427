import os
from concurrent.futures import Future
from threading import Event

import psutil
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from tests.chores import divide, risky, small_dataset, wait_until_cancelled
from wsdg.errors import Cancelled, SettingsError, UnavailableError
from wsdg.experiments import points, workers
from wsdg.experiments.executor import Failure, execute
from wsdg.experiments.sweeps import Sweep, run_sweep
from wsdg.experiments.trials import Workbench
from wsdg.memo import Memo
from wsdg.progress import monitor
from wsdg.threads import one_thread

SWEEP = Sweep("noise", ["wsdg"], values=[0, 0.3], seeds=2)


def collect(work, data, tasks, **where):
    results = {}
    execute(work, data, tasks, results.__setitem__, **where)
    return results


def fresh_sweep(monkeypatch, **where):
    monkeypatch.setattr(points, "_finished", Memo(1000))
    result = run_sweep(small_dataset(), SWEEP, **where)
    assert result.complete and not result.problems()
    return [(point.trial, point.result.accuracy, point.result.mistakes.tolist()) for point in result.points]


@pytest.fixture(scope="module")
def cluster():
    distributed = pytest.importorskip("distributed")
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as running:
        yield running


def test_a_task_that_fails_is_reported_and_the_rest_go_on():
    results = collect(divide, 12, [3, 0, -1, 4], n_jobs=1)
    assert (results[3], results[4]) == (4, 3)
    assert results[-1] == Failure("Give a positive divisor.")
    assert "ZeroDivisionError" in results[0].reason


def test_short_work_and_one_job_start_no_process(monkeypatch):
    monkeypatch.setattr(workers, "_Process", None)
    monkeypatch.setattr(workers, "SECONDS_BEFORE_PROCESSES", 1000)
    assert collect(divide, 6, [1, 2, 3], n_jobs=4) == {1: 6, 2: 3, 3: 2}
    monkeypatch.setattr(workers, "SECONDS_BEFORE_PROCESSES", 0)
    assert len(collect(divide, 6, [1, 2, 3], n_jobs=1)) == 3
    assert len(collect(divide, 6, [1, 2, 3], n_jobs=4, worker_bytes=10**15)) == 3
    with pytest.raises(SettingsError, match="number of jobs"):
        run_sweep(small_dataset(), SWEEP, n_jobs=0)


def test_cancelling_stops_the_task_that_is_running():
    started = Event()
    with monitor(cancel=started), pytest.raises(Cancelled):
        collect(wait_until_cancelled, started, ["first", "second"], n_jobs=1)


def test_a_task_that_kills_local_workers_fails_alone(tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "SECONDS_BEFORE_PROCESSES", 0)
    results = {}

    def note(task, result):
        results[task] = result
        if len(results) == 2:
            (tmp_path / "release").touch()

    execute(risky, (tmp_path, os.getpid()), ["here", "always", "elsewhere"], note, n_jobs=2)
    assert results["here"] == os.getpid() != results["elsewhere"]
    assert "lost twice" in results["always"].reason
    assert not psutil.pid_exists(results["elsewhere"])


def test_worker_processes_give_the_same_results(monkeypatch):
    alone = fresh_sweep(monkeypatch, n_jobs=1)
    process = workers._Process(Workbench.run, Workbench(small_dataset()))
    try:
        outcomes = [process.start(trial).result() for trial, *_ in alone]
    finally:
        process.stop()
    assert [outcome.mistakes.tolist() for outcome in outcomes] == [mistakes for *_, mistakes in alone]
    assert len({accuracy for _, accuracy, _ in alone}) > 2


def test_a_cluster_gives_the_same_results_also_after_a_worker_has_died(cluster, tmp_path, monkeypatch):
    address = cluster.scheduler_address
    results = collect(risky, (tmp_path, os.getpid()), ["a", "once", "b", "c"], cluster=address)
    assert (tmp_path / "died").exists()
    assert len(results) == 4 and all(isinstance(pid, int) and pid != os.getpid() for pid in results.values())
    assert fresh_sweep(monkeypatch, cluster=address) == fresh_sweep(monkeypatch, n_jobs=1)


def test_a_cluster_that_loses_all_its_workers_is_given_up(monkeypatch):
    class Emptied:
        status = "running"

        def get_executor(self, **_):
            return self

        def submit(self, *_, **__):
            return Future()

        def nthreads(self):
            return {}

    monkeypatch.setattr(workers, "SECONDS_WITHOUT_WORKERS", -1)
    emptied = workers.ClusterWorkers(Emptied(), divide, 1)
    assert emptied.offer(1, 1, False) is None
    with pytest.raises(UnavailableError, match="no workers"):
        emptied.check()


def test_the_thread_limit_lasts_until_the_last_trial_ends():
    def blas_threads():
        return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}

    with threadpool_limits(2, "blas"):
        before, first, second = blas_threads(), one_thread(), one_thread()
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert blas_threads() <= {1}
        second.__exit__(None, None, None)
        assert blas_threads() == before


def test_a_memo_drops_the_least_recently_used():
    memo = Memo(5, len)
    memo.put("a", "xx")
    memo.put("b", "xx")
    assert memo.get("a", lambda: "computed again") == "xx"
    memo.put("c", "xx")
    assert [memo.find(key) for key in "abc"] == ["xx", None, "xx"]
