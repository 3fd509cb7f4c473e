from datetime import date
from typing import Any, Self

from django.utils import timezone
from drf_spectacular.utils import extend_schema
from pydantic import BaseModel, Field, model_validator
from rest_framework.request import Request
from rest_framework.response import Response

from formulas.api.seeds import FormulasView
from formulas.language import Formula, load
from formulas.models import Seed
from holistic.errors import NotFound, TooLarge
from holistic.web.body_limits import MB

MAX_CASES = 100_000
# A large seed and many cases are each allowed, but together would take hours and gigabytes.
MAX_VALUES = 4_000_000
MAX_TERMS = 500_000_000


class EvaluationCase(BaseModel):
    rows: list[Any]
    context: dict[str, Any] | None = None


class Evaluation(BaseModel):
    seed: dict[str, Any] | None = None
    seed_id: int | None = None
    version: int | None = Field(None, description="Of `seed_id`. The default is the published one.")
    cases: list[EvaluationCase] = Field(max_length=MAX_CASES)
    as_of: date | None = Field(None, description="The default is today.")
    trace: bool = False

    @model_validator(mode="after")
    def _one_seed(self) -> Self:
        if (self.seed is None) == (self.seed_id is None):
            raise ValueError("Give either seed or seed_id")
        return self

    def formula(self) -> Formula:
        if self.seed_id is None:
            return load(self.seed)
        seed = Seed.objects.filter(pk=self.seed_id).first()
        if seed is None:
            raise NotFound(f"There is no seed {self.seed_id}.")
        return seed.version(self.version).formula

    def refuse_too_much(self, formula: Formula) -> None:
        cases, rows = len(self.cases), sum(len(case.rows) for case in self.cases)
        if cases * len(formula.seed.compute) > MAX_VALUES:
            raise TooLarge(f"Cases times steps may be {MAX_VALUES:,} at most. Send fewer cases.")
        if formula.cost(subjects=cases, rows=rows) > MAX_TERMS:
            raise TooLarge(f"One request may compute {MAX_TERMS:,} terms. Send fewer cases.")


class CaseResult(BaseModel):
    output: dict[str, Any]
    values: dict[str, Any]
    trace: list[dict[str, Any]] = []


class EvaluationResults(BaseModel):
    results: list[CaseResult]


class EvaluateView(FormulasView):
    writes = False
    max_body_bytes = 32 * MB
    max_json_values = 3_000_000

    @extend_schema(request=Evaluation, responses=EvaluationResults)
    def post(self, request: Request) -> Response:
        """Judge rows that you already have. No model is called, and nothing is stored."""
        body = self.parse(Evaluation)
        formula, as_of = body.formula(), body.as_of or timezone.localdate()
        body.refuse_too_much(formula)
        results = []
        for at, case in enumerate(body.cases):
            path = f"cases[{at}].rows"
            result = formula.evaluate(
                case.rows, context=case.context, as_of=as_of, trace=body.trace, path=path
            )
            trace = {"trace": [step.as_dict() for step in result.trace]} if body.trace else {}
            results.append({"output": result.output, "values": result.values, **trace})
        return Response({"results": results})
