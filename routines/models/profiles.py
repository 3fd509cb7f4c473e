from django.db import models
from django.db.models import Q
from django.db.models.functions import Lower

from holistic.accounts.models import Member
from routines.common.choices import Zone, choices
from routines.models.archetypes import Archetype


class Layout(models.Model):
    """Three to seven named blocks that replace the standard five."""

    name = models.CharField(max_length=80)
    member = models.OneToOneField(
        Member,
        models.CASCADE,
        null=True,
        blank=True,
        editable=False,
        related_name="own_layout",
        help_text="Set on a layout made for one member. The others are shared.",
    )

    class Meta:
        ordering = ["name", "id"]
        constraints = [
            models.UniqueConstraint(
                Lower("name"), condition=Q(member=None), name="shared_layout_name_unique"
            )
        ]

    def __str__(self) -> str:
        return self.name


class LayoutBlock(models.Model):
    layout = models.ForeignKey(Layout, models.CASCADE, related_name="blocks")
    position = models.PositiveSmallIntegerField()
    name = models.CharField(max_length=80)
    zone_type = models.CharField("zone", max_length=20, choices=choices(Zone))
    start_time = models.TimeField(null=True, blank=True, help_text="Empty: follows their energy.")
    end_time = models.TimeField(null=True, blank=True)

    class Meta:
        ordering = ["position"]
        verbose_name = "block"
        constraints = [
            models.UniqueConstraint(
                fields=["layout", "position"], name="one_layout_block_per_position"
            )
        ]

    def __str__(self) -> str:
        return self.name


class Profile(models.Model):
    """How one member's days are planned."""

    member = models.OneToOneField(Member, models.CASCADE, related_name="routine_profile")
    archetype = models.ForeignKey(
        Archetype, models.PROTECT, null=True, blank=True, help_text="Empty: the default one."
    )
    wake_time = models.TimeField(null=True, blank=True)
    bed_time = models.TimeField(
        null=True, blank=True, help_text="May be after midnight, or the next noon on a night shift."
    )
    weekly_hours = models.JSONField(
        default=dict, blank=True, help_text="Other hours for some days of the week."
    )
    sleep_hours = models.FloatField(null=True, blank=True, help_text="Empty: 8 hours.")
    commute_minutes = models.PositiveSmallIntegerField(
        null=True, blank=True, help_text="Each way, before and after work."
    )
    meals = models.JSONField(null=True, blank=True, help_text="Empty: all three.")
    tasks_per_day = models.PositiveSmallIntegerField(
        null=True, blank=True, help_text="Suggestions are added until a day has this many tasks."
    )
    layout = models.ForeignKey(
        Layout, models.SET_NULL, null=True, blank=True, help_text="Empty: the standard five blocks."
    )
    preferences = models.JSONField(
        default=dict, blank=True, help_text="Used for every plan. A request's own come first."
    )
    prepare_tomorrow = models.BooleanField(
        default=False, help_text="Plan each day twelve hours before they wake."
    )
    prepared_for = models.DateField(null=True, blank=True, editable=False)

    def __str__(self) -> str:
        return f"Profile of {self.member}"
