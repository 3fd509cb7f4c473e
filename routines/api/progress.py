import datetime as dt
from typing import Annotated, Any
from uuid import UUID

from django.shortcuts import get_object_or_404
from django.utils import timezone
from django_filters import rest_framework as filters
from drf_spectacular.utils import extend_schema
from pydantic import Field
from rest_framework.request import Request
from rest_framework.response import Response

from holistic.api.base import ApiView, ListView
from holistic.api.openapi import query
from holistic.api.schemas import FormSchema, Schema, Source, Timestamp, for_patch
from routines.api.programmes import EnrolmentsView
from routines.common.field_types import PlanDate
from routines.models import Measurement, Programme
from routines.progress import measurements
from routines.progress.measurements import NewMeasurement
from routines.progress.programme_table import rows_for, with_drop_offs
from routines.progress.summary import USUAL_DAYS, progress_of

DAY = "The member's day at that time, which may outlast midnight."


class MeasurementSchema(Schema):
    id: int
    user_id: Annotated[str, Source("member.user_id")]
    kind: str
    value: float
    unit: str
    at: Timestamp
    date: Annotated[dt.date, Source("day")] = Field(description=DAY)


@for_patch
class MeasurementChange(NewMeasurement):
    pass


class MeasurementFilter(filters.FilterSet):  # type: ignore[misc]
    kind = filters.CharFilter(lookup_expr="iexact")
    start = filters.DateFilter("day", "gte")
    end = filters.DateFilter("day", "lte")


@extend_schema(tags=["progress"])
class MeasurementList(ListView):
    queryset = Measurement.objects.none()
    filterset_class = MeasurementFilter
    ordering = ("-at", "-pk")

    @extend_schema(responses=MeasurementSchema)
    def get(self, request: Request, user_id: str) -> Response:
        """A member's measurements as they were entered, latest first."""
        return self.page(self.member.measurements.all(), MeasurementSchema.dump_many)

    @extend_schema(request=NewMeasurement, responses={201: MeasurementSchema})
    def post(self, request: Request, user_id: str) -> Response:
        """Record a measurement."""
        new = self.parse(NewMeasurement)
        added = measurements.add_measurement(member=self.member, new=new, now=timezone.now())
        return Response(MeasurementSchema.dump(added), status=201)


@extend_schema(tags=["progress"])
class MeasurementView(ApiView):
    queryset = Measurement.objects.select_related("member")

    @extend_schema(responses=MeasurementSchema)
    def get(self, request: Request, pk: int) -> Response:
        """A measurement."""
        return Response(MeasurementSchema.dump(self.get_object()))

    @extend_schema(request=MeasurementChange, responses=MeasurementSchema)
    def patch(self, request: Request, pk: int) -> Response:
        """Correct a measurement."""
        row, changes = self.get_object(), self.parse(MeasurementChange).sent()
        saved = measurements.change_measurement(measurement=row, now=timezone.now(), **changes)
        return Response(MeasurementSchema.dump(saved))

    def delete(self, request: Request, pk: int) -> Response:
        """Delete a measurement."""
        measurements.delete_measurement(measurement=self.get_object())
        return Response(status=204)


class TallySchema(Schema):
    planned: int
    completed: int
    partial: int
    skipped: int
    due: int = Field(description="Tasks that are checked in, or whose day is over.")
    adherence: float | None = Field(description="`completed` over `due`. Null if none is due.")
    rating: float | None = Field(description="The mean of the ratings, from 1 to 5.")


class PeriodSchema(TallySchema):
    date: dt.date = Field(description="A week's is its Monday.")
    sleep_minutes: int | None = Field(description="For a night, on average, without naps.")


class CommitmentProgressSchema(TallySchema):
    commitment_id: UUID
    title: str
    streak: int = Field(description="Its latest tasks in a row that were done, wholly or partly.")


class SeriesValueSchema(Schema):
    at: Timestamp
    date: dt.date = Field(description=DAY)
    value: float


class SeriesSchema(Schema):
    kind: str
    unit: str = Field(description="That of the latest. Earlier values are converted to it.")
    latest: float
    change: float | None = Field(description="From the first value to the latest.")
    values: list[SeriesValueSchema]


class MemberProgressSchema(TallySchema):
    start: dt.date
    end: dt.date
    streak: int = Field(description="Days in a row, up to `end`, on which they did something.")
    longest_streak: int
    sleep_minutes: int | None
    days: list[PeriodSchema]
    weeks: list[PeriodSchema]
    commitments: list[CommitmentProgressSchema]
    measurements: list[SeriesSchema]


class ProgressQuery(FormSchema):
    start: PlanDate | None = Field(None, description=f"Default: {USUAL_DAYS} days in all.")
    end: PlanDate | None = Field(None, description="The last day. Default: their current one.")


@extend_schema(tags=["progress"])
class ProgressView(ApiView):
    @extend_schema(responses=MemberProgressSchema, parameters=query(ProgressQuery))
    def get(self, request: Request, user_id: str) -> Response:
        """What a member planned and did, with their sleep and measurements."""
        asked = self.parse_query(ProgressQuery)
        progress = progress_of(self.member, timezone.now(), asked.start, asked.end)
        return Response(MemberProgressSchema.dump(progress))


class EnrolmentProgressSchema(TallySchema):
    enrolment_id: Annotated[UUID, Source("enrolment.pk")]
    user_id: Annotated[str, Source("enrolment.member.user_id")]
    weeks: list[TallySchema] = Field(description="Counted from their own start.")
    days_unplanned: int = Field(description="Its past days with no plan, and so with no task due.")
    last_check_in: Timestamp | None
    has_dropped_off: bool
    measurements: list[SeriesSchema]


class ProgrammeProgressView(ListView, EnrolmentsView):
    ordering = ("-created_at", "id")

    @extend_schema(responses=EnrolmentProgressSchema)
    def get(self, request: Request, pk: int) -> Response:
        """For each enrolment, how the programme's own tasks went."""

        def dump_many(page: Any) -> list[dict[str, Any]]:
            return EnrolmentProgressSchema.dump_many(rows_for(page, timezone.now()))

        rows = self.get_queryset().filter(programme=get_object_or_404(Programme, pk=pk))
        return self.page(with_drop_offs(rows), dump_many)
