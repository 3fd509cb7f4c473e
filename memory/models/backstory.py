"""What is true of a character: facts, arcs and stories.

A row with a member was made up in that member's chat and is theirs alone. A row with none is
shared: staff wrote or promoted it.
"""

from typing import Any, Self, TypeVar

from django.db import models
from django.db.models import Q

from holistic.accounts.models import Member
from memory.models.character import Character
from memory.models.keys import snake_key

Row = TypeVar("Row", bound="Backstory")


class BackstoryQuerySet(models.QuerySet[Row]):
    def known_to(self, member: Member, character: Character) -> Self:
        return self.filter(Q(member=member) | Q(member=None), character=character)


class Backstory(models.Model):
    character = models.ForeignKey(Character, models.CASCADE)
    member = models.ForeignKey(
        "accounts.Member",
        models.CASCADE,
        null=True,
        blank=True,
        help_text="Leave empty to share it with every member.",
    )
    key = models.CharField(max_length=200)
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        abstract = True
        constraints = [
            models.UniqueConstraint(
                fields=["member", "character", "key"], name="one_private_%(class)s_per_key"
            ),
            models.UniqueConstraint(
                fields=["character", "key"],
                condition=Q(member=None),
                name="one_shared_%(class)s_per_key",
                violation_error_message="The character already has a shared one with this key.",
            ),
        ]

    def __str__(self) -> str:
        # Admin's log keeps this for good, so it holds nothing from a member's chat.
        return f"{self._meta.verbose_name} {self.pk}".capitalize() if self.member_id else self.key

    def clean_fields(self, exclude: Any = None) -> None:
        self.key = snake_key(self.key or "")
        super().clean_fields(exclude)


class CharacterFact(Backstory):
    class Category(models.TextChoices):
        QUIRK = "quirk"
        RELATIONSHIP = "relationship"
        EXPERIENCE = "experience"
        PREFERENCE = "preference"
        DETAIL = "detail"
        OTHER = "other"

    category = models.CharField(max_length=20, choices=Category)
    value = models.CharField(max_length=1000)

    objects = BackstoryQuerySet["CharacterFact"].as_manager()


class Arc(Backstory):
    """Something going on in the character's life."""

    class Status(models.TextChoices):
        ONGOING = "ongoing"
        RESOLVED = "resolved"
        ABANDONED = "abandoned"

    title = models.CharField(max_length=200)
    status = models.CharField(max_length=20, choices=Status, default=Status.ONGOING)
    outcome = models.CharField(max_length=1000, blank=True)

    objects = BackstoryQuerySet["Arc"].as_manager()


class ArcEvent(models.Model):
    arc = models.ForeignKey(Arc, models.CASCADE, related_name="events")
    text = models.CharField(max_length=1000)
    happened_at = models.DateTimeField()

    class Meta:
        ordering = ["happened_at", "id"]

    def __str__(self) -> str:
        return f"Event {self.pk}"


class Story(Backstory):
    title = models.CharField(max_length=200)
    summary = models.TextField(max_length=2000)
    key_details = models.TextField(
        blank=True, help_text="What must be the same in every telling, one detail a line."
    )

    objects = BackstoryQuerySet["Story"].as_manager()

    class Meta(Backstory.Meta):
        verbose_name_plural = "stories"


class Telling(models.Model):
    story = models.ForeignKey(Story, models.CASCADE, related_name="tellings")
    member = models.ForeignKey("accounts.Member", models.CASCADE)
    told_at = models.DateTimeField()

    class Meta:
        ordering = ["told_at"]

    def __str__(self) -> str:
        return f"Told on {self.told_at:%Y-%m-%d}"
