from typing import Any, Literal

from drf_spectacular.utils import extend_schema
from pydantic import Field
from rest_framework.request import Request
from rest_framework.response import Response

from holistic.api.base import ApiView, ListView
from holistic.api.schemas import Schema
from memory.api.facts import referred
from memory.facts.protection import SetByStaff
from memory.models import Fact
from routines.constraints.editing import set_limits, standing_of
from routines.constraints.names import unknown_names
from routines.constraints.queries import current_table, standings_in
from routines.constraints.schemas import LimitsRequest
from routines.constraints.standing import Standing
from routines.constraints.table import Table


class LimitsDocument(Schema):
    avoid_foods: list[str] = Field(description="With “every food”, meals name no food.")
    max_effort: str | None
    avoid_strains: list[str]
    hours: list[dict[Literal["applies_to", "from", "to"], str]]


class ConstraintDocument(Schema):
    id: int = Field(description="Its fact's id.")
    key: str
    value: str
    status: Literal["understood", "needs_review"]
    limits: LimitsDocument = Field(description="What is enforced now, with any caution.")
    review_reason: str | None
    groups: list[str] = Field(description="The terms of the table that its words name.")
    own_words: list[str] = Field(description="In its words or limits, and not in the table.")
    proposed_limits: LimitsDocument | None = Field(description="A model's, until it is reviewed.")
    set_by_staff: bool


def _document(standing: Standing, table: Table) -> dict[str, Any]:
    proposed = standing.proposed_limits if standing.doubt else None
    unread = standing.reading.unknown_words if standing.doubt else ()
    return ConstraintDocument.dump(
        standing,
        status=standing.constraint.status,
        limits=standing.limits.as_data(),
        review_reason=standing.doubt or None,
        groups=standing.reading.terms,
        own_words=[*unread, *unknown_names(standing.limits, table)],
        proposed_limits=None if proposed is None else proposed.as_data(),
    )


@extend_schema(tags=["plans"])
class ConstraintList(ListView):
    queryset = Fact.objects.none()

    @extend_schema(responses=ConstraintDocument)
    def get(self, request: Request, user_id: str) -> Response:
        """The facts that bind a member's plans, each with its limits. It is not medical advice."""
        found, table = {s.id: s for s in standings_in(self.member.facts.all())}, current_table()
        rows = self.member.facts.filter(pk__in=found).only("pk", "member")
        return self.page(rows, lambda page: [_document(found[row.pk], table) for row in page])


@extend_schema(tags=["plans"])
class ConstraintDetail(ApiView):
    queryset = Fact.objects.all()

    @extend_schema(responses=ConstraintDocument)
    def get(self, request: Request, pk: int) -> Response:
        """A constraint. To change its words or remove it, use its fact."""
        return Response(_document(standing_of(self.get_object()), current_table()))


@extend_schema(tags=["plans"])
class ConstraintLimits(ApiView):
    queryset = Fact.objects.all()

    @extend_schema(request=LimitsRequest, responses=ConstraintDocument)
    def put(self, request: Request, pk: int) -> Response:
        """Set a constraint's limits, so that it is understood. `{}` means that it limits nothing.

        A member's key can't loosen limits that staff set, or those of a medical condition.
        """
        fact, limits = self.get_object(), self.parse(LimitsRequest).limits
        try:
            standing = set_limits(actor=self.actor, fact=fact, limits=limits)
        except SetByStaff as refusal:
            return referred(refusal)
        return Response(_document(standing, current_table()))
