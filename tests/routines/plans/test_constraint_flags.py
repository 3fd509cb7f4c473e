"""What constraints do to plans, from the fact to the API's answer."""

from datetime import UTC, datetime

import pytest
from django.utils import timezone

from benchmarks.harness.workload import plan_reply
from holistic.alerts.models import Alert
from memory.facts.editing import store_fact
from memory.facts.extraction_job import mark_for_extraction
from memory.messages.editing import add_message
from routines.constraints.member_limits import PROMPT_BUDGET
from routines.constraints.queries import limits_for
from routines.planning.facts_and_verdicts import UNREAD
from routines.plans import recheck_constraints
from tests.support.api import run_jobs
from tests.support.chat import use
from tests.support.plans import coach, fetch, generate, task, tasks_of, titles


def state(member, value="nuts", key="allergy", category="constraint"):
    return store_fact(member=member, category=category, key=key, value=value, now=timezone.now())


def flagged(plan):
    return {t["title"]: [f["term"] for f in t["flags"]] for t in tasks_of(plan) if t["flags"]}


def commit(api, title, **fields):
    return api.post("/api/user/ada/commitments", {"title": title, **fields}).json()


def insisting_on(*wanted):
    """A model that writes these into every slot that takes words."""

    def reply(seen):
        blocks = seen.schema["properties"].values()
        slots = [k for b in blocks for k, shape in b["properties"].items() if "properties" in shape]
        words = {key: task(f"{wanted[n % len(wanted)]} {n}") for n, key in enumerate(slots)}
        return plan_reply(seen, purpose=wanted[0], **words)

    return reply


def test_facts_reach_the_prompt_and_the_explanation(api, ada, bob, model):
    nuts, swim = state(ada, "peanuts"), state(ada, "swimming", "sport", "preference")
    state(bob, "bobs secret", "job", "context")
    model.default = coach()
    plan = generate(api)
    [seen] = model.requests
    assert [words in seen.prompt for words in ("allergy: peanuts", "secret")] == [True, False]
    assert [(each["ref"], each["note"]) for each in plan["influences"] if each["ref"]] == [
        (str(nuts.pk), "Limits: avoid peanut."),
        (str(swim.pk), ""),
    ]


def test_a_model_brings_in_no_dish_or_exercise_under_any_type(api, ada, model):
    state(ada, "dairy")
    state(ada, "asthma", "health")
    wanted = ("Chicken Alfredo", "Tartiflette", "Deadlifts", "Capoeira")
    model.default = insisting_on(*wanted)
    plan = generate(api)
    assert plan["source"] == "model"
    assert [words for words in wanted if words in str(plan["time_blocks"])] == []
    assert all(t["ingredients"] for t in tasks_of(plan) if t["origin"] == "meal")
    assert {t["effort"] for t in tasks_of(plan) if t["task_type"] == "exercise"} == {"light"}


@pytest.mark.parametrize(
    "words", ["36 weeks pregnant, pre-eclampsia", "three weeks after a heart attack", "Anorexia"]
)
def test_a_grave_condition_refits_the_day_with_no_exercise_and_no_named_food(api, ada, words):
    assert "exercise" in [each["task_type"] for each in tasks_of(generate(api))]
    state(ada, words, "health")
    run_jobs(early=True)
    tasks = tasks_of(plan := fetch(api))
    assert {each["effort"] for each in tasks} == {"none"}
    assert [t["title"] for t in tasks if t["origin"] == "meal"] == ["Breakfast", "Lunch", "Dinner"]
    assert any("needs review" in warning for warning in plan["warnings"])


def test_closed_hours_are_kept(api, ada):
    state(ada, "no exercise before 10am", "schedule")
    state(ada, "fasts from 8pm to 11am", "diet")
    tasks = tasks_of(generate(api))
    for task_type, opens in [("exercise", 10), ("nutrition", 11)]:
        starts = [t["starts_at"] for t in tasks if t["task_type"] == task_type]
        assert min(datetime.fromisoformat(at).astimezone(ada.zone).hour for at in starts) >= opens


def test_a_commitment_is_flagged_and_kept_and_a_medication_is_neither_flagged_nor_lost(
    api, ada, admin_client, monkeypatch
):
    monkeypatch.setattr(recheck_constraints, "CHECKED_AT_ONCE", 1)
    commit(api, "Almond snack", at="16:00")
    commit(api, "Insulin, with a few almonds", at="08:00", is_medication=True)
    days = [plan["date"] for plan in generate(api, days=2)["days"]]
    past = generate(api, date="2020-01-01")
    state(ada, "Type 1 diabetes, on insulin", "health")
    state(ada)
    run_jobs(early=True)
    for day in days:
        assert flagged(fetch(api, day=day)) == {"Almond snack": ["almond"]}
        assert "Insulin, with a few almonds" in titles(fetch(api, day=day))
    assert flagged(fetch(api, day=past["date"])) == {}
    message = "“Almond snack” breaks the constraint “allergy: nuts” (almond)."
    assert message in fetch(api)["warnings"]
    [alert] = Alert.objects.open().filter(kind="constraint")
    assert message in admin_client.get("/admin/").text
    api.post(f"/api/alerts/{alert.pk}/resolve")
    generate(api, date="2099-02-01")
    assert not Alert.objects.open().filter(kind="constraint").exists()

    use("forget_user_info", ada, category="constraint", key="allergy")
    assert [flagged(fetch(api, day=day)) for day in days] == [{}, {}]


def test_staff_edits_are_flagged_and_undo_steps_over_a_recheck(api, ada, plan, at):
    api.patch(at(7), {"title": "Pecan pie"})
    state(ada)
    assert [f["group"] for f in api.patch(at(8), {"title": "Satay"}).json()["flags"]] == ["peanut"]
    undo = f"/api/plans/{plan['analysis_id']}/undo"
    assert flagged(api.post(undo).json()) == {"Pecan pie": ["pecan"]}
    assert titles(api.post(undo).json()) == titles(plan)


def test_an_alert_for_a_task_closes_once_its_day_is_past(api, ada, plan, at):
    state(ada)
    api.patch(at(7), {"title": "Pecan pie"})
    recheck_constraints.expire_breach_alerts(timezone.now())
    assert Alert.objects.open().count() == 1
    recheck_constraints.expire_breach_alerts(datetime(2100, 1, 1, tzinfo=UTC))
    assert Alert.objects.open().count() == 0


def test_constraints_beyond_the_prompts_budget_still_bind(ada):
    state(ada)
    for n in range(PROMPT_BUDGET // 1000):
        state(ada, f"{n}".ljust(995, "z"), "k")
    limits = limits_for(ada)
    assert "allergy: nuts" not in limits.prompt_text
    assert "peanut" in limits.limits.avoid_foods


def test_a_constraint_that_the_chat_missed_is_read_before_planning(api, ada, model):
    said = {"member": ada, "role": "user", "sent_at": timezone.now()}
    mark_for_extraction(add_message(text="Nuts make me ill.", **said))
    found = {"message": 1, "category": "constraint", "key": "allergy", "value": "nuts"}
    model.script({"facts": [found]}, coach())
    assert [each["text"] for each in generate(api)["influences"] if each["ref"]] == [
        "allergy: nuts"
    ]

    mark_for_extraction(add_message(text="So does fish.", **said))
    model.script("?", "?", coach())
    assert UNREAD in generate(api, force_new=True)["warnings"]
