"""Clients that wait or read slowly, and the proxy in front."""

import json
import threading
import time

import pytest
from django.utils import timezone

from holistic.accounts.keys import revoke_key
from holistic.api.members import MemberView
from holistic.jobs.models import Job
from holistic.web import idle_connections, server
from memory.models import Message
from tests.support.api import run_jobs

GENERATE = "/api/user/ada/routine/generate"


def ask(link, method, path, headers=None, body=None):
    link.request(method, path, body, headers or {})
    return link.getresponse()


def until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_waiting_gives_200_once_the_job_ends_and_202_before(connect, key):
    early = ask(connect(), "POST", GENERATE, key | {"Prefer": "wait=1"}, "{}")
    assert (early.status, json.load(early)["status"]) == (202, "queued")
    link = connect()
    link.request("POST", GENERATE, "{}", key | {"Prefer": "respond-async, wait=600"})
    until(lambda: Job.objects.count() == 2)
    run_jobs()
    late = link.getresponse()
    assert (late.status, late.headers["Preference-Applied"]) == (200, "wait=60")
    assert json.load(late)["result"]["user_id"] == "ada"


def test_waiting_callers_hold_no_thread(connect, api, key):
    location = api.post(GENERATE)["Location"]
    threads, waiting = threading.active_count(), [connect() for _ in range(100)]
    for link in waiting:
        link.request("GET", location, headers=key | {"Prefer": "wait=60"})
    assert ask(connect(), "GET", "/api/user/ada", key).status == 200
    assert threading.active_count() <= threads + 10
    api.post(f"{location}/cancel")
    assert {json.load(link.getresponse())["status"] for link in waiting} == {"cancelled"}


def test_a_key_revoked_during_its_wait_sees_no_result(connect, api, key):
    link = connect()
    link.request("POST", GENERATE, "{}", key | {"Prefer": "wait=60"})
    until(Job.objects.exists)
    revoke_key(key=api.key, now=timezone.now())
    run_jobs()
    assert link.getresponse().status == 401


def test_unread_downloads_stall_nobody_and_arrive_whole(connect, key, ada):
    Message.objects.bulk_create(
        Message(member=ada, role="user", text="z" * 10_000, sent_at=timezone.now())
        for _ in range(1_200)
    )
    downloads = [ask(connect(), "GET", "/api/user/ada/export", key) for _ in range(12)]
    assert ask(connect(), "GET", "/healthz").status == 200
    assert ask(connect(), "PATCH", "/api/user/bob", key, "{}").status == 200
    assert len(json.load(downloads[0])["messages"]) == 1_200
    for download in downloads:
        download.close()


def test_head_has_the_length_of_get_and_no_body(connect, key, ada):
    link = connect()
    head = ask(link, "HEAD", "/api/user/ada", key)
    assert head.read() == b""
    assert len(ask(link, "GET", "/api/user/ada", key).read()) == int(head.headers["Content-Length"])


def test_an_id_keeps_its_accents_and_percent_signs(connect, key):
    answer = ask(connect(), "PATCH", "/api/user/zo%C3%AB%2541", key, "{}")
    assert json.load(answer)["user_id"] == "zoë%41"


@pytest.mark.parametrize("sent", [b"", b"GET /healthz HTTP/1.1\r\nHo"])
def test_a_connection_with_no_request_is_closed_and_a_waiting_one_is_not(
    connect, api, key, monkeypatch, sent
):
    location, waiting, silent = api.post(GENERATE)["Location"], connect(), connect()
    ask(waiting, "GET", location, key).read()
    waiting.request("GET", location, headers=key | {"Prefer": "wait=60"})
    silent.send(sent)
    ask(connect(), "GET", location, key).read()
    monkeypatch.setattr(idle_connections, "IDLE_SECONDS", 0)
    assert silent.sock.recv(1) == b""
    api.post(f"{location}/cancel")
    assert waiting.getresponse().status == 200


def test_one_members_slow_requests_leave_threads_for_another(connect, key, ada, bob, monkeypatch):
    release, get = threading.Event(), MemberView.get

    def slow_for_ada(view, request, user_id):
        assert user_id != "ada" or release.wait(30)
        return get(view, request, user_id)

    monkeypatch.setattr(MemberView, "get", slow_for_ada)
    key |= {"Prefer": "wait=60"}
    slow = [connect() for _ in range(12)]
    for link in slow:
        link.request("GET", "/api/user/ada", headers=key)
    assert ask(connect(), "GET", "/api/user/bob", key).status == 200
    release.set()
    assert {link.getresponse().status for link in slow} == {200}


def test_connections_past_the_limit_are_refused(start_server, monkeypatch):
    monkeypatch.setattr(server, "_most_connections", lambda: 4)
    connect = start_server()
    assert [ask(connect(), "GET", "/api/nothing").status for _ in range(4)] == [404] * 3 + [503]


@pytest.mark.parametrize(
    ("proxies", "status"),
    [(["127.0.0.0/8"], 200), (["10.0.0.1/32", "127.0.0.1/32"], 200), (["10.0.0.0/8"], 301)],
)
def test_only_a_trusted_proxy_is_believed(start_server, settings, proxies, status):
    settings.HOLISTIC_HTTPS = settings.SECURE_SSL_REDIRECT = True
    settings.HOLISTIC_TRUSTED_PROXY = proxies
    answer = ask(start_server()(), "GET", "/admin/login/", {"X-Forwarded-Proto": "https"})
    assert answer.status == status
