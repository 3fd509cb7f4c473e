"""Turns, and the state that a chat carries from one to the next."""

import uuid

from django.db import models

from holistic.accounts.actors import OwnedQuerySet
from memory.models.character import Character


class Chat(models.Model):
    member = models.OneToOneField("accounts.Member", models.CASCADE)
    character = models.ForeignKey(
        Character,
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="+",
        help_text="Leave empty for the default character.",
    )
    board = models.CharField(max_length=9, default="." * 9)
    last_mover = models.CharField(max_length=1, blank=True)
    moved_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return f"Chat {self.pk}"


class Turn(models.Model):
    """A member's message and what came of it. It is also where a retry finds its place."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    member = models.ForeignKey("accounts.Member", models.CASCADE)
    message = models.OneToOneField("memory.Message", models.CASCADE, related_name="turn")
    reply = models.OneToOneField(
        "memory.Message", models.CASCADE, null=True, blank=True, related_name="reply_to_turn"
    )
    transcription = models.TextField(blank=True)
    transcription_error = models.JSONField(null=True, blank=True)
    progress = models.JSONField(
        default=dict, blank=True, help_text="The model's steps so far. Emptied when the turn ends."
    )
    result = models.JSONField(null=True, blank=True)
    started_at = models.DateTimeField()

    class Meta:
        indexes = [models.Index(fields=["member", "started_at"])]

    def __str__(self) -> str:
        return f"Turn of {self.started_at:%Y-%m-%d %H:%M}"


class AttachmentQuerySet(OwnedQuerySet["Attachment"]):
    member_path = "turn__member"


class Attachment(models.Model):
    """A picture or recording. It is in the database because workers share no disk."""

    class Kind(models.TextChoices):
        AUDIO = "audio"
        IMAGE = "image"
        SELFIE = "selfie"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    turn = models.ForeignKey(Turn, models.CASCADE, related_name="attachments")
    kind = models.CharField(max_length=10, choices=Kind)
    content_type = models.CharField(max_length=50)
    content = models.BinaryField()

    objects = AttachmentQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["turn", "kind"], name="one_attachment_of_a_kind")
        ]

    def __str__(self) -> str:
        return self.get_kind_display()


class AlmostMomentUse(models.Model):
    member = models.ForeignKey("accounts.Member", models.CASCADE)
    moment = models.ForeignKey(
        "memory.AlmostMoment", models.SET_NULL, null=True, blank=True, related_name="uses"
    )
    feeling_id = models.CharField("feeling", max_length=100)
    stage = models.CharField(max_length=50)
    expression = models.CharField(max_length=1000)
    reported = models.BooleanField(help_text="No, if it was found in the text of the reply.")
    used_at = models.DateTimeField()

    class Meta:
        verbose_name = "almost-moment use"

    def __str__(self) -> str:
        return f"Almost-moment use {self.pk}"
