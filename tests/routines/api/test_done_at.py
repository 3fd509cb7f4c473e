import pytest
import time_machine

from tests.support.plans import generate, tasks_of


@pytest.fixture
def report(api, ada):
    """Check in on 1 March's first task, at a time in UTC."""
    task = tasks_of(generate(api, "ada", date="2027-03-01"))[0]

    def send(at, path=f"/api/plan-items/{task['id']}/check-in", **body):
        with time_machine.travel(f"2027-03-{at}Z", tick=False):
            answer = api.post(path or f"/api/plans/{task['analysis_id']}/undo", body).json()
        stored = api.get(f"/api/plan-items/{task['id']}").json()["check_in"]
        return answer.get("errors") or (stored and stored["done_at"])

    return send


def test_it_is_the_moment_of_the_tick_until_someone_corrects_it(report):
    assert report("01T07:00", status="partial") == "2027-03-01T08:00:00+01:00"
    assert report("01T19:00", status="completed", rating=4) == "2027-03-01T08:00:00+01:00"
    assert report("01T19:01", done_at="2027-03-01T07:15") == "2027-03-01T07:15:00+01:00"
    assert report("01T19:02", path=None) == "2027-03-01T08:00:00+01:00"
    assert report("01T19:03", status="skipped") is None


def test_it_is_never_guessed_nor_impossible(report):
    assert list(report("01T07:00", status="completed", done_at="2027-03-01T09:00")) == ["done_at"]
    assert list(report("01T07:00", status="skipped", done_at="2027-03-01T07:00")) == ["done_at"]
    assert report("02T07:00", status="completed") is None
