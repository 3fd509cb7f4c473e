"""Storing calendars: in many short transactions, of which the last makes it all take effect."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils import timezone

from holistic.accounts.models import Member
from holistic.database.batches import Writing, write_in_batches
from routines.calendars.maintenance import ROWS_AT_ONCE, clear_leftovers, series_changed
from routines.calendars.series_by_day import calendar_state
from routines.models.calendars import Calendar, CalendarEvent
from routines.models.subscriptions import Subscription
from routines.profiles.refit import request_refit

if TYPE_CHECKING:
    from routines.calendars.ics_file import ParsedCalendar

EVENTS_AT_ONCE = 25
_CORRECTIONS = ("chosen_kind", "chosen_busy")

Owner = Subscription | str
"""A subscription, or the name of an uploaded calendar."""


@dataclass(frozen=True)
class EventCounts:
    added: int = 0
    updated: int = 0
    removed: int = 0


@dataclass
class _Difference:
    added: list[CalendarEvent] = field(default_factory=list)
    updated: list[CalendarEvent] = field(default_factory=list)
    removed: list[UUID] = field(default_factory=list)


def store_calendars(
    *,
    member: Member,
    calendars: Iterable[tuple[Owner, "ParsedCalendar"]],
    writing: Writing,
    replace: bool = False,
    finish: Callable[[EventCounts], None] = lambda changes: None,
) -> EventCounts:
    """Add or update each calendar's events by UID. With `replace`, those it lacks are removed.

    Call it in the job's `import_lock`, with a `writing` that holds the member. `finish` is called
    in the transaction that makes it take effect.
    """
    clear_leftovers(member, writing)
    number, found = calendar_state(member).imports + 1, _Difference()
    for owner, calendar in calendars:
        _compare(member, owner, calendar, replace, found)
    changes = EventCounts(len(found.added), len(found.updated), len(found.removed))
    if has_changes := changes != EventCounts():
        _write_ahead(member, number, found, writing)
    with writing():
        if has_changes:
            Calendar.objects.filter(member=member).update(imports=number)
            series_changed(member)
            request_refit(member, "the calendar changed")
        finish(changes)
    return changes


def _compare(
    member: Member, owner: Owner, calendar: "ParsedCalendar", replace: bool, found: _Difference
) -> None:
    mark, own = _ownership(owner)
    replace = replace and not (calendar.is_message and isinstance(owner, str))
    taken = {*found.removed, *(event.id for event in found.updated)}
    stored = CalendarEvent.objects.filter(own, member=member)
    if not replace:
        _join_series(calendar, stored)
    incoming = {event.uid: vars(event) | mark for event in calendar.events}
    series = {event.uid for event in calendar.events if event.recurrence}
    unmatched = set(calendar.cancelled)
    for old in stored.order_by("-calendar_name").iterator(500):
        if old.id in taken:
            continue
        # An occurrence that stands alone is stored under its series' UID and its date.
        whole = old.uid.rpartition("/")[0]
        fields, names = incoming.pop(old.uid, None), {old.uid, whole}
        unmatched -= names
        sequence = fields["sequence"] if fields else calendar.cancelled.get(old.uid, old.sequence)
        if calendar.is_message and sequence < old.sequence:
            calendar.came_late(old.summary)
        elif fields:
            if any(getattr(old, name) != value for name, value in fields.items()):
                found.updated.append(CalendarEvent(id=old.id, member=member, **fields))
        elif names & calendar.cancelled.keys() or whole in series:
            found.removed.append(old.id)
        elif replace and old.calendar_name == mark.get("calendar_name", ""):
            # The last good copy of an event that could not be read stays.
            found.removed += [] if names & calendar.unread else [old.id]
    if calendar.is_message and unmatched:
        calendar.passed_over["Cancellations of events that are not stored"] = len(unmatched)
    found.added += [CalendarEvent(member=member, **fields) for fields in incoming.values()]


def _join_series(calendar: "ParsedCalendar", stored: QuerySet[CalendarEvent]) -> None:
    repeating = stored.exclude(recurrence="").values_list("uid", "recurrence")
    if calendar.is_message:
        calendar.keep_newer_changes(repeating.iterator())
    if calendar.alone:
        calendar.join(repeating.iterator())


def _ownership(owner: Owner) -> tuple[dict[str, Any], Q]:
    """The fields that mark an event as the owner's, and the stored events that it may change."""
    if isinstance(owner, Subscription):
        mark = {"source": CalendarEvent.Source.SUBSCRIPTION, "subscription_id": owner.pk}
        return mark, Q(subscription=owner)
    uploaded = CalendarEvent.Source.IMPORT
    # Events that were uploaded before calendars had names join the first that has them.
    own = Q(source=uploaded, calendar_name__in=[owner, ""])
    return {"source": uploaded, "calendar_name": owner}, own


def _write_ahead(member: Member, number: int, found: _Difference, writing: Writing) -> None:
    """Write the hidden rows and marks. Corrections are read under the lock, so none is missed."""
    with writing():
        # If this import stops midway, the maintenance job will clear what it has written.
        Calendar.objects.update_or_create(member=member, defaults={"tidy_at": timezone.now()})
    earlier = CalendarEvent.all_rows.filter(member=member, added_in__lt=number)

    def mark(ids: list[UUID]) -> None:
        earlier.filter(id__in=ids).update(removed_in=number)

    def add(batch: list[CalendarEvent]) -> None:
        ids = [event.id for event in batch]
        rows = earlier.filter(id__in=ids).values_list("id", *_CORRECTIONS)
        corrections = {row[0]: row[1:] for row in rows}
        for event in batch:
            event.chosen_kind, event.chosen_busy = corrections.get(event.id, ("", None))
            event.added_in = number
            event.set_shape()
        mark(list(corrections))
        CalendarEvent.all_rows.bulk_create(batch)

    write_in_batches(found.removed, mark, size=ROWS_AT_ONCE, writing=writing)
    write_in_batches([*found.added, *found.updated], add, size=EVENTS_AT_ONCE, writing=writing)
