import os
from itertools import pairwise
from types import SimpleNamespace

from holistic.jobs import supervisor


def test_a_cluster_may_start_slowly_but_not_fall_silent(monkeypatch):
    now, pipes = [0], []

    def start(command, *, pass_fds, **options):
        pipes.append(os.dup(pass_fds[0]))
        return SimpleNamespace(poll=lambda: None)

    def alive_at(seconds):
        now[0] = seconds
        return cluster.alive()

    monkeypatch.setattr(supervisor, "time", SimpleNamespace(monotonic=lambda: now[0]))
    monkeypatch.setattr(supervisor.subprocess, "Popen", start)
    cluster = supervisor.ClusterProcess("default")
    assert alive_at(300)
    os.write(pipes[0], supervisor.ALIVE)
    assert [alive_at(seconds) for seconds in (301, 360, 362)] == [True, True, False]
    for pipe in (cluster.pipe, *pipes):
        os.close(pipe)


def test_a_cluster_that_fails_to_start_is_tried_ever_less_often(monkeypatch, caplog):
    now, starts = [0], []

    def start(command, *, pass_fds, env, **options):
        if env["Q_CLUSTER_NAME"] == "chat":
            return SimpleNamespace(poll=lambda: None)
        starts.append(now[0])
        if len(starts) == 9:
            os.write(pass_fds[0], supervisor.ALIVE)
        return SimpleNamespace(poll=lambda: 1, returncode=1)

    monkeypatch.setattr(supervisor, "time", SimpleNamespace(monotonic=lambda: now[0]))
    monkeypatch.setattr(supervisor.subprocess, "Popen", start)
    monkeypatch.setattr(supervisor.ClusterProcess, "kill", lambda self: os.close(self.pipe))
    watcher = supervisor.Supervisor()
    while len(starts) < 11:
        watcher.tend()
        now[0] += 1
    for cluster in watcher.clusters:
        cluster.kill()

    # Each end is noticed a second after the start. The ninth cluster worked before it ended.
    assert [b - a - 1 for a, b in pairwise(starts)] == [1, 2, 4, 8, 16, 32, 60, 60, 0, 1]
    assert caplog.messages[-2:] == [
        "A cluster of the default queue ended, and is replaced",
        "The default queue's workers failed to start (exit code 1). The next try is in 1 s",
    ]
