import sqlite3
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from uuid import uuid4

import pytest
import time_machine
from django.db import connection, connections
from django.test import RequestFactory
from django.utils import timezone

from holistic.accounts.models import ApiKey
from holistic.api import request_counts
from holistic.api.rate_limit import KeyThrottle
from tests.support.api import Api

pytestmark = pytest.mark.django_db


def new_caller():
    request = RequestFactory().get("/api/plans")
    request.auth = ApiKey(digest=uuid4().hex)
    return request


def is_allowed(request):
    return KeyThrottle().allow_request(request, None)


def test_thousands_of_keys_each_keep_their_count(settings):
    settings.HOLISTIC_RATE_LIMIT = "1/hour"
    callers = [new_caller() for _ in range(3_000)]
    assert all(map(is_allowed, callers))
    assert not any(map(is_allowed, callers))


def test_requests_on_several_threads_are_all_counted(settings):
    settings.HOLISTIC_RATE_LIMIT = "500/hour"
    caller = new_caller()

    def count(requests):
        try:
            return sum(is_allowed(caller) for _ in range(requests))
        finally:
            connections.close_all()

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(8) as threads:
            assert sum(threads.map(count, [125] * 8)) == 500
    finally:
        sys.setswitchinterval(interval)


def test_a_key_is_served_again_after_retry_after(api, ada, settings):
    settings.HOLISTIC_RATE_LIMIT = "2/min"
    with time_machine.travel(timezone.now().replace(microsecond=0), tick=False) as clock:
        for _ in range(3):
            answer = api.get("/api/user/ada")
            clock.shift(timedelta(seconds=10))
        assert (answer.status_code, answer["Retry-After"]) == (429, "40")
        assert api.get("/api/user/ada").status_code == 429
        clock.shift(timedelta(seconds=30))
        assert api.get("/api/user/ada").status_code == 200


def test_off_is_no_limit(settings):
    caller = new_caller()
    settings.HOLISTIC_RATE_LIMIT = "1/hour"
    assert [is_allowed(caller), is_allowed(caller)] == [True, False]
    settings.HOLISTIC_RATE_LIMIT = "off"
    assert is_allowed(caller)


def test_a_members_keys_share_one_count(ada, bob, settings):
    settings.HOLISTIC_RATE_LIMIT = "2/hour"
    answers = [Api(member=member).get("/api/user/me") for member in (ada, ada, ada, bob)]
    assert [answer.status_code for answer in answers] == [200, 200, 429, 200]


def test_a_new_process_takes_up_the_count(settings):
    settings.HOLISTIC_RATE_LIMIT, caller = "1/hour", new_caller()
    assert is_allowed(caller)
    request_counts._opened.cache_clear()
    assert not is_allowed(caller)


def test_a_request_that_another_process_counts_meanwhile_is_not_lost():
    with_us = request_counts._opened(":memory:")

    def execute(sql, values):
        if sql.startswith("INSERT"):
            with_us.execute(sql, values)
        return with_us.execute(sql, values)

    assert request_counts._count(execute, uuid4().hex, 1, 60) > 0


@pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL has no one write lock")
@pytest.mark.django_db(transaction=True)
def test_a_read_is_counted_while_another_holds_the_write_lock(api, settings):
    settings.HOLISTIC_RATE_LIMIT = "1/hour"
    writer = sqlite3.connect(connection.settings_dict["NAME"], isolation_level=None)
    writer.execute("BEGIN IMMEDIATE")
    try:
        assert [api.get("/api/plans").status_code for _ in range(2)] == [200, 429]
    finally:
        writer.close()


def test_the_limit_holds_in_one_process_while_the_counts_cannot_be_written(settings, monkeypatch):
    settings.HOLISTIC_RATE_LIMIT, caller = "1/hour", new_caller()
    monkeypatch.setattr(request_counts, "FILE", "no-such-folder/counts")
    if connection.vendor == "postgresql":
        connection.cursor().execute("SET LOCAL transaction_read_only = on")
    assert [is_allowed(caller), is_allowed(caller)] == [True, False]
