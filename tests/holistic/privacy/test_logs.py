import logging

import pytest
from django.db import OperationalError

from holistic.api.members import MemberView
from holistic.privacy.logs import WITHHELD, DiscreetFormatter


@pytest.fixture
def crash(api, ada, monkeypatch, caplog):
    """The log of a request that fails with the member's id in its error."""

    def get(self, request, user_id):
        try:
            {}[user_id.upper()]
        except KeyError as error:
            raise OperationalError("database is locked") from error

    def logged():
        assert api.get("/api/user/zqmarker").status_code == 500
        (record,) = caplog.records
        record.exc_text = None  # Left by pytest's own formatter.
        return DiscreetFormatter().format(record)

    monkeypatch.setattr(MemberView, "get", get)
    api.raise_request_exception = False
    return logged


def test_a_crash_is_logged_with_its_route_and_frames_and_no_values(crash):
    text = crash()
    assert text.startswith("Internal Server Error: /api/user/<str:user_id>\n")
    assert f"KeyError: {WITHHELD}" in text
    assert "user_id.upper()" in text
    assert text.endswith("OperationalError: database is locked")
    assert "zqmarker" not in text.lower()


def test_the_debug_level_shows_the_message(crash, caplog):
    caplog.set_level(logging.DEBUG, "holistic")
    assert "KeyError: 'ZQMARKER'" in crash()
