"""Reading a member's days, in the same few queries however full they are."""

from dataclasses import dataclass
from datetime import date, timedelta

from holistic.accounts.models import Member
from routines.admin.day_editor.chart import DayChart
from routines.calendars.queries import busy_times
from routines.models import Plan
from routines.plans.model_mapping import plan_state
from routines.timing.local_time import minute_instant


@dataclass(frozen=True)
class Day:
    member: Member
    date: date
    plan: Plan | None = None
    chart: DayChart | None = None

    @property
    def revision(self) -> int:
        return self.plan.revision if self.plan else 0


def read_days(member: Member, first: date, count: int) -> list[Day]:
    dates = [first + timedelta(days=n) for n in range(count)]
    plans = list(member.plans.filter(date__in=dates).prefetch_related("blocks", "tasks"))
    states = [plan_state(plan) for plan in plans]
    start = minute_instant(first - timedelta(days=1), 0, member.zone)
    end = start + timedelta(days=count + 3)
    # All-day events lie in each plan's own time zone, which travel can change within a week.
    events = {tz: busy_times(member, start, end, tz) for tz in {state.tz for state in states}}
    planned = {
        plan.date: Day(member, plan.date, plan, DayChart(state, events[state.tz]))
        for plan, state in zip(plans, states, strict=True)
    }
    return [planned.get(each) or Day(member, each) for each in dates]


def read_day(member: Member, day: date) -> Day:
    return read_days(member, day, 1)[0]
