from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from formulas.api.job_kinds import KEYWORDS_JOB
from formulas.api.runs import DatasetField
from formulas.api.seeds import FormulasView, SeedSerializer, created
from formulas.jobs import SeedOnDataset, suggest_keywords_job
from formulas.models import Seed
from formulas.suggestions import MAX_KEYWORD_CHARS, accept_keywords
from holistic.api.job_answers import JobResponse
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


class KeywordsView(FormulasView):
    @extend_schema(request=KeywordsSerializer, responses={201: SeedSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Accept keywords into a new version."""
        seed, body = get_object_or_404(Seed, pk=pk), self.validated(KeywordsSerializer)
        return created(accept_keywords(actor=self.actor, seed=seed, keywords=body["keywords"]))
