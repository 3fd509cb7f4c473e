"""Each layer's rule, over generated lives. `LIVES=500` in the environment tries more of them."""

import os
from collections import Counter
from dataclasses import replace
from datetime import time
from functools import cache
from itertools import combinations, pairwise
from random import Random
from uuid import UUID
from zoneinfo import ZoneInfo

import pytest

from routines.catalog.history import History
from routines.common.choices import Effort, EventKind, Zone
from routines.constraints.limits import ClosedHours, Limits
from routines.constraints.member_limits import NO_LIMITS, Constraint, MemberLimits
from routines.planning.day.plan_day import REFIT, WHOLE_DAY, plan_day
from routines.planning.day.situation import Commitment, Life, Situation
from routines.planning.day.wording import Words, Written
from routines.planning.read_history import records_of
from routines.plans.state import CheckIn
from routines.timing.busy_time import Event
from routines.timing.layouts import BlockSpec, Hours, fit_hours
from routines.timing.local_time import MINUTE, Span, wall
from routines.timing.trips import zone_at
from tests.support.catalogue import SHIPPED
from tests.support.generated_lives import generated_life
from tests.support.terms import TABLE

HOUR = 60 * MINUTE
SEEDS = range(int(os.environ.get("LIVES", "6")))
COMMITMENTS = {
    "Morning tablet": {"minutes": 5, "at": time(8), "is_medication": True},
    "Night tablet": {"minutes": 5, "at": time(23, 30), "is_medication": True},
    "Injection": {"minutes": 10, "earliest": time(7), "latest": time(9), "is_medication": True},
    "Tablet with food": {"minutes": 5, "anchor": "dinner", "is_medication": True},
    "Tablet on waking": {"minutes": 5, "anchor": "waking", "is_medication": True},
    "Tablet at bedtime": {"minutes": 5, "anchor": "bed", "is_medication": True},
    "Choir": {"minutes": 90, "at": time(19), "rrule": "FREQ=WEEKLY;BYDAY=TU,SA"},
    "Walk the dog": {"minutes": 30, "earliest": time(16), "latest": time(20)},
    "Piano": {"minutes": 25},
    "Diary": {"minutes": 10, "anchor": "bed"},
    "Floss": {"minutes": 5, "anchor": "lunch"},
    "Gym": {"minutes": 45, "times_per_week": 3, "task_type": "exercise"},
}
LAYOUT = [
    BlockSpec("Before", Zone.MAINTENANCE),
    BlockSpec("Core", Zone.PEAK, time(10)),
    BlockSpec("Break", Zone.RECOVERY, time(13)),
    BlockSpec("After", Zone.MAINTENANCE),
]
LIMITS = [
    Limits(avoid_foods=frozenset({"peanut", "gluten"})),
    Limits(max_effort=Effort.LIGHT, avoid_strains=frozenset({"knee", "impact"})),
    Limits(hours=frozenset({ClosedHours("food", time(20), time(12))})),
]
every_life = pytest.mark.parametrize("seed", SEEDS)


def life_of(seed):
    rng, drawn = Random(seed), generated_life(seed)
    names = rng.sample(sorted(COMMITMENTS), rng.choice([0, 2, 4, 7]))
    limits = MemberLimits((Constraint("health", "private", limits=rng.choice(LIMITS)),), TABLE)
    layout = LAYOUT if rng.random() < 0.2 else None
    hours = drawn.hours
    if layout:
        hours = replace(hours, daily=fit_hours(layout, hours.daily)[0], by_weekday={})
    return Life(
        days=drawn.days,
        home=drawn.home,
        hours=hours,
        events=drawn.events,
        commute_minutes=drawn.commute_minutes,
        trips=drawn.trips,
        commitments=[
            Commitment(UUID(int=n), name, **COMMITMENTS[name]) for n, name in enumerate(names, 1)
        ],
        meals=rng.choice([("breakfast", "lunch", "dinner")] * 3 + [("lunch", "dinner"), ()]),
        tasks_per_day=rng.choice([None, None, 4, 9, 22]),
        layout=layout,
        limits=rng.choice([NO_LIMITS, limits]),
        activities=SHIPPED,
        seed=str(seed),
    )


def long_before(life):
    return life.waking[life.days[0]].span.start - 72 * HOUR


def planned(life, now, stored=None):
    """As the product does it: in order of date, with the edges that have passed held."""
    stored = stored or {}
    wakes = {
        day: state.waking.starts_at
        for day, state in stored.items()
        if state.waking.starts_at <= now
    }
    beds = {
        day: state.waking.ends_at for day, state in stored.items() if state.waking.ends_at <= now
    }
    life = replace(life, wakes=wakes, beds=beds)
    history = History({day: list(records_of(state)) for day, state in stored.items()})
    week = dict(stored)
    for day in (day for day in life.days if day not in beds):
        situation = Situation(life, day, history=history)
        week[day] = plan_day(situation, now, stored.get(day), REFIT if stored else WHOLE_DAY).state
        history = history.with_day(day, records_of(week[day]))
    return life, week


@cache
def first_plans(seed):
    life = life_of(seed)
    return planned(life, long_before(life))


def of(state, origin):
    return [task for task in state.tasks() if task.origin == origin]


def outline(week, origins=("commitment", "meal", "suggestion")):
    return [
        f"{day} {task.span.label(state.tz)} {task.title}"
        for day, state in week.items()
        for task in state.tasks()
        if task.origin in origins
    ]


def check_busy_time_and_sleep(life, week, now):
    for day, state in week.items():
        assert all(a.ends_at == b.starts_at for a, b in pairwise(state.blocks)), day
        breaks = [each.window for each in life.busy.meal_breaks]
        for block in state.blocks:
            for task in (t for t in block.tasks if not t.is_medication and not t.stays(now)):
                assert block.span.contains(task.span), (day, task.title)
                assert not any(task.span.overlaps(s.span) for s in state.sleep), (day, task.title)
                if any(map(task.span.overlaps, life.busy.spans)):
                    assert task.origin == "meal" or task.title == "Floss", (day, task.title)
                    is_in_a_break = any(map(task.span.overlaps, breaks))
                    assert is_in_a_break or task.title == "Floss", (day, task.title)
                if any(task.span.overlaps(event.span) for event in life.busy.all_day):
                    assert task.origin == "meal", (day, task.title)
    tasks = [task for state in week.values() for task in state.tasks() if not task.is_medication]
    for a, b in pairwise(sorted(tasks, key=lambda task: task.span)):
        assert not a.span.overlaps(b.span), (a.starts_at, a.title, b.title)


def check_doses(life, week):
    """None is lost, doubled, moved, cut or reworded, however the days fall."""
    for each in (each for each in life.commitments if each.is_medication):
        doses = [t for state in week.values() for t in state.tasks() if t.commitment_id == each.id]
        assert {(t.title, t.span.minutes) for t in doses} == {(each.title, each.minutes)}
        if each.anchor:
            assert len(doses) == len(week), each.title
            continue
        local = [t.starts_at.astimezone(zone_at(life.home, life.trips, t.starts_at)) for t in doses]
        if not life.trips:
            assert all((b.date() - a.date()).days == 1 for a, b in pairwise(local)), each.title
            assert all(
                (each.at or each.earliest) <= at.time() <= (each.at or each.latest) for at in local
            )
        assert 6 <= len(doses) <= 8, each.title
        for state in week.values():
            for dose in (t for t in state.tasks() if t.commitment_id == each.id and not t.check_in):
                if any(s.starts_at < dose.starts_at < s.ends_at for s in state.sleep):
                    assert any(w.ref == str(each.id) for w in state.fit_warnings), each.title


@every_life
def test_tasks_keep_clear_of_busy_time_sleep_and_each_other(seed):
    life, week = first_plans(seed)
    check_busy_time_and_sleep(life, week, long_before(life))


@every_life
def test_every_dose_is_planned_once(seed):
    check_doses(*first_plans(seed))


def test_a_date_whose_dose_falls_in_the_flight_says_where_it_is():
    drawn = generated_life(0, "free")
    drawn.home = ZoneInfo("Europe/London")
    drawn.fly(ZoneInfo("Asia/Tokyo"), 0, 19, stay=9, flight_hours=12)
    tablet = Commitment(UUID(int=1), "Tablet", 5, at=time(8), is_medication=True)
    life = Life(drawn.days[:2], drawn.home, events=drawn.events, trips=drawn.trips)
    _, week = planned(replace(life, commitments=[tablet]), long_before(life))
    leaving, arriving = week.values()
    assert [len(of(state, "commitment")) for state in (leaving, arriving)] == [2, 0]
    assert any("in the plan of the day before" in each.message for each in arriving.fit_warnings)


@every_life
def test_a_commitment_is_placed_in_its_hours_or_named_in_a_warning(seed):
    life, week = first_plans(seed)
    for each in (each for each in life.commitments if not each.is_medication):
        found = {
            day: [task for task in state.tasks() if task.commitment_id == each.id]
            for day, state in week.items()
        }
        warned = {
            d for d, s in week.items() if any(each.title in w.message for w in s.fit_warnings)
        }
        for day, tasks in found.items():
            for task in tasks:
                start, end = (wall(at, week[day].tz) for at in (task.starts_at, task.ends_at))
                assert task.span.minutes == each.minutes
                assert life.trips or each.at in (None, start)
                assert not each.earliest or each.earliest <= start < end <= each.latest
        if each.times_per_week:
            by_week = Counter(day.isocalendar().week for day, tasks in found.items() if tasks)
            assert max(by_week.values(), default=0) <= each.times_per_week
            assert by_week or warned
        elif not each.at:
            assert all(len(tasks) == 1 or day in warned for day, tasks in found.items()), each.title


@every_life
def test_meals_follow_the_pattern_and_are_spaced_and_not_doubled(seed):
    life, week = first_plans(seed)
    for day, state in week.items():
        meals = of(state, "meal")
        main = [task.role for task in meals if task.role in life.meals]
        assert main == [meal for meal in life.meals if meal in main], day
        assert all(b.starts_at - a.starts_at >= 2 * HOUR for a, b in pairwise(meals)), day
        events = [event for event in state.events if event.kind == "meal"]
        if any("dinner" in event.summary for event in events):
            assert "dinner" not in main, day
        elif not state.events and not life.limits.limits.hours:
            assert main == list(life.meals) or state.waking.span.minutes < 12 * 60, day


@every_life
def test_suggestions_fill_the_day_to_its_count(seed):
    life, week = first_plans(seed)
    for day, state in week.items():
        count, suggested = len(list(state.tasks())), of(state, "suggestion")
        is_free = (
            not state.events and life.waking[day].span.minutes >= life.hours.on(day).minutes - 60
        )
        assert len({task.title for task in suggested}) == len(suggested), day
        if life.tasks_per_day is not None:
            assert count <= life.tasks_per_day or not suggested, day
            assert count >= life.tasks_per_day or not is_free, day
        elif is_free and not life.layout:
            assert 15 <= count <= 25, day
            assert all(2 <= len(block.tasks) <= 5 for block in state.blocks), day


@every_life
def test_a_later_layer_never_displaces_an_earlier_one(seed):
    life, week = first_plans(seed)
    _, bare = planned(replace(life, tasks_per_day=1), long_before(life))
    assert outline(bare, ["commitment"]) == outline(week, ["commitment"])
    for day, state in week.items():
        assert [t.span for t in of(bare[day], "meal")] == [t.span for t in of(state, "meal")]
    alone = replace(life, commitments=[each for each in life.commitments if each.is_medication])
    assert [life.waking[day] for day in life.days] == [alone.waking[day] for day in life.days]


@every_life
def test_nothing_suggested_breaks_a_limit_whatever_a_model_writes(seed):
    life, week = first_plans(seed)
    day, now = life.days[0], long_before(life)
    words = Words("Hill sprints, then peanut noodles", "Jump squats too.", "no-such-slug")
    slots = plan_day(Situation(life, day), now).slots
    written = Written({slot.key: words for slot in slots})
    state = plan_day(Situation(life, day), now, written=written).state
    assert [t.span for t in state.tasks()] == [t.span for t in week[day].tasks()]
    for each in (state, *week.values()):
        for task in (*of(each, "meal"), *of(each, "suggestion")):
            assert not life.limits.breaches(task, each.tz), task.title


@every_life
def test_a_refit_with_nothing_changed_changes_nothing(seed):
    life, week = first_plans(seed)
    during = week[life.days[2]].span.start + Random(seed).randrange(20 * 60) * MINUTE
    for now in (long_before(life), during):
        _, again = planned(life, now, week)
        assert outline(again) == outline(week)
        assert again == week


def changed(life, rng, now):
    start = now + rng.randrange(1, 60) * HOUR
    event = Event(
        Span(start, start + rng.choice([1, 3, 12]) * HOUR), "New", rng.choice(list(EventKind))
    )
    moved = rng.choice([-120, 60, 540])
    daily = Hours.between(life.hours.daily.wake + moved, life.hours.daily.bed + moved)
    extra = Commitment(UUID(int=99), "Physiotherapy", 40, at=time(rng.randrange(7, 22)))
    return rng.choice(
        [
            replace(life, events=[*life.events, event]),
            replace(life, events=[each for each in life.events if each.span.start < now]),
            replace(life, hours=replace(life.hours, daily=daily, by_weekday={})),
            replace(life, commitments=[*life.commitments, extra]),
            replace(life, tasks_per_day=6),
        ]
    )


# With seed 9, a pinned dose's time passes from one day to the next.
@pytest.mark.parametrize("seed", sorted({*SEEDS, 9}))
def test_a_refit_after_a_change_keeps_the_rules_and_what_is_past_done_or_pinned(seed):
    life, week = first_plans(seed)
    rng, week = Random(seed), {day: state.model_copy(deep=True) for day, state in week.items()}
    now = week[life.days[2]].span.start + rng.randrange(14 * 60) * MINUTE
    ahead = [task for state in week.values() for task in state.tasks() if task.starts_at > now]
    for task in rng.sample(ahead, min(len(ahead), 2)):
        task.is_pinned = True
    for task in ahead[:1]:
        task.check_in = CheckIn(status="completed", at=now)
    life, after = planned(changed(life, rng, now), now, week)

    for day, state in week.items():
        for task in (task for task in state.tasks() if task.stays(now)):
            assert after[day].task(task.id) == task
    check_busy_time_and_sleep(life, after, now)
    check_doses(life, after)
    assert all(a.waking.ends_at <= b.waking.starts_at for a, b in combinations(after.values(), 2))
    _, again = planned(life, now, after)
    assert outline(again) == outline(after)
    assert again == after
