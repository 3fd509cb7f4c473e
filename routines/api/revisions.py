from typing import Annotated
from uuid import UUID

from django.utils import timezone
from drf_spectacular.utils import extend_schema
from pydantic import BaseModel
from rest_framework.request import Request
from rest_framework.response import Response

from holistic.api.base import ListView
from holistic.api.etags import seen_revision
from holistic.api.openapi import IF_MATCH
from holistic.api.schemas import Schema, Source, Timestamp
from routines.api.plan_responses import plan_response, tagged
from routines.api.plans import OnePlanView
from routines.plans.editing.undo_and_restore import (
    changes_in,
    listed_revisions,
    must_undo,
    restore_revision,
    revision_of,
    state_at,
    undo,
)
from routines.plans.schemas import PlanDocument, serialize_plan, serialize_state


class RevisionSchema(Schema):
    revision: Annotated[int, Source("number")]
    author: str
    summary: str
    created_at: Timestamp


class PlanChange(BaseModel):
    revision: int
    author: str
    summary: str
    created_at: str


class UndonePlan(PlanDocument):
    undone: PlanChange


class RevisionDocument(PlanChange):
    changes: list[str]
    plan: PlanDocument


class RevisionList(ListView, OnePlanView):
    ordering = ["-number"]

    @extend_schema(responses=RevisionSchema)
    def get(self, request: Request, pk: UUID) -> Response:
        """A plan's revisions, newest first."""
        return self.page(listed_revisions(self.get_object()), RevisionSchema.dump_many)


class RevisionView(OnePlanView):
    @extend_schema(responses=RevisionDocument)
    def get(self, request: Request, pk: UUID, number: int) -> Response:
        """What one revision changed, and the plan as it then stood."""
        plan = self.get_object()
        revision = revision_of(plan, number)
        document = serialize_state(plan, state_at(revision), number)
        more = {"changes": changes_in(revision), "plan": document}
        return Response(RevisionSchema.dump(revision) | more)


class RestoreView(OnePlanView):
    @extend_schema(responses=PlanDocument, parameters=[IF_MATCH])
    def post(self, request: Request, pk: UUID, number: int) -> Response:
        """Bring a revision back, as a new revision."""
        plan, seen = self.get_object(), seen_revision(request, pk)
        return plan_response(
            restore_revision(actor=self.actor, plan=plan, number=number, seen_revision=seen)
        )


class UndoView(OnePlanView):
    @extend_schema(responses=PlanChange)
    def get(self, request: Request, pk: UUID) -> Response:
        """The change that this key's next undo would take back."""
        return Response(RevisionSchema.dump(must_undo(self.actor, self.get_object())))

    @extend_schema(responses=UndonePlan, parameters=[IF_MATCH])
    def post(self, request: Request, pk: UUID) -> Response:
        """Take back this key's own last change, as a new revision. Others' changes stay."""
        seen = seen_revision(request, pk)
        plan, change = undo(
            actor=self.actor, plan=self.get_object(), now=timezone.now(), seen_revision=seen
        )
        return tagged(plan, serialize_plan(plan) | {"undone": RevisionSchema.dump(change)})
