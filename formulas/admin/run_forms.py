"""Starting runs and comparisons, and what they can cost."""

from uuid import UUID

from django import forms
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils import timezone
from pydantic import PositiveInt

from formulas.admin.access import readable
from formulas.models import Dataset, EarlyStop, SeedVersion
from formulas.models.runs import DEFAULT_RECALL
from formulas.runs.cost_estimate import SeedOnDataset, estimate_job
from holistic.accounts.actors import Actor
from holistic.jobs.models import Job, Status
from holistic.jobs.queue import enqueue
from holistic.llm import gateway
from holistic.staff.views import posted


def _version(label: str) -> "forms.ModelChoiceField[SeedVersion]":
    versions = SeedVersion.objects.select_related("seed").only("number", "seed__name")
    ordered = versions.order_by("-seed", "-number")
    return forms.ModelChoiceField(ordered, label=label, empty_label="Choose a seed")


class BudgetForm(forms.Form):
    max_calls = forms.IntegerField(
        label="Most model calls",
        required=False,
        min_value=0,
        max_value=2**31 - 1,
        help_text="Empty for no limit. Matches that are left unread go to the labelling queue.",
    )


class DatasetForm(BudgetForm):
    dataset = forms.ModelChoiceField(
        Dataset.objects.ready().filter(member=None).order_by("-pk"), empty_label="Choose a dataset"
    )
    as_of = forms.DateField(
        initial=timezone.localdate,
        widget=forms.DateInput({"type": "date"}, format="%Y-%m-%d"),
        help_text="Documents' ages are taken on this day, and later ones are left out.",
    )


class RunForm(DatasetForm):
    version = _version("Seed")
    early_stop = forms.ChoiceField(label="Stop reading a subject early", choices=EarlyStop)
    recall = forms.FloatField(
        label="Share of relevant documents to find",
        required=False,
        initial=DEFAULT_RECALL,
        min_value=0.01,
        max_value=1,
        help_text="After the keywords' matches, the run reads on until it has found about this "
        "share. 0.95 is 95%, and 1 reads everything.",
    )
    field_order = ["version", "dataset", "as_of", "recall", "early_stop"]

    def clean_recall(self) -> float:
        return float(self.cleaned_data["recall"] or DEFAULT_RECALL)


class ComparisonForm(DatasetForm):
    before = _version("Before")
    after = _version("After")
    field_order = ["before", "after", "dataset", "as_of"]


class Chosen(SeedOnDataset):
    dataset: PositiveInt


def estimate(request: HttpRequest) -> JsonResponse:
    """Filtering a large dataset takes a while, so the count is a job."""
    chosen = posted(request, Chosen)
    chosen.load()
    if not readable(request, Dataset.objects.filter(pk=chosen.dataset)).exists():
        raise PermissionDenied
    job = enqueue(estimate_job, chosen, actor=Actor.staff(request))
    return JsonResponse({"job": job.pk, "cost": reverse("admin:formulas_run_cost", args=[job.pk])})


def cost(request: HttpRequest, pk: UUID) -> HttpResponse:
    job = get_object_or_404(Job, pk=pk, kind="formulas.estimate", status=Status.SUCCEEDED)
    context = {"estimate": job.result, "has_model": gateway.configured("judging")}
    return TemplateResponse(request, "formulas/parts/cost.html", context)
