"""Records a made-up data set for this release: `make test ARGS=tests/releases/record.py`."""

import json
import tomllib
from pathlib import Path

import time_machine
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.db import connection
from django.db.migrations.loader import MigrationLoader

from benchmarks.harness.topic_seed import topic_seed
from formulas.models import Run, Seed
from holistic.accounts.models import Member, User
from holistic.jobs.models import Job
from routines.models import Plan
from tests.releases import snapshots
from tests.support.lives import live_fully

NOW = "2026-12-21T09:00:00Z"
POLICY = """# Missed sessions

## Points
- Late cancellation: 1 point
- No-show: 3 points

## Verdicts
- Call them if total score >= 4
- Leave it otherwise
"""
WAITING = "/api/user/madeup-waiting"
NOTES = "subject,text\nsam,My coach helped.\n"
SLEEP = "start,end\n2026-12-19 23:30,2026-12-20 07:30\n"
PLAN = "## Morning\n- 7:00-7:30 Walk\n"
CALENDAR = """BEGIN:VCALENDAR
BEGIN:VEVENT
UID:made-up
SUMMARY:Stand-up
DTSTART:20261221T090000Z
DURATION:PT15M
RRULE:FREQ=DAILY
END:VEVENT
END:VCALENDAR
"""


def paths():
    for member in Member.objects.all():
        for route in ("", "/routine/profile", "/facts?history=true", "/messages", "/sleep"):
            yield f"/api/user/{member.user_id}{route}"
    for plan in Plan.objects.all():
        yield f"/api/user/{plan.member.user_id}/routine/{plan.date}"
        yield f"/api/plans/{plan.pk}/revisions"
    yield from (f"/api/seeds/{seed.pk}" for seed in Seed.objects.all())
    yield from (f"/api/runs/{run.pk}/verdicts" for run in Run.objects.all())
    yield from (f"/api/jobs/{job.pk}" for job in Job.objects.all())


def queue_one_of_each(api):
    """Jobs that a later release must finish. It returns their ids."""
    seed = api.post("/api/seeds", {"seed": topic_seed("coaching")}, format="json").json()["id"]
    dataset = api.job("/api/datasets", upload("notes.csv", NOTES, name="Notes"), format="multipart")
    on_notes = {"dataset": dataset["result"]["id"]}
    message = {"text": "Slept well.", "sent_at": NOW}
    posts = [
        (f"{WAITING}/routine/generate", {"days": 2}),
        (f"{WAITING}/chat", {"message": "Put tea on my checklist."}),
        (f"{WAITING}/messages", {"messages": [message]}),
        (f"{WAITING}/sleep/import", upload("sleep.csv", SLEEP)),
        (f"{WAITING}/calendar/import", upload("work.ics", CALENDAR)),
        (f"{WAITING}/routine/import", upload("plan.md", PLAN, date="2026-12-01")),
        ("/api/datasets", upload("notes.csv", NOTES, name="More notes")),
        ("/api/seeds/compile", {"agenda": POLICY, "approach": "outline"}),
        (f"/api/seeds/{seed}/runs", on_notes),
        (f"/api/seeds/{seed}/estimate", on_notes),
    ]
    return [
        api.post(path, body, format="multipart" if "file" in body else "json").json()["id"]
        for path, body in posts
    ]


def upload(file_name, text, **fields):
    return {"file": SimpleUploadedFile(file_name, text.encode()), **fields}


@time_machine.travel(NOW)
def test_record(api, model, settings, monkeypatch):
    monkeypatch.setenv("HOLISTIC_EMBEDDINGS", "off")
    settings.HOLISTIC_LLM_MODEL = ""
    call_command("demo")
    User.objects.update(password="!")
    compiled = api.job("/api/seeds/compile", {"agenda": POLICY})["result"]
    example = {"name": "Quiet", "rows": [], "verdict": "Leave it"}
    assert api.post(f"/api/seeds/{compiled['id']}/examples", example).status_code == 201
    settings.HOLISTIC_LLM_MODEL = "scripted"
    live_fully(model, "madeup")
    answers = {path: api.get(path) for path in paths()}
    assert {answer.status_code for answer in answers.values()} == {200}
    queued = queue_one_of_each(api)
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    snapshot = {
        "recorded_at": NOW,
        "migrations": MigrationLoader(connection).graph.leaf_nodes(),
        "rows": snapshots.rows_of(apps),
        "key": api.secret,
        "queued": queued,
        "answers": {path: json.loads(answer.getvalue()) for path, answer in answers.items()},
    }
    snapshots.write(project["version"], snapshot)
