from django.db import models

from memory.models.character import Character

RANGES = {"warmth": (-50, 50), "trust": (-50, 50), "familiarity": (0, 100)}


class Relationship(models.Model):
    """A person in the character's life, as they have come up in one member's chat."""

    character = models.ForeignKey(Character, models.CASCADE, related_name="+")
    member = models.ForeignKey("accounts.Member", models.CASCADE)
    person_key = models.CharField(max_length=200)
    status = models.CharField(max_length=200, blank=True)
    warmth = models.SmallIntegerField(default=0)
    trust = models.SmallIntegerField(default=0)
    familiarity = models.SmallIntegerField(default=0)
    mentions = models.PositiveIntegerField(default=0)
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["member", "character", "person_key"], name="one_relationship_per_person"
            ),
            *(
                models.CheckConstraint(
                    condition=models.Q((f"{score}__range", (low, high))),
                    name=f"relationship_{score}_in_range",
                    violation_error_message=f"Keep {score} between {low} and {high}.",
                )
                for score, (low, high) in RANGES.items()
            ),
        ]

    def __str__(self) -> str:
        return f"Relationship {self.pk}"


class RelationshipEvent(models.Model):
    relationship = models.ForeignKey(Relationship, models.CASCADE, related_name="events")
    text = models.CharField(max_length=1000)
    sentiment = models.CharField(max_length=50, blank=True)
    happened_at = models.DateTimeField()

    class Meta:
        ordering = ["happened_at", "id"]

    def __str__(self) -> str:
        return f"Event {self.pk}"
