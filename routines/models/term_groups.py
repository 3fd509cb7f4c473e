from django.db import models
from django.db.models.functions import Lower


class TermGroup(models.Model):
    """The words that break one kind of constraint, such as a tree nut allergy."""

    name = models.CharField(max_length=80)
    named_by = models.JSONField(default=list, blank=True)
    terms = models.JSONField(default=list)
    exceptions = models.JSONField(default=list, blank=True)
    tags = models.JSONField(default=list, blank=True)
    is_active = models.BooleanField("active", default=True)

    class Meta:
        ordering = ["name"]
        constraints = [
            models.UniqueConstraint(
                Lower("name"),
                name="term_group_name_unique",
                violation_error_message="A term group with this name already exists.",
            )
        ]

    def __str__(self) -> str:
        return self.name
