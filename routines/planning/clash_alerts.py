"""Tells staff of what the planner could not solve: one alert for each cause, not for each day."""

from collections import defaultdict
from contextlib import suppress
from datetime import date, datetime
from uuid import UUID

from holistic.accounts.members import member_transaction
from holistic.accounts.models import Member
from holistic.alerts.models import Alert, Gravity, Kind
from holistic.alerts.raising import clear_alerts, raise_alert
from holistic.errors import NotFound
from holistic.jobs.periodic import periodic
from routines.common.weekdays import day_in_words, week_of
from routines.plans.state import FitWarning
from routines.profiles.current_day import current_day

SOURCE = "plan"
# By the kind of warning. A summary quotes nobody.
CLASHES = {
    "dose_asleep": (Gravity.HIGH, "A dose falls during sleep"),
    "dose_abroad": (Gravity.HIGH, "A change of time zone alters the gap between doses"),
    "sleep": (Gravity.MEDIUM, "The day leaves too little sleep"),
    "commitment": (Gravity.LOW, "A commitment has no place"),
}
# A person who has settled one of these should hear of it again in another week.
PASSING = ("sleep", "dose_abroad")


def key_of(warning: FitWarning) -> str:
    return f"{warning.kind}:{warning.ref}"


def update_clash_alerts(member: Member, today: date) -> None:
    plans = member.plans.filter(date__gte=today).exclude(fit_warnings=[]).order_by("date")
    found: dict[tuple[str, str], dict[date, UUID]] = defaultdict(dict)
    for pk, day, warnings in plans.values_list("pk", "date", "fit_warnings"):
        for warning in map(FitWarning.model_validate, warnings):
            if warning.kind in CLASHES:
                found[warning.kind, key_of(warning)][day] = pk
    for (kind, key), days in found.items():
        (gravity, summary), first = CLASHES[kind], min(days)
        more = f" and {len(days) - 1} more day{'s' * (len(days) > 2)}" if len(days) > 1 else ""
        raise_alert(
            member=member,
            kind=Kind.CLASH,
            key=key,
            summary=f"{summary}, on {day_in_words(first)}{more}.",
            gravity=gravity,
            evidence=sorted({week_of(day)[0] for day in days}) if kind in PASSING else (),
            source=SOURCE,
            source_id=days[first],
        )
    clear_alerts(member.alerts.filter(kind=Kind.CLASH).exclude(key__in=[key for _, key in found]))


@periodic("routines.clear_clashes", minutes=60)
def clear_past_clashes(now: datetime) -> None:
    """Their days may have passed, or their plans been deleted."""
    alerts = Alert.objects.filter(kind=Kind.CLASH, resolved_at=None)
    for member in Member.objects.filter(pk__in=alerts.values("member")):
        with suppress(NotFound), member_transaction(member):
            update_clash_alerts(member, current_day(member, now))
