"""Everything that the planner is told, as plain values."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time
from functools import cached_property
from typing import NamedTuple
from uuid import UUID
from zoneinfo import ZoneInfo

from routines.catalog.activities import CatalogActivity
from routines.catalog.history import History
from routines.catalog.tastes import Tastes
from routines.common.choices import Meal, Readiness, TaskType
from routines.common.weekdays import week_of
from routines.constraints.member_limits import NO_LIMITS, MemberLimits
from routines.constraints.table import Table
from routines.timing.busy_time import BusyTime, Event, busy_time
from routines.timing.energy_timeline import Slot
from routines.timing.layouts import BlockSpec
from routines.timing.naps import UnderWay
from routines.timing.nights_and_naps import SleepPeriod
from routines.timing.repeats import dates_due
from routines.timing.sleep_plan import WakingDay, plan_sleep
from routines.timing.trips import Trip
from routines.timing.usual_hours import UsualHours


@dataclass(frozen=True)
class Commitment:
    """It has at most one of a time, a window and an anchor. It must be over by `latest`."""

    id: UUID
    title: str
    minutes: int
    description: str = ""
    task_type: str = TaskType.WELLNESS.value
    at: time | None = None
    earliest: time | None = None
    latest: time | None = None
    anchor: str = ""
    rrule: str = ""
    times_per_week: int | None = None
    is_medication: bool = False
    start: date | None = None
    end: date | None = None

    def dates(self, first: date, last: date) -> list[date]:
        return dates_due(self.rrule, self.start, self.end, first, last)


@dataclass(frozen=True)
class Life:
    """What holds for all the `days` being planned.

    `hours_source` says where `hours` came from. `wakes` and `beds` are the edges of days that can
    no longer move.
    """

    days: Sequence[date]
    home: ZoneInfo
    hours: UsualHours = field(default_factory=UsualHours)
    hours_source: str = "default"
    wakes: Mapping[date, datetime] = field(default_factory=dict)
    beds: Mapping[date, datetime] = field(default_factory=dict)
    under_way: Mapping[date, UnderWay] = field(default_factory=dict)
    events: Sequence[Event] = ()
    commute_minutes: int | None = None
    trips: Sequence[Trip] = ()
    commitments: Sequence[Commitment] = ()
    meals: Sequence[str] = tuple(Meal)
    tasks_per_day: int | None = None
    layout: Sequence[BlockSpec] | None = None
    limits: MemberLimits = NO_LIMITS
    activities: Sequence[CatalogActivity] = ()
    table: Table = field(default_factory=Table)
    seed: str = ""

    @cached_property
    def busy(self) -> BusyTime:
        return busy_time(self.events, self.commute_minutes)

    @cached_property
    def waking(self) -> dict[date, WakingDay]:
        """Whole weeks, where commitments have to be fitted into them."""
        days = set(self.days)
        if any(
            (each.at is None and not each.anchor) or each.times_per_week
            for each in self.commitments
        ):
            days = {each for day in days for each in week_of(day)}
        return plan_sleep(
            sorted(days),
            home=self.home,
            hours=self.hours,
            busy=self.busy,
            trips=self.trips,
            doses=[each.at for each in self.commitments if each.is_medication and each.at],
            wakes=self.wakes,
            beds=self.beds,
            under_way=self.under_way,
        )

    @cached_property
    def by_slug(self) -> dict[str, CatalogActivity]:
        return {each.slug: each for each in self.activities if each.slug}

    def allowed(self, role: str) -> list[CatalogActivity]:
        """The activities of a role that break none of the member's limits."""
        if role not in self._allowed:
            self._allowed[role] = [
                each for each in self.activities if each.role == role and self.limits.allows(each)
            ]
        return self._allowed[role]

    @cached_property
    def _allowed(self) -> dict[str, list[CatalogActivity]]:
        return defaultdict(list)


class ChosenReadiness(NamedTuple):
    mode: Readiness = Readiness.PRODUCTIVE
    source: str = "default"
    reason: str = "Nothing suggests another mode."


@dataclass(frozen=True)
class Situation:
    """One day of a life. `attempt` counts its earlier revisions."""

    life: Life
    day: date
    archetype: str = ""
    readiness: ChosenReadiness = field(default_factory=ChosenReadiness)
    tastes: Tastes = field(default_factory=Tastes)
    history: History = field(default_factory=History)
    timeline: Sequence[Slot] = ()
    slept: Sequence[SleepPeriod] = ()
    attempt: int = 0
