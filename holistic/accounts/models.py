from datetime import date, datetime
from typing import Self
from zoneinfo import ZoneInfo

from django.conf import settings
from django.contrib.auth.models import AbstractUser
from django.core.exceptions import ValidationError
from django.core.validators import RegexValidator
from django.db import models
from django.db.models import Exists, OuterRef
from django.utils.timezone import now as current_time

from holistic.accounts.actors import Actor, OwnedQuerySet
from holistic.accounts.travel import ZoneAt, zones_of
from holistic.countries import country_choices
from holistic.timezones import zone_name


class User(AbstractUser):
    """Someone who signs in to admin. Members are not users."""

    gets_alert_emails = models.BooleanField(
        "email them about alerts",
        default=True,
        help_text="It needs an email address, and a role that can resolve alerts.",
    )

    class Meta:
        verbose_name = "staff user"

    @property
    def has_left(self) -> bool:
        return not (self.is_active and self.is_staff)


def default_timezone() -> str:
    return str(settings.TIME_ZONE)


class MemberQuerySet(OwnedQuerySet["Member"]):
    member_path = "pk"

    def for_actor(self, actor: Actor) -> Self:
        if actor.member_id is not None or actor.coach_id is None:
            return super().for_actor(actor)
        own = Coaching.objects.filter(coach=actor.coach_id).values("member")
        return self.filter(models.Q(pk__in=own) | ~_has_a_coach())

    def outside_caseload(self, coach_id: int | None) -> Self:
        if coach_id is None:
            return self.none()
        own = Coaching.objects.filter(coach=coach_id).values("member")
        return self.filter(_has_a_coach()).exclude(pk__in=own)

    def without_a_coach(self) -> Self:
        return self.filter(~_has_a_coach())

    def tagged(self, tag: str) -> Self:
        """In any case. SQLite's own comparison would tell "Été" from "été"."""
        names = MemberTag.objects.order_by().values_list("name", flat=True).distinct()
        same = [name for name in names if name.casefold() == " ".join(tag.casefold().split())]
        return self.filter(pk__in=MemberTag.objects.filter(name__in=same).values("member"))


def _has_a_coach() -> Exists:
    """One who can no longer sign in does not count, or their members' alerts would go unseen."""
    # Not `coach__in=present`, for which SQLite would look up every coach for every member.
    gone = User.objects.exclude(is_active=True, is_staff=True)
    return Exists(Coaching.objects.filter(member=OuterRef("pk")).exclude(coach__in=gone))


class Member(models.Model):
    """A person being coached, known by the caller's own id."""

    user_id = models.CharField(
        "user id",
        max_length=200,
        unique=True,
        validators=[
            RegexValidator(
                r"\A(?!\.\.?\Z)[^/\x00-\x1f\x7f]+\Z",
                "An id can't hold a slash or a control character, or be only dots.",
            )
        ],
        help_text="The id that your own programs use for this person.",
    )
    name = models.CharField(max_length=200, blank=True)
    timezone = models.CharField(
        "time zone",
        max_length=64,
        default=default_timezone,
        help_text="An IANA name, such as Europe/Paris.",
    )
    country = models.CharField(
        max_length=2,
        blank=True,
        choices=country_choices,
        help_text="It chooses the helplines. Left empty, it is taken from the time zone.",
    )
    coaches: "models.ManyToManyField[User, Coaching]" = models.ManyToManyField(
        User, through="Coaching", related_name="members", blank=True
    )
    is_active = models.BooleanField(
        "active",
        default=True,
        help_text="Untick it to pause them. They then get no plans, and no drop-off alerts.",
    )
    resumed_at = models.DateTimeField(null=True, blank=True, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)

    objects = MemberQuerySet.as_manager()

    class Meta:
        permissions = [("reach_all_members", "Can reach every member, whoever their coach is")]

    def __str__(self) -> str:
        return self.name or self.user_id

    def clean(self) -> None:
        try:
            self.timezone = zone_name(self.timezone)
        except ValueError as error:
            raise ValidationError({"timezone": str(error)}) from None

    @property
    def zone(self) -> ZoneInfo:
        """At home. `zone_at` follows their trips."""
        return ZoneInfo(self.timezone)

    def zones(self) -> ZoneAt:
        """`zone_at` for many instants, with one query."""
        return zones_of(self.pk, self.zone)

    def zone_at(self, instant: datetime) -> ZoneInfo:
        return self.zones()(instant)

    def local_date(self, now: datetime) -> date:
        return now.astimezone(self.zone_at(now)).date()


class Coaching(models.Model):
    member = models.ForeignKey(Member, models.CASCADE, related_name="coachings", db_index=False)
    coach = models.ForeignKey(User, models.CASCADE, related_name="coachings")

    class Meta:
        default_permissions = ()
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["member", "coach"], name="coached_once")]

    def __str__(self) -> str:
        return str(self.coach)


class MemberTag(models.Model):
    member = models.ForeignKey(Member, models.CASCADE, related_name="tags", db_index=False)
    name = models.CharField(max_length=50)

    class Meta:
        default_permissions = ()
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["member", "name"], name="tagged_once")]

    def __str__(self) -> str:
        return self.name


class StaffView(models.Model):
    """A staff user saw a member's health data or messages."""

    member = models.ForeignKey(Member, models.CASCADE, related_name="staff_views", db_index=False)
    staff = models.CharField(max_length=150, help_text="Their username, which outlasts them.")
    page = models.CharField(max_length=100)
    address = models.TextField()
    at = models.DateTimeField(default=current_time)

    class Meta:
        default_permissions = ["view"]
        indexes = [models.Index(fields=["member", "at"], name="staff_views_of_a_member")]

    def __str__(self) -> str:
        return f"View {self.pk}"


class StaffMade(models.Model):
    """A secret of a member's that staff saw. It works only while they reach that member."""

    # The id outlasts a deleted user, whose secrets then lapse like any other leaver's.
    made_by = models.ForeignKey(
        User,
        models.DO_NOTHING,
        db_constraint=False,
        null=True,
        blank=True,
        editable=False,
        related_name="+",
    )

    class Meta:
        abstract = True


class ApiKey(StaffMade):
    """A program's credential. Only its SHA-256 digest is kept. One that expires is a token."""

    name = models.CharField(max_length=100, help_text="Shown as the author of its changes.")
    prefix = models.CharField(max_length=12, editable=False)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    member = models.ForeignKey(
        Member,
        on_delete=models.CASCADE,
        null=True,
        blank=True,
        related_name="api_keys",
        help_text="When set, the key reaches this member and nothing else.",
    )
    read_only = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)
    revoked_at = models.DateTimeField(null=True, blank=True, editable=False)
    expires_at = models.DateTimeField(null=True, blank=True, editable=False, db_index=True)
    issued_by = models.ForeignKey(
        "self", models.CASCADE, null=True, blank=True, editable=False, related_name="tokens"
    )

    class Meta:
        verbose_name = "API key"

    def __str__(self) -> str:
        return self.name

    @property
    def is_link(self) -> bool:
        """A token that staff made for the member's own page, and that no key issued."""
        return self.expires_at is not None and self.issued_by_id is None

    @property
    def actor(self) -> Actor:
        # A member's tokens are one author, so a new token can undo what the last one did.
        ref = f"tokens:{self.member_id}" if self.expires_at else f"key:{self.pk}"
        return Actor("key", self.name, self.member_id, ref=ref, has_quota=bool(self.member_id))
