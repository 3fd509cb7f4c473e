"""The model calls that a member's keys and tokens may cause, together, in any 24 hours."""

from datetime import timedelta
from math import ceil
from weakref import WeakSet

from django.conf import settings
from django.utils import timezone

from holistic.accounts.actors import Actor
from holistic.jobs.context import JobContext, current_job
from holistic.jobs.models import Job
from holistic.llm.failures import ModelFailure
from holistic.llm.models import ModelCall

DAY = timedelta(days=1)

_admitted: WeakSet[JobContext] = WeakSet()


class QuotaExceeded(ModelFailure):
    status = 429
    code = "quota_exceeded"

    def __init__(self, wait: timedelta) -> None:
        most = settings.HOLISTIC_MEMBER_CALLS_PER_DAY
        super().__init__(f"This member has used their {most:,} model calls for the day.")
        self.wait = max(1, ceil(wait.total_seconds()))


def past_quota(actor: Actor) -> QuotaExceeded | None:
    """Ask before queueing a job that will call the model. Each waiting job counts as one call."""
    if not actor.has_quota:
        return None
    waiting = Job.objects.unfinished().filter(
        member=actor.member_id, requested_by__has_quota=True, model_calls=None
    )
    return _refusal(actor, waiting.count())


def admit_current_job() -> None:
    """A job is refused before its first call or not at all, so no turn is cut off half done."""
    job_context = current_job.get()
    if job_context and job_context not in _admitted:
        if job_context.actor.has_quota and (refusal := _refusal(job_context.actor, 0)):
            raise refusal
        _admitted.add(job_context)


def _refusal(actor: Actor, promised: int) -> QuotaExceeded | None:
    if settings.HOLISTIC_MEMBER_CALLS_PER_DAY is None:
        return None
    allowed, since = settings.HOLISTIC_MEMBER_CALLS_PER_DAY - promised, timezone.now() - DAY
    if allowed <= 0:
        return QuotaExceeded(DAY)
    calls = ModelCall.objects.filter(
        member=actor.member_id, created_at__gt=since, job__requested_by__has_quota=True
    )
    for at in calls.order_by("-created_at").values_list("created_at", flat=True)[
        allowed - 1 : allowed
    ]:
        return QuotaExceeded(at - since)
    return None
