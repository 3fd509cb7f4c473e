import pytest

from routines.tools.stated_times import (
    day_of_task,
    habit_changes,
    moved_task_times,
    stated_in,
    without_when,
)


@pytest.mark.parametrize(
    ("message", "days", "times", "has_length"),
    [
        ("Dentist tomorrow at 2 pm.", ["tomorrow"], ["14:00"], False),
        ("A 20 minute nap today, 12.15am", ["today"], ["00:15"], True),
        ("A twenty minute nap tonight at 9 pm", ["today"], ["21:00"], True),
        ("A haircut on Monday at 3 pm. Put it in my calendar.", ["monday"], ["15:00"], False),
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
        "A call tomorrow at 9 am Tokyo",
        "A nap tonight, 12.15am",
        "Pick up Jo on Friday night at 1 am",
        "Change my 8 am metformin to bedtime",
        "I take amoxicillin every day at 8 am for ten days",
        "A walk Mon Wed Fri at 6 pm",
        "Add 'Monday report' to my plan at 3 pm",
        "I see the dentist tomorrow at 3 pm. Add a walk to my plan",
        "Add a nap, I can't do it at 2 pm",
        "Una siesta una hora antes de las 18:00",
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


def test_the_day_of_a_task_is_given_only_where_it_is_clear():
    days = {
        "Skip the run": "today",
        "I want to skip tomorrow's run": "tomorrow",
        "I'd like you to move Friday's run to 6 pm": "friday",
        "Tick off 'Friday report'": "today",
        "Move the run to next week": "today",
        "I took my pills on Monday": None,
        "I finished last night's walk": None,
        "Skip my run on the 14th": None,
        "Skip the run the day after tomorrow": None,
        "I have to skip the run on Friday": "friday",
    }
    assert {message: day_of_task(message) for message in days} == days


def test_a_habit_keeps_its_title_only_where_its_time_is_what_changes():
    assert habit_changes("Move my metformin to 9 am")["title"] == []
    assert habit_changes("Move my 8 am metformin to bedtime") == {"title": []}
    assert habit_changes("Change my metformin to 1000 mg") == {}
