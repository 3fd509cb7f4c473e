import datetime as dt
from dataclasses import asdict
from typing import Any, Literal

from django.urls import path
from django.utils import timezone
from drf_spectacular.utils import OpenApiParameter, extend_schema
from pydantic import BaseModel
from rest_framework import serializers
from rest_framework.mixins import ListModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from holistic.api.base import ApiView
from routines.models import Assessment, ReadinessRule
from routines.readiness.rule_outcomes import (
    RuleOutcome,
    assessments,
    mark_seen,
    needing_attention,
    outcomes,
    with_quotes,
)
from routines.readiness.rules import save_rule


class ReadinessRuleSerializer(serializers.ModelSerializer[ReadinessRule]):
    class Meta:
        model = ReadinessRule
        fields = ["id", "seed", "verdict", "days", "readiness_mode", "flag", "is_active"]
        # `save_rule` decides uniqueness, once the verdict has the seed's own spelling.
        validators: list[Any] = []


@extend_schema(tags=["readiness"])
class RulesView(ApiView):
    staff_only = True
    queryset = ReadinessRule.objects.all()
    serializer_class = ReadinessRuleSerializer
    ordering = ["pk"]


class RuleList(ListModelMixin, RulesView):
    def get(self, request: Request) -> Response:
        """Readiness rules."""
        return self.page(self.get_queryset())

    @extend_schema(responses={201: ReadinessRuleSerializer})
    def post(self, request: Request) -> Response:
        """Tie a seed's verdict over each member's recent notes to a mode, a flag, or both."""
        rule = save_rule(ReadinessRule(**self.validated(ReadinessRuleSerializer)))
        where = {"Location": f"/api/readiness-rules/{rule.pk}"}
        return Response(ReadinessRuleSerializer(rule).data, status=201, headers=where)


class RuleView(RulesView):
    def get(self, request: Request, pk: int) -> Response:
        """A readiness rule."""
        return Response(ReadinessRuleSerializer(self.get_object()).data)

    def patch(self, request: Request, pk: int) -> Response:
        """Change a rule. Plans that exist stay as they are."""
        rule = self.get_object()
        for name, value in self.validated(ReadinessRuleSerializer, partial=True).items():
            setattr(rule, name, value)
        return Response(ReadinessRuleSerializer(save_rule(rule)).data)

    def delete(self, request: Request, pk: int) -> Response:
        """Delete a rule."""
        self.get_object().delete()
        return Response(status=204)


class NoteQuote(BaseModel):
    quote: str
    date: dt.date | None
    source: Literal["message", "check_in"]
    source_id: str


class AssessmentDocument(BaseModel):
    id: int
    user_id: str
    seed: int
    seed_name: str
    days: int
    is_decided: bool
    verdict: str | None
    possible_verdicts: list[str]
    doubt: str | None
    readiness_mode: str | None
    is_flagged: bool
    evidence: list[NoteQuote]
    judged_at: dt.datetime | None
    seen_at: dt.datetime | None


def assessment_document(outcome: RuleOutcome) -> dict[str, Any]:
    row = outcome.assessment
    return AssessmentDocument(
        id=row.pk,
        user_id=row.member.user_id,
        seed=row.seed_id,
        seed_name=row.seed.name,
        days=row.days,
        is_decided=bool(outcome.verdict),
        verdict=outcome.verdict or None,
        possible_verdicts=outcome.possible_verdicts,
        doubt=outcome.doubt or None,
        readiness_mode=outcome.mode,
        is_flagged=outcome.is_flagged,
        evidence=[NoteQuote(**asdict(quote)) for quote in outcome.quotes],
        judged_at=row.judged_at,
        seen_at=row.seen_at,
    ).model_dump(mode="json")


class AssessmentQuery(BaseModel):
    user_id: str | None = None
    needs_attention: bool = False


@extend_schema(tags=["readiness"])
class AssessmentsView(ApiView):
    staff_only = True
    queryset = Assessment.objects.none()

    def get_queryset(self) -> Any:
        return with_quotes(assessments())

    def answer(self) -> Response:
        return Response(assessment_document(outcomes([self.get_object()])[0]))


class AssessmentList(ListModelMixin, AssessmentsView):
    @extend_schema(
        responses=AssessmentDocument,
        parameters=[OpenApiParameter("user_id", str), OpenApiParameter("needs_attention", bool)],
    )
    def get(self, request: Request) -> Response:
        """Members' verdicts, with quotes. `needs_attention` gives what admin's home page shows."""
        query, rows = self.parse_query(AssessmentQuery), self.get_queryset()
        if query.user_id is not None:
            rows = rows.filter(member__user_id=query.user_id)
        page = self.paginate_queryset(needing_attention(rows) if query.needs_attention else rows)
        return self.get_paginated_response(list(map(assessment_document, outcomes(page or []))))


class AssessmentView(AssessmentsView):
    @extend_schema(responses=AssessmentDocument)
    def get(self, request: Request, pk: int) -> Response:
        """The verdict that a plan's influence names."""
        return self.answer()


class SeenView(AssessmentsView):
    @extend_schema(request=None, responses=AssessmentDocument)
    def post(self, request: Request, pk: int) -> Response:
        """Take a verdict off the home page until it changes or a new note bears on it."""
        row = self.get_object()
        mark_seen(actor=self.actor, assessment=row, verdict_id=row.verdict_id, now=timezone.now())
        return self.answer()


urlpatterns = [
    path("readiness-rules", RuleList.as_view()),
    path("readiness-rules/<int:pk>", RuleView.as_view()),
    path("assessments", AssessmentList.as_view()),
    path("assessments/<int:pk>", AssessmentView.as_view()),
    path("assessments/<int:pk>/seen", SeenView.as_view()),
]
