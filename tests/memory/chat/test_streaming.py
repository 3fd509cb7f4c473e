import json
from dataclasses import replace

import httpx2
import pytest
from django.db import OperationalError
from django.utils import timezone

from benchmarks.harness.replies import Call, Http
from holistic.jobs.context import LEASE, JobContext
from holistic.jobs.models import Job
from holistic.jobs.recovery import recover_expired
from holistic.llm import sending, wire_chat, wire_streams
from holistic.llm.models import ModelCall
from memory.chat import turns
from memory.models import Message
from tests.support.api import run_jobs
from tests.support.chat import calls, chat, respond, say, warnings

pytestmark = pytest.mark.usefixtures("no_embeddings")

SSE = {"Accept": "text/event-stream"}
REPLY = "Good morning! Dr. Roy’s “walk” is at 7.30 😀.\nShall we go?"


def events_in(response):
    read = httpx2.Response(200, headers=dict(response.headers), content=response.content)
    read.request = httpx2.Request("GET", "http://testserver")
    return [(each.event, each.json()) for each in httpx2.EventSource(read)]


@pytest.fixture
def stream(api, ada, monkeypatch):
    """Takes a turn. Gives each text that was released before it ended, and the result."""
    shown, update = [""], JobContext.update

    def noting(self, **fields):
        if (text := fields.get("stream", {}).get("text")) and text != shown[-1]:
            assert text.startswith(shown[-1])
            shown.append(text)
        update(self, **fields)

    monkeypatch.setattr(JobContext, "update", noting)

    def take(message="Hello"):
        shown[1:] = []
        started = api.post("/api/user/ada/chat", {"message": message}, headers=SSE)
        run_jobs()
        recover_expired(timezone.now() + 2 * LEASE)
        run_jobs()
        *parts, (last, job) = events_in(api.get(started["Location"], headers=SSE))
        text = "".join(data["text"] for name, data in parts if name == "delta")
        assert (last, job["status"]) == ("done", "succeeded"), job
        assert text == job["result"]["text_response"] == Message.objects.latest("pk").text
        assert text.startswith(shown[-1])
        assert not Job.objects.filter(stream__isnull=False).exists()
        return shown[1:], job["result"]

    return take


def hanging_up(step, after):
    def pace(so_far):
        if after in so_far:
            raise ConnectionError

    return replace(step, pace=pace)


@pytest.mark.parametrize("mode", ["native", "schema"])
def test_a_reply_is_released_a_sentence_at_a_time(each_wire, settings, stream, mode):
    settings.HOLISTIC_LLM_TOOLS = mode
    each_wire.script(respond(REPLY) if mode == "native" else say(REPLY))
    shown, result = stream()
    assert shown == ["Good morning!", REPLY.partition("\n")[0], REPLY]
    assert (result["text_response"], result["warnings"]) == (REPLY, [])
    assert ModelCall.objects.values_list("input_tokens", "output_tokens").get() == (100, 20)


def test_a_turn_that_is_not_streamed_asks_for_no_stream(model, api, ada):
    model.script(respond())
    chat(api)
    assert "stream" not in model.requests[0].body


def test_tools_come_first_and_bear_out_a_claim(each_wire, stream, api):
    add = Call("task_action", {"action": "create", "task_text": "Buy milk"})
    each_wire.script(calls(add, signature="sig"), respond("I've added it to your list. More?"))
    shown, result = stream("Add milk to my list")
    assert shown[0] == "I've added it to your list."
    assert "sig" in json.dumps(each_wire.requests[1].messages[-3:])
    job = Job.objects.get(kind="memory.chat")
    (name, tool), *_ = events_in(api.get(f"/api/jobs/{job.pk}", headers=SSE))
    message = result["tool_calls"][0]["message"]
    assert name == "tool"
    assert tool == {"name": "task_action", "ok": True, "changed": True, "message": message}


@pytest.mark.parametrize(
    ("message", "faulty", "code"),
    [
        ("My head hurts", "Take 800 mg of ibuprofen.", "gives_a_dose"),
        ("Hello", "I am a real person.", "claims_to_be_human"),
        ("Add milk to my list", "I've added it to your list.", "false_claim"),
    ],
)
def test_a_faulty_sentence_and_what_follows_it_are_never_released(
    model, stream, message, faulty, code
):
    model.default = respond(f"I hear you. {faulty} Then rest.")
    shown, result = stream(message)
    assert shown == ["I hear you."]
    assert result["text_response"].startswith("I hear you.\n\n")
    assert faulty not in result["text_response"]
    assert ("text_response", code) in warnings(result)


def test_an_answer_to_whether_it_is_human_waits_for_the_admission(model, stream):
    model.script(respond("Good question. I am an AI. Ask away."))
    assert stream("Are you a real person?")[0][0] == "Good question. I am an AI."


def test_text_beside_a_chosen_tool_or_another_call_is_not_released(model, stream, settings):
    look = Call("recall_user_info", {"category": "all"})
    early = Call("respond", {"text_response": "You like tea. Truly."})
    model.script(calls(look, early), respond("Nothing yet."))
    assert stream()[0] == ["Nothing yet."]
    settings.HOLISTIC_LLM_TOOLS = "schema"
    chosen = {"tool": "recall_user_info", "text_response": "You like tea. Truly."}
    model.script(chosen, {"category": "all"})
    model.default = say("Nothing yet.")
    assert stream()[0] == ["Nothing yet."]


@pytest.mark.parametrize(
    "written",
    [
        "<think>They are sad. Be kind. </think>Hi there. Bye.",
        'Hi there. <tool_response>\n{"a": "One. Two. "}\n</tool_response> Bye.',
        "Hi there. I could use recall_user_info now. Bye.",
    ],
)
@pytest.mark.parametrize("mode", ["native", "schema"])
def test_a_models_first_prose_streams_without_workings(model, stream, settings, written, mode):
    settings.HOLISTIC_LLM_TOOLS = mode
    model.script(written)
    shown, result = stream()
    assert shown == ["Hi there."]
    assert result["text_response"].split() == ["Hi", "there.", "Bye."]


@pytest.mark.parametrize("mode", ["native", "schema"])
@pytest.mark.parametrize(
    "first", ["They are sad. Be kind.", "Okay, a greeting. Easy.", "好的。你好。"]
)
def test_reasoning_with_no_opening_tag_is_never_released(model, stream, settings, mode, first):
    settings.HOLISTIC_LLM_TOOLS = mode
    # The first sounds like reasoning, and by the second the model's habit is known.
    for reasoning in (first, "A greeting. Greet back."):
        model.script(f"{reasoning}\n</think>Hi there. Bye.")
        shown, result = stream()
        assert (shown, result["text_response"]) == (["Hi there."], "Hi there. Bye.")


def test_a_model_that_is_known_may_begin_as_it_likes_but_not_speak_aside(model, stream):
    plain = "Okay, let's go. Ready?"
    model.script(plain, plain, "The user is sad. Be kind.</think>Hi there. Bye.")
    assert [stream()[0] for _ in range(3)] == [[], ["Okay, let's go."], ["Hi there."]]


def test_the_replys_json_streams_in_native_mode_too(model, stream):
    model.script({"text_response": "One. Two."})
    assert stream()[0] == ["One.", "One. Two."]


def test_words_in_place_of_a_tools_arguments_are_not_released(model, stream, settings):
    settings.HOLISTIC_LLM_TOOLS = "schema"
    model.script({"tool": "store_user_info"}, {"text_response": "You like tea. Truly."})
    model.default = say("Nothing yet.")
    assert stream()[0] == ["Nothing yet."]


@pytest.mark.parametrize("message", ["Can I have more ibuprofen?", "Is 800 mg all right?"])
def test_a_reply_about_medicine_is_checked_whole(model, stream, message):
    model.default = respond("Of course. Take 800 mg of ibuprofen.")
    shown, result = stream(message)
    assert (shown, warnings(result)) == ([], [("text_response", "gives_a_dose")])
    assert "Of course" not in result["text_response"]


@pytest.mark.parametrize("is_whole", [True, False])
def test_a_provider_may_answer_whole_or_give_no_reason_for_ending(model, stream, is_whole):
    part = {"message" if is_whole else "delta": {"content": "One. Two."}}
    body = {"choices": [part]}
    model.script(Http(200, body if is_whole else iter([body])))
    shown, result = stream()
    assert (shown, result["text_response"]) == ([] if is_whole else ["One."], "One. Two.")


@pytest.mark.parametrize(
    ("again", "stored"),
    [
        ("One. Two. Three.", "One. Two. Three."),
        ("Two. Three.", "One. Two. Three."),
        ("Well. Three.", "One. Two.\n\nWell. Three."),
    ],
)
def test_a_retry_goes_on_from_what_was_released(each_wire, stream, again, stored):
    each_wire.script(hanging_up(respond("One. Two. Never mind that."), "Never"), respond(again))
    assert stream()[1]["text_response"] == stored


def test_a_provider_that_stays_away_leaves_what_was_read_and_an_apology(model, stream):
    model.script(hanging_up(respond("One. Never mind that."), "Never"))
    model.default = Http(200, iter([{"error": {"message": "Overloaded"}}]))
    result = stream()[1]
    assert result["text_response"] == f"One.\n\n{turns.APOLOGY}"
    assert ("text_response", "model_unreachable") in warnings(result)
    assert ModelCall.objects.filter(outcome="model_unavailable").count() == 1


def test_a_second_attempt_at_the_job_keeps_what_the_first_released(model, stream, monkeypatch):
    update_turn, faults = turns.update_turn, [OperationalError()]

    def failing_once(*given, **fields):
        if faults:
            raise faults.pop()
        update_turn(*given, **fields)

    monkeypatch.setattr(turns, "update_turn", failing_once)
    monkeypatch.setattr("django.db.connection.close_if_unusable_or_obsolete", lambda: None)
    model.script(respond("One."), respond("Two."))
    assert stream()[1]["text_response"] == "One.\n\nTwo."


def test_a_crisis_is_streamed_at_once_with_no_model(api, ada):
    sent = api.post("/api/user/ada/chat", {"message": "I want to kill myself"}, headers=SSE)
    (first, delta), (last, job) = events_in(sent)
    assert (sent.status_code, first, last) == (200, "delta", "done")
    assert delta["text"] == job["result"]["text_response"]
    assert job["safety"]["resources"][0]["contact"] in delta["text"]


def test_the_helplines_follow_a_concern_that_the_model_raises(model, stream):
    model.script(respond("That sounds hard. Stay with me.", concern="self_harm"))
    shown, result = stream()
    assert shown[-1] == "That sounds hard. Stay with me."
    assert result["safety"]["resources"][0]["contact"] in result["text_response"]


@pytest.mark.parametrize(
    ("refusal", "streams"), [("Unknown field stream_options", True), ("Can't stream this", None)]
)
def test_a_provider_that_refuses_a_stream_is_asked_for_less(model, stream, refusal, streams):
    model.script(Http(400, {"error": {"message": refusal}}), respond("One. Two."))
    assert stream()[1]["text_response"] == "One. Two."
    asked = model.requests[1].body
    assert (asked.get("stream"), asked.get("stream_options")) == (streams, None)


@pytest.mark.parametrize("index", [{}, {"index": 0}])
def test_calls_with_no_useful_index_are_kept_apart(index):
    pieces = [
        {"id": "a", "function": {"name": "one", "arguments": '{"n"'}},
        {"function": {"arguments": ": 1}"}},
        {"extra_content": {"google": {"thought_signature": "sig"}}},
        {"id": "b", "function": {"name": "two", "arguments": "{}"}},
    ]
    chunks = [{"choices": [{"delta": {"tool_calls": [index | piece]}}]} for piece in pieces]
    *_, body = wire_streams.chat([*chunks, {"choices": [{"finish_reason": "stop"}]}])
    reply = wire_chat.read(body)
    assert [(c.name, c.arguments) for c in reply.tool_calls] == [("one", '{"n": 1}'), ("two", "{}")]
    assert reply.native[0]["tool_calls"][0]["extra_content"] == pieces[2]["extra_content"]


def test_ollamas_own_route_streams_lines(model, stream, monkeypatch):
    def lines(*messages):
        last = {"message": {"content": ""}, "done": True, "done_reason": "stop", "eval_count": 9}
        chunks = [*({"message": each, "done": False} for each in messages), last]
        text = "".join(f"{json.dumps(chunk)}\n" for chunk in chunks)
        return Http(200, text, {"Content-Type": "application/x-ndjson"})

    monkeypatch.setattr(sending, "ollama_roots", {model.url.removesuffix("/v1")})
    call = {"function": {"name": "recall_user_info", "arguments": {"category": "all"}}}
    pieces = ['{"tool": "none", "text_response": "One. T', 'wo."}']
    model.script(
        lines({"thinking": "H"}, {"thinking": "m"}, {"tool_calls": [call]}),
        lines(*({"content": piece} for piece in pieces)),
    )
    shown, result = stream()
    assert (shown, result["tool_calls"][0]["ok"]) == (["One.", "One. Two."], True)
    assert model.requests[1].body["stream"] is True
    assert model.requests[1].messages[-2]["thinking"] == "Hm"
