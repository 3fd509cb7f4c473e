"""Commitments that the clock fixes. Each such time belongs to one day, however the days fall."""

from collections.abc import Iterable, Sequence
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from routines.catalog.history import TaskRecord
from routines.planning.day.situation import Commitment, Life
from routines.planning.day.timetable import Timetable
from routines.plans.state import TaskState
from routines.timing.gaps import Gap, holds
from routines.timing.local_time import (
    DAY,
    DAY_MINUTES,
    MINUTE,
    Span,
    clock_text,
    local_instant,
    minute_of_day,
)
from routines.timing.trips import zone_at

ASK = "Ask the prescriber or a pharmacist when to take it."
IF_MISSED = "If it was missed, ask the prescriber or a pharmacist what to do."


def set_times(each: Commitment, day: Timetable, settled: Sequence[int]) -> list[Gap]:
    """Its times, or its windows, from the middle of the sleep before to the middle of the next.

    Each of the `settled` starts uses up the time that it lies in, or else the nearest of the day's.
    """
    around = _times_around(each, day)
    windows = [window for window in around if _is_this_days(each, day, window)]
    if each.is_medication and not windows and not settled:
        _warn_of_no_dose(day, each)
    elsewhere = [window for window in around if window not in windows]
    for start in settled:
        if windows and not holds(elsewhere, (start, start + 1)):
            windows.remove(min(windows, key=lambda window: abs(window[0] - start)))
    return windows


def _times_around(each: Commitment, day: Timetable) -> list[Gap]:
    opening, length = each.at or each.earliest, each.minutes
    assert opening is not None
    if each.at is None and each.latest is not None:
        length = (minute_of_day(each.latest) - minute_of_day(opening)) % DAY_MINUTES
    dates = each.dates(day.date - DAY, day.date + 2 * DAY)
    starts = (day.minute(_instant(day.life, on, opening)) for on in dates)
    return [(start, start + length) for start in starts]


def _is_this_days(each: Commitment, day: Timetable, window: Gap) -> bool:
    def has_it(tasks: Iterable[TaskState | TaskRecord]) -> bool:
        starts = (task.starts_at for task in tasks if task.commitment_id == each.id)
        return any(at and window[0] <= day.minute(at) < window[1] for at in starts)

    days = day.situation.history.days
    if has_it(
        record
        for on in (day.date - DAY, day.date + DAY)
        for record in days.get(on, ())
        if record.status or record.is_pinned or on < day.today
    ):
        return False
    first, last = map(day.minute, _share(day))
    at = window[0] if each.at is not None else sum(window) // 2
    if at >= first:
        return at < last
    # A later waking hands a dose to the day before. If that is over, it cannot take it.
    before = days.get(day.date - DAY)
    return each.is_medication and before is not None and has_it(day.earlier) and not has_it(before)


def _share(day: Timetable) -> tuple[datetime, datetime]:
    def middle(parts: list[Span], otherwise: datetime) -> datetime:
        return parts[0].start + (parts[-1].end - parts[0].start) / 2 if parts else otherwise

    span, sleep = day.waking.span, day.waking.sleep
    return (
        middle([part for part in sleep if part.end <= span.start], span.start),
        middle([part for part in sleep if part.start >= span.end], span.end),
    )


def _instant(life: Life, on: date, at: time) -> datetime:
    """Once for each date: the first time that the member's clock reads `at`.

    If a journey skips that time, it is the time at the place where they arrive.
    """
    zones = {life.home, *(trip.zone for trip in life.trips)}
    readings = sorted(((local_instant(on, at, zone), zone) for zone in zones), key=lambda r: r[0])
    for instant, zone in readings:
        if zone_at(life.home, life.trips, instant) == zone:
            return instant
    return local_instant(on, at, zone_at(life.home, life.trips, readings[-1][0]))


def _clock(instant: datetime, zone: ZoneInfo) -> datetime:
    return instant.astimezone(zone).replace(tzinfo=None)


def warn_about_dose(day: Timetable, task: TaskState) -> None:
    """A dose is never moved to solve these. That is for whoever prescribed it."""
    assert task.starts_at
    at, ref = task.starts_at, task.commitment_id or ""
    # On a day of travel, the clock that sets the dose may not be the plan's.
    zone = zone_at(day.life.home, day.life.trips, at)
    there = f" ({clock_text(at, zone)} in {zone})" if zone != day.tz else ""
    dose = f"“{task.title}” at {clock_text(at, day.tz)}{there}"
    if not task.check_in and any(sleep.start < at < sleep.end for sleep in day.waking.sleep):
        advice = "Set an alarm, or ask the prescriber whether it may be taken at another time."
        day.warn("dose_asleep", f"{dose} falls during sleep. {advice}", ref)
    for hours in _zone_changes(day.life, at):
        day.warn(
            "dose_abroad",
            f"{dose} is within a day of a change of time zone ({hours:g} h), so the gap "
            f"between doses changes. {ASK}",
            ref,
        )


def _warn_of_no_dose(day: Timetable, each: Commitment) -> None:
    """Night work or a change of zone can put a date's dose in the plan beside it."""
    opening = each.at or each.earliest
    if opening is None or not each.dates(day.date, day.date):
        return
    at = _instant(day.life, day.date, opening)
    side = "before" if at < day.waking.span.start else "after"
    where = f"“{each.title}” for this date is in the plan of the day {side}"
    if _zone_changes(day.life, at):
        message = f"{where}, because the time zone changes. Do not take it twice. {ASK}"
        day.warn("dose_abroad", message, each.id)
    else:
        message = f"{where}, at {clock_text(at, day.tz)}. Do not take it twice. {IF_MISSED}"
        day.warn("dose_beside", message, each.id)


def warn_of_passed_dose(day: Timetable, each: Commitment) -> None:
    """As when a dose is added late in the day, or its time is brought forward."""
    message = f"“{each.title}” is not in this day's plan, because its time had passed."
    day.warn("dose_passed", f"{message} {IF_MISSED}", each.id)


def _zone_changes(life: Life, near: datetime) -> list[float]:
    """By how many hours the clock changes, on each journey within a day of that."""
    moments = (moment for trip in life.trips for moment in (trip.start, trip.end) if moment)
    changes = []
    for moment in (moment for moment in moments if abs(moment - near) <= DAY):
        before, after = (zone_at(life.home, life.trips, moment + n * MINUTE) for n in (-1, 0))
        changes.append(abs(_clock(moment, after) - _clock(moment, before)) / timedelta(hours=1))
    return [hours for hours in changes if hours]
