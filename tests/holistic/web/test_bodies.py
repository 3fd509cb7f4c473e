"""A body is read only for a caller who may send it, and only up to its route's limit."""

import json

import pytest
from django.test import Client

from holistic.accounts.models import Member
from holistic.web import client
from tests.support.api import Api

MB = 1024**2
FORM = {"Content-Type": "multipart/form-data; boundary=x"}


def announce(link, method, path, size, headers):
    """Sends the headers alone, so any answer was given without the body."""
    link.request(method, path, headers={**headers, "Content-Length": str(size)})
    return link.getresponse()


def problem(answer):
    assert answer.headers["Content-Type"] == "application/problem+json"
    body = json.load(answer)
    return answer.status, body["detail"]


@pytest.mark.parametrize("size", [20, 1_000 * MB])
def test_the_key_is_checked_first(connect, ada, bob, size):
    def status(path, **headers):
        return announce(connect(), "POST", path, size, FORM | headers).status

    sleep = "/api/user/ada/sleep/import"
    assert status(sleep) == status(sleep, Authorization="Bearer wrong") == 401
    assert status(sleep, Authorization=f"Bearer {Api(read_only=True).secret}") == 403
    assert status(sleep, Authorization=f"Bearer {Api(member=bob).secret}") == 404
    assert status("/api/nothing") == 404


@pytest.mark.parametrize(
    ("method", "path", "headers", "megabytes", "limit"),
    [
        ("PATCH", "/api/user/ada", {}, 30, "2 MB"),
        ("PATCH", "/api/user/ada", FORM, 30, "2 MB"),
        ("POST", "/api/user/ada/messages", {}, 33, "32 MB"),
        ("POST", "/api/user/ada/chat", {}, 3, "2 MB"),
        ("POST", "/api/user/ada/chat", FORM, 30, "25 MB"),
        ("POST", "/api/user/ada/sleep/import", FORM, 20_000, "2,048 MB"),
    ],
)
def test_each_route_has_its_own_limit(connect, key, method, path, headers, megabytes, limit):
    status, detail = problem(announce(connect(), method, path, megabytes * MB, key | headers))
    assert (status, limit in detail) == (413, True)


def test_a_client_that_sends_all_before_it_reads_still_gets_the_refusal(connect, key):
    link = connect()
    link.request("PATCH", "/api/user/ada", b" " * 30 * MB, key)
    assert problem(link.getresponse())[0] == 413


@pytest.mark.parametrize(("padding", "status"), [(1, 200), (3, 413)])
def test_a_chunked_body_is_counted_as_it_comes(connect, key, padding, status):
    link = connect()
    link.request("PATCH", "/api/user/ada", iter([b'{"name": "Ada"}', *[b" " * MB] * padding]), key)
    assert link.getresponse().status == status
    assert Member.objects.filter(name="Ada").exists() == (status == 200)


def test_a_write_counts_once_against_the_rate_limit(connect, key, settings):
    settings.HOLISTIC_RATE_LIMIT = "2/hour"

    def status():
        link = connect()
        link.request("PATCH", "/api/user/ada", "{}", key)
        return link.getresponse().status

    assert [status() for _ in range(3)] == [200, 200, 429]


def test_admin_reads_a_large_body_only_from_staff(connect, admin_user):
    browser = Client()
    browser.force_login(admin_user)
    staff = {"Cookie": f"sessionid={browser.cookies['sessionid'].value}"}
    for path in ("/admin/login/", "/admin/accounts/member/add/"):
        assert announce(connect(), "POST", path, MB, FORM).status == 302
    status, detail = problem(announce(connect(), "POST", path, 9 * MB, FORM | staff))
    assert (status, "8 MB" in detail) == (413, True)


def test_slow_senders_hold_no_thread_and_are_dropped_in_the_end(connect, key, monkeypatch):
    slow = [connect() for _ in range(30)]
    for link in slow:
        link.request("PATCH", "/api/user/ada", headers=key | {"Content-Length": "2"})
        link.send(b"{")
    other = connect()
    other.request("PATCH", "/api/user/bob", "{}", key)
    assert other.getresponse().status == 200
    slow[0].send(b"}")
    assert slow[0].getresponse().status == 200

    monkeypatch.setattr(client, "SILENCE_SECONDS", 0.01)
    assert problem(announce(connect(), "PATCH", "/api/user/ada", 2, key))[0] == 408


def test_long_headers_are_refused_by_size(connect):
    link = connect()
    link.request("GET", "/healthz", headers={"X-Padding": "x" * 256 * 1024})
    status, detail = problem(link.getresponse())
    assert (status, "256 KB" in detail) == (431, True)


def test_json_is_limited_by_its_values_and_not_by_the_commas_in_its_text(api):
    def post(messages):
        body = f'{{"messages": [{messages}]}}'
        return api.post("/api/user/ada/messages", body, content_type="application/json")

    refused = post(",".join(["{}"] * 200_000))
    assert (refused.status_code, "200,000 values" in refused.json()["detail"]) == (413, True)
    wordy = json.dumps({"text": '\\",[{' * 3_000, "sent_at": "2026-01-10T08:00:00Z"})
    assert post(",".join([wordy] * 30)).status_code == 202
