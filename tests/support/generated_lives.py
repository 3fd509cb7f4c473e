"""Made-up lives as pure values, each drawn from a seed, for property tests of the planner."""

from dataclasses import dataclass, field
from datetime import date, timedelta
from random import Random
from zoneinfo import ZoneInfo

from routines.common.choices import EventKind
from routines.timing.busy_time import Event, busy_time
from routines.timing.layouts import Hours
from routines.timing.local_time import MINUTE, Span, minute_instant
from routines.timing.sleep_plan import plan_sleep
from routines.timing.trips import Trip, zone_at
from routines.timing.usual_hours import UsualHours

ZONES = [
    ZoneInfo(name)
    for name in (
        *("Europe/London", "Europe/Berlin", "America/New_York", "America/Los_Angeles"),
        *("Asia/Tokyo", "Asia/Kathmandu", "Australia/Sydney", "Pacific/Auckland"),
    )
]
# The clocks change in America, Europe or Australasia during each of these weeks but the first.
FIRST_DAYS = [
    *(date(2027, 6, 7), date(2027, 3, 10), date(2027, 3, 24), date(2027, 3, 31)),
    *(date(2027, 9, 29), date(2027, 10, 27), date(2027, 11, 3)),
]
# The hour at which each starts, and its length.
SHIFTS = {
    "E": ("Early shift", 6, 8),
    "L": ("Late shift", 14, 8),
    "N": ("Night shift", 22, 8),
    "D": ("Long day", 7, 12.5),
    "T": ("Long night", 19, 12.5),
    "C": ("On call", 8, 24),
    "B": ("Bakery shift", 3, 8),
    "P": ("Bar shift", 18, 8),
}
ROTAS = ["EELLNN----", "DDTT----", "TTT----", "NNNNN--", "C---", "LE-NN-N--", "BBBBB--", "-PPP---"]
CALENDAR = range(-14, 21)


@dataclass
class Life:
    kind: str
    home: ZoneInfo
    days: list[date]
    hours: UsualHours
    commute_minutes: int | None = None
    events: list[Event] = field(default_factory=list)
    trips: list[Trip] = field(default_factory=list)

    @property
    def busy(self):
        return busy_time(self.events, self.commute_minutes)

    def sleep(self, days=None, **fixed):
        known = {"home": self.home, "hours": self.hours, "busy": self.busy, "trips": self.trips}
        return plan_sleep(days or self.days, **known, **fixed)

    def at(self, day, hour):
        """The instant at a local hour, `day` days after the first."""
        on = self.days[0] + timedelta(day)
        tz = zone_at(self.home, self.trips, minute_instant(on, 12 * 60, self.home))
        return minute_instant(on, round(hour * 60), tz)

    def add(self, summary, day, hour, hours, kind=EventKind.OTHER, **options):
        start = self.at(day, hour)
        span = Span(start, start + round(hours * 60) * MINUTE)
        self.events.append(Event(span, summary, kind, id=str(len(self.events)), **options))

    def work(self, rota, first=0):
        for day, letter in enumerate(rota, start=first):
            if letter in SHIFTS:
                summary, hour, hours = SHIFTS[letter]
                self.add(summary, day, hour, hours, EventKind.WORK)

    def fly(self, zone, day, hour, stay, flight_hours=0):
        """Leave home at that hour, and leave `zone` `stay` days after arriving."""
        leave, flight = self.at(day, hour), round(flight_hours * 60) * MINUTE
        trip = Trip(zone, leave + flight, leave + flight + timedelta(stay))
        self.trips.append(trip)
        for start in (leave, trip.end) if flight else ():
            self.events.append(Event(Span(start, start + flight), "Flight", EventKind.TRAVEL))


def _free(life, rng):
    for day in rng.sample(CALENDAR, 6):
        life.add("Birthday", day, 0, 24, is_all_day=True, is_busy=rng.random() < 0.3)


def _office(life, rng):
    summary = rng.choice(["Work", "Work", "Work from home"])
    for day in CALENDAR:
        if (life.days[0] + timedelta(day)).weekday() < 5:
            life.add(summary, day, 9, 8, EventKind.WORK)
        if rng.random() < 0.2:
            life.add("Spin class", day, 18, 0.75, EventKind.EXERCISE)
        if rng.random() < 0.2:
            life.add("Family dinner", day, 19, 2, EventKind.MEAL)


def _shifts(life, rng):
    life.work((rng.choice(ROTAS) * 12)[rng.randrange(8) :][: len(CALENDAR)], CALENDAR[0])


def _traveller(life, rng):
    zone = rng.choice([zone for zone in ZONES if zone != life.home])
    stay = rng.randint(2, 9) + rng.random() // 0.25 / 4
    life.fly(zone, rng.randint(-8, 3), rng.randint(7, 22), stay, rng.choice([0, 7, 12.5]))


def _full_calendar(life, rng):
    for day in CALENDAR:
        for _ in range(rng.randint(2, 7)):
            hour = rng.uniform(0, 24) if rng.random() < 0.2 else rng.uniform(7, 21)
            hours = rng.choice([0.25, 0.5, 1, 1, 2, 3, 6])
            life.add("Appointment", day, hour, hours, rng.choice(list(EventKind)))


KINDS = {
    "free": _free,
    "office": _office,
    "shifts": _shifts,
    "traveller": _traveller,
    "full calendar": _full_calendar,
}


def generated_life(seed, kind=None):
    """A week, with the calendar for two weeks either side. Seeds take the kinds in turn."""
    rng = Random(seed)
    kind = kind or list(KINDS)[seed % len(KINDS)]
    wake = rng.choice([5, 6, 6.5, 7, 7, 8, 10, 16])
    daily = Hours(round(wake * 60), round((wake + rng.choice([15, 16, 16, 16.5])) * 60))
    weekend = dict.fromkeys((5, 6), Hours(daily.wake + 90, daily.bed + 60))
    hours = UsualHours(
        daily, rng.choice([{}, weekend]), need_minutes=rng.choice([None, None, 420, 540])
    )
    first = rng.choice(FIRST_DAYS)
    days = [first + timedelta(n) for n in range(7)]
    life = Life(kind, rng.choice(ZONES), days, hours, rng.choice([None, 0, 20, 45]))
    KINDS[kind](life, rng)
    return life
