"""Noticing a member who has stopped checking in. Storing a check-in closes the alert."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import pairwise
from typing import NamedTuple

from django.db.models import Exists, Max, OuterRef

from holistic.accounts.members import member_transaction
from holistic.accounts.models import Member
from holistic.accounts.practice_members import real_members
from holistic.alerts.models import Alert, Gravity, Kind
from holistic.alerts.raising import clear_alerts, raise_alert
from holistic.errors import NotFound
from holistic.jobs.periodic import periodic
from routines.models import Enrolment, PlanItem
from routines.profiles.current_day import current_day
from routines.timing.local_time import zoned

SOURCE = "member"
DAY = timedelta(days=1)
SHORTEST_SILENCE = 3 * DAY
HABIT_READ = 42 * DAY
# Check-ins that are nearer than this to the one before are part of the same visit.
ONE_VISIT = timedelta(hours=6)
VISITS_FOR_A_HABIT = 3
# Over this long, a gap that came only once was a holiday and not a habit.
LONG_HISTORY = 21 * DAY
# Outside a programme, an older silence is not news. An upgrade would otherwise list all who left.
NEWS_FOR = 10 * DAY
TO_BEGIN_DAILY, TO_BEGIN_OTHERS = 4 * DAY, 8 * DAY


def usual_gap(check_ins: Sequence[datetime]) -> timedelta | None:
    """The longest that they usually go without one, such as a weekend. None with no habit."""
    gaps = sorted(gap for a, b in pairwise(sorted(check_ins)) if (gap := b - a) > ONE_VISIT)
    if len(gaps) + 1 < VISITS_FOR_A_HABIT:
        return None
    return gaps[-2] if max(check_ins) - min(check_ins) >= LONG_HISTORY else gaps[-1]


@periodic("routines.find_drop_offs", minutes=60)
def find_drop_offs(now: datetime) -> None:
    alerts = Alert.objects.filter(kind=Kind.DROP_OFF)
    tasks = PlanItem.objects.filter(plan__member=OuterRef("pk"))

    def checked_in(within: timedelta) -> Exists:
        # The plan's date lets the database use its index.
        recent = tasks.filter(plan__date__gte=(now - within).date() - 2 * DAY)
        return Exists(recent.filter(checked_in_at__gt=now - within))

    enrolled = Enrolment.objects.filter(member=OuterRef("pk"), end__gte=now.date() - DAY)
    quiet = real_members().filter(
        ~checked_in(SHORTEST_SILENCE),
        Exists(enrolled) | checked_in(HABIT_READ),
        ~Exists(alerts.open().filter(member=OuterRef("pk"))),
        is_active=True,
    )
    for member in list(quiet):
        # Most are found to be fine with no lock held. A check-in may come before it is taken.
        if _finding(member, now):
            with suppress(NotFound), member_transaction(member):
                member.refresh_from_db()
                if finding := _finding(member, now):
                    raise_alert(
                        member=member,
                        kind=Kind.DROP_OFF,
                        key="check-ins",
                        summary=finding.summary,
                        gravity=Gravity.MEDIUM,
                        evidence=finding.evidence,
                        source=SOURCE,
                        source_id=member.pk,
                    )


def clear_drop_off(member: Member) -> None:
    clear_alerts(member.alerts.filter(kind=Kind.DROP_OFF))


class DropOff(NamedTuple):
    summary: str
    evidence: list[str]


class Begun(NamedTuple):
    """A programme that asks something of them, and how long it waits for one who has no habit."""

    enrolment: Enrolment
    at: datetime
    patience: timedelta


def _finding(member: Member, now: datetime) -> DropOff | None:
    """None if all is well, or if staff have been told of this silence."""
    tasks = PlanItem.objects.filter(plan__member=member).order_by()
    last: datetime | None = tasks.aggregate(last=Max("checked_in_at"))["last"]
    recent = tasks.filter(checked_in_at__gte=(last or now) - HABIT_READ)
    gap = usual_gap([at for at in recent.values_list("checked_in_at", flat=True).distinct() if at])
    begun = _programme_begun(member, now)
    if not member.is_active or not (last or begun):
        return None
    moments = list(filter(None, [last, member.resumed_at, begun and begun.at]))
    patience = begun.patience if begun else TO_BEGIN_OTHERS
    allowed = max(SHORTEST_SILENCE, gap * 1.5) if gap else patience
    if begun and (last is None or last < begun.at):
        allowed, began = max(allowed, patience), _day(member, begun.at)
        summary = f"They have not checked in since their programme began, on {began}."
        if not member.plans.filter(date__gte=begun.enrolment.start).exists():
            summary += " None of its days has been planned, so they may not have their link."
    else:
        habit = f" They usually do so {_every(gap)}." if gap else ""
        summary = f"They have not checked in since {_day(member, moments[0])}.{habit}"
    overdue = now - max(moments) - allowed
    if overdue < timedelta() or (overdue > NEWS_FOR and not begun):
        return None
    evidence = [
        str(each) for each in (last, member.resumed_at, begun and begun.enrolment.pk) if each
    ]
    told = member.alerts.filter(kind=Kind.DROP_OFF).values_list("evidence", flat=True).first()
    return None if told and set(evidence) <= set(told) else DropOff(summary, evidence)


def _programme_begun(member: Member, now: datetime) -> Begun | None:
    """Steps that are held back, or that the member deleted, ask nothing."""
    today = current_day(member, now)
    for enrolment in member.enrolments.filter(start__lte=today, end__gte=today).order_by("start"):
        steps = {enrolment.commitment_id(step["id"]): step for step in enrolment.programme.steps}
        given = member.commitments.filter(pk__in=steps).exclude(start__gt=today)
        if running := [each for each in given if (each.end or today) >= today]:
            weeks = min(steps[each.pk]["first_week"] for each in given) - 1
            first = zoned(enrolment.start + timedelta(weeks=weeks), member.zone)
            is_daily = any(
                each.rrule in ("", "FREQ=DAILY") and not each.times_per_week for each in running
            )
            patience = TO_BEGIN_DAILY if is_daily else TO_BEGIN_OTHERS
            return Begun(enrolment, max(first, enrolment.created_at), patience)
    return None


def _day(member: Member, instant: datetime) -> str:
    day = member.local_date(instant)
    return f"{day:%a} {day.day} {day:%b}"


def _every(gap: timedelta) -> str:
    days = round(gap / DAY)
    return "every day" if days <= 1 else f"at least every {days} days"
