from typing import Self

from django.db import models
from django.db.models import Q
from django.utils import timezone

from holistic.accounts.actors import OwnedQuerySet
from holistic.accounts.models import Member


class Sender(models.TextChoices):
    MEMBER = "member"
    COACH = "coach"


class InboxQuerySet(OwnedQuerySet["InboxMessage"]):
    def unread_from(self, sender: str) -> Self:
        return self.filter(sender=sender, read_at=None)


class InboxMessage(models.Model):
    """A member has one conversation, which all of their coaches share."""

    member = models.ForeignKey(Member, models.CASCADE, related_name="inbox")
    sender = models.CharField(max_length=10, choices=Sender)
    author = models.TextField(blank=True, help_text="The name of the coach who wrote it.")
    text = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)
    edited_at = models.DateTimeField(null=True, blank=True)
    read_at = models.DateTimeField(null=True, blank=True, help_text="By the other side.")

    objects = InboxQuerySet.as_manager()

    class Meta:
        verbose_name = "message"
        indexes = [
            models.Index(fields=["sender", "member"], condition=Q(read_at=None), name="unread")
        ]

    def __str__(self) -> str:
        return f"Message {self.pk}"
