from uuid import uuid4
from zoneinfo import ZoneInfo

from django.db import models
from django.db.models import F, Q

from holistic.accounts.actors import OwnedQuerySet
from holistic.accounts.models import Member


class Trip(models.Model):
    """A stay in another time zone, from the instant of arriving to that of leaving."""

    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    member = models.ForeignKey(Member, models.CASCADE, related_name="trips")
    timezone = models.CharField("time zone", max_length=64)
    start = models.DateTimeField("arrives")
    end = models.DateTimeField("leaves")

    objects = OwnedQuerySet.as_manager()

    class Meta:
        ordering = ["start"]
        constraints = [
            models.CheckConstraint(condition=Q(end__gt=F("start")), name="trip_runs_forward")
        ]

    def __str__(self) -> str:
        return f"Trip to {self.timezone}"

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)
