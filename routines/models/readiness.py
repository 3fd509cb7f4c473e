from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models import Q

from formulas.language import fold
from formulas.models import Dataset, Seed, Verdict
from holistic.accounts.models import Member
from holistic.alerts.models import Alert
from routines.common.choices import Readiness, choices

MAX_DAYS = 90


class ReadinessRule(models.Model):
    """What follows when a seed gives one verdict over a member's recent notes."""

    seed = models.ForeignKey(
        Seed, models.PROTECT, related_name="+", help_text="Its published version is used."
    )
    verdict = models.CharField(max_length=200, help_text="One of the seed's, such as “High Risk”.")
    days = models.PositiveSmallIntegerField(
        "days of notes",
        default=14,
        validators=[MinValueValidator(1), MaxValueValidator(MAX_DAYS)],
        help_text="How far back their messages and check-in notes are read.",
    )
    readiness_mode = models.CharField(
        "readiness",
        max_length=20,
        choices=choices(Readiness),
        blank=True,
        help_text="For plans made while the verdict stands. Empty: flag only.",
    )
    flag = models.BooleanField(default=True, help_text="Raise an alert for staff.")
    is_active = models.BooleanField("active", default=True)

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(
                fields=["seed", "verdict", "days"], name="one_rule_per_verdict_and_window"
            ),
            models.CheckConstraint(
                condition=Q(flag=True) | ~Q(readiness_mode=""),
                name="rule_has_an_effect",
                violation_error_message="A rule needs a readiness mode, a flag, or both.",
            ),
            models.CheckConstraint(
                condition=Q(days__range=(1, MAX_DAYS)), name="rule_window_is_bounded"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.seed}: {self.verdict}"

    def clean(self) -> None:
        """Take the seed's own spelling of the verdict."""
        if self.seed_id is None or not self.verdict or not self.is_active:
            return
        if (version := self.seed.published) is None:
            raise ValidationError({"seed": "It is only a draft. Review and publish it first."})
        known = {fold(str(label)): str(label) for label in version.formula.verdicts}
        if not known:
            raise ValidationError({"seed": "Its verdict is a score. A rule needs named verdicts."})
        if fold(self.verdict) not in known:
            message = f"The seed's verdicts are: {', '.join(known.values())}."
            raise ValidationError({"verdict": message})
        self.verdict = known[fold(self.verdict)]


class Assessment(models.Model):
    """A seed's latest verdict over one member's notes. Rules with one seed and window share it."""

    member = models.ForeignKey(Member, models.CASCADE, related_name="assessments")
    seed = models.ForeignKey(Seed, models.CASCADE, related_name="+")
    days = models.PositiveSmallIntegerField("days of notes")
    dataset = models.OneToOneField(Dataset, models.CASCADE, related_name="+")
    verdict = models.ForeignKey(Verdict, models.SET_NULL, null=True, blank=True, related_name="+")
    error = models.TextField(blank=True)
    basis = models.CharField(
        max_length=64, blank=True, help_text="A digest of what was judged, to notice a change."
    )
    judged_at = models.DateTimeField(null=True, blank=True)
    alert = models.OneToOneField(Alert, models.SET_NULL, null=True, blank=True, related_name="+")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["member", "seed", "days"], name="one_assessment_per_seed_and_window"
            )
        ]

    def __str__(self) -> str:
        return f"Assessment {self.pk}"
