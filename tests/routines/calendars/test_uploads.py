"""Files as calendar programs write them, through the API."""

import io
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from routines.models import CalendarEvent
from tests.routines.calendars.samples import MONDAYS, WEEKLY, calendar, event
from tests.support.api import run_jobs

pytestmark = pytest.mark.usefixtures("ada")


def send(api, content, name="export.ics", **fields):
    body = {"file": SimpleUploadedFile(name, content), **fields}
    return api.job("/api/user/ada/calendar/import", body, format="multipart")["result"]


def busy(api, start="2027-01-04", end="2027-01-18"):
    found = api.get(f"/api/user/ada/calendar/events?start={start}&end={end}").json()["results"]
    return [f"{e['start'][8:16]}-{e['end'][11:16]}" for e in found if e["is_busy"]]


def at(start, end, *lines, uid="one", day="0310"):
    times = (
        f"DT{n};TZID=Europe/Berlin:2027{day}T{t}00" for n, t in [("START", start), ("END", end)]
    )
    return event(*times, *lines, uid=uid)


def guest(name, answer):
    return f"ATTENDEE;PARTSTAT={answer}:mailto:{name}@example.com"


VET = at("1500", "1600", guest("ada", "ACCEPTED"), guest("sam", "DECLINED"), uid="vet")
DECLINED = at("0800", "1800", guest("sam", "ACCEPTED"), guest("ada", "DECLINED"))
BESIDE_THE_VET = {
    "a birthday": ([event("DTSTART;VALUE=DATE:20200310", "RRULE:FREQ=YEARLY")], []),
    "declined": (["X-WR-CALNAME:ada@example.com", DECLINED], []),
    "a bare date until noon": (
        [event("DTSTART;VALUE=DATE:20270310", "DTEND;TZID=Europe/Berlin:20270310T120000")],
        ["10T00:00-12:00"],
    ),
    "backwards": (
        [at("0900", "0930"), at("2200", "0600", "SUMMARY:Sleeper", uid="bad", day="0312")],
        ["10T09:00-09:30"],
    ),
}


@pytest.mark.parametrize("through", ["API", "admin"])
@pytest.mark.parametrize("case", BESIDE_THE_VET)
def test_the_busy_time_of_a_day(api, admin_client, ada, case, through):
    parts, expected = BESIDE_THE_VET[case]
    if through == "API":
        left_out = send(api, calendar(*parts, VET))["left_out"]
    else:
        file = SimpleUploadedFile("export.ics", calendar(*parts, VET))
        page = reverse("admin:routines_upload_calendar", args=[ada.pk])
        job = admin_client.post(page, {"file": file, "calendar": "", "email": ""}).json()["job"]
        run_jobs()
        left_out = ada.jobs.get(pk=job).result["left_out"]
    assert busy(api, "2027-03-10", "2027-03-10") == [*expected, "10T15:00-16:00"]
    named = ["Line 8: “Sleeper” was left out: it ends before it starts."]
    assert left_out == (named if case == "backwards" else [])


def test_googles_zip_is_several_calendars(api):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("Ada_ada@example.com.ics", calendar("X-WR-CALNAME:Ada", DECLINED, VET))
        archive.writestr("Takeout/Calendar/Family.ics", calendar("X-WR-CALNAME:Family", VET))
        archive.writestr("__MACOSX/._Family.ics", b"\0")
        archive.writestr("broken.ics", b"<html>")
        archive.writestr("notes.txt", b"")
    result = send(api, packed.getvalue(), "ada.ical.zip")
    assert (result["added"], result["calendars"]) == (3, ["Ada", "Family"])
    assert [each.split()[0] for each in result["left_out"]] == ["broken.ics", "notes.txt"]
    assert busy(api, "2027-03-10", "2027-03-10") == ["10T15:00-16:00"] * 2


def test_replacing_reaches_only_the_files_own_calendar(api):
    def removed(uids, name, *head, **fields):
        content = calendar(*head, *(event(*MONDAYS, uid=each) for each in uids))
        return send(api, content, name, replace="true", **fields)["removed"]

    assert removed("abc", "work.ics") == 0
    assert removed("xyza", "home.ics") == 0
    assert removed("pq", "work.ics", "X-WR-CALNAME:Choir") == 0
    assert removed("ab", "work (1).ics") == 1
    assert removed("r", "spring.ics", calendar="Choir") == 2
    assert sorted(CalendarEvent.objects.values_list("uid", flat=True)) == list("aabrxyz")


def test_events_from_before_calendars_had_names_join_their_calendar(api):
    send(api, calendar(WEEKLY, VET))
    CalendarEvent.all_rows.update(calendar_name="")
    send(api, calendar("X-WR-CALNAME:Work", WEEKLY), replace="true")
    assert dict(CalendarEvent.objects.values_list("uid", "calendar_name")) == {
        "one": "Work",
        "vet": "",
    }


def test_invitations_change_and_cancel_a_stored_series(api):
    def receive(method, *lines):
        return send(api, calendar(f"METHOD:{method}", event(*lines)), "invite.ics", replace="true")

    def moved(hour, sequence):
        when = f"DTSTART;TZID=Europe/Paris:20270112T{hour}0000", "DURATION:PT1H"
        receive("REQUEST", "RECURRENCE-ID:20270111T090000Z", *when, f"SEQUENCE:{sequence}")

    send(api, calendar("X-WR-CALNAME:Work", WEEKLY, VET))
    moved(15, sequence=2)
    moved(13, sequence=1)
    receive("CANCEL", "RECURRENCE-ID;TZID=Europe/Paris:20270118T100000", "SEQUENCE:3")
    assert busy(api) == ["04T10:00-11:00", "12T15:00-16:00"]
    receive("REQUEST", *MONDAYS, "SEQUENCE:5")
    assert "newer version" in receive("CANCEL", "SEQUENCE:4")["left_out"][0]
    assert busy(api) == ["04T10:00-11:00"]
    receive("CANCEL", "SEQUENCE:6")
    assert [each.uid for each in CalendarEvent.objects.all()] == ["vet"]


def sent_as(method, *lines):
    return "\r\n".join(
        ["BEGIN:VCALENDAR", f"METHOD:{method}", *lines, "END:VCALENDAR", ""]
    ).encode()


def meeting(*lines):
    return "\r\n".join(["BEGIN:VEVENT", "UID:m", "DURATION:PT1H", *lines, "END:VEVENT"])


TWICE = ("DTSTART:20270104T080000Z", "RRULE:FREQ=WEEKLY;COUNT=2")


@pytest.mark.parametrize("line", ["Begin: 9 am", "End: Friday"])
def test_a_bare_line_of_a_description_does_not_open_or_close_anything(api, line):
    send(api, sent_as("PUBLISH", meeting("DESCRIPTION:Times", line, *TWICE)))
    assert busy(api) == ["04T09:00-10:00", "11T09:00-10:00"]


def test_what_is_not_an_event_is_counted(api):
    content = sent_as("PUBLISH", meeting(*TWICE, "EXRULE:FREQ=YEARLY"), "BEGIN:VTODO", "END:VTODO")
    result = send(api, content + b"<!-- cached -->")
    assert [each.split()[0] for each in result["left_out"]] == ["EXRULE", "To-dos", "Lines"]
    assert result["added"] == 1


def test_a_cancellation_that_finds_nothing_says_so(api):
    assert send(api, sent_as("CANCEL", meeting()))["left_out"] == [
        "Cancellations of events that are not stored were left out: 1."
    ]


def test_an_invitation_sent_again_keeps_a_later_change(api):
    moved = meeting("SEQUENCE:1", "RECURRENCE-ID:20270111T080000Z", "DTSTART:20270112T120000Z")
    for each in (meeting(*TWICE), moved, meeting(*TWICE)):
        send(api, sent_as("REQUEST", each))
    assert busy(api) == ["04T09:00-10:00", "12T13:00-14:00"]
