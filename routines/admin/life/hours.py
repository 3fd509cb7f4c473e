from datetime import datetime
from itertools import groupby
from typing import Any

from django import forms
from django.http import HttpRequest

from holistic.accounts.models import Member
from holistic.errors import as_invalid
from holistic.staff.panels import MEMBER
from routines.admin.life.editing_in_place import PanelForm, clock_field, posts_to
from routines.common.choices import Meal
from routines.common.weekdays import WEEKDAY_NAMES
from routines.models import Profile
from routines.profiles.editing import PLAIN_FIELDS, ProfileChange, change_profile, profile_of
from routines.profiles.hours import DAY_KEYS, hours_on, own_times
from routines.timing.busy_time import DEFAULT_COMMUTE
from routines.timing.local_time import DAY_MINUTES

TIMES = {"wake_time": "up", "bed_time": "bed"}


def _number(example: object) -> forms.NumberInput:
    return forms.NumberInput({"placeholder": example})


class HoursForm(PanelForm):
    """A weekday's fields are named as the API's refusals name them."""

    wake_time = clock_field("Up at", "7 am")
    bed_time = clock_field("Bed at", "11 pm")
    sleep_hours = forms.FloatField(label="Hours of sleep", required=False, widget=_number(8))
    commute_minutes = forms.IntegerField(
        label="Commute, minutes", required=False, widget=_number(DEFAULT_COMMUTE)
    )
    tasks_per_day = forms.IntegerField(
        label="Tasks a day", required=False, widget=_number("15 to 25")
    )

    def __init__(self, data: Any, profile: Profile) -> None:
        super().__init__(data, {name: getattr(profile, name) for name in self.base_fields})
        for meal in Meal:
            self.fields[meal.value] = forms.BooleanField(required=False)
            self.initial[meal.value] = profile.meals is None or meal in profile.meals
        for weekday, key in enumerate(DAY_KEYS):
            for name, word in TIMES.items():
                field = self.fields[f"weekly_hours.{key}.{name}"] = clock_field(word, "As usual")
                field.widget.attrs["aria-label"] = f"{WEEKDAY_NAMES[weekday]}, {word} at"
                self.initial[f"weekly_hours.{key}.{name}"] = own_times(profile, weekday).get(name)

    def usual(self) -> list[forms.BoundField]:
        return [self[name] for name in self.base_fields]

    def meals(self) -> list[forms.BoundField]:
        return [self[meal.value] for meal in Meal]

    def week(self) -> dict[str, list[forms.BoundField]]:
        return {
            key.title(): [self[f"weekly_hours.{key}.{name}"] for name in TIMES] for key in DAY_KEYS
        }

    def change(self) -> ProfileChange:
        changed, values = self.changes(), self.cleaned_data
        fields = {name: changed[name] for name in changed.keys() & PLAIN_FIELDS}
        if changed.keys() & set(Meal):
            fields["meals"] = [meal for meal in Meal if values[meal]]
        fields["weekly_hours"] = {
            key: {name: values[f"weekly_hours.{key}.{name}"] for name in TIMES} for key in DAY_KEYS
        }
        with as_invalid():
            return ProfileChange(**fields)


@MEMBER.add("routines/life/hours.html", permission="routines.view_profile", order=13)
def hours(request: HttpRequest, member: Member, now: datetime) -> dict[str, Any]:
    profile = profile_of(member)
    return {
        "profile": profile,
        "week": _week_in_words(profile),
        "commute": DEFAULT_COMMUTE,
        "form": HoursForm(None, profile),
    }


@posts_to("hours/", "hours", "change_profile")
def save_hours(request: HttpRequest, member: Member) -> str:
    change_profile(member=member, change=HoursForm(request.POST, profile_of(member)).change())
    return "Saved their hours."


def _week_in_words(profile: Profile) -> list[tuple[str, str]]:
    """Such as ("Mon to Fri", "up at 07:00, bed at 23:00")."""

    def words(weekday: int) -> str:
        if (
            profile.wake_time is None
            and profile.bed_time is None
            and not own_times(profile, weekday)
        ):
            return "not set, so taken from their recorded sleep, or else 06:00 to 22:00"
        hours = hours_on(profile, weekday)
        wake, bed = (f"{m % DAY_MINUTES // 60:02}:{m % 60:02}" for m in (hours.wake, hours.bed))
        return f"up at {wake}, bed at {bed}"

    week = []
    for text, run in groupby(range(7), words):
        days = [WEEKDAY_NAMES[weekday][:3] for weekday in run]
        span = f"{days[0]} to {days[-1]}" if len(days) > 2 else ", ".join(days)
        week.append(("Every day" if len(days) == 7 else span, text))
    return week
