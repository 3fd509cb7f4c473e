from datetime import date

import pytest

from routines.models import Sleep
from routines.planning.choose_readiness import choose_readiness
from routines.sleep.queries import recent_sleep
from tests.routines.sleep.test_formats import APPLE_ZIP, EXPECTED, FITBIT, OURA, PLAIN
from tests.routines.uploading import upload
from tests.support.api import Api
from tests.support.queries import queries_for

pytestmark = pytest.mark.usefixtures("ada")
URL = "/api/user/ada/sleep"


def listed(api, query=""):
    return [(s["start"], s["end"], s["is_nap"]) for s in api.get(URL + query).json()["results"]]


def add(api, start, end, **more):
    return api.post(URL, {"start": f"2027-01-{start}", "end": f"2027-01-{end}", **more})


def test_importing_twice_adds_nothing(api):
    first, stored = upload(api, "sleep", OURA), list(Sleep.objects.order_by("pk").values())
    again = upload(api, "sleep", OURA)
    counts = {"source": "oura", "nights": 2, "naps": 1, "added": 3, "updated": 0}
    assert first["result"].items() > counts.items()
    assert again["result"] == first["result"] | {"added": 0}
    assert list(Sleep.objects.order_by("pk").values()) == stored
    assert listed(api) == EXPECTED


def test_several_devices_give_one_set_of_sleeps(api, ada):
    for content in (OURA, FITBIT, APPLE_ZIP, PLAIN):
        upload(api, "sleep", content)
    assert listed(api) == EXPECTED
    figures = [(s.minutes_asleep, s.score) for s in recent_sleep(ada, date(2027, 3, 28))]
    assert figures == [(440, 81), (25, None), (401, 47)]
    sleeps = recent_sleep(ada, date(2027, 3, 30))
    reasons = [choose_readiness(date(2027, 3, n), None, [], sleeps).reason for n in (27, 29, 30)]
    assert [reason.partition("score is ")[2] for reason in reasons] == ["81.", "47.", ""]


def test_one_bad_row_is_named_in_the_result(api):
    job = upload(api, "sleep", PLAIN + "2027-03-29 07:00,2027-03-28 23:00")
    assert job["result"]["left_out"] == [
        "Row 5 was left out: the sleep from 2027-03-29 07:00 to 2027-03-28 23:00 ends before it "
        "starts."
    ]
    assert listed(api) == EXPECTED


def test_a_corrected_record_replaces_its_own_sources_and_no_other(api, ada):
    def after(content):
        updated = upload(api, "sleep", content)["result"]["updated"]
        return updated, listed(api)[0][1][11:16]

    assert after(PLAIN) == (0, "07:00")
    night = ada.sleeps.earliest("starts_at").pk
    shorter = "start,end\n2027-03-26 23:20,2027-03-27 05:30"
    assert after(shorter) == (1, "05:30")
    assert ada.sleeps.get(pk=night).minutes_asleep == 370
    assert after(FITBIT)[1] == "07:00"
    assert after(shorter) == after(FITBIT) == (0, "07:00")
    assert after(FITBIT.replace("7:00AM", "6:00AM").replace('"440"', '"380"')) == (1, "06:00")


def test_a_marked_nap_stays_a_nap_on_a_day_with_no_night(api):
    upload(api, "sleep", "start,end,nap\n2027-01-11 14:00,2027-01-11 15:10,true")
    add(api, "12T00:00", "12T07:00")
    add(api, "10T23:00", "10T23:30")
    assert [is_nap for *_, is_nap in listed(api)] == [False, True, False]


def test_the_form_can_give_the_zone_and_date_order(api):
    content = "start,end\n03/04/2027 01:00,03/04/2027 08:00"
    upload(api, "sleep", content, timezone="utc", date_order="month_first")
    assert listed(api) == [("2027-03-04T02:00:00+01:00", "2027-03-04T09:00:00+01:00", False)]


def test_a_night_abroad_belongs_to_the_day_on_which_it_ends_there(api):
    content = """start,end,timezone
2027-03-03 23:00,2027-03-04 07:00,Europe/Paris
2027-03-05 01:00,2027-03-05 07:00,UTC+09:00
2027-03-05 14:00,2027-03-05 15:00,UTC+09:00"""
    wanted = [("2027-03-04", False), ("2027-03-05", False), ("2027-03-05", True)]

    def days():
        return sorted((each["day"], each["is_nap"]) for each in api.get(URL).json()["results"])

    upload(api, "sleep", content)
    assert days() == wanted
    assert upload(api, "sleep", content)["result"]["updated"] == 0
    api.post(URL, {"start": "2027-03-05T12:00+01:00", "end": "2027-03-05T12:20+01:00"})
    assert days() == [*wanted, ("2027-03-05", True)]


def test_nights_and_naps_are_settled_again_after_each_change(api):
    nap = add(api, "11T14:00", "11T14:30").json()
    add(api, "10T23:00", "11T02:00")
    add(api, "11T05:00", "11T07:00")
    night = add(api, "11T02:30", "11T04:30")
    assert (nap["is_nap"], night.status_code) == (False, 201)
    assert listed(api) == [
        ("2027-01-10T23:00:00+01:00", "2027-01-11T07:00:00+01:00", False),
        (nap["start"], nap["end"], True),
    ]
    assert listed(api, "?is_nap=true&day_after=2027-01-11") == [(nap["start"], nap["end"], True)]
    assert api.delete(f"{URL}/{night.json()['id']}").status_code == 204
    assert listed(api) == [(nap["start"], nap["end"], False)]


@pytest.mark.parametrize(("end", "cause"), [("10T22:00", "ends before"), ("11", "Write it like")])
def test_a_bad_sleep_is_refused(api, end, cause):
    response = add(api, "10T23:00", end)
    assert response.status_code == 400
    assert cause in response.json()["errors"]["end"][0]


def test_another_members_sleep_is_out_of_reach(api, bob):
    night = add(api, "10T23:00", "11T07:00").json()
    stranger = Api(member=bob)
    assert stranger.get(URL).status_code == 404
    assert stranger.get("/api/user/bob/sleep").json()["results"] == []
    assert stranger.delete(f"/api/user/bob/sleep/{night['id']}").status_code == 404


def test_the_list_makes_no_query_for_each_row(api):
    add(api, "10T23:00", "11T07:00")
    for_one = queries_for(api, URL)
    upload(api, "sleep", PLAIN)
    assert queries_for(api, URL) == for_one


def test_staff_add_sleep_on_the_members_clock(admin_client, api, ada):
    form = {"member": ada.pk, "start": "2027-01-10T23:00", "end": "2027-01-10T07:00"}
    assert "ends before it starts" in admin_client.post("/admin/routines/sleep/add/", form).text
    form["end"] = "2027-01-11T07:00"
    assert (
        "Mon 11 Jan 2027, 07:00"
        in admin_client.post("/admin/routines/sleep/add/", form, follow=True).text
    )
    assert listed(api) == [("2027-01-10T23:00:00+01:00", "2027-01-11T07:00:00+01:00", False)]
    page = admin_client.get(f"/admin/routines/sleep/{Sleep.objects.get().pk}/change/")
    assert "Sun 10 Jan 2027, 23:00" in page.text
