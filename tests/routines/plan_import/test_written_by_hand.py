import pytest

from tests.routines.plan_import.read_state import read_days, read_state

WANTED = [
    ("Stretch", "06:30", "06:45"),
    ("Breakfast", "06:45", "07:15"),
    ("Read", "21:30", "22:00"),
]
LIST = "- 06:30-06:45 Stretch\n- 06:45-07:15 Breakfast\n- 21:30-22:00 Read\n"


def tasks(text):
    found = read_state(text).tasks()
    return [(task.title, f"{task.starts_at:%H:%M}", f"{task.ends_at:%H:%M}") for task in found]


@pytest.mark.parametrize(
    "text",
    [
        "## Day\n- 06:30-06:45 Stretch, 06:45-07:15 Breakfast; 21:30-22:00 Read",
        "Stretch 6:30-6:45, Breakfast 6:45-7:15, then Read 21:30-22:00",
        "- 06:30 Stretch, 5 min each side\n- 06:45-07:15 Breakfast\n- 21:30-22:00 Read",
        f"# Mine\n\n**Overview**\n\nA calm one.\n\n{LIST}",
        f"## Summary of my day\n- Up: 6:25 AM\n- Lights out: 10 PM\n## Routine\n{LIST}",
        "- 0630h-0645h Stretch\n- 0645 - 0715 Breakfast\n- 2130-2200 hrs Read",
        "## Morning\n- 6:30-6:45 Stretch\n- 6:45-7:15 Breakfast\n## Evening\n- 9:30-22:00 PM Read",
    ],
)
def test_ways_of_writing_one_routine(text):
    assert tasks(text) == WANTED


def test_a_time_past_twelve_with_pm_does_not_put_the_afternoon_in_the_night():
    found = tasks("## Afternoon\n- 1:00-1:45 Lunch\n- 15:00 PM - 15:30 PM Walk\n- 3:30-5:00 Post")
    assert [start for _, start, _ in found] == ["13:00", "15:00", "15:30"]


def test_a_time_in_a_tasks_own_words_starts_no_other():
    text = "- 7:00-8:00 Gym, 7:30 sauna, for the low score (0.45)\n"
    text += "- 9:00 Call Bo, 9:30 at the latest\n- 1000 steps"
    assert len(list(read_state(text).tasks())) == 3


def test_a_summary_with_times_is_named_as_left_out():
    [named] = read_days(f"## Summary\n- Wake: 6:25 AM\n## Morning\n{LIST}").left_out
    assert named.startswith("“Summary” was left out")
