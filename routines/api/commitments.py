from datetime import date
from typing import Annotated
from uuid import UUID

from django.utils import timezone
from drf_spectacular.utils import extend_schema
from pydantic import Field
from rest_framework.request import Request
from rest_framework.response import Response

from holistic.api.base import ApiView, ListView
from holistic.api.schemas import Schema, Source, Timestamp, one_of
from routines.api.profiles import Clock
from routines.commitments.adopting import Adoption, adopt_plan
from routines.commitments.editing import add_commitment, change_commitment, delete_commitment
from routines.commitments.requests import CommitmentChange, NewCommitment
from routines.commitments.wording import schedule_in_words
from routines.common.choices import Anchor, TaskType
from routines.models import Commitment, Plan


class CommitmentContent(Schema):
    title: str
    description: str
    task_type: Annotated[str, one_of(TaskType)]
    minutes: int
    at: Clock | None
    earliest: Clock | None
    latest: Clock | None
    anchor: Annotated[Annotated[str, one_of(Anchor)] | None, Source(lambda c: c.anchor or None)]
    rrule: Annotated[str | None, Source(lambda commitment: commitment.rrule or None)]
    times_per_week: int | None
    is_medication: bool


class CommitmentSchema(CommitmentContent):
    id: UUID
    user_id: Annotated[str, Source("member.user_id")]
    start: date | None
    end: date | None
    schedule: Annotated[str, Source(schedule_in_words)] = Field(
        description="In plain words, such as “Mon, Wed, Fri at 07:00”."
    )
    created_at: Timestamp


@extend_schema(tags=["commitments"])
class CommitmentList(ListView):
    queryset = Commitment.objects.none()
    ordering = ["created_at", "id"]

    @extend_schema(responses=CommitmentSchema)
    def get(self, request: Request, user_id: str) -> Response:
        """A member's commitments, oldest first, with those that have ended."""
        return self.page(self.member.commitments.all(), CommitmentSchema.dump_many)

    @extend_schema(request=NewCommitment, responses={201: CommitmentSchema})
    def post(self, request: Request, user_id: str) -> Response:
        """Add a commitment. Today's and later plans are refitted."""
        new = self.parse(NewCommitment)
        added = add_commitment(member=self.member, new=new, now=timezone.now())
        return Response(CommitmentSchema.dump(added), status=201)


@extend_schema(tags=["commitments"])
class CommitmentView(ApiView):
    queryset = Commitment.objects.select_related("member")

    @extend_schema(responses=CommitmentSchema)
    def get(self, request: Request, pk: UUID) -> Response:
        """A commitment."""
        return Response(CommitmentSchema.dump(self.get_object()))

    @extend_schema(request=CommitmentChange, responses=CommitmentSchema)
    def patch(self, request: Request, pk: UUID) -> Response:
        """Change a commitment. Today's and later plans are refitted."""
        changed = change_commitment(
            commitment=self.get_object(), change=self.parse(CommitmentChange), now=timezone.now()
        )
        return Response(CommitmentSchema.dump(changed))

    def delete(self, request: Request, pk: UUID) -> Response:
        """Delete a commitment. Its tasks that are past or done stay in their plans."""
        delete_commitment(commitment=self.get_object())
        return Response(status=204)


class SkippedTaskSchema(Schema):
    task_id: UUID
    title: str
    reason: str


class AdoptedSchema(Schema):
    user_id: str
    commitments: list[CommitmentSchema]
    skipped: list[SkippedTaskSchema]


class AdoptView(ApiView):
    queryset = Plan.objects.select_related("member")

    @extend_schema(request=Adoption, responses={201: AdoptedSchema}, tags=["commitments"])
    def post(self, request: Request, pk: UUID) -> Response:
        """Make commitments of an imported plan's tasks, from the day after its own."""
        plan, adoption = self.get_object(), self.parse(Adoption)
        adopted = adopt_plan(plan=plan, adoption=adoption, now=timezone.now())
        return Response(AdoptedSchema.dump(adopted, user_id=plan.member.user_id), status=201)
