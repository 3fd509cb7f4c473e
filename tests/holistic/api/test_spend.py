from datetime import timedelta

import pytest
import time_machine
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from benchmarks.harness.replies import Call, Http
from holistic.accounts.actors import SYSTEM
from holistic.accounts.practice_members import ensure_practice_member
from holistic.jobs.jobs import PINGS, Ping
from holistic.jobs.models import UploadChunk
from holistic.jobs.queue import enqueue
from holistic.llm import quota
from holistic.llm.models import ModelCall
from memory.facts.extraction_job import mark_for_extraction, queue_extractions
from memory.messages.editing import add_message
from routines.readiness.jobs import queue_assessments
from tests.support.api import Api, run_jobs
from tests.support.burnout import SEED, reader_and_coach
from tests.support.chat import calls, respond
from tests.support.plans import coach

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("no_embeddings")]

CHAT, PLAN, HELLO = "/api/user/ada/chat", "/api/user/ada/routine/generate", {"message": "Hello"}


@pytest.fixture
def chatty(model, settings):
    settings.HOLISTIC_MEMBER_CALLS_PER_DAY, model.default = 2, respond("Hello.")
    return model


def test_a_members_keys_share_a_quota_that_staff_and_others_do_not_touch(chatty, api, ada, bob):
    with time_machine.travel(timezone.now(), tick=False) as clock:
        for caller in (api, api, Api(member=ada), Api(member=ada), api):
            assert caller.job(CHAT, HELLO)["status"] == "succeeded"
        clock.shift(timedelta(hours=23))
        refused = Api(member=ada).post(CHAT, HELLO)
        assert (refused.status_code, refused.json()["code"]) == (429, "quota_exceeded")
        assert refused["Retry-After"] == "3600"
        assert Api(member=bob).post("/api/user/me/chat", HELLO).status_code == 202
        clock.shift(timedelta(hours=1))
        assert Api(member=ada).post(CHAT, HELLO).status_code == 202


def test_a_burst_cannot_outrun_the_count_and_no_turn_is_cut_off(chatty, ada):
    own, look_up = Api(member=ada), calls(Call("recall_user_info", {"category": "all"}))
    chatty.script(look_up, look_up, respond("Nothing yet."))
    first, second, third = [own.post(CHAT, HELLO) for _ in range(3)]
    run_jobs()
    assert third.status_code == 429
    assert own.get(first["Location"]).json()["result"]["text_response"] == "Nothing yet."
    assert own.get(second["Location"]).json()["error"]["code"] == "quota_exceeded"
    assert ModelCall.objects.count() == 3


@pytest.mark.parametrize("rate", ["off", "2/hour"])
def test_a_crisis_is_met_past_the_quota_and_the_rate(chatty, ada, settings, rate):
    settings.HOLISTIC_RATE_LIMIT, own = rate, Api(member=ada)
    for _ in range(2):
        own.post(CHAT, HELLO)
        run_jobs()
    assert own.post(CHAT, HELLO).status_code == 429
    met = own.post(CHAT, {"message": "I want to kill myself"}).json()
    assert met["result"]["safety"]["resources"]
    assert (ada.alerts.count(), ModelCall.objects.count()) == (1, 2)


@pytest.mark.parametrize(("rate", "code"), [("off", "quota_exceeded"), ("2/hour", "throttled")])
def test_a_recording_is_heard_past_a_limit(chatty, api, ada, settings, monkeypatch, rate, code):
    def record():
        file = SimpleUploadedFile("a.wav", b"RIFF\0\0\0\0WAVEfmt ")
        return own.post(CHAT, {"file": file}, format="multipart")

    monkeypatch.setattr(quota, "LEAST_ALLOWANCE", 2)
    settings.HOLISTIC_RATE_LIMIT, own = rate, Api(member=ada)
    settings.HOLISTIC_TRANSCRIPTION_MODEL = "ears"
    for _ in range(2):
        own.post(CHAT, HELLO)
        run_jobs()
    chatty.script(Http(200, {"text": "Nice day"}), Http(200, {"text": "I want to kill myself"}))
    harmless, grave, one_too_many = record(), record(), record()
    run_jobs()
    assert api.get(harmless["Location"]).json()["error"]["code"] == code
    assert api.get(grave["Location"]).json()["result"]["safety"]["resources"]
    assert (ada.messages.filter(text="Nice day").count(), UploadChunk.objects.count()) == (0, 0)
    for refused in (one_too_many, record()):
        assert (refused.status_code, "Retry-After" in refused) == (429, True)
    assert (ada.alerts.count(), ModelCall.objects.count()) == (1, 4)


@pytest.fixture
def frugal(model, settings, monkeypatch):
    monkeypatch.setattr(quota, "LEAST_ALLOWANCE", 1)
    settings.HOLISTIC_MEMBER_CALLS_PER_DAY = 2
    return model


def test_imported_notes_are_judged_within_an_allowance_and_staff_hear(frugal, api, ada, bob):
    frugal.default, now = reader_and_coach, timezone.now()
    seed = api.post("/api/seeds", {"seed": SEED}).json()["id"]
    api.post("/api/readiness-rules", {"seed": seed, "verdict": "high risk"})
    notes = {"messages": [{"text": f"A long day, number {n}", "sent_at": now} for n in range(5)]}
    Api(member=ada).job("/api/user/me/messages", notes)
    api.job("/api/user/bob/messages", notes)
    for hours, made in [(0, 2), (2, 2), (25, 4)]:
        with time_machine.travel(now + timedelta(hours=hours, minutes=1)):
            queue_assessments(timezone.now())
            run_jobs()
        assert (ada.model_calls.count(), bob.model_calls.count()) == (made, 5)
        assert "could not be read" in ada.alerts.open().get().summary


def test_limits_are_proposed_within_an_allowance_and_every_constraint_holds(frugal, ada):
    frugal.default = {"avoid_foods": [], "max_effort": "light", "avoid_strains": []}
    own = Api(member=ada)
    for value in ("zorbs", "quibbles", "flarn"):
        own.post("/api/user/me/facts", {"category": "constraint", "key": "no", "value": value})
        run_jobs(early=True)
    assert (ada.model_calls.count(), ada.alerts.open().count()) == (2, 3)


def test_facts_are_extracted_within_an_allowance_and_the_rest_wait(frugal, ada):
    frugal.default, now = {"facts": []}, timezone.now()
    Api(member=ada)
    for number in range(17):
        mark_for_extraction(add_message(member=ada, role="user", text=f"No. {number}", sent_at=now))
    for hours, state in [(0, (2, 1, 1)), (2, (2, 1, 1)), (25, (3, 0, 0))]:
        with time_machine.travel(now + timedelta(hours=hours, minutes=1)):
            queue_extractions(timezone.now())
            run_jobs()
        rows = ada.model_calls, ada.messages.unread(), ada.alerts.open()
        assert tuple(each.count() for each in rows) == state
    assert ada.jobs.filter(kind="memory.extract_facts").count() == 2


def test_past_the_quota_a_stored_day_is_still_served(model, ada, settings):
    settings.HOLISTIC_MEMBER_CALLS_PER_DAY, model.default, own = 1, coach(), Api(member=ada)
    day = {"date": "2099-03-01"}
    plan = own.job(PLAN, day)["result"]
    assert own.job(PLAN, day)["result"] == plan
    assert own.post(PLAN, {**day, "days": 2}).status_code == 429
    assert own.post(f"/api/plans/{plan['analysis_id']}/regenerate").status_code == 429
    settings.HOLISTIC_MEMBER_CALLS_PER_DAY = None
    assert own.post(PLAN, {**day, "days": 2}).status_code == 202


def test_a_replan_that_the_companion_starts_is_counted(model, ada):
    model.default, own = coach(), Api(member=ada)
    own.job(PLAN, {"date": ada.local_date(timezone.now() + timedelta(1))})
    model.script(calls(Call("replan_rest_of_day", {"date": "tomorrow"})), respond("On it."))
    own.job(CHAT, {"message": "Plan tomorrow again"})
    assert [job.actor.has_quota for job in ada.jobs.filter(kind="routines.generate")] == [True] * 2


def test_usage_is_summed_by_member_and_purpose(api, ada, bob):
    def call(member, purpose, day, outcome="ok"):
        used = {"input_tokens": 10, "output_tokens": 3, "seconds": 1, "outcome": outcome}
        at = f"2026-01-{day}T23:30Z"
        ModelCall.objects.create(member=member, purpose=purpose, created_at=at, **used)

    def rows(client, query=""):
        page, found = {"next": f"/api/usage?limit=1&{query}"}, []
        while page["next"]:
            page = client.get(page["next"]).json()
            found += [tuple(row.values()) for row in page["results"]]
        return found

    call(ada, "chat", 10), call(ada, "chat", 11, "model_timeout"), call(ada, "routines.plan", 12)
    call(bob, "chat", 11), call(None, "chat", 11), call(ensure_practice_member(1), "chat", 11)
    adas = [("ada", "chat", 2, 1, 20, 6), ("ada", "routines.plan", 1, 0, 10, 3)]
    assert rows(api) == [(None, "chat", 2, 0, 20, 6), *adas, ("bob", "chat", 1, 0, 10, 3)]
    assert rows(Api(member=ada)) == adas
    assert rows(Api(member=ada), "user_id=bob") == []
    assert rows(api, "user_id=ada&start=2026-01-11&end=2026-01-11") == [
        ("ada", "chat", 1, 1, 10, 3)
    ]


def test_jobs_are_listed_for_their_member_who_cannot_stop_holistics_own(api, ada, bob):
    asked = [api.post(f"/api/user/{name}/routine/generate").json()["id"] for name in ("ada", "bob")]
    chore, own = enqueue(PINGS["chat"], Ping(), actor=SYSTEM, member=ada), Api(member=ada)
    assert own.post(f"/api/jobs/{chore.pk}/cancel").status_code == 403
    assert own.post(f"/api/jobs/{asked[0]}/cancel").status_code == 200

    def ids(client, query=""):
        return [job["id"] for job in client.get(f"/api/jobs?{query}").json()["results"]]

    assert ids(own) == [str(chore.pk), asked[0]]
    assert ids(api, "status=queued&kind=routines.generate") == ids(api, "user_id=bob") == asked[1:]
