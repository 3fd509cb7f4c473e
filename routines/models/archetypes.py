from django.db import models
from django.db.models.functions import Lower


class Archetype(models.Model):
    """A coaching style. Its words go into the prompt, and its name tags catalogue activities."""

    name = models.CharField(max_length=80)
    focus = models.CharField(max_length=120, help_text="What it is about, in a few words.")
    guidance = models.TextField(
        max_length=2000, help_text="How to plan for this kind of person. The model reads this."
    )
    is_default = models.BooleanField(
        default=False, help_text="Used when neither the request nor the profile names one."
    )

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(
                Lower("name"),
                name="archetype_name_unique",
                violation_error_message="An archetype with this name already exists.",
            ),
            models.UniqueConstraint(
                fields=["is_default"],
                condition=models.Q(is_default=True),
                name="one_default_archetype",
                violation_error_message="Another archetype is the default. Untick it first.",
            ),
        ]

    def __str__(self) -> str:
        return self.name
