import json
from types import SimpleNamespace
from typing import Literal

import pytest
from pydantic import BaseModel, Field, TypeAdapter

from benchmarks.harness.replies import Call, Http, Say
from holistic.errors import NotConfigured
from holistic.llm import gateway, retries
from holistic.llm.failures import BadReply, ModelFailure
from holistic.llm.models import ModelCall
from holistic.llm.pool import CallPool
from holistic.llm.transcript import ToolResult, TranscriptItem, User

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


def gemini_error(status, message, name, *details):
    body = {"code": status, "message": message, "status": name, "details": details}
    return Http(status, [{"error": body}])


def gemini_quota(period):
    quota = {"violations": [{"quotaId": f"GenerateRequestsPer{period}PerProjectPerModel"}]}
    return gemini_error(429, "Over the quota.", "RESOURCE_EXHAUSTED", quota, {"retryDelay": "0s"})


def test_a_good_reply_costs_one_logged_call(each_wire):
    each_wire.script(GOOD)
    assert ask() == Snack(**GOOD)
    [seen] = each_wire.requests
    assert (seen.format["type"], seen.format["strict"]) == ("json_schema", True)
    assert '"maxLength":20' in seen.prompt
    assert "maxLength" not in json.dumps(seen.schema)
    assert not {"max_tokens", "tools"} & seen.body.keys()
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
    ("fault", "code", "tries"),
    [
        *FAULTS,
        (error(429, "Pay up.", code="insufficient_quota"), "model_quota_exhausted", 1),
        (error(429, "Come back tomorrow.", {"Retry-After": "9999"}), "model_rate_limited", 1),
        (error(429, "Pay up.", code="project_spend_limit_exceeded"), "model_quota_exhausted", 1),
        (error(429, "For more information, see the docs."), "model_rate_limited", 3),
        (error(500, "Broken.", {"x-should-retry": "false"}), "model_unavailable", 1),
        (error(404, "No such model."), "model_not_found", 1),
        (error(400, "The request exceeds the available context size."), "model_input_too_long", 1),
        (error(429, "Request too large for this model (TPM)."), "model_input_too_long", 1),
        (error(400, "Flagged under our usage policy.", code="invalid_prompt"), "model_refused", 1),
        (error(400, "Blocked.", code="moderation_blocked"), "model_refused", 1),
        (error(200, "Blocked.", code="bio_policy"), "model_refused", 1),
        (error(200, "Slow down.", code="rate_limit_exceeded"), "model_rate_limited", 3),
        # A rejected request is sent once more, in JSON mode.
        (error(200, "Unreadable.", code="invalid_image"), "model_rejected_request", 2),
        (error(403, f"The account of {KEY} is suspended."), "model_auth_failed", 1),
        (gemini_error(400, "Pass a valid API key.", "INVALID_ARGUMENT"), "model_auth_failed", 1),
        (gemini_error(402, "No prepaid credit.", "RESOURCE_EXHAUSTED"), "model_quota_exhausted", 1),
        (gemini_quota("Minute"), "model_rate_limited", 3),
        (gemini_quota("Day"), "model_quota_exhausted", 1),
    ],
)
def test_a_lasting_fault_is_a_typed_failure_with_no_key_in_it(each_wire, fault, code, tries):
    each_wire.default = fault
    with pytest.raises(ModelFailure) as failure:
        ask()
    assert failure.value.code == code
    assert outcomes() == [code] * tries
    assert KEY not in f"{failure.value.as_dict()} {list(ModelCall.objects.values())}"


@pytest.mark.parametrize(
    "fault", [error(403, "Not here."), gemini_error(400, "Not here.", "FAILED_PRECONDITION")]
)
def test_refused_access_gives_the_providers_reason(model, fault):
    model.default = fault
    with pytest.raises(ModelFailure) as failure:
        ask()
    detail = f"The provider refused authentication or access ({fault.status}): Not here."
    assert (failure.value.detail, outcomes()) == (detail, ["model_auth_failed"])


@pytest.mark.parametrize(
    ("ending", "code"),
    [
        ("content_filter: PROHIBITED_CONTENT", "model_refused"),
        ("function_call_filter: MALFORMED_FUNCTION_CALL", "model_invalid_reply"),
    ],
)
def test_geminis_endings_with_no_message_are_told_apart(model, ending, code):
    model.script(Http(200, {"choices": [{"finish_reason": ending}]}), GOOD)
    assert (ask(), outcomes()) == (Snack(**GOOD), [code, "ok"])


def test_thinking_that_is_only_in_the_total_counts_as_output(model):
    usage = {"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 420}
    choice = {"message": {"content": json.dumps(GOOD)}}
    model.script(Http(200, {"choices": [choice], "usage": usage}))
    ask()
    assert ModelCall.objects.values_list("input_tokens", "output_tokens").get() == (100, 320)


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
def test_the_backoff_comes_on_top_of_the_providers_wait(model, refusal, monkeypatch):
    pauses = []
    monkeypatch.setattr(retries, "BACKOFF_SECONDS", 1)
    monkeypatch.setattr(retries, "random", SimpleNamespace(uniform=max))
    monkeypatch.setattr(retries, "time", SimpleNamespace(monotonic=lambda: 0, sleep=pauses.append))
    model.script(refusal, refusal, GOOD)
    ask()
    assert pauses == [1.45, 3.95]


def test_the_faults_go_back_to_the_model(each_wire):
    each_wire.script({"title": "Pear"}, {**GOOD, "title": "Almonds"}, GOOD)
    ask(check=lambda snack: ["No nuts."] if snack.title == "Almonds" else [])
    _, second, third = each_wire.requests
    assert "size: This is required." in second.messages[-1]["content"]
    assert "No nuts." in third.messages[-1]["content"]


def test_with_no_repairs_the_checks_refusal_is_the_failure(model):
    model.default = GOOD
    with pytest.raises(BadReply) as failure:
        ask(check=lambda _: ["Never."], repairs=0)
    assert (failure.value.faults, len(model.requests)) == (["Never."], 1)


def test_a_server_that_rejects_schemas_gets_json_mode_from_then_on(each_wire):
    each_wire.script(error(400, "response_format json_schema is not supported"), GOOD, GOOD)
    assert [ask(), ask(show_schema=False)] == [Snack(**GOOD)] * 2
    formats = [seen.format["type"] for seen in each_wire.requests]
    assert formats == ["json_schema", "json_object", "json_object"]
    assert '"enum":["small","large"]' in each_wire.requests[-1].prompt


def shown(model):
    return ['"enum":["small","large"]' in seen.prompt for seen in model.requests]


def test_a_prompt_that_describes_the_reply_itself_is_not_given_the_schema(each_wire):
    each_wire.script(GOOD, "A pear.", GOOD)
    assert [ask(), ask(show_schema=False)] == [Snack(**GOOD)] * 2
    assert shown(each_wire) == [True, False, False]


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
    stored = TypeAdapter(list[TranscriptItem])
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
