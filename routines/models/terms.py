from django.db import models
from django.db.models.functions import Lower

from routines.common.choices import Effort, TermKind, choices


class Term(models.Model):
    """A row of the table that gives constraints their limits: a food, a diet, an injury..."""

    name = models.CharField(max_length=80)
    kind = models.CharField(max_length=20, choices=choices(TermKind))
    other_names = models.JSONField(default=list, blank=True)
    counts_as = models.JSONField(default=list, blank=True)
    avoid_foods = models.JSONField("foods to avoid", default=list, blank=True)
    max_effort = models.CharField(
        "highest effort", max_length=20, choices=choices(Effort), blank=True
    )
    avoid_strains = models.JSONField("strains to avoid", default=list, blank=True)
    needs_review = models.BooleanField(
        default=False, help_text="A constraint that names it always goes to a person."
    )
    note = models.TextField(blank=True, max_length=5_000)
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        ordering = ["name"]
        constraints = [
            models.UniqueConstraint(
                Lower("name"),
                name="term_name_unique",
                violation_error_message="A term with this name already exists.",
            )
        ]

    def __str__(self) -> str:
        return self.name
