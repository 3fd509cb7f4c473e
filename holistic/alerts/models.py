from typing import Self

from django.db import models
from django.db.models import Q
from django.utils import timezone

from holistic.accounts.actors import OwnedQuerySet
from holistic.accounts.models import Member


class Kind(models.TextChoices):
    CRISIS = "crisis"
    CONSTRAINT = "constraint"
    VERDICT = "verdict"
    CLASH = "clash"
    DROP_OFF = "drop_off", "Drop-off"


class Gravity(models.IntegerChoices):
    LOW = 1
    MEDIUM = 2
    HIGH = 3
    URGENT = 4


class AlertQuerySet(OwnedQuerySet["Alert"]):
    def open(self) -> Self:
        return self.filter(resolved_at=None)

    def gravest_first(self) -> Self:
        """Among equals, whoever has waited longest comes first."""
        return self.order_by("-gravity", "opened_at", "pk")


class Alert(models.Model):
    """It holds none of the member's words. Pages read those from its source, while that exists."""

    member = models.ForeignKey(Member, models.CASCADE, related_name="alerts")
    kind = models.CharField(max_length=20, choices=Kind)
    key = models.CharField(max_length=200, help_text="Names the cause, which has one alert.")
    summary = models.TextField()
    gravity = models.PositiveSmallIntegerField(choices=Gravity)
    evidence = models.JSONField(default=list, help_text="Ids of what it rests on.")
    source = models.CharField(max_length=40, blank=True, help_text="The kind of row to quote.")
    source_id = models.CharField(max_length=100, blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    opened_at = models.DateTimeField(default=timezone.now, help_text="When it last opened.")
    resolved_at = models.DateTimeField(null=True, blank=True)
    resolved_by = models.CharField(
        max_length=255, blank=True, help_text="Empty if its cause went away."
    )
    revision = models.PositiveIntegerField(default=1, help_text="It rises when things get worse.")
    needs_email = models.BooleanField(default=True)

    objects = AlertQuerySet.as_manager()

    class Meta:
        default_permissions = ["view", "change"]
        constraints = [
            models.UniqueConstraint(fields=["member", "kind", "key"], name="one_alert_per_cause")
        ]
        indexes = [
            models.Index(
                fields=["-gravity", "opened_at"], condition=Q(resolved_at=None), name="open_alerts"
            )
        ]

    def __str__(self) -> str:
        return f"Alert {self.pk}"

    @property
    def is_open(self) -> bool:
        return self.resolved_at is None
