"""The feed is written with icalendar and read back here with vobject."""

import json
import re
from datetime import datetime

import pytest
import vobject
from django.test import Client

from holistic.accounts.members import update_member
from routines.models import PlanItem
from tests.routines.uploading import upload
from tests.support.api import Api
from tests.support.plans import tasks_of

pytestmark = pytest.mark.usefixtures("ada")
FEED = "/api/user/ada/routine.ics"
ADDRESS = "/api/user/ada/calendar/feed"


def events(response):
    assert response["Content-Type"] == "text/calendar; charset=utf-8"
    return vobject.readOne(response.content.decode()).contents.get("vevent", [])


def walk_at_1730(api):
    tasks = [{"title": "Walk", "time": "17:30-18:00"}, {"title": "Sometime"}]
    plan = json.dumps({"time_blocks": [{"name": "Evening", "time": "17:00-20:00", "tasks": tasks}]})
    return tasks_of(upload(api, "routine", plan, date="2027-01-11")["result"])[0]


def test_has_the_plans_instants_across_a_clock_change(api):
    api.patch("/api/user/ada/routine/profile", {"wake_time": "22:00", "bed_time": "13:00"})
    plan = api.job("/api/user/ada/routine/generate", {"date": "2027-10-30"})["result"]
    assert [(e.summary.value, e.dtstart.value, e.dtend.value) for e in events(api.get(FEED))] == [
        (task["title"], *map(datetime.fromisoformat, (task["starts_at"], task["ends_at"])))
        for task in tasks_of(plan)
    ]


def test_a_task_at_1730_in_shanghai_shows_at_1730_there(api, ada):
    update_member(member=ada, timezone="Asia/Shanghai")
    walk_at_1730(api)
    (event,) = events(api.get(FEED))
    assert event.dtstart.value.astimezone(ada.zone).isoformat() == "2027-01-11T17:30:00+08:00"
    assert events(api.get(f"{FEED}?start=2027-01-12")) == []


@pytest.mark.parametrize(
    "title",
    ["Tea, toast; jam\nEND:VEVENT\nthen " + "散步" * 40, "C:\\New\\notes \\; and \\,"],
)
def test_an_edit_keeps_the_uid_and_any_title_survives(api, title):
    task = walk_at_1730(api)
    (before,) = events(api.get(FEED))
    assert api.patch(f"/api/plan-items/{task['id']}", {"title": title}).status_code == 200
    (after,) = events(api.get(FEED))
    assert after.summary.value == title
    assert after.uid.value == before.uid.value
    assert int(after.sequence.value) > int(before.sequence.value)


def test_the_secret_address_needs_no_key_until_it_is_replaced_or_revoked(api):
    walk_at_1730(api)
    anyone, first = Client(), api.post(ADDRESS).json()["url"]
    assert anyone.get(FEED).status_code == 401
    assert anyone.get(first).content == api.get(FEED).content
    second = api.post(ADDRESS).json()["url"]
    assert [anyone.get(url).status_code for url in (first, second)] == [404, 200]
    assert api.delete(ADDRESS).status_code == 204
    assert anyone.get(second).status_code == 404


def test_suggestions_are_free_and_commitments_have_a_reminder(api):
    walk_at_1730(api)

    def shown(**fields):
        PlanItem.objects.update(**fields)
        (event,) = events(api.get(FEED))
        alarms = event.contents.get("valarm", [])
        return event.transp.value, [each.trigger.value.total_seconds() for each in alarms]

    assert shown(origin="suggestion") == ("TRANSPARENT", [])
    assert shown(origin="commitment") == ("OPAQUE", [-600])
    assert shown(is_medication=True) == ("OPAQUE", [0])
    assert shown(check_in_status="completed") == ("OPAQUE", [])


def test_a_feed_holds_one_members_tasks(api, bob):
    walk_at_1730(api)
    stranger = Api(member=bob)
    assert events(stranger.get(FEED.replace("ada", "bob"))) == []
    assert [stranger.get(FEED).status_code, stranger.post(ADDRESS).status_code] == [404, 404]


def test_staff_issue_an_address(admin_client, api, ada):
    walk_at_1730(api)
    page = admin_client.post("/admin/routines/calendarfeed/add/", {"member": ada.pk})
    address = re.search(r"/api/feeds/[\w-]+\.ics", page.text)[0]
    assert [event.summary.value for event in events(Client().get(address))] == ["Walk"]
