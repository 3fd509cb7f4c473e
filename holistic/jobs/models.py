import uuid
from collections.abc import Callable
from datetime import datetime
from typing import Any, Self

from django.core.serializers.json import DjangoJSONEncoder
from django.db import models
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from holistic.accounts.actors import Actor, OwnedQuerySet
from holistic.accounts.models import Member


class Status(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    CANCELLED = "cancelled"


UNFINISHED = (Status.QUEUED, Status.RUNNING)
REFUSALS = (400, 409, 413, 415, 422)


class JobQuerySet(OwnedQuerySet["Job"]):
    def unfinished(self) -> Self:
        return self.filter(status__in=UNFINISHED)

    def retryable(self) -> Self:
        stopped = self.filter(status__in=[Status.FAILED, Status.CANCELLED])
        refused = self.model.objects.filter(status=Status.FAILED, error__status__in=REFUSALS)
        return stopped.filter(Q(upload_name="") | ~Q(pk__in=refused))

    def runnable(self, now: datetime) -> Self:
        """Queued jobs that are due and have nothing ahead of them in their lane, in turn."""
        ahead = Job.objects.filter(
            Q(status=Status.RUNNING) | Q(status=Status.QUEUED, due_at__lt=OuterRef("due_at")),
            lane=OuterRef("lane"),
        )
        due = self.filter(status=Status.QUEUED, due_at__lte=now)
        return due.filter(Q(lane="") | ~Exists(ahead)).order_by("waiting_since", "due_at")


class Job(models.Model):
    """One piece of background work. The queue only wakes workers; this row is the truth."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    kind = models.CharField(max_length=100)
    queue = models.CharField(max_length=20)
    lane = models.CharField(
        max_length=255, blank=True, help_text="Jobs that share a lane run one at a time, in order."
    )
    status = models.CharField(max_length=10, choices=Status, default=Status.QUEUED)
    member = models.ForeignKey(
        Member, on_delete=models.CASCADE, null=True, blank=True, related_name="jobs"
    )
    requested_by = models.JSONField()
    input = models.JSONField(encoder=DjangoJSONEncoder)
    extra = models.JSONField(
        default=dict, encoder=DjangoJSONEncoder, help_text="More fields for the job's API body."
    )
    upload_name = models.CharField(max_length=255, blank=True)
    reference = models.JSONField(
        null=True,
        blank=True,
        encoder=DjangoJSONEncoder,
        help_text="Where to find what the job made or, if it is kept nowhere else, the result.",
    )
    error = models.JSONField(null=True, blank=True, encoder=DjangoJSONEncoder)
    stream = models.JSONField(
        null=True, blank=True, help_text="What a caller who streams may see before the job ends."
    )
    done = models.PositiveIntegerField(default=0)
    total = models.PositiveIntegerField(default=1)
    attempts = models.PositiveSmallIntegerField(default=0)
    claim = models.UUIDField(null=True, blank=True, help_text="Identifies the running attempt.")
    lease_until = models.DateTimeField(null=True, blank=True)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    due_at = models.DateTimeField(default=timezone.now)
    waiting_since = models.DateTimeField(
        default=timezone.now, help_text="When it was due or, if later, its member was last served."
    )
    started_at = models.DateTimeField(null=True, blank=True)
    finished_at = models.DateTimeField(null=True, blank=True)
    dismissed_at = models.DateTimeField(
        null=True, blank=True, help_text="When staff said that its failure needs nothing more."
    )

    objects = JobQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["status", "queue", "waiting_since"], name="job_next_in_queue"),
            models.Index(fields=["lane", "status", "due_at"], name="job_next_in_lane"),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["lane"],
                condition=Q(status="running") & ~Q(lane=""),
                name="one_running_job_per_lane",
            )
        ]

    def __str__(self) -> str:
        return f"{self.kind} {str(self.id)[:8]}"

    @property
    def title(self) -> str:
        """For staff. A log takes `str(job)`, since a file's name may be a person's."""
        name = TITLES.get(self.kind) or self.kind.partition(".")[2].replace("_", " ").capitalize()
        return f"{name}: {self.upload_name}" if self.upload_name else name

    @property
    def is_refused(self) -> bool:
        """Its file was at fault, so the same file would be refused again."""
        is_failed_upload = self.status == Status.FAILED and bool(self.upload_name)
        return is_failed_upload and (self.error or {}).get("status") in REFUSALS

    @property
    def ended(self) -> bool:
        return self.status not in UNFINISHED

    @property
    def actor(self) -> Actor:
        return Actor(**self.requested_by)

    @property
    def result(self) -> Any:
        """What it made, as that can be read now: forgetting and deleting reach it."""
        read = RESULT_READERS.get(self.kind)
        return read(self) if read and self.reference is not None else self.reference


TITLES: dict[str, str] = {}
RESULT_READERS: dict[str, Callable[[Job], Any]] = {}


class UploadChunk(models.Model):
    """Part of a job's file, compressed. It is in the database so that any machine can read it."""

    # Chunks are stored before their job, so that no one transaction writes a whole file.
    job = models.ForeignKey(
        Job, models.CASCADE, related_name="chunks", db_index=False, db_constraint=False
    )
    created_at = models.DateTimeField(default=timezone.now)
    position = models.PositiveIntegerField()
    data = models.BinaryField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["job", "position"], name="one_chunk_per_position")
        ]

    def __str__(self) -> str:
        return f"Chunk {self.position} of {self.job_id}"
