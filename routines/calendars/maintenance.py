"""The job that deletes what imports leave behind and expands series for the coming days."""

from datetime import date, datetime, timedelta
from functools import partial

from django.db.models import F, Q
from django.utils import timezone

from holistic.accounts.actors import SYSTEM
from holistic.accounts.models import Member
from holistic.database.batches import Writing, change_by_key, delete_rows, write_in_batches
from holistic.errors import TooLarge
from holistic.jobs.context import JobContext
from holistic.jobs.periodic import periodic
from holistic.jobs.queue import enqueue_once
from holistic.jobs.registry import NoInput, job
from routines.calendars.import_lock import import_lock
from routines.calendars.series_by_day import (
    MAX_EVENTS_A_DAY,
    CalendarState,
    calendar_state,
    days_from,
    expand_days,
    series_of,
)
from routines.common.job_lane import lane_of
from routines.models.calendars import Calendar, CalendarDay, CalendarEvent

STORED_BACK = timedelta(days=35)
STORED_AHEAD = timedelta(days=130)
MAINTAIN_EVERY = timedelta(days=30)
RETRY_AFTER = timedelta(hours=1)
ROWS_AT_ONCE = 100
DAYS_AT_ONCE = 10


def series_changed(member: Member) -> None:
    """Call it under the member's lock, in the transaction that makes the change."""
    CalendarDay.objects.filter(member=member).delete()
    Calendar.objects.get_or_create(member=member)
    Calendar.objects.filter(member=member).update(version=F("version") + 1)
    _request_maintenance(member, timezone.now())


@periodic("routines.queue_calendar_tidying", minutes=1)
def queue_maintenance(now: datetime) -> None:
    def request(keys: list[int]) -> None:
        for member in Member.objects.select_for_update(no_key=True).filter(pk__in=keys):
            _request_maintenance(member, now)

    due = Calendar.objects.filter(tidy_at__lte=now).values_list("member", flat=True)
    write_in_batches(list(due), request, size=1)


def _request_maintenance(member: Member, now: datetime) -> None:
    Calendar.objects.filter(member=member).update(tidy_at=now + RETRY_AFTER)
    enqueue_once(maintain_calendar, actor=SYSTEM, member=member, lane=lane_of(member))


@job("routines.tidy_calendar")
def maintain_calendar(job_context: JobContext, request: NoInput) -> dict[str, int]:
    member, now = job_context.member, timezone.now()
    with import_lock(job_context):
        clear_leftovers(member, job_context.writing)
    state, first, last = (
        calendar_state(member),
        (now - STORED_BACK).date(),
        (now + STORED_AHEAD).date(),
    )
    has_series = series_of(member, state, first).exists()
    if has_series:
        _store_days(job_context, state, first, last)
    with job_context.writing():
        days = CalendarDay.objects.filter(member=member)
        (days.filter(date__lt=first) if has_series else days).delete()
        unchanged = Calendar.objects.filter(member=member, version=state.version)
        unchanged.update(tidy_at=now + MAINTAIN_EVERY if has_series else None)
        return job_context.finish({"days": days.count()})


def clear_leftovers(member: Member, writing: Writing) -> None:
    """Delete the rows that an import replaced, and undo any import that never took effect."""
    imports, rows = calendar_state(member).imports, CalendarEvent.all_rows
    dead = rows.filter(Q(added_in__gt=imports) | Q(removed_in__lte=imports), member=member)
    marked = rows.filter(member=member, removed_in__gt=imports)
    by_key = partial(change_by_key, size=ROWS_AT_ONCE, writing=writing)
    by_key(dead, delete_rows)
    by_key(marked, lambda some: some.update(removed_in=None))


def _store_days(job_context: JobContext, state: CalendarState, first: date, last: date) -> None:
    member = job_context.member
    stored = set(CalendarDay.objects.filter(member=member).values_list("date", flat=True))
    missing = [day for day in days_from(first, last) if day not in stored]
    if not missing:
        return
    try:
        days = expand_days(member, state, missing[0], missing[-1], job_context.check)
    except TooLarge:
        # Too many to store. Each day is still worked out when it is asked for.
        return
    rows = [
        CalendarDay(member=member, date=day, repeats=days[day])
        for day in missing
        if len(days[day]) <= MAX_EVENTS_A_DAY
    ]

    def store(batch: list[CalendarDay]) -> None:
        # If a series has changed meanwhile, these days are stale and another job is queued.
        if calendar_state(member) == state:
            CalendarDay.objects.bulk_create(batch)

    write_in_batches(rows, store, size=DAYS_AT_ONCE, writing=job_context.writing)
