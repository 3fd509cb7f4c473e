"""Running the suite, and adding up what it cost."""

import time
from collections.abc import Collection, Iterator

from django.conf import settings
from django.db.models import Count, Max, Sum
from pydantic import BaseModel

from evaluation.suite import Case, parts
from holistic.errors import Problem
from holistic.llm.models import ModelCall


class Score(BaseModel):
    model: str
    part: str
    passed: int
    cases: int
    calls: int
    input_tokens: int
    output_tokens: int
    seconds: float
    errors: list[str]


def scores(*, short: bool, only: Collection[str]) -> Iterator[Score]:
    """It makes members and plans, so run it on a scratch database."""
    for part, cases in parts(short=short):
        if part in only:
            yield _score(part, cases)


def _score(part: str, cases: list[Case]) -> Score:
    earlier = ModelCall.objects.aggregate(last=Max("pk", default=0))["last"]
    started, passed, errors = time.monotonic(), 0, []
    for case in cases:
        try:
            passed += case()
        except Problem as problem:
            errors.append(problem.detail)
    cost = ModelCall.objects.filter(pk__gt=earlier).aggregate(
        calls=Count("pk"),
        input_tokens=Sum("input_tokens", default=0),
        output_tokens=Sum("output_tokens", default=0),
    )
    return Score(
        model=settings.HOLISTIC_LLM_MODEL,
        part=part,
        passed=passed,
        cases=len(cases),
        seconds=round(time.monotonic() - started, 1),
        errors=errors,
        **cost,
    )
