import pytest
from django.db import connection
from django.urls import reverse

from formulas.models import Compilation, Seed
from holistic.jobs.models import Job
from holistic.jobs.queue import cancel
from tests.formulas.compiling.tickets import AGENDA, OBSERVED, PLANNED, PROSE, RIGHT, WRONG
from tests.support.api import Api, run_jobs

COMPILE = "/api/seeds/compile"
ADD = "/admin/formulas/compilation/add/"


def test_with_no_model_the_outline_compiles(api):
    result = api.job(COMPILE, {"agenda": AGENDA})["result"]
    rows = [{result["seed"]["extract"]["fields"][0]["name"]: "Outage"}] * 2
    judged = api.post("/api/seeds/evaluate", {"seed_id": result["id"], "cases": [{"rows": rows}]})
    assert judged.json()["results"][0]["output"]["VERDICT"] == "Escalate"
    assert (result["version"], result["model_calls"]) == (1, 0)


def test_a_compiled_seed_is_stored_with_its_agenda_and_steps(api, model):
    agenda = PROSE.replace("an outage", "an outage overnight")
    model.script(OBSERVED, PLANNED, WRONG, RIGHT)
    result = api.job(COMPILE, {"agenda": agenda, "approach": "PLAN_AND_ACT"})["result"]
    stored = api.get(f"/api/seeds/{result['id']}").json()
    assert (stored["seed"], stored["agenda"]) == (result["seed"], agenda)
    assert [each["code"] for each in result["problems"]] == ["unverified", "words_not_in_seed"]
    assert any("is read as" in line for line in result["assumptions"])
    attempt = api.get(f"/api/compilations/{result['compilation']}").json()
    assert (attempt["status"], attempt["seed_id"]) == ("compiled", result["id"])
    kinds = [step["kind"] for step in attempt["steps"]]
    assert kinds == ["observe", "plan", "act", "check", "fix", "check"]


def test_a_failure_keeps_its_steps_and_stores_no_seed(api, model, admin_client):
    model.script(OBSERVED, PLANNED)
    model.default = WRONG
    job = api.job(COMPILE, {"agenda": PROSE.replace("Account health", "<script>alert(1)</script>")})
    assert (job["status"], job["error"]["code"]) == ("failed", "compile_failed")
    assert not Seed.objects.exists()
    (listed,) = api.get("/api/compilations").json()["results"]
    assert (listed["status"], listed["seed_id"]) == ("failed", None)
    assert listed["problems"] == job["error"]["problems"]
    page = admin_client.get(reverse("admin:formulas_compilation_change", args=[listed["id"]])).text
    assert page.count("&lt;script&gt;alert") >= 4
    assert "<script>alert" not in page


@pytest.mark.django_db(transaction=True)
def test_a_cancelled_job_makes_no_more_calls(api, model):
    def cancelled_meanwhile(_):
        cancel(Job.objects.get())
        connection.close()
        return OBSERVED

    model.script(cancelled_meanwhile)
    assert api.job(COMPILE, {"agenda": PROSE})["status"] == "cancelled"
    assert (len(model.requests), Compilation.objects.get().status) == (1, "stopped")


@pytest.mark.parametrize(
    ("body", "status", "named"),
    [
        ({}, 400, "agenda"),
        ({"agenda": " \n"}, 400, "empty"),
        ({"agenda": AGENDA, "approach": "guess"}, 400, "approach"),
        ({"agenda": AGENDA, "approach": "react"}, 503, "HOLISTIC_LLM_MODEL"),
    ],
)
def test_refused_before_any_job(api, body, status, named):
    response = api.post(COMPILE, body)
    assert (response.status_code, Job.objects.count()) == (status, 0)
    assert named in response.json()["detail"]


def test_prose_is_pointed_to_the_model_approaches(api):
    job = api.job(COMPILE, {"agenda": "Escalate whenever things look bad.", "approach": "outline"})
    assert job["status"] == "failed"
    assert "plan_and_act" in job["error"]["detail"]


def test_a_members_key_reaches_none_of_it(ada):
    api = Api(member=ada)
    assert api.post(COMPILE, {"agenda": AGENDA}).status_code in (403, 404)
    assert api.get("/api/compilations").status_code in (403, 404)


def test_staff_compile_from_admin(admin_client):
    assert "empty" in admin_client.post(ADD, {"agenda": " ", "approach": "outline"}).text
    waiting = admin_client.post(ADD, {"agenda": AGENDA, "approach": "outline"}, follow=True)
    assert "running" in waiting.text.lower()
    run_jobs()
    assert Compilation.objects.get().version.agenda == AGENDA
    assert "Account health" in admin_client.get("/admin/formulas/compilation/").text


def test_description_is_shown_apart_from_the_assumptions(api, admin_client):
    agenda = AGENDA.replace("\n\n", "\nAgents write the tickets.\n\n", 1)
    result = api.job(COMPILE, {"agenda": agenda, "approach": "outline"})["result"]
    assert 'Line 2: Description only: "Agents write the tickets."' in result["assumptions"]
    page = admin_client.get(f"/admin/formulas/seed/{result['id']}/change/", follow=True).text
    assert page.index("<h2>Description only</h2>") < page.index("Agents write the tickets.")
