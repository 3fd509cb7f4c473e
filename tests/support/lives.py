"""A member who has used every feature, with a marker in everything that they wrote."""

import json
from datetime import date, timedelta
from pathlib import Path

from django.contrib.admin.models import CHANGE, LogEntry
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

import formulas
from benchmarks.harness.replies import Call
from formulas.models import Comparison, Document, Label, Run, Seed
from formulas.seeds.versions import create_seed
from holistic.accounts.actors import SYSTEM
from holistic.accounts.models import Member, User
from holistic.alerts.models import Gravity, Kind
from holistic.alerts.raising import raise_alert
from holistic.events.models import Webhook
from holistic.events.numbering import number_events
from memory.models import AlmostMomentUse
from routines.models import PlanItem, Programme, ReadinessRule
from routines.readiness.jobs import queue_assessments
from tests.routines.calendars.samples import calendar, event
from tests.support.api import Api, run_jobs
from tests.support.chat import calls, respond
from tests.support.plans import coach, generate, task, tasks_of

PNG = b"\x89PNG\r\n\x1a\n" + bytes(16)
BURNOUT = Path(formulas.__file__).parent / "examples" / "burnout.json"


def live_fully(model, marker):
    user = f"id-{marker}"
    member = Member.objects.create(user_id=user, name=f"Name {marker}")
    member.coaches.add(User.objects.get_or_create(username="staff")[0])
    member.tags.create(name=f"tag {marker}")
    member.staff_views.create(staff="staff", page="Members", address="/admin/")
    api = Api(member=member, name=f"Phone of {marker}")
    Webhook.objects.get_or_create(url="https://app.example/hook", events=["alert.opened"])
    _use_tools(api, user, marker)
    _plan(api, model, user, marker)
    _talk(api, model, member, marker)
    _be_assessed(model, member, marker)
    raise_alert(member=member, kind=Kind.CLASH, key="day", summary="A clash.", gravity=Gravity.LOW)
    while number_events():
        pass
    log_in_admin(
        member,
        PlanItem.objects.filter(plan__member=member).earliest("starts_at"),
        member.plans.get(),
    )
    return member


def log_in_admin(*rows):
    staff = User.objects.get_or_create(username="staff")[0]
    for row in rows:
        message = [{"changed": {"name": "part", "object": str(row), "fields": ["Title"]}}]
        LogEntry.objects.log_actions(staff.pk, [row], CHANGE, message)


def _post(api, path, body=None):
    response = api.post(path, body, headers={"Idempotency-Key": f"{path} {json.dumps(body)}"})
    assert response.status_code < 300, response.content
    assert response.json().get("ok", True), response.content
    return response.json()


def _use_tools(api, user, marker):
    fact = {"category": "preference", "key": "tea"}
    for name, arguments in [
        ("store_user_info", {**fact, "value": f"old tea {marker}"}),
        ("store_user_info", {**fact, "value": f"new tea {marker}"}),
        ("store_user_info", {"category": "constraint", "key": "allergy", "value": marker + "s"}),
        ("store_user_info", {"category": "context", "key": "job", "value": "baker"}),
        ("forget_user_info", {"category": "context", "key": "job"}),
        ("store_character_info", {"category": "quirk", "key": "hum", "value": f"hum {marker}"}),
        ("manage_narrative_arc", {"action": "create", "arc_key": "a", "event": f"arc {marker}"}),
        ("manage_story_retelling", {"action": "create_story", "story_key": "s", "summary": marker}),
        ("manage_story_retelling", {"action": "mark_told", "story_key": "s"}),
        (
            "manage_dynamic_relationship",
            {"action": "log_event", "person_key": "Lena", "event": f"met {marker}"},
        ),
        ("task_action", {"action": "create", "task_text": f"to-do {marker}"}),
        ("calendar_action", {"action": "create", "summary": marker, "start": "2099-02-01T09:00"}),
    ]:
        _post(api, f"/api/user/{user}/tools/{name}", arguments)


def _plan(api, model, user, marker):
    model.script(coach(wake=task(f"Wake for {marker}x")))
    plan = generate(api, user, preferences={"note": f"wish {marker}"})
    api.patch(f"/api/plan-items/{tasks_of(plan)[0]['id']}", {"title": f"A for {marker}x"})
    report = {"status": "completed", "notes": f"check-in {marker}"}
    _post(api, f"/api/plan-items/{tasks_of(plan)[0]['id']}/check-in", report)
    layout = [{"name": f"{n} {marker}", "zone": "maintenance"} for n in "ABC"]
    assert api.patch(f"/api/user/{user}/routine/profile", {"layout": layout}).status_code == 200
    routine = {"title": f"habit {marker}", "at": "07:00", "start": date(2099, 1, 1)}
    Member.objects.get(user_id=user).commitments.create(minutes=10, **routine)
    away = {"start": "2020-03-01T10:00:00Z", "end": "2020-03-08T10:00:00Z"}
    Member.objects.get(user_id=user).trips.create(timezone="Asia/Tokyo", **away)
    night = {"start": "2020-01-01T23:00:00Z", "end": "2020-01-02T07:00:00Z"}
    _post(api, f"/api/user/{user}/sleep", night)
    Member.objects.get(user_id=user).sleep_imports.create(state="abandoned")
    _post(api, f"/api/user/{user}/calendar/feed")
    _post(api, f"/api/user/{user}/measurements", {"kind": f"mood {marker}", "value": 3})
    programme = Programme.objects.get_or_create(name="Walking", weeks=1)[0]
    past = {"start": date(2020, 1, 1), "end": date(2020, 1, 7)}
    Member.objects.get(user_id=user).enrolments.create(programme=programme, **past)
    _post(api, f"/api/user/{user}/inbox", {"text": f"hello coach {marker}"})
    series = event(f"SUMMARY:series {marker}", "DTSTART:20200101T030000Z", "RRULE:FREQ=MONTHLY")
    file = SimpleUploadedFile("calendar.ics", calendar(series))
    api.job(f"/api/user/{user}/calendar/import", {"file": file}, format="multipart")
    # Stored directly, so that nothing is fetched.
    Member.objects.get(user_id=user).subscriptions.create(
        name=f"calendar {marker}", due_at="2999-01-01T00:00Z"
    )
    # A failed job keeps its file, so that it can be retried.
    file = SimpleUploadedFile(f"{marker}.csv", f"upload,{marker}\n1,2\n".encode())
    job = api.job(f"/api/user/{user}/sleep/import", {"file": file}, format="multipart")
    assert job["status"] == "failed"


def _talk(api, model, member, marker):
    path, now = f"/api/user/{member.user_id}", timezone.now()
    said = {"role": "user", "text": f"So tired {marker}", "sent_at": now - timedelta(hours=1)}
    job = api.job(f"{path}/messages", {"messages": [{"external_id": marker, **said}]})
    assert job["status"] == "succeeded", job["error"]
    model.script(
        calls(Call("recall_user_info", {"category": "all"})),
        respond(f"reply {marker}", game_move=4),
    )
    body = {"message": f"chat {marker}", "file": SimpleUploadedFile("a.png", PNG + marker.encode())}
    job = api.job(f"{path}/chat", body, format="multipart")
    assert job["status"] == "succeeded", job["error"]
    api.post(f"{path}/chat", {"message": f"I want to die {marker}"})
    AlmostMomentUse.objects.create(member=member, expression=marker, reported=True, used_at=now)


def _be_assessed(model, member, marker):
    if not Seed.objects.exists():
        version = create_seed(actor=SYSTEM, definition=json.loads(BURNOUT.read_bytes()))
        ReadinessRule.objects.create(seed=version.seed, verdict=version.formula.verdicts[0])
    fields = {"STRAIN": "Tired", "ABOUT": "Self", "LOST_SLEEP": False, "TOOK_REST": False}
    usual, model.default = model.default, {"relevant": True, "evidence": [1], **fields}
    queue_assessments(timezone.now())
    run_jobs()
    model.default = usual
    run = Run.objects.get(dataset__member=member)
    other = Run.objects.create(version=run.version, dataset=run.dataset, as_of=run.as_of)
    Comparison.objects.create(before=run, after=other)
    document = Document.objects.filter(dataset=run.dataset).first()
    Label.objects.create(document=document, seed=run.version.seed, author="staff")
