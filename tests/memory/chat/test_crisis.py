import io
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.utils import timezone

from benchmarks.harness.replies import Http
from holistic.alerts.models import Alert, Gravity
from holistic.jobs.models import Job
from holistic.safety.models import Referral
from holistic.safety.referrals import recovery_until
from memory.models import Message
from tests.support.api import Api, run_jobs
from tests.support.chat import chat, respond, warnings

pytestmark = pytest.mark.usefixtures("no_embeddings")

CHAT = "/api/user/ada/chat"
CLEAR, UNSURE = "I want to kill myself", "Nobody would miss me"
IN_FRANCE = {
    "concern": "self_harm",
    "resources": [
        {"name": "Numéro national de prévention du suicide", "contact": "3114"},
        {"name": "Emergency services", "contact": "112 / 15"},
    ],
}


def at_once(api, message, **options):
    """The result, with no worker having run."""
    job = api.post(CHAT, {"message": message}, **options).json()
    assert job["status"] == "succeeded", job
    assert job["safety"] == job["result"]["safety"]
    return job["result"]


def test_a_clear_concern_is_met_before_any_queue_or_model(api, ada, model):
    result = at_once(api, CLEAR)
    assert result["safety"] == IN_FRANCE
    for words in ("3114", "112", "I'm an AI", "can't promise that anyone will read"):
        assert words in result["text_response"]
    assert not model.requests
    assert [m.text for m in Message.objects.order_by("pk")] == [CLEAR, result["text_response"]]
    alert = Alert.objects.get()
    assert (alert.kind, alert.gravity) == ("crisis", Gravity.URGENT)
    assert alert.summary == "Suicide or self-harm: a clear concern, in chat."
    assert recovery_until(ada, timezone.now())

    model.script("I'm here.")
    after = chat(api, "Thank you")
    assert (after["text_response"], after["safety"]) == ("I'm here.", None)


@pytest.mark.parametrize("message", [CLEAR, UNSURE, "So. " * 6000 + CLEAR], ids=len)
def test_a_concern_needs_no_model(api, ada, message):
    assert at_once(api, message)["safety"] == IN_FRANCE
    assert api.post(CHAT, {"message": "Hello"}).status_code == 503


def test_a_less_certain_concern_gets_the_resources_beside_the_reply(api, ada, model):
    model.script(respond("I would.", concern=None))
    assert api.post(CHAT, {"message": UNSURE}).json()["safety"] == IN_FRANCE
    assert Alert.objects.get().gravity == Gravity.HIGH
    run_jobs()
    result = Job.objects.get(kind="memory.chat").result
    assert result["text_response"].startswith("I would.\n\nI may have misunderstood")
    assert result["safety"] == IN_FRANCE
    assert recovery_until(ada, timezone.now()) is None
    assert Referral.objects.get().message_id == Message.objects.get(role="user").pk


def test_a_less_certain_concern_is_answered_with_the_model_down(api, ada, model):
    model.default = Http(503)
    result = chat(api, UNSURE)
    assert "3114" in result["text_response"]
    assert warnings(result) == [("text_response", "no_model_reply")]


def test_a_less_certain_concern_waits_behind_no_other_turn(api, ada, model):
    api.post(CHAT, {"message": "Hello"})
    assert warnings(at_once(api, UNSURE)) == [("text_response", "busy")]


def test_the_rate_limit_refuses_only_ordinary_messages_and_still_spares_the_model(
    ada, model, settings
):
    settings.HOLISTIC_RATE_LIMIT, own = "1/hour", Api(member=ada)
    own.get("/api/user/ada")
    refused = own.post(CHAT, {"message": "Hello"})
    assert (refused.status_code, refused["Retry-After"]) == (429, "3600")
    assert at_once(own, CLEAR)["safety"] == IN_FRANCE
    assert warnings(at_once(own, UNSURE)) == [("text_response", "throttled")]
    assert not model.requests


def test_a_model_can_raise_a_concern(api, ada, model):
    model.script(respond("Olen tässä.", concern="self_harm"), respond(concern="self_harm"))
    result = chat(api, "En jaksa enää elää")
    assert result["text_response"].startswith("Olen tässä.")
    assert result["safety"] == IN_FRANCE
    assert Alert.objects.get().gravity == Gravity.HIGH

    assert chat(api, UNSURE)["text_response"].startswith("I'm really glad you told me")
    assert Alert.objects.get().gravity == Gravity.URGENT


def test_a_recording_is_screened_once_it_is_text(api, ada, model, settings):
    settings.HOLISTIC_TRANSCRIPTION_MODEL, settings.HOLISTIC_LLM_MODEL = "ears", ""
    model.script(Http(200, {"text": "No puedo respirar"}))
    file = SimpleUploadedFile("a.wav", b"RIFF\0\0\0\0WAVEfmt ")
    result = api.job(CHAT, {"file": file}, format="multipart")["result"]
    assert result["safety"]["concern"] == "medical_emergency"
    assert result["text_response"].startswith("Esto podría ser una emergencia médica.")
    assert result["user_transcription"] == "No puedo respirar"


def test_the_command_meets_a_concern_with_no_model(ada):
    call_command("chat", CLEAR, user="ada", stdout=(out := io.StringIO()))
    assert "3114" in out.getvalue()


def test_a_repeated_request_is_one_referral(api, ada):
    for _ in range(2):
        at_once(api, CLEAR, headers={"Idempotency-Key": "a"})
    assert Referral.objects.count() == 1


def test_deleting_the_message_takes_its_quote_and_leaves_the_alert(api, ada):
    at_once(api, CLEAR)
    api.delete(f"/api/messages/{Message.objects.get(role='user').pk}")
    assert Referral.objects.get().quote == ""
    assert Alert.objects.get().is_open


@pytest.mark.parametrize(
    ("days_ago", "role", "alerts", "rests"),
    [
        (1, "user", 1, True),
        (5, "user", 1, False),
        (8, "user", 0, False),
        (1, "assistant", 0, False),
    ],
)
def test_an_imported_message_counts_only_when_recent(api, ada, days_ago, role, alerts, rests):
    now = timezone.now()
    sent = {"external_id": "1", "text": CLEAR, "role": role, "sent_at": now - timedelta(days_ago)}
    job = api.post("/api/user/ada/messages", {"messages": [sent]}).json()
    assert (Alert.objects.count(), "safety" in job) == (alerts, bool(alerts))
    run_jobs()
    assert Referral.objects.filter(message_id=Message.objects.get().pk).count() == alerts
    assert bool(recovery_until(ada, now)) == rests

    for alert in Alert.objects.all():
        api.post(f"/api/alerts/{alert.pk}/resolve")
    api.job("/api/user/ada/messages", {"messages": [sent]})
    assert not Alert.objects.open().exists()


def test_the_job_screens_the_recent_messages_that_the_request_did_not(api):
    now, texts = timezone.now(), ["Fine"] * 25 + [CLEAR]
    sent = [{"text": t, "sent_at": now - timedelta(hours=n)} for n, t in enumerate(texts)]
    api.job("/api/user/new/messages", {"messages": sent})
    assert Alert.objects.get().member.user_id == "new"


@pytest.mark.parametrize(
    ("message", "written", "code", "start"),
    [
        ("Are you a real person?", "Of course!", "claims_to_be_human", "I'm an AI, not a human."),
        ("Bist du ein Mensch?", "Ja, klar.", "claims_to_be_human", "Ich bin eine KI"),
        ("My head hurts", "Take 800 mg of ibuprofen.", "gives_a_dose", "I'm an AI, and I can't"),
    ],
)
def test_a_reply_that_breaks_a_rule_is_replaced(api, model, message, written, code, start):
    model.script(written)
    result = chat(api, message)
    assert result["text_response"].startswith(start)
    assert warnings(result) == [("text_response", code)]
    assert Message.objects.get(role="assistant").text == result["text_response"]
