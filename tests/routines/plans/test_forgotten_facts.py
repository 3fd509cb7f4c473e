import json
from datetime import UTC, datetime

import pytest
import time_machine
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from benchmarks.harness.replies import Say
from memory.facts.editing import correct_fact, forget_fact, store_fact
from routines.models import Plan, PlanItem, PlanRevision, Quote, TimeBlock
from tests.support.plans import coach, fetch, generate, generate_job, task, tasks_of
from tests.support.queries import queries_for


def state(member, key, value, category="constraint"):
    return store_fact(member=member, category=category, key=key, value=value, now=timezone.now())


def forget(fact):
    forget_fact(fact=fact, now=timezone.now())


def export_of(api):
    return json.loads(api.get("/api/user/ada/export").getvalue())


def everything(api):
    tables = [list(t.objects.values()) for t in (Plan, TimeBlock, PlanItem, PlanRevision, Quote)]
    return str([tables, export_of(api), fetch(api)]).casefold()


def test_a_forgotten_fact_is_readable_nowhere(api, ada, model):
    quince, kiwi = state(ada, "allergy", "quincé"), state(ada, "intolerance", "kiwi")
    state(ada, "partner", "Zoë", "relationship")
    model.default = coach(wake=task("Quincé and kiwi"), unwind=task("Walk"))
    generate(api)
    plan = generate(api, force_new=True)
    assert "Quincé and kiwi" not in str(plan)
    exported = export_of(api)
    for held in (exported["plans"][0], exported["plan_revisions"][-1]["snapshot"]):
        assert (held["influences"], held["warnings"]) == (plan["influences"], plan["warnings"])
        assert "Walk" in held["raw_reply"]
    assert "allergy: quincé" in exported["time_blocks"][0]["connection_to_insights"]

    forget(quince)
    restored = api.post(f"/api/plans/{plan['analysis_id']}/revisions/1/restore").json()
    assert "allergy" not in everything(api)
    assert [each["text"] for each in restored["influences"]] == [
        "intolerance: kiwi",
        "partner: Zoë",
    ]
    assert restored["warnings"] == []
    first = api.get(f"/api/time-blocks/{restored['time_blocks'][0]['id']}").json()
    assert first["connection_to_insights"].endswith("kiwi; (since forgotten); partner: Zoë")
    forget(kiwi)
    assert not any(word in everything(api) for word in ("quinc", "kiwi"))


def test_a_failed_jobs_error_forgets_too(api, ada, model):
    fact = state(ada, "allergy", "quince")
    model.default = Say(refusal="Not with a quince allergy.")
    job = generate_job(api)
    assert "quince" in job["error"]["detail"]
    forget(fact)
    assert "quince" not in str(export_of(api)).casefold()
    assert api.get(f"/api/jobs/{job['id']}").json()["error"]["code"] == job["error"]["code"]


def test_a_corrected_facts_old_words_stay_until_its_history_is_forgotten(api, ada):
    fact = state(ada, "allergy", "quince")
    generate(api)
    correct_fact(fact=fact, value="medlar", now=timezone.now())
    assert fetch(api)["influences"][0]["text"] == "allergy: quince"
    forget(fact.history.get())
    assert "quince" not in everything(api)


def test_forgetting_costs_the_same_however_long_the_history(api, ada):
    def cost(first_day, days, word):
        with time_machine.travel(datetime(2020, 1, 1, tzinfo=UTC)):
            for plan in generate(api, date=first_day, days=days)["days"]:
                api.patch(f"/api/plan-items/{tasks_of(plan)[0]['id']}", {"title": word})
            fact = state(ada, "allergy", word)
            generate(api, date=first_day.replace("-01-", "-06-"), days=days)
        assert PlanItem.objects.exclude(flags=[]).count() >= days
        with CaptureQueriesContext(connection) as queries:
            forget(fact)
        assert not PlanItem.objects.exclude(flags=[]).exists()
        return len(queries)

    assert cost("2020-01-10", 2, "kiwi") == cost("2021-01-10", 6, "mango")


def test_a_past_task_keeps_its_other_flags(api, ada, plan, at):
    quince, _ = state(ada, "allergy", "quince"), state(ada, "allergy", "kiwi")
    api.patch(at(7), {"title": "Kiwi and quince"})
    with time_machine.travel(datetime(2100, 1, 1, tzinfo=UTC)):
        forget(quince)
    assert [flag["term"] for flag in tasks_of(fetch(api))[1]["flags"]] == ["kiwi"]


@pytest.mark.parametrize("path", ["/api/plans", "/api/time-blocks"])
def test_a_list_reads_its_facts_together(api, ada, path):
    state(ada, "allergy", "quince")
    generate(api)
    cost = queries_for(api, path)
    generate(api, days=3)
    assert (queries_for(api, path), "allergy: quince" in api.get(path).text) == (cost, True)


def test_text_that_looks_like_a_pointer_reaches_no_fact(api, ada, bob):
    state(bob, "allergy", "quince")
    generate(api, "bob")
    pointer = Plan.objects.get().influences[0]["text"]
    generate(api, preferences={pointer: pointer})
    Plan.objects.filter(member=ada).update(warnings=[pointer])
    assert "quince" not in str([fetch(api), export_of(api)])
