from datetime import date, timedelta
from uuid import UUID, uuid4, uuid5

from django.db import models
from django.utils import timezone

from holistic.accounts.actors import OwnedQuerySet
from holistic.accounts.models import Member
from routines.common.limits import MAX_TITLE


class Programme(models.Model):
    """Weeks of commitments that a coach writes once. Only `routines.programmes` changes it."""

    name = models.CharField(max_length=MAX_TITLE)
    description = models.TextField(blank=True)
    weeks = models.PositiveSmallIntegerField()
    steps = models.JSONField(default=list, help_text="Commitments, each with an id and its weeks.")
    revision = models.PositiveIntegerField(default=1)
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    def __str__(self) -> str:
        return self.name

    def last_day(self, start: date) -> date:
        return start + timedelta(weeks=self.weeks, days=-1)


class Enrolment(models.Model):
    """One member's time in a programme."""

    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    programme = models.ForeignKey(Programme, models.CASCADE, related_name="enrolments")
    member = models.ForeignKey(Member, models.CASCADE, related_name="enrolments")
    start = models.DateField()
    end = models.DateField(help_text="Its last day. It is before `start` if it never began.")
    ends_early = models.BooleanField(default=False, help_text="A person chose its last day.")
    revision = models.PositiveIntegerField(default=0, help_text="The programme's, as last applied.")
    steps = models.JSONField(default=dict, help_text="By step: what they were given, and changed.")
    held_back = models.JSONField(default=list, help_text="The steps that they don't get, and why.")
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    objects = OwnedQuerySet.as_manager()

    def __str__(self) -> str:
        return f"Enrolment from {self.start}"

    def commitment_id(self, step_id: str) -> UUID:
        return uuid5(self.id, step_id)

    @property
    def commitment_ids(self) -> list[UUID]:
        return [self.commitment_id(step_id) for step_id in self.steps]
