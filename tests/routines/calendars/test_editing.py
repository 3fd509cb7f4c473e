import pytest

from routines.models import CalendarEvent
from routines.profiles import refit
from tests.routines.calendars.samples import MONDAYS, WEEKLY, event
from tests.routines.calendars.storing import store
from tests.support.api import Api, run_jobs

EVENTS = "/api/user/ada/calendar/events"
WORK = {"summary": "Work", "start": "2027-03-21T09:00", "end": "2027-03-21T17:00"}


def listed(api, *names, start="2027-03-20", end="2027-04-04"):
    found = api.get(f"{EVENTS}?start={start}&end={end}").json()["results"]
    return [" ".join(str(each[name]) for name in names) for each in found]


def test_a_series_starts_on_its_rules_first_date_and_keeps_its_hour(api, ada):
    for _ in range(2):
        made = api.post(
            EVENTS, WORK | {"rrule": "rrule:freq=weekly;byday=mo;until=20270329"}
        ).json()
    assert made["rrule"] == "FREQ=WEEKLY;UNTIL=20270329T215959Z;BYDAY=MO"
    assert listed(api, "start", "kind") == [
        "2027-03-22T09:00:00+01:00 work",
        "2027-03-29T09:00:00+02:00 work",
    ]
    api.patch(f"{EVENTS}/{made['id']}", {"start": "2027-03-22T10:00", "kind": "other"})
    assert listed(api, "end", "kind")[1] == "2027-03-29T18:00:00+02:00 other"
    api.patch(f"{EVENTS}/{made['id']}", {"rrule": None, "kind": None})
    assert listed(api, "repeats", "kind") == ["False work"]


@pytest.mark.parametrize(
    "rule",
    [
        "weekdays",
        "FREQ=OFTEN",
        "BYDAY=MO",
        "FREQ=SECONDLY",
        "FREQ=DAILY;COUNT=0",
        "FREQ=DAILY;UNTIL=20200101",
        "FREQ=DAILY;COLOUR=RED",
        "FREQ=DAILY\nSTATUS:CANCELLED",
    ],
)
def test_a_bad_rule_is_refused(api, ada, rule):
    assert list(api.post(EVENTS, WORK | {"rrule": rule}).json()["errors"]) == ["rrule"]


def test_a_whole_day_is_free_unless_it_says_otherwise(api, ada):
    day = {"start": "2027-03-22", "rrule": "FREQ=YEARLY"}
    birthday = api.post(EVENTS, day | {"summary": "Birthday"}).json()
    api.post(EVENTS, day | {"summary": "Away"})
    api.post(EVENTS, day | {"summary": "Conference", "is_busy": True})
    assert listed(api, "summary", "is_busy") == ["Away True", "Birthday False", "Conference True"]
    assert api.patch(f"{EVENTS}/{birthday['id']}", birthday).json() == birthday


def test_a_correction_outlasts_an_import_that_changes_the_event(api, ada):
    store(ada, WEEKLY, event(*MONDAYS, uid="single"))
    run_jobs()
    for each in CalendarEvent.objects.all():
        api.patch(f"{EVENTS}/{each.id}", {"kind": "meal", "is_busy": False})
    store(ada, *(e.replace("T11", "T12") for e in (WEEKLY, event(*MONDAYS, uid="single"))))
    shown = listed(api, "end", "kind", "is_busy", start="2027-01-04", end="2027-01-04")
    assert shown == ["2027-01-04T12:00:00+01:00 meal False"] * 2
    series = CalendarEvent.objects.get(uid="one")
    assert api.patch(f"{EVENTS}/{series.id}", {"summary": "Mine"}).status_code == 409


def test_each_real_change_asks_for_a_refit(api, ada, bob, monkeypatch):
    reasons = []
    monkeypatch.setattr(refit, "_listeners", [lambda member, reason: reasons.append(reason)])
    path = f"{EVENTS}/{api.post(EVENTS, WORK).json()['id']}"
    assert Api(member=bob).patch(path.replace("/ada/", "/bob/"), {}).status_code == 404
    for _ in range(2):
        api.patch(path, {"is_busy": False})
        store(ada, WEEKLY)
    api.delete(path)
    assert reasons == [
        "an event was added",
        "an event was changed",
        "the calendar changed",
        "an event was deleted",
    ]


def test_staff_change_an_event_and_correct_an_imported_one(api, admin_client, ada):
    url = "/admin/routines/calendarevent/"
    admin_client.post(f"{url}add/", WORK | {"member": ada.pk, "rrule": "FREQ=DAILY;COUNT=2"})
    page = f"{url}{CalendarEvent.objects.get().pk}/change/"
    assert 'value="2027-03-21T09:00"' in admin_client.get(page).text
    admin_client.post(page, WORK | {"all_day": "on", "chosen_busy": "True"})
    assert listed(api, "is_all_day", "is_busy", "repeats") == ["True True False"]
    store(ada, WEEKLY)
    page = f"{url}{CalendarEvent.objects.get(uid='one').pk}/change/"
    assert "FREQ=WEEKLY" in admin_client.get(page).text
    admin_client.post(page, {"chosen_kind": "exercise"})
    assert listed(api, "kind")[1:] == ["exercise"] * 2
