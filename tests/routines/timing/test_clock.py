from datetime import date, datetime, time
from zoneinfo import ZoneInfo

import pytest

from routines.timing.local_time import (
    Span,
    format_time,
    instant_near,
    local_instant,
    parse_time,
    span_of,
)

NEW_YORK = ZoneInfo("America/New_York")


def local(instant):
    return instant.astimezone(NEW_YORK).isoformat(timespec="minutes")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("06:30 AM", time(6, 30)),
        (" 6:30p.m. ", time(18, 30)),
        ("6:30\u202fPM", time(18, 30)),
        ("6pm", time(18)),
        ("12:15 AM", time(0, 15)),
        ("12:15 PM", time(12, 15)),
        ("18:30:45", time(18, 30)),
        ("13:00 PM", time(13)),
        ("24:00", time(0)),
        ("Noon", time(12)),
    ],
)
def test_reads_12_and_24_hour_times(text, expected):
    assert parse_time(text) == expected


@pytest.mark.parametrize("text", ["", "7", "25:00", "10:60", "13:00 AM", "0:30 PM", "soon"])
def test_refuses_what_is_not_one_time(text):
    with pytest.raises(ValueError, match="is not a time of day"):
        parse_time(text)


def test_every_written_time_reads_back():
    times = [time(hour, 5) for hour in range(24)]
    assert [parse_time(format_time(at)) for at in times] == times
    assert [format_time(at) for at in times[::12]] == ["12:05 AM", "12:05 PM"]


@pytest.mark.parametrize(("day", "hours"), [(date(2027, 3, 13), 7), (date(2027, 11, 6), 9)])
def test_a_span_across_a_clock_change_has_its_real_length(day, hours):
    assert span_of(day, time(22), time(6), NEW_YORK).minutes == hours * 60


def test_a_doubled_time_is_the_earlier_and_a_skipped_one_moves_on():
    doubled = local_instant(date(2027, 11, 7), time(1, 30), NEW_YORK)
    skipped = local_instant(date(2027, 3, 14), time(2, 30), NEW_YORK)
    assert (local(doubled), local(skipped)) == ("2027-11-07T01:30-04:00", "2027-03-14T03:30-04:00")


def test_a_time_after_midnight_belongs_to_the_day_that_began_before():
    day = span_of(date(2027, 1, 11), time(5), time(3), NEW_YORK)
    assert local(instant_near(day, time(2), NEW_YORK)) == "2027-01-12T02:00-05:00"
    assert local(instant_near(day, time(4, 45), NEW_YORK)) == "2027-01-11T04:45-05:00"


def test_a_doubled_time_is_the_later_one_when_only_that_is_in_the_span():
    span = Span(*map(datetime.fromisoformat, ["2027-11-07T01:00-05:00", "2027-11-07T04:00-05:00"]))
    assert local(instant_near(span, time(1, 30), NEW_YORK)) == "2027-11-07T01:30-05:00"
