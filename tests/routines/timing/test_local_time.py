from datetime import date, datetime, time
from zoneinfo import ZoneInfo

import pytest

from routines.timing.local_time import Span, instant_near, local_instant, span_of

NEW_YORK = ZoneInfo("America/New_York")


def local(instant):
    return instant.astimezone(NEW_YORK).isoformat(timespec="minutes")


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
