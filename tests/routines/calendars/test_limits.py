from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from holistic.errors import Invalid, Problem
from routines.calendars import feed, ics_file, ics_scanner, ics_time_zones
from routines.calendars.entries import event_span
from tests.routines.calendars.samples import MONDAYS, WEEKLY, calendar, event, own_zone
from tests.routines.calendars.test_ics_file import read, repeating
from tests.support.plans import generate, tasks_of


def padded(size):
    return calendar(WEEKLY).ljust(size)


def events(count):
    return calendar(*(event(*MONDAYS, uid=n) for n in range(count)))


def own_zones(count):
    parts = [
        (own_zone("+0100") + "\r\n" + event("DTSTART;TZID=Customized Time Zone:20270104T100000"))
        for _ in range(count)
    ]
    return calendar(*(part.replace("Customized", f"Own {n}") for n, part in enumerate(parts)))


def times_of_day(count):
    minutes = ",".join(map(str, range(count // 24)))
    hours = ",".join(map(str, range(24)))
    return repeating(f"FREQ=YEARLY;COUNT=2;BYHOUR={hours};BYMINUTE={minutes}")


@pytest.mark.parametrize(
    ("make", "most", "cause"),
    [
        (padded, 1 << 20, "can be 1 MB"),
        (events, 10, "more than 10 events"),
        (times_of_day, 48, "more than 48 times of day"),
        (lambda n: repeating(f"FREQ=HOURLY;COUNT={n}"), 20_000, "more than 20,000 times"),
        (lambda n: repeating(f"FREQ=MINUTELY;COUNT={n}"), 20_000, "more than 20,000 times"),
    ],
)
def test_a_file_is_read_at_each_limit_and_refused_past_it(monkeypatch, make, most, cause):
    monkeypatch.setattr(ics_file, "MAX_BYTES", 1 << 20)
    monkeypatch.setattr(ics_scanner, "MAX_EVENTS", 10)
    assert read(make(most)).events
    with pytest.raises(Problem, match=cause):
        read(make(10 * most))


def test_events_past_the_limit_of_own_zones_are_left_out(monkeypatch):
    monkeypatch.setattr(ics_time_zones, "MAX_OWN_ZONES", 1)
    found = read(own_zones(2))
    assert len(found.events) == 1
    assert "can define 1 time zones" in found.left_out[0]


def test_a_span_of_events_is_a_year_at_most():
    start, tz = datetime.fromisoformat("2027-01-01T00:00Z"), ZoneInfo("UTC")
    assert event_span(start, start + timedelta(366), tz).minutes == 366 * 24 * 60
    with pytest.raises(Invalid, match="within a year"):
        event_span(start, date(2100, 1, 1), tz)


@pytest.mark.django_db
def test_the_feed_keeps_the_latest_plans(api, ada, monkeypatch):
    monkeypatch.setattr(feed, "MAX_FEED_DAYS", 1)
    _, latest = generate(api, days=2)["days"]
    text = feed.feed_of(ada).decode()
    assert text.count("BEGIN:VEVENT") == len(tasks_of(latest))
    assert all(task["id"] in text for task in tasks_of(latest))
