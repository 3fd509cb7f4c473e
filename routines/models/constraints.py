from django.db import models

from memory.models import Fact


class MemberConstraint(Fact):
    """Gives admin a page for the facts that bind plans. `constraints.queries` says which do."""

    class Meta:
        proxy = True
        verbose_name = "constraint"
        default_permissions = ["view", "change"]


class ConstraintReview(models.Model):
    """The limits that people and a model gave a constraint. Each is null until they have."""

    fact = models.OneToOneField(Fact, models.CASCADE, primary_key=True, related_name="review")
    staff_limits = models.JSONField(null=True, blank=True)
    member_limits = models.JSONField(null=True, blank=True)
    proposed_limits = models.JSONField(null=True, blank=True)
    is_outdated = models.BooleanField(
        default=False, help_text="The constraint's words changed after a person set its limits."
    )
    is_due = models.BooleanField(default=False, help_text="Staff have been asked to review it.")

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Limits of fact {self.pk}"
