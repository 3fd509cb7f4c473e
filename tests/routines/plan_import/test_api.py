import io
import re
from datetime import date

import pytest

from holistic.accounts.actors import SYSTEM
from holistic.errors import TooLarge
from routines.models import Plan
from routines.plan_import import jobs
from routines.plan_import.importing import read_upload, state_from
from routines.plans.saving import store_plan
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
        (b"%PDF-1.7\n\xe2\xe3", "not text"),
        (" \n", "empty"),
    ],
    ids=["prose", "PDF", "empty"],
)
def test_with_no_model_what_code_cannot_read_fails_with_the_cause(api, content, cause):
    assert re.search(cause, upload(api, "routine", content)["error"]["detail"])
    assert not Plan.objects.exists()


def test_a_job_refuses_a_large_file_that_was_queued_by_other_means():
    with pytest.raises(TooLarge, match="can be 1 MB"):
        read_upload(io.BytesIO(b"x" * (2**20 + 1)), named=None, today=date.max)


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


def test_the_date_of_prose_is_read_by_code(api, model):
    model.default = reply({"title": "practise piano"})
    assert upload(api, "routine", f"On 19 December 2026: {PROSE}")["result"]["date"] == "2026-12-19"


def test_a_date_that_cannot_be_read_stores_nothing(api):
    error = upload(api, "routine", MARKDOWN.replace("2026-05-04", "04/05/2026"))["error"]
    assert (error["code"], list(error["errors"])) == ("ambiguous_date", ["date"])
    assert not Plan.objects.exists()


@pytest.mark.parametrize("content", [MARKDOWN, MARKDOWN.replace("Date: 2026-05-04", "")])
@pytest.mark.parametrize("agreement", ["replace", "date"])
def test_a_plan_is_replaced_only_by_agreement(api, content, agreement):
    old = upload(api, "routine", content)["result"]
    other = content.replace("Soup", "Stew")
    error = upload(api, "routine", other)["error"]
    assert (error["status"], error["code"], error["date"]) == (409, "plan_exists", old["date"])
    assert api.get(f"/api/user/ada/routine/{old['date']}").json() == old
    agreed = {"replace": "true"} if agreement == "replace" else {"date": old["date"]}
    new = upload(api, "routine", other, **agreed)["result"]
    assert (new["date"], new["revision"], tasks(new)[0][1]) == (old["date"], 2, "Stew")


def test_a_plan_that_is_made_while_the_file_is_read_is_not_replaced(api, ada, monkeypatch):
    def plan_meanwhile(*args, **options):
        state = state_from(*args, **options)
        own = state.model_copy(update={"blocks": []})
        store_plan(member=ada, day=options["day"], state=own, author=SYSTEM, summary="Planned")
        return state

    monkeypatch.setattr(jobs, "state_from", plan_meanwhile)
    assert upload(api, "routine", MARKDOWN)["error"]["code"] == "plan_exists"
    assert Plan.objects.get().revision == 1


def test_the_same_file_again_needs_no_agreement_even_after_a_check_in(api):
    plan = upload(api, "routine", MARKDOWN)["result"]
    assert upload(api, "routine", MARKDOWN)["result"] == plan
    soup = plan["time_blocks"][0]["tasks"][0]["id"]
    api.post(f"/api/plan-items/{soup}/check-in", {"status": "completed"})
    checked_in = api.get("/api/user/ada/routine/2026-05-04").json()
    assert checked_in["revision"] == 2
    assert upload(api, "routine", MARKDOWN)["result"] == checked_in


def test_a_stray_nul_does_not_refuse_a_plan(api, ada):
    job = upload(api, "routine", "## Morning\n- 07:00-07:30 Walk\0 the dog\n", date="2027-01-11")
    assert "Walk the dog" in str(job["result"])
