from datetime import date, datetime

from holistic.accounts.models import Member
from routines.admin.home_panels import members_today
from routines.models import Layout
from routines.profiles.current_day import current_day
from routines.profiles.editing import delete_layout, set_blocks
from routines.timing.layouts import STANDARD
from tests.routines.uploading import upload

TRIPS, PROFILE = "/api/user/ada/trips", "/api/user/ada/routine/profile"
TOKYO = {"timezone": "asia/tokyo", "start": "2027-01-11T15:00", "end": "2027-01-18T02:00:00Z"}
at = datetime.fromisoformat


def test_a_trip_is_added_changed_and_deleted_and_overlaps_no_other(api, ada, refits):
    trip = api.post(TRIPS, TOKYO).json()
    assert (trip["timezone"], trip["start"]) == ("Asia/Tokyo", "2027-01-11T15:00:00+09:00")
    onward = {"timezone": "Asia/Seoul", "start": trip["end"], "end": "2027-01-20T10:00"}
    address = f"/api/trips/{api.post(TRIPS, onward).json()['id']}"
    for sent, field, words in [
        ({"start": "2027-01-17T10:00"}, "start", "overlaps the trip to Asia/Tokyo"),
        ({"end": "2027-01-01T10:00"}, "end", "leave after they arrive"),
        ({"timezone": "Seoul"}, "timezone", "Did you mean Asia/Seoul?"),
        ({"end": "9999-12-31T23:59:59-12:00"}, "end", "1970 to 2199"),
        ({"end": 5}, "end", "no date"),
    ]:
        assert words in api.patch(address, sent).json()["errors"][field][0]
    assert api.patch(address, {"end": "2027-01-21T10:00"}).json()["end"].startswith("2027-01-21")
    assert api.delete(address).status_code == 204
    assert api.get(TRIPS).json()["results"] == [trip]
    assert refits == [f"a trip was {verb}" for verb in ("added", "added", "changed", "deleted")]


def test_their_clock_their_day_and_their_sleep_follow_a_trip(api, ada, refits):
    api.post(TRIPS, TOKYO)
    breakfast = at("2027-01-13T07:30+09:00")  # Still the 12th in Paris.
    assert ada.zone_at(breakfast).key == "Asia/Tokyo"
    assert ada.zone_at(at(TOKYO["end"])).key == "Europe/Paris"
    listed = members_today(Member.objects.all(), breakfast).get()
    assert current_day(ada, breakfast) == listed.today == date(2027, 1, 13)
    night = api.post(
        "/api/user/ada/sleep", {"start": "2027-01-12T23:00", "end": "2027-01-13T07:00"}
    )
    assert (at(night.json()["end"]), night.json()["day"]) == (
        at("2027-01-13T07:00+09:00"),
        "2027-01-13",
    )


def test_a_late_saturday_outlasts_midnight_and_other_days_do_not(api, ada):
    hours = {"wake_time": "7 am", "bed_time": "11 pm", "meals": ["Dinner", "lunch", "lunch"]}
    weekly = {"Saturday": {"bed_time": "1:30 am"}, "sun": None}
    profile = api.patch(PROFILE, hours | {"weekly_hours": weekly}).json()
    assert profile["weekly_hours"] == {"sat": {"bed_time": "01:30"}}
    assert profile["meals"] == ["lunch", "dinner"]
    assert current_day(ada, at("2027-01-17T01:00+01:00")) == date(2027, 1, 16)
    assert current_day(ada, at("2027-01-16T01:00+01:00")) == date(2027, 1, 16)
    for sent, field in [
        ({"weekly_hours": {"sat": {"bed_time": "09:00"}}}, "weekly_hours.sat.bed_time"),
        ({"weekly_hours": {"someday": {}}}, "weekly_hours"),
        ({"sleep_hours": 2}, "sleep_hours"),
        ({"meals": ["brunch"]}, "meals.0"),
        ({"commute_minutes": -5}, "commute_minutes"),
    ]:
        assert list(api.patch(PROFILE, sent).json()["errors"]) == [field]
    assert api.get(PROFILE).json() == profile


def test_each_real_change_of_profile_layout_zone_or_sleep_asks_for_one_refit(api, ada, refits):
    layout = Layout.objects.create(name="Short")
    set_blocks(layout=layout, specs=STANDARD[:3])
    for _ in range(2):
        api.patch(PROFILE, {"sleep_hours": 7.5, "layout": "Short"})
        api.patch("/api/user/ada", {"timezone": "Europe/London"})
        upload(api, "sleep", "start,end\n2027-01-01 23:00,2027-01-02 07:00\n")
    api.patch(PROFILE, {"prepare_tomorrow": True})
    set_blocks(layout=layout, specs=STANDARD[:4])
    delete_layout(layout=layout)
    api.delete(f"/api/user/ada/sleep/{ada.sleeps.get().public_id}")
    assert refits == [
        "the profile was changed",
        "the time zone was changed",
        "sleep was imported",
        *["the layout was changed"] * 2,
        "a sleep was deleted",
    ]
