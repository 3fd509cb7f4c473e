import hashlib
import unicodedata
from typing import Any, Literal, Self, get_args

from django.db import models
from django.db.models import Q

from holistic.accounts.actors import OwnedQuerySet
from memory.models.keys import normalize_key

MAX_KEY = 100
MAX_VALUE = 1_000

Category = Literal["identity", "preference", "relationship", "context", "constraint"]
CATEGORIES: tuple[str, ...] = get_args(Category)
MEANINGS = {
    "identity": "who they are, such as their age, job or home",
    "preference": "a like or dislike, which steers suggestions",
    "relationship": "a person or pet in their life",
    "context": "a goal, a plan or something going on",
    "constraint": "an allergy, injury, illness or diet, which binds plans",
}
EXPLAINED_CATEGORIES = [(name, f"{name.capitalize()}: {MEANINGS[name]}") for name in CATEGORIES]


def key_match(key: str) -> str:
    return _digest(normalize_key(key))


def value_match(value: str) -> str:
    """Only case, spacing and a full stop are ignored: "1.5" is not "15"."""
    return _digest(" ".join(unicodedata.normalize("NFKC", value).casefold().split()).rstrip("."))


def _digest(text: str) -> str:
    # PostgreSQL can't index a long value itself.
    return hashlib.sha256(text.encode()).hexdigest()[:32]


class FactQuerySet(OwnedQuerySet["Fact"]):
    def current(self) -> Self:
        return self.filter(replaced_at=None)

    def under(self, category: str, key: str) -> Self:
        return self.filter(category=category, key_match=key_match(key))


class Fact(models.Model):
    """Something true of a member, or once true if it has `replaced_at`."""

    member = models.ForeignKey("accounts.Member", models.CASCADE, related_name="facts")
    category = models.CharField(
        max_length=20,
        choices=[(name, name.capitalize()) for name in CATEGORIES],
        help_text="A constraint is something to respect: an allergy, an injury, a diet.",
    )
    key = models.CharField(max_length=MAX_KEY, help_text="What it is about, such as “allergy”.")
    value = models.CharField(max_length=MAX_VALUE, help_text="Such as “peanuts”.")
    key_match = models.CharField(max_length=32, editable=False)
    value_match = models.CharField(max_length=32, editable=False)
    source = models.ForeignKey(
        "memory.Message",
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="facts",
        verbose_name="source message",
    )
    set_by_staff = models.BooleanField(
        default=False, editable=False, help_text="If it binds plans, only staff may remove it."
    )
    is_health_matter = models.BooleanField(
        default=False, editable=False, help_text="A model said so, and it binds plans."
    )
    stated_at = models.DateTimeField()
    replaced_at = models.DateTimeField(null=True, blank=True)
    history_of = models.ForeignKey(
        "self",
        models.CASCADE,
        null=True,
        blank=True,
        related_name="history",
        help_text="The current fact that stands in its place, however many came between.",
    )

    objects = FactQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["member", "category", "key_match", "value_match"],
                condition=Q(replaced_at=None),
                name="one_current_fact_per_value",
            ),
            models.CheckConstraint(
                condition=Q(replaced_at=None, history_of=None)
                | Q(replaced_at__isnull=False, history_of__isnull=False),
                name="replaced_fact_has_a_successor",
            ),
            models.CheckConstraint(
                condition=Q(category__in=CATEGORIES), name="fact_category_is_known"
            ),
        ]

    def __str__(self) -> str:
        # None of its words: admin's log keeps this after the fact is forgotten.
        return f"{self.category.capitalize()} fact {self.pk}"

    def save(self, **options: Any) -> None:
        self.key_match, self.value_match = key_match(self.key), value_match(self.value)
        super().save(**options)


class ForgottenFact(models.Model):
    """Stops extraction from finding a forgotten fact again. It holds keyed hashes, and no text."""

    member = models.ForeignKey("accounts.Member", models.CASCADE, related_name="forgotten_facts")
    key_mark = models.CharField(max_length=32, blank=True)
    value_marks = models.JSONField(default=list)
    forgotten_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Forgotten on {self.forgotten_at:%Y-%m-%d}"
