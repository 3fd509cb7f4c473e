from typing import Annotated

from django.utils import timezone
from drf_spectacular.utils import extend_schema
from pydantic import Field
from rest_framework.request import Request
from rest_framework.response import Response

from holistic.api.base import ApiView, ListView
from holistic.api.openapi import query
from holistic.api.problems import CONTENT_TYPE
from holistic.api.schemas import Schema, Source, Timestamp, for_patch, trimmed
from memory.facts.editing import correct_fact, forget_fact, store_fact
from memory.facts.protection import SetByStaff
from memory.models import Fact
from memory.models.facts import MAX_KEY, MAX_VALUE, Category


class FactRequest(Schema):
    category: Category = Field(
        description="A constraint is something to respect: an allergy, an injury, a diet."
    )
    key: Annotated[str, trimmed(MAX_KEY)] = Field(
        description="What it is about, such as “allergy”."
    )
    value: Annotated[str, trimmed(MAX_VALUE)] = Field(description="Such as “peanuts”.")


FactChanges = for_patch(FactRequest)


class FactSchema(Schema):
    id: int
    category: Category
    key: str
    value: str
    source_message: Annotated[int | None, Source("source_id")]
    set_by_staff: bool
    stated_at: Timestamp
    replaced_at: Timestamp | None


class FactsQuery(Schema):
    history: bool = Field(False, description="Add the replaced facts.")


@extend_schema(tags=["memory"])
class FactsView(ListView):
    queryset = Fact.objects.none()
    filterset_fields = ["category"]
    ordering = ("pk",)

    @extend_schema(parameters=query(FactsQuery), responses=FactSchema)
    def get(self, request: Request, user_id: str) -> Response:
        """A member's current facts."""
        facts = self.member.facts
        rows = facts.all() if self.parse_query(FactsQuery).history else facts.current()
        return self.page(rows, FactSchema.dump_many)

    @extend_schema(request=FactRequest, responses={201: FactSchema})
    def post(self, request: Request, user_id: str) -> Response:
        """Add a fact. The key's other values stay, and a fact that is known already is returned."""
        new, is_staff = dict(self.parse(FactRequest)), self.actor.is_staff
        fact = store_fact(
            member=self.member, now=timezone.now(), mode="add", by_staff=is_staff, **new
        )
        return Response(FactSchema.dump(fact), 201, headers={"Location": f"/api/facts/{fact.pk}"})


@extend_schema(tags=["memory"])
class FactView(ApiView):
    queryset = Fact.objects.all()

    @extend_schema(responses=FactSchema)
    def get(self, request: Request, pk: int) -> Response:
        """A fact."""
        return Response(FactSchema.dump(self.get_object()))

    @extend_schema(request=FactChanges, responses=FactSchema)
    def patch(self, request: Request, pk: int) -> Response:
        """Correct a current fact. It keeps its id and its member; the old value becomes history."""
        fact = self.get_object()
        changes = self.parse(FactChanges).sent()
        try:
            fact = correct_fact(
                fact=fact, now=timezone.now(), by_staff=self.actor.is_staff, **changes
            )
        except SetByStaff as refusal:
            return referred(refusal)
        return Response(FactSchema.dump(fact))

    def delete(self, request: Request, pk: int) -> Response:
        """Forget a fact, with its history. Only staff can forget a constraint that staff set."""
        try:
            forget_fact(fact=self.get_object(), now=timezone.now(), by_staff=self.actor.is_staff)
        except SetByStaff as refusal:
            return referred(refusal)
        return Response(status=204)


def referred(refusal: SetByStaff) -> Response:
    """Returned, since raising it would undo the alert."""
    return Response(refusal.as_dict(), refusal.status, content_type=CONTENT_TYPE)
