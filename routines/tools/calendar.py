"""The companion's tool for listing, adding, changing and deleting calendar events."""

from typing import Annotated, Any, Literal
from uuid import UUID
from zoneinfo import ZoneInfo

from pydantic import Field

from holistic.errors import Invalid, NotFound
from holistic.llm.tools import ToolContext, ToolResult, tool
from holistic.timezones import zone_name
from routines.calendars.editing import add_event, change_event, delete_events
from routines.calendars.schemas import list_events, read_moment, serialize_event
from routines.common.choices import EventKind
from routines.models import CalendarEvent

MAX_LISTED = 50


@tool(
    reads=lambda arguments: arguments.action == "list",
    erases=lambda arguments: "delete" if arguments.action == "delete" else None,
)
def calendar_action(
    context: ToolContext,
    action: Literal["create", "update", "delete", "list"],
    summary: Annotated[str | None, Field(description="The event's title.", max_length=200)] = None,
    start: Annotated[
        str | None,
        Field(description="Like 2027-01-11T09:30, or a date alone for a whole day."),
    ] = None,
    end: Annotated[
        str | None, Field(description="Like start. Default: an hour later; for list, a week later.")
    ] = None,
    timezone: Annotated[
        str | None, Field(description="An IANA name. Default: the user's own.")
    ] = None,
    event_ids: Annotated[
        list[str] | None,
        Field(description="From list: one to update, or any to delete.", max_length=MAX_LISTED),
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
    if action in ("create", "update"):
        given = {
            "summary": summary,
            "start": start and read_moment(start, "start"),
            "end": end and read_moment(end, "end"),
            "rrule": rrule,
            "kind": kind,
            "is_busy": is_busy,
        }
        fields = {name: value for name, value in given.items() if value not in (None, "")}
        if action == "create":
            return _create(context, fields, tz)
        return _update(context, event_ids, fields, tz)
    if action == "delete":
        return _delete(context, event_ids)
    tz = tz or context.member.zone_at(context.now)
    events = list_events(context.member, start=start, end=end, now=context.now, tz=tz)
    shown = f" The first {MAX_LISTED} are shown." if len(events) > MAX_LISTED else ""
    message = f"Events in that time: {len(events)}.{shown}"
    return ToolResult(message=message, data={"events": events[:MAX_LISTED]})


def _create(context: ToolContext, fields: dict[str, Any], tz: ZoneInfo | None) -> ToolResult:
    for name in ("summary", "start"):
        if name not in fields:
            raise Invalid({name: "This is needed to create an event."})
    event = add_event(member=context.member, tz=tz, source=CalendarEvent.Source.CHAT, **fields)
    return ToolResult(message=f"“{event}” is on the calendar.", data=serialize_event(event, tz))


def _update(
    context: ToolContext, event_ids: list[str] | None, fields: dict[str, Any], tz: ZoneInfo | None
) -> ToolResult:
    if len(event_ids or ()) != 1:
        raise Invalid({"event_ids": "Give the id of one event to update. List shows them."})
    if not fields:
        raise Invalid({"action": "Give the fields that should change."})
    event = change_event(member=context.member, event_id=_ids(event_ids or [])[0], tz=tz, **fields)
    document = serialize_event(event, tz)
    return ToolResult(message=f"“{event}” is updated.", data=document)


def _delete(context: ToolContext, event_ids: list[str] | None) -> ToolResult:
    if not event_ids:
        raise Invalid({"event_ids": "Give the ids of the events to delete. List shows them."})
    deleted = delete_events(member=context.member, ids=_ids(event_ids))
    names = ", ".join(f"“{event}”" for event in deleted)
    return ToolResult(message=f"Deleted {names}.", data={"deleted": [str(e.id) for e in deleted]})


def _ids(texts: list[str]) -> list[UUID]:
    try:
        return [UUID(each) for each in texts]
    except ValueError:
        raise NotFound("These are not ids from list. Nothing was changed.") from None
