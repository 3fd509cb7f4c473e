"""Meals and suggestions from the catalogue, with no database."""

from datetime import UTC, date, datetime, time, timedelta
from random import Random
from zoneinfo import ZoneInfo

import pytest

from routines.catalog.history import History
from routines.catalog.tastes import read_tastes
from routines.common.choices import EventKind, Meal, Readiness, Zone
from routines.planning.day.plan_day import plan_day
from routines.planning.day.situation import ChosenReadiness, Life, Situation
from routines.planning.read_history import records_of
from routines.timing.busy_time import Event
from routines.timing.layouts import BlockSpec, Hours
from routines.timing.local_time import span_of, wall
from routines.timing.usual_hours import UsualHours
from tests.support.catalogue import SHIPPED
from tests.support.terms import TABLE, limits_of

TZ = ZoneInfo("America/New_York")
MONDAY = date(2027, 1, 11)
NOW = datetime(2027, 1, 1, tzinfo=UTC)
BY_SLUG = {each.slug: each for each in SHIPPED}
ARCHETYPES = sorted({name for each in SHIPPED for name in each.archetypes})


def plan(days=1, *, first=MONDAY, status="", situation=(), **life):
    dates = [first + timedelta(n) for n in range(days)]
    life = Life(dates, TZ, **{"activities": SHIPPED, "seed": "ada", "table": TABLE} | life)
    history, states = History(), []
    for day in dates:
        given = {"archetype": "Foundation Builder", "history": history} | dict(situation)
        states.append(plan_day(Situation(life, day, **given), NOW).state)
        history = history.with_day(day, [r._replace(status=status) for r in records_of(states[-1])])
    return states


def tasks(states, role=None):
    return [task for state in states for task in state.tasks() if role in (None, task.role)]


def meals(state):
    return [(t.role, wall(t.starts_at, TZ)) for t in state.tasks() if t.origin == "meal"]


def wanting(**preferences):
    return {"tastes": read_tastes(preferences.items(), TABLE)}


def test_a_free_day_has_the_specifications_counts_at_any_hours():
    random = Random(1)
    for _ in range(40):
        wake = random.randrange(0, 1440, 10)
        middle = random.choices(list(Zone), k=random.randint(3, 5))
        layout = [
            BlockSpec(str(n), z) for n, z in enumerate([Zone.MAINTENANCE, *middle, Zone.RECOVERY])
        ]
        readiness = random.choice(list(Readiness))
        [state] = plan(
            first=MONDAY + timedelta(random.randrange(7)),
            hours=UsualHours(Hours(wake, wake + 60 * random.randint(13, 17))),
            hours_source="profile",
            layout=random.choice([None, layout]),
            situation={
                "archetype": random.choice(ARCHETYPES),
                "readiness": ChosenReadiness(readiness),
            },
        )
        assert 15 <= len(tasks([state])) == len({t.title for t in state.tasks()}) <= 25
        assert all(2 <= len(block.tasks) <= 5 for block in state.blocks)
        assert [role for role, _ in meals(state) if role in list(Meal)] == [
            "breakfast",
            "lunch",
            "dinner",
        ]
        for task in (task for task in state.tasks() if task.effort == "hard"):
            assert readiness != Readiness.RECOVERY
            assert state.span.end - task.ends_at >= timedelta(hours=3)


@pytest.mark.parametrize(("asked", "given"), [(0, 3), (4, 4), (8, 8), (24, 24), (30, 30)])
def test_tasks_per_day_counts_every_origin_and_never_costs_a_meal(asked, given):
    assert len(tasks(plan(tasks_per_day=asked))) == given


def test_a_working_day_has_the_number_of_tasks_that_was_asked_for():
    work = Event(span_of(MONDAY, time(8), time(18), TZ), "Work", EventKind.WORK)
    assert [len(tasks(plan(events=[work], tasks_per_day=n))) for n in (None, 13)] == [6, 13]


def test_habits_repeat_at_their_hour_and_grow_while_the_rest_varies():
    week = plan(7, status="completed")
    for role in ("mobility", "reflect", "sleep"):
        assert len({task.activity for task in tasks(week, role)}) == 1
    stretches = tasks(week, "mobility")
    assert {wall(task.starts_at, TZ) for task in stretches} <= {time(6, 10), time(6, 15)}
    assert stretches[-1].span.minutes > stretches[0].span.minutes
    assert len({task.title for task in tasks(week)}) >= 70


def test_a_habit_that_is_always_skipped_gives_way():
    slugs = [task.activity for task in tasks(plan(4, status="skipped"), "sleep")]
    assert slugs[0] == slugs[2] != slugs[3]


def test_a_day_off_has_no_work():
    kinds = [{"work", "focus"} & {t.task_type for t in state.tasks()} for state in plan(7)]
    assert [bool(each) for each in kinds] == [True] * 5 + [False] * 2


def test_hard_training_is_not_planned_two_days_running():
    fresh = {"archetype": "Peak Performer", "readiness": ChosenReadiness(Readiness.PERFORMANCE)}
    efforts = "".join(task.effort[0] for task in tasks(plan(5, situation=fresh), "workout"))
    assert "h" in efforts
    assert "hh" not in efforts


def test_goals_likes_and_dislikes_are_followed_with_no_model():
    said = wanting(likes=["swimming"], notes="Hates walks, yoga and fish", goal="less stress")
    week = plan(7, tasks_per_day=7, situation=said)
    words = " ".join(f"{task.title} {task.ingredients}" for task in tasks(week)).lower()
    assert "swim" in words
    assert not any(word in words for word in ("walk ", "yoga", "tuna", "salmon", "cod"))
    assert len(tasks(week, "rest")) == 7
    assert "swim" not in str([task.title for task in tasks(plan(7))]).lower()


@pytest.mark.parametrize(
    ("said", "avoided", "kept"),
    [
        ({"diet": "vegetarian"}, "chicken", "eggs"),
        ({"vegan": True}, "eggs", "tofu"),
        ({"allergies": ["eggs"]}, "eggs", "chicken"),
        ({"food": {"loves": "tofu", "avoid": "eggs"}}, "eggs", "tofu"),
        ({"tofu": "can't stand it", "eggs": True}, "tofu", "eggs"),
    ],
)
def test_preferences_of_any_shape_are_read(said, avoided, kept):
    tastes = wanting(**said)["tastes"]
    welcome = str([each.title for each in SHIPPED if not tastes.is_disliked(each)]).lower()
    assert (avoided in welcome, kept in welcome) == (False, True)


def test_the_plan_depends_on_the_member_and_not_on_the_order_of_the_catalogue():
    days = [plan(), plan(activities=SHIPPED[::-1]), plan(seed="bo")]
    first, same, other = ([task.title for task in tasks(each)] for each in days)
    assert first == same != other


def test_lunch_goes_between_meetings_and_waits_for_a_layouts_break():
    hours = [(time(9), time(17)), (time(11), time(13))]
    events = [Event(span_of(MONDAY, *each, TZ), "Work", EventKind.WORK) for each in hours]
    [state] = plan(events=events)
    assert meals(state)[1] == ("lunch", time(13))
    assert BY_SLUG[tasks([state], "lunch")[0].activity].is_portable
    layout = [
        BlockSpec("Work", Zone.PEAK),
        BlockSpec("Break", Zone.RECOVERY, time(13, 30), time(14, 30)),
        BlockSpec("Rest of the day", Zone.MAINTENANCE),
    ]
    assert meals(plan(layout=layout)[0])[1] == ("lunch", time(13, 30))


def test_a_left_out_meal_stays_out_and_a_long_shift_still_has_its_break():
    shift = Event(span_of(MONDAY, time(4), time(12), TZ), "Shift", EventKind.WORK)
    [state] = plan(events=[shift], meals=["breakfast", "lunch"])
    assert meals(state)[1:] == [("lunch", time(9, 30))]
    assert [role for role, _ in meals(plan(meals=["lunch"])[0])] == ["lunch"]


def test_no_food_is_planned_during_a_fast():
    [state] = plan(limits=limits_of("no food from 6pm to 10am"))
    eaten = [task for task in state.tasks() if task.task_type == "nutrition"]
    assert len(eaten) >= 2
    assert all(time(10) <= wall(t.starts_at, TZ) < wall(t.ends_at, TZ) <= time(18) for t in eaten)


def test_a_cautious_plan_names_no_food_and_suggests_no_exercise():
    [state] = plan(limits=limits_of("three weeks after a heart attack, and some odd allergy"))
    assert [t.title for t in state.tasks() if t.task_type == "nutrition"] == [
        "Breakfast",
        "Lunch",
        "Dinner",
    ]
    assert {task.effort for task in state.tasks()} == {"none"}


def test_an_empty_catalogue_still_gives_meals():
    assert [task.title for task in tasks(plan(activities=[]))] == ["Breakfast", "Lunch", "Dinner"]
