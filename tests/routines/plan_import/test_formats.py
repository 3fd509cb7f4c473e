import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from routines.common.choices import Origin
from routines.plan_import.parsed_plan import Unreadable
from routines.plans.state import BlockState, TaskState
from tests.routines.plan_import.read_state import minutes, read_state


def read(text):
    return read_state(text if isinstance(text, str) else json.dumps(text))


def test_keeps_what_is_said_about_blocks_and_tasks():
    plan = read("""Archetype: Peak Performer

**Focus time (9:00-11:00 AM): Hard things first**
- **Tasks:**
  - **9:00-10:00 AM:** Draft the report. Close the inbox.
    - *Reasoning:* Mornings are quiet.
    - Priority: High
- **Why it matters:** It is due on Friday.
""")
    [block] = plan.blocks
    assert plan.archetype == "Peak Performer"
    assert block == BlockState(
        id=block.id,
        name="Focus time",
        zone_type="peak",
        purpose="Hard things first",
        why_it_matters="It is due on Friday.",
        starts_at="2027-01-11T09:00Z",
        ends_at="2027-01-11T11:00Z",
        tasks=[
            TaskState(
                id=block.tasks[0].id,
                title="Draft the report",
                description="Close the inbox.\nMornings are quiet.",
                task_type="wellness",
                priority="high",
                origin=Origin.IMPORT.value,
                starts_at="2027-01-11T09:00Z",
                ends_at="2027-01-11T10:00Z",
            )
        ],
    )


def test_lists_what_departs_from_the_format():
    tasks = [
        {"title": "Row", "time": "06:00-07:00", "task_type": "cardio", "priority": "high"},
        {"title": "Eat", "start_time": "06:30", "task_type": "nutrition", "priority": "low"},
        {"title": "Call", "time": "09:00-09:10", "task_type": "social", "priority": "low"},
        {"title": "Read", "time": "whenever"},
    ]
    plan = read({"time_blocks": [{"name": "Early", "time_range": "06:00-08:00", "tasks": tasks}]})
    assert plan.blocks[0].tasks[0].task_type == "exercise"
    assert plan.warnings == [
        "“Read”: “whenever” is not a time of day.",
        "The plan keeps its own blocks, which are not the five standard ones.",
        "No time is given for 1 of the 4 tasks.",
        "“Call” lies outside its block, “Early”.",
        "“Row” overlaps “Eat”.",
        "No usable end is given for 1 of the tasks. Each ends by the length in its title, the next "
        "task or the end of its block.",
        "No type is given for 1 of the tasks. It was chosen from each title.",
        "The type “cardio” is not in the format. The nearest one was used.",
        "No priority is given for 1 of the tasks. It is medium.",
    ]


def test_a_task_that_ends_before_it_starts_does_not_last_a_day():
    plan = read("## Morning (6-8 AM)\n- 6:30 AM - 6:00 AM: Walk\n- 7:00-7:15 AM: Tea")
    assert minutes(plan.blocks[0].tasks[0]) == (390, 420)
    assert any("No usable end is given for 1" in warning for warning in plan.warnings)


def test_tags_in_brackets_are_fields():
    plan = read("## Morning\n- Tea [Priority: High] (Type: social)\n- Row: Hard. (Priority: low)")
    assert [(task.title, task.task_type, task.priority) for task in plan.blocks[0].tasks] == [
        ("Tea", "social", "high"),
        ("Row", "wellness", "low"),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("I get up when I can, go for a walk and then see how the day goes.", "no list of tasks"),
        ("# Soup\n## Ingredients\n- Leeks\n- Salt\n## Steps\n1. Chop\n2. Boil", "no list of tasks"),
        ("start,end\n2027-01-10 23:00,2027-01-11 07:00", "no list of tasks"),
        ("BEGIN:VCALENDAR\nDTSTART:20270111T090000\nEND:VCALENDAR", "no list of tasks"),
        ("<h2>Morning (6-9 AM)</h2><ul><li>6:00 AM - Wake</li></ul>", "HTML or XML"),
        ('Here: {"time_blocks": [{"name": "Morning", "tasks": ["Tea"]}, {"na', "at line 1"),
        ('{"name": "Ada", "likes": ["tea"]}', "no time blocks"),
        ('{"items": [{"name": "Leeks", "price": 2}]}', "no time blocks"),
        ('{"time_blocks": [{"name": "A", "tasks": ["Tea"]},\n{"name": "B", "ta', "at line 2"),
        ('{"a":' * 5000, "nested too deeply"),
    ],
    ids=lambda text: text[:20],
)
def test_what_is_not_a_whole_plan_is_not_read_as_one(text, cause):
    with pytest.raises(Unreadable, match=cause):
        read(text)


def test_colour_codes_that_json_escaped_are_dropped():
    task = {"title": "\x1b[32mWalk\x1b[0m", "time": "\x1b[1m7:00-7:30 AM"}
    [block] = read({"time_blocks": [{"name": "Morning", "tasks": [task]}]}).blocks
    assert [(each.title, minutes(each)) for each in block.tasks] == [("Walk", (420, 450))]


PIECES = st.sampled_from(
    [
        *("\n", "\n\n", "\n- ", "\n  - ", "\n## ", "\n1. ", "**", ": ", " - ", "(", ")", " "),
        *("Morning", "Tasks:", "Task:", "Time:", "Tea", "6:00", "11:30 PM", "7-9 am", "24:00"),
        *("\n|Time|Task|\n|-|-|\n", "|", "\n> ", "\n---\n", "Duration: 0", "\0"),
    ]
)
KEYS = st.sampled_from(["time_blocks", "tasks", "title", "time", "end", "morning", "days", "block"])
VALUES = st.recursive(
    PIECES | st.none() | st.integers(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
)


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.lists(PIECES, min_size=8, max_size=50).map("".join) | VALUES.map(json.dumps))
def test_any_text_gives_a_sound_plan_or_a_refusal(text):
    try:
        plan = read(text)
    except Unreadable:
        return
    for block in plan.blocks:
        assert block.name
        assert all(task.title for task in block.tasks)
        assert all(each.starts_at < each.ends_at for each in (block, *block.tasks) if each.span)
