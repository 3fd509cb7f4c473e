from typing import Self

from django.db import models
from django.db.models import Q
from django.utils.text import Truncator

from holistic.accounts.actors import OwnedQuerySet

MAX_TEXT = 20_000
MAX_LABEL = 200


class MessageQuerySet(OwnedQuerySet["Message"]):
    def unread(self) -> Self:
        """Those that still wait to be read for facts."""
        return self.filter(extraction_due__isnull=False)


class Message(models.Model):
    """Something said, in chat or before an import. Its words never change: indexes rely on it."""

    class Role(models.TextChoices):
        USER = "user", "Member"
        ASSISTANT = "assistant", "Coach"

    member = models.ForeignKey("accounts.Member", models.CASCADE, related_name="messages")
    external_id = models.CharField(max_length=MAX_LABEL, blank=True)
    conversation = models.CharField(max_length=MAX_LABEL, blank=True)
    speaker = models.CharField(max_length=MAX_LABEL, blank=True)
    role = models.CharField(max_length=10, choices=Role)
    text = models.TextField()
    sent_at = models.DateTimeField()
    embedding = models.BinaryField(null=True)
    extraction_due = models.DateTimeField(
        null=True, editable=False, help_text="Set while the message waits to be read for facts."
    )
    extraction_failures = models.PositiveSmallIntegerField(default=0, editable=False)

    objects = MessageQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["member", "external_id"],
                condition=~Q(external_id=""),
                name="one_message_per_external_id",
            ),
            models.CheckConstraint(
                condition=Q(role__in=["user", "assistant"]), name="message_role_is_known"
            ),
        ]
        indexes = [
            models.Index(fields=["member", "sent_at"], name="message_by_time"),
            models.Index(fields=["member"], condition=Q(embedding=None), name="message_to_embed"),
            models.Index(
                fields=["member", "extraction_due"],
                condition=Q(extraction_due__isnull=False),
                name="message_to_extract",
            ),
        ]

    def __str__(self) -> str:
        # None of its words: admin's log keeps this after the message is deleted.
        return f"Message {self.pk}"

    @property
    def excerpt(self) -> str:
        return Truncator(self.text).chars(80)
