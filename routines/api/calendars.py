from typing import Annotated, Any
from uuid import UUID

from django.utils import timezone
from drf_spectacular.utils import OpenApiParameter, extend_schema
from pydantic import BaseModel, BeforeValidator, Field
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from holistic.api.base import ApiView
from holistic.api.job_responses import JobResponse
from holistic.api.openapi import job_route, job_with, upload_body
from holistic.api.schemas import Schema, for_patch
from holistic.text.lenient import lowered
from routines.calendars.editing import add_event, change_event, delete_events, find_event
from routines.calendars.ics_scanner import MAX_BYTES
from routines.calendars.jobs import CalendarUpload, import_calendar
from routines.calendars.schemas import EventDocument, list_events, read_moment, serialize_event
from routines.common.choices import EventKind
from routines.common.field_types import Title
from routines.common.uploads import queue_upload


class NewEvent(Schema):
    summary: Title
    start: str = Field(description="Like 2027-01-11T09:30, or a date alone for a whole day.")
    end: str | None = Field(None, description="Default: an hour later, or the same day.")
    rrule: Annotated[str, Field(max_length=500)] | None = Field(
        None, description="An RFC 5545 rule, like FREQ=WEEKLY;BYDAY=MO,WE."
    )
    is_busy: bool | None = Field(
        None, description="Default: true, but false for whole days unless the summary says away."
    )
    kind: Annotated[EventKind, BeforeValidator(lowered)] | None = Field(
        None, description="Default: guessed from the summary."
    )


class EventChange(for_patch(NewEvent)):  # type: ignore[misc]
    """A null `kind` or `is_busy` takes back a correction. A null `rrule` stops the repeats."""


def _sent(body: Schema) -> dict[str, Any]:
    fields = body.sent()
    if "start" in fields:
        fields["start"] = read_moment(fields["start"], "start")
    if "end" in fields:
        fields["end"] = read_moment(fields["end"], "end") if fields["end"] else None
    return fields


class EventList(BaseModel):
    results: list[EventDocument]
    next: None = Field(description="A span's events come in one page.")


@extend_schema(tags=["calendar"])
class EventListView(ApiView):
    @extend_schema(
        responses=EventList,
        parameters=[
            OpenApiParameter("start", description="A date or a time. Default: today."),
            OpenApiParameter("end", description="Within a year. Default: a week after the start."),
        ],
    )
    def get(self, request: Request, user_id: str) -> Response:
        """The events in a span of time, with each date of a series listed."""
        start, end = request.query_params.get("start"), request.query_params.get("end")
        member = self.member
        events = list_events(member, start=start, end=end, now=timezone.now(), tz=member.zone)
        return Response({"results": events, "next": None})

    @extend_schema(request=NewEvent, responses={201: EventDocument})
    def post(self, request: Request, user_id: str) -> Response:
        """Add an event, or a repeating series."""
        event = add_event(member=self.member, **_sent(self.parse(NewEvent)))
        return Response(serialize_event(event), status=201)


@extend_schema(tags=["calendar"])
class EventView(ApiView):
    @extend_schema(responses=EventDocument, operation_id="user_calendar_event_retrieve")
    def get(self, request: Request, user_id: str, pk: UUID) -> Response:
        """An event, or the first date of a series."""
        return Response(serialize_event(find_event(self.member, pk)))

    @extend_schema(request=EventChange, responses=EventDocument)
    def patch(self, request: Request, user_id: str, pk: UUID) -> Response:
        """Change an event, or a whole series. A new start alone keeps its length."""
        event = change_event(member=self.member, event_id=pk, **_sent(self.parse(EventChange)))
        return Response(serialize_event(event))

    def delete(self, request: Request, user_id: str, pk: UUID) -> Response:
        """Delete an event, or a whole series."""
        delete_events(member=self.member, ids=[pk])
        return Response(status=204)


class CalendarImported(BaseModel):
    events: int
    added: int
    updated: int
    removed: int
    calendars: list[str] = Field(description="The names under which they are stored.")
    left_out: list[str] = Field(description="What could not be read, and why.")


class CalendarImportView(ApiView):
    parser_classes = [MultiPartParser]
    max_file_bytes = MAX_BYTES

    @job_route(
        upload_body(**CalendarUpload.form_fields()),
        job_with("CalendarImportJob", CalendarImported, kind=import_calendar),
        tags=["calendar"],
    )
    def post(self, request: Request, user_id: str) -> Response:
        """Import an iCalendar file, or a zip of them. Its events become busy time."""
        file, fields = self.upload(), self.parse(CalendarUpload)
        job = queue_upload(import_calendar, fields, file, actor=self.actor, member=self.member)
        return JobResponse(job)
