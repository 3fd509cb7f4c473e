"""No checkpoint may start while another connection can commit."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from django.core.files.base import ContentFile
from django.db import connection
from django.utils import timezone

from holistic.accounts.models import Member
from holistic.database import sqlite_checkpoints
from holistic.jobs.recovery import sweep
from holistic.jobs.uploads import stored
from holistic.privacy.erasure import erase_member

pytestmark = [
    pytest.mark.django_db(transaction=True),
    pytest.mark.skipif(connection.vendor != "sqlite", reason="It is about SQLite's log."),
]


def log_bytes():
    return Path(f"{connection.settings_dict['NAME']}-wal").stat().st_size


def test_sqlite_never_checkpoints_by_itself():
    assert connection.cursor().execute("PRAGMA wal_autocheckpoint").fetchone() == (0,)


def test_an_erasures_checkpoints_all_hold_the_write_lock(ada, monkeypatch):
    connect, could_commit = sqlite3.connect, []

    def try_to_write(statement):
        if "checkpoint" in statement:
            with closing(connect(connection.settings_dict["NAME"], timeout=0)) as writer:
                try:
                    could_commit.append(bool(writer.execute("BEGIN IMMEDIATE")))
                except sqlite3.OperationalError:
                    could_commit.append(False)

    def watched(name):
        opened = connect(name)
        opened.set_trace_callback(try_to_write)
        return opened

    monkeypatch.setattr(sqlite3, "connect", watched)
    connection.connection.set_trace_callback(try_to_write)
    erase_member(member=ada)
    connection.close()
    assert set(could_commit) == {False}


def test_the_sweep_keeps_the_log_small(monkeypatch):
    monkeypatch.setattr(sqlite_checkpoints, "DUE_AT_BYTES", 200_000)
    for number in range(100):
        Member.objects.create(user_id=str(number))
    assert log_bytes() > 200_000
    sweep(timezone.now())
    Member.objects.create(user_id="one more")
    assert log_bytes() < 50_000


def test_a_long_write_keeps_it_small_with_no_sweep():
    with stored(ContentFile(os.urandom(3 * sqlite_checkpoints.DUE_AT_BYTES))):
        assert log_bytes() < 1.5 * sqlite_checkpoints.DUE_AT_BYTES
