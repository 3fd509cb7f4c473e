from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone
from standardwebhooks.webhooks import Webhook as Verifier

from holistic.events import sending
from holistic.events.models import Delivery, Webhook
from holistic.events.recording import record_event
from holistic.events.sending import Sender
from tests.support.site import Page

DELIVERIES = "/admin/events/delivery/"


@pytest.fixture
def subscribe(api, site, settings, monkeypatch):
    settings.HOLISTIC_ALLOW_PRIVATE_URLS = True
    monkeypatch.setattr(sending, "LOOK_SECONDS", 0.005)

    def add(path="/hook", page=None, **fields):
        site.pages[path] = page or Page(b"A long page. " * 1000)
        answer = api.post("/api/webhooks", {"url": site.url + path, **fields})
        assert answer.status_code == 201, answer.json()
        return answer.json()

    return add


def happen(kind="plan.updated", member=None):
    record_event(kind, member=member, data={"plan_id": "é"})


def send():
    sender = Sender()
    sender.step(timezone.now())
    while sender.on_their_way:
        sender.step(timezone.now())


def test_a_delivery_is_the_event_signed_with_a_secret_that_is_shown_once(api, ada, site, subscribe):
    happen()
    webhook = subscribe(events=["plan.updated"])
    happen("plan.created")
    happen(member=ada)
    send()
    send()
    ((_, headers, body),) = site.posted
    event = api.get("/api/events?after=2").json()["results"][0]
    secret = webhook.pop("secret")
    assert Verifier(secret).verify(body, dict(headers)) == event
    assert headers["webhook-id"] == "3"
    assert api.get("/api/webhooks").json()["results"] == [webhook]
    assert secret.removeprefix("whsec_") not in str(Webhook.objects.values().get())


def test_retries_begin_in_seconds_go_on_for_a_day_and_can_be_resent(site, subscribe, admin_client):
    subscribe(page=Page(status=500))
    happen()
    send()
    began, delivery = timezone.now(), Delivery.objects.get()
    assert timedelta(seconds=1) < delivery.next_try_at - began < timedelta(seconds=3)
    while delivery.next_try_at:
        with time_machine.travel(delivery.next_try_at):
            send()
        delivery.refresh_from_db()
    assert (delivery.status, delivery.tries, len(site.posted)) == ("failed", 11, 11)
    assert timedelta(hours=24) < delivery.last_try_at - began < timedelta(hours=31)
    assert "The receiver answered 500." in admin_client.get(DELIVERIES).text
    site.pages["/hook"] = Page(status=204)
    admin_client.post(DELIVERIES, {"action": "send_again", "_selected_action": delivery.pk})
    send()
    assert Delivery.objects.get().status == "delivered"
    assert {headers["webhook-id"] for _, headers, _ in site.posted} == {"1"}


def test_a_receiver_that_hangs_delays_no_other_and_a_killed_sender_loses_nothing(site, subscribe):
    dead, live = subscribe("/dead", Page(delay=60))["id"], subscribe()["id"]
    for _ in range(10):
        happen()
    sender = Sender()
    sender.step(timezone.now())
    while Delivery.objects.filter(webhook=live, status="pending").exists():
        sender.step(timezone.now())
    assert sender.on_their_way == {dead: sending.AT_ONCE_FOR_A_WEBHOOK}
    site.pages["/dead"] = Page()
    with time_machine.travel(timezone.now() + sending.CLAIM):
        send()
    assert Delivery.objects.filter(status="delivered").count() == 20


def test_a_receiver_can_ask_for_a_pause_or_for_no_more(api, subscribe):
    busy = subscribe("/busy", Page(status=429, headers={"Retry-After": "600"}))["id"]
    gone = subscribe("/gone", Page(status=410))["id"]
    moved = subscribe("/moved", Page(status=302, headers={"Location": "/gone"}))["id"]
    happen()
    send()
    wait = Delivery.objects.get(webhook=busy).next_try_at - timezone.now()
    assert wait > timedelta(seconds=500)
    assert api.get(f"/api/webhooks/{gone}").json()["is_active"] is False
    assert Delivery.objects.get(webhook=moved).outcome == "The receiver answered 302."
    assert api.patch(f"/api/webhooks/{gone}", {"is_active": True}).json()["is_active"] is True
    assert api.delete(f"/api/webhooks/{gone}").status_code == 204
    assert Delivery.objects.count() == 2


def test_a_private_address_is_refused_when_given_and_when_resolved(
    api, site, own_servers, subscribe, settings
):
    webhook = f"/api/webhooks/{subscribe()['id']}"
    settings.HOLISTIC_ALLOW_PRIVATE_URLS = False
    private = {"url": site.url}
    for refused in (api.post("/api/webhooks", private), api.patch(webhook, private)):
        assert (refused.status_code, list(refused.json()["errors"])) == (400, ["url"])
    own_servers[1]["app.example"] = ["127.0.0.1"]
    api.patch(webhook, {"url": f"https://app.example:{site.server_port}/hook"})
    happen()
    send()
    assert "private" in Delivery.objects.get().outcome
    assert site.posted == []
    assert api.patch(webhook, {"events": ["plan.eaten"]}).status_code == 400


def test_admin_adds_changes_and_deletes_a_webhook(admin_client, site, subscribe):
    add, fields = "/admin/events/webhook/add/", {"is_active": "on", "events": ["task.due"]}
    assert "not a web address" in admin_client.post(add, fields | {"url": "ftp://x"}).text
    assert "whsec_" in admin_client.post(add, fields | {"url": site.url}).text
    page = f"/admin/events/webhook/{Webhook.objects.get(events=['task.due']).pk}"
    admin_client.post(f"{page}/change/", {"url": site.url, "is_active": "on"})
    happen()
    send()
    assert "1 pending, 0 failed" in admin_client.get("/admin/events/webhook/").text
    admin_client.post(f"{page}/delete/", {"post": "yes"})
    assert not Webhook.objects.exists()
