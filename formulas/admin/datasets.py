from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils.text import Truncator
from unfold import widgets

from formulas.admin.pages import (
    PartAdmin,
    deleted_whole,
    form_page,
    link,
    list_url,
    page_url,
    posted,
    require,
)
from formulas.datasets import delete_dataset
from formulas.jobs import DatasetImport, import_dataset_job
from formulas.models import Dataset, Document, Label
from holistic.accounts.actors import Actor
from holistic.errors import Problem
from holistic.jobs.models import Status
from holistic.jobs.queue import enqueue
from holistic.jobs.waiting import wait_for
from holistic.staff.pages import ReadOnlyAdmin

# Most files are read by then, so a refusal can be shown on the form.
WAIT_SECONDS = 5


def _optional(help_text: str) -> forms.CharField:
    widget = widgets.UnfoldAdminTextInputWidget
    return forms.CharField(required=False, max_length=200, widget=widget, help_text=help_text)


class UploadForm(forms.Form):
    file = forms.FileField(
        widget=widgets.UnfoldAdminFileFieldWidget, help_text="CSV, XLSX, JSON or JSON Lines."
    )
    name = _optional("The file's name, if left empty.")
    text_column = _optional("If it is not named “text”.")
    subject_column = _optional("If it is not named “subject”. With none, all rows are one subject.")
    date_column = _optional("If it is not named “date”.")
    date_order = forms.ChoiceField(
        required=False,
        widget=widgets.UnfoldAdminSelectWidget,
        choices=[("", "As the column shows"), ("day_first", "31/01"), ("month_first", "01/31")],
    )


@admin.register(Dataset)
class DatasetAdmin(ReadOnlyAdmin):
    list_display = ["name", "documents", "subject_count", "created_at"]
    search_fields = ["name"]
    fields = ["name", "member", "documents", "subject_count", "attributes", "created_at"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Dataset]:
        return Dataset.objects.ready().order_by("-pk")

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("formulas.add_dataset")

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        require(request, "add_dataset")

        def upload(data: dict[str, Any]) -> str:
            file, given = data["file"], {key: value for key, value in data.items() if value}
            wanted = DatasetImport.model_validate({"name": file.name, **given})
            job = enqueue(import_dataset_job, wanted, actor=Actor.staff(request), upload=file)
            wait_for(job.pk, WAIT_SECONDS)
            job.refresh_from_db()
            if job.status == Status.FAILED and job.error:
                raise Problem(job.error["detail"].removeprefix("file: "))
            if not job.result:
                messages.info(request, "The import is under way. The dataset will appear here.")
                return list_url(Dataset)
            if skipped := job.result["skipped"]:
                messages.warning(request, f"Rows with no text, left out: {skipped}.")
            return page_url(Dataset(pk=job.result["id"]))

        form = UploadForm(**posted(request))
        return form_page(self, request, form, upload, title="Upload a dataset", submit="Upload")

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        return deleted_whole(f"{dataset}, with its labels and runs" for dataset in objs)

    def delete_model(self, request: HttpRequest, obj: Dataset) -> None:
        delete_dataset(obj)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Dataset]) -> None:
        for dataset in queryset:
            delete_dataset(dataset)

    def documents(self, dataset: Dataset) -> str:
        return link(list_url(Document, dataset=dataset.pk), dataset.document_count)

    def attributes(self, dataset: Dataset) -> str:
        return ", ".join(dataset.columns) or "-"


@admin.register(Document)
class DocumentAdmin(PartAdmin):
    list_display = ["__str__", "dataset", "date", "opening"]
    search_fields = ["subject", "text"]
    fields = [("dataset", "row"), ("subject", "date"), "text", "attributes"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Document]:
        ready = Document.objects.filter(dataset__is_ready=True).select_related("dataset")
        return ready.defer("embedding").order_by("-dataset", "row")

    @admin.display(description="Text")
    def opening(self, document: Document) -> str:
        return Truncator(document.text).chars(120)


@admin.register(Label)
class LabelAdmin(PartAdmin):
    list_display = ["document", "seed", "relevant", "author", "updated_at"]
    list_select_related = ["document", "seed"]
    search_fields = ["document__subject", "author"]
