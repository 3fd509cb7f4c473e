from typing import Self, cast

from django.db import models
from django.db.models import Q

from formulas.models.datasets import MAX_SUBJECT_CHARS, Dataset, Document
from formulas.models.seeds import SeedVersion
from holistic.accounts.models import Member
from holistic.jobs.models import Job

DEFAULT_RECALL = 0.95


class EarlyStop(models.TextChoices):
    PROVEN = "proven", "When the verdict is proven"
    OFF = "off", "Never"
    SEED = "seed", "When the seed says so (unproven)"


class Extraction(models.Model):
    """A good answer from the model, kept so that it is paid for once."""

    key = models.CharField(
        max_length=64, primary_key=True, help_text="A digest of text, fields, prompt and model."
    )
    member = models.ForeignKey(
        Member, on_delete=models.CASCADE, null=True, blank=True, related_name="extractions"
    )
    # It outlives its dataset, so it keeps the subject by which an erasure can still find it.
    subject = models.CharField(max_length=MAX_SUBJECT_CHARS, blank=True, db_index=True)
    document = models.ForeignKey(
        Document, on_delete=models.SET_NULL, null=True, blank=True, related_name="+"
    )
    fields = models.JSONField(null=True, help_text="Null when the document is not relevant.")
    spans = models.JSONField(default=list)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.key[:12]


class Run(models.Model):
    """One version of a seed over one dataset."""

    version = models.ForeignKey(SeedVersion, on_delete=models.PROTECT, related_name="runs")
    dataset = models.ForeignKey(Dataset, on_delete=models.CASCADE, related_name="runs")
    as_of = models.DateField(help_text="The day on which documents' ages are taken.")
    early_stop = models.CharField(
        "stop reading", max_length=10, choices=EarlyStop, default=EarlyStop.PROVEN
    )
    use_filter = models.BooleanField(default=True)
    recall = models.FloatField(default=DEFAULT_RECALL, help_text="The share to find.")
    coverage = models.JSONField(
        default=dict, editable=False, help_text="What it had read and missed, when it ended."
    )
    max_calls = models.PositiveIntegerField(null=True, blank=True)
    model_calls = models.PositiveIntegerField(default=0)
    readers = models.JSONField(
        default=list, editable=False, help_text="A digest of each model and prompt that it used."
    )
    warnings = models.JSONField(default=list, blank=True)
    error = models.TextField(blank=True, help_text="Set when every model call failed.")
    job = models.ForeignKey(Job, on_delete=models.SET_NULL, null=True, blank=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    finished_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return f"{self.version} on {self.dataset}"

    @property
    def status(self) -> str:
        """Its job's status. Jobs are pruned in time; runs stay."""
        if self.job:
            return self.job.status
        return "failed" if self.error else "succeeded" if self.finished_at else "cancelled"

    @property
    def estimated_recall(self) -> float | None:
        return cast(float | None, self.coverage.get("estimate"))

    @property
    def recall_interval(self) -> list[float] | None:
        return cast(list[float] | None, self.coverage.get("interval"))

    @property
    def documents(self) -> models.QuerySet[Document]:
        """The dataset as it stood on `as_of`. A document with no date always counts."""
        return Document.objects.filter(dataset=self.dataset_id).exclude(date__gt=self.as_of)


class WholeVerdicts(models.Manager["Verdict"]):
    def get_queryset(self) -> models.QuerySet["Verdict"]:
        return super().get_queryset().filter(is_whole=True)


class Verdict(models.Model):
    class Status(models.TextChoices):
        DECIDED = "decided"
        UNDECIDED = "undecided"

    run = models.ForeignKey(Run, on_delete=models.CASCADE, related_name="verdicts")
    subject = models.CharField(max_length=MAX_SUBJECT_CHARS)
    status = models.CharField(max_length=10, choices=Status)
    label = models.TextField("verdict", blank=True)
    output = models.JSONField(default=dict)
    possible_verdicts = models.JSONField(default=list)
    partial = models.BooleanField(help_text="Unread documents could change the numbers.")
    proven = models.BooleanField(help_text="No unread document could change the verdict.")
    filtered_out = models.PositiveIntegerField()
    unread = models.PositiveIntegerField()
    context = models.JSONField(default=dict, blank=True)
    trace = models.JSONField(default=list, blank=True)
    error = models.TextField(blank=True)
    is_whole = models.BooleanField(
        default=True, help_text="Off while its readings are being stored or deleted."
    )
    change_pending = models.UUIDField(
        null=True, blank=True, help_text="Names the last change, until it is worked out again."
    )

    objects = WholeVerdicts()
    stored = models.Manager["Verdict"]()

    class Meta:
        indexes = [
            models.Index(
                fields=["run"], condition=Q(change_pending__isnull=False), name="verdicts_to_settle"
            )
        ]
        constraints = [
            models.UniqueConstraint(fields=["run", "subject"], name="one_verdict_per_subject"),
            models.CheckConstraint(
                condition=Q(status="decided") | Q(label="", proven=False),
                name="undecided_has_no_verdict",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.subject}: {self.label or self.status}"


class ReadingQuerySet(models.QuerySet["Reading"]):
    def to_label(self) -> Self:
        """The labelling queue: what stands between a subject and its verdict."""
        return self.filter(
            source=Reading.Source.UNREAD,
            verdict__status=Verdict.Status.UNDECIDED,
            verdict__is_whole=True,
        )


class Reading(models.Model):
    """What a run made of one document that it did not filter out."""

    class Source(models.TextChoices):
        STAFF = "staff", "Staff label"
        COLUMNS = "columns", "Imported label"
        MODEL = "model", "Model"
        UNREAD = "unread", "Unread"

    verdict = models.ForeignKey(Verdict, on_delete=models.CASCADE, related_name="readings")
    document = models.ForeignKey(Document, on_delete=models.CASCADE, related_name="readings")
    source = models.CharField(max_length=10, choices=Source)
    fields = models.JSONField(null=True, blank=True, help_text="Null if unread or not relevant.")
    spans = models.JSONField(default=list, blank=True, help_text="Each quote's start and end.")
    reason = models.TextField("why unread", blank=True)

    objects = ReadingQuerySet.as_manager()

    class Meta:
        verbose_name = "document to label"
        verbose_name_plural = "labelling queue"
        constraints = [
            models.UniqueConstraint(fields=["verdict", "document"], name="one_reading_per_document")
        ]

    def __str__(self) -> str:
        return str(self.document)
