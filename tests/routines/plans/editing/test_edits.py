from datetime import date, datetime, time

import pytest

from holistic.accounts.actors import SYSTEM
from routines.calendars.editing import add_event
from routines.models import PlanItem, TimeBlock
from routines.plans.saving import store_plan
from routines.plans.state import BlockState, PlanState, TaskState
from tests.support.plans import DAY, assert_sound, fetch, generate, tasks_of, times, titles


def block_url(plan, index):
    return f"/api/time-blocks/{plan['time_blocks'][index]['id']}"


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"start_time": "7:20 am"}, "07:20 AM - 07:50 AM"),
        ({"end_time": "08:00"}, "07:00 AM - 08:00 AM"),
        ({"start_time": "06:40 AM", "end_time": "07:30 AM"}, "06:40 AM - 07:30 AM"),
        ({"minutes": 45}, "07:00 AM - 07:45 AM"),
        ({"starts_at": f"{DAY}T06:15:00Z"}, "07:15 AM - 07:45 AM"),
        ({"starts_at": f"{DAY}T07:10:00"}, "07:10 AM - 07:40 AM"),
    ],
)
def test_moving_and_resizing(api, at, change, expected):
    assert times(api.patch(at(7), change).json()) == expected
    assert_sound(fetch(api))


def test_a_move_to_another_block_keeps_every_column_true(api, plan, at):
    moved = api.patch(at(7), {"start_time": "03:30 PM", "end_time": "03:55 PM"}).json()
    row = PlanItem.objects.get(pk=moved["id"])
    assert (row.block.name, row.task_order_in_block) == ("Evening Routine", 2)
    assert (row.scheduled_time, row.scheduled_end_time) == (time(15, 30), time(15, 55))
    assert row.estimated_duration_minutes == 25
    morning = PlanItem.objects.filter(block__block_order=1)
    assert list(morning.values_list("task_title", "task_order_in_block")) == [
        ("At 6", 1),
        ("At 8", 2),
    ]


def test_naming_only_a_block_takes_its_first_free_time(api, plan, at):
    peak = plan["time_blocks"][1]["id"]
    assert times(api.patch(at(7), {"time_block_id": peak}).json()) == "09:30 AM - 10:00 AM"
    added = api.post("/api/plan-items", {"time_block_id": peak, "title": "Tea"})
    assert (added.status_code, times(added.json())) == (201, "10:30 AM - 10:45 AM")
    assert api.get(added["Location"]).json() == added.json()
    run = {"time_block_id": peak, "title": "Run", "minutes": 90}
    assert api.post("/api/plan-items", run).json()["errors"] == {
        "time_block_id": ["Peak Energy Block has no free 90 minutes."]
    }
    over_a_suggestion = api.post("/api/plan-items", run | {"minutes": 60}).json()
    assert times(over_a_suggestion) == "10:45 AM - 11:45 AM"


def test_a_task_may_be_sent_back_as_it_was_read(api, at):
    read = api.get(at(7)).json()
    assert api.patch(at(7), read).json() == read
    assert fetch(api)["revision"] == 1
    changed = api.patch(at(7), read | {"start_time": "07:10 AM", "end_time": "07:50 AM"}).json()
    assert (changed["minutes"], changed["is_pinned"]) == (40, True)


@pytest.mark.parametrize(
    ("change", "field", "words"),
    [
        ({"start_time": "06:15 AM"}, "start_time", "would overlap “At 6” (06:00 AM - 06:30 AM)"),
        ({"end_time": "08:10 AM"}, "end_time", "would overlap “At 8”"),
        ({"end_time": "06:50 AM"}, "end_time", "must end after it starts"),
        ({"end_time": "07:03 AM"}, "end_time", "at least 5 minutes"),
        ({"start_time": "09:45 PM"}, "end_time", "past the end of Wind Down"),
        ({"start_time": "04:00 AM"}, "start_time", "outside the waking hours"),
        ({"start_time": "09:00 PM"}, "start_time", "the calendar event “Film”"),
        ({"start_time": "soon"}, "start_time", "not a time"),
        ({"start_time": "07:05", "starts_at": f"{DAY}T07:10"}, "start_time", "disagrees"),
        ({"starts_at": "0001-01-01T00:00:00+05:00"}, "starts_at", "out of range"),
        ({"title": " "}, "title", "can't be empty"),
        ({"title": None}, "title", "can't be null"),
        ({"task_type": "chores"}, "task_type", "exercise"),
        ({"titel": "Walk"}, "titel", "no such field"),
    ],
)
def test_a_refused_edit_names_the_field_and_changes_nothing(
    api, ada, plan, at, change, field, words
):
    film = [datetime.fromisoformat(f"{DAY}T{clock}") for clock in ("21:00", "21:20")]
    add_event(member=ada, summary="Film", start=film[0], end=film[1])
    for hour in (6, 8):
        api.patch(at(hour), {"is_pinned": True})
    plan = fetch(api)
    response = api.patch(at(7), {"description": "New words.", **change})
    assert response.status_code == 400
    assert words in response.json()["errors"][field][0]
    assert fetch(api) == plan


def test_a_stale_etag_is_refused_on_every_write(api, plan, at):
    url = f"/api/plans/{plan['analysis_id']}"
    seen = {"If-Match": api.get(url)["ETag"]}
    first = api.patch(at(7), {"title": "Swim"}, headers=seen)
    assert first["ETag"] == api.get(url)["ETag"] != seen["If-Match"]
    new = {"time_block_id": plan["time_blocks"][0]["id"], "title": "Tea"}
    answers = [
        api.patch(at(8), {"title": "Run"}, headers=seen),
        api.delete(at(8), headers=seen),
        api.post(f"{at(8)}/check-in", {"status": "partial"}, headers=seen),
        api.post("/api/plan-items", new, headers=seen),
        api.patch(block_url(plan, 0), {"purpose": "Up."}, headers=seen),
        api.post(f"{url}/undo", headers=seen),
        api.post(f"{url}/revisions/1/restore", headers=seen),
        api.post(f"{url}/regenerate", {}, headers=seen),
        api.delete(url, headers=seen),
    ]
    assert [answer.status_code for answer in answers] == [412] * 9


def test_check_ins(api, at):
    said = {"status": "completed", "rating": 4, "notes": "Good"}
    done = api.post(f"{at(7)}/check-in", said).json()
    assert done["is_completed"]
    assert said.items() <= done["check_in"].items()
    assert not api.post(f"{at(7)}/check-in", {"status": "partial"}).json()["is_completed"]
    assert api.patch(at(7), {"is_completed": True}).json()["check_in"]["status"] == "completed"
    assert api.patch(at(7), {"is_completed": False}).json()["check_in"] is None
    refused = api.post(f"{at(7)}/check-in", {"status": "maybe", "rating": 6})
    assert set(refused.json()["errors"]) == {"status", "rating"}


def test_an_edge_moves_both_blocks_and_the_tasks_change_sides(api, plan):
    api.patch(block_url(plan, 1), {"start_time": "07:45 AM", "block_name": "Thesis"})
    assert list(TimeBlock.objects.values_list("block_title", "time_range")[:2]) == [
        ("Morning Block (06:00 AM - 07:45 AM): A purpose.", "06:00 AM - 07:45 AM"),
        ("Thesis (07:45 AM - 12:00 PM): A purpose.", "07:45 AM - 12:00 PM"),
    ]
    assert titles(fetch(api)["time_blocks"][1]) == ["At 8", "At 9", "At 10", "At 11"]


@pytest.mark.parametrize(
    ("index", "change", "words"),
    [
        (1, {"start_time": "08:15 AM"}, "“At 8” (08:00 AM - 08:30 AM) would not fit"),
        (1, {"start_time": "06:30 AM"}, "Morning Block must last at least 45 minutes"),
        (0, {"start_time": "06:45 AM"}, "“At 6” (06:00 AM - 06:30 AM) would not fit"),
        (1, {"end_time": "04:00 PM"}, "Peak Energy Block must end before Evening Routine"),
    ],
)
def test_a_refused_edge(api, plan, index, change, words):
    assert words in api.patch(block_url(plan, index), change).json()["detail"]
    assert fetch(api) == plan


def test_a_plan_with_no_times_can_be_edited_and_replanned(api, ada):
    loose = BlockState(name="Sometime", tasks=[TaskState(title="Walk"), TaskState(title="Read")])
    state = PlanState(timezone="Europe/Paris", source="import", blocks=[loose])
    store_plan(member=ada, day=date.fromisoformat(DAY), state=state, author=SYSTEM, summary="x")
    walk, read = (f"/api/plan-items/{each['id']}" for each in tasks_of(fetch(api)))

    assert api.patch(walk, {"title": "Long walk"}).json()["start_time"] is None
    assert api.patch(read, {"start_time": "9pm"}).json()["starts_at"] == f"{DAY}T21:00:00+01:00"
    assert api.patch(walk, {"start_time": "7am"}).json()["starts_at"] == f"{DAY}T07:00:00+01:00"
    api.post(f"/api/plans/{fetch(api)['analysis_id']}/undo")
    after = generate(api, force_new=True)
    assert "Long walk" in titles(after["time_blocks"][0])
    assert "Read" in titles(after["time_blocks"][-1])


def test_a_full_plan_takes_no_more_tasks(api, plan, monkeypatch):
    monkeypatch.setattr("routines.plans.editing.apply_changes.MAX_TASKS", len(titles(plan)) + 1)
    new = {"title": "Stretch", "time_block_id": plan["time_blocks"][3]["id"]}
    assert api.post("/api/plan-items", new).status_code == 201
    assert "A plan holds at most" in api.post("/api/plan-items", new).json()["detail"]
