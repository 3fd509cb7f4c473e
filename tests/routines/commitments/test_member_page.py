from html import unescape

import pytest
from django.urls import reverse

from tests.support.forms import forms_of


@pytest.fixture
def page(admin_client, ada):
    """`page.form(view, *ids)(**typed)` fills in one of the page's forms, as a browser would."""

    class Page:
        def text(self):
            return unescape(admin_client.get(reverse("admin:member", args=[ada.pk])).text)

        def form(self, view, *ids):
            address = reverse(f"admin:routines_life_{view}", args=[ada.pk, *ids])
            fields = forms_of(admin_client.get(reverse("admin:member", args=[ada.pk])))[address]
            return lambda **typed: admin_client.post(address, fields | typed).json()

    return Page()


def test_hours_take_7_pm_by_weekday_and_keep_what_changed_meanwhile(api, page):
    send = page.form("hours")
    assert send(sleep_hours="30")["errors"] == {"sleep_hours": ["It must be 14 or less."]}
    api.patch("/api/user/ada/routine/profile", {"weekly_hours": {"sun": {"wake_time": "09:00"}}})
    send(
        wake_time="7 am", bed_time="10:30 pm", breakfast="", **{"weekly_hours.sat.bed_time": "1 am"}
    )
    profile = api.get("/api/user/ada/routine/profile").json()
    assert profile["weekly_hours"] == {"sat": {"bed_time": "01:00"}, "sun": {"wake_time": "09:00"}}
    assert profile["meals"] == ["lunch", "dinner"]
    assert "<dt>Mon to Fri</dt><dd>Up at 07:00, bed at 22:30</dd>" in page.text()


def test_a_commitment_keeps_a_rule_that_was_not_touched(api, ada, page):
    add = page.form("commitment_new")
    assert list(add(title="Insulin", is_medication="on")["errors"]) == ["time"]
    rule = "FREQ=MONTHLY;BYDAY=MO,TU;BYSETPOS=-1"
    add(title="Weigh in", days=rule, time="7 pm")
    saved = page.form("commitment_save", ada.commitments.get().pk)(time="on waking")
    assert saved["message"] == "Saved “Weigh in”: Every month on the last of Mon, Tue on waking."
    assert ada.commitments.get().rrule == rule


def test_events_are_entered_in_words_on_the_clock_where_they_will_be(api, ada, page):
    away = {"start": "2099-02-01", "start_time": "3 pm", "end": "2099-02-08", "end_time": "noon"}
    page.form("trip_new")(timezone="Tokyo", **away)
    add = page.form("event_new")
    shift = {"start": "2099-01-12", "start_time": "7 pm", "end_time": "7 am", "rrule": "mon, tue"}
    add(summary="Ward 4", kind="work", **shift)
    add(summary="Sushi", start="2099-02-03", start_time="7 pm")
    sushi = ada.calendar_events.get(summary="Sushi")
    page.form("event_save", sushi.id)(end_time="9 pm", is_busy="free")
    sushi.refresh_from_db()
    assert (f"{sushi.starts_at:%H:%M}", sushi.chosen_busy) == ("10:00", False)
    text = page.text()
    assert "Mon, Tue, 19:00 to 07:00, from 12 Jan 2099" in text
    assert "Tue 3 Feb 2099, 19:00 to 21:00 in Asia/Tokyo" in text
    assert "Sun 1 Feb 2099, 15:00 to Sun 8 Feb 2099, 12:00" in text
