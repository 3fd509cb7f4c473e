import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from drf_spectacular.openapi import AutoSchema

from holistic.accounts.models import Member
from holistic.alerts.models import Alert
from holistic.api.openapi import RouteSchema
from tests.support.api import Api
from tests.support.routes import address, routes

pytestmark = pytest.mark.django_db

U = "/api/user/ada"
SLOT = {"time": "09:00", "energy_level": 80}


def test_every_route_refuses_an_unknown_parameter(api, ada):
    assert len(list(routes())) > 100
    for method, path, _ in routes():
        body = {"messages": []} if path.endswith("/messages") and method == "post" else None
        answer = getattr(api, method)(f"{address(path)}?surplus=1", body)
        assert answer.status_code == 400, (method, path)
        assert "surplus" in answer.json()["errors"], (method, path)


@pytest.mark.parametrize(
    ("method", "path", "body", "place", "advice"),
    [
        ("get", "/api/plans?userid=ada", None, "userid", "Did you mean user_id?"),
        ("get", "/api/plans?user=ada", None, "user", "Did you mean user_id?"),
        ("get", "/api/plans?user_id=", None, "user_id", "This can't be empty."),
        ("get", "/api/jobs?status=queued&status=running", None, "status", "Give only one value."),
        ("get", "/api/alerts?is_open=yes", None, "is_open", "Give true or false."),
        ("get", f"{U}/trips?page=2", None, "page", "These are known: cursor, limit."),
        ("patch", U, {"timeZone": "UTC"}, "timeZone", "Did you mean timezone?"),
        ("post", f"{U}/calendar/feed", {"days": 3}, "days", "None is taken here."),
        ("post", f"{U}/chat", {"mesage": "Hi"}, "mesage", "Did you mean message?"),
        ("post", f"{U}/tools/recall_user_info", {"categry": "all"}, "categry", "mean category?"),
        ("post", f"{U}/messages", {"messages": [{"txt": "a"}]}, "messages.0.txt", "mean text?"),
        (
            "patch",
            f"{U}/routine/profile",
            {"weekly_hours": {"sat": {"wake": "09:00"}}},
            "weekly_hours.sat.wake",
            "Did you mean wake_time?",
        ),
        (
            "post",
            f"{U}/routine/generate",
            {"circadian_analysis": {"energy_timline": [SLOT]}},
            "circadian_analysis.energy_timline",
            "Did you mean energy_timeline?",
        ),
    ],
    ids=range(13),
)
def test_a_refusal_names_the_place_and_helps(api, method, path, body, place, advice):
    assert getattr(api, method)(path, body).json()["errors"][place][0].endswith(advice)
    assert not Member.objects.exists()


WALK = {"title": "Walk", "task_type": "exercise", "minutes": 20}
SPAN = {"start": "2099-03-01T10:00Z", "end": "2099-03-02T11:00Z"}


@pytest.mark.parametrize(
    ("path", "new", "edit"),
    [
        (f"{U}/commitments", WALK | {"at": "08:00"}, {"minutes": 30}),
        (f"{U}/trips", SPAN | {"timezone": "Etc/UTC"}, {"timezone": "Africa/Abidjan"}),
        (f"{U}/calendar/events", SPAN | {"summary": "Away"}, {"summary": "Fair"}),
        (f"{U}/facts", {"category": "identity", "key": "name", "value": "A"}, {"value": "Ada"}),
        (f"{U}/measurements", {"kind": "weight", "value": 70, "unit": "kg"}, {"value": 71}),
        ("/api/programmes", {"name": "P", "weeks": 2, "commitments": [WALK]}, {"weeks": 3}),
    ],
    ids=range(6),
)
def test_an_object_may_be_sent_back_whole_but_not_its_id_alone(api, path, new, edit):
    made = api.post(path, new).json()
    own = f"{path if 'calendar' in path else path.replace(U, '/api')}/{made['id']}"
    read = api.get(own).json()
    answer = api.patch(own, read | edit)
    assert answer.status_code == 200, answer.json()
    assert api.get(own).json().items() >= edit.items()
    assert list(api.patch(own, read | {"surplus": 1}).json()["errors"]) == ["surplus"]
    assert list(api.patch(own, {"id": made["id"]}).json()["errors"]) == ["id"]


def test_a_member_may_send_themselves_back_but_not_change_their_standing(ada):
    own = Api(member=ada)
    read = own.get(U).json()
    assert own.patch(U, read | {"name": "Ada L."}).json() == read | {"name": "Ada L."}
    assert own.patch(U, read | {"tags": ["vip"]}).status_code == 403


def test_a_form_refuses_unknown_fields_and_files(api):
    def errors(**form):
        return api.post(f"{U}/sleep/import", form, format="multipart").json()["errors"]

    file = SimpleUploadedFile("a.csv", b"start,end")
    assert errors(file=file, time_zone="") == {
        "time_zone": ["There is no such field. Did you mean timezone?"]
    }
    assert errors(files=file) == {"files": ["There is no such field. Did you mean file?"]}
    assert list(errors(file="a.csv")) == ["file"]


def test_another_systems_analysis_may_have_fields_of_its_own(api):
    analysis = {"energy_timeline": [{**SLOT, "position": 0}], "notes": {"kind": "lark"}}
    assert api.post(f"{U}/routine/generate", {"circadian_analysis": analysis}).status_code == 202


def test_a_crisis_is_met_despite_an_unknown_field(api):
    answer = api.post(f"{U}/chat?x=1", {"message": "I want to kill myself", "mood": "low"})
    assert answer.json()["result"]["safety"]["concern"] == "self_harm"
    assert Alert.objects.get().kind == "crisis"


def test_only_a_call_that_stores_something_creates_its_member(api):
    once = {"Idempotency-Key": "k"}
    found = api.post(f"{U}/tools/recall_user_info", {"category": "all"}, headers=once)
    assert found.json()["data"] == {"facts": []}
    fact = {"category": "identity", "key": "name"}
    assert api.post(f"{U}/tools/forget_user_info", fact).json()["ok"] is False
    assert api.post(f"{U}/inbox/read").status_code == 204
    assert not Member.objects.exists()
    assert api.post(f"{U}/tools/store_user_info", {**fact, "value": "Ada"}).json()["ok"]
    assert Member.objects.get().user_id == "ada"


def test_two_first_requests_do_not_describe_their_routes_at_once(monkeypatch):
    inside, most = [], []

    def describe(*_):
        inside.append(1)
        time.sleep(0.05)
        most.append(len(inside))
        inside.pop()

    monkeypatch.setattr(AutoSchema, "get_operation", describe)
    with ThreadPoolExecutor(2) as threads:
        list(threads.map(lambda _: RouteSchema().get_operation(), range(2)))
    assert most == [1, 1]
