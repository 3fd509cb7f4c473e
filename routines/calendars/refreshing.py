"""When subscribed calendars are refreshed: on request, on a schedule, and before planning."""

import logging
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import asdict
from datetime import datetime
from functools import partial
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db import DatabaseError
from django.utils import timezone
from pydantic import BaseModel

from holistic.accounts.actors import SYSTEM, Actor
from holistic.accounts.members import member_transaction
from holistic.errors import NotFound, Problem
from holistic.jobs.context import JobContext
from holistic.jobs.models import Job, Status
from holistic.jobs.periodic import periodic
from holistic.jobs.queue import enqueue
from holistic.jobs.registry import job
from holistic.outbound.fetch import FetchTimedOut
from routines.calendars.downloading import download
from routines.calendars.store_download import PLAN_WAITS_SECONDS, REFRESH_EVERY, store_download
from routines.models.subscriptions import Subscription

FETCH_SECONDS = 20.0

logger = logging.getLogger(__name__)


class Refresh(BaseModel):
    calendar_id: UUID
    is_routine: bool = False
    """Nobody waits for it, so a failure shows only on the calendar."""


@job("routines.refresh_calendar")
def refresh_calendar(job_context: JobContext, request: Refresh) -> dict[str, Any]:
    found = Subscription.objects.filter(pk=request.calendar_id)
    try:
        subscription = found.get()
        changes = store_download(job_context, subscription, download(subscription, FETCH_SECONDS))
        subscription = found.get()
    except Subscription.DoesNotExist:
        problem: Problem = NotFound("The calendar has been deleted.")
    except Problem as failure:
        problem = failure
    else:
        read = {"events": subscription.events_read, "left_out": subscription.left_out}
        return read | asdict(changes)
    if request.is_routine:
        return {"error": problem.detail}
    raise problem


def request_refresh(*, actor: Actor, subscription: Subscription, is_routine: bool = False) -> Job:
    """A refresh that is still waiting serves this request too."""
    member = subscription.member
    request = Refresh(calendar_id=subscription.pk, is_routine=is_routine)
    # Slow servers can occupy only one worker for a member, and half of them for the schedule.
    share = member.pk % max(settings.HOLISTIC_WORKERS // 2, 1)
    lane = f"calendars:routine:{share}" if is_routine else f"calendars:{member.pk}"
    with member_transaction(member):
        due_at = timezone.now() + REFRESH_EVERY
        Subscription.objects.filter(pk=subscription.pk).update(due_at=due_at)
        waiting = member.jobs.filter(kind=refresh_calendar.name, status=Status.QUEUED, lane=lane)
        same = waiting.filter(input__calendar_id=str(subscription.pk)).first()
        return same or enqueue(refresh_calendar, request, actor=actor, member=member, lane=lane)


@periodic("routines.queue_calendar_refreshes", minutes=1)
def queue_refreshes(now: datetime) -> None:
    due = Subscription.objects.filter(due_at__lte=now).select_related("member").order_by("due_at")
    for subscription in due:
        with suppress(NotFound):
            request_refresh(actor=SYSTEM, subscription=subscription, is_routine=True)


def refresh_before_planning(job_context: JobContext) -> None:
    """Take in what the member's calendars answer promptly. It never fails the job.

    A slow one is left to a job of its own, whose changes refit the plan.
    """
    subscriptions = list(job_context.member.subscriptions.all())
    later = [each for each in subscriptions if each.is_slow]
    prompt = [each for each in subscriptions if not each.is_slow]
    with ThreadPoolExecutor(len(prompt) or 1) as pool:
        downloads = list(pool.map(partial(download, seconds=PLAN_WAITS_SECONDS), prompt))
    for subscription, got in zip(prompt, downloads, strict=True):
        if isinstance(got.problem, FetchTimedOut):
            later.append(subscription)
            continue
        try:
            with suppress(Problem):
                store_download(job_context, subscription, got)
        except DatabaseError:
            raise
        except Exception:
            logger.exception("Calendar %s could not be refreshed", subscription.pk)
    for subscription in later:
        with job_context.writing():
            Subscription.objects.filter(pk=subscription.pk).update(is_slow=True)
            request_refresh(actor=SYSTEM, subscription=subscription, is_routine=True)
