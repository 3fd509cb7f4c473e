"""Queueing, cancelling and retrying jobs."""

from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import asdict
from datetime import timedelta
from typing import Any
from uuid import UUID, uuid4

from django.core.files import File
from django.db import transaction
from django.utils import timezone
from django_q.tasks import async_task

from holistic.accounts.actors import Actor
from holistic.accounts.members import member_transaction
from holistic.accounts.models import Member
from holistic.errors import Conflict, Problem
from holistic.jobs.ending import end_job, record_finished
from holistic.jobs.models import Job, JobQuerySet, Status
from holistic.jobs.registry import Input, JobKind, NoInput
from holistic.jobs.uploads import stored
from holistic.text.sanitize import storable

CANCELLED = Problem("The job was cancelled.", code="cancelled", status=409)


# Ten years. With no limit at all, django-q would take a busy worker for an idle one.
NO_TIME_LIMIT = 10 * 365 * 24 * 3600


def wake(queue: str) -> None:
    """Ask a worker to take the queue's next job.

    The message names no job, so a repeated or a lost one does no harm, and it holds no one's data.
    """
    async_task("holistic.jobs.worker.work", queue, cluster=queue, timeout=NO_TIME_LIMIT)


def enqueue(
    kind: JobKind[Input],
    request: Input,
    *,
    actor: Actor,
    member: Member | None = None,
    lane: str = "",
    upload: "File[Any] | None" = None,
    delay: timedelta = timedelta(),
    extra: Mapping[str, Any] | None = None,
) -> Job:
    """Queue a job. `extra` adds fields to its API body; a result's own fields replace them.

    Inside a transaction, pass an `upload` that was `stored` before the transaction began.
    """
    with nullcontext() if upload is None else stored(upload) as file, member_transaction(member):
        due_at = timezone.now() + delay
        job = Job.objects.create(
            id=uuid4() if file is None else file.job_id,
            kind=kind.name,
            queue=kind.queue,
            lane=lane,
            member=member,
            requested_by=asdict(actor),
            input=request.model_dump(mode="json", by_alias=True),
            extra=dict(extra or {}),
            upload_name="" if file is None else storable(file.name or "upload")[-255:],
            due_at=due_at,
            waiting_since=due_at,
        )
        if not delay:
            wake(kind.queue)
    return job


def enqueue_once(
    kind: JobKind[NoInput], *, actor: Actor, member: Member | None = None, **options: Any
) -> None:
    """As `enqueue`, unless such a job is still waiting, and so will do this work too."""
    if not Job.objects.filter(kind=kind.name, member=member, status=Status.QUEUED).exists():
        enqueue(kind, NoInput(), actor=actor, member=member, **options)


def record_done(
    kind: JobKind[Input],
    reference: Any,
    *,
    pk: UUID,
    actor: Actor,
    member: Member,
    extra: Mapping[str, Any],
) -> Job:
    """A job whose work could not wait for the queue, and was done by the caller."""
    now = timezone.now()
    job = Job.objects.create(
        id=pk,
        kind=kind.name,
        queue=kind.queue,
        status=Status.SUCCEEDED,
        member=member,
        requested_by=asdict(actor),
        input={},
        extra=dict(extra),
        reference=reference,
        done=1,
        created_at=now,
        started_at=now,
        finished_at=now,
    )
    record_finished(job)
    return job


def cancel(job: Job) -> Job:
    """Stop a job: whatever it has not yet written is never written. An ended one stays as it is."""
    with member_transaction(job.member):
        end_job(job, Status.CANCELLED, among=Job.objects.unfinished(), error=CANCELLED.as_dict())
    job.refresh_from_db()
    return job


@transaction.atomic
def retry(job: Job) -> Job:
    """Queue a failed or cancelled job again, with the same input."""
    stopped = Job.objects.filter(pk=job.pk).retryable()
    now = timezone.now()
    if not stopped.update(
        status=Status.QUEUED,
        error=None,
        attempts=0,
        due_at=now,
        waiting_since=now,
        finished_at=None,
        dismissed_at=None,
    ):
        raise Conflict("Only a failed or cancelled job can be retried, and no refused file.")
    wake(job.queue)
    job.refresh_from_db()
    return job


def dismiss(jobs: JobQuerySet) -> int:
    """Take failed jobs off the operator's page. They can still be retried."""
    return jobs.filter(status=Status.FAILED, dismissed_at=None).update(dismissed_at=timezone.now())
