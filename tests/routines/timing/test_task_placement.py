from datetime import date, time, timedelta
from itertools import pairwise
from random import Random
from zoneinfo import ZoneInfo

from routines.timing.day_blocks import DayBlock, shape_day
from routines.timing.layouts import BlockSpec
from routines.timing.local_time import Span, span_of, wall
from routines.timing.task_placement import ProposedTask, place_tasks

TZ = ZoneInfo("America/New_York")
DAY = date(2027, 1, 11)


def task(title, minutes, priority="medium", at=None):
    return ProposedTask(title, "", "work", priority, minutes, at)


def place(*proposals, end=time(12), busy=()):
    block = DayBlock("Work", "peak", span_of(DAY, time(9), end, TZ))
    placed = place_tasks(block, proposals, tz=TZ, taken=[span_of(DAY, *span, TZ) for span in busy])
    times = [
        f"{t.proposal.title} {wall(t.span.start, TZ):%H:%M}-{wall(t.span.end, TZ):%H:%M}"
        for t in placed.tasks
    ]
    return times, list(placed.warnings)


def test_tasks_spread_through_their_block_on_round_times():
    assert place(task("A", 10), task("B", 30), task("C", 20)) == (
        ["A 09:00-09:10", "B 09:45-10:15", "C 10:45-11:05"],
        [],
    )


def test_a_preferred_start_is_kept_or_its_move_is_reported():
    assert place(
        task("A", 60, at=time(9, 30)), task("B", 30, at=time(10)), task("C", 30, at=time(20))
    ) == (
        ["A 09:30-10:30", "B 10:30-11:00", "C 11:15-11:45"],
        [
            'Moved "B" from 10:00 AM to 10:30 AM to fit Work.',
            'Moved "C" from 08:00 PM to 11:15 AM to fit Work.',
        ],
    )


def test_tasks_go_around_busy_time():
    busy = [(time(8), time(9, 20)), (time(10), time(11)), (time(10, 30), time(11, 15))]
    assert place(task("A", 30), task("B", 45), busy=busy) == (
        ["A 09:20-09:50", "B 11:15-12:00"],
        [],
    )


def test_low_priority_is_shortened_first():
    assert place(task("A", 100, "low"), task("B", 120, "high")) == (
        ["A 09:00-10:00", "B 10:00-12:00"],
        ['Shortened "A" from 100 to 60 minutes to fit Work.'],
    )


def test_low_priority_is_dropped_first():
    assert place(task("A", 15, "low"), task("B", 15), task("C", 15, "high"), end=time(9, 30)) == (
        ["B 09:00-09:15", "C 09:15-09:30"],
        ['Dropped "A": Work has no room for it.'],
    )


def test_equal_tasks_share_a_shortage():
    times, _ = place(*(task(title, 10**9) for title in "ABC"))
    assert times == ["A 09:00-10:00", "B 10:00-11:00", "C 11:00-12:00"]


def test_a_task_lasts_five_minutes_at_least():
    assert place(task("A", 1)) == (
        ["A 09:00-09:05"],
        ['Lengthened "A" from 1 to 5 minutes, the least that a task lasts.'],
    )


def test_a_wholly_busy_block_warns():
    assert place(task("A", 5), task("B", 5), busy=[(time(9, 4), time(13))]) == (
        [],
        ['Work has no free time. Dropped "A", "B".'],
    )


def random_shape(random):
    def clock(minute):
        return time(*divmod(minute % 1440, 60))

    zone, day = random.choice(
        [
            ("America/New_York", date(2027, 3, 13)),
            ("America/New_York", date(2027, 11, 6)),
            ("Australia/Lord_Howe", date(2027, 10, 2)),
            ("America/Santiago", date(2027, 9, 4)),
            ("Asia/Kathmandu", DAY),
        ]
    )
    layout, minute = [], random.randrange(1440)
    for n in range(random.randint(3, 7)):
        start = clock(minute) if random.random() < 0.3 else None
        layout.append(BlockSpec(str(n), random.choice(["maintenance", "peak", "recovery"]), start))
        minute += random.randint(45, 200)
    wake = random.randrange(1440)
    return shape_day(
        day=day,
        tz=ZoneInfo(zone),
        layout=random.choice([None, layout, layout]),
        wake=clock(wake),
        bed=clock(wake + random.randint(6 * 60, 20 * 60)),
    )


def test_no_task_overlaps_lies_in_busy_time_or_leaves_its_block():
    random, count = Random(3), 0
    for _ in range(200):
        shape = random_shape(random)
        assert shape.span.start.astimezone(shape.tz).date() == shape.day
        assert all(a.span.end == b.span.start for a, b in pairwise(shape.blocks))
        starts = [shape.span.start + timedelta(random.random()) for _ in range(random.randrange(9))]
        busy = [Span(start, start + timedelta(hours=random.random() * 3)) for start in starts]
        for block in shape.blocks:
            assert block.span.minutes >= 45
            wishes = [None, wall(block.span.start + timedelta(random.random() / 8), shape.tz)]
            proposals = [
                task(str(n), random.randint(-5, 130), random.choice(["high", "low"]), wish)
                for n, wish in enumerate(random.choices(wishes, k=random.randint(2, 5)))
            ]
            placement = place_tasks(block, proposals, tz=shape.tz, taken=busy)
            spans = [placed.span for placed in placement.tasks]
            assert all(block.span.contains(span) and span.minutes >= 5 for span in spans)
            assert all(a.end <= b.start for a, b in pairwise(spans))
            assert not any(span.overlaps(other) for span in spans for other in busy)
            whole = [p.proposal for p in placement.tasks if p.span.minutes == p.proposal.minutes]
            warned = " ".join(placement.warnings)
            assert all(
                proposal in whole or f'"{proposal.title}"' in warned for proposal in proposals
            )
            count += len(spans)
    assert count > 2000
