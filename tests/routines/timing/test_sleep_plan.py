from datetime import date, time, timedelta
from zoneinfo import ZoneInfo

import pytest

from routines.timing.layouts import DEFAULT_HOURS, Hours
from routines.timing.local_time import Span
from routines.timing.usual_hours import UsualHours, daily_hours
from tests.support.generated_lives import Life

LONDON, TOKYO = ZoneInfo("Europe/London"), ZoneInfo("Asia/Tokyo")
MONDAY = date(2027, 1, 4)
SEVEN_TO_ELEVEN = Hours(7 * 60, 23 * 60)
USUAL = "07:00-23:00"


def life_of(days, first=MONDAY, daily=SEVEN_TO_ELEVEN, **hours):
    dates = [first + timedelta(n) for n in range(days)]
    return Life("example", LONDON, dates, UsualHours(daily, **hours))


def clock(span, tz=LONDON):
    return f"{span.start.astimezone(tz):%H:%M}-{span.end.astimezone(tz):%H:%M}"


def waking(life, **fixed):
    return [
        " nap ".join(clock(span, day.tz) for span in (day.span, *day.naps))
        for day in life.sleep(**fixed).values()
    ]


def warnings(life):
    return [list(day.warnings) for day in life.sleep().values()]


@pytest.mark.parametrize(
    ("rota", "days"),
    [
        ("TTT--", ["09:00-08:30 nap 14:30-17:00", *["16:30-08:30"] * 2, "13:30-23:00", USUAL]),
        ("NN-N", ["09:00-07:00 nap 15:00-17:00", "15:00-07:00", "15:00-04:00", "12:00-07:00"]),
        ("-EE-", ["07:00-21:00", "05:00-21:00", "05:00-23:00", USUAL]),
        ("P---", ["07:00-03:00", "11:00-00:00", "08:00-23:00", USUAL]),
    ],
)
def test_shifts_move_sleep_with_a_nap_before_nights_and_a_way_back(rota, days):
    life = life_of(len(rota))
    life.work(rota)
    assert waking(life) == days
    assert not any(warnings(life))


def test_a_quick_return_warns_on_both_days_and_is_made_up_with_a_nap():
    life = life_of(3)
    life.work("LE")
    warning = (
        "Only 6 hours of sleep fit before Tuesday (11:00 PM - 05:00 AM), short of the 8 hours "
        'needed, because of "Late shift" and "Early shift". Move or shorten one of them if you '
        "can. Do not drive while drowsy."
    )
    assert waking(life) == [USUAL, "05:00-23:00 nap 15:00-17:00", USUAL]
    assert warnings(life) == [[warning], [warning], []]


def test_a_lie_in_ends_for_a_dose_but_the_sleep_after_a_shift_does_not():
    life = life_of(2)
    life.work("NN")
    assert waking(life, doses=[time(8)]) == ["08:00-07:00 nap 14:00-16:00", "15:00-07:00"]


def test_the_sleep_after_a_shift_waits_for_a_dose_that_is_nearly_due():
    life = life_of(2)
    life.work("NN")
    assert waking(life, doses=[time(7, 15)])[1] == "15:25-07:25"


def test_a_day_on_call_warns_and_is_slept_off():
    life = life_of(3)
    life.work("C")
    assert waking(life) == ["07:00-09:00", "14:00-23:00", USUAL]
    assert warnings(life)[0][0].startswith('This day has 26 hours without sleep, because of "On')


def test_a_shift_with_no_room_for_sleep_ends_the_day_at_the_usual_time_of_waking():
    life = life_of(2)
    life.add("Long shift", 0, 8, 36, "work")
    first, second = life.sleep().values()
    assert (first.after, second.before, first.span.end) == (None, None, life.at(1, 7))
    assert first.warnings[0].startswith("There is no time to sleep before Tuesday")


def test_sleep_goes_on_after_a_short_interruption():
    life = life_of(2)
    life.work("TT")
    life.add("Dentist", 1, 11, 1)
    tuesday = life.sleep()[life.days[1]]
    assert [clock(span) for span in tuesday.sleep[:2]] == ["08:30-10:30", "12:30-18:00"]
    assert '"Dentist"' in tuesday.warnings[0]


def test_sleep_follows_a_trip_by_an_hour_or_so_a_day_and_comes_home_again():
    life = life_of(10)
    life.fly(ZoneInfo("America/New_York"), 0, 18, stay=4)
    wakes = [f"{day.span.start:%H:%M}" for day in life.sleep().values()]
    assert " ".join(wakes) == "07:00 08:30 10:00 11:30 12:00 10:30 09:30 08:30 07:30 07:00"


def test_a_long_flight_lets_sleep_start_again_near_local_hours():
    life = life_of(6)
    life.fly(TOKYO, 0, 19, stay=9, flight_hours=13)
    assert [day.tz for day in life.sleep().values()] == [LONDON, *[TOKYO] * 5]
    assert waking(life)[2:] == ["10:00-01:00", "09:00-00:00", "08:00-23:00", USUAL]
    assert "Doze on the way" in warnings(life)[0][0]


def test_a_night_that_the_date_line_takes_is_not_slept_by_day():
    life = life_of(3)
    life.home = ZoneInfo("America/Los_Angeles")
    life.fly(ZoneInfo("Australia/Sydney"), 0, 11, stay=9, flight_hours=15)
    tuesday = life.sleep()[life.days[1]]
    assert tuesday.before is None
    assert tuesday.warnings[0].startswith("The change of time zone leaves no night before Tuesday")


@pytest.mark.parametrize(
    ("saturday", "days"), [(date(2027, 3, 27), "07:00-22:00"), (date(2027, 10, 30), USUAL)]
)
def test_the_clocks_changing_takes_no_sleep(saturday, days):
    assert waking(life_of(2, saturday)) == [days, USUAL]


@pytest.mark.parametrize(
    ("daily", "need", "day"),
    [
        (Hours(6 * 60, 23 * 60), None, "06:00-23:00"),
        (Hours(6 * 60, 25 * 60), None, "06:00-22:00"),
        (Hours(6 * 60, 24 * 60), 6 * 60, "06:00-00:00"),
        (SEVEN_TO_ELEVEN, 9 * 60, "07:00-22:00"),
    ],
)
def test_the_need_moves_bedtime_only_when_the_hours_leave_too_little(daily, need, day):
    assert waking(life_of(1, daily=daily, need_minutes=need)) == [day]


def test_a_late_saturday_ends_in_a_lie_in_but_a_late_sunday_does_not():
    late, friday = Hours(9 * 60, 24 * 60 + 30), date(2027, 1, 8)
    assert waking(life_of(3, friday, by_weekday={5: late})) == [USUAL, "09:00-00:30", "08:30-23:00"]
    assert waking(life_of(4, friday, by_weekday={5: late, 6: late}))[2:] == ["09:00-23:00", USUAL]


def test_a_change_to_night_hours_in_a_day_that_has_begun_makes_no_day_over_24_hours():
    life = life_of(2, daily=Hours(16 * 60, 32 * 60))
    days = waking(life, wakes={MONDAY: life.at(0, 6)})
    assert days == ["06:00-06:00 nap 12:00-14:30", "16:00-08:00"]


def test_recorded_sleep_moves_the_hours_only_after_several_nights_and_never_the_profiles():
    life = life_of(1)
    late = [Span(life.at(day, 1), life.at(day, 9)) for day in range(3)]
    bad = Span(life.at(3, 3), life.at(3, 6))
    assert daily_hours(None, None, [*late[:1], bad], LONDON) == DEFAULT_HOURS
    assert daily_hours(None, None, [*late, bad], LONDON) == Hours(9 * 60, 25 * 60)
    assert daily_hours(time(7), time(23), late, LONDON) == SEVEN_TO_ELEVEN
