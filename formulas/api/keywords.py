from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from formulas.api.job_kinds import KEYWORDS_JOB
from formulas.api.runs import DatasetField
from formulas.api.seeds import FormulasView, SeedSerializer, VersionWriter, created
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
from holistic.jobs.queue import enqueue


class SuggestionSerializer(serializers.Serializer[Any]):
    dataset = DatasetField(default=None, allow_null=True)


class KeywordsSerializer(serializers.Serializer[Any]):
    keywords = serializers.ListField(
        child=serializers.CharField(max_length=MAX_KEYWORD_CHARS), allow_empty=False
    )


class SuggestKeywordsView(FormulasView):
    @job_route(SuggestionSerializer, KEYWORDS_JOB)
    def post(self, request: Request, pk: int) -> Response:
        """Suggest keywords from the seed's `expansion_hints`."""
        version = get_object_or_404(Seed, pk=pk).latest
        dataset = self.validated(SuggestionSerializer)["dataset"]
        wanted = SeedOnDataset(version=version.pk, dataset=dataset and dataset.pk)
        return JobResponse(enqueue(suggest_keywords_job, wanted, actor=self.actor))


class KeywordsView(VersionWriter):
    @extend_schema(request=KeywordsSerializer, responses={201: SeedSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Accept keywords into a new version."""
        checked, keywords = self.checked, self.validated(KeywordsSerializer)["keywords"]
        return created(store_keywords(actor=self.actor, checked=checked, keywords=keywords))

    def check(self) -> Checked:
        seed = get_object_or_404(Seed, pk=self.kwargs["pk"])
        return check_keywords(seed, self.validated(KeywordsSerializer)["keywords"])
