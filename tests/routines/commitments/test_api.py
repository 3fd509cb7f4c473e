import json

import pytest

from routines.commitments import editing
from tests.routines.uploading import upload
from tests.support.api import Api, run_jobs
from tests.support.plans import tasks_of

LIST = "/api/user/ada/commitments"
PILL = {"title": "Levothyroxine", "is_medication": True}


def test_a_commitment_is_added_read_changed_and_deleted_with_a_refit_each_time(api, ada, refits):
    sent = {"title": "Run", "task_type": "exercise", "minutes": 40, "at": "7 am"}
    added = api.post(LIST, sent | {"rrule": "rrule:freq=weekly;byday=mo,we,fr"}).json()
    assert (added["at"], added["rrule"]) == ("07:00", "FREQ=WEEKLY;BYDAY=MO,WE,FR")
    assert (added["schedule"], added["anchor"]) == ("Mon, Wed, Fri at 07:00", None)
    address = f"/api/commitments/{added['id']}"
    assert api.get(LIST).json()["results"] == [api.get(address).json()] == [added]

    assert api.patch(address, sent).json() == added
    changed = api.patch(address, {"anchor": "waking", "times_per_week": 3}).json()
    assert (changed["at"], changed["rrule"], changed["minutes"]) == (None, None, 40)
    assert changed["schedule"] == "3 times a week on waking"
    assert api.patch(address, {"is_medication": True}).status_code == 400
    assert api.patch(address, {"title": None}).status_code == 400
    assert api.get(address).json() == changed

    assert (api.delete(address).status_code, api.get(address).status_code) == (204, 404)
    assert refits == [f"a commitment was {verb}" for verb in ("added", "changed", "deleted")]


def test_contradictions_and_bad_rules_are_refused_by_field(api, ada, refits):
    for sent, field, words in [
        ({"at": "08:00", "anchor": "bed"}, "anchor", "contradicts at"),
        ({"at": "08:00", "latest": "09:00"}, "latest", "contradicts at"),
        ({"earliest": "18:00", "latest": "09:00"}, "latest", "ends before it starts"),
        ({"earliest": "09:00", "latest": "09:30", "minutes": 45}, "latest", "only 30"),
        ({"rrule": "FREQ=DAILY", "times_per_week": 2}, "times_per_week", "not both"),
        ({"times_per_week": 8}, "times_per_week", "7 or less"),
        ({"minutes": True}, "minutes", "whole number"),
        ({"start": "2027-02-02", "end": "2027-02-01"}, "end", "before the first"),
        ({"rrule": "FREQ=SECONDLY"}, "rrule", "once a day at most"),
        ({"rrule": "FREQ=DAILY;BYHOUR=8,20"}, "rrule", "each time of day"),
        ({"rrule": "FREQ=DAILY;INTERVAL=0"}, "rrule", "from 1 to 999"),
        ({"rrule": "FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30"}, "rrule", "does not fall"),
        ({"rrule": "FREQ=DAILY;UNTIL=20270231"}, "rrule", "must be a date"),
        ({"rrule": "sometimes"}, "rrule", "not understood"),
        ({"when": "08:00"}, "when", "no such field"),
        (PILL, "at", "never chooses"),
        (PILL | {"at": "08:00", "times_per_week": 3}, "times_per_week", "never chooses"),
        (PILL | {"at": "08:00", "rrule": "FREQ=DAILY;INTERVAL=2"}, "start", "next dose"),
    ]:
        errors = api.post(LIST, {"title": "Walk"} | sent).json().get("errors", {})
        assert list(errors) == [field], sent
        assert words in errors[field][0]
    assert (ada.commitments.count(), refits) == (0, [])


def test_a_medication_is_not_added_twice_for_one_time(api, ada):
    times = [{"at": "08:00", "end": "2099-01-31"}, {"at": "8 am"}, {"at": "20:00"}]
    times.append({"at": "08:00", "start": "2099-02-01"})
    assert [api.post(LIST, PILL | each).status_code for each in times] == [201, 409, 201, 201]


def test_only_those_that_have_not_ended_count_towards_the_limit(api, ada, monkeypatch):
    monkeypatch.setattr(editing, "MAX_CURRENT", 1)
    ended = api.post(LIST, {"title": "Old", "end": "2020-01-01"}).json()
    assert (
        api.post(LIST, {"title": "Late", "earliest": "22:00", "latest": "01:00"}).status_code == 201
    )
    assert api.post(LIST, {"title": "One more"}).json()["code"] == "too_many"
    assert api.patch(f"/api/commitments/{ended['id']}", {"end": None}).status_code == 409
    assert ada.commitments.count() == 2


def test_a_members_key_reaches_only_their_own(api, ada, bob):
    trip = {"timezone": "Asia/Tokyo", "start": "2099-01-01T10:00", "end": "2099-01-09T10:00"}
    own, stranger = Api(member=ada), Api(member=bob)
    for kind, body in (("commitments", {"title": "Walk"}), ("trips", trip)):
        address = f"/api/{kind}/{own.post(f'/api/user/ada/{kind}', body).json()['id']}"
        tries = [stranger.get(address), stranger.patch(address, {}), stranger.delete(address)]
        tries += [stranger.get(f"/api/user/ada/{kind}"), own.get(address)]
        assert [each.status_code for each in tries] == [404, 404, 404, 404, 200]


@pytest.fixture
def imported(api, ada):
    text = (
        "# Plan\n\n## Morning (06:00 AM - 09:00 AM)\n"
        "- 06:30 AM - 07:00 AM: Morning run\n- 08:00 AM - 08:05 AM: Take metformin 500 mg\n\n"
        "## Evening (06:00 PM - 10:00 PM)\n- 09:00 PM - 09:20 PM: Journal\n"
    )
    job = upload(api, "routine", text, date="2099-01-12")
    assert job["status"] == "succeeded", json.dumps(job["error"])
    return f"/api/plans/{ada.plans.get().pk}/adopt"


def test_an_imported_plan_is_adopted_once_and_its_medication_only_by_name(
    api, bob, imported, refits
):
    assert Api(member=bob).post(imported, {}).status_code == 404
    first = api.post(imported, {}).json()
    assert [
        (each["title"], each["minutes"], each["schedule"]) for each in first["commitments"]
    ] == [
        ("Morning run", 30, "Every day at 06:30, from 13 Jan 2099"),
        ("Journal", 20, "Every day at 21:00, from 13 Jan 2099"),
    ]
    assert api.post(imported, {}).json()["commitments"] == []
    assert refits == ["commitments were added"]

    [pill] = first["skipped"]
    chosen = {"task_ids": [pill["task_id"]], "rrule": "FREQ=WEEKLY;BYDAY=SU"}
    [added] = api.post(imported, chosen).json()["commitments"]
    assert (added["is_medication"], added["at"], added["rrule"]) == (True, "08:00", chosen["rrule"])
    assert list(api.post(imported, {"task_ids": [added["id"]]}).json()["errors"]) == ["task_ids"]


def test_adopted_tasks_are_in_later_plans_until_their_commitment_is_deleted(api, imported):
    def own_tasks():
        run_jobs(early=True)
        tasks = tasks_of(api.get("/api/user/ada/routine/2099-01-13").json())
        return [(t["title"], t["commitment_id"]) for t in tasks if t["origin"] == "commitment"]

    run, journal = api.post(imported, {}).json()["commitments"]
    api.job("/api/user/ada/routine/generate", {"date": "2099-01-13"})
    assert own_tasks() == [("Morning run", run["id"]), ("Journal", journal["id"])]
    api.delete(f"/api/commitments/{run['id']}")
    assert own_tasks() == [("Journal", journal["id"])]
