from datetime import time

import pytest

from routines.timing.local_time import format_time
from routines.timing.parse_times import parse_time, range_in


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
        ("midday", time(12)),
        ("12 midnight", time(0)),
        ("07h30", time(7, 30)),
        ("18:30:45.5", time(18, 30)),
        ("Noon", time(12)),
    ],
)
def test_reads_12_and_24_hour_times(text, expected):
    assert parse_time(text) == expected


@pytest.mark.parametrize(
    "text", ["", "7", "25:00", "10:60", "13:00 AM", "0:30 PM", "soon", "24:30", "7 noon", "6-7 PM"]
)
def test_refuses_what_is_not_one_time(text):
    with pytest.raises(ValueError, match="is not a time of day"):
        parse_time(text)


def test_every_written_time_reads_back():
    times = [time(hour, 5) for hour in range(24)]
    assert [parse_time(format_time(at)) for at in times] == times
    assert [format_time(at) for at in times[::12]] == ["12:05 AM", "12:05 PM"]


@pytest.mark.parametrize(
    ("text", "start", "minutes"),
    [
        ("3:00-3:15 PM", 900, 15),
        ("11:30-12:15 PM", 690, 45),
        ("11:00 AM to 1:00", 660, 120),
        ("11:30 – 12:30 a.m.", 1410, 60),
        ("9am until noon", 540, 180),
        ("22:00–24:00", 1320, 120),
        ("07h30", 450, None),
    ],
)
def test_a_range_shares_its_half_of_the_day(text, start, minutes):
    span = range_in(text)
    assert (span.starts(), span.length(start)) == ([start], minutes)


@pytest.mark.parametrize("text", ["5-10 minutes", "1.25 litres", "25:00", "2 amounts", "7"])
def test_quantities_are_not_times(text):
    assert range_in(text) is None
