from datetime import date, time, timedelta
from itertools import pairwise
from math import exp
from random import Random
from typing import NamedTuple
from zoneinfo import ZoneInfo

import pytest
from pydantic import TypeAdapter, ValidationError

from routines.timing.day_blocks import (
    Energy,
    cut_day,
    estimated_energy,
    quarters,
    timeline_energy,
    timeline_hours,
)
from routines.timing.energy_timeline import Slot, Timeline
from routines.timing.layouts import STANDARD, BlockSpec, check_layout, check_waking_hours, fit_hours
from routines.timing.local_time import Span, local_instant, minute_instant, span_of, wall
from routines.timing.nights_and_naps import group_sleeps
from routines.timing.usual_hours import daily_hours

TZ = ZoneInfo("America/New_York")
DAY = date(2027, 1, 11)
DEFAULT_EDGES = "06:00 09:00 12:00 15:00 18:00 22:00"


class Shape(NamedTuple):
    span: Span
    blocks: list[Span]
    levels: dict[time, float]


def shape_day(day=DAY, layout=STANDARD, timeline=(), sleeps=(), wake=None, bed=None):
    """The blocks of a day with an empty calendar."""
    usual = daily_hours(wake, bed, sleeps, TZ)
    hours, _ = fit_hours(layout, timeline_hours(timeline, layout, usual) if timeline else usual)
    span = Span(minute_instant(day, hours.wake, TZ), minute_instant(day, hours.bed, TZ))
    energy = Energy()
    if timeline:
        energy = timeline_energy(timeline, span, TZ)
    elif sleeps or wake:
        energy = estimated_energy(span, TZ, usual, group_sleeps(sleeps, TZ))
    blocks = [span.part(*pair) for pair in pairwise(cut_day(layout, span, TZ, energy))]
    clocks = (wall(at, TZ) for at in quarters(span))
    return Shape(span, blocks, dict(zip(clocks, energy.levels, strict=False)))


def edges(**known):
    shape = shape_day(**known)
    instants = [*(block.start for block in shape.blocks), shape.span.end]
    return " ".join(f"{wall(instant, TZ):%H:%M}" for instant in instants)


def slot(hour, level):
    return Slot(time=time(*divmod(round(hour * 60) % 1440, 60)), energy_level=level)


def steps(levels):
    """A full timeline from the level that holds from each hour on."""
    hours = [quarter / 4 for quarter in range(96)]
    return [slot(hour, levels[max(h for h in levels if h <= hour)]) for hour in hours]


def week_of_sleep(bed, wake):
    first = DAY - timedelta(bed > wake)
    return [span_of(first - timedelta(n), time(bed), time(wake), TZ) for n in range(7)]


def layout(*starts, end=None):
    zones = ["maintenance", "peak", "recovery"] * 3
    return [
        BlockSpec(f"Part {n}", zones[n], start, end if n == len(starts) - 1 else None)
        for n, start in enumerate(starts)
    ]


def test_with_nothing_known_the_day_is_the_default():
    assert edges() == DEFAULT_EDGES


@pytest.mark.parametrize("timeline", [steps({0: 60}), steps({0: 30, 6: 60, 22: 30}), [slot(9, 80)]])
def test_a_timeline_without_a_peak_gives_the_default_day(timeline):
    assert edges(timeline=timeline) == DEFAULT_EDGES


def test_blocks_follow_a_timeline_in_any_order():
    timeline = steps({0: 20, 8: 55, 11: 90, 14: 35, 17: 60, 21: 40})
    assert edges(timeline=timeline[::-1]) == "08:00 11:00 14:00 17:00 20:45 00:00"


def test_a_timeline_of_waking_hours_leaves_the_night_in_its_gap():
    levels = [55, 60, 85, 90, 85, 60, 35, 30, 35, 60, 60, 60, 55, 55, 55, 55, 55]
    found = edges(timeline=[slot(14 + hour, level) for hour, level in enumerate(levels)]).split()
    assert (found[0], found[-1]) == ("14:00", "06:15")


@pytest.mark.parametrize(
    ("bad", "field"),
    [
        ({"time": "25:00", "energy_level": 5}, "time"),
        ({"time": 7, "energy_level": 5}, "time"),
        ({"time": "7:00", "energy_level": 101}, "energy_level"),
        ({"time": "7:00", "energy_level": True}, "energy_level"),
        ({"time": "7:00", "energy_level": "nan"}, "energy_level"),
        ({"time": "7:00"}, "energy_level"),
    ],
)
def test_a_malformed_slot_is_named(bad, field):
    good = {"time": "6:00 AM", "energy_level": 50, "zone": "unheard of", "slot_index": 0}
    with pytest.raises(ValidationError) as caught:
        TypeAdapter(Timeline).validate_python([good, bad])
    assert [error["loc"] for error in caught.value.errors()] == [(1, field)]


def test_the_peak_block_covers_the_peak_of_larks_owls_and_night_shifts():
    random = Random(1)
    for _ in range(200):
        wake = random.choice([4.5, 5, 7, 10, 12, 16, 22])
        awake = random.choice([15, 16, 17])
        peak = random.randrange(6, (awake - 1) * 4) / 4
        noise, missing = random.choice([0, 3, 6]), random.choice([0, 0, 0.3])
        timeline = [
            slot(wake + hour, level + random.uniform(-noise, noise))
            for hour in (quarter / 4 for quarter in range(96))
            for level in [52 + 40 * exp(-(((hour - peak) / 1.5) ** 2)) if hour < awake else 18]
            if random.random() >= missing
        ]
        shape = shape_day(timeline=timeline)
        woke = local_instant(DAY, time(0), TZ) + timedelta(hours=wake)
        assert shape.blocks[1].start < woke + timedelta(hours=peak) < shape.blocks[1].end
        assert abs(shape.span.start - woke) <= timedelta(hours=1.25)
        assert min(block.minutes for block in shape.blocks) >= 45


def test_any_timeline_at_all_gives_ordered_blocks():
    random = Random(2)
    for _ in range(100):
        count, low = random.choice([2, 3, 10, 96]), random.choice([0, 48])
        timeline = [
            slot(random.random() * 24, random.uniform(low, 100 - low)) for _ in range(count)
        ]
        shape = shape_day(timeline=timeline)
        assert min(block.minutes for block in shape.blocks) >= 45
        assert 12 * 60 <= shape.span.minutes <= 21 * 60


def test_sleep_puts_the_peak_before_the_dip_and_later_sleep_moves_both():
    assert edges(sleeps=week_of_sleep(23, 7)) == "07:00 09:00 12:30 16:30 20:45 23:00"
    assert edges(sleeps=week_of_sleep(3, 11)) == "11:00 13:00 16:30 20:30 00:45 03:00"


def test_the_curve_from_sleep_has_a_peak_a_dip_and_a_second_wind():
    levels = shape_day(sleeps=week_of_sleep(23, 7)).levels
    assert levels[time(7)] < levels[time(10)] > levels[time(12)] > levels[time(14, 30)]
    assert levels[time(14, 30)] < levels[time(17)] < levels[time(19)] > levels[time(22)]


def test_short_sleep_lowers_the_curve():
    rested, tired = (shape_day(sleeps=week_of_sleep(b, 7)) for b in (23, 2))
    assert tired.levels[time(10)] < rested.levels[time(10)] - 5


def test_one_late_night_moves_neither_waking_nor_bed():
    sleeps = [*week_of_sleep(23, 7)[1:], span_of(DAY, time(2), time(9, 8), TZ)]
    assert shape_day(sleeps=sleeps).span.label(TZ) == "07:00 AM - 11:00 PM"


def test_a_night_shift_crosses_midnight():
    assert edges(wake=time(22), bed=time(13)) == "22:00 23:45 03:00 07:00 11:00 13:00"


@pytest.mark.parametrize(("day", "hours"), [(date(2027, 3, 13), 14), (date(2027, 11, 6), 16)])
def test_a_night_shift_across_a_clock_change_has_its_real_length(day, hours):
    shape = shape_day(day=day, wake=time(22), bed=time(13))
    assert shape.span.label(TZ) == "10:00 PM - 01:00 PM"
    assert sum(block.minutes for block in shape.blocks) == hours * 60


@pytest.mark.parametrize(
    ("specs", "expected"),
    [
        (layout(time(21), time(23, 10), time(6), end=time(9)), "21:00 23:10 06:00 09:00"),
        (layout(None, time(9), time(17)), "06:00 09:00 17:00 22:00"),
        (layout(time(20), None, None), "20:00 00:45 05:30 12:00"),
        (layout(None, time(5), None), "04:15 05:00 12:15 22:00"),
    ],
)
def test_a_layout_keeps_its_fixed_times(specs, expected):
    assert edges(layout=specs) == expected


def test_a_fixed_block_in_the_skipped_hour_keeps_its_minimum():
    specs = layout(time(22), time(2), time(3), end=time(9))
    shape = shape_day(day=date(2027, 3, 13), layout=specs)
    assert shape.blocks[1].minutes == 45


@pytest.mark.parametrize(
    ("specs", "message"),
    [
        (layout(None, None), "3 to 7 blocks, not 2"),
        (layout(*[None] * 8), "3 to 7 blocks, not 8"),
        ([BlockSpec("Work", "peak")] * 3, "a name of its own"),
        (layout(time(9), time(9, 30), None), "Too little time for Part 0"),
        (layout(time(9), time(8), time(12)), "must be in order"),
        ([BlockSpec("A", "peak", end=time(8)), *layout(time(9), None)], "start when A ends"),
    ],
)
def test_a_bad_layout_is_refused(specs, message):
    with pytest.raises(ValueError, match=message):
        check_layout(specs)


def test_waking_hours_need_room_for_a_day():
    check_waking_hours(time(22), time(13))
    with pytest.raises(ValueError, match="at least 6 hours"):
        check_waking_hours(time(7), time(7))
