"""What a request set for one day, and whether it still holds when the day is planned again."""

from datetime import date, time
from typing import Any
from zoneinfo import ZoneInfo

from routines.common.choices import Readiness
from routines.models import Plan, Profile
from routines.planning.requests import CircadianAnalysis, PlanOrder
from routines.plans.state import Override
from routines.profiles.hours import hours_on
from routines.timing.energy_timeline import Slot


def own_settings(profile: Profile, day: date, zone: ZoneInfo) -> dict[str, str]:
    """The member's value for each field of an order that can override one."""
    hours = hours_on(profile, day.weekday())
    return {
        "archetype": profile.archetype.name if profile.archetype else "",
        "timezone": zone.key,
        **dict.fromkeys(("wake_time", "bed_time"), f"{hours.wake}-{hours.bed}"),
    }


def overrides_in(order: PlanOrder, own: dict[str, str]) -> dict[str, Override]:
    return {
        name: Override(value=str(value), instead_of=setting)
        for name, setting in own.items()
        if (value := getattr(order, name)) is not None and value != setting
    }


def order_behind(plan: Plan, profile: Profile, own: dict[str, str]) -> PlanOrder:
    """What the plan was asked with, less what the member has changed since."""
    held = {n: each["value"] for n, each in plan.overrides.items() if each["instead_of"] == own[n]}
    asked = plan.asked_preferences
    if asked is None:
        # An imported or older plan has no record of its request.
        asked = [k for k, value in plan.preferences.items() if profile.preferences.get(k) != value]
        held |= {} if own["archetype"] else {"archetype": plan.archetype}
    times = {n: time.fromisoformat(held.pop(n)) for n in ("wake_time", "bed_time") if n in held}
    timeline = list(map(Slot.model_validate, plan.energy_timeline))
    given: dict[str, Any] = held | times
    return PlanOrder.model_construct(
        **given,
        preferences={key: plan.preferences[key] for key in asked},
        behavior_analysis=plan.behavior_analysis,
        circadian_analysis=CircadianAnalysis(energy_timeline=timeline),
        readiness_mode=Readiness(plan.readiness_mode)
        if plan.readiness_source == "request"
        else None,
        force_new=True,
    )
