from datetime import timedelta
from uuid import UUID, uuid4

from django.db import models
from django.db.models import F, Q

from holistic.accounts.actors import OwnedQuerySet
from holistic.accounts.models import Member


class SleepImport(models.Model):
    """An import whose rows are being written out of sight, or tidied up afterwards."""

    class State(models.TextChoices):
        WRITING = "writing"
        DONE = "done"
        ABANDONED = "abandoned"

    member = models.ForeignKey(Member, models.CASCADE, related_name="sleep_imports")
    state = models.CharField(max_length=10, choices=State, default=State.WRITING)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Sleep import {self.pk}"


def in_effect() -> Q:
    """An import's rows appear, and those that it replaces go, in the instant that it is done."""
    done = SleepImport.objects.filter(state=SleepImport.State.DONE)
    added = Q(added_by=None) | Q(added_by__in=done)
    return added & (Q(removed_by=None) | ~Q(removed_by__in=done))


def known_as(public_id: UUID) -> Q:
    return Q(pk=public_id) | Q(replaces=public_id)


class SleepManager(models.Manager["Sleep"]):
    def get_queryset(self) -> OwnedQuerySet["Sleep"]:
        return OwnedQuerySet["Sleep"](self.model, using=self._db).filter(in_effect())


class Sleep(models.Model):
    """A night or a nap. Only `routines.sleep` writes it, so that none overlap."""

    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    member = models.ForeignKey(Member, models.CASCADE, related_name="sleeps")
    starts_at = models.DateTimeField()
    ends_at = models.DateTimeField()
    day = models.DateField(help_text="The local date on which it ends.")
    is_nap = models.BooleanField("nap", default=False)
    minutes_asleep = models.PositiveIntegerField(null=True, blank=True)
    score = models.PositiveSmallIntegerField("readiness score", null=True, blank=True)
    source = models.CharField(max_length=40)
    # The records that it was made from, so that each source can correct its own. Null if the
    # row itself says all there is.
    parts = models.JSONField(null=True, editable=False)
    # These three are cleared soon after an import ends.
    added_by = models.ForeignKey(
        SleepImport, models.CASCADE, null=True, editable=False, related_name="+"
    )
    removed_by = models.ForeignKey(
        SleepImport, models.CASCADE, null=True, editable=False, related_name="+"
    )
    replaces = models.UUIDField(null=True, editable=False)

    objects = SleepManager()
    with_hidden = models.Manager["Sleep"]()

    class Meta:
        verbose_name_plural = "sleep"
        indexes = [
            models.Index(fields=["member", "day"]),
            models.Index(fields=["member", "starts_at"]),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["member", "starts_at"],
                condition=Q(added_by=None, removed_by=None),
                name="one_sleep_per_start",
            ),
            models.UniqueConstraint(
                fields=["replaces"],
                condition=Q(replaces__isnull=False),
                name="one_replacement_per_sleep",
            ),
            models.CheckConstraint(
                condition=Q(ends_at__gt=F("starts_at")), name="sleep_runs_forward"
            ),
            models.CheckConstraint(condition=Q(score__lte=100), name="sleep_score_is_0_to_100"),
        ]

    def __str__(self) -> str:
        return f"{'Nap' if self.is_nap else 'Night'} ending {self.day}"

    @property
    def public_id(self) -> UUID:
        """A sleep that an import changes keeps its id, which passes to the new row in tidying."""
        return self.replaces or self.id

    @property
    def minutes_slept(self) -> int:
        """Time asleep where a device measured it, and otherwise time in bed."""
        in_bed = (self.ends_at - self.starts_at) // timedelta(minutes=1)
        return in_bed if self.minutes_asleep is None else self.minutes_asleep
