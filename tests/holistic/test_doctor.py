from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.db.migrations.recorder import MigrationRecorder

from benchmarks.harness.replies import Call, Http, Say
from holistic import doctor
from holistic.jobs.models import Job
from tests.support.api import run_jobs

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def _quick(monkeypatch, no_embeddings):
    monkeypatch.setattr(doctor, "PING_SECONDS", 0.1)


def states():
    return {finding.subject: finding.state for finding in doctor.examine()}


def test_a_working_installation(model, monkeypatch):
    monkeypatch.setattr(doctor.time, "sleep", lambda _: run_jobs())
    model.script({"name": "red"}, Say(calls=[Call("paint", {"name": "green"})]))
    assert states() == {
        "database": "ok",
        "migrations": "ok",
        "default workers": "ok",
        "chat workers": "ok",
        "embeddings": "warning",
        "crisis screen": "warning",
        "structured output": "ok",
        "tools": "ok",
    }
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


def test_a_refused_key_fails_and_a_model_with_no_tools_warns(model):
    model.script(Http(401), Http(401), {"name": "red"}, "I painted it.")
    assert states()["structured output"] == "failed"
    assert states()["tools"] == "warning"
