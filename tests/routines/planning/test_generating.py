import json
from threading import Barrier
from uuid import UUID

import pytest
from django.db import connection

from benchmarks.harness.replies import Http, Say
from routines.models import Activity, Archetype, Plan, PlanItem, TimeBlock
from routines.plans import saving
from tests.support.api import run_jobs
from tests.support.plans import (
    DAY,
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

GENERATE = "/api/user/ada/routine/generate"
BAD_REPLIES = {
    "cut off": (Say('{"morning_block": {"purp', cut_off=True), "model_cut_off"),
    "refusal": (Say(refusal="No."), "model_refused"),
    "wrong shape": ({"time_blocks": []}, "model_invalid_reply"),
    "empty slot": (coach(unwind=None), "model_invalid_reply"),
    "page": (Http(200, "<html>Sign in</html>"), "model_bad_response"),
    "429": (Http(429, headers={"Retry-After": "0"}), "model_rate_limited"),
    "500": (Http(500), "model_unavailable"),
    "timeout": (Say("{}", delay=1), "model_timeout"),
}


def test_a_plan_costs_one_call_and_asking_again_costs_none(api, each_wire):
    each_wire.script(coach())
    job = generate_job(api, archetype="resilience_rebuilder", timezone="Europe/Paris")
    plan = job["result"]

    assert [(b["block_name"], b["zone_type"], times(b)) for b in plan["time_blocks"]] == [
        ("Morning Block", "maintenance", "06:00 AM - 09:00 AM"),
        ("Peak Energy Block", "peak", "09:00 AM - 12:00 PM"),
        ("Mid-day Slump", "recovery", "12:00 PM - 03:00 PM"),
        ("Evening Routine", "maintenance", "03:00 PM - 06:00 PM"),
        ("Wind Down", "recovery", "06:00 PM - 10:00 PM"),
    ]
    assert plan["time_blocks"][0]["starts_at"] == f"{DAY}T06:00:00+01:00"
    assert titles(plan["time_blocks"][2]) == ["Easy lunch", "Easy stroll", "Easy rest"]
    assert (plan["archetype"], plan["readiness_mode"], plan["source"], plan["warnings"]) == (
        "Resilience Rebuilder",
        "Productive",
        "model",
        [],
    )
    assert_sound(plan)
    assert job["analysis_id"] == plan["analysis_id"]
    assert generate(api) == fetch(api) == fetch(api, day="latest") == plan
    assert len(each_wire.requests) == 1
    assert list(each_wire.requests[0].schema["properties"]) == KEYS
    assert api.get("/api/user/ada").json()["timezone"] == "Europe/Paris"


def test_two_queued_requests_share_one_call_and_know_the_id(api, model):
    model.script(coach())
    queued = [api.post(GENERATE, {"date": DAY}).json() for _ in range(2)]
    run_jobs()
    assert {job["analysis_id"] for job in queued} == {fetch(api)["analysis_id"]}
    assert len(model.requests) == 1


def test_the_specifications_queries_run(api):
    plan = generate(api, archetype="Resilience Rebuilder", preferences={})
    key = Plan._meta.pk.get_db_prep_value(UUID(plan["analysis_id"]), connection)
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT block_title, time_range FROM time_blocks WHERE analysis_result_id = %s "
            "ORDER BY block_order",
            [key],
        )
        assert cursor.fetchall() == [
            (f"{b['block_name']} ({times(b)}): {b['purpose']}", times(b))
            for b in plan["time_blocks"]
        ]
        cursor.execute("SELECT COUNT(*) FROM plan_items WHERE analysis_result_id = %s", [key])
        assert 15 <= cursor.fetchone()[0] == len(tasks_of(plan)) <= 25
    assert plan["source"] == "catalog"


def test_the_request_reaches_the_prompt_and_stays_with_the_plan(api, model):
    model.script(coach())
    Archetype.objects.filter(is_default=True).update(guidance="Mention kites.")
    given = {"preferences": {"diet": "végan"}, "behavior_analysis": {"streak": 4}}
    plan = generate(api, readiness_mode="recovery", **given)

    prompt = model.requests[0].prompt
    for words in ("Mention kites.", '{"diet": "végan"}', '{"streak": 4}', "Readiness: Recovery"):
        assert words in prompt
    assert {name: plan[name] for name in given} == given
    assert json.loads(Plan.objects.get().raw_reply) == coach()(model.requests[0])
    first = plan["time_blocks"][0]
    assert first["connection_to_insights"] == "Foundation Builder (basics); diet: végan; streak: 4"
    assert first["health_data_integration"] == (
        "No energy data. Readiness is Recovery. The request asked for it."
    )


@pytest.mark.parametrize("name", BAD_REPLIES)
def test_a_bad_reply_is_retried_and_else_fails_with_its_cause(api, each_wire, settings, name):
    bad, code = BAD_REPLIES[name]
    each_wire.script(bad, coach())
    if name == "timeout":
        settings.HOLISTIC_LLM_TIMEOUT = 0.4
    earlier = generate(api)
    assert (earlier["source"], len(each_wire.requests)) == ("model", 2)

    each_wire.default = bad
    if name == "timeout":
        settings.HOLISTIC_LLM_TIMEOUT = 0.05
    job = generate_job(api, force_new=True)
    assert (job["status"], job["error"]["code"]) == ("failed", code)
    assert fetch(api) == earlier


def test_a_refused_key_fails_without_showing_it(api, each_wire, settings):
    each_wire.default = Http(401, {"error": {"message": f"Bad key {settings.OPENAI_API_KEY}"}})
    job = generate_job(api)
    assert (job["status"], job["error"]["code"]) == ("failed", "model_auth_failed")
    assert settings.OPENAI_API_KEY not in json.dumps(job)
    assert not Plan.objects.exists()


def test_a_faulty_reply_goes_back_twice_at_most_with_its_fault(api, model):
    model.default = coach(unwind={"title": "Read"})
    assert generate_job(api)["status"] == "failed"
    assert len(model.requests) == 3
    assert "wind_down.unwind.description: This is required." in model.requests[1].prompt


def test_the_operator_may_opt_into_a_catalogue_plan(api, model, settings):
    settings.HOLISTIC_CATALOG_FALLBACK = True
    model.default = Say(refusal="No.")
    plan = generate(api)
    assert plan["source"] == "catalog"
    assert plan["warnings"][0].startswith("Planned from the catalogue: ")
    assert_sound(plan)


def test_words_that_cannot_be_used_cost_no_second_call_and_no_warning(api, model):
    careless = {"wake": task("Lunch"), "rest": task("Read"), "unwind": task("read")}
    model.script(coach(**careless, practice=task("Hill sprints"), lunch=task("Pea soup")))
    plan = generate(api)
    written = {each["title"] for each in tasks_of(plan) if not each["activity"]}
    assert written >= {"Read", "Lunch: Pea soup"}
    assert written.isdisjoint({"Lunch", "read", "Hill sprints"})
    assert (len(tasks_of(plan)), plan["warnings"], len(model.requests)) == (16, [], 1)


def test_a_model_fills_a_day_though_the_catalogue_is_empty(api, model):
    Activity.objects.update(is_active=False)
    model.script(coach())
    assert {"Easy workout", "Easy sleep", "Easy dinner"} <= set(titles(generate(api)))


def test_a_crash_while_writing_stores_nothing(api, monkeypatch):
    write = saving._write_changed

    def crash_after_the_blocks(table, *rest):
        return write(table, *rest) if table is TimeBlock else 1 / 0

    monkeypatch.setattr(saving, "_write_changed", crash_after_the_blocks)
    assert generate_job(api)["error"]["code"] == "internal_error"
    assert (Plan.objects.count(), TimeBlock.objects.count(), PlanItem.objects.count()) == (0, 0, 0)


@pytest.mark.parametrize(
    ("body", "field", "words"),
    [
        ({"archetype": "Sloth"}, "archetype", "Foundation Builder, Resilience Rebuilder"),
        ({"timezone": "Europe/Pariss"}, "timezone", "Europe/Paris"),
        ({"days": 32}, "days", "31"),
        ({"date": "2027-02-30"}, "date", "date"),
        ({"date": 0}, "date", "A number is no date"),
        ({"date": "86400"}, "date", "A number is no date"),
        ({"date": "9999-12-31"}, "date", "2200"),
        ({"readiness_mode": "Hyper"}, "readiness_mode", "Recovery"),
        ({"preferences": ["tea"]}, "preferences", "an object"),
        ({"preferences": {"a": "x" * 50_000}}, "preferences", "50,000"),
        (
            {"circadian_analysis": {"energy_timeline": [{"time": "25:00", "energy_level": 5}]}},
            "circadian_analysis.energy_timeline.0.time",
            "not a time",
        ),
    ],
)
def test_bad_input_names_its_field_and_stores_nothing(api, body, field, words):
    response = api.post(GENERATE, body)
    assert response.status_code == 400
    assert words in response.json()["errors"][field][0]
    assert api.get("/api/user/ada").status_code == 404


def test_a_week_asks_only_for_the_missing_days_each_with_its_own_slant(api, model):
    model.default = coach()
    first = generate(api)
    job = generate_job(api, days=7)
    week = job["result"]

    assert week["plan_duration"] == "7 days"
    assert [plan["date"][-2:] for plan in week["days"]] == [str(n) for n in range(12, 19)]
    assert week["days"][0] == first
    assert {plan["parent_routine_id"] for plan in week["days"][1:]} == {job["id"]}
    assert job["progress"] == {"done": 7, "total": 7}
    slants = {
        seen.prompt.partition("today, stress ")[2].split(".")[0] for seen in model.requests[1:]
    }
    assert len(slants) == len(model.requests) - 1 == 6


def test_days_are_asked_at_once(api, model):
    together, answer = Barrier(3, timeout=10), coach()
    model.default = lambda seen: (together.wait(), answer(seen))[1]
    assert len(generate(api, days=3)["days"]) == len(model.requests) == 3


def test_one_failed_day_stores_no_day(api, model):
    model.default = lambda seen: "{}" if "day 2 of 3" in seen.prompt else coach()(seen)
    assert generate_job(api, days=3)["error"]["date"] == "2099-01-13"
    assert not Plan.objects.exists()


def test_a_catalogue_week_is_varied(api):
    week = generate(api, days=7)["days"]
    assert len({title for plan in week for title in titles(plan)}) >= 45


@pytest.mark.live
def test_a_real_model_plans_a_valid_day(api, settings):
    assert settings.HOLISTIC_LLM_MODEL, "Set HOLISTIC_LLM_MODEL to the model to try."
    plan = generate(api, archetype="Resilience Rebuilder")
    for each in tasks_of(plan):
        print(times(each), each["task_type"], each["title"], sep="  ")
    assert plan["source"] == "model"
    assert [2 <= len(part["tasks"]) <= 5 for part in plan["time_blocks"]] == [True] * 5
    assert_sound(plan)
