from datetime import UTC, date, datetime, time

import pytest

from holistic.accounts.actors import SYSTEM
from routines.calendars.editing import add_event
from routines.models import Plan, PlanItem
from routines.plans.saving import store_plan
from routines.plans.state import BlockState, PlanState, TaskState
from tests.support.api import Api
from tests.support.chat import use
from tests.support.plans import DAY, fetch, tasks_of, times, titles

NEXT = "2099-01-13"


def store(member, day, **tasks):
    def at(hour, minute=0):
        return datetime.combine(date.fromisoformat(day), time(hour, minute), member.zone)

    states = [
        TaskState(title=title, starts_at=at(hour), ends_at=at(hour, 30), origin="suggestion")
        for title, hour in tasks.items()
    ]
    block = BlockState(name="Day", starts_at=at(7), ends_at=at(22), tasks=states)
    state = PlanState(timezone=member.timezone, source="catalog", blocks=[block])
    store_plan(member=member, day=date.fromisoformat(day), state=state, author=SYSTEM, summary="x")


@pytest.fixture
def days(api, ada):
    store(ada, DAY, Swim=8, Read=20)
    store(ada, NEXT, Tidy=8)
    return both(api)


@pytest.fixture
def swim(days):
    return f"/api/plan-items/{tasks_of(days[0])[0]['id']}"


def both(api):
    return [fetch(api, day=day) for day in (DAY, NEXT)]


def url(plan):
    return f"/api/plans/{plan['analysis_id']}"


@pytest.mark.parametrize("how", ["date", "starts_at", "analysis_id", "as read"])
def test_a_task_keeps_its_id_and_time_and_both_plans_get_a_revision(api, days, swim, how):
    body = {
        "date": {"date": NEXT},
        "starts_at": {"starts_at": f"{NEXT}T08:00"},
        "analysis_id": {"analysis_id": days[1]["analysis_id"]},
        "as read": api.get(swim).json() | {"date": NEXT},
    }[how]
    moved = api.patch(swim, body).json()
    assert moved == api.get(swim).json()
    assert (moved["date"], times(moved), moved["is_pinned"]) == (NEXT, "08:00 AM - 08:30 AM", True)
    assert [titles(each) for each in both(api)] == [["Read"], ["Swim", "Tidy"]]
    assert [api.get(f"{url(p)}/revisions").json()["results"][0]["summary"] for p in days] == [
        "Moved “Swim” from Mon 12 Jan to Tue 13 Jan",
        "Moved “Swim” from Mon 12 Jan to Tue 13 Jan (08:00 AM - 08:30 AM); "
        "Moved “Tidy” to 08:30 AM - 09:00 AM to make room",
    ]
    assert [each["title"] for each in Plan.objects.get(date=DAY).removed] == ["Swim"]


@pytest.mark.parametrize("side", [0, 1])
def test_undo_in_either_plan_takes_back_both_halves(api, days, swim, side):
    api.patch(swim, {"date": NEXT})
    assert api.post(f"{url(days[side])}/undo").json()["date"] == days[side]["date"]
    assert both(api) == [each | {"revision": 3} for each in days]
    assert {api.get(f"{url(each)}/undo").json()["code"] for each in days} == {"nothing_to_undo"}
    assert [plan.removed for plan in Plan.objects.all()] == [[], []]


def test_neither_undo_nor_restore_takes_a_task_from_the_day_where_it_was_done(api, days, swim):
    api.patch(swim, {"date": NEXT})
    Api().post(f"{swim}/check-in", {"status": "completed"})
    before = both(api)
    assert "“Swim” has a check-in" in api.post(f"{url(days[0])}/undo").json()["detail"]
    api.post(f"{url(days[0])}/revisions/1/restore")
    assert both(api) == before


def test_a_done_task_stays_and_a_skipped_one_leaves_its_record(api, days, swim):
    api.post(f"{swim}/check-in", {"status": "completed"})
    assert api.patch(swim, {"date": NEXT}).json()["code"] == "checked_in"
    api.post(f"{swim}/check-in", {"status": "skipped"})
    assert api.patch(swim, {"date": NEXT}).json()["check_in"] is None
    rows = PlanItem.objects.filter(task_title="Swim").order_by("plan__date")
    assert list(rows.values_list("check_in_status", flat=True)) == ["skipped", ""]


def test_a_taken_time_is_refused_only_if_it_was_asked_for(api, ada, days, swim):
    start, end = (datetime.fromisoformat(f"{NEXT}T{clock}") for clock in ("07:00", "09:00"))
    add_event(member=ada, summary="Dentist", start=start, end=end)
    assert api.patch(swim, {"date": NEXT, "start_time": "8am"}).json()["code"] == "overlap"
    assert both(api) == days
    assert times(api.patch(swim, {"date": NEXT}).json()) == "09:00 AM - 09:30 AM"


def test_a_day_with_no_plan_is_planned_without_the_model_unless_it_is_over(api, swim, model):
    assert api.patch(swim, {"date": "2020-01-01"}).json()["code"] == "no_plan"
    assert api.patch(swim, {"date": "2099-01-20"}).json()["date"] == "2099-01-20"
    planned = fetch(api, day="2099-01-20")
    assert (planned["source"], planned["revision"], model.requests) == ("catalog", 2, [])
    assert "Swim" in titles(planned)
    assert len(titles(planned)) > 10


def test_no_move_doubles_a_dose_or_reaches_another_member(api, bob, days, swim):
    new = {"title": "Insulin", "start_time": "12:00"}
    doses = [api.post("/api/plan-items", new | {"analysis_id": p["analysis_id"]}) for p in days]
    assert api.patch(doses[0]["Location"], {"date": NEXT}).json()["code"] == "second_dose"
    store(bob, NEXT)
    theirs = fetch(api, "bob", NEXT)
    for body in (
        {"analysis_id": theirs["analysis_id"]},
        {"time_block_id": theirs["time_blocks"][0]["id"]},
    ):
        assert api.patch(swim, body).status_code == 400


def test_the_companion_moves_a_task_to_another_day_and_back(api, ada, days):
    now = datetime(2099, 1, 12, 6, 30, tzinfo=UTC)
    assert use("move_plan_task", ada, now, task="my swim", to_date="tomorrow").message == (
        "Moved “Swim” to Tuesday 2099-01-13 (08:00 AM - 08:30 AM). "
        "Moved “Tidy” to 08:30 AM - 09:00 AM to make room."
    )
    assert use("undo_plan_change", ada, now).ok
    assert [titles(each) for each in both(api)] == [["Swim", "Read"], ["Tidy"]]
