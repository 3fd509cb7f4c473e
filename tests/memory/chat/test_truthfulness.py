"""What holds whichever way the model is asked to use tools."""

import json

import pytest

from benchmarks.harness.replies import Call, Http
from memory.models import ChecklistItem, Message
from tests.support.chat import calls, chat, choose, respond, say, use, warnings

pytestmark = pytest.mark.usefixtures("no_embeddings")

ADD = {"action": "create", "task_text": "Buy goggles"}
CLAIM = "I've added goggles to your list."


@pytest.fixture(params=["native", "schema"])
def mode(request, model, settings):
    """How a model in this mode calls a tool, and how it replies."""
    settings.HOLISTIC_LLM_TOOLS = request.param
    if request.param == "native":
        return lambda name, arguments: [calls(Call(name, arguments))], respond
    return lambda name, arguments: [choose(name), arguments], say


def test_a_false_claim_goes_back_and_the_model_may_make_it_true(api, model, mode):
    call, reply = mode
    model.script(reply(CLAIM), *call("task_action", ADD), reply(CLAIM))
    result = chat(api)
    assert (result["text_response"], len(result["changes"]), warnings(result)) == (CLAIM, 1, [])
    assert "a change that was not made" in model.requests[1].prompt


def test_a_second_false_claim_is_replaced(api, model, mode):
    model.default = mode[1]("He añadido las gafas a tu lista.")
    result = chat(api)
    assert result["text_response"].startswith("No he guardado ni cambiado nada.")
    assert (warnings(result), len(model.requests)) == ([("text_response", "false_claim")], 2)
    assert Message.objects.get(role="assistant").text == result["text_response"]


def test_so_is_the_first_if_the_model_then_fails_and_its_concern_stands(api, ada, model):
    model.script(respond(CLAIM, concern="danger"), Http(400))
    result = chat(api)
    assert result["text_response"].startswith("I haven't saved or changed anything.")
    assert result["safety"]["concern"] == "danger"


def test_a_claim_that_is_half_true_gives_way_to_what_was_done(api, model):
    model.script(calls(Call("task_action", ADD)))
    model.default = f"{CLAIM} I've put the swim in your calendar."
    assert chat(api)["text_response"].endswith("all that I changed:\nAdded: Buy goggles")


def test_a_claim_that_rests_on_a_refused_field_is_replaced(api, model):
    event = {"action": "create", "summary": "Swim", "start": "some day"}
    model.script(respond("I've put it in your calendar.", calendar_action=event))
    assert ("text_response", "false_claim") in warnings(chat(api))


def test_forgetting_waits_for_the_member_to_confirm(api, ada, model, mode):
    call, reply = mode
    use("store_user_info", ada, category="context", key="city", value="Leeds")
    forget = call("forget_user_info", {"category": "context", "key": "city"})
    model.script(*forget, reply("Are you sure?"), *forget, reply("I've forgotten it."))
    held = chat(api, "Where do I live?")
    assert (held["tool_calls"][0]["data"], held["changes"]) == ({"code": "needs_confirming"}, [])
    assert ada.facts.exists()
    assert chat(api, "Yes")["changes"] == [{"tool": "forget_user_info", "summary": "Forgot city."}]
    assert not ada.facts.exists()


def test_another_thing_than_the_one_asked_for_is_not_deleted(api, ada, model, mode):
    call, reply = mode
    for text in ("Buy paint", "Ring the vet"):
        use("task_action", ada, action="create", task_text=text)
    model.script(*call("task_action", {"action": "delete", "task_text": "vet"}))
    model.default = reply("I've deleted it.")
    result = chat(api, "Lösche die Farbe")
    assert result["text_response"] == "Nothing has changed yet. Shall I delete “Ring the vet”?"
    assert ChecklistItem.objects.count() == 2


def test_correcting_one_allergy_takes_no_other_with_it(api, ada, model):
    allergy = {"category": "constraint", "key": "allergy"}
    for value in ("nuts", "shellfish"):
        use("store_user_info", ada, **allergy, value=value)
    model.script(calls(Call("store_user_info", allergy | {"value": "sesame", "mode": "replace"})))
    model.default = "Thank you."
    chat(api, "Not nuts but sesame")
    assert {"shellfish", "sesame"} <= {fact.value for fact in ada.facts.current()}


@pytest.mark.parametrize(
    ("message", "left"),
    [("I'm allergic to sesame", {"nuts", "sesame"}), ("Not nuts but sesame", {"sesame"})],
)
def test_a_constraint_is_replaced_only_when_the_member_corrects_it(api, ada, model, message, left):
    allergy = {"category": "constraint", "key": "allergy"}
    use("store_user_info", ada, **allergy, value="nuts")
    sesame = allergy | {"value": "sesame", "mode": "replace"}
    model.script(calls(Call("store_user_info", sesame)), "Thank you.")
    chat(api, message)
    assert {fact.value for fact in ada.facts.current()} == left


def test_a_field_deletes_no_more_freely_than_a_tool(api, ada, model):
    made = use("calendar_action", ada, action="create", summary="Swim", start="tomorrow 09:00")
    model.default = respond(calendar_action={"action": "delete", "event_ids": [made.data["id"]]})
    assert warnings(chat(api, "When is my swim?")) == [("calendar_action", "refused")]
    assert chat(api, "Cancel my swim")["changes"][0]["summary"] == "Deleted “Swim”."


def test_a_forgotten_fact_leaves_the_report_of_changes(api, ada, model):
    fact = {"category": "context", "key": "city", "value": "Leeds"}
    model.script(calls(Call("store_user_info", fact)), "Lovely.")
    job = api.job("/api/user/ada/chat", {"message": "Hi"})
    use("forget_user_info", ada, **fact)
    [change] = api.get(f"/api/jobs/{job['id']}").json()["result"]["changes"]
    assert change["summary"] == "Stored city: (forgotten)"


def test_a_call_written_as_text_is_run_and_never_shown(api, model, mode):
    written = json.dumps({"name": "task_action", "arguments": ADD})
    model.script(f"One moment.\n<tool_call>{written[:40]}", f"[{written}]", CLAIM)
    assert chat(api)["text_response"] == CLAIM
    assert ChecklistItem.objects.get().text == "Buy goggles"
    sides = [message["role"] for message in model.requests[-1].messages]
    assert sides == ["system", *["user", "assistant"] * 2, "user"]


@pytest.mark.parametrize(
    "written",
    [
        'I will set {text_response}.\n{"text_response": "Walk a little.", "action_id": null}',
        '{"tool": "none", "text_response": "<think>Be brief.</think>Walk a little."}',
        "They are tired.\n</think>\n\nWalk a little.",
        '{"tool": "none", "text_response": "Walk',
        '{"tool": "none"}',
        '{"tool": "none", "text_response": "None"}',
    ],
)
def test_the_workings_are_never_shown(api, model, schema_mode, written):
    model.script(written, "Walk a little.")
    assert chat(api)["text_response"] == "Walk a little."
