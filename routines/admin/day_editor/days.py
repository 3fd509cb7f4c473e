"""Reading a member's days, in the same few queries however full they are."""

from dataclasses import dataclass
from datetime import date, timedelta
from zoneinfo import ZoneInfo

from holistic.accounts.models import Member
from routines.admin.day_editor.agenda import Fixed, Section, agenda, fixed_in
from routines.admin.day_editor.chart import DayChart
from routines.calendars.queries import events_between
from routines.models import Plan
from routines.plans.model_mapping import plan_state
from routines.timing.local_time import minute_instant

NOON = 12 * 60


@dataclass(frozen=True)
class Day:
    member: Member
    date: date
    tz: ZoneInfo
    fixed: list[Fixed]
    plan: Plan | None = None
    chart: DayChart | None = None

    @property
    def revision(self) -> int:
        return self.plan.revision if self.plan else 0

    @property
    def agenda(self) -> list[Section]:
        return agenda(self.date, self.tz, self.chart.state.blocks if self.chart else [], self.fixed)


def read_days(member: Member, first: date, count: int) -> list[Day]:
    dates = [first + timedelta(days=n) for n in range(count)]
    stored = member.plans.filter(date__in=dates).prefetch_related("blocks", "tasks")
    plans = {plan.date: plan for plan in stored}
    zone_at = member.zones()
    zones = {day: zone_at(minute_instant(day, NOON, member.zone)) for day in dates}
    zones |= {day: ZoneInfo(plan.timezone) for day, plan in plans.items()}
    start = minute_instant(first - timedelta(days=1), 0, member.zone)
    end = start + timedelta(days=count + 3)
    # All-day events lie in each plan's own time zone, which travel can change within a week.
    events = {tz: events_between(member, start, end, tz) for tz in set(zones.values())}
    days = []
    for day, tz in zones.items():
        state = plan_state(plans[day]) if day in plans else None
        fixed = fixed_in(day, tz, state, events[tz])
        chart = DayChart(state, fixed) if state else None
        days.append(Day(member, day, tz, fixed, plans.get(day), chart))
    return days


def read_day(member: Member, day: date) -> Day:
    return read_days(member, day, 1)[0]
