"""Claiming a job and running it to an end."""

import logging
import time
import uuid
from collections.abc import Callable
from contextlib import suppress

from django.db import IntegrityError, InterfaceError, OperationalError, connection, transaction
from django.db.models import F
from django.utils import timezone

from holistic.database.sqlite_checkpoints import checkpoint_if_due
from holistic.errors import Problem
from holistic.jobs.context import LEASE, JobContext, JobLost, OnProgress, current_job
from holistic.jobs.heartbeat import heartbeat
from holistic.jobs.models import Job, JobQuerySet, Status
from holistic.jobs.queue import cancel, wake
from holistic.jobs.recovery import recover_expired
from holistic.jobs.registry import KINDS
from holistic.jobs.uploads import drop_upload

logger = logging.getLogger(__name__)


class Interrupted(BaseException):
    """The worker was told to stop. Its job goes back to the queue, and loses no attempt."""


def claim_next(jobs: JobQuerySet) -> Job | None:
    now, token = timezone.now(), uuid.uuid4()
    for pk in jobs.runnable(now).values_list("pk", flat=True)[:64]:
        # The IntegrityError is another worker winning this job's lane.
        with suppress(IntegrityError), transaction.atomic():
            if Job.objects.filter(pk=pk, status=Status.QUEUED).update(
                status=Status.RUNNING,
                claim=token,
                lease_until=now + LEASE,
                started_at=now,
                attempts=F("attempts") + 1,
            ):
                return Job.objects.select_related("member").get(pk=pk)
    return None


def run_next(
    jobs: JobQuerySet,
    *,
    on_progress: OnProgress | None = None,
    on_stall: Callable[[], None] | None = None,
) -> Job | None:
    """Run the first of these jobs that can be claimed, if there is one."""
    job = claim_next(jobs)
    if job is None:
        return None
    job_context = JobContext(job, on_progress)
    token = current_job.set(job_context)
    try:
        with suppress(JobLost), heartbeat(job_context, on_stall):
            _attempt(job_context)
    finally:
        current_job.reset(token)
    _give_others_a_turn(job)
    if job.lane and Job.objects.filter(lane=job.lane, status=Status.QUEUED).exists():
        wake(job.queue)
    if job.upload_name and Job.objects.filter(pk=job.pk, status=Status.SUCCEEDED).exists():
        drop_upload(job.pk)
    checkpoint_if_due()
    return job


def _give_others_a_turn(job: Job) -> None:
    """The member's backlog goes behind everyone who is waiting now."""
    now = timezone.now()
    backlog = Job.objects.filter(
        member=job.member_id, queue=job.queue, status=Status.QUEUED, waiting_since__lt=now
    )
    if backlog.exists():
        with transaction.atomic():
            free = backlog.select_for_update(skip_locked=True, no_key=True).values("pk")
            Job.objects.filter(pk__in=free).update(waiting_since=now)


def _attempt(job_context: JobContext) -> None:
    job = job_context.job
    try:
        kind = KINDS[job.kind]
        result = kind.handler(job_context, kind.input_type.model_validate(job.input))
        if not job.ended:
            job_context.finish(result)
    except Problem as problem:
        job_context.end(Status.FAILED, error=problem.as_dict())
    except Interrupted:
        job_context.update(status=Status.QUEUED, attempts=F("attempts") - 1, lease_until=None)
        raise
    except (OperationalError, InterfaceError):
        # The lease runs out, and the sweep queues the job again.
        logger.exception("Job %s lost the database", job)
        connection.close_if_unusable_or_obsolete()
        raise JobLost from None
    except Exception:
        detail = "The job hit an unexpected error. The server's log has the details."
        job_context.end(
            Status.FAILED, error=Problem(detail, code="internal_error", status=500).as_dict()
        )
        # Not reached if the job was erased with its member, which is no fault.
        logger.exception("Job %s crashed", job)
    logger.debug("Job %s %s", job, job.status)


def run_here(job: Job, *, on_progress: OnProgress | None = None) -> Job:
    """See a job through from a command, with or without workers. A failure raises its Problem."""
    mine = Job.objects.filter(lane=job.lane) if job.lane else Job.objects.filter(pk=job.pk)
    try:
        while not job.ended:
            if run_next(mine, on_progress=on_progress) is None:
                recover_expired(timezone.now())
                time.sleep(0.1)
            job.refresh_from_db()
            if on_progress:
                on_progress(job.done, job.total)
    except KeyboardInterrupt:
        cancel(job)
        raise
    if job.error:
        extra = {key: value for key, value in job.error.items() if key not in {"type", "title"}}
        raise Problem(**extra)
    return job
