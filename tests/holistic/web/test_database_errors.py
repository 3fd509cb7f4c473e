"""Admin's forms answer as the API does when the database, and not the code, is the cause."""

import psycopg
import pytest
from django.db import IntegrityError, OperationalError

from holistic.errors import NotFound
from holistic.staff import admin
from holistic.web import health


def from_postgres(kind, sqlstate):
    error = kind()
    error.__cause__ = psycopg.errors.lookup(sqlstate)()
    return error


@pytest.mark.parametrize("token", [{}, {"csrfmiddlewaretoken": "one showing"}])
@pytest.mark.parametrize(
    ("error", "status"),
    [
        (from_postgres(IntegrityError, "23503"), 409),
        (from_postgres(OperationalError, "40P01"), 409),
        (from_postgres(OperationalError, "53100"), 507),
        (NotFound("This member no longer exists."), 404),
    ],
)
def test_an_admin_form_says_what_happened(admin_client, monkeypatch, token, error, status):
    def fail(**arguments):
        raise error

    monkeypatch.setattr(health, "_last_probe", health.LastProbe())
    monkeypatch.setattr(admin, "update_member", fail)
    form = {"user_id": "ada", "timezone": "UTC", **token}
    answer = admin_client.post(
        "/admin/accounts/member/add/", form, headers={"Sec-Fetch-Mode": "navigate"}
    )
    assert (answer.status_code, "Use Back" in answer.text) == (status, True)
