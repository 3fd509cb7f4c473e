from collections import Counter
from typing import Any
from uuid import UUID

from django import forms
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern, reverse
from django.utils.html import format_html
from django.utils.text import Truncator

from formulas.admin.access import readable
from formulas.admin.delete_subject import log_deletion, subject_deletion, subject_deletion_url
from formulas.admin.pages import (
    PageAdmin,
    PartAdmin,
    bound,
    deleted_whole,
    form_page,
    page_url,
    row_page,
)
from formulas.datasets.delete_documents import ONLY_A_COPY, delete_documents
from formulas.datasets.import_job import DatasetImport, import_dataset_job
from formulas.datasets.importing import MAX_FILE_BYTES
from formulas.datasets.saving import delete_dataset
from formulas.models import Dataset, Document, Label
from holistic.accounts.actors import Actor
from holistic.jobs.models import Job
from holistic.jobs.queue import enqueue
from holistic.staff.pages import ReadOnlyAdmin
from holistic.staff.views import staff_page, staff_path

PREVIEWED = 10


def _optional(help_text: str) -> forms.CharField:
    return forms.CharField(required=False, max_length=200, help_text=help_text)


class UploadForm(forms.Form):
    file = forms.FileField(help_text="CSV, XLSX, JSON or JSON Lines, with one document a row.")
    name = _optional("The file's name, if left empty.")
    text_column = _optional("If it is not named “text”.")
    subject_column = _optional("If it is not named “subject”. With none, all rows are one subject.")
    date_column = _optional("If it is not named “date”.")
    date_order = forms.ChoiceField(
        required=False,
        choices=[("", "As the column shows"), ("day_first", "31/01"), ("month_first", "01/31")],
    )


def _upload_page(request: HttpRequest, form: UploadForm, failure: str = "") -> HttpResponse:
    def upload(data: dict[str, Any]) -> str:
        file, given = data["file"], {key: value for key, value in data.items() if value}
        wanted = DatasetImport.model_validate({"name": file.name, **given})
        job = enqueue(import_dataset_job, wanted, actor=Actor.staff(request), upload=file)
        return reverse("admin:formulas_dataset_import", args=[job.pk], query=request.GET)

    if failure:
        form.fields["file"].widget.attrs["aria-invalid"] = "true"
    action = reverse("admin:formulas_dataset_add", query=request.GET)
    page: dict[str, Any] = {"submit": "Upload", "action": action, "failure": failure}
    return form_page(request, form, upload, title="Upload a dataset", **page)


def _importing(request: HttpRequest, pk: UUID) -> HttpResponse:
    """Follow an import. It ends at the dataset, at the run that wanted it, or back at the form."""
    job = get_object_or_404(Job, pk=pk, kind="formulas.import_dataset")
    if job.error:
        form = UploadForm(initial=job.input)
        return _upload_page(request, form, job.error["detail"].removeprefix("file: "))
    if not job.result:
        title = f"Importing {job.input['name']}"
        return staff_page(request, "formulas/importing.html", title, {"job": job})
    if skipped := job.result["skipped"]:
        messages.warning(request, f"Rows with no text, left out: {skipped}.")
    if "version" in request.GET:
        chosen = {"version": request.GET["version"], "dataset": job.result["id"]}
        return redirect(reverse("admin:formulas_run_add", query=chosen))
    return redirect(page_url(Dataset(pk=job.result["id"])))


@admin.register(Dataset)
class DatasetAdmin(PageAdmin):
    list_display = ["name", "document_count", "subject_count", "created_at"]
    search_fields = ["name"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Dataset]:
        return readable(request, Dataset.objects.ready()).order_by("-pk")

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("formulas.add_dataset")

    def get_urls(self) -> list[URLPattern]:
        needs = ["formulas.add_dataset"]
        name = "formulas_dataset_import"
        importing = staff_path("import/<uuid:pk>/", _importing, name=name, get=needs)
        deletes = ["formulas.delete_document"]
        subject = staff_path(
            "<int:pk>/subject/delete/",
            subject_deletion,
            name="formulas_dataset_subject_delete",
            get=deletes,
            post=deletes,
        )
        add = staff_path(
            "add/",
            self.add_view,
            name="formulas_dataset_add",
            get=needs,
            post=needs,
            max_file_bytes=MAX_FILE_BYTES,
        )
        return [
            importing,
            subject,
            add,
            *(url for url in super().get_urls() if url.name != add.name),
        ]

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return _upload_page(request, UploadForm(**bound(request)))

    def page(self, request: HttpRequest, row: Dataset) -> HttpResponse:
        documents = row.documents.defer("embedding").order_by("row")[:PREVIEWED]
        runs = row.runs.select_related("version__seed", "job").order_by("-pk")[:PREVIEWED]
        return row_page(request, row, "dataset", dataset=row, documents=documents, runs=runs)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        return deleted_whole(f"{dataset}, with its labels and runs" for dataset in objs)

    def delete_model(self, request: HttpRequest, obj: Dataset) -> None:
        delete_dataset(obj)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Dataset]) -> None:
        for dataset in queryset:
            delete_dataset(dataset)


@admin.register(Document)
class DocumentAdmin(ReadOnlyAdmin):
    show_full_result_count = False
    list_display = ["__str__", "dataset", "date", "opening"]
    search_fields = ["subject", "text"]
    fields = [("dataset", "row"), ("subject", "date"), "text", "attributes"]

    def get_fields(self, request: HttpRequest, obj: Document | None = None) -> list[Any]:
        return [*self.fields, *["whole_subject"] * self.has_delete_permission(request, obj)]

    def has_delete_permission(self, request: HttpRequest, obj: Document | None = None) -> bool:
        return not (obj and obj.dataset.member_id) and super().has_delete_permission(request, obj)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        fate = "with its labels and quotes. Its subject's verdicts are worked out again without it."
        copies = [f"{each}: {ONLY_A_COPY}" for each in objs if each.dataset.member_id]
        return deleted_whole((f"{each}, {fate}" for each in objs), protected=copies)

    def log_deletions(self, request: HttpRequest, queryset: Any) -> Any:
        for dataset, count in Counter(each.dataset for each in queryset).items():
            log_deletion(request, dataset, f"{count} document(s)")

    def delete_model(self, request: HttpRequest, obj: Document) -> None:
        self.delete_queryset(request, Document.objects.filter(pk=obj.pk))

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Document]) -> None:
        for dataset in Dataset.objects.filter(pk__in=queryset.values("dataset")):
            delete_documents(dataset=dataset, documents=queryset)

    @admin.display(description="Subject's other documents")
    def whole_subject(self, document: Document) -> str:
        address = subject_deletion_url(document.dataset_id, document.subject)
        return format_html('<a class="text-link" href="{}">Delete the whole subject</a>', address)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Document]:
        ready = Document.objects.filter(dataset__is_ready=True).select_related("dataset")
        return readable(request, ready).defer("embedding").order_by("-dataset", "row")

    @admin.display(description="Text")
    def opening(self, document: Document) -> str:
        return Truncator(document.text).chars(120)


@admin.register(Label)
class LabelAdmin(PartAdmin):
    list_display = ["document", "seed", "relevant", "author", "updated_at"]
    list_select_related = ["document", "seed"]
    search_fields = ["document__subject", "author"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Label]:
        return readable(request, Label.objects.order_by("-pk"))
