import json
from datetime import timedelta

import pytest

from benchmarks.harness.replies import Http
from holistic.jobs.models import Job
from holistic.jobs.queue import retry
from holistic.llm.tools import all_tools, get_tool
from memory.character.selection import default_character
from memory.messages.editing import add_message
from memory.models import ChecklistItem, Message
from routines.models import CalendarEvent
from tests.support.api import run_jobs
from tests.support.chat import chat, choose, say, use, warnings

pytestmark = pytest.mark.usefixtures("no_embeddings", "schema_mode")

ADD = {"action": "create", "task_text": "Buy goggles"}
ALLERGY = {"category": "constraint", "key": "allergy", "value": "sesame"}


def choices(seen):
    return seen.schema["properties"]["tool"]["enum"]


def roles(seen):
    return [message["role"] for message in seen.messages]


def test_a_turn_with_no_action_is_one_call(api, each_wire):
    each_wire.script(say("Hello.", action_id="wave"))
    result = chat(api)
    assert (result["text_response"], result["action_id"]) == ("Hello.", "wave")
    [seen] = each_wire.requests
    assert (choices(seen)[0], seen.tools, result["changes"]) == ("none", [], [])
    assert {tool.name for tool in all_tools()} < set(choices(seen))


def test_each_action_is_chosen_then_filled_in_and_the_reply_has_their_results(api, model):
    too_soon = choose("task_action") | {"text_response": "I did it all."}
    model.script(too_soon, ADD, choose("store_user_info"), ALLERGY, say("I've saved both."))
    result = chat(api)
    assert result["text_response"] == "I've saved both."
    assert result["changes"] == [
        {"tool": "task_action", "summary": "Added: Buy goggles"},
        {"tool": "store_user_info", "summary": "Stored allergy: sesame"},
    ]
    assert list(model.requests[1].schema["properties"]) == ["action", "task_text", "priority"]
    last = model.requests[-1]
    assert "Added: Buy goggles" in last.prompt
    assert "I did it all" not in last.prompt
    assert roles(last) == ["system", *["user", "assistant"] * 4, "user"]
    assert all(seen.messages == last.messages[: len(seen.messages)] for seen in model.requests)


def test_arguments_that_copy_the_example_are_asked_for_again_without_it(api, ada, model):
    copied = get_tool("store_user_info").actions[0].examples[0].arguments
    model.script(choose("store_user_info"), copied, ALLERGY, say("Thank you."))
    chat(api)
    assert [fact.value for fact in ada.facts.all()] == ["sesame"]
    assert [copied["value"] in seen.prompt for seen in model.requests[1:3]] == [True, False]


def test_code_gives_a_stated_time_and_the_model_only_the_title(api, model):
    model.script(choose("add_event"), {"summary": "Swim"}, say("Enjoy it."))
    [call] = chat(api, "Put a swim in my calendar tomorrow at 2 pm")["tool_calls"]
    assert call["arguments"] == {"action": "create", "summary": "Swim", "start": "tomorrow 14:00"}
    assert call["changed"]
    assert list(model.requests[1].schema["properties"]) == ["summary"]
    assert model.requests[1].prompt.endswith('tomorrow at 2 pm"')


def test_words_that_code_cannot_read_leave_every_argument_to_the_model(api, model):
    model.script(choose("add_commitment"), {"title": "Nadar", "days": "Mon"}, say("Vale."))
    chat(api, "Quiero nadar los lunes a las 18:00")
    assert "days" in model.requests[1].schema["properties"]


def test_a_verb_goes_to_the_place_that_has_the_thing(api, ada, model):
    use("calendar_action", ada, action="create", summary="Eye test", start="tomorrow 10:00")
    before = CalendarEvent.objects.get().starts_at
    model.script(choose("move_plan_task"), say("It is at four."))
    assert chat(api, "Move the eye test to 4 pm")["changes"][0]["tool"] == "calendar_action"
    event = CalendarEvent.objects.get()
    assert (event.summary, event.starts_at - before) == ("Eye test", timedelta(hours=6))


def test_the_second_request_of_a_message_is_brought_up_after_the_first(api, model):
    model.script(choose("add_todo"), choose("store_user_info"), ALLERGY, say("Both are saved."))
    result = chat(api, "Add goggles to my list and remember that I'm allergic to sesame")
    assert [c["summary"] for c in result["changes"]] == ["Added: Goggles", "Stored allergy: sesame"]
    notes = [seen.messages[-1]["content"] for seen in model.requests]
    assert ["Still to do" in each for each in notes] == [False, True, False, False]
    assert "goggles" not in notes[2]
    assert choices(model.requests[-1]) == ["none"]


def test_a_list_of_things_may_take_more_than_one_call(api, model):
    model.script(choose("add_todo"), {"task_text": "Milk"}, say("Milk is on it."))
    chat(api, "Add milk and eggs to my list")
    assert "add_todo" in choices(model.requests[-1])


def test_a_request_that_does_not_say_what_can_only_be_asked_about(api, model):
    model.script(say("What is it?"))
    chat(api, "Add something to my list")
    assert choices(model.requests[0]) == ["none"]


@pytest.mark.parametrize(
    ("message", "may_change"),
    [("What is my physio called?", False), ("What if we move my run?", True)],
)
def test_a_question_about_the_member_is_offered_only_look_ups(api, model, message, may_change):
    model.script(say("Let me think."))
    chat(api, message)
    assert "recall_memory" in choices(model.requests[0])
    assert ("store_user_info" in choices(model.requests[0])) is may_change


def test_a_fact_that_has_changed_keeps_its_key(api, ada, model):
    use("store_user_info", ada, category="context", key="city", value="Leeds")
    model.script(choose("store_user_info"), {"value": "Bristol"}, say("Exciting."))
    chat(api, "I've moved to Bristol")
    assert [(fact.key, fact.value) for fact in ada.facts.current()] == [("city", "Bristol")]


def test_a_yes_runs_the_call_that_was_held(api, ada, model):
    use("task_action", ada, **ADD)
    model.script(choose("delete_todo"), {"task_text": "goggles"}, say("Delete the goggles?"))
    assert chat(api, "I gave up swimming")["changes"] == []
    model.script(choose("delete_todo"), say("They are gone."))
    assert chat(api, "Yes")["changes"][0]["summary"] == "Deleted: Buy goggles"


def test_a_turn_that_is_tried_again_goes_on_with_its_second_request(api, ada, model):
    for text in ("Paint", "Glue"):
        use("task_action", ada, action="create", task_text=text)
    model.script(choose("delete_todo"), Http(404))
    job = api.job("/api/user/ada/chat", {"message": "Delete paint and glue"})
    model.script(choose("delete_todo"), say("Both are gone."))
    retry(Job.objects.get(pk=job["id"]))
    run_jobs()
    assert not ChecklistItem.objects.exists()


def test_a_hint_changes_nothing_by_itself(api, ada, model):
    use("task_action", ada, **ADD)
    model.script(say("Are you sure?"))
    assert chat(api, "Delete the goggles")["tool_calls"] == []
    assert "delete_todo" in model.requests[0].messages[-1]["content"]


def test_every_example_is_a_valid_call_and_every_action_has_a_name_of_its_own():
    actions = [(tool, action) for tool in all_tools() for action in tool.actions]
    examples = [(t, {**a.fixed, **e.arguments}) for t, a in actions for e in a.examples]
    assert examples
    assert all(tool.validate(arguments) for tool, arguments in examples)
    assert len({action.name for _, action in actions}) == len(actions)


def test_a_tool_with_no_arguments_needs_no_filling_in(api, model):
    model.script(choose("list_commitments"), say("You have none."))
    assert [call["ok"] for call in chat(api)["tool_calls"]] == [True]


def test_bad_arguments_go_back_and_a_repeat_ends_the_turn(api, model):
    again = [choose("task_action"), ADD]
    model.script(choose("task_action"), {"action": "create"}, *again, *again, say("Added."))
    assert [call["ok"] for call in chat(api)["tool_calls"]] == [False, True]
    assert "Say which to-do" in model.requests[2].prompt
    assert choices(model.requests[-1]) == ["none"]


def test_a_field_is_chosen_and_comes_with_the_reply(api, model):
    moves = {"user_move_detected": 0, "game_move": 4}
    circle = {"type": "draw", "draw_shapes": [{"shape": "circle", "x": 5, "y": 5, "size": 2}]}
    model.script(choose("game_move"), moves | {"text_response": "I've put mine in the middle."})
    model.script(
        choose("whiteboard_action"), {"whiteboard_action": circle, "text_response": "A sun."}
    )
    assert chat(api)["board"]["cells"][::4] == ["X", "O", None]
    assert chat(api)["whiteboard_action"]["draw_shapes"][0]["size"] == 2
    assert model.requests[1].schema["required"] == [*moves, "text_response"]
    shape = model.requests[3].schema["properties"]["whiteboard_action"]
    assert (shape["type"], shape["required"]) == ("object", ["type"])


def test_only_what_can_be_done_is_offered(api, model, settings):
    model.default, needing = say("Yes."), {"selfie_action", "open_app", "news_action"}
    chat(api)
    settings.HOLISTIC_IMAGE_MODEL = "painter"
    default_character().app_links.create(name="Music", prefix="spotify:")
    chat(api)
    offered = [needing & set(choices(seen)) for seen in model.requests]
    assert offered == [set(), {"selfie_action", "open_app"}]


def test_a_concern_given_beside_a_choice_is_kept(api, ada, model):
    model.script(choose("task_action") | {"concern": "danger"}, ADD, say("I'm here."))
    assert chat(api)["safety"]["concern"] == "danger"


def test_the_checks_on_a_reply_hold(api, model):
    model.script(say("Take 800 mg of ibuprofen."))
    assert warnings(chat(api)) == [("text_response", "gives_a_dose")]


def test_a_server_that_refuses_schemas_is_asked_for_json(api, model):
    model.script(Http(400, {"error": {"message": "No json_schema here."}}), say("Hello."))
    assert chat(api)["text_response"] == "Hello."
    assert model.requests[1].format == {"type": "json_object"}


def test_history_alternates_after_a_failed_turn(api, model):
    model.script(Http(401), Http(401), say("Sorry about that."))
    assert api.job("/api/user/ada/chat", {"message": "One"})["status"] == "failed"
    chat(api, "Two")
    assert roles(model.requests[-1]) == ["system", "user"]
    assert "One" in model.requests[-1].prompt


def test_the_system_prompt_is_short_and_the_same_for_every_member(api, model, ada, bob):
    model.default = say("Hello.")
    chat(api), chat(api, user="bob")
    first, second = (seen.messages for seen in model.requests)
    assert first[0] == second[0]
    # The two local models' tokenizers give about four characters of this prompt to a token.
    assert len(json.dumps(first)) < 1200 * 4


def test_the_start_of_a_long_history_stays_put_for_some_turns(api, model, ada):
    model.default = say("Hello.")
    chat(api)
    for number in range(11):
        for role in ("user", "assistant"):
            at = Message.objects.latest("pk").sent_at
            add_message(member=ada, role=role, text=f"Line {number}", sent_at=at)
    for _ in range(2):
        chat(api)
    before, after = (seen.messages for seen in model.requests[1:])
    assert after[: len(before) - 1] == before[:-1]
    assert "Line 0" not in model.requests[-1].messages[1]["content"]
