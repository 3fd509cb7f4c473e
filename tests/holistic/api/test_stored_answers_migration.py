"""Answers that were stored unencrypted, shortly before an upgrade."""

from importlib import import_module

import pytest
from django.apps import apps
from django.db.models import JSONField, Value

from holistic.api.models import IdempotencyRecord
from holistic.jobs.models import Job
from routines.models import Sleep

pytestmark = pytest.mark.django_db
migration = import_module("holistic.api.migrations.0002_drop_unencrypted_answers")

NIGHT = {"start": "2026-01-11T23:00", "end": "2026-01-12T07:00"}
ONCE = {"Idempotency-Key": "k"}


@pytest.mark.parametrize("answer", [{"source": "private"}, None, Value(None, JSONField())])
def test_the_answer_goes_and_a_repeat_is_refused_without_effect(api, answer):
    assert api.post("/api/user/ada/sleep", NIGHT, headers=ONCE).status_code == 201
    Sleep.objects.all().delete()
    IdempotencyRecord.objects.update(body=answer)

    migration.drop_unencrypted_answers(apps, None)

    repeat = api.post("/api/user/ada/sleep", NIGHT, headers=ONCE)
    assert (repeat.status_code, repeat.json()["code"]) == (422, "idempotency_key_reused")
    assert (Sleep.objects.count(), IdempotencyRecord.objects.get().body) == (0, None)


def test_encrypted_answers_and_jobs_are_still_replayed(api):
    def send():
        return [
            api.post("/api/user/ada/sleep", NIGHT, headers=ONCE),
            api.post("/api/user/ada/routine/generate", {}, headers={"Idempotency-Key": "job"}),
        ]

    first, jobs = send(), Job.objects.count()
    migration.drop_unencrypted_answers(apps, None)
    again = send()
    assert [each.status_code for each in again] == [201, 202]
    assert [each.json() for each in again] == [each.json() for each in first]
    assert Job.objects.count() == jobs
