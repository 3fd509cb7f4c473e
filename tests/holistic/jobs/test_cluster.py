"""How a cluster recovers from a killed worker, and how it stops. Its workers are real processes."""

import multiprocessing
import os
import signal
import threading
import time
from queue import SimpleQueue

import pytest
from django_q.cluster import Sentinel
from django_q.models import OrmQ
from django_q.worker import worker as run_tasks

from holistic.jobs import cluster as module
from holistic.jobs.cluster import Cluster
from holistic.jobs.queue import wake
from holistic.jobs.supervisor import ALIVE, RETIRING

IDLE, BUSY = -1, 100
forking = multiprocessing.get_context("fork")


def process(timer, target=time.sleep, argument=60):
    started = forking.Process(target=target, args=[argument], daemon=True)
    started.timer = forking.Value("f", timer)
    started.start()
    return started


@pytest.fixture
def pipe():
    ends = os.pipe()
    yield ends
    os.close(ends[1])


@pytest.fixture
def cluster(db, pipe, monkeypatch):
    # The cluster would take over this process's signals.
    monkeypatch.setattr(signal, "signal", lambda number, handler: None)
    monkeypatch.setattr(os, "register_at_fork", lambda **hooks: None)
    made = Cluster(pipe[1])
    made.pusher, made.monitor = process(IDLE), process(IDLE)
    made.start_event.set()
    yield made
    for each in [made.pusher, made.monitor, *made.pool]:
        each.kill()


def test_it_reports_only_once_it_has_started(cluster, pipe):
    cluster.start_event.clear()
    cluster.status()
    cluster.start_event.set()
    cluster.status()
    assert (os.read(pipe[0], 10), cluster.stop_event.is_set()) == (ALIVE, False)


@pytest.mark.parametrize(("exit_code", "retires"), [(0, False), (1, True)])
def test_only_a_worker_that_ended_cleanly_is_replaced(cluster, monkeypatch, exit_code, retires):
    replaced = []
    monkeypatch.setattr(Sentinel, "reincarnate", lambda self, worker: replaced.append(worker))
    worker = process(IDLE, os._exit, exit_code)
    worker.join()
    cluster.reincarnate(worker)
    cluster.status()
    assert (replaced, cluster.stop_event.is_set()) == ([] if retires else [worker], retires)


def test_a_retiring_cluster_lets_busy_workers_finish_past_a_dead_ones_lock(cluster, pipe):
    finish = forking.Event()
    killed, idle, busy = cluster.pool = [
        process(IDLE, lambda queue: queue.get(), cluster.task_queue),
        process(IDLE),
        process(BUSY, finish.wait),
    ]
    killed.kill()
    killed.join()
    cluster.reincarnate(killed)
    stopping = threading.Thread(target=cluster.stop)
    stopping.start()

    assert os.read(pipe[0], 1) == RETIRING
    assert (idle.exitcode, busy.is_alive()) == (-signal.SIGKILL, True)
    finish.set()
    stopping.join(30)
    assert (stopping.is_alive(), busy.exitcode) == (False, 0)


def test_a_worker_that_is_taking_a_job_is_not_dismissed(cluster):
    [worker] = cluster.pool = [process(IDLE)]
    left = []
    with worker.timer.get_lock():
        dismissing = threading.Thread(target=lambda: left.extend(cluster.dismiss_idle_workers()))
        dismissing.start()
        worker.timer.value = BUSY
    dismissing.join(30)
    assert left == [worker]


def test_workers_still_busy_after_the_grace_period_are_interrupted(cluster, monkeypatch):
    monkeypatch.setattr(module, "GRACE_SECONDS", 0)
    [busy] = cluster.pool = [process(BUSY)]
    cluster.on_sigterm(signal.SIGTERM, None)
    cluster.stop()
    assert busy.exitcode == -signal.SIGTERM


def test_it_stops_when_its_supervisor_is_gone(cluster, pipe):
    for each in (cluster.pusher, cluster.monitor):
        each.kill()
        each.join()
    os.close(pipe[0])
    cluster.status()
    assert cluster.stop_event.is_set()


def test_a_jobs_worker_counts_as_busy_and_has_no_deadline_within_a_year(db, monkeypatch):
    countdown, tasks, alarms, seen = forking.Value("f", IDLE), SimpleQueue(), [], []
    monkeypatch.setattr(signal, "signal", lambda number, handler: None)
    monkeypatch.setattr(signal, "alarm", alarms.append)
    monkeypatch.setattr("holistic.jobs.worker.work", lambda queue: seen.append(countdown.value))
    wake("default")
    tasks.put(OrmQ.objects.get().task | {"sync": True})
    tasks.put("STOP")
    run_tasks(tasks, SimpleQueue(), countdown)
    assert min(alarms[0], seen[0]) > 365 * 24 * 3600
