"""Lives that a day must be built around, from the request to the stored plan."""

from datetime import UTC, datetime, timedelta

import pytest
import time_machine
from django.urls import reverse

from memory.facts.editing import store_fact
from routines.planning.refitting import refit_plans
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

ADA = "/api/user/ada"
HOURS = {"wake_time": "07:00", "bed_time": "23:00"}
PILL = {"title": "Pill", "minutes": 2, "at": "08:00", "is_medication": True}


@pytest.fixture
def add(api, ada):
    api.patch(f"{ADA}/routine/profile", HOURS)

    def post(route, **body):
        response = api.post(f"{ADA}/{route}", body)
        assert response.status_code == 201, response.json()

    return post


@pytest.fixture
def event(add):
    def post(summary, start, end, **more):
        add(
            "calendar/events",
            summary=summary,
            start=f"2099-01-{start}",
            end=f"2099-01-{end}",
            **more,
        )

    return post


def of(plan, origin):
    return [each for each in tasks_of(plan) if each["origin"] == origin]


def clock(periods):
    return [f"{each['starts_at'][11:16]}-{each['ends_at'][11:16]}" for each in periods]


def test_a_nurse_sleeps_and_eats_between_night_shifts(api, event):
    for day in (12, 13):
        event("Night shift", f"{day}T19:00", f"{day + 1}T07:30")
    plan = generate(api, date="2099-01-13")
    assert clock(plan["sleep"])[0] == "08:30-16:30"
    assert clock(of(plan, "meal")) == ["17:00-17:20", "21:00-21:30", "00:30-01:00", "04:45-05:05"]
    assert (len(of(plan, "suggestion")), plan["warnings"]) == (2, [])


def test_one_bad_night_changes_readiness_and_not_the_hours(api, ada):
    woke = datetime(2099, 1, 12, 6, tzinfo=ada.zone)
    add_sleep(member=ada, start=woke - timedelta(hours=3), end=woke)
    plan = generate(api)
    assert (plan["readiness_mode"], clock(plan["sleep"])) == ("Recovery", ["22:00-06:00"] * 2)


def test_a_medication_keeps_its_time_even_inside_an_event(api, add, event):
    add("commitments", **PILL)
    add("commitments", title="Yoga", minutes=30, at="08:15")
    event("Dentist", "13T07:45", "13T09:00")
    days = generate(api, days=3)["days"]
    assert [clock(of(plan, "commitment")[:1]) for plan in days] == [["08:00-08:02"]] * 3
    assert days[1]["warnings"] == ["“Yoga” can't be at 08:15 AM, which is during “Dentist”."]


def test_an_office_day_has_lunch_a_commute_one_dinner_and_one_workout(api, event):
    event("Work", "12T09:00", "12T17:00", rrule="FREQ=DAILY;COUNT=2")
    event("Spin class", "12T17:45", "12T18:30")
    event("Family dinner", "12T19:00", "12T21:00")
    plan = generate(api)
    assert clock(plan["commutes"]) == ["08:30-09:00", "17:00-17:30"]
    assert clock(of(plan, "meal")) == ["07:30-07:50", "12:30-13:00"]
    assert {each["effort"] for each in tasks_of(plan)} == {"none", "light"}
    assert [each["kind"] for each in plan["events"]] == ["work", "exercise", "meal"]
    assert not any("08:30" <= at[:5] < "17:30" for at in clock(of(plan, "suggestion")))
    assert_sound(plan)


def test_a_birthday_leaves_the_day_free(api, event):
    event("Mum's birthday", "12", "12")
    assert len(tasks_of(generate(api))) == 16


def test_a_request_may_give_its_own_hours(api):
    plan = generate(api, wake_time="09:30", bed_time="01:00")
    assert (plan["time_blocks"][0]["start_time"], plan["time_blocks"][-1]["end_time"]) == (
        "09:30 AM",
        "01:00 AM",
    )
    refused = api.post(f"{ADA}/routine/generate", {"wake_time": "09:00", "bed_time": "10:00"})
    assert list(refused.json()["errors"]) == ["bed_time"]


def test_breakfast_comes_back_to_the_morning_in_tokyo(api, add):
    add("trips", timezone="Asia/Tokyo", start="2099-01-03T09:00", end="2099-01-20T09:00")
    plan = generate(api)
    assert (plan["timezone"], times(of(plan, "meal")[0])) == ("Asia/Tokyo", "07:30 AM - 07:50 AM")


def test_meal_times_are_not_the_models_to_decide(api, model):
    model.script(coach(lunch=task("Soup") | {"preferred_start": "09:45", "minutes": 400}))
    plan = generate(api)
    assert clock(of(plan, "meal")) == ["06:30-06:50", "12:00-12:30", "18:30-19:15"]
    assert (of(plan, "meal")[1]["title"], plan["warnings"]) == ("Lunch: Soup", [])


def test_weekly_sessions_are_spread_and_a_missed_one_is_made_up(api, add):
    add("commitments", title="Gym", task_type="exercise", minutes=60, times_per_week=3)

    def sessions():
        days = generate(api, days=7)["days"]
        return {plan["date"][-2:]: each for plan in days for each in of(plan, "commitment")}

    first = sessions()
    assert (list(first), set(clock(first.values()))) == (["12", "14", "16"], {"17:30-18:30"})
    api.post(f"/api/plan-items/{first['12']['id']}/check-in", {"status": "skipped"})
    run_jobs()
    assert list(sessions()) == ["12", "14", "16", "18"]


def test_today_lasts_until_bed(api, ada):
    api.patch(f"{ADA}/routine/profile", {"wake_time": "10:00", "bed_time": "02:00"})
    generate(api)
    with time_machine.travel(datetime(2099, 1, 13, 0, 30, tzinfo=UTC)):
        assert api.get(f"{ADA}/routine/today").json()["date"] == DAY
    with time_machine.travel(datetime(2099, 1, 13, 9, tzinfo=UTC)):
        assert api.get(f"{ADA}/routine/today").status_code == 404


def test_under_limits_the_model_only_chooses_food_and_exercise(api, ada, model):
    for value in ("peanuts", "knee injury"):
        store_fact(
            member=ada, category="constraint", key="limit", value=value, now=datetime.now(UTC)
        )
    model.script(
        coach(lunch=task("Satay"), dinner={"activity": "satay"}, rest=task("Share a peanut snack"))
    )
    plan = generate(api)
    blocks = model.requests[0].schema["properties"]
    offered = blocks["morning_block"]["properties"]["breakfast"]["properties"]["activity"]["enum"]
    assert of(plan, "meal")[0]["activity"] == offered[-1]
    assert all(t["activity"] for t in tasks_of(plan) if t["task_type"] in ("nutrition", "exercise"))
    assert not any(word in str(titles(plan)).lower() for word in ("satay", "peanut"))
    assert (plan["warnings"], len(model.requests)) == ([], 1)


def test_what_follows_lunch_goes_in_the_break_and_moves_with_it(api, add, event):
    event("Work", "12T09:00", "12T17:00")
    add("commitments", title="Tablet", minutes=5, anchor="lunch", is_medication=True)
    add("commitments", title="Walk", task_type="exercise", minutes=15, anchor="lunch")
    plan = generate(api)
    assert (clock(of(plan, "commitment")), plan["warnings"]) == (["13:00-13:05", "13:05-13:20"], [])
    lunch = {"title": "Lunch with Sam", "start_time": "13:30", "minutes": 30}
    assert (
        api.post("/api/plan-items", lunch | {"analysis_id": plan["analysis_id"]}).status_code == 201
    )
    run_jobs()
    plan = fetch(api)
    assert (clock(of(plan, "commitment")), plan["warnings"]) == (["14:00-14:05", "14:05-14:20"], [])
    assert [each[:5] for each in titles(plan)].count("Lunch") == 1


def test_a_standing_lunch_may_lie_in_work_and_a_drink_is_no_breakfast(api, add, event):
    event("Work", "12T09:00", "12T17:00")
    add("commitments", title="Lunch in the park", minutes=45, at="13:00")
    add("commitments", title="Drink water", task_type="nutrition", at="07:00")
    plan = generate(api)
    assert (clock(of(plan, "commitment")), plan["warnings"]) == (["07:00-07:15", "13:00-13:45"], [])
    assert clock(of(plan, "meal")) == ["07:30-07:50", "19:00-19:45"]


def test_an_early_shift_has_a_meal_in_its_break(api, event):
    event("Bakery shift", "12T04:00", "12T12:00", rrule="FREQ=DAILY;COUNT=2")
    assert clock(of(generate(api), "meal")) == ["03:10-03:30", "09:30-10:00", "16:00-16:45"]


def test_the_day_after_night_shifts_says_where_its_dose_is(api, add, event):
    add("commitments", **PILL)
    event("Night shift", "12T19:00", "13T07:30")
    night, way_back = generate(api, days=2)["days"]
    assert [len(of(plan, "commitment")) for plan in (night, way_back)] == [2, 0]
    assert "is in the plan of the day before, at 08:00 AM" in way_back["warnings"][0]


def test_a_dose_brought_forward_into_the_past_does_not_vanish_unsaid(api, ada):
    pill = api.post(f"{ADA}/commitments", PILL | {"at": "20:00"}).json()
    generate(api)
    with time_machine.travel(datetime(2099, 1, 12, 10, tzinfo=UTC)):
        api.patch(f"/api/commitments/{pill['id']}", {"at": "08:00"})
        run_jobs()
    assert "“Pill” is not in this day's plan" in fetch(api)["warnings"][0]


def test_an_event_does_not_cost_a_weekly_session_in_a_week_planned_in_part(api, add, event):
    window = {"earliest": "18:00", "latest": "21:30", "times_per_week": 3}
    add("commitments", title="Gym", task_type="exercise", minutes=45, **window)
    assert of(generate(api, date="2099-01-16"), "commitment")
    event("Spin class", "16T17:45", "16T19:30")
    run_jobs()
    assert len(of(fetch(api, day="2099-01-16"), "commitment")) == 1


def test_a_dose_in_the_night_stays_when_the_day_before_is_over(api, add):
    add("commitments", **PILL | {"at": "03:15"})
    generate(api, days=2)
    with time_machine.travel(datetime(2099, 1, 13, 0, 30, tzinfo=UTC)):
        api.patch(f"{ADA}/routine/profile", {"wake_time": "09:00"})
        run_jobs()
        today = api.get(f"{ADA}/routine/today").json()
    assert of(today, "commitment")[0]["starts_at"].startswith("2099-01-13T03:15")


def test_a_night_shift_taken_on_in_the_afternoon_gets_a_nap_that_is_still_ahead(api, ada, event):
    generate(api)
    with time_machine.travel(datetime(2099, 1, 12, 16, 2, tzinfo=ada.zone).astimezone(UTC)):
        event("Night shift", "12T21:00", "13T07:00")
        run_jobs()
    assert clock(fetch(api)["sleep"])[1] == "16:05-19:05"
    for hour in (16, 19):
        assert refit_plans(ada, ["of nothing"], datetime(2099, 1, 12, hour, tzinfo=UTC)) == 0


def test_a_night_workers_pages_do_not_call_the_afternoon_morning(api, event, admin_client, ada):
    for day in (12, 13):
        event("Night shift", f"{day}T19:00", f"{day + 1}T07:30")
    plan = generate(api, date="2099-01-13")
    assert plan["time_blocks"][0]["block_name"] == "Morning Block"
    for route in ("admin:routines_day", "admin:routines_week"):
        page = admin_client.get(reverse(route, args=[ada.pk, plan["date"]])).text
        assert (">Start of the Day<" in page, ">Morning Block<" in page) == (True, False)
