"""The page that deletes one subject of a dataset."""

from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse

from formulas.admin.access import readable
from formulas.admin.pages import page_url
from formulas.datasets.delete_documents import delete_subject
from formulas.datasets.member_subjects import member_named
from formulas.models import Dataset, Document, Label, Verdict
from holistic.staff.reach import reachable
from holistic.staff.views import staff_page
from holistic.text.sanitize import storable


def subject_deletion_url(dataset: int, subject: str) -> str:
    return reverse("admin:formulas_dataset_subject_delete", args=[dataset], query={"name": subject})


def log_deletion(request: HttpRequest, dataset: Dataset, what: str) -> None:
    """Log the deletion under the dataset, so that the log does not keep the subject's name."""
    admin.site.get_model_admin(Dataset).log_change(request, dataset, f"Deleted {what}.")


def subject_deletion(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = get_object_or_404(readable(request, Dataset.objects.ready()), pk=pk, member=None)
    subject = storable(request.GET.get("name", ""))
    documents: QuerySet[Document] = dataset.documents.filter(subject=subject)
    if not documents.exists():
        raise Http404
    if request.method == "POST":
        delete_subject(dataset=dataset, subject=subject)
        log_deletion(request, dataset, "a subject")
        messages.success(request, "The subject is deleted.")
        return redirect(page_url(dataset))
    context: dict[str, Any] = {
        "dataset": dataset,
        "subject": subject,
        "member": reachable(request, member_named(subject)).first(),
        "documents": documents.count(),
        "labels": Label.objects.filter(document__in=documents).count(),
        "verdicts": Verdict.objects.filter(run__dataset=dataset, subject=subject).count(),
    }
    return staff_page(request, "formulas/delete_subject.html", "Delete a subject", context)
