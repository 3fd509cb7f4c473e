from datetime import UTC, datetime, timedelta

import pytest
import time_machine
from django.utils import timezone

from benchmarks.harness.replies import Call, Http, Say
from holistic.jobs.models import Job
from holistic.jobs.queue import cancel, retry
from holistic.jobs.recovery import recover_expired
from holistic.jobs.runner import claim_next, run_next
from holistic.llm import tools
from memory.chat import turn_rows, turns
from memory.chat.response_fields import ResponseFields
from memory.messages.editing import add_message
from memory.models import ChecklistItem, Message, Relationship, Turn
from tests.support.api import Api, run_jobs
from tests.support.chat import calls, chat, respond, use, warnings

pytestmark = pytest.mark.usefixtures("no_embeddings")

ADD = {"action": "create", "task_text": "Buy goggles"}
WARM = {"action": "update_relationship", "person_key": "Oskar", "warmth_change": 5}


def said():
    return list(Message.objects.order_by("pk").values_list("role", "text"))


@pytest.mark.parametrize(
    "reply",
    [
        "Hello, Ada.",
        respond("Hello, Ada."),
        '```json\n{"text_response": "Hello, Ada.", "game_move": null}\n```',
        "<think>A greeting.</think> Hello, Ada.",
    ],
)
def test_a_turn_with_no_tool_costs_one_call(api, each_wire, reply):
    each_wire.script(reply)
    result = chat(api, "Hi")
    fields = {name: result[name] for name in ResponseFields.model_fields}
    assert fields == dict.fromkeys(fields) | {"text_response": "Hello, Ada."}
    assert (len(fields), result["tool_calls"], len(each_wire.requests)) == (13, [], 1)
    assert said() == [("user", "Hi"), ("assistant", "Hello, Ada.")]
    assert Message.objects.get(role="user").extraction_due


def test_a_result_and_the_providers_signature_go_back_to_it(api, each_wire):
    each_wire.script(calls(Call("task_action", ADD), signature="sealed"), "Done.")
    result = chat(api)
    assert [(c["name"], c["arguments"], c["ok"]) for c in result["tool_calls"]] == [
        ("task_action", ADD, True)
    ]
    assert "Added: Buy goggles" in each_wire.requests[1].prompt
    assert b"sealed" in each_wire.requests[1].raw
    assert Turn.objects.get().progress == {}


@pytest.mark.parametrize(
    ("call", "told"),
    [
        (Call("teleport"), "no tool named"),
        (Call("task_action", '{"action": '), "must be a JSON object"),
        (Call("task_action", '{"action": NaN}'), "action: This is required"),
        (Call("task_action", "[" * 400 + "]" * 400), "must be a JSON object"),
        (Call("task_action", {"action": "juggle"}), "action: Choose"),
        (Call("task_action", ADD | {"user_id": "bob"}), "user_id: There is no such field"),
        (Call("task_action", {"action": "complete", "task_text": "x"}), "Nothing on the checklist"),
        (Call("respond", {"text_response": " "}), "Not sent"),
    ],
)
def test_a_bad_call_goes_back_to_the_model(api, model, bob, call, told):
    model.script(calls(call), "Sorry.")
    assert chat(api)["text_response"] == "Sorry."
    assert told in model.requests[1].prompt
    assert not ChecklistItem.objects.exists()


def test_a_tool_that_crashes_changes_nothing(api, model, monkeypatch):
    tools.all_tools()
    monkeypatch.setattr(tools, "_registry", dict(tools._registry))

    @tools.tool()
    def fragile(context):
        """Break."""
        ChecklistItem.objects.create(member=context.member, text="Half done")
        raise KeyError("secret")

    model.script(calls(Call("fragile")), "Sorry.")
    assert chat(api)["tool_calls"][0]["ok"] is False
    assert "secret" not in model.requests[1].prompt
    assert not ChecklistItem.objects.exists()


def test_an_answer_beside_other_calls_stands_only_if_they_worked(api, model):
    answer = Call("respond", {"text_response": "Done."})
    model.script(calls(answer, Call("task_action", ADD)))
    assert chat(api)["text_response"] == "Done."
    model.script(calls(answer, Call("task_action", {"action": "create"})), "That failed.")
    assert chat(api)["text_response"] == "That failed."


def test_a_model_that_calls_tools_for_ever_still_replies(api, each_wire):
    again = calls(Call("task_action", {"action": "list"}))
    each_wire.default = lambda seen: again if seen.tools else "Your list is empty."
    assert chat(api)["text_response"] == "Your list is empty."
    assert [bool(seen.tools) for seen in each_wire.requests] == [True] * 6 + [False]


def test_so_does_one_that_calls_tools_it_was_not_offered(api, model):
    model.default = calls(Call("manage_dynamic_relationship", WARM))
    result = chat(api)
    assert result["text_response"] == turns.APOLOGY
    assert warnings(result) == [("text_response", "model_empty_reply")]
    assert Relationship.objects.get().warmth == 30


MALFORMED = Http(
    200, {"choices": [{"finish_reason": "function_call_filter: MALFORMED_FUNCTION_CALL"}]}
)


def test_a_call_that_the_provider_could_not_read_is_asked_for_again_with_tools(api, model):
    model.script(MALFORMED, calls(Call("task_action", ADD)), "Done.")
    assert chat(api)["text_response"] == "Done."
    assert [bool(seen.tools) for seen in model.requests] == [True] * 3
    assert ChecklistItem.objects.get().text == "Buy goggles"


def test_each_such_call_uses_up_a_round(api, model):
    model.default = lambda seen: MALFORMED if seen.tools else "I could not do that."
    assert chat(api)["text_response"] == "I could not do that."
    assert [bool(seen.tools) for seen in model.requests] == [True] * 6 + [False]


def test_a_round_runs_twenty_calls_at_most(api, model):
    model.script(calls(*[Call("task_action", {"action": "list"}) for _ in range(22)]), "Done.")
    assert len(chat(api)["tool_calls"]) == 20
    assert model.requests[1].prompt.count("Not run") == 2


def test_an_empty_reply_is_asked_for_again_with_no_tools(api, model):
    model.script(Say(), "Hello.")
    assert chat(api)["text_response"] == "Hello."
    assert model.requests[1].tools == []


class Killed(BaseException):
    pass


@pytest.mark.parametrize("crash_at", range(1, 7))
def test_a_retry_after_a_crash_at_any_write_repeats_nothing(api, model, monkeypatch, crash_at):
    warm = [Call("manage_dynamic_relationship", WARM) for _ in range(2)]
    model.default = lambda seen: (
        respond("Your move.", game_move=4) if "Noted" in seen.prompt else calls(*warm)
    )
    writes, update = [], turn_rows.update_turn

    def dying(turn, **fields):
        update(turn, **fields)
        writes.append(fields)
        if len(writes) == crash_at:
            raise Killed

    for module in (turns, turn_rows):
        monkeypatch.setattr(module, "update_turn", dying)
    api.post("/api/user/ada/chat", {"message": "Hi"})
    with pytest.raises(Killed):
        run_jobs()
    recover_expired(timezone.now() + timedelta(hours=1))
    run_jobs(early=True)
    job = Job.objects.get()
    assert (job.status, job.attempts, job.result["warnings"]) == ("succeeded", 2, [])
    assert (Relationship.objects.get().warmth, len(job.result["tool_calls"])) == (10, 2)
    assert said() == [("user", "Hi"), ("assistant", "Your move.")]


def test_a_failed_turn_keeps_the_message_and_resumes_when_retried(api, model):
    model.script(calls(Call("manage_dynamic_relationship", WARM)), Http(400), "Back again.")
    job = api.job("/api/user/ada/chat", {"message": "Hi"})
    assert (job["status"], said()) == ("failed", [("user", "Hi")])
    assert Message.objects.get().extraction_due
    retry(Job.objects.get())
    run_jobs()
    assert said() == [("user", "Hi"), ("assistant", "Back again.")]
    assert Relationship.objects.get().warmth == 5


def test_a_turn_cancelled_during_a_call_writes_no_more(api, model, monkeypatch):
    model.script(respond(game_move=4))
    monkeypatch.setattr(turns, "fetch_news", lambda *_: cancel(Job.objects.get()))
    assert api.job("/api/user/ada/chat", {"message": "Hi"})["status"] == "cancelled"
    assert said() == [("user", "Hi")]


def test_a_members_turns_wait_for_each_other_and_for_nobody_else(api, model):
    model.default = "Yes."
    for user, message in [("ada", "one"), ("ada", "two"), ("bob", "three")]:
        api.post(f"/api/user/{user}/chat", {"message": message})
    on_chat_queue = Job.objects.filter(queue="chat")
    assert claim_next(on_chat_queue).input["message"] == "one"
    assert run_next(on_chat_queue).input["message"] == "three"
    assert run_next(on_chat_queue) is None


@time_machine.travel(datetime(2027, 1, 11, 23, 30, tzinfo=UTC))
def test_the_prompt_has_this_members_memory_and_local_time(api, model, ada, bob):
    then = datetime(2023, 5, 8, 12, tzinfo=UTC)
    for member, place in [(ada, "Lisbon"), (bob, "Oslo")]:
        text = f"I ran a marathon in {place} last week"
        add_message(member=member, role="user", text=text, sent_at=then, conversation="old")
        use("store_user_info", member, category="context", key="trip", value=f"{place} trip")
        use("store_character_info", member, category="detail", key="home", value=f"{place} flat")
    model.default = "I see."
    chat(api, "Good evening")
    chat(api, "Where was my marathon?")
    _, first, reply, last = (message["content"] for message in model.requests[1].messages)
    assert first.endswith("\n\nGood evening")
    assert reply == "I see."
    assert last.endswith("\n\nWhere was my marathon?")
    assert all(part in first for part in ["Lisbon trip", "Lisbon flat"])
    assert all(part in last for part in ["2023-05-08", "Tuesday 2027-01-12 00:30"])
    assert "Oslo" not in model.requests[1].prompt


def test_the_prompt_keeps_to_its_budget_and_keeps_constraints(api, model, ada):
    use("store_user_info", ada, category="constraint", key="allergy", value="peanuts")
    for number in range(30):
        use("store_user_info", ada, category="context", key=f"k{number}", value="word " * 90)
        add_message(member=ada, role="user", text="long " * 3000, sent_at=timezone.now())
    model.script("Yes.")
    chat(api)
    prompt = model.requests[0].prompt
    assert len(prompt) < 17_000
    assert "peanuts" in prompt
    assert "more facts are stored" in prompt


@pytest.mark.parametrize("body", [{}, {"message": " "}, {"message": 3}, {"message": "x" * 20_001}])
def test_a_bad_message_is_refused(api, model, body):
    response = api.post("/api/user/ada/chat", body)
    assert (response.status_code, list(response.json()["errors"])) == (400, ["message"])
    assert not Job.objects.exists()


def test_with_no_model_chat_names_the_setting(api):
    response = api.post("/api/user/ada/chat", {"message": "Hi"})
    assert response.status_code == 503
    assert "HOLISTIC_LLM_MODEL" in response.json()["detail"]


def test_a_members_key_cannot_chat_as_another(model, ada, bob):
    assert Api(member=bob).post("/api/user/ada/chat", {"message": "Hi"}).status_code == 404
