import re

import pytest

from routines.models import Plan
from tests.routines.uploading import upload

pytestmark = pytest.mark.usefixtures("ada")

MARKDOWN = """Archetype: peak performer
Date: 2026-05-04

## Late shift (10 PM - 4 AM)
- 2:45-3:00 Soup
- Call home
"""
PROSE = "Most days I take the dog out at seven for 20 minutes, and after lunch I practise piano."


def tasks(plan):
    return [
        (block["block_name"], task["title"], task["starts_at"], task["ends_at"])
        for block in plan["time_blocks"]
        for task in block["tasks"]
    ]


def reply(*tasks, name="Day"):
    return {"time_blocks": [{"block_name": name, "tasks": list(tasks)}]}


def test_a_plan_is_stored_on_its_own_date_with_no_model_call(api, model):
    plan = upload(api, "routine", MARKDOWN)["result"]
    assert (plan["source"], plan["archetype"]) == ("import", "Peak Performer")
    assert tasks(plan) == [
        ("Late shift", "Soup", "2026-05-05T02:45:00+02:00", "2026-05-05T03:00:00+02:00"),
        ("Late shift", "Call home", None, None),
    ]
    assert api.get("/api/user/ada/routine/2026-05-04").json() == plan
    assert model.requests == []


def test_importing_twice_adds_nothing(api):
    first, again = (upload(api, "routine", MARKDOWN, date="2027-01-11")["result"] for _ in "12")
    assert (first["date"], first["revision"]) == ("2027-01-11", 1)
    assert again == first


def test_a_task_in_the_skipped_hour_keeps_its_length(api):
    plan = upload(api, "routine", MARKDOWN, date="2027-03-27")["result"]
    assert tasks(plan)[0][2:] == ("2027-03-28T03:45:00+02:00", "2027-03-28T04:00:00+02:00")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (PROSE, "no list of tasks .* With HOLISTIC_LLM_MODEL set"),
        (b"%PDF-1.7\n\xe2\xe3", "not UTF-8 text"),
        (" \n", "empty"),
        ("x" * (2**20 + 1), "can be 1 MB"),
    ],
    ids=["prose", "PDF", "empty", "large"],
)
def test_with_no_model_what_code_cannot_read_fails_with_the_cause(api, content, cause):
    assert re.search(cause, upload(api, "routine", content)["error"]["detail"])
    assert not Plan.objects.exists()


def test_the_model_extracts_prose_and_what_it_adds_is_left_out(api, model):
    dog = {"title": "Take the dog out", "start_time": "07:00", "end_time": "07:20"}
    piano = {"title": "practise piano", "start_time": "14:00", "description": "Play Chopin."}
    model.script(reply(dog, {"title": "Meditate"}), reply(dog, piano, name="Sunrise"))
    plan = upload(api, "routine", PROSE, date="2027-01-11")["result"]
    assert "The title “Meditate” is not in the text." in model.requests[1].prompt
    assert tasks(plan) == [
        ("Block 1", "Take the dog out", "2027-01-11T07:00:00+01:00", "2027-01-11T07:20:00+01:00"),
        ("Block 1", "practise piano", None, None),
    ]
    assert "Chopin" not in str(plan)
    assert "The model's time for “practise piano” is not in the text." in plan["warnings"]


@pytest.mark.parametrize(
    ("answer", "code"),
    [(reply({"title": "Meditate"}), "model_invalid_reply"), (reply(), "unreadable_plan")],
)
def test_a_model_that_invents_or_finds_nothing_leaves_the_old_plan(api, model, answer, code):
    old = upload(api, "routine", MARKDOWN)["result"]
    model.default = answer
    assert upload(api, "routine", PROSE, date=old["date"])["error"]["code"] == code
    assert api.get(f"/api/user/ada/routine/{old['date']}").json() == old
