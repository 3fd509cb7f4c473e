import pytest
from django.db import connection

from holistic.accounts.models import Member
from holistic.jobs.models import UploadChunk
from holistic.web import health

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture(autouse=True)
def _fresh(monkeypatch):
    monkeypatch.setattr(health, "_last_probe", health.LastProbe())
    monkeypatch.setattr(health, "REUSE_SECONDS", 0)


@pytest.fixture
def full_disk():
    """SQLite fails at its largest page count just as it does on a full disk."""
    if connection.vendor != "sqlite":
        pytest.skip("It needs SQLite.")
    with connection.cursor() as cursor:
        cursor.execute("VACUUM")
        cursor.execute("PRAGMA max_page_count=1")
    yield
    connection.close()


def test_the_probe_needs_no_key_and_leaves_nothing(client):
    assert client.get("/healthz").json() == {"status": "ok"}
    assert not UploadChunk.objects.exists()


def test_a_full_disk_is_not_ready_until_there_is_room(client, full_disk):
    assert client.get("/healthz").json()["code"] == "not_ready"
    connection.close()
    assert client.get("/healthz").status_code == 200


def test_a_write_that_finds_no_room_says_so_and_fails_the_probe(api, client, full_disk):
    message = {"text": "Slept well.", "sent_at": "2026-01-10T08:00:00Z"}
    distinct = [message | {"external_id": str(n**9)} for n in range(5_000)]
    refused = api.post("/api/user/ada/messages", {"messages": distinct})
    assert (refused.status_code, refused.json()["code"]) == (507, "no_room")
    connection.close()
    assert not Member.objects.exists()
    assert client.get("/healthz").status_code == 503


def test_frequent_calls_cause_no_more_writes(client, monkeypatch, django_assert_num_queries):
    monkeypatch.setattr(health, "REUSE_SECONDS", 60)
    client.get("/healthz")
    with django_assert_num_queries(0):
        assert client.get("/healthz").status_code == 200
