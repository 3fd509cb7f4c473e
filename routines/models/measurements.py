from django.db import models

from holistic.accounts.actors import OwnedQuerySet
from holistic.accounts.models import Member


class Measurement(models.Model):
    """A reading such as weight, steps or mood, in the unit in which it was entered."""

    member = models.ForeignKey(Member, models.CASCADE, related_name="measurements", db_index=False)
    kind = models.CharField(max_length=80)
    value = models.FloatField()
    unit = models.CharField(max_length=20, blank=True)
    at = models.DateTimeField()
    day = models.DateField(help_text="The member's day at that time, which may outlast midnight.")

    objects = OwnedQuerySet.as_manager()

    class Meta:
        indexes = [models.Index(fields=["member", "day"])]

    def __str__(self) -> str:
        return f"Measurement {self.pk}"
