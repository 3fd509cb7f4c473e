import json
from functools import cached_property
from typing import Any

from django.db import models

from formulas.language import Formula, load
from holistic.errors import Conflict, NotFound


class Seed(models.Model):
    """A policy. What it says is in its versions."""

    name = models.CharField(max_length=200)
    published_number = models.PositiveIntegerField(
        "published version", null=True, blank=True, editable=False
    )
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name

    @property
    def latest(self) -> "SeedVersion":
        return self.versions.latest("number")

    @property
    def published(self) -> "SeedVersion | None":
        return self.versions.filter(number=models.F("seed__published_number")).first()

    @property
    def current(self) -> "SeedVersion":
        """The published version or, until there is one, the latest draft."""
        return self.published or self.latest

    @property
    def working(self) -> "SeedVersion":
        """What the next draft builds on: the latest version, unless it is retired or discarded."""
        latest = self.versions.filter(is_discarded=False).latest("number")
        return self.current if latest.published_at else latest

    def version(self, number: int | None) -> "SeedVersion":
        """That version, or the current one for None."""
        try:
            return self.current if number is None else self.versions.get(number=number)
        except SeedVersion.DoesNotExist:
            raise NotFound(f"The seed has no version {number}.") from None


class SeedVersion(models.Model):
    seed = models.ForeignKey(Seed, on_delete=models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    # Text, because PostgreSQL's JSON type would reorder an enum's values.
    source = models.TextField(help_text="The Formula Seed, as JSON.")
    agenda = models.TextField(blank=True, help_text="The written policy that it must follow.")
    assumptions = models.JSONField(default=list, blank=True)
    problems = models.JSONField(default=list, blank=True, help_text="The checker's warnings.")
    renames = models.JSONField(
        default=dict, blank=True, help_text="Fields of the version before, and their names here."
    )
    author = models.CharField(max_length=255)
    created_at = models.DateTimeField(auto_now_add=True)
    published_by = models.CharField(max_length=255, blank=True)
    published_at = models.DateTimeField(null=True, blank=True)
    is_discarded = models.BooleanField(default=False, help_text="Kept, since runs may rest on it.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["seed", "number"], name="one_version_per_number")
        ]

    def __str__(self) -> str:
        return f"{self.seed} v{self.number}"

    def save(self, **options: Any) -> None:
        if not self._state.adding:
            raise Conflict("A seed's version never changes. Add a new one.")
        super().save(**options)

    @property
    def status(self) -> str:
        if self.number == self.seed.published_number:
            return "published"
        return "retired" if self.published_at else "discarded" if self.is_discarded else "draft"

    @property
    def may_rename(self) -> bool:
        """Whether its renames can still change, since no published version rests on them."""
        return not self.published_at and self.number > (self.seed.published_number or 1)

    @property
    def definition(self) -> dict[str, Any]:
        return dict(json.loads(self.source))

    @cached_property
    def formula(self) -> Formula:
        return load(self.definition)


class KeywordSuggestion(models.Model):
    """A keyword that does nothing until staff accept it into a new version."""

    seed = models.ForeignKey(Seed, on_delete=models.CASCADE, related_name="suggestions")
    keyword = models.CharField(max_length=100)
    documents = models.PositiveIntegerField(
        "new matches",
        null=True,
        blank=True,
        help_text="How many more documents it would match, in the dataset that was given.",
    )

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["seed", "keyword"], name="one_suggestion_per_keyword")
        ]

    def __str__(self) -> str:
        return self.keyword
