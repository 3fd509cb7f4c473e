from django.db import models
from django.utils import timezone

from holistic.accounts.models import ApiKey, Member
from holistic.jobs.models import Job


class IdempotencyRecord(models.Model):
    """The answer to a POST, kept so that a repeat of it changes nothing."""

    api_key = models.ForeignKey(ApiKey, on_delete=models.CASCADE, db_index=False)
    key_digest = models.CharField(max_length=64)
    fingerprint = models.CharField(max_length=64)
    status = models.PositiveSmallIntegerField(default=0)
    headers = models.JSONField(default=dict)
    body = models.JSONField(null=True, help_text="Encrypted. Null when the answer is a job.")
    job = models.ForeignKey(Job, on_delete=models.CASCADE, null=True, related_name="+")
    member = models.ForeignKey(Member, on_delete=models.CASCADE, null=True)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["api_key", "key_digest"], name="one_answer_per_key")
        ]

    def __str__(self) -> str:
        return self.key_digest
