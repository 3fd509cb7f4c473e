import json
from datetime import date

import pytest

from holistic.errors import Invalid
from holistic.text.sanitize import UNSTORABLE
from tests.routines.plan_import.read_state import read_days

TODAY, DAY = date(2026, 12, 29), date(2026, 12, 19)
TASKS = "## Morning (7:00-9:00 AM)\n- 7:00-7:30 Walk\n- 8:00-8:15 Tea\n"
LIST = "- 7:00-7:30 Walk\n- 8:00-8:15 Tea\n"
TIMED = [{"title": "Walk", "time": "7:00-7:30"}, {"title": "Tea", "time": "8:00-8:15"}]
BLOCKS = {"time_blocks": [{"name": "Morning", "tasks": TIMED}]}
SWIM = {"time_blocks": [{"name": "Morning", "tasks": ["7:00-8:00 Swim"]}]}


def read(content, named=None):
    text = content if isinstance(content, str) else json.dumps(content)
    first = read_days(text, named, TODAY).plans[0]
    return first.day, [task.title for task in first.plan.tasks], first.warnings


@pytest.mark.parametrize(
    "written",
    ["2026-12-19", "2026/12/19", "2026.12.19", "2026-12-19T23:30:00-05:00", "19 December 2026",
     "December 19, 2026", "Saturday 19 December 2026", "Saturday, December 19th, 2026",
     "Sat. 19 Dec. 2026", "Saturday the 19th of December, 2026", "19-Dec-2026", "19-Dec-26",
     "19DEC2026", "Dec 19 '26", "2026 Dec 19", "19. December 2026", "19/12/2026", "12/19/2026",
     "19.12.2026", "19.12.26", "12-19-26", "19 december 2026 (Saturday)", "19\xa0December\xa02026",
     "19 December", "Dec 19th", "Saturday 19 December", "Sat 19/12"],
)  # fmt: skip
def test_a_date_is_read_however_it_is_spelled(written):
    for content in (
        f"Date: {written}\n\n{TASKS}",
        f"# {written}\n{TASKS}",
        f"## {written}\n{LIST}",
        {"date": written, **BLOCKS},
    ):
        assert read(content)[:2] == (DAY, ["Walk", "Tea"]), content


@pytest.mark.parametrize(
    "content",
    [
        f"**Date:** 19 December 2026\n\n{TASKS}",
        f"- **Plan date**: 19/12\n\n{TASKS}",
        f"## Date: 19 December 2026\n{LIST}",
        f"## Date\n19 December 2026\n{LIST}",
        f"---\ntitle: Rest day\ndate: 20261219\n---\n{TASKS}",
        f"Name: Ada | Date: 19 Dec 2026 | Coach: Bo\n\n{TASKS}",
        f"| Name | Ada |\n|---|---|\n| Date | 19 Dec 2026 |\n\n{TASKS}",
        "| Date | Time | Task |\n|---|---|---|\n| 19 Dec | 7:00 | Walk |\n| 19 Dec | 8:00 | Tea |",
        f"# 📅 Ada's rest day (Dec 19, 2026)\n{TASKS}",
        f"**Saturday 19 December 2026**\n{LIST}",
        f"- Day: Saturday, 19 December\n\n{TASKS}",
        f"Here is your plan for December 19, 2026, from your data of 3 December.\n\n{TASKS}",
        f"# Week of 14 December\nCreated: 2026-12-01\nDate: 19 December\n\n{TASKS}",
        f"# Saturday 19 December\nDate: 2026-12-19\n\n{TASKS}",
        f"- Name: Ada\n- For: 19 Dec 2026\n\n{TASKS}",
        f"Note: this plan is for 19 December 2026.\n\n{TASKS}",
        f"{TASKS}\nDate: 19 December 2026",
        "## Morning, 19 Dec\n- 7:00 Walk\n## Evening, 19 December\n- 19:00 Tea",
        f"Your plan for 19 December 2026:\n```json\n{json.dumps(BLOCKS)}\n```",
        {"planDate": "December 19, 2026", "created_at": "2026-12-01", **BLOCKS},
        {"day": "Saturday 19 December", **BLOCKS},
        {"title": "Plan for 19 December 2026", **BLOCKS},
        {"metadata": {"date": "19 Dec 2026"}, **BLOCKS},
        {"date": {"year": 2026, "month": 12, "day": 19}, **BLOCKS},
        {"plan": {"date": 20261219, **BLOCKS}, "last_weighing": {"date": "2026-11-02"}},
        {"2026-12-19": TIMED},
        {"date": "19 December 2026", "reply": TASKS},
        [task | {"date": "19/12/2026"} for task in TIMED],
        [
            {"title": "Walk", "start": "2026-12-19T22:00"},
            {"title": "Tea", "start": "2026-12-20T00:30"},
        ],
    ],
)
def test_a_date_is_found_wherever_it_stands(content):
    assert read(content)[:2] == (DAY, ["Walk", "Tea"])


@pytest.mark.parametrize(
    ("written", "day"),
    [
        ("Friday 03/04/2026", date(2026, 4, 3)),
        ("Wednesday 03/04/2026", date(2026, 3, 4)),
        ("10.10.2026", date(2026, 10, 10)),
        ("2 January", date(2027, 1, 2)),
        ("Tuesday 19 May", date(2026, 5, 19)),
        ("Day 3 December 19, 2026", DAY),
        ("2026_12_19", DAY),
        ("19 / 12 / 2026", DAY),
        ("19 December (2024)", date(2024, 12, 19)),
        ("19 December, Thursday, 2024", date(2024, 12, 19)),
        ("4 may 2026", date(2026, 5, 4)),
        ("03/04/2026\nDate: 3 April 2026", date(2026, 4, 3)),
        ("3 April\nDate: 2024-04-03", date(2024, 4, 3)),
    ],
)
def test_a_weekday_or_a_fuller_date_settles_what_is_open(written, day):
    assert read(f"# {written}\n\n{LIST}")[:2] == (day, ["Walk", "Tea"])


def test_a_date_under_an_unknown_key_is_not_passed_over():
    with pytest.raises(Invalid, match="mentions “2026-12-16”"):
        read({"fecha": "2026-12-16", **BLOCKS})


@pytest.mark.parametrize("user", [{"date": "2026-12-16"}, {"visit": {"date": "2026-12-16"}}])
def test_a_recent_date_in_another_object_is_not_passed_over(user):
    with pytest.raises(Invalid, match="mentions “2026-12-16”"):
        read({"user": user, **BLOCKS})
    assert read({"user": user, "date": "2026-12-19", **BLOCKS}) == (DAY, ["Walk", "Tea"], [])


def test_a_distant_date_in_another_object_is_a_warning():
    day, _, warnings = read({"user": {"date": "1990-01-01"}, **BLOCKS})
    assert day == TODAY
    assert warnings == ["The file's “1990-01-01” was not taken as the date of the plan."]


@pytest.mark.parametrize("title", ["Recovery week - ", "Ada's deload week: ", "Rest week, "])
def test_a_title_may_end_in_the_word_week(title):
    assert read(f"# {title}19 December 2026\n{TASKS}")[0] == DAY


def test_a_refusal_quotes_only_what_can_be_stored():
    with pytest.raises(Invalid, match="not a whole date") as refusal:
        read({"date": "so\0on\ud83d", **BLOCKS})
    assert not UNSTORABLE.search(refusal.value.detail)


def test_an_assumed_year_is_a_warning():
    assert read(f"# 19 Dec\n{TASKS}")[2] == ["“19 Dec” has no year, and was read as 2026."]
    assert read(f"# 19 Dec 2026\n{TASKS}")[2] == []


@pytest.mark.parametrize(
    ("top", "cause"),
    [
        ("Date: 03/04/2026", "could mean Wednesday 4 March 2026 or Friday 3 April 2026"),
        ("Date: 1/6", "“1/6”, could mean"),
        ("# 19 May", "“19 May”, has no year"),
        ("# Monday 19 December 2026", "wrong weekday for Saturday 19 December 2026"),
        ("# 18 December 2026\nDate: 2026-12-19", "“18 December 2026” and “2026-12-19”"),
        ("# 31 February 2026", "“31 February 2026”, is not a whole date"),
        ("# 2026-13-01", "not a whole date"),
        ("Date: 1926-12-19", "between 1970 and 2199"),
        ("Date: next Tuesday", "“next Tuesday”, is not a whole date"),
        ("Date: 46375", "not a whole date"),
        ("# December 2026", "not a whole date"),
        ("# Monday 21st", "not a whole date"),
        ("# 19-20 December 2026", "“19-20 December 2026”, is not"),
        ("# December 19 to 20, 2026", "not a whole date"),
        ("# Samstag, 19. Dezember 2026", "in figures or English"),
        ("# 2026年12月19日", "not a whole date"),
        ("# Plan for tomorrow", "mentions “tomorrow”"),
        ("**Yesterday's plan**", "mentions “Yesterday's plan”"),
        ("You said that the race is on 3 January 2027.", "mentions “3 January 2027”"),
        ("# Plan for 12/19", "mentions “12/19”"),
        ("# Decmber 19, 2026", "mentions “Decmber 19, 2026”"),
        ("# The nineteenth of December", "mentions “nineteenth of December”"),
        ("# Monday 21", "mentions “Monday 21”"),
        ("# Week: 19 December 2026", "mentions “19 December 2026”"),
        ("# Next week - 19 December 2026", "mentions “19 December 2026”"),
        ("# Recovery week of 19 December 2026", "mentions “19 December 2026”"),
        ("Generated on 2026-12-18", "mentions “2026-12-18”"),
    ],
)
def test_a_date_that_cannot_be_settled_is_refused_unless_the_caller_names_one(top, cause):
    with pytest.raises(Invalid, match=f"{cause}.* Give the date with the upload"):
        read(f"{top}\n\n{TASKS}")
    assert read(f"{top}\n\n{TASKS}", DAY)[0] == DAY


@pytest.mark.parametrize(
    "content",
    [
        f"{TASKS}## Get ready for tomorrow\n- 21:00 Pack",
        f"Date:\nName: Ada\n\n{TASKS}",
        f"# Plan for today\nDate: today\n\n{TASKS}",
        f"# Monday\nStep 2 may be skipped. March 10 minutes, and drink 1/2 a litre.\n\n{TASKS}",
        f"{TASKS}- 8:30 Book the dentist for 3 January 2027\n  - Why: it hurts since 2026-12-01",
        f"{TASKS}\nReasoning: you have been tired since 3 December.",
        "7.00-7.30 Walk\n8.10-8.12 Date night: book it for 3 January",
        {"date": None, "day": 1, "user": {"date": "1990-01-01"}, **BLOCKS},
    ],
)
def test_a_plan_with_no_date_of_its_own_is_for_today(content):
    assert read(content)[0] == TODAY


@pytest.mark.parametrize(
    "content",
    [
        f"# This week\n## 2026-12-19\n{LIST}## 2026-12-20\n- 7:00-8:00 Swim\n- 9:00 Rest",
        f"# Saturday 19 December\n{TASKS}# Sunday 20 December\n## Morning\n- 7:00-8:00 Swim",
        f"# Day 1\nDate: 19/12/26\n{TASKS}# Day 2\nDate: 20/12/26\n## Morning\n- 7:00-8:00 Swim",
        [{"date": "Dec 19, 2026", **BLOCKS}, {"date": "Dec 20, 2026", **SWIM}],
        [{"date": "19 Dec", "tasks": TIMED}, {"date": "20 Dec", "tasks": ["7:00-8:00 Swim"]}],
        {"19.12.2026": BLOCKS, "20.12.2026": SWIM},
    ],
)
def test_of_several_days_the_named_one_is_read_or_else_the_first(content):
    assert read(content)[:2] == (DAY, ["Walk", "Tea"])
    day, titles, _ = read(content, date(2026, 12, 20))
    assert (day, titles[0]) == (date(2026, 12, 20), "Swim")


def test_tasks_of_several_dates_are_never_run_together_in_silence():
    tasks = [TIMED[0], *(task | {"date": f"2026-12-{19 + n}"} for n, task in enumerate(TIMED))]
    with pytest.raises(Invalid, match="different dates"):
        read(tasks)
    assert read(tasks, DAY)[2] == [
        "The file gives several dates. All its tasks were imported to 2026-12-19."
    ]
