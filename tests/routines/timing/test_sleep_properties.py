from functools import cache
from itertools import pairwise

import pytest

from routines.timing.busy_time import busy_time
from routines.timing.local_time import MINUTE, Span
from routines.timing.sleep_plan import EVENT_DAYS, plan_sleep
from tests.support.generated_lives import generated_life

HOUR = 60
SEEDS = 100


@cache
def weeks():
    lives = map(generated_life, range(SEEDS))
    return [(seed, life, list(life.sleep().values())) for seed, life in enumerate(lives)]


def test_days_follow_one_another_with_only_sleep_between():
    for seed, _, week in weeks():
        for day, following in pairwise(week):
            between = Span(day.span.end, following.span.start)
            parts = [span for span in day.sleep if span.start >= between.start]
            assert parts == [span for span in following.sleep if span.end <= between.end], seed
            edges = (parts[0].start, parts[-1].end) if parts else (between.end, between.start)
            assert edges == (between.start, between.end), seed


def test_a_day_begins_on_its_date_and_has_a_length_that_can_be_lived():
    for seed, life, week in weeks():
        for day in week:
            assert day.span.start.astimezone(day.tz).date() == day.day, seed
            assert day.span.minutes >= 6 * HOUR, seed
            if day.span.minutes > 27 * HOUR:
                assert life.trips, seed
                assert day.naps or day.warnings, seed
            if life.kind == "free":
                assert 13 * HOUR <= day.span.minutes <= 18 * HOUR, seed


def test_nobody_sleeps_through_an_event_or_a_commute():
    for seed, life, week in weeks():
        busy = life.busy.spans
        for day in week:
            assert not any(a.overlaps(b) for a in day.sleep for b in busy), seed
            assert all(day.span.contains(nap) for nap in day.naps), seed


def test_the_need_is_met_within_a_day_of_going_to_bed_or_the_plan_warns():
    for seed, life, week in weeks():
        need = life.hours.need_minutes or 7 * HOUR
        sleeps = {span for day in week for span in day.sleep}
        for day, following in pairwise(week[:-1]):
            bed = day.span.end
            end = bed + 24 * HOUR * MINUTE
            slept = sum(
                Span(s.start, min(s.end, end)).minutes for s in sleeps if bed <= s.start < end
            )
            assert slept >= need - 15 or (day.warnings and following.warnings), seed


def test_a_life_with_room_for_sleep_gets_no_warning():
    for seed, life, week in weeks():
        if life.kind == "free" or (life.kind == "office" and life.hours.daily.wake < 12 * HOUR):
            assert [day.warnings for day in week] == [()] * 7, seed


def test_a_date_is_the_same_alone_with_only_the_events_near_it():
    for seed, life, week in weeks():
        day = week[seed % 7]
        near = Span(life.at(seed % 7 - EVENT_DAYS, 0), life.at(seed % 7 + EVENT_DAYS + 1, 0))
        events = [event for event in life.events if life.trips or event.span.overlaps(near)]
        busy = busy_time(events, life.commute_minutes)
        alone = plan_sleep([day.day], home=life.home, hours=life.hours, busy=busy, trips=life.trips)
        assert alone == {day.day: day}, seed


def test_holding_edges_where_they_are_changes_nothing():
    for seed, life, week in weeks()[:50]:
        wakes = {day.day: day.span.start for day in week[:3]}
        beds = {day.day: day.span.end for day in week[:2]}
        assert list(life.sleep(wakes=wakes, beds=beds).values()) == week, seed


@pytest.mark.parametrize("minutes", [-95, 140])
def test_edges_that_are_held_elsewhere_are_kept_and_nothing_overlaps(minutes):
    for seed, life, week in weeks()[:40]:
        woke, bed = week[1].span.start + minutes * MINUTE, week[4].span.end + minutes * MINUTE
        held = list(life.sleep(wakes={week[1].day: woke}, beds={week[4].day: bed}).values())
        assert (held[1].span.start, held[4].span.end) == (woke, bed), seed
        assert all(a.span.start < a.span.end <= b.span.start for a, b in pairwise(held)), seed
        assert not any(
            s.overlaps(b.span) for a in held for s in (a.before, a.after) if s for b in held
        )
