from datetime import date
from itertools import pairwise
from zoneinfo import ZoneInfo

import pytest

from routines.common.choices import EventKind
from routines.timing.usual_hours import UsualHours
from tests.support.generated_lives import Life, generated_life

LONDON = ZoneInfo("Europe/London")
WORK = EventKind.WORK


def life_with(*events, commute=None):
    life = Life("example", LONDON, [date(2027, 1, 4)], UsualHours(), commute)
    for summary, hour, hours, *kind in events:
        life.add(summary, 0, hour, hours, *kind)
    return life


def clock(spans):
    return [f"{span.start:%H:%M}-{span.end:%H:%M}" for span in spans]


@pytest.mark.parametrize(
    ("events", "commutes"),
    [
        ([("Work", 9, 8, WORK)], ["08:30-09:00", "17:00-17:30"]),
        ([("Call centre shift", 9, 8, WORK)], ["08:30-09:00", "17:00-17:30"]),
        ([("Clinic", 9, 3, WORK), ("Ward", 13, 4, WORK)], ["08:30-09:00", "17:00-17:30"]),
        (
            [("Breakfast shift", 6, 3, WORK), ("Dinner shift", 17, 4, WORK)],
            ["05:30-06:00", "09:00-09:30", "16:30-17:00", "21:00-21:30"],
        ),
        ([("Work (remote)", 9, 8, WORK)], []),
        ([("WFH", 9, 8, WORK), ("Team meeting", 11, 1, WORK)], []),
        ([("Train", 8, 1, EventKind.TRAVEL), ("Work", 9, 8, WORK)], ["17:00-17:30"]),
        ([("Dentist", 9, 1)], []),
    ],
)
def test_commutes(events, commutes):
    assert clock(life_with(*events).busy.commutes) == commutes


def test_the_members_commute_is_used_even_when_it_is_none_at_all():
    assert clock(life_with(("Work", 9, 8, WORK), commute=50).busy.spans) == ["08:10-17:50"]
    assert life_with(("Work", 9, 8, WORK), commute=0).busy.commutes == ()


@pytest.mark.parametrize(
    ("events", "breaks"),
    [
        ([("Work", 9, 8, WORK)], ["12:45-13:15"]),
        ([("Work", 9, 4, WORK)], []),
        ([("Work", 9, 4, WORK), ("Work", 13, 4, WORK)], ["12:45-13:15"]),
        ([("Work", 9, 4, WORK), ("Work", 14, 4, WORK)], []),
        ([("Work", 9, 8, WORK), ("Team lunch", 12, 1, EventKind.MEAL)], []),
        ([("Night shift", 19, 12, WORK)], ["22:45-23:15", "02:45-03:15"]),
    ],
)
def test_meal_breaks(events, breaks):
    assert clock(each.span for each in life_with(*events).busy.meal_breaks) == breaks


def test_events_that_fill_days_block_only_when_busy_and_never_take_the_night():
    life = life_with(("Conference", 9, 56))
    life.add("Birthday", 0, 0, 24, is_all_day=True, is_busy=False)
    life.add("Away", 0, 0, 24, is_all_day=True)
    life.add("Maybe a film", 0, 20, 2, is_busy=False)
    assert [event.summary for event in life.busy.all_day] == ["Away", "Conference"]
    assert life.busy.spans == ()


def test_busy_time_holds_its_rules_in_generated_lives():
    for seed in range(60):
        life = generated_life(seed)
        busy = life.busy
        assert all(a.end < b.start for a, b in pairwise(busy.spans)), seed
        for span in (*busy.commutes, *(event.span for event in busy.events)):
            assert any(whole.contains(span) for whole in busy.spans), seed
        work = [event.span for event in busy.events if event.kind == WORK]
        for commute in busy.commutes:
            assert any(commute.end == w.start or commute.start == w.end for w in work), seed
        meals = [e.span for e in busy.events if e.kind == EventKind.MEAL]
        assert all(each.window.contains(each.span) for each in busy.meal_breaks), seed
        meals += [each.span for each in busy.meal_breaks]
        for event in busy.events:
            assert event.span.minutes < 6 * 60 or any(map(event.span.overlaps, meals)), seed
        life.events.reverse()
        assert set(life.busy.spans) == set(busy.spans), seed
