"""Ending a job. Every way of doing so comes through here."""

from typing import Any

from django.utils import timezone

from holistic.events.recording import record_event
from holistic.events.types import EventType
from holistic.jobs.models import Job, JobQuerySet, Status


def end_job(job: Job, status: Status, *, among: JobQuerySet, **fields: Any) -> bool:
    """Whether it was still `among` those jobs. Call it in a transaction, with its member locked."""
    fields = {"finished_at": timezone.now(), "lease_until": None, "stream": None, **fields}
    if not among.filter(pk=job.pk).update(status=status, **fields):
        return False
    job.status = status
    record_finished(job)
    return True


def record_finished(job: Job) -> None:
    data = {"job_id": job.pk, "kind": job.kind, "status": job.status}
    record_event(EventType.JOB_FINISHED, member=job.member, data=data)
