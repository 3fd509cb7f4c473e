from uuid import uuid4

from django.db import models
from django.db.models import F, Q
from django.utils import timezone

from holistic.accounts.actors import OwnedQuerySet
from holistic.accounts.models import Member
from routines.common.choices import Anchor, TaskType, choices
from routines.common.limits import MAX_TITLE


class Commitment(models.Model):
    """Something that a member has decided to do again and again. Its times are local."""

    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    member = models.ForeignKey(Member, models.CASCADE, related_name="commitments")
    title = models.CharField(max_length=MAX_TITLE)
    description = models.TextField(blank=True)
    task_type = models.CharField(
        "type", max_length=20, choices=choices(TaskType), default=TaskType.WELLNESS.value
    )
    minutes = models.PositiveSmallIntegerField()
    at = models.TimeField(null=True, blank=True)
    earliest = models.TimeField(null=True, blank=True)
    latest = models.TimeField(null=True, blank=True)
    anchor = models.CharField(max_length=20, choices=choices(Anchor), blank=True)
    rrule = models.CharField("rule", max_length=200, blank=True)
    times_per_week = models.PositiveSmallIntegerField(null=True, blank=True)
    is_medication = models.BooleanField("medication", default=False)
    start = models.DateField(null=True, blank=True)
    end = models.DateField(null=True, blank=True, help_text="The last day on which it is due.")
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    objects = OwnedQuerySet.as_manager()

    class Meta:
        ordering = ["created_at", "id"]
        constraints = [
            models.CheckConstraint(
                condition=Q(end__gte=F("start")), name="commitment_runs_forward"
            ),
            models.CheckConstraint(
                condition=Q(rrule="") | Q(times_per_week=None), name="commitment_repeats_one_way"
            ),
        ]

    def __str__(self) -> str:
        return self.title
