from uuid import UUID

from django.utils import timezone
from drf_spectacular.utils import OpenApiParameter, extend_schema
from pydantic import BaseModel, Field
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from holistic.api.base import ApiView
from holistic.api.job_responses import JobResponse
from holistic.api.openapi import job_route, job_with, upload_body
from routines.calendars.editing import add_event, delete_events
from routines.calendars.ics_scanner import MAX_BYTES
from routines.calendars.jobs import CalendarUpload, import_calendar
from routines.calendars.queries import first_occurrence
from routines.calendars.schemas import EventDocument, list_events, read_moment, serialize_event
from routines.common.field_types import Title
from routines.common.uploads import queue_upload


class NewEvent(BaseModel):
    summary: Title
    start: str = Field(description="Like 2027-01-11T09:30, or a date alone for a whole day.")
    end: str | None = Field(None, description="Default: an hour later, or the same day.")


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
        """Add busy time."""
        new, tz = self.parse(NewEvent), self.member.zone
        start = read_moment(new.start, "start")
        end = read_moment(new.end, "end") if new.end else None
        event = add_event(member=self.member, summary=new.summary, start=start, end=end)
        return Response(serialize_event(first_occurrence(event, tz), tz), status=201)


class EventView(ApiView):
    @extend_schema(tags=["calendar"])
    def delete(self, request: Request, user_id: str, pk: UUID) -> Response:
        """Delete an event, or a whole series."""
        delete_events(member=self.member, ids=[pk])
        return Response(status=204)


class CalendarImported(BaseModel):
    events: int
    added: int
    updated: int
    removed: int


class CalendarImportView(ApiView):
    parser_classes = [MultiPartParser]
    max_file_bytes = MAX_BYTES

    @job_route(
        upload_body(**CalendarUpload.form_fields()),
        job_with("CalendarImportJob", CalendarImported),
        tags=["calendar"],
    )
    def post(self, request: Request, user_id: str) -> Response:
        """Import an iCalendar file. Its events become busy time."""
        file, fields = self.upload(), self.parse(CalendarUpload)
        job = queue_upload(import_calendar, fields, file, actor=self.actor, member=self.member)
        return JobResponse(job)
