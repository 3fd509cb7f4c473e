import json

from django.db.models import F
from prometheus_client.parser import text_string_to_metric_families

from holistic.alerts.models import Gravity, Kind
from holistic.alerts.raising import raise_alert
from holistic.metrics import counting
from holistic.metrics.models import Total
from tests.support.api import run_jobs
from tests.support.chat import respond

CHAT = "/api/user/<str:user_id>/chat"


def test_metrics_need_their_own_token(api, client, settings):
    assert client.get("/metrics", headers={"Authorization": "Bearer "}).status_code == 404
    settings.HOLISTIC_METRICS_TOKEN = "made-up"
    assert client.get("/metrics").status_code == api.get("/metrics").status_code == 401


def test_metrics_add_up_over_processes_and_name_no_member(
    connect, key, client, ada, model, settings, monkeypatch, no_embeddings
):
    settings.HOLISTIC_METRICS_TOKEN = "made-up"
    monkeypatch.setattr(counting, "_saved", {})

    def scrape():
        page = client.get("/metrics", headers={"Authorization": "Bearer made-up"}).text
        assert "/ada" not in page
        samples = (s for family in text_string_to_metric_families(page) for s in family.samples)
        return {(s.name, *dict(sorted(s.labels.items())).values()): s.value for s in samples}

    before = scrape()
    model.default = respond()
    for path in ("/api/user/ada/chat", "/api/user/ada/chat", "/ada"):
        connection = connect()
        connection.request("POST", path, json.dumps({"message": "Hello"}), key)
        connection.getresponse().read()
    raise_alert(member=ada, kind=Kind.CLASH, key="k", summary="A clash.", gravity=Gravity.LOW)
    assert scrape()["holistic_jobs", "chat", "queued"] == 2
    # Another process saves five of its own.
    Total.objects.filter(series__contains='"202"').update(value=F("value") + 5)
    run_jobs()
    grown = {name: value - before.get(name, 0) for name, value in scrape().items()}
    assert grown["holistic_requests_total", "POST", CHAT, "202"] == 7
    assert grown["holistic_requests_total", "POST", "other", "404"] == 1
    assert grown["holistic_request_seconds_bucket", "+Inf", CHAT] == 2
    assert grown["holistic_model_calls_total", "scripted", "ok", "chat"] == 2
    assert grown["holistic_model_tokens_total", "input", "scripted", "chat"] == 200
    assert grown["holistic_open_alerts", "clash"] == 1
    assert grown["holistic_jobs", "chat", "queued"] == 0
