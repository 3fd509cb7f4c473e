"""The API's conventions, on routes made for the purpose."""

import threading

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.urls import path
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from pydantic import BaseModel
from rest_framework.parsers import MultiPartParser
from rest_framework.response import Response
from rest_framework.test import APIClient

from holistic import urls
from holistic.accounts.keys import revoke_key
from holistic.accounts.models import Member
from holistic.api.base import ApiView, ListView
from holistic.api.etags import etag, seen_revision
from holistic.api.job_responses import JobResponse
from holistic.api.members import MemberSchema
from holistic.api.models import IdempotencyRecord
from holistic.api.openapi import job_route, upload_body
from holistic.api.parsers import BoundedJSONParser
from holistic.jobs.models import Job
from holistic.jobs.queue import enqueue
from holistic.jobs.registry import job
from tests.support.api import Api, run_jobs

pytestmark = [pytest.mark.django_db, pytest.mark.urls(__name__)]


class Words(BaseModel):
    text: str


@job("tests.shout")
def shout(run, request: Words):
    return {"text": request.text.upper()}


class ShoutView(ApiView):
    parser_classes = [BoundedJSONParser, MultiPartParser]
    max_file_bytes = 1024**2

    @job_route({"application/json": Words, **upload_body(text={"type": "string"})})
    def post(self, request, user_id):
        member = self.member
        words = self.parse(Words)
        return JobResponse(
            enqueue(shout, words, actor=self.actor, member=member, extra={"text": ""})
        )


class MembersView(ListView):
    staff_only = True
    ordering = ["user_id"]

    @extend_schema(responses=MemberSchema)
    def get(self, request):
        response = self.page(Member.objects.all(), MemberSchema.dump_many)
        response["ETag"] = etag("members", 7)
        return response

    @extend_schema(request=Words)
    def post(self, request):
        member = Member.objects.create(user_id=self.parse(Words).text)
        return Response({"user_id": member.user_id, "seen": seen_revision(request, "members")}, 201)


urlpatterns = [
    path("api/user/<str:user_id>/shout", ShoutView.as_view()),
    path("api/members", MembersView.as_view()),
    *urls.urlpatterns,
]
handler400, handler404 = urls.handler400, urls.handler404
SHOUT, HELLO = "/api/user/ada/shout", {"text": "hello"}


def problem(response):
    assert response["Content-Type"] == "application/problem+json"
    assert response.json()["status"] == response.status_code
    return response.status_code, response.json()["code"]


def test_either_header_carries_a_key_until_it_is_revoked(api, ada):
    stranger = APIClient()
    assert problem(stranger.get("/api/user/ada")) == (401, "not_authenticated")
    assert stranger.get("/api/user/ada")["WWW-Authenticate"] == "Bearer"
    assert stranger.get("/api/user/ada", headers={"X-API-Key": api.secret}).status_code == 200
    revoke_key(key=api.key, now=timezone.now())
    assert problem(api.get("/api/user/ada")) == (401, "authentication_failed")


def test_a_read_only_key_cannot_write(ada):
    reader = Api(read_only=True)
    assert reader.get("/api/user/ada").status_code == 200
    assert problem(reader.patch("/api/user/ada", {"name": "X"})) == (403, "permission_denied")


def test_a_members_key_reaches_no_one_else(api, ada, bob):
    location = api.post(SHOUT, HELLO)["Location"]
    bobs = Api(member=bob)
    refused = [
        bobs.get("/api/user/ada"),
        bobs.post(SHOUT, {}),
        bobs.patch("/api/user/new", {}),
        bobs.get(location),
        bobs.post(f"{location}/cancel"),
    ]
    assert {problem(response) for response in refused} == {(404, "not_found")}
    assert problem(bobs.get("/api/members")) == (403, "permission_denied")
    assert Api(member=ada).get(location).status_code == 200


def test_a_member_is_created_by_a_write_that_succeeds(api):
    assert api.post(SHOUT, {}).json()["errors"] == {"text": ["This is required."]}
    assert problem(api.get("/api/user/ada")) == (404, "not_found")
    changed = api.patch("/api/user/ada", {"name": "Ada", "timezone": "europe/paris"})
    assert changed.json() == {
        "user_id": "ada",
        "name": "Ada",
        "timezone": "Europe/Paris",
        "country": "",
        "coaches": [],
        "tags": [],
        "is_active": True,
    }


def test_an_unknown_time_zone_gets_a_suggestion(api):
    errors = api.patch("/api/user/ada", {"timezone": "Paris"}).json()["errors"]
    assert errors == {"timezone": ["Unknown time zone 'Paris'. Did you mean Europe/Paris?"]}


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("{", (400, "parse_error")),
        ("[]", (400, "invalid")),
        ('{"text": "a\\u0000"}', (400, "invalid")),
        ('{"text": "a\\ud800"}', (400, "invalid")),
        ('{"text": "a", "n": 1e999}', (400, "invalid")),
        ('{"text": "a", "n": ' + "[" * 100 + "]" * 100 + "}", (400, "invalid")),
        ("[" * 100_000, (400, "invalid")),
        ('{"text": "' + "a" * 300_000 + '"}', (413, "too_large")),
    ],
    ids=range(8),
)
def test_a_bad_body_is_a_problem(api, settings, body, expected):
    settings.DATA_UPLOAD_MAX_MEMORY_SIZE = 200_000
    assert problem(api.post(SHOUT, body, content_type="application/json")) == expected


def test_other_mistakes_are_problems_too(api):
    assert problem(api.get("/api/user/ada/")) == (404, "not_found")
    assert problem(api.get("/api/user/a%00")) == (400, "invalid")
    assert problem(api.put(SHOUT, {})) == (405, "method_not_allowed")
    assert problem(api.post(SHOUT, "a", content_type="text/plain")) == (
        415,
        "unsupported_media_type",
    )
    assert problem(api.get("/api/members?limit=0")) == (400, "invalid")
    assert problem(api.get("/api/members?cursor=bz14")) == (400, "invalid")
    assert (
        problem(api.get("/api/members", headers={"Host": "else.example"}))[1] == "disallowed_host"
    )


def test_following_next_gives_every_row_once(api):
    names = [f"m{number:03}" for number in range(205)]
    Member.objects.bulk_create(Member(user_id=name) for name in names)
    first = api.get("/api/members?limit=999").json()
    second = api.get(first["next"]).json()
    assert (len(first["results"]), second["next"], set(second)) == (200, None, {"results", "next"})
    assert [row["user_id"] for row in first["results"] + second["results"]] == names


def test_etags(api):
    tag = api.get("/api/members")["ETag"]
    held = [api.get("/api/members", headers={"If-None-Match": t}) for t in (tag, f"W/{tag}", '"a"')]
    assert [response.status_code for response in held] == [304, 304, 200]
    assert api.post("/api/members", HELLO, headers={"If-Match": tag}).json()["seen"] == 7
    weak = api.post("/api/members", {"text": "b"}, headers={"If-Match": f"W/{tag}"})
    assert problem(weak) == (412, "stale_revision")


def test_the_rate_limit_is_per_key(api, ada, settings):
    settings.HOLISTIC_RATE_LIMIT = "2/min"
    *allowed, refused = [api.get("/api/user/ada") for _ in range(3)]
    assert [response.status_code for response in allowed] == [200, 200]
    assert problem(refused) == (429, "throttled")
    assert 0 < int(refused["Retry-After"]) <= 60
    assert Api().get("/api/user/ada").status_code == 200


def test_a_repeated_post_replays_and_another_body_is_refused(api):
    once = {"Idempotency-Key": "k"}
    first, second = [api.post("/api/members", HELLO, headers=once) for _ in range(2)]
    assert (second.status_code, second.json()) == (201, first.json())
    assert IdempotencyRecord.objects.get().member == Member.objects.get()
    other = {"text": "other"}
    assert problem(api.post("/api/members", other, headers=once)) == (422, "idempotency_key_reused")
    assert Api().post("/api/members", other, headers=once).status_code == 201


def test_a_secret_that_is_shown_once_is_replayed_but_not_stored(api):
    feed, once = "/api/user/ada/calendar/feed", {"Idempotency-Key": "k"}
    url = api.post(feed, headers=once).json()["url"]
    secret = url.rpartition("/")[2].removesuffix(".ics")
    assert secret not in str(IdempotencyRecord.objects.values().get())
    again = APIClient().post(feed, headers={**once, "X-API-Key": api.secret})
    assert (again.status_code, again.json()) == (201, {"url": url})
    assert APIClient().get(url).status_code == 200


def test_a_refused_post_does_not_use_up_its_key(api):
    once = {"Idempotency-Key": "k"}
    assert [api.post(SHOUT, body, headers=once).status_code for body in ({}, HELLO)] == [400, 202]


def test_an_upload_is_compared_by_its_content(api):
    def send(content):
        form = {**HELLO, "file": SimpleUploadedFile("a.txt", content)}
        return api.post(SHOUT, form, format="multipart", headers={"Idempotency-Key": "k"})

    assert [send(content).status_code for content in (b"a", b"a", b"b")] == [202, 202, 422]
    assert Job.objects.count() == 1


def test_a_job_is_accepted_then_served_then_cannot_be_cancelled(api):
    accepted = api.post(SHOUT, HELLO)
    assert (accepted.status_code, accepted.json()["status"]) == (202, "queued")
    run_jobs()
    body = api.post(f"{accepted['Location']}/cancel").json()
    assert (body["status"], body["progress"]) == ("succeeded", {"done": 1, "total": 1})
    assert (body["result"], body["text"], body["error"]) == ({"text": "HELLO"}, "HELLO", None)


def test_a_cancelled_job_never_runs(api):
    location = api.post(SHOUT, HELLO)["Location"]
    api.post(f"{location}/cancel")
    run_jobs()
    assert [api.get(location).json()[name] for name in ("status", "result")] == ["cancelled", None]


def in_thread(work):
    def run():
        work()
        connection.close()

    return threading.Thread(target=run)


@pytest.mark.django_db(transaction=True)
def test_twin_posts_make_one_job(api):
    headers, ids = {"Idempotency-Key": "k", "X-API-Key": api.secret}, []
    twins = [
        in_thread(lambda: ids.append(APIClient().post(SHOUT, HELLO, headers=headers).json()["id"]))
        for _ in range(4)
    ]
    for twin in twins:
        twin.start()
    for twin in twins:
        twin.join()
    assert ids == [str(Job.objects.get().pk)] * 4


def test_too_many_fields_or_files_are_refused_by_number(api):
    fields = api.get("/api/members?" + "x=&" * 1_001)
    assert fields.json()["detail"] == "A query or a form may have at most 1,000 fields."
    files = [SimpleUploadedFile("a.txt", b"a") for _ in range(101)]
    refused = api.post(SHOUT, {"file": files}, format="multipart")
    assert refused.json()["detail"] == "A request may have at most 100 files."
