import re
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from io import StringIO
from pathlib import Path

import pytest
import time_machine
from django.core.management import call_command
from django.db import connection, transaction
from django.utils import timezone

from holistic.accounts.members import member_transaction
from holistic.accounts.models import Member
from holistic.accounts.practice_members import ensure_practice_member
from holistic.alerts.models import Alert, Gravity, Kind
from holistic.alerts.raising import clear_alerts, raise_alert
from holistic.events.jobs import prune
from holistic.events.models import Event, Webhook
from holistic.events.numbering import number_events
from holistic.events.recording import record_event
from holistic.events.types import EventType
from holistic.jobs.models import Job
from holistic.jobs.recovery import MAX_ATTEMPTS, recover_expired
from holistic.privacy.erasure import erase_member
from routines.plans.plan_events import announce_due_tasks
from tests.support.api import Api
from tests.support.plans import DAY, generate, tasks_of

pytestmark = pytest.mark.usefixtures("no_embeddings")


def read(api, query=""):
    events, address = [], f"/api/events?{query}"
    while address:
        page = api.get(address).json()
        events, address = events + page["results"], page["next"]
    return events


def happen(member, **data):
    record_event("plan.updated", member=member, data=data)


@pytest.fixture
def plan(api, ada):
    return generate(api)


def test_a_plans_life_is_told_in_order_and_without_words(api, plan):
    task, pk = tasks_of(plan)[0]["id"], plan["analysis_id"]
    api.post(f"/api/plan-items/{task}/check-in", {"status": "completed", "notes": "Sore knee"})
    assert api.patch(f"/api/plan-items/{task}", {"minutes": -1}).status_code == 400
    api.delete(f"/api/plans/{pk}")
    job = Job.objects.earliest("created_at")
    about = {"plan_id": pk, "date": DAY}
    assert [(e["id"], e["type"], e["user_id"], e["data"]) for e in read(api, "limit=2")] == [
        (1, "plan.created", "ada", about | {"revision": 1}),
        (
            2,
            "job.finished",
            "ada",
            {"job_id": str(job.pk), "kind": job.kind, "status": "succeeded"},
        ),
        (3, "plan.updated", "ada", about | {"revision": 2}),
        (4, "task.checked_in", "ada", {"task_id": task, "plan_id": pk, "status": "completed"}),
        (5, "plan.deleted", "ada", about | {"revision": 2}),
    ]
    assert [each["id"] for each in read(api, "after=3")] == [4, 5]
    assert api.get("/api/events?after=x").status_code == 400


def test_a_cancelled_job_and_a_lost_one_each_finish_once(api, ada):
    first, second = (
        api.post("/api/user/ada/routine/generate", {"date": day}).json()["id"]
        for day in (DAY, "2099-01-13")
    )
    now = timezone.now()
    Job.objects.filter(pk=second).update(status="running", attempts=MAX_ATTEMPTS, lease_until=now)
    for _ in range(2):
        api.post(f"/api/jobs/{first}/cancel")
        recover_expired(now + timedelta(seconds=1))
    ends = [(each["data"]["job_id"], each["data"]["status"]) for each in read(api)]
    assert ends == [(first, "cancelled"), (second, "failed")]


def test_a_members_key_sees_neither_alerts_nor_other_members(api, ada, bob):
    for gravity in (Gravity.LOW, Gravity.LOW, Gravity.HIGH):
        raise_alert(member=ada, kind=Kind.CLASH, key="k", summary="A clash.", gravity=gravity)
    clear_alerts(Alert.objects.all())
    for member in (ada, bob, None, ensure_practice_member(1)):
        happen(member)
    assert [(each["type"], each["user_id"]) for each in read(api)] == [
        *[("alert.opened", "ada")] * 2,
        ("alert.resolved", "ada"),
        *[("plan.updated", name) for name in ("ada", "bob", None)],
    ]
    own = Api(member=ada)
    assert [each["id"] for each in read(own)] == [e["id"] for e in read(own, "user_id=me")] == [4]
    assert own.get("/api/events?user_id=bob").json().get("results", []) == []
    assert own.get("/api/webhooks").status_code == 403


def test_a_task_is_due_once_at_the_time_that_it_now_has(api, ada, plan):
    first, done, deleted, *_, paused = tasks = tasks_of(plan)
    begins = {each["id"]: datetime.fromisoformat(each["starts_at"]) for each in tasks}

    def due(task, minutes=0):
        at = begins[task["id"]] + timedelta(minutes=minutes)
        with time_machine.travel(at):
            announce_due_tasks(at)
        return Event.objects.filter(type="task.due", data__task_id=task["id"]).count()

    api.post(f"/api/plan-items/{done['id']}/check-in", {"status": "completed"})
    api.delete(f"/api/plan-items/{deleted['id']}")
    assert [due(first, -1), due(first), due(first, 1), due(done), due(deleted)] == [0, 1, 1, 0, 0]
    moved = api.patch(f"/api/plan-items/{first['id']}", {"start_time": deleted["start_time"]})
    assert moved.status_code == 200, moved.json()
    begins[first["id"]] = begins[deleted["id"]]
    assert [due(first, -1), due(first), due(first, 1)] == [1, 2, 2]
    Member.objects.update(is_active=False)
    assert due(paused) == 0
    Member.objects.update(is_active=True)
    assert [due(paused, 31), due(paused, 29)] == [0, 1]


def test_no_id_is_given_again_after_pruning_or_erasure(api, ada, bob, settings):
    happen(bob)
    Webhook.objects.create(url="https://app.example")
    happen(bob)
    happen(ada)
    number_events()
    erase_member(member=ada)
    prune(timezone.now() + timedelta(days=settings.HOLISTIC_KEEP_DAYS + 1))
    happen(bob)
    # The second is kept for its delivery.
    assert [each["id"] for each in read(api)] == [2, 4]


def test_a_cursor_is_refused_only_if_events_after_it_were_pruned(api, ada, settings):
    for _ in range(3):
        happen(ada)
    number_events()
    old = timezone.now() - timedelta(days=settings.HOLISTIC_KEEP_DAYS + 1)
    Event.objects.filter(number__lt=3).update(created_at=old)
    prune(timezone.now())
    refused = api.get("/api/events?after=1")
    assert (refused.status_code, refused.json()["code"]) == (410, "cursor_expired")
    for query in ("after=2", "after=0", "after="):
        assert [each["id"] for each in read(api, query)] == [3]


def test_ids_keep_rising_after_each_restore_of_one_backup(api, ada):
    seen = 0
    for days in range(2):
        with transaction.atomic(), time_machine.travel(timezone.now() + timedelta(days)):
            call_command("skip_event_ids", stdout=StringIO())
            happen(ada)
            (event,) = read(api, f"after={seen}")
            seen = event["id"]
            transaction.set_rollback(True)


@pytest.mark.parametrize("is_alone", [True, False])
def test_deleting_a_plan_in_admin_is_an_event(api, plan, admin_client, is_alone):
    pk, chosen = plan["analysis_id"], {"action": "delete_selected"}
    address = f"/admin/routines/plan/{pk}/delete/" if is_alone else "/admin/routines/plan/"
    admin_client.post(address, chosen | {"_selected_action": pk, "post": "yes"})
    assert [each["data"]["plan_id"] for each in read(api, "type=plan.deleted")] == [pk]
    assert api.get(f"/api/plans/{pk}").status_code == 404


def test_a_cursor_misses_no_event_that_commits_late(transactional_db, api, ada, bob):
    if connection.vendor != "postgresql":
        pytest.skip("SQLite has one writer at a time.")
    written, may_commit = threading.Event(), threading.Event()

    def slowly(work):
        with transaction.atomic():
            work()
            written.set()
            assert may_commit.wait(20)
        connection.close()

    def change():
        with member_transaction(ada):
            happen(ada)

    with ThreadPoolExecutor() as threads:
        slow = threads.submit(slowly, change)
        written.wait(20)
        happen(bob)
        (seen,) = read(api)
        may_commit.set()
        slow.result()
        assert [each["user_id"] for each in read(api, f"after={seen['id']}")] == ["ada"]

        # Nor does reading wait for an erasure.
        happen(ada)
        happen(bob)
        written.clear()
        may_commit.clear()
        slow = threads.submit(slowly, lambda: erase_member(member=ada))
        written.wait(20)
        assert [each["user_id"] for each in read(api, "after=2")] == ["bob"]
        may_commit.set()
        slow.result()


def test_the_manual_describes_every_type():
    page = (Path(__file__).parents[3] / "docs" / "events.md").read_text()
    types = " ".join(re.findall(r"^\|(.*?)\|", page, re.MULTILINE))
    assert set(re.findall(r"`(\w+\.\w+)`", types)) == set(EventType)
