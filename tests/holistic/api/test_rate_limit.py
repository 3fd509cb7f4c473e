import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from uuid import uuid4

import time_machine
from django.test import RequestFactory
from django.utils import timezone

from holistic.accounts.models import ApiKey
from holistic.api.rate_limit import KeyThrottle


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
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(8) as threads:
            assert sum(threads.map(is_allowed, [new_caller()] * 1_000)) == 500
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
