"""The character, as staff write it."""

from django.core.validators import RegexValidator, URLValidator
from django.db import models


class Character(models.Model):
    name = models.CharField(max_length=80)
    persona = models.TextField(
        max_length=6000, help_text="Who they are and how they talk, addressed to them as “you”."
    )
    appearance = models.TextField(
        max_length=1000, blank=True, help_text="How they look in the pictures they send."
    )
    is_default = models.BooleanField(
        "default", default=False, help_text="Talks to every member who has no other character."
    )

    class Meta:
        ordering = ["name"]
        constraints = [
            models.UniqueConstraint(
                fields=["is_default"],
                condition=models.Q(is_default=True),
                name="one_default_character",
                violation_error_message="Another character is the default. "
                "Use “Make the default” in the list of characters.",
            )
        ]

    def __str__(self) -> str:
        return self.name


class Person(models.Model):
    character = models.ForeignKey(Character, models.CASCADE, related_name="people")
    name = models.CharField(max_length=100)
    description = models.CharField(max_length=300, help_text="Who they are to the character.")

    class Meta:
        ordering = ["name"]
        verbose_name_plural = "people"
        constraints = [
            models.UniqueConstraint(fields=["character", "name"], name="one_person_per_name")
        ]

    def __str__(self) -> str:
        return self.name


class VideoAction(models.Model):
    character = models.ForeignKey(Character, models.CASCADE, related_name="video_actions")
    action_id = models.CharField("action id", max_length=100, help_text="Your client's clip id.")
    description = models.CharField(max_length=200, help_text="When to play it.")

    class Meta:
        ordering = ["action_id"]
        constraints = [
            models.UniqueConstraint(fields=["character", "action_id"], name="one_video_per_id")
        ]

    def __str__(self) -> str:
        return self.action_id


class AppLink(models.Model):
    character = models.ForeignKey(Character, models.CASCADE, related_name="app_links")
    name = models.CharField(max_length=100)
    prefix = models.CharField(
        max_length=200,
        validators=[
            RegexValidator(
                r"\A[A-Za-z][A-Za-z0-9+.-]*:\S*\Z", "Start with a scheme, such as spotify:"
            )
        ],
        help_text="This link and those below it are allowed: spotify: or https://example.org/yoga",
    )

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name


class NewsFeed(models.Model):
    character = models.ForeignKey(Character, models.CASCADE, related_name="news_feeds")
    name = models.CharField(max_length=100)
    url = models.CharField(
        "address",
        max_length=500,
        validators=[URLValidator(schemes=["http", "https"])],
        help_text="An RSS or Atom feed.",
    )

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name


class AlmostMoment(models.Model):
    """Something the character nearly says. Each is offered until a member has heard it once."""

    character = models.ForeignKey(Character, models.CASCADE, related_name="almost_moments")
    feeling_id = models.SlugField("feeling", max_length=100, db_index=False)
    stage = models.CharField(max_length=50, help_text="How far it goes, such as hint or near miss.")
    expression = models.CharField(max_length=300)

    class Meta:
        ordering = ["id"]
        verbose_name = "almost-moment"

    def __str__(self) -> str:
        return self.expression
