"""A series is never expanded inside a transaction, and not at all for a day near today."""

from datetime import timedelta

import pytest
from django.db import connection
from django.urls import reverse
from django.utils import timezone

from benchmarks.harness.replies import Call
from routines.calendars import recurrence
from tests.routines.admin.test_plans import fields_of
from tests.routines.calendars.samples import calendar, event
from tests.routines.uploading import upload
from tests.support.chat import calls, respond
from tests.support.plans import DAY, coach, generate, tasks_of

MEETING = event(
    "SUMMARY:Meeting",
    "DTSTART;TZID=Europe/Paris:20200101T100000",
    "DURATION:PT1H",
    "RRULE:FREQ=DAILY",
)


@pytest.fixture
def expansions(transactional_db, api, ada, model, monkeypatch):
    """For each expansion after the import, whether a transaction was open."""
    model.default = coach()
    upload(api, "calendar", calendar(MEETING))
    seen, expand = [], recurrence.expand
    monkeypatch.setattr(
        recurrence, "expand", lambda *a: seen.append(connection.in_atomic_block) or expand(*a)
    )
    return seen


def test_days_near_today_are_read_as_stored(api, expansions):
    day = timezone.now().date() + timedelta(days=2)
    task = tasks_of(generate(api, date=day))[0]
    moved = api.patch(f"/api/plan-items/{task['id']}", {"start_time": "10:15"})
    assert "Meeting" in moved.text
    assert expansions == []


def test_far_days_are_expanded_with_no_lock_held(api, admin_client, ada, model, expansions):
    def expands(text):
        seen = list(expansions)
        expansions.clear()
        assert set(seen) == {False}
        assert "Meeting" in str(text)

    plan = generate(api, days=3)["days"][0]
    assert len(expansions) == 1
    expands(plan["influences"])

    task, move = tasks_of(plan)[0], {"start_time": "10:15"}
    expands(api.patch(f"/api/plan-items/{task['id']}", move).text)

    edit = {"action": "task", "id": task["id"], "change": move, "seen_revision": 1}
    expands(
        admin_client.post(
            reverse("admin:routines_day_edit", args=[ada.pk, DAY]), edit, "application/json"
        ).text
    )

    page = f"/admin/routines/plan/{plan['analysis_id']}/change/"
    times = {"tasks-0-start_time": "10:15", "tasks-0-end_time": "10:30"}
    expands(admin_client.post(page, fields_of(admin_client.get(page)) | times).text)

    tools = {
        "calendar_action": {"action": "list", "start": "2199-01-01"},
        "move_plan_task": {"task": task["title"], "date": DAY, "start_time": "10:15"},
    }
    for name, arguments in tools.items():
        expands(api.post(f"/api/user/ada/tools/{name}", arguments).text)
        model.script(calls(Call(name, arguments)), respond("Done."))
        expands(api.job("/api/user/ada/chat", {"message": "Please."})["result"]["tool_calls"])
