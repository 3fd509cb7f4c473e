import datetime as dt
from typing import Annotated, Any, Literal

from drf_spectacular.utils import extend_schema
from pydantic import Field
from rest_framework.request import Request
from rest_framework.response import Response

from formulas.models import Seed
from holistic.alerts.raising import resolve_alert
from holistic.api.base import ApiView, ListView
from holistic.api.openapi import query
from holistic.api.schemas import (
    NOT_BOOLEAN,
    Omittable,
    Schema,
    Source,
    for_patch,
    id_in,
    one_of,
    trimmed,
)
from routines.common.choices import Readiness
from routines.models import Assessment, ReadinessRule
from routines.models.readiness import MAX_DAYS
from routines.readiness.rule_outcomes import (
    assessments,
    needing_attention,
    outcomes,
    with_quotes,
)
from routines.readiness.rules import save_rule

SeedById = Annotated[Seed, id_in(Seed.objects.all())]
Mode = Annotated[str, one_of([*Readiness, ""])]


class ReadinessRuleRequest(Schema):
    seed: SeedById = Field(description="Its published version is used.")
    verdict: Annotated[str, trimmed(200)] = Field(
        description="One of the seed's, such as “High Risk”."
    )
    days: Omittable[Annotated[int, Field(ge=1, le=MAX_DAYS), NOT_BOOLEAN]] = Field(
        None, description="How far back their messages and check-in notes are read."
    )
    readiness_mode: Omittable[Mode] = Field(
        None, description="For plans made while the verdict stands. Empty: flag only."
    )
    flag: Omittable[bool] = Field(None, description="Raise an alert for staff.")
    is_active: Omittable[bool] = None


RuleChanges = for_patch(ReadinessRuleRequest)


class ReadinessRuleSchema(Schema):
    id: int
    seed: Annotated[int, Source("seed_id")]
    verdict: str
    days: int
    readiness_mode: Mode
    flag: bool
    is_active: bool


@extend_schema(tags=["readiness"])
class RulesView(ApiView):
    staff_only = True
    queryset = ReadinessRule.objects.all()


class RuleList(ListView, RulesView):
    ordering = ["pk"]

    @extend_schema(responses=ReadinessRuleSchema)
    def get(self, request: Request) -> Response:
        """Readiness rules."""
        return self.page(self.get_queryset(), ReadinessRuleSchema.dump_many)

    @extend_schema(request=ReadinessRuleRequest, responses={201: ReadinessRuleSchema})
    def post(self, request: Request) -> Response:
        """Tie a seed's verdict over each member's recent notes to a mode, a flag, or both."""
        rule = save_rule(ReadinessRule(**self.parse(ReadinessRuleRequest).sent()))
        where = {"Location": f"/api/readiness-rules/{rule.pk}"}
        return Response(ReadinessRuleSchema.dump(rule), status=201, headers=where)


class RuleView(RulesView):
    @extend_schema(responses=ReadinessRuleSchema)
    def get(self, request: Request, pk: int) -> Response:
        """A readiness rule."""
        return Response(ReadinessRuleSchema.dump(self.get_object()))

    @extend_schema(request=RuleChanges, responses=ReadinessRuleSchema)
    def patch(self, request: Request, pk: int) -> Response:
        """Change a rule. Plans that exist stay as they are."""
        rule = self.get_object()
        for name, value in self.parse(RuleChanges).sent().items():
            setattr(rule, name, value)
        return Response(ReadinessRuleSchema.dump(save_rule(rule)))

    def delete(self, request: Request, pk: int) -> Response:
        """Delete a rule."""
        self.get_object().delete()
        return Response(status=204)


class NoteQuote(Schema):
    quote: str
    date: dt.date | None
    source: Literal["message", "check_in"]
    source_id: str


class AssessmentDocument(Schema):
    id: Annotated[int, Source("assessment.pk")]
    user_id: Annotated[str, Source("assessment.member.user_id")]
    seed: Annotated[int, Source("assessment.seed_id")]
    seed_name: Annotated[str, Source("assessment.seed.name")]
    days: Annotated[int, Source("assessment.days")]
    is_decided: Annotated[bool, Source(lambda outcome: bool(outcome.verdict))]
    verdict: Annotated[str | None, Source(lambda outcome: outcome.verdict or None)]
    possible_verdicts: list[str]
    doubt: Annotated[str | None, Source(lambda outcome: outcome.doubt or None)]
    readiness_mode: Annotated[str | None, Source("mode")]
    is_flagged: bool
    evidence: Annotated[list[NoteQuote], Source("quotes")]
    judged_at: Annotated[dt.datetime | None, Source("assessment.judged_at")]
    seen_at: dt.datetime | None
    alert_id: Annotated[int | None, Source("assessment.alert_id")]


class AssessmentQuery(Schema):
    user_id: Omittable[str] = None
    needs_attention: bool = False


@extend_schema(tags=["readiness"])
class AssessmentsView(ApiView):
    staff_only = True
    queryset = Assessment.objects.none()

    def get_queryset(self) -> Any:
        return with_quotes(assessments())

    def answer(self) -> Response:
        return Response(AssessmentDocument.dump(outcomes([self.get_object()])[0]))


class AssessmentList(ListView, AssessmentsView):
    @extend_schema(responses=AssessmentDocument, parameters=query(AssessmentQuery))
    def get(self, request: Request) -> Response:
        """Members' verdicts, with quotes. `needs_attention` gives those with an open alert."""
        asked, rows = self.parse_query(AssessmentQuery), self.get_queryset()
        if asked.user_id is not None:
            rows = rows.filter(member__user_id=asked.user_id)
        if asked.needs_attention:
            rows = needing_attention(rows)
        return self.page(rows, lambda page: AssessmentDocument.dump_many(outcomes(page)))


class AssessmentView(AssessmentsView):
    @extend_schema(responses=AssessmentDocument)
    def get(self, request: Request, pk: int) -> Response:
        """The verdict that a plan's influence names."""
        return self.answer()


class SeenView(AssessmentsView):
    @extend_schema(responses=AssessmentDocument)
    def post(self, request: Request, pk: int) -> Response:
        """Resolve a verdict's alert, until the verdict changes or a new note bears on it."""
        if alert := self.get_object().alert:
            resolve_alert(actor=self.actor, alert=alert)
        return self.answer()
