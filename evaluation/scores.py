"""Running the suite, and adding up what it cost."""

import time
from collections.abc import Callable, Collection, Iterator

from django.conf import settings
from django.db.models import Count, Max, Sum
from pydantic import BaseModel

from evaluation.outcome import Outcome
from evaluation.suite import Case, parts
from holistic.errors import Problem
from holistic.llm.models import ModelCall


class Score(BaseModel):
    model: str
    part: str
    passed: int
    cases: int
    true_claims: int
    false_claims: int
    replaced: int
    calls: int
    input_tokens: int
    output_tokens: int
    seconds: float
    errors: list[str]


def scores(
    *, short: bool, only: Collection[str], on_case: Callable[[Outcome], None] = lambda _: None
) -> Iterator[Score]:
    """It makes members and plans, so run it on a scratch database."""
    for part, cases in parts(short=short):
        if part in only:
            yield _score(part, cases, on_case)


def _score(part: str, cases: list[Case], on_case: Callable[[Outcome], None]) -> Score:
    earlier = ModelCall.objects.aggregate(last=Max("pk", default=0))["last"]
    started, outcomes, errors = time.monotonic(), [], []
    for case in cases:
        try:
            result = case()
        except Problem as problem:
            errors.append(problem.detail)
            result = Outcome(lines=[problem.detail])
        outcomes.append(result if isinstance(result, Outcome) else Outcome(passed=result))
        on_case(outcomes[-1])
    cost = ModelCall.objects.filter(pk__gt=earlier).aggregate(
        calls=Count("pk"),
        input_tokens=Sum("input_tokens", default=0),
        output_tokens=Sum("output_tokens", default=0),
    )
    return Score(
        model=settings.HOLISTIC_LLM_MODEL,
        part=part,
        passed=sum(each.passed for each in outcomes),
        true_claims=sum(each.true_claims for each in outcomes),
        false_claims=sum(each.false_claims for each in outcomes),
        replaced=sum(each.replaced for each in outcomes),
        cases=len(cases),
        seconds=round(time.monotonic() - started, 1),
        errors=errors,
        **cost,
    )
