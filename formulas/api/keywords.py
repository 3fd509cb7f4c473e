from typing import Annotated

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from pydantic import BeforeValidator, field_validator
from rest_framework.request import Request
from rest_framework.response import Response

from formulas.api.job_kinds import KEYWORDS_JOB
from formulas.api.runs import ReadyDataset
from formulas.api.seeds import Draft, FormulasView, SeedSchema, VersionWriter, created
from formulas.models import Seed
from formulas.runs.cost_estimate import SeedOnDataset
from formulas.runs.keyword_suggestions import (
    MAX_KEYWORD_CHARS,
    check_keywords,
    store_keywords,
    suggest_keywords_job,
)
from formulas.seeds.versions import Checked
from holistic.api.job_responses import JobResponse
from holistic.api.openapi import job_route
from holistic.api.schemas import Schema, trimmed
from holistic.jobs.queue import enqueue


class SuggestionRequest(Schema):
    dataset: Annotated[
        ReadyDataset | None, BeforeValidator(lambda pk: None if pk == "" else pk)
    ] = None


class KeywordsRequest(Schema):
    keywords: list[Annotated[str, trimmed(MAX_KEYWORD_CHARS)]]
    draft: Draft = False

    @field_validator("keywords")
    @classmethod
    def _not_empty(cls, keywords: list[str]) -> list[str]:
        if not keywords:
            raise ValueError("Give at least one keyword")
        return keywords


class SuggestKeywordsView(FormulasView):
    @job_route(SuggestionRequest, KEYWORDS_JOB)
    def post(self, request: Request, pk: int) -> Response:
        """Suggest keywords from the seed's `expansion_hints`."""
        version = get_object_or_404(Seed, pk=pk).current
        dataset = self.parse(SuggestionRequest).dataset
        wanted = SeedOnDataset(version=version.pk, dataset=dataset and dataset.pk)
        return JobResponse(enqueue(suggest_keywords_job, wanted, actor=self.actor))


class KeywordsView(VersionWriter):
    @extend_schema(request=KeywordsRequest, responses={201: SeedSchema})
    def post(self, request: Request, pk: int) -> Response:
        """Accept keywords into a new version."""
        checked, keywords = self.checked, self.parse(KeywordsRequest).keywords
        return created(store_keywords(actor=self.actor, checked=checked, keywords=keywords))

    def check(self) -> Checked:
        seed = get_object_or_404(Seed, pk=self.kwargs["pk"])
        body = self.parse(KeywordsRequest)
        return check_keywords(seed, body.keywords, draft=body.draft)
