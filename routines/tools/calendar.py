"""The companion's tool for listing, adding, changing and deleting calendar events."""

from datetime import datetime
from typing import Annotated, Any, Literal
from uuid import UUID
from zoneinfo import ZoneInfo

from pydantic import Field

from holistic.errors import Invalid, NotFound
from holistic.llm.actions import Action, Example
from holistic.llm.tools import ToolContext, ToolResult, tool
from holistic.timezones import zone_name
from routines.calendars.editing import add_event, change_event, delete_events
from routines.calendars.schemas import list_events, serialize_event
from routines.common.choices import EventKind
from routines.models import CalendarEvent
from routines.tools.find_event import event_named, ids_in, moment_named, moved_start
from routines.tools.stated_times import event_times, without_when

MAX_LISTED = 50


@tool(
    reads=lambda arguments: arguments.action == "list",
    place="calendar",
    actions=[
        Action(
            "add_event",
            "Put an appointment or event in their calendar",
            "add",
            {"action": "create"},
            ["summary", "start", "end?", "timezone?", "rrule?"],
            [
                Example(
                    "Book a concert with Jo on Sunday at 8 pm",
                    summary="Concert with Jo",
                    start="Sunday 20:00",
                )
            ],
        ),
        Action(
            "move_event",
            "Move a calendar event",
            "change",
            {"action": "update"},
            ["summary", "start", "end?"],
            [
                Example(
                    "The concert is now on Sunday at 8 pm", summary="Concert", start="Sunday 20:00"
                )
            ],
        ),
        Action(
            "delete_event", "Cancel an event", "delete", {"action": "delete"}, ["summary", "start?"]
        ),
        Action(
            "read_calendar",
            "Show their calendar",
            "read",
            {"action": "list"},
            ["start?", "end?"],
            [Example("What is on this Sunday?", start="Sunday")],
        ),
        Action("calendar_action", "Anything else to do with the calendar", "other"),
    ],
    narrows=event_times,
)
def calendar_action(
    context: ToolContext,
    action: Literal["create", "update", "delete", "list"],
    summary: Annotated[
        str | None, Field(description="A short title, with no day or time.", max_length=200)
    ] = None,
    start: Annotated[
        str | None,
        Field(
            description="Like tomorrow 09:30, Friday 14:00 or 2027-01-11T09:30, or a date alone."
        ),
    ] = None,
    end: Annotated[
        str | None, Field(description="Like start. Default: an hour later; for list, a week later.")
    ] = None,
    timezone: Annotated[
        str | None, Field(description="An IANA name. Default: the user's own.")
    ] = None,
    event_ids: Annotated[
        list[str] | None,
        Field(description="From list, if summary does not find the event.", max_length=MAX_LISTED),
    ] = None,
    rrule: Annotated[
        str | None,
        Field(description="If it repeats. Like FREQ=WEEKLY;BYDAY=MO,WE.", max_length=500),
    ] = None,
    kind: Annotated[EventKind | None, Field(description="Default: guessed from the title.")] = None,
    is_busy: Annotated[
        bool | None, Field(description="Whether it blocks the time. Default: yes, unless all day.")
    ] = None,
) -> ToolResult:
    """Create, update, delete or list the user's calendar events. Their plans go around these
    events. Updating or deleting a repeating event affects every date of it."""
    try:
        tz = ZoneInfo(zone_name(timezone)) if timezone else None
    except ValueError as error:
        raise Invalid({"timezone": str(error)}) from None
    to_store, ids = action in ("create", "update"), ids_in(event_ids)
    if action == "update" and summary and not ids:
        ids, summary = [event_named(context, summary)], None
    if action == "update" and start and len(ids) == 1:
        start = moved_start(context, ids[0], start)
    first = moment_named(context, start, "start", to_store=to_store) if start else None
    last = moment_named(context, end, "end", to_store=to_store) if end else None
    if action == "delete" and summary and not ids:
        ids = [event_named(context, summary, first)]
    elif action in ("update", "delete") and event_ids and not ids:
        raise NotFound("These are not ids from list. Nothing was changed.")
    if to_store:
        given = {
            "summary": summary,
            "start": first,
            "end": last,
            "rrule": rrule,
            "kind": kind,
            "is_busy": is_busy,
        }
        fields = {name: value for name, value in given.items() if value not in (None, "")}
        if action == "create":
            return _create(context, fields, tz)
        return _update(context, ids, fields, tz)
    if action == "delete":
        return _delete(context, ids)
    tz = tz or context.member.zone_at(context.now)
    start, end = (each.isoformat() if each else None for each in (first, last))
    events = list_events(context.member, start=start, end=end, now=context.now, tz=tz)
    shown = f" The first {MAX_LISTED} are shown." if len(events) > MAX_LISTED else ""
    message = f"Events in that time: {len(events)}.{shown}"
    return ToolResult(message=message, data={"events": events[:MAX_LISTED]})


def _create(context: ToolContext, fields: dict[str, Any], tz: ZoneInfo | None) -> ToolResult:
    for name in ("summary", "start"):
        if name not in fields:
            raise Invalid({name: "This is needed to create an event."})
    if context.message_id:
        fields["summary"] = without_when(fields["summary"])
    event = add_event(member=context.member, tz=tz, source=CalendarEvent.Source.CHAT, **fields)
    return _done("is on the calendar", event, tz)


def _update(
    context: ToolContext, ids: list[UUID], fields: dict[str, Any], tz: ZoneInfo | None
) -> ToolResult:
    if len(ids) != 1:
        raise Invalid({"event_ids": "Give the id of one event to update. List shows them."})
    if not fields:
        raise Invalid({"action": "Give the fields that should change."})
    event = change_event(member=context.member, event_id=ids[0], tz=tz, **fields)
    return _done("is updated", event, tz)


def _delete(context: ToolContext, ids: list[UUID]) -> ToolResult:
    if not ids:
        raise Invalid({"event_ids": "Give the ids of the events to delete. List shows them."})
    going = CalendarEvent.objects.filter(member=context.member, id__in=ids)
    context.require_consent("delete", "calendar", *(event.summary for event in going))
    deleted = delete_events(member=context.member, ids=ids)
    names = ", ".join(f"“{event}”" for event in deleted)
    return ToolResult(message=f"Deleted {names}.", data={"deleted": [str(e.id) for e in deleted]})


def _done(outcome: str, event: CalendarEvent, tz: ZoneInfo | None) -> ToolResult:
    """It names the time that was stored, so that the member can see a wrong one."""
    document = serialize_event(event, tz)
    start = datetime.fromisoformat(str(document["start"]))
    when = f"{start:%A %Y-%m-%d}" + ("" if document["is_all_day"] else f" at {start:%H:%M}")
    return ToolResult(message=f"“{event}” {outcome}: {when}.", data=document)
