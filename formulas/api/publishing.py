"""Looking at a version before members feel it, and publishing it."""

from datetime import date
from functools import cached_property
from typing import Annotated, Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from pydantic import Field
from rest_framework.request import Request
from rest_framework.response import Response

from formulas.api.examples import ExampleSchema, tried
from formulas.api.seeds import FormulasView, Renames, SeedSchema
from formulas.models import Seed, SeedVersion
from formulas.seeds.agreeing import agree, cases_of, chosen_cases, expected_verdicts
from formulas.seeds.plain_english import describe_steps
from formulas.seeds.publishing import Change, discard, effects_of, publish, read_ahead
from formulas.seeds.renames import set_renames
from holistic.api.schemas import Integer, Schema, Source, one_of


class CaseSchema(Schema):
    key: str
    rule: str = Field(description="The rule at whose edge it lies.")
    words: str
    rows: list[dict[str, Any]]
    context: dict[str, Any]
    as_of: date
    verdict: str
    output: dict[str, Any]
    expected: str | None = Field(description="The verdict that was agreed for it, if any was.")


class CasesSchema(Schema):
    cases: list[CaseSchema]
    untried: list[str] = Field(description="The rules for which no case is given.")


class AgreementRequest(Schema):
    cases: list[str] = Field(min_length=1, max_length=100, description="Their keys.")


class AgreedSchema(Schema):
    examples: list[ExampleSchema]


class StepInWordsSchema(Schema):
    name: str
    lead: str
    branches: list[str]


class RulesSchema(Schema):
    steps: list[StepInWordsSchema]


class EffectSchema(Schema):
    user_id: Annotated[str, Source("member.user_id")]
    change: Annotated[str, one_of(Change)]
    before: str
    after: str


class EffectsSchema(Schema):
    replaces: int = Field(description="The published version's number, or 0.")
    counts: dict[str, int] = Field(description="Members, by the kind of change.")
    changes: list[EffectSchema]
    unchanged: int
    unread: int = Field(description="Notes that the model has yet to read for this version.")
    reading: int = Field(description="Members for whom it is doing so now.")
    warnings: list[str]


class ReadingAheadSchema(Schema):
    members: int = Field(description="How many members' notes were queued.")


class PublicationRequest(Schema):
    replaces: Integer | None = Field(None, description="From `effects`. If it is stale, 412.")


class RenamesRequest(Schema):
    renames: Renames


class OneVersionView(FormulasView):
    @cached_property
    def seed_version(self) -> SeedVersion:
        return get_object_or_404(Seed, pk=self.kwargs["pk"]).version(self.kwargs["number"])


class RulesView(OneVersionView):
    @extend_schema(responses=RulesSchema)
    def get(self, request: Request, pk: int, number: int) -> Response:
        """The version's steps in plain words."""
        described = describe_steps(self.seed_version.formula).items()
        return Response({"steps": [StepInWordsSchema.dump(w, name=name) for name, w in described]})


class CasesView(OneVersionView):
    @extend_schema(responses=CasesSchema)
    def get(self, request: Request, pk: int, number: int) -> Response:
        """Made-up cases on each side of each rule, with the verdicts that this version gives."""
        found, expected = cases_of(self.seed_version), expected_verdicts(self.seed_version)
        cases = [
            CaseSchema.dump(case, rule=edge.rule, expected=expected.get(case.name))
            for edge in found.edges
            for case in edge.cases
        ]
        return Response({"cases": cases, "untried": found.untried})

    def prepare(self) -> None:
        if self.request.method == "POST" and self.request.data:
            # The search is slow, so it is done, and remembered, before the lock is taken.
            cases_of(self.seed_version)

    @extend_schema(request=AgreementRequest, responses=AgreedSchema)
    def post(self, request: Request, pk: int, number: int) -> Response:
        """Agree with cases, which makes them examples of the seed."""
        cases = chosen_cases(self.seed_version, self.parse(AgreementRequest).cases)
        saved = agree(actor=self.actor, version=self.seed_version, cases=cases)
        return Response({"examples": tried(saved)})


class EffectsView(OneVersionView):
    @extend_schema(responses=EffectsSchema)
    def get(self, request: Request, pk: int, number: int) -> Response:
        """Whose flags would change if this version were published. No model is called."""
        version = self.seed_version
        replaces = version.seed.published_number or 0
        return Response(EffectsSchema.dump(effects_of(version), replaces=replaces))

    @extend_schema(request=None, responses=ReadingAheadSchema)
    def post(self, request: Request, pk: int, number: int) -> Response:
        """Have the model read the notes that are `unread`. Members feel nothing of it."""
        return Response({"members": read_ahead(self.seed_version)})


class RenamesView(OneVersionView):
    @extend_schema(request=RenamesRequest, responses=SeedSchema)
    def put(self, request: Request, pk: int, number: int) -> Response:
        """Say which of a draft's fields only have a new name, so that their labels follow."""
        set_renames(self.seed_version, self.parse(RenamesRequest).renames)
        return Response(SeedSchema.dump(self.seed_version))


class DiscardView(OneVersionView):
    @extend_schema(request=None, responses=SeedSchema)
    def post(self, request: Request, pk: int, number: int) -> Response:
        """Give up a draft, so that the next edit does not start from it."""
        discard(self.seed_version)
        return Response(SeedSchema.dump(self.seed_version))


class PublishView(OneVersionView):
    @extend_schema(request=PublicationRequest, responses=SeedSchema)
    def post(self, request: Request, pk: int, number: int) -> Response:
        """Make readiness rules follow this version. It must pass the seed's examples."""
        replaces = self.parse(PublicationRequest).replaces
        publish(actor=self.actor, version=self.seed_version, replaces=replaces)
        return Response(SeedSchema.dump(self.seed_version))
