from datetime import date, time, timedelta
from random import Random
from zoneinfo import ZoneInfo

import pytest

from routines.catalog.activities import CatalogActivity
from routines.catalog.history import History
from routines.catalog.planner import plan_day
from routines.catalog.shipped import activities_v1
from routines.common.choices import Readiness
from routines.constraints.check import Checker, Constraint
from routines.constraints.groups import Group
from routines.constraints.shipped import term_groups_v1
from routines.timing.day_blocks import shape_day
from routines.timing.layouts import BlockSpec
from routines.timing.local_time import span_of, wall
from routines.timing.task_placement import PlacedTask, ProposedTask, place_tasks

TZ = ZoneInfo("America/New_York")
DAY = date(2027, 1, 11)
ACTIVITIES = {row["slug"]: CatalogActivity(**row) for row in activities_v1()}
ARCHETYPES = sorted({name for activity in ACTIVITIES.values() for name in activity.archetypes})
MEALS = ["breakfast", "lunch", "dinner"]


def plan(shape=None, *, day=DAY, taken=(), kept=(), **choices):
    """The placed tasks of each block. The planner's times must need no correction."""
    shape = shape or shape_day(day=day, tz=TZ)
    defaults = {
        "activities": list(ACTIVITIES.values()),
        "archetype": "Foundation Builder",
        "readiness": Readiness.PRODUCTIVE,
        "seed": "ada",
    }
    contents = plan_day(shape=shape, taken=taken, kept=kept, **defaults | choices)
    placements = [
        place_tasks(block, content.proposals, tz=TZ, taken=[*taken, *(task.span for task in kept)])
        for block, content in zip(shape.blocks, contents, strict=True)
    ]
    assert [warning for placement in placements for warning in placement.warnings] == []
    return [placement.tasks for placement in placements]


def tasks_of(blocks):
    return [(ACTIVITIES[task.proposal.activity], task.span) for block in blocks for task in block]


def meal_times(blocks):
    return [(e.role, wall(span.start, TZ)) for e, span in tasks_of(blocks) if e.role in MEALS]


@pytest.mark.parametrize("archetype", ARCHETYPES)
def test_each_archetype_gets_meals_at_meal_times_and_a_practice_of_its_own(archetype):
    blocks = plan(archetype=archetype)
    assert meal_times(blocks) == list(
        zip(MEALS, [time(6, 45), time(12), time(18, 30)], strict=True)
    )
    assert all(3 <= len(block) <= 5 for block in blocks)
    practices = [activity for activity, _ in tasks_of(blocks) if activity.role == "practice"]
    assert [archetype in activity.archetypes for activity in practices] == [True, True]


def test_any_shift_and_layout_gets_a_full_and_sensible_day():
    random = Random(1)
    for _ in range(150):
        wake = random.randrange(24)
        middle = random.choices(["maintenance", "peak", "recovery"], k=random.randint(1, 5))
        zones = ["maintenance", *middle, "recovery"]
        layout = random.choice([None, [BlockSpec(str(n), zone) for n, zone in enumerate(zones)]])
        shape = shape_day(
            day=random.choice([DAY, date(2027, 3, 13), date(2027, 11, 6)]),
            tz=TZ,
            layout=layout,
            wake=time(wake, random.choice([0, 10, 30])),
            bed=time((wake + random.randint(13, 18)) % 24),
        )
        readiness = random.choice(list(Readiness))
        blocks = plan(shape, archetype=random.choice([*ARCHETYPES, "New"]), readiness=readiness)
        tasks = tasks_of(blocks)
        assert 15 <= len(tasks) == len({activity.title for activity, _ in tasks}) <= 25
        assert all(2 <= len(block) <= 5 for block in blocks)
        assert [role for role, _ in meal_times(blocks)] == MEALS
        assert tasks[-1][0].role == "sleep"
        for activity, span in tasks:
            if activity.effort == "hard":
                assert readiness != Readiness.RECOVERY
                assert shape.span.end - span.end >= timedelta(hours=3)
            if activity.hours != "any":
                assert time(6) <= wall(span.start, TZ) <= time(22, 30)


def test_recovery_has_only_light_exercise():
    days = [
        plan(day=DAY + timedelta(n), archetype="Peak Performer", readiness=Readiness.RECOVERY)
        for n in range(7)
    ]
    assert {e.effort for d in days for e, _ in tasks_of(d) if e.task_type == "exercise"} == {
        "light"
    }


@pytest.mark.parametrize("archetype", ARCHETYPES)
@pytest.mark.parametrize("remembers", [True, False])
def test_a_week_has_45_different_tasks(archetype, remembers):
    history, titles = History(), set()
    for day in (DAY + timedelta(n) for n in range(7)):
        blocks = plan(day=day, archetype=archetype, history=history)
        proposals = [task.proposal for block in blocks for task in block]
        titles |= {proposal.title for proposal in proposals}
        history = history.after(day, proposals) if remembers else history
    assert len(titles) >= 45


def test_hard_training_is_not_planned_two_days_running():
    def trains_hard(history):
        day = plan(archetype="Peak Performer", readiness=Readiness.PERFORMANCE, history=history)
        return any(e.role == "workout" and e.effort == "hard" for e, _ in tasks_of(day))

    assert trains_hard(History())
    assert not trains_hard(History(planned={"interval-run": DAY - timedelta(1)}))


def test_an_activity_skipped_three_times_gives_way():
    first = {activity.slug for activity, _ in tasks_of(plan())}
    later = tasks_of(plan(history=History(skipped=dict.fromkeys(first, 3))))
    assert len(later) >= 15
    assert not first & {activity.slug for activity, _ in later}


def test_the_plan_depends_on_the_seed_and_not_on_the_order_of_the_catalogue():
    assert plan() == plan(activities=list(ACTIVITIES.values())[::-1]) != plan(seed="bo")


def test_lunch_moves_to_the_gap_between_meetings():
    taken = [span_of(DAY, time(9), time(13), TZ), span_of(DAY, time(13, 20), time(17), TZ)]
    assert meal_times(plan(taken=taken))[1] == ("lunch", time(13))


def test_a_wholly_busy_day_or_an_empty_catalogue_has_no_tasks():
    assert plan(taken=[span_of(DAY, time(0), time(0), TZ)]) == plan(activities=[]) == [()] * 5


def test_a_kept_meal_is_not_planned_again():
    lunch = ProposedTask("Lunch with Sam", "", "nutrition", "high", 60)
    dinner = ProposedTask("Chilli", "", "nutrition", "high", 45, activity="chilli-dinner")
    kept = [
        PlacedTask(lunch, span_of(DAY, time(13), time(14), TZ)),
        PlacedTask(dinner, span_of(DAY, time(20), time(20, 45), TZ)),
    ]
    assert meal_times(plan(kept=kept)) == [("breakfast", time(6, 45))]


def test_several_constraints_at_once_still_leave_a_full_day():
    values = ["nuts", "vegan", "coeliac", "soy", "sesame", "knee", "back", "shoulder", "tomato"]
    groups = [Group(**row) for row in term_groups_v1()]
    checker = Checker([Constraint("limit", value) for value in values], groups)
    allowed = [
        e for e in ACTIVITIES.values() if checker.allows(f"{e.title}\n{e.description}", e.tags)
    ]
    assert {tag for activity in allowed for tag in activity.tags} <= {
        "walking",
        "cold",
        "ankle",
        "wrist",
    }
    for archetype in ARCHETYPES:
        blocks = plan(activities=allowed, archetype=archetype)
        assert len(tasks_of(blocks)) >= 15
        assert [role for role, _ in meal_times(blocks)] == MEALS
        assert "workout" in [activity.role for activity, _ in tasks_of(blocks)]


def test_lunch_waits_for_a_layouts_break():
    layout = [
        BlockSpec("Work", "peak", time(7)),
        BlockSpec("Break", "recovery", time(13, 30), time(14, 30)),
        BlockSpec("Rest of the day", "maintenance"),
    ]
    assert meal_times(plan(shape_day(day=DAY, tz=TZ, layout=layout)))[1] == ("lunch", time(13, 30))
