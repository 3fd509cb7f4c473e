"""One job at a time stores a member's calendars, because each import takes the next number.

A lane would do that too, but then a plan would wait behind a slow server's answer.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.utils import timezone

from holistic.jobs.context import JobContext
from holistic.jobs.models import Status
from holistic.jobs.recovery import recover_expired
from routines.models.calendars import Calendar

POLL_SECONDS = 0.2


@contextmanager
def import_lock(job_context: JobContext) -> Iterator[None]:
    """The lock is held by a job's claim, so it also ends with a job that fails or is lost."""
    while not _take(job_context):
        time.sleep(POLL_SECONDS)
        job_context.check()
        recover_expired(timezone.now())
    try:
        yield
    finally:
        mine = Calendar.objects.filter(member=job_context.member, writer=job_context.job.claim)
        mine.update(writer=None)


def _take(job_context: JobContext) -> bool:
    member = job_context.member
    with job_context.writing():
        calendar, _ = Calendar.objects.get_or_create(member=member)
        others = member.jobs.filter(status=Status.RUNNING).exclude(pk=job_context.job.pk)
        if calendar.writer and others.filter(claim=calendar.writer).exists():
            return False
        Calendar.objects.filter(member=member).update(writer=job_context.job.claim)
        return True
