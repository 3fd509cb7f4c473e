import json
from importlib import import_module

import pytest
from django.apps import apps
from django.utils import timezone

from benchmarks.harness.replies import Call, Http
from memory.facts.editing import store_fact
from memory.messages.editing import add_message
from memory.models import Fact, Turn
from tests.support.chat import calls, respond

pytestmark = pytest.mark.usefixtures("no_embeddings")

SECRET = 'the "Café" zqclub'
RECALL = Call("recall_user_info", {"category": "all"})


def stored():
    return json.dumps(list(Turn.objects.values_list("result", "progress")))


def chat(api, model, *replies):
    model.script(*replies)
    return api.job("/api/user/ada/chat", {"message": "Forget what you can about me"})


@pytest.fixture
def fact(ada):
    now = timezone.now()
    store_fact(mode="add", member=ada, category="context", key="job", value="baker", now=now)
    return store_fact(mode="add", member=ada, category="context", key="club", value=SECRET, now=now)


def test_a_forgotten_fact_leaves_the_tool_calls_of_ended_and_failed_turns(api, model, fact):
    chat(api, model, calls(RECALL), respond("Hi"))
    assert chat(api, model, calls(RECALL), Http(401))["status"] == "failed"
    assert stored().count("zqclub") == 3
    api.delete(f"/api/facts/{fact.pk}")
    assert (stored().count("zqclub"), stored().count("baker")) == (0, 3)


def test_the_turn_that_forgets_does_not_keep_it(api, model, fact):
    forget = Call("forget_user_info", {"category": "context", "key": "club", "value": SECRET})
    turn = chat(api, model, calls(RECALL), calls(forget), respond("Done"))
    assert [call["ok"] for call in turn["result"]["tool_calls"]] == [True, True]
    assert (stored().count("zqclub"), stored().count("baker")) == (0, 1)


def test_a_deleted_message_leaves_the_passages_that_other_turns_found(api, model, ada):
    said = [
        add_message(member=ada, role="user", text=f"I joined\n{club}", sent_at=timezone.now())
        for club in (SECRET, "a choir")
    ]
    chat(api, model, calls(Call("recall_memory", {"query": "joined"})), respond("Hi"))
    assert "zqclub" in stored()
    assert api.delete(f"/api/messages/{said[0].pk}").status_code == 204
    assert ("zqclub" in stored(), "a choir" in stored()) == (False, True)


LONG = "She has been told to rest for most of the day and to keep off her feet entirely since "


@pytest.mark.parametrize("end", ["she’s zqill", "the café\nzqill", "May zqill"])
def test_the_whole_of_a_long_value_goes(api, model, ada, end):
    now = timezone.now()
    for value in (f"{LONG}the spring of last year", LONG + end):
        store_fact(mode="add", member=ada, category="context", key="health", value=value, now=now)
    chat(api, model, calls(RECALL), respond("Hi"))
    api.post("/api/user/ada/tools/forget_user_info", {"category": "context", "key": "health"})
    facts = Turn.objects.get().result["tool_calls"][0]["data"]["facts"]
    assert [fact["value"] for fact in facts] == ["(forgotten)"] * 2


def test_a_forgotten_number_leaves_dates_and_times_alone(api, model, ada):
    age = store_fact(
        mode="add", member=ada, category="identity", key="age", value="30", now=timezone.now()
    )
    to_do = Call("task_action", {"action": "create", "task_text": "Go at 07:30 on 2027-03-30"})
    chat(api, model, calls(RECALL, to_do), respond("Hi"))
    api.delete(f"/api/facts/{age.pk}")
    assert (stored().count("(forgotten)"), "07:30 on 2027-03-30" in stored()) == (1, True)


DAY = "2027-01-05"
PLAN_CALLS = [
    Call("read_plan", {"date": DAY}),
    Call("add_plan_task", {"title": "More satay", "date": DAY}),
]


@pytest.fixture
def allergy(api, ada, request):
    """It shaped a plan, and a task breaks it. List it before `model`, which would be asked."""
    now, value = timezone.now(), "peanuts, zqpox" + getattr(request, "param", "")
    fact = store_fact(
        mode="add", member=ada, category="constraint", key="allergy", value=value, now=now
    )
    order = {"date": DAY, "preferences": {"goal": "calm"}}
    plan = api.job("/api/user/ada/routine/generate", order)["result"]
    tasks = api.get(f"/api/plan-items?analysis_id={plan['analysis_id']}").json()["results"]
    api.patch(f"/api/plan-items/{tasks[0]['id']}", {"title": "Eat satay"})
    return fact


@pytest.mark.parametrize("allergy", ["", " and so on" * 40], indirect=True, ids=["short", "long"])
def test_a_forgotten_constraint_leaves_flags_and_refusals(api, allergy, model):
    chat(api, model, calls(*PLAN_CALLS), respond("Hi"))
    assert stored().count("zqpox") == 3
    api.delete(f"/api/facts/{allergy.pk}")
    assert (stored().count("zqpox"), stored().count("allergy: (forgotten)")) == (0, 3)


@pytest.mark.parametrize("ending", [respond("Done"), Http(401)], ids=["answered", "failed"])
def test_a_turn_that_reads_a_plan_and_then_forgets_keeps_nothing(api, allergy, model, ending):
    forget = Call("forget_user_info", {"category": "constraint", "key": "allergy"})
    chat(api, model, calls(*PLAN_CALLS), calls(forget), ending)
    assert ("zqpox" in stored(), "allergy: (forgotten)" in stored()) == (False, True)


def test_the_migration_masks_only_facts_that_are_gone(api, allergy, model, fact):
    migration = import_module("memory.migrations.0003_mask_forgotten_facts")
    chat(api, model, calls(*PLAN_CALLS), respond("Hi"))
    chat(api, model, calls(RECALL), Http(401))
    before = stored()
    migration.mask_forgotten_facts(apps, None)
    assert stored() == before
    Fact.objects.filter(pk__in=[allergy.pk, fact.pk]).delete()
    migration.mask_forgotten_facts(apps, None)
    found = [word in stored() for word in ("zqpox", "zqclub", "baker", "goal: calm")]
    assert found == [False, False, True, True]
