from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from routines.calendars.queries import busy_times
from routines.models import CalendarEvent
from tests.routines.calendars.samples import MONDAYS, WEEKLY, calendar, event
from tests.routines.calendars.storing import store
from tests.routines.uploading import upload
from tests.support.api import Api

PARIS = ZoneInfo("Europe/Paris")
EVENTS = "/api/user/ada/calendar/events"


def busy(member, *parts, start="2027-01-01", days=21, tz=PARIS):
    store(member, *parts)
    first = datetime.fromisoformat(start).replace(tzinfo=tz)
    return [
        f"{each.start.astimezone(tz):%d %H:%M}-{each.end.astimezone(tz):%d %H:%M}"
        for each in busy_times(member, first, first + timedelta(days), tz)
    ]


def mondays(*days):
    return [f"{day:02} 10:00-{day:02} 11:00" for day in days]


def changed(day, *lines, reach=""):
    return event(f"RECURRENCE-ID{reach};TZID=Europe/Paris:202701{day}T100000", *lines)


def paris(day_and_time):
    return f"DTSTART;TZID=Europe/Paris:202701{day_and_time}00", "DURATION:PT30M"


OUTLOOK_ZONE = """BEGIN:VTIMEZONE\r\nTZID:Office time\r\nBEGIN:STANDARD\r\nDTSTART:16011028T030000\r
RRULE:FREQ=YEARLY;BYDAY=-1SU;BYMONTH=10\r\nTZOFFSETFROM:+0200\r\nTZOFFSETTO:+0100\r\nEND:STANDARD\r
BEGIN:DAYLIGHT\r\nDTSTART:16010325T020000\r\nRRULE:FREQ=YEARLY;BYDAY=-1SU;BYMONTH=3\r
TZOFFSETFROM:+0100\r\nTZOFFSETTO:+0200\r\nEND:DAYLIGHT\r\nEND:VTIMEZONE"""


@pytest.mark.parametrize(
    ("head", "start"),
    [
        ("", "DTSTART;TZID=Europe/Paris:20270104T100000"),
        ("", "DTSTART;TZID=Romance Standard Time:20270104T100000"),
        ("", "DTSTART:20270104T100000"),
        ("X-WR-TIMEZONE:Europe/Paris", "DTSTART:20270104T090000Z"),
        (OUTLOOK_ZONE, "DTSTART;TZID=Office time:20270104T100000"),
    ],
    ids=["IANA", "Windows", "floating", "calendar's zone", "own zone"],
)
def test_a_weekly_meeting_made_in_winter_is_busy_at_the_same_hour_in_summer(ada, head, start):
    meeting = event(start, "DURATION:PT1H", "RRULE:FREQ=WEEKLY")
    assert busy(ada, head, meeting, start="2027-07-05", days=8) == mondays(5, 12)


CASES = {
    "a count": ([event(*MONDAYS, "RRULE:FREQ=WEEKLY;COUNT=2")], mondays(4, 11)),
    "until a date": ([event(*MONDAYS, "RRULE:FREQ=WEEKLY;UNTIL=20270111")], mondays(4, 11)),
    "floating, until an instant": (
        [
            event(
                "DTSTART:20270104T100000",
                "DURATION:PT1H",
                "RRULE:FREQ=WEEKLY;UNTIL=20270111T090000Z",
            )
        ],
        mondays(4, 11),
    ),
    "floating, with an instant left out and one moved": (
        [
            event(
                "DTSTART:20270104T100000",
                "DURATION:PT1H",
                "RRULE:FREQ=WEEKLY",
                "EXDATE:20270111T090000Z",
            ),
            event("RECURRENCE-ID:20270118T090000Z", *paris("19T1500")),
        ],
        [*mondays(4), "19 15:00-19 15:30"],
    ),
    "whole days, until local midnight in UTC": (
        [
            event(
                "DTSTART;VALUE=DATE:20270104",
                "TRANSP:OPAQUE",
                "RRULE:FREQ=WEEKLY;UNTIL=20270110T230000Z",
            )
        ],
        ["04 00:00-05 00:00", "11 00:00-12 00:00"],
    ),
    "weekdays of UTC, under the calendar's zone": (
        [
            "X-WR-TIMEZONE:America/Los_Angeles",
            event(
                "DTSTART:20270105T020000Z",
                "DURATION:PT1H",
                "RRULE:FREQ=WEEKLY;BYDAY=TU",
                "EXDATE:20270112T020000Z",
            ),
        ],
        ["05 03:00-05 04:00", "19 03:00-19 04:00"],
    ),
    "weekdays that fit only the calendar's zone": (
        [
            "X-WR-TIMEZONE:America/Los_Angeles",
            event(
                "DTSTART:20270105T020000Z", "DURATION:PT1H", "RRULE:FREQ=WEEKLY;BYDAY=MO;COUNT=2"
            ),
        ],
        ["05 03:00-05 04:00", "12 03:00-12 04:00"],
    ),
    "a time until a bare date": (
        [event(MONDAYS[1], "DTEND;VALUE=DATE:20270105")],
        ["04 10:00-05 00:00"],
    ),
    "left out and added": (
        [event(*MONDAYS, "RRULE:FREQ=WEEKLY", "EXDATE:20270111T090000Z", "RDATE:20270120T090000Z")],
        mondays(4, 18, 20),
    ),
    "a whole date left out": (
        [event(*MONDAYS, "RRULE:FREQ=WEEKLY", "EXDATE;VALUE=DATE:20270104,20270118")],
        mondays(11),
    ),
    "a period added": (
        [event(*MONDAYS, "RDATE;VALUE=PERIOD:20270105T090000Z/PT2H")],
        [*mondays(4), "05 10:00-05 12:00"],
    ),
    "one moved": (
        [changed(11, *paris("12T1500")), WEEKLY],
        [*mondays(4), "12 15:00-12 15:30", *mondays(18)],
    ),
    "one cancelled, one free": (
        [
            WEEKLY,
            changed(11, "STATUS:CANCELLED"),
            changed(18, *paris("18T1000"), "TRANSP:TRANSPARENT"),
        ],
        mondays(4),
    ),
    "moved from then on": (
        [WEEKLY, changed(11, *paris("11T1500"), reach=";RANGE=THISANDFUTURE")],
        [*mondays(4), "11 15:00-11 15:30", "18 15:00-18 15:30"],
    ),
    "an occurrence without its series": ([changed(11, *paris("12T1500"))], ["12 15:00-12 15:30"]),
    "a later version": (
        [event(*MONDAYS), event(*paris("05T0800"), "SEQUENCE:1")],
        ["05 08:00-05 08:30"],
    ),
    "two events with one UID": (
        [event(*MONDAYS), event(*paris("05T0800"))],
        [*mondays(4), "05 08:00-05 08:30"],
    ),
    "all day": ([event("DTSTART;VALUE=DATE:20270106", "TRANSP:OPAQUE")], ["06 00:00-07 00:00"]),
    "a birthday": ([event("DTSTART;VALUE=DATE:19900106", "RRULE:FREQ=YEARLY")], []),
    "away, by its mark or its title": (
        [
            event("DTSTART;VALUE=DATE:20270106", "X-MICROSOFT-CDO-BUSYSTATUS:OOF", uid="a"),
            event("DTSTART;VALUE=DATE:20270108", "SUMMARY:Out of office", uid="b"),
            event("DTSTART;VALUE=DATE:20270110", "SUMMARY:Away", "TRANSP:TRANSPARENT", uid="c"),
        ],
        ["06 00:00-07 00:00", "08 00:00-09 00:00"],
    ),
    "begun before the span": (
        [event("DTSTART;VALUE=DATE:20261230", "DTEND;VALUE=DATE:20270103", "TRANSP:OPAQUE")],
        ["30 00:00-03 00:00"],
    ),
    "free, cancelled or of no length": (
        [
            event(*MONDAYS, "TRANSP:TRANSPARENT", uid="a"),
            event(*MONDAYS, "X-MICROSOFT-CDO-BUSYSTATUS:FREE", uid="b"),
            event(*MONDAYS, "STATUS:CANCELLED", uid="c"),
            event(MONDAYS[1], "BEGIN:VALARM", "DURATION:PT5M", "END:VALARM", uid="d"),
            event(*MONDAYS, uid="from-our-feed@tasks.holistic"),
        ],
        [],
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_busy_time(ada, case):
    parts, expected = CASES[case]
    assert busy(ada, *parts) == expected


def test_an_all_day_event_follows_the_zone_of_the_plan(ada):
    leave = event("DTSTART;VALUE=DATE:20270106", "TRANSP:OPAQUE")
    tz = ZoneInfo("Pacific/Auckland")
    assert busy(ada, leave, start="2027-01-06", days=1, tz=tz) == ["06 00:00-07 00:00"]


def test_importing_again_changes_only_what_changed(api, ada):
    dentist = event(*paris("05T0800"), uid="dentist")
    mine = api.post(EVENTS, {"summary": "Lunch", "start": "2027-01-06T12:00"}).json()

    def changes(*parts, **fields):
        result = upload(api, "calendar", calendar(*parts), **fields)["result"]
        return result["added"], result["updated"], result["removed"]

    assert changes(WEEKLY, dentist) == (2, 0, 0)
    assert changes(WEEKLY, dentist) == (0, 0, 0)
    assert changes(dentist.replace("T0800", "T0900")) == (0, 1, 0)
    assert changes(dentist, replace="true") == (0, 1, 1)
    assert changes(event(*paris("05T0800"), "STATUS:CANCELLED", uid="dentist")) == (0, 0, 1)
    assert api.get(f"{EVENTS}?start=2027-01-04").json()["results"] == [mine]


def test_a_plan_goes_around_an_imported_meeting(api, ada):
    upload(api, "calendar", calendar(WEEKLY))
    plan = api.job("/api/user/ada/routine/generate", {"date": "2027-07-05"})["result"]
    times = [
        (t["starts_at"][11:16], t["ends_at"][11:16])
        for b in plan["time_blocks"]
        for t in b["tasks"]
    ]
    assert len(times) >= 10
    assert [(start, end) for start, end in times if start < "11:00" and end > "10:00"] == []


def test_only_its_member_reaches_an_event(api, ada, bob):
    mine = api.post(EVENTS, {"summary": "Lunch", "start": "2027-01-06T12:00"}).json()
    stranger, theirs = Api(member=bob), EVENTS.replace("ada", "bob")
    assert stranger.get(f"{theirs}?start=2027-01-06").json()["results"] == []
    assert stranger.delete(f"{theirs}/{mine['id']}").status_code == 404
    assert api.delete(f"{EVENTS}/{mine['id']}").status_code == 204
    assert not CalendarEvent.objects.exists()


def test_staff_add_an_event_on_the_members_clock(admin_client, ada):
    url = "/admin/routines/calendarevent/"
    form = {"member": ada.pk, "summary": "<b>Vet</b>", "start": "2027-01-06T12:00"}
    refused = admin_client.post(f"{url}add/", form | {"end": "2027-01-06T11:00"})
    assert "must be after the start" in refused.text
    admin_client.post(f"{url}add/", form | {"end": "2027-01-06T13:00"})
    assert busy(ada) == ["06 12:00-06 13:00"]
    for page in (url, f"{url}{CalendarEvent.objects.get().pk}/change/"):
        assert "Wed 06 Jan 2027, 12:00" in admin_client.get(page).text
        assert "<b>Vet" not in admin_client.get(page).text
