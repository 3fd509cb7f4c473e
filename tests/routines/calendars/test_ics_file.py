from datetime import date
from zoneinfo import ZoneInfo

import pytest

from holistic.errors import Invalid, TooLarge
from routines.calendars import ics_scanner, recurrence_limits
from routines.calendars.ics_file import read_calendar
from routines.calendars.uploaded_files import read_upload
from tests.routines.calendars.samples import MONDAYS, WEEKLY, calendar, event, own_zone


def read(content):
    upload = read_upload(content, "a.ics", ZoneInfo("Europe/Paris"), date(2027, 1, 1))
    return upload.by_file["a.ics"]


def repeating(rule):
    return calendar(event(*MONDAYS, f"RRULE:{rule}"))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "The file is empty"),
        (b"start,end\n1,2", "Line 1: This is not iCalendar"),
        (b"\x89PNG", "Line 1: This is not iCalendar"),
        (b"PK\x03\x04", "The zip is damaged"),
        (calendar("BEGIN:VFREEBUSY", "FREEBUSY:20270104T100000Z/PT1H"), "Line 4: .* free/busy"),
        (calendar(event("DTSTART;TZID=Europe:20270104T100000")), "Line 3: .* zone"),
        (calendar(WEEKLY)[:-30], "Line 3: The file ends inside this VEVENT"),
        (calendar("BEGIN:VEVENT"), "Line 3: .* has no END"),
        (calendar(event("SUMMARY:When?")), "Line 3: .* no DTSTART"),
        (calendar(event("DTSTART:tomorrow")), "Line 3: .* DTSTART is malformed"),
        (calendar(event(MONDAYS[1], "DTEND:20270101T100000Z")), "ends before it starts"),
        (calendar(event(MONDAYS[1], "DURATION:-PT1H")), "ends before it starts"),
        (calendar(event("DTSTART;TZID=Atlantis:20270104T100000")), "'Atlantis', is not known"),
        (repeating("FREQ=DAILY;INTERVAL=0"), "INTERVAL from 1"),
        (repeating("FREQ=OFTEN"), "RRULE is malformed"),
        (repeating("FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=30"), "never falls on any date"),
        (repeating("FREQ=HOURLY;BYSETPOS=2"), "BYSETPOS"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_with_nothing_readable_is_refused_with_the_line_and_cause(content, cause):
    with pytest.raises(Invalid, match=cause):
        read(content)


@pytest.mark.parametrize("rule", ["FREQ=SECONDLY", "FREQ=MINUTELY", "FREQ=DAILY;COUNT=999999999"])
def test_a_rule_that_expands_too_far_is_refused(rule):
    with pytest.raises(TooLarge, match=r"Line 3: .* more than 20,000 times"):
        read(repeating(rule))


def test_a_file_has_one_allowance_for_all_its_rules(monkeypatch):
    monkeypatch.setattr(recurrence_limits, "MAX_FILE_REPEATS", 1000)
    daily = [event(*MONDAYS, "RRULE:FREQ=DAILY", uid=uid) for uid in "ab"]
    assert len(read(calendar(daily[0])).events) == 1
    with pytest.raises(TooLarge, match="1,000 times in all"):
        read(calendar(*daily))


def test_one_files_own_zone_does_not_leak_into_the_next():
    meeting = event('DTSTART;TZID="Customized Time Zone":20270104T100000', "DURATION:PT1H")
    starts = [read(calendar(meeting, own_zone(z))).events[0].starts_at for z in ("+0530", "-0700")]
    assert [f"{start:%H:%M}" for start in starts] == ["04:30", "17:00"]


def test_reads_folded_escaped_text_with_any_line_ending():
    content = calendar(event("summary:Café\\, then\\nwalk", *MONDAYS[1:]))
    content = b"\xef\xbb\xbf" + content.replace(b"\xc3\xa9", b"\xc3\r\n \xa9").replace(b"\r", b"")
    assert [entry.summary for entry in read(content).events] == ["Café, then\nwalk"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
def test_reads_the_encodings_of_windows(encoding):
    content = calendar(event("SUMMARY:Zoë’s café", *MONDAYS[1:])).decode().encode(encoding)
    assert [entry.summary for entry in read(content).events] == ["Zoë’s café"]


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (event(*MONDAYS, "RRULE:RSCALE=CHINESE;FREQ=YEARLY"), "RSCALE"),
        (event(*MONDAYS, "RRULE:FREQ=SECONDLY"), "20,000 times"),
        (event(*MONDAYS, "EXDATE:" + "20270104T100000," * 20_000), "200,000 characters"),
        (event(*MONDAYS).removesuffix("END:VEVENT"), "no END"),
    ],
    ids=["scale", "rule", "size", "unfinished"],
)
def test_a_bad_event_is_named_and_the_rest_are_read(bad, cause):
    found = read(calendar(bad, event(*MONDAYS, uid="good")))
    assert [each.uid for each in found.events] == ["good"]
    (named,) = found.left_out
    assert named.startswith("Line 3: “Team meeting” was left out")
    assert cause in named


def test_rules_that_are_left_out_use_up_the_files_allowance_too(monkeypatch):
    monkeypatch.setattr(recurrence_limits, "MAX_FILE_REPEATS", 30_000)
    never = [event(*MONDAYS, "RRULE:FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=30", uid=n) for n in "ab"]
    with pytest.raises(TooLarge, match="in all"):
        read(calendar(WEEKLY, *never))


def invitation(uid, *guests):
    lines = (f"ATTENDEE;PARTSTAT={answer}:MAILTO:{who}@Example.com" for who, answer in guests)
    return event(*MONDAYS, *lines, uid=uid)


@pytest.mark.parametrize(
    ("more", "options", "is_free"),
    [
        ([], {}, False),
        ([], {"email": "ada@example.com"}, True),
        ([], {"owner_hints": ["https://host/calendar/ical/ada@example.com/x/basic.ics"]}, True),
        (["X-WR-CALNAME:sam@example.com"], {}, False),
        (['X-OWNER;CN="Ada":mailto:ada@example.com'], {}, True),
        ([invitation(n, ("ada", "ACCEPTED"), (n, "DECLINED")) for n in "xy"], {}, True),
    ],
    ids=["unknown", "given", "in the address", "another's", "Outlook", "on every invitation"],
)
def test_an_invitation_is_free_if_the_calendars_owner_declined(more, options, is_free):
    content = calendar(*more, invitation("one", ("ada", "DECLINED"), ("sam", "ACCEPTED")))
    found = read_calendar(content, ZoneInfo("UTC"), date(2027, 1, 1), **options)
    assert [each.uid for each in found.events if not each.is_busy] == ["one"] * is_free


def test_descriptions_and_attendees_are_not_kept():
    private = ("DESCRIPTION:PIN 1234", "ATTENDEE:mailto:someone@example.com")
    (entry,) = read(calendar(event(*MONDAYS, *private, "RRULE:FREQ=DAILY"))).events
    assert "RRULE:FREQ=DAILY" in entry.recurrence
    assert "1234" not in entry.recurrence
    assert "someone" not in entry.recurrence


def test_a_rule_is_bounded_however_late_it_starts_and_however_it_is_spelled():
    with pytest.raises(TooLarge, match="more than 20,000 times"):
        read(calendar(event("DTSTART:20400101T100000Z", "RRULE:FREQ=MINUTELY")))
    every = ",".join(map(str, range(24)))
    with pytest.raises(TooLarge, match="more than 48 times of day"):
        read(repeating(f"FREQ=YEARLY;COUNT=2;BYHOUR={every};BYMINUTE={every}"))


def test_a_rule_is_read_as_exchange_and_evolution_write_it():
    written = "FREQ=WEEKLY;X-EVOLUTION-ENDDATE=20270112T090000Z;COUNT=4;BYDAY=MO, TU"
    assert (
        read(repeating(written)).events == read(repeating("FREQ=WEEKLY;COUNT=4;BYDAY=MO,TU")).events
    )


def test_parts_that_pile_up_are_refused_as_they_come(monkeypatch):
    with pytest.raises(Invalid, match="Line 11: This X has no END"):
        read(calendar(*["BEGIN:X"] * 100))
    monkeypatch.setattr(ics_scanner, "MAX_ZONE_PARTS", 3)
    with pytest.raises(TooLarge, match="more than 3 time zones"):
        read(calendar(own_zone("+0100"), own_zone("+0200")))


@pytest.mark.parametrize(
    "content",
    [
        calendar("\n" * 5000),
        calendar(*[event(*MONDAYS)] * 5),
        calendar(event(*MONDAYS, *["RRULE:FREQ=YEARLY"] * 5)),
    ],
    ids=["lines", "versions of one event", "rules of one event"],
)
def test_reading_can_be_stopped_within_any_long_stretch(content):
    checks = []
    read_calendar(content, ZoneInfo("UTC"), date(2027, 1, 1), check=lambda: checks.append(1))
    assert len(checks) >= 5
