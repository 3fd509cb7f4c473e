"""An import is written in many transactions, and still takes effect at once or not at all."""

import json
from contextlib import contextmanager
from datetime import timedelta

import pytest
from django.utils import timezone

from holistic.accounts.members import member_transaction
from holistic.jobs.context import JobContext
from holistic.jobs.models import Job
from holistic.jobs.queue import cancel
from routines.calendars import importing
from routines.calendars.editing import delete_events
from routines.calendars.maintenance import queue_maintenance
from routines.models import CalendarEvent
from tests.routines.calendars.samples import calendar, event
from tests.routines.calendars.storing import store
from tests.routines.uploading import upload
from tests.support.api import run_jobs

ONCE = ("DTSTART:20270105T090000Z", "DURATION:PT1H")
DAILY = (*ONCE, "RRULE:FREQ=DAILY")
OLD = [
    event("SUMMARY:old", *ONCE, uid="changed"),
    event("SUMMARY:old series", *DAILY, uid="series"),
    event("SUMMARY:gone", *ONCE, uid="gone"),
    event("SUMMARY:same", *ONCE, uid="same"),
]
NEW = [
    event("SUMMARY:new", *ONCE, uid="changed"),
    event("SUMMARY:new series", *DAILY, uid="series"),
    event("SUMMARY:added", *ONCE, uid="added"),
    event("SUMMARY:same", *ONCE, uid="same"),
]
BEFORE, AFTER = ["gone", "old", "old series", "same"], ["added", "new", "new series", "same"]


@pytest.fixture(autouse=True)
def _an_older_import(ada, monkeypatch, time_machine):
    time_machine.move_to("2027-01-01T12:00Z")
    monkeypatch.setattr(importing, "EVENTS_AT_ONCE", 1)
    store(ada, *OLD)
    run_jobs()


def ids(api):
    listed = api.get("/api/user/ada/calendar/events?start=2027-01-05&end=2027-01-05")
    return {each["summary"]: each["id"] for each in listed.json()["results"]}


def shown(api):
    """What the list, the export and admin agree that the calendar holds."""
    export = json.loads(api.get("/api/user/ada/export").getvalue())["calendar_events"]
    assert {row["summary"]: row["id"] for row in export} == ids(api)
    assert sorted(map(str, CalendarEvent.objects.all())) == sorted(ids(api))
    return sorted(ids(api))


def calling(member, after_each):
    @contextmanager
    def writing():
        with member_transaction(member):
            yield
        after_each()

    return writing


def test_nothing_shows_until_the_last_transaction_and_ids_stay(api, ada):
    old, seen = ids(api), []
    store(ada, *NEW, replace=True, writing=calling(ada, lambda: seen.append(shown(api))))
    assert seen == [*[BEFORE] * 5, AFTER]
    assert [ids(api)["new"], ids(api)["new series"]] == [old["old"], old["old series"]]
    run_jobs()
    assert sorted(map(str, CalendarEvent.all_rows.all())) == shown(api) == AFTER


def test_a_cancelled_import_changes_nothing_and_its_rows_are_cleared(api, ada, monkeypatch):
    writing = JobContext.writing

    def cancelled_midway(job_context):
        if job_context.job.upload_name and CalendarEvent.all_rows.count() == len(OLD) + 2:
            cancel(Job.objects.get(pk=job_context.job.pk))
        return writing(job_context)

    monkeypatch.setattr(JobContext, "writing", cancelled_midway)
    assert upload(api, "calendar", calendar(*NEW), replace="true")["status"] == "cancelled"
    assert shown(api) == BEFORE

    queue_maintenance(timezone.now())
    run_jobs()
    rows = sorted((str(row), row.removed_in) for row in CalendarEvent.all_rows.all())
    assert rows == [(summary, None) for summary in BEFORE]


def test_what_a_crashed_import_wrote_does_not_ride_in_with_the_next(api, ada):
    def crash():
        if CalendarEvent.all_rows.count() == len(OLD) + 3:
            raise SystemExit

    with pytest.raises(SystemExit):
        store(ada, *NEW, replace=True, writing=calling(ada, crash))
    store(ada, event("SUMMARY:unrelated", *ONCE))
    assert shown(api) == [*BEFORE, "unrelated"]


def test_an_event_that_is_deleted_during_an_import_stays_deleted(api, ada):
    def delete():
        if CalendarEvent.all_rows.filter(summary="new series").exists():
            delete_events(member=ada, ids=[CalendarEvent.objects.get(uid="series").id])

    store(ada, *NEW, replace=True, writing=calling(ada, delete))
    assert shown(api) == ["added", "new", "same"]


def test_staff_delete_a_series_and_its_stored_dates_go_at_once(api, admin_client, ada):
    assert "old series" in str(ada.calendar_days.get(date="2027-01-05").repeats)
    keys = list(CalendarEvent.objects.exclude(uid="same").values_list("pk", flat=True))
    form = {"action": "delete_selected", "_selected_action": keys, "post": "yes"}
    admin_client.post("/admin/routines/calendarevent/", form)
    assert shown(api) == ["same"]
    assert not ada.calendar_days.exists()


def test_the_stored_days_move_on_with_the_date(ada, time_machine):
    def stored():
        queue_maintenance(timezone.now())
        run_jobs()
        days = sorted(ada.calendar_days.values_list("date", flat=True))
        return str(days[0]), str(days[-1]), len(days)

    assert stored() == ("2026-11-27", "2027-05-11", 166)
    time_machine.shift(timedelta(days=31))
    assert stored() == ("2026-12-28", "2027-06-11", 166)
    assert Job.objects.count() == 2
