import pytest
from django.utils import timezone

from benchmarks.harness.replies import Http
from memory.facts.editing import store_fact
from memory.facts.extraction_job import mark_for_extraction
from memory.messages.editing import add_message
from routines.models import Plan, PlanRevision, TimeBlock
from routines.planning import generating
from routines.planning.facts_and_verdicts import CONSTRAINTS_BUDGET, UNREAD
from routines.plans import recheck_constraints
from tests.support.api import Api, run_jobs
from tests.support.chat import use
from tests.support.plans import assert_sound, block, fetch, generate, reply, task, tasks_of, titles

SNACK = task("Snack", task_type="nutrition", description="Eat ten almonds.")
NUTTY = reply(morning_block=block(SNACK, task("Stretch"), task("Journal")))
BREAKS = "breaks the constraint “allergy: nuts” (almonds)"


def state(member, value="nuts", key="allergy", category="constraint"):
    return store_fact(member=member, category=category, key=key, value=value, now=timezone.now())


def flagged(plan):
    return {t["title"]: [f["term"] for f in t["flags"]] for t in tasks_of(plan) if t["flags"]}


def test_facts_reach_the_prompt_and_the_explanation(api, ada, bob, model):
    nuts, swim = state(ada), state(ada, "swimming", "sport", "preference")
    state(bob, "bobs secret")
    harmless = block(task("Nut-free granola"), task("Read about nutrition"))
    model.script(reply(morning_block=harmless))
    plan = generate(api)
    [seen] = model.requests
    assert 'no task may break: ["allergy: nuts"]' in seen.prompt
    assert '["sport: swimming"]' in seen.prompt
    assert "secret" not in seen.prompt
    checked = "Checked against Peanuts, Tree nuts."
    assert plan["influences"] == [
        {"kind": "constraint", "text": "allergy: nuts", "ref": str(nuts.pk), "note": checked},
        {"kind": "fact", "text": "sport: swimming", "ref": str(swim.pk), "note": ""},
    ]
    insights = plan["time_blocks"][0]["connection_to_insights"]
    assert insights.endswith("; allergy: nuts; sport: swimming")
    assert plan["warnings"] == []


def test_a_task_that_breaks_a_constraint_is_sent_back(api, ada, model):
    state(ada)
    model.script(NUTTY, reply())
    assert generate(api)["warnings"] == []
    assert f"morning_block: the task “Snack” {BREAKS}." in model.requests[1].prompt


@pytest.mark.parametrize("later", [NUTTY, "not JSON", Http(500)])
def test_almonds_on_every_attempt_still_give_a_plan(api, ada, model, later):
    state(ada)
    model.script(NUTTY)
    model.default = later
    plan = generate(api)
    assert_sound(plan)
    new = plan["time_blocks"][0]["tasks"][0]
    assert (plan["source"], new["task_type"]) == ("model", "nutrition")
    assert plan["warnings"] == [f'Replaced "Snack" with "{new["title"]}": it {BREAKS}.']
    assert "almond" not in str(tasks_of(plan)).lower()


def test_almonds_everywhere_leave_every_block_filled(api, ada, model):
    state(ada)
    nutty = block(*(task(f"Almonds {n}") for n in range(3))) | {"purpose": "Eat walnuts."}
    model.default = dict.fromkeys(reply(), nutty)
    plan = generate(api)
    assert_sound(plan)
    assert len(model.requests) == 3
    assert min(len(part["tasks"]) for part in plan["time_blocks"]) >= 2
    assert not any(nut in str(plan["time_blocks"]).lower() for nut in ("almond", "walnut"))


def test_recovery_refuses_hard_exercise_alone(api, ada, model):
    hard = task("Hill sprints", task_type="exercise")
    model.default = reply(
        wind_down=block(hard, task("Sprint review", task_type="work"), task("Tea"))
    )
    assert "Hill sprints" in titles(generate(api))
    plan = generate(api, readiness_mode="Recovery", force_new=True)
    assert titles(plan["time_blocks"][-1])[-2:] == ["Sprint review", "Tea"]
    assert "Hill sprints" not in titles(plan)
    assert plan["warnings"][0].endswith("it is too hard for a Recovery day (sprints).")


def test_a_constraint_stored_while_the_model_writes_still_binds(api, ada, model, monkeypatch):
    fill = generating.fill_from_catalog
    monkeypatch.setattr(generating, "fill_from_catalog", lambda *a: state(ada) and fill(*a))
    model.script(NUTTY)
    assert "almond" not in str(tasks_of(generate(api)))


def test_plans_after_the_nearest_are_flagged_by_a_job_and_unflagged_at_once(
    api, ada, model, monkeypatch
):
    monkeypatch.setattr(recheck_constraints, "CHECKED_AT_ONCE", 1)
    model.default = NUTTY
    days = [plan["date"] for plan in generate(api, days=4)["days"]]

    def have_flags():
        return [bool(flagged(fetch(api, day=day))) for day in days]

    state(ada)
    assert have_flags() == [True, False, False, False]
    run_jobs()
    assert have_flags() == [True] * 4
    use("forget_user_info", ada, category="constraint", key="allergy")
    assert have_flags() == [False] * 4


def test_constraints_beyond_the_prompts_budget_are_still_checked(api, ada, model):
    state(ada)
    for n in range(CONSTRAINTS_BUDGET // 1000):
        state(ada, f"{n}".ljust(997, "z"), "k")
    model.default = NUTTY
    assert "almond" not in str(tasks_of(generate(api)))
    assert "allergy: nuts" not in model.requests[0].prompt


def test_a_constraint_that_the_chat_missed_is_read_before_planning(api, ada, model):
    said = {"member": ada, "role": "user", "sent_at": timezone.now()}
    mark_for_extraction(add_message(text="Nuts make me ill.", **said))
    found = {"message": 1, "category": "constraint", "key": "allergy", "value": "nuts"}
    model.script({"facts": [found]}, reply())
    assert [each["text"] for each in generate(api)["influences"]] == ["allergy: nuts"]

    mark_for_extraction(add_message(text="So does fish.", **said))
    model.script("?", "?", reply())
    assert generate(api, force_new=True)["warnings"] == [UNREAD]


def test_constraints_filter_the_catalogue(api, ada):
    before = generate(api, days=3)["days"]
    for value in ("vegan", "gluten", "knee injury", "journal"):
        state(ada, value)
    assert any(flagged(fetch(api, day=day["date"])) for day in before)
    for plan in generate(api, days=3, force_new=True)["days"]:
        assert (flagged(plan), plan["warnings"]) == ({}, [])
        assert len(tasks_of(plan)) >= 15


def test_a_new_constraint_flags_current_plans_until_it_is_forgotten(api, ada, bob, model):
    model.default = NUTTY
    plan, past = generate(api), generate(api, date="2020-01-01")
    generate(api, "bob")
    address = f"/api/plans/{plan['analysis_id']}"
    tag = api.get(address)["ETag"]
    state(ada)
    now = api.get(address, HTTP_IF_NONE_MATCH=tag).json()
    assert (flagged(now), now["warnings"]) == ({"Snack": ["almonds"]}, [f"“Snack” {BREAKS}."])
    assert fetch(api, day="2020-01-01") == past
    assert titles({"tasks": api.get("/api/plan-items?is_flagged=true").json()["results"]}) == [
        "Snack"
    ]
    state(ada, "shellfish")
    assert fetch(api)["revision"] == 2
    use("forget_user_info", ada, category="constraint", key="allergy")
    assert (flagged(fetch(api)), fetch(api)["warnings"]) == ({}, [])


def test_staff_edits_are_flagged_and_undo_steps_over_a_recheck(api, ada, plan, at):
    api.patch(at(7), {"title": "Pecan pie"})
    state(ada)
    assert [f["group"] for f in api.patch(at(8), {"title": "Satay"}).json()["flags"]] == ["Peanuts"]
    undo = f"/api/plans/{plan['analysis_id']}/undo"
    assert flagged(api.post(undo).json()) == {"Pecan pie": ["pecan"]}
    assert titles(api.post(undo).json()) == titles(plan)


def test_a_forgotten_fact_leaves_plans_and_their_revisions(api, ada, model):
    state(ada, "Crème d'amande")
    state(ada, "Zoë", "partner", "relationship")
    model.default = reply(morning_block=block(task("Amande"), task("Walk"), task("Read")))
    generate(api)
    generate(api, force_new=True)
    use("forget_user_info", ada, category="constraint", key="allergy")
    stored = str([list(table.objects.values()) for table in (Plan, TimeBlock, PlanRevision)])
    assert "Crème" not in stored
    assert [each["text"] for each in fetch(api)["influences"]] == ["partner: Zoë"]


def test_a_constraint_with_no_group_is_checked_and_shown(api, ada, bob, model, admin_client):
    model.default = reply(morning_block=block(task("Kiwi bowl"), task("Zespri tart"), task("Walk")))
    kiwi = state(ada, "kiwi")
    state(bob, "<b>nuts</b>")
    assert "Kiwi bowl" not in titles(generate(api))
    assert api.get("/api/user/ada/constraints").json()["results"] == [
        {"id": kiwi.pk, "key": "allergy", "value": "kiwi", "groups": [], "own_words": ["kiwi"]}
    ]
    assert Api(member=bob).get("/api/user/ada/constraints").status_code == 404
    listed = "/admin/routines/memberconstraint/"
    page = admin_client.get(f"{listed}?grouped=no").text
    assert "No term group matches. Checked by its own words: kiwi." in page
    assert "not medical advice" in page
    assert "See the term groups" in page
    assert "Tree nuts" not in page
    assert "&lt;b&gt;nuts" in admin_client.get(listed).text

    group = {"name": "Kiwi", "terms": "kiwi, zespri", "is_active": "on"}
    admin_client.post("/admin/routines/termgroup/add/", group)
    run_jobs()
    assert flagged(fetch(api)) == {"Zespri tart": ["zespri"]}
