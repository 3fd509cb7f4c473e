"""A member's plans as a feed, and the secret address that serves it."""

import secrets
from datetime import date
from hashlib import sha256

from holistic.accounts.models import Member
from holistic.errors import NotFound
from routines.models import Plan, PlanItem
from routines.models.calendars import CalendarFeed

MAX_FEED_DAYS = 120


def feed_of(member: Member, *, first: date = date.min, last: date = date.max) -> bytes:
    """The timed tasks of the member's latest plans between two dates."""
    from routines.calendars.feed import FeedTask, write_feed  # icalendar is slow to load.

    dated = Plan.objects.filter(member=member, date__range=(first, last)).order_by("-date")
    plans = {plan.pk: plan for plan in dated.only("revision", "updated_at")[:MAX_FEED_DAYS]}
    tasks = (
        FeedTask(
            id=task.pk,
            title=task.task_title,
            description=task.task_description,
            task_type=task.task_type,
            priority=task.priority_level,
            starts_at=task.starts_at,
            ends_at=task.ends_at,
            revision=plans[task.plan_id].revision,
            changed_at=plans[task.plan_id].updated_at,
        )
        for task in PlanItem.objects.filter(plan__in=plans).order_by("starts_at", "pk")
        if task.starts_at and task.ends_at
    )
    return write_feed(f"Routine for {member}", tasks)


def issue_secret(*, member: Member) -> str:
    """A new secret, which can't be read back later. The old one stops working."""
    secret = secrets.token_urlsafe(32)
    CalendarFeed.objects.update_or_create(member=member, defaults={"digest": _digest(secret)})
    return secret


def revoke_secret(*, member: Member) -> None:
    CalendarFeed.objects.filter(member=member).delete()


def member_with_secret(secret: str) -> Member:
    feed = CalendarFeed.objects.filter(digest=_digest(secret)).select_related("member").first()
    if feed is None:
        raise NotFound("There is no such feed. Its address may have been revoked.")
    return feed.member


def _digest(secret: str) -> str:
    return sha256(secret.encode()).hexdigest()
