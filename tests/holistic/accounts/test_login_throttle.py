from datetime import timedelta

import pytest
import time_machine
from django.core.management import call_command
from django.test import Client
from django.utils import timezone

from holistic.accounts import login_throttle

pytestmark = pytest.mark.usefixtures("admin_user")


def log_in(password="password", name="admin", address="203.0.113.1"):
    form = {"username": name, "password": password}
    return Client().post("/admin/login/", form, REMOTE_ADDR=address)


def guess(times, **who):
    return [log_in("wrong", **who).status_code for _ in range(times)]


def test_five_wrong_passwords_lock_that_name_at_that_address_for_a_while():
    assert guess(5) == [200, 200, 200, 200, 429]
    locked = log_in()
    assert (locked.status_code, locked["Retry-After"]) == (429, "900")
    assert "Wait 15 minutes" in locked.text
    assert log_in(address="203.0.113.2").status_code == 302
    with time_machine.travel(timezone.now() + timedelta(minutes=16)):
        assert log_in().status_code == 302


def test_a_right_password_starts_the_count_again():
    guess(4)
    assert log_in().status_code == 302
    assert guess(4) == [200] * 4


def test_guesses_from_many_addresses_add_up(monkeypatch):
    monkeypatch.setattr(login_throttle, "MAX_FAILURES_OF_A_NAME", 8)
    for number in range(8):
        guess(1, address=f"203.0.113.{number}")
    assert log_in(address="203.0.113.99").status_code == 429
    call_command("axes_reset_username", "admin", verbosity=0)
    assert log_in().status_code == 302


def test_guesses_at_many_names_add_up(monkeypatch):
    monkeypatch.setattr(login_throttle, "MAX_FAILURES_OF_AN_ADDRESS", 8)
    for number in range(8):
        guess(1, name=f"coach{number}")
    assert [log_in(address=f"203.0.113.{n}").status_code for n in (1, 2)] == [429, 302]


def test_an_address_that_is_nonsense_is_still_counted():
    assert [guess(1, address=f"nonsense {number}") for number in range(5)][-1] == [429]
