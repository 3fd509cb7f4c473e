from uuid import uuid4

from django.db import models
from django.db.models import F, Q

from holistic.accounts.actors import OwnedQuerySet
from holistic.accounts.models import Member


class CalendarEvent(models.Model):
    """One event, or a whole series, which is expanded when it is asked for."""

    class Source(models.TextChoices):
        IMPORT = "import"
        CHAT = "chat"
        MANUAL = "manual"

    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    member = models.ForeignKey(Member, models.CASCADE, related_name="calendar_events")
    uid = models.CharField("UID", max_length=255)
    source = models.CharField(max_length=20, choices=Source)
    summary = models.CharField(max_length=200, blank=True)
    starts_at = models.DateTimeField()
    ends_at = models.DateTimeField()
    is_floating = models.BooleanField(
        "floating",
        default=False,
        help_text="Its times are wall-clock times, kept as UTC and read in the member's zone.",
    )
    is_all_day = models.BooleanField("all day", default=False)
    is_busy = models.BooleanField("busy", default=True)
    recurrence = models.TextField(blank=True, help_text="The series and its exceptions.")
    repeats_until = models.DateTimeField(
        null=True, blank=True, help_text="A time by which the series is over, if it ends."
    )

    objects = OwnedQuerySet.as_manager()

    class Meta:
        indexes = [models.Index(fields=["member", "ends_at"])]
        constraints = [
            models.UniqueConstraint(fields=["member", "uid"], name="one_event_per_uid"),
            models.CheckConstraint(
                condition=Q(ends_at__gte=F("starts_at")), name="event_runs_forward"
            ),
        ]

    def __str__(self) -> str:
        return self.summary or "Busy"


class CalendarFeed(models.Model):
    """A member's secret feed address. Only the secret's SHA-256 digest is kept."""

    member = models.OneToOneField(Member, models.CASCADE, related_name="calendar_feed")
    digest = models.CharField(max_length=64, unique=True, editable=False)
    issued_at = models.DateTimeField(auto_now=True)

    objects = OwnedQuerySet.as_manager()

    def __str__(self) -> str:
        return f"Calendar feed of {self.member}"
