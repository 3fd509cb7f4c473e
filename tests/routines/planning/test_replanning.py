from datetime import UTC, datetime, timedelta

import pytest
import time_machine
from django.db import connections

from tests.support.plans import (
    KEYS,
    assert_sound,
    coach,
    fetch,
    generate,
    generate_job,
    task,
    tasks_of,
    times,
    titles,
)

PROFILE = "/api/user/ada/routine/profile"
ONE_FIFTEEN_IN_PARIS = datetime(2099, 1, 12, 12, 15, tzinfo=UTC)


@pytest.fixture
def during_call(model):
    """Do something while the job waits for its model, on the test's idle connection."""
    shared = connections["default"]
    shared.inc_thread_sharing()

    def arrange(act):
        def step(seen):
            connections["default"] = shared
            act()
            return model.default(seen)

        model.script(step)

    yield arrange
    shared.dec_thread_sharing()


def replan(api, plan, **body):
    job = api.job(f"/api/plans/{plan['analysis_id']}/regenerate", body)
    assert job["status"] == "succeeded", job["error"]
    return job["result"]


def survivors(old, new):
    ids = {each["id"] for each in tasks_of(old)}
    return [each["title"] for each in tasks_of(new) if each["id"] in ids]


def test_what_people_touched_stays_with_its_id(api, plan, at, model):
    api.patch(at(7), {"title": "Swim"})
    api.post(f"{at(13)}/check-in", {"status": "skipped"})
    peak = plan["time_blocks"][1]["id"]
    api.post("/api/plan-items", {"time_block_id": peak, "title": "Call Mum"})
    api.patch(f"/api/time-blocks/{peak}", {"purpose": "The thesis."})
    before = fetch(api)

    after = generate(api, force_new=True)
    assert survivors(before, after) == ["Swim", "Call Mum", "At 13"]
    assert all(t in tasks_of(after) for t in tasks_of(before) if t["is_pinned"] or t["check_in"])
    assert after["time_blocks"][1]["purpose"] == "The thesis."
    assert (after["analysis_id"], after["revision"]) == (plan["analysis_id"], 6)
    assert '"Swim", ' in model.requests[-1].prompt
    assert_sound(after)


def test_an_edit_made_during_the_model_call_survives(api, plan, at, during_call):
    during_call(lambda: api.patch(at(9), {"title": "Board meeting", "end_time": "09:55 AM"}))
    after = generate(api, force_new=True)
    assert survivors(plan, after) == ["Board meeting"]
    assert times(api.get(at(9)).json()) == "09:00 AM - 09:55 AM"
    assert len(tasks_of(after)) == 16
    assert_sound(after)


def test_an_edge_moved_during_the_model_call_survives(api, plan, during_call):
    morning = f"/api/time-blocks/{plan['time_blocks'][0]['id']}"
    during_call(lambda: api.patch(morning, {"end_time": "09:45 AM"}))
    after = generate(api, force_new=True)
    assert times(after["time_blocks"][1]) == "09:45 AM - 12:00 PM"
    assert_sound(after)


def test_a_plan_deleted_during_the_model_call_stays_deleted(api, plan, during_call):
    during_call(lambda: api.delete(f"/api/plans/{plan['analysis_id']}"))
    assert generate_job(api, force_new=True)["error"]["code"] == "plan_changed"
    assert fetch(api)["status"] == 404


def test_one_block(api, plan, model):
    after = replan(api, plan, time_block_id=plan["time_blocks"][3]["id"])
    assert list(model.requests[-1].schema["properties"]) == ["evening_routine"]
    assert "Easy workout" in titles(after["time_blocks"].pop(3))
    assert after["time_blocks"] == plan["time_blocks"][:3] + plan["time_blocks"][4:]


@pytest.mark.parametrize("scope", ["rest", "day"])
def test_the_past_stays_and_gets_no_new_tasks(api, plan, model, scope):
    with time_machine.travel(ONE_FIFTEEN_IN_PARIS):
        after = replan(api, plan, scope=scope)
    assert survivors(plan, after) == [f"At {hour}" for hour in range(6, 14)]
    assert list(model.requests[-1].schema["properties"]) == KEYS[2:]
    new = [each["starts_at"] for each in tasks_of(after) if each["title"].startswith("Easy")]
    assert min(new) >= "2099-01-12T13:30"
    assert_sound(after)


def test_a_day_that_is_over_costs_no_call(api, plan, model):
    with time_machine.travel(datetime(2099, 1, 13, tzinfo=UTC)):
        after = generate(api, force_new=True)
        refused = api.post(f"/api/plans/{plan['analysis_id']}/regenerate", {"scope": "rest"})
    assert after["time_blocks"] == plan["time_blocks"]
    assert after["warnings"] == ["That part of the day is over, so its tasks were kept."]
    assert (refused.status_code, len(model.requests)) == (409, 0)


def test_new_block_times_make_room_for_kept_tasks(api, plan, at):
    api.patch(at(6), {"is_pinned": True})
    api.patch(at(13), {"end_time": "01:55 PM"})
    api.patch(at(20), {"start_time": "09:30 PM"})
    api.patch(PROFILE, {"wake_time": "09:00", "bed_time": "21:00", "layout": "Office day"})
    after = generate(api, force_new=True)
    assert survivors(plan, after) == ["At 6", "At 13", "At 20"]
    assert [b["start_time"] for b in after["time_blocks"]][:4] == [
        *("06:00 AM", "09:00 AM", "12:30 PM", "01:55 PM")
    ]
    assert after["time_blocks"][-1]["end_time"] == "10:00 PM"
    assert_sound(after)


def test_a_block_never_passes_five_tasks_and_repeats_no_kept_one(api, plan, at, model):
    for hour in (6, 7, 8):
        api.patch(at(hour), {"is_pinned": True})
    model.script(coach(breakfast=task("Breakfast"), unwind=task("At 6")))
    after = generate(api, force_new=True)
    assert len(after["time_blocks"][0]["tasks"]) == 5
    assert titles(after).count("At 6") == 1


def test_replanning_takes_the_new_zone_hours_and_archetype(api, ada):
    plan = generate(api, archetype="Peak Performer", wake_time="05:00")
    api.patch(
        PROFILE, {"archetype": "Connected Explorer", "wake_time": "18:00", "bed_time": "10:00"}
    )
    api.patch("/api/user/ada", {"timezone": "Asia/Tokyo"})
    after = replan(api, plan)
    assert (after["archetype"], after["timezone"]) == ("Connected Explorer", "Asia/Tokyo")
    assert (after["time_blocks"][0]["starts_at"], after["time_blocks"][-1]["ends_at"]) == (
        "2099-01-12T18:00:00+09:00",
        "2099-01-13T10:00:00+09:00",
    )


@pytest.mark.parametrize("has_begun", [True, False])
def test_a_change_to_night_hours_makes_no_day_of_more_than_24(api, plan, at, has_begun):
    api.patch(at(7), {"is_pinned": True})
    with time_machine.travel(ONE_FIFTEEN_IN_PARIS - timedelta(days=not has_begun)):
        api.patch(PROFILE, {"wake_time": "18:00", "bed_time": "10:00"})
        blocks = replan(api, plan)["time_blocks"]
    start, end = map(datetime.fromisoformat, (blocks[0]["starts_at"], blocks[-1]["ends_at"]))
    assert end - start <= timedelta(hours=24)
    assert "At 7" in titles(blocks[0])


def test_what_was_deleted_does_not_come_back(api, ada):
    api.post("/api/user/ada/commitments", {"title": "Piano", "minutes": 20, "at": "16:00"})
    plan = generate(api)
    gone = [t for t in tasks_of(plan) if t["start_time"] in ("12:00 PM", "04:00 PM", "09:45 PM")]
    assert [each["origin"] for each in gone] == ["meal", "commitment", "suggestion"]
    for each in gone:
        api.delete(f"/api/plan-items/{each['id']}")
    after = replan(api, plan)
    assert set(titles(after)).isdisjoint(each["title"] for each in gone)
    assert [t["title"][:5] for t in tasks_of(after) if t["origin"] == "meal"] == ["Break", "Dinne"]


def test_replanning_uses_what_the_day_was_first_asked_with(api):
    timeline = [{"time": f"{h}:00", "energy_level": 20 if 2 <= h < 10 else 70} for h in range(24)]
    first = generate(
        api,
        archetype="Peak Performer",
        readiness_mode="Recovery",
        timezone="Asia/Tokyo",
        preferences={"diet": "vegan"},
        circadian_analysis={"energy_timeline": timeline},
    )
    after = replan(api, first)
    same = ["archetype", "readiness_mode", "timezone", "preferences", "energy_curve"]
    assert [after[name] for name in same] == [first[name] for name in same]
    assert after["energy_source"] == "timeline"
    assert titles(after) != titles(first)


def test_a_plan_is_replanned_when_its_preferences_together_pass_the_limit(api, ada):
    standing, asked = {"a": "x" * 30_000}, {"b": "y" * 30_000}
    api.patch("/api/user/ada/routine/profile", {"preferences": standing})
    url = f"/api/plans/{generate(api, preferences=asked)['analysis_id']}/regenerate"
    assert api.job(url, {})["result"]["preferences"] == standing | asked

    api.patch("/api/user/ada/routine/profile", {"preferences": None})
    assert api.job(url, {})["result"]["preferences"] == asked
