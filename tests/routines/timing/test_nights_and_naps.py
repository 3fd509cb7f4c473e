from datetime import date, time, timedelta
from zoneinfo import ZoneInfo

import pytest

from routines.timing.local_time import span_of
from routines.timing.nights_and_naps import group_sleeps
from routines.timing.readiness_estimate import from_minutes, from_score

TZ = ZoneInfo("Europe/Paris")
DAY = date(2027, 1, 11)


def nights(*hours):
    return [(DAY - timedelta(n), h * 60) for n, h in enumerate(hours)]


def test_records_under_an_hour_apart_are_one_sleep_and_the_longest_is_the_night():
    records = [
        span_of(DAY, time(8), time(8, 30), TZ),
        span_of(DAY, time(3, 30), time(7), TZ),
        span_of(DAY, time(4), time(5), TZ),
        span_of(DAY - timedelta(1), time(23), time(3), TZ),
    ]
    assert [(s.span.label(TZ), s.minutes_asleep, s.is_nap) for s in group_sleeps(records, TZ)] == [
        ("11:00 PM - 07:00 AM", 450, False),
        ("08:00 AM - 08:30 AM", 30, True),
    ]


@pytest.mark.parametrize(
    ("hours", "mode"),
    [
        ([5] * 7, "Recovery"),
        ([4, 8, 8, 8], "Recovery"),
        ([7] * 7, "Productive"),
        ([8], "Productive"),
        ([8] * 7, "Performance"),
    ],
)
def test_sleep_debt_gives_readiness(hours, mode):
    assert from_minutes(nights(*hours), day=DAY).mode == mode


def test_the_reason_gives_the_debt():
    reason = from_minutes(nights(*[5] * 7), day=DAY).reason
    assert reason == "Sleep averaged 5.0 hours over 7 nights, a debt of 21.0 hours."


def test_old_sleep_says_nothing():
    assert from_minutes(nights(5, 5), day=DAY + timedelta(7)) is None


def test_a_score_gives_readiness():
    modes = [from_score(score).mode for score in (49, 50, 75, 76)]
    assert modes == ["Recovery", "Productive", "Productive", "Performance"]
