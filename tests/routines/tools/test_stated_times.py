import pytest

from routines.tools.stated_times import moved_task_times, stated_in, without_when


@pytest.mark.parametrize(
    ("message", "days", "times", "has_length"),
    [
        ("Dentist tomorrow at 2 pm.", ["tomorrow"], ["14:00"], False),
        ("A 20 minute nap tonight, 12.15am", ["today"], ["00:15"], True),
        ("Lunch on Friday from 12:30 to 13:30", ["friday"], ["00:30", "12:30", "13:30"], False),
        ("Run at 07:05", [], ["07:05"], False),
    ],
)
def test_what_is_spelled_out(message, days, times, has_length):
    assert stated_in(message) == (days, times, has_length)


@pytest.mark.parametrize(
    "message",
    [
        "Move my 3 pm meeting an hour later",
        "Yoga tomorrow, 2-3 pm",
        "Dentist next Friday at 9 am",
        "Dinner on Friday 14 May at 7 pm",
        "Lunch at 1 pm and a walk in the evening",
        "A call tomorrow at 9 am New York time",
    ],
)
def test_a_message_that_may_mean_another_time_narrows_nothing(message):
    assert stated_in(message) == ([], [], False)


def test_a_move_goes_from_the_day_before_its_to_and_to_the_one_after():
    assert moved_task_times("Move Friday's 7 am run to Sunday at 9 am") == {
        "date": ["friday"],
        "to_date": ["sunday"],
        "start_time": ["09:00"],
        "minutes": [],
    }
    assert moved_task_times("Move my run to 8 pm on New Year's Eve") == {}


def test_a_title_loses_the_time_at_its_end():
    titles = ["Swim Tomorrow at 2 pm", "Swim (Tuesday at 9:30 am)", "Good Friday", "9:30 club"]
    assert list(map(without_when, titles)) == ["Swim", "Swim", "Good Friday", "9:30 club"]
