import datetime as dt
from typing import Annotated, Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from pydantic import BaseModel, Field, WithJsonSchema
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from formulas.api.job_kinds import DATASET_JOB
from formulas.api.seeds import FormulasView
from formulas.datasets.delete_documents import delete_documents, delete_subject
from formulas.datasets.import_job import DatasetImport, import_dataset_job
from formulas.datasets.importing import MAX_FILE_BYTES
from formulas.datasets.saving import delete_dataset, ignore_columns
from formulas.models import Dataset, Document, Label, Seed
from formulas.runs.staff_labels import label_document, remove_label
from holistic.api.base import ListView
from holistic.api.job_responses import JobResponse
from holistic.api.openapi import job_route
from holistic.api.schemas import FormSchema, Integer, Omittable, Schema, Source, Timestamp, trimmed
from holistic.errors import Invalid
from holistic.jobs.queue import enqueue
from holistic.tables import DateOrder

Name = Annotated[str, trimmed(200)]


class DatasetUploadRequest(FormSchema):
    file: Annotated[Any, WithJsonSchema({"type": "string", "format": "binary"})] = Field(
        description="CSV, XLSX, JSON or JSON Lines."
    )
    name: Omittable[Name] = None
    text_column: Omittable[Name] = None
    subject_column: Omittable[Name] = Field(None, description="`-` for none.")
    date_column: Omittable[Name] = Field(None, description="`-` for none.")
    date_order: Omittable[DateOrder] = None
    ignored_columns: Omittable[Annotated[str, trimmed(2_000)]] = Field(
        None, description="Columns that are not labels, separated by commas."
    )


class DatasetChangeRequest(Schema):
    ignored_columns: list[Name] = Field(description="Never read as labels, whatever their names.")


class DatasetSchema(Schema):
    id: int
    name: str
    documents: Annotated[int, Source("document_count")]
    subjects: Annotated[int, Source("subject_count")]
    columns: Any = Field(description="The attributes' names.")
    ignored_columns: list[str]
    created_at: Timestamp


class DocumentSchema(Schema):
    id: int
    dataset: Annotated[int, Source("dataset_id")]
    row: int = Field(description="Where it stood in the file.")
    subject: str
    date: dt.date | None
    text: str
    attributes: Any


class LabelRequest(Schema):
    version: Integer | None = Field(None, description="Whose fields. Or the published one.")
    relevant: bool = True
    fields: Any = Field(None, description="Null for a field left empty.")


class LabelSchema(Schema):
    document: Annotated[int, Source("document_id")]
    seed: Annotated[int, Source("seed_id")]
    version: int = Field(description="The one whose fields these are.")
    relevant: bool
    fields: Annotated[dict[str, Any], Source(lambda row: row.fields if row.relevant else {})] = (
        Field(description="Null for a field left empty.")
    )
    author: str
    updated_at: Timestamp


class OneSubject(BaseModel):
    subject: str = Field(min_length=1)


class DatasetsView(ListView, FormulasView):
    queryset = Dataset.objects.none()
    parser_classes = [MultiPartParser]
    max_file_bytes = MAX_FILE_BYTES

    @extend_schema(responses=DatasetSchema)
    def get(self, request: Request) -> Response:
        """Datasets, newest first."""
        return self.page(Dataset.objects.ready(), DatasetSchema.dump_many)

    @job_route(DatasetUploadRequest, DATASET_JOB)
    def post(self, request: Request) -> Response:
        """Import a table of documents as a dataset."""
        file = self.upload()
        form = self.parse(DatasetUploadRequest, file=file)
        wanted = DatasetImport(**{"name": file.name, **form.sent()})
        return JobResponse(enqueue(import_dataset_job, wanted, actor=self.actor, upload=file))


class DatasetView(FormulasView):
    @extend_schema(responses=DatasetSchema)
    def get(self, request: Request, pk: int) -> Response:
        """A dataset."""
        return Response(DatasetSchema.dump(get_object_or_404(Dataset.objects.ready(), pk=pk)))

    @extend_schema(request=DatasetChangeRequest, responses=DatasetSchema)
    def patch(self, request: Request, pk: int) -> Response:
        """Say which columns are not labels. It applies to runs that start or resume afterwards."""
        dataset = get_object_or_404(Dataset.objects.ready(), pk=pk)
        ignore_columns(dataset, self.parse(DatasetChangeRequest).ignored_columns)
        return Response(DatasetSchema.dump(dataset))

    def delete(self, request: Request, pk: int) -> Response:
        """Delete a dataset, with its labels and runs."""
        delete_dataset(get_object_or_404(Dataset.objects.ready(), pk=pk))
        return Response(status=204)


class DocumentsView(ListView, FormulasView):
    queryset = Document.objects.defer("embedding")
    filterset_fields = ["subject"]
    ordering = ("row",)

    @extend_schema(responses=DocumentSchema)
    def get(self, request: Request, pk: int) -> Response:
        """A dataset's documents, in file order."""
        dataset = get_object_or_404(Dataset.objects.ready(), pk=pk)
        return self.page(self.get_queryset().filter(dataset=dataset), DocumentSchema.dump_many)

    @extend_schema(parameters=[OpenApiParameter("subject", required=True)])
    def delete(self, request: Request, pk: int) -> Response:
        """Delete one subject: its documents, labels and verdicts, and the model's answers."""
        dataset = get_object_or_404(Dataset.objects.ready(), pk=pk)
        delete_subject(dataset=dataset, subject=self.parse_query(OneSubject).subject)
        return Response(status=204)


class DocumentView(FormulasView):
    @extend_schema(responses=DocumentSchema)
    def get(self, request: Request, pk: int) -> Response:
        """A document. A quote's offsets count the Unicode code points of its `text`."""
        document = get_object_or_404(Document, pk=pk, dataset__is_ready=True)
        return Response(DocumentSchema.dump(document))

    def delete(self, request: Request, pk: int) -> Response:
        """Delete a document. The verdicts that rested on it are worked out again without it."""
        dataset = get_object_or_404(Dataset.objects.ready(), documents=pk)
        delete_documents(dataset=dataset, documents=dataset.documents.filter(pk=pk))
        return Response(status=204)


class LabelsView(ListView, FormulasView):
    queryset = Label.objects.none()

    @extend_schema(responses=LabelSchema)
    def get(self, request: Request, pk: int) -> Response:
        """A seed's staff labels, newest first."""
        return self.page(get_object_or_404(Seed, pk=pk).labels.all(), LabelSchema.dump_many)


class LabelView(FormulasView):
    @extend_schema(responses=LabelSchema)
    def get(self, request: Request, pk: int, document: int) -> Response:
        """A document's staff label."""
        return Response(LabelSchema.dump(get_object_or_404(Label, seed=pk, document=document)))

    def delete(self, request: Request, pk: int, document: int) -> Response:
        """Remove a label. Its document is unread until the run is resumed."""
        remove_label(get_object_or_404(Label, seed=pk, document=document))
        return Response(status=204)

    @extend_schema(request=LabelRequest, responses=LabelSchema)
    def put(self, request: Request, pk: int, document: int) -> Response:
        """Label any document, by one version's fields. Its verdicts are settled again at once."""
        seed = get_object_or_404(Seed, pk=pk)
        found = get_object_or_404(Document, pk=document, dataset__is_ready=True)
        body = self.parse(LabelRequest)
        # A label with no values would settle the document as harmless.
        if body.fields is None and (body.relevant or "fields" in body.sent()):
            raise Invalid({"fields": 'Send {"fields": {"NAME": value}}, or {"relevant": false}.'})
        version, fields = seed.version(body.version), body.fields if body.relevant else None
        label = label_document(actor=self.actor, version=version, document=found, fields=fields)
        return Response(LabelSchema.dump(label))
