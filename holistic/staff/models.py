from django.db import models
from django.utils import timezone


class Submission(models.Model):
    """A form that staff sent, kept so that a repeat of it changes nothing."""

    digest = models.CharField(max_length=64, primary_key=True)
    answer = models.TextField(blank=True, help_text="Encrypted. Empty while the form is handled.")
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.digest[:12]
