import logging
from datetime import timedelta

import pytest
from django.apps import apps
from django.utils import timezone

from holistic.jobs.context import JobContext
from holistic.jobs.models import Job
from holistic.jobs.runner import claim_next
from routines.calendars import ics_file, import_lock, refreshing
from routines.calendars.downloading import download
from routines.calendars.secret_addresses import checked_address
from routines.calendars.store_download import store_download
from routines.models import CalendarEvent, Subscription
from routines.profiles import refit
from tests.routines.calendars.samples import MONDAYS, calendar, event
from tests.routines.uploading import upload
from tests.support.api import Api, run_jobs
from tests.support.site import Page

CALENDARS, EVENTS = "/api/user/ada/calendars", "/api/user/ada/calendar/events"
SECRET = "/private-5ec4e7/basic.ics"


def page(*titles, stamp="20270101T000000Z", **options):
    parts = [event(f"SUMMARY:{t}", *MONDAYS[1:], f"DTSTAMP:{stamp}", uid=t[0]) for t in titles]
    return Page(calendar(*parts), **options)


def titles():
    return sorted(map(str, CalendarEvent.objects.all()))


@pytest.fixture
def work(api, ada, site, settings):
    """The path of a subscription that has been read once."""
    settings.HOLISTIC_ALLOW_PRIVATE_URLS = True
    site.pages[SECRET] = page("Audit", "Briefing")
    new = {"name": "Work", "url": site.url.replace("http", "webcal") + SECRET}
    made = api.post(CALENDARS, new, headers={"Idempotency-Key": "first"}).json()
    run_jobs()
    return f"/api/calendars/{made['id']}"


def test_a_calendar_owns_its_events_and_keeps_corrections(api, site, work, monkeypatch):
    reasons, audit = [], f"{EVENTS}/{CalendarEvent.objects.get(uid='A').id}"
    assert api.patch(audit, {"kind": "travel"}).json()["calendar"] == "Work"
    assert api.delete(audit).status_code == api.patch(audit, {"summary": "x"}).status_code == 409
    upload(api, "calendar", page("Audit of mine").body, replace="true", calendar="Work")
    monkeypatch.setattr(refit, "_listeners", [lambda member, reason: reasons.append(reason)])
    site.pages[SECRET] = page("Audit, moved", "Call")
    result = api.job(f"{work}/refresh")["result"]
    assert result == {"events": 2, "added": 1, "updated": 1, "removed": 1, "left_out": []}
    assert titles() == ["Audit of mine", "Audit, moved", "Call"]
    assert api.get(audit).json()["kind"] == "travel"
    assert api.delete(work).status_code == 204
    assert titles() == ["Audit of mine"]
    assert reasons == ["the calendar changed", "a calendar was removed"]


def test_an_unchanged_calendar_is_not_read_again(api, site, work, monkeypatch):
    monkeypatch.delattr(ics_file, "read_calendar")
    validators = {"ETag": '"7"', "Last-Modified": "Fri, 01 Jan 2027 00:00:00 GMT"}
    site.pages[SECRET] = page("Briefing", "Audit", stamp="20270102T000000Z", headers=validators)
    for _ in range(2):
        assert api.job(f"{work}/refresh")["result"]["events"] == 2
    sent = [site.asked[-1][name] for name in ("If-None-Match", "If-Modified-Since")]
    assert sent == list(validators.values())


def test_a_failure_keeps_the_last_good_copy_and_shows_its_age(api, site, work, time_machine):
    time_machine.move_to(timezone.now() + timedelta(hours=2))
    cut_off = Page(page("Audit").body[:-15])
    for bad, cause in [(Page(status=404), "404"), (Page(b"<html>"), "not iCal"), (cut_off, "ends")]:
        site.pages[SECRET] = bad
        assert api.job(f"{work}/refresh")["error"]["code"] == "fetch_failed"
        shown = api.get(work).json()
        assert cause in shown["error"]
        assert shown["age_seconds"] >= 7200
    site.pages[SECRET] = Page(page("Audit", "Briefing").body.replace(b"T110000", b"T090000", 1))
    api.job(f"{work}/refresh")
    shown = api.get(work).json()
    assert (shown["error"], len(shown["left_out"]), titles()) == (None, 1, ["Audit", "Briefing"])


def test_the_schedule_refreshes_what_is_due(site, work):
    site.pages[SECRET] = page("Call")
    for minutes, expected in [(20, ["Audit", "Briefing"]), (31, ["Call"])]:
        refreshing.queue_refreshes(timezone.now() + timedelta(minutes=minutes))
        run_jobs()
        assert titles() == expected


def test_planning_takes_in_a_prompt_answer_and_leaves_a_slow_one(api, site, work, monkeypatch):
    def plan():
        api.post("/api/user/ada/routine/generate", {"date": "2027-01-04", "force_new": True})
        job = claim_next(Job.objects.filter(kind="routines.generate"))
        refreshing.refresh_before_planning(context := JobContext(job))
        context.finish({})

    site.pages[SECRET] = page("Call")
    plan()
    run_jobs()
    site.pages[SECRET] = Page(status=500)
    assert api.job("/api/user/ada/routine/generate", {"date": "2027-01-04"})["error"] is None
    assert "500" in api.get(work).json()["error"]
    monkeypatch.setattr(refreshing, "PLAN_WAITS_SECONDS", 0.05)
    site.pages[SECRET] = page("Demo", delay=0.3)
    plan()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(refreshing, "download", lambda *_, **__: pytest.fail("It was asked again."))
        plan()
    assert titles() == ["Call"]
    run_jobs()
    assert titles() == ["Demo"]


def test_jobs_take_turns_and_an_overtaken_download_is_dropped(api, site, work):
    subscription = Subscription.objects.get()
    site.pages[SECRET] = page("Older")
    older = download(subscription, 10)
    site.pages[SECRET] = page("Newer")
    api.post(f"{work}/refresh")
    api.post("/api/user/ada/routine/generate", {})
    first, second = (JobContext(claim_next(Job.objects.all())) for _ in range(2))
    with import_lock.import_lock(first):
        assert not import_lock._take(second)
    store_download(second, subscription, download(subscription, 10))
    store_download(first, subscription, older)
    assert titles() == ["Newer"]


def test_the_address_is_nowhere_to_be_read(api, admin_client, ada, site, work, caplog):
    caplog.set_level(logging.DEBUG)
    admin, url = "/admin/routines/subscription/", f"{site.url}/gone{SECRET}"
    form = {"member": ada.pk, "name": "Home", "url": url}
    answers = [admin_client.post(f"{admin}add/", form) for _ in range(2)]
    assert "already subscribes" in answers[1].text
    run_jobs()
    home = f"{admin}{Subscription.objects.get(name='Home').pk}"
    admin_client.post(f"{home}/change/", {"name": "House", "url": f"{url}?again"})
    run_jobs()
    answers += [admin_client.get(f"{home}/{each}/") for each in ("delete", "history", "change")]
    assert "answered 404" in answers[-1].text
    answers += [api.get(CALENDARS), api.post(CALENDARS, {"url": f"ftp://x{SECRET}"})]
    rows = [list(model._base_manager.values()) for model in apps.get_models()]
    export = api.get("/api/user/ada/export").getvalue()
    everything = f"{[each.content for each in answers]} {rows} {export} {caplog.text}"
    assert "House" in everything
    assert "5ec4e7" not in everything


def test_strangers_and_private_addresses_are_refused(api, bob, site, work, settings):
    stranger = Api(member=bob)
    tries = [stranger.get(work), stranger.delete(work), stranger.post(f"{work}/refresh")]
    assert {each.status_code for each in tries} == {404}
    settings.HOLISTIC_ALLOW_PRIVATE_URLS = False
    assert list(api.post(CALENDARS, {"url": site.url}).json()["errors"]) == ["url"]
    assert api.job(f"{work}/refresh")["error"]["code"] == "address_refused"
    assert len(site.asked) == 1
    assert checked_address(" WEBCAL://example.com/a ") == ("https://example.com/a", "example.com")
