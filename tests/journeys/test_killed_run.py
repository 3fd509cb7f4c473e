"""A run whose process is killed with calls in flight."""

import os
import signal
import subprocess
import sys
import threading
from collections import Counter
from datetime import timedelta

from django.db import connection
from django.utils import timezone

from formulas.models import Run
from formulas.runs.run_job import start_run
from holistic.accounts.actors import SYSTEM
from holistic.jobs.recovery import recover_expired
from tests.formulas.judging import TODAY, asked, dataset_of, reader, version_of
from tests.support.api import run_jobs

WORKER = """
import sys, django
from django.conf import settings
settings.DATABASES["default"]["NAME"] = sys.argv[1]
django.setup()
from holistic.jobs.models import Job
from holistic.jobs.runner import run_next
run_next(Job.objects.all())
"""


def test_a_killed_run_repeats_only_the_calls_that_were_in_flight(transactional_db, model):
    notes = dataset_of(*(("ada", f"Mild pain on day {day}.") for day in range(10)))
    job = start_run(
        actor=SYSTEM, version=version_of(), dataset=notes, as_of=TODAY, early_stop="off"
    )
    both_in_flight, killed, in_flight = threading.Barrier(3, timeout=120), threading.Event(), []

    def hang(seen):
        in_flight.append(asked(seen))
        both_in_flight.wait()
        killed.wait()
        return reader(seen)

    model.default = reader
    model.script(*[reader] * 4, hang, hang)
    settings = {"DJANGO_SETTINGS_MODULE": "holistic.settings", "HOLISTIC_LLM_API": "chat"}
    settings |= {"HOLISTIC_LLM_CONCURRENCY": "2", "OPENAI_API_KEY": "sk-made-up-provider-key"}
    command = [sys.executable, "-c", WORKER, str(connection.settings_dict["NAME"])]
    with subprocess.Popen(command, env=os.environ | model.env | settings) as worker:
        try:
            both_in_flight.wait()
        finally:
            worker.kill()
            worker.wait()
            killed.set()
    assert (worker.returncode, len(model.requests)) == (-signal.SIGKILL, 6)

    recover_expired(timezone.now() + timedelta(minutes=5))
    run_jobs()

    calls = Counter(map(asked, model.requests))
    assert (len(calls), calls.total()) == (10, 12)
    assert {text for text, times in calls.items() if times == 2} == set(in_flight)
    job.refresh_from_db()
    assert (job.status, job.attempts) == ("succeeded", 2)
    assert Run.objects.get().verdicts.get().output == {"VERDICT": "High Risk", "SCORE": 10}
