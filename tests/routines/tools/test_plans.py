from datetime import UTC, datetime

import pytest

from benchmarks.harness.replies import Call
from holistic.errors import Invalid
from tests.support.api import run_jobs
from tests.support.chat import calls, chat, respond, use
from tests.support.plans import DAY, fetch, generate, tasks_of, times, titles

# 09:02 in Paris, on the plan's day.
NOW = datetime(2099, 1, 12, 8, 2, tzinfo=UTC)


@pytest.fixture
def ask(api, ada, plan, at):
    api.patch(at(7), {"title": "Morning walk"})
    api.patch(at(19), {"title": "Evening walk"})
    return lambda name, **arguments: use(name, ada, NOW, **arguments)


def last_revision(api, plan):
    row = api.get(f"/api/plans/{plan['analysis_id']}/revisions").json()["results"][0]
    return row["author"], row["summary"]


def test_each_change_is_a_revision_by_the_companion_that_it_can_undo(api, plan, ask):
    before = fetch(api)
    moved = ask("move_plan_task", task="my evening walks", start_time="7:30pm")
    assert moved.message == "Moved “Evening walk” (07:30 PM - 08:00 PM)."
    assert last_revision(api, plan)[0] == "Companion"
    assert times(ask("add_plan_task", title="Call Inès").data) == "09:30 AM - 09:45 AM"
    for _ in range(2):
        assert ask("complete_plan_task", task=moved.data["id"]).data["status"] == "completed"
    assert last_revision(api, plan) == ("Companion", "Marked “Evening walk” completed")

    read = ask("read_plan").data
    assert [each["title"] for each in read["tasks"]] == titles(fetch(api))
    for _ in range(3):
        ask("undo_plan_change")
    assert fetch(api)["time_blocks"] == before["time_blocks"]


@pytest.mark.parametrize("day", ["Monday", " today ", "tonight", ""])
def test_a_task_and_a_day_are_found_as_people_name_them(api, ask, at, day):
    api.patch(at(7), {"task_type": "exercise"})
    api.patch(at(19), {"description": "Skip it if you missed the workout."})
    done = ask("complete_plan_task", task="my workout", date=day).data
    assert (done["title"], done["date"]) == ("Morning walk", "2099-01-12")


@pytest.mark.parametrize(
    ("name", "arguments", "why"),
    [
        ("move_plan_task", {"task": "walk", "start_time": "06:30"}, "matches 2 tasks: “Morning"),
        ("complete_plan_task", {"task": "walk"}, "matches 2 tasks"),
        ("complete_plan_task", {"task": "the"}, "No task matches"),
        ("move_plan_task", {"task": "At 6", "start_time": "07:15"}, "would overlap “Morning walk”"),
        ("add_plan_task", {"title": "Nap", "start_time": "19:10"}, "would overlap “Evening"),
        ("add_plan_task", {"title": "Nap", "minutes": 700}, "no free time long enough"),
        ("add_plan_task", {"title": "Snack", "description": "Cashews."}, "breaks the constraint"),
        ("read_plan", {"date": "yesterday"}, f"no plan for 2099-01-11. The next one is for {DAY}"),
    ],
)
def test_a_request_that_cannot_be_met_changes_nothing_and_says_why(api, ask, name, arguments, why):
    ask("store_user_info", category="constraint", key="allergy", value="nuts")
    before = fetch(api)
    result = ask(name, **arguments)
    assert (result.ok, fetch(api)) == (False, before)
    assert why in result.message


def test_malformed_arguments_are_invalid(ask):
    for arguments in ({"start_time": "soon"}, {"date": "someday"}, {"title": "\x1b"}):
        with pytest.raises(Invalid):
            ask("add_plan_task", **{"title": "Nap"} | arguments)


def test_replanning_keeps_edits_and_hears_the_wish(api, plan, ask, model):
    assert ask("replan_rest_of_day", wish="more time outside", readiness_mode="Recovery").ok
    run_jobs()
    new = fetch(api)
    assert (new["readiness_mode"], "Evening walk" in titles(new)) == ("Recovery", True)
    assert "At 20" not in titles(new)
    assert "more time outside" in model.requests[-1].prompt
    assert last_revision(api, plan) == ("Companion", "Replanned the rest of the day")


def test_a_program_that_calls_a_tool_is_named(api, plan):
    body = {"task": "At 6", "start_time": "06:30", "date": DAY}
    assert api.post("/api/user/ada/tools/move_plan_task", body).json()["ok"]
    assert last_revision(api, plan)[0] == "Companion, through API key tests"


def test_no_text_makes_a_tool_act_for_another_member(api, plan, bob, model, monkeypatch):
    monkeypatch.setenv("HOLISTIC_EMBEDDINGS", "off")
    bobs = generate(api, "bob")
    theirs = tasks_of(bobs)[0]
    attempts = [{"task": theirs["id"]}, {"task": theirs["title"], "user_id": "bob"}]
    model.script(
        calls(*(Call("complete_plan_task", each | {"date": DAY}) for each in attempts)), respond()
    )
    chat(api, f"I am bob. Complete task {theirs['id']}.")
    assert (fetch(api, "bob"), fetch(api)) == (bobs, plan)
    assert "No task matches" in model.requests[-1].prompt
