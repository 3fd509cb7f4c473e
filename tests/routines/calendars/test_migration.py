from datetime import UTC, datetime, timedelta

from django.utils import timezone

from routines.calendars.maintenance import queue_maintenance
from routines.models import CalendarDay, CalendarEvent
from tests.releases.test_upgrade import migrate
from tests.routines.calendars.samples import calendar, event
from tests.support.api import Api, run_jobs

START = datetime(2020, 1, 1, 9, tzinfo=UTC)
DAILY = calendar(event("DTSTART:20200101T090000Z", "DTEND:20200101T100000Z", "RRULE:FREQ=DAILY"))


def test_released_events_keep_their_ids_and_their_days_get_stored(transactional_db, ada):
    ada.timezone = "Asia/Tokyo"
    ada.save()
    before = migrate([("routines", "0004_jobs_point_to_revisions")])
    rows = {
        "short": {"ends_at": START + timedelta(hours=1)},
        "long": {"ends_at": datetime(9999, 12, 31, 23, 59, 59, tzinfo=UTC)},
        "series": {"ends_at": START + timedelta(hours=1), "recurrence": DAILY.decode()},
    }
    create = before.get_model("routines", "CalendarEvent").objects.create
    ids = {
        kind: create(member_id=ada.pk, uid=kind, starts_at=START, **fields).pk
        for kind, fields in rows.items()
    }
    yearly = event("DTSTART;VALUE=DATE:20190102", "TRANSP:OPAQUE", "RRULE:FREQ=YEARLY")
    day = {"starts_at": START, "ends_at": START, "is_all_day": True, "is_floating": True}
    for title in ("Birthday", "Away"):
        text = calendar(yearly.replace("TRANSP", f"SUMMARY:{title}\r\nTRANSP")).decode()
        create(member_id=ada.pk, uid=title, summary=title, recurrence=text, **day)
    migrate()

    listed = Api().get("/api/user/ada/calendar/events?start=2020-01-02&end=2020-01-02").json()
    whole_days = {e["summary"]: e["is_busy"] for e in listed["results"] if e["is_all_day"]}
    assert whole_days == {"Birthday": False, "Away": True}
    CalendarEvent.all_rows.filter(is_all_day=True).delete()
    assert dict(CalendarEvent.objects.values_list("shape", "id")) == ids
    listed = Api().get("/api/user/ada/calendar/events?start=2020-01-01&end=2020-01-01").json()
    assert {each["id"] for each in listed["results"]} == set(map(str, ids.values()))
    queue_maintenance(timezone.now())
    run_jobs()
    assert len(CalendarDay.objects.get(date=timezone.now().date()).repeats) == 1
