from datetime import date, datetime
from typing import Annotated, Any
from uuid import UUID

from django.shortcuts import get_object_or_404
from django_filters import rest_framework as filters
from drf_spectacular.utils import extend_schema
from pydantic import BaseModel, BeforeValidator, Field, WithJsonSchema
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from holistic.api.base import ApiView, ListView
from holistic.api.job_responses import JobResponse
from holistic.api.openapi import job_route, job_with, upload_body
from holistic.api.schemas import Schema, Source
from holistic.jobs.uploads import MAX_UPLOAD_BYTES
from holistic.tables import has_time_of_day
from routines.common.uploads import queue_upload
from routines.models import Sleep
from routines.models.sleep import known_as
from routines.sleep.editing import add_sleep, delete_sleep
from routines.sleep.jobs import SleepUpload, import_sleep


def _with_time_of_day(value: Any) -> Any:
    if not (isinstance(value, str) and has_time_of_day(value)):
        raise ValueError("Write it like 2027-01-11T23:00, with or without an offset")
    return value


class NewSleep(BaseModel):
    """A time with no offset is in the member's zone."""

    start: Annotated[datetime, BeforeValidator(_with_time_of_day)]
    end: Annotated[datetime, BeforeValidator(_with_time_of_day)]
    score: int | None = Field(None, ge=0, le=100, description="A wearable's readiness score.")


LocalTime = Annotated[str, WithJsonSchema({"type": "string", "format": "date-time"})]


class SleepSchema(Schema):
    id: Annotated[UUID, Source("public_id")]
    start: Annotated[LocalTime, Source(lambda sleep: _in_members_zone(sleep, sleep.starts_at))]
    end: Annotated[LocalTime, Source(lambda sleep: _in_members_zone(sleep, sleep.ends_at))]
    is_nap: bool
    day: date = Field(description="The local date on which it ends.")
    minutes_asleep: int | None
    score: int | None
    source: str


def _in_members_zone(sleep: Sleep, at: datetime) -> str:
    return at.astimezone(sleep.member.zone).isoformat()


class SleepFilter(filters.FilterSet):  # type: ignore[misc]
    day = filters.DateFromToRangeFilter()
    is_nap = filters.BooleanFilter()


@extend_schema(tags=["sleep"])
class SleepListView(ListView):
    queryset = Sleep.objects.none()
    filterset_class = SleepFilter
    ordering = ["starts_at"]

    @extend_schema(responses=SleepSchema)
    def get(self, request: Request, user_id: str) -> Response:
        """Nights and naps, oldest first."""
        return self.page(self.member.sleeps.all(), SleepSchema.dump_many)

    @extend_schema(request=NewSleep, responses={201: SleepSchema})
    def post(self, request: Request, user_id: str) -> Response:
        """Record a sleep. The answer is the night or nap that it became part of."""
        new = self.parse(NewSleep)
        sleep = add_sleep(member=self.member, start=new.start, end=new.end, score=new.score)
        return Response(SleepSchema.dump(sleep), status=201)


class SleepView(ApiView):
    @extend_schema(tags=["sleep"])
    def delete(self, request: Request, user_id: str, pk: UUID) -> Response:
        """Delete a night or a nap."""
        delete_sleep(sleep=get_object_or_404(self.member.sleeps.all(), known_as(pk)))
        return Response(status=204)


class SleepImported(BaseModel):
    source: str
    nights: int
    naps: int
    added: int
    updated: int
    left_out: list[str]


class SleepImportView(ApiView):
    parser_classes = [MultiPartParser]
    max_file_bytes = MAX_UPLOAD_BYTES

    @job_route(
        upload_body(**SleepUpload.form_fields()),
        job_with("SleepImportJob", SleepImported, kind=import_sleep),
        tags=["sleep"],
    )
    def post(self, request: Request, user_id: str) -> Response:
        """Import a wearable's or an app's export, or a table of starts and ends."""
        file, fields = self.upload(), self.parse(SleepUpload)
        job = queue_upload(import_sleep, fields, file, actor=self.actor, member=self.member)
        return JobResponse(job)
