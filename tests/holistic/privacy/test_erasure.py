import random
import sqlite3
import threading
import time
from contextlib import closing
from io import StringIO
from pathlib import Path

import pytest
from django.contrib.admin.models import LogEntry
from django.core.management import call_command
from django.db import connection, transaction
from django.utils import timezone

from benchmarks.harness.replies import Call
from holistic.accounts.models import Member
from holistic.database import sqlite_checkpoints
from holistic.events.numbering import number_events
from holistic.privacy import compaction
from holistic.privacy.erasure import erase_member
from memory.character.backstory import promote
from memory.models import Fact, Message, Story, Telling
from memory.recall import index_cache
from routines.models import MemberConstraint
from routines.readiness.assess_notes import assess
from tests.support.api import Api, run_jobs
from tests.support.chat import calls, use
from tests.support.lives import live_fully, log_in_admin

on_sqlite = pytest.mark.skipif(connection.vendor != "sqlite", reason="Reads SQLite's files.")


def every_row():
    """Read with plain SQL, so that it does not depend on what the apps declare."""
    found = set()
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f"SELECT * FROM {connection.ops.quote_name(table)}")
            found |= {(table, repr(row)) for row in cursor.fetchall()}
    return found


def tables_with(marker):
    return {table for table, row in every_row() if marker in row}


def in_files(marker):
    database = Path(connection.settings_dict["NAME"])
    return sum(f.read_bytes().count(marker) for f in database.parent.glob(f"{database.name}*"))


def in_another_thread(work):
    def run():
        try:
            work()
        finally:
            connection.close()

    thread = threading.Thread(target=run)
    thread.start()
    return thread


def test_the_database_is_as_if_they_had_never_come(api, model, caplog):
    live_fully(model, "otherperson")
    run_jobs(early=True)
    number_events()
    before = every_row()
    zed = live_fully(model, "zqmarker")
    api.post(f"/api/user/{zed.user_id}/chat", {"message": "still queued zqmarker"})
    assert {"jobs_job", "django_admin_log", "formulas_document"} < tables_with("zqmarker")

    assert api.delete(f"/api/user/{zed.user_id}").status_code == 204
    run_jobs(early=True)

    after = every_row()
    # What is left wakes a worker or counts referrals or events, and is the same for every member.
    counts = {"safety_referralcount", "events_eventcounter"}
    assert {table for table, _ in before - after} == counts
    # SQLite keeps the rate limit's counts, which name only the server's key, in another file.
    requests = {"api_recent_request"} if connection.vendor == "postgresql" else set()
    assert {table for table, _ in after - before} == {"django_q_ormq", *counts, *requests}
    assert tables_with("zqmarker") == set()
    assert "zqmarker" not in caplog.text
    assert api.get(f"/api/user/{zed.user_id}").status_code == 404
    assert api.delete(f"/api/user/{zed.user_id}").status_code == 404


def test_admins_log_forgets_rows_that_were_deleted_earlier(zed, bob):
    event = zed.calendar_events.get(source="chat")
    log_in_admin(event, MemberConstraint.objects.get(category="constraint"), bob)
    event.delete()

    erase_member(member=zed)

    left = LogEntry.objects.order_by("pk").values_list("object_repr", flat=True)
    assert list(left) == ["(deleted)", "Bob"]
    assert tables_with("zqmarker") == set()


def test_a_promoted_story_stays_for_those_who_heard_it(ada, bob):
    use("manage_story_retelling", ada, action="create_story", story_key="s", summary="A climb")
    promote(Story.objects.get())
    for member in (ada, bob):
        use("manage_story_retelling", member, action="mark_told", story_key="s")

    erase_member(member=ada)

    assert list(Telling.objects.values_list("story__summary", "member")) == [("A climb", bob.pk)]


def test_who_may_erase(ada, bob):
    own = Api(member=ada)
    assert Api(member=bob).delete("/api/user/ada").status_code == 404
    assert Api(read_only=True).delete("/api/user/ada").status_code == 403
    assert own.delete("/api/user/ada").status_code == 204
    assert own.patch("/api/user/ada", {"name": "Ada"}).status_code == 401
    assert list(Member.objects.all()) == [bob]


def test_the_recall_index_is_dropped(ada, django_capture_on_commit_callbacks):
    Message.objects.create(member=ada, role="user", text="A secret", sent_at=timezone.now())
    index_cache.index_for(ada)
    with django_capture_on_commit_callbacks() as hooks:
        erase_member(member=ada)
    assert index_cache.cache.get(ada) is not None
    for hook in hooks[:-1]:
        hook()
    assert index_cache.cache.get(ada) is None


def test_a_turn_that_is_waiting_for_the_model_writes_nothing_more(transactional_db, model, caplog):
    api = Api()

    def erase_then_answer(seen):
        in_another_thread(lambda: erase_member(member=Member.objects.get())).join()
        fact = {"category": "identity", "key": "name", "value": "zqmarker"}
        return calls(Call("store_user_info", fact))

    model.script(erase_then_answer)
    job = api.post("/api/user/id-zqmarker/chat", {"message": "I am zqmarker"})
    run_jobs()

    assert len(model.requests) == 1
    assert api.get(job["Location"]).status_code == 404
    assert not Member.objects.exists()
    assert tables_with("zqmarker") == set()
    assert caplog.text == ""


def test_a_write_that_is_under_way_is_erased_too(transactional_db, ada):
    started = threading.Event()

    @transaction.atomic
    def write():
        use("store_user_info", ada, category="identity", key="name", value="zqmarker")
        started.set()
        time.sleep(0.2)

    writer = in_another_thread(write)
    assert started.wait(20)
    erase_member(member=ada)
    writer.join()

    assert not Fact.objects.exists()


@pytest.fixture
def scattered(transactional_db, ada, bob):
    """Rows of two members that share pages, and have grown, so that SQLite has moved them."""
    dice, now = random.Random(1), timezone.now()
    Message.objects.bulk_create(
        Message(member=who, role="user", text=word * dice.randrange(1, 30), sent_at=now)
        for who, word in dice.choices([(ada, "zqmarker"), (bob, "ordinary")], k=1200)
    )
    Message.objects.update(embedding=bytes(100))
    return bob.messages.count()


@on_sqlite
def test_nothing_is_left_in_sqlites_files(scattered, ada, bob):
    assert in_files(b"zqmarker") > 0
    assert Api().delete("/api/user/ada").status_code == 204
    assert in_files(b"zqmarker") == 0
    assert Message.objects.count() == bob.messages.count() == scattered


@on_sqlite
def test_a_large_database_is_left_to_the_operator(scattered, ada, monkeypatch, caplog):
    monkeypatch.setattr(compaction, "MAX_BYTES_UNASKED", 1)
    erase_member(member=ada)
    assert "run `holistic compact`. The database is too large" in caplog.text
    call_command("compact", stdout=StringIO())
    assert in_files(b"zqmarker") == 0


@on_sqlite
def test_a_reader_who_pins_the_log_does_not_undo_it(transactional_db, ada, monkeypatch, caplog):
    monkeypatch.setattr(sqlite_checkpoints, "EMPTYING_ATTEMPTS", 2)
    with closing(sqlite3.connect(connection.settings_dict["NAME"])) as reader:
        reader.execute("BEGIN").execute("SELECT * FROM accounts_member").fetchall()
        erase_member(member=ada)
    assert not Member.objects.exists()
    assert "run `holistic compact`. Another process is still reading" in caplog.text


def test_what_remains_of_a_deleted_message_is_what_the_docs_say(api, zed):
    message = zed.messages.get(text="chat zqmarker")
    assert api.delete(f"/api/messages/{message.pk}").status_code == 204
    assert tables_with("chat zqmarker") == {"formulas_document"}
    assess(zed, timezone.now(), max_calls=0)
    assert tables_with("chat zqmarker") == set()


def test_what_remains_of_a_forgotten_fact_is_what_the_docs_say(api, zed):
    assert "routines_quote" in tables_with("new tea zqmarker")
    use("forget_user_info", zed, category="preference", key="tea")
    assert tables_with("tea zqmarker") == set()
