"""What a member did outlives every other change to their plan."""

import json
import random
from datetime import UTC, date, datetime, timedelta
from itertools import combinations

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from routines.calendars.editing import add_event
from routines.models import PlanRevision
from routines.plans.keep_check_ins import keep_check_ins
from routines.plans.state import BlockState, CheckIn, PlanState, TaskState
from tests.support.api import Api
from tests.support.chat import use
from tests.support.plans import DAY, assert_sound, fetch, generate, tasks_of, times, titles

SAID = {"status": "completed", "rating": 4, "notes": "Knee ached."}


def said(task):
    return {name: task["check_in"][name] for name in SAID}


def restore(api, plan, number):
    return api.post(f"/api/plans/{plan['analysis_id']}/revisions/{number}/restore").json()


def add(api, plan, title, start, **more):
    new = {"analysis_id": plan["analysis_id"], "title": title, "start_time": start, **more}
    return api.post("/api/plan-items", new)["Location"]


def test_a_check_in_changes_only_what_it_names(api, ada, at):
    check_in = f"{at(7)}/check-in"
    api.post(check_in, {"status": "partial", "notes": "Knee ached."})
    Api().post(check_in, {"rating": 4})
    use("complete_plan_task", ada, task="At 7", date=DAY)
    assert said(api.get(at(7)).json()) == SAID
    assert said(api.post(check_in, {"notes": None}).json()) == SAID | {"notes": ""}
    revision = fetch(api)["revision"]
    api.post(check_in, {"status": "completed", "rating": 4})
    assert fetch(api)["revision"] == revision
    assert api.post(check_in, {}).status_code == 400


def test_unticking_keeps_the_rating_and_notes_through_a_replan(api, at):
    api.post(f"{at(7)}/check-in", SAID)
    api.patch(at(7), {"is_completed": False})
    generate(api, force_new=True)
    task = api.get(at(7)).json()
    assert (task["check_in"], task["kept_check_in"]) == (
        None,
        {"rating": 4, "notes": "Knee ached."},
    )
    assert said(api.patch(at(7), task | {"is_completed": True}).json()) == SAID


def test_restoring_brings_back_a_cleared_note_and_replaces_no_later_one(api, plan, at):
    for hour in (7, 8):
        api.post(f"{at(hour)}/check-in", SAID)
    api.post(f"{at(7)}/check-in", {"notes": "", "rating": 2})
    api.post(f"{at(8)}/check-in", {"notes": "Better now."})
    restore(api, plan, 3)
    assert said(api.get(at(7)).json()) == SAID | {"rating": 2}
    assert said(api.get(at(8)).json()) == SAID | {"notes": "Better now."}


def test_restoring_fits_the_plan_around_a_task_done_since(api, ada, plan, at):
    api.delete(at(7))
    swim = add(api, plan, "Swim", "07:00", minutes=30)
    api.post(f"{swim}/check-in", SAID)
    start = datetime.fromisoformat(f"{DAY}T06:30")
    add_event(member=ada, summary="Call", start=start, end=start + timedelta(minutes=10))
    restored = restore(api, plan, 1)
    assert_sound(restored)
    assert titles(restored)[:4] == ["At 6", "Swim", "At 7", "At 8"]
    assert restored["warnings"] == [
        "“At 7” is now at 07:30 AM - 08:00 AM, since “Swim” is checked in."
    ]
    assert said(api.get(swim).json()) == SAID
    assert restore(api, plan, 1) == restored


def test_a_done_task_outlives_its_block(api, plan):
    api.patch("/api/user/ada/routine/profile", {"layout": "Three-part day"})
    for task in tasks_of(generate(api, force_new=True)):
        api.delete(f"/api/plan-items/{task['id']}")
    swim = add(api, plan, "Swim", "11:45", minutes=20)
    api.post(f"{swim}/check-in", SAID)
    restored = restore(api, plan, 1)
    assert_sound(restored)
    assert times(restored["time_blocks"][1]) == "09:00 AM - 12:05 PM"
    assert said(api.get(swim).json()) == SAID


def test_an_import_keeps_check_ins_and_knows_a_task_again(api, at):
    def upload():
        tasks = [{"title": "Yoga", "start_time": "06:00 AM", "end_time": "06:20 AM"}]
        block = {"block_name": "Dawn", "start_time": "06:00 AM", "end_time": "07:00 AM"}
        text = json.dumps({"time_blocks": [block | {"tasks": tasks}]})
        body = {"file": SimpleUploadedFile("plan.json", text.encode()), "date": DAY}
        return api.job("/api/user/ada/routine/import", body, format="multipart")["result"]

    api.post(f"{at(7)}/check-in", SAID)
    yoga, _ = tasks_of(upload())
    api.post(f"/api/plan-items/{yoga['id']}/check-in", SAID)
    before = fetch(api)
    assert upload() == before
    assert [(t["title"], said(t)) for t in tasks_of(before)] == [("Yoga", SAID), ("At 7", SAID)]


def test_a_done_task_goes_only_when_deleted_by_name_and_undo_returns_it(api, plan, at):
    api.post(f"{at(7)}/check-in", SAID)
    assert api.delete(at(7)).status_code == 204
    assert "At 7" not in titles(fetch(api))
    api.post(f"/api/plans/{plan['analysis_id']}/undo")
    assert said(api.get(at(7)).json()) == SAID


def test_a_check_in_stores_a_few_hundred_bytes_and_reads_no_calendar(api, at, monkeypatch):
    monkeypatch.setattr("routines.plans.busy_time.busy_times", None)
    assert api.post(f"{at(7)}/check-in", SAID).status_code == 200
    held = PlanRevision.objects.values_list("summary", *PlanRevision.CONTENTS).get(number=2)
    assert len(json.dumps(held)) < 350


def test_every_revision_reads_as_the_plan_stood(api, plan, at, monkeypatch):
    monkeypatch.setattr("routines.plans.snapshots.WHOLE_EVERY", 4)
    states = [plan]
    for change in [
        lambda: api.post(f"{at(7)}/check-in", SAID),
        lambda: api.delete(at(8)),
        lambda: api.patch(at(6), {"start_time": "10:30"}),
        lambda: add(api, plan, "Tea", "08:00"),
        lambda: restore(api, plan, 2),
        lambda: generate(api, force_new=True),
        lambda: api.patch(at(7), {"title": "Swim"}),
    ]:
        change()
        states.append(fetch(api))
    url = f"/api/plans/{plan['analysis_id']}/revisions"
    assert [api.get(f"{url}/{n}").json()["plan"] for n in range(1, 9)] == states
    whole = PlanRevision.objects.filter(changes__isnull=True).values_list("number", flat=True)
    assert list(whole) == [7, 5, 1]


@pytest.mark.parametrize("seed", range(3))
def test_any_plan_fits_around_the_records_of_any_other(seed):
    chance, midnight = random.Random(seed), datetime.combine(date(2099, 1, 12), datetime.min.time())

    def span(start, end):
        first, last = (midnight.replace(tzinfo=UTC) + timedelta(minutes=m) for m in (start, end))
        return {"starts_at": first, "ends_at": last}

    def any_plan():
        blocks, edge = [], chance.randrange(300, 480, 5)
        for _ in range(chance.randint(1, 4)):
            start, edge, tasks = edge, edge + chance.randrange(90, 200, 5), []
            cursor = start
            while (end := cursor + chance.randrange(5, 45, 5)) <= edge:
                tasks.append(TaskState(title=str(chance.random()), **span(cursor, end)))
                cursor = end + chance.randrange(0, 40, 5)
            blocks.append(BlockState(name="Block", tasks=tasks, **span(start, edge)))
        return PlanState(timezone="UTC", source="catalog", blocks=blocks)

    for _ in range(40):
        old, new = any_plan(), any_plan()
        records = [task for task in old.tasks() if chance.random() < 0.4]
        for task in records:
            task.check_in = CheckIn(status="completed", at=task.ends_at)
        wanted = sorted(task.id for task in [*records, *new.tasks()])
        keep_check_ins(old, new, released=(), busy=list)
        assert sorted(task.id for task in new.tasks()) == wanted
        assert [new.task(task.id) for task in records] == records
        for parts in ([task for task in new.tasks() if task.span], new.blocks):
            assert not any(a.span.overlaps(b.span) for a, b in combinations(parts, 2))
        assert all(b.span.contains(t.span) for b in new.blocks for t in b.tasks if t.span)


def test_a_done_task_keeps_its_title_and_time_through_undo_and_restore(api, plan, at):
    api.patch(at(7), {"title": "Rest on sofa", "start_time": "10:30"})
    done = Api().post(f"{at(7)}/check-in", SAID).json()
    refusal = api.post(f"/api/plans/{plan['analysis_id']}/undo").json()
    assert refusal["code"] == "undo_conflict"
    assert "“Rest on sofa” has been checked in since" in refusal["detail"]
    assert_sound(restore(api, plan, 1))
    assert api.get(at(7)).json() == done


def test_a_done_task_can_be_corrected_by_name_and_the_correction_undone(api, plan, at):
    done = api.post(f"{at(7)}/check-in", SAID).json()
    changed = api.patch(at(7), {"title": "Swim", "start_time": "10:30"}).json()
    assert (changed["title"], changed["start_time"], said(changed)) == ("Swim", "10:30 AM", SAID)
    api.post(f"/api/plans/{plan['analysis_id']}/undo")
    assert api.get(at(7)).json() == done


def test_an_imported_namesake_at_another_time_takes_no_check_in(api, at):
    api.post(f"{at(7)}/check-in", SAID)
    file = SimpleUploadedFile("plan.md", b"## Day (06:00-20:00)\n- 18:00-18:30 At 7")
    job = api.job("/api/user/ada/routine/import", {"file": file, "date": DAY}, format="multipart")
    found = [(t["start_time"], t["is_completed"]) for t in tasks_of(job["result"])]
    assert found == [("07:00 AM", True), ("06:00 PM", False)]
