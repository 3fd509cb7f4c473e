import json
from datetime import date, timedelta

import pytest
from django.utils import timezone

from holistic.errors import TooLarge
from routines.plans.adherence import counted_tasks
from tests.routines.plan_import.read_state import read_days
from tests.routines.uploading import upload

ROW, YOGA = "- 07:00-07:30 Row\n- 08:00-08:30 Tea\n", "- 18:00-19:00 Yoga\n- 20:00-20:30 Read\n"
DATED = f"# My week\n## 2027-03-10\n{ROW}## 2027-03-11\n{YOGA}"
DAYS = [
    {"date": day, "tasks": [{"title": title, "time": "07:00-07:30"}]}
    for day, title in (("2027-03-10", "Row"), ("2027-03-11", "Yoga"))
]


def firsts(text, named=None):
    found = read_days(text, named, today=date(2027, 3, 10))
    return [(each.day.day, each.plan.tasks[0].title) for each in found.plans], found.left_out


@pytest.mark.parametrize(
    "text",
    [
        DATED,
        f"Date: 10 March 2027\n## Morning\n{ROW}\nDate: 11 March 2027\n## Evening\n{YOGA}",
        f"# Wednesday\n{ROW}# Thursday\n{YOGA}",
        f"**Day 1**\n{ROW}\n**Day 2**\n{YOGA}",
        "| Date | Time | Task |\n|-|-|-|\n| 2027-03-10 | 7:00-7:30 | Row |\n"
        "| | 8:00-8:30 | Tea |\n| 2027-03-11 | 18:00-19:00 | Yoga |",
        json.dumps({"days": DAYS}),
        "\n".join(map(json.dumps, DAYS)),
        json.dumps([{"date": day["date"], **day["tasks"][0]} for day in DAYS]),
        json.dumps({"wednesday": DAYS[0]["tasks"], "thursday": DAYS[1]["tasks"]}),
        json.dumps([{"day": n, "tasks": day["tasks"]} for n, day in enumerate(DAYS, 1)]),
    ],
)
def test_every_day_is_read(text):
    assert firsts(text) == ([(10, "Row"), (11, "Yoga")], [])


def test_weeks_follow_one_another_from_the_date_that_is_given():
    week = f"## Monday\n{ROW}## Friday\n{YOGA}"
    found, _ = firsts(f"# Week 1\n{week}# Week 2\n{week}", date(2027, 3, 1))
    assert [day for day, _ in found] == [1, 5, 8, 12]


def test_one_date_shows_the_order_of_the_others():
    assert firsts(f"## 12/03/2027\n{ROW}## 13/03/2027\n{YOGA}")[0] == [(12, "Row"), (13, "Yoga")]


def test_what_is_not_imported_is_named():
    assert firsts(DATED, date(2027, 3, 11)) == (
        [(11, "Yoga")],
        ["“2027-03-10” was left out: the upload asked only for 2027-03-11."],
    )
    found, left_out = firsts(f"## Wednesday\nRest.\n## Thursday\n{YOGA}## Shopping\n- Oats\n")
    assert found == [(11, "Yoga")]
    assert [each.split()[0] for each in left_out] == ["“Wednesday”", "“Shopping”"]


def test_a_file_has_a_limit_of_days():
    with pytest.raises(TooLarge, match="63 days"):
        firsts("".join(f"## Day {n}\n{ROW}" for n in range(63)))


def test_all_days_are_stored_or_none(api, ada):
    upload(api, "routine", ROW, date="2027-03-11")
    assert upload(api, "routine", DATED)["error"]["date"] == "2027-03-11"
    assert ada.plans.count() == 1
    result = upload(api, "routine", DATED, replace="true")["result"]
    assert [plan["date"] for plan in (result, *result["days"])] == [
        *("2027-03-10", "2027-03-10", "2027-03-11")
    ]


def test_a_day_that_was_over_when_it_was_imported_counts_only_for_its_check_ins(api, ada):
    today = ada.local_date(timezone.now())
    upload(api, "routine", f"## {today - timedelta(1)}\n{ROW}## {today}\n{YOGA}")
    assert {task.task_title for task in counted_tasks(ada)} == {"Yoga", "Read"}
    ada.plans.earliest("date").tasks.filter(task_title="Row").update(check_in_status="completed")
    assert counted_tasks(ada).count() == 3
