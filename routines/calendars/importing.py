"""Storing a calendar file: in many short transactions, of which the last makes it take effect."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from django.utils import timezone

from holistic.accounts.models import Member
from holistic.database.batches import Writing, write_in_batches
from routines.calendars.maintenance import ROWS_AT_ONCE, clear_leftovers, series_changed
from routines.calendars.series_by_day import calendar_state
from routines.models.calendars import Calendar, CalendarEvent
from routines.profiles.refit import request_refit

if TYPE_CHECKING:
    from routines.calendars.ics_file import ParsedCalendar

EVENTS_AT_ONCE = 25
_CORRECTIONS = ("chosen_kind", "chosen_busy")


@dataclass(frozen=True)
class EventCounts:
    added: int
    updated: int
    removed: int


def store_calendar(
    *,
    member: Member,
    calendar: "ParsedCalendar",
    writing: Writing,
    replace: bool = False,
    finish: Callable[[EventCounts], None] = lambda changes: None,
) -> EventCounts:
    """Add or update events by UID. With `replace`, imported events that it lacks are removed.

    Call it in the member's lane, with a `writing` that holds the member. `finish` is called in
    the transaction that makes it take effect.
    """
    clear_leftovers(member, writing)
    number = calendar_state(member).imports + 1
    added, updated, removed = _compare(member, calendar, replace, number)
    changes = EventCounts(len(added), len(updated), len(removed))
    if has_changes := bool(added or updated or removed):
        _write_ahead(member, number, [*added, *updated], removed, writing)
    with writing():
        if has_changes:
            Calendar.objects.filter(member=member).update(imports=number)
            series_changed(member)
            request_refit(member, "the calendar changed")
        finish(changes)
    return changes


def _compare(
    member: Member, calendar: "ParsedCalendar", replace: bool, number: int
) -> tuple[list[CalendarEvent], list[CalendarEvent], list[str]]:
    """The rows to add, the rows that replace others, and the UIDs to remove."""
    incoming = {event.uid: vars(event) for event in calendar.events}
    common = {"member": member, "source": CalendarEvent.Source.IMPORT, "added_in": number}
    updated, removed = [], []
    for old in CalendarEvent.objects.filter(member=member).iterator(500):
        if fields := incoming.pop(old.uid, None):
            if any(getattr(old, name) != value for name, value in fields.items()):
                updated.append(CalendarEvent(id=old.id, **fields, **common))
        elif old.uid in calendar.cancelled or (replace and old.source == common["source"]):
            removed.append(old.uid)
    added = [CalendarEvent(**fields, **common) for fields in incoming.values()]
    for event in [*added, *updated]:
        event.set_shape()
    return added, updated, removed


def _write_ahead(
    member: Member, number: int, events: list[CalendarEvent], removed: list[str], writing: Writing
) -> None:
    """Write the hidden rows and marks. Matching by UID allows for edits since the comparison."""
    with writing():
        # If this import stops midway, the maintenance job will clear what it has written.
        Calendar.objects.update_or_create(member=member, defaults={"tidy_at": timezone.now()})
    earlier = CalendarEvent.all_rows.filter(member=member, added_in__lt=number)

    def mark(uids: list[str]) -> None:
        earlier.filter(uid__in=uids).update(removed_in=number)

    def add(batch: list[CalendarEvent]) -> None:
        replaced = earlier.filter(id__in=[event.id for event in batch])
        corrections = {row[0]: row[1:] for row in replaced.values_list("id", *_CORRECTIONS)}
        for event in batch:
            event.chosen_kind, event.chosen_busy = corrections.get(event.id, ("", None))
        mark([event.uid for event in batch])
        CalendarEvent.all_rows.bulk_create(batch)

    write_in_batches(removed, mark, size=ROWS_AT_ONCE, writing=writing)
    write_in_batches(events, add, size=EVENTS_AT_ONCE, writing=writing)
