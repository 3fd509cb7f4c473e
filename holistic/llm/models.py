from django.db import models
from django.utils import timezone

from holistic.accounts.models import Member
from holistic.jobs.models import Job


class ModelCall(models.Model):
    """One request to the provider. Prompts and replies are not kept: they hold members' text."""

    purpose = models.CharField(max_length=100)
    model = models.CharField(max_length=200)
    outcome = models.CharField(max_length=40, help_text="`ok`, or the failure's code.")
    detail = models.TextField(blank=True)
    input_tokens = models.PositiveIntegerField(default=0)
    output_tokens = models.PositiveIntegerField(default=0)
    seconds = models.FloatField()
    began_unmarked = models.BooleanField(
        null=True, help_text="Whether a free reply began with reasoning that had no opening tag."
    )
    job = models.ForeignKey(
        Job, on_delete=models.SET_NULL, null=True, blank=True, related_name="model_calls"
    )
    member = models.ForeignKey(
        Member, on_delete=models.CASCADE, null=True, blank=True, related_name="model_calls"
    )
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return f"{self.purpose}: {self.outcome}"
