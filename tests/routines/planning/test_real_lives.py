"""Sleep, calendars, shifts and check-ins, from the request to the stored plan."""

from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest
import time_machine

from holistic.jobs.models import Job
from routines.calendars.editing import add_event
from routines.models import Plan
from routines.planning.prepare_tomorrow import prepare_tomorrow
from routines.sleep.editing import add_sleep
from tests.support.api import run_jobs
from tests.support.plans import (
    DAY,
    assert_sound,
    coach,
    fetch,
    generate,
    task,
    tasks_of,
    times,
    titles,
)

PROFILE = "/api/user/ada/routine/profile"
NEW_YORK = ZoneInfo("America/New_York")


def sleep_a_week(member, hours, score=None):
    for back in range(7):
        woke = datetime.combine(date.fromisoformat(DAY) - timedelta(back), time(7), member.zone)
        add_sleep(member=member, start=woke - timedelta(hours=hours), end=woke, score=score)


def test_sleep_gives_the_curve_and_the_plan_says_so(api, ada):
    sleep_a_week(ada, 8)
    plan = generate(api)
    peak, slump = plan["time_blocks"][1:3]
    assert peak["starts_at"] <= f"{DAY}T10:00:00+01:00" < peak["ends_at"]
    assert slump["starts_at"] <= f"{DAY}T14:30:00+01:00" < slump["ends_at"]
    assert (plan["timing_source"], plan["energy_source"]) == ("sleep", "sleep")
    assert (len(plan["energy_curve"]), plan["energy_curve"][0]["time"]) == (64, "07:00 AM")
    assert "estimated from recent sleep" in peak["health_data_integration"]


@pytest.mark.parametrize(
    ("hours", "score", "asked", "expected"),
    [
        (5, None, None, ("Recovery", "sleep")),
        (5, 80, None, ("Performance", "wearable")),
        (8, 40, None, ("Recovery", "wearable")),
        (5, 40, "Productive", ("Productive", "request")),
    ],
)
def test_readiness_comes_from_the_first_source_that_exists(api, ada, hours, score, asked, expected):
    sleep_a_week(ada, hours, score)
    plan = generate(api, readiness_mode=asked)
    assert (plan["readiness_mode"], plan["readiness_source"]) == expected


def test_awake_from_22_to_13(api):
    api.patch(PROFILE, {"wake_time": "22:00", "bed_time": "13:00"})
    plan = generate(api)
    blocks = plan["time_blocks"]
    assert (len(blocks), blocks[0]["starts_at"], blocks[-1]["ends_at"]) == (
        5,
        "2099-01-12T22:00:00+00:00",
        "2099-01-13T13:00:00+00:00",
    )
    assert_sound(plan)


def test_a_task_at_two_belongs_to_the_day_that_began_the_morning_before(api):
    api.patch(PROFILE, {"wake_time": "11:00", "bed_time": "03:00"})
    with time_machine.travel(datetime(2099, 1, 13, 2, tzinfo=UTC)):
        plan = generate(api, date=None)
    for each in plan["time_blocks"][-1]["tasks"]:
        api.delete(f"/api/plan-items/{each['id']}")
    new = {"analysis_id": plan["analysis_id"], "title": "Stars", "start_time": "02:00"}
    added = api.post("/api/plan-items", new).json()
    assert (added["date"], added["starts_at"]) == (DAY, "2099-01-13T02:00:00+00:00")


@pytest.mark.parametrize(("day", "hours"), [("2027-03-13", 14), ("2027-11-06", 16)])
def test_a_night_shift_across_a_clock_change(api, day, hours):
    api.patch(PROFILE, {"wake_time": "18:00", "bed_time": "09:00"})
    plan = generate(api, date=day, timezone=NEW_YORK.key)
    first, last = plan["time_blocks"][0]["starts_at"], plan["time_blocks"][-1]["ends_at"]
    assert datetime.fromisoformat(last) - datetime.fromisoformat(first) == timedelta(hours=hours)
    assert not any(each["starts_at"].startswith("2027-03-14T02") for each in tasks_of(plan))
    assert len(set(titles(plan))) == len(titles(plan))
    assert_sound(plan)


def test_editing_across_a_clock_change(api, model):
    model.default = coach()
    night = [("Early", "18:00"), ("Night", "23:00"), ("Late", "05:00")]
    layout = [{"name": name, "zone": "maintenance", "start": start} for name, start in night]
    api.patch(PROFILE, {"layout": layout})

    def add(day, **when):
        plan = generate(api, date=day, timezone=NEW_YORK.key)
        for each in plan["time_blocks"][1]["tasks"]:
            api.delete(f"/api/plan-items/{each['id']}")
        new = {"analysis_id": plan["analysis_id"], "title": "Rounds", **when}
        return api.post("/api/plan-items", new).json()

    assert add("2027-03-13", start_time="02:30")["errors"] == {
        "start_time": ["The clocks skip 02:30 AM on that day in America/New_York."]
    }
    assert add("2027-03-13", start_time="01:30", end_time="03:30")["minutes"] == 60
    doubled = add("2027-11-06", start_time="01:45", end_time="01:15")
    assert (doubled["starts_at"], doubled["minutes"]) == ("2027-11-07T01:45:00-04:00", 30)
    assert add("2027-11-06", start_time="01:00", end_time="02:00")["minutes"] == 120


def test_a_day_away_has_only_meals(api, ada):
    add_event(member=ada, summary="Conference", start=date.fromisoformat(DAY), is_busy=True)
    assert [each["origin"] for each in tasks_of(generate(api))] == ["meal"] * 3


def skip(api, plan, title, **more):
    [each] = [each for each in tasks_of(plan) if each["title"] == title]
    api.post(f"/api/plan-items/{each['id']}/check-in", {"status": "skipped", **more})


def test_a_catalogue_activity_skipped_three_times_gives_way(api):
    days = generate(api, days=14)["days"]
    everything = [title for plan in days for title in titles(plan)]
    title = max(everything, key=everything.count)
    for plan in [plan for plan in days if title in titles(plan)][-3:]:
        skip(api, plan, title)
    later = generate(api, date="2099-01-26", days=7)["days"]
    assert title not in {each for plan in later for each in titles(plan)}


def test_check_ins_reach_the_model_and_code_drops_what_is_always_skipped(api, model):
    model.default = coach(wake=task("Cold shower"))
    for plan in generate(api, days=3)["days"]:
        skip(api, plan, "Cold shower", notes="Too cold")
    plan = generate(api, date="2099-01-15")

    assert 'so leave them out: ["Cold shower"]' in model.requests[-1].prompt
    assert "Cold shower: Too cold" in model.requests[-1].prompt
    assert "Cold shower" not in titles(plan)
    assert "Cold shower" in titles(generate(api, date="2099-02-01"))


def test_tomorrow_is_prepared_once_by_each_members_own_clock(api, ada, bob):
    api.patch("/api/user/cy/routine/profile", {"wake_time": "06:00"})
    for user in ("ada", "bob"):
        api.patch(f"/api/user/{user}/routine/profile", {"prepare_tomorrow": True})

    def prepared_at(hour):
        prepare_tomorrow(datetime(2099, 1, 11, hour, tzinfo=UTC))
        return sorted(Job.objects.values_list("member__user_id", flat=True))

    assert [prepared_at(hour) for hour in (16, 17, 18, 23)] == [
        [],
        ["ada"],
        ["ada"],
        ["ada", "bob"],
    ]
    run_jobs()
    assert {str(day) for day in Plan.objects.values_list("date", flat=True)} == {DAY}
    assert times(fetch(api, "bob")["time_blocks"][0]) == "06:00 AM - 09:00 AM"
