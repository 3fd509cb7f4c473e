"""No date that a calendar can hold stops a member's plans, lists or pages."""

from datetime import UTC, datetime

import pytest
from django.urls import reverse

from routines.calendars import series_by_day
from routines.models import CalendarEvent
from tests.routines.calendars.samples import calendar, event
from tests.routines.calendars.storing import store
from tests.routines.uploading import upload
from tests.support.plans import DAY, generate, generate_job, tasks_of

EVENTS = "/api/user/ada/calendar/events"
START, YEARLY = "DTSTART:20990112T090000Z", "RRULE:FREQ=YEARLY"
IN_LOS_ANGELES = "DTEND;TZID=America/Los_Angeles:99991231T235959"
# Each has something at 09:00 UTC on the day that is planned.
FILES = {
    "UTC": [event(START, "DTEND:99991231T235959Z")],
    "west": [event(START, IN_LOS_ANGELES)],
    "floating": [event("DTSTART:16000101T000000", "DTEND:99991231T235959")],
    "all day": [event("DTSTART;VALUE=DATE:16000101", "DTEND;VALUE=DATE:99991231")],
    "duration": [event(START, "DURATION:P99999999D")],
    "repeated": [event(START, "DTEND:99991231T235959Z", YEARLY + ";COUNT=1")],
    "until": [event(START, "DURATION:PT1H", YEARLY + ";UNTIL=99991231T235959Z")],
    "added": [event(START, "DURATION:PT1H", "RDATE:99991231T235959Z")],
    "period": [
        event("DTSTART:20270101T090000Z", "RDATE;VALUE=PERIOD:20990112T090000Z/99991231T235959Z")
    ],
    "changed": [
        event("DTSTART:20270112T090000Z", YEARLY),
        event("RECURRENCE-ID:20990112T090000Z", START, IN_LOS_ANGELES),
    ],
}


def listed(api, start=DAY, end=DAY):
    response = api.get(EVENTS, {"start": start, "end": end})
    assert response.status_code == 200, response.content
    return response.json()["results"]


@pytest.mark.parametrize("name", FILES)
def test_an_event_with_no_end_in_sight_is_imported_and_listed_in_any_zone(api, ada, name):
    job = upload(
        api, "calendar", calendar("X-WR-TIMEZONE:Asia/Tokyo" * (name == "UTC"), *FILES[name])
    )
    assert job["error"] is None
    for ada.timezone in ("Pacific/Kiritimati", "Etc/GMT+12"):
        ada.save()
        assert len(listed(api, f"{DAY}T09:00Z", f"{DAY}T09:30Z")) == 1
        listed(api, "1970-01-01", "1970-01-01")
        listed(api, "2199-12-31", "2199-12-31")


@pytest.mark.parametrize("is_floating", [True, False])
def test_one_that_is_stored_already_breaks_nothing(api, admin_client, ada, is_floating):
    ada.timezone = "America/Los_Angeles" if is_floating else "Asia/Tokyo"
    ada.save()
    times = {
        "starts_at": datetime(2020, 1, 1, tzinfo=UTC),
        "ends_at": datetime.max.replace(tzinfo=UTC),
    }
    row = ada.calendar_events.create(uid="x", summary="Leave", is_floating=is_floating, **times)
    plan = generate(api)
    assert [task["origin"] for task in tasks_of(plan)] == ["meal"] * 3
    assert listed(api)[0]["end"].startswith("9999-12")
    events = "/admin/routines/calendarevent/"
    for page in (
        events,
        f"{events}{row.pk}/change/",
        reverse("admin:routines_day", args=[ada.pk, DAY]),
    ):
        assert "Leave" in admin_client.get(page).text
    assert api.get("/api/user/ada/routine.ics?start=0001-01-01&end=9999-12-31").status_code == 200
    assert api.delete(f"{EVENTS}/{row.id}").status_code == 204


@pytest.mark.parametrize(
    "parts",
    [
        [event(START, "DURATION:PT1H", "RDATE;VALUE=PERIOD:20990112T150000Z/20990112T140000Z")],
        [event(START, "DURATION:PT1H", YEARLY, "EXDATE;TZID=Asia/Tokyo:00010101T000000")],
    ],
    ids=["a period that runs backward", "an exception that no clock shows"],
)
def test_a_faulty_series_is_refused_and_one_that_is_stored_keeps_its_first_date(api, ada, parts):
    assert upload(api, "calendar", calendar(*parts))["error"]["detail"].startswith("file: Line 3")
    store(ada, event(START, "DURATION:PT1H", YEARLY))
    CalendarEvent.all_rows.update(recurrence=calendar(*parts).decode())
    assert listed(api)[0]["end"] == f"{DAY}T11:00:00+01:00"


@pytest.mark.parametrize(
    "moment", ["9999-12-31", "9999-12-31T23:59-23:59", "0001-01-01T00:00+23:59", "2200-01-01"]
)
def test_a_far_date_that_is_typed_is_refused_on_every_route(api, admin_client, ada, moment):
    for field, span in {"start": (moment, moment), "end": (DAY + moment[10:], moment)}.items():
        times = dict(zip(("start", "end"), span, strict=True))
        tool = "/api/user/ada/tools/calendar_action"
        for response in (
            api.get(EVENTS, times),
            api.post(EVENTS, {"summary": "Away", **times}),
            api.post(tool, {"action": "list", **times}),
            api.post(tool, {"action": "create", "summary": "Away", **times}),
        ):
            assert "between 1970 and 2199" in response.json()["errors"][field][0]
        form = {"member": ada.pk, "summary": "Away", **times}
        page = admin_client.post("/admin/routines/calendarevent/add/", form)
        assert "between 1970 and 2199" in page.text
    for path in ("plans", "plan-items", "time-blocks"):
        assert api.get(f"/api/{path}", {"date_from": moment[:10]}).status_code == 200


def test_a_day_with_too_many_events_is_refused_and_the_next_month_is_not(api, ada, monkeypatch):
    monkeypatch.setattr(series_by_day, "MAX_EVENTS_A_DAY", 4)
    store(ada, event(START, "DURATION:PT1M", "RRULE:FREQ=MINUTELY;COUNT=100"))
    assert api.get(EVENTS, {"start": DAY, "end": DAY}).status_code == 413
    assert "delete some events" in generate_job(api)["error"]["detail"]
    assert generate(api, date="2099-02-02")["warnings"] == []


def test_a_series_that_overlaps_itself_without_end_is_named(api, ada):
    store(
        ada,
        event("SUMMARY:Odd", "DTSTART:20270101T090000Z", "DURATION:P99999D", "RRULE:FREQ=HOURLY"),
    )
    assert "“Odd” repeats more than 20,000" in api.get(EVENTS, {"start": DAY}).json()["detail"]
