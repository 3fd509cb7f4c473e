from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.db.migrations.recorder import MigrationRecorder

from benchmarks.harness.replies import Call, Http, Say
from holistic import doctor
from holistic.accounts.models import Member
from holistic.jobs.models import Job
from tests.support.api import run_jobs
from tests.support.burnout import is_reading, reading

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def _quick(monkeypatch, no_embeddings):
    monkeypatch.setattr(doctor, "PING_SECONDS", 0.1)


def states():
    return {finding.subject: finding.state for finding in doctor.examine()}


def capable(seen):
    fields = seen.schema.get("properties", {})
    stored = {"key": "allergy", "value": "sesame", "category": "constraint"}
    if seen.tools:
        is_done = seen.messages[-1]["role"] == "tool"
        return "Noted." if is_done else Say(calls=[Call("store_user_info", stored)])
    if "tool" in fields:
        tool = "none" if "Done." in seen.prompt else "store_user_info"
        return {"tool": tool, "text_response": "Noted."}
    if "midday" in fields:
        lunch = {"title": "Soup", "description": "Warm it."}
        return {"midday": {"purpose": "Eat.", "lunch": lunch, "move": {"activity": "walk"}}}
    if is_reading(seen):
        return reading(seen)
    return {"name": "turquoise", "facts": []} if fields.keys() & {"name", "facts"} else stored


@pytest.mark.parametrize("mode", ["native", "schema"])
def test_a_working_installation(model, monkeypatch, settings, mode):
    monkeypatch.setattr(doctor.time, "sleep", lambda _: run_jobs())
    model.default, settings.HOLISTIC_LLM_TOOLS = capable, mode
    assert states() == {
        "database": "ok",
        "migrations": "ok",
        "default workers": "ok",
        "chat workers": "ok",
        "embeddings": "warning",
        "crisis screen": "warning",
        "structured output": "ok",
        "plans": "ok",
        "tools": "ok",
        "facts": "ok",
        "judging": "ok",
        "long prompt": "ok",
    }
    assert any(seen.tools for seen in model.requests) == (mode == "native")
    assert not Member.objects.exists()
    assert not Job.objects.exists()


def test_no_workers_fails_with_the_fix():
    out = StringIO()
    with pytest.raises(CommandError, match="default workers, chat workers"):
        call_command("doctor", stdout=out)
    assert "Start `holistic serve`" in out.getvalue()
    assert "Set HOLISTIC_LLM_MODEL" in out.getvalue()


def test_a_missing_migration_stops_the_checks():
    MigrationRecorder.Migration.objects.filter(app="sessions").delete()
    assert states() == {"database": "ok", "migrations": "failed"}
    assert list(doctor.examine())[-1].detail == "Not applied: 1."
    with pytest.raises(CommandError, match="The database is out of date"):
        call_command("create_key", "late")


def test_a_refused_key_ends_that_models_trials(model):
    model.default = Http(401)
    assert list(states().items())[-1] == ("structured output", "failed")


def test_a_model_that_calls_no_tool_or_misses_the_start_of_a_prompt_warns(model):
    def weak(seen):
        if seen.tools:
            return "I have stored it."
        return {"name": "red"} if "front door" in seen.prompt else capable(seen)

    model.default = weak
    found = states()
    assert (found["tools"], found["long prompt"], found["plans"]) == ("warning", "warning", "ok")


def test_each_model_gets_its_own_work_and_a_long_prompt(model, settings):
    def small_judge(seen):
        if seen.body["model"] == "judge" and len(seen.prompt) > 20_000:
            return Http(400, {"error": "The request exceeds the available context size."})
        return capable(seen)

    model.default, settings.HOLISTIC_JUDGE_MODEL = small_judge, "judge"
    found = [(each.subject, each.state) for each in doctor.examine()]
    assert found[-4:] == [
        ("long prompt", "ok"),
        ("structured output", "ok"),
        ("judging", "ok"),
        ("long prompt", "failed"),
    ]
    assert [seen.body["model"] for seen in model.requests if is_reading(seen)] == ["judge"]
