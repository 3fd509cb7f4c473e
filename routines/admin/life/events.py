from datetime import date, datetime
from typing import Any
from uuid import UUID

from django import forms
from django.db.models import Q
from django.http import HttpRequest

from holistic.accounts.models import Member
from holistic.errors import Invalid
from holistic.staff.paging import paged
from holistic.staff.panels import MEMBER
from routines.admin.life.editing_in_place import (
    SHOWN,
    PanelForm,
    clock_field,
    date_field,
    posts_to,
    words_field,
)
from routines.admin.subscriptions import freshness
from routines.calendars.editing import add_event, change_event, delete_events, find_event
from routines.calendars.entries import EnteredEvent, entry_of
from routines.calendars.queries import first_occurrence
from routines.commitments.read_words import read_rule
from routines.commitments.wording import date_in_words, rule_in_words
from routines.common.choices import EventKind, choices
from routines.models import CalendarEvent
from routines.timing.local_time import DAY

BUSY = {"": None, "busy": True, "free": False}
WHEN = {"start", "start_time", "end", "end_time"}


class CorrectionForm(PanelForm):
    """All that can be changed of an event that another calendar keeps."""

    kind = forms.ChoiceField(
        choices=[("", "Guess from the title"), *choices(EventKind)], required=False
    )
    is_busy = forms.ChoiceField(
        label="Busy",
        choices=[("", "Work it out"), ("busy", "Busy"), ("free", "Free")],
        required=False,
    )

    def as_arguments(self, values: dict[str, Any]) -> dict[str, Any]:
        """For `add_event` and `change_event`, from all of the form's values or some of them."""
        given = {name: values[name] for name in values.keys() & {"summary", "kind"}}
        if "is_busy" in values:
            given["is_busy"] = BUSY[values["is_busy"]]
        if "rrule" in values:
            given["rrule"] = _rule(values["rrule"])
        if values.keys() & WHEN:
            given["start"], given["end"] = _span(self.cleaned_data)
        return given


class EventForm(CorrectionForm):
    summary = forms.CharField(label="Title", max_length=200)
    start = date_field("Date", required=True)
    start_time = clock_field("From", "All day")
    end_time = clock_field("To")
    end = date_field("Last date, if it lasts days")
    rrule = words_field("Repeats", "Never", "event-repeats")

    field_order = ["summary", "start", "start_time", "end_time", "rrule", "end"]


def _rule(words: str) -> str:
    try:
        return "" if words.casefold() in ("", "never", "no") else read_rule(words)
    except ValueError:
        hint = "Write it like weekdays, Mon, Wed, or every 2 weeks until 31 Mar 2027."
        raise Invalid({"rrule": f"“{words[:40]}” is not understood. {hint}"}) from None


def _span(values: dict[str, Any]) -> tuple[date, date | None]:
    """An end that is not after the start, as on a night shift, is on the next day."""
    first, last, start, end = (values[name] for name in ("start", "end", "start_time", "end_time"))
    if start is None and end is None:
        return first, last
    if start is None or (end is None and last):
        raise Invalid(
            {"start_time" if start is None else "end_time": "Give both times, or neither."}
        )
    if end is None:
        return datetime.combine(first, start), None
    last = last or (first if end > start else first + DAY)
    return datetime.combine(first, start), datetime.combine(last, end)


def _initial(entry: EnteredEvent) -> dict[str, Any]:
    start, end = entry.start, entry.end or entry.start
    times: dict[str, Any]
    if isinstance(start, datetime) and isinstance(end, datetime):
        last = end.date() if end - start >= DAY else None
        times = {"start": start.date(), "start_time": start.time(), "end_time": end.time()}
    else:
        last, times = end if end > start else None, {"start": start}
    repeats = entry.rrule and rule_in_words(entry.rrule, times["start"])
    return {"summary": entry.summary, "end": last, "rrule": repeats, **times}


def _form(event: CalendarEvent, entry: EnteredEvent, data: Any = None) -> CorrectionForm:
    busy = next(word for word, value in BUSY.items() if value == event.chosen_busy)
    initial = _initial(entry) | {"kind": event.chosen_kind, "is_busy": busy}
    return (EventForm if event.can_be_rewritten else CorrectionForm)(data, initial)


def _in_words(event: CalendarEvent, entry: EnteredEvent, now: datetime) -> str:
    shown = _initial(entry)
    first, last = shown["start"], shown["end"]
    days = shown["rrule"] or f"{first:%a} {date_in_words(first)}"
    if "start_time" not in shown:
        words = f"{days}, all day" + (f", to {last:%a} {date_in_words(last)}" if last else "")
    else:
        until = f"{last:%a} {date_in_words(last)}, " if last else ""
        words = f"{days}, {shown['start_time']:%H:%M} to {until}{shown['end_time']:%H:%M}"
        words += "" if entry.zone == event.member.zone else f" in {entry.zone.key}"
    if event.recurrence and not entry.rrule:
        return f"{words}, and on other dates"
    return words + (
        f", from {date_in_words(first)}" if entry.rrule and event.starts_at > now else ""
    )


@MEMBER.add("routines/life/events.html", permission="routines.view_calendarevent", order=15)
def events(request: HttpRequest, member: Member, now: datetime) -> dict[str, Any]:
    """Those that are not over. A series is one line."""
    goes_on = ~Q(recurrence="") & (Q(repeats_until=None) | Q(repeats_until__gt=now))
    rows = member.calendar_events.filter(goes_on | Q(ends_at__gt=now - DAY / 2))
    page = paged(request, rows.order_by("starts_at", "pk"), name="events", size=SHOWN)
    zone_at, shown = member.zones(), []
    for event in page.rows:
        entry = entry_of(event, zone_at)
        read_as = first_occurrence(event, entry.zone)
        shown.append((event, _in_words(event, entry, now), read_as, _form(event, entry)))
    calendars = [(each, freshness(each)) for each in member.subscriptions.all()]
    return {"page": page, "shown": shown, "new": EventForm(), "calendars": calendars}


@posts_to("events/", "event_new", "add_calendarevent")
def add(request: HttpRequest, member: Member) -> str:
    form = EventForm(request.POST)
    event = add_event(member=member, **form.as_arguments(form.merged()))
    return f"Added “{event}”."


@posts_to("events/<uuid:pk>/", "event_save", "change_calendarevent")
def save(request: HttpRequest, member: Member, pk: UUID) -> str:
    event = find_event(member, pk)
    form = _form(event, entry_of(event), request.POST)
    changes = form.as_arguments(form.changes())
    return f"Saved “{change_event(member=member, event_id=pk, **changes)}”."


@posts_to("events/<uuid:pk>/remove/", "event_remove", "delete_calendarevent")
def remove(request: HttpRequest, member: Member, pk: UUID) -> str:
    return f"Deleted “{delete_events(member=member, ids=[pk])[0]}”."
