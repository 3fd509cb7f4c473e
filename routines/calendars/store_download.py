"""Stores what a calendar's server sent, or notes that it failed."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any
from urllib.parse import unquote

from django.db.models import Q, QuerySet

from holistic.errors import Invalid, Problem
from holistic.jobs.context import JobContext
from holistic.outbound.fetch import FetchFailed
from holistic.outbound.sealing import unseal
from holistic.tables.left_out import first_named
from routines.calendars.downloading import Download
from routines.calendars.import_lock import import_lock
from routines.calendars.importing import EventCounts, store_calendars
from routines.models.subscriptions import Subscription

REFRESH_EVERY = timedelta(minutes=30)
LONGEST_PAUSE = timedelta(hours=6)
PLAN_WAITS_SECONDS = 2.0


class _Overtaken(Exception):
    """The subscription was changed or deleted, or a later download of it has been stored."""


def store_download(
    job_context: JobContext, subscription: Subscription, got: Download
) -> EventCounts:
    """A failure is noted on the subscription and raised. The last good copy stays."""
    try:
        if got.problem:
            raise got.problem
        if got.content is not None:
            return _store(job_context, subscription, got, got.content)
        with job_context.writing():
            same = _current(subscription, got).filter(fingerprint=got.fingerprint)
            same.update(**_success(got))
    except _Overtaken:
        pass
    except Problem as problem:
        age = got.asked_at - (subscription.refreshed_at or subscription.created_at)
        pause = min(max(age / 4, REFRESH_EVERY), LONGEST_PAUSE)
        with job_context.writing():
            _current(subscription, got).update(**_attempt(got, pause), error=problem.detail)
        raise
    return EventCounts()


def _store(
    job_context: JobContext, subscription: Subscription, got: Download, content: bytes
) -> EventCounts:
    from routines.calendars.ics_file import read_calendar  # icalendar is slow to load.

    member, current = job_context.member, _current(subscription, got)
    # Google's addresses hold their owner's.
    hints = [unquote(unseal(subscription.sealed_url) or ""), member.user_id]
    try:
        calendar = read_calendar(
            content,
            member.zone,
            member.local_date(got.asked_at),
            check=job_context.check,
            email=subscription.email,
            owner_hints=hints,
        )
    except Invalid as problem:
        cause = problem.errors["file"][0]
        raise FetchFailed(f"The address gave no calendar that can be read. {cause}") from None

    @contextmanager
    def writing() -> Iterator[None]:
        with job_context.writing():
            if not current.exists():
                raise _Overtaken
            yield

    def finish(changes: EventCounts) -> None:
        left_out = first_named(calendar.left_out)
        current.update(**_success(got), events_read=len(calendar.events), left_out=left_out)

    with import_lock(job_context):
        return store_calendars(
            member=member,
            calendars=[(subscription, calendar)],
            writing=writing,
            replace=True,
            finish=finish,
        )


def _current(subscription: Subscription, got: Download) -> QuerySet[Subscription]:
    is_newest = Q(refreshed_at=None) | Q(refreshed_at__lte=got.asked_at)
    return Subscription.objects.filter(is_newest, pk=subscription.pk, **subscription.reading)


def _attempt(got: Download, pause: timedelta) -> dict[str, Any]:
    is_slow = got.seconds > PLAN_WAITS_SECONDS
    return {"checked_at": got.asked_at, "due_at": got.asked_at + pause, "is_slow": is_slow}


def _success(got: Download) -> dict[str, Any]:
    known = {"fingerprint": got.fingerprint, "etag": got.etag, "last_modified": got.last_modified}
    return _attempt(got, REFRESH_EVERY) | known | {"refreshed_at": got.asked_at, "error": ""}
