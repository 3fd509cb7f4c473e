"""Each release's made-up data, loaded at that release's migrations, opens whole at the newest."""

import json
import re

import pytest
import time_machine
from django.apps import apps
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django_test_migrations.sql import drop_models_tables, flush_django_migrations_table
from rest_framework.test import APIClient

from benchmarks.harness.workload import any_reply
from formulas.models import Extraction, Run
from formulas.runs.evidence import evidence
from formulas.runs.execution import execute
from tests.formulas.judging import SEED, dataset_of, outcomes, reader, run_of, seed_with
from tests.releases import snapshots
from tests.support.api import run_jobs

RELEASES = sorted(snapshots.FOLDER.glob("*.json.gz"))
# Columns that a migration has rewritten. The recorded answers show that they still read the same.
REWRITTEN = {
    "api_idempotencyrecord": {"body", "fingerprint"},
    "jobs_job": {"result", "input", "upload_name"},
    "routines_activity": {"title", "description", "minutes", "effort", "parts_of_day", "tags"},
    "routines_planrevision": {"snapshot"},
    "holistic_analysis_results": {"influences", "warnings"},
    "routines_assessment": {"seen_at", "seen_by"},
    "time_blocks": {"connection_to_insights"},
}
# A migration gave the demo's subjects their members' ids.
DEMO_SUBJECT = re.compile(r'"subject": "(Ada|Ben|Chen|Dara) \(made-up\)"')


def known_part(now, then):
    """`now` without the keys that were added since `then`."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: known_part(now[key], then[key]) for key in then if key in now}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(known_part, now, then))
    return now


def without_false_proof(row):
    """A migration took `proven` from verdicts that have documents which the filter hid."""
    return row | {"proven": False} if row.get("proven") and row["filtered_out"] else row


def migrate(targets=None):
    executor = MigrationExecutor(connection)
    return executor.migrate(targets or executor.loader.graph.leaf_nodes()).apps


@pytest.fixture
def empty_database(transactional_db):
    drop_models_tables("default")
    flush_django_migrations_table("default")
    yield
    migrate()


def test_a_release_is_recorded():
    assert RELEASES


@pytest.mark.parametrize("path", RELEASES, ids=lambda path: path.name)
def test_everything_is_read_back_and_queued_jobs_finish(empty_database, path, model, no_embeddings):
    release = snapshots.read(path)
    snapshots.replace_rows(
        migrate([tuple(node) for node in release["migrations"]]), release["rows"]
    )
    migrate()

    renamed = DEMO_SUBJECT.sub(
        lambda name: f'"subject": "demo-{name[1].lower()}"', json.dumps(release)
    )
    release = json.loads(renamed, object_hook=without_false_proof)
    for table, rows in snapshots.rows_of(apps).items():
        stored = [
            {name: value for name, value in row.items() if name not in REWRITTEN.get(table, ())}
            for row in release["rows"].get(table, [])
        ]
        # A migration queues this job.
        kept = [row for row in rows if row.get("kind") != "routines.recheck_constraints"]
        assert known_part(kept[: len(stored)], stored) == stored, table
    client = APIClient(headers={"X-API-Key": release["key"]})
    with time_machine.travel(release["recorded_at"]) as clock:
        for route, then in release["answers"].items():
            assert known_part(json.loads(client.get(route).getvalue()), then) == then, route
        model.default = any_reply
        clock.shift(3600)
        run_jobs()
        for pk in release.get("queued", []):
            job = client.get(f"/api/jobs/{pk}").json()
            assert (job["status"], bool(job["result"])) == ("succeeded", True), job


def test_a_run_of_a_lone_field_keeps_its_answers_across_the_change_of_prompt(
    transactional_db, model, ada
):
    model.default = reader
    notes = dataset_of(("ada", "Ran far. Severe pain."), ("ada", "An ache."), ("ada", "An ache."))
    notes.member = ada
    notes.save()
    seed = seed_with(extract={"fields": SEED["extract"]["fields"][:1]})
    run_of(notes, seed, early_stop="off", max_calls=2)
    Extraction.objects.all().delete()  # The earlier prompt's keys match nothing now.
    migrate([("formulas", "0001_initial")])
    migrate()

    run = Run.objects.get()
    execute(run)
    assert (outcomes(run), len(model.requests)) == ({"ada": "High Risk"}, 2)
    assert [each.quote for each in evidence(run.verdicts.get())] == ["Severe pain."]
    assert ada.extractions.count() == 2
