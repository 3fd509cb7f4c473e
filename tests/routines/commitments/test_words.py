from datetime import date, time

import pytest

from holistic.errors import Invalid
from routines.commitments.medications import not_stated
from routines.commitments.read_words import fields_from_words, read_rule
from routines.commitments.wording import days_in_words, rule_in_words, time_in_words
from routines.common.medication_words import looks_like_medication
from routines.models import Commitment
from routines.timing.repeats import dates_due, first_due

MONDAY = date(2027, 1, 11)


def read(time=None, days=None):
    fields = fields_from_words(time, days)
    return Commitment(**{name: value for name, value in fields.items() if value is not None})


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("7 pm", "at 19:00"),
        ("at midnight", "at 00:00"),
        ("5-8 pm", "between 17:00 and 20:00"),
        ("10 pm to 2 am", "between 22:00 and 02:00"),
        ("11:00-13:30", "between 11:00 and 13:30"),
        ("After 6pm", "after 18:00"),
        ("in the morning", "by 12:00"),
        ("when I wake up", "on waking"),
        ("after dinner", "with dinner"),
        ("bedtime", "before bed"),
        ("", "at any time"),
    ],
)
def test_a_time_is_read_from_words_and_from_its_own_wording(typed, shown):
    assert time_in_words(read(time=typed)) == shown == time_in_words(read(time=shown))


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("daily", "Every day"),
        ("fri mon wednesdays", "Mon, Wed, Fri"),
        ("every Tuesday and Thurs", "Tue, Thu"),
        ("Mon to Fri", "Weekdays"),
        ("Fri-Mon", "Mon, Fri, Sat, Sun"),
        ("at the weekend", "Weekends"),
        ("three times a week", "3 times a week"),
        ("2x/week", "Twice a week"),
        ("every other day", "Every 2 days"),
        ("every other Sunday", "Every 2 weeks on Sun"),
        ("monthly on the first and 15th", "Every month on the 1st, 15th"),
        ("every month on the last Friday", "Every month on the last Fri"),
        ("weekdays until 2027-03-31", "Weekdays until 31 Mar 2027"),
        ("RRULE:FREQ=DAILY;COUNT=10", "Every day, 10 times in all"),
    ],
)
def test_days_are_read_from_words_and_from_their_own_wording(typed, shown):
    assert days_in_words(read(days=typed)) == shown == days_in_words(read(days=shown))


@pytest.mark.parametrize(
    ("field", "typed"),
    [
        ("time", "7"),
        ("time", "8 am and 8 pm"),
        ("time", "before breakfast"),
        ("days", "twice a day"),
        ("days", "weekdays except Friday"),
        ("days", "now and then"),
    ],
)
def test_unclear_words_are_refused(field, typed):
    with pytest.raises(Invalid) as refusal:
        read(**{field: typed})
    assert list(refusal.value.errors) == [field]


def test_a_rule_takes_what_it_leaves_out_from_its_start():
    assert rule_in_words(read_rule("weekly"), MONDAY) == "Mon"
    assert rule_in_words("FREQ=MONTHLY", MONDAY) == "Every month on the 11th"
    assert rule_in_words("FREQ=HOURLY", MONDAY) == "By a rule of its own"


@pytest.mark.parametrize(
    ("rrule", "start", "end", "due"),
    [
        ("", date(2027, 1, 15), date(2027, 1, 16), [15, 16]),
        ("FREQ=WEEKLY;BYDAY=MO,FR", None, None, [11, 15]),
        ("FREQ=DAILY;INTERVAL=3", date(2027, 1, 1), None, [13, 16]),
        ("FREQ=DAILY;COUNT=5", date(2027, 1, 8), None, [11, 12]),
        ("FREQ=DAILY;UNTIL=20270112T090000Z", None, None, [11, 12]),
        ("FREQ=WEEKLY;INTERVAL=2;BYDAY=TU", date(2027, 1, 5), None, []),
        ("FREQ=MONTHLY;BYDAY=TU;BYSETPOS=2", None, None, [12]),
    ],
)
def test_the_dates_that_are_due_in_a_week(rrule, start, end, due):
    assert [day.day for day in dates_due(rrule, start, end, MONDAY, date(2027, 1, 17))] == due


def test_a_first_date_is_found_for_a_start_in_any_year():
    for year in range(1970, 2201):
        found = first_due("FREQ=WEEKLY;BYDAY=WE", date(year, 12, 30))
        assert (found.weekday(), (found - date(year, 12, 30)).days < 7) == (2, True)


def test_medications_are_told_by_their_words():
    for title in ("Metformin", "Take 2 tablets", "Vitamin D 1000 IU", "Evening meds", "Ramipril"):
        assert looks_like_medication(title), title
    for title in ("Medicine ball slams", "Put the tablet away", "April goals", "Drink 500 ml"):
        assert not looks_like_medication(title), title


@pytest.mark.parametrize(
    ("said", "fields", "missing"),
    [
        ("I take metformin 500mg every day at 8am", {}, []),
        ("metformin, 500 milligrams, each morning at eight", {}, []),
        ("Remind me to take my metformin", {}, ["dose", "time", "days"]),
        ("metformin 500 mg daily at 8", {}, ["time"]),
        ("metformin 500 mg every evening at 8", {}, ["time"]),
        ("metformin 500 mg every evening at 8", {"at": time(20)}, []),
        ("metformin 500 mcg daily at 08:00", {}, ["dose"]),
        ("metformin 1,500 mg daily at 08:00", {}, ["dose"]),
        ("500mg on Sundays at 8 am", {}, ["days"]),
        ("500mg every Sunday morning at 8", {}, ["days"]),
        ("500mg on Sundays at 8 am", {"rrule": "FREQ=WEEKLY;BYDAY=SU"}, []),
        ("500mg every other Sunday at 8 am", {"rrule": "FREQ=WEEKLY;BYDAY=SU"}, ["days"]),
        ("500mg once a day, on Mondays only, at 8 am", {}, ["days"]),
        ("500mg every other day at 8 am", {"rrule": "FREQ=DAILY;INTERVAL=2"}, []),
        ("500mg daily with breakfast", {"at": None, "anchor": "breakfast"}, []),
        ("my sugar pill, daily at 8 am", {"title": "Metformin"}, ["name"]),
        ("500mg daily with food", {"at": None, "anchor": "breakfast"}, ["time"]),
        ("500mg daily at 8 am", {"end": MONDAY}, ["dates"]),
    ],
)
def test_only_what_the_member_said_of_a_medication_is_borne_out(said, fields, missing):
    usual = {"title": "Tablets, 500 mg", "at": time(8), "rrule": None}
    assert not_stated(usual | fields, said) == missing
