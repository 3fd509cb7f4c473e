from django.db import models

from routines.common.choices import Days, Effort, OpenHours, Role, TaskType, choices
from routines.common.limits import MIN_TASK_MINUTES

MAX_MINUTES = 240


class Activity(models.Model):
    """Something worth doing, which a plan can suggest."""

    slug = models.SlugField(
        max_length=80, unique=True, help_text="Check-ins follow an activity by this name."
    )
    title = models.CharField(max_length=200)
    description = models.TextField(max_length=1000, help_text="What to do, said to the member.")
    task_type = models.CharField("type", max_length=20, choices=choices(TaskType))
    role = models.CharField(
        max_length=20, choices=choices(Role), help_text="Its place in the outline of a day."
    )
    minutes = models.PositiveSmallIntegerField(default=15)
    effort = models.CharField(
        max_length=20,
        choices=choices(Effort),
        default=Effort.LIGHT.value,
        help_text="For the body. Choose None for anything that is not exercise.",
    )
    is_demanding = models.BooleanField(
        "demanding",
        default=False,
        help_text="Hard work for the mind, which is kept from bedtime and from Recovery days.",
    )
    hours = models.CharField(
        max_length=20,
        choices=choices(OpenHours),
        default=OpenHours.ANY.value,
        help_text="Daylight is 07:00 to 17:00. Sociable is 07:00 to 21:30.",
    )
    parts_of_day = models.JSONField(default=list)
    archetypes = models.JSONField(default=list, blank=True)
    # Null is "unknown", which no limit allows. An empty list is "none".
    ingredients = models.JSONField(null=True, blank=True)
    strains = models.JSONField(null=True, blank=True)
    goals = models.JSONField(default=list, blank=True)
    topics = models.JSONField(default=list, blank=True)
    days = models.CharField(
        max_length=20,
        choices=choices(Days),
        default=Days.ANY.value,
        help_text="Whether it suits only a working day, or only a day off.",
    )
    is_portable = models.BooleanField(
        "portable", default=False, help_text="It can be packed for a shift, or done at work."
    )
    is_habit = models.BooleanField(
        "habit", default=False, help_text="It is worth repeating every day at a steady hour."
    )
    grows_to = models.PositiveSmallIntegerField(
        null=True, blank=True, help_text="The minutes that it builds up to as it is kept."
    )
    is_active = models.BooleanField("active", default=True)

    class Meta:
        ordering = ["title"]
        verbose_name_plural = "activities"
        constraints = [
            models.CheckConstraint(
                condition=models.Q(minutes__range=(MIN_TASK_MINUTES, MAX_MINUTES)),
                name="activity_minutes_in_range",
                violation_error_message=(
                    f"An activity lasts {MIN_TASK_MINUTES} to {MAX_MINUTES} minutes."
                ),
            ),
            models.CheckConstraint(
                condition=models.Q(grows_to__isnull=True)
                | models.Q(grows_to__gt=models.F("minutes"), grows_to__lte=MAX_MINUTES),
                name="activity_grows_in_range",
                violation_error_message=(
                    f"An activity grows to more minutes than it starts with, up to {MAX_MINUTES}."
                ),
            ),
        ]

    def __str__(self) -> str:
        return self.title

    @property
    def is_listed(self) -> bool:
        return self.ingredients is not None and self.strains is not None
