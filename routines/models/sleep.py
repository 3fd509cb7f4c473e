from datetime import timedelta
from uuid import uuid4

from django.db import models
from django.db.models import F, Q

from holistic.accounts.actors import OwnedQuerySet
from holistic.accounts.models import Member


class Sleep(models.Model):
    """A night or a nap. Only `routines.sleep.recording` writes it, so that none overlap."""

    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    member = models.ForeignKey(Member, models.CASCADE, related_name="sleeps")
    starts_at = models.DateTimeField()
    ends_at = models.DateTimeField()
    day = models.DateField(help_text="The local date on which it ends.")
    is_nap = models.BooleanField("nap", default=False)
    minutes_asleep = models.PositiveIntegerField(null=True, blank=True)
    score = models.PositiveSmallIntegerField("readiness score", null=True, blank=True)
    source = models.CharField(max_length=40)

    objects = OwnedQuerySet.as_manager()

    class Meta:
        verbose_name_plural = "sleep"
        indexes = [models.Index(fields=["member", "day"])]
        constraints = [
            models.UniqueConstraint(fields=["member", "starts_at"], name="one_sleep_per_start"),
            models.CheckConstraint(
                condition=Q(ends_at__gt=F("starts_at")), name="sleep_runs_forward"
            ),
            models.CheckConstraint(condition=Q(score__lte=100), name="sleep_score_is_0_to_100"),
        ]

    def __str__(self) -> str:
        return f"{'Nap' if self.is_nap else 'Night'} ending {self.day}"

    @property
    def minutes_slept(self) -> int:
        """Time asleep where a device measured it, and otherwise time in bed."""
        in_bed = (self.ends_at - self.starts_at) // timedelta(minutes=1)
        return in_bed if self.minutes_asleep is None else self.minutes_asleep
