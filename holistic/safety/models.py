from django.core.exceptions import ValidationError
from django.core.validators import RegexValidator
from django.db import models

from holistic.accounts.actors import OwnedQuerySet
from holistic.accounts.models import Member
from holistic.countries import country_choices
from holistic.safety.concerns import Concern

CONCERNS = [
    (Concern.SELF_HARM.value, "Suicide or self-harm"),
    (Concern.MEDICAL_EMERGENCY.value, "A medical emergency"),
    (Concern.DANGER.value, "Danger from or to others"),
]


class Helplines(models.Model):
    """Whom a member in one country is told to call."""

    country = models.CharField(max_length=2, unique=True, choices=country_choices)
    emergency = models.CharField("emergency number", max_length=40, help_text="For an ambulance.")
    police = models.CharField(max_length=40, blank=True, help_text="If it is another number.")
    crisis_lines = models.TextField(
        max_length=1000,
        blank=True,
        help_text="For suicide and self-harm. One on each line, as “Samaritans: 116 123”.",
    )
    abuse_lines = models.TextField(
        max_length=1000, blank=True, help_text="For violence and abuse, in the same form."
    )
    is_edited = models.BooleanField("edited by staff", default=False, editable=False)

    class Meta:
        verbose_name = "country's helplines"
        verbose_name_plural = "helplines"

    def __str__(self) -> str:
        return self.get_country_display()

    def clean(self) -> None:
        for field in ("crisis_lines", "abuse_lines"):
            if not all(map(all, named_contacts(getattr(self, field)))):
                raise ValidationError({field: "Write each line as a name, a colon and a contact."})


def named_contacts(lines: str) -> list[tuple[str, str]]:
    parts = (line.partition(":") for line in lines.splitlines() if line.strip())
    return [(name.strip(), contact.strip()) for name, _, contact in parts]


def _text(label: str, help_text: str) -> "models.TextField[str, str]":
    return models.TextField(label, max_length=1000, help_text=help_text)


class Wording(models.Model):
    """What code says in the companion's place, in one language."""

    language = models.CharField(
        max_length=3,
        unique=True,
        validators=[RegexValidator(r"\A[a-z]{2,3}\Z", "Use a code such as en or pl.")],
        help_text="An ISO 639 code, such as en.",
    )
    common_words = _text("common words", "A message with more of these is in this language.")
    self_harm = _text("suicide or self-harm", "The helplines follow it.")
    medical_emergency = _text("a medical emergency", "The emergency number follows it.")
    danger = _text("danger from or to others", "The helplines follow it.")
    unsure = _text("a less certain concern", "It follows the ordinary reply, with the helplines.")
    no_human = _text("no human reply", "It ends each of those. Say that this is an AI.")
    is_an_ai = _text("asked if it is human", "It replaces a reply that does not admit to an AI.")
    no_medical_advice = _text("a dose or a diagnosis", "It replaces a reply that gives one.")
    emergency_services = models.CharField(max_length=100, help_text="The emergency number's name.")
    local_number = models.CharField(max_length=200, help_text="Said if the country is unknown.")
    is_edited = models.BooleanField("edited by staff", default=False, editable=False)

    class Meta:
        verbose_name = "crisis reply"
        verbose_name_plural = "crisis replies"

    def __str__(self) -> str:
        return f"Replies in “{self.language}”"


class Referral(models.Model):
    """One time that a member's words raised a concern."""

    member = models.ForeignKey(Member, models.CASCADE, related_name="referrals")
    concern = models.CharField(max_length=20, choices=CONCERNS)
    is_clear = models.BooleanField()
    place = models.CharField(max_length=100, help_text="Where they said it, such as “in chat”.")
    language = models.CharField(max_length=3)
    quote = models.TextField(blank=True, help_text="Kept until the alert is resolved.")
    message_id = models.BigIntegerField(null=True, blank=True, db_index=True)
    said_at = models.DateTimeField()
    resolved_at = models.DateTimeField(null=True, blank=True)

    objects = OwnedQuerySet["Referral"].as_manager()

    class Meta:
        default_permissions = ["view"]

    def __str__(self) -> str:
        return f"Referral {self.pk}"


class ReferralCount(models.Model):
    """It names no member, so that erasure leaves it as it is."""

    month = models.DateField()
    concern = models.CharField(max_length=20, choices=CONCERNS)
    clear = models.PositiveIntegerField(default=0)
    less_certain = models.PositiveIntegerField(default=0)

    class Meta:
        default_permissions = ["view"]
        constraints = [
            models.UniqueConstraint(fields=["month", "concern"], name="one_count_a_month")
        ]

    def __str__(self) -> str:
        return f"{self.get_concern_display()}, {self.month:%B %Y}"
