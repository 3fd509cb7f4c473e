"""The second layer of a day: when the member sleeps, and so when each day begins and ends."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from routines.timing.busy_time import BusyTime
from routines.timing.local_time import Span, minute_instant
from routines.timing.trips import Trip, zone_at
from routines.timing.usual_hours import UsualHours

# Events this many days either side of a date can move its sleep, and trips this many days before.
EVENT_DAYS = 7
TRIP_DAYS = 30


@dataclass(frozen=True)
class WakingDay:
    """`before` and `after` touch `span`. Either is None where the calendar leaves no sleep."""

    day: date
    tz: ZoneInfo
    span: Span
    before: Span | None
    after: Span | None
    naps: tuple[Span, ...] = ()
    warnings: tuple[str, ...] = ()
    # Why the hours are not the usual ones. They ask for no action.
    notes: tuple[str, ...] = ()

    @property
    def sleep(self) -> list[Span]:
        return [span for span in (self.before, *self.naps, self.after) if span]


def plan_sleep(
    days: Iterable[date],
    *,
    home: ZoneInfo,
    hours: UsualHours,
    busy: BusyTime,
    trips: Sequence[Trip] = (),
    wakes: Mapping[date, datetime] | None = None,
    beds: Mapping[date, datetime] | None = None,
) -> dict[date, WakingDay]:
    """`wakes` and `beds` are the starts and ends of days that can no longer move, by date."""

    def zone(day: date) -> ZoneInfo:
        return zone_at(home, trips, minute_instant(day, 12 * 60, home))

    def waking(day: date) -> Span:
        usual, tz = hours.on(day), zone(day)
        return Span(minute_instant(day, usual.wake, tz), minute_instant(day, usual.bed, tz))

    one = timedelta(1)
    return {
        day: WakingDay(
            day,
            zone(day),
            waking(day),
            before=Span(waking(day - one).end, waking(day).start),
            after=Span(waking(day).end, waking(day + one).start),
        )
        for day in days
    }
