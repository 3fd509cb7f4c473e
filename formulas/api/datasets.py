from typing import Any, get_args

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from pydantic import BaseModel, Field
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from formulas.api.job_kinds import DATASET_JOB
from formulas.api.seeds import FormulasView
from formulas.datasets.delete_documents import delete_documents, delete_subject
from formulas.datasets.import_job import DatasetImport, import_dataset_job
from formulas.datasets.importing import MAX_FILE_BYTES
from formulas.datasets.saving import delete_dataset
from formulas.models import Dataset, Document, Label, Seed
from formulas.runs.staff_labels import label_document
from holistic.api.job_responses import JobResponse
from holistic.api.openapi import job_route
from holistic.jobs.queue import enqueue
from holistic.tables import DateOrder


class DatasetUploadSerializer(serializers.Serializer[Any]):
    file = serializers.FileField(help_text="CSV, XLSX, JSON or JSON Lines.")
    name = serializers.CharField(max_length=200, required=False)
    text_column = serializers.CharField(max_length=200, required=False)
    subject_column = serializers.CharField(max_length=200, required=False)
    date_column = serializers.CharField(max_length=200, required=False)
    date_order = serializers.ChoiceField(get_args(DateOrder), required=False)


class DatasetSerializer(serializers.ModelSerializer[Dataset]):
    documents = serializers.IntegerField(source="document_count")
    subjects = serializers.IntegerField(source="subject_count")

    class Meta:
        model = Dataset
        fields = ["id", "name", "documents", "subjects", "columns", "created_at"]


class DocumentSerializer(serializers.ModelSerializer[Document]):
    class Meta:
        model = Document
        fields = ["id", "dataset", "row", "subject", "date", "text", "attributes"]


class LabelSerializer(serializers.ModelSerializer[Label]):
    class Meta:
        model = Label
        fields = ["document", "seed", "relevant", "fields", "author", "updated_at"]
        read_only_fields = ["document", "seed", "author"]

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        # An all-null label would settle the document as harmless.
        if attrs.get("relevant", True) and "fields" not in attrs:
            message = 'Send {"fields": {"NAME": value}}, or {"relevant": false}.'
            raise serializers.ValidationError({"fields": message})
        return attrs


class OneSubject(BaseModel):
    subject: str = Field(min_length=1)


class DatasetsView(FormulasView):
    serializer_class = DatasetSerializer
    queryset = Dataset.objects.none()
    parser_classes = [MultiPartParser]
    max_file_bytes = MAX_FILE_BYTES

    @extend_schema(operation_id="datasets_list", responses=DatasetSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Datasets, newest first."""
        return self.page(Dataset.objects.ready())

    @job_route(DatasetUploadSerializer, DATASET_JOB)
    def post(self, request: Request) -> Response:
        """Import a table of documents as a dataset."""
        file = self.upload()
        wanted = DatasetImport(**{"name": file.name, **self.validated(DatasetUploadSerializer)})
        return JobResponse(enqueue(import_dataset_job, wanted, actor=self.actor, upload=file))


class DatasetView(FormulasView):
    serializer_class = DatasetSerializer

    def get(self, request: Request, pk: int) -> Response:
        """A dataset."""
        return Response(DatasetSerializer(get_object_or_404(Dataset.objects.ready(), pk=pk)).data)

    def delete(self, request: Request, pk: int) -> Response:
        """Delete a dataset, with its labels and runs."""
        delete_dataset(get_object_or_404(Dataset.objects.ready(), pk=pk))
        return Response(status=204)


class DocumentsView(FormulasView):
    serializer_class = DocumentSerializer
    queryset = Document.objects.defer("embedding")
    filterset_fields = ["subject"]
    ordering = ("row",)

    @extend_schema(responses=DocumentSerializer(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """A dataset's documents, in file order."""
        dataset = get_object_or_404(Dataset.objects.ready(), pk=pk)
        return self.page(self.get_queryset().filter(dataset=dataset))

    @extend_schema(parameters=[OpenApiParameter("subject", required=True)], responses={204: None})
    def delete(self, request: Request, pk: int) -> Response:
        """Delete one subject: its documents, labels and verdicts, and the model's answers."""
        dataset = get_object_or_404(Dataset.objects.ready(), pk=pk)
        delete_subject(dataset=dataset, subject=self.parse_query(OneSubject).subject)
        return Response(status=204)


class DocumentView(FormulasView):
    serializer_class = DocumentSerializer

    def get(self, request: Request, pk: int) -> Response:
        """A document. A quote's offsets count the Unicode code points of its `text`."""
        document = get_object_or_404(Document, pk=pk, dataset__is_ready=True)
        return Response(DocumentSerializer(document).data)

    def delete(self, request: Request, pk: int) -> Response:
        """Delete a document. The verdicts that rested on it are worked out again without it."""
        dataset = get_object_or_404(Dataset.objects.ready(), documents=pk)
        delete_documents(dataset=dataset, documents=dataset.documents.filter(pk=pk))
        return Response(status=204)


class LabelView(FormulasView):
    serializer_class = LabelSerializer

    def put(self, request: Request, pk: int, document: int) -> Response:
        """Label a document by the seed's latest fields. Its verdicts are settled again at once."""
        version = get_object_or_404(Seed, pk=pk).latest
        found = get_object_or_404(Document, pk=document, dataset__is_ready=True)
        body = self.validated(LabelSerializer)
        fields = body["fields"] if body.get("relevant", True) else None
        label = label_document(actor=self.actor, version=version, document=found, fields=fields)
        return Response(LabelSerializer(label).data)
