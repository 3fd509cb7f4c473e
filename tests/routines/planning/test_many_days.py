"""Each day is stored in a short transaction of its own, and much can happen between two."""

from datetime import datetime, timedelta

import pytest
from django.utils import timezone

from holistic.jobs.context import JobContext, JobLost
from holistic.jobs.recovery import recover_expired
from memory.facts.editing import store_fact
from routines.calendars.editing import add_event
from routines.models import Plan
from tests.support.api import run_jobs
from tests.support.plans import (
    assert_sound,
    coach,
    fetch,
    generate,
    generate_job,
    task,
    tasks_of,
    titles,
)

LAST = "2099-01-14"


@pytest.fixture
def after_the_first_day(monkeypatch):
    def arrange(act):
        writing, pending = JobContext.writing, [act]

        def interrupted(job_context):
            job_context.job.refresh_from_db(fields=["reference"])
            if job_context.job.reference and pending:
                pending.pop()()
            return writing(job_context)

        monkeypatch.setattr(JobContext, "writing", interrupted)

    return arrange


def test_an_event_and_a_constraint_that_come_between_two_days_hold(
    api, ada, model, after_the_first_day
):
    start = datetime.fromisoformat(f"{LAST}T14:00+01:00")

    def change():
        add_event(member=ada, summary="Flight", start=start, end=start + timedelta(hours=3))
        store_fact(
            member=ada, category="constraint", key="allergy", value="nuts", now=timezone.now()
        )

    model.default = coach(unwind=task("Eat almonds"))
    after_the_first_day(change)
    last = generate(api, days=3)["days"][-1]
    assert (last["revision"], last["events"][0]["summary"]) == (1, "Flight")
    assert_sound(last, [(start, start + timedelta(hours=3))])
    assert "Eat almonds" not in titles(last)


def test_an_edit_and_a_deletion_that_come_between_two_days_hold(api, after_the_first_day):
    edited = tasks_of(generate(api, days=3)["days"][-1])[0]

    def change():
        api.patch(f"/api/plan-items/{edited['id']}", {"title": "Mine"})
        Plan.objects.filter(date="2099-01-13").delete()

    after_the_first_day(change)
    days = generate(api, days=3, force_new=True)["days"]
    assert [plan["date"] for plan in days] == ["2099-01-12", LAST]
    assert "Mine" in titles(fetch(api, day=LAST))


def test_after_a_crash_only_the_remaining_days_are_planned(api, model, after_the_first_day):
    def crash():
        raise JobLost

    model.default = coach()
    generate(api, days=3)
    after_the_first_day(crash)
    job = generate_job(api, days=3, force_new=True)
    assert (job["status"], job["result"]) == ("running", None)

    recover_expired(timezone.now() + timedelta(minutes=5))
    run_jobs(early=True)
    days = api.get(f"/api/jobs/{job['id']}").json()["result"]["days"]
    assert [(plan["revision"], plan["parent_routine_id"]) for plan in days] == [(2, job["id"])] * 3
    assert len(model.requests) == 3 + 3 + 2
