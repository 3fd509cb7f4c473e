from uuid import uuid4

from django.db import models

from holistic.accounts.actors import OwnedQuerySet
from holistic.accounts.models import Member

LONGEST_VALIDATOR = 500


class Subscription(models.Model):
    """A calendar that is fetched from its address, and that owns the events read from there."""

    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    member = models.ForeignKey(Member, models.CASCADE, related_name="subscriptions")
    name = models.CharField(max_length=80)
    email = models.EmailField(
        blank=True,
        help_text="The member's address in invitations, so that those they declined are free. "
        "It is needed only if the calendar does not tell it.",
    )
    sealed_url = models.TextField(editable=False)
    host = models.CharField("server", max_length=255, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)
    refreshed_at = models.DateTimeField(
        null=True, editable=False, help_text="When the events were last known to be current."
    )
    checked_at = models.DateTimeField(null=True, editable=False)
    due_at = models.DateTimeField(editable=False, db_index=True)
    error = models.TextField(blank=True, editable=False)
    events_read = models.PositiveIntegerField("events", default=0, editable=False)
    left_out = models.JSONField(default=list, editable=False)
    is_slow = models.BooleanField(default=False, editable=False)
    etag = models.CharField(max_length=LONGEST_VALIDATOR, blank=True, editable=False)
    last_modified = models.CharField(max_length=LONGEST_VALIDATOR, blank=True, editable=False)
    fingerprint = models.CharField(max_length=64, blank=True, editable=False)

    objects = OwnedQuerySet.as_manager()

    class Meta:
        verbose_name = "subscribed calendar"

    def __str__(self) -> str:
        return self.name

    @property
    def reading(self) -> dict[str, str]:
        """The fields that decide which events it gives."""
        return {"sealed_url": self.sealed_url, "email": self.email}
