"""Reads a member's situation once for a run of days, and hands each day to `plan_day`."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from django.db.models import prefetch_related_objects

from holistic.accounts.models import Member
from holistic.llm import gateway
from holistic.safety.referrals import recovery_until
from routines.calendars.queries import CalendarReader
from routines.catalog.queries import active_activities
from routines.catalog.tastes import read_tastes
from routines.common.choices import Readiness, Source
from routines.constraints.queries import current_table
from routines.models import Archetype, Plan, Sleep
from routines.planning.choose_readiness import AFTER_A_CRISIS, choose_readiness
from routines.planning.day.plan_day import PlannedDay, plan_day
from routines.planning.day.situation import Life, Situation
from routines.planning.day.timetable import Scope
from routines.planning.day.wording import Written
from routines.planning.facts_and_verdicts import knowledge_of
from routines.planning.overrides import order_behind, overrides_in, own_settings
from routines.planning.read_history import WINDOW, read_history, records_of
from routines.planning.read_life import read_life, with_own_hours
from routines.planning.requests import PlanOrder
from routines.planning.slot_hints import with_blank_activities
from routines.plans.model_mapping import plan_state
from routines.plans.state import Period
from routines.profiles.archetypes import archetype_for, plain_name
from routines.profiles.editing import profile_of
from routines.profiles.trips import trips_of
from routines.timing.local_time import Span, minute_instant
from routines.timing.naps import UnderWay
from routines.timing.nights_and_naps import group_sleeps
from routines.timing.trips import zone_at

# Plans this near can fix a member's sleep on the days being planned.
BESIDE = timedelta(days=2)
MOST_SLEEPS = 200


class Planner:
    """With no `order`, each day is planned from what it was first asked with."""

    def __init__(
        self,
        member: Member,
        days: Sequence[date],
        now: datetime,
        order: PlanOrder | None = None,
        calendar: CalendarReader | None = None,
    ) -> None:
        member.refresh_from_db(fields=["timezone"])
        self.member, self.days, self.now = member, days, now
        self.calendar = calendar or CalendarReader(member)
        self.profile, self.trips = profile_of(member), trips_of(member.pk)
        self.known = knowledge_of(member)
        self.today = now.astimezone(zone_at(member.zone, self.trips, now)).date()
        self.history = read_history(member, days[0], days[-1], self.today)
        since = min(days[0], self.today) - WINDOW
        sleeps = Sleep.objects.filter(member=member, day__gt=since, day__lte=days[-1])
        self.sleeps = list(sleeps.order_by("-starts_at")[:MOST_SLEEPS])[::-1]
        near = member.plans.filter(date__range=(days[0] - BESIDE, days[-1] + BESIDE))
        self.plans = {plan.date: plan for plan in near}
        own = [self.plans[day] for day in days if day in self.plans]
        prefetch_related_objects(own, "blocks", "tasks")
        self.states = {plan.date: plan_state(plan) for plan in own}
        self.orders = {
            day: order_behind(plan, self.profile, self._settings(day))
            for day, plan in self.plans.items()
        } | (dict.fromkeys(days, order) if order else {})
        self._archetypes = {plain_name(each.name): each for each in Archetype.objects.all()}
        self._own_archetype = self.profile.archetype or archetype_for(member)
        self._gentle_until = recovery_until(member, now)
        self._lives: dict[str | None, Life] = {}

    def _settings(self, day: date) -> dict[str, str]:
        home = self.member.zone
        zone = zone_at(home, self.trips, minute_instant(day, 12 * 60, home))
        return own_settings(self.profile, day, zone)

    def archetype(self, day: date) -> Archetype:
        return self._archetypes.get(
            plain_name(self.orders[day].archetype or ""), self._own_archetype
        )

    def _waking_of(self, plan: Plan) -> Span | None:
        """As it is stored. An import's times need not be those of waking and bed."""
        if plan.waking:
            return Period.model_validate(plan.waking).span
        state = self.states.get(plan.date)
        return state.span if state and state.source != Source.IMPORT else None

    def _zone_asked(self, day: date) -> str | None:
        asked = self.orders[day].timezone
        return None if asked in (self.member.timezone, self._settings(day)["timezone"]) else asked

    def _life(self, zone: str | None) -> Life:
        """A day that was asked for in another zone is planned as if they lived there."""
        if zone not in self._lives:
            life = read_life(
                self.member,
                self.profile,
                self.days,
                home=ZoneInfo(zone) if zone else self.member.zone,
                trips=() if zone else self.trips,
                recorded=[Span(each.starts_at, each.ends_at) for each in self.sleeps],
                calendar=self.calendar,
            )
            orders = {
                day: each for day, each in self.orders.items() if self._zone_asked(day) == zone
            }
            stored = {
                day: span for day, plan in self.plans.items() if (span := self._waking_of(plan))
            }
            activities = active_activities()
            if gateway.configured("plans"):
                activities = with_blank_activities(activities, self.known.limits)
            life = replace(
                life, limits=self.known.limits, table=current_table(), activities=activities
            )
            under_way = {
                day: UnderWay(self.now, [each.span for each in state.sleep if each.is_nap])
                for day, state in self.states.items()
                if state.waking and state.waking.starts_at <= self.now
            }
            life = replace(life, under_way=under_way)
            self._lives[zone] = with_own_hours(life, orders, stored, self.now)
        return self._lives[zone]

    def situation(self, day: date) -> Situation:
        order, life = self.orders[day], self._life(self._zone_asked(day))
        slept = [Span(each.starts_at, each.ends_at) for each in self.sleeps if each.day <= day]
        preferences = self.profile.preferences | order.preferences
        stated = [(each.key, each.value) for each in self.known.tastes]
        readiness = choose_readiness(day, order.readiness_mode, self.known.outcomes, self.sleeps)
        is_gentle = self._gentle_until and life.waking[day].span.start < self._gentle_until
        if is_gentle and day >= self.today - timedelta(1) and readiness.mode != Readiness.RECOVERY:
            readiness = AFTER_A_CRISIS
        return Situation(
            life=life,
            day=day,
            archetype=self.archetype(day).name,
            readiness=readiness,
            tastes=read_tastes([*preferences.items(), *stated], life.table),
            history=self.history,
            timeline=order.circadian_analysis.energy_timeline,
            slept=group_sleeps(slept, life.home),
            attempt=self.plans[day].revision if day in self.plans else 0,
        )

    def plan(self, day: date, scope: Scope, written: Written | None = None) -> PlannedDay:
        """Call it in order of date, since each day sees what the earlier ones were given."""
        planned = plan_day(self.situation(day), self.now, self.states.get(day), scope, written)
        state, order = planned.state, self.orders[day]
        if state.source != Source.IMPORT or scope.kind == "day":
            state.overrides = overrides_in(order, self._settings(day))
            state.preferences = self.profile.preferences | order.preferences
            state.asked_preferences = list(order.preferences)
            state.behavior_analysis = order.behavior_analysis
            timeline = order.circadian_analysis.energy_timeline
            state.energy_timeline = [slot.model_dump(mode="json") for slot in timeline]
        self.history = self.history.with_day(day, records_of(state))
        return planned
