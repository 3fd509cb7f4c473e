import random
from datetime import UTC, date, datetime, time, timedelta
from itertools import combinations
from uuid import uuid4

import pytest

from holistic.errors import Invalid
from routines.plans.editing.apply_changes import Editor
from routines.plans.editing.describe_changes import differences
from routines.plans.editing.requests import BlockChange, CheckInChange, NewTask, TaskChange
from routines.plans.editing.revert_change import Clash, reverted
from routines.plans.keep_check_ins import keep_check_ins
from routines.plans.making_room import Busy, Surroundings, meet
from routines.plans.state import BlockState, Period, PlannedEvent, PlanState, TaskState
from routines.plans.task_words import names_medication
from routines.timing.local_time import Span

DAY = date(2099, 1, 12)


def at(clock):
    return datetime.combine(DAY, time.fromisoformat(clock), UTC)


def span(text):
    return Span(*map(at, text.split("-")))


def times(text):
    return {"starts_at": span(text).start, "ends_at": span(text).end}


def task(title, when, origin="suggestion", **more):
    return TaskState(title=title, origin=origin, **times(when), **more)


def day(*tasks, **more):
    blocks = [BlockState(name=when, **times(when)) for when in ("07:00-12:00", "12:00-22:00")]
    for block in blocks:
        block.tasks = [each for each in tasks if block.span.contains(each.span)]
    return PlanState(timezone="UTC", source="catalog", blocks=blocks, **more)


def around(*busy, now="00:00", closed=()):
    return Surroundings(at(now), lambda: list(busy), lambda task: list(closed))


def edited(state, change, surroundings=None):
    editor = Editor(state.model_copy(deep=True), DAY, surroundings or around())
    change(editor)
    editor.check_moves()
    return editor.state


def adding(title, start, minutes=15, **more):
    return lambda editor: editor.add_task(
        NewTask(title=title, start_time=start, minutes=minutes, **more)
    )


def changing(which, **change):
    return lambda editor: editor.change_task(which.id, TaskChange(**change))


def shown(state):
    return {t.title: f"{t.starts_at:%H:%M}-{t.ends_at:%H:%M}" for t in state.tasks()}


def test_a_suggestion_takes_the_nearest_free_time_and_the_history_says_so():
    before = day(task("Stretch", "07:55-08:10"))
    after = edited(before, adding("Call Mum", "08:00", 30))
    assert differences(before, after) == [
        "Added “Call Mum” (08:00 AM - 08:30 AM)",
        "Moved “Stretch” to 07:45 AM - 08:00 AM to make room",
    ]
    assert [(t.origin, t.is_pinned) for t in after.tasks()] == [
        ("suggestion", False),
        ("added", True),
    ]


@pytest.mark.parametrize(
    ("surroundings", "more"),
    [
        (around(now="07:50"), {}),
        (around(Busy(span("07:30-08:00"), "School run")), {}),
        (around(closed=[span("07:00-08:00")]), {}),
        (around(), {"commutes": [Period(**times("07:00-07:50"))]}),
    ],
)
def test_it_keeps_out_of_the_past_events_closed_hours_and_commutes(surroundings, more):
    before = day(task("Stretch", "07:55-08:10"), **more)
    after = edited(before, adding("Call Mum", "08:00", 30), surroundings)
    assert shown(after)["Stretch"] == "08:30-08:45"


def test_with_no_time_near_a_suggestion_is_dropped_but_a_meal_is_not():
    before = day(task("Stretch", "07:00-07:15"))
    after = edited(before, adding("Hike", "07:00", 240))
    assert differences(before, after)[1] == "Dropped “Stretch” (07:00 AM - 07:15 AM) to make room"
    assert after.removed == []
    with pytest.raises(Invalid, match="would overlap “Porridge”"):
        edited(day(task("Porridge", "07:00-07:15", "meal")), adding("Hike", "07:00", 240))


def test_a_meal_gives_way_to_the_members_own_and_not_to_a_suggestion():
    walk = task("Walk", "08:20-08:40")
    before = day(task("Porridge", "08:00-08:20", "meal"), walk)
    assert shown(edited(before, adding("Metformin", "08:00", 5))) == {
        "Metformin": "08:00-08:05",
        "Porridge": "08:05-08:25",
        "Walk": "08:25-08:45",
    }
    with pytest.raises(Invalid, match="would overlap “Porridge”"):
        edited(before, changing(walk, start_time="08:00"))


@pytest.mark.parametrize(
    ("title", "more", "is_work", "fits"),
    [
        ("Lunch", {}, True, True),
        ("Soup", {"task_type": "nutrition"}, True, True),
        ("Lunch", {}, False, False),
        ("Run", {}, True, False),
        ("Take my tablet", {}, False, True),
        ("Keppra", {"is_medication": True}, False, True),
    ],
)
def test_what_may_lie_inside_an_event(title, more, is_work, fits):
    event = around(Busy(span("09:00-17:00"), "Out", has_meals=is_work))
    if fits:
        assert shown(edited(day(), adding(title, "13:00", **more), event)) == {title: "13:00-13:15"}
    else:
        with pytest.raises(Invalid, match="the calendar event “Out”"):
            edited(day(), adding(title, "13:00", **more), event)


def test_a_task_may_be_added_over_a_medication():
    before = day(task("Insulin", "08:00-08:05", "commitment", is_medication=True))
    after = edited(before, adding("School run", "07:45", 30))
    assert shown(after) == {"School run": "07:45-08:15", "Insulin": "08:00-08:05"}


@pytest.mark.parametrize(
    ("title", "is_lunch"), [("Lunch with Sam", True), ("Pack lunch", False), ("Lunch walk", False)]
)
def test_a_lunch_of_their_own_takes_the_place_of_the_planned_one(title, is_lunch):
    before = day(task("Soup", "12:30-13:00", "meal", role="lunch"))
    after = edited(before, adding(title, "13:30", 45))
    assert ("Soup" not in shown(after)) == is_lunch
    assert reverted(before, after, after, around()) == before


def test_a_medication_is_told_by_its_title():
    yes = ["Levothyroxine", "Evening meds", "Take Keppra 500mg", "Blue inhaler", "Vitamin D"]
    yes += ["Methotrexate", "Diazepam", "My morning tablet"]
    no = ["Pick up medication", "Charge the tablet", "Meditation", "Pillow fort", "Plan April"]
    assert [title for title in yes + no if names_medication(title)] == yes


def test_an_edge_that_would_cut_a_task_moves_and_a_medication_may_lie_past_the_day():
    after = edited(day(), adding("Swim", "11:40", 60))
    after = edited(after, adding("Night pill", "22:30", 5))
    assert [b.span for b in after.blocks] == [span("07:00-11:40"), span("11:40-22:35")]


def test_a_medication_stays_whole_beside_a_task_that_is_checked_in():
    run = task("Run", "08:00-09:00")
    done = edited(day(run), lambda e: e.check_in(run.id, CheckInChange(status="completed")))
    new = day(task("Insulin", "08:30-08:35", "commitment", is_medication=True))
    keep_check_ins(done, new, released=(), busy=list)
    assert shown(new) == {"Run": "08:00-09:00", "Insulin": "08:30-08:35"}


def test_a_task_that_a_refit_removed_comes_back_once_and_not_into_the_new_event():
    piano = task("Piano", "09:00-09:30", "commitment", commitment_id=uuid4())
    twin = task("Piano", "18:00-18:30", "commitment", commitment_id=piano.commitment_id)
    dentist = around(Busy(span("08:00-10:00"), "Dentist"))
    for refitted, when in [(day(), "10:00-10:30"), (day(twin), "18:00-18:30")]:
        after = edited(refitted, lambda e: e.bring_back(piano.id, day(piano.model_copy())), dentist)
        assert [(each.id, each.span) for each in after.tasks()] == [(piano.id, span(when))]


def test_history_says_resized_and_rated():
    walk = task("Walk", "08:00-08:20")
    before = day(walk)
    changes = [
        changing(walk, minutes=30),
        changing(walk, start_time="07:50", end_time="08:20"),
        lambda editor: editor.check_in(walk.id, CheckInChange(rating=4)),
        lambda editor: editor.change_block(before.blocks[0].id, BlockChange(start_time="07:30")),
    ]
    assert [differences(before, edited(before, each)) for each in changes] == [
        ["Resized “Walk” from 20 to 30 minutes (08:00 AM - 08:30 AM)"],
        ["Resized “Walk” from 20 to 30 minutes (07:50 AM - 08:20 AM)"],
        ["Rated “Walk” 4 of 5"],
        ["Resized 07:00-12:00 from 07:00 AM - 12:00 PM to 07:30 AM - 12:00 PM"],
    ]


def test_undo_after_a_refit_that_filled_the_old_time_and_dropped_what_was_pushed():
    walk, read = task("Walk", "08:00-08:30"), task("Read", "10:00-10:30")
    before = day(walk, read)
    after = edited(before, changing(walk, start_time="10:00"))
    refitted = after.model_copy(deep=True)
    refitted.blocks[0].tasks = [task("Tidy", "08:00-08:15"), refitted.task(walk.id)]
    refitted.blocks[1].ends_at = at("21:00")
    undone = reverted(before, after, refitted, around())
    assert shown(undone) == {"Tidy": "07:45-08:00", "Walk": "08:00-08:30"}
    assert undone.blocks[1].ends_at == at("21:00")


def test_undo_puts_nothing_back_into_an_event_that_came_since():
    piano = task("Piano", "09:00-09:30", "commitment")
    before = day(piano)
    after = edited(before, lambda editor: editor.delete_task(piano.id))
    assert [each.title for each in after.removed] == ["Piano"]
    event = PlannedEvent(summary="Dentist", kind="other", **times("08:00-10:00"))
    refitted = after.model_copy(update={"events": [event]})
    undone = reverted(before, after, refitted, around(Busy(event.span, "Dentist")))
    assert (shown(undone), undone.removed, undone.events) == ({"Piano": "10:00-10:30"}, [], [event])


@pytest.mark.parametrize("seed", range(5))
def test_any_edit_leaves_a_sound_day_that_undo_takes_back_exactly(seed):
    chance, work = random.Random(seed), Busy(span("14:00-16:00"), "Work", has_meals=True)
    pill = task("Insulin", "09:40-09:45", "commitment", is_medication=True)
    hours = [7, 8, 9, 10, 11, 12, 13, 16, 17, 18, 19, 20, 21]
    origins = ["suggestion"] * 4 + ["meal", "commitment"]
    state = day(*(task(f"T{h}", f"{h:02}:00-{h:02}:35", chance.choice(origins)) for h in hours))
    state.blocks[0].tasks.insert(3, pill)
    accepted = 0
    for n in range(40):
        start = (at("07:00") + timedelta(minutes=5 * chance.randrange(170))).time()
        other = chance.choice([each for each in state.tasks() if each.id != pill.id])
        change = chance.choice(
            [adding(f"N{n}", start, chance.choice([5, 30, 90])), changing(other, start_time=start)]
        )
        try:
            after = edited(state, change, around(work))
        except Invalid:
            continue
        accepted += 1
        others = [each for each in after.tasks() if not each.is_medication]
        assert not any(meet(*pair) for pair in combinations(others, 2))
        assert all(b.span.contains(t.span) for b in after.blocks for t in b.tasks)
        assert after.blocks[0].ends_at == after.blocks[1].starts_at
        assert after.task(pill.id) == pill
        for was in state.tasks():
            now = after.task(was.id)
            assert now.span.minutes == was.span.minutes if now else was.origin == "suggestion"
        try:
            assert reverted(state, after, after, around(work)) == state
        except Clash as clash:
            pytest.fail(str(clash))
        state = after
    assert accepted > 5
