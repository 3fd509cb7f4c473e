"""Judging notes as they arrive, so that a flag does not wait for the next plan."""

from datetime import datetime, timedelta

from django.utils import timezone
from pydantic import BaseModel

from holistic.accounts.actors import SYSTEM
from holistic.accounts.models import Member
from holistic.jobs.context import JobContext
from holistic.jobs.models import Job
from holistic.jobs.periodic import periodic
from holistic.jobs.queue import enqueue
from holistic.jobs.registry import job
from routines.common.job_lane import lane_of
from routines.models import Assessment
from routines.readiness.assess_notes import assess, is_stale, questions
from routines.readiness.notes_dataset import tallies

RETRY_AFTER = timedelta(hours=1)


class Assess(BaseModel):
    """The job reads whatever is new, so it carries no one's words."""


@job("routines.assess", called="Judge notes for readiness")
def assess_job(job_context: JobContext, request: Assess) -> dict[str, int]:
    assess(job_context.member, timezone.now(), writing=job_context.writing, check=job_context.check)
    return {"assessments": job_context.member.assessments.count()}


@periodic("routines.queue_assessments", minutes=1)
def queue_assessments(now: datetime) -> None:
    """A job for each member whose notes, or whose rules, have changed."""
    busy = Job.objects.filter(kind=assess_job.name, member__isnull=False).unfinished()
    waiting = set(busy.values_list("member", flat=True))
    for member in Member.objects.in_bulk(_due(now) - waiting).values():
        enqueue(assess_job, Assess(), actor=SYSTEM, member=member, lane=lane_of(member))


def _due(now: datetime) -> set[int]:
    rows = Assessment.objects.select_related("verdict").defer("verdict__trace")
    held = {(each.member_id, each.seed_id, each.days): each for each in rows}
    due = set()
    for question in questions():
        for pk, tally in tallies(question.days, now).items():
            assessment = held.pop((pk, *question.key), None)
            if is_stale(assessment, question.basis(tally, now), retry_before=now - RETRY_AFTER):
                due.add(pk)
    # What is left has lost its rule or its notes, and the job removes it.
    return due | {each.member_id for each in held.values()}
