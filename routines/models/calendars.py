import re
from datetime import timedelta
from typing import Any
from uuid import uuid4

from django.db import models
from django.db.models import F, Q

from holistic.accounts.actors import OwnedQuerySet
from holistic.accounts.models import Member, StaffMade
from routines.common.choices import EventKind, choices
from routines.models.subscriptions import Subscription

LONGEST_SHORT_EVENT = timedelta(days=7)


class Calendar(models.Model):
    """The state of a member's calendar. It is made by their first import."""

    member = models.OneToOneField(Member, models.CASCADE, related_name="calendar")
    imports = models.PositiveIntegerField(default=0, help_text="How many have taken effect.")
    version = models.PositiveIntegerField(
        default=0, help_text="It rises with each import, and when a series is deleted."
    )
    tidy_at = models.DateTimeField(null=True, blank=True, db_index=True)
    writer = models.UUIDField(null=True, blank=True, help_text="The claim of the storing job.")

    def __str__(self) -> str:
        return f"Calendar of {self.member}"


def in_effect_after(imports: int | F) -> Q:
    return Q(added_in__lte=imports) & (Q(removed_in=None) | Q(removed_in__gt=imports))


IN_EFFECT = Q(member__calendar=None) | in_effect_after(F("member__calendar__imports"))


class EventsInEffect(models.Manager["CalendarEvent"]):
    def get_queryset(self) -> OwnedQuerySet["CalendarEvent"]:
        events: OwnedQuerySet[CalendarEvent] = OwnedQuerySet(self.model, using=self._db)
        return events.filter(IN_EFFECT)


class CalendarEvent(models.Model):
    """One event, or a whole series.

    An import changes no row that is in effect. It adds rows and marks others under its own number,
    and all of that takes effect when `Calendar.imports` reaches the number.
    """

    class Source(models.TextChoices):
        IMPORT = "import"
        SUBSCRIPTION = "subscription"
        CHAT = "chat"
        MANUAL = "manual"

    class Shape(models.TextChoices):
        """Short events are kept apart so that an index can find a day's by their end alone."""

        SHORT = "short"
        LONG = "long"
        SERIES = "series"

    row_id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    id = models.UUIDField(
        default=uuid4, editable=False, help_text="It outlasts an import's changes."
    )
    member = models.ForeignKey(Member, models.CASCADE, related_name="calendar_events")
    uid = models.CharField("UID", max_length=255)
    source = models.CharField(max_length=20, choices=Source)
    subscription = models.ForeignKey(
        Subscription, models.CASCADE, null=True, blank=True, related_name="events"
    )
    calendar_name = models.CharField(
        max_length=80, blank=True, help_text="Of the uploaded calendar that owns it."
    )
    sequence = models.PositiveIntegerField(default=0, help_text="Its version, by its organiser.")
    summary = models.CharField(max_length=200, blank=True)
    starts_at = models.DateTimeField()
    ends_at = models.DateTimeField()
    is_floating = models.BooleanField(
        "floating",
        default=False,
        help_text="Its times are wall-clock times, kept as UTC and read in the member's zone.",
    )
    is_all_day = models.BooleanField("all day", default=False)
    is_busy = models.BooleanField("busy", default=True)
    recurrence = models.TextField(blank=True, help_text="The series and its exceptions.")
    repeats_until = models.DateTimeField(
        null=True, blank=True, help_text="A time by which the series is over, if it ends."
    )
    chosen_kind = models.CharField(
        max_length=10,
        choices=choices(EventKind),
        blank=True,
        help_text="When it is empty, the kind is guessed from the summary.",
    )
    chosen_busy = models.BooleanField(
        null=True, blank=True, help_text="A person's word, which overrules the calendar's."
    )
    shape = models.CharField(max_length=10, choices=Shape, default=Shape.LONG, editable=False)
    added_in = models.PositiveIntegerField(default=0, editable=False)
    removed_in = models.PositiveIntegerField(null=True, editable=False)

    objects = EventsInEffect()
    all_rows = models.Manager["CalendarEvent"]()

    class Meta:
        indexes = [
            models.Index(fields=["member", "shape", "ends_at"], name="events_by_end"),
            models.Index(fields=["member", "id"], name="events_by_id"),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["member", "uid", "added_in", "calendar_name"],
                name="one_event_per_uid_and_import",
            ),
            models.CheckConstraint(
                condition=Q(ends_at__gte=F("starts_at")), name="event_runs_forward"
            ),
        ]

    def __str__(self) -> str:
        return self.summary or "Busy"

    def save(self, **options: Any) -> None:
        self.set_shape()
        super().save(**options)

    @property
    def rrule(self) -> str:
        """The series' rule, such as FREQ=WEEKLY;BYDAY=MO, or nothing."""
        found = re.search(r"^RRULE:(\S+)", re.sub(r"\r?\n ", "", self.recurrence), re.MULTILINE)
        return found[1] if found else ""

    @property
    def calendar(self) -> str:
        return self.subscription.name if self.subscription else self.calendar_name

    @property
    def can_be_rewritten(self) -> bool:
        """A refresh would undo the change, and a series from a file would lose its exceptions."""
        return self.is_entered or not (self.subscription_id or self.recurrence)

    @property
    def is_entered(self) -> bool:
        return self.source not in (self.Source.IMPORT, self.Source.SUBSCRIPTION)

    def counts_as_busy(self, is_busy: bool) -> bool:
        """For the event, or one date of it, that its calendar marks so."""
        return is_busy if self.chosen_busy is None else self.chosen_busy

    def set_shape(self) -> None:
        if self.recurrence:
            self.shape = self.Shape.SERIES
        elif self.ends_at - self.starts_at > LONGEST_SHORT_EVENT:
            self.shape = self.Shape.LONG
        else:
            self.shape = self.Shape.SHORT


class CalendarDay(models.Model):
    """The dates of a member's series that touch one day in UTC, worked out ahead of need."""

    member = models.ForeignKey(Member, models.CASCADE, related_name="calendar_days")
    date = models.DateField()
    repeats = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["member", "date"], name="one_calendar_day")]

    def __str__(self) -> str:
        return f"{self.date} for {self.member}"


class CalendarFeed(StaffMade):
    """A member's secret feed address. Only the secret's SHA-256 digest is kept."""

    member = models.OneToOneField(Member, models.CASCADE, related_name="calendar_feed")
    digest = models.CharField(max_length=64, unique=True, editable=False)
    issued_at = models.DateTimeField(auto_now=True)

    objects = OwnedQuerySet.as_manager()

    def __str__(self) -> str:
        return f"Calendar feed of {self.member}"
