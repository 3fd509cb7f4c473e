from datetime import UTC, datetime

import pytest

from holistic.errors import Invalid
from holistic.llm.tools import ToolContext, call_tool

NOW = datetime(2027, 1, 11, 8, tzinfo=UTC)


def act(member, action, **arguments):
    return call_tool("calendar_action", ToolContext(member, NOW), {"action": action, **arguments})


def listed(member, **span):
    return [
        (e["summary"], e["start"], e["end"]) for e in act(member, "list", **span).data["events"]
    ]


def test_creates_once_and_lists_the_coming_week(ada):
    for _ in range(2):
        act(ada, "create", summary="Dentist", start="2027-01-12T09:30")
    act(
        ada,
        "create",
        summary="Call",
        start="2027-01-11 09:00",
        end="2027-01-11 09:15",
        timezone="America/New_York",
    )
    act(ada, "create", summary="Away", start="2027-01-20", end="2027-01-21")
    assert listed(ada) == [
        ("Call", "2027-01-11T15:00:00+01:00", "2027-01-11T15:15:00+01:00"),
        ("Dentist", "2027-01-12T09:30:00+01:00", "2027-01-12T10:30:00+01:00"),
    ]
    assert listed(ada, start="2027-01-21", end="2027-01-21") == [
        ("Away", "2027-01-20T00:00:00+01:00", "2027-01-22T00:00:00+01:00")
    ]


def test_deletes_all_that_are_named_or_none(ada, bob):
    mine, theirs = (
        act(m, "create", summary="Gym", start="2027-01-12T18:00").data["id"] for m in (ada, bob)
    )
    assert not act(ada, "delete", event_ids=[mine, theirs]).ok
    assert not act(ada, "delete", event_ids=[mine, "the gym"]).ok
    assert (len(listed(ada)), len(listed(bob))) == (1, 1)
    assert act(ada, "delete", event_ids=[mine]).message == "Deleted “Gym”."
    assert (len(listed(ada)), len(listed(bob))) == (0, 1)


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"summary": None}, "summary"),
        ({"start": "tomorrow"}, "start"),
        ({"start": "0001-01-01T00:00"}, "start"),
        ({"end": "2027-01-12T08:00"}, "end"),
        ({"end": "2027-01-13"}, "end"),
        ({"timezone": "Paris"}, "timezone"),
        ({"action": "delete", "summary": None}, "event_ids"),
    ],
)
def test_bad_arguments_name_their_field(ada, change, field):
    with pytest.raises(Invalid) as refusal:
        act(ada, **{"action": "create", "summary": "Gym", "start": "2027-01-12T09:00"} | change)
    assert list(refusal.value.errors) == [field]
    assert listed(ada) == []


def test_a_long_list_is_cut_and_says_so(ada, monkeypatch):
    monkeypatch.setattr("routines.tools.calendar.MAX_LISTED", 2)
    for day in (12, 13, 14):
        act(ada, "create", summary="Dentist", start=f"2027-01-{day}T09:30")
    result = act(ada, "list")
    assert result.message == "Events in that time: 3. The first 2 are shown."
    assert len(result.data["events"]) == 2


def test_creates_a_series_and_corrects_it(ada):
    rule = "FREQ=WEEKLY;BYDAY=TU,TH"
    made = act(ada, "create", summary="Hawks", start="2027-01-12T18:00", rrule=rule).data
    act(ada, "update", event_ids=[made["id"]], kind="exercise", is_busy=False)
    shown = [(each["kind"], each["is_busy"]) for each in act(ada, "list").data["events"]]
    assert (made["kind"], shown) == ("other", [("exercise", False)] * 2)


def test_a_day_may_be_named_and_an_event_found_by_its_title(ada):
    made = act(ada, "create", summary="Book club", start="Friday 7 pm")
    assert made.message.startswith("“Book club” is on the calendar: Friday 20")
    assert made.message.endswith(" at 19:00.")
    moved = act(ada, "update", summary="the club", start="tomorrow 18:00", end="tomorrow 19:30")
    assert (moved.data["summary"], moved.data["end"][11:16]) == ("Book club", "19:30")
    assert act(ada, "delete", summary="book club").message == "Deleted “Book club”."


@pytest.mark.parametrize("again", [{"start": "Saturday 09:00"}, {"rrule": "FREQ=WEEKLY"}])
def test_a_title_deletes_neither_one_of_several_events_nor_a_series(ada, again):
    gym = {"summary": "Gym", "start": "Friday 09:00"}
    if "start" in again:
        act(ada, "create", **gym)
    act(ada, "create", **gym | again)
    refused = act(ada, "delete", summary="gym")
    assert (refused.ok, refused.data["candidates"][0]["summary"]) == (False, "Gym")


def test_someone_who_is_up_past_midnight_is_asked_which_day_tomorrow_is(api, ada):
    api.patch("/api/user/ada/routine/profile", {"wake_time": "15:00", "bed_time": "07:00"})
    at_night = ToolContext(ada, datetime(2027, 1, 12, 2, tzinfo=UTC))
    event = {"action": "create", "summary": "Dentist", "start": "tomorrow 16:00"}
    asked = call_tool("calendar_action", at_night, event)
    assert (asked.ok, "Tuesday 2027-01-12 or Wednesday" in asked.message) == (False, True)
    assert call_tool("calendar_action", at_night, event | {"start": "Tuesday 16:00"}).ok
