import threading
from datetime import timedelta
from uuid import uuid4

import pytest
import time_machine
from django.core.files.base import ContentFile
from django.db import connection
from django.utils import timezone
from django_q.models import OrmQ, Schedule
from pydantic import BaseModel

from holistic.accounts.actors import SYSTEM
from holistic.accounts.models import Member
from holistic.errors import Conflict, Problem
from holistic.jobs import heartbeat, runner, uploads
from holistic.jobs.context import JobContext, JobLost
from holistic.jobs.models import Job, UploadChunk
from holistic.jobs.periodic import run_chore, sync_schedules
from holistic.jobs.queue import cancel, enqueue, retry
from holistic.jobs.recovery import sweep
from holistic.jobs.registry import job
from holistic.jobs.runner import Interrupted, claim_next, run_here, run_next
from tests.support.api import run_jobs

pytestmark = pytest.mark.django_db


class Welcome(BaseModel):
    user_id: str
    then: str = ""


@job("tests.welcome")
def welcome(job_context: JobContext, request: Welcome):
    if request.then == "cancel":
        cancel(Job.objects.get(pk=job_context.job.pk))
    if request.then == "erase":
        Job.objects.all().delete()
        job_context.job.refresh_from_db()
    if request.then == "stall":
        job_context.lost.wait(10)
    with job_context.writing():
        Member.objects.create(user_id=request.user_id)
        if failure := {
            "refuse": Conflict("Not today."),
            "crash": KeyError("private words"),
            "stop": Interrupted(),
        }.get(request.then):
            raise failure
        with job_context.upload() as file:
            return job_context.finish({"file": file.read().decode()})


def queue(user_id="ada", then="", **options):
    return enqueue(welcome, Welcome(user_id=user_id, then=then), actor=SYSTEM, **options)


def state(job):
    job.refresh_from_db()
    return job.status, job.attempts, job.error and job.error["code"]


def later(**offset):
    return timezone.now() + timedelta(**offset)


def members():
    return list(Member.objects.order_by("pk").values_list("user_id", flat=True))


def test_a_job_runs_once_however_many_messages_come():
    job = queue()
    assert [run_next(Job.objects.all()) for _ in range(3)] == [job, None, None]
    assert (state(job), job.done, members()) == (("succeeded", 1, None), 1, ["ada"])


@pytest.mark.parametrize(
    ("then", "ending"),
    [
        ("refuse", ("failed", 1, "conflict")),
        ("crash", ("failed", 1, "internal_error")),
        ("cancel", ("cancelled", 1, "cancelled")),
    ],
)
def test_a_job_that_does_not_succeed_writes_nothing(then, ending):
    job = queue(then=then)
    run_jobs()
    assert (state(job), members()) == (ending, [])
    assert "private words" not in str(job.error)


@pytest.mark.parametrize(("then", "logged"), [("crash", 1), ("erase", 0)])
def test_a_crash_is_logged_unless_the_job_was_erased(monkeypatch, then, logged):
    errors = []
    monkeypatch.setattr(runner.logger, "exception", lambda *message: errors.append(message))
    queue(then=then)
    run_next(Job.objects.all())
    assert len(errors) == logged


def test_an_interrupted_job_keeps_its_attempts():
    job = queue(then="stop")
    with pytest.raises(Interrupted):
        run_jobs()
    assert (state(job), members()) == (("queued", 0, None), [])


def test_a_dead_workers_job_is_retried_and_then_fails():
    job = queue()
    seen = []
    for _ in range(3):
        claim_next(Job.objects.all())
        sweep(later(seconds=5))
        assert state(job)[0] == "running"
        sweep(later(seconds=31))
        seen.append(state(job))
    assert seen == [("queued", 1, None), ("queued", 2, None), ("failed", 3, "worker_lost")]
    retry(job)
    run_jobs()
    assert state(job) == ("succeeded", 1, None)


def test_a_worker_that_lost_its_lease_cannot_write():
    queue()
    stale = JobContext(claim_next(Job.objects.all()))
    sweep(later(seconds=31))
    claim_next(Job.objects.all())
    with pytest.raises(JobLost):
        welcome.handler(stale, Welcome(user_id="ada"))
    assert members() == []


def test_a_lane_runs_in_order_and_holds_up_no_other():
    first, _, other = queue("a", lane="x"), queue("b", lane="x"), queue("c", lane="y")
    assert [claim_next(Job.objects.all()) for _ in range(3)] == [first, other, None]


def test_a_delayed_job_waits_until_it_is_due():
    job = queue(delay=timedelta(minutes=5))
    run_jobs()
    assert (state(job)[0], OrmQ.objects.count()) == ("queued", 0)
    with time_machine.travel(later(minutes=6)):
        run_jobs()
    assert state(job)[0] == "succeeded"


def test_the_sweep_replaces_a_lost_message_once():
    queue()
    OrmQ.objects.update(lock=later(days=2))
    for _ in range(2):
        sweep(later(seconds=5))
    assert OrmQ.objects.filter(lock__lte=timezone.now()).count() == 1


def test_an_upload_arrives_whole_and_is_dropped_on_success(monkeypatch):
    monkeypatch.setattr(uploads, "CHUNK_BYTES", 4)
    job = run_here(queue(upload=ContentFile(b"one two three", name="notes.txt")))
    assert (job.result, job.upload_name) == ({"file": "one two three"}, "notes.txt")
    assert not UploadChunk.objects.exists()


def test_a_file_is_stored_a_chunk_a_transaction_and_goes_if_no_job_takes_it(monkeypatch):
    monkeypatch.setattr(uploads, "CHUNK_BYTES", 4)
    with pytest.raises(Conflict), uploads.stored(ContentFile(b"one two three")):  # noqa: PT012
        assert (UploadChunk.objects.count(), Job.objects.count()) == (4, 0)
        raise Conflict("Not today.")
    assert not UploadChunk.objects.exists()


def test_only_files_that_a_crash_left_behind_are_swept_up():
    waiting, done = (queue(upload=ContentFile(b"a", name="a.txt")) for _ in range(2))
    Job.objects.filter(pk=done.pk).update(status="succeeded")
    unclaimed = UploadChunk.objects.create(job_id=uuid4(), position=0, data=b"")
    kept = UploadChunk.objects.values_list("job", flat=True)
    uploads.drop_leftover_uploads(later(minutes=5))
    assert set(kept.all()) == {waiting.pk, unclaimed.job_id}
    uploads.drop_leftover_uploads(later(hours=2))
    assert set(kept.all()) == {waiting.pk}


@pytest.mark.parametrize("has_lanes", [True, False])
def test_members_take_turns_on_one_worker(ada, bob, has_lanes):
    def ask(member, name):
        queue(name, member=member, lane=member.user_id if has_lanes else "")

    for number in range(4):
        ask(ada, f"a{number}")
    ask(bob, "b0")
    ask(bob, "b1")
    run_jobs()
    assert members()[2:] == ["a0", "b0", "a1", "b1", "a2", "a3"]


def test_run_here_raises_the_jobs_problem():
    with pytest.raises(Problem, match="Not today") as problem:
        run_here(queue(then="refuse"))
    assert (problem.value.status, problem.value.code) == (409, "conflict")


def test_old_jobs_are_pruned_on_a_schedule():
    sync_schedules()
    sync_schedules()
    assert Schedule.objects.filter(name="jobs.prune").count() == 1
    run_here(queue("a"))
    waiting = queue("b")
    run_chore("jobs.prune")
    assert Job.objects.count() == 2
    with time_machine.travel(later(days=31)):
        run_chore("jobs.prune")
    assert list(Job.objects.all()) == [waiting]


@pytest.mark.django_db(transaction=True)
def test_a_stalled_job_fails_and_its_worker_is_told(monkeypatch):
    monkeypatch.setattr(heartbeat, "BEAT_SECONDS", 0.01)
    monkeypatch.setattr(heartbeat, "stall_limit", lambda: 0.05)
    job, told = queue(then="stall"), threading.Event()
    run_next(Job.objects.all(), on_stall=told.set)
    assert (state(job), told.is_set(), members()) == (("failed", 1, "job_stalled"), True, [])


@pytest.mark.django_db(transaction=True)
def test_racing_workers_run_each_job_once():
    names = [f"m{number:02}" for number in range(20)]
    for name in names:
        queue(name, lane="shared" if name < "m10" else "")

    def work():
        run_jobs()
        connection.close()

    workers = [threading.Thread(target=work) for _ in range(4)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
    assert set(Job.objects.values_list("status", "attempts")) == {("succeeded", 1)}
    assert [name for name in members() if name < "m10"] == names[:10]
