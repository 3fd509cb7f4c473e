from datetime import date
from typing import Annotated, Any
from uuid import UUID

from django.shortcuts import get_object_or_404
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from pydantic import Field
from rest_framework.request import Request
from rest_framework.response import Response

from holistic.api.base import ApiView, ListView
from holistic.api.job_responses import JobResponse
from holistic.api.openapi import PREFER, job_with
from holistic.api.schemas import Schema, Source, Timestamp, for_patch, one_of, trimmed
from holistic.jobs.models import Job
from routines.api.commitments import CommitmentContent
from routines.common.field_types import PlanDate
from routines.models import Enrolment, Programme
from routines.programmes import editing, enrolling
from routines.programmes.editing import NewProgramme
from routines.programmes.enrolling import AT_ONCE, MAX_NAMED, Enrolled
from routines.programmes.holding_back import Reason
from routines.programmes.steps import commitment_from

COUNTS = dict.fromkeys(Enrolled.model_fields, int)
EnrolmentJob = job_with("EnrolmentJob", Enrolled, kind=enrolling.enrol_members, **COUNTS)
UpdateJob = job_with("EnrolmentUpdateJob", dict[str, int], kind=enrolling.update_enrolments)


class StepSchema(CommitmentContent):
    id: str
    first_week: int
    last_week: int | None = Field(description="Null for the programme's last.")


def _steps(programme: Programme) -> list[dict[str, Any]]:
    own = ("id", "first_week", "last_week")
    return [
        StepSchema._read(commitment_from(step), {name: step[name] for name in own})
        for step in programme.steps
    ]


class ProgrammeSchema(Schema):
    id: int
    name: str
    description: str
    weeks: int
    commitments: Annotated[list[StepSchema], Source(_steps)]
    created_at: Timestamp


class ChangedProgrammeSchema(ProgrammeSchema):
    job_id: UUID | None = Field(description=f"With over {AT_ONCE} members, it updates them.")


@for_patch
class ProgrammeChange(NewProgramme):
    """`commitments` replaces the whole list."""


class HeldBackSchema(Schema):
    id: str = Field(description="Of the programme's commitment.")
    title: str
    reason: Annotated[str, one_of(Reason)]


class EnrolmentSchema(Schema):
    id: UUID
    programme_id: int
    user_id: Annotated[str, Source("member.user_id")]
    start: date
    end: date = Field(description="Its last day. It is before `start` if it never began.")
    held_back: list[HeldBackSchema]
    created_at: Timestamp


class EnrolRequest(Schema):
    user_ids: list[Annotated[str, Field(max_length=200)]] = Field([], max_length=MAX_NAMED)
    tag: Annotated[str, trimmed(50, allow_blank=True)] = Field(
        "", description="Also enrols the active members who have this tag now."
    )
    start: PlanDate | None = Field(None, description="Default: each member's current day.")


@for_patch
class EnrolmentChange(Schema):
    start: PlanDate
    end: PlanDate = Field(description="Its last day. One that has passed ends it at once.")


class MedicationConfirmation(Schema):
    id: Annotated[str, Field(max_length=32)] = Field(description="As in `held_back`.")


@extend_schema(tags=["programmes"])
class ProgrammesView(ApiView):
    staff_only = True
    queryset: Any = Programme.objects.all()


class ProgrammeList(ListView, ProgrammesView):
    @extend_schema(responses=ProgrammeSchema)
    def get(self, request: Request) -> Response:
        """Programmes, newest first."""
        return self.page(self.get_queryset(), ProgrammeSchema.dump_many)

    @extend_schema(request=NewProgramme, responses={201: ProgrammeSchema})
    def post(self, request: Request) -> Response:
        """Write a programme."""
        added = editing.add_programme(new=self.parse(NewProgramme), now=timezone.now())
        return Response(ProgrammeSchema.dump(added), status=201)


class ProgrammeView(ProgrammesView):
    waits = True

    @extend_schema(responses=ProgrammeSchema)
    def get(self, request: Request, pk: int) -> Response:
        """A programme."""
        return Response(ProgrammeSchema.dump(self.get_object()))

    @extend_schema(request=ProgrammeChange, responses=ChangedProgrammeSchema)
    def patch(self, request: Request, pk: int) -> Response:
        """Change a programme. Its members' future follows, but for what they changed themselves."""
        programme, changes = self.get_object(), self.parse(ProgrammeChange).sent()
        saved, job = editing.change_programme(
            actor=self.actor, programme=programme, now=timezone.now(), **changes
        )
        return Response(ChangedProgrammeSchema.dump(saved, job_id=job and job.pk))

    @extend_schema(responses={204: None, 200: UpdateJob, 202: UpdateJob}, parameters=[PREFER])
    def delete(self, request: Request, pk: int) -> Response:
        """End and delete its enrolments, and then the programme. With many, it is a job."""
        programme = self.get_object()
        job = editing.delete_programme(actor=self.actor, programme=programme, now=timezone.now())
        return JobResponse(job) if job else Response(status=204)


@extend_schema(tags=["programmes"])
class EnrolmentsView(ApiView):
    staff_only = True
    queryset: Any = Enrolment.objects.select_related("member", "programme")


class EnrolmentList(ListView, EnrolmentsView):
    waits = True
    ordering = ("-created_at", "id")

    @extend_schema(responses=EnrolmentSchema)
    def get(self, request: Request, pk: int) -> Response:
        """A programme's enrolments, newest first."""
        rows = self.get_queryset().filter(programme=get_object_or_404(Programme, pk=pk))
        return self.page(rows, EnrolmentSchema.dump_many)

    @extend_schema(
        request=EnrolRequest,
        responses={201: Enrolled, 200: EnrolmentJob, 202: EnrolmentJob},
        parameters=[PREFER],
    )
    def post(self, request: Request, pk: int) -> Response:
        """Enrol those who are not in it already. With many, it is a job, and waits for it."""
        programme, given = get_object_or_404(Programme, pk=pk), dict(self.parse(EnrolRequest))
        done = enrolling.enrol(actor=self.actor, programme=programme, now=timezone.now(), **given)
        return JobResponse(done) if isinstance(done, Job) else Response(dict(done), status=201)


class MemberEnrolmentList(ListView, EnrolmentsView):
    ordering = ("-created_at", "id")

    @extend_schema(responses=EnrolmentSchema)
    def get(self, request: Request, user_id: str) -> Response:
        """A member's enrolments, newest first."""
        return self.page(self.member.enrolments.all(), EnrolmentSchema.dump_many)


class EnrolmentView(EnrolmentsView):
    @extend_schema(responses=EnrolmentSchema)
    def get(self, request: Request, pk: UUID) -> Response:
        """An enrolment."""
        return Response(EnrolmentSchema.dump(self.get_object()))

    @extend_schema(request=EnrolmentChange, responses=EnrolmentSchema)
    def patch(self, request: Request, pk: UUID) -> Response:
        """Move an enrolment, or end it. Days that have passed stay as they were."""
        enrolment, changes = self.get_object(), self.parse(EnrolmentChange).sent()
        saved = enrolling.change_enrolment(enrolment=enrolment, now=timezone.now(), **changes)
        return Response(EnrolmentSchema.dump(saved))

    def delete(self, request: Request, pk: UUID) -> Response:
        """End an enrolment, and delete the record of it. What they did stays in their plans."""
        enrolling.delete_enrolment(enrolment=self.get_object(), now=timezone.now())
        return Response(status=204)


class ConfirmMedicationView(EnrolmentsView):
    @extend_schema(request=MedicationConfirmation, responses=EnrolmentSchema)
    def post(self, request: Request, pk: UUID) -> Response:
        """Give this member a medication that is held back, once a person has judged it right."""
        row, step_id = self.get_object(), self.parse(MedicationConfirmation).id
        saved = enrolling.confirm_medication(enrolment=row, step_id=step_id, now=timezone.now())
        return Response(EnrolmentSchema.dump(saved))
