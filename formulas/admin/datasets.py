from collections import Counter
from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern, reverse
from django.utils.html import format_html
from django.utils.text import Truncator

from formulas.admin.access import readable
from formulas.admin.dataset_upload import (
    UploadForm,
    first_rows,
    importing,
    notes_on_import,
    upload_page,
)
from formulas.admin.delete_subject import log_deletion, subject_deletion, subject_deletion_url
from formulas.admin.labelling import label_any_document
from formulas.admin.pages import (
    PageAdmin,
    bound,
    deleted_whole,
    page_url,
    row_page,
)
from formulas.datasets.delete_documents import ONLY_A_COPY, delete_documents
from formulas.datasets.importing import MAX_FILE_BYTES
from formulas.datasets.saving import delete_dataset, ignore_columns
from formulas.models import Dataset, Document, Label
from formulas.runs.staff_labels import remove_label
from holistic.jobs.models import Job
from holistic.staff.column_choices import MAX_PREVIEW_BYTES
from holistic.staff.pages import DeletesEach, ReadOnlyAdmin
from holistic.staff.views import staff_path

PREVIEWED = 10


def _ignore(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = get_object_or_404(readable(request, Dataset.objects.ready()), pk=pk)
    ignore_columns(dataset, request.POST.getlist("ignored"))
    messages.success(request, "Saved. It applies to runs that you start or resume from now on.")
    return redirect(page_url(dataset))


@admin.register(Dataset)
class DatasetAdmin(DeletesEach, PageAdmin):
    list_display = ["name", "document_count", "subject_count", "created_at"]
    search_fields = ["name"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Dataset]:
        return readable(request, Dataset.objects.ready()).order_by("-pk")

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("formulas.add_dataset")

    def get_urls(self) -> list[URLPattern]:
        needs = ["formulas.add_dataset"]
        name = "formulas_dataset_import"
        following = staff_path("import/<uuid:pk>/", importing, name=name, get=needs, of=Job)
        columns = staff_path(
            "columns/",
            first_rows,
            name="formulas_dataset_columns",
            post=needs,
            max_file_bytes=MAX_PREVIEW_BYTES,
        )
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
            following,
            columns,
            subject,
            staff_path(
                "<int:pk>/ignore/",
                _ignore,
                name="formulas_dataset_ignore",
                post=["formulas.change_dataset"],
            ),
            add,
            *(url for url in super().get_urls() if url.name != add.name),
        ]

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return upload_page(request, UploadForm(**bound(request)))

    def page(self, request: HttpRequest, row: Dataset) -> HttpResponse:
        documents = row.documents.defer("embedding").order_by("row")[:PREVIEWED]
        runs = row.runs.select_related("version__seed", "job").order_by("-pk")[:PREVIEWED]
        shown = {"documents": documents, "runs": runs, "notes": notes_on_import(row)}
        return row_page(request, row, "dataset", dataset=row, **shown)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        return deleted_whole(f"{dataset}, with its labels and runs" for dataset in objs)

    def delete_model(self, request: HttpRequest, obj: Dataset) -> None:
        delete_dataset(obj)


@admin.register(Document)
class DocumentAdmin(ReadOnlyAdmin):
    show_full_result_count = False
    list_display = ["__str__", "dataset", "date", "opening", "labelling"]
    search_fields = ["subject", "text"]
    fields = [("dataset", "row"), ("subject", "date"), "text", "attributes", "labelling"]

    def get_urls(self) -> list[URLPattern]:
        needs, name = ["formulas.view_document", "formulas.view_reading"], "formulas_document_label"
        label = staff_path("<int:pk>/label/", label_any_document, name=name, get=needs, post=needs)
        return [label, *super().get_urls()]

    @admin.display(description="Label")
    def labelling(self, document: Document) -> str:
        address = reverse("admin:formulas_document_label", args=[document.pk])
        return format_html('<a class="text-link" href="{}">Label it</a>', address)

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
class LabelAdmin(DeletesEach, ReadOnlyAdmin):
    show_full_result_count = False
    list_display = ["document", "seed", "version", "relevant", "author", "updated_at"]
    list_select_related = ["document", "seed"]
    search_fields = ["document__subject", "author"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Label]:
        return readable(request, Label.objects.order_by("-pk"))

    def delete_model(self, request: HttpRequest, obj: Label) -> None:
        remove_label(obj)
