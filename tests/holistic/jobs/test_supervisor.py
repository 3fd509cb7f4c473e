import os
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
