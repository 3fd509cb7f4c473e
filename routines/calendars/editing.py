"""Adding, changing and deleting a member's events by hand."""

from collections.abc import Collection
from datetime import date, datetime
from typing import Any, TypedDict, Unpack
from uuid import UUID, uuid4
from zoneinfo import ZoneInfo

from django.db import transaction

from holistic.accounts.members import lock_member
from holistic.accounts.models import Member
from holistic.accounts.validation import validate
from holistic.errors import Conflict, NotFound
from routines.calendars.entries import EnteredEvent, clock_for, entry_of, stored_fields
from routines.calendars.maintenance import series_changed
from routines.calendars.queries import first_occurrence
from routines.calendars.series_by_day import calendar_state
from routines.models.calendars import CalendarEvent
from routines.profiles.refit import request_refit


class EventChanges(TypedDict, total=False):
    """None for `kind` or `is_busy` takes back a correction, and for `rrule` stops the repeats."""

    summary: str
    start: date
    end: date | None
    rrule: str | None
    kind: str | None
    is_busy: bool | None


@transaction.atomic
def add_event(
    *,
    member: Member,
    summary: str,
    start: date,
    end: date | None = None,
    rrule: str | None = None,
    kind: str | None = None,
    is_busy: bool | None = None,
    tz: ZoneInfo | None = None,
    source: str = CalendarEvent.Source.MANUAL,
) -> CalendarEvent:
    """Dates alone make an all-day event, through `end`. Adding an event again adds nothing."""
    zone = tz or clock_for(member, start, repeats=bool(rrule))
    fields = stored_fields(EnteredEvent(summary, start, end, rrule or "", zone))
    lock_member(member)
    same = {name: fields[name] for name in ("starts_at", "ends_at", "is_all_day")}
    event = CalendarEvent(member=member, uid=uuid4().hex, source=source, **fields)
    for stored in CalendarEvent.objects.filter(member=member, **same):
        is_same = stored.summary.casefold() == event.summary.casefold()
        if is_same and stored.is_entered and stored.rrule == event.rrule:
            busy = stored.chosen_busy if is_busy is None else is_busy
            return change_event(
                member=member, event_id=stored.id, kind=kind or stored.chosen_kind, is_busy=busy
            )
    event.chosen_kind, event.chosen_busy = kind or "", is_busy
    event.added_in = calendar_state(member).imports
    validate(event)
    event.save()
    _changed(member, "an event was added", in_series=bool(event.recurrence))
    return event


@transaction.atomic
def change_event(
    *, member: Member, event_id: UUID, tz: ZoneInfo | None = None, **changes: Unpack[EventChanges]
) -> CalendarEvent:
    """A series changes as a whole. Imports leave a corrected `kind` or `is_busy` as it is."""
    lock_member(member)
    event = find_event(member, event_id)
    was_series = bool(event.recurrence)
    corrections = {
        "chosen_kind": changes.get("kind", event.chosen_kind) or "",
        "chosen_busy": changes.get("is_busy", event.chosen_busy),
    }
    fields = corrections | _rewritten(event, changes, tz)
    if all(getattr(event, name) == value for name, value in fields.items()):
        return event
    for name, value in fields.items():
        setattr(event, name, value)
    validate(event)
    event.save(update_fields=[*fields, "shape"])
    # With any newer copy that a running import has written.
    CalendarEvent.all_rows.filter(member=member, id=event_id).update(**corrections)
    _changed(member, "an event was changed", in_series=was_series or bool(event.recurrence))
    return event


@transaction.atomic
def delete_events(*, member: Member, ids: Collection[UUID]) -> list[CalendarEvent]:
    """Delete all of these, or none if one is not the member's. A series is deleted whole."""
    lock_member(member)
    events = CalendarEvent.objects.filter(member=member, id__in=ids)
    found = sorted(events, key=lambda event: event.starts_at)
    if missing := set(ids) - {event.id for event in found}:
        raise NotFound(f"There is no event with the id {min(missing)}. Nothing was deleted.")
    if subscribed := [event for event in found if event.subscription_id]:
        raise Conflict(
            f"“{subscribed[0]}” would come back with the next refresh of its calendar. Delete it "
            "there, or mark it here as not busy. Nothing was deleted."
        )
    # With any newer copy that a running import has written.
    CalendarEvent.all_rows.filter(member=member, id__in=ids).delete()
    if found:
        _changed(member, "an event was deleted", in_series=any(e.recurrence for e in found))
    return found


def find_event(member: Member, event_id: UUID) -> CalendarEvent:
    if event := CalendarEvent.objects.filter(member=member, id=event_id).first():
        return event
    raise NotFound(f"There is no event with the id {event_id}.")


def _rewritten(event: CalendarEvent, changes: EventChanges, tz: ZoneInfo | None) -> dict[str, Any]:
    """The stored fields for a new title, time or rule. Empty if those stay as they are."""
    old, shown = entry_of(event), first_occurrence(event, event.member.zone)
    start, end = changes.get("start", old.start), changes.get("end", old.end)
    # A client may send back what it was shown, in which a whole day runs between two instants.
    if (start, end) == (shown.start, shown.end):
        start, end = old.start, old.end
    if "end" not in changes and start != old.start:
        is_alike = isinstance(start, datetime) == isinstance(old.start, datetime)
        end = old.end_from(start) if is_alike else None
    rrule = changes.get("rrule", old.rrule) or ""
    new = EnteredEvent(changes.get("summary", old.summary), start, end, rrule, tz or old.zone)
    if new == old:
        return {}
    if not (tz or rrule):
        new = new._replace(zone=clock_for(event.member, start, repeats=False))
    if not event.can_be_rewritten:
        raise Conflict(
            "This event's title and times come from another calendar, so change them there. "
            "Here you can change its kind, and whether it is busy."
        )
    fields = stored_fields(new)
    if event.is_all_day == fields["is_all_day"] and not event.is_entered:
        del fields["is_busy"]
    return fields


def _changed(member: Member, reason: str, *, in_series: bool) -> None:
    if in_series:
        series_changed(member)
    request_refit(member, reason)
