"""Reads a member's hours, calendar, trips and commitments into the planner's plain values."""

from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from holistic.accounts.models import Member
from routines.calendars.queries import CalendarReader, Occurrence
from routines.common.choices import Meal
from routines.common.weekdays import week_of
from routines.models import Profile
from routines.planning.day.situation import Commitment, Life
from routines.planning.requests import PlanOrder
from routines.profiles.editing import specs_of
from routines.profiles.hours import usual_hours
from routines.timing.busy_time import Event
from routines.timing.day_blocks import timeline_hours
from routines.timing.layouts import (
    DEFAULT_HOURS,
    MIN_WAKING_MINUTES,
    STANDARD,
    Hours,
    fit_hours,
    waking_hours,
)
from routines.timing.local_time import Span, minute_instant, minute_of_day, zoned
from routines.timing.nights_and_naps import group_sleeps, recent_nights
from routines.timing.sleep_plan import EVENT_DAYS, TRIP_DAYS
from routines.timing.trips import Trip, zone_at
from routines.timing.usual_hours import NIGHTS_FOR_A_HABIT

BEFORE_A_TRIP = timedelta(days=2)
LONGEST_ASKED = 20 * 60
# Hours that a request gives hold, unless the calendar has something in the sleep beside them.
SLEEP_BESIDE = timedelta(hours=6)


def read_life(
    member: Member,
    profile: Profile,
    days: Sequence[date],
    *,
    home: ZoneInfo,
    trips: Sequence[Trip],
    recorded: Sequence[Span],
    calendar: CalendarReader,
) -> Life:
    names = [each.name for each in fields(Commitment)]
    rows = member.commitments.order_by("created_at", "pk").values(*names)
    commitments = [Commitment(**row) for row in rows]
    first, last = (
        (week_of(days[0])[0], week_of(days[-1])[-1]) if commitments else (days[0], days[-1])
    )
    margin = timedelta(EVENT_DAYS + 1)
    span = Span(zoned(first - margin, home), zoned(last + margin, home))
    # Jet lag outlasts that margin, and depends on the journey.
    since = span.start - timedelta(TRIP_DAYS)
    changes = [
        at for trip in trips for at in (trip.start, trip.end) if at and since < at < span.end
    ]
    span = Span(min([span.start, *(at - BEFORE_A_TRIP for at in changes)]), span.end)
    layout = specs_of(profile.layout) if profile.layout else None
    hours = usual_hours(profile, recorded, home)
    if layout:
        by_weekday = {n: fit_hours(layout, each)[0] for n, each in hours.by_weekday.items()}
        hours = replace(hours, daily=fit_hours(layout, hours.daily)[0], by_weekday=by_weekday)
    return Life(
        days=days,
        home=home,
        hours=hours,
        hours_source=_source(profile, recorded, home),
        events=[_event(each, home, trips) for each in calendar.events(span, home)],
        commute_minutes=profile.commute_minutes,
        trips=trips,
        commitments=commitments,
        meals=tuple(Meal) if profile.meals is None else profile.meals,
        tasks_per_day=profile.tasks_per_day,
        layout=layout,
        seed=member.user_id,
    )


def _source(profile: Profile, recorded: Sequence[Span], tz: ZoneInfo) -> str:
    if profile.wake_time is not None or profile.bed_time is not None or profile.weekly_hours:
        return "profile"
    nights = recent_nights(group_sleeps(recorded, tz), date.max)
    return "sleep" if len(nights) >= NIGHTS_FOR_A_HABIT else "default"


def _event(each: Occurrence, home: ZoneInfo, trips: Sequence[Trip]) -> Event:
    span = Span(each.start, each.end)
    if each.is_all_day:
        # A date begins at midnight wherever the member is.
        there = zone_at(home, trips, span.start + timedelta(hours=12))
        span = Span(*(at.astimezone(home).replace(tzinfo=there) for at in (span.start, span.end)))
    return Event(span, each.summary, each.kind, each.is_all_day, each.is_busy, str(each.event_id))


def with_own_hours(
    life: Life, orders: Mapping[date, PlanOrder], stored: Mapping[date, Span], now: datetime
) -> Life:
    """Add the hours that requests gave for single days, and the edges of days that have passed."""
    by_date, wakes, beds = {}, {}, {}
    for day, order in orders.items():
        if hours := _asked_hours(life, day, order):
            by_date[day] = hours
            tz = zone_at(life.home, life.trips, minute_instant(day, 12 * 60, life.home))
            wake, bed = (minute_instant(day, at, tz) for at in (hours.wake, hours.bed))
            if not any(map(Span(wake - SLEEP_BESIDE, wake).overlaps, life.busy.spans)):
                wakes[day] = wake
            if not any(map(Span(bed, bed + SLEEP_BESIDE).overlaps, life.busy.spans)):
                beds[day] = bed
    for day, span in stored.items():
        if span.start <= now:
            if wakes.get(day, span.start) != span.start:
                beds.pop(day, None)
            wakes[day] = span.start
        if span.end <= now:
            beds[day] = span.end
    return replace(life, hours=replace(life.hours, by_date=by_date), wakes=wakes, beds=beds)


def _asked_hours(life: Life, day: date, order: PlanOrder) -> Hours | None:
    specs, usual = life.layout or STANDARD, life.hours.on(day)
    if order.wake_time is not None or order.bed_time is not None:
        return fit_hours(specs, _between(order.wake_time, order.bed_time, usual))[0]
    if timeline := order.circadian_analysis.energy_timeline:
        return fit_hours(specs, timeline_hours(timeline, specs, usual))[0]
    return None


def _between(wake: time | None, bed: time | None, usual: Hours = DEFAULT_HOURS) -> Hours:
    """A time left out is the usual one, if that makes a day of a likely length."""
    hours = Hours.between(
        usual.wake if wake is None else minute_of_day(wake),
        usual.bed if bed is None else minute_of_day(bed),
    )
    return (
        hours
        if 2 * MIN_WAKING_MINUTES <= hours.minutes <= LONGEST_ASKED
        else waking_hours(wake, bed)
    )
