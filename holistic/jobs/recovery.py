"""Recovering from dead workers and lost queue messages."""

from datetime import datetime, timedelta
from typing import get_args

from django.db import transaction
from django_q.models import OrmQ

from holistic.accounts.models import Member
from holistic.database.sqlite_checkpoints import checkpoint_if_due
from holistic.errors import Problem
from holistic.jobs.ending import end_job
from holistic.jobs.models import Job, Status
from holistic.jobs.queue import wake
from holistic.jobs.registry import Queue

MAX_ATTEMPTS = 3
WORKER_LOST = Problem(
    f"The job's worker died or lost the database on each of {MAX_ATTEMPTS} attempts.",
    code="worker_lost",
    status=500,
)


def recover_expired(now: datetime) -> None:
    expired = Job.objects.filter(status=Status.RUNNING, lease_until__lt=now)
    if not expired.exists():
        return
    with transaction.atomic():
        # A locked row's worker is alive, and in the middle of its write.
        ids = list(expired.select_for_update(skip_locked=True).values_list("pk", flat=True))
        lost = expired.filter(pk__in=ids)
        lost.filter(attempts__lt=MAX_ATTEMPTS).update(status=Status.QUEUED, lease_until=None)
        free = Member.objects.select_for_update(no_key=True, skip_locked=True)
        for job in lost.defer("input"):
            # The job of a member who is locked waits for the next sweep.
            if job.member_id is None or free.filter(pk=job.member_id).first():
                failure = WORKER_LOST.as_dict()
                end_job(job, Status.FAILED, among=lost, error=failure, finished_at=now)


def wake_stranded(now: datetime) -> None:
    """Send messages for jobs that could run, yet have none waiting."""
    for queue in get_args(Queue):
        if not OrmQ.objects.filter(key=queue, lock__lte=now).exists():
            stranded = Job.objects.filter(queue=queue).runnable(now - timedelta(seconds=1))
            for _ in stranded.values_list("pk")[:32]:
                wake(queue)


def sweep(now: datetime) -> None:
    recover_expired(now)
    wake_stranded(now)
    checkpoint_if_due()
