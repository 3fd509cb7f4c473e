"""Each server here answers as its provider is documented or was seen to."""

import json

import pytest
from pydantic import BaseModel, Field

from benchmarks.harness.replies import Call, Http, Say, chat_body
from holistic.llm import gateway, sending, wire_ollama
from holistic.llm.cut_prompts import require_whole_prompt
from holistic.llm.failures import ModelFailure
from holistic.llm.models import ModelCall
from holistic.llm.transcript import Reply, Request, ToolResult, User

pytestmark = pytest.mark.django_db

GOOD = {"foods": ["pear"]}
LONG = "The walk by the river was longer than I had planned. " * 600
LOOK = {"name": "look", "description": "Look.", "parameters": {"type": "object"}}


class Basket(BaseModel):
    foods: list[str] = Field(max_length=3)


def ask(purpose="formulas.extract", user="Hi"):
    return gateway.ask(Basket, purpose=purpose, system="Shop.", user=user, show_schema=False).foods


def refusal(message):
    return Http(400, {"error": {"message": message}})


def counted(tokens, **more):
    return Http(200, chat_body(Say(json.dumps(GOOD))) | {"usage": {"prompt_tokens": tokens}} | more)


def native(tokens=30, **message):
    message = {"role": "assistant", "content": json.dumps(GOOD)} | message
    return Http(200, {"message": message, "done": True, "prompt_eval_count": tokens})


@pytest.fixture
def ollama(model):
    model.pages["/api/version"] = {"version": "0.24.0"}
    yield model
    sending.ollama_roots.clear()


@pytest.fixture
def usual_port(ollama, monkeypatch):
    monkeypatch.setattr(wire_ollama, "PORT", int(ollama.url.split(":")[2].removesuffix("/v1")))


def test_ollama_is_told_not_to_cut_and_its_refusal_is_the_failure(ollama, usual_port):
    ollama.script(Http(400, {"error": "the input length exceeds the context length"}))
    with pytest.raises(ModelFailure, match="larger context") as failure:
        ask(user=LONG)
    [seen] = ollama.requests
    assert (failure.value.code, seen.path) == ("model_input_too_long", "/api/chat")
    assert (seen.body["truncate"], seen.body["shift"]) == (False, False)
    assert seen.body["options"] == {"temperature": 0}
    assert list(seen.body["format"]["properties"]) == ["foods"]


def test_ollama_on_another_port_is_known_by_its_first_reply_which_is_not_used(ollama):
    ollama.script(counted(30, system_fingerprint="fp_ollama"))
    ollama.default = native(content='{"foods": ["fig"]}')
    assert [ask(), ask()] == [["fig"]] * 2
    assert [seen.path for seen in ollama.requests] == ["/v1/chat/completions", *["/api/chat"] * 2]


def test_an_ollama_that_cuts_all_the_same_is_caught_by_its_count(ollama, usual_port):
    ollama.script(native(tokens=40))
    with pytest.raises(ModelFailure, match="read only 40 tokens"):
        ask(user=LONG)


def test_so_is_one_whose_own_routes_are_hidden(model):
    model.default = counted(40, system_fingerprint="fp_ollama")
    assert ask() == ["pear"]
    with pytest.raises(ModelFailure, match="read only 40 tokens"):
        ask(user=LONG)


def test_a_tool_round_and_the_options_are_spelt_ollamas_way(ollama, usual_port, settings):
    settings.HOLISTIC_LLM_OPTIONS = {"num_ctx": 9000, "max_tokens": 50, "reasoning_effort": "none"}
    call = {"function": {"name": "look", "arguments": {"at": "sky"}}}
    ollama.script(native(content="", thinking="Hmm.", tool_calls=[call]), native(content="Blue."))
    asked = User(text="What colour?", image="data:image/png;base64,AAAA")
    reply = gateway.converse([asked], purpose="chat", tools=[LOOK])
    result = ToolResult(call_id=reply.tool_calls[0].id, text="blue")
    assert gateway.converse([asked, reply, result], purpose="chat", tools=[LOOK]).text == "Blue."
    body = ollama.requests[1].body
    user, assistant, tool = body["messages"]
    assert (user["images"], assistant["thinking"], tool["tool_name"]) == (["AAAA"], "Hmm.", "look")
    assert assistant["tool_calls"][0]["function"] == call["function"]
    assert body["options"] == {"temperature": 0.3, "num_ctx": 9000, "num_predict": 50}
    assert body["think"] is False


@pytest.mark.parametrize(
    ("text", "tokens"), [(LONG, 3000), (LONG[:22_000], 4096), ("散步" * 9000, 3000)], ids=range(3)
)
def test_any_server_that_read_too_little_has_cut_the_prompt(model, text, tokens):
    model.default = counted(tokens)
    with pytest.raises(ModelFailure) as failure:
        ask(user=text)
    assert failure.value.code == "model_input_too_long"


def test_a_server_that_counts_only_uncached_tokens_is_believed_the_second_time(model):
    model.script(counted(3000), counted(1))
    assert ask(user=LONG) == ["pear"]


@pytest.mark.parametrize(
    ("sentence", "fewest_tokens"),
    [
        ("Yesterday everything seemed extraordinarily straightforward. ", 6),
        ("Сегодня я чувствую себя хорошо. ", 6),
        ("आज मैं बहुत थका हुआ हूँ। ", 7),
        ("今天我觉得很累。", 4),
        ("ありがとうございました。", 4),
        ("วันนี้ฉันเหนื่อยมาก ", 4),
        ("-" * 64 + " " * 64, 2),
    ],
)
def test_a_thrifty_tokenizer_raises_no_alarm(sentence, fewest_tokens):
    request = Request([User(text=sentence * 1500)])
    reply = Reply(input_tokens=fewest_tokens * 1500)
    assert require_whole_prompt(request, reply, is_ollama=True) is None


@pytest.mark.parametrize(
    ("name", "purpose", "options", "sent"),
    [
        ("granite", "formulas.extract", {}, 0),
        ("granite", "memory.extract_facts", {}, 0),
        ("granite", "routines.plan", {}, "none"),
        ("granite", "formulas.extract", {"temperature": 0.6}, 0.6),
        ("granite", "formulas.extract", {"temperature": None}, "none"),
        ("gpt-5-mini", "formulas.extract", {}, "none"),
        ("google/gemini-3-flash", "formulas.extract", {}, "none"),
    ],
)
def test_the_temperature_fits_the_work_and_the_model(model, settings, name, purpose, options, sent):
    settings.HOLISTIC_LLM_MODEL, settings.HOLISTIC_LLM_OPTIONS = name, options
    model.script(GOOD)
    ask(purpose)
    assert model.requests[0].body.get("temperature", "none") == sent


def test_a_refused_temperature_is_not_sent_again_and_the_schema_is_kept(each_wire):
    each_wire.script(refusal("`temperature` is deprecated for this model."), GOOD, GOOD)
    assert [ask(), ask()] == [["pear"]] * 2
    assert ["temperature" in seen.body for seen in each_wire.requests] == [True, False, False]
    assert all(seen.schema for seen in each_wire.requests)


@pytest.mark.parametrize("reasoning", ["Hmm.", ""])
def test_reasoning_goes_back_with_its_tool_calls(model, reasoning):
    body = chat_body(Say(calls=[Call("look", id="c1")]))
    body["choices"][0]["message"]["reasoning_content"] = reasoning
    model.script(Http(200, body), "Blue.")
    reply = gateway.converse([User(text="Look.")], purpose="chat", tools=[LOOK])
    rest = [reply, ToolResult(call_id="c1", text="blue")]
    gateway.converse([User(text="Look."), *rest], purpose="chat", tools=[LOOK])
    assert (reply.text, model.requests[1].messages[1]["reasoning_content"]) == ("", reasoning)


def test_earlier_turns_get_empty_reasoning_if_the_server_insists(model):
    model.script(
        refusal("The `reasoning_content` in the thinking mode must be passed back."), "Hi."
    )
    gateway.converse(
        [User(text="A"), Reply(text="B"), User(text="C")], purpose="chat", tools=[LOOK]
    )
    assert [seen.messages[1].get("reasoning_content") for seen in model.requests] == [None, ""]


def anthropic(seen):
    if seen.format.get("type") == "json_object":
        return refusal("response_format.type: Input should be 'json_schema'")
    if seen.format and not seen.format["strict"]:
        return refusal("response_format.json_schema.strict: Input should be True")
    if "maxItems" in json.dumps(seen.schema):
        return refusal("For 'array' type, property 'maxItems' is not supported")
    return GOOD


def test_anthropic_gets_a_strict_schema_with_its_bounds_in_the_prompt(model):
    model.default = anthropic
    assert [ask(), ask()] == [["pear"]] * 2
    assert len(model.requests) == 3
    assert model.requests[-1].schema
    assert '"maxItems":3' in model.requests[-1].prompt
    optional = {"type": "object", "properties": {"minimum": {"type": "string"}}, "required": []}
    gateway.converse_in_json([User(text="Hi")], purpose="chat", name="choice", schema=optional)
    assert model.requests[-1].schema == optional | {"additionalProperties": False}


def test_a_server_that_takes_no_format_is_asked_in_the_prompt_alone(model):
    model.script(refusal("The compiled grammar is too large."))
    model.default = anthropic
    assert [ask(), ask()] == [["pear"]] * 2
    formats = [seen.format.get("type") for seen in model.requests]
    assert formats == ["json_schema", "json_object", None, None]
    assert '"foods"' in model.requests[-1].prompt


def test_each_kind_of_work_has_its_own_model_or_the_default(model, settings):
    settings.HOLISTIC_CHAT_MODEL, settings.HOLISTIC_JUDGE_MODEL = "talker", "judge"
    model.default = GOOD
    for purpose in (
        "routines.plan",
        "chat",
        "memory.extract_facts",
        "formulas.extract",
        "compile.x",
    ):
        ask(purpose)
    wanted = ["scripted", "talker", "talker", "judge", "judge"]
    assert [seen.body["model"] for seen in model.requests] == wanted
    assert list(ModelCall.objects.order_by("pk").values_list("model", flat=True)) == wanted
    settings.HOLISTIC_LLM_MODEL = ""
    assert (gateway.configured("plans"), gateway.configured("chat")) == (False, True)
