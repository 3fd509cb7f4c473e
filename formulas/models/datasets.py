from typing import Self

from django.db import models

from formulas.models.seeds import Seed
from holistic.accounts.models import Member

MAX_SUBJECT_CHARS = 255
ONE_SUBJECT = "all"


class DatasetQuerySet(models.QuerySet["Dataset"]):
    def ready(self) -> Self:
        return self.filter(is_ready=True)


class Dataset(models.Model):
    """Documents grouped by subject."""

    name = models.CharField(max_length=200)
    member = models.ForeignKey(
        Member,
        on_delete=models.CASCADE,
        null=True,
        blank=True,
        related_name="datasets",
        help_text="Set when the documents are one member's own words.",
    )
    columns = models.JSONField(default=list, blank=True, help_text="The attributes' names.")
    ignored_columns = models.JSONField(
        default=list, blank=True, help_text="Never read as labels, whatever their names."
    )
    document_count = models.PositiveIntegerField("documents", default=0)
    subject_count = models.PositiveIntegerField("subjects", default=0)
    # An import writes in short transactions, so as not to hold SQLite's one write lock.
    is_ready = models.BooleanField(default=False, help_text="Off until the import is complete.")
    created_at = models.DateTimeField(auto_now_add=True)

    objects = DatasetQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name


class Document(models.Model):
    """Its text never changes, so a quote's offsets stay true."""

    dataset = models.ForeignKey(Dataset, on_delete=models.CASCADE, related_name="documents")
    row = models.PositiveIntegerField(help_text="Where it stood in the file.")
    subject = models.CharField(max_length=MAX_SUBJECT_CHARS)
    date = models.DateField(null=True, blank=True)
    text = models.TextField()
    attributes = models.JSONField(default=dict, blank=True)
    embedding = models.BinaryField(null=True, help_text="Half-precision; made when first needed.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["dataset", "row"], name="one_document_per_row")
        ]
        indexes = [
            models.Index(fields=["dataset", "subject"], name="documents_of_subject"),
            models.Index(
                fields=["dataset", "row"], condition=models.Q(date=None), name="undated_documents"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.subject}, row {self.row}"


class Label(models.Model):
    """A person's reading of a document. It beats the model's, in the fields it was given for."""

    document = models.ForeignKey(Document, on_delete=models.CASCADE, related_name="labels")
    seed = models.ForeignKey(Seed, on_delete=models.CASCADE, related_name="labels")
    relevant = models.BooleanField(default=True)
    fields = models.JSONField(default=dict, blank=True, help_text="Null for a field left empty.")
    version = models.PositiveIntegerField(default=1, help_text="The one whose fields these are.")
    earlier = models.JSONField(
        default=list, blank=True, help_text="Other versions' numbers and answers, oldest first."
    )
    author = models.CharField(max_length=255)
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["document", "seed"], name="one_label_per_seed")
        ]

    def __str__(self) -> str:
        return f"Label of {self.document}"
