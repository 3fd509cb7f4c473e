"""Uploading a dataset: choosing its columns, and following its import."""

from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse, reverse_lazy

from formulas.admin.pages import form_page, page_url
from formulas.datasets.columns import LIKELY_HEADER, NO_COLUMN, likely_columns, with_sheet
from formulas.datasets.import_job import DatasetImport, import_dataset_job
from formulas.models import Dataset
from holistic.accounts.actors import Actor
from holistic.jobs.models import Job
from holistic.jobs.queue import enqueue
from holistic.staff.column_choices import ColumnChoice, chosen_file, column_choices
from holistic.staff.views import staff_page
from holistic.tables.preview import Preview, preview_of

SHOWN_AT_ONCE = 5


class UploadForm(forms.Form):
    file = forms.FileField(
        help_text="CSV, XLSX, JSON or JSON Lines, with one document a row.",
        widget=forms.FileInput({"data-preview": reverse_lazy("admin:formulas_dataset_columns")}),
    )
    name = forms.CharField(
        required=False, max_length=200, help_text="The file's name, if left empty."
    )
    # The lists for these three come with the file's first rows.
    text_column = forms.CharField(required=False)
    subject_column = forms.CharField(required=False)
    date_column = forms.CharField(required=False)
    date_order = forms.ChoiceField(
        required=False,
        choices=[("", "As the column shows"), ("day_first", "31/01"), ("month_first", "01/31")],
    )


def upload_page(request: HttpRequest, form: UploadForm, failure: str = "") -> HttpResponse:
    def upload(data: dict[str, Any]) -> str:
        file, given = data["file"], {key: value for key, value in data.items() if value}
        wanted = DatasetImport.model_validate({"name": file.name, **given})
        job = enqueue(import_dataset_job, wanted, actor=Actor.staff(request), upload=file)
        return reverse("admin:formulas_dataset_import", args=[job.pk], query=request.GET)

    if failure:
        form.fields["file"].widget.attrs["aria-invalid"] = "true"
    action = reverse("admin:formulas_dataset_add", query=request.GET)
    page: dict[str, Any] = {"action": action, "failure": failure, "template": "upload"}
    return form_page(request, form, upload, title="Upload a dataset", **page)


def first_rows(request: HttpRequest) -> HttpResponse:
    file, name = chosen_file(request)
    found = preview_of(file, LIKELY_HEADER, name=name)
    rows = [with_sheet(row) for row in found.rows]
    preview = Preview({key: found.names.get(key, key) for row in rows for key in row.cells}, rows)
    likely = likely_columns(found)
    choices = [
        ColumnChoice(field, label, likely[field], (NO_COLUMN, none) if none else None)
        for field, label, none in (
            ("text_column", "The text", ""),
            ("subject_column", "Who it is about", "None: one subject"),
            ("date_column", "Its date", "None"),
        )
    ]
    return column_choices(request, preview, choices, first=[])


def importing(request: HttpRequest, pk: UUID) -> HttpResponse:
    """Follow an import. It ends at the dataset, at the run that wanted it, or back at the form."""
    job = get_object_or_404(Job, pk=pk, kind="formulas.import_dataset")
    if job.error:
        form = UploadForm(initial=job.input)
        return upload_page(request, form, job.error["detail"].removeprefix("file: "))
    if not job.result:
        title = f"Importing {job.input['name']}"
        return staff_page(request, "formulas/importing.html", title, {"job": job})
    if "version" not in request.GET:
        return redirect(page_url(Dataset(pk=job.result["id"])))
    notes = _notes(job)
    for sentence in notes[:SHOWN_AT_ONCE]:
        messages.warning(request, sentence)
    if notes[SHOWN_AT_ONCE:]:
        messages.warning(request, "The dataset's page names the rest of what was left out.")
    chosen = {"version": request.GET["version"], "dataset": job.result["id"]}
    return redirect(reverse("admin:formulas_run_add", query=chosen))


def notes_on_import(dataset: Dataset) -> list[str]:
    """What its import left out or assumed, for as long as the job is kept."""
    job = Job.objects.filter(kind="formulas.import_dataset", reference__id=dataset.pk).first()
    return _notes(job) if job else []


def _notes(job: Job) -> list[str]:
    result = job.result or {}
    return [*result.get("warnings", []), *result.get("left_out", [])]
