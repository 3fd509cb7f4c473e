"""A series gives the dates that the library finds by following each rule from its start."""

import os
from datetime import UTC, date, datetime, time, timedelta
from random import Random
from zoneinfo import ZoneInfo

import pytest
import recurring_ical_events
from dateutil.rrule import rrule

from holistic.errors import Problem
from routines.calendars.ics_event import is_busy
from routines.calendars.queries import events_between
from routines.models import CalendarDay
from routines.timing.local_time import zoned
from tests.routines.calendars.samples import event
from tests.routines.calendars.storing import store
from tests.support.api import run_jobs

SERIES = int(os.environ.get("RANDOM_SERIES", "20"))
ZONES = ["Europe/Paris", "America/Los_Angeles", "Pacific/Kiritimati", "Australia/Lord_Howe", "UTC"]
RULES = [
    *("HOURLY;INTERVAL=7", "HOURLY;INTERVAL=5;BYHOUR=2,9,23", "MINUTELY;INTERVAL=610"),
    *("DAILY", "DAILY;INTERVAL=3", "DAILY;INTERVAL=2;BYDAY=MO,SU;BYHOUR=2,14", "DAILY;BYMONTH=2,3"),
    *("WEEKLY", "WEEKLY;INTERVAL=2;BYDAY=SU,TU;WKST=SU", "WEEKLY;INTERVAL=3;BYDAY=SU,TU"),
    *("WEEKLY;BYDAY=MO,WE,FR;BYSETPOS=1", "MONTHLY", "MONTHLY;INTERVAL=5", "MONTHLY;BYDAY=-1SU"),
    *("MONTHLY;INTERVAL=2;BYMONTHDAY=-1,15", "MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-2,1"),
    *("YEARLY", "YEARLY;INTERVAL=2;BYMONTH=1,3,10", "YEARLY;BYWEEKNO=1,53;BYDAY=MO,SU"),
]


def followed_from_the_start(recurrence, start, end, tz):
    margin = timedelta(days=1)
    series = recurring_ical_events.of(recurrence.encode())
    for each in series.between((start - margin).astimezone(tz), (end + margin).astimezone(tz)):
        first, last = (zoned(each[name].dt, tz).astimezone(UTC) for name in ("DTSTART", "DTEND"))
        if first < end and last > start and each.get("STATUS") != "CANCELLED":
            yield first, last, str(each["SUMMARY"]), is_busy(each)


def random_series(random, today):
    zone = random.choice([*ZONES, "floating", "all day"])
    day = today - timedelta(days=random.randint(-20, 1200))
    day = random.choice([day, day, date(day.year, 1, 31), date(2024, 2, 29)])
    start = datetime.combine(day, time(random.choice([0, 2, 9, 23]), random.choice([0, 30])))
    length = timedelta(minutes=random.choice([0, 30, 90, 1440, 9 * 1440]))

    def at(name, moment):
        if zone == "all day":
            return f"{name};VALUE=DATE:{moment:%Y%m%d}"
        return f"{name}{'' if zone == 'floating' else f';TZID={zone}'}:{moment:%Y%m%dT%H%M%S}"

    def soon():
        return datetime.combine(today + timedelta(days=random.randint(-30, 90)), start.time())

    def rule():
        ends = [f";UNTIL={soon():%Y%m%d}", f";UNTIL={soon():%Y%m%dT%H%M%SZ}", ";UNTIL=20200101"]
        end = random.choice([*[""] * 5, f";COUNT={random.randint(1, 900)}", *ends])
        return f"RRULE:FREQ={random.choice(RULES)}{end}"

    def change():
        old = soon()
        new = old + timedelta(hours=random.choice([-960, -3, 0, 5, 700]))
        name = random.choice(["RECURRENCE-ID", "RECURRENCE-ID;RANGE=THISANDFUTURE"])
        extra = random.choice(["", "STATUS:CANCELLED", "TRANSP:TRANSPARENT", rule()])
        times = at("DTSTART", new), at("DTEND", new + timedelta(hours=2))
        return event(at(name, old), *times, "SUMMARY:Changed", extra)

    exceptions = [
        *(at("EXDATE", soon()) for _ in range(6)),
        *(at("RDATE", soon()), rule(), "SEQUENCE:2", "SEQUENCE:3"),
        *(f"EXDATE;VALUE=DATE:{soon():%Y%m%d}", f"EXDATE:{soon():%Y%m%dT%H%M%SZ}"),
        f"RDATE;VALUE=PERIOD:{soon():%Y%m%dT%H%M%SZ}/PT5H" if zone in ZONES else "",
    ]
    times = at("DTSTART", start), at("DTEND", start + length)
    first = event("SUMMARY:Series", *times, rule(), *random.sample(exceptions, random.randrange(5)))
    return [first, *(change() for _ in range(random.choice([0, 0, 1, 3])))]


def test_random_series_have_the_same_dates_stored_or_not(ada, time_machine):
    random, today = Random(13), date(2027, 2, 20)
    time_machine.move_to(zoned(today, UTC))
    compared = from_stored_days = 0
    for _ in range(SERIES):
        parts = random_series(random, today)
        try:
            store(ada, *parts, replace=True)
        except Problem:
            continue
        if random.random() < 0.3:
            run_jobs()
        recurrence = ada.calendar_events.get().recurrence
        for reach in (30, 80, 1500):
            start = zoned(today, UTC) + timedelta(hours=random.randint(-10 * reach, 24 * reach))
            end = start + timedelta(hours=random.choice([1, 24, 24 * 40]))
            tz = ZoneInfo(random.choice(ZONES))
            found = events_between(ada, start, end, tz)
            expected = sorted(followed_from_the_start(recurrence, start, end, tz))
            assert sorted((e.start, e.end, e.summary, e.is_busy) for e in found) == expected, parts
            compared += len(found)
            from_stored_days += len(found) * CalendarDay.objects.filter(date=end.date()).exists()
    assert compared > 2 * from_stored_days > SERIES


@pytest.mark.parametrize("rule", ["HOURLY", "DAILY", "WEEKLY;BYDAY=TU", "MONTHLY", "YEARLY"])
def test_a_far_day_does_not_follow_a_rule_from_its_start(ada, monkeypatch, rule):
    store(ada, event("DTSTART:20270101T000000Z", "DURATION:PT30M", f"RRULE:FREQ={rule}"))
    followed, dates = [], rrule.__iter__
    monkeypatch.setattr(rrule, "__iter__", lambda r: (followed.append(d) or d for d in dates(r)))
    day = datetime(2199, 1, 1, tzinfo=UTC)
    found = events_between(ada, day, day + timedelta(days=1))
    assert len(found) == (24 if rule == "HOURLY" else 1)
    assert len(found) <= len(followed) < 20 * len(found)


def test_a_long_period_is_busy_on_its_last_day_too(ada):
    store(ada, event("DTSTART:20270101T090000Z", "RDATE;VALUE=PERIOD:20270201T090000Z/P20D"))
    day = datetime(2027, 2, 20, tzinfo=UTC)
    assert [e.start.day for e in events_between(ada, day, day + timedelta(days=1))] == [1]
