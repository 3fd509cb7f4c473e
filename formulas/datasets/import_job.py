"""Importing an uploaded file as a job."""

from functools import partial
from typing import Any

from formulas.datasets.columns import ColumnMapping
from formulas.datasets.importing import import_dataset
from formulas.datasets.member_subjects import IMPORT, erased_during
from holistic.errors import Conflict
from holistic.jobs.context import JobContext
from holistic.jobs.registry import job


class DatasetImport(ColumnMapping):
    name: str


@job(IMPORT)
def import_dataset_job(job_context: JobContext, request: DatasetImport) -> dict[str, Any]:
    if not job_context.job.chunks.exists():
        raise Conflict("The file was removed when a member was erased. Upload it again.")
    with job_context.upload() as file:
        dataset, report = import_dataset(
            file,
            name=request.name,
            mapping=request,
            file_name=job_context.job.upload_name,
            writing=job_context.writing,
            progress=job_context.progress,
            erased=partial(erased_during, job_context.job),
        )
    return {
        "id": dataset.pk,
        "documents": dataset.document_count,
        "subjects": dataset.subject_count,
        "skipped": report.left_out.rows,
        "left_out": report.left_out.named(),
        "warnings": report.warnings,
    }
