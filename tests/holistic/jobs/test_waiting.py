from uuid import uuid4

from holistic.jobs import waiting


def test_past_the_limit_of_waiters_a_caller_is_answered_at_once(monkeypatch):
    monkeypatch.setattr(waiting, "MAX_WAITERS", 0)
    waits = []
    monkeypatch.setattr(waiting.threading.Event, "wait", waits.append)
    waiting.Watcher().wait(uuid4(), 60)
    assert waits == []
