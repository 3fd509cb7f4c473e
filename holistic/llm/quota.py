"""The model calls that a member's keys and tokens may cause, together, in any 24 hours.

Work that keeps a member safe goes on past that quota, within an allowance of its own.
"""

from datetime import timedelta
from math import ceil
from weakref import WeakSet

from django.conf import settings
from django.utils import timezone

from holistic.accounts.actors import Actor
from holistic.accounts.models import Member
from holistic.jobs.context import JobContext, current_job
from holistic.jobs.models import Job
from holistic.llm.failures import ModelFailure
from holistic.llm.models import ModelCall

DAY = timedelta(days=1)
LEAST_ALLOWANCE = 20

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


def allowed_calls(member: Member, purpose: str, wanted: int = 1) -> int:
    """How many of the calls wanted are within the member's allowance for this purpose.

    Each purpose has its own, so that a flood of one kind can't keep another from being done.
    """
    quota = settings.HOLISTIC_MEMBER_CALLS_PER_DAY
    if quota is None:
        return wanted
    made = member.model_calls.filter(purpose=purpose, created_at__gt=timezone.now() - DAY).count()
    left = max(0, max(quota, LEAST_ALLOWANCE) - made)
    return left if left < wanted and _has_had_a_key(member) else wanted


def _has_had_a_key(member: Member) -> bool:
    """An expired token is deleted, but the backlog that it left is still limited."""
    return member.api_keys.exists() or member.jobs.filter(requested_by__has_quota=True).exists()


def _refusal(actor: Actor, promised: int) -> QuotaExceeded | None:
    if settings.HOLISTIC_MEMBER_CALLS_PER_DAY is None:
        return None
    allowed, since = settings.HOLISTIC_MEMBER_CALLS_PER_DAY - promised, timezone.now() - DAY
    if allowed <= 0:
        return QuotaExceeded(DAY)
    calls = ModelCall.objects.filter(
        member=actor.member_id, created_at__gt=since, job__requested_by__has_quota=True
    )
    last_allowed = calls.order_by("-created_at")[allowed - 1 :].first()
    return QuotaExceeded(last_allowed.created_at - since) if last_allowed else None
