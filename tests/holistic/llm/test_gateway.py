import json
from typing import Literal

import pytest
from pydantic import BaseModel, Field, TypeAdapter

from benchmarks.harness.replies import Call, Http, Say
from holistic.errors import NotConfigured
from holistic.llm import gateway
from holistic.llm.failures import BadReply, ModelFailure
from holistic.llm.models import ModelCall
from holistic.llm.pool import CallPool
from holistic.llm.transcript import Entry, ToolResult, User

pytestmark = pytest.mark.django_db


class Snack(BaseModel):
    title: str = Field(max_length=20)
    size: Literal["small", "large"]


GOOD = {"title": "Pear", "size": "small"}
KEY = "sk-made-up-provider-key"


def ask(**options):
    return gateway.ask(Snack, purpose="snack", system="Suggest a snack.", user="Hi", **options)


def outcomes():
    return list(ModelCall.objects.order_by("pk").values_list("outcome", flat=True))


def error(status, message, headers=None, **more):
    return Http(status, {"error": {"message": message, **more}}, headers or {})


def test_a_good_reply_costs_one_logged_call(each_wire):
    each_wire.script(GOOD)
    assert ask() == Snack(**GOOD)
    [seen] = each_wire.requests
    assert (seen.format["type"], seen.format["strict"]) == ("json_schema", True)
    assert '"maxLength":20' in seen.prompt
    assert "maxLength" not in json.dumps(seen.schema)
    assert not {"temperature", "max_tokens", "tools"} & seen.body.keys()
    logged = ModelCall.objects.values_list("purpose", "outcome", "input_tokens", "output_tokens")
    assert list(logged) == [("snack", "ok", 100, 20)]


FAULTS = [
    (Say('{"title": "Pe', cut_off=True), "model_cut_off", 3),
    (Say(refusal="I can't help with that."), "model_refused", 3),
    (Say(""), "model_empty_reply", 3),
    ("A pear would be nice.", "model_invalid_reply", 3),
    ({"title": "Pear", "size": "huge"}, "model_invalid_reply", 3),
    (Http(200, "<html>Sign in</html>"), "model_bad_response", 3),
    (Http(200, {"choices": []}), "model_bad_response", 3),
    (error(200, "Upstream failed."), "model_unavailable", 3),
    (Http(502, "<html>Bad gateway</html>"), "model_unavailable", 3),
    (error(500, f"Crashed while using {KEY}"), "model_unavailable", 3),
    (error(401, f"Incorrect API key: {KEY}"), "model_auth_failed", 2),
    (error(429, "Slow down."), "model_rate_limited", 3),
]


@pytest.mark.parametrize(("fault", "code"), [fault[:2] for fault in FAULTS])
def test_one_fault_is_retried(each_wire, fault, code):
    each_wire.script(fault, GOOD)
    assert ask() == Snack(**GOOD)
    assert outcomes() == [code, "ok"]


@pytest.mark.parametrize(
    ("fault", "code", "calls"),
    [
        *FAULTS,
        (error(429, "Pay up.", code="insufficient_quota"), "model_quota_exhausted", 1),
        (error(429, "Come back tomorrow.", {"Retry-After": "9999"}), "model_rate_limited", 1),
        (error(429, "Pay up.", code="project_spend_limit_exceeded"), "model_quota_exhausted", 1),
        (error(429, "For more information, see the docs."), "model_rate_limited", 3),
        (error(500, "Broken.", {"x-should-retry": "false"}), "model_unavailable", 1),
        (error(404, "No such model."), "model_not_found", 1),
        (error(400, "The request exceeds the available context size."), "model_input_too_long", 1),
        (
            Http(400, [{"error": {"message": "Please pass a valid API key"}}]),
            "model_auth_failed",
            2,
        ),
    ],
)
def test_a_lasting_fault_is_a_typed_failure_with_no_key_in_it(each_wire, fault, code, calls):
    each_wire.default = fault
    with pytest.raises(ModelFailure) as failure:
        ask()
    assert failure.value.code == code
    assert outcomes() == [code] * calls
    assert KEY not in f"{failure.value.as_dict()} {list(ModelCall.objects.values())}"


def test_a_timeout_names_its_setting(each_wire, settings):
    settings.HOLISTIC_LLM_TIMEOUT = 0.05
    each_wire.default = Say("{}", delay=0.5)
    with pytest.raises(ModelFailure, match="HOLISTIC_LLM_TIMEOUT"):
        ask()
    assert outcomes() == ["model_timeout"] * 3


@pytest.mark.parametrize(
    "refusal",
    [
        error(429, "Slow down.", {"Retry-After": "0.2"}),
        error(503, "Slow down.", {"retry-after-ms": "200"}),
        Http(429, [{"error": {"message": "Slow down.", "details": [{"retryDelay": "0.2s"}]}}]),
    ],
)
def test_the_providers_wait_is_honoured(model, refusal):
    model.script(refusal, GOOD)
    ask()
    first, second = model.requests
    assert second.at - first.at >= 0.2


def test_the_faults_go_back_to_the_model(each_wire):
    each_wire.script({"title": "Pear"}, {**GOOD, "title": "Almonds"}, GOOD)
    ask(check=lambda snack: ["No nuts."] if snack.title == "Almonds" else [])
    _, second, third = each_wire.requests
    assert "size: Field required." in second.messages[-1]["content"]
    assert "No nuts." in third.messages[-1]["content"]


def test_a_value_that_only_the_check_refuses_is_kept_on_the_failure(model):
    model.default = GOOD
    with pytest.raises(BadReply) as failure:
        ask(check=lambda _: ["Never."], repairs=0)
    assert (failure.value.value, len(model.requests)) == (Snack(**GOOD), 1)


def test_a_server_that_rejects_schemas_gets_json_mode_from_then_on(each_wire):
    each_wire.script(error(400, "response_format json_schema is not supported"), GOOD, GOOD)
    assert [ask(), ask(show_schema=False)] == [Snack(**GOOD)] * 2
    formats = [seen.format["type"] for seen in each_wire.requests]
    assert formats == ["json_schema", "json_object", "json_object"]
    assert '"enum":["small","large"]' in each_wire.requests[-1].prompt


@pytest.mark.parametrize(
    "text",
    [
        f"```json\n{json.dumps(GOOD)}\n```",
        f"<think>Maybe {{this}}?</think>{json.dumps(GOOD)}",
        '{"title": "Pe\\u0000ar\\ud83d", "size": "small"}',
    ],
)
def test_wrapping_and_unstorable_characters_are_dropped(model, text):
    model.script(text)
    assert ask() == Snack(**GOOD)


def test_no_model_names_the_setting():
    with pytest.raises(NotConfigured, match="HOLISTIC_LLM_MODEL"):
        ask()


def test_a_stored_tool_round_echoes_the_providers_signature(each_wire):
    each_wire.script(Say(calls=[Call("look", {"at": "sky"}, id="c1")], signature="sig-1"), "Blue.")
    tools = [{"name": "look", "description": "Look.", "parameters": {"type": "object"}}]
    transcript = [User(text="What colour?")]
    reply = gateway.converse(transcript, purpose="chat", tools=tools)
    assert [(c.name, c.arguments) for c in reply.tool_calls] == [("look", '{"at": "sky"}')]
    stored = TypeAdapter(list[Entry])
    transcript = stored.validate_json(
        stored.dump_json([*transcript, reply, ToolResult(call_id="c1", text="blue")])
    )
    assert gateway.converse(transcript, purpose="chat", tools=tools).text == "Blue."
    assert b"sig-1" in each_wire.requests[1].raw
    assert each_wire.requests[1].tools == ["look"]


def test_a_pool_logs_its_threads_calls(model):
    model.default = GOOD
    with CallPool(4) as pool:
        for number in range(6):
            pool.submit(number, ask)
        results = {number: future.result() for number, future in pool.completed()}
    assert results == dict.fromkeys(range(6), Snack(**GOOD))
    assert outcomes() == ["ok"] * 6
