"""The queue's own work: answering `holistic doctor`, and pruning."""

from datetime import datetime, timedelta
from typing import get_args

from django.conf import settings
from django_q.conf import Conf
from django_q.models import OrmQ, Task
from pydantic import BaseModel

from holistic.database.batches import delete_in_batches
from holistic.jobs.context import JobContext
from holistic.jobs.models import Job, UploadChunk
from holistic.jobs.periodic import periodic
from holistic.jobs.registry import Queue, job
from holistic.jobs.uploads import drop_leftover_uploads


class Ping(BaseModel):
    pass


def _answer(job_context: JobContext, request: Ping) -> str:
    return "pong"


PINGS = {queue: job(f"jobs.ping_{queue}", queue=queue)(_answer) for queue in get_args(Queue)}


@periodic("jobs.prune", minutes=60)
def prune(now: datetime) -> None:
    cutoff = now - timedelta(days=settings.HOLISTIC_KEEP_DAYS)
    old = Job.objects.filter(created_at__lt=cutoff, finished_at__lt=cutoff)
    drop_leftover_uploads(now)
    delete_in_batches(UploadChunk.objects.filter(job__in=old), size=1)
    delete_in_batches(old, size=50)
    Task.objects.filter(stopped__lt=cutoff).delete()
    # Messages taken over an hour ago: their cluster died, or their job no longer needs them.
    taken_long_ago = now + timedelta(seconds=Conf.RETRY, hours=-1)
    OrmQ.objects.filter(lock__gt=now, lock__lt=taken_long_ago).delete()
