from django.db import models

from routines.common.choices import Effort, OpenHours, Role, TaskType, choices
from routines.common.limits import MIN_TASK_MINUTES

MAX_MINUTES = 240


class Activity(models.Model):
    """Something worth doing, from which days are planned when no model is set."""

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
        help_text="Hard activities are never planned near bed or on a Recovery day.",
    )
    hours = models.CharField(
        max_length=20,
        choices=choices(OpenHours),
        default=OpenHours.ANY.value,
        help_text="Daylight is 07:00 to 17:00. Sociable is 07:00 to 21:30.",
    )
    parts_of_day = models.JSONField(default=list)
    archetypes = models.JSONField(default=list, blank=True)
    tags = models.JSONField(default=list, blank=True)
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
            )
        ]

    def __str__(self) -> str:
        return self.title
