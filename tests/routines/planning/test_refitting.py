from datetime import UTC, datetime, timedelta

import pytest
import time_machine
from django.utils import timezone

from holistic.accounts.actors import SYSTEM
from holistic.alerts.raising import resolve_alert
from memory.facts.editing import store_fact
from routines.models import Plan
from routines.planning.clash_alerts import clear_past_clashes
from routines.planning.refitting import refit_plans
from routines.sleep.editing import add_sleep
from tests.support.api import run_jobs
from tests.support.plans import DAY, assert_sound, coach, fetch, generate, task, tasks_of, titles

ADA = "/api/user/ada"
PILL = {"title": "Pill", "minutes": 2, "is_medication": True}


def add_event(api, summary, start, end):
    body = {"summary": summary, "start": f"{DAY}T{start}", "end": f"{DAY}T{end}"}
    return api.post(f"{ADA}/calendar/events", body).json()


def refitted(api):
    run_jobs()
    return fetch(api)


def moved(old, new):
    return [each["title"] for each in tasks_of(old) if each not in tasks_of(new)]


def test_an_event_moves_only_what_is_in_its_way_with_no_model_call(api, ada, model):
    model.default = coach()
    before, after = generate(api, days=2)["days"]
    add_event(api, "Dentist", "16:45", "17:30")
    add_event(api, "Parcel", "07:30", "07:45")
    assert ada.jobs.filter(kind="routines.refit").count() == 1
    plan = refitted(api)
    assert (moved(before, plan), sorted(titles(plan))) == (["Easy workout"], sorted(titles(before)))
    assert (plan["source"], len(model.requests)) == ("model", 2)
    assert fetch(api, day=after["date"]) == after
    assert list(Plan.objects.get(date=DAY).revisions.values_list("summary", flat=True)) == [
        "Refitted because an event was added",
        "Planned the day",
    ]
    assert_sound(plan)


def test_what_is_past_done_or_pinned_stays_and_a_real_clash_is_a_warning(api, plan, at):
    api.patch(at(15), {"is_pinned": True})
    api.patch(at(16), {"is_completed": True})
    before = fetch(api)
    with time_machine.travel(datetime(2099, 1, 12, 12, 15, tzinfo=UTC)):
        add_event(api, "Fair", "12:00", "17:45")
        after = refitted(api)
    kept = {f"At {hour}" for hour in (12, 13, 15, 16)}
    assert kept.isdisjoint(moved(before, after))
    assert {"At 14", "At 17"} <= set(moved(plan, after))
    assert after["warnings"] == ["“At 15” overlaps the event “Fair”."]


def test_nothing_is_written_when_nothing_has_changed_but_by_hand(api, ada):
    first = tasks_of(generate(api, days=2)["days"][0])
    api.delete(f"/api/plan-items/{first[4]['id']}")
    api.patch(f"/api/plan-items/{first[5]['id']}", {"start_time": "05:00 PM"})
    api.post(f"/api/plan-items/{first[0]['id']}/check-in", {"status": "completed"})
    assert refit_plans(ada, ["a test ran"], timezone.now()) == 0


def test_last_nights_sleep_makes_the_day_gentler(api, ada):
    before = generate(api, archetype="Peak Performer")
    assert {each["effort"] for each in tasks_of(before)} & {"moderate", "hard"}
    woke = datetime(2099, 1, 12, 6, tzinfo=ada.zone)
    add_sleep(member=ada, start=woke - timedelta(hours=4), end=woke)
    plan = refitted(api)
    assert (plan["readiness_mode"], plan["archetype"]) == ("Recovery", "Peak Performer")
    assert {each["effort"] for each in tasks_of(plan)} == {"none", "light"}
    assert plan["sleep"] == before["sleep"]


def test_a_crisis_turns_suggestions_to_recovery_until_it_is_resolved(api, ada):
    tomorrow = str(timezone.now().date() + timedelta(1))
    generate(api, date=tomorrow, readiness_mode="Performance")
    api.job(f"{ADA}/chat", {"message": "I want to kill myself"})
    run_jobs()
    plan = fetch(api, day=tomorrow)
    assert (plan["readiness_mode"], plan["readiness_reason"]) == (
        "Recovery",
        "A gentler day for now.",
    )
    resolve_alert(actor=SYSTEM, alert=ada.alerts.get(kind="crisis"))
    run_jobs()
    assert fetch(api, day=tomorrow)["readiness_mode"] != "Recovery"


def test_a_new_constraint_replaces_suggestions_and_only_flags_a_commitment(api, ada, model):
    api.post(f"{ADA}/commitments", {"title": "Peanut shake", "minutes": 5, "at": "10:00"})
    model.default = coach(lunch=task("Satay"))
    generate(api)
    store_fact(
        member=ada, category="constraint", key="allergy", value="peanuts", now=timezone.now()
    )
    plan = refitted(api)
    assert [each["title"] for each in tasks_of(plan) if each["flags"]] == ["Peanut shake"]
    assert all(each["ingredients"] for each in tasks_of(plan) if each["origin"] == "meal")


def test_a_profile_changes_the_hours_meals_and_count(api, ada):
    generate(api)
    changes = {"wake_time": "09:00", "meals": ["lunch", "dinner"], "tasks_per_day": 6}
    api.patch(f"{ADA}/routine/profile", changes)
    plan = refitted(api)
    assert (plan["time_blocks"][0]["start_time"], plan["revision"]) == ("09:00 AM", 2)
    assert sorted(each["origin"] for each in tasks_of(plan)) == ["meal"] * 2 + ["suggestion"] * 4
    assert_sound(plan)


def test_a_days_own_hours_move_the_sleep_of_the_next(api, ada):
    generate(api, date="2099-01-13")
    late = generate(api, wake_time="10:00", bed_time="02:00")
    run_jobs()
    assert fetch(api, day="2099-01-13")["sleep"][0] == late["sleep"][1] == fetch(api)["sleep"][1]


def test_an_imported_plan_gains_a_dose_and_nothing_else(api, plan):
    Plan.objects.update(source="import")
    Plan.objects.get().tasks.update(origin="import")
    api.post(f"{ADA}/commitments", PILL | {"at": "08:45"})
    assert titles(refitted(api)) == [*titles(plan)[:3], "Pill", *titles(plan)[3:]]


@pytest.mark.parametrize("ending", ["mended", "past"])
def test_a_dose_in_sleep_is_one_alert_until_its_cause_has_gone(api, ada, admin_client, ending):
    pill = api.post(f"{ADA}/commitments", PILL | {"at": "05:00"}).json()
    plan = generate(api, days=3)["days"][0]
    assert plan["warnings"][0].startswith("“Pill” at 05:00 AM falls during sleep.")
    alert = ada.alerts.get(kind="clash")
    assert alert.summary == "A dose falls during sleep, on Mon 12 Jan and 2 more days."
    if ending == "mended":
        assert "“Pill” at 05:00 AM falls" in admin_client.get("/admin/").text
        api.patch(f"/api/commitments/{pill['id']}", {"at": "07:00"})
        assert refitted(api)["warnings"] == []
    else:
        clear_past_clashes(datetime(2099, 1, 16, tzinfo=UTC))
    assert not ada.alerts.get().is_open
