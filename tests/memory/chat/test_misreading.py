"""What code reads in a message must not overrule a model that has understood it."""

from datetime import UTC, datetime

import pytest

from benchmarks.harness.replies import Call
from holistic.llm import tools
from holistic.llm.actions import Thing
from holistic.llm.tools import ToolContext, get_tool
from memory.character.selection import default_character
from memory.chat.hints import hints_for
from memory.chat.last_turn import LastTurn
from memory.chat.offer import offer_for
from tests.support.chat import calls, chat, choose, respond, say, use

pytestmark = pytest.mark.usefixtures("no_embeddings", "schema_mode")

HELD = {
    "plan": ["Piano practice", "Evening walk", "Breakfast"],
    "facts": ["city: Leeds", "job: nurse"],
}


def by_the_schema(model, name, arguments):
    """A model that wants one call, and can give only what each schema allows."""
    wanted = [name]

    def answer(seen):
        fields = seen.schema["properties"]
        if "tool" not in fields:
            return {each: value for each, value in arguments.items() if each in fields}
        return choose(wanted.pop()) if wanted and name in fields["tool"]["enum"] else say("Right.")

    model.default = answer


@pytest.fixture
def settled(ada, monkeypatch):
    offer = offer_for(default_character())
    for place, titles in HELD.items():
        things = [Thing(each, "", {"key": each.partition(":")[0]}) for each in titles]
        monkeypatch.setitem(tools._things, place, lambda *_, things=things: things)

    def read(message, *last):
        hints = hints_for(message, LastTurn(*last), ToolContext(ada, datetime.now(UTC)), offer)
        return [named["key"] for hint in hints for named in hint.choices.values() if named]

    return read


def test_a_tool_can_be_chosen_by_its_own_name_and_given_any_arguments(api, model):
    event = {"action": "create", "summary": "Party", "start": "2099-03-02T19:00"}
    for message, name, arguments in [
        ("Put soap on my list", "task_action", {"action": "create", "task_text": "Buy soap"}),
        ("What's on my checklist?", "task_action", {"action": "list"}),
        ("Put a party in my calendar for my birthday", "calendar_action", event),
        ("When is my party?", "calendar_action", {"action": "list"}),
        ("Add the second one to my list", "add_todo", {"task_text": "Lentils"}),
        ("Add both to my list", "add_todo", {"task_text": "Rice"}),
        ("When I can I like to swim", "add_commitment", {"title": "Swim"}),
    ]:
        by_the_schema(model, name, arguments)
        [call] = chat(api, message)["tool_calls"]
        assert call["ok"], message
        assert arguments.items() <= call["arguments"].items(), message


def test_a_tool_that_is_chosen_whole_for_a_question_only_looks(api, model):
    by_the_schema(model, "task_action", {"action": "create", "task_text": "Soap"})
    [call] = chat(api, "Is soap on my list?")["tool_calls"]
    assert call["arguments"] == {"action": "list"}


def test_only_the_thing_that_is_acted_on_is_settled(settled):
    cases = {
        "Move piano practice to before my evening walk": ["Piano practice"],
        "Move piano practice to 5 pm and the evening walk to 6 pm": [],
        "I did piano practice not the evening walk": ["Piano practice"],
        "I skipped the evening walk and took breakfast": ["Evening walk"],
        "I took my pills with breakfast": [],
        "I'm done with piano": ["Piano practice"],
        "Skip the evening walk after breakfast": ["Evening walk"],
        "I've moved to Bristol": ["city"],
        "I've moved to night shifts": [],
        "Remember that I work out at home now": [],
    }
    assert {message: settled(message) for message in cases} == cases


def test_after_talk_of_another_day_the_day_is_left_to_the_model(settled):
    assert settled("Skip the walk", "What is on tomorrow?", "A walk.") == []
    assert settled("Skip today's walk", "What is on tomorrow?", "A walk.") == ["Evening walk"]


def test_a_yes_may_change_what_was_offered(api, model):
    model.script(say("Shall I add yoga to your calendar tomorrow at 6 pm?"))
    chat(api, "I feel stiff")
    by_the_schema(model, "add_event", {"summary": "Yoga", "start": "tomorrow 19:00"})
    assert chat(api, "Yes, at seven")["changes"][0]["summary"].endswith("at 19:00.")


def test_a_change_to_one_day_never_ends_a_habit(api, ada, model, settings):
    use("add_commitment", ada, title="Metformin", time="08:00", days="daily")
    by_the_schema(model, "skip_plan_task", {"task": "metformin"})
    assert chat(api, "Cancel my metformin")["changes"] == []
    settings.HOLISTIC_LLM_TOOLS = "native"
    model.script(calls(Call("remove_commitment", {"commitment": "metformin"})), respond("Sure?"))
    [call] = chat(api, "Cancel my metformin on Friday")["tool_calls"]
    assert call["data"] == {"code": "needs_confirming"}
    assert ada.commitments.count() == 1


def test_a_fact_is_added_to_others_only_if_it_is_said_to_be_one_more():
    messages = ["I also like jazz", "I like jazz too.", "Nursing was too hard, I'm a chef now"]
    assert [bool(get_tool("store_user_info").narrows(each)) for each in messages] == [1, 1, 0]
