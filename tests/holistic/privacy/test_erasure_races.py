"""Erasing a member while their requests are in flight. The races are PostgreSQL's."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection, transaction
from rest_framework.test import APIClient

from benchmarks.harness.workload import any_reply
from holistic.accounts.models import Member
from holistic.jobs.models import Job
from holistic.privacy.erasure import erase_member
from tests.support.api import Api, run_jobs

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.usefixtures("no_embeddings")]

ADA = "/api/user/ada"
FACT = {"category": "context", "key": "goal", "value": "swim"}


def writes(api):
    """One of each kind, for a member who has a plan and a fact."""
    plan = api.job(f"{ADA}/routine/generate")["result"]
    task = plan["time_blocks"][0]["tasks"][0]["id"]
    fact = api.post(f"{ADA}/tools/store_user_info", FACT).json()["data"]["id"]
    return [
        ("post", f"{ADA}/chat", {"message": "Put tea on my checklist."}),
        ("post", f"{ADA}/routine/generate", {"force_new": True}),
        ("patch", ADA, {"name": "Ada"}),
        ("patch", f"{ADA}/routine/profile", {"wake_time": "06:30"}),
        ("post", f"{ADA}/tools/store_user_info", FACT | {"value": "run"}),
        ("patch", f"/api/facts/{fact}", {"value": "row"}),
        ("post", f"/api/plan-items/{task}/check-in", {"status": "completed"}),
        ("get", f"/api/plans/{plan['analysis_id']}", None),
    ]


def closing(work, *arguments):
    try:
        return work(*arguments)
    finally:
        connection.close()


def send(secret, method, path, body):
    headers = {"X-API-Key": secret, "Idempotency-Key": f"{path} {time.monotonic()}"}
    return getattr(APIClient(), method)(path, body, headers=headers).status_code


@pytest.mark.parametrize("is_own_key", [False, True])
def test_requests_that_arrive_during_an_erasure_come_after_it(api, model, caplog, is_own_key):
    model.default = any_reply
    requests = writes(api)
    ada = Member.objects.get()
    secret = Api(member=ada).secret if is_own_key else api.secret
    with ThreadPoolExecutor(len(requests)) as callers, transaction.atomic():
        erase_member(member=ada)
        sent = [callers.submit(closing, send, secret, *each) for each in requests[:-1]]
        time.sleep(0.5)
    statuses = [each.result() for each in sent]
    assert statuses == ([404] * 7 if is_own_key else [202, 202, 200, 200, 200, 404, 404])
    assert not Member.objects.filter(pk=ada.pk).exists()
    assert caplog.text == ""


def test_no_request_or_job_crashes_whenever_the_erasure_comes(api, model, caplog):
    model.default = any_reply
    for delay in (0, 0.02, 0.06, 0.15):
        requests = writes(api)
        ada, over = Member.objects.get(), threading.Event()

        def work(over=over):
            while not over.wait(0.005):
                run_jobs()

        with ThreadPoolExecutor(12) as threads:
            workers = [threads.submit(closing, work) for _ in range(2)]
            sent = [threads.submit(closing, send, api.secret, *each) for each in requests * 2]
            time.sleep(delay)
            erased = api.delete(ADA).status_code
            statuses = {each.exception() or each.result() for each in sent}
            over.set()
        assert [each.result() for each in workers] == [None, None]
        assert (erased, statuses <= {200, 202, 404, 409}) == (204, True), statuses
        assert not Member.objects.filter(pk=ada.pk).exists()
        run_jobs()
        assert not Job.objects.filter(error__code="internal_error").exists()
        api.delete(ADA)
    assert [each.message for each in caplog.records if each.levelname == "ERROR"] == []
    assert "deadlock" not in caplog.text
