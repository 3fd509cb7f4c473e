"""The companion's tool for listing, adding and deleting calendar events."""

from typing import Annotated, Literal
from uuid import UUID
from zoneinfo import ZoneInfo

from pydantic import Field

from holistic.errors import Invalid, NotFound
from holistic.llm.tools import ToolContext, ToolResult, tool
from holistic.timezones import zone_name
from routines.calendars.editing import add_event, delete_events
from routines.calendars.queries import first_occurrence
from routines.calendars.schemas import list_events, read_moment, serialize_event
from routines.models import CalendarEvent

MAX_LISTED = 50


@tool(reads=lambda arguments: arguments.action == "list")
def calendar_action(
    context: ToolContext,
    action: Literal["create", "delete", "list"],
    summary: Annotated[
        str | None, Field(description="The event's title, for create.", max_length=200)
    ] = None,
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
        list[str] | None, Field(description="For delete: ids from list.", max_length=MAX_LISTED)
    ] = None,
) -> ToolResult:
    """Create, delete or list the user's calendar events. Their plans go around these events.
    Deleting a repeating event deletes every date of it."""
    try:
        tz = ZoneInfo(zone_name(timezone)) if timezone else context.member.zone
    except ValueError as error:
        raise Invalid({"timezone": str(error)}) from None
    if action == "create":
        return _create(context, summary, start, end, tz)
    if action == "delete":
        return _delete(context, event_ids)
    events = list_events(context.member, start=start, end=end, now=context.now, tz=tz)
    shown = f" The first {MAX_LISTED} are shown." if len(events) > MAX_LISTED else ""
    message = f"Events in that time: {len(events)}.{shown}"
    return ToolResult(message=message, data={"events": events[:MAX_LISTED]})


def _create(
    context: ToolContext, summary: str | None, start: str | None, end: str | None, tz: ZoneInfo
) -> ToolResult:
    if not summary or not start:
        raise Invalid({"start" if summary else "summary": "This is needed to create an event."})
    event = add_event(
        member=context.member,
        summary=summary,
        start=read_moment(start, "start"),
        end=read_moment(end, "end") if end else None,
        tz=tz,
        source=CalendarEvent.Source.CHAT,
    )
    document = serialize_event(first_occurrence(event, tz), tz)
    return ToolResult(message=f"“{event}” is on the calendar.", data=document)


def _delete(context: ToolContext, event_ids: list[str] | None) -> ToolResult:
    if not event_ids:
        raise Invalid({"event_ids": "Give the ids of the events to delete. List shows them."})
    try:
        ids = [UUID(each) for each in event_ids]
    except ValueError:
        raise NotFound("These are not ids from list. Nothing was deleted.") from None
    deleted = delete_events(member=context.member, ids=ids)
    names = ", ".join(f"“{event}”" for event in deleted)
    return ToolResult(message=f"Deleted {names}.", data={"deleted": [str(e.id) for e in deleted]})
